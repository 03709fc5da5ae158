"""Tell identifiers from measurements by their values alone.

Each function takes a column without its missing cells, and those rows' classes as codes.
"""

import numpy as np


def decides_class(values: np.ndarray, labels: np.ndarray) -> bool:
    """Whether rows with the same value always have the same class."""
    # Most columns fail on their first value, which saves the sort.
    if (labels[values == values[0]] != labels[0]).any():
        return False
    order = np.argsort(values)
    return not ((np.diff(values[order]) == 0) & (np.diff(labels[order]) != 0)).any()


def is_in_blocks(labels: np.ndarray) -> bool:
    """Whether each class's rows follow one another."""
    return bool(np.count_nonzero(np.diff(labels)) < np.count_nonzero(np.bincount(labels)))


def counts_rows(values: np.ndarray, distinct: np.ndarray, labels: np.ndarray) -> bool:
    """Whether whole numbers were handed out, not measured."""
    ties = len(values) - len(distinct)
    steps = np.diff(values)
    same_class = np.diff(labels) == 0
    if same_class.mean() > 0.8 and (steps[same_class] == 1).all():
        return True  # the count starts again in each class
    if ties > len(values) / 5:
        return False
    gaps = np.diff(distinct)
    if not ties and (gaps == gaps[0]).all() and (gaps[0] == 1 or len(values) >= 20):
        return True
    # Measurements that lie this close together would often coincide, as birthdays do.
    expected_ties = np.log(2) * len(distinct) / (2 * np.median(gaps))
    if ties <= expected_ties / 4 and expected_ties - ties > 3.5 * np.sqrt(expected_ties):
        return True
    is_one_way = bool((steps > 0).all() or (steps < 0).all())
    return len(values) >= 20 and is_one_way and is_in_blocks(labels)


def steps_through_classes(values: np.ndarray, labels: np.ndarray) -> bool:
    """Whether numbers, such as a clock's, move in even steps through a file sorted by class."""
    steps = np.diff(values)
    return len(values) >= 20 and np.ptp(steps) < 0.01 * abs(steps[0]) and is_in_blocks(labels)


def numbers_subjects(values: np.ndarray, distinct: np.ndarray, labels: np.ndarray) -> bool:
    """Whether whole numbers name units, such as patients or days, that have several rows each."""
    if not 10 <= len(distinct) <= len(values) / 2:
        return False
    in_turn = len(distinct) >= 20 and (np.diff(values) >= 0).all()
    is_pure = decides_class(values, labels)
    if not (in_turn or is_pure):
        return False
    # A measurement that decides the class does so by ranges, and some values are commoner.
    switches = np.count_nonzero(np.diff(labels[np.argsort(values)]))
    counts = np.unique(values, return_counts=True)[1]
    is_even = np.ptp(distinct) < len(distinct) and np.mean(counts == np.median(counts)) > 0.9
    return bool(is_even or (is_pure and switches > 3 * (labels.max() + 1)))
