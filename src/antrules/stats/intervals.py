"""Confidence intervals for a share, a count and a mean. They are of 95% unless `z` says."""

import math
from statistics import NormalDist

from antrules.stats.estimates import Z_95


def wilson_interval(part: float, whole: float, z: float = Z_95) -> tuple[float, float]:
    """The score interval for a share. With no rows, any share is possible."""
    if not whole:
        return 0.0, 1.0
    squared = z**2
    middle = (part + squared / 2) / (whole + squared)
    spread = max(0.0, part * (whole - part) / whole)
    reach = z * math.sqrt(spread + squared / 4) / (whole + squared)
    return (middle - reach if part else 0.0), (middle + reach if part < whole else 1.0)


def mean_margin(spread: float, cases: float) -> float:
    """Half the width of Student's interval. `spread` is the root of the mean squared deviation."""
    from scipy.special import stdtrit  # slow to import, and most commands never need it

    if cases < 2:
        return math.nan
    return float(stdtrit(cases - 1, 0.975)) * spread / math.sqrt(cases - 1)


def count_interval(count: float, z: float = Z_95) -> tuple[float, float]:
    """Garwood's, for the mean of a Poisson count."""
    from scipy.special import gammaincinv  # slow to import, and most commands never need it

    tail = NormalDist().cdf(-z)
    low, high = gammaincinv(count, tail) if count else 0, gammaincinv(count + 1, 1 - tail)
    return float(low), float(high)
