"""DVC's pointer files and its cache, read directly: DVC cannot read every git repository."""

import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

import yaml

from knnlab.errors import InputError
from knnlab.tracking.receipts import RESULT_FOLDERS, digest, read_if_there

CHECKSUM = re.compile(r"[0-9a-f]{32}(\.dir)?")  # a folder's list of files ends in .dir
OWN_CACHE = Path(".dvc/cache")


class Cache:
    """Files by their MD5. No remote is ever asked."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder / "files/md5"

    @classmethod
    def of(cls, root: Path) -> "Cache":
        from dvc.config import Config

        settings = Config(str(root.absolute() / ".dvc"))["cache"]
        return cls(Path(settings.get("dir") or root / OWN_CACHE))

    def place(self, checksum: str) -> Path:
        return self._folder / checksum[:2] / checksum[2:]

    def has(self, checksum: str) -> bool:
        return self.place(checksum).is_file()

    def add(self, checksum: str, source: Path) -> bool:
        """Keep a copy of the file, unless it is not what its checksum says."""
        if digest(source, "md5") != checksum.removesuffix(".dir"):
            return False
        if not self.has(checksum):
            copy_whole(source, self.place(checksum))
            self.place(checksum).chmod(0o444)
        return True

    def expand(self, outputs: Iterable[tuple[str, str]]) -> dict[str, str]:
        """The checksums by path, with those of each folder's files if its list is here."""
        found = dict(outputs)
        for folder, checksum in list(found.items()):
            if checksum.endswith(".dir"):
                listed = json.loads(read_if_there(self.place(checksum)) or b"[]")
                found |= {f"{folder}/{file['relpath']}": file["md5"] for file in listed}
        return {path: checksum for path, checksum in found.items() if CHECKSUM.fullmatch(checksum)}


def outputs_in(pointer: str, content: bytes) -> Iterator[tuple[str, str]]:
    """The path and checksum of each output that a .dvc file or dvc.lock lists."""
    try:
        # All as text, since a checksum can look like a number.
        listed = yaml.load(content, getattr(yaml, "CBaseLoader", yaml.BaseLoader)) or {}
        for stage in [listed, *listed.get("stages", {}).values()]:
            for output in stage.get("outs", []):
                if "md5" in output and output.get("cache") != "false":
                    path = PurePosixPath(pointer).parent / output["path"]
                    yield os.path.normpath(path), str(output["md5"])
    except (yaml.YAMLError, AttributeError, LookupError, TypeError):
        raise InputError(f"{pointer} is damaged in that version; choose another") from None


def copy_whole(source: Path, destination: Path) -> None:
    """An interruption leaves no part of a file under its name."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=destination.parent, prefix=".knnlab-") as beside:
        shutil.copyfile(source, Path(beside, "file")).replace(destination)


def forget_folders(root: Path) -> None:
    """Undo what release 0.1 left, whose outputs were whole folders.

    DVC remembers each output, and `dvc checkout` deletes one that is no longer listed: here a
    folder, with the user's files in it.
    """
    from dvc.repo import Repo

    with Repo(str(root)) as repository, repository.state.links as links:
        for path in [path for path in links if (root / path).is_dir()]:
            del links[path]
    for folder in RESULT_FOLDERS:
        own, *written = (read_if_there(root / folder / ".dvcignore") or b"").split(b"# Your own")
        if written and not own:
            (root / folder / ".dvcignore").unlink()
    # With its receipts in their new place, an untouched kit is not taken for an edited one.
    if (receipts := root / "reports/kit/.receipts").is_dir():
        shutil.copytree(receipts, root / "reports/receipts", dirs_exist_ok=True)
        shutil.rmtree(receipts)
