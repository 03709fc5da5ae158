"""The two distances that stacked k-NN learns from labelled rows.

`matrix` is float32 (rows, columns), in a shuffled order, so that any stretch of it is a sample.
`shares` is (rows, classes): how each distinct row's copies divide among the classes.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.special import xlogy
from sklearn.tree import DecisionTreeClassifier

from knnlab.neighbors.compiled.jit import kernel

# `benchmarks/accuracy.py --set NAME=VALUE` measures another value of any constant in this package.
_WEIGHT_FLOOR = 0.1  # of the mean information, given to every column so that none is lost
_TREE_COLUMNS = 16  # the most informative, in which to look for thresholds
_TREE_LEAVES = 48  # at most
_STEP_MARGIN = 1.15  # how many times as much as a straight line a step must explain
_SLOPE_ROUNDS = 3
_SLOPE_ROWS = (256, 1024)  # in each round: a sixth of the rows, within these limits
_SLOPE_RIDGE = 0.05  # of the kernel's peak
_HALF_TRUST = 64  # rows from which slopes get half their full power
_TINY = 1e-12


@dataclass(frozen=True)
class Distance:
    """A metric on weighted columns that may step at thresholds, and on mixtures of them."""

    metric: str
    weights: np.ndarray  # (columns,)
    directions: np.ndarray  # (columns, mixtures)
    steps: tuple[tuple[int, float, float], ...] = ()  # column, threshold, height

    def points(self, matrix: np.ndarray) -> np.ndarray:
        """(rows, columns) -> (rows, columns + mixtures)"""
        width = len(self.weights)
        points = np.empty((len(matrix), width + self.directions.shape[1]))
        scaled = points[:, :width]
        scaled[:] = matrix
        points[:, width:] = scaled @ self.directions
        scaled *= self.weights
        for column, threshold, height in self.steps:
            points[:, column] += height * (matrix[:, column] > threshold)
        return points

    def reliance(self, matrix: np.ndarray) -> np.ndarray:
        """Each column's share of the spread between the rows, (columns,)."""
        power = 2 if self.metric == "euclidean" else 1
        spread = (abs(_centred(self.points(matrix))) ** power).mean(axis=0)
        own, of_mixtures = np.split(spread, [matrix.shape[1]])
        in_mixtures = matrix.var(axis=0) * (self.directions**2).sum(axis=1)
        spread = own + of_mixtures.sum() * in_mixtures / (in_mixtures.sum() + _TINY)
        return spread / (spread.sum() + _TINY)


def learn_distances(matrix: np.ndarray, shares: np.ndarray, source: np.ndarray) -> list[Distance]:
    """A Manhattan and a Euclidean distance. `source` holds the feature behind each column."""
    labels, width = shares.argmax(axis=1), matrix.shape[1]
    information = np.bincount(source, _information(matrix, labels))[source]
    stepped, thresholds = _thresholds(matrix, labels, information)
    above = matrix[:, stepped] > thresholds
    floor = _WEIGHT_FLOOR * information.mean() + _TINY
    start = (np.concatenate([information, _information(above, labels)]) + floor) ** 0.25
    weights = _slope_weights(np.hstack([matrix, above]), shares, start)
    steps = tuple(zip(stepped, thresholds, weights[width:], strict=True))
    return [
        Distance("manhattan", weights[:width], np.zeros((width, 0)), steps),
        _discriminant_distance(matrix, shares, start[:width]),
    ]


