"""The training rows in at most 256 bins a column, cut finely only where that matters."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from antrules.binning.binned import Binned
from antrules.binning.bins import Bins, RangeBins
from antrules.binning.cuts import FEW_VALUES, choose_cuts, roundness
from antrules.compiled.job import Job

FINE_BINS = 4096  # from which the cuts are chosen
MOST_BINS = 256
_ROUND_CUTS = 8  # of a column, that count as round whatever they are
_EVEN_CUTS = (12, 160)  # on short tables, and on the longest


@dataclass(frozen=True)
class Rows:
    fine: Binned
    positions: np.ndarray  # of these rows in `fine`
    ends: tuple[np.ndarray | None, ...]  # by column, the last fine bin of each coarse one
    roundness: tuple[np.ndarray, ...]  # by column, of the cut after each fine bin
    bins: np.ndarray  # uint8, columns x rows
    classes: np.ndarray
    weights: np.ndarray  # float32

    @classmethod
    def of(cls, fine: Binned, job: Job) -> "Rows":
        training, n_rows = fine.training, fine.bins.shape[1]
        classes = training.classes.astype(np.int32)
        weights = (np.ones(n_rows) if training.weights is None else training.weights).astype("f4")
        n_even = int(np.clip(np.sqrt(n_rows) / 3, *_EVEN_CUTS))
        bins = fine.bins.astype(np.uint8)

        digits = tuple(job.map(roundness, fine.columns))

        def coarsen(at: int) -> np.ndarray | None:
            column, own = fine.columns[at], fine.bins[at]
            if not isinstance(column, RangeBins) or column.n_bins <= max(1.5 * n_even, FEW_VALUES):
                return None
            ends = choose_cuts(own, digits[at], classes, weights, training.n_classes, n_even)
            bins[at] = _coarse(ends, own)
            return ends

        ends = tuple(job.map(coarsen, range(len(bins))))
        return cls(fine, np.arange(n_rows), ends, digits, bins, classes, weights)

    @property
    def n_classes(self) -> int:
        return self.fine.training.n_classes

    @cached_property
    def columns(self) -> tuple[Bins, ...]:
        return tuple(
            RangeBins(bins.column, bins.lows[ends[:-1]], bins.highs[ends[1:] - 1])
            if ends is not None and isinstance(bins, RangeBins)
            else bins
            for bins, ends in zip(self.fine.columns, self.ends, strict=True)
        )

    @cached_property
    def n_bins(self) -> np.ndarray:
        return np.array([column.n_bins for column in self.columns], np.int64)

    @cached_property
    def has_order(self) -> np.ndarray:
        return np.array([isinstance(column, RangeBins) for column in self.fine.columns], np.bool_)

    @cached_property
    def excess_digits(self) -> np.ndarray:
        """For every column's bins: how much longer its cut is than the column's round ones."""
        excess = np.zeros(self.n_bins.sum())
        for own, ends, stop in zip(self.roundness, self.ends, self.n_bins.cumsum(), strict=True):
            if len(own) > FEW_VALUES:
                own = own if ends is None else own[ends]
                cuts = np.sort(own[1:-1])[-_ROUND_CUTS:]
                np.maximum(cuts[:1].sum() - own[1:], 0, out=excess[stop - len(own) + 1 : stop])
        return excess

    def class_totals(self) -> np.ndarray:
        return np.bincount(self.classes, self.weights, self.n_classes)

    def in_order(self) -> "Rows":
        """Sorted by class and then by content, so that the order given cannot affect the rules."""
        keys = self.weights.view(np.uint32).astype(np.uint64)
        if (amounts := self.fine.training.amounts) is not None:
            keys += amounts[self.positions].view(np.uint64) % np.uint64(2**31 - 1)
        for own in self.bins:
            keys += own
            keys *= np.uint64(0x9E3779B97F4A7C15)
        return self.take(np.argsort(self.classes.astype(np.uint64) << 53 | keys >> 11))

    def take(self, rows: np.ndarray) -> "Rows":
        kept = (self.bins.take(rows, axis=1), self.classes[rows], self.weights[rows])
        return Rows(self.fine, self.positions[rows], self.ends, self.roundness, *kept)

    def recut(self, ends: dict[int, np.ndarray]) -> "Rows":
        """The same rows, with other ends for the bins of some columns."""
        bins = self.bins.copy()
        for column, own in ends.items():
            bins[column] = _coarse(own, self.fine.bins[column, self.positions])
        return replace(self, ends=tuple(ends.get(*old) for old in enumerate(self.ends)), bins=bins)


def scattered(n_rows: int) -> np.ndarray:
    """An order in which every stretch takes rows evenly from all parts of the given one."""
    step = int(n_rows / 1.618034)
    while math.gcd(step, n_rows) > 1:
        step += 1
    return np.arange(0, n_rows * max(step, 1), max(step, 1)) % max(n_rows, 1)


def _coarse(ends: np.ndarray, fine: np.ndarray) -> np.ndarray:
    return ends.searchsorted(np.arange(ends[-1] + 1)).astype(np.uint8).take(fine)
