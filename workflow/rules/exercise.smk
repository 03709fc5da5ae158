# The prototype exercise, worked for the table and query in params.yaml.

from knnlab.studies.exercise.outputs import exercise_outputs

EXERCISE = exercise_outputs(settings.exercise)


rule solve_exercise:
    """Parts a to e, step by step."""
    input:
        script=tracked("scripts/solve_exercise.py"),
    output:
        tables("exercise", EXERCISE.tables),
        "reports/metrics/exercise.json",
        receipt="reports/receipts/solve_exercise.json",
    log:
        "logs/solve_exercise.log",
    resources:
        mem_mb=300,
    shell:
        RUN


rule draw_exercise:
    """The exercise's figures."""
    input:
        tables("exercise", EXERCISE.tables),
        script=tracked("scripts/draw_exercise.py"),
    output:
        figures("exercise", EXERCISE.figures),
        receipt="reports/receipts/draw_exercise.json",
    log:
        "logs/draw_exercise.log",
    resources:
        mem_mb=400,
    shell:
        RUN


rule exercise:
    """The exercise, solved and drawn."""
    input:
        results_of(rules.solve_exercise, rules.draw_exercise),
