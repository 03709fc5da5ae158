from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from section_kits import BY_HAND, ODD_LABEL, clinic, section, work_through

from knnlab.errors import InputError
from knnlab.io.labelled import LabelledTable
from knnlab.studies.sections.settings import SectionSettings
from knnlab.studies.sections.study import work_by_hand
from knnlab.studies.sections.ties import knn_extremes

OWN = {"dataset": "clinic", "positive": ODD_LABEL, "seed": 0}


@pytest.mark.parametrize(
    ("name", "raw", "scaled", "chosen", "inside_folds", "confusions"),
    [
        (
            *("A1", 153, 162, ("euclidean", 20), ("euclidean", 24)),
            [(107, 0, 6, 58), (105, 2, 8, 56), (99, 8, 5, 59)],
        ),
        (
            *("B1", 159, 169, ("manhattan", 11), ("manhattan", 11)),
            [(106, 1, 2, 62), (104, 3, 3, 61), (103, 4, 5, 59)],
        ),
    ],
)
def test_the_build_gives_the_courses_values(
    results, name, raw, scaled, chosen, inside_folds, confusions
):
    metrics = results.read_metrics(f"section_{name}")
    assert metrics == section(name).metrics
    assert metrics["accuracy_raw"] == pytest.approx(raw / 171, abs=1e-6)
    assert metrics["accuracy_scaled"] == pytest.approx(scaled / 171, abs=1e-6)
    assert (metrics["best_metric"], metrics["best_k"]) == chosen
    stricter = metrics["scaled_inside_folds"]
    assert (stricter["best_metric"], stricter["best_k"]) == inside_folds
    for model, (tn, fp, fn, tp) in zip(["knn", "naive_bayes", "tree"], confusions, strict=True):
        scores = metrics["models"][model]
        assert [scores[count] for count in ("tn", "fp", "fn", "tp")] == [tn, fp, fn, tp]
        assert [scores["accuracy"], scores["precision"], scores["recall"]] == pytest.approx(
            [(tn + tp) / 171, tp / (tp + fp), tp / (tp + fn)], abs=1e-6
        )


def test_no_group_is_on_both_sides_of_the_split_or_of_a_fold():
    built = section("grouped")
    rows = built.tables["rows"]
    groups = built.table.groups.to_numpy()[rows["row"]]
    assert (rows["fold"].groupby(groups).nunique() == 1).all()
    assert set(rows["fold"]) == set(range(-1, 5))


def test_a_tables_own_test_rows_are_kept():
    rows = section("fixed").tables["rows"]
    assert rows.loc[rows["fold"] == -1, "row"].tolist() == list(range(100, 150))


def test_nothing_is_learnt_from_test_rows():
    is_test = pd.Series(np.arange(150) >= 100, name="split")
    table = clinic(is_test=is_test)
    table.features.loc[is_test, "dose"] *= 100
    moved = work_through("moved", table, section("fixed").settings.model_dump())
    for name in ("columns", "choice_of_k"):
        pd.testing.assert_frame_equal(moved.tables[name], section("fixed").tables[name])


def test_staff_are_warned_where_ties_let_any_answer_pass(caplog):
    table = LabelledTable(
        pd.DataFrame({"x": [0.0, 0, 1, 1] * 10}), pd.Series(list("ab") * 20, name="class")
    )
    wanted = {"dataset": "coarse", "positive": "a", "seed": 0, "max_k": 3}
    (note,) = work_through("C1", table, wanted).metrics["notes"]
    assert "any 5-NN accuracy from 0.00 to 1.00" in note and note in caplog.text
    assert section("A1").metrics["notes"] == []


def smallest(values):
    labels = pd.Series(["a", "b"] * 8, name="class")
    return LabelledTable(pd.DataFrame({"x": values}, dtype=float), labels)


def test_the_range_of_k_shrinks_to_fit_and_a_stated_one_is_refused():
    table, wanted = smallest(range(16)), OWN | {"positive": "a"}
    assert work_through("small", table, wanted).metrics["max_k"] == 8
    with pytest.raises(InputError, match=r"max_k is 9, .* 8 training rows"):
        work_through("small", table, wanted | {"max_k": 9})


