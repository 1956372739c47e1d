"""A table as the published learners search it: levels, class-sorted bitsets and terms."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from antrules.binning.binned import MAX_BINS, Binned, bin_table
from antrules.binning.bins import FIRST_CATEGORY_BIN, Bins, RangeBins
from antrules.compiled.bits import WORD
from antrules.compiled.packed import packed
from antrules.errors import AntrulesError
from antrules.frames.cases import Cases
from antrules.frames.columns import Column, Kind
from antrules.published.common.coverage import FEW_WORDS, CaseSets, fill_below, match_rule
from antrules.published.common.cuts import Cutter, discretise_column
from antrules.published.common.imputation import impute_column
from antrules.published.common.intervals import interval_among
from antrules.published.common.tally import Tally
from antrules.published.common.terms import NO_TERM, make_term, term_parts

BITSET_BYTES = 2**26  # or as much as the levels take, if that is more
MAX_BITSETS = 2048  # for one column
MAX_TALLY_CELLS = 2**22  # levels x classes, in one column's tally

Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]


@dataclass(frozen=True)
class Levels:
    """What a column's levels stand for. They are its bins, unless it was cut into intervals."""

    bins: Bins
    fill: int  # the level that missing values were given; 0 if they match no term
    last_bins: Sequence[int]  # of each level


