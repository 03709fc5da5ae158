# What a section's students and staff are handed. It is built on request: `snakemake kit`.


rule kit_section:
    """A section's notebooks and autograder."""
    input:
        stored_table("data/slices/{section}"),
        tables("sections/{section}", SECTION.tables),
        "reports/metrics/section_{section}.json",
        script=tracked("scripts/kit_section.py"),
    output:
        "reports/kit/{section}/student/activity.ipynb",
        "reports/kit/{section}/student/data.csv",
        "reports/kit/{section}/staff/solution.ipynb",
        "reports/kit/{section}/staff/data.csv",
        "reports/kit/{section}/staff/autograder.zip",
        receipt="reports/receipts/kit_section/{section}.json",
    log:
        "logs/kit_section/{section}.log",
    resources:
        mem_mb=1500,
    shell:
        RUN


rule kit:
    """Every section's kit."""
    input:
        results_of(rules.kit_section),
