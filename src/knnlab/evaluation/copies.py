"""Rows with equal features: copies of one record, or different records that happen to agree?"""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.special import pdtrc

_RARE = 0.5  # a row that expects fewer equal rows than this should have none
_LEVEL = 0.001
_EXCESS = 2  # times what chance gives; related features alone can explain less
_USUAL_VALUE = 0.75  # of the rows; too few differ from such a value to go by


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
    if equal rows mostly differ in class, or if rows that are nearly equal are as common.

    >>> values = np.random.default_rng(0).normal(size=(50, 3))[[*range(50), 0, 1]]
    >>> labels = np.zeros(52, dtype=int)
    >>> [int(find_copies(v, number_patterns(v), labels).sum()) for v in (values, np.sign(values))]
    [4, 0]
    """
    rows = len(values)
    is_repeated = _equals(patterns) > 0
    if not is_repeated.any():
        return is_repeated
    codes = np.array([np.unique(column, return_inverse=True)[1] for column in values.T])
    expected = np.full(rows, rows - 1.0)
    for column, weight in zip(codes, np.broadcast_to(parts, values.shape).T, strict=True):
        expected *= (_equals(column) / (rows - 1)) ** weight
    has_equal, is_rare = -np.expm1(-expected), expected < _RARE
    is_copy = is_repeated & is_rare
    found, by_chance = is_copy.sum(), has_equal[is_rare].sum()
    is_mixed = np.bincount(np.unique([patterns, labels], axis=1)[0])[patterns] > 1
    are_copies = (
        has_equal.mean() < 0.5
        and found > _EXCESS * by_chance
        and pdtrc(found // 2 - 1, by_chance / 2) < _LEVEL  # equal rows come in pairs
        and is_mixed[is_copy].mean() < 0.5
        and found > _EXCESS * _explained_by_near_misses(codes, is_rare)
    )
    return is_copy & are_copies


def _explained_by_near_misses(codes: np.ndarray, chosen: np.ndarray) -> float:
    """How many `chosen` rows should have an equal, given the rows that differ in one feature.

    Related features make equal rows likelier, but near misses too, which copying does not.
    `codes` numbers each feature's values, (features, rows).
    """
    # Sums of random multiples, which wrap around, stand for whole rows.
    terms = codes * np.random.default_rng(0).integers(2**62, size=(len(codes), 1))
    keys = terms.sum(axis=0)
    equal, explained = _equals(keys), []
    for column, term in zip(codes, terms, strict=True):
        share = _equals(column) / len(column)
        odds = np.where(share < _USUAL_VALUE, share / (1 - share), 0)
        explained.append(-np.expm1((equal - _equals(keys - term)) * odds)[chosen].sum())
    return max(explained)


def _equals(keys: np.ndarray) -> np.ndarray:
    """How many of the other keys equal each."""
    _, position, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return counts[position] - 1


def join_groups(groups: np.ndarray, patterns: np.ndarray, is_copy: np.ndarray) -> np.ndarray:
    """Each row's group, once the groups that share a copied row are one.

    >>> join_groups(np.arange(4), np.array([0, 1, 0, 2]), np.array([1, 0, 1, 0]) > 0).tolist()
    [0, 1, 0, 2]
    """
    rows = len(groups)
    links = (np.ones(is_copy.sum()), (groups[is_copy], rows + patterns[is_copy]))
    return connected_components(coo_array(links, (2 * rows, 2 * rows)), directed=False)[1][groups]
