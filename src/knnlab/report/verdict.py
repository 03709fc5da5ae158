"""The study of a user's table in plain sentences, for the terminal and the report."""

from knnlab.tables.store import Metrics
from knnlab.tables.wording import METRICS, MODELS, SCORES, joined, runs

_MOST_NAMED = 5
_POOR_RECALL = 0.5
_LARGE_DROP = 0.05


def verdict(metrics: Metrics) -> dict[str, str]:
    """Each question, and its answer."""
    return {
        "Which classifier?": _which_classifier(metrics),
        "Which k?": _which_k(metrics),
        "Is it cursed?": _is_it_cursed(metrics),
    }


def cautions(metrics: Metrics) -> list[str]:
    """What a reader must know before leaning on the verdict."""
    checks = (_repeats, _imbalance, _missed_classes, _small_classes, _one_split)
    return [text for check in checks if (text := check(metrics))]


def protocol(metrics: Metrics) -> str:
    plan = metrics["protocol"]
    if plan["folds"] is None:
        return f"Tested on the table's own {plan['rows_tested']:,} test rows."
    whole = ", with each group kept whole" if plan["groups"] else ""
    return (
        f"Tested on {plan['splits']} splits from stratified {plan['folds']}-fold "
        f"cross-validation{whole}."
    )


def _which_classifier(metrics: Metrics) -> str:
    found, criterion = metrics["verdict"], SCORES[metrics["protocol"]["criterion"]]
    leader, level = found["leader"], found["level_with_leader"]
    best, chance = _score(metrics, leader), f"{found['chance']:.1%}"
    if not found["beat_chance"]:
        return (
            f"None: no model clearly beats chance, which is {chance} {criterion}. The highest "
            f"score, {best} for {MODELS[leader]}, could be luck."
        )
    if _rests_on_repeats(metrics):
        return (
            "None can be trusted: no model clearly beats chance on the test rows that do not "
            f"repeat a training row. With the repeats, {MODELS[leader]} scores {best}."
        )
    if found["winner"]:
        return (
            f"Use {MODELS[leader]}, the clear winner: its {criterion} of {best} beats every "
            f"other model's by more than luck explains. Chance is {chance}."
        )
    rivals = joined([f"{MODELS[model]} ({_score(metrics, model)})" for model in level])
    apart = f", but its lead over {rivals} is not significant" if level else ""
    sure = joined([MODELS[model] for model in found["beat_chance"]])
    only = "" if leader in found["beat_chance"] else f", and is clearly beaten only by {sure}"
    return (
        f"No clear winner. The highest {criterion} is {best}, for {MODELS[leader]}{apart}. "
        f"Chance is {chance}{only}."
    )


def _which_k(metrics: Metrics) -> str:
    k = metrics["k"]
    setting = f"k = {k['best']} with {METRICS[k['metric']]} distance"
    if "knn" not in metrics["verdict"]["beat_chance"]:
        return f"None, since k-NN does not clearly beat chance; {setting} came closest."
    ties = k["ties_for_best"]
    text = f"Use {setting}. " + (
        f"The data cannot tell k = {runs(ties)} apart"
        if len(ties) > 1
        else "Every other k is more than a standard error behind"
    )
    if others := [METRICS[name] for name in k["metrics_that_tie"]]:
        text += f"; {joined(others, 'or')} distance does about as well"
    at_edge = k["best"] == k["largest_tried"] > 1
    return text + (". No larger k was tried." if at_edge else ".")


def _is_it_cursed(metrics: Metrics) -> str:
    curse = metrics["curse"]
    signs, helped_by, base = curse["signs"], curse["helped_by"], curse["all_columns"]
    criterion = metrics["protocol"]["criterion"]
    if curse["distance_contrast"] is None:
        return "There is no telling: the rows do not differ."
    measures = (
        f"A row's nearest neighbour is {curse['distance_contrast']:.0%} as far as its farthest, "
        f"so distances {'say little' if 'distance_contrast' in signs else 'still mean something'}"
        f", and {'a few hubs' if 'hubness' in signs else 'no hubs'} dominate the vote "
        f"(skew {curse['hubness']:.1f})."
    )
    if not helped_by:
        answer = "It shows the signs." if signs else "No."
        return f"{answer} {measures} Neither selecting columns nor PCA clearly helps."
    cure = max(helped_by, key=lambda name: curse[name][criterion])
    count = curse[cure]["dimensions"]
    kept = {"selection": "column", "pca": "principal component"}[cure] + "s" * (count != 1)
    return (
        f"{'Yes.' if signs else 'Mildly.'} {measures} Keeping the best {count} {kept} lifts "
        f"Euclidean k-NN from {base[criterion]:.1%} to {curse[cure][criterion]:.1%}."
    )


def _rests_on_repeats(metrics: Metrics) -> bool:
    """Where nearly every row is a repeat, as with a few categories, the rest prove nothing."""
    repeats = metrics["repeats"]
    is_telling = repeats["answers"] < 0.9 * metrics["protocol"]["answers"]
    return is_telling and not repeats.get("verdict_without", metrics["verdict"])["beat_chance"]


def _repeats(metrics: Metrics) -> str | None:
    repeats, leader = metrics["repeats"], metrics["verdict"]["leader"]
    if not (count := repeats["rows"]):
        return None
    text = (
        f"{count:,} of the {metrics['protocol']['rows_tested']:,} rows tested had an exact copy "
        "among the training rows."
    )
    if "verdict_without" not in repeats:
        return f"{text} Too few others are left to score without them."
    text += (
        f" Without them the score of {MODELS[leader]} is "
        f"{_score(metrics, leader, '_without_repeats')} (with them, {_score(metrics, leader)})"
    )
    if (other := repeats["verdict_without"]["leader"]) != leader:
        score = _score(metrics, other, "_without_repeats")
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
        f"{label!r} (recall {share:.0%})"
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


def _score(metrics: Metrics, model: str, suffix: str = "") -> str:
    return f"{metrics['models'][model][metrics['protocol']['criterion'] + suffix]:.1%}"
