"""A few rows in a few bins: enough for choices that must cost little beside the search."""

from dataclasses import dataclass

import numpy as np

from antrules.binning.binned import MAX_BINS, Binned, bin_table
from antrules.binning.bins import MISSING_BIN, Bins, RangeBins
from antrules.constraints.problem import Problem
from antrules.frames.cases import Cases
from antrules.frames.repeats import digests, words
from antrules.stats.ranks import ranked

MOST_ROWS = 3000
_TIE_BREAKING_COLUMNS = 4


@dataclass(frozen=True)
class Preview:
    rows: np.ndarray  # of the problem's sample
    fine: Binned

    @classmethod
    def of(cls, problem: Problem) -> "Preview":
        """Of the usable columns. It is made once for each sample."""
        return problem.sample.remembered(cls._of_sample, tuple(problem.usable))

    @classmethod
    def _of_sample(cls, sample: Cases, positions: tuple[int, ...]) -> "Preview":
        rows = np.arange(len(sample.y))
        if len(rows) > MOST_ROWS:
            # Evenly through the amounts, and not by the order in which the rows were given.
            cells = map(sample.table.cells, positions[:_TIE_BREAKING_COLUMNS])
            keys = digests((words(each) for each in cells if each.kind.has_order), len(rows))
            order = keys.argsort()
            by_amount = np.sort(ranked(sample.y)[1].take(order) * len(rows) + rows) % len(rows)
            order = order.take(by_amount)  # as a stable sort would give, in far less time
            rows = np.sort(order[(2 * np.arange(MOST_ROWS) + 1) * len(rows) // (2 * MOST_ROWS)])
            sample = sample.take(rows)
        # Asking for few bins would seek round cuts, which takes longer than all the rest.
        return cls(rows, bin_table(sample, MAX_BINS, positions))

    def coarse(self, n_bins: int) -> list[np.ndarray]:
        """By column, each row's bin."""
        pairs = zip(self.fine.columns, self.fine.bins, strict=True)
        return [_coarse(meaning, bins.astype(np.intp), n_bins) for meaning, bins in pairs]


def _coarse(meaning: Bins, bins: np.ndarray, n_bins: int) -> np.ndarray:
    """About `n_bins` that are equally full, after that of missing values. Categories stay."""
    if not isinstance(meaning, RangeBins) or meaning.n_bins <= n_bins:
        return bins
    rows = np.bincount(bins)
    rows[MISSING_BIN] = 0
    ends = rows.cumsum()
    coarse = ((ends - rows / 2) / ends[-1] * n_bins).astype(np.intp)
    coarse[1:] += 1
    return coarse.take(bins)
