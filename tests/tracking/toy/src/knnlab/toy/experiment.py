import os
import time
from pathlib import Path

import markupsafe  # noqa: F401  (a library for the receipts to name)

SCALE = 1000


def score(rows, seed):
    """A test holds the job here while the file that PAUSE names exists."""
    if pause := os.environ.get("PAUSE"):
        Path(f"{pause}.reached").write_text(str(os.getpid()))
        while Path(pause).exists():
            time.sleep(0.02)
    return (sum(map(int, rows)) + seed) / SCALE
