# What a section's students and staff are handed. It is built on request: `snakemake kit`.


rule kit:
    input:
        [done(f"kit_section/{section}") for section in settings.sections],
    localrule: True


rule kit_section:
    """A section's slice and results -> its notebooks and autograder in reports/kit/"""
    input:
        done("slice_section/{section}"),
        done("evaluate_section/{section}"),
    output:
        done("kit_section/{section}"),
    resources:
        mem_mb=1500,
    shell:
        STEP
