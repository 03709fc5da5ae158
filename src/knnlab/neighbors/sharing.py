"""The neighbours in many splits of one table, sharing a search where that saves time.

Each row's nearest in the whole table are listed once. Without scaling, its neighbours in a split
are the first k of those that train. Scaling only reweights the columns, so the listed rows are
measured again, and a lower bound shows that no other row is nearer. A row whose list is too short
for that gets a search of its own.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import TypeVar

import numpy as np

from knnlab.neighbors import plain
from knnlab.neighbors.bounds import Lists, least_chord, lengths
from knnlab.neighbors.index import Search
from knnlab.neighbors.leave_one_out import LeaveOneOut, leave_one_out
from knnlab.neighbors.neighborhoods import Neighborhoods
from knnlab.neighbors.rule import COSINE, METRICS, check_k
from knnlab.neighbors.scaling import Scaling, check_scale, fit_scaling
from knnlab.neighbors.space import Space, Table
from knnlab.neighbors.threads import Progress, blocks, free_threads, run_all, stage
from knnlab.neighbors.tiers import Points, choose_backend
from knnlab.neighbors.voters import Queries, Voters

Split = tuple[np.ndarray, np.ndarray]
Result = TypeVar("Result")

# Sharing pays once separate searches would score so many pairs for each pair of rows in the
# table. benchmarks/search_constants.py measures both.
SHARE_RAW_FROM = 1.1
SHARE_SCALED_FROM = 1.8

_MOST_LISTED = 2**26  # rows on all the lists together: about 600 MB
_TRIAL_ROWS = 64
_LEAST_PROVED = 0.7  # of those; with fewer, the others' own searches cost more than lists save
_CACHED_COLUMNS = 256  # listed rows are fetched one by one, which costs more for each so many
_NEIGHBORS_PER_TASK = 2**17  # small splits go together, to share Python's overhead
_NEIGHBORS_IN_MEMORY = 2**22
_THREADED_FROM = 2**13  # neighbours in a task; with fewer, threads mostly wait for Python's lock
_LONG = 2**38  # pairs times columns at which a split takes seconds, and shows its own progress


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
    table = Table(X, metric, weights)
    voters = Voters.all(table.rows, None if y is None else np.unique(y, return_inverse=True)[1])
    search = SplitSearch(table, voters, splits, k, scale, exempt, omit_self)

    def by_split(numbers: slice, found: Neighborhoods) -> list[np.ndarray]:
        ends = np.cumsum([0, *search.sizes[numbers, 1]]).tolist()
        return [found.indices[start:end] for start, end in pairwise(ends)]

    for parts in search.map(by_split, progress):
        yield from parts


class SplitSearch:
    """The k nearest `voters` in each split, under a scaling fitted on its training rows."""

    def __init__(
        self,
        table: Table,
        voters: Voters,
        splits: Sequence[Split],
        k: int,
        scale: str | None,
        exempt: np.ndarray | None = None,
        omit_self: bool = False,
    ) -> None:
        check_scale(scale)
        self.table, self.splits, self.k = table, splits, int(k)
        self.voters, self.omit_self = voters.each_alone() if omit_self else voters, omit_self
        self.exempt, self.scale = exempt, None if exempt is not None and np.all(exempt) else scale
        if isinstance(splits, LeaveOneOut):
            self.sizes = np.tile([table.rows - 1, 1], (table.rows, 1))
        else:
            self.sizes = np.array([(len(train), len(test)) for train, test in splits], dtype=int)
        if len(splits):
            check_k(k, int(self.sizes[:, 0].min()) - omit_self)

    def map(
        self, then: Callable[[slice, Neighborhoods], Result], progress: Progress | None = None
    ) -> Iterator[Result]:
        """`then` of some splits' numbers and all their test rows' neighbours, in order."""
        table, count = self.table, len(self.splits)
        if not count:
            return
        if (by_row := self._in_one_search(progress)) is not None:
            parts = blocks(count, count * _NEIGHBORS_PER_TASK / (self.k * table.rows))
            yield from run_all(lambda part: then(part, by_row[self._tested(part)]), parts)
            return
        solver = self._solver()
        if type(solver) is not Separate:
            solver.make_lists(stage(progress, 0, 0.4))
            progress = stage(progress, 0.4, 1)
        neighbors = self.k * int(self.sizes[:, 1].max()) + table.rows // 8 + 1
        # Threads take a task each, or share those that are left over, long or large.
        threads, is_long = free_threads(), table.rows * table.X.size > _LONG and not solver.length
        together = _NEIGHBORS_PER_TASK / neighbors if solver.length else 1
        tasks = blocks(count, together, threads if together >= 2 else 1)
        at_once = _NEIGHBORS_IN_MEMORY // max(neighbors, _NEIGHBORS_PER_TASK) // threads * threads
        done = 0
        while done < len(tasks):
            size = 0 if is_long else min(at_once, (len(tasks) - done) // threads * threads)
            span = stage(progress, done / len(tasks), (done + (size or 1)) / len(tasks))
            if size:
                batch, threaded = (
                    tasks[done : done + size],
                    neighbors * tasks[0].stop > _THREADED_FROM,
                )
                yield from run_all(lambda one: then(one, solver.solve(one)), batch, span, threaded)
            else:
                yield then(tasks[done], solver.solve(tasks[done], span))
                if span:
                    span(1)
            done += size or 1

    def _in_one_search(self, progress: Progress | None) -> Neighborhoods | None:
        """Each row's neighbours, if one search will do: as when each passes over its own fold."""
        table, voters, k = self.table, self.voters, self.k
        if self.scale in ("standard", "minmax") and isinstance(self.splits, LeaveOneOut):
            return leave_one_out(table, voters, k, self.scale, self.exempt, progress)
        if self.scale or (folds := self._folds()) is None:
            return None
        backend = choose_backend(plain.seconds(table, table.rows, table.rows, k))
        space, voters = Space(table), voters._replace(groups=folds.astype(np.int32))
        search = Search(space, backend.points(space), voters, k, table.rows)
        return search.of_rows(voters.rows, leave_out=True, progress=progress)

    def _tested(self, numbers: slice) -> np.ndarray | slice:
        if isinstance(self.splits, LeaveOneOut):
            return numbers
        return np.concatenate([test for _, test in self.splits[numbers]])

    def _folds(self) -> np.ndarray | None:
        """Each row's split, if it is tested in just one and trains in all the others."""
        if isinstance(self.splits, LeaveOneOut):
            return self.voters.rows
        if self.sizes[:, 1].sum() != self.table.rows:
            return None
        folds = np.full(self.table.rows, -1)
        for number, (_, test) in enumerate(self.splits):
            folds[test] = number
        others_train = (
            np.array_equal(np.sort(train), np.flatnonzero(folds != number))
            for number, (train, _) in enumerate(self.splits)
        )
        return folds if folds.min() >= 0 and all(others_train) else None

    def _solver(self) -> "Separate":
        table, k, (train, test) = self.table, self.k + self.omit_self, self.sizes.T
        # So many of a row's nearest all but surely hold k rows of a random training set.
        share = min(train.min() / table.rows, 1)
        spare = 4.5 * np.sqrt(k * (1 - share)) + 5 * (1 - share) + 1
        length = min(int((k + spare) / share), table.rows)
        overlap = float(train.astype(float) @ test) / table.rows**2
        fits = len(train) > 1 and length * table.rows <= _MOST_LISTED
        if not self.scale and fits and overlap >= SHARE_RAW_FROM:
            return SharedRaw(self, plain.seconds(table, table.rows, table.rows, length), length)
        seconds = len(train) * plain.seconds(table, train.mean(), test.mean(), k)
        if self.scale in ("standard", "minmax") and fits and overlap >= SHARE_SCALED_FROM:
            return SharedScaled(self, seconds, 0 if table.is_sparse else length)
        return Separate(self, seconds)


