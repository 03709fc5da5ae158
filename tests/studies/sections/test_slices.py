import numpy as np
import pandas as pd
from section_kits import ODD_LABEL, clinic

from knnlab.io.labelled import LabelledTable
from knnlab.studies.sections.settings import SectionSettings
from knnlab.studies.sections.slices import take_slice


def settings(**changes):
    return SectionSettings(**{"dataset": "clinic", "positive": ODD_LABEL, "seed": 0} | changes)


def test_categories_become_numbers_and_missing_cells_stay_missing():
    table = clinic()
    taken = take_slice(table, settings(columns=["ward", "dose"]))
    assert list(taken.features) == ["dose", "ward = None", "ward = east"]
    assert taken.features["ward = east"].isna().equals(table.features["ward"].isna())
    assert (taken.features["ward = None"] == 1).equals(table.features["ward"] == "None")
    missing = table.features[["ward", "dose"]].isna().sum().sum()
    assert f"Missing values ({missing})" in taken.notes[-1]


def test_a_long_table_is_sampled_with_enough_of_a_rare_class():
    labels = pd.Series(["rare"] * 10 + ["common"] * 4990, name="class")
    table = LabelledTable(pd.DataFrame({"x": np.arange(5000.0)}), labels)
    taken = take_slice(table, settings(positive="Rare", max_rows=100))
    assert taken.class_counts == {"common": 92, "rare": 8}
    assert taken.features["x"].is_monotonic_increasing
    assert (taken.labels == "rare").equals(taken.features["x"] < 10)
    assert taken.positive == "rare" and "5,000" in taken.notes[0]
