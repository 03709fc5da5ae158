"""The chapter on using many k at once."""

import pandas as pd

from knnlab.results.blocks import Block, Chapter, Heading, Paragraph, Table, load_figures, p_value
from knnlab.results.store import Metrics, Store
from knnlab.results.wording import joined
from knnlab.studies.multiscale.settings import MultiscaleSettings

_EVIDENCE = ("posterior", "strength")
_IDEA = (
    "A small k sees fine detail and noise; a large k smooths both away. Multiscale k-NN asks "
    "every k, and averages their evidence with weights that favour a low leave-one-out error. The "
    "idea is from Ghosh, Chaudhuri and Murthy (IEEE TPAMI 27(10), 2005). The formulas are our "
    "reconstruction, so the results here are ours and not the paper's."
)
_PROTOCOL = (
    "The paper claims that the average beats any single k. The rival that one could really use is "
    "the k that leave-one-out chooses. Each bundled set is split {splits} times, with a third for "
    "testing, and Ripley's mixture is sampled afresh as often. 'Posterior' and 'strength' average "
    "that evidence. Verdicts are from the corrected resampled t-test at 5%, adjusted for the "
    "number of blends."
)


def chapters(store: Store, settings: MultiscaleSettings) -> list[Chapter]:
    results = store.read_tables("multiscale")["benchmark"]
    metrics = store.read_metrics("multiscale")
    figures = load_figures(store, "multiscale")
    benchmark, single_k = figures.pop("benchmark"), figures.pop("single_k")
    blocks: list[Block] = [
        Paragraph(_IDEA),
        *figures.values(),
        Heading("Does it beat one k?"),
        Paragraph(_PROTOCOL.format(splits=settings.splits)),
        Paragraph(" ".join(_against_leave_one_out(results, method) for method in _EVIDENCE)),
        benchmark,
        _verdicts(results),
        Paragraph(_on_ripley(metrics)),
        single_k,
        _errors(metrics),
    ]
    return [
        Chapter(
            "Many k at once",
            blocks,
            [_against_leave_one_out(results, "posterior"), _against_any_k(metrics)],
            rules=["evaluate_multiscale", "draw_multiscale"],
            settings=settings,
        )
    ]


def _against_leave_one_out(results: pd.DataFrame, method: str) -> str:
    sets = results[results["method"] == method].set_index("dataset")
    text = (
        f"Averaging the {method} over many k has a lower error than the k that leave-one-out "
        f"chooses on {(sets['difference'] < 0).sum()} of {len(sets)} datasets"
    )
    if behind := joined(sets.index[sets["difference"] > 0]):
        text += f", and a higher one on {behind}"
    clear = [
        f"{verdict} on {names}"
        for verdict in ("wins", "loses")
        if (names := joined(sets.index[sets["verdict"] == verdict]))
    ]
    return (
        f"{text}. It clearly {joined(clear)}." if clear else f"{text}. Every gap is within noise."
    )


def _against_any_k(metrics: Metrics) -> str:
    errors = _mean_errors(metrics)
    posterior, strength = (
        joined(errors.index[errors[method] < errors["best_single_k"]]) or "no dataset"
        for method in _EVIDENCE
    )
    return (
        "The published claim is that the average beats every single k. By mean error, that holds "
        f"on {posterior} for the posterior, and on {strength} for the strength."
    )


def _on_ripley(metrics: Metrics) -> str:
    ripley = metrics["ripley"]
    return (
        f"On Ripley's mixture, where no rule can expect under {ripley['bayes_error']:.1%} error, "
        f"averaged posteriors have {ripley['posterior']['error_rate']:.1%}, averaged strengths "
        f"{ripley['strength']['error_rate']:.1%} and the leave-one-out k "
        f"{ripley['leave_one_out_k']['error_rate']:.1%}."
    )


def _verdicts(results: pd.DataFrame) -> Table:
    blends = results.dropna(subset="verdict")
    shown = {
        "Dataset": blends["dataset"],
        "Blend": blends["method"],
        "Points": 100 * blends["difference"],
        "Won–lost": blends["splits_won"].astype(str) + "–" + blends["splits_lost"].astype(str),
        "p": blends["p"],
        "Verdict": blends["verdict"],
    }
    return Table(
        "Each blend's error minus the leave-one-out k's, and the splits that it won and lost",
        pd.DataFrame(shown),
        {"Points": "+.2f", "p": p_value},
    )


def _errors(metrics: Metrics) -> Table:
    titles = {"leave_one_out_k": "leave-one-out k", "best_single_k": "best k in hindsight"}
    errors = _mean_errors(metrics).rename(columns=titles).rename(columns=str.capitalize)
    return Table(
        "Mean test error", errors.reset_index(names="Dataset"), dict.fromkeys(errors, ".2%")
    )


def _mean_errors(metrics: Metrics) -> pd.DataFrame:
    """A row for each dataset and a column for each method."""
    errors = {
        name: {key: each["error_rate"] for key, each in of_set.items() if isinstance(each, dict)}
        for name, of_set in metrics.items()
    }
    return pd.DataFrame(errors).T
