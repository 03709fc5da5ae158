"""The names of the lecture's tables and figures, and the claims that they contradict."""

import json
from pathlib import Path

from knnlab.results.paths import Outputs
from knnlab.studies.lecture.settings import LectureSettings


def predictions_name(k: int, is_first: bool) -> str:
    """The figure of the circles' test points for one of `lecture.circles.ks`."""
    return "circles_predictions" if is_first else f"circles_predictions_k{k}"


def parts(settings: LectureSettings) -> dict[str, Outputs]:
    predictions = [predictions_name(k, place == 0) for place, k in enumerate(settings.circles.ks)]
    # Each of these names both a table and a figure.
    geometry = ["rule", "scaling", "ball", "shell", "clouds", "distance_ratios", "concentration"]
    examples = ["blobs", "varying_k", "imbalance", "circles", "circles_missed"]
    examples += ["circles_accuracy", "circles_halves", "circles_regions"]
    real_data = ["iris_accuracy", "iris_regions", "iris_tree_accuracy", "iris_tree_regions"]
    real_data += ["digits_samples", "digits_accuracy", "digits_neighbours"]
    real_data += ["bayes_rule", "parameter_counts", "tax_product"]
    return {
        "geometry": Outputs(
            tables=[*geometry, "rule_points", "scaling_points", "bins"],
            figures=[*geometry, "bin_grids", "points_per_bin"],
        ),
        "examples": Outputs(
            tables=[*examples, "varying_k_regions", "circles_outcomes", "circles_halves_regions"],
            figures=[*examples, *predictions],
        ),
        "real_data": Outputs([*real_data, "iris", "tax_records"], [*real_data, "iris_error_bars"]),
        "fresh_seeds": Outputs(["fresh_seeds", "iris_same_splits"], ["iris_same_splits"]),
    }


def false_claims(verdicts: Path) -> list[str]:
    """A line for the terminal for each claim in reports/metrics/claims.json that does not hold."""
    return [
        f"false claim: {name} is stated as {json.dumps(claim['stated'], ensure_ascii=False)}, "
        f"but computed as {json.dumps(claim['computed'], ensure_ascii=False)}\n"
        for name, claim in json.loads(verdicts.read_bytes()).items()
        if not claim["holds"]
    ]
