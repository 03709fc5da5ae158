"""What a script sees of the study: a store that notes each setting and file that it touches."""

from os.path import normpath
from pathlib import Path
from typing import Any, TypeVar

from knnlab.errors import InputError
from knnlab.params.base import Settings
from knnlab.results.store import Store
from knnlab.studies.params import Params
from knnlab.tracking.receipts import digest, setting_at

S = TypeVar("S", bound=Settings)


class Step(Store):
    """Outputs wait in `staging` until the script has finished, so none is ever half written."""

    def __init__(self, params: Params, staging: Path) -> None:
        super().__init__(Path())
        self._params = params
        self._staging = Store(staging)
        self.used_settings: dict[str, Any] = {}
        self.inputs: dict[str, str | None] = {}
        self.staged: dict[str, Path] = {}

    def settings(self, key: str) -> Any:
        """The settings at a dotted key, such as `sections.A1`. A change to them reruns the job."""
        self.used_settings[key] = setting_at(self._params.model_dump(mode="json"), key)
        value: Any = self._params
        for part in key.split("."):
            value = value[part] if isinstance(value, dict) else getattr(value, part)
        return value

    def settings_as(self, model: type[S], key: str) -> S:
        """Only those of the settings at `key` that the narrower `model` has."""
        return model(**{name: self.settings(f"{key}.{name}") for name in model.model_fields})

    def all_settings(self) -> Params:
        for key in Params.model_fields:
            self.settings(key)
        return self._params

    def source(self, path: str) -> Path:
        if path in self.staged:
            return self.staged[path]
        # Hashed before it is read: a file replaced mid-run then fails the receipt.
        if path not in self.inputs:
            self.inputs[path] = digest(path)
        return super().source(path)

    def destination(self, path: str) -> Path:
        if path in map(normpath, self.inputs):
            raise InputError(f"a result would overwrite {path}; keep your own files in data/raw/")
        return self.staged.setdefault(path, self._staging.destination(path))
