"""The binned table as the search needs it: sorted rows, knots for ramps, and what is allowed."""

from dataclasses import dataclass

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
from antrules.compiled.packed import packed
from antrules.constraints.binning import CutBins
from antrules.frames.cells import Cells as ColumnCells
from antrules.frames.columns import FEWEST_ROWS_NAMED, Form, Kind
from antrules.scorecard import facts as kinds
from antrules.scorecard import tuning
from antrules.scorecard.binwise import standardise, sum_bins, tally
from antrules.scorecard.cuts import oddness, round_ends
from antrules.scorecard.factors import (
    EXCEPT,
    LAST_BIN,
    RAMP,
    WITHIN,
    Cells,
    pack,
    unpack,
)
from antrules.scorecard.facts import ColumnFacts


@dataclass(frozen=True)
class Knots:
    """Round numbers near the ends of a column's bins, in its own units."""

    values: np.ndarray
    median: float  # one of them, at which a missing number counts


class Columns(CoarseBins):
    def __init__(self, fine: Binned, most_bins: int, negations: bool, linear: bool) -> None:
        training = fine.training
        weights = np.ones(len(training.y)) if training.weights is None else training.weights.copy()
        order = _row_order(fine.bins, training.y, weights)
        all_ends: list[np.ndarray | None] = [None] * len(fine.columns)
        self.highs: dict[int, np.ndarray] = {}  # of the joined fine bins, if they are numbers
        standard = training.y - training.y.mean()
        standard *= weights / (standard.std() or 1)
        bins, counts = np.empty(fine.bins.shape, np.uint8), []
        for column, (meaning, cells) in enumerate(zip(fine.columns, fine.bins, strict=True)):
            weight, sums = np.zeros((2, meaning.n_bins))
            tally(cells, weights, standard, weight, sums)
            if type(meaning) is RangeBins and meaning.n_bins > most_bins:
                is_number = meaning.column.kind == Kind.NUMBER
                highs = self.highs[column] = np.array(meaning.highs if is_number else (), float)
                ends = all_ends[column] = round_ends(highs, weight, sums, most_bins)
                cells = coarsened(cells, ends)
                weight = np.append(weight[0], np.add.reduceat(weight, ends[:-1] + 1))
            bins[column] = cells.take(order)
            counts.append(weight)
        super().__init__(fine, order, tuple(all_ends), bins)
        self.counts = np.zeros((len(bins), self.n_bins.max(initial=2)))  # the weight in each bin
        for row, weight in zip(self.counts, counts, strict=True):
            row[: len(weight)] = weight
        self.kinds = _allowed_kinds(self.counts, self.has_order, negations)
        numbers = np.zeros((len(bins) if linear else 0, len(weights)), np.float32)
        self.cells = Cells(bins, numbers, np.zeros(self.counts.shape, np.float32))
        self.centres = np.zeros_like(self.cells.knots)
        self.grouped: dict[int, GroupBins] = {}
        self.knots: dict[int, Knots] = {}
        weights = weights[order]
        for column in range(len(numbers)):
            self._allow_ramps(column, weights)
        # Beside the start, the opposite of a condition says nothing new.
        self.kinds_alone = self.kinds & ~(kinds.UNEQUAL | kinds.PRESENT)
        self.kinds_alone &= ~kinds.OR_MISSING
        # A missing number gets the median's points, until it earns its own.
        self.kinds_alone |= kinds.OUTWARD
        known = self.counts[:, 1:].cumsum(axis=1)
        self.has_many_values = np.array([_has_many_values(each) for each in fine.columns], bool)
        self.n_rivals = np.maximum(  # among which a condition on each column is chosen
            self.n_bins, [getattr(meaning, "n_seen", 0) for meaning in fine.columns]
        )
        self.oddness = np.zeros(self.counts.shape)  # of the cut after each bin
        for column, meaning in enumerate(fine.columns):
            if (
                type(meaning) is RangeBins
                and meaning.is_plain_number
                and meaning.n_bins > FEW_VALUES
            ):
                cuts = all_ends[column]
                cuts = np.arange(1, meaning.n_bins - 1) if cuts is None else cuts[1:-1]
                self.oddness[column, 1 : len(cuts) + 1] = oddness(meaning.highs, cuts)
        self.sizes = np.ones(self.counts.shape, np.int64)  # how many values each bin names
        self.medians = np.count_nonzero(known < known[:, -1:] / 2, axis=1) + 1
        by_column = self.n_bins, self.has_order, self.medians, self.kinds, self.kinds_alone
        by_bin = self.cells.knots, self.centres, self.oddness, self.sizes
        self.facts = packed(ColumnFacts(*by_column, *by_bin))

    def _allow_ramps(self, column: int, weights: np.ndarray) -> None:
        meaning, counts, bins = self.meaning(column), self.counts[column], self.cells.bins[column]
        if not isinstance(meaning, RangeBins) or not _may_have_ramps(meaning):
            return
        numbers = self._cells_of(column).floats()
        if (knots := _knots(meaning, numbers, counts)) is None:
            return
        self.knots[column], low, high = knots, knots.values[0], knots.values[-1]
        self.kinds[column] |= kinds.RAMPS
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

    def regroup(self, column: int, groups: np.ndarray) -> None:
        """Give one bin to each of the `groups`, which go by `codes`. Group 0 is the others."""
        values, codes, fine = self._cells_of(column).categories, self.codes(column), self.fine
        # A rare value that binning left among the others may be someone's name.
        is_binned = fine.bins[column, self.positions] > OTHER_BIN
        may_name = (np.bincount(codes) >= FEWEST_ROWS_NAMED) | (np.bincount(codes, is_binned) > 0)
        known = (groups * may_name)[1:]
        numbers = np.unique(known[known != 0])
        if not len(numbers):
            return
        places = [np.flatnonzero(known == number) for number in numbers]
        members = tuple(tuple(sorted(values[at] for at in group)) for group in places)
        bins = np.where(known == 0, OTHER_BIN, FIRST_CATEGORY_BIN + numbers.searchsorted(known))
        self.cells.bins[column] = np.append(MISSING_BIN, bins)[codes]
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
            return pack(column, WITHIN, 1, 0, 1)
        if self.has_order[column]:
            cut = low - 1 if low > 1 else high
            low, high = (1, cut) if cut < self.medians[column] else (cut + 1, LAST_BIN)
        return pack(column, WITHIN, low, high, 0)

    def opposite(self, factor: int) -> int | None:
        """The condition that selects all other rows, if it is allowed."""
        column, kind, low, high, or_missing = unpack(factor)
        allowed = int(self.kinds[column])
        or_missing = int(not or_missing and bool(allowed & kinds.MISSING))
        if kind == RAMP:
            return None
        if low > high:
            return pack(column, WITHIN, 1, LAST_BIN, 0) if allowed & kinds.PRESENT else None
        if (low, high) == (1, LAST_BIN):
            low, high = 1, 0
        elif self.has_order[column]:
            low, high = (1, low - 1) if low > 1 else (high + 1, LAST_BIN)
        elif self.n_bins[column] == 4 and not self.counts[column, OTHER_BIN]:
            low = high = 5 - low  # the other of two categories
        elif kind == WITHIN:
            return pack(column, EXCEPT, low, high, or_missing) if allowed & kinds.UNEQUAL else None
        return pack(column, WITHIN, low, high, or_missing)


