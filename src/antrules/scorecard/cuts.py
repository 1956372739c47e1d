"""Where a column's bins end: at first on round numbers, and later just where a step is sharp."""

import math

import numpy as np

from antrules.binning.thresholds import number_between, roundest
from antrules.compiled.jit import as_int, kernel
from antrules.stats.rounding import plain_number, tidy

_CERTAIN = 20.0  # nats
_MARGIN = 0.02  # of a range, so that a round number at its foot belongs to the range below alone
_NEIGHBOURHOODS = 8  # of a column
_ODDEST = 1.5  # digits
_ROUNDNESS = 1.0  # the nats that a rounder threshold may lose


def oddness(gaps: list[np.ndarray]) -> np.ndarray:
    """For each cut of some columns in turn: its digits beyond what a person would write.

    A column's `gaps` are 2 x cuts: the values on either side.
    """
    below, above = np.concatenate(gaps, axis=1, dtype=float)
    counts, places = np.array([column.shape[1] for column in gaps]), np.arange(len(below))
    sizes, stops = counts.repeat(counts), counts.cumsum().repeat(counts)
    reach = 1 + sizes // _NEIGHBOURHOODS
    with np.errstate(all="ignore"):
        steps = roundest(below + _MARGIN * (above - below), above)[1]
        top = above[np.minimum(places + reach, stops - 1)]
        foot = below[np.maximum(places - reach, stops - sizes)]
        return np.fmin(np.fmax(np.log10((top - foot) / 2) - steps, 0), _ODDEST)


def roundest_cuts(gaps: list[tuple[float, float]], takes_high: bool) -> list[tuple[float, float]]:
    """A number between each two values, and how many digits shorter it is than their gap asks for.

    It may be the higher value itself if it `takes_high`, and otherwise the lower.
    """
    lows, highs = np.array(gaps, np.float64).reshape(-1, 2).T
    with np.errstate(all="ignore"):
        margins = _MARGIN * (highs - lows)
        feet, tops = (lows + margins, highs) if takes_high else (lows, highs - margins)
        found = zip(
            gaps, ((feet + tops) / 2).tolist(), roundest(feet, tops)[1].tolist(), strict=True
        )
    return [_cut(*gap, middle, digits, takes_high) for gap, middle, digits in found]


def _cut(
    low: float, high: float, middle: float, digits: float, takes_high: bool
) -> tuple[float, float]:
    end, gap = high if takes_high else low, high - low
    if not 1e-12 * max(abs(low), abs(high), 1e-280) < gap < 1e300:  # no room for arithmetic
        if math.isfinite(end):
            return end, 0
        # `number_between` may give its lower number, and never its higher.
        return (-number_between(-high, -low) if takes_high else number_between(low, high)), 0
    cut = tidy(round(middle / 10**digits) * 10**digits)
    is_between = low < cut < high or cut == end
    return plain_number(cut if is_between else end), min(digits - math.log10(gap), _ODDEST)


def round_ends(highs: np.ndarray, counts: np.ndarray, sums: np.ndarray, n_bins: int) -> np.ndarray:
    """The fine bins that end up to `n_bins` coarse ones of similar weight, after 0 for missing.

    `highs` has the greatest number in fine bins 1, 2, ..., or is empty if they are not numbers.
    `counts` and `sums` have each fine bin's weight, and its sum of the standardised target.
    """
    is_end, marks = np.zeros(len(counts), bool), np.empty(n_bins, np.int64)
    marks = marks[: _mark_ends(counts, sums, is_end, marks)]
    firsts, lasts = marks[:-1], marks[1:]
    is_end[_roundest_ends(highs, firsts, lasts, (firsts + lasts) // 2 + 1)] = True
    return is_end.nonzero()[0]


@kernel
def _mark_ends(counts: np.ndarray, sums: np.ndarray, is_end: np.ndarray, marks: np.ndarray) -> int:
    """Set the ends that must be exact. Returns the number of `marks`, the even bins' middles."""
    n_bins = len(marks)
    last, whole, total = len(counts) - 1, 0.0, 0.0
    for bin in range(1, last + 1):
        whole, total = whole + counts[bin], total + sums[bin]
    cap, capped = np.inf, whole
    for _ in range(3):  # a very common value takes only one bin
        cap, capped = min(cap, capped / n_bins), 0.0
        for bin in range(1, last + 1):
            capped += min(counts[bin], cap)
    is_end[0] = is_end[last] = True
    n_marks, reached = as_int(0), 0.0
    below = gap = best_gain = 0.0
    best, is_thin = as_int(0), False
    for bin in range(1, last + 1):
        reached += min(counts[bin], cap)
        while n_marks < n_bins and reached >= (n_marks + 0.5) * (capped / n_bins):
            marks[n_marks] = bin - 1
            n_marks += 1
        # A value that fills a bin by itself, such as 0 or a code for "none", gets one to itself.
        if counts[bin] * n_bins > 2 * whole:
            is_end[bin - 1] = is_end[bin] = True
        below, gap = below + counts[bin], gap + sums[bin] - counts[bin] * (total / whole)
        gain = gap * gap / (below * (1 - below / whole) + 1e-9) / 2
        if bin < last and gain > best_gain:
            best, best_gain, is_thin = bin, gain, min(below, whole - below) * n_bins < 2 * whole
    # Even bins would miss a step in a thin tail, and the search would patch it with other terms.
    if is_thin and best_gain > _CERTAIN:
        is_end[best] = True
    return n_marks


def _roundest_ends(
    highs: np.ndarray, firsts: np.ndarray, lasts: np.ndarray, fallbacks: np.ndarray
) -> np.ndarray:
    """The bins that end just under the roundest number between pairs of values, given by rank."""
    if not len(highs):
        return fallbacks
    low, high = highs[firsts], highs[lasts]
    with np.errstate(all="ignore"):
        width = high - low
        foot = low + _MARGIN * width
        steps = 10 ** roundest(foot, high)[1]
        numbers = np.rint((foot + high) / 2 / steps) * steps  # of equally round ones, the middle
        # A little less, as a product of floats may lie just beyond the round number.
        ends = highs.searchsorted(numbers - 1e-9 * width)
    return np.where((firsts < ends) & (ends <= lasts), ends, fallbacks)


def best_end(
    highs: np.ndarray, fine: np.ndarray, ends: np.ndarray, gains: np.ndarray, least_gain: float
) -> int:
    """Where the second of three `ends` belongs. It moves only to gain `least_gain` nats.

    The rows are those between the outer ends, and `gains` is what each gains by changing sides.
    """
    low, end, high = ends.tolist()
    if gains @ (gains > 0) <= least_gain:  # as on most small tables
        return end
    gains = np.bincount(fine - low - 1, gains, high - low)
    below, above = gains[1 : end - low], gains[end - low : -1]
    moves = np.concatenate([below[::-1].cumsum()[::-1], [0], above.cumsum()])
    if moves.max() <= least_gain:
        return end
    as_good = low + 1 + np.flatnonzero(moves >= moves.max() - _ROUNDNESS)
    best = low + 1 + int(moves.argmax())
    rounded = _roundest_ends(highs, as_good[:1] - 1, as_good[-1:], np.array([best])).item()
    best = rounded if rounded in as_good else best
    return best if moves[best - low - 1] > least_gain else end
