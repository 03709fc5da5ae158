# Many k at once: worked queries, and a benchmark against the k that leave-one-out chooses.


rule multiscale:
    input:
        done("draw_multiscale"),
    localrule: True


rule evaluate_multiscale:
    """The bundled datasets and Ripley's mixture -> reports/tables/multiscale/ and its metrics"""
    input:
        done("export_bundled"),
    output:
        done("evaluate_multiscale"),
    priority: 1
    resources:
        mem_mb=800,
    shell:
        STEP


rule draw_multiscale:
    """The multiscale tables -> figures/multiscale/"""
    input:
        done("evaluate_multiscale"),
    output:
        done("draw_multiscale"),
    resources:
        mem_mb=500,
    shell:
        STEP
