# Many k at once: worked queries, and a benchmark against the k that leave-one-out chooses.

from knnlab.io.bundled import BUNDLED
from knnlab.studies.multiscale.outputs import multiscale_outputs

MULTISCALE = multiscale_outputs(settings.multiscale)


rule evaluate_multiscale:
    """The worked queries, and the benchmark on the bundled datasets and Ripley's mixture."""
    input:
        [stored_table(f"data/datasets/{name}") for name in BUNDLED],
        script=tracked("scripts/evaluate_multiscale.py"),
    output:
        tables("multiscale", MULTISCALE.tables),
        "reports/metrics/multiscale.json",
        receipt="reports/receipts/evaluate_multiscale.json",
    log:
        "logs/evaluate_multiscale.log",
    priority: 1
    resources:
        mem_mb=800,
    shell:
        RUN


rule draw_multiscale:
    """The multiscale study's figures."""
    input:
        tables("multiscale", MULTISCALE.tables),
        "reports/metrics/multiscale.json",
        script=tracked("scripts/draw_multiscale.py"),
    output:
        figures("multiscale", MULTISCALE.figures),
        receipt="reports/receipts/draw_multiscale.json",
    log:
        "logs/draw_multiscale.log",
    resources:
        mem_mb=500,
    shell:
        RUN


rule multiscale:
    """The multiscale study."""
    input:
        results_of(rules.evaluate_multiscale, rules.draw_multiscale),
