"""The back end in plain NumPy: score pairs in float64, and apply the rule where scores are close.

It serves jobs that would be over before compiled code had loaded, a first few queries on a table
that it need not copy, and machines without Numba. `tiers.Backend` describes its functions.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from knnlab.neighbors.bounds import Lists, lengths
from knnlab.neighbors.neighborhoods import EQUAL, Neighborhoods, Votes
from knnlab.neighbors.rule import COSINE, EUCLIDEAN, MANHATTAN, distance
from knnlab.neighbors.scaling import Scaling
from knnlab.neighbors.scaling import moments as moments
from knnlab.neighbors.space import LEAST_SIZE, Space, Table, too_uneven
from knnlab.neighbors.threads import Progress, blocks, lazy, run_all, threads_for
from knnlab.neighbors.voters import FEW_QUERIES, NO_GROUP, Queries, Voters

# benchmarks/search_constants.py measures these.
PAIR_NANOSECONDS = 1.0
COLUMN_NANOSECONDS = {EUCLIDEAN: 0.04, MANHATTAN: 0.3, COSINE: 0.04}  # for each pair
NEIGHBOR_NANOSECONDS = 70.0
PAIRS_PER_LISTED = 100
TREE_FROM_ROWS = 3000  # a k-d tree takes about as long as scoring so many
TREE_TO_COLUMNS = 7

_SCORES_AT_ONCE = 2**18


def suits_tree(table: Table) -> bool:
    is_narrow = table.columns <= TREE_TO_COLUMNS and table.metric != COSINE
    return is_narrow and table.rows >= TREE_FROM_ROWS


def seconds(table: Table, train: float, queries: float, k: int) -> float:
    """About how long it takes here to score every pair, on one core."""
    pair = PAIR_NANOSECONDS + COLUMN_NANOSECONDS[table.metric] * table.columns
    return 1e-9 * queries * (train * pair + k * NEIGHBOR_NANOSECONDS)


class Points:
    def __init__(self, space: Space) -> None:
        self.space, table = space, space.table
        # A product loses the differences between rows that are far from the origin.
        far = (
            space.metric == EUCLIDEAN
            and np.ptp(table.sample[::8], axis=0).max() < table.largest / 1e4
        )
        self.origin = space.coordinates(table.typical) if far else None

    def place(self, X: np.ndarray) -> np.ndarray:
        """Rows as they are scored. Where possible that is `X` itself."""
        points, weights = self.space.coordinates(X), self.space.table.weights
        if self.space.metric == MANHATTAN and (weights != 1).any():
            return points * weights
        if self.space.metric == COSINE:
            sizes = np.sqrt(np.einsum("ij,ij,j->i", points, points, weights))
            if (points[sizes < LEAST_SIZE] * weights).any():
                raise too_uneven()
            return points / np.maximum(sizes, LEAST_SIZE)[:, None]
        return points if self.origin is None else points - self.origin

    def index(self, voters: Voters, queries: int) -> "Index":
        return Index(self, voters, queries >= FEW_QUERIES and suits_tree(self.space.table))

    def search_lists(
        self, voters: Voters, queries: Queries, lists: Lists, k: int
    ) -> tuple[Neighborhoods, np.ndarray]:
        rows = lists.rows[queries.rows, : lists.stops[-1]]
        found, _, ordered = rank(voters, queries, rows, distances(self.space, queries, rows), k)
        proves = lengths(ordered[:, k - 1, None], self.space, above=True) < lists.bounds
        return found, np.where(proves.any(axis=1), proves.argmax(axis=1), len(lists.stops))

    def sizes(self) -> np.ndarray:
        return self.space.sizes(self.space.table.X)


points = Points


class Index:
    def __init__(self, points: Points, voters: Voters, with_tree: bool) -> None:
        self.points, self.space, self.voters = points, points.space, voters
        table = self.space.table
        everyone = len(voters.rows) == table.rows and not voters.has_repeats
        self.train = points.place(table.X if everyone else table.X.take(voters.rows, axis=0))
        self.error = 2.0**-49 * (table.columns + 8)
        self.tree, self.stretch = None, np.sqrt(table.weights) ** (table.metric == EUCLIDEAN)
        if with_tree:
            from scipy.spatial import KDTree

            self.tree = KDTree(
                self.train * self.stretch, 24, compact_nodes=False, balanced_tree=False
            )

    @lazy
    def squares(self) -> np.ndarray:
        table = self.space.table
        if (table.weights != 1).any():
            return np.einsum("ij,ij,j->i", self.train, self.train, table.weights)
        return table.squares if self.train is table.X else np.vecdot(self.train, self.train)

    def search(self, queries: Queries, k: int, progress: Progress | None) -> Neighborhoods:
        count, table = len(self.train), self.space.table
        threads = threads_for(seconds(table, count, len(queries.rows), k))
        # A product is slow with few queries, so wide tables get more than fit in the cache.
        size = max(_SCORES_AT_ONCE / count, min(table.columns, 128, 2**23 / count))
        left = np.arange(len(queries.rows))
        found = Neighborhoods.empty(len(left), k, self.voters.classes)

        def search(by_tree: bool, lines: np.ndarray) -> np.ndarray:
            found[lines], is_complete = self._search(queries.take(lines), k, by_tree)
            return lines[~is_complete]

        if len(left) < FEW_QUERIES and len(left) <= size and not progress:
            search(False, left)  # in one product, for which BLAS may use its own threads
            return found
        for by_tree in [True, False] if self.tree and k + 3 < count else [False]:
            tasks = [
                left[part] for part in blocks(len(left), 2**16 / k if by_tree else size, threads)
            ]
            left = np.concatenate(
                [left[:0], *run_all(partial(search, by_tree), tasks, progress, threads > 1)]
            )
            progress = None
        return found

    def _search(self, queries: Queries, k: int, by_tree: bool) -> tuple[Neighborhoods, np.ndarray]:
        """The neighbours, and whether each query's candidates were sure to hold them all."""
        space, voters, asked = self.space, self.voters, queries.X.take(queries.rows, axis=0)
        points, is_complete = self.points.place(asked), np.ones(len(asked), dtype=bool)
        sizes = abs(points) if space.metric == MANHATTAN else points * points * space.table.weights
        size = np.ones((len(asked), 1)) if space.metric == COSINE else sizes.sum(1, keepdims=True)

        def reach(sums: np.ndarray) -> np.ndarray:
            """Any row with a score above this is certainly farther."""
            return abs(sums) * (1 + self.error) + (2 * self.error * size + 1e-280)

        if by_tree and self.tree:
            power = 1 if space.metric == MANHATTAN else 2
            found, point = self.tree.query(points * self.stretch, k + 3, p=power)
            rows, last = voters.rows[point], found[:, -1] ** power
            sums = np.where(voters.groups[rows] == queries.groups[:, None], np.inf, found**power)
        else:
            rows, sums = self._score_all(points, size, queries.groups, k, reach)
        rows, sums = _along(sums.argsort(axis=1), rows, sums)
        if by_tree:
            is_complete = last > reach(sums[:, k - 1 : k])[:, 0]
        close = np.zeros((len(rows), rows.shape[1] + 1), dtype=bool)  # to the row before
        close[:, 1:-1] = (sums[:, 1:] <= reach(sums[:, :-1])) & (sums[:, 1:] < np.inf)
        if len(again := np.flatnonzero(close.any(axis=1))):
            line, place = np.nonzero(close[:, 1:] | close[:, :-1])
            # Whole sums are exact already, but to know that takes a pass over the table.
            may_be_exact = not by_tree and max(size.max(), sums[line, place].max()) < 2**48
            if not (may_be_exact and 8 * len(line) > len(self.train) and space.is_whole(asked)):
                pairs = queries.take(line), rows[line, place, None]
                sums[line, place] = distances(space, *pairs)[:, 0]
            order = np.lexsort((rows[again], sums[again]))
            rows[again], sums[again] = _along(order, rows[again], sums[again])
        return _first(voters, rows, sums, k), is_complete

    def _score_all(
        self,
        points: np.ndarray,
        size: np.ndarray,
        groups: np.ndarray,
        k: int,
        reach: Callable[[np.ndarray], np.ndarray],
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each query's candidates, and nearly the rule's sums. Infinite sums pad the lines."""
        metric, voters = self.space.metric, self.voters
        if metric == MANHATTAN:
            from scipy.spatial.distance import cdist

            scores, size = cdist(points, self.train, "cityblock"), 0 * size
        else:  # |x|² - 2 q·x, or for unit vectors -q·x; `size` is what they lack
            points = points * (self.space.table.weights * (-1 if metric == COSINE else -2))
            is_few = len(points) < FEW_QUERIES  # then BLAS is quicker with the table on the left
            scores = (self.train @ points.T).T.copy() if is_few else points @ self.train.T
            if metric == EUCLIDEAN:
                scores += self.squares
        if groups.max() != NO_GROUP:
            np.putmask(scores, groups[:, None] == voters.groups[voters.rows], np.inf)
        limits = np.minimum(reach(_at_least_kth(scores, k) + size) - size, 1e308)
        hits = np.flatnonzero(scores <= limits)
        line, point = np.divmod(hits, scores.shape[1])
        counts = np.bincount(line, minlength=len(scores))
        listed = np.arange(counts.max()) < counts[:, None]
        rows, sums = np.zeros(listed.shape, dtype=np.int32), np.full(listed.shape, np.inf)
        rows[listed], sums[listed] = voters.rows.take(point), scores.take(hits)
        return rows, sums + size


def _at_least_kth(scores: np.ndarray, k: int) -> np.ndarray:
    """For each query, a score that k rows reach: the k-th smallest of some sets' minima."""
    sets = 128 * -(-k // 32)  # four for each neighbour, so that few share a set
    if lines := scores.shape[1] // sets:
        scores = scores[:, : lines * sets].reshape(len(scores), lines, sets).min(axis=1)
    return np.sort(scores, axis=1)[:, k - 1 : k]


def _along(order: np.ndarray, *arrays: np.ndarray) -> list[np.ndarray]:
    places = order + np.arange(len(order))[:, None] * arrays[0].shape[1]
    return [array.take(places) for array in arrays]


def rank(
    voters: Voters, queries: Queries, rows: np.ndarray, sums: np.ndarray, k: int
) -> tuple[Neighborhoods, np.ndarray, np.ndarray]:
    """The nearest voters among candidate `rows` with the rule's `sums`; and both in order."""
    allowed = (voters.counts[rows] > 0) & (voters.groups[rows] != queries.groups[:, None])
    sums = np.where(allowed, sums, np.inf)
    rows, sums = _along(np.lexsort((rows, sums)), rows, sums)
    return _first(voters, rows, sums, k), rows, sums


def _first(voters: Voters, rows: np.ndarray, sums: np.ndarray, k: int) -> Neighborhoods:
    """The first k of `rows`, which are in the rule's order."""
    ties_next = np.zeros(rows.shape, dtype=bool)
    if voters.share:
        np.equal(sums[:, 1:], sums[:, :-1], out=ties_next[:, :-1])
    line, place = np.nonzero((sums[:, k:] == sums[:, k - 1 : k]) & voters.share)
    beyond, indices = rows[line, place + k], rows[:, :k].copy()
    unlisted = np.zeros((len(rows), voters.classes), dtype=np.int32)
    np.add.at(unlisted, (line, voters.labels[beyond]), voters.counts[beyond])
    return Neighborhoods(indices, voters.labels.take(indices), ties_next[:, :k].copy(), unlisted)


def distances(
    space: Space, queries: Queries, rows: np.ndarray, own: Scaling | None = None
) -> np.ndarray:
    table, sums = space.table, np.empty(rows.shape)
    for part in blocks(len(rows), 2**15 / (rows.shape[1] * table.columns)):
        place = space.coordinates
        if own:
            place = Scaling(own.center[part, None], own.spread[part, None]).apply
        a, b = place(queries.X[queries.rows[part], None]), place(table.X.take(rows[part], axis=0))
        sums[part] = distance(a, b, table.weights, table.metric)
    return sums


def first_k(
    lists: Neighborhoods,
    rows: np.ndarray,
    trains: np.ndarray,
    splits: np.ndarray,
    k: int,
    omit_self: bool,
) -> tuple[Neighborhoods, np.ndarray]:
    found, short = Neighborhoods.empty(len(rows), k, lists.classes), np.ones(len(rows), dtype=bool)
    for part in blocks(len(rows), 2**16 / lists.k):
        listed, lines = lists.indices[rows[part]], rows[part]
        usable = trains.take(listed + trains.shape[1] * splits[part, None])
        if omit_self:
            usable &= listed != lines[:, None]
        kept = np.append(np.flatnonzero(usable), 0)
        starts = kept[:-1].searchsorted(np.arange(len(lines) + 1) * lists.k)
        places = kept.take(starts[:-1, None] + np.arange(k), mode="clip")
        short[part], labels = np.diff(starts) < k, lists.labels[lines]
        found.indices[part], found.labels[part] = listed.take(places), labels.take(places)
        if (ties_next := lists.ties_next[lines]).any():
            runs = np.cumsum(~ties_next, axis=1) - ~ties_next  # equal where distances are
            mine = runs.take(places)
            tied = (runs == mine[:, -1:]) & (np.arange(lists.k) > places[:, -1:] % lists.k)
            line, place = np.nonzero(tied & usable)
            np.add.at(found.unlisted[part], (line, labels[line, place]), 1)
            found.ties_next[part, :-1] = mine[:, 1:] == mine[:, :-1]
            found.ties_next[part, -1][line] = True
            short[part] |= (runs[:, -1] == mine[:, -1]) & ties_next[:, -1]
    return found, short


def winners(
    found: Neighborhoods, ties: str, class_weights: np.ndarray | None, by_distance: bool
) -> Votes:
    votes = Votes(np.empty(found.labels.shape, np.int32), np.empty(found.labels.shape, bool))
    shared = np.arange(len(found))
    if class_weights is None and not by_distance:
        for part in blocks(len(found), 2**18 / found.classes):
            votes.winners[part], votes.tied[part] = _one_vote_each(found[part], ties)
        shared = np.unique(np.flatnonzero(found.ties_next) // found.k)
    for part in blocks(len(shared), _SCORES_AT_ONCE / (found.k * found.classes)):
        lines = shared[part]
        multiples, _ = found[lines].whole_votes(np.arange(1, found.k + 1), by_distance)
        if class_weights is not None:
            multiples *= class_weights[:, None, None]
        leads = multiples >= EQUAL * multiples.max(axis=0)
        keys = np.where(leads, found[lines].precedence(ties).T[:, :, None], 2**62)
        votes.winners[lines], votes.tied[lines] = keys.min(axis=0) % found.classes, leads.sum(0) > 1
    return votes


def _one_vote_each(found: Neighborhoods, ties: str) -> Votes:
    """A class's key holds its votes above its precedence, so the largest key so far leads."""
    precedence = np.broadcast_to(found.precedence(ties), (len(found), found.classes))
    vote = found.classes * (found.k + 1)
    keys, leader = (vote - 1 - precedence).ravel(), np.zeros(len(found), dtype=np.intp)
    ballots = np.add(found.labels.T, np.arange(len(found)) * found.classes, order="C")
    leaders, tied = np.empty_like(ballots), np.empty(ballots.shape, dtype=bool)
    most, is_tied = np.zeros_like(leader), np.zeros(len(found), dtype=bool)
    for place, ballot in enumerate(ballots):
        keys[ballot] = key = keys.take(ballot) + vote
        count = key // vote
        tied[place] = is_tied = (count == most) | (is_tied & (count < most))
        leaders[place] = leader = np.maximum(leader, key)
        most = np.maximum(most, count)
    leaders = ~leaders
    return Votes((leaders - leaders // found.classes * found.classes).T, tied.T)


def moments_without(X: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    each = np.array([moments(X, np.delete(np.arange(len(X)), row)) for row in rows])
    return each[:, 0], each[:, 1]
