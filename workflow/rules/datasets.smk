# The bundled datasets, and the full study of each table that the user brings.

from knnlab.io.bundled import BUNDLED
from knnlab.studies.dataset.outputs import DATASET, SPLIT_TABLES
from knnlab.studies.dataset.settings import file_megabytes, job_parts


def raw_table(wildcards):
    return settings.datasets[wildcards.dataset].path


def raw_files(wildcards):
    return [file.as_posix() for file in settings.datasets[wildcards.dataset].files]


def all_splits(wildcards):
    parts = job_parts(settings.datasets[wildcards.dataset].jobs, Path(raw_table(wildcards)))
    folder = f"datasets/{wildcards.dataset}/splits"
    return [path for part in parts for path in tables(f"{folder}/{part}", SPLIT_TABLES)]


def table_megabytes(wildcards):
    return file_megabytes(Path(raw_table(wildcards)))


def table_memory(wildcards):
    return 1500 + 30 * table_megabytes(wildcards)


rule export_bundled:
    """scikit-learn's iris, wine, breast_cancer and digits."""
    input:
        script=tracked("scripts/export_bundled.py"),
    output:
        [stored_table(f"data/datasets/{name}") for name in BUNDLED],
        receipt="reports/receipts/export_bundled.json",
    log:
        "logs/export_bundled.log",
    priority: 2
    resources:
        mem_mb=400,
    shell:
        RUN


rule export_table:
    """A user's table, as it was read."""
    input:
        raw_files,
        script=tracked("scripts/export_table.py"),
    output:
        stored_table("data/datasets/{dataset}"),
        receipt="reports/receipts/export_table/{dataset}.json",
    log:
        "logs/export_table/{dataset}.log",
    resources:
        mem_mb=table_memory,
    shell:
        RUN


rule evaluate_dataset:
    """Every model's answers on a share of a table's splits."""
    input:
        stored_table("data/datasets/{dataset}"),
        script=tracked("scripts/evaluate_dataset.py"),
    output:
        tables("datasets/{dataset}/splits/{part}", SPLIT_TABLES),
        receipt="reports/receipts/evaluate_dataset/{dataset}/{part}.json",
    log:
        "logs/evaluate_dataset/{dataset}/{part}.log",
    wildcard_constraints:
        part=r"\d+-of-\d+",
    threads: lambda wildcards: 2 if table_megabytes(wildcards) else 1
    resources:
        mem_mb=table_memory,
    shell:
        RUN


rule summarise_dataset:
    """A table's scores and verdict."""
    input:
        stored_table("data/datasets/{dataset}"),
        all_splits,
        script=tracked("scripts/summarise_dataset.py"),
    output:
        tables("datasets/{dataset}", DATASET.tables),
        "reports/metrics/dataset_{dataset}.json",
        receipt="reports/receipts/summarise_dataset/{dataset}.json",
    log:
        "logs/summarise_dataset/{dataset}.log",
    resources:
        mem_mb=table_memory,
    shell:
        RUN


rule draw_dataset:
    """A table's figures."""
    input:
        tables("datasets/{dataset}", DATASET.tables),
        "reports/metrics/dataset_{dataset}.json",
        script=tracked("scripts/draw_dataset.py"),
    output:
        figures("datasets/{dataset}", DATASET.figures),
        receipt="reports/receipts/draw_dataset/{dataset}.json",
    log:
        "logs/draw_dataset/{dataset}.log",
    resources:
        mem_mb=500,
    shell:
        RUN


rule datasets:
    """Every table, and the study of each of the user's."""
    input:
        results_of(rules.export_bundled, rules.summarise_dataset, rules.draw_dataset),
