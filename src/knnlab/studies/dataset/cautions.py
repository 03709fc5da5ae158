"""What a reader must know before leaning on the verdict on their table."""

from knnlab.results.names import MODELS
from knnlab.results.wording import counted, joined
from knnlab.studies.dataset.metrics import DatasetMetrics, named, show_score
from knnlab.studies.dataset.verdict import has_few_splits, score_of

_MOST_NAMED = 5
_POOR_RECALL = 0.5
_LARGE_DROP = 0.05
_MANY_TIES = 0.05


def cautions(metrics: DatasetMetrics) -> list[str]:
    """The reader's doubts, and then the study's."""
    checks = (
        _few_splits,
        _repeats,
        _equal_priors,
        _missed_classes,
        _small_classes,
        _few_groups,
        _untrained,
        _ties,
        _one_split,
    )
    return metrics["cautions"] + [text for check in checks if (text := check(metrics))]


def _few_splits(metrics: DatasetMetrics) -> str | None:
    if not has_few_splits(metrics):
        return None
    splits = metrics["protocol"]["splits"]
    return f"With only {splits} splits, even a large lead may not count as significant."


def _repeats(metrics: DatasetMetrics) -> str | None:
    repeats, leader = metrics["repeats"], metrics["verdict"]["leader"]
    if not repeats["rows"]:
        return None
    why = ", as chance can explain" if repeats["by_coincidence"] else ""
    text = (
        f"{repeats['rows']:,} of the {counted(metrics['protocol']['rows_tested'], 'row')} tested "
        f"had the same features as a training row{why}."
    )
    if "verdict_without" not in repeats:
        return text if why else f"{text} Too few others are left to score without them."
    return (
        f"{text} Without them the score of {named(leader)} is "
        f"{score_of(metrics, leader, '_without_repeats')} (with them, {score_of(metrics, leader)})."
    )


def _equal_priors(metrics: DatasetMetrics) -> str | None:
    if metrics["protocol"]["criterion"] != "balanced_accuracy":
        return None
    sizes, by_guessing = metrics["classes"].values(), metrics["models"]["majority"]["accuracy"]
    others = [model for model in metrics["models"] if model not in MODELS]
    but = f" but {joined(others)}" if others else ""
    return (
        f"The classes range from {min(sizes):,} to {max(sizes):,} rows. Balanced accuracy counts "
        f"them alike, so every model{but} decides as if they were equally common. Guessing the "
        f"majority gets {by_guessing:.1%} of the rows right."
    )


def _missed_classes(metrics: DatasetMetrics) -> str | None:
    leader = metrics["verdict"]["leader"]
    missed = [
        f"{label!r} (recall {share:.1%})"
        for label, share in metrics["models"][leader]["recall"].items()
        if share is not None and share < _POOR_RECALL
    ]
    if not missed or not metrics["verdict"]["beat_chance"]:
        return None
    return f"Even the leading model misses most rows of class {joined(missed, most=_MOST_NAMED)}."


def _small_classes(metrics: DatasetMetrics) -> str | None:
    counts = metrics["protocol"]["barely_tested"]
    named = [f"{label!r} ({count or 'none'})" for label, count in counts.items()]
    if not named:
        return None
    return f"Too few rows were tested to score class {joined(named, most=_MOST_NAMED)} reliably."


def _few_groups(metrics: DatasetMetrics) -> str | None:
    named = [f"{label!r} ({count})" for label, count in metrics["protocol"]["few_groups"].items()]
    if not named:
        return None
    return f"Too few groups have class {joined(named, most=_MOST_NAMED)} to score it reliably."


def _untrained(metrics: DatasetMetrics) -> str | None:
    named = [repr(label) for label in metrics["protocol"]["absent_from_training"]]
    if not named:
        return None
    return f"No training row had class {joined(named, 'or', _MOST_NAMED)} when it was tested."


def _ties(metrics: DatasetMetrics) -> str | None:
    share = metrics["k"]["tied_votes"] / metrics["protocol"]["answers"]
    if share < _MANY_TIES or "knn" not in metrics["verdict"]["beat_chance"]:
        return None
    return f"A tied vote decided {share:.0%} of k-NN's answers, so those are no better than a toss."


def _one_split(metrics: DatasetMetrics) -> str | None:
    if metrics["protocol"]["folds"] is not None:
        return None
    text = (
        "One fixed split shows which fitted model is better on rows like its test rows, not "
        "which method would win with other training rows."
    )
    k, criterion = metrics["k"], metrics["protocol"]["criterion"]
    within, knn = k["training_score"], metrics["models"]["knn"]
    error = (k["training_score_se"] ** 2 + (knn[f"{criterion}_se"] or 0) ** 2) ** 0.5
    drop = (within - knn[criterion]) * (-1 if criterion == "log_loss" else 1)
    if drop > max(_LARGE_DROP, 2 * error):
        text += (
            f" k-NN scores {show_score(criterion, within)} within the training rows but "
            f"{score_of(metrics, 'knn')} on the test rows, so the two differ, and a k chosen on "
            "one may not suit the other. If rows come in groups, such as patients, name their "
            "column."
        )
    return text
