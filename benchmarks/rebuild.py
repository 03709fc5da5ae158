"""Clean builds in yardsticks, and a build with nothing to do against Snakemake's own start.

    python benchmarks/rebuild.py

Each clean build runs in a fresh clone of HEAD, so it pays for whatever has to be compiled.
"""

import re
import subprocess
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from yardstick import yardstick

REPOSITORY = Path(__file__).resolve().parents[1]
REPEATS = 3


def seconds(folder: Path, *targets: str) -> float:
    start = time.perf_counter()
    subprocess.run(
        ["snakemake", *targets, "--cores", "4"], cwd=folder, check=True, capture_output=True
    )
    return time.perf_counter() - start


def clean_build(clone: Path, target: str) -> float:
    subprocess.run(["git", "clone", "--quiet", REPOSITORY, clone], check=True)
    return seconds(clone, target)


def after_a_new_seed(study: Path, seed: int) -> float:
    params = study / "params.yaml"
    params.write_text(re.sub(r"(B1: .*seed:) \d+", rf"\1 {seed}", params.read_text()))
    return seconds(study)


def main() -> None:
    unit = yardstick()
    print(f"One yardstick: {unit:.2f} s\n\n| build | seconds | ratio |\n| --- | --- | --- |")
    with TemporaryDirectory() as scratch:
        for target in ("lecture", "all"):
            clones = [Path(scratch, f"{target}-{repeat}") for repeat in range(REPEATS)]
            taken = median(clean_build(clone, target) for clone in clones)
            print(f"| clean `{target}` | {taken:.1f} | {taken / unit:.1f} yardsticks |", flush=True)
        taken = median(after_a_new_seed(clones[0], seed) for seed in range(2 * REPEATS - 1))
        print(f"| one section's seed changed | {taken:.1f} | {taken / unit:.1f} yardsticks |")
        Path(scratch, "Snakefile").write_text("rule all:\n    input: 'Snakefile'\n")
        idle, bare = (
            median(seconds(folder) for _ in range(2 * REPEATS + 1))
            for folder in (clones[0], Path(scratch))
        )
        print(f"| nothing to do | {idle:.2f} | {idle / bare:.2f} × an empty workflow |")


if __name__ == "__main__":
    main()
