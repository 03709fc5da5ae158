"""The whole of params.yaml."""

from collections.abc import Mapping

from pydantic import Field, field_validator

from knnlab.params.base import Name, Settings
from knnlab.params.curse import CurseSettings
from knnlab.params.datasets import DatasetSettings
from knnlab.params.exercise import ExerciseSettings
from knnlab.params.lecture import LectureSettings, StatedClaims
from knnlab.params.multiscale import MultiscaleSettings
from knnlab.params.sections import SectionSettings
from knnlab.params.worksheets import WorksheetSettings


class FigureSettings(Settings):
    pdf: bool = False

    @property
    def formats(self) -> tuple[str, ...]:
        return ("png", "svg", "pdf") if self.pdf else ("png", "svg")


class Params(Settings):
    sections: dict[Name, SectionSettings] = Field(default_factory=dict)
    datasets: dict[Name, DatasetSettings] = Field(default_factory=dict)
    lecture: LectureSettings = Field(default_factory=LectureSettings)
    curse: CurseSettings = Field(default_factory=CurseSettings)
    multiscale: MultiscaleSettings = Field(default_factory=MultiscaleSettings)
    exercise: ExerciseSettings = Field(default_factory=ExerciseSettings)
    worksheets: WorksheetSettings = Field(default_factory=WorksheetSettings)
    figures: FigureSettings = Field(default_factory=FigureSettings)
    claims: StatedClaims = Field(default_factory=StatedClaims)

    @field_validator("sections", "datasets")
    @classmethod
    def _differ_beyond_case(cls, entries: Mapping[str, Settings]) -> Mapping[str, Settings]:
        """macOS and Windows would give `a1` and `A1` the same files."""
        first_spelling: dict[str, str] = {}
        for name in entries:
            if (first := first_spelling.setdefault(name.casefold(), name)) != name:
                raise ValueError(f"{first!r} and {name!r} differ only in case; rename one")
        return entries
