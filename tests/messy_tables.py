"""A small made-up table, and ways to read it after it has been messed up."""

import numpy as np
import pandas as pd

from knnlab.io.reading import read_table
from knnlab.io.settings import TableSettings


def clinic(rows=60):
    """Sorted by class, with features in the order that reading gives them."""
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "age": random.integers(20, 60, rows),
            "cost": random.integers(20, 60, rows) * 125,
            "mass": random.normal(70, 9, rows).round(1),
            "site": random.choice(["East", "North", "Süd"], rows),
            "class": np.repeat(["Mild", "None", "Severe"], rows // 3),
        }
    )


def with_cell(table, row, column, value):
    """`row` counts as a spreadsheet does."""
    table = table.astype(object)
    table.loc[row - 2, column] = value
    return table


class Reader:
    """Saves text, bytes or a DataFrame in `folder`, and reads it."""

    def __init__(self, folder):
        self.folder = folder

    def save(self, content, name="table.csv"):
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False)
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def __call__(self, content, **options):
        path = content if hasattr(content, "is_file") else self.save(content)
        return read_table(path, TableSettings(path=str(path), **{"target": "class"} | options))


def assert_reads_as(table, expected):
    features = expected.drop(columns="class").reset_index(drop=True)
    features = features.astype(dict.fromkeys(features.select_dtypes("number"), float))
    pd.testing.assert_frame_equal(table.features, features, check_exact=True)
    assert list(table.labels) == list(expected["class"])


def messages(rows=100):
    random = np.random.default_rng(0)
    words = {"ham": "see you at home for lunch today", "spam": "call now to win a cash prize"}
    labels = np.resize(list(words), rows)
    texts = [" ".join(random.choice(words[label].split(), 6)) for label in labels]
    return pd.DataFrame({"class": labels, "text": texts})
