"""What dataset_<name>.json holds. docs/your-table.md says what each key means."""

import re
from collections.abc import Callable, Iterable
from typing import Any, NotRequired, TypedDict, cast

from knnlab.results.names import MODEL_NAMES, MODELS
from knnlab.results.store import Metrics

REFERENCES = ("logistic", "forest")
RESCUES = {"all_columns": "all columns", "selection": "best columns", "pca": "principal components"}

Scores = dict[str, Any]
"""Each score by name, with its `_se` and `_seed_sd`; `precision` and `recall` are by class."""


class Protocol(TypedDict):
    criterion: str
    splits: int
    folds: int | None
    groups: int | None
    copies_kept_together: int
    rows_tested: int
    answers: int
    barely_tested: dict[str, int]
    few_groups: dict[str, int]
    absent_from_training: list[str]


class Ranking(TypedDict):
    leader: str
    level_with_leader: list[str]
    leaders_beat_the_rest: bool
    winner: str | None
    reference_is_better: bool
    beat_chance: list[str]
    chance: float
    rests_on_repeats: NotRequired[bool]


class BestK(TypedDict):
    model: str
    best: int
    metric: str
    ties_for_best: list[int]
    metrics_that_tie: list[str]
    largest_tried: int
    training_score: float
    training_score_se: float
    tied_votes: int


class Repeats(TypedDict):
    rows: int
    answers: int
    by_coincidence: NotRequired[bool]
    verdict_without: NotRequired[Ranking]


class Curse(TypedDict):
    distance_contrast: float | None
    hubness: float
    signs: list[str] | None
    helped_by: list[str]
    all_columns: Scores
    selection: Scores
    pca: Scores


class DatasetMetrics(TypedDict):
    dataset: str
    rows: int
    classes: dict[str, int]
    positive: str | None
    rare_class: str | None
    numeric: list[str]
    categorical: list[str]
    text: list[str]
    dropped: dict[str, str]
    missing_cells: int
    changes: list[str]
    cautions: list[str]
    protocol: Protocol
    verdict: Ranking
    k: BestK
    models: dict[str, Scores]
    repeats: Repeats
    curse: Curse


def to_stored(metrics: DatasetMetrics) -> Metrics:
    """DVC takes any key `error` for a failure to load, so a class of that name gets a `_`."""
    return _renamed(metrics, lambda key: re.sub(r"\A(error_*)\Z", r"\1_", key))


def from_stored(stored: Metrics) -> DatasetMetrics:
    return cast(DatasetMetrics, _renamed(stored, lambda key: re.sub(r"\A(error_*)_\Z", r"\1", key)))


def own_models(models: Iterable[str]) -> list[str]:
    """Those that are neither a reference, the majority guess nor the user's."""
    return [model for model in models if model in MODELS and model not in (*REFERENCES, "majority")]


def ranked(metrics: DatasetMetrics) -> list[str]:
    """The models from best to worst."""
    criterion, models = metrics["protocol"]["criterion"], metrics["models"]
    return sorted(
        models, key=lambda model: models[model][criterion], reverse=criterion != "log_loss"
    )


def best_six(metrics: DatasetMetrics) -> list[str]:
    """As many models as fit side by side on a page."""
    return [model for model in ranked(metrics) if model != "majority"][:6]


def named(model: str) -> str:
    """A model within a sentence. The user's own keep their names."""
    return MODELS.get(model, model)


def title(model: str) -> str:
    """A model in a table or a figure."""
    return MODEL_NAMES.get(model, model)


def show_score(name: str, value: float | None, error: float | None = None) -> str:
    """
    >>> show_score("accuracy", 0.9512, 0.0131), show_score("log_loss", 0.25), show_score("f1", None)
    ('95.1% ± 1.3', '0.250', '-')
    """
    if value is None:
        return "-"
    if name.endswith("accuracy"):
        return f"{value:.1%}" if error is None else f"{value:.1%} ± {100 * error:.1f}"
    return f"{value:.3f}" if error is None else f"{value:.3f} ± {error:.3f}"


def _renamed(value: Any, rename: Callable[[str], str]) -> Any:
    if not isinstance(value, dict):
        return value
    return {rename(key): _renamed(item, rename) for key, item in value.items()}
