import numpy as np
import pandas as pd
import pytest

from knnlab.classifiers import encoding
from knnlab.classifiers.encoding import fit_encoding
from knnlab.classifiers.features import UNSEEN, read_features
from knnlab.errors import InputError


def test_each_column_gets_its_kind():
    table = pd.DataFrame(
        {
            "number": [1, 2, 3],
            "boxed": np.array([1.5, None, 2], dtype=object),
            "word": ["b", None, "a"],
            "truth": [True, True, None],
            "code": pd.Categorical([7, 5, 7], categories=[5, 6, 7]),
        }
    )
    columns, cells = read_features(table)
    assert columns.categories == (None, None, ("a", "b"), (False, True), (5, 7))
    np.testing.assert_array_equal(
        cells, [[1, 1.5, 1, 1, 1], [2, np.nan, np.nan, 1, 0], [3, 2, 0, np.nan, 1]]
    )


@pytest.mark.parametrize("categorical", [["b"], "b", 1, [1], [False, True], np.array([1])])
def test_codes_can_be_declared(categorical):
    columns, _ = read_features(pd.DataFrame({"a": [1, 2], "b": [3, 4]}), categorical)
    assert columns.categories == (None, (3, 4))


def test_numbers_that_numpy_turned_into_text_are_numbers():
    columns, cells = read_features(np.array([["red", 1.5], ["blue", 10], ["red", np.nan]]))
    assert columns.categories == (("blue", "red"), None)
    np.testing.assert_array_equal(cells[:, 1], [1.5, 10, np.nan])


def test_a_masked_value_is_missing():
    _, cells = read_features(np.ma.masked_equal([[1], [-999]], -999))
    np.testing.assert_array_equal(cells, [[1], [np.nan]])


@pytest.mark.parametrize(
    ("trained", "later"),
    [
        (["1", "2", "3+"], [1, 2]),
        (["1", "2", "3+"], [1.0, 2.0]),
        (["1", "1.0"], ["1", "1.0"]),
        (pd.Categorical([1, 2]), ["1", "2"]),
        ([False, True], ["False", "True"]),
        (["False", "True", "unsure"], [False, True]),
    ],
)
def test_a_category_is_known_whichever_type_a_later_file_gives_it(trained, later):
    columns, _ = read_features(pd.DataFrame({"children": trained}))
    assert columns.read(pd.DataFrame({"children": later})).tolist() == [[0], [1]]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([1.5, "about 40", 2], "'age' holds 'about 40'"),
        ([*map(str, range(20)), "n/a"], "'age' holds 'n/a'"),
        ([*map(str, range(20))], "'age' holds numbers as text"),
        ([1.0, np.inf], "'age' holds infinity"),
        (pd.to_datetime(["2020-01-01", "2021-01-01"]), "'age' holds .* where a number"),
    ],
)
def test_a_numeric_column_never_silently_becomes_a_category(cells, message):
    with pytest.raises(InputError, match=message):
        read_features(pd.DataFrame({"age": cells}))


def test_later_rows_are_read_as_the_first_were():
    columns, _ = read_features([["a", 1], ["b", 2]])
    assert columns.read([["z", 3]]).tolist() == [[UNSEEN, 3]]
    with pytest.raises(InputError, match="'x1' holds 'many'"):
        columns.read([["a", "many"]])


def test_an_unknown_categorical_column_is_named():
    with pytest.raises(InputError, match="did you mean 'ward'"):
        read_features(pd.DataFrame({"ward": [1]}), ["wart"])


def test_reading_once_and_indexing_learns_nothing_from_the_test_rows():
    rows = [["b", 1.0], ["b", 3.0], ["c", None], ["a", 100.0], [None, None], ["a", 7.0]]
    columns, cells = read_features(rows)
    own_columns, own_cells = read_features(rows[:3])
    indexed = fit_encoding(columns, cells[:3]).apply(cells[3:])
    alone = fit_encoding(own_columns, own_cells).apply(own_columns.read(rows[3:]))
    assert indexed.tolist() == alone.tolist() == [[0, 0, 100], [1, 0, 2], [0, 0, 7]]


def test_too_many_categories_are_refused_before_memory_runs_out(monkeypatch):
    monkeypatch.setattr(encoding, "MAX_VALUES", 1000)
    with pytest.raises(InputError, match="'name' has 40 categories"):
        fit_encoding(*read_features(pd.DataFrame({"name": [f"p{n}" for n in range(40)]})))