def _row_order(bins: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """By target and then by content, so that the order given cannot affect the rules."""
    keys = row_hashes(bins, weights.astype(np.float32).view(np.uint32).astype(np.uint64))
    targets = y.astype(np.float64).view(np.uint64)  # near amounts share their leading bits
    keys = (keys + targets) * HASH_MULTIPLIER
    return np.argsort(targets >> np.uint64(38) << np.uint64(38) | keys >> np.uint64(26))


def _allowed_kinds(counts: np.ndarray, has_order: np.ndarray, negations: bool) -> np.ndarray:
    allowed = np.where(has_order, kinds.ABOVE | kinds.AT_MOST, kinds.EQUAL)
    allowed[counts[:, 0] > 0] |= kinds.MISSING | kinds.OR_MISSING | kinds.PRESENT * negations
    allowed[~has_order & (np.count_nonzero(counts[:, 1:], axis=1) > 2)] |= kinds.UNEQUAL * negations
    return allowed


def _has_many_values(meaning: Bins) -> bool:
    """Groups that the user gave stay as they are."""
    return type(meaning) is CategoryBins and len(meaning.categories) > tuning.MANY_VALUES


def _may_have_ramps(meaning: RangeBins) -> bool:
    is_plain = meaning.column.kind == Kind.NUMBER and meaning.column.form in (None, Form.FRACTION)
    return is_plain and meaning.n_bins > 3 and not isinstance(meaning, CutBins)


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
    exact = np.append(low, meaning.highs.astype(float).clip(low, high))
    values, places = np.unique(exact, return_inverse=True)
    # Each moves by less than half of the way to a neighbour.
    gaps = np.diff(values, prepend=-np.inf, append=np.inf).clip(max=high - low)
    units = 10 ** np.floor(np.log10(np.minimum(gaps[:-1], gaps[1:]) * 1.001))
    values = np.maximum.accumulate(np.rint(values / units) * units)[places]
    middle = counts[1:].cumsum().searchsorted(counts[1:].sum() / 2) + 1
    return Knots(values, values[middle]) if values[0] < values[-1] else None