@dataclass(frozen=True)
class Encoded:
    training: Cases
    columns: tuple[Levels, ...]
    cases: CaseSets
    rows: np.ndarray  # each training row's place among the padded rows
    everyone: np.ndarray  # the bitset of all the cases
    totals: np.ndarray  # their weight, by class

    @property
    def originals(self) -> list[Column]:
        """The user's columns, of which `columns` are the levels."""
        return [levels.bins.column for levels in self.columns]

    def match(self, terms: Sequence[int], among: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The bitset of the cases in `among` that pass every term, and their counts by class."""
        self._check(terms, among)
        covered, counts = np.empty_like(among), np.empty(len(self.totals))
        match_rule(self.cases, among, np.array(terms, np.int64), covered, counts)
        return covered, counts

    def mask(self, cases: np.ndarray) -> np.ndarray:
        """For each training row, whether it is in a bitset."""
        return np.unpackbits(cases.view(np.uint8), bitorder="little").view(np.bool_)[self.rows]

    def vertices(self, dynamic_cuts: bool = False) -> np.ndarray:
        """Every term `= value`. With `dynamic_cuts`, a column with an order has one open vertex."""
        by_column = (self.vertices_of(column, dynamic_cuts) for column in range(len(self.columns)))
        return np.fromiter(chain.from_iterable(by_column), np.int64)

    def vertices_of(self, column: int, dynamic_cuts: bool) -> Sequence[int]:
        is_open = dynamic_cuts and self.has_order(column)
        return [make_term(column, 0, 0)] if is_open else self.equalities(column)

    def column_of(self, terms: Any) -> Any:
        """The column of a term or vertex, or of each in an array."""
        return term_parts(terms)[0]

    def term_at(self, vertex: int, among: np.ndarray, min_cases: float = 10) -> int | None:
        """The vertex itself or, for an open one, cAnt-Miner's interval on the cases in `among`."""
        column, _, last, _ = term_parts(int(vertex))
        if last:
            return int(vertex)
        self._check([vertex], among)
        term = interval_among(self.cases, *self._cutting, among, column, float(min_cases))
        return None if term == NO_TERM else term

    @cached_property
    def _cutting(self) -> tuple[Tally, Cutter]:
        tally = packed(Tally.of(self.cases))
        return tally, packed(Cutter.of(tally, len(self.totals)))

    def _check(self, terms: Iterable[int], among: np.ndarray) -> None:
        """Kernels check no bounds, and users' own searches call them."""
        if getattr(among, "dtype", None) != np.uint64 or among.shape != self.everyone.shape:
            raise AntrulesError("A set of cases must be a bitset such as `encoded.everyone`.")
        for term in terms:
            column, first, last, _ = term_parts(int(term))
            n_levels = len(self.columns[column].last_bins) if 0 <= column < len(self.columns) else 0
            if not first <= last < n_levels:
                raise AntrulesError(f"{term} is not a term of this table.")

    def has_order(self, column: int) -> bool:
        return isinstance(self.columns[column].bins, RangeBins)

    def equalities(self, column: int) -> range:
        """The terms `= value` of a column; none if it has only one value to offer."""
        levels = self.columns[column]
        bins, last = levels.bins, len(levels.last_bins) - 1
        if isinstance(bins, RangeBins):
            first, varies = 1, last > 1
        else:
            first, varies = FIRST_CATEGORY_BIN, bins.n_seen > 1 or not levels.fill
        stop = make_term(column, last, last) + 1 if varies else 0
        return range(make_term(column, first, first), stop, make_term(0, 1, 1))

    def upper_bounds(self, column: int) -> range:
        """The terms `<= threshold` of a column with an order."""
        last = len(self.columns[column].last_bins) - 1
        return range(make_term(column, 1, 1), make_term(column, 1, last), make_term(0, 0, 1))


def bin_for_search(training: Cases, max_bins: int = MAX_BINS) -> Binned:
    max_bins = min(max_bins, max(MAX_TALLY_CELLS // training.n_classes, 16))
    return replace(bin_table(training.in_bands(), max_bins), training=training)


def encode(binned: Binned, impute: bool, discretise: bool, mapper: Mapper = map) -> Encoded:
    """Sort the rows by class, impute, cut numeric columns into intervals, and make bitsets.

    `mapper` works through the columns, perhaps on several threads.
    """
    training = binned.training
    rows, labels, cases = _sort_by_class(binned)
    present = cases.weights > 0
    spare: list[tuple[Tally, Cutter]] = []  # at most one for each thread

    def new_scratch() -> tuple[Tally, Cutter]:
        tally, places = Tally.of(cases), np.flatnonzero(present)
        tally.rows[: len(rows)] = places << tally.shift | labels
        return packed(tally), packed(Cutter.of(tally, training.n_classes))

    def prepare(column: int) -> Levels:
        bins, levels = binned.columns[column], cases.levels[column]
        fill = _impute(bins, levels, cases.weights) if impute else 0
        if not (discretise and isinstance(bins, RangeBins)):
            return Levels(bins, fill, range(bins.n_bins))
        try:
            tally, cutter = spare.pop()
        except IndexError:
            tally, cutter = new_scratch()
        n_intervals = discretise_column(
            levels, bins.n_bins - 1, cases.weights, tally, cutter, len(rows)
        )
        last_bins = [0, *map(int, cutter.intervals[:n_intervals, 0].tolist())]
        spare.append((tally, cutter))
        return Levels(bins, bisect_left(last_bins, fill), last_bins)

    columns = tuple(mapper(prepare, range(len(binned.columns))))
    cases = _with_bitsets(cases, np.array([len(levels.last_bins) for levels in columns], int))
    everyone = np.packbits(present, bitorder="little").view("<u8")
    return Encoded(training, columns, cases, rows, everyone, training.class_totals())


def _sort_by_class(binned: Binned) -> tuple[np.ndarray, np.ndarray, CaseSets]:
    """Each row's place, the classes in sorted order, and the cases without their bitsets."""
    training = binned.training
    classes = training.strata.astype(np.min_scalar_type(training.n_classes))  # sorts by radix
    order = classes.argsort(kind="stable")
    sizes = np.bincount(classes, None, training.n_classes)
    labels = classes[order]
    n_words, starts = (sizes + WORD - 1) // WORD, np.zeros(len(sizes) + 1, np.int64)
    starts[1:] = n_words.cumsum()
    places = np.arange(len(order)) + (starts[:-1] * WORD - (sizes.cumsum() - sizes))[labels]
    rows, sources = np.empty_like(places), np.zeros(starts[-1] * WORD, np.intp)
    rows[order], sources[places] = places, order

    weights, class_weights = np.zeros(len(sources)), np.ones(len(sizes))
    weights[rows] = 1.0 if training.weights is None else training.weights
    if training.weights is not None:
        class_weights[classes] = training.weights
        class_weights[classes[class_weights[classes] != training.weights]] = np.nan
    n_levels = np.array([bins.n_bins for bins in binned.columns], int)
    levels, no_bitsets = binned.bins.take(sources, axis=1), np.empty((0, 0), np.uint64)
    offsets = np.full(len(n_levels), -1)
    amounts = np.zeros(len(weights))
    word_labels = np.concatenate([np.arange(len(sizes)).repeat(n_words), [-1]])
    cases = CaseSets(
        levels, no_bitsets, offsets, n_levels, starts, word_labels, weights, class_weights, amounts
    )
    return rows, labels, cases


def level_values(bins: Bins, ranks: bool = False) -> np.ndarray:
    """A number for each known level. Ordered categories get theirs only with `ranks`."""
    if not isinstance(bins, RangeBins) or (bins.column.kind == Kind.ORDERED and not ranks):
        return np.empty(0)
    if bins.highs is bins.lows:
        return bins.lows.astype(np.float64)
    with np.errstate(invalid="ignore"):  # a bin may reach from -inf to inf
        return bins.lows.astype(np.float64) / 2 + bins.highs.astype(np.float64) / 2


def _impute(bins: Bins, levels: np.ndarray, weights: np.ndarray) -> int:
    first = 1 if isinstance(bins, RangeBins) else min(FIRST_CATEGORY_BIN, bins.n_bins - 1)
    return impute_column(levels, weights, level_values(bins), first, np.zeros(bins.n_bins))


def _with_bitsets(cases: CaseSets, n_levels: np.ndarray) -> CaseSets:
    """Columns get bitsets, those with the fewest levels first, as far as memory allows."""
    n_words = int(cases.starts[-1])
    room = max(BITSET_BYTES, cases.levels.nbytes) // (8 * n_words)
    order = n_levels.argsort(kind="stable")
    ends = (n_levels[order] + 1).cumsum()
    kept = order[(ends <= room) & (n_levels[order] <= MAX_BITSETS)]
    cases.offsets[kept] = ends[: len(kept)] - n_levels[kept] - 1
    below = np.zeros((ends[len(kept) - 1] if len(kept) else 0, n_words), np.uint64)
    by_class = not np.isnan(cases.class_weights).any()
    is_small = n_words <= FEW_WORDS and len(kept) == len(n_levels) and by_class
    cases = packed(cases._replace(below=below, n_levels=n_levels, is_small=is_small))
    fill_below(cases)
    return cases
