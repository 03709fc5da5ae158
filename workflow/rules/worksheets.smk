# By-hand problems to print, different for each section.


rule worksheets:
    input:
        [done(f"write_worksheets/{section}") for section in settings.sections],
    localrule: True


rule write_worksheets:
    """A section's name and seed -> its problems and solutions in reports/worksheets/"""
    output:
        done("write_worksheets/{section}"),
    resources:
        mem_mb=400,
    shell:
        STEP
