"""Choices made within the training rows."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_wine, make_classification
from sklearn.metrics import balanced_accuracy_score, f1_score, log_loss, roc_auc_score
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

from knnlab import KNNClassifier, MultiscaleKNNClassifier, PrototypeClassifier, sweep_k
from knnlab.errors import InputError
from knnlab.neighbors.choice import choose_k

RARE = make_classification(150, 5, weights=[0.85], class_sep=0.7, random_state=0)
METRICS = {
    "accuracy": lambda y, proba: np.mean(y == proba.argmax(axis=1)),
    "balanced_accuracy": lambda y, proba: balanced_accuracy_score(y, proba.argmax(axis=1)),
    "f1": lambda y, proba: f1_score(y, proba.argmax(axis=1)),
    "roc_auc": lambda y, proba: roc_auc_score(y, proba[:, 1]),
    "log_loss": lambda y, proba: -log_loss(y, proba),
}


def patients(visits=6):
    """Each patient's visits are nearly copies, and the labels are random."""
    random = np.random.default_rng(0)
    patient = np.arange(60).repeat(visits)
    X = random.normal(size=(60, 4))[patient] + random.normal(0, 0.01, (len(patient), 4))
    return X, random.integers(2, size=60)[patient], np.char.add("p", patient.astype(str))


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("criterion", METRICS)
def test_each_score_is_that_of_refitting_without_the_group(criterion, weights):
    (X, y), groups = RARE, np.arange(150) % 4
    model = KNNClassifier("auto", scale=None, weights=weights, criterion=criterion)
    choice = model.fit(X, y, groups).choice_
    scores = choice.table.set_index("k")["score"]
    assert (choice.k, choice.score) == (scores.idxmax(), scores.max())
    for k in 3, choice.k:
        peer = KNeighborsClassifier(k, weights=weights)
        proba = cross_val_predict(
            peer, X, y, groups=groups, cv=LeaveOneGroupOut(), method="predict_proba"
        )
        assert scores[k] == pytest.approx(METRICS[criterion](y, proba))


def test_auto_agrees_with_a_leave_one_out_sweep():
    X, y = load_wine(return_X_y=True)
    ours = KNNClassifier("auto", scale=None).fit(X, y).choice_
    swept = choose_k(sweep_k(X, y, cv="loo", scale=None))
    assert (ours.k, ours.close, ours.tie_decided) == (swept.k, swept.close, swept.tie_decided)
    assert_allclose([ours.accuracy, ours.standard_error], [swept.accuracy, swept.standard_error])


def test_the_metric_is_chosen_with_k():
    X, y = load_wine(return_X_y=True)
    model = KNNClassifier("auto", "auto", None).fit(X, y)
    alone = [KNNClassifier("auto", m, None).fit(X, y) for m in ("euclidean", "manhattan", "cosine")]
    best = max(alone, key=lambda each: (each.choice_.score, -each.n_neighbors_))
    assert (model.metric_, model.n_neighbors_) == (best.metric_, best.n_neighbors_)
    assert model.metric_ != "euclidean"
    assert_allclose(model.kneighbors(X), best.kneighbors(X))


def test_k_goes_past_25_only_from_the_edge():
    random = np.random.default_rng(0)
    y = np.arange(600) % 2
    X = random.normal(0.3 * y[:, None], size=(600, 8))
    assert KNNClassifier("auto", criterion="log_loss").fit(X, y).n_neighbors_ > 25
    assert len(KNNClassifier("auto").fit(X + 9 * y[:, None], y).choice_.table) == 25


def test_class_weights_drive_the_choice():
    weighted = KNNClassifier("auto", class_weight="balanced").fit(*RARE).choice_
    named = KNNClassifier("auto", class_weight="balanced", criterion="balanced_accuracy")
    assert_allclose(weighted.table["score"], named.fit(*RARE).choice_.table["score"])


def test_f1_is_the_rare_class_unless_another_is_named():
    def score(y, **settings):
        return KNNClassifier("auto", criterion="f1", **settings).fit(RARE[0], y).choice_.score

    y = RARE[1]
    assert score(y) == score(y, pos_label=1) < score(y, pos_label=0)
    assert score(1 - y) == score(1 - y, pos_label=0)


def test_a_sample_of_left_out_rows_does_not_depend_on_their_order():
    X, y = make_classification(600, 5, weights=[0.98], flip_y=0, random_state=0)
    order = np.random.default_rng(0).permutation(600)
    model = KNNClassifier("auto", scale=None, max_left_out=100)
    choice = model.fit(X, y).choice_
    assert choice.predictions == 98 + y.sum()
    assert choice == model.fit(X[order], y[order]).choice_


def test_a_patient_cannot_vouch_for_their_own_visits():
    X, y, groups = patients()
    assert KNNClassifier("auto").fit(X, y).choice_.accuracy == 1
    assert KNNClassifier("auto").fit(X, y, groups).choice_.accuracy < 0.7
    assert MultiscaleKNNClassifier().fit(X, y).loo_error_.min() == 0
    assert MultiscaleKNNClassifier(max_k="all").fit(X, y, groups).loo_error_.min() > 0.3


def test_feature_weights_are_cross_validated_by_group():
    X, y, groups = patients()
    X = np.column_stack([X, np.random.default_rng(1).normal(3 * y)])
    model = KNNClassifier(1, column_weights="select")
    assert model.fit(X, y).column_weights_.sum() > 2  # the features that tell patients apart
    assert model.fit(X, y, groups).column_weights_.sum() <= 2


@pytest.mark.parametrize("criterion", ["f1", "roc_auc", "log_loss"])
def test_multiscale_weighs_each_k_by_the_criterion(criterion):
    weights = MultiscaleKNNClassifier(criterion=criterion).fit(*RARE).weights_
    table = KNNClassifier("auto", criterion=criterion).fit(*RARE).choice_.table[: len(weights)]
    assert weights.argmax() == table["score"].argmax()
    assert weights.sum() == pytest.approx(1)


@pytest.mark.parametrize("kind", [KNNClassifier, MultiscaleKNNClassifier, PrototypeClassifier])
@pytest.mark.parametrize(
    ("settings", "groups", "message"),
    [
        ({"criterion": "roc-auc"}, None, "did you mean 'roc_auc'"),
        ({"pos_label": 2}, None, "pos_label names no class 2"),
        ({}, [1, 2], "150 rows but 2 groups"),
        ({}, ["a"] * 150, "one group"),
        ({}, [None, *range(149)], "group of row 0"),
    ],
)
def test_bad_criteria_and_groups_are_named(kind, settings, groups, message):
    with pytest.raises(InputError, match=message):
        kind(**settings).fit(*RARE, groups)
