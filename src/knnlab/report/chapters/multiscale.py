"""The chapter on using many k at once."""

import pandas as pd

from knnlab.params import Params
from knnlab.report.blocks import Block, Chapter, Heading, Paragraph, Table, load_figures
from knnlab.tables.store import Metrics, Store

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
    posterior = results[results["method"] == "posterior"].set_index("dataset")
    ahead, behind = (posterior.index[side * posterior["difference"] > 0] for side in (-1, 1))
    clear = posterior.index[posterior["verdict"].isin(["wins", "loses"])]
    return (
        f"Averaging posteriors over k has less error than the leave-one-out k on {len(ahead)} of "
        f"{len(posterior)} sets, and more on {', '.join(behind) or 'none'}. "
        f"The difference is beyond noise on {', '.join(clear) or 'none'}."
    )


def _against_any_k(metrics: Metrics) -> str:
    beaten = [
        name
        for name, of_set in metrics.items()
        if of_set["posterior"]["error"] >= of_set["best_single_k"]["error"]
    ]
    return (
        f"The claim that the average beats any single k holds on {len(metrics) - len(beaten)} of "
        f"{len(metrics)} sets"
        + (
            f"; with hindsight, one k does at least as well on {', '.join(beaten)}."
            if beaten
            else "."
        )
    )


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
    methods = {"leave_one_out_k": "leave-one-out k", "best_single_k": "best k in hindsight"}
    methods |= {
        blend: blend for blend in ("posterior", "strength", "stacked") if blend in metrics["ripley"]
    }
    rows = pd.DataFrame(
        {"dataset": name} | {title: of_set[key]["error"] for key, title in methods.items()}
        for name, of_set in metrics.items()
    )
    return Table("Mean test error", rows, dict.fromkeys(methods.values(), ".2%"))
