"""The lecture's settings, and the values that it states."""

from knnlab.params.base import Settings, SplitCount


class LectureSettings(Settings):
    splits: SplitCount = 50


class StatedClaims(Settings):
    """A claim that is left out is not checked."""

    one_neighbour_training_accuracy: float | None = None
    all_neighbours_predict_majority: bool | None = None
    iris_best_k: int | None = None
    iris_error_bar_overlaps: list[int] | None = None
    circles_accuracy: float | None = None
    circles_precision: float | None = None
    circles_recall: float | None = None
    circles_best_k: int | None = None
    iris_tree_best_leaves: int | None = None
    digits_best_k: int | None = None
    bins_per_point_at_40_dimensions: float | None = None
    shell_fraction_at_100_dimensions: float | None = None
    shell_fraction_at_300_dimensions: float | None = None
    min_over_average_climbs: bool | None = None
    cosine_concentrates_less: bool | None = None
    meningitis_posterior: float | None = None
