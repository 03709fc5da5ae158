"""Numbers such as -999 that stand for a missing value. `distinct` is sorted, and has no NaN."""

import re
from itertools import product

import numpy as np

# 99, 998, 777, 99.9, -8, -111 and the like, and the ends of a 16-bit integer.
_USUAL_CODE = re.compile(
    r"-?(9+[6-9]|77+|88+|666+|99+\.9+|3276[78])|-([789]|9\.9+|(?P<digit>\d)(?P=digit){2,})"
)
_MOST_CODES = 4  # at each end: refused, don't know, not asked and missing
_MANY_VALUES = 10  # fewer different ones have no range to speak of


def distinct_numbers(values: np.ndarray) -> np.ndarray:
    return np.unique(values[~np.isnan(values)])


def missing_codes(values: np.ndarray, distinct: np.ndarray) -> list[float]:
    """The values at either end that can only be codes for a missing one.

    >>> values = np.array([1.0, 2, 3, 4, 5, -9, -9, 998, 998, 999])
    >>> missing_codes(values, distinct_numbers(values))
    [-9.0, 998.0, 999.0]
    """
    inner = distinct[_MOST_CODES:-_MOST_CODES]
    if len(inner) >= _MANY_VALUES and not any(is_far(end, inner) for end in distinct[[0, -1]]):
        return []  # as in most columns, so a wide table is read sooner
    # Each code is measured against the values that are none, so the most codes are tried first.
    for low, high in product(_outlying(distinct), _outlying(distinct[::-1])):
        stop = len(distinct) - high
        codes = [*distinct[:low].tolist(), *distinct[stop:].tolist()]
        if all(_is_code(code, distinct[low:stop], values) for code in codes):
            return codes
    return []


def is_far(code: float, rest: np.ndarray) -> bool:
    """Whether a known code, such as 999, lies too far from the other values to be one of them."""
    if len(rest) < 2:
        return False
    # Beside the prices 9, 19 and 29, 99 is a price.
    has_range = len(rest) >= _MANY_VALUES or _is_scale(rest) or code < 0
    # A price may well be 999, but hardly anything is -999.
    least = 0.5 if code <= -99 and _is_usual(code) else 2
    return code < 0 <= rest[0] or (has_range and _ranges_away(code, rest) > least)


def spike(values: np.ndarray, distinct: np.ndarray) -> float | None:
    """A repeated value that stands apart, such as a blood pressure of 0, and may be a code."""
    if len(distinct) < 3:
        return None
    for end, rest in ((distinct[0], distinct[1:]), (distinct[-1], distinct[:-1])):
        if (count := np.count_nonzero(values == end)) < 3:
            continue
        gap, is_only_negative = _distance(end, rest), end < 0 <= rest[0]
        if len(rest) < _MANY_VALUES:
            is_apart = (gap > 2 and abs(end) >= 9) or (gap > 1 and is_only_negative)
            if is_apart and np.median(np.diff(rest)) == 1 and count > len(values) / 50:
                return end
        elif is_only_negative or _ranges_away(end, rest) > 2:
            return end
        elif (end in (0, 9) or _is_usual(end)) and gap > 3 * np.median(np.diff(rest)):
            lower, upper = np.quantile(values[values != end], [0.25, 0.75])
            spread = upper - lower
            if gap > spread / 4 and not lower - 1.5 * spread <= end <= upper + 1.5 * spread:
                return end
    return None


def _outlying(ordered: np.ndarray) -> list[int]:
    """How many of the first values may be codes, in falling order: those before a wide step."""
    first = ordered[: _MOST_CODES + 2].tolist()
    steps = enumerate(zip(first, first[1:], first[2:], strict=False), start=1)
    counts = [count for count, (a, b, c) in steps if abs(b - a) > 2 * abs(c - b) or a < 0 <= b]
    return [*reversed(counts), 0]


def _is_code(value: float, rest: np.ndarray, values: np.ndarray) -> bool:
    if not value or not is_far(value, rest):
        return False
    repeats = int(np.count_nonzero(values == value))
    if _is_usual(value):
        return abs(value) >= 999 or repeats > 1
    # Any other number is a code if it is far enough out, again and again.
    if len(rest) >= _MANY_VALUES:
        is_far_enough = _ranges_away(value, rest) > (2 if value < 0 else 10)
    else:
        is_far_enough = value < 0 and _is_scale(rest) and _ranges_away(value, rest) > 10
    return is_far_enough and repeats > 2


def _is_usual(code: float) -> bool:
    return _USUAL_CODE.fullmatch(f"{code:.7g}") is not None


def _is_scale(distinct: np.ndarray) -> bool:
    """Whether the values lie as close as the answers 1 to 5 do."""
    return distinct[-1] - distinct[0] < 1.5 * len(distinct)


def _distance(value: float, rest: np.ndarray) -> float:
    return max(rest[0] - value, value - rest[-1])


def _ranges_away(value: float, rest: np.ndarray) -> float:
    return float(_distance(value, rest)) / float(rest[-1] - rest[0])