class Separate:
    """A search of its own for each split. Subclasses first try lists of about `length` rows."""

    def __init__(self, job: SplitSearch, plain_seconds: float, length: int = 0) -> None:
        self.job, self.table, self.length = job, job.table, length
        self.backend = choose_backend(plain_seconds)
        if not job.scale:
            space = Space(self.table)
            self.unscaled = space, self.backend.points(space)

    def make_lists(self, progress: Progress | None) -> None:
        """Make the search that all splits share."""

    def solve(self, task: slice, progress: Progress | None = None) -> Neighborhoods:
        numbers = range(len(self.job.splits))[task]
        return Neighborhoods.concatenate([self.solve_one(number, progress) for number in numbers])

    def solve_one(self, number: int, progress: Progress | None) -> Neighborhoods:
        train, test = self.split(number)
        return self.search(*self.place(self.fit(train)), train, test, progress)

    def split(self, number: int) -> Split:
        train, test = self.job.splits[number]
        everyone = self.job.voters.rows  # indexing it checks row numbers; kernels do not
        return everyone[train], everyone[test]

    def fit(self, train: np.ndarray) -> Scaling:
        job, moments = self.job, self.backend.moments
        labels = job.voters.labels
        return fit_scaling(self.table.X, job.scale, labels, job.exempt, rows=train, moments=moments)

    def place(self, scaling: Scaling) -> tuple[Space, Points]:
        table = self.table
        if not self.job.scale:
            return self.unscaled
        if scaling.whitening is None:
            space = Space(table, scaling)
        else:
            space = Space(Table(scaling.apply(table.X), METRICS[table.metric], table.weights))
        return space, self.backend.points(space)

    def search(
        self,
        space: Space,
        points: Points,
        train: np.ndarray,
        test: np.ndarray,
        progress: Progress | None = None,
    ) -> Neighborhoods:
        search = Search(space, points, self.job.voters.only(train), self.job.k, len(test))
        return search.of_rows(test, self.job.omit_self, progress)


