"""The table and labels that a user passes to `sweep_k`, as the neighbour search needs them."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from knnlab.errors import InputError
from knnlab.neighbors.search import Split, split_neighbors
from knnlab.neighbors.threads import Progress, stage
from knnlab.neighbors.tiers import repeated

Search = Callable[..., Iterator[np.ndarray]]
"""`split_neighbors`, with the table and its column weights filled in."""


def table_search(X: Any, weights: Any) -> tuple[Search, int]:
    """The search of a table with numeric, symbolic or missing cells, and its number of rows."""
    table = X.toarray() if hasattr(X, "toarray") else X
    table = table.to_pandas() if hasattr(table, "to_pandas") else table  # Polars and Arrow
    if not hasattr(table, "shape"):
        table = np.array(table, dtype=object)
    if len(table.shape) != 2 or not all(table.shape):
        raise InputError(f"X has the shape {table.shape}; give a table of (rows, columns)")
    if type(table) is np.ndarray and table.dtype.kind in "fiu" and not np.isnan(table.max()):
        return partial(split_neighbors, table, weights=weights), len(table)
    return _mixed_search(table, weights), len(table)


def _mixed_search(table: Any, weights: Any) -> Search:
    # These load pandas, which a table of plain numbers can do without.
    from knnlab.classifiers.encoding import fit_encoding
    from knnlab.classifiers.features import read_features

    columns, cells = read_features(table)
    cells = np.ascontiguousarray(cells)
    weights = np.ones(cells.shape[1]) if weights is None else np.asarray(weights, dtype=float)
    if weights.shape != cells.shape[1:]:
        raise InputError(f"give {cells.shape[1]} column weights, each finite and not negative")

    def encoded_by(rows: np.ndarray) -> Search:
        encoding = fit_encoding(columns, rows)
        return partial(
            split_neighbors,
            encoding.apply(cells),
            weights=weights[encoding.source] * encoding.weights,
            exempt=encoding.is_categorical,
        )

    def fill_each_split(
        splits: Sequence[Split], *settings: Any, y: np.ndarray, progress: Progress | None
    ) -> Iterator[np.ndarray]:
        for done, (train, test) in enumerate(splits):
            span = stage(progress, done / len(splits), (done + 1) / len(splits))
            with repeated(len(splits)):
                (found,) = encoded_by(cells[train])([(train, test)], *settings, y=y, progress=span)
            yield found

    # With no gaps to fill, the encoding learns nothing that could change a row's neighbours.
    return fill_each_split if np.isnan(cells).any() else encoded_by(cells)


def read_labels(y: Any, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, and each row's position among them."""
    # As objects, or NumPy would turn a NaN or a number among words into one more word.
    labels = np.array(y, dtype=object) if isinstance(y, list | tuple) else np.asarray(y)
    if labels.shape not in {(rows,), (rows, 1)}:
        raise InputError(f"{rows} rows but labels of shape {labels.shape}; give each row one label")
    try:
        classes, codes = np.unique(labels.ravel(), return_inverse=True)
        if (classes == classes).all():  # NaN is not
            return classes, codes
    except TypeError:
        pass
    raise InputError("some labels are missing, or mix text and numbers; drop or relabel those rows")
