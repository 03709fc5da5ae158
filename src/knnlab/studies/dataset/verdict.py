"""The study of a user's table in plain sentences, for the terminal, a notebook and the report."""

import math
from collections.abc import Iterator

from knnlab.results.names import DISTANCES, MODELS, SCORES
from knnlab.results.wording import capital, counted, joined, runs
from knnlab.studies.dataset.metrics import (
    REFERENCES,
    Curse,
    DatasetMetrics,
    named,
    own_models,
    ranked,
    show_score,
)

LEFT_OUT = "What was left out?"
MOST_ADVISED = 3  # models; to recommend more together would be no advice

_FEWEST_SPLITS = 5
_ENOUGH_SPLITS = 10
_MOST_NAMED = 5  # classes in one caution
_MOST_RUNS = 3  # of values of k, to list them
_POOR_RECALL = 0.5
_LARGE_DROP = 0.05  # from the training rows' score to the test rows'
_MANY_TIES = 0.05  # of k-NN's answers


def verdict(metrics: DatasetMetrics) -> dict[str, str]:
    """Each question, and its answer."""
    classifier = [_which_classifier(metrics), _against_references(metrics), _rare_class(metrics)]
    return {
        "Which classifier?": " ".join(filter(None, classifier)),
        LEFT_OUT: " ".join(left_out(metrics)),
        "Which k?": _which_k(metrics),
        "Is it cursed?": _is_it_cursed(metrics),
    }


def protocol(metrics: DatasetMetrics) -> str:
    plan = metrics["protocol"]
    if plan["folds"] is None:
        return f"Tested on the {counted(plan['rows_tested'], 'row')} set aside for it."
    text = (
        f"Tested on {plan['splits']} splits from stratified {plan['folds']}-fold cross-validation"
    )
    if plan["groups"]:
        text += f", with each of the {plan['groups']:,} groups kept whole"
    if copies := plan["copies_kept_together"]:
        text += (
            ". Rows repeat more often than chance would have it, so the copies "
            f"({counted(copies, 'row')}) stay on their originals' side"
        )
    return f"{text}."


def left_out(metrics: DatasetMetrics) -> list[str]:
    """What was dropped, left out or taken as missing, or that nothing was."""
    lines = [f"{line}." for line in metrics["changes"]]
    lines = lines or ["Nothing: no column was dropped, no row left out, no value taken as missing."]
    if missing := metrics["missing_cells"]:
        lines.append(f"The models fill in or skip {counted(missing, 'empty cell')}.")
    return lines


def cautions(metrics: DatasetMetrics) -> list[str]:
    """What to know before leaning on the verdict: the reader's doubts, and then the study's."""
    return [*metrics["cautions"], *_about_the_splits(metrics), *_about_the_classes(metrics)]


def _score(metrics: DatasetMetrics, model: str, suffix: str = "") -> str:
    criterion = metrics["protocol"]["criterion"]
    return show_score(criterion, metrics["models"][model][criterion + suffix])


def _has_few_splits(metrics: DatasetMetrics) -> bool:
    """Whether the t-test has so few degrees of freedom that it can show next to nothing."""
    plan = metrics["protocol"]
    return plan["folds"] is not None and plan["splits"] < _FEWEST_SPLITS


def _scored(metrics: DatasetMetrics, model: str) -> str:
    return f"{named(model)} ({_score(metrics, model)})"


def _which_classifier(metrics: DatasetMetrics) -> str:
    found, criterion = metrics["verdict"], metrics["protocol"]["criterion"]
    score, leader = SCORES[criterion], named(found["leader"])
    best, chance = _score(metrics, found["leader"]), show_score(criterion, found["chance"])
    if not found["beat_chance"] and _has_few_splits(metrics):
        return (
            f"Too few splits to tell: no model clearly beats chance ({chance} {score}), although "
            f"the best score is {best}, for {leader}."
        )
    if not found["beat_chance"]:
        return (
            f"None: no model clearly beats chance, which is {chance} {score}. The best score, "
            f"{best} for {leader}, could be luck."
        )
    if found["rests_on_repeats"]:
        return (
            f"No clear winner. The best {score}, {best} for {leader}, rests on test rows that "
            f"repeat training rows. {_without_repeats(metrics)} Unless new rows will repeat old "
            "ones too, remove the copies and compare again."
        )
    if found["winner"]:
        return (
            f"Use {leader}, the clear winner: its {score} of {best} beats every other model's by "
            f"more than luck explains. Chance is {chance}."
        )
    return _close_race(metrics, score, f"chance ({chance})")


