# The page that gathers every study, and each experiment of the user's own.

from knnlab.tracking.own_rules import own_outputs


def own_experiments(wildcards):
    return own_outputs(workflow.rules, WILDCARDS)


rule report:
    """One page that opens offline."""
    input:
        rules.lecture.input,
        rules.claims.input,
        rules.sections.input,
        rules.curse.input,
        rules.multiscale.input,
        rules.exercise.input,
        rules.worksheets.input,
        rules.datasets.input,
        own_experiments,
        script=tracked("scripts/report.py"),
    output:
        "reports/index.html",
        receipt="reports/receipts/report.json",
    log:
        "logs/report.log",
    resources:
        mem_mb=500,
    shell:
        RUN
