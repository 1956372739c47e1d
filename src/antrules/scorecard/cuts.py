"""Where a column's bins end: at first on round numbers, and later just where a step is sharp."""

import numpy as np

from antrules.binning.bins import RangeBins
from antrules.frames.columns import Kind
from antrules.scorecard import tuning

_CERTAIN = 20.0  # nats
_ROUNDNESS = 1.0  # the nats that a rounder threshold may lose


def round_ends(fine: RangeBins, counts: np.ndarray, sums: np.ndarray, n_bins: int) -> np.ndarray:
    """The fine bins that end up to `n_bins` coarse ones of similar weight, after 0 for missing."""
    last = fine.n_bins - 1
    masses = counts[1:]
    for _ in range(3):  # a very common value takes only one bin
        masses = np.minimum(masses, masses.sum() / n_bins)
    reached = np.cumsum(masses)
    marks = reached.searchsorted(np.arange(0.5, n_bins) * (reached[-1] / n_bins))
    ends = (marks[:-1] + marks[1:]) // 2 + 1
    if fine.column.kind == Kind.NUMBER:
        ends = _round_ends_between(fine, marks[:-1], marks[1:], ends)
    # A value that fills a bin by itself, such as 0 or a code for "none", gets one to itself.
    common = np.flatnonzero(counts[1:] * n_bins > 2 * counts[1:].sum())
    return np.unique(
        np.concatenate([[0, last, *_thin_step(counts, sums, n_bins)], ends, common, common + 1])
    )


def _thin_step(counts: np.ndarray, sums: np.ndarray, n_bins: int) -> list[int]:
    """The fine bin after which the standardised target jumps most, if that is in a tail.

    Even bins would miss a step in a thin tail, and the search would patch it with other terms.
    """
    below, total = np.cumsum(counts[1:]), np.cumsum(sums[1:])
    gaps = total[:-1] - below[:-1] * (total[-1] / below[-1])
    gains = np.square(gaps) / (below[:-1] * (1 - below[:-1] / below[-1]) + 1e-9) / 2
    best = int(gains.argmax())
    is_thin = min(below[best], below[-1] - below[best]) * n_bins < 2 * below[-1]
    return [best + 1] if is_thin and gains[best] > _CERTAIN else []


def _round_ends_between(
    fine: RangeBins, firsts: np.ndarray, lasts: np.ndarray, fallbacks: np.ndarray
) -> np.ndarray:
    """The bins that end at a round number between two of the column's values, given by rank."""
    with np.errstate(all="ignore"):
        rounded = _roundest_between(*(fine.highs[at].astype(np.float64) for at in (firsts, lasts)))
    return np.where(np.isfinite(rounded), fine.highs.searchsorted(rounded, "right"), fallbacks)


def _roundest_between(lows: np.ndarray, highs: np.ndarray) -> np.ndarray:
    """For each pair, a number with few digits that is at least the first and below the second."""
    unit = 10 ** np.floor(np.log10(highs - lows))
    found = np.round((lows + highs) / 2 / unit - 0.01) * unit
    for step in (5 * unit, 10 * unit):
        rounder = np.ceil(lows / step) * step
        found = np.where(rounder < highs, rounder, found)
    return found


def best_end(
    meaning: RangeBins,
    fine: np.ndarray,
    ends: np.ndarray,
    lift: np.ndarray,
    gradient: np.ndarray,
    curvature: np.ndarray,
) -> int:
    """Where the second of three `ends` belongs. It moves only for a clear gain.

    The rows are those between the outer ends. Each row's total is `lift` higher above the cut.
    """
    low, end, high = ends.tolist()
    crossing = np.where(fine > end, -lift, lift)
    gains = np.bincount(
        fine - low - 1, crossing * (gradient - crossing * curvature / 2), high - low
    )
    below, above = gains[1 : end - low], gains[end - low : -1]
    moves = np.concatenate([np.cumsum(below[::-1])[::-1], [0], np.cumsum(above)])
    if moves.max() <= tuning.SHARP_GAIN:
        return end
    as_good = low + 1 + np.flatnonzero(moves >= moves.max() - _ROUNDNESS)
    best = low + 1 + int(moves.argmax())
    if meaning.column.kind == Kind.NUMBER:
        rounded = int(
            _round_ends_between(meaning, as_good[:1] - 1, as_good[-1:], np.array([best]))[0]
        )
        best = rounded if rounded in as_good else best
    return best if moves[best - low - 1] > tuning.SHARP_GAIN else end