def _close_race(metrics: DatasetMetrics, score: str, chance: str) -> str:
    """Some model beats chance, but the leader does not beat every other and chance too."""
    found, plan = metrics["verdict"], metrics["protocol"]
    leader, level = found["leader"], found["level_with_leader"]
    rivals = [_scored(metrics, model) for model in level]
    behind = [model for model in ranked(metrics) if model not in (leader, *level, "majority")]
    beaten = joined([*map(named, behind), chance])
    if found["leaders_beat_the_rest"] and len(level) < MOST_ADVISED:
        return (
            f"Use {joined([_scored(metrics, leader), *rivals], 'or')}. There is no clear winner "
            f"between them, but in {score} each clearly beats {beaten}."
        )
    text = f"No clear winner. The best bet is {_scored(metrics, leader)}, with the best {score}"
    if level:
        over = joined(rivals) if behind else "any of the others"
        text += f", but its lead over {over} could be luck"
        if 1 < plan["splits"] < _ENOUGH_SPLITS and plan["groups"] != plan["folds"]:
            text += "; more splits might separate them"
    if leader in found["beat_chance"]:
        return f"{text}. It clearly beats {beaten}."
    return f"{text}. Only {joined(map(named, found['beat_chance']))} can be shown to beat {chance}."


def _against_references(metrics: DatasetMetrics) -> str | None:
    found, order = metrics["verdict"], ranked(metrics)
    reference, own = next(model for model in order if model in REFERENCES), own_models(order)[0]
    if order.index(own) < order.index(reference) or reference not in found["beat_chance"]:
        return None
    start = capital(f"{named(reference)} is here as a reference, and")
    best = f"knnlab's own best, {_scored(metrics, own)}"
    if found["reference_is_better"]:
        return f"{start} is clearly better than {best}."
    if found["leader"] == reference and own in found["level_with_leader"]:
        return f"{start} scores better than {best}, though not clearly."
    return f"{start} scores better than {best}."


def _rare_class(metrics: DatasetMetrics) -> str | None:
    label, leader = metrics["rare_class"], metrics["verdict"]["leader"]
    if label is None or (recall := metrics["models"][leader]["recall"][label]) is None:
        return None
    start = f"On the rarest class, {label!r} ({counted(metrics['classes'][label], 'row')}),"
    if (precision := metrics["models"][leader]["precision"][label]) is None:
        return f"{start} {named(leader)} has a recall of 0 and no precision: it never answers so."
    return (
        f"{start} {named(leader)} has a recall of {recall:.1%} and a precision of {precision:.1%}."
    )


def _without_repeats(metrics: DatasetMetrics) -> str:
    if not (fresh := metrics["repeats"].get("verdict_without")):
        return "Hardly any other rows are left to test on."
    if not fresh["beat_chance"]:
        return "Without them no model clearly beats chance."
    score = _score(metrics, fresh["leader"], "_without_repeats")
    return f"Without them the best is {score}, for {named(fresh['leader'])}."


def _which_k(metrics: DatasetMetrics) -> str:
    k = metrics["k"]
    setting = f"k = {k['best']} with {DISTANCES[k['metric']]} distance"
    if "knn" not in metrics["verdict"]["beat_chance"]:
        return f"None, since plain k-NN does not clearly beat chance; {setting} came closest."
    if metrics["verdict"]["rests_on_repeats"]:
        return f"For plain k-NN, {setting} does best with the repeated rows; it may not without."
    text = f"Use {setting} for plain k-NN; no other model takes a k. "
    ties = k["ties_for_best"]
    if sum(each - 1 not in ties for each in ties) > _MOST_RUNS:
        text += f"The data cannot tell {len(ties)} of the k from {ties[0]} to {ties[-1]} apart"
    elif len(ties) > 1:
        text += f"The data cannot tell k = {runs(ties)} apart"
    else:
        text += "Every other k is more than a standard error behind"
    if others := [DISTANCES[name] for name in k["metrics_that_tie"]]:
        text += f"; {joined(others, 'or')} distance does about as well"
    return f"{text}. No larger k was tried." if k["best"] == k["largest_tried"] > 1 else f"{text}."


