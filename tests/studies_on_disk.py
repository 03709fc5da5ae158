"""Throwaway studies for tests that run the real Snakemake, DVC and git."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from forking import PROGRAMS, run_forked
from ruamel.yaml import YAML

REPOSITORY = Path(__file__).resolve().parents[1]
SOURCES = ["Snakefile", "params.yaml", "profiles", "scripts", "src", "workflow", ".gitignore"]
RESULT_FOLDERS = ["data/datasets", "data/slices", "figures", "reports"]
QUICK_START = REPOSITORY / "tests/quick_start"
_PYTHONPATH = f"{REPOSITORY / 'src'}{os.pathsep}{QUICK_START}"

# Hundreds of programs start here, and they share few cores: none should compile the library
# again, or keep idle threads spinning.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ |= {
    "PYTHONPATH": _PYTHONPATH,
    "OPENBLAS_THREAD_TIMEOUT": "4",
    "OMP_WAIT_POLICY": "passive",
}
ENVIRONMENT = os.environ | {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    "DVC_NO_ANALYTICS": "1",
    "GIT_AUTHOR_NAME": "knnlab tests",
    "GIT_AUTHOR_EMAIL": "tests@example.invalid",
    "GIT_COMMITTER_NAME": "knnlab tests",
    "GIT_COMMITTER_EMAIL": "tests@example.invalid",
}


def jobs_in(result):
    """The tracked jobs in Snakemake's log."""
    return set(re.findall(r"output: .*reports/receipts/(.+)\.json", result.stdout + result.stderr))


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
        # A test that changes where Python finds its libraries needs a fresh start.
        if command[0] in PROGRAMS and ENVIRONMENT["PYTHONPATH"] == _PYTHONPATH:
            result = run_forked(command, self.root, ENVIRONMENT)
        else:
            result = subprocess.run(
                command, cwd=self.root, env=ENVIRONMENT, capture_output=True, text=True
            )
        assert not check or result.returncode == 0, result.stdout + result.stderr
        return result

    def build(self, *arguments, cores=2):
        """Run Snakemake, and return the jobs that it ran or, with `-n`, would run."""
        result = self.run("snakemake", *arguments, "--cores", str(cores))
        return jobs_in(result)

    def set(self, key, value):
        """Change the setting at a dotted key; None removes it."""
        yaml = YAML()
        group = settings = yaml.load(self.root / "params.yaml")
        *parents, last = key.split(".")
        for parent in parents:
            group = group.setdefault(parent, {})
        if value is None:
            del group[last]
        else:
            group[last] = value
        yaml.dump(settings, self.root / "params.yaml")

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text)

    def append(self, path, text):
        with (self.root / path).open("a") as file:
            file.write(text)

    def edit(self, path, old, new):
        """Replace some text and keep the file's date, which is the hardest edit to notice."""
        file = self.root / path
        text, before = file.read_text(), file.stat()
        assert old in text
        file.write_text(text.replace(old, new))
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))

    def include(self, name, rules):
        """Add rules to workflow/rules/<name>.smk, which the Snakefile then includes."""
        path = f"workflow/rules/{name}.smk"
        if not (self.root / path).exists():
            self.append("Snakefile", f'\ninclude: "{path}"\n')
        self.append(path, f"\n{rules}\n")

    def add_rule(self, name, inputs=(), outputs=(), file="mine"):
        """A tracked rule for scripts/<name>.py."""
        self.include(
            file,
            f"rule {name}:\n"
            f"    input: {list(inputs)}, script=tracked('scripts/{name}.py')\n"
            f"    output: {list(outputs)}, receipt='reports/receipts/{name}.json'\n"
            "    shell: RUN",
        )

    def results(self):
        """The SHA-256 of every result, by path."""
        return {
            path.relative_to(self.root).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
            for folder in RESULT_FOLDERS
            for path in (self.root / folder).rglob("*")
            if path.is_file() and path.name != "README.md"
        }
