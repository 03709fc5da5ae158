# The one folder that is safe to put on the web. It is built on request: `snakemake public`.

from functools import cache

from knnlab.tracking.receipts import read_receipts

HANDOUTS = settings.public.handouts(settings.sections)


@cache
def warn_of_other_files():
    """They are the user's, so they stay; but they would go on the web with the rest."""
    ours = {*map(str, rules.publish.output), *read_receipts().results}
    for path in sorted(Path("reports/public").rglob("*")):
        is_hidden = any(part.startswith(".") for part in path.parts)  # such as a clone's .git
        if path.is_file() and not is_hidden and path.as_posix() not in ours:
            print(
                f"warning: {path} is not knnlab's; move it unless students may see it",
                file=sys.stderr,
            )
    return []


rule publish:
    """The lecture's page, and each section's notebook, data and problems."""
    input:
        rules.lecture.input,
        [handout.source for handout in HANDOUTS],
        script=tracked("scripts/publish.py"),
    output:
        "reports/public/index.html",
        [f"reports/public/{handout.path}" for handout in HANDOUTS],
        receipt="reports/receipts/publish.json",
    log:
        "logs/publish.log",
    resources:
        mem_mb=500,
    shell:
        RUN


rule public:
    """Everything for students, with no section's answer."""
    input:
        results_of(rules.publish),
        lambda wildcards: warn_of_other_files(),
