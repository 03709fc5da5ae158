"""Numbers as the lecture's figures and slides write them, whatever their size."""

import math

from knnlab.plots.labels import power_of_ten

_MOST_NINES = 4  # decimals of a percentage just short of 100


def percent(share: float, decimals: int = 0) -> str:
    """A percentage, with more decimals where it would pass for none or all.

    >>> percent(0.634), percent(0.00125), percent(0.9996), percent(1), percent(1 - 1e-9)
    ('63%', '0.12%', '99.96%', '100%', 'over 99.9999%')
    """
    if math.isnan(share):
        return "undefined"
    if 0 < 100 * share < 10**-decimals:
        return f"{float(f'{100 * share:.2g}'):.12f}".rstrip("0").rstrip(".") + "%"
    while share < 1 and round(100 * share, decimals) == 100:
        if decimals >= _MOST_NINES:
            return f"over 99.{'9' * _MOST_NINES}%"
        decimals += 1
    return f"{share:.{decimals}%}"


def about(number: float) -> str:
    """Three digits or more, or a power of ten once the number is long.

    >>> about(1.228), about(2700.2), about(1e36), about(2.0**1000), about(2.5e-7)
    ('1.23', '2,700', '10³⁶', '1.1 × 10³⁰¹', '2.5 × 10⁻⁷')
    """
    if number == 0 or 1e-3 <= number < 1e7:
        return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"
    mantissa, exponent = f"{number:.1e}".split("e")
    power = power_of_ten(int(exponent))
    return power if mantissa == "1.0" else f"{float(mantissa):g} × {power}"
