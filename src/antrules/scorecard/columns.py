"""The binned table as the search needs it: sorted rows, knots for ramps, and what is allowed."""

from dataclasses import dataclass
from typing import TypeGuard

import numpy as np

from antrules.binning.binned import Binned
from antrules.binning.bins import (
    FIRST_CATEGORY_BIN,
    MISSING_BIN,
    OTHER_BIN,
    Bins,
    CategoryBins,
    GroupBins,
    RangeBins,
)
from antrules.binning.coarse import HASH_MULTIPLIER, CoarseBins, coarsened, row_hashes
from antrules.binning.cuts import FEW_VALUES
from antrules.compiled.job import Job
from antrules.compiled.packed import packed
from antrules.constraints.binning import CutBins
from antrules.frames.cells import Cells as ColumnCells
from antrules.frames.columns import FEWEST_ROWS_NAMED, Form, Kind
from antrules.scorecard import tuning
from antrules.scorecard.binwise import standardise, sum_bins, tally
from antrules.scorecard.cuts import oddness, round_ends
from antrules.scorecard.factors import (
    EXCEPT,
    LAST_BIN,
    RAMP,
    WITHIN,
    Cells,
    blank_of,
    pack,
    unpack,
)
from antrules.scorecard.facts import (
    ABOVE,
    AT_MOST,
    EQUAL,
    MISSING,
    OR_MISSING,
    OUTWARD,
    PRESENT,
    RAMPS,
    UNEQUAL,
    ColumnFacts,
)


@dataclass(frozen=True)
class Knots:
    """Round numbers near the ends of a column's bins, in its own units."""

    values: np.ndarray
    median: float  # one of them, at which a missing number counts