class SharedRaw(Separate):
    def make_lists(self, progress: Progress | None) -> None:
        search = Search(*self.unscaled, self.job.voters, self.length, self.table.rows)
        self.lists = search.of_rows(self.job.voters.rows, progress=progress)

    def solve(self, task: slice, progress: Progress | None = None) -> Neighborhoods:
        job, (train_sizes, test_sizes) = self.job, self.job.sizes[task].T
        numbers = np.arange(len(test_sizes))
        splits = [job.splits[task.start + number] for number in range(len(numbers))]
        train, test = (job.voters.rows[np.concatenate(rows)] for rows in zip(*splits, strict=True))
        trains, split = np.zeros((len(numbers), self.table.rows), bool), numbers.repeat(test_sizes)
        trains.ravel()[train + (numbers * self.table.rows).repeat(train_sizes)] = True
        found, short = self.backend.first_k(self.lists, test, trains, split, job.k, job.omit_self)
        if np.count_nonzero(trains) < len(train):  # a row that trains twice is listed only once
            short |= (trains.sum(axis=1) < train_sizes)[split]
        for number in np.unique(split[short]):
            left = np.flatnonzero(short & (split == number))
            train, _ = self.split(task.start + number)
            found[left] = self.search(*self.unscaled, train, test[left])
        return found


