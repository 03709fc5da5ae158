"""How neighbours vote, and the choice of k by leave-one-out.

`KNNClassifier("auto")`, `compare` and `explain` all get their k from `choose_left_out`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from knnlab.classifiers.criteria import Scorer, Scores
from knnlab.neighbors.choice import DEFAULT_LARGEST_K, Choice
from knnlab.neighbors.neighborhoods import Neighborhoods
from knnlab.neighbors.search import Searcher, most_left_out
from knnlab.neighbors.threads import blocks

_EDGE = 0.8  # a best k beyond this share of the largest tried is at the edge
_LARGEST_K = 400
_FEWEST_OF_A_CLASS = 20  # rows that a sample keeps of a rare class
_LEAST_WEIGHT = 1e-6  # of the largest class weight
_VOTES_AT_ONCE = 2**22  # rows × k × classes


@dataclass(frozen=True)
class Voting:
    """The rule by which neighbours vote."""

    distance_ties: str = "share"
    ties: str = "first_label"
    by_distance: bool = False
    class_weights: np.ndarray | None = None

    def proba(self, found: Neighborhoods) -> np.ndarray:
        """The vote fractions (queries, classes), of which the first highest is the winner's."""
        weights = found.inverse_distances() if self.by_distance else 1.0
        votes = found.votes(weights, self.class_weights)
        proba = self._fractions(votes)
        if self.ties != "first_label":
            # The least possible lead, where the tie rule prefers a later class to the first.
            winners = found.winner(proba, self.ties)
            rows = np.flatnonzero(winners != proba.argmax(axis=1))
            proba[rows, winners[rows]] = np.nextafter(proba[rows].max(axis=1), 1)
        return proba

    def proba_by_k(self, found: Neighborhoods, ks: np.ndarray) -> np.ndarray:
        """The vote fractions at each of the rising `ks`: (queries, len(ks), classes)."""
        votes = found.first(ks[-1]).votes_by_k(ks, self.by_distance)
        if self.class_weights is not None:
            votes *= self.class_weights
        return self._fractions(votes)

    def score_each_k(self, found: Neighborhoods, scorer: Scorer) -> Scores:
        """The score of the vote at k = 1 to `found.k`."""
        if scorer.needs_probabilities:
            ks = np.arange(1, found.k + 1)
            parts = [
                scorer(self.proba_by_k(found, ks[part]).round(12))  # equal fractions must tie
                for part in blocks(found.k, _VOTES_AT_ONCE / (len(found) * found.classes))
            ]
        else:
            winners = found.winners(self.ties, self.class_weights, self.by_distance).winners
            parts = [
                scorer.of_predictions(winners[:, part])
                for part in blocks(found.k, _VOTES_AT_ONCE / len(found))
            ]
        return Scores(*np.concatenate(parts, axis=1))

    def _fractions(self, votes: np.ndarray) -> np.ndarray:
        """Where only classes of next to no weight have votes, the class weights alone decide."""
        weights = self.class_weights
        if weights is not None and not (counts := weights >= _LEAST_WEIGHT * weights.max()).all():
            votes = np.where(votes[..., counts].any(axis=-1, keepdims=True), votes, weights)
        return votes / votes.sum(axis=-1, keepdims=True)


@dataclass(frozen=True)
class LeftOutChoice(Choice):
    """The k that leave-one-out favours, and how firmly.

    Attributes
    ----------
    k : int
    metric : str
    criterion : str
    score, standard_error : float
        The criterion at that k. Higher is better, so log loss comes negated.
    accuracy : float
        The plain accuracy at that k, whatever the criterion.
    close : tuple of int
        Every k within one standard error of the best, under that metric. `k_range` is their span.
    tie_decided, predictions : int
        How many predictions at that k the tie rule decided, and out of how many.
    table : DataFrame
        The `score` and `score_se` of each `k` and `metric` that was tried.
    """

    metric: str
    criterion: str
    score: float
    table: pd.DataFrame = field(repr=False, compare=False)


def choose_left_out(
    searchers: Mapping[str, Searcher], rows: np.ndarray, scorer: Scorer, voting: Voting
) -> LeftOutChoice:
    """The best k and metric; among equals the smaller k, and then the earlier metric.

    `searchers` holds the training rows under each metric, and `scorer` their labels and groups.
    Each of `rows` is predicted without itself and its group. k runs to 25, and twice as far
    whenever the best is at the edge.
    """
    limit = min(most_left_out(len(scorer.labels), scorer.groups), _LARGEST_K)
    sample, largest, metrics = scorer.subset(rows), min(DEFAULT_LARGEST_K, limit), list(searchers)
    while True:
        found = [each.left_out(largest, rows, scorer.groups) for each in searchers.values()]
        by_metric = [voting.score_each_k(neighbors, sample) for neighbors in found]
        scores, errors = np.transpose(by_metric, (1, 2, 0))  # each (k, metrics)
        at, best = divmod(int(scores.argmax()), len(metrics))
        if at + 1 <= _EDGE * largest or largest == limit:
            break
        largest = min(2 * largest, limit)

    ks, proba = np.arange(1, largest + 1), voting.proba(found[best].first(at + 1))
    # One mistake more can be exactly one standard error, and rounding must not decide that.
    is_close = scores[at, best] - scores[:, best] <= errors[at, best] + 1e-9
    leaders = np.isclose(proba, proba.max(axis=1, keepdims=True), rtol=1e-14, atol=0)
    plain = Scorer("accuracy", scorer.labels).subset(rows)
    return LeftOutChoice(
        k=at + 1,
        metric=metrics[best],
        criterion=scorer.criterion,
        score=float(scores[at, best]),
        standard_error=float(errors[at, best]),
        accuracy=float(plain(proba[:, None]).score[0]),
        close=tuple(ks[is_close].tolist()),
        tie_decided=int((leaders.sum(axis=1) > 1).sum()),
        predictions=len(rows),
        table=pd.DataFrame(
            {
                "k": ks.repeat(len(metrics)),
                "metric": metrics * largest,
                "score": scores.ravel(),
                "score_se": errors.ravel(),
            }
        ),
    )


def order_by_value(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """An order of the rows, class by class, that does not depend on their order in the table."""
    direction = np.sqrt(np.arange(2, points.shape[1] + 2))
    return np.lexsort((np.einsum("ij,j->i", points, direction), labels))


def rows_to_leave_out(points: np.ndarray, labels: np.ndarray, most: int | None) -> np.ndarray:
    """All the rows, or about `most` of them, spread evenly through each class.

    The rows' values decide the sample, and their order does not.

    >>> len(rows_to_leave_out(np.arange(1000.0)[:, None], np.arange(1000) // 990, most=100))
    109
    """
    if most is None or len(labels) <= most:
        return np.arange(len(labels))
    sample = []
    for rows in np.split(order_by_value(points, labels), np.bincount(labels).cumsum()[:-1]):
        count = min(max(round(most * len(rows) / len(labels)), _FEWEST_OF_A_CLASS), len(rows))
        sample.append(rows[((np.arange(count) + 0.5) * len(rows) / count).astype(np.intp)])
    return np.sort(np.concatenate(sample))