def _is_it_cursed(metrics: DatasetMetrics) -> str:
    curse, criterion = metrics["curse"], metrics["protocol"]["criterion"]
    signs, measures = curse["signs"], _distances(curse)
    if not curse["helped_by"]:
        answer = "It shows the signs." if signs else "No."
        return f"{answer} {measures} Neither selecting columns nor PCA clearly helps."
    cures = {
        "selection": ("column", curse["selection"]),
        "pca": ("principal component", curse["pca"]),
    }
    best = min if criterion == "log_loss" else max
    noun, cure = best(map(cures.__getitem__, curse["helped_by"]), key=lambda c: c[1][criterion])
    before, after = (
        show_score(criterion, each[criterion]) for each in (curse["all_columns"], cure)
    )
    return (
        f"{'Yes.' if signs else 'Mildly.'} {measures} Keeping the best "
        f"{counted(cure['dimensions'], noun)} takes Euclidean k-NN from {before} to {after}."
    )


def _distances(curse: Curse) -> str:
    if (signs := curse["signs"]) is None or curse["distance_contrast"] is None:
        return "There are too few columns for distances to lose their meaning."
    return (
        f"A row's nearest neighbour is {curse['distance_contrast']:.0%} as far as its farthest, "
        f"so distances {'say little' if 'distance_contrast' in signs else 'still mean something'}"
        f", {'but' if len(signs) == 1 else 'and'} {'a few' if 'hubness' in signs else 'no'} hubs "
        f"dominate the vote (skew {curse['hubness']:.1f})."
    )


def _about_the_splits(metrics: DatasetMetrics) -> Iterator[str]:
    plan, repeats, k = metrics["protocol"], metrics["repeats"], metrics["k"]
    leader, criterion = metrics["verdict"]["leader"], plan["criterion"]
    if _has_few_splits(metrics):
        yield f"With only {plan['splits']} splits, even a large lead may not count as significant."
    if repeats["rows"]:
        why = ", as chance can explain" if repeats["by_coincidence"] else ""
        text = (
            f"{repeats['rows']:,} of the {counted(plan['rows_tested'], 'row')} tested had the same "
            f"features as a training row{why}."
        )
        if "verdict_without" in repeats:
            without, whole = _score(metrics, leader, "_without_repeats"), _score(metrics, leader)
            text += f" Without them the score of {named(leader)} is {without} (with them, {whole})."
        elif not why:
            text += " Too few others are left to score without them."
        yield text
    tied = k["tied_votes"] / plan["answers"]
    if tied >= _MANY_TIES and "knn" in metrics["verdict"]["beat_chance"]:
        yield f"A tied vote decided {tied:.0%} of k-NN's answers, which are no better than a toss."
    if plan["folds"] is None:
        yield (
            "One fixed split shows which fitted model is better on rows like its test rows, not "
            "which method would win with other training rows."
        )
        within, knn = k["training_score"], metrics["models"]["knn"]
        error = math.hypot(k["training_score_se"], knn[f"{criterion}_se"] or 0)
        drop = (within - knn[criterion]) * (-1 if criterion == "log_loss" else 1)
        if drop > max(_LARGE_DROP, 2 * error):
            yield (
                f"k-NN scores {show_score(criterion, within)} within the training rows but "
                f"{_score(metrics, 'knn')} on the test rows, so the two differ, and a k chosen on "
                "one may not suit the other. If rows come in groups, such as patients, name their "
                "column."
            )


def _about_the_classes(metrics: DatasetMetrics) -> Iterator[str]:
    plan, models, found = metrics["protocol"], metrics["models"], metrics["verdict"]
    if plan["criterion"] == "balanced_accuracy":
        sizes, users = metrics["classes"].values(), [name for name in models if name not in MODELS]
        but = f" but {joined(users)}" if users else ""
        yield (
            f"The classes range from {min(sizes):,} to {max(sizes):,} rows. Balanced accuracy "
            f"counts them alike, so every model{but} decides as if they were equally common. "
            f"Guessing the majority gets {models['majority']['accuracy']:.1%} of the rows right."
        )
    classes_by_caution = {
        "Even the leading model misses most rows of class {}.": [
            f"{label!r} (recall {share:.1%})"
            for label, share in models[found["leader"]]["recall"].items()
            if found["beat_chance"] and share is not None and share < _POOR_RECALL
        ],
        "Too few rows were tested to score class {} reliably.": [
            f"{label!r} ({rows or 'none'})" for label, rows in plan["barely_tested"].items()
        ],
        "Too few groups have class {} to score it reliably.": [
            f"{label!r} ({groups})" for label, groups in plan["few_groups"].items()
        ],
        "No training row had class {} when it was tested.": [
            repr(label) for label in plan["absent_from_training"]
        ],
    }
    for caution, classes in classes_by_caution.items():
        if classes:
            yield caution.format(joined(classes, most=_MOST_NAMED))
