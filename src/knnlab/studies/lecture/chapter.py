"""The lecture's slides in order, with the tables that are worth reading in full."""

import pandas as pd

from knnlab.results.blocks import Block, Chapter, Heading, Table, load_figures
from knnlab.results.store import Metrics, Store, Tables
from knnlab.studies.lecture.settings import LectureSettings
from knnlab.studies.lecture.wording import about

_OUTLINE = {
    "The rule, k and scaling": ["rule", "varying_k"],
    "Space in many dimensions": ["space", "distances"],
    "Judging a classifier": ["circles", "imbalance"],
    "Choosing k on real data": ["iris", "digits"],
    "Naive Bayes": ["bayes"],
}
_SCORES = dict.fromkeys(["Accuracy", "Precision", "Recall"], ".0%")


def chapters(store: Store, settings: LectureSettings) -> list[Chapter]:
    after = _tables_by_figure(store.read_tables("lecture", "distances", "circles", "iris", "bayes"))
    blocks: list[Block] = []
    for heading, topics in _OUTLINE.items():
        blocks.append(Heading(heading))
        for name, figure in load_figures(store, "lecture", *topics).items():
            blocks += [figure, after[name]] if name in after else [figure]
    metrics = store.read_metrics("lecture") | store.read_metrics("lecture_geometry")
    rules = [
        "lecture_geometry",
        "lecture_examples",
        "draw_geometry",
        "draw_examples",
        "draw_real_data",
    ]
    return [Chapter("The lecture", blocks, _findings(metrics, settings), rules, settings)]


def _findings(metrics: Metrics, settings: LectureSettings) -> list[str]:
    iris, digits = metrics["iris"], next(iter(metrics["digits"].values()))
    ratio, most = metrics["distance_ratio"]["euclidean"], settings.distances.dimensions[-1]
    return [
        f"k-NN gets {iris['best_accuracy']:.1%} of test irises right at k = {iris['best_k']}, and "
        f"{digits['best_accuracy']:.1%} of handwritten digits at k = {digits['best_k']}.",
        f"Among random points, the farthest pair is {about(ratio['d2'])} times as far apart as the "
        f"nearest in 2 dimensions, and {about(ratio[f'd{most}'])} times in {most:,}.",
    ]


def _tables_by_figure(tables: Tables) -> dict[str, Table]:
    """The table to print after a figure, by that figure's name."""
    ratios = tables["distance_ratios"].pivot_table("ratio", "dimensions", "metric", sort=False)
    ratios = ratios.reset_index().rename(columns=str.capitalize)
    shown = {name.lower(): name for name in ["k", "TN", "FP", "FN", "TP", *_SCORES]}
    outcomes = tables["circles_outcomes"][list(shown)].rename(columns=shown)
    return {
        "distance_ratios": Table(
            "The farthest pair’s distance over the nearest pair’s",
            ratios,
            dict.fromkeys(
                ratios.columns[1:], lambda ratio: f"{ratio:,.3f}" if ratio < 1e4 else f"{ratio:.1e}"
            ),
        ),
        "circles_missed": Table("The test half; the outer ring is Positive", outcomes, _SCORES),
        "iris_accuracy": _leaders(tables["iris_accuracy"]),
        "parameter_counts": Table(
            "The tax records, from Tan, Steinbach and Kumar; income is in thousands",
            tables["tax_records"],
        ),
    }


def _leaders(curve: pd.DataFrame) -> Table:
    columns = {
        "test_accuracy": "Test accuracy",
        "standard_error": "Standard error",
        "training_accuracy": "Training accuracy",
    }
    best = curve.nlargest(5, "test_accuracy")[["k", *columns]].rename(columns=columns)
    return Table("The best k on iris", best, dict.fromkeys(columns.values(), ".2%"))
