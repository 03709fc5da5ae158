"""The neighbours in many splits of one table, sharing a search where that saves time."""

from collections.abc import Iterator, Sequence

import numpy as np

from knnlab.neighbors.leave_one_out import LeaveOneOut, leave_one_out, without_self
from knnlab.neighbors.rule import check_k
from knnlab.neighbors.scaling import check_scale
from knnlab.neighbors.separate import Separate, Split
from knnlab.neighbors.shared_raw import SharedRaw
from knnlab.neighbors.shared_scaled import SharedScaled
from knnlab.neighbors.table import Table
from knnlab.neighbors.threads import Progress, blocks, run_all, stage, thread_count

_NEIGHBORS_PER_TASK = 2**16  # small splits go together, to share Python's overhead
_NEIGHBORS_IN_MEMORY = 2**22


def split_neighbors(
    X: np.ndarray,
    splits: Sequence[Split],
    k: int,
    metric: str = "euclidean",
    scale: str | None = None,
    *,
    y: np.ndarray | None = None,
    weights: np.ndarray | None = None,
    exempt: np.ndarray | None = None,
    omit_self: bool = False,
    progress: Progress | None = None,
) -> Iterator[np.ndarray]:
    """For each (train, test) in turn, the row numbers of the test rows' neighbours: (test, k).

    The scaling is fitted on each training set; see `fit_scaling` for `y` and `exempt`. With
    `omit_self`, a row that both trains and is tested is not its own neighbour.

    >>> X = np.array([[0.0], [1.0], [3.0], [7.0]])
    >>> [found.tolist() for found in split_neighbors(X, [([0, 3], [1, 2]), ([1, 2], [3])], k=2)]
    [[[0, 3], [0, 3]], [[2, 1]]]
    """
    check_scale(scale)
    table, k = Table(X, metric, weights), int(k)
    if isinstance(splits, LeaveOneOut) and scale != "pooled":
        check_k(k, table.rows - 1)
        yield from leave_one_out(table, k, scale, exempt, progress)[:, None]
        return
    sizes = np.array([(len(train), len(test)) for train, test in splits]).reshape(-1, 2)
    if not len(sizes):
        return
    check_k(k, int(sizes[:, 0].min()) - omit_self)
    solver = Separate(table, splits, sizes, k + omit_self, scale, y, exempt)
    if shared := (SharedScaled if scale else SharedRaw).plan(solver):
        shared.prepare(stage(progress, 0, 0.5))
        progress = stage(progress, 0.5, 1)

    def solve(task: range, progress: Progress | None = None) -> list[np.ndarray]:
        found = (shared or solver).solve(task, progress)
        if not omit_self:
            return found
        return [
            without_self(each, np.asarray(splits[i][1]))
            for i, each in zip(task, found, strict=True)
        ]

    neighbors = k * int(sizes[:, 1].max()) + table.rows // 8 + 1
    together = _NEIGHBORS_PER_TASK / neighbors if isinstance(shared, SharedRaw) else 1
    tasks = [range(len(sizes))[part] for part in blocks(len(sizes), together)]
    at_once = _NEIGHBORS_IN_MEMORY // (neighbors * len(tasks[0]) * thread_count()) * thread_count()
    if not at_once or solver.are_long:  # then the threads share each split
        for done, task in enumerate(tasks):
            yield from solve(task, stage(progress, done / len(tasks), (done + 1) / len(tasks)))
        return
    for start in range(0, len(tasks), at_once):
        span = stage(progress, start / len(tasks), min((start + at_once) / len(tasks), 1))
        threaded = solver.seconds > 0.001 * len(sizes) or len(tasks[0]) > 1
        for found in run_all(solve, tasks[start : start + at_once], span, threaded):
            yield from found
