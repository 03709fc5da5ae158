"""What holds for every classifier of tables."""

import inspect
import re

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn import config_context
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, check_estimator

from knnlab import (
    KNNClassifier,
    MultiscaleKNNClassifier,
    NaiveBayesClassifier,
    PrototypeClassifier,
    StackedKNNClassifier,
)
from knnlab.errors import InputError

each_kind = pytest.mark.parametrize(
    "kind",
    [
        KNNClassifier,
        MultiscaleKNNClassifier,
        NaiveBayesClassifier,
        PrototypeClassifier,
        StackedKNNClassifier,
    ],
)


@pytest.fixture
def mixed():
    random = np.random.default_rng(0)
    sick = np.arange(90) % 3 == 0
    table = pd.DataFrame(
        {
            "age": random.normal(40 + 30 * sick, 5),
            "visits": pd.array(random.poisson(2 + 4 * sick), dtype="Int64"),
            "ward": np.where(sick, "east", random.choice(["north", "south"], 90)),
            "smokes": pd.array(sick ^ (random.random(90) < 0.1), dtype="boolean"),
            "zone": pd.Categorical(random.integers(3, size=90)),
        }
    )
    return table.mask(random.random(table.shape) < 0.05), np.where(sick, "Mild", "None")


@pytest.mark.parametrize(
    "estimator",
    [
        KNNClassifier(),
        KNNClassifier(1),
        KNNClassifier("auto", column_weights="cv"),
        KNNClassifier("auto", "auto", ties="nearest", weights="distance"),
        MultiscaleKNNClassifier(),
        MultiscaleKNNClassifier("strength", 2, "pooled", k_weights="stacked"),
        NaiveBayesClassifier(),
        PrototypeClassifier(),
        PrototypeClassifier(normalize=False, weighted="select"),
        StackedKNNClassifier(),
    ],
    ids=str,
)
@pytest.mark.filterwarnings("ignore:invalid value encountered in cast")  # its own, on y = inf
def test_scikit_learns_checks_pass(estimator):
    check_estimator(estimator, on_skip=None)
    check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


@each_kind
def test_a_mixed_table_works_in_a_pipeline(kind, mixed):
    dropping = make_column_transformer(("drop", ["zone"]), remainder="passthrough")
    pipeline = make_pipeline(dropping.set_output(transform="pandas"), kind())
    assert cross_val_score(pipeline, *mixed, cv=3, error_score="raise").min() > 0.9


@each_kind
def test_a_frame_an_object_array_and_lists_agree(kind, mixed):
    table, labels = mixed
    expected = kind().fit(table, labels).predict(table)
    assert set(expected) == {"Mild", "None"}
    for same in (table.to_numpy(dtype=object), table.to_numpy(dtype=object).tolist()):
        model = kind(categorical=[4]).fit(same, list(labels))
        assert model.predict(same).tolist() == expected.tolist()


@each_kind
def test_a_sparse_table_agrees_with_a_dense_one(kind):
    X, y = load_iris(return_X_y=True)
    sparse = kind().fit(csr_array(X), y).predict(csr_array(X))
    assert (sparse == kind().fit(X, y).predict(X)).all()


@each_kind
def test_an_empty_column_changes_nothing(kind, mixed):
    table, labels = mixed
    padded = table.assign(blank=np.nan, unsaid=pd.Categorical([None] * len(table)))
    assert (
        kind().fit(padded, labels).predict(padded) == kind().fit(table, labels).predict(table)
    ).all()


@each_kind
def test_a_text_column_that_was_empty_in_training_is_ignored(kind, mixed):
    table, labels = mixed
    model = kind().fit(table.assign(note=None), labels)
    assert (
        model.predict(table.assign(note="late")) == model.predict(table.assign(note=None))
    ).all()


@each_kind
def test_a_rows_answer_does_not_depend_on_the_other_queries(kind, mixed):
    table, labels = mixed
    model = kind().fit(table[:60], labels[:60])
    alone = [model.predict(table[row : row + 1])[0] for row in range(60, 90)]
    assert alone == model.predict(table[60:]).tolist()


@each_kind
def test_bad_labels_are_refused(kind):
    X = np.arange(12.0).reshape(6, 2)
    with pytest.raises(InputError, match="label of row 2"):
        kind().fit(X, ["a", "b", None, "a", "b", "a"])
    with pytest.raises(InputError, match="label of row 2"):
        kind().fit(X, ["a", "b", np.nan, "a", "b", "a"])
    with pytest.raises(InputError, match="6 rows but 5 labels"):
        kind().fit(X, list("ababa"))
    with pytest.raises(InputError, match="mix text and numbers"):
        kind().fit(X, [1, "1"] * 3)