class Columns(CoarseBins):
    def __init__(
        self, fine: Binned, most_bins: int, negations: bool, linear: bool, job: Job
    ) -> None:
        y, weights = fine.training.y, fine.training.weights
        weights = np.ones(len(y)) if weights is None else weights.copy()
        self.highs = {  # of the fine bins that are joined; empty if they are not numbers
            column: np.array(meaning.highs if meaning.column.kind == Kind.NUMBER else (), float)
            for column, meaning in enumerate(fine.columns)
            if type(meaning) is RangeBins and meaning.n_bins > most_bins
        }
        order, (ends, self.counts) = job.gather(
            lambda: _row_order(fine.bins, y, weights),
            lambda: _coarse_ends(fine, weights, self.highs, most_bins),
        )
        bins = np.empty(fine.bins.shape, np.uint8)
        super().__init__(fine, order, ends, bins)
        numbers = np.zeros((len(bins) if linear else 0, len(y)), np.float32)
        self.cells = Cells(bins, numbers, np.zeros(self.counts.shape, np.float32))
        self.centres = np.zeros_like(self.cells.knots)
        self.kinds = _allowed_kinds(self.counts, self.has_order, negations)
        self.grouped: dict[int, GroupBins] = {}
        self.knots: dict[int, Knots] = {}
        ordered_weights = weights[order] if linear else weights

        def fill(column: int) -> None:
            cells = fine.bins[column].take(order)
            bins[column] = cells if ends[column] is None else coarsened(cells, ends[column])
            if linear:
                self._allow_ramps(column, ordered_weights)

        job.map(fill, range(len(bins)))
        # Beside the start, the opposite of a condition says nothing new. A missing number gets the
        # median's points, until it earns its own.
        self.kinds_alone = self.kinds & ~(UNEQUAL | PRESENT | OR_MISSING) | OUTWARD
        self.has_many_values = np.array([_has_many_values(each) for each in fine.columns], bool)
        self.n_rivals = np.maximum(  # among which a condition on each column is chosen
            self.n_bins, [getattr(meaning, "n_seen", 0) for meaning in fine.columns]
        )
        self.oddness, self.sizes = self._oddness(), np.ones(self.counts.shape, np.int64)
        known = self.counts[:, 1:].cumsum(axis=1)
        self.medians = (known < known[:, -1:] / 2).sum(axis=1) + 1
        by_column = self.n_bins, self.has_order, self.medians, self.kinds, self.kinds_alone
        by_bin = self.cells.knots, self.centres, self.oddness, self.sizes
        self.facts = packed(ColumnFacts(*by_column, *by_bin))

    def _oddness(self) -> np.ndarray:
        found = np.zeros(self.counts.shape)
        places, gaps = np.zeros(found.shape, bool), []
        for column, (meaning, ends) in enumerate(zip(self.fine.columns, self.ends, strict=True)):
            if is_plain(meaning) and meaning.n_bins > FEW_VALUES:
                cuts = np.arange(1, meaning.n_bins - 1) if ends is None else ends[1:-1]
                places[column, 1 : len(cuts) + 1] = True
                gaps.append(meaning.highs[cuts - 1 + np.arange(2)[:, None]])
        if gaps:
            found[places] = oddness(gaps)
        return found

    def _allow_ramps(self, column: int, weights: np.ndarray) -> None:
        meaning, counts, bins = self.meaning(column), self.counts[column], self.cells.bins[column]
        if not isinstance(meaning, RangeBins) or not _may_have_ramps(meaning):
            return
        numbers = self._cells_of(column).floats()
        if (knots := _knots(meaning, numbers, counts)) is None:
            return
        self.knots[column], low, high = knots, knots.values[0], knots.values[-1]
        self.kinds[column] |= RAMPS
        limits, sums = (low, knots.median, high), np.zeros(len(counts))
        out = self.cells.numbers[column]
        standardise(numbers, self.positions, bins, weights, limits, sums, out)
        self.cells.knots[column, : meaning.n_bins] = (knots.values - knots.median) / (high - low)
        self.centres[column] = sums / np.maximum(counts, 1e-300)

    def __len__(self) -> int:
        return len(self.n_bins)

    def meaning(self, column: int) -> Bins:
        return self.grouped.get(column) or super().meaning(column)

    def _cells_of(self, column: int) -> ColumnCells:
        return self.fine.training.table.cells(self.fine.columns[column].column.position or 0)

    def codes(self, column: int) -> np.ndarray:
        """For a column of categories: 0 where it is missing, or else 1 + the value's place."""
        return self._cells_of(column).values[self.positions].astype(np.intp) + 1

    def regroup(self, column: int, codes: np.ndarray, groups: np.ndarray) -> None:
        """Give one bin to each of the `groups`, which go by `codes`. Group 0 is the others."""
        values, fine = self._cells_of(column).categories, self.fine
        # A rare value that binning left among the others may be someone's name.
        bin_of = np.zeros(len(groups), np.uint8)
        bin_of[codes] = self.cells.bins[column]
        may_name = (np.bincount(codes) >= FEWEST_ROWS_NAMED) | (bin_of > OTHER_BIN)
        known = (groups * may_name)[1:]
        numbers = np.unique(known[known != 0])
        if not len(numbers):
            return
        places = [np.flatnonzero(known == number) for number in numbers]
        members = tuple(tuple(sorted(values[at] for at in group)) for group in places)
        bins = np.where(known == 0, OTHER_BIN, FIRST_CATEGORY_BIN + numbers.searchsorted(known))
        self.cells.bins[column] = np.append(MISSING_BIN, bins).astype(np.uint8).take(codes)
        meaning = GroupBins(fine.columns[column].column, members, len(values))
        self.grouped[column] = meaning
        self.n_bins[column] = self.n_rivals[column] = meaning.n_bins
        self.sizes[column, FIRST_CATEGORY_BIN : meaning.n_bins] = [*map(len, members)]

    def are_named(self, names: tuple[str, ...]) -> np.ndarray:
        return np.array([meaning.column.name in names for meaning in self.fine.columns], bool)

    def running_sums(
        self, support: np.ndarray, gradient: np.ndarray, curvature: np.ndarray, columns: slice
    ) -> np.ndarray:
        """Columns x bins x 3: the sums over bins 1 to each."""
        sums = np.zeros((*self.counts[columns].shape, 3))
        sum_bins(self.cells.bins[columns], support, gradient, curvature, sums)
        sums[:, 0] = 0
        return sums.cumsum(axis=1)

    def alone(self, factor: int) -> int:
        """The factor as a column's table has it: missing values take no side."""
        column, kind, low, high, _ = unpack(factor)
        if kind == RAMP:
            return factor
        if low > high or (low, high) == (1, LAST_BIN):
            return blank_of(column)
        if self.has_order[column]:
            cut = low - 1 if low > 1 else high
            low, high = (1, cut) if cut < self.medians[column] else (cut + 1, LAST_BIN)
        return pack(column, WITHIN, low, high, 0)

    def opposite(self, factor: int) -> int | None:
        """The condition that selects all other rows, if it is allowed."""
        column, kind, low, high, or_missing = unpack(factor)
        allowed = int(self.kinds[column])
        or_missing = int(not or_missing and bool(allowed & MISSING))
        if kind == RAMP:
            return None
        if low > high:
            return pack(column, WITHIN, 1, LAST_BIN, 0) if allowed & PRESENT else None
        if (low, high) == (1, LAST_BIN):
            low, high = 1, 0
        elif self.has_order[column]:
            low, high = (1, low - 1) if low > 1 else (high + 1, LAST_BIN)
        elif self.n_bins[column] == 4 and not self.counts[column, OTHER_BIN]:
            low = high = 5 - low  # the other of two categories
        elif kind == WITHIN:
            return pack(column, EXCEPT, low, high, or_missing) if allowed & UNEQUAL else None
        return pack(column, WITHIN, low, high, or_missing)


