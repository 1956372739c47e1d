"""Whether a share, a rate or a mean has moved from what a model recorded.

A shift must be both too large for chance and large enough to matter. With a million rows, any
difference is the first; with twenty, many are the second.
"""

import math
from statistics import NormalDist

import numpy as np

from antrules.stats.intervals import mean_margin

FALSE_ALARMS = 0.01  # the chance that one family of tests finds a shift where there is none
NOTABLE_PSI = 0.1  # the usual mark in credit scoring
_NOTABLE_SHARE_RATIO = 2  # for small rules, whose PSI stays low whatever happens to them
_NOTABLE_SHARE_CHANGE = 0.01
_NOTABLE_ODDS_RATIO = 1.5
_NOTABLE_MEAN_CHANGE = 0.25  # in standard deviations of the amounts
# Rules were chosen because their training rows looked extreme, so their rates regress to the mean.
_SELECTION_MARGIN = 1.0  # in standard errors
_FEWEST_FOR_A_MEAN = 10
_NOTABLE_SIZE_RATIO = 1.5  # a mile is 1.6 kilometres


def mean_interval(rows: float, mean: float, spread: float) -> tuple[float, float] | None:
    reach = mean_margin(spread, rows)
    return (mean - reach, mean + reach) if rows >= 2 else None


def critical_z(n_tests: int) -> float:
    """Two-sided, with Bonferroni's correction."""
    return NormalDist().inv_cdf(1 - FALSE_ALARMS / (2 * max(1, n_tests)))


def stricter(z: float, design_effect: float) -> float:
    """For a test of rates or means whose variance is so many times what its rows suggest."""
    return (z + _SELECTION_MARGIN) * math.sqrt(design_effect) - _SELECTION_MARGIN


def psi(expected: np.ndarray, actual: np.ndarray) -> float:
    """The population stability index of rows by group. An empty group counts as half a row."""
    held = (expected > 0) | (actual > 0)
    before, now = (np.where(rows > 0, rows, 0.5)[held] / rows.sum() for rows in (expected, actual))
    return float((now - before) @ np.log(now / before))


def difference_z(expected: np.ndarray, actual: np.ndarray) -> float:
    """How far two counts of rows by group differ: the G-test, as a normal deviate."""
    table = np.array([expected, actual], np.float64)
    table = table[:, table.sum(axis=0) > 0]
    if (freedom := table.shape[1] - 1) < 1 or not table.sum(axis=1).all():
        return 0.0
    alike = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    statistic = max(0.0, 2 * (table * np.log(np.where(table > 0, table / alike, 1))).sum())
    # Williams's correction, without which a few rows look like strong evidence.
    by_side, by_group = (table.sum() * (1 / table.sum(axis=k)).sum() - 1 for k in (1, 0))
    statistic /= 1 + by_side * by_group / (6 * table.sum() * freedom)
    if freedom == 1:
        return math.sqrt(statistic)
    variance = 2 / (9 * freedom)  # Wilson and Hilferty's approximation
    return ((statistic / freedom) ** (1 / 3) - 1 + variance) / math.sqrt(variance)


def population_shifted(expected: np.ndarray, actual: np.ndarray, z: float) -> bool:
    return psi(expected, actual) >= NOTABLE_PSI and difference_z(expected, actual) > z


def share_shifted(expected: np.ndarray, actual: np.ndarray, z: float) -> bool:
    """Each holds a group's rows, and then the other rows."""
    low, high = sorted(rows[0] / rows.sum() for rows in (expected, actual))
    doubled = high >= _NOTABLE_SHARE_RATIO * low and high - low >= _NOTABLE_SHARE_CHANGE
    return (doubled or psi(expected, actual) >= NOTABLE_PSI) and difference_z(expected, actual) > z


def size_shifted(expected: tuple[float, ...], actual: tuple[float, ...], z: float) -> bool:
    """Each holds the rows, the geometric mean of their sizes, and the logarithms' spread."""
    (n_before, before, spread_before), (n_now, now, spread_now) = expected, actual
    error = max(spread_before, spread_now) * math.sqrt(1 / n_before + 1 / n_now)
    return abs(math.log(now / before)) > max(math.log(_NOTABLE_SIZE_RATIO), z * error)


def gini_error(events: float, others: float) -> float:
    """The standard error of a Gini near 0, as in Mann and Whitney's test. Others have less."""
    return math.sqrt((events + others + 1) / (3 * events * others))


def rate_shifted(expected: np.ndarray, actual: np.ndarray, z: float) -> bool:
    """Each holds a group's events, and then its other rows."""
    before, now = (math.log((rows[0] + 0.5) / (rows[1] + 0.5)) for rows in (expected, actual))
    notable = abs(now - before) >= math.log(_NOTABLE_ODDS_RATIO)
    return notable and is_beyond_chance(expected, actual, z)


def is_beyond_chance(expected: np.ndarray, actual: np.ndarray, z: float) -> bool:
    """Whether a line's rate has moved, from its events and its other rows."""
    return difference_z(expected, actual) > z + _SELECTION_MARGIN


def mean_shifted(expected: np.ndarray, actual: np.ndarray, z: float) -> bool:
    """Each holds a group's rows, mean and standard deviation."""
    (n_before, before, spread_before), (n_now, now, spread_now) = expected, actual
    if min(n_before, n_now) < _FEWEST_FOR_A_MEAN:
        return False
    # The larger spread serves for both, as a few rows of a skewed amount understate theirs.
    spread = max(spread_before, spread_now, 1e-12 * abs(before))
    error = spread * math.sqrt(1 / (n_before - 1) + 1 / (n_now - 1))
    return abs(now - before) > max(
        _NOTABLE_MEAN_CHANGE * spread_before, (z + _SELECTION_MARGIN) * error
    )
