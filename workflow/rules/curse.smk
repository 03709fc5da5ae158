"""The curse of dimensionality, measured."""


rule curse:
    localrule: True
    input:
        done("curse_figures"),


rule curse_tables:
    """A dataset -> concentration, collapse under noise and the rescues, in reports/tables/curse/"""
    input:
        exported(settings.curse.dataset),
    output:
        done("curse_tables"),
    resources:
        mem_mb=1000,
    shell:
        STEP


rule curse_figures:
    """Those tables -> figures/curse/"""
    input:
        done("curse_tables"),
    output:
        done("curse_figures"),
    resources:
        mem_mb=500,
    shell:
        STEP
