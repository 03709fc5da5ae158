"""A section's share of a dataset, as numbers that plain scikit-learn can use."""

import numpy as np
import pandas as pd

from knnlab.errors import InputError
from knnlab.io.labelled import LabelledTable
from knnlab.io.names import find_label, select_columns
from knnlab.studies.activity import FEWEST_OF_A_CLASS
from knnlab.studies.sections.settings import SectionSettings


def take_slice(table: LabelledTable, section: SectionSettings) -> LabelledTable:
    """The section's rows and columns, with a 0/1 column for each category.

    Missing values stay missing, since only training rows may fill them. `notes` says in words
    whatever sets the slice apart from the table.
    """
    positive = find_label(section.positive, list(table.class_counts))
    rows = _sample_rows(table, positive, section)

    def sampled(column: pd.Series | None) -> pd.Series | None:
        return None if column is None else column.iloc[rows].reset_index(drop=True)

    columns = select_columns(list(table.features), section.columns)
    features = table.features[columns].iloc[rows].reset_index(drop=True)
    categorical = [name for name in table.categorical if name in features]
    notes = []
    if len(rows) < len(table.labels):
        notes.append(f"These rows are a random sample of the table's {len(table.labels):,}.")
    if categorical:
        notes.append("A column of categories has become one 0/1 column for each category.")
    if missing := int(features.isna().to_numpy().sum()):
        notes.append(f"Missing values ({missing:,}) take their column's mean over training rows.")
    numbers = _indicators(features, categorical)
    return LabelledTable(
        numbers,
        sampled(table.labels),
        sampled(table.groups),
        sampled(table.is_test),
        positive=positive,
        notes=notes,
    )


def _sample_rows(table: LabelledTable, positive: str, section: SectionSettings) -> np.ndarray:
    """Up to `max_rows` row numbers. Each class keeps its share, and enough to split."""
    strata = (table.labels == positive) + 2 * (0 if table.is_test is None else table.is_test)
    shuffled = strata.sample(frac=1, random_state=section.seed)
    place = shuffled.groupby(shuffled).cumcount()
    lateness = (place / shuffled.map(shuffled.value_counts())).where(place >= FEWEST_OF_A_CLASS, 0)
    return np.sort(lateness.sort_values(kind="stable").index[: section.max_rows])


def _indicators(features: pd.DataFrame, categorical: list[str]) -> pd.DataFrame:
    parts = [features.drop(columns=categorical)]
    for name in categorical:
        part = pd.get_dummies(features[name], prefix=name, prefix_sep=" = ", dtype=float)
        part[features[name].isna()] = np.nan
        parts.append(part)
    numbers = pd.concat(parts, axis="columns")
    for name in numbers.columns[numbers.columns.duplicated()]:
        raise InputError(f"{name!r} names both a column and a category; rename the column")
    return numbers
