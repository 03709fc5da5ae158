"""Throwaway studies for tests that run the real Snakemake, DVC and git."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from ruamel.yaml import YAML

REPOSITORY = Path(__file__).resolve().parents[1]
SOURCES = ["Snakefile", "params.yaml", "profiles", "scripts", "src", "workflow", ".gitignore"]
RESULT_FOLDERS = ["data/datasets", "data/slices", "figures", "reports"]
ENVIRONMENT = os.environ | {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    "PYTHONPATH": str(REPOSITORY / "src"),
    "DVC_NO_ANALYTICS": "1",
    "GIT_AUTHOR_NAME": "knnlab tests",
    "GIT_AUTHOR_EMAIL": "tests@example.invalid",
    "GIT_COMMITTER_NAME": "knnlab tests",
    "GIT_COMMITTER_EMAIL": "tests@example.invalid",
}


@dataclass
class Study:
    root: Path

    @classmethod
    def unbuilt(cls, root):
        """The repository's workflow, code and settings, with no results."""
        root.mkdir(parents=True, exist_ok=True)
        for name in SOURCES:
            source = REPOSITORY / name
            (shutil.copytree if source.is_dir() else shutil.copy2)(source, root / name)
        return cls(root)

    def copy(self, root):
        return Study(shutil.copytree(self.root, root, symlinks=True))

    def run(self, *command, check=True):
        result = subprocess.run(
            command, cwd=self.root, env=ENVIRONMENT, capture_output=True, text=True, check=False
        )
        assert not check or result.returncode == 0, result.stdout + result.stderr
        return result

    def build(self, *arguments, cores=2):
        """Run Snakemake, and return the jobs that it ran or, with `-n`, would run."""
        result = self.run("snakemake", *arguments, "--cores", str(cores))
        jobs = re.findall(r"output: \.snakemake/done/(.+)", result.stdout + result.stderr)
        return set(jobs) - {"tidy"}

    def set(self, key, value):
        """Change the setting at a dotted key; None removes it."""
        yaml = YAML()
        group = settings = yaml.load(self.root / "params.yaml")
        *parents, last = key.split(".")
        for parent in parents:
            group = group[parent]
        if value is None:
            del group[last]
        else:
            group[last] = value
        yaml.dump(settings, self.root / "params.yaml")

    def results(self):
        """The SHA-256 of every result, by path."""
        return {
            path.relative_to(self.root).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
            for folder in RESULT_FOLDERS
            for path in (self.root / folder).rglob("*")
            if path.is_file()
        }
