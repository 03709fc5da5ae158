"""Rows with equal features: copies of one record, or different records that happen to agree?"""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.special import pdtrc

_RARE = 0.5  # a row that expects fewer equal rows than this should have none
_LEVEL = 0.001
_EXCESS = 2  # times what chance gives; related features alone can explain less


def number_patterns(values: np.ndarray) -> np.ndarray:
    """A number for each row, which equal rows share. It does not depend on the rows' order.

    >>> number_patterns(np.array([[2.0, np.nan], [1.0, 0.0], [2.0, np.nan]])).tolist()
    [1, 0, 1]
    """
    # Equal rows must have equal bytes, which -0.0 and the many NaNs would spoil.
    tidy = np.where(np.isnan(values), np.inf, values + 0.0).astype(">f8", order="C")
    return np.unique(tidy.view(f"V{tidy.strides[0]}").ravel(), return_inverse=True)[1]


def find_copies(
    values: np.ndarray, patterns: np.ndarray, labels: np.ndarray, parts: np.ndarray | float = 1
) -> np.ndarray:
    """Which rows equal another row by more than coincidence.

    Chance is judged as if the features were unrelated. `parts` says how many features each value
    counts as, such as the words of a text. Nothing is a copy if most rows expect an equal anyway,
    or if equal rows mostly differ in class, as records of different things do.

    >>> values = np.random.default_rng(0).normal(size=(50, 3))[[*range(50), 0, 1]]
    >>> labels = np.zeros(52, dtype=int)
    >>> [int(find_copies(v, number_patterns(v), labels).sum()) for v in (values, np.sign(values))]
    [4, 0]
    """
    rows = len(values)
    is_repeated = np.bincount(patterns)[patterns] > 1
    if not is_repeated.any():
        return is_repeated
    expected = np.full(rows, rows - 1.0)
    for column, weight in zip(values.T, np.broadcast_to(parts, values.shape).T, strict=True):
        _, position, counts = np.unique(column, return_inverse=True, return_counts=True)
        expected *= ((counts[position] - 1) / (rows - 1)) ** weight
    has_equal, is_rare = -np.expm1(-expected), expected < _RARE
    is_copy = is_repeated & is_rare
    found, by_chance = is_copy.sum(), has_equal[is_rare].sum()
    is_mixed = np.bincount(np.unique([patterns, labels], axis=1)[0])[patterns] > 1
    are_copies = (
        has_equal.mean() < 0.5
        and found > _EXCESS * by_chance
        and pdtrc(found // 2 - 1, by_chance / 2) < _LEVEL  # equal rows come in pairs
        and is_mixed[is_copy].mean() < 0.5
    )
    return is_copy & are_copies


def join_groups(groups: np.ndarray, patterns: np.ndarray, is_copy: np.ndarray) -> np.ndarray:
    """Each row's group, once the groups that share a copied row are one.

    >>> join_groups(np.arange(4), np.array([0, 1, 0, 2]), np.array([1, 0, 1, 0]) > 0).tolist()
    [0, 1, 0, 2]
    """
    rows = len(groups)
    links = (np.ones(is_copy.sum()), (groups[is_copy], rows + patterns[is_copy]))
    return connected_components(coo_array(links, (2 * rows, 2 * rows)), directed=False)[1][groups]
