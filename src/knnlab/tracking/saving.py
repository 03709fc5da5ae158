"""Save the results in DVC, one entry for each file.

DVC deletes whatever it does not know from a folder that it tracks, so it is given no folders: a
user's own file among the results is never seen. Which files there are depends on the settings and
the rules, so the list is written from the receipts, to results.dvc, and not by hand in dvc.yaml.
"""

from pathlib import Path

from knnlab.tracking.receipts import digest, read_receipts

RESULTS_DVC = "results.dvc"


def save_in_dvc(root: Path) -> None:
    """Call this straight after a checked build: it saves whatever is there."""
    from dvc.repo import Repo
    from dvc.utils.serialize import dump_yaml

    saved = read_receipts(root).saved
    paths = sorted(saved.results - saved.metrics)  # git keeps those
    checksums = [digest(root / path, "md5") for path in paths]
    with Repo(str(root)) as repository:
        # In one call, since `dvc commit` takes seconds over this many entries.
        files = [str((root / path).absolute()) for path in paths]
        repository.cache.local.add(files, repository.fs, checksums, hardlink=False)
    entries = [
        {"md5": checksum, "size": (root / path).stat().st_size, "hash": "md5", "path": path}
        for path, checksum in zip(paths, checksums, strict=True)
    ]
    dump_yaml(root / RESULTS_DVC, {"outs": entries})


if __name__ == "__main__":
    save_in_dvc(Path())
