"""The models fitted to answer for rows of the user's choosing, and the reasons that they have."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from knnlab.classifiers.bayes_working import BayesWorking, explain_bayes
from knnlab.classifiers.features import show_value
from knnlab.io.labelled import LabelledTable
from knnlab.neighbors.neighborhoods import Neighborhoods
from knnlab.results.wording import MODELS
from knnlab.studies.dataset.models import Models, fit_models
from knnlab.studies.dataset.rows import Rows, Training
from knnlab.studies.dataset.settings import ComparisonSettings

_TREE_DIGITS = 5  # of a column's spread; float32 leaves noise beyond them


@dataclass(frozen=True)
class Reasons:
    """Why each model answers as it does for one row."""

    answers: dict[str, str]
    support: dict[str, pd.Series]  # model -> its support for each class, highest first
    neighbours: pd.DataFrame  # position in the table, class, distance; nearest first
    strips: pd.DataFrame
    bayes: BayesWorking
    path: list[str]  # the tree's tests, from the root
    leaf_rows: int


@dataclass(frozen=True)
class Explainer:
    models: Models
    trained_on: np.ndarray  # positions in the table

    @classmethod
    def fit(
        cls, table: LabelledTable, settings: ComparisonSettings, without: int | None = None
    ) -> "Explainer":
        """Fit on the whole table, or on the rows that may judge the one at position `without`.

        Those are the rows outside its group and, if it is a test row, outside the test rows.
        """
        rows = Rows.of(table)
        usable = np.ones(len(rows.labels), dtype=bool)
        if without is not None:
            usable = rows.units != rows.units[without]
            if table.is_test is not None and table.is_test[without]:
                usable &= ~table.is_test.to_numpy()
        chosen = np.flatnonzero(usable)
        return cls(fit_models(Training.of(rows, chosen, settings)), chosen)

    def answers(self, features: pd.DataFrame) -> pd.DataFrame:
        """A column of labels for each model, on the index of `features`."""
        rows = self.models.rows
        support = self.models.support(rows.columns.read(features))
        labels = {model: rows.classes[support[model].argmax(axis=1)] for model in MODELS}
        return pd.DataFrame(labels, features.index)

    def reasons(self, features: pd.DataFrame) -> Reasons:
        """For the one row of `features`."""
        models, rows, neighbours = self.models, self.models.rows, self.models.neighbours
        cells = rows.columns.read(features)
        found = neighbours.search(cells, whole_blend=True)
        support = {
            model: pd.Series(values[0], rows.classes).sort_values(ascending=False, kind="stable")
            for model, values in models.support(cells).items()
        }
        near = found[neighbours.metric]
        voters, distances = near.indices[0, : neighbours.k], near.distances[0, : neighbours.k]
        path, leaf_rows = self._tree_path(cells)
        return Reasons(
            answers={model: values.index[0] for model, values in support.items()},
            support=support,
            neighbours=pd.DataFrame(
                {
                    "position": self.trained_on[voters],
                    "class": rows.classes[rows.labels[voters]],
                    "distance": distances,
                }
            ),
            strips=neighbours.blend.strips(
                Neighborhoods.of_labels(rows.labels[found["euclidean"].indices], len(rows.classes)),
                rows.classes,
            ),
            bayes=explain_bayes(models.bayes, rows.columns, rows.classes.tolist(), cells[0]),
            path=path,
            leaf_rows=leaf_rows,
        )

    def _tree_path(self, cells: np.ndarray) -> tuple[list[str], int]:
        """The tests in the table's own units and words, and the training rows in the leaf."""
        tree, columns = self.models.tree, self.models.rows.columns
        inputs, nodes = tree.inputs(cells), tree.model.tree_
        *forks, leaf = tree.model.decision_path(inputs).indices
        tests = []
        for at, threshold in zip(nodes.feature[forks], nodes.threshold[forks], strict=True):
            column, above = tree.encoding.source[at], inputs[0, at] > threshold
            name, symbol = columns.names[column], tree.encoding.category[at]
            if np.isnan(symbol):
                center, spread = tree.scaling.center[at], tree.scaling.spread[at]
                limit = round(center + threshold * spread, _TREE_DIGITS - int(np.log10(spread)))
                test = f"{name} {'>' if above else '≤'} {show_value(float(limit) + 0.0)}"
            else:
                test = f"{name} {'is' if above else 'is not'} {columns.value(column, symbol)}"
            tests.append(test + " (filled in)" * bool(np.isnan(cells[0, column])))
        return tests, int(nodes.n_node_samples[leaf])
