# Build every figure, answer key and report: `snakemake --cores 4`.
# Any result's path is a target too. Your own rule files go below the others.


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
include: "workflow/rules/slides.smk"
include: "workflow/rules/public.smk"


rule all:
    """Every study and the report. What is built on request is kept fresh once it exists."""
    default_target: True
    input:
        "reports/index.html",
        [getattr(rules, folder.name).input for folder in ON_REQUEST if folder.is_dir()],
