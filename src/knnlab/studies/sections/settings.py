"""The settings of one section's activity, and of the kit that marks it."""

import re
from typing import Annotated, Self

from pydantic import Field, field_validator, model_validator

from knnlab.errors import suggest
from knnlab.params.base import Seed, Settings, SliceSettings, Text

_MOST_ROWS, _MOST_FEATURES, _MOST_CLASSES = 100, 6, 4  # what a pencil and one slide can hold
_REQUIREMENT = re.compile(r"([A-Za-z0-9][\w.-]*)(\[[\w,-]+\])?( ?[<>=!~]=?[\w.*,<>=!~ ]+)?")
# As github.com/googlecolab/backend-info lists them.
_COLAB_LIBRARIES = (
    "matplotlib==3.10.0",
    "numpy==2.1.3",
    "pandas==2.2.3",
    "plotly==5.24.1",
    "scikit-learn==1.6.1",
    "scipy==1.16.3",
    "seaborn==0.13.2",
    "statsmodels==0.15.0",
    "tqdm==4.67.3",
)


class ByHandSettings(Settings):
    """A table of categories, with the class last, and the row to classify by Naive Bayes."""

    columns: list[Text]
    rows: list[list[Text]]
    query: list[Text]

    @model_validator(mode="after")
    def _can_be_worked(self) -> Self:
        *features, target = self.columns or [""]
        if not 1 <= len(features) <= _MOST_FEATURES or len({*features, target}) <= len(features):
            raise ValueError(f"name 1 to {_MOST_FEATURES} columns and then the class, each once")
        if len(self.rows) > _MOST_ROWS:
            raise ValueError(f"{len(self.rows):,} rows are too many by hand; keep {_MOST_ROWS}")
        for number, row in enumerate([self.columns, *self.rows]):
            if len(row) != len(self.columns) or not all(value.strip() for value in row):
                place = f"row {number}" if number else "columns"
                raise ValueError(f"{place} needs {len(self.columns)} values, none of them empty")
        if not 2 <= (classes := len({row[-1] for row in self.rows})) <= _MOST_CLASSES:
            raise ValueError(f"{target!r} needs 2 to {_MOST_CLASSES} classes, not {classes}")
        if len(self.query) != len(features):
            raise ValueError(f"the query needs {len(features)} values: all columns but the class")
        for name, asked, *values in zip(features, self.query, *self.rows, strict=False):
            if asked not in values:
                raise ValueError(f"no row has {name} = {asked!r}; {suggest(asked, values)}")
        return self


class SectionSettings(SliceSettings):
    positive: Text
    seed: Seed
    max_k: Annotated[int, Field(strict=True, ge=1)] | None = None  # unset: 25, or as many as fit
    max_rows: Annotated[int, Field(strict=True, ge=50)] = 20_000  # a longer table is sampled
    by_hand: ByHandSettings | None = None  # unset: a problem drawn from the seed


class KitSettings(Settings):
    """The versions that students use, and so those that their notebooks are marked under."""

    python: Text = "3.13"
    libraries: list[str] = Field(default_factory=list)  # added to Colab's, or in their place

    @field_validator("python")
    @classmethod
    def _is_a_version(cls, version: str) -> str:
        if not re.fullmatch(r"3\.\d\d", version) or version < "3.11":
            raise ValueError(f'give a Python from "3.11" on, such as "3.13", not {version!r}')
        return version

    @field_validator("libraries")
    @classmethod
    def _are_requirements(cls, libraries: list[str]) -> list[str]:
        for library in libraries:
            _project_name(library)
        return libraries

    @property
    def requirements(self) -> list[str]:
        """One line for each library, as pip reads them."""
        by_name = {_project_name(line): line for line in [*_COLAB_LIBRARIES, *self.libraries]}
        return [by_name[name] for name in sorted(by_name)]


def _project_name(requirement: str) -> str:
    if not (match := _REQUIREMENT.fullmatch(requirement)):
        raise ValueError(f"{requirement!r} is not a library; write it as xgboost or pandas==2.2.3")
    return re.sub(r"[-_.]+", "-", match[1]).lower()
