"""The training rows in at most 256 bins a column, cut finely only where that matters."""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from antrules.binning.binned import Binned
from antrules.binning.bins import Bins, RangeBins
from antrules.binning.cuts import FEW_VALUES, choose_cuts, roundness
from antrules.binning.reordering import reordered
from antrules.caching import cached_property
from antrules.compiled.job import Job
from antrules.stats.ranks import ranked

FINE_BINS = 4096  # from which the cuts are chosen
MOST_BINS = 256
HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_BLOCK_ROWS = 2**16
_ROUND_CUTS = 8  # of a column, that count as round whatever they are
_EVEN_CUTS = (12, 160)  # on short tables, and on the longest


@dataclass(frozen=True)
class CoarseBins:
    """Neighbouring fine bins joined, for some of the rows or all, in any order."""

    fine: Binned
    positions: np.ndarray  # of these rows in `fine`
    # By column, the last fine bin of each coarse one. None where the fine bins are kept.
    ends: tuple[np.ndarray | None, ...]
    bins: np.ndarray  # uint8, columns x rows

    def meaning(self, column: int) -> Bins:
        fine, ends = self.fine.columns[column], self.ends[column]
        if ends is None or not isinstance(fine, RangeBins):
            return fine
        return replace(fine, lows=fine.lows[ends[:-1]], highs=fine.highs[ends[1:] - 1])

    @cached_property
    def n_bins(self) -> np.ndarray:
        pairs = zip(self.fine.columns, self.ends, strict=True)
        sizes = [fine.n_bins if ends is None else len(ends) for fine, ends in pairs]
        return np.array(sizes, np.int64)

    @cached_property
    def has_order(self) -> np.ndarray:
        return np.array([isinstance(column, RangeBins) for column in self.fine.columns], np.bool_)

    def recut(self, new_ends: dict[int, np.ndarray]) -> Self:
        """The same rows, with other ends for the bins of some columns."""
        bins = self.bins.copy()
        for column, ends in new_ends.items():
            bins[column] = coarsened(self.fine.bins[column, self.positions], ends)
        all_ends = tuple(new_ends.get(column, old) for column, old in enumerate(self.ends))
        return replace(self, ends=all_ends, bins=bins)


@dataclass(frozen=True)
class CoarseCases(CoarseBins):
    """With each row's class and weight, and with cuts that part the classes."""

    roundness: tuple[np.ndarray, ...]  # by column, of the cut after each fine bin
    classes: np.ndarray
    weights: np.ndarray  # float32

    @classmethod
    def of(cls, fine: Binned, job: Job) -> Self:
        training, n_rows = fine.training, fine.bins.shape[1]
        classes, weights = training.strata.astype(np.int32), training.row_weights().astype("f4")
        n_even = int(np.clip(np.sqrt(n_rows) / 3, *_EVEN_CUTS))
        bins = np.empty(fine.bins.shape, np.uint8)

        def coarsen(at: int) -> tuple[np.ndarray, np.ndarray | None]:
            column, cells = fine.columns[at], fine.bins[at]
            digits = roundness(column)
            if not isinstance(column, RangeBins) or column.n_bins <= max(1.5 * n_even, FEW_VALUES):
                bins[at] = cells
                return digits, None
            ends = choose_cuts(cells, digits, classes, weights, training.n_strata, n_even)
            bins[at] = coarsened(cells, ends)
            return digits, ends

        found = job.map(coarsen, range(len(bins)))
        digits, ends = tuple(each for each, _ in found), tuple(each for _, each in found)
        return cls(fine, np.arange(n_rows), ends, bins, digits, classes, weights)

    @property
    def n_classes(self) -> int:
        return self.fine.training.n_strata

    @cached_property
    def columns(self) -> tuple[Bins, ...]:
        return tuple(map(self.meaning, range(len(self.ends))))

    @cached_property
    def excess_digits(self) -> np.ndarray:
        """For every column's bins: how much longer its cut is than the column's round ones."""
        excess = np.zeros(self.n_bins.sum())
        for fine, ends, stop in zip(self.roundness, self.ends, self.n_bins.cumsum(), strict=True):
            if len(fine) > FEW_VALUES:
                digits = fine if ends is None else fine[ends]
                usual = np.sort(digits[1:-1])[-_ROUND_CUTS:][:1].sum()
                np.maximum(usual - digits[1:], 0, out=excess[stop - len(digits) + 1 : stop])
        return excess

    def class_totals(self) -> np.ndarray:
        return self._class_totals.copy()

    @cached_property
    def _class_totals(self) -> np.ndarray:
        return np.bincount(self.classes, self.weights, self.n_classes)

    def in_order(self, job: Job) -> Self:
        """Sorted by class and then by content, so that the order given cannot affect the rules."""
        keys = self.weights.view(np.uint32).astype(np.uint64)
        if (y := self.fine.training.y).dtype.kind == "f":  # the strata say only part of it
            # By rank, so that neither the amounts' unit nor their origin affects the rules.
            keys += ranked(y.take(self.positions))[1].view(np.uint64)

        def mix(start: int) -> None:
            rows = slice(start, start + _BLOCK_ROWS)
            hashes = row_hashes(self.bins[:, rows], keys[rows])
            keys[rows] = self.classes[rows].astype(np.uint64) << 53 | hashes >> 11

        job.map(mix, range(0, len(keys), _BLOCK_ROWS))
        return self.take(keys.argsort(), job)

    def take(self, rows: np.ndarray, job: Job | None = None) -> Self:
        job = job or Job()
        bins, positions, classes, weights = job.gather(
            partial(reordered, self.bins, rows, job),
            *(partial(each.take, rows) for each in (self.positions, self.classes, self.weights)),
        )
        return replace(self, positions=positions, bins=bins, classes=classes, weights=weights)


def coarsened(fine_bins: np.ndarray, ends: np.ndarray) -> np.ndarray:
    return ends.searchsorted(np.arange(ends[-1] + 1)).astype(np.uint8).take(fine_bins)


def row_hashes(bins: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Each row's bins, mixed in place into its 64-bit key."""
    for column in bins:
        keys += column
        keys *= HASH_MULTIPLIER
    return keys


def scattered(n_rows: int) -> np.ndarray:
    """An order in which every stretch takes rows evenly from all parts of the given one."""
    step = int(n_rows / 1.618034)
    while math.gcd(step, n_rows) > 1:
        step += 1
    return np.arange(0, n_rows * max(step, 1), max(step, 1)) % max(n_rows, 1)