def _row_order(bins: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """By target and then by content, so that the order given cannot affect the rules."""
    keys = row_hashes(bins, weights.astype(np.float32).view(np.uint32).astype(np.uint64))
    targets = y.astype(np.float64).view(np.uint64)  # near amounts share their leading bits
    keys = (keys + targets) * HASH_MULTIPLIER
    return np.argsort(targets >> np.uint64(38) << np.uint64(38) | keys >> np.uint64(26))


def _coarse_ends(
    fine: Binned, weights: np.ndarray, highs: dict[int, np.ndarray], most_bins: int
) -> tuple[tuple[np.ndarray | None, ...], np.ndarray]:
    """For the columns that have `highs`. Also the weight in each bin: columns x bins."""
    standard = fine.training.y - fine.training.y.mean()
    standard *= weights / (standard.std() or 1)
    all_ends, all_counts = [], []
    for column, (meaning, cells) in enumerate(zip(fine.columns, fine.bins, strict=True)):
        ends, (counts, sums) = None, np.zeros((2, meaning.n_bins))
        tally(cells, weights, standard, counts, sums)
        if column in highs:
            ends = round_ends(highs[column], counts, sums, most_bins)
            counts = np.add.reduceat(counts, np.concatenate([[0], ends[:-1] + 1]))
        all_ends.append(ends)
        all_counts.append(counts)
    padded = np.zeros((len(all_counts), max([2, *map(len, all_counts)])))
    for row, counts in zip(padded, all_counts, strict=True):
        row[: len(counts)] = counts
    return tuple(all_ends), padded


def _allowed_kinds(counts: np.ndarray, has_order: np.ndarray, negations: bool) -> np.ndarray:
    allowed = np.where(has_order, ABOVE | AT_MOST, EQUAL)
    allowed[counts[:, 0] > 0] |= MISSING | OR_MISSING | PRESENT * negations
    allowed[~has_order & (np.count_nonzero(counts[:, 1:], axis=1) > 2)] |= UNEQUAL * negations
    return allowed


def is_plain(meaning: Bins) -> TypeGuard[RangeBins]:
    """Whether its cuts are plain numbers, and not the user's own."""
    return type(meaning) is RangeBins and meaning.is_plain_number


def _has_many_values(meaning: Bins) -> bool:
    """Groups that the user gave stay as they are."""
    return type(meaning) is CategoryBins and len(meaning.categories) > tuning.MANY_VALUES


def _may_have_ramps(meaning: RangeBins) -> bool:
    is_amount = meaning.column.kind == Kind.NUMBER and meaning.column.form in (None, Form.FRACTION)
    return is_amount and meaning.n_bins > 3 and not isinstance(meaning, CutBins)


def _dense_range(numbers: np.ndarray) -> tuple[float, float]:
    """Without thin tails, so that some rows are always near the end of a curve."""
    if not len(numbers):
        return 0.0, 0.0
    few = min(tuning.END_ROWS, len(numbers) // 10)
    ranks = np.array([0, few, 3 * few])
    ordered = np.sort(numbers)
    (least, low, above), (most, high, below) = ordered[ranks].tolist(), ordered[~ranks].tolist()
    return max(least, low - (above - low)), min(most, high + (high - below))


def _knots(meaning: RangeBins, numbers: np.ndarray, counts: np.ndarray) -> Knots | None:
    low, high = _dense_range(numbers[np.isfinite(numbers)])
    size = max(abs(low), abs(high))
    if not 1e-200 < size < 1e200 or high - low < 1e-11 * size:
        return None
    exact = np.concatenate([[low], meaning.highs]).clip(low, high)
    is_new = np.concatenate([[True], exact[1:] > exact[:-1]])
    values, places = exact[is_new], is_new.cumsum() - 1
    # Each moves by less than half of the way to a neighbour.
    gaps = np.full(len(values) + 1, high - low)
    gaps[1:-1] = values[1:] - values[:-1]
    units = 10 ** np.floor(np.log10(np.minimum(gaps[:-1], gaps[1:]) * 1.001))
    values = np.maximum.accumulate(np.rint(values / units) * units)[places]
    middle = counts[1:].cumsum().searchsorted(counts[1:].sum() / 2) + 1
    return Knots(values, values[middle]) if values[0] < values[-1] else None
