"""A study with the real Snakefile, runner, git and DVC, and the tiny jobs of tracking/toy."""

import hashlib
import json
import os
import shutil
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ruamel.yaml import YAML
from studies_on_disk import ENVIRONMENT, Study

from knnlab.versions.scaffold import make_study

EXPERIMENT = "src/knnlab/toy/experiment.py"
PLOT = "src/knnlab/toy/plot.py"
JOBS_OF_B1 = {"evaluate/B1", "draw/B1", "report"}
SECTION = {"dataset": "breast_cancer", "positive": "malignant", "seed": 703}
_SOURCES = ["Snakefile", "params.yaml", "profiles", "scripts", "src", "workflow", "data/raw"]


def configure_git(monkeypatch, settings):
    monkeypatch.setenv("GIT_CONFIG_COUNT", str(len(settings)))
    for number, (key, value) in enumerate(settings.items()):
        monkeypatch.setenv(f"GIT_CONFIG_KEY_{number}", key)
        monkeypatch.setenv(f"GIT_CONFIG_VALUE_{number}", value)


@dataclass
class Toy(Study):
    """`clean_builds` is a folder in which the tests share the results of clean builds."""

    clean_builds: Path

    @classmethod
    def start(cls, root, clean_builds):
        make_study(root)
        for rules in (root / "workflow/rules").glob("*.smk"):
            if rules.name != "common.smk":
                rules.write_text("")
        shutil.copytree(Path(__file__).parent / "tracking/toy", root, dirs_exist_ok=True)
        pipeline = YAML().load(root / "dvc.yaml")
        pipeline.pop("plots", None)
        YAML().dump(pipeline, root / "dvc.yaml")
        toy = cls(root, clean_builds)
        toy.edit("src/knnlab/tracking/warm.py", "list(PRELOADED)", '[["markupsafe"]]')
        toy.git("add", ".")
        toy.git("commit", "--message", "Cut the workflow down")
        toy.git("repack", "-d")  # fewer files to copy
        return toy

    def at(self, root):
        return Toy(root, self.clean_builds)

    def copy(self, root):
        return self.at(super().copy(root).root)

    def clone(self, root):
        self.git("clone", self.root, root)
        return self.at(root)

    def git(self, *arguments):
        return self.run("git", *arguments).stdout

    def knnlab(self, *arguments, check=True):
        return self.run("knnlab", *arguments, check=check)

    def diff(self, *arguments):
        return json.loads(self.knnlab("diff", "--json", *arguments).stdout)

    def add_table(self, path="data/raw/clinic.csv", rows="4\n5\n"):
        """Put section B1 on a table of the user's."""
        self.write(path, rows)
        self.set("datasets.clinic", {"path": path, "target": "class"})
        self.set("sections.B1.dataset", "clinic")

    def add_remote(self, folder):
        self.write(".dvc/config.local", f"[core]\nremote = a\n['remote \"a\"']\nurl = {folder}\n")

    def clean_results(self):
        """The results of the same sources in a folder where nothing was ever built."""
        sources = [self.root / name for name in _SOURCES if (self.root / name).exists()]
        files = sorted(
            file
            for source in sources
            for file in [source, *source.rglob("*")]
            if file.is_file() and "__pycache__" not in file.parts
        )
        targets = ["all", "kit"] if (self.root / "reports/kit").exists() else ["all"]
        key = hashlib.sha256(repr([targets, [file.read_bytes() for file in files]]).encode())
        known = self.clean_builds / key.hexdigest()
        if not known.exists():
            clean = Study(self.clean_builds / f"{known.name}.{os.getpid()}")
            for file in files:
                copy = clean.root / file.relative_to(self.root)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy)
            clean.build(*targets)
            (clean.root / "results.json").write_text(json.dumps(clean.results()))
            (clean.root / "results.json").rename(known)
        return json.loads(known.read_text())

    def mend(self):
        """Build, require a clean build's bytes, and return the jobs that ran."""
        jobs = self.build()
        assert self.results() == self.clean_results()
        return jobs

    @contextmanager
    def paused_build(self, command=("snakemake", "--cores", "1")):
        """Snakemake, held inside an experiment until the block ends. Yields its process."""
        pause = self.root.parent / "pause"
        pause.touch()
        process = subprocess.Popen(
            command,
            cwd=self.root,
            env=ENVIRONMENT | {"PAUSE": str(pause)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        try:
            while not pause.with_suffix(".reached").exists():
                assert process.poll() is None, process.stderr.read()
                time.sleep(0.02)
            yield process
        finally:
            pause.unlink()
            # Returns once every job has closed the pipe, even one that outlived Snakemake.
            process.errors = process.communicate(timeout=120)[1]
