from knnlab.tracking.own_rules import own_outputs


rule export_bundled:
    input:
        script=tracked("scripts/export_bundled.py"),
    output:
        "data/datasets/breast_cancer.csv",
        "reports/tables/lecture/about.csv",
        "figures/lecture/about.png",
        receipt="reports/receipts/export_bundled.json",
    shell:
        RUN


rule export_table:
    input:
        lambda wildcards: settings.datasets[wildcards.dataset].path,
        script=tracked("scripts/export_table.py"),
    output:
        "data/datasets/{dataset}.csv",
        receipt="reports/receipts/export_table/{dataset}.json",
    shell:
        RUN


rule evaluate:
    input:
        lambda wildcards: f"data/datasets/{settings.sections[wildcards.section].dataset}.csv",
        script=tracked("scripts/evaluate.py"),
    output:
        "data/slices/{section}.csv",
        "reports/metrics/section_{section}.json",
        receipt="reports/receipts/evaluate/{section}.json",
    shell:
        RUN


rule draw:
    input:
        "reports/metrics/section_{section}.json",
        script=tracked("scripts/draw.py"),
    output:
        [f"figures/sections/{{section}}/score.{suffix}" for suffix in settings.figures.formats],
        "reports/keys/{section}.html",
        receipt="reports/receipts/draw/{section}.json",
    shell:
        RUN


rule report:
    input:
        results_of(rules.export_bundled, rules.draw),
        lambda wildcards: own_outputs(workflow.rules, WILDCARDS),
        script=tracked("scripts/report.py"),
    output:
        "reports/index.html",
        receipt="reports/receipts/report.json",
    shell:
        RUN


rule kit_section:
    input:
        "reports/metrics/section_{section}.json",
        script=tracked("scripts/kit_section.py"),
    output:
        "reports/kit/{section}/staff/solution.ipynb",
        receipt="reports/receipts/kit_section/{section}.json",
    shell:
        RUN


rule kit:
    input:
        results_of(rules.kit_section),
