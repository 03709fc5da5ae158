# The bundled datasets, and the full study of each table that the user brings.

from pathlib import Path

from knnlab.studies.dataset.settings import file_megabytes
from knnlab.studies.dataset.settings import job_parts


def evaluations(wildcards):
    entry = settings.datasets[wildcards.dataset]
    parts = job_parts(entry.jobs, Path(entry.path))
    return [done(f"evaluate_dataset/{wildcards.dataset}/{part}") for part in parts]


def table_megabytes(wildcards):
    return file_megabytes(Path(settings.datasets[wildcards.dataset].path))


def table_memory(wildcards):
    return 1500 + 30 * table_megabytes(wildcards)


rule datasets:
    input:
        done("export_bundled"),
        [done(f"draw_dataset/{dataset}") for dataset in settings.datasets],
    localrule: True


rule export_bundled:
    """scikit-learn's iris, wine, breast_cancer and digits -> data/datasets/"""
    output:
        done("export_bundled"),
    priority: 2
    resources:
        mem_mb=400,
    shell:
        STEP


rule export_table:
    """A table in data/raw/ -> data/datasets/"""
    output:
        done("export_table/{dataset}"),
    resources:
        mem_mb=table_memory,
    shell:
        STEP


rule evaluate_dataset:
    """A share of a table's splits -> every model's answers, in reports/tables/datasets/"""
    input:
        done("export_table/{dataset}"),
    output:
        done("evaluate_dataset/{dataset}/{part}"),
    threads: lambda wildcards: 2 if table_megabytes(wildcards) else 1
    resources:
        mem_mb=table_memory,
    shell:
        STEP


rule summarise_dataset:
    """The answers of all splits -> the table's scores, verdict and dataset_<name>.json"""
    input:
        done("export_table/{dataset}"),
        evaluations,
    output:
        done("summarise_dataset/{dataset}"),
    resources:
        mem_mb=table_memory,
    shell:
        STEP


rule draw_dataset:
    """A table's results -> figures/datasets/"""
    input:
        done("summarise_dataset/{dataset}"),
    output:
        done("draw_dataset/{dataset}"),
    resources:
        mem_mb=500,
    shell:
        STEP
