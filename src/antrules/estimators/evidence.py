"""How much evidence weighted or repeated rows hold, settled before any learner sees them.

A row's weight says how much of the table it stands for. That is evidence only if it counts
independent cases, as in a table of counts. Copies of a row, survey weights and weights that decay
change what is estimated, and tell nothing new.
"""

from dataclasses import replace
from itertools import chain

import numpy as np

from antrules.binning.sampling import sampling_rates
from antrules.caching import cached_property
from antrules.frames.cases import Cases
from antrules.frames.cells import Cells
from antrules.frames.columns import Kind
from antrules.frames.repeats import digests, words

FEW = 16  # so few distinct rows, or values of a measurement, are bound to recur
RARE_COINCIDENCE = 0.01  # expected equals of a row, below which its equals are copies
LIGHTEST_ROW = 1e-6  # in rows; a lighter one is left out of the search
LIGHTEST_SHARE = 1e-12  # of the heaviest weight; likewise


def as_evidence(training: Cases) -> tuple[Cases, np.ndarray, bool]:
    """Rows whose weights are frequencies of independent cases.

    Also returns each class's factor from the given weights to these, and whether all rows are left.
    """
    training = _independent_rows(training)
    factors = np.ones(training.n_strata)
    if (weights := training.weights) is None:
        return training, factors, True
    # Class by class, since the rows of a rare class are no less evidence for having been weighted
    # down to their share of the population.
    classes, heaviest = training.strata, weights.max()
    weights = np.where(weights < LIGHTEST_SHARE * heaviest, 0, weights / heaviest)
    squares = np.bincount(classes, np.square(weights), len(factors))
    np.divide(np.bincount(classes, weights, len(factors)), squares, factors, where=squares > 0)
    weights *= factors[classes]  # they now sum to Kish's effective size
    weights[weights < LIGHTEST_ROW] = 0
    weights[np.isclose(weights, 1, rtol=1e-9, atol=0)] = 1
    return training.weighted(weights), factors / heaviest, bool(weights.all())


def _independent_rows(training: Cases) -> Cases:
    """With copies merged and counts expanded. Equal rows keep their total weight."""
    weights = training.weights
    whole = weights is not None and weights.max() < 2**53 and (weights == weights.round()).all()
    # So few repeats cannot be of most rows, in any class. But counts need exact groups.
    sizes = training.rows_by_class()
    harmless = 0 if whole else int(sizes[sizes > FEW].min(initial=len(training.y))) // 3
    rows = _DistinctRows(training, harmless)
    if not (whole or rows.has_repeats):
        return training
    totals = np.bincount(rows.groups, weights)
    cases = rows.cases(totals.astype(np.int64) if whole and totals.max() < 2**62 else None)
    if (cases == rows.listed).all():
        return training
    classes = training.strata[rows.firsts]
    rates = sampling_rates(np.bincount(classes, cases), len(training.table.names))
    cases = np.ceil(cases * rates[classes]).astype(np.intp)
    taken = replace(training, weights=None).take(np.repeat(rows.firsts, cases))
    return taken.weighted(np.repeat(totals / cases, cases))


def _n_repeats(values: np.ndarray) -> int:
    ordered = np.sort(values)
    return int(np.count_nonzero(ordered[1:] == ordered[:-1]))


