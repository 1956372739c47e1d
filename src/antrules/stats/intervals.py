"""Confidence intervals for a share, a count and a risk. They are of 95% unless `z` says."""

import math
from collections.abc import Sequence
from statistics import NormalDist

from antrules.stats.estimates import UNKNOWN, Z_95, Estimate
from antrules.stats.survival import LifeTable


def wilson_interval(part: float, whole: float, z: float = Z_95) -> tuple[float, float]:
    """The score interval for a share. With no rows, any share is possible."""
    if not whole:
        return 0.0, 1.0
    squared = z**2
    middle = (part + squared / 2) / (whole + squared)
    spread = max(0.0, part * (whole - part) / whole)
    reach = z * math.sqrt(spread + squared / 4) / (whole + squared)
    return (middle - reach if part else 0.0), (middle + reach if part < whole else 1.0)


def count_interval(count: float, z: float = Z_95) -> tuple[float, float]:
    """Garwood's, for the mean of a Poisson count."""
    from scipy.special import gammaincinv  # slow to import, and most commands never need it

    tail = NormalDist().cdf(-z)
    low, high = gammaincinv(count, tail) if count else 0, gammaincinv(count + 1, 1 - tail)
    return float(low), float(high)


def risk_estimates(table: LifeTable, times: Sequence[float]) -> list[Estimate]:
    """Kaplan and Meier's, by each of the times up to which any row was followed."""

    def by(time: float, risk: float, low: float, high: float) -> Estimate:
        if low < high:
            return Estimate(risk, low, high)
        # Greenwood's interval has no width if no row, or every row, had the event.
        cases = float(table.events.sum() if risk else table.at_risk_by(time))
        return Estimate(risk, *wilson_interval(risk * cases, cases) if cases else (math.nan,) * 2)

    found = map(by, times, table.risk(times).tolist(), *table.interval(times).tolist())
    return [e if known else UNKNOWN for e, known in zip(found, table.is_known(times), strict=True)]
