"""Copies of a row tie, so only the first k of them can ever be among the k nearest."""

import numpy as np

from knnlab.neighbors.table import Table

_MANY = 64  # fewer spare copies than this cost less to search than to find


class Copies:
    """Which rows of a table repeat one another, if any row has many more than k copies."""

    def __init__(self, table: Table, k: int) -> None:
        self.k, self.kinds = k, None
        many = k + _MANY
        if table.rows < 4 * many:
            return
        width = np.ptp(table.extremes, axis=0)
        mixer = np.sqrt(np.arange(2, table.columns + 2) * np.pi) / np.maximum(width, 1e-280)
        with np.errstate(all="ignore"):
            hashes = np.sort(np.einsum("ij,j->i", table.X, mixer))
        if (hashes[many:] == hashes[:-many]).any():
            whole_rows = table.X.view(f"V{table.X.itemsize * table.columns}").ravel()
            self.kinds = np.unique(whole_rows, return_inverse=True)[1]

    def first_k(self, rows: np.ndarray) -> np.ndarray:
        """The increasing `rows`, without any that follows k copies of itself."""
        if self.kinds is None:
            return rows
        order = np.argsort(self.kinds[rows], kind="stable")
        kinds = self.kinds[rows[order]]
        return np.delete(rows, order[self.k :][kinds[self.k :] == kinds[: -self.k]])
