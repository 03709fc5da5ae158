import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from knnlab.io.bundled import BUNDLED, load_bundled
from knnlab.results.spreadsheet import read_csv, to_csv
from knnlab.results.store import Store

awkward_text = st.text("=+-@'\",\n 01aé", min_size=1, max_size=4) | st.sampled_from(["None", "NA"])


@given(st.lists(awkward_text, min_size=1, max_size=6), awkward_text)
def test_text_comes_back_as_it_was_written(tmp_path_factory, cells, name):
    store = Store(tmp_path_factory.mktemp("store"))
    table = pd.DataFrame({name: cells, "count": range(len(cells)), "share": np.nan, "flag": True})
    store.write_tables("study", {"table": table})
    pd.testing.assert_frame_equal(store.read_tables("study")["table"], table)


@pytest.mark.parametrize("formula", ["=1+1", "+A1", "-A1", "@SUM(A1)"])
def test_no_cell_or_header_runs_as_a_formula(formula):
    rows = csv.reader(io.StringIO(to_csv(pd.DataFrame({formula: [formula]}))))
    assert list(rows) == [[f"'{formula}"]] * 2


def test_metrics_are_rounded_and_an_undefined_one_is_null(tmp_path):
    store = Store(tmp_path)
    store.write_metrics("m", {"a": np.float64(1 / 3), "b": [np.int64(1234567), np.nan]})
    assert store.read_metrics("m") == {"a": 0.333333, "b": [1234567, None]}


@pytest.mark.parametrize("name", BUNDLED)
def test_outlines_match_the_bundled_data(name):
    table = load_bundled(name)
    assert list(table.features) == BUNDLED[name].columns
    assert table.class_counts == BUNDLED[name].class_counts


def test_a_dataset_keeps_every_bit_of_its_numbers(tmp_path):
    rng = np.random.default_rng(0)
    numbers = pd.DataFrame({"x": rng.normal(size=2000) * 10.0 ** rng.integers(-300, 300, 2000)})
    (tmp_path / "x.csv").write_text(to_csv(numbers))
    assert read_csv(tmp_path / "x.csv", {"x": "float64"}).equals(numbers)
