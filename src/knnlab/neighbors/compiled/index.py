"""The compiled search: the interface of `plain`, and `Listed`."""

import numpy as np

from knnlab.neighbors.compiled.lanes import LANES
from knnlab.neighbors.compiled.leaves import find_homes, make_leaves
from knnlab.neighbors.compiled.ranking import make_judge
from knnlab.neighbors.compiled.rows import moments as moments
from knnlab.neighbors.compiled.rows import moments_without as moments_without
from knnlab.neighbors.compiled.rows import sketch
from knnlab.neighbors.compiled.scan import make_block, scan
from knnlab.neighbors.compiled.walk import measure, walk
from knnlab.neighbors.rule import MANHATTAN
from knnlab.neighbors.scaling import Scaling
from knnlab.neighbors.space import Space
from knnlab.neighbors.threads import Progress, blocks, run_all

_TERMS_PER_TASK = 2**32  # a twentieth of a second, if nothing can be passed over


class Index:
    """The training `rows` of a space, in increasing order, ready to be searched."""

    def __init__(self, space: Space, rows: np.ndarray) -> None:
        self.space, self.rows = space, rows
        widths = abs(space.sketch(space.table.sample)[:, : space.table.columns]).sum(axis=0)
        self.columns = np.argsort(-widths)  # widest first, so that sums grow too large early
        self.leaves = make_leaves(sketch(space, space.table.X, rows, self.columns)[0], rows)

    def search(
        self, queries: np.ndarray, asking: np.ndarray, k: int, progress: Progress | None = None
    ) -> np.ndarray:
        """The table rows nearest to each of `queries[asking]`: (len(asking), k)."""
        points = sketch(self.space, queries, asking, self.columns)[0]
        homes = np.zeros(len(asking), dtype=np.intp)
        find_homes(points, self.leaves, homes)
        zero = self.space.is_zero(points)
        order = np.argsort(homes.astype(np.min_scalar_type(len(self.leaves.points))), kind="stable")
        order = order[~zero[order]]
        found = np.empty((len(asking), k), dtype=np.int32)
        found[zero] = self.rows[:k]

        def search_blocks(part: slice) -> int:
            these = order[part.start * LANES : part.stop * LANES]
            mine, nearest = points.take(these, axis=0), np.empty((len(these), k), dtype=np.int32)
            judge = make_judge(self.space, queries, asking[these], mine, k, room=4 * k + 1040)
            block = make_block(self.leaves, len(judge.exact))
            work = scan(self.leaves, mine, homes[these], judge, block, nearest)
            found[these] = nearest
            return work

        size = min(_TERMS_PER_TASK / (self.leaves.points.size * LANES), 2**10 / (k + 25))
        self.work = sum(run_all(search_blocks, blocks(-(-len(order) // LANES), size), progress))
        return found


class Listed:
    """A search of the training rows that looks only at those on each query's list."""

    def __init__(self, space: Space, in_train: np.ndarray, lists: np.ndarray) -> None:
        self.space, self.in_train, self.lists = space, in_train, lists
        self.points, self.sizes = sketch(space, space.table.X, np.arange(space.table.rows))

    def search(
        self, asking: np.ndarray, lines: np.ndarray, length: int, k: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """The k nearest in `lists[lines, :length]`, and a length beyond which no row is nearer."""
        found, reaches = np.empty((len(asking), k), dtype=np.int32), np.empty(len(asking))
        X, room = self.space.table.X, length + LANES

        def search_block(part: slice) -> None:
            mine = self.points.take(asking[part], axis=0)
            judge = make_judge(self.space, X, asking[part], mine, k, room)
            scores, rows = np.empty(room, dtype=np.float32), np.empty(room, dtype=np.int32)
            walk(
                self.points,
                self.lists,
                lines[part],
                length,
                self.in_train,
                judge,
                scores,
                rows,
                found[part],
                reaches[part],
            )
            reaches[part][self.space.is_zero(mine)] = np.inf

        run_all(search_block, blocks(len(asking), 2**26 / (length * (X.shape[1] + 64))))
        lengths = reaches if self.space.metric == MANHATTAN else np.sqrt(reaches)
        return found, lengths / self.space.sketch_gain


def distances(
    space: Space,
    queries: np.ndarray,
    asking: np.ndarray,
    found: np.ndarray,
    own: Scaling | None = None,
) -> np.ndarray:
    """The same as `plain.distances`."""
    table, result = space.table, np.empty(found.shape)
    scaling, gain = (own, 1.0) if own else (space.scaling, space.gain)
    centers, spreads = np.atleast_2d(scaling.center, scaling.spread)
    found = np.ascontiguousarray(found, dtype=np.int32)

    def fill(part: slice) -> None:
        lines, pair = part if own else slice(None), np.empty((2, table.columns))
        measure(
            table.X,
            queries,
            asking[part],
            found[part],
            centers[lines],
            spreads[lines],
            gain,
            table.weights,
            table.metric,
            pair,
            result[part],
        )

    run_all(fill, blocks(len(found), 2**23 / (found.shape[1] * table.columns)))
    return result
