"""The whole of params.yaml."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import Field, field_validator

from knnlab.params.base import Name, Settings, Text
from knnlab.params.loading import PARAMS, parse_yaml, read_yaml, validated
from knnlab.plots.settings import FigureSettings
from knnlab.studies.curse.settings import CurseSettings
from knnlab.studies.dataset.settings import DatasetSettings
from knnlab.studies.exercise.settings import ExerciseSettings
from knnlab.studies.lecture.settings import LectureSettings, StatedClaims
from knnlab.studies.multiscale.settings import MultiscaleSettings
from knnlab.studies.public.settings import PublicSettings
from knnlab.studies.sections.settings import KitSettings, SectionSettings
from knnlab.studies.worksheets.settings import WorksheetSettings


class Params(Settings):
    sections: dict[Name, SectionSettings] = Field(default_factory=dict)
    datasets: dict[Name, DatasetSettings] = Field(default_factory=dict)
    lecture: LectureSettings = Field(default_factory=LectureSettings)
    curse: CurseSettings = Field(default_factory=CurseSettings)
    multiscale: MultiscaleSettings = Field(default_factory=MultiscaleSettings)
    exercise: ExerciseSettings = Field(default_factory=ExerciseSettings)
    worksheets: WorksheetSettings = Field(default_factory=WorksheetSettings)
    kit: KitSettings = Field(default_factory=KitSettings)
    public: PublicSettings = Field(default_factory=PublicSettings)
    figures: FigureSettings = Field(default_factory=FigureSettings)
    claims: StatedClaims = Field(default_factory=StatedClaims)
    custom: dict[Text, Any] = Field(default_factory=dict)  # for the user's own scripts

    @field_validator("sections", "datasets")
    @classmethod
    def _differ_beyond_case(cls, entries: Mapping[str, Settings]) -> Mapping[str, Settings]:
        """macOS and Windows would give `a1` and `A1` the same files."""
        first_spelling: dict[str, str] = {}
        for name in entries:
            if (first := first_spelling.setdefault(name.casefold(), name)) != name:
                raise ValueError(f"{first!r} and {name!r} differ only in case; rename one")
        return entries


def load_params(path: Path = PARAMS) -> Params:
    return validated(Params, read_yaml(path))


def parse_params(text: bytes | str) -> Params:
    return validated(Params, parse_yaml(text))
