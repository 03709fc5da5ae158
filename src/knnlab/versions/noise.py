"""How far a new seed moves a metric, and which settings and data a metric depends on."""

import math
from collections.abc import Mapping
from typing import Any, TypeGuard

from knnlab.studies.activity import TEST_SHARE
from knnlab.versions.version import Key

# Standard deviations of a difference that a new seed exceeds about one time in twenty.
NOISE_WIDTH = 2
ERROR_SUFFIXES = ("_seed_sd", "_se")
# The best of independent means varies less than one mean does. This is its deviation over seeds, in
# standard errors; tests/tracking/versions/test_noise.py measures it.
_BEST_OF_SEVERAL = 0.75
_STUDIES = {"section": "sections", "dataset": "datasets"}


def is_number(value: Any) -> TypeGuard[float]:
    return isinstance(value, int | float) and not isinstance(value, bool)


def error_keys(key: Key, suffix: str) -> list[Key]:
    """Where a metric's error may stand: beside it or, for one of a dict, in a dict beside that.

    >>> error_keys(("f", "recall", "yes"), "_se")
    [('f', 'recall', 'yes_se'), ('f', 'recall_se', 'yes')]
    """
    return [(*key[:at], key[at] + suffix, *key[at + 1 :]) for at in range(len(key) - 1, 0, -1)]


def seed_sd(key: Key, metrics: Mapping[Key, Any], settings: Mapping[Key, Any]) -> float | None:
    """A metric's standard deviation over new seeds on the same data; None if that is not known.

    `metrics` are flattened, under their file's name.
    """
    stated, error = (
        next(filter(is_number, map(metrics.get, error_keys(key, suffix))), None)
        for suffix in ERROR_SUFFIXES
    )
    if stated is not None or error is None:
        return stated
    share = _share_of_error(key, metrics, settings)
    return None if share is None else share * error


def _share_of_error(
    key: Key, metrics: Mapping[Key, Any], settings: Mapping[Key, Any]
) -> float | None:
    """A standard error may also cover drawing new data. This part of it is the seed's."""
    study = scope_of(key)[:1]
    if study == ("datasets",) or metrics.get((key[0], "split", "given")):
        return None
    if study == ("sections",):
        # The correction for drawing the training rows, or the test rows, from a finite table.
        return math.sqrt(TEST_SHARE if key[1:] == ("cv_accuracy",) else 1 - TEST_SHARE)
    if study == ("curse",) and key[1] != "words":
        # Nadeau and Bengio's correction, undone.
        splits = settings.get(("curse", "splits"), 20)
        return 1 / math.sqrt(1 + splits * TEST_SHARE / (1 - TEST_SHARE))
    # Each k has splits of its own, but the trees share theirs.
    return _BEST_OF_SEVERAL if study == ("lecture",) and key[1] != "iris_tree" else 1


def scope_of(key: Key) -> Key:
    """The group of settings that holds a metric's seeds. For a user's own, that is all of them.

    >>> scope_of(("section_B1", "best_k")), scope_of(("lecture", "iris", "best_k"))
    (('sections', 'B1'), ('lecture', 'iris'))
    """
    kind, _, name = key[0].partition("_")
    if kind in _STUDIES and name:
        return _STUDIES[kind], name
    if kind == "lecture":
        return ("lecture",) if name else key[:2]
    return key[:1] if key[0] in {"curse", "multiscale", "exercise"} else ()
