"""The six models, fitted on one set of training rows."""

from dataclasses import dataclass

import numpy as np

from knnlab.classifiers.bayes_model import BayesModel, fit_bayes
from knnlab.classifiers.prototype import PrototypeClassifier
from knnlab.neighbors.rule import Neighbors
from knnlab.neighbors.votes import vote_counts
from knnlab.studies.dataset.neighbours import NeighbourModels, fit_neighbours
from knnlab.studies.dataset.rows import Rows, Training
from knnlab.studies.dataset.tree import Tree, fit_tree


@dataclass(frozen=True)
class Models:
    rows: Rows
    neighbours: NeighbourModels
    prototype: PrototypeClassifier
    bayes: BayesModel
    tree: Tree

    def support(self, cells: np.ndarray, found: dict[str, Neighbors]) -> dict[str, np.ndarray]:
        """Each model's support for each class, (rows, classes). The first highest is its answer.

        `found` is `neighbours.search(cells)`.
        """
        neighbours, labels = self.neighbours, self.rows.labels
        return {
            "knn": self.vote_shares(found[neighbours.metric], neighbours.k),
            "multiscale": neighbours.blend.proba(labels[found["euclidean"].indices]),
            "prototype": -self.prototype.distances(cells),
            "naive_bayes": self.bayes.log_posteriors(cells),
            "tree": self.tree.proba(cells),
            "majority": np.tile(np.bincount(labels) / len(labels), (len(cells), 1)),
        }

    def vote_shares(self, found: Neighbors, k: int) -> np.ndarray:
        return vote_counts(self.rows.labels[found.indices[:, :k]], len(self.rows.classes)) / k


def fit_models(training: Training) -> Models:
    rows = training.rows
    neighbours = fit_neighbours(training)
    symbolic = np.flatnonzero(rows.columns.is_symbolic).tolist()
    return Models(
        rows,
        neighbours,
        PrototypeClassifier(categorical=symbolic).fit(rows.cells, rows.labels),
        fit_bayes(rows.columns, rows.cells, rows.labels, len(rows.classes)),
        fit_tree(training, neighbours.space.encoding),
    )
