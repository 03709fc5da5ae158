# The lecture as a deck, and its numbers for any other. Built on request: `snakemake slides`.


rule write_slides:
    """A Quarto deck, its variables, and the same numbers as LaTeX macros."""
    input:
        rules.lecture.input,
        results_of(rules.repeat_lecture, rules.draw_fresh_seeds),
        settings.figures.own_files,
        script=tracked("scripts/write_slides.py"),
    output:
        "reports/slides/lecture.qmd",
        "reports/slides/_variables.yml",
        "reports/slides/_quarto.yml",
        "reports/slides/numbers.tex",
        receipt="reports/receipts/write_slides.json",
    log:
        "logs/write_slides.log",
    resources:
        mem_mb=300,
    shell:
        RUN


rule slides:
    """The deck and its numbers."""
    input:
        results_of(rules.write_slides),
