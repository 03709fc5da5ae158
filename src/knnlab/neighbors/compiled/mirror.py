"""When the training rows are themselves the queries, score each pair once and offer it to both.

No leaf is passed over, so this is for tables so wide that boxes would rule out few.
"""

import numpy as np

from knnlab.neighbors.compiled import vectors
from knnlab.neighbors.compiled.candidates import Candidates, Tolerance, offer
from knnlab.neighbors.compiled.jit import kernel
from knnlab.neighbors.compiled.vectors import LANES, aligned, lowest_bit
from knnlab.neighbors.threads import Progress, run_all, stage, threads_for

TERM_SECONDS = 1e-11  # roughly, for one column of one pair; it only decides whether threads start

_TERMS_PER_TASK = 2**31  # a twentieth of a second


def scan_mirrored(
    rows: np.ndarray,
    leaves: np.ndarray,
    words: np.ndarray,
    unit: float,
    groups: np.ndarray,
    lists: Candidates,
    tolerance: Tolerance,
    progress: Progress | None,
) -> None:
    """Fill the `lists` of the `rows`, which are rounded in `leaves` and again in `words`.

    The rows are in the order of their groups.
    """
    terms = len(rows) * leaves.size
    threads = threads_for(TERM_SECONDS * terms)
    count = 2 ** int(max(np.log2(terms / _TERMS_PER_TASK) / 2 + 1, np.log2(2 * threads - 1) + 1))
    edges = np.linspace(0, len(leaves), count + 1).astype(int)

    def scan(parts: tuple[int, int]) -> None:
        ours, theirs = ((edges[part], edges[part + 1]) for part in parts)
        scores = aligned(LANES, LANES)
        _scan(rows, leaves, words, unit, groups, ours, theirs, lists, tolerance, scores)

    # In one round no two tasks share a part, so no list is written by two threads.
    for turn in range(count):
        pairs = [(part, part ^ turn) for part in range(count) if part <= part ^ turn]
        run_all(scan, pairs, stage(progress, turn / count, (turn + 1) / count), threads > 1)


@kernel
def _scan(
    rows: np.ndarray,
    leaves: np.ndarray,
    words: np.ndarray,
    unit: float,
    groups: np.ndarray,
    ours: tuple[int, int],
    theirs: tuple[int, int],
    lists: Candidates,
    tolerance: Tolerance,
    scores: np.ndarray,
) -> None:
    width, limits = leaves.shape[1], lists.limits
    for block in range(ours[0], ours[1]):
        first = block * LANES
        last = min(LANES, len(rows) - first) - 1
        for leaf in range(max(theirs[0], block), theirs[1]):
            end = min(leaf * LANES + LANES, len(rows)) - 1
            if groups[rows[end]] == lists.groups[first]:  # all of both are in one group
                continue
            start, arrays = leaf * LANES, (leaves[leaf], words[first:], limits[first:], scores)
            for a in range(0, last + 1, 4):
                four = a, min(a + 1, last), min(a + 2, last), min(a + 3, last)
                if tolerance.manhattan:
                    vectors.score_minima(arrays, width, unit, four)
                else:
                    vectors.score_products(arrays, width, unit, four)
            filled = (1 << len(rows) - start) - 1 if len(rows) - start < LANES else -1
            for lane in range(last + 1):
                query, line = first + lane, scores[lane]
                hits = vectors.at_most(scores, lane, limits[query]) & filled
                if hits:
                    offer(lists, query, tolerance, hits, line, rows[start:], groups)
                hits = vectors.each_at_most(line, limits[start:]) if leaf > block else 0
                while hits:
                    hit, hits = lowest_bit(hits), hits & (hits - 1)
                    offer(
                        lists, start + hit, tolerance, np.int64(1), line[hit:], rows[query:], groups
                    )
