# The curse of dimensionality, measured.

from knnlab.studies.curse.outputs import CURSE


rule evaluate_curse:
    """Concentration, collapse under noise, and the rescues."""
    input:
        stored_table(f"data/datasets/{settings.curse.dataset}"),
        script=tracked("scripts/evaluate_curse.py"),
    output:
        tables("curse", CURSE.tables),
        "reports/metrics/curse.json",
        receipt="reports/receipts/evaluate_curse.json",
    log:
        "logs/evaluate_curse.log",
    # The longest job of all, which must not be left until last.
    priority: 2
    resources:
        mem_mb=1000,
    shell:
        RUN


rule draw_curse:
    """The curse study's figures."""
    input:
        tables("curse", CURSE.tables),
        script=tracked("scripts/draw_curse.py"),
    output:
        figures("curse", CURSE.figures),
        receipt="reports/receipts/draw_curse.json",
    log:
        "logs/draw_curse.log",
    resources:
        mem_mb=500,
    shell:
        RUN


rule curse:
    """The curse study."""
    input:
        results_of(rules.evaluate_curse, rules.draw_curse),
