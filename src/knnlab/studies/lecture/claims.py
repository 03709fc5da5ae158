"""What the lecture states, held against what was computed."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import reduce
from operator import getitem
from typing import Any

import numpy as np
import pandas as pd

from knnlab.results.store import Metrics, Tables

_FEWEST_DIGITS, _DIGITS_OF_A_METRIC = 2, 6

# Each claim's wording, and the metrics that must all bear it out.
CLAIMS = {
    "one_neighbour_training_accuracy": (
        "Training accuracy with k = 1",
        ["varying_k.training_accuracy.k1"],
    ),
    "all_neighbours_predict_majority": (
        "k = n predicts the majority",
        ["varying_k.all_neighbours_give_majority", "imbalance.all_neighbours_give_majority"],
    ),
    "iris_best_k": ("Iris: best k", ["iris.best_k"]),
    "iris_error_bar_overlaps": ("Iris: k whose error bar meets the best’s", ["iris.overlapping_k"]),
    "circles_accuracy": ("Circles, k = 5: accuracy", ["circles.k5.accuracy"]),
    "circles_precision": ("Circles, k = 5: precision", ["circles.k5.precision"]),
    "circles_recall": ("Circles, k = 5: recall", ["circles.k5.recall"]),
    "circles_best_k": ("Circles: best k", ["circles.best_k"]),
    "iris_tree_best_leaves": ("Iris: best number of leaves", ["iris_tree.best_leaves"]),
    "digits_best_k": (
        "Digits: best k for both test sizes",
        ["digits.test_33.best_k", "digits.test_10.best_k"],
    ),
    "bins_per_point_at_40_dimensions": ("Bins per point at d = 40", ["bins.per_point_d40"]),
    "shell_fraction_at_100_dimensions": ("Share of a ball in its shell at d = 100", ["shell.d100"]),
    "shell_fraction_at_300_dimensions": ("Share of a ball in its shell at d = 300", ["shell.d300"]),
    "min_over_average_climbs": ("Nearest ÷ average distance climbs", ["concentration.climbs"]),
    "cosine_concentrates_less": (
        "Cosine concentrates less than Euclidean",
        ["distance_ratio.cosine_above_euclidean"],
    ),
    "meningitis_posterior": ("P(meningitis given a stiff neck)", ["bayes.meningitis_posterior"]),
}


def check_claims(
    stated: Mapping[str, Any], metrics: Metrics, fresh_seeds: pd.DataFrame
) -> tuple[Tables, Metrics]:
    """The verdict on each claim that `stated` gives a value, and how it fares on fresh seeds."""
    verdicts, rows = {}, []
    for name, (wording, paths) in CLAIMS.items():
        if (claimed := stated.get(name)) is None:
            continue
        computed = agreed([reduce(getitem, path.split("."), metrics) for path in paths])
        repeats = list(map(json.loads, fresh_seeds["computed"][fresh_seeds["claim"] == name]))
        verdict = {"stated": claimed, "computed": computed, "holds": holds(claimed, computed)}
        if repeats:
            held = sum(holds(claimed, repeat) for repeat in repeats)
            verdict |= {"fresh_seeds": len(repeats), "fresh_seeds_held": held}
        verdicts[name] = verdict
        shown = {"stated": _show(claimed), "computed": _show(computed), "usually": _usual(repeats)}
        rows.append({"claim": name, "wording": wording} | verdict | shown)
    kinds = dict.fromkeys(["claim", "wording", "stated", "computed"], "str") | {
        "holds": "bool",
        "fresh_seeds": "Int64",
        "fresh_seeds_held": "Int64",
        "usually": "str",
    }
    return {"claims": pd.DataFrame(rows, columns=list(kinds)).astype(kinds)}, verdicts


def agreed(values: Sequence[Any]) -> Any:
    """The one value that several results share, or else all of them.

    >>> agreed([3, 3]), agreed([3, 5])
    (3, [3, 5])
    """
    return values[0] if all(value == values[0] for value in values) else list(values)


def holds(stated: Any, computed: Any) -> bool:
    """A decimal must match to the digits that are stated, two to six; a list must be contained.

    >>> holds(0.63, 0.634), holds(0.5, 0.54), holds([9, 11], [9, 11, 13]), holds(3, [3, 5])
    (True, False, True, False)
    """
    if isinstance(stated, list):
        return set(stated) <= set(computed)
    if isinstance(stated, float):
        written = len(Decimal(repr(stated)).normalize().as_tuple().digits)
        digits = min(max(written, _FEWEST_DIGITS), _DIGITS_OF_A_METRIC)
        return f"{computed:.{digits}g}" == f"{stated:.{digits}g}"
    return stated == computed


def _usual(repeats: Sequence[Any]) -> str | None:
    """The middle 90% of decimals, the commonest of other values, and nothing for sets."""
    if not repeats or all(isinstance(repeat, list) for repeat in repeats):
        return None
    if isinstance(repeats[0], float):
        low, high = np.nanquantile(repeats, [0.05, 0.95])
        return " to ".join(dict.fromkeys([f"{low:.2f}", f"{high:.2f}"]))
    return Counter(map(_show, repeats)).most_common(1)[0][0]


def _show(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_show, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:g}"
