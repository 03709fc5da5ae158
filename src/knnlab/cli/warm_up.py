"""Fill the caches that a first command would wait for. `run` calls this after it installs."""

import subprocess
import sys
from contextlib import suppress
from importlib import import_module
from pkgutil import walk_packages

import knnlab


def import_everything() -> None:
    """Python saves bytecode as it imports, which is far quicker than compiling whole libraries."""
    ours = [module.name for module in walk_packages(knnlab.__path__, "knnlab.", lambda _: None)]
    for name in ["snakemake.cli", "snakemake.workflow", "dvc.cli", "dvc.repo", *ours]:
        if not name.endswith("__main__"):
            with suppress(ImportError):  # an extra that is not installed
                import_module(name)


if __name__ == "__main__":
    with subprocess.Popen([sys.executable, "-Pm", "knnlab.neighbors.compiled"]):
        import_everything()
        knnlab.StackedKNNClassifier().fit([[0], [1], [2], [3]], [0, 0, 1, 1])
