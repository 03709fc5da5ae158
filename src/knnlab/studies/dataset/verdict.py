"""The study of a user's table in plain sentences, for the terminal and the report."""

from knnlab.results.store import Metrics
from knnlab.results.wording import METRICS, MODELS, SCORES, joined, runs

_FEWEST_SPLITS = 5
_ENOUGH_SPLITS = 10


def verdict(metrics: Metrics) -> dict[str, str]:
    """Each question, and its answer."""
    return {
        "Which classifier?": _which_classifier(metrics),
        "Which k?": _which_k(metrics),
        "Is it cursed?": _is_it_cursed(metrics),
    }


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
    found = metrics["verdict"]
    criterion, leader = SCORES[metrics["protocol"]["criterion"]], found["leader"]
    best, chance = score_of(metrics, leader), f"{found['chance']:.1%}"
    if not found["beat_chance"] and has_few_splits(metrics):
        return (
            f"Too few splits to tell: no model clearly beats chance ({chance} {criterion}), "
            f"although the highest score is {best}, for {MODELS[leader]}."
        )
    if not found["beat_chance"]:
        return (
            f"None: no model clearly beats chance, which is {chance} {criterion}. The highest "
            f"score, {best} for {MODELS[leader]}, could be luck."
        )
    if found["rests_on_repeats"]:
        return (
            f"No clear winner. The highest {criterion}, {best} for {MODELS[leader]}, rests on test "
            f"rows that repeat training rows. {_without_repeats(metrics)} Unless new rows will "
            "repeat old ones too, remove the copies and compare again."
        )
    if found["winner"]:
        return (
            f"Use {MODELS[leader]}, the clear winner: its {criterion} of {best} beats every "
            f"other model's by more than luck explains. Chance is {chance}."
        )
    return _close_race(metrics)


def _close_race(metrics: Metrics) -> str:
    """Some model beats chance, but the leader does not beat every other and chance too."""
    found, plan = metrics["verdict"], metrics["protocol"]
    criterion, chance = SCORES[plan["criterion"]], f"chance ({found['chance']:.1%})"
    leader, level = found["leader"], found["level_with_leader"]
    scored = {model: f"{MODELS[model]} ({score_of(metrics, model)})" for model in ranked(metrics)}
    rivals = [scored[model] for model in level]
    beaten = [scored[model] for model in scored if model not in (leader, *level, "majority")]
    if found["leaders_beat_the_rest"]:
        return (
            f"Use {joined([scored[leader], *rivals], 'or')}. There is no clear winner between "
            f"them, but in {criterion} each clearly beats {joined([*beaten, chance])}."
        )
    text = f"No clear winner. The best bet is {scored[leader]}, with the highest {criterion}"
    if level:
        text += f", but its lead over {joined(rivals)} could be luck"
        if 1 < plan["splits"] < _ENOUGH_SPLITS and plan["groups"] != plan["folds"]:
            text += "; more splits might separate them"
    if leader in found["beat_chance"]:
        return f"{text}. It clearly beats {joined([*beaten, chance])}."
    sure = joined([MODELS[model] for model in found["beat_chance"]])
    return f"{text}. Only {sure} can be shown to beat {chance}."


def _without_repeats(metrics: Metrics) -> str:
    if not (fresh := metrics["repeats"].get("verdict_without")):
        return "Hardly any other rows are left to test on."
    if not fresh["beat_chance"]:
        return "Without them no model clearly beats chance."
    score = score_of(metrics, fresh["leader"], "_without_repeats")
    return f"Without them the highest is {score}, for {MODELS[fresh['leader']]}."


def _which_k(metrics: Metrics) -> str:
    k = metrics["k"]
    setting = f"k = {k['best']} with {METRICS[k['metric']]} distance"
    if "knn" not in metrics["verdict"]["beat_chance"]:
        return f"None, since k-NN does not clearly beat chance; {setting} came closest."
    if metrics["verdict"]["rests_on_repeats"]:
        return f"With the repeated rows, {setting} does best; without them it may not."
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
    measures = _distances(curse)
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


def _distances(curse: Metrics) -> str:
    if (signs := curse["signs"]) is None or curse["distance_contrast"] is None:
        return "There are too few columns for distances to lose their meaning."
    return (
        f"A row's nearest neighbour is {curse['distance_contrast']:.0%} as far as its farthest, "
        f"so distances {'say little' if 'distance_contrast' in signs else 'still mean something'}"
        f", {'but' if len(signs) == 1 else 'and'} {'a few' if 'hubness' in signs else 'no'} hubs "
        f"dominate the vote (skew {curse['hubness']:.1f})."
    )


def score_of(metrics: Metrics, model: str, suffix: str = "") -> str:
    return f"{metrics['models'][model][metrics['protocol']['criterion'] + suffix]:.1%}"


def has_few_splits(metrics: Metrics) -> bool:
    """Whether the t-test has so few degrees of freedom that it can show next to nothing."""
    plan = metrics["protocol"]
    return plan["folds"] is not None and plan["splits"] < _FEWEST_SPLITS


def ranked(metrics: Metrics) -> list[str]:
    """The models from best to worst."""
    criterion = metrics["protocol"]["criterion"]
    return sorted(MODELS, key=lambda model: -metrics["models"][model][criterion])
