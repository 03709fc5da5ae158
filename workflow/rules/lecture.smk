# The lecture's figures and tables, and the check of what it claims.

# Topics are drawn in batches, since starting a job costs as much as drawing five figures.
# Each batch is listed with the job that writes its tables.
LECTURE_SLIDES = {
    "rule-space-distances": "lecture_geometry",
    "varying_k-circles-imbalance": "lecture_examples",
    "iris-digits-bayes": "lecture_examples",
}
CLAIMS_SLIDES = {"fresh_seeds": "repeat_lecture"}


rule lecture:
    input:
        [done(f"draw_lecture/{topics}") for topics in LECTURE_SLIDES],
        done("lecture_geometry"),
        done("lecture_examples"),
    localrule: True


rule claims:
    input:
        done("check_claims"),
        done("repeat_lecture"),
        done("draw_lecture/fresh_seeds"),
    localrule: True


rule lecture_geometry:
    """The rule, scaling and the curse -> reports/tables/lecture/, lecture_geometry.json"""
    output:
        done("lecture_geometry"),
    # Long jobs that others wait for start first.
    priority: 1
    resources:
        mem_mb=400,
    shell:
        STEP


rule lecture_examples:
    """Blobs, circles, iris, digits and Bayes -> reports/tables/lecture/, lecture.json"""
    output:
        done("lecture_examples"),
    priority: 1
    resources:
        mem_mb=800,
    shell:
        STEP


rule repeat_lecture:
    """The experiments that rest on a seed, on fresh ones -> reports/tables/lecture/"""
    output:
        done("repeat_lecture"),
    priority: 1
    resources:
        mem_mb=1000,
    shell:
        STEP


rule check_claims:
    """Stated values against computed ones -> reports/tables/lecture/claims.csv, claims.json"""
    input:
        done("lecture_geometry"),
        done("lecture_examples"),
        done("repeat_lecture"),
    output:
        done("check_claims"),
    resources:
        mem_mb=300,
    shell:
        STEP


rule draw_lecture:
    """Some topics' tables -> figures/lecture/"""
    input:
        lambda wildcards: done((LECTURE_SLIDES | CLAIMS_SLIDES)[wildcards.topics]),
    output:
        done("draw_lecture/{topics}"),
    resources:
        mem_mb=400,
    shell:
        STEP
