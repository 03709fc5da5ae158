"""Run git, DVC and Snakemake in a study, and turn their failures into one line."""

import os
import subprocess
import sys
from pathlib import Path

from knnlab.errors import InputError, suggest

DVC_CONFIG = b"[core]\n    analytics = false\n    check_update = false\n"
# Set inside git's hooks, where they would point our commands at another repository or index.
_FOREIGN = {"GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"}


def find_study(start: Path) -> Path:
    """The study that holds the folder `start`."""
    for folder in (start, *start.parents):
        if (folder / "Snakefile").exists() and (folder / "params.yaml").exists():
            return folder
    raise InputError("this folder is not in a study; go to one, or make one with `knnlab init DIR`")


def require_versioning(root: Path) -> None:
    has_both = (root / ".git").exists() and (root / ".dvc").is_dir()
    if not has_both or git_answer(root, "rev-parse", "--verify", "HEAD") is None:
        raise InputError(
            "this study has no git and DVC history of its own; "
            "clone it with git, or make one with `knnlab init DIR`"
        )


def git(root: Path, *arguments: str | Path) -> str:
    """Git's output. Paths are taken literally, never as patterns."""
    return _output("git", _run(root, "git", "--literal-pathspecs", *arguments)).rstrip("\n")


def git_answer(root: Path, *arguments: str | Path) -> str | None:
    """Git's output, or None where it says no."""
    result = _run(root, "git", *arguments)
    return result.stdout.strip() if result.returncode == 0 else None


def git_paths(root: Path, command: str, *arguments: str | Path) -> set[str]:
    return set(git(root, command, "-z", *arguments).split("\0")) - {""}


def commit_of(root: Path, name: str) -> str:
    """The commit of a snapshot, of any other git revision, or of a DVC experiment."""
    experiments = git(root, "for-each-ref", "--format=%(refname)", "refs/exps").split()
    spellings = [f"refs/tags/{name}", name, *(ref for ref in experiments if Path(ref).name == name)]
    for spelling in spellings:
        query = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{spelling}^{{commit}}")
        if commit := git_answer(root, *query):
            return commit
    tags = git(root, "tag", "--list").split()
    cure = suggest(name, tags) if tags else "save one with `knnlab snapshot NAME`"
    raise InputError(f"no version {name!r}; {cure}")


def author(root: Path) -> list[str]:
    """Options that let git commit for someone who has never told it their name."""
    if all(git_answer(root, "var", f"GIT_{role}_IDENT") for role in ("AUTHOR", "COMMITTER")):
        return []
    return ["-c", "user.name=knnlab", "-c", "user.email=knnlab@localhost"]


def dvc(root: Path, *arguments: str | Path) -> str:
    return _output("dvc", _run(root, sys.executable, "-Pm", "dvc", *arguments))


def build(root: Path, *targets: str) -> None:
    """Bring the results up to date, with Snakemake's progress on stderr."""
    command = [*_snakemake(), *targets, "--quiet", "rules", "host"]
    result = subprocess.run(command, cwd=root, env=_environment(), stdout=2, check=False)
    if result.returncode:
        raise InputError("the build failed; mend the error above, then try again")


def why_stale(root: Path) -> str | None:
    """Ask the study's own workflow, whose code may be older or newer than this command's."""
    result = _run(root, *_snakemake(), "--dry-run")
    for line in result.stderr.splitlines():
        if line.startswith(("stale: ", "error: ")):
            return line.partition(": ")[2]
    if result.returncode:
        return "the workflow does not load"
    is_done = "Nothing to be done" in result.stdout + result.stderr
    return None if is_done else "some results are missing"


def _snakemake() -> list[str]:
    return [sys.executable, "-Pm", "snakemake", "--cores", "all"]


def _environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _FOREIGN}


def _run(root: Path, *command: str | Path) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command,
            cwd=root,
            env=_environment(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            check=False,
        )
    except FileNotFoundError:
        raise InputError(f"{command[0]} is not installed; install it, then try again") from None


def _output(tool: str, result: subprocess.CompletedProcess[str]) -> str:
    if result.returncode:
        raise InputError(f"{tool} failed: {' '.join((result.stderr or result.stdout).split())}")
    return result.stdout
