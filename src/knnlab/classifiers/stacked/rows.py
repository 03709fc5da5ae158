"""The training rows with their exact copies merged, in an order that only their values decide."""

from collections.abc import Iterator

import numpy as np

HELD_OUT = 1000  # distinct rows that are enough to fit the stack on
_FOLDS = 3
_COPY_PRIORS = 2.0 ** np.arange(-5, 8)  # how many copies the neighbours' answer may be worth


class DistinctRows:
    """The distinct rows of a matrix (rows, columns), shuffled, with their class counts.

    The classes are put in an order of their own too, so that their names cannot change a result.

    Attributes
    ----------
    matrix : ndarray of shape (distinct rows, columns)
    counts : ndarray of shape (distinct rows, classes)
    of_row, labels : ndarray of shape (rows,)
        Each given row's position in `matrix`, and its class's position in `counts`.
    of_class : ndarray of shape (classes,)
        Each given class's position in `counts`.

    Examples
    --------
    >>> rows = DistinctRows(np.array([[5.0], [7.0], [5.0]]), np.array([0, 1, 1]))
    >>> rows.counts[rows.of_row][:, rows.of_class].tolist()
    [[1, 1], [0, 1], [1, 1]]
    """

    def __init__(self, matrix: np.ndarray, labels: np.ndarray) -> None:
        random = np.random.RandomState(0)  # unlike a Generator, the same in every NumPy release
        self._projection = random.uniform(1, 2, matrix.shape[1])
        self._keys, first, of_row = np.unique(
            self._key(matrix), return_index=True, return_inverse=True
        )
        self._shuffle = random.permutation(len(first))
        self.matrix, self.of_row = matrix[first[self._shuffle.argsort()]], self._shuffle[of_row]
        # Whole numbers, whose sum over a class or a group is exact in any order.
        self._hashes = random.randint(1, 2**30, size=len(first))[of_row]
        self.of_class = np.bincount(labels, self._hashes).argsort(kind="stable").argsort()
        self.labels = self.of_class[labels]
        self.counts = self._count(slice(None))

    def find(self, queries: np.ndarray) -> np.ndarray:
        """The distinct row that equals each query, or -1."""
        rows = self._shuffle[np.searchsorted(self._keys[:-1], self._key(queries))]
        return np.where((self.matrix[rows] == queries).all(axis=1), rows, -1)

    def folds(self, groups: np.ndarray | None) -> Iterator[np.ndarray]:
        """Each stratified fold's part of `counts`, until enough has been held out.

        A group, or else a row with its copies, lies in one fold. There are none if it is alone.
        """
        groups = self.of_row if groups is None else groups
        mean_label = np.bincount(groups, self.labels) / np.bincount(groups)
        place = np.lexsort([np.bincount(groups, self._hashes + self.labels), mean_label]).argsort()
        count = min(max(_FOLDS, len(place) // HELD_OUT), len(place))
        needed = min(count, round(HELD_OUT * count / len(place)))
        for fold in range(needed if count > 1 else 0):
            yield self._count(place[groups] % count == fold)

    def copy_prior(self, proba: np.ndarray, groups: np.ndarray | None) -> float:
        """How many exact copies the neighbours' answer is worth.

        It is the worth that best predicts each row from its copies in other groups and from
        `proba` (distinct rows, classes), which is NaN for the rows that were not held out.
        """
        sizes = self.counts.sum(axis=1)
        chosen = np.flatnonzero(((sizes > 1) & ~np.isnan(proba[:, 0]))[self.of_row])
        rows, labels = self.of_row[chosen], self.labels[chosen]
        own = chosen if groups is None else groups[chosen] * len(sizes) + rows
        others = sizes[rows] - _frequency(own)
        agreeing = self.counts[rows, labels] - _frequency(own * len(self.of_class) + labels)
        worth = _COPY_PRIORS[:, None]
        likelihood = (agreeing + worth * proba[rows, labels] + 1e-300) / (others + worth)
        # Where copies are too few to say, stay near 1.
        best = (np.log(likelihood).sum(axis=1) - np.log(_COPY_PRIORS) ** 2 / 8).argmax()
        return float(_COPY_PRIORS[best])

    def _key(self, matrix: np.ndarray) -> np.ndarray:
        """One number for each row, which differs wherever rows differ by more than rounding."""
        return np.multiply(matrix, self._projection, order="C").sum(axis=1)

    def _count(self, chosen: np.ndarray | slice) -> np.ndarray:
        rows, classes = len(self.matrix), len(self.of_class)
        pairs = self.of_row[chosen] * classes + self.labels[chosen]
        return np.bincount(pairs, minlength=rows * classes).reshape(rows, classes)


def _frequency(values: np.ndarray) -> np.ndarray:
    """How often each of the values occurs."""
    _, position, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[position]