class _DistinctRows:
    """Rows are equal if their values and their targets are. `harmless` repeats count as none."""

    def __init__(self, training: Cases, harmless: int) -> None:
        table, y = training.table, training.y
        self._training, self._harmless = training, harmless
        self._x = np.zeros(len(y), np.uint64)
        start, n_columns, self._may_repeat = 0, len(table.names), True
        while start < n_columns and self._may_repeat:
            # A few columns usually tell all the rows apart.
            positions = range(start, start := min(4 * start + 6, n_columns))
            self._x = digests(chain([self._x], map(words, map(table.cells, positions))), len(y))
            self._may_repeat = start == n_columns or _n_repeats(self._x) > harmless

    @property
    def has_repeats(self) -> bool:
        return self._may_repeat and _n_repeats(self._digests) > self._harmless

    @cached_property
    def _digests(self) -> np.ndarray:
        y = self._training.y
        parts = [y[name].astype(np.float64) for name in y.dtype.names] if y.dtype.names else [y]
        return digests([self._x, *(words(Cells(Kind.NUMBER, part)) for part in parts)], len(y))

    @cached_property
    def _grouping(self) -> tuple[np.ndarray, np.ndarray]:
        _, firsts, groups = np.unique(self._digests, return_index=True, return_inverse=True)
        order = np.argsort(firsts)  # the digests' order would depend on the codes of categories
        return firsts[order], np.argsort(order)[groups]

    @property
    def firsts(self) -> np.ndarray:
        return self._grouping[0]

    @property
    def groups(self) -> np.ndarray:
        """Each row's index among the distinct rows."""
        return self._grouping[1]

    @cached_property
    def listed(self) -> np.ndarray:
        """How often the table lists each distinct row."""
        return np.bincount(self.groups)

    def cases(self, counts: np.ndarray | None) -> np.ndarray:
        """The independent cases behind each distinct row. `counts` sums any whole weights."""
        weights = self._training.weights
        if counts is None or weights is None or np.ptp(weights) == 0:
            return self._without_copies(self.listed if counts is None else counts)
        return self._without_copies(counts if self._is_table_of_counts(counts) else self.listed)

    def _without_copies(self, counts: np.ndarray) -> np.ndarray:
        if len(counts) <= FEW and len(np.unique(counts)) <= FEW / 2:
            return counts
        # A common factor means that the whole table was copied, unless it is a balanced design.
        unit = np.gcd.reduce(counts)
        if unit > 1 and not (len(np.unique(counts)) < FEW / 4 and self._is_full):
            counts = counts // unit
        if not self._are_most(counts > 1):  # chance repeats a few rows of any table
            return counts
        copied = (counts > 1) & self._are_distinctive(counts)
        return np.where(copied, 1, counts) if self._are_most(copied) else counts

    def _are_most(self, chosen: np.ndarray) -> bool:
        """Of the distinct rows, or of those of a class, as when a rare one was oversampled."""
        classes = self._training.strata[self.firsts]
        sizes, found = np.bincount(classes), np.bincount(classes, chosen)
        return bool(chosen.mean() > 0.5 or ((2 * found > sizes) & (sizes > FEW)).any())

    def _are_distinctive(self, counts: np.ndarray) -> np.ndarray:
        """Whether chance would hardly repeat each row, were the columns independent."""
        total = counts.sum()
        expected = np.full(len(counts), float(total))
        for values, measured in self._columns:
            others = np.bincount(values, counts)[values] - counts
            expected *= (others + (not measured)) / total
        return expected < RARE_COINCIDENCE

    def _is_table_of_counts(self, counts: np.ndarray) -> bool:
        """Such a table lists each row about once, and has all combinations or mixed outcomes."""
        training, n_distinct = self._training, len(counts)
        if len(self.groups) > 1.25 * n_distinct + 2 * FEW:
            return False
        if len(np.unique(training.y)) > max(2 * FEW, training.n_strata):  # measured outcomes
            return False
        _, cells, outcomes = np.unique(self._x[self.firsts], False, True, True)
        mixed = np.average(outcomes[cells] > 1, weights=counts)
        return n_distinct <= FEW or mixed > 0.8 or self._is_full

    @cached_property
    def _is_full(self) -> bool:
        """Whether nearly every combination of the columns' values occurs."""
        sizes = [np.inf if measured else values.max() + 1 for values, measured in self._columns]
        return bool(np.log(len(np.unique(self._x)) / 0.9) >= np.log(sizes).sum())

    @cached_property
    def _columns(self) -> list[tuple[np.ndarray, bool]]:
        """The distinct rows' values, numbered, and whether they are many and have decimals."""
        table, columns = self._training.table, []
        for position in range(len(table.names)):
            cells = table.cells(position, self.firsts)
            decimal = (
                cells.values.dtype.kind == "f" and (np.floor(cells.values) < cells.values).any()
            )
            values = np.unique(words(cells), return_inverse=True)[1].astype(np.int32)
            columns.append((values, bool(decimal and values.max() >= FEW)))
        return columns
