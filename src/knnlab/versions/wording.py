"""Metrics, settings and their values as a person would say them."""

import json
from typing import Any

from knnlab.results.names import DISTANCES, MODELS, SCORES
from knnlab.results.wording import runs
from knnlab.versions.diff import Change

_LONGEST_VALUE = 32
_WORDS = {
    **{key: name.removeprefix("the ") for key, name in MODELS.items()},
    **SCORES,
    "accuracy_raw": "accuracy before scaling",
    "accuracy_scaled": "accuracy after scaling",
    "best_metric": "best distance",
    "by_hand": "by-hand problem",
    "cv_accuracy": "cross-validated accuracy",
    "fn": "false negatives",
    "fp": "false positives",
    "k_within_one_error": "k within one standard error",
    "leave_one_out_k": "leave-one-out k",
    "mistakes": "mistake",
    "pca": "PCA",
    "tn": "true negatives",
    "tp": "true positives",
}
_ENDINGS = {"_seed_sd": " (deviation over seeds)", "_se": " (standard error)"}


def file_name(file: str) -> str:
    """
    >>> file_name("section_B1"), file_name("curse")
    ('section B1', 'curse')
    """
    return file.replace("_", " ", 1)


def key_name(key: str) -> str:
    """
    >>> key_name("models.knn.tp"), key_name("noise.100.naive_bayes")
    ('k-NN, true positives', '100 noise columns, Naive Bayes')
    """
    parts = [part for part in key.split(".") if part != "models"]
    if parts[:1] == ["noise"] and parts[1:2] and parts[1].isdigit():
        parts[:2] = [f"{parts[1]} noise columns"]
    return ", ".join(map(_words, parts))


def _words(part: str) -> str:
    for suffix, words in _ENDINGS.items():
        if part.endswith(suffix):
            return _words(part.removesuffix(suffix)) + words
    return _WORDS.get(part, part.replace("_", " "))


def metric_name(metric: str) -> str:
    file, _, key = metric.partition(".")
    return f"{file_name(file)}: {key_name(key)}"


def setting_change(change: Change) -> str:
    return f"{change.name}: {shown(change.old, 'unset')} → {shown(change.new, 'unset')}"


def shown(value: Any, absent: str = "–") -> str:
    """
    >>> shown([1, 2, 3, 7]), shown("manhattan"), shown(None)
    ('1–3 and 7', 'manhattan', '–')
    """
    if value is None:
        return absent
    is_whole = isinstance(value, list) and {type(item) for item in value} == {int}
    if is_whole and value == sorted(set(value)):
        return runs(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def brief(value: Any, digits: int = 4) -> str:
    """A result, rounded or cut short for a table."""
    if isinstance(value, float):
        return f"{value:.{digits}g}"
    text = DISTANCES.get(shown(value), shown(value))
    return text if len(text) <= _LONGEST_VALUE else text[: _LONGEST_VALUE - 1] + "…"
