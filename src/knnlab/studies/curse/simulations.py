"""The curse on simulated data: points in the unit ball, and documents of binary words."""

import numpy as np
import pandas as pd
from scipy.special import gammaln
from sklearn import config_context
from sklearn.naive_bayes import BernoulliNB

from knnlab.geometry import shell_fraction
from knnlab.results.store import Tables
from knnlab.studies.noise import UNCHECKED, Trial, knn, majority

DIMENSIONS = np.array([1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 300, 500, 1000])
POINTS = 100
CLOUDS = 30
THICKNESSES = (0.1, 0.01)

VOCABULARIES = (10, 30, 100, 300, 1000)
DOCUMENTS = 300  # to train on, and as many again to test
_RATES = (0.02, 0.2)  # the range of how often a word appears
_LEAN = 0.25  # the spread of the log-ratio by which a word leans to one class


def sample_radii(rng: np.random.Generator) -> np.ndarray:
    """Distances from the centre: (clouds, points, dimensions).

    The first d coordinates of a uniform point on the sphere in d + 2 dimensions are uniform in
    the ball. Drawing them so, and not from the law of the radius, lets the sample test that law.
    """
    squares = np.square(rng.standard_normal((CLOUDS, POINTS, DIMENSIONS.max() + 2))).cumsum(axis=2)
    return np.sqrt(squares[..., DIMENSIONS - 1] / squares[..., DIMENSIONS + 1])


def expected_ratio(dimensions: np.ndarray, points: int) -> np.ndarray:
    """The mean of nearest / farthest from the centre; its d-th power is Beta(1, points - 1).

    >>> expected_ratio(np.array([1]), points=4).round(2)
    array([0.25])
    """
    power = 1 / dimensions
    return np.exp(gammaln(1 + power) + gammaln(points) - gammaln(points + power))


def _beside_formula(samples: np.ndarray, formula: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "dimensions": DIMENSIONS,
            "points": POINTS,
            "sampled": samples.mean(axis=0),
            "sampled_se": samples.std(axis=0, ddof=1) / np.sqrt(CLOUDS),
            "formula": formula,
        }
    )


def ball_tables(seed: int) -> Tables:
    """Nearest / farthest and the share in an outer shell, sampled and by their formulas."""
    radii = sample_radii(np.random.default_rng(seed))
    ratios = radii.min(axis=1) / radii.max(axis=1)
    shells = [
        _beside_formula(
            (radii > 1 - thickness).mean(axis=1), shell_fraction(DIMENSIONS, thickness)
        ).assign(thickness=thickness)
        for thickness in THICKNESSES
    ]
    return {
        "concentration": _beside_formula(ratios, expected_ratio(DIMENSIONS, POINTS)),
        "shells": pd.concat(shells, ignore_index=True),
    }


@config_context(**UNCHECKED)
def word_scores(repeats: int, seed: int) -> pd.DataFrame:
    """k-NN against Naive Bayes where each word is a faint clue. Each split is a new corpus.

    Columns: split, added (words), model, accuracy.
    """
    models = {"knn": knn, "naive_bayes": _bernoulli, "majority": majority}
    labels, scores = np.arange(DOCUMENTS) % 2, []
    for repeat in range(repeats):
        rng = np.random.default_rng([seed, repeat])
        rate = rng.uniform(*_RATES, max(VOCABULARIES))
        lean = np.exp(rng.normal(0, _LEAN, len(rate)) / 2)
        chances = np.array([rate * lean, rate / lean])[labels]
        train, test = (rng.random((2, *chances.shape)) < chances).astype(float)
        for words in VOCABULARIES:
            trial = Trial(train, labels, test, seed).keep(slice(words))
            for name, model in models.items():
                scores.append((repeat, words, name, (model(trial) == labels).mean()))
    return pd.DataFrame(scores, columns=["split", "added", "model", "accuracy"])


def _bernoulli(trial: Trial) -> np.ndarray:
    return BernoulliNB(binarize=None).fit(trial.train, trial.labels).predict(trial.test)
