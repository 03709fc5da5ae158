import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_matrix
from sklearn.datasets import load_wine
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    LeaveOneOut,
    ShuffleSplit,
    StratifiedKFold,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from slow_neighbors import METRICS, make_table, random_splits, slow_split, slow_vote

from knnlab import KNNClassifier, sweep_k
from knnlab.errors import InputError
from knnlab.evaluation.splits import make_splits

X, y = load_wine(return_X_y=True)
X = X + 1e-3 * make_table("normal", *X.shape)  # no distance ties, which scikit-learn leaves open
SCALERS = {"standard": StandardScaler(), "minmax": MinMaxScaler(), None: "passthrough"}


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("scale", SCALERS)
def test_accuracy_is_scikit_learns(metric, scale):
    model = make_pipeline(SCALERS[scale], KNeighborsClassifier(metric=metric))
    grid = {"kneighborsclassifier__n_neighbors": [8, 1, 2]}
    results = GridSearchCV(model, grid, cv=3, return_train_score=True).fit(X, y).cv_results_
    sweep = sweep_k(X, y, [8, 1, 2], 3, metric, scale, train_accuracy=True)
    for side, accuracy in {"test": sweep.accuracy, "train": sweep.train_accuracy}.items():
        np.testing.assert_allclose(accuracy, [results[f"split{i}_{side}_score"] for i in range(3)])


@pytest.mark.parametrize("ties", ["first_label", "nearest"])
def test_ties_can_go_by_table_row_and_are_counted(ties):
    table, labels = make_table("small integers", 90, 2), np.arange(90) * 7 % 11 % 3
    splits = random_splits(90, 3)
    sweep = sweep_k(table, labels, 4, splits, scale=None, ties=ties, distance_ties="row_order")
    for (train, test), correct, tied in zip(splits, sweep.correct, sweep.tied, strict=True):
        votes = [
            slow_vote(labels[rows].tolist(), ties) for rows in slow_split(table, train, test, 4)
        ]
        winners, were_tied = np.transpose(votes)
        assert (correct, tied) == ((winners == labels[test]).sum(), were_tied.sum())


def test_batches_of_votes_do_not_mix_up_splits():
    table, labels = make_table("normal", 9000, 1), np.arange(9000) % 7 % 2
    splits = [(np.arange(40), np.arange(40, end)) for end in (41, 9000, 50, 3000, 8000, 42)]
    one_by_one = [sweep_k(table, labels, cv=[split]).correct[0] for split in splits]
    np.testing.assert_array_equal(sweep_k(table, labels, cv=splits).correct, one_by_one)


@pytest.mark.parametrize("scale", [None, "standard", "pooled"])
def test_every_way_to_ask_for_leave_one_out_agrees(scale):
    table, labels = make_table("tenths", 50, 3), y[::3][:50]
    ways = ["loo", LeaveOneOut(), LeaveOneOut().split(table)]
    first, *others = (sweep_k(table, labels, cv=cv, scale=scale).accuracy for cv in ways)
    assert first.shape == (50, 25)
    for other in others:
        np.testing.assert_array_equal(first, other)


@pytest.mark.parametrize("form", [pd.DataFrame, np.ndarray.tolist, np.asfortranarray, csr_matrix])
def test_any_form_of_table_and_labels_gives_the_same(form):
    names = pd.Series(np.array(["a", "b", "c"])[y], index=np.arange(len(y))[::-1])
    np.testing.assert_array_equal(sweep_k(form(X), names).accuracy, sweep_k(X, y).accuracy)


@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize("metric", METRICS)
def test_a_mixed_table_scores_as_a_classifier_fitted_on_each_training_set(gaps, metric):
    table = pd.DataFrame(X[:, :2]).assign(
        hue=np.array(list("rgb"))[X[:, 4].astype(int) % 3], ash=X[:, 2] > 2.3
    )
    table.columns = table.columns.astype(str)
    if gaps:
        table.iloc[::5, 0], table.iloc[::7, 2] = np.nan, None
    splits = list(ShuffleSplit(3, test_size=0.4, random_state=0).split(table))
    model = KNNClassifier(3, metric)
    expected = [[model.fit(table.iloc[a], y[a]).score(table.iloc[b], y[b])] for a, b in splits]
    np.testing.assert_allclose(sweep_k(table, y, 3, splits, metric).accuracy, expected)


def test_masked_cells_are_missing():
    hidden = np.arange(X.size).reshape(X.shape) % 5 == 0
    masked, gaps = np.ma.array(X, mask=hidden), np.where(hidden, np.nan, X)
    np.testing.assert_array_equal(sweep_k(masked, y).accuracy, sweep_k(gaps, y).accuracy)


def test_a_stratified_splitter_takes_a_list_of_numbers():
    by_splitter = sweep_k(X, y.tolist(), cv=StratifiedKFold(5))
    np.testing.assert_array_equal(by_splitter.accuracy, sweep_k(X, y).accuracy)


