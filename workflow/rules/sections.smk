# Each section's activity, worked through on its own slice of a dataset.


rule sections:
    input:
        [done(f"draw_section/{section}") for section in settings.sections],
    localrule: True


rule slice_section:
    """A dataset -> data/slices/"""
    input:
        lambda wildcards: exported(settings.sections[wildcards.section].dataset),
    output:
        done("slice_section/{section}"),
    priority: 1
    resources:
        mem_mb=1500,
    shell:
        STEP


rule evaluate_section:
    """A slice -> k over folds, the classifiers compared, the curse and the usual mistakes"""
    input:
        done("slice_section/{section}"),
    output:
        done("evaluate_section/{section}"),
    priority: 1
    resources:
        mem_mb=2000,
    shell:
        STEP


rule draw_section:
    """A section's tables -> figures/sections/ and its answer key in reports/keys/"""
    input:
        done("evaluate_section/{section}"),
    output:
        done("draw_section/{section}"),
    resources:
        mem_mb=500,
    shell:
        STEP
