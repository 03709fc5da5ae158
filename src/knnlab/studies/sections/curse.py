"""Steps 6 and 7: noise columns break k-NN, and two methods try to rescue it."""

from dataclasses import replace

import numpy as np
from scipy.linalg import eigh
from scipy.spatial.distance import cdist
from sklearn.naive_bayes import GaussianNB

from knnlab.geometry import shell_fraction
from knnlab.studies.activity import (
    COMPONENTS,
    NOISE_COLUMNS,
    NOISE_ROWS,
    SELECTED_COLUMNS,
    SHELL_THICKNESS,
)
from knnlab.studies.sections.records import UnderNoise
from knnlab.studies.sections.split import Problem
from knnlab.studies.sections.steps import first_accuracy, standardize

_EQUAL_SCORES = 1e-8  # squared correlations this close may be ranked either way by rounding


def rows_under_noise(problem: Problem) -> list[np.ndarray]:
    """The training and the test rows of step 6, drawn as the notebook draws them."""
    return [
        rows[np.random.RandomState(problem.seed).permutation(len(rows))[:most]]
        for rows, most in zip((problem.train, problem.test), NOISE_ROWS, strict=True)
    ]


def noisy_problems(problem: Problem) -> dict[int, Problem]:
    """The standardised slice with each number of noise columns appended."""
    train, test = rows_under_noise(problem)
    rows = np.concatenate([train, test])
    scaled = standardize(problem.X, problem.train)[rows]
    first, second = np.split(np.arange(len(rows)), [len(train)])
    clean = replace(problem, y=problem.y[rows], train=first, test=second, folds=[])
    noise = np.random.RandomState(problem.seed).normal(size=len(rows) * max(NOISE_COLUMNS))
    return {
        count: replace(clean, X=np.hstack([scaled, np.resize(noise, (len(rows), count))]))
        for count in NOISE_COLUMNS
    }


def measure_noise(noisy: Problem) -> UnderNoise:
    """Test accuracy, the mean ratio of nearest to farthest distance, and the shell's volume."""
    train, test = noisy.X[noisy.train], noisy.X[noisy.test]
    distances = cdist(test, train)
    nearest, farthest = distances.min(axis=1), distances.max(axis=1)
    return UnderNoise(
        knn=first_accuracy(noisy, noisy.X),
        naive_bayes=GaussianNB().fit(train, noisy.y[noisy.train]).score(test, noisy.y[noisy.test]),
        distance_ratio=np.mean(nearest / np.where(farthest > 0, farthest, 1)),
        shell_fraction=float(shell_fraction(noisy.X.shape[1], SHELL_THICKNESS)),
    )


def columns_to_select(noisy: Problem, features: int) -> int:
    """How many columns students keep: more than usual if the cut would fall between equals."""
    scores = np.sort(_class_correlations(noisy))[::-1]
    count = min(features, SELECTED_COLUMNS)
    return count + int(np.argmax(-np.diff(scores[count - 1 :]) > _EQUAL_SCORES))


def rescued(noisy: Problem, selected: int) -> dict[str, np.ndarray]:
    """All rows as each rescue leaves them: what `SelectKBest` and `PCA` give, up to a rotation."""
    best = np.argsort(_class_correlations(noisy), kind="stable")[-selected:]
    centered = noisy.X - noisy.X[noisy.train].mean(axis=0)
    train = centered[noisy.train]
    # The rows' products give the same axes as the columns', and there are at most 1,400 rows.
    _, loadings = eigh(train @ train.T, subset_by_index=[len(train) - COMPONENTS, len(train) - 1])
    axes = train.T @ loadings
    return {"selection": noisy.X[:, best], "pca": centered @ (axes / np.linalg.norm(axes, axis=0))}


def _class_correlations(problem: Problem) -> np.ndarray:
    """Each column's squared correlation with the class, which ranks them as the F-test does."""
    X, y = problem.X[problem.train], problem.y[problem.train]
    X, y, varies = X - X.mean(axis=0), y - y.mean(), np.ptp(X, axis=0) > 0
    spreads = (X**2).sum(axis=0) * (y @ y or 1)
    return np.where(varies, (y @ X) ** 2, 0) / np.where(varies, spreads, 1)