def test_masks_lists_and_negative_indices_name_the_same_rows():
    odd = np.arange(len(y)) % 2 == 1
    rows, others = np.flatnonzero(odd), np.flatnonzero(~odd)
    splits = [(odd, ~odd), (rows.tolist(), others.tolist()), (rows - len(y), others)]
    assert len(np.unique(sweep_k(X, y, cv=splits).accuracy, axis=0)) == 1


@pytest.mark.parametrize("cv", [4, "loo", LeaveOneOut(), GroupKFold(3)])
def test_a_group_stays_on_one_side(cv):
    groups = np.arange(len(y)) % 9
    splits = make_splits(cv, y, groups)
    assert not any(set(groups[train]) & set(groups[test]) for train, test in splits)
    assert sweep_k(X, y, cv=cv, groups=groups).tested.tolist() == [len(test) for _, test in splits]


@pytest.mark.parametrize("cv", [KFold(3), ShuffleSplit(2, random_state=0), random_splits(178, 1)])
def test_splits_that_ignore_the_groups_are_refused(cv, recwarn):
    with pytest.raises(InputError, match="one group on both sides"):
        sweep_k(X, y, cv=cv, groups=np.arange(len(y)) % 9)
    assert not recwarn


@pytest.mark.parametrize("seed", range(8))
def test_folds_are_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    labels, count = rng.choice(list("dcba"), 150 + seed, p=[0.5, 0.1, 0.3, 0.1]), 2 + seed % 5
    expected = list(StratifiedKFold(count).split(labels, labels))
    np.testing.assert_equal(make_splits(count, labels), expected)


@pytest.mark.parametrize("form", [csr_matrix, np.asarray, pd.DataFrame])
def test_word_counts_are_not_scaled_unless_that_is_asked_for(form):
    counts = np.random.default_rng(0).poisson(np.linspace(0.01, 0.1, 120), (178, 120))
    default, raw = sweep_k(form(counts), y), sweep_k(counts, y, scale=None)
    np.testing.assert_array_equal(default.correct, raw.correct)
    assert (sweep_k(form(counts), y, scale="standard").correct != raw.correct).any()


def test_a_table_sorted_by_class_scores_as_when_shuffled():
    rng = np.random.default_rng(0)
    table = rng.integers(2, size=(600, 3))
    labels = (rng.random(600) < 0.15 + 0.7 * table[:, 0]).astype(int)
    order = np.argsort(labels)
    shuffled, in_order = (sweep_k(table[rows], labels[rows], cv="loo") for rows in (..., order))
    np.testing.assert_array_equal(in_order.correct, shuffled.correct[order])
    assert in_order.accuracy.mean(axis=0).min() > 0.8


def test_the_default_k_shrinks_to_fit_but_a_given_one_is_refused():
    table, labels = X[:10], np.arange(10) % 2
    assert sweep_k(table, labels).k.tolist() == list(range(1, 9))
    with pytest.raises(InputError, match="k = 9 is more than the 8 training rows"):
        sweep_k(table, labels, k=[1, 9])


def test_a_class_too_small_for_the_folds_is_named():
    with pytest.warns(UserWarning, match="class 'rare' has 2 rows"):
        sweep_k(X[:50], ["usual"] * 48 + ["rare"] * 2)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"X": X[:, 0]}, "Reshape"),
        ({"X": np.where(X > 1000, np.inf, X)}, "column 12 holds NaN or infinity"),
        ({"y": y[1:]}, "178 rows but 177 labels"),
        ({"y": np.where(y, y, np.nan)}, "is missing"),
        ({"y": [None] + ["a"] * 177}, "is missing"),
        ({"y": [np.nan] + ["a"] * 177}, "is missing"),
        ({"y": [1, "1"] * 89}, "mix text and numbers"),
        ({"k": []}, "whole numbers"),
        ({"k": 2.5}, "whole number"),
        ({"k": [0, 1]}, "positive whole number"),
        ({"k": True}, "whole number"),
        ({"y": X[:, 0]}, "continuous"),
        ({"distance_ties": "first"}, "unknown distance_ties"),
        ({"cv": "LOO"}, "a number of folds"),
        ({"cv": 0.3}, "a number of folds"),
        ({"cv": 1}, "from 2"),
        ({"cv": 100}, "largest class has 71 rows"),
        ({"cv": []}, "no splits"),
        ({"cv": [([0, 1], [500])]}, "cannot split 178 rows"),
        ({"cv": GroupKFold()}, "groups"),
        ({"groups": [1, 2]}, "178 rows but 2 groups"),
        ({"groups": y % 2}, "folds"),
        ({"metric": "l7"}, "unknown metric"),
        ({"scale": "zscore"}, "unknown scale"),
        ({"ties": "random"}, "unknown tie rule"),
    ],
)
def test_bad_input_names_the_cause(changes, words):
    with pytest.raises(InputError, match=words):
        sweep_k(**{"X": X, "y": y} | changes)
