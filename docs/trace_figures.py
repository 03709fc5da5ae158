"""Trace the built figures: `python docs/trace_figures.py > docs/figures.md`."""

import json
from pathlib import Path

from knnlab.results.paths import table_path
from knnlab.tracking.receipts import read_receipts

HEADING = """\
# From a figure to its source

Each figure is in `figures/`, as PNG and SVG, and its numbers are in `reports/tables/`. Every
section has the figures that are listed for A1. `docs/trace_figures.py` writes this page.

| figure | rule | script | function | CSV | computed by |
| --- | --- | --- | --- | --- | --- |"""


def main() -> None:
    receipts = read_receipts()
    makers = {path: receipt.script for receipt in receipts.values() for path in receipt.outputs}
    print(HEADING)
    for job, receipt in receipts.items():
        for index in map(Path, receipt.outputs):
            if not (index.is_relative_to("figures") and index.match("_*.json")) or "/B1" in job:
                continue
            study = index.parent.relative_to("figures").as_posix()
            for note in json.loads(index.read_bytes()):
                module, _, _ = note["function"].rpartition(".")
                source = f"src/{module.replace('.', '/')}.py"
                cells = [
                    f"`{study}/{note['name']}`",
                    f"`{job.partition('/')[0]}`",
                    _link(receipt.script),
                    f"[`{note['function'].removeprefix('knnlab.')}`](../{source})",
                    f"`{study}/{note['table']}.csv`",
                    _link(makers[table_path(study, note["table"])]),
                ]
                print(f"| {' | '.join(cells)} |")


def _link(script: str) -> str:
    return f"[`{Path(script).name}`](../{script})"


if __name__ == "__main__":
    main()
