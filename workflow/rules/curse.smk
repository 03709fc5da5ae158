# The curse of dimensionality, measured.


rule curse:
    input:
        done("curse_figures"),
    localrule: True


rule curse_tables:
    """A dataset -> concentration, collapse under noise and the rescues, in reports/tables/curse/"""
    input:
        exported(settings.curse.dataset),
    output:
        done("curse_tables"),
    # The longest job of all, which must not be left until last.
    priority: 2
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
