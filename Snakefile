# Build every figure, answer key and report: `snakemake --cores 4`.


include: "workflow/rules/common.smk"
include: "workflow/rules/datasets.smk"
include: "workflow/rules/lecture.smk"
include: "workflow/rules/sections.smk"
include: "workflow/rules/curse.smk"
include: "workflow/rules/multiscale.smk"
include: "workflow/rules/exercise.smk"
include: "workflow/rules/worksheets.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/kit.smk"


rule tidy:
    """Remove the results that nothing needs any more."""
    input:
        done("report"),
        # The kit is built on request, but once it exists it never falls behind the results.
        rules.kit.input if KIT.is_dir() else [],
    output:
        touch(done(TIDY)),
    localrule: True
    params:
        keep=wiring.leading_to([done("report"), *rules.kit.input]),
    shell:
        PYTHON + " -m knnlab.tracking.leftovers {params.keep:q}"


rule all:
    """Every study and the report."""
    default_target: True
    input:
        rules.tidy.input,
        rules.tidy.output,
    localrule: True


onsuccess:
    or_refuse(finish, settings, wiring, rules.tidy.params.keep)


# A cluster's jobs read this file too, and must leave the stamps alone.
if workflow.is_main_process:
    or_refuse(begin, settings, wiring, rules.tidy.input, rules.tidy.params.keep)
