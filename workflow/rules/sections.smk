# Each section's activity, worked through on its own slice of a dataset.

from knnlab.studies.sections.outputs import SECTION


def dataset_of_section(wildcards):
    return stored_table(f"data/datasets/{settings.sections[wildcards.section].dataset}")


rule slice_section:
    """A section's columns of its dataset."""
    input:
        dataset_of_section,
        script=tracked("scripts/slice_section.py"),
    output:
        stored_table("data/slices/{section}"),
        receipt="reports/receipts/slice_section/{section}.json",
    log:
        "logs/slice_section/{section}.log",
    priority: 1
    resources:
        mem_mb=1500,
    shell:
        RUN


rule evaluate_section:
    """k over folds, the classifiers compared, the curse and the usual mistakes."""
    input:
        stored_table("data/slices/{section}"),
        script=tracked("scripts/evaluate_section.py"),
    output:
        tables("sections/{section}", SECTION.tables),
        "reports/metrics/section_{section}.json",
        receipt="reports/receipts/evaluate_section/{section}.json",
    log:
        "logs/evaluate_section/{section}.log",
    priority: 1
    resources:
        mem_mb=2000,
    shell:
        RUN


rule draw_section:
    """A section's figures and its answer key."""
    input:
        tables("sections/{section}", SECTION.tables),
        "reports/metrics/section_{section}.json",
        script=tracked("scripts/draw_section.py"),
    output:
        figures("sections/{section}", SECTION.figures),
        "reports/keys/{section}.html",
        receipt="reports/receipts/draw_section/{section}.json",
    log:
        "logs/draw_section/{section}.log",
    resources:
        mem_mb=500,
    shell:
        RUN


rule sections:
    """Every section's figures and answer key."""
    input:
        results_of(rules.evaluate_section, rules.draw_section),
