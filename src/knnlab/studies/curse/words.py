"""k-NN against Bernoulli Naive Bayes on simulated documents, where each word is a faint clue."""

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.naive_bayes import BernoulliNB

from knnlab.studies.noise import UNCHECKED, Model, Trial, knn, majority

VOCABULARIES = (10, 30, 100, 300, 1000)
DOCUMENTS = 300  # to train on, and as many again to test
_RATES = (0.02, 0.2)  # the range of how often a word appears
_LEAN = 0.25  # the spread of the log-ratio by which a word leans to one class


def _bernoulli(trial: Trial) -> np.ndarray:
    return BernoulliNB(binarize=None).fit(trial.train, trial.labels).predict(trial.test)


_MODELS: dict[str, Model] = {"knn": knn, "naive_bayes": _bernoulli, "majority": majority}


@config_context(**UNCHECKED)
def word_scores(repeats: int, seed: int) -> pd.DataFrame:
    """Columns: split, added (words), model, accuracy. Each split is a new corpus."""
    labels = np.arange(DOCUMENTS) % 2
    scores = []
    for repeat in range(repeats):
        rng = np.random.default_rng([seed, repeat])
        rate = rng.uniform(*_RATES, max(VOCABULARIES))
        lean = np.exp(rng.normal(0, _LEAN, len(rate)) / 2)
        chances = np.array([rate * lean, rate / lean])[labels]
        train, test = (rng.random((2, *chances.shape)) < chances).astype(float)
        for words in VOCABULARIES:
            trial = Trial(train, labels, test, seed).keep(slice(words))
            scores += [
                (repeat, words, name, (model(trial) == labels).mean())
                for name, model in _MODELS.items()
            ]
    return pd.DataFrame(scores, columns=["split", "added", "model", "accuracy"])