class SharedScaled(Separate):
    """The shared search gives each column its largest spread, so no split's distance is less."""

    def make_lists(self, progress: Progress | None) -> None:
        table, everyone = self.table, self.job.voters.rows
        pairs = self.backend.PAIRS_PER_LISTED * (1 + table.columns // _CACHED_COLUMNS)
        longest = min(table.rows // pairs, _MOST_LISTED // table.rows)
        stops = np.maximum(self.length * 1.2 ** np.arange(-1, 12), self.job.k).astype(int)
        self.stops = np.unique(stops[(stops <= longest) & (self.length > 0)])
        """The places at which a row may stop reading its list."""
        self.scalings: list[Scaling] = []
        if not len(self.stops):
            self.length = 0
            return
        trains = [self.split(number)[0] for number in range(len(self.job.splits))]
        self.scalings = run_all(self.fit, trains, threaded=table.X.size > 2**16)
        center = np.mean([scaling.center for scaling in self.scalings], axis=0)
        spread = np.max([scaling.spread for scaling in self.scalings], axis=0)
        center = center if table.metric == COSINE else table.typical
        self.base, self.points = self.place(Scaling(center, spread))
        # A trial on a few rows of the first split shows how far down their lists rows must go.
        train, test = self.split(0)
        trial = np.unique(test[:: len(test) // _TRIAL_ROWS + 1])
        self._list(trial, None)
        space, points = self.place(self.scalings[0])
        voters, queries = self.job.voters.only(train), Queries.of(table.X, trial)
        _, stopped = self._search_lists(space, points, voters, queries)
        if np.mean(stopped < len(self.stops)) < _LEAST_PROVED:
            self.length = 0
            return
        # Keep stops that serve half of the rows, most of them, and nearly all.
        enough = np.quantile(stopped[stopped < len(self.stops)], [0.4, 0.8, 1], method="lower")
        enough[-1] = min(enough[-1] + 1, len(self.stops) - 1)
        self.stops = self.stops[np.unique(enough)]
        self._list(everyone, progress)

    def solve_one(self, number: int, progress: Progress | None) -> Neighborhoods:
        job, (train, test) = self.job, self.split(number)
        space, points = self.place(self.scalings[number] if self.scalings else self.fit(train))
        # A row that trains twice is listed only once.
        if not self.length or (voters := job.voters.only(train)).has_repeats:
            return self.search(space, points, train, test, progress)
        queries = Queries.of(self.table.X, test)
        if job.omit_self:
            queries = queries._replace(groups=voters.groups[test])
        found, stopped = self._search_lists(space, points, voters, queries)
        if len(left := np.flatnonzero(stopped == len(self.stops))):
            found[left] = self.search(space, points, train, test[left])
        return found

    def _search_lists(
        self, space: Space, points: Points, voters: Voters, queries: Queries
    ) -> tuple[Neighborhoods, np.ndarray]:
        bounds = self._bounds(space, points, voters.rows, queries.rows)
        lists = Lists(self.lists, self.stops, bounds)
        return points.search_lists(voters, queries, lists, self.job.k)

    def _list(self, rows: np.ndarray, progress: Progress | None) -> None:
        """List the rows' nearest, with the shared length to the last before each stop."""
        table, length = self.table, int(self.stops[-1])
        search = Search(self.base, self.points, Voters.all(table.rows), length, len(rows))
        self.lists = np.empty((table.rows, length), dtype=np.int32)
        self.lasts = np.empty((table.rows, len(self.stops)))
        self.lists[rows] = listed = search.of_rows(rows, progress=progress).indices
        queries, lasts = Queries.of(table.X, rows), listed[:, self.stops - 1]
        self.lasts[rows] = lengths(self.backend.distances(self.base, queries, lasts), self.base)

    def _bounds(
        self, space: Space, points: Points, train: np.ndarray, test: np.ndarray
    ) -> np.ndarray:
        """For each test row and stop, a lower bound on the split's length to any later row."""
        if space.metric != COSINE:
            return self.lasts[test]
        if (sizes := points.sizes()).min() < 1e-100:
            return np.zeros_like(self.lasts[test])
        shrink = self.points.sizes() / sizes
        shift = self.base.sizes(space.scaling.center[None]) / sizes
        shift_range = shift[train].min(), shift[train].max()
        lasts, least = self.lasts[test], shrink[train].min()
        return least_chord(lasts, shrink[test, None], least, shift[test, None], shift_range)
