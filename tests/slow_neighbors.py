"""The neighbour rule written out slowly, with none of the engine's code, and tables to try."""

from collections import Counter
from fractions import Fraction

import numpy as np
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

METRICS = ["euclidean", "manhattan", "cosine"]


def slow_distances(train, queries, metric, weights=None):
    total = aa = bb = 0.0
    for column in range(train.shape[1]):
        a, b = queries[:, column, None], train[:, column]
        w = 1.0 if weights is None else weights[column]
        if metric == "cosine":
            total, aa, bb = total + w * (a * b), aa + w * (a * a), bb + w * (b * b)
        else:
            total = total + w * ((a - b) ** 2 if metric == "euclidean" else abs(a - b))
    if metric != "cosine":
        return total
    lengths = np.sqrt(aa) * np.sqrt(bb)
    return 1 - np.divide(total, lengths, out=np.zeros_like(total), where=lengths > 0)


def slow_nearest(train, queries, k, metric="euclidean", weights=None):
    distances = slow_distances(train, train if queries is None else queries, metric, weights)
    if queries is None:
        np.fill_diagonal(distances, np.inf)
    return np.argsort(distances, axis=1, kind="stable")[:, :k]


def slow_scaled(X, train, scale):
    if scale is None:
        return X
    rows = X[train]
    low, high = rows.min(axis=0), rows.max(axis=0)
    center, spread = (low, high - low) if scale == "minmax" else (rows.mean(0), rows.std(0))
    return (X - np.where(low == high, low, center)) / np.where(low == high, 1, spread)


def slow_split(X, train, test, k, metric="euclidean", scale=None, weights=None):
    scaled, rows = slow_scaled(X, train, scale), np.sort(train)
    return rows[slow_nearest(scaled[rows], scaled[test], k, metric, weights)]


def slow_vote(labels, ties):
    """The winner among one query's neighbours, and whether it was tied."""
    counts = Counter(labels)
    leaders = [label for label, count in counts.items() if count == max(counts.values())]
    return (leaders[0] if ties == "nearest" else min(leaders)), len(leaders) > 1


KINDS = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "small integers": lambda rng, shape: rng.integers(0, 4, shape),
    "tenths": lambda rng, shape: rng.integers(0, 30, shape) / 10,
    "sparse": lambda rng, shape: rng.random(shape) < 0.03,
    "sparse counts": lambda rng, shape: rng.poisson(0.04, shape) * rng.integers(-2, 9, shape),
    "few distinct rows": lambda rng, shape: rng.normal(size=shape)[rng.integers(0, 3, shape[0])],
    "huge offset": lambda rng, shape: 1.7e9 + rng.integers(0, 50, shape),
    "far clusters": lambda rng, shape: (
        rng.normal(size=shape) + 1e9 * rng.integers(0, 2, (shape[0], 1))
    ),
    "heavy tails": lambda rng, shape: rng.standard_cauchy(shape) ** 3,
    "mixed units": lambda rng, shape: (
        rng.normal(size=shape) * 10.0 ** rng.integers(-30, 30, shape[1])
    ),
    "mixed sizes": lambda rng, shape: (
        rng.normal(size=shape) * 10.0 ** rng.integers(-15, 15, (shape[0], 1))
    ),
    "near ties": lambda rng, shape: rng.integers(0, 3, shape) + 1e-9 * rng.normal(size=shape),
    "parallel": lambda rng, shape: rng.integers(0, 9, (shape[0], 1)) * rng.normal(size=shape[1]),
    "constant columns": lambda rng, shape: np.where(
        np.arange(shape[1]) % 2, 0.1, rng.normal(size=shape)
    ),
}


def make_table(kind, rows, columns, seed=0):
    return KINDS[kind](np.random.default_rng(seed), (rows, columns)).astype(float)


def tables(rows=(5, 40, 130, 400), columns=(1, 2, 5, 17, 130)):
    return st.builds(
        make_table,
        st.sampled_from(list(KINDS)),
        st.sampled_from(rows),
        st.sampled_from(columns),
        st.integers(0, 10**6),
    )


def examples(count):
    """Settings for a property test whose examples may all share one choice of tier."""
    allowed = [HealthCheck.too_slow, HealthCheck.function_scoped_fixture]
    return settings(max_examples=count, suppress_health_check=allowed)


def random_splits(rows, count, share=0.67, seed=0):
    rng = np.random.default_rng(seed)
    return [tuple(np.split(rng.permutation(rows), [int(share * rows)])) for _ in range(count)]


def slow_votes(distances, labels, classes, k, share=True, weights=None):
    """One query's votes for each class, as fractions, from its distance to every training row."""
    order = sorted(range(len(labels)), key=lambda row: (distances[row], row))
    kth = distances[order[k - 1]]
    nearer = [row for row in order if distances[row] < kth] if share else order[:k]
    tied = [row for row in order if distances[row] == kth] if share else []
    votes = [Fraction(0)] * classes
    for row in nearer + tied:
        vote = Fraction(1) if row in nearer else Fraction(k - len(nearer), len(tied))
        votes[labels[row]] += vote * (1 if weights is None else Fraction(weights[row]))
    return votes


def slow_winner(distances, labels, classes, k, ties="first_label", share=True):
    """The winner of `slow_votes`, and whether it was tied."""
    votes = slow_votes(distances, labels, classes, k, share)
    leaders = [label for label, count in enumerate(votes) if count == max(votes)]

    def closest(label):
        return min((distances[row], 0 if share else row) for row in np.flatnonzero(labels == label))

    return (min(leaders, key=closest) if ties == "nearest" else leaders[0]), len(leaders) > 1
