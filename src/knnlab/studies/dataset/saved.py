"""A model to take away: its training rows and the choices made, as JSON. Opening it fits it."""

import json
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, FiniteFloat, ValidationError, model_validator

from knnlab.errors import InputError
from knnlab.io.rules import ReadingRules
from knnlab.results.names import MODELS
from knnlab.studies.dataset.models import Choices, Training
from knnlab.studies.dataset.problem import Problem
from knnlab.studies.dataset.settings import Recipe

VERSION = 1
_FORMAT = "knnlab model"
_CHOICES = {
    "knn": {"n_neighbors", "metric"}
}  # the others choose alike each time that they are fitted


class SavedModel(BaseModel):
    """Format version 1. A later release must still open it."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    format: Literal["knnlab model"]
    version: int
    model: str
    recipe: Recipe
    choices: Choices
    rules: dict[str, Any]  # how to read new rows, in a format with a version of its own
    labels: list[str]
    groups: list[int] | None  # numbered, so as not to hold the subjects' names
    numeric: dict[str, list[FiniteFloat | None]]
    categorical: dict[str, list[str | None]]  # the texts too

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        columns = self.numeric | self.categorical
        lengths = {len(each) for each in [*columns.values(), self.groups or self.labels]}
        names = {rule.name for rule in self.reading_rules.features}
        is_known = self.model in MODELS and set(self.choices) <= _CHOICES.get(self.model, set())
        if lengths != {len(self.labels)} or names != set(columns) or not is_known:
            raise ValueError("its parts do not agree")
        return self

    @classmethod
    def of(cls, problem: Problem, chosen: np.ndarray, model: str, choices: Choices) -> Self:
        """The model on the rows at the `chosen` positions."""
        rows, table = problem.rows, problem.rows.table
        assert table.rules is not None
        inputs, groups = rows.inputs.iloc[chosen], rows.groups_of(chosen)
        columns = inputs.astype(object).where(inputs.notna(), None).to_dict("list")
        return cls(
            format="knnlab model",
            version=VERSION,
            model=model,
            recipe=problem.recipe,
            choices=choices,
            rules=table.rules.to_json(),
            labels=rows.classes[rows.labels[chosen]].tolist(),
            groups=None if groups is None else groups.tolist(),
            numeric={name: columns[name] for name in table.numeric},
            categorical={name: columns[name] for name in table.categorical + table.text},
        )

    @classmethod
    def open(cls, file: Path) -> Self:
        cure = "make one with `knnlab compare FILE --target COL --save MODEL`"
        try:
            stored = json.loads(file.read_bytes())
        except OSError as error:
            raise InputError(f"cannot read {file}: {error.strerror}; {cure}") from None
        except (ValueError, RecursionError):
            stored = None
        if not isinstance(stored, dict) or stored.get("format") != _FORMAT:
            raise InputError(f"{file} is not a saved model, or is cut short; {cure}")
        if stored.get("version") != VERSION:
            raise InputError(f"{file} was saved by a newer knnlab; upgrade knnlab")
        try:
            return cls.model_validate(stored)
        except ValidationError:
            raise InputError(f"{file} is damaged; {cure}") from None

    @property
    def reading_rules(self) -> ReadingRules:
        return ReadingRules.from_json(self.rules)

    def inputs(self) -> pd.DataFrame:
        """The training rows, with the columns in the order that reading gives."""
        numbers = pd.DataFrame(self.numeric, dtype=float)
        table = pd.concat([numbers, pd.DataFrame(self.categorical, dtype=object)], axis="columns")
        rules = sorted(self.reading_rules.features, key=lambda rule: rule.kind == "text")
        return table[[rule.name for rule in rules]]

    def fit(self) -> Any:
        """A fitted estimator, for rows that were read by `reading_rules`."""
        groups = None if self.groups is None else np.array(self.groups)
        categorical = [name for name in self.categorical if name not in self.recipe.text]
        labels = np.array(self.labels, dtype=object)
        training = Training.of(self.inputs(), labels, groups, self.recipe, categorical)
        return training.for_raw_rows(training.fit(self.model, self.choices))
