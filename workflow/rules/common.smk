# What every rule shares.
#
# A job is named after its script and arguments: `evaluate_section/A1` calls
# `main(step, "A1")` in scripts/evaluate_section.py. Its one declared output, `done(job)`, exists
# exactly while the job's receipt holds; the receipt lists the files that the job wrote.

import os
import shlex
import sys
from pathlib import Path

# The study's own copy of the library runs, so an old checkout is built by its own code.
sys.path.insert(0, os.path.abspath("src"))

from knnlab.tracking.bytecode import check_bytecode_by_content

check_bytecode_by_content(Path("src"))

from knnlab.errors import InputError
from knnlab.tracking.build import begin
from knnlab.tracking.build import finish
from knnlab.tracking.build import load_settings
from knnlab.tracking.receipts import KIT
from knnlab.tracking.stamps import TIDY
from knnlab.tracking.stamps import done
from knnlab.tracking.wiring import Wiring

# -P keeps a user's own random.py or numbers.py in the study's folder from being imported.
# Bytecode is kept even where the shell says not to, or each job would compile the library again.
PYTHON = (
    'PYTHONPATH="src${{PYTHONPATH:+:$PYTHONPATH}}" PYTHONDONTWRITEBYTECODE= PYTHONHASHSEED=0 '
    + "NUMBA_NUM_THREADS={threads} "
    + shlex.join([sys.executable, "-P"])
)
STEP = PYTHON + " -m knnlab.tracking.runner {output:q} {input:q}"


wildcard_constraints:
    section="[^/]+",
    dataset="[^/]+",
    part="[^/]+",


def or_refuse(action, *arguments):
    """Stop with one line where Snakemake would print a traceback."""
    try:
        return action(*arguments)
    except InputError as error:
        print(f"error: {error}", file=sys.stderr, flush=True)
        os._exit(2)


def exported(dataset):
    """The job that writes data/datasets/<dataset>.csv."""
    return done(f"export_table/{dataset}" if dataset in settings.datasets else "export_bundled")


settings = or_refuse(load_settings, config)
wiring = Wiring(workflow, rules)
