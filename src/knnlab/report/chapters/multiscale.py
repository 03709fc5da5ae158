"""The chapter on using many k at once."""

import pandas as pd

from knnlab.params import Params
from knnlab.report.blocks import Block, Chapter, Heading, Paragraph, Table, load_figures
from knnlab.tables.store import Metrics, Store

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


def chapters(store: Store, params: Params) -> list[Chapter]:
    results = store.read_tables("multiscale")["benchmark"]
    metrics = store.read_metrics("multiscale")
    figures = load_figures(store, "multiscale")
    benchmark, single_k = figures.pop("benchmark"), figures.pop("single_k")
    blocks: list[Block] = [
        Paragraph(_IDEA),
        *figures.values(),
        Heading("Does it beat one k?"),
        Paragraph(_PROTOCOL.format(splits=params.multiscale.splits)),
        benchmark,
        _verdicts(results),
        single_k,
        _errors(metrics),
    ]
    return [
        Chapter(
            "Many k at once",
            blocks,
            [_against_leave_one_out(results), _against_any_k(metrics), _on_ripley(metrics)],
            rules=["evaluate_multiscale", "draw_multiscale"],
            settings=params.multiscale,
        )
    ]


def _against_leave_one_out(results: pd.DataFrame) -> str:
    sentences = []
    for method in _EVIDENCE:
        of_method = results[results["method"] == method].set_index("dataset")
        difference, verdict = of_method["difference"], of_method["verdict"]
        sentences.append(
            f"Averaged {method}s are ahead of the leave-one-out k on {(difference < 0).sum()} of "
            f"{len(verdict)} sets{_naming(' and behind', difference > 0)}"
            + (
                _naming(", with a clear win", verdict == "wins")
                + _naming(", with a clear loss", verdict == "loses")
                or ", always within noise"
            )
        )
    return ". ".join(sentences) + "."


def _against_any_k(metrics: Metrics) -> str:
    errors = _mean_errors(metrics)
    holds = {method: errors[method] < errors["best_single_k"] for method in _EVIDENCE}
    cases = [
        f"{held.sum()} of {len(held)} sets for {method}s"
        + (f" ({', '.join(held.index[held])})" if held.any() else "")
        for method, held in holds.items()
    ]
    return f"The claim that the average beats every single k holds on {' and '.join(cases)}."


def _naming(words: str, is_named: pd.Series) -> str:
    return f"{words} on {', '.join(is_named.index[is_named])}" if is_named.any() else ""


def _on_ripley(metrics: Metrics) -> str:
    ripley = metrics["ripley"]
    return (
        f"On Ripley's mixture, where no rule can expect under {ripley['bayes_error']:.1%} error, "
        f"averaged posteriors have {ripley['posterior']['error']:.1%}, averaged strengths "
        f"{ripley['strength']['error']:.1%} and the leave-one-out k "
        f"{ripley['leave_one_out_k']['error']:.1%}."
    )


def _verdicts(results: pd.DataFrame) -> Table:
    blends = results.dropna(subset="verdict")
    rows = blends[["dataset", "method"]].assign(
        points=100 * blends["difference"],
        **{"won–lost": blends["splits_won"].astype(str) + "–" + blends["splits_lost"].astype(str)},
        p=blends["p"],
        verdict=blends["verdict"],
    )
    return Table(
        "Each blend's error minus the leave-one-out k's, and the splits that it won and lost",
        rows,
        {"points": "+.2f", "p": lambda p: f"{p:.3f}" if p >= 0.001 else "< 0.001"},
    )


def _errors(metrics: Metrics) -> Table:
    titles = {"leave_one_out_k": "leave-one-out k", "best_single_k": "best k in hindsight"}
    errors = _mean_errors(metrics).rename(columns=titles)
    return Table(
        "Mean test error", errors.reset_index(names="dataset"), dict.fromkeys(errors, ".2%")
    )


def _mean_errors(metrics: Metrics) -> pd.DataFrame:
    """A row for each dataset and a column for each method."""
    return pd.DataFrame(
        {
            name: {key: scores["error"] for key, scores in of_set.items() if key != "bayes_error"}
            for name, of_set in metrics.items()
        }
    ).T
