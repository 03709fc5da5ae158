"""The lecture's settings, and the values that it states."""

from typing import Annotated, Self

from pydantic import Field, FiniteFloat, model_validator

from knnlab.params.base import Settings

_MOST_SPLITS = 50_000  # one search serves them all, so all are held at once


class LectureSettings(Settings):
    splits: Annotated[int, Field(strict=True, ge=2, le=500)] = 50
    fresh_seeds: Annotated[int, Field(strict=True, ge=2, le=1000)] = 100

    @model_validator(mode="after")
    def _fit_in_memory(self) -> Self:
        if (drawn := self.splits * self.fresh_seeds) > _MOST_SPLITS:
            raise ValueError(
                f"splits × fresh_seeds is {drawn:,}, above the limit of {_MOST_SPLITS:,}; lower one"
            )
        return self


class StatedClaims(Settings):
    """A claim that is left out is not checked."""

    one_neighbour_training_accuracy: FiniteFloat | None = None
    all_neighbours_predict_majority: bool | None = None
    iris_best_k: int | None = None
    iris_error_bar_overlaps: list[int] | None = None
    circles_accuracy: FiniteFloat | None = None
    circles_precision: FiniteFloat | None = None
    circles_recall: FiniteFloat | None = None
    circles_best_k: int | None = None
    iris_tree_best_leaves: int | None = None
    digits_best_k: int | None = None
    bins_per_point_at_40_dimensions: FiniteFloat | None = None
    shell_fraction_at_100_dimensions: FiniteFloat | None = None
    shell_fraction_at_300_dimensions: FiniteFloat | None = None
    min_over_average_climbs: bool | None = None
    cosine_concentrates_less: bool | None = None
    meningitis_posterior: FiniteFloat | None = None
