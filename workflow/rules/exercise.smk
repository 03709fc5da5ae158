# The prototype exercise, worked for the table and query in params.yaml.


rule exercise:
    input:
        done("solve_exercise"),
        done("draw_exercise"),
    localrule: True


rule solve_exercise:
    """Parts a to e, step by step -> reports/tables/exercise/, reports/metrics/exercise.json"""
    output:
        done("solve_exercise"),
    resources:
        mem_mb=300,
    shell:
        STEP


rule draw_exercise:
    """The exercise's tables -> figures/exercise/"""
    input:
        done("solve_exercise"),
    output:
        done("draw_exercise"),
    resources:
        mem_mb=400,
    shell:
        STEP
