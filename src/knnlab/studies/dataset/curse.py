"""Is the table cursed? The signs in its distances, and whether fewer dimensions help."""

import numpy as np
import pandas as pd

from knnlab.classifiers.space import fit_space
from knnlab.evaluation.diagnostics import distance_contrast, hubness, times_a_neighbour
from knnlab.results.store import Metrics, Tables
from knnlab.results.wording import RESCUES
from knnlab.studies.dataset.neighbours import weighted
from knnlab.studies.dataset.rows import Rows
from knnlab.studies.dataset.standings import Results

_MOST_ROWS = 2_000
_HUB_NEIGHBOURS = 10
_FEWEST_COLUMNS = 6  # with fewer, a few categories would pass for concentrated distances
_SIGNS_FROM = {"distance_contrast": 0.5, "hubness": 2.0}


def diagnose(
    distinct: Rows, results: Results, choices: pd.DataFrame, scale: str | None
) -> tuple[Tables, Metrics]:
    """`distinct` is the table without its repeated rows, which would pass for hubs."""
    rows = distinct.take(np.arange(0, len(distinct.labels), -(-len(distinct.labels) // _MOST_ROWS)))
    space, points = fit_space(rows.columns, rows.cells, rows.labels, scale)
    found = space.nearest(points, None, min(_HUB_NEIGHBOURS, len(points) - 1)).indices
    measures = {
        "distance_contrast": distance_contrast(weighted(space, points)),
        "hubness": hubness(found),
    }
    times, hubs = np.unique(times_a_neighbour(found), return_counts=True)

    _, *reductions = RESCUES
    tests = results.compare([(name, "all_columns") for name in reductions])
    rescues = results.scores(list(RESCUES)).merge(
        tests[["model", "lead", "adjusted_p"]], how="left"
    )
    dimensions = [choices[f"{name}_dimensions"].quantile(0.5, "lower") for name in reductions]
    rescues.insert(1, "dimensions", [rows.cells.shape[1], *dimensions])

    tables = {
        "rescues": rescues,
        "hubs": pd.DataFrame({"times_a_neighbour": times, "rows": hubs}),
    }
    signs = [name for name, value in measures.items() if value >= _SIGNS_FROM[name]]
    has_room = rows.cells.shape[1] >= _FEWEST_COLUMNS
    return tables, measures | {
        "signs": signs if has_room else None,
        "helped_by": tests.loc[tests["real"] & (tests["lead"] > 0), "model"].tolist(),
        **rescues.drop(columns=["lead", "adjusted_p"]).set_index("model").to_dict("index"),
    }
