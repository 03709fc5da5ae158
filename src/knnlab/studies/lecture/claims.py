"""What the lecture states, held against what was computed."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from decimal import Decimal
from fnmatch import fnmatchcase
from typing import NamedTuple

import numpy as np
import pandas as pd

from knnlab.errors import InputError, suggest
from knnlab.results.store import Metrics, Tables
from knnlab.studies.lecture.settings import flattened

Value = bool | int | float | str | Sequence["Value"] | None
_FEWEST_DIGITS, _DIGITS_OF_A_METRIC = 2, 6


class Claim(NamedTuple):
    """`metrics` is a pattern; every metric that matches it must bear the claim out."""

    wording: str
    metrics: str


CLAIMS = {
    "one_neighbour_training_accuracy": Claim(
        "Training accuracy with k = 1", "lecture.varying_k.training_accuracy.k1"
    ),
    "all_neighbours_predict_majority": Claim(
        "k = n predicts the majority", "lecture.*.all_neighbours_give_majority"
    ),
    "iris_best_k": Claim("Iris: best k", "lecture.iris.best_k"),
    "iris_error_bar_overlaps": Claim(
        "Iris: k whose error bar meets the best’s", "lecture.iris.overlapping_k"
    ),
    "circles_accuracy": Claim("Circles, k = 5: accuracy", "lecture.circles.k5.accuracy"),
    "circles_precision": Claim("Circles, k = 5: precision", "lecture.circles.k5.precision"),
    "circles_recall": Claim("Circles, k = 5: recall", "lecture.circles.k5.recall"),
    "circles_best_k": Claim("Circles: best k", "lecture.circles.best_k"),
    "iris_tree_best_leaves": Claim("Iris: best number of leaves", "lecture.iris_tree.best_leaves"),
    "digits_best_k": Claim("Digits: best k for every test size", "lecture.digits.*.best_k"),
    "bins_per_point_at_40_dimensions": Claim(
        "Bins per point at d = 40", "lecture_geometry.bins.per_point_d40"
    ),
    "shell_fraction_at_100_dimensions": Claim(
        "Share of a ball in its shell at d = 100", "lecture_geometry.shell.d100"
    ),
    "shell_fraction_at_300_dimensions": Claim(
        "Share of a ball in its shell at d = 300", "lecture_geometry.shell.d300"
    ),
    "min_over_average_climbs": Claim(
        "Nearest ÷ average distance climbs", "lecture_geometry.concentration.climbs"
    ),
    "cosine_concentrates_less": Claim(
        "Cosine concentrates less than Euclidean",
        "lecture_geometry.distance_ratio.cosine_above_euclidean",
    ),
    "meningitis_posterior": Claim(
        "P(meningitis given a stiff neck)", "lecture.bayes.meningitis_posterior"
    ),
}
_NAME_OF_METRIC = {claim.metrics: name for name, claim in CLAIMS.items()}


def check_claims(
    stated: Mapping[str, Value], metrics: Metrics, fresh_seeds: pd.DataFrame
) -> tuple[Tables, Metrics]:
    """The verdict on each claim that `stated` gives a value, and how it fares on fresh seeds.

    `metrics` has an entry for each metrics file. A claim is one of `CLAIMS`, or a metric's name.
    """
    known, verdicts, rows = flattened(metrics), {}, []
    for name, claimed in stated.items():
        if claimed is None:
            continue
        computed = _computed(name, known)
        tried = fresh_seeds["claim"] == _NAME_OF_METRIC.get(name, name)
        repeats = list(map(json.loads, fresh_seeds["computed"][tried]))
        verdict = {"stated": claimed, "computed": computed, "holds": holds(claimed, computed)}
        if repeats:
            held = sum(holds(claimed, repeat) for repeat in repeats)
            verdict |= {"fresh_seeds": len(repeats), "fresh_seeds_held": held}
        verdicts[name] = verdict
        wording = CLAIMS[name].wording if name in CLAIMS else name
        shown = {"stated": _show(claimed), "computed": _show(computed), "usually": _usual(repeats)}
        rows.append({"claim": name, "wording": wording, **verdict, **shown})
    kinds = dict.fromkeys(["claim", "wording", "stated", "computed"], "str") | {
        "holds": "bool",
        "fresh_seeds": "Int64",
        "fresh_seeds_held": "Int64",
        "usually": "string",
    }
    return {"claims": pd.DataFrame(rows, columns=list(kinds)).astype(kinds)}, verdicts


def _computed(name: str, known: Mapping[str, Value]) -> Value:
    if name in CLAIMS:
        return agreed([known[key] for key in known if fnmatchcase(key, CLAIMS[name].metrics)])
    if name not in known:
        beside = [key for key in known if key.startswith(f"{name.partition('.')[0]}.")]
        raise InputError(f"params.yaml: claims: no metric {name}; {suggest(name, beside)}")
    return known[name]


def agreed(values: Sequence[Value]) -> Value:
    """The one value that several results share, or else all of them.

    >>> agreed([3, 3]), agreed([3, 5])
    (3, [3, 5])
    """
    return values[0] if all(value == values[0] for value in values) else list(values)


def holds(stated: Value, computed: Value) -> bool:
    """A decimal must match to the digits that are stated, two to six; a list must be contained.

    >>> holds(0.63, 0.634), holds(0.5, 0.54), holds([9, 11], [9, 11, 13]), holds(3, [3, 5])
    (True, False, True, False)
    """
    if isinstance(stated, list):
        found = computed if isinstance(computed, list) else [computed]
        return all(any(holds(wanted, value) for value in found) for wanted in stated)
    if isinstance(stated, int | float) and isinstance(computed, float):
        written = len(Decimal(repr(float(stated))).normalize().as_tuple().digits)
        digits = min(max(written, _FEWEST_DIGITS), _DIGITS_OF_A_METRIC)
        return f"{computed:.{digits}g}" == f"{stated:.{digits}g}"
    return stated == computed


def _usual(repeats: Sequence[Value]) -> str | None:
    """The middle 90% of decimals, the commonest of other values, and nothing for sets."""
    if all(isinstance(repeat, list) for repeat in repeats):
        return None
    if decimals := [r for r in repeats if isinstance(r, float) and np.isfinite(r)]:
        low, high = np.quantile(decimals, [0.05, 0.95])
        return " to ".join(dict.fromkeys([f"{low:.2f}", f"{high:.2f}"]))
    return Counter(map(_show, repeats)).most_common(1)[0][0]


def _show(value: Value) -> str:
    if isinstance(value, list):
        return ", ".join(map(_show, value)) or "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:g}"
    return "undefined" if value is None else str(value)
