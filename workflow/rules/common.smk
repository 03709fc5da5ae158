# What every rule shares. docs/workflow.md explains a rule, and how to add one.

import atexit
import gc
import os
import re
import shlex
import sys
from pathlib import Path

if not os.path.samefile(Path(workflow.main_snakefile).parent, "."):
    print(
        "error: a study builds in its own folder; go there, and drop --directory", file=sys.stderr
    )
    os._exit(2)

# To search Snakemake's many objects for garbage as it exits would take half a second.
atexit.register(gc.freeze)

# The study's own copy of the library runs, so an old checkout is built by its own code.
sys.path.insert(0, os.path.abspath("src"))

from knnlab.tracking.bytecode import check_by_content

for module in Path("src/knnlab").rglob("*.py"):
    check_by_content(module)

from knnlab.tracking.warm import start_server

# Early, so that it loads the libraries while Snakemake plans.
is_local_run = workflow.is_main_process and not workflow.output_settings.dryrun
WARM = shlex.quote(start_server() if is_local_run else "")

from knnlab.results.paths import figure_index, figure_path, tables
from knnlab.tracking.build import Build, stop_timers
from knnlab.tracking.captions import caption_path
from knnlab.tracking.receipts import ON_REQUEST

build = Build(workflow, config)
settings = build.settings
tracked = build.tracked
WILDCARDS = {"section": list(settings.sections), "dataset": list(settings.datasets)}

PYTHON = shlex.quote(sys.executable)
# -P keeps a user's own random.py or numbers.py in the study's folder from hiding a library.
RUN = (
    "PYTHONHASHSEED=0 NUMBA_NUM_THREADS={threads} {PYTHON} -Pu src/knnlab/tracking/warm.py {WARM} "
    "{input.script:q} {output.receipt:q} 2>&1 | tee {log:q} >&2"
)


onsuccess:
    stop_timers()


def one_of(names):
    """A wildcard's pattern. With no names, it matches nothing."""
    return "|".join(map(re.escape, names)) or "(?!)"


wildcard_constraints:
    section=one_of(WILDCARDS["section"]),
    dataset=one_of(WILDCARDS["dataset"]),


def figures(study, names, part="index"):
    """The files that `step.write_figures` writes. `snakemake --report` shows the PNGs."""
    category, _, subcategory = study.partition("/")
    place = {"category": category, "subcategory": subcategory or None}
    shown = [report(figure_path(study, n), caption=str(caption_path(n)), **place) for n in names]
    others = [suffix for suffix in settings.figures.formats if suffix != "png"]
    return [
        *shown,
        *(figure_path(study, name, suffix) for name in names for suffix in others),
        figure_index(study, part),
    ]


def stored_table(stem):
    """A dataset or a slice: its rows, and what its columns are."""
    return [f"{stem}.csv", f"{stem}.json"]


def results_of(*makers):
    """The outputs of these rules, for every section or dataset, without their receipts."""
    paths = [str(path) for maker in makers for path in maker.output if path != maker.output.receipt]
    return [each for path in paths for each in expand(path, **WILDCARDS)]
