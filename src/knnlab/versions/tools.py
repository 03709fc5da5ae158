"""Run git, DVC and Snakemake in a study, and turn their failures into one line."""

import os
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

from knnlab.errors import InputError, suggest

DVC_CONFIG = b"[core]\n    analytics = false\n    check_update = false\n"
OLDEST_GIT = (2, 30)
# Set inside git's hooks, where they would point our commands at another repository or index.
_FOREIGN = {"GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"}
# DVC's own commands read only these formats, whatever the user's defaults for a new repository.
_FORMATS = {"GIT_DEFAULT_HASH": "sha1", "GIT_DEFAULT_REF_FORMAT": "files"}
# Whatever the user has chosen for their own eyes, git's output here is read by a program.
_PLAIN = ("-c", "color.ui=false", "-c", "column.ui=never", "-c", "log.showSignature=false")
_INTERRUPTED = 128 + signal.SIGINT
# Until the Snakefile takes over Ctrl-C, that ends Snakemake without a traceback.
_START_SNAKEMAKE = """import signal
signal.signal(signal.SIGINT, signal.SIG_DFL)
from snakemake.cli import main
main()"""
_SNAKEMAKE = (sys.executable, "-Pc", _START_SNAKEMAKE, "--cores", "all")


def find_study(start: Path) -> Path:
    """The study that holds the folder `start`."""
    for folder in (start, *start.parents):
        if (folder / "Snakefile").exists() and (folder / "params.yaml").exists():
            return folder
    raise InputError("this folder is not in a study; go to one, or make one with `knnlab init DIR`")


def require_git() -> None:
    found = tuple(map(int, re.findall(r"\d+", git(Path(), "--version"))[:2]))
    if found < OLDEST_GIT:
        raise InputError("git {}.{} is too old; install {}.{} or newer".format(*found, *OLDEST_GIT))


def require_versioning(root: Path) -> None:
    require_git()
    if (root / ".git").exists() and (root / ".dvc").is_dir():
        head = _run(root, "git", "rev-parse", "--verify", "HEAD")
        if head.returncode == 0:
            return
        if b"safe.directory" in head.stderr:
            raise InputError(
                "git refuses this study, as another user owns it; if you trust them, run "
                f"`git config --global --add safe.directory {shlex.quote(str(root))}`"
            )
    raise InputError(
        "this study has no git and DVC history of its own; "
        "clone it with git, or make one with `knnlab init DIR`"
    )


def git(root: Path, *arguments: str | Path, feed: str = "") -> str:
    """Git's output. Paths are taken literally, never as patterns."""
    return os.fsdecode(git_bytes(root, *arguments, feed=os.fsencode(feed))).rstrip("\n")


def git_bytes(root: Path, *arguments: str | Path, feed: bytes = b"") -> bytes:
    return _output("git", _run(root, "git", *_PLAIN, "--literal-pathspecs", *arguments, feed=feed))


def git_answer(root: Path, *arguments: str | Path) -> str | None:
    """Git's output, or None where it says no."""
    result = _run(root, "git", *arguments)
    return os.fsdecode(result.stdout).strip() if result.returncode == 0 else None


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


def names_in_use(root: Path) -> list[str]:
    """The tags and branches."""
    return git(
        root, "for-each-ref", "--format=%(refname:strip=2)", "refs/tags", "refs/heads"
    ).split()


def git_file(root: Path, name: str) -> Path:
    """A file of git's own, such as MERGE_HEAD."""
    return root / git(root, "rev-parse", "--git-path", name)


def author(root: Path) -> list[str]:
    """Options that let git commit for someone who has never told it their name."""
    if all(git_answer(root, "var", f"GIT_{role}_IDENT") for role in ("AUTHOR", "COMMITTER")):
        return []
    return ["-c", "user.name=knnlab", "-c", "user.email=knnlab@localhost"]


def dvc(root: Path, *arguments: str | Path) -> None:
    _output("dvc", _run(root, sys.executable, "-Pm", "dvc", *arguments))


def build(root: Path, *targets: str) -> None:
    """Bring the results up to date, with Snakemake's progress on stderr."""
    command = [*_SNAKEMAKE, *targets, "--quiet", "rules", "host"]
    with subprocess.Popen(command, cwd=root, env=_environment(), stdout=2) as snakemake:
        try:
            snakemake.wait()
        except KeyboardInterrupt:
            snakemake.send_signal(signal.SIGINT)
            if snakemake.wait() != _INTERRUPTED:
                raise
    if snakemake.returncode == _INTERRUPTED:
        sys.exit(_INTERRUPTED)  # it has said so
    if snakemake.returncode:
        raise InputError("the build failed; mend the error above, then try again")


def why_stale(root: Path) -> str | None:
    """Ask the study's own workflow, whose code may be older or newer than this command's."""
    result = _run(root, *_SNAKEMAKE, "--dry-run")
    said = os.fsdecode(result.stderr + result.stdout)
    for line in said.splitlines():
        if line.startswith(("stale: ", "error: ")):
            return line.partition(": ")[2]
    if result.returncode:
        return "the workflow does not load"
    return None if "Nothing to be done" in said else "some results are missing"


def _environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _FOREIGN} | _FORMATS


def _run(root: Path, *command: str | Path, feed: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(
            command, cwd=root, env=_environment(), input=feed, capture_output=True, check=False
        )
    except FileNotFoundError:
        raise InputError(f"{command[0]} is not installed; install it, then try again") from None


def _output(tool: str, result: subprocess.CompletedProcess[bytes]) -> bytes:
    if result.returncode:
        said = (result.stderr or result.stdout).decode(errors="replace")
        raise InputError(f"{tool} failed: {' '.join(said.split())}")
    return result.stdout
