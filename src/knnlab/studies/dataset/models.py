"""The six models, fitted on one set of training rows."""

from dataclasses import dataclass

import numpy as np

from knnlab.classifiers.bayes_model import BayesModel, fit_bayes
from knnlab.classifiers.prototype import PrototypeClassifier
from knnlab.neighbors.neighborhoods import Neighborhoods
from knnlab.neighbors.threads import blocks
from knnlab.neighbors.votes import vote_counts
from knnlab.studies.dataset.neighbours import NeighbourModels, fit_neighbours
from knnlab.studies.dataset.rows import Rows, Training
from knnlab.studies.dataset.tree import Tree, fit_tree

_BLOCK_ROWS = 5_000


@dataclass(frozen=True)
class Models:
    rows: Rows
    neighbours: NeighbourModels
    prototype: PrototypeClassifier
    bayes: BayesModel
    tree: Tree

    def support(self, cells: np.ndarray) -> dict[str, np.ndarray]:
        """Each model's support for each class, (rows, classes). The first highest is its answer.

        "all_columns" is Euclidean k-NN, against which fewer dimensions are judged.
        """
        parts = [self._support(cells[rows]) for rows in blocks(len(cells), _BLOCK_ROWS)]
        return {model: np.concatenate([part[model] for part in parts]) for model in parts[0]}

    def _support(self, cells: np.ndarray) -> dict[str, np.ndarray]:
        tuned, labels, classes = self.neighbours, self.rows.labels, len(self.rows.classes)
        near = {metric: labels[found.indices] for metric, found in tuned.search(cells).items()}
        return {
            "knn": vote_counts(near[tuned.metric][:, : tuned.k], classes) / tuned.k,
            "multiscale": tuned.blend.proba(Neighborhoods.of_labels(near["euclidean"], classes)),
            "prototype": -self.prototype.distances(cells),
            "naive_bayes": self.bayes.log_posteriors(cells),
            "tree": self.tree.proba(cells),
            "majority": np.tile(np.bincount(labels) / len(labels), (len(cells), 1)),
            "all_columns": vote_counts(near["euclidean"][:, : tuned.euclidean_k], classes),
        }


def fit_models(training: Training) -> Models:
    rows = training.rows
    neighbours = fit_neighbours(training)
    symbolic = np.flatnonzero(rows.columns.is_categorical).tolist()
    return Models(
        rows,
        neighbours,
        PrototypeClassifier(weighted="cv", categorical=symbolic).fit(rows.cells, rows.labels),
        fit_bayes(rows.columns, rows.cells, rows.labels, len(rows.classes)),
        fit_tree(training, neighbours.space.encoding),
    )
