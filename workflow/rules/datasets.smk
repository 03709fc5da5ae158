"""The bundled datasets, and the full study of each table that the user brings."""


rule datasets:
    localrule: True
    input:
        done("export_bundled"),
        [exported(dataset) for dataset in settings.datasets],


rule export_bundled:
    """scikit-learn's iris, wine, breast_cancer and digits -> data/datasets/"""
    output:
        done("export_bundled"),
    resources:
        mem_mb=400,
    shell:
        STEP


rule export_table:
    """A table in data/raw/ -> data/datasets/"""
    output:
        done("export_table/{dataset}"),
    resources:
        mem_mb=2000,
    shell:
        STEP