@pytest.mark.parametrize(
    ("labels", "dtype_kind"),
    [
        (pd.Series([2**53, 2**53 + 1], dtype="Int64"), "i"),
        (pd.Series([False, True], dtype="boolean"), "b"),
        (np.array([3, 4], dtype=object), "i"),
        (pd.Series(["a", "b"], dtype="category"), "O"),
        (np.array([1.0, 2.0]), "f"),
    ],
)
def test_predictions_are_the_labels_as_given(labels, dtype_kind):
    predicted = KNNClassifier(1).fit([[0], [1]], labels).predict([[0], [1]])
    assert (predicted.tolist(), predicted.dtype.kind) == (labels.tolist(), dtype_kind)


@each_kind
def test_reordered_columns_are_refused_even_if_numbered(kind):
    X, y = load_iris(return_X_y=True)
    table = pd.DataFrame(X)
    with pytest.raises(InputError, match="another order"):
        kind().fit(table, y).predict(table[[3, 2, 1, 0]])


@pytest.mark.parametrize(
    "model",
    [
        KNNClassifier(scale=None),
        MultiscaleKNNClassifier(scale=None),
        NaiveBayesClassifier(),
        PrototypeClassifier(normalize=False),
        StackedKNNClassifier(),
    ],
    ids=str,
)
def test_a_model_shares_no_memory_with_its_inputs(model):
    X, y = load_iris(return_X_y=True)
    table, labels = X.copy(), y.copy()
    expected = model.fit(table, labels).predict(table)
    assert (table == X).all()
    table[:], labels[:] = 0, 0
    assert (model.predict(X) == expected).all()


def test_settings_can_be_searched(mixed):
    grid = {"n_neighbors": np.array([1, 3]), "column_weights": [None, "spread"]}
    assert (
        GridSearchCV(KNNClassifier(), grid, cv=2, error_score="raise").fit(*mixed).best_score_ > 0.9
    )


@each_kind
@pytest.mark.parametrize(
    "labels",
    [np.linspace(0, 1, 6), [0.5, 1, 0.5, 1, 0.5, 1], pd.Series(np.linspace(0, 1, 6), dtype=object)],
)
def test_continuous_labels_are_refused(kind, labels):
    with pytest.raises(InputError, match="continuous"):
        kind().fit(np.arange(6.0)[:, None], labels)


@pytest.mark.parametrize("bad", [True, np.True_, 2.0, "3", -1])
@pytest.mark.parametrize(
    ("kind", "name"),
    [
        (KNNClassifier, "n_neighbors"),
        (KNNClassifier, "max_left_out"),
        (MultiscaleKNNClassifier, "max_k"),
    ],
)
def test_only_a_whole_number_counts_neighbours_or_rows(kind, name, bad):
    X, y = load_iris(return_X_y=True)
    with pytest.raises(InputError, match=f"{name} cannot be"):
        kind(**{name: bad}).fit(X, y)
    with pytest.raises(InputError, match="n_neighbors cannot be"):
        KNNClassifier().fit(X, y).kneighbors(X, bad)


@pytest.mark.parametrize(
    ("kind", "late_fault"),
    [
        (KNNClassifier, {"n_neighbors": 50}),
        (MultiscaleKNNClassifier, {"max_k": 50}),
        (NaiveBayesClassifier, {"alpha": True}),
        (PrototypeClassifier, {"weighted": "spred"}),
    ],
)
def test_a_fit_that_fails_changes_nothing(kind, late_fault):
    X, y = load_iris(return_X_y=True)
    fitted, unfitted = kind().fit(X, y), kind()
    expected = fitted.predict(X)
    for model in fitted, unfitted:
        with pytest.raises(InputError):
            model.set_params(**late_fault).fit(X[:9, :2], list("xyz") * 3)
    assert fitted.predict(X).tolist() == expected.tolist()
    with pytest.raises(NotFittedError):
        unfitted.predict(X)


@each_kind
@pytest.mark.parametrize("others", [[1, 2], [-np.inf, 2], [np.nan, 2]])
def test_infinity_is_refused_by_name(kind, others):
    with pytest.raises(InputError, match="'age' holds infinity"):
        kind().fit(pd.DataFrame({"age": [np.inf, *others]}), list("aab"))


def test_groups_reach_fit_through_metadata_routing():
    X, y = load_iris(return_X_y=True)
    with config_context(enable_metadata_routing=True):
        model = make_pipeline(KNNClassifier("auto").set_fit_request(groups=True))
        assert model.fit(X, y, groups=y)[-1].choice_.accuracy == 0


@each_kind
def test_every_parameter_and_public_method_is_documented(kind):
    for name in kind().get_params():
        assert re.search(rf"^\s*{name} : .*default=", kind.__doc__, re.MULTILINE), name
    for name in {*vars(kind), "fit", "predict"}:
        if callable(method := inspect.getattr_static(kind, name)) and not name.startswith("_"):
            assert "Parameters\n" in method.__doc__ and "Returns\n" in method.__doc__, name
