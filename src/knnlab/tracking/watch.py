"""Note each file that a job reads, by whatever Python call, and each library that it imports."""

import builtins
import os
import sys
import threading
from functools import cache
from importlib.metadata import packages_distributions
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

from knnlab.tracking.bytecode import check_by_content
from knnlab.tracking.receipts import LIBRARIES, Digests, digest, in_result_folder, is_under

CODE_FOLDERS = ("scripts", "src", "workflow")
_READS = {"open", "sqlite3.connect"}
_LISTINGS = {"os.listdir", "os.scandir"}
# A job may start with these loaded (see warm.py), so what they import is listed and not watched.
_BRINGS = {
    "PIL": [],
    "jinja2": ["markupsafe"],
    "matplotlib": ["PIL", "contourpy", "cycler", "fontTools", "kiwisolver", "numpy"],
    "numpy": [],
    "pandas": ["numpy", "pyarrow"],
    "pyarrow": ["numpy"],
    "scipy": ["numpy"],
    "sklearn": ["numpy", "scipy"],
}
_LIBRARY_FOLDERS = tuple(f"{prefix}/lib/" for prefix in (sys.prefix, sys.base_prefix))


class Watch:
    """Watches the rest of the process, through Python's audit events (PEP 578).

    A file is hashed before it is read, so one that is replaced mid-run fails the receipt.
    """

    def __init__(self) -> None:
        self.read: Digests = {}
        self.written: set[str] = set()
        self.is_on = True
        self._root = Path.cwd()
        self._is_users_code = cache(self._is_users_code_uncached)
        self._hashing, self._loading = threading.local(), threading.local()
        self._imported: set[str] = set()
        self._imported_by_user: set[str] = set()
        for module in list(sys.modules.values()):
            if source := self._in_study(getattr(module, "__file__", None) or ""):
                self.note(source)
        sys.addaudithook(self._on_event)
        # Unlike the audit event, this is called for a module that is already loaded too.
        self._import, builtins.__import__ = builtins.__import__, self._on_import

    def note(self, path: str) -> None:
        if path not in self.read and path not in self.written:
            self.read[path] = digest(self._root / path)

    def libraries(self) -> list[str]:
        """The known libraries that were imported, and any that the user's own code asked for."""
        modules = self._imported & sys.modules.keys()
        modules = modules.union(*(_BRINGS.get(name, []) for name in modules))
        names = {LIBRARIES[module] for module in modules & LIBRARIES.keys()}
        if others := self._imported_by_user - LIBRARIES.keys() - sys.stdlib_module_names:
            installed = packages_distributions()
            names.update(name for module in others for name in installed.get(module, []))
        return sorted(names)

    def _on_import(self, name: str, globals: Any = None, *more: Any, **named: Any) -> Any:
        package = name.partition(".")[0]
        if getattr(self._loading, "now", False):
            return self._import(name, globals, *more, **named)
        self._imported.add(package)
        if globals and package != "knnlab" and self._is_users_code(globals.get("__file__") or ""):
            self._imported_by_user.add(package)
        self._loading.now = package in _BRINGS
        try:
            return self._import(name, globals, *more, **named)
        finally:
            self._loading.now = False

    def _on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        is_wanted = event in _READS or event in _LISTINGS
        if not (is_wanted and self.is_on) or getattr(self._hashing, "now", False):
            return
        if not isinstance(arguments[0], str | bytes | os.PathLike):
            return
        if (name := os.fsdecode(arguments[0])).startswith(_LIBRARY_FOLDERS):  # most, so be quick
            return
        self._hashing.now = True
        try:
            caller = sys._getframe(1).f_code.co_filename
            if event in _LISTINGS:
                self._on_listing(name, caller)
            else:
                self._on_open(name, arguments[2] if event == "open" else os.O_RDONLY, caller)
        finally:
            self._hashing.now = False

    def _on_open(self, name: str, flags: int, caller: str) -> None:
        if name.endswith(".pyc") and Path(name).parent.name == "__pycache__":
            if source := self._in_study(source_from_cache(name)):
                check_by_content(self._root / source)  # Python then reads the source too
            return
        path = self._in_study(name)
        if path is None and self._is_users_data(name, caller):
            path = name if Path(name).is_absolute() else os.path.relpath(name, self._root)
        if path is None or Path(name).is_dir():
            return
        if flags & (os.O_WRONLY | os.O_TRUNC | os.O_CREAT):
            self.written.add(path)
        else:
            self.note(path)

    def _on_listing(self, name: str, caller: str) -> None:
        """A script that globs its data must rerun when a file is added."""
        folder = self._in_study(name)
        is_for_imports = "importlib" in caller or is_under(folder or ".", *CODE_FOLDERS)
        if folder not in (None, ".") and not is_for_imports and not in_result_folder(f"{folder}"):
            self.note(f"{folder}/")

    def _is_users_data(self, name: str, caller: str) -> bool:
        """Outside the study, libraries open their own data by absolute paths, and some sources."""
        if Path(name).is_absolute():
            return self._is_users_code(caller) and not is_under(name, "/dev", "/proc")
        return name.startswith("..") and not name.endswith(".py")

    def _is_users_code_uncached(self, file: str) -> bool:
        path = self._in_study(file)
        return path is not None and path.endswith(".py") and not is_under(path, "src/knnlab")

    def _in_study(self, name: str) -> str | None:
        """The path from the study's root; None if it is outside, or in an environment or cache."""
        file = Path(os.path.abspath(name))  # noqa: PTH100  (links stay as they were named)
        if not name or not file.is_relative_to(self._root):
            return None
        path = file.relative_to(self._root)
        is_scratch = any(part.startswith(".") or part == "__pycache__" for part in path.parts[:-1])
        is_library = is_under(sys.prefix, self._root) and is_under(file, sys.prefix)
        return None if is_scratch or is_library else path.as_posix()
