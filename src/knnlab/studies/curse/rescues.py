"""Ways to save k-NN from noise columns. A `Trial` shows them no test row's class."""

from dataclasses import replace
from functools import partial

import numpy as np
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectFdr

from knnlab.classifiers.stacked.model import StackedKNNClassifier
from knnlab.studies.activity import COMPONENTS
from knnlab.studies.noise import Model, Trial, knn


def selected(trial: Trial) -> np.ndarray:
    """Keep the columns that pass an F-test at a 5% false discovery rate, or all if none does."""
    trial = trial.keep(np.ptp(trial.train, axis=0) > 0)  # the test is undefined on a constant
    passed = SelectFdr().fit(trial.train, trial.labels).get_support()
    return knn(trial.keep(passed) if passed.any() else trial)


def projected(trial: Trial) -> np.ndarray:
    components = min(COMPONENTS, *trial.train.shape)
    pca = PCA(components, svd_solver="randomized", random_state=trial.seed).fit(trial.train)
    return knn(replace(trial, train=pca.transform(trial.train), test=pca.transform(trial.test)))


def stacked(trial: Trial) -> np.ndarray:
    return StackedKNNClassifier().fit(trial.train, trial.labels).predict(trial.test)


RESCUES: dict[str, Model] = {
    "selection": selected,
    "pca": projected,
    "cosine": partial(knn, metric="cosine"),
    "spread_weights": partial(knn, weighting="spread"),
    "cv_weights": partial(knn, weighting="cv"),
}
# One fit takes longer than all of the above, so it gets a few splits, at the most noise.
SLOW_RESCUES: dict[str, Model] = {"stacked_knn": stacked}
