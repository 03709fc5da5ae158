"""What a script sees of the study: its settings, and a store for its results."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, overload

from knnlab.errors import InputError
from knnlab.results.store import Store
from knnlab.tracking.jobs import SETTINGS
from knnlab.tracking.receipts import setting_at
from knnlab.tracking.watch import Watch

if TYPE_CHECKING:
    from knnlab.params.base import Settings
    from knnlab.plots.settings import FigureSettings

S = TypeVar("S", bound="Settings")


class Step(Store):
    """The first argument of a script's `main`.

    What it writes waits in `staging` until the script has finished, so none is ever half written.

    Attributes
    ----------
    inputs, outputs : list of str
        The files that the rule lists, without its script and its receipt.
    """

    def __init__(self, inputs: list[str], outputs: list[str], staging: Path, watch: Watch) -> None:
        super().__init__(Path())
        self.inputs, self.outputs = inputs, outputs
        self.used_settings: dict[str, Any] = {}
        self.staged: dict[str, Path] = {}
        self._settings = json.loads(SETTINGS.read_bytes())
        self._staging = Store(staging)
        self._watch = watch

    @overload
    def settings(self, key: str) -> Any: ...
    @overload
    def settings(self, key: str, model: type[S]) -> S: ...

    def settings(self, key: str, model: type[S] | None = None) -> Any:
        """Read from params.yaml, with its defaults filled in. A change reruns the job.

        Parameters
        ----------
        key : str
            A dotted key, such as ``"sections.A1.seed"`` or ``"custom.depth"``; ``""`` is the
            whole file.
        model : type, optional
            A study's settings model. Only the keys that it has are read.

        Returns
        -------
        value : object
            An instance of `model`, or else plain numbers, text, lists and dicts.
        """
        if model is not None:
            keys = {name: f"{key}.{name}".lstrip(".") for name in model.model_fields}
            return model.model_validate({name: self.settings(at) for name, at in keys.items()})
        group, _, name = key.rpartition(".")
        known = setting_at(self._settings, group) if group else self._settings
        if not isinstance(known, dict) or name not in known:
            raise InputError(f"params.yaml has no setting {key}; add it there")
        self.used_settings[key] = known[name]
        return json.loads(json.dumps(known[name]))  # a copy, which the script may change

    def use_style(self) -> "FigureSettings":
        """Draw every later figure as the `figures` group says, and return that group."""
        from knnlab.plots.settings import FigureSettings
        from knnlab.plots.style import use_style

        figures = self.settings("figures", FigureSettings)
        for path in figures.own_files:
            self.source(path)  # it may lie outside the study
        use_style(figures)
        return figures

    def source(self, path: str) -> Path:
        if path in self.staged:
            return self.staged[path]
        self._watch.note(path)  # compiled code may open it, unseen
        return super().source(path)

    def destination(self, path: str) -> Path:
        if path not in self.outputs:
            raise InputError(f"the script writes {path}; add it to the output of its rule")
        return self.staged.setdefault(path, self._staging.destination(path))
