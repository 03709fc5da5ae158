# The page that gathers every study.


rule report:
    """Metrics, tables and figures -> reports/index.html"""
    input:
        rules.lecture.input,
        rules.claims.input,
        rules.sections.input,
        rules.curse.input,
        rules.multiscale.input,
        rules.exercise.input,
        rules.worksheets.input,
        rules.datasets.input,
    output:
        done("report"),
    resources:
        mem_mb=500,
    shell:
        STEP
