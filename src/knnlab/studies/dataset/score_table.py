"""The table of scores: for a screen, and as CSV, Markdown or LaTeX."""

import re
from collections.abc import Callable

import pandas as pd

from knnlab.results.blocks import Table
from knnlab.results.names import SCORES
from knnlab.results.spreadsheet import to_csv
from knnlab.results.wording import capital
from knnlab.studies.dataset.metrics import REFERENCES, DatasetMetrics, ranked, show_score, title

_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"±": r"$\pm$", "†": r"\dag{}"}
)


def scores_frame(metrics: DatasetMetrics) -> pd.DataFrame:
    """A row for each model, best first, with each score and its standard error."""
    columns = [name + suffix for name in SCORES for suffix in ("", "_se")]
    table = pd.DataFrame.from_dict(metrics["models"], orient="index")
    return table.loc[ranked(metrics), columns].astype(float).rename_axis("model")


def scores_table(metrics: DatasetMetrics, in_full: bool = False) -> Table:
    """The criterion comes first. To fit a terminal, it alone has its standard error."""
    criterion, rows = metrics["protocol"]["criterion"], []
    headers = SCORES if in_full else SCORES | {"balanced_accuracy": "balanced"}
    for model in ranked(metrics):
        scores = metrics["models"][model]
        row = {"Model": f"{title(model)} †" if model in REFERENCES else title(model)}
        for name in dict.fromkeys([criterion, *SCORES]):
            error = scores[f"{name}_se"] if in_full or name == criterion else None
            row[capital(headers[name])] = show_score(name, scores[name], error)
        rows.append(row)
    f1 = "the mean over the classes"
    if metrics["positive"] is not None:
        f1 = f"for {metrics['positive']!r}"
    caption = (
        f"Ranked by {SCORES[criterion]}, ± one standard error. F1 is {f1}; † marks a reference."
    )
    return Table(caption, pd.DataFrame(rows))


def as_csv(metrics: DatasetMetrics) -> str:
    return to_csv(scores_frame(metrics).reset_index())


def as_markdown(metrics: DatasetMetrics) -> str:
    header, *rows = _cells(metrics, lambda text: re.sub(r"[\\`*_<>\[\]|&$~]", r"\\\g<0>", text))
    rule = ["---", *["---:"] * (len(header) - 1)]
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, rule, *rows])


def as_latex(metrics: DatasetMetrics) -> str:
    cells = _cells(metrics, lambda text: text.translate(_LATEX))
    header, *rows = (" & ".join(row) + r" \\" for row in cells)
    start = rf"\begin{{tabular}}{{l{'r' * len(SCORES)}}}"
    return "\n".join([start, r"\hline", header, r"\hline", *rows, r"\hline", r"\end{tabular}", ""])


FORMATS = {".csv": as_csv, ".md": as_markdown, ".tex": as_latex}


def _cells(metrics: DatasetMetrics, escape: Callable[[str], str]) -> list[list[str]]:
    table = scores_table(metrics, in_full=True)
    return [[escape(cell) for cell in row] for row in [table.header, *table.cells]]
