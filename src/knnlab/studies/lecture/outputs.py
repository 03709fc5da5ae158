"""The names of the lecture's tables and figures, by topic."""

from knnlab.results.paths import Outputs
from knnlab.studies.lecture.settings import LectureSettings


def predictions_name(k: int, is_first: bool) -> str:
    """The figure of the circles' test points for one of `lecture.circles.ks`."""
    return "circles_predictions" if is_first else f"circles_predictions_k{k}"


def topics(settings: LectureSettings) -> dict[str, Outputs]:
    predictions = [predictions_name(k, place == 0) for place, k in enumerate(settings.circles.ks)]
    circles = ["circles", "circles_missed", "circles_accuracy", "circles_halves", "circles_regions"]
    iris = ["iris_accuracy", "iris_regions", "iris_tree_accuracy", "iris_tree_regions"]
    distances = ["clouds", "distance_ratios", "concentration"]
    digits = ["digits_samples", "digits_accuracy", "digits_neighbours"]
    return {
        "rule": Outputs(
            tables=["rule_points", "rule", "scaling_points", "scaling"], figures=["rule", "scaling"]
        ),
        "varying_k": Outputs(
            tables=["blobs", "varying_k", "varying_k_regions"], figures=["blobs", "varying_k"]
        ),
        "space": Outputs(
            tables=["bins", "ball", "shell"],
            figures=["bin_grids", "points_per_bin", "ball", "shell"],
        ),
        "distances": Outputs(tables=distances, figures=distances),
        "circles": Outputs(
            tables=[*circles, "circles_outcomes", "circles_halves_regions"],
            figures=[*circles, *predictions],
        ),
        "imbalance": Outputs(tables=["imbalance"], figures=["imbalance"]),
        "iris": Outputs(tables=["iris", *iris], figures=[*iris, "iris_error_bars"]),
        "digits": Outputs(tables=digits, figures=digits),
        "bayes": Outputs(
            tables=["bayes_rule", "parameter_counts", "tax_records", "tax_product"],
            figures=["bayes_rule", "parameter_counts", "tax_product"],
        ),
        "fresh_seeds": Outputs(
            tables=["fresh_seeds", "iris_same_splits"], figures=["iris_same_splits"]
        ),
    }
