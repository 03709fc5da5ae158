"""A split's neighbours from shared lists, and the winner of the vote at every k."""

import numpy as np

from knnlab.neighbors.compiled.jit import inlined, kernel
from knnlab.neighbors.neighborhoods import EQUAL, Neighborhoods, Votes


def first_k(
    lists: Neighborhoods,
    rows: np.ndarray,
    trains: np.ndarray,
    splits: np.ndarray,
    k: int,
    omit_self: bool,
) -> tuple[Neighborhoods, np.ndarray]:
    found, short = Neighborhoods.empty(len(rows), k, lists.classes), np.empty(len(rows), dtype=bool)
    work = np.empty(k + 1, dtype=np.intp)
    _first_k(*lists.arrays[:3], rows, trains, splits, omit_self, work, *found.arrays, short)
    return found, short


@kernel
def _first_k(
    lists: np.ndarray,
    list_labels: np.ndarray,
    list_ties: np.ndarray,
    rows: np.ndarray,
    trains: np.ndarray,
    splits: np.ndarray,
    omit_self: bool,
    runs: np.ndarray,
    indices: np.ndarray,
    labels: np.ndarray,
    ties_next: np.ndarray,
    unlisted: np.ndarray,
    short: np.ndarray,
) -> None:
    k, length = indices.shape[1], lists.shape[1]
    for query in range(len(rows)):
        row, mask = rows[query], trains[splits[query]]
        listed, codes, ties, own = (
            lists[row],
            list_labels[row],
            list_ties[row],
            row if omit_self else -1,
        )
        count = at = run = 0  # rows of one run are equally far
        while count < k and at < length:
            i, j = np.uintp(count), np.uintp(at)
            indices[query, i], labels[query, i], runs[i] = listed[j], codes[j], run
            count += mask[np.uintp(listed[j])] & (listed[j] != own)
            run, at = run + 1 - ties[j], at + 1
        for place in range(k - 1 if run < at else 0):
            ties_next[query, place] = runs[place] == runs[place + 1]
        while at < length and ties[at - 1]:
            if mask[listed[at]] and listed[at] != own:
                unlisted[query, codes[at]] += 1
                ties_next[query, k - 1] = True
            at += 1
        short[query] = count < k or ties[at - 1]


def winners(
    found: Neighborhoods, ties: str, class_weights: np.ndarray | None, by_distance: bool
) -> Votes:
    votes = Votes(np.empty(found.labels.shape, np.int32), np.empty(found.labels.shape, bool))
    weights = found.inverse_distances() if by_distance else np.ones((1, found.k))
    worth = np.ones(found.classes) if class_weights is None else class_weights
    labels, unlisted = (np.ascontiguousarray(a, np.int32) for a in (found.labels, found.unlisted))
    if labels.view(np.uint32).max(initial=0) >= found.classes:  # the kernel would not notice
        raise IndexError(f"a label is not the code of one of {found.classes} classes")
    ballots = labels, np.ascontiguousarray(found.ties_next), unlisted, np.ascontiguousarray(weights)
    work = *np.zeros((2, found.classes)), np.empty(found.classes, dtype=np.intp)
    _winners(*ballots, worth, np.ascontiguousarray(found.precedence(ties)), *work, *votes)
    return votes


@kernel
def _winners(
    labels: np.ndarray,
    ties_next: np.ndarray,
    unlisted: np.ndarray,
    weights: np.ndarray,
    worth: np.ndarray,
    precedence: np.ndarray,
    votes: np.ndarray,  # (classes,) zeros: room for the votes of the nearer rows
    in_run: np.ndarray,  # and for the counts among the rows at one distance
    members: np.ndarray,  # and for the classes that those have
    winners: np.ndarray,
    tied: np.ndarray,
) -> None:
    k = labels.shape[1]
    for query in range(len(labels)):
        order = precedence[query if len(precedence) > 1 else 0]
        weight, codes = weights[query if len(weights) > 1 else 0], labels[query]
        lead, start = (-1.0, np.uintp(0), False), 0
        while start < k:
            i, end = np.uintp(start), start + 1
            if not ties_next[query, i]:
                code = np.uintp(codes[i])
                votes[code] += weight[i]
                lead = _contest(lead, votes[code] * worth[code], code, order)
                winners[query, i], tied[query, i], start = lead[1], lead[2], end
                continue
            while end < k and ties_next[query, end - 1]:
                end += 1
            count = size = 0
            for j in range(start, end + len(votes) * ties_next[query, end - 1]):
                member, rows = (codes[j], 1) if j < end else (j - end, unlisted[query, j - end])
                if rows and not in_run[member]:
                    members[count], count = member, count + 1
                in_run[member] += rows
                size += rows
            before = lead
            for j in range(start, end):
                lead = before[0] * size, before[1], before[2]  # times `size`, all votes are whole
                for at in range(count):
                    code = np.uintp(members[at])
                    whole = votes[code] * size + in_run[code] * weight[i] * (j + 1 - start)
                    lead = _contest(lead, whole * worth[code], code, order)
                winners[query, j], tied[query, j] = lead[1], lead[2]
            for at in range(count):
                votes[members[at]] += in_run[members[at]] * weight[i]
                in_run[members[at]] = 0
            lead, start = (lead[0] / size, lead[1], lead[2]), end
        for j in range(len(votes) if ties_next[query, k - 1] else 0):
            votes[j] = 0
        for j in range(k):
            votes[np.uintp(codes[j])] = 0


@inlined
def _contest(
    lead: tuple[float, np.uintp, bool], votes: float, code: np.uintp, order: np.ndarray
) -> tuple[float, np.uintp, bool]:
    """The (votes, class, whether tied) in the lead, once a class has risen to these votes."""
    most, leader, tied = lead
    wins, draws = votes * EQUAL > most, (votes >= most * EQUAL) & (code != leader)
    takes = wins | draws & (order[code] < order[leader])
    return votes if wins else most, code if takes else leader, (tied | draws) & (not wins)
