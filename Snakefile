"""Build every figure, answer key and report: `snakemake --cores 4`."""


include: "workflow/rules/common.smk"
include: "workflow/rules/datasets.smk"
include: "workflow/rules/lecture.smk"
include: "workflow/rules/sections.smk"
include: "workflow/rules/curse.smk"
include: "workflow/rules/multiscale.smk"
include: "workflow/rules/exercise.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/kit.smk"


rule all:
    """Every study and the report, with results that nothing needs any more removed."""
    default_target: True
    localrule: True
    input:
        done("report"),
        # The kit is built on request, but once it exists it never falls behind the results.
        [stamp for stamp in rules.kit.input if was_built(stamp)],
        TIDIED,


rule tidy:
    localrule: True
    input:
        [stamp for stamp in rules.all.input if stamp != TIDIED],
    output:
        touch(TIDIED),
    shell:
        PYTHON + " -m knnlab.tracking.tidy {input:q}"


if workflow.is_main_process:
    prepare(goals=rules.tidy.input)