def test_columns_that_never_vary_are_refused():
    with pytest.raises(InputError, match="no chosen column varies"):
        work_through("flat", smallest([1] * 16), OWN | {"positive": "a"})


def test_precision_is_undefined_when_no_positive_is_predicted():
    random = np.random.default_rng(0)
    labels = pd.Series(["rare"] * 8 + ["common"] * 292, name="class")
    table = LabelledTable(pd.DataFrame({"x": random.normal(size=300)}), labels)
    knn = work_through("rare", table, OWN | {"positive": "rare"}).metrics["models"]["knn"]
    assert (knn["tp"], knn["fp"], knn["precision"], knn["recall"]) == (0, 0, None, 0)


def test_a_section_works_its_own_table_by_hand():
    by_hand = section("own").metrics["by_hand"]
    assert by_hand["unsmoothed"]["products"] == {"=wait": "0", "go": "1/24", "stay": "1/12"}
    assert by_hand["smoothed"]["products"] == {"=wait": "1/50", "go": "1/24", "stay": "1/16"}
    assert (by_hand["empty_term"], by_hand["empty_class"]) == ("wind = 2", "=wait")


@pytest.mark.parametrize(
    ("rows", "empty_term", "posterior"),
    [
        ([["a", "x", "p"], ["b", "y", "q"]], "one = a", np.nan),  # every product is 0
        ([["a", "y", "p"], ["a", "y", "q"]], None, 0.5),
    ],
)
def test_a_tie_by_hand_has_no_winner(rows, empty_term, posterior):
    table = {"columns": ["one", "two", "class"], "rows": rows, "query": ["a", "y"]}
    _, by_hand = work_by_hand(SectionSettings(**OWN, by_hand=table))
    assert by_hand["empty_term"] == empty_term and by_hand["unsmoothed"]["prediction"] is None
    assert by_hand["unsmoothed"]["posterior"] == pytest.approx(posterior, nan_ok=True)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"query": ["rian", 2]}, "did you mean 'rain'"),
        ({"query": ["rain"]}, "the query needs 2 values"),
        ({"rows": [["sun", 1, "go"], ["sun", "stay"]]}, "row 2 needs 3 values"),
        ({"rows": [["rain", 2, "go"]]}, "needs 2 to 4 classes"),
        ({"columns": ["sky", "sky", "trip"]}, "each once"),
    ],
)
def test_a_table_that_cannot_be_worked_by_hand_is_refused(change, words):
    with pytest.raises(ValueError, match=words):
        SectionSettings(**OWN, by_hand=BY_HAND | change)


def test_selection_never_cuts_between_equal_columns():
    random = np.random.default_rng(0)
    labels = pd.Series(["a", "b"] * 30, name="class")
    column = random.normal(labels == "a", 0.5)
    table = LabelledTable(pd.DataFrame({f"x{n}": column * n for n in range(1, 13)}), labels)
    assert work_through("copies", table, OWN | {"positive": "a"}).metrics["selected_columns"] == 12


@given(
    st.lists(st.tuples(st.integers(-2, 2), st.integers(0, 1)), min_size=1, max_size=5),
    st.sampled_from(["euclidean", "manhattan"]),
)
def test_the_predictions_that_ties_allow_are_those_of_some_order_of_the_rows(rows, metric):
    X = np.array([[x] for x, _ in rows] + [[0]], dtype=float)
    y = np.array([label for _, label in rows] + [0])
    ks = np.arange(1, len(rows) + 1)
    predictions = [
        2 * np.cumsum([label for _, label in sorted(order, key=lambda row: abs(row[0]))]) > ks
        for order in permutations(rows)
    ]
    low, high = knn_extremes(X, y, (ks - 1, np.array([len(rows)])), len(rows), metric)
    assert low.ravel().tolist() == np.min(predictions, axis=0).tolist()
    assert high.ravel().tolist() == np.max(predictions, axis=0).tolist()
