# By-hand problems to print, different for each section.


rule write_worksheets:
    """A section's problems and solutions, from its name and seed."""
    input:
        script=tracked("scripts/write_worksheets.py"),
    output:
        "reports/worksheets/{section}/problems.html",
        "reports/worksheets/{section}/solutions.html",
        receipt="reports/receipts/write_worksheets/{section}.json",
    log:
        "logs/write_worksheets/{section}.log",
    resources:
        mem_mb=400,
    shell:
        RUN


rule worksheets:
    """Every section's worksheets."""
    input:
        results_of(rules.write_worksheets),
