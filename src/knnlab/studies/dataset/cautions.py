"""What a reader must know before leaning on the verdict on their table."""

from knnlab.results.store import Metrics
from knnlab.results.wording import MODELS, joined
from knnlab.studies.dataset.verdict import has_few_splits, score_of

_MOST_NAMED = 5
_POOR_RECALL = 0.5
_LARGE_DROP = 0.05
_MANY_TIES = 0.05


def cautions(metrics: Metrics) -> list[str]:
    checks = (
        _few_splits,
        _unnamed_groups,
        _repeats,
        _imbalance,
        _missed_classes,
        _small_classes,
        _few_groups,
        _untrained,
        _ties,
        _one_split,
    )
    return [text for check in checks if (text := check(metrics))]


def _few_splits(metrics: Metrics) -> str | None:
    if not has_few_splits(metrics):
        return None
    splits = metrics["protocol"]["splits"]
    return f"With only {splits} splits, even a large lead may not count as significant."


def _unnamed_groups(metrics: Metrics) -> str | None:
    shared = [repr(name) for name, reason in metrics["dropped"].items() if "--group" in reason]
    if not shared or metrics["protocol"]["groups"]:
        return None
    return (
        f"Several rows share each {joined(shared, 'or', _MOST_NAMED)}, and nothing kept them on "
        "one side of a split. If they belong together the scores are too high; name the group "
        "column and compare again."
    )


def _repeats(metrics: Metrics) -> str | None:
    repeats, leader = metrics["repeats"], metrics["verdict"]["leader"]
    if not (count := repeats["rows"]):
        return None
    text = (
        f"{count:,} of the {metrics['protocol']['rows_tested']:,} rows tested had an exact copy "
        "among the training rows"
    ) + (", as is to be expected with so few values." if repeats["by_coincidence"] else ".")
    if "verdict_without" not in repeats:
        return f"{text} Too few others are left to score without them."
    text += (
        f" Without them the score of {MODELS[leader]} is "
        f"{score_of(metrics, leader, '_without_repeats')} (with them, {score_of(metrics, leader)})"
    )
    if (other := repeats["verdict_without"]["leader"]) != leader:
        score = score_of(metrics, other, "_without_repeats")
        text += f", and the highest is {score}, for {MODELS[other]}"
    return text + "."


def _imbalance(metrics: Metrics) -> str | None:
    if metrics["protocol"]["criterion"] == "accuracy":
        return None
    sizes, by_guessing = metrics["classes"].values(), metrics["models"]["majority"]["accuracy"]
    return (
        f"The classes range from {min(sizes):,} to {max(sizes):,} rows, so models are chosen and "
        "ranked by balanced accuracy, in which every class counts alike."
    ) + f" Guessing the majority gets {by_guessing:.1%} of the rows right." * (by_guessing > 0.6)


def _missed_classes(metrics: Metrics) -> str | None:
    leader = metrics["verdict"]["leader"]
    missed = [
        f"{label!r} (recall {share:.1%})"
        for label, share in metrics["models"][leader]["recall"].items()
        if share is not None and share < _POOR_RECALL
    ]
    if not missed or not metrics["verdict"]["beat_chance"]:
        return None
    return f"Even the leading model misses most rows of class {joined(missed, most=_MOST_NAMED)}."


def _small_classes(metrics: Metrics) -> str | None:
    counts = metrics["protocol"]["barely_tested"]
    named = [f"{label!r} ({count or 'none'})" for label, count in counts.items()]
    if not named:
        return None
    return f"Too few rows were tested to score class {joined(named, most=_MOST_NAMED)} reliably."


def _few_groups(metrics: Metrics) -> str | None:
    named = [f"{label!r} ({count})" for label, count in metrics["protocol"]["few_groups"].items()]
    if not named:
        return None
    return f"Too few groups have class {joined(named, most=_MOST_NAMED)} to score it reliably."


def _untrained(metrics: Metrics) -> str | None:
    named = [repr(label) for label in metrics["protocol"]["absent_from_training"]]
    if not named:
        return None
    return f"No training row had class {joined(named, 'or', _MOST_NAMED)} when it was tested."


def _ties(metrics: Metrics) -> str | None:
    share = metrics["k"]["tied_votes"] / metrics["protocol"]["answers"]
    if share < _MANY_TIES or "knn" not in metrics["verdict"]["beat_chance"]:
        return None
    return (
        f"A tied vote decided {share:.0%} of k-NN's answers. Ties go to the label that sorts "
        "first, so renaming the classes could change the best k."
    )


def _one_split(metrics: Metrics) -> str | None:
    if metrics["protocol"]["folds"] is not None:
        return None
    text = (
        "One fixed split shows which fitted model is better on rows like its test rows, not "
        "which method would win with other training rows. To cross-validate instead, ignore the "
        "train/test column."
    )
    k, criterion = metrics["k"], metrics["protocol"]["criterion"]
    knn = metrics["models"]["knn"]
    error = (k["training_score_se"] ** 2 + knn[f"{criterion}_se"] ** 2) ** 0.5
    if k["training_score"] - knn[criterion] > max(_LARGE_DROP, 2 * error):
        text += (
            f" k-NN scores {k['training_score']:.1%} within the training rows but "
            f"{knn[criterion]:.1%} on the test rows, so the two differ, and a k chosen on one may "
            "not suit the other. If rows come in groups, such as patients, name the group column."
        )
    return text