def _information(matrix: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each column's mutual information with the class, less what chance alone would give."""
    rows, width = matrix.shape
    bins, sizes = int(np.clip(np.sqrt(rows / 8), 4, 12)), np.bincount(labels)
    counts = np.zeros((len(sizes), width, bins), np.intp)
    _count_in_bins(np.ascontiguousarray(matrix, np.float32), labels, counts)
    in_bin = counts.sum(axis=0)
    joint = xlogy(counts, counts).sum(axis=(0, 2)) - xlogy(in_bin, in_bin).sum(axis=1)
    chance = (np.count_nonzero(in_bin, axis=1) - 1) * (np.count_nonzero(sizes) - 1) / 2
    return np.maximum(joint - xlogy(sizes, sizes / rows).sum() - chance, 0) / rows


@kernel
def _count_in_bins(matrix: np.ndarray, labels: np.ndarray, counts: np.ndarray) -> None:
    """Add to `counts` (classes, columns, bins), whose bins divide -2 to 2 evenly."""
    bins = counts.shape[2]
    for row in range(len(matrix)):
        for column in range(matrix.shape[1]):
            place = int((matrix[row, column] + 2) * bins / 4)
            counts[labels[row], column, min(max(place, 0), bins - 1)] += 1


def _thresholds(
    matrix: np.ndarray, labels: np.ndarray, information: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The columns and values at which a small tree finds that the class changes abruptly."""
    if len(matrix) <= 2 * np.count_nonzero(np.bincount(labels)):  # scikit-learn would warn
        return np.zeros(0, np.intp), np.zeros(0)
    chosen = np.argsort(-information, kind="stable")[:_TREE_COLUMNS]
    columns = matrix[:, chosen]
    # A split must gain more than the best of so many would by chance.
    nats = np.log(matrix.size) + (labels.max() + 1) / 2
    model = DecisionTreeClassifier(
        criterion="entropy",
        max_leaf_nodes=_TREE_LEAVES,
        min_impurity_decrease=nats / np.log(2) / len(matrix),
        random_state=0,
    )
    tree = model.fit(columns, labels, check_input=False).tree_
    members, abrupt = {0: np.arange(len(matrix))}, []
    for node in np.flatnonzero(tree.children_left >= 0).tolist():
        rows = members[node]
        column = columns[rows, tree.feature[node]]
        above = column > tree.threshold[node]
        members[tree.children_left[node]] = rows[~above]
        members[tree.children_right[node]] = rows[above]
        if _explained(above, labels[rows]) > _STEP_MARGIN * _explained(column, labels[rows]):
            abrupt.append(node)
    return chosen[tree.feature[abrupt]], tree.threshold[abrupt]


def _explained(column: np.ndarray, labels: np.ndarray) -> float:
    """How much of the class indicators' variance a straight line in `column` accounts for."""
    centred = column - column.mean(dtype=float)
    return float((np.bincount(labels, centred) ** 2).sum() / (centred @ centred))


def _slope_weights(matrix: np.ndarray, shares: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Weigh each column by how steeply a kernel regression of the class changes along it.

    Unlike mutual information, this sees columns that matter only together.
    """
    size = min(len(matrix), int(np.clip(len(matrix) // 6, *_SLOPE_ROWS)))
    power = 0.5 * size / (size + _HALF_TRUST)  # of a mean square, so 0.5 is the slope itself
    for batch in range(_SLOPE_ROUNDS):
        rows = (batch * size + np.arange(size)) % len(matrix)
        points = _centred(matrix[rows]) * weights
        lengths, ones = (points**2).sum(axis=1, keepdims=True), np.ones((size, 1))
        squared = np.hstack([points, lengths, ones]) @ np.hstack([-2 * points, ones, lengths]).T
        # Past that subtraction, float32 is precise enough and twice as quick.
        points, apart = points.astype(np.float32), np.sqrt(abs(squared.astype(np.float32)))
        width = 2 * apart.mean() + _TINY
        similarity = np.exp(apart / -width)
        gradient = similarity / (apart + width / 1000)
        fitted = _ridge(similarity, _centred(shares[rows]).astype(np.float32), _SLOPE_RIDGE)
        np.fill_diagonal(gradient, 0)
        squares = np.zeros(len(weights))
        for column in fitted.T[: 1 if shares.shape[1] == 2 else None, :, None]:
            squares += ((gradient @ (column * points) - (gradient @ column) * points) ** 2).sum(
                axis=0
            )
        squares *= weights**2
        weights = (squares / (squares.mean() + _TINY) + 1e-6) ** power
    return weights


def _discriminant_distance(matrix: np.ndarray, shares: np.ndarray, weights: np.ndarray) -> Distance:
    """Half its variance is along shrunken linear discriminants, and half along the columns."""
    (rows, width), centred = matrix.shape, _centred(matrix)
    centred *= weights.astype(centred.dtype)
    targets = (shares / np.sqrt(shares.sum(axis=0) + _TINY)).astype(centred.dtype)
    gram = centred.T @ centred if width <= rows else centred @ centred.T
    total, shrinkage = gram.trace() + _TINY, min(0.9, 0.02 + width / rows)
    penalty, moments = total / width * shrinkage / (1 - shrinkage), centred.T @ targets
    if width <= rows:
        slopes = _ridge(gram, moments, penalty)
    else:
        slopes = centred.T @ _ridge(gram, targets, penalty)
    # Turning the regression's slopes into discriminants is Hastie's optimal scoring.
    between, rotation = np.linalg.eigh(slopes.T @ moments)
    between, rotation = np.minimum(between[between > 1e-5], 0.98), rotation[:, between > 1e-5]
    directions = slopes @ rotation / np.sqrt(between * (1 - between))
    directions *= np.sqrt(total / (((centred @ directions) ** 2).sum() + _TINY))
    return Distance("euclidean", weights, directions * weights[:, None])


def _ridge(gram: np.ndarray, targets: np.ndarray, penalty: float) -> np.ndarray:
    """Solve (gram + penalty I) x = targets, overwriting `gram`."""
    gram.flat[:: len(gram) + 1] += penalty
    factor = cho_factor(gram.T, lower=True, overwrite_a=True, check_finite=False)
    return cho_solve(factor, targets, check_finite=False)


def _centred(matrix: np.ndarray) -> np.ndarray:
    return matrix - matrix.mean(axis=0, dtype=float).astype(matrix.dtype)
