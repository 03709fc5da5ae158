# The lecture's figures and tables, and the check of what it claims.
#
# A job draws a whole part of the lecture, since starting one costs as much as a few figures.

import atexit

from knnlab.errors import InputError
from knnlab.results.paths import metrics_path
from knnlab.studies.lecture.outputs import false_claims, parts

LECTURE = parts(settings.lecture)


def lecture_tables(part):
    return tables("lecture", LECTURE[part].tables, part)


def lecture_figures(part):
    return figures("lecture", LECTURE[part].figures, part)


rule lecture_geometry:
    """The rule, scaling and the curse."""
    input:
        script=tracked("scripts/lecture_geometry.py"),
    output:
        lecture_tables("geometry"),
        "reports/metrics/lecture_geometry.json",
        receipt="reports/receipts/lecture_geometry.json",
    log:
        "logs/lecture_geometry.log",
    # Long jobs that others wait for start first.
    priority: 1
    resources:
        mem_mb=400,
    shell:
        RUN


rule lecture_examples:
    """Blobs, circles, iris, digits and Bayes."""
    input:
        script=tracked("scripts/lecture_examples.py"),
    output:
        lecture_tables("examples"),
        lecture_tables("real_data"),
        "reports/metrics/lecture.json",
        receipt="reports/receipts/lecture_examples.json",
    log:
        "logs/lecture_examples.log",
    priority: 1
    resources:
        mem_mb=800,
    shell:
        RUN


rule draw_geometry:
    """The figures of the rule and the curse."""
    input:
        lecture_tables("geometry"),
        script=tracked("scripts/draw_lecture.py"),
    output:
        lecture_figures("geometry"),
        receipt="reports/receipts/draw_lecture/geometry.json",
    log:
        "logs/draw_lecture/geometry.log",
    resources:
        mem_mb=400,
    shell:
        RUN


rule draw_examples:
    """The figures of the generated examples."""
    input:
        lecture_tables("examples"),
        script=tracked("scripts/draw_lecture.py"),
    output:
        lecture_figures("examples"),
        receipt="reports/receipts/draw_lecture/examples.json",
    log:
        "logs/draw_lecture/examples.log",
    resources:
        mem_mb=400,
    shell:
        RUN


rule draw_real_data:
    """The figures of iris, digits and Bayes."""
    input:
        lecture_tables("real_data"),
        script=tracked("scripts/draw_lecture.py"),
    output:
        lecture_figures("real_data"),
        receipt="reports/receipts/draw_lecture/real_data.json",
    log:
        "logs/draw_lecture/real_data.log",
    priority: 1
    resources:
        mem_mb=400,
    shell:
        RUN


rule lecture:
    """Every lecture figure, with its numbers."""
    input:
        results_of(rules.lecture_geometry, rules.lecture_examples),
        results_of(rules.draw_geometry, rules.draw_examples, rules.draw_real_data),


rule repeat_lecture:
    """The experiments that rest on a seed, on fresh ones."""
    input:
        script=tracked("scripts/repeat_lecture.py"),
    output:
        lecture_tables("fresh_seeds"),
        receipt="reports/receipts/repeat_lecture.json",
    log:
        "logs/repeat_lecture.log",
    priority: 1
    resources:
        mem_mb=1000,
    shell:
        RUN


rule draw_fresh_seeds:
    """Iris, with every k on the same splits."""
    input:
        lecture_tables("fresh_seeds"),
        script=tracked("scripts/draw_lecture.py"),
    output:
        lecture_figures("fresh_seeds"),
        receipt="reports/receipts/draw_lecture/fresh_seeds.json",
    log:
        "logs/draw_lecture/fresh_seeds.log",
    resources:
        mem_mb=400,
    shell:
        RUN


def claimed_metrics(wildcards):
    """The metrics files that the claims are about. A user's own rule may write one."""
    paths = {name: metrics_path(name) for name in settings.claims.metrics_files}
    for name, path in paths.items():
        if not any(rule.is_producer(path) for rule in workflow.rules):
            with build.in_one_line():
                raise InputError(
                    f"params.yaml: claims: no rule writes {path}; start a claim's name with that "
                    "of a metrics file, as in section_A1.best_k"
                )
    return list(paths.values())


rule check_claims:
    """Stated values against computed ones."""
    input:
        claimed_metrics,
        lecture_tables("fresh_seeds"),
        script=tracked("scripts/check_claims.py"),
    output:
        tables("lecture", ["claims"], "claims"),
        "reports/metrics/claims.json",
        receipt="reports/receipts/check_claims.json",
    log:
        "logs/check_claims.log",
    resources:
        mem_mb=300,
    shell:
        RUN


@atexit.register  # `onsuccess` is not called when there is nothing to do
def name_false_claims():
    """At the end of each build that needs the claims, whether or not it checked them again."""
    if workflow.is_main_process and workflow.scheduler and not workflow.dryrun:
        up_to_date = set(workflow.dag.jobs) - set(workflow.dag.needrun_jobs())
        if any(job.rule.name == "check_claims" for job in up_to_date):
            sys.stderr.writelines(false_claims(Path(metrics_path("claims"))))


rule claims:
    """Each claim of the lecture, checked."""
    input:
        results_of(rules.repeat_lecture, rules.draw_fresh_seeds, rules.check_claims),
