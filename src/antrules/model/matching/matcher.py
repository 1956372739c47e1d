"""Which rows pass a condition, and which rule decides each row, a block of rows at a time."""

import math
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from copy import copy
from typing import Any, Self

import numpy as np

from antrules.caching import cached_property
from antrules.errors import AntrulesWarning
from antrules.frames.cells import ALL_ROWS, Cells
from antrules.frames.columns import Column
from antrules.frames.table import Table
from antrules.model.conditions import COMPARISONS, Condition, Op, comparable
from antrules.model.matching.conforming import Conformer, Quantities
from antrules.model.matching.regions import Regions

BLOCK_ROWS = 2**16  # a column's block and its masks stay in the processor's cache
_MOST_EDGES = 10  # beyond this, looking regions up beats comparing them
_FEWEST_ROWS_DROPPED = 2**12
_FLOAT_MAX = {4: float(np.finfo(np.float32).max), 8: float(np.finfo(np.float64).max)}


class UnseenValuesWarning(AntrulesWarning):
    """The data holds categories that training did not. `values` has some for each column."""

    def __init__(self, values: dict[str, tuple[str, ...]]) -> None:
        super().__init__(values)
        self.values = values

    def __str__(self) -> str:
        listed = "; ".join(
            f"{name!r} has {', '.join(map(repr, values[:5]))}{' and more' * (len(values) > 5)}"
            for name, values in self.values.items()
        )
        return (
            f"Values not seen in training: {listed}. They pass only != and 'not in' tests, and in "
            "a table they are 'other'."
        )


class BlankValuesWarning(AntrulesWarning):
    """The data has blanks in columns that had none in training. `rows` has how many in each."""

    def __init__(self, rows: dict[str, int]) -> None:
        super().__init__(rows)
        self.rows = rows

    def __str__(self) -> str:
        listed = "; ".join(f"{name!r} in {n:,} row{'s' * (n > 1)}" for name, n in self.rows.items())
        return (
            f"Blanks in columns that had none in training: {listed}. They get the points on the "
            "scorecard's 'missing' line, which no rows bear out."
        )


class _Test:
    """A condition, ready to run on conformed cells."""

    def __init__(self, condition: Condition, regions: Regions) -> None:
        self.name, self.op = condition.column, condition.op
        self.or_missing = condition.or_missing
        self.shared = False  # between rules, so that its result is worth keeping
        if regions.column.kind.is_coded or regions.is_opaque:
            self.passing = regions.passing(condition)
            self.edges = (self.passing[1:] != self.passing[:-1]).nonzero()[0].tolist()
        else:
            self.values = [comparable(value) for value in condition.values]

    def run(self, column: np.ndarray | Quantities) -> np.ndarray:
        if isinstance(column, Quantities):
            return self._on_quantities(column)
        if not 0 < len(self.edges) <= _MOST_EDGES:
            return self.passing.take(column)
        first, *others = self.edges
        passed = column <= first if self.passing[0] else column > first
        for edge in others:
            passed ^= column > edge
        return passed

    def _on_quantities(self, column: Quantities) -> np.ndarray:
        op = self.op
        if op in (Op.MISSING, Op.PRESENT):
            return column.missing() if op == Op.MISSING else ~column.missing()
        values = column.values = np.ascontiguousarray(column.values)
        if op in COMPARISONS:
            upwards = op in (Op.BELOW, Op.AT_LEAST)
            passed = COMPARISONS[op](values, _nearest(self.values[0], column, upwards))
        else:
            passed = np.zeros(len(values), bool)
            for value in self.values:
                if (held := _nearest(value, column, False)) == _nearest(value, column, True):
                    passed |= values == held
            passed ^= op == Op.NOT_IN
        if self.or_missing:
            passed |= column.missing()
        elif column.holes is not None or op == Op.NOT_IN:
            passed &= ~column.missing()
        return passed


def _nearest(bound: int | float, column: Quantities, upwards: bool) -> Any:
    """The closest value on one side of `bound` that the column's own type can hold."""
    dtype = column.values.dtype
    if dtype.kind in "iu":
        return -(math.floor(-bound) // column.unit) if upwards else math.floor(bound) // column.unit
    if dtype.kind == "O" or (dtype.itemsize == 8 and abs(bound) <= 2**53):
        return bound
    if abs(bound) > (most := _FLOAT_MAX[dtype.itemsize]):
        return (math.inf if upwards == (bound > 0) else most) * (1 if bound > 0 else -1)
    held = dtype.type(float(bound))
    if float(held) < bound if upwards else float(held) > bound:
        return np.nextafter(held, dtype.type(math.inf if upwards else -math.inf))
    return held


class Block:
    """Some rows' conformed columns, which remembers the conditions it has tested."""

    def __init__(self, columns: dict[str, np.ndarray | Quantities], n_rows: int) -> None:
        self.n_rows, self._columns = n_rows, columns
        self._passed: dict[_Test, np.ndarray] = {}

    def matches(self, tests: Sequence[_Test]) -> np.ndarray:
        """The rows that pass all of a rule's tests. The result must not be written to."""
        matched = None
        for test in tests:
            passed = self._passed.get(test)
            if passed is None:
                passed = test.run(self._columns[test.name])
                if test.shared:
                    self._passed[test] = passed
            matched = passed if matched is None else matched & passed
        return np.ones(self.n_rows, bool) if matched is None else matched

    def numbers(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """A number column's values, and which of them are missing."""
        column: Any = self._columns[name]
        return column.values, column.missing()

    def take(self, rows: np.ndarray, names: Sequence[str]) -> "Block":
        return Block({name: self._columns[name].take(rows) for name in names}, len(rows))


class Matcher:
    """A model's conditions, prepared once for any number of tables.

    The `further` conditions belong to no rule, but `regions` must tell their sides apart.
    """

    def __init__(
        self,
        premises: Sequence[Sequence[Condition]],
        columns: Sequence[Column],
        further: Sequence[Condition] = (),
    ) -> None:
        by_column: dict[str, list[Condition]] = {column.name: [] for column in columns}
        for condition in further:
            by_column[condition.column].append(condition)
        self.users: dict[str, list[int]] = {name: [] for name in by_column}  # indices of premises
        for index, premise in enumerate(premises):
            for condition in premise:
                by_column[condition.column].append(condition)
            for name in {condition.column for condition in premise}:
                self.users[name].append(index)
        self.columns = columns
        self.regions = {c.name: Regions(c, by_column[c.name]) for c in columns}
        tests: dict[Condition, _Test] = {}

        def test_for(condition: Condition) -> _Test:
            if test := tests.get(condition):
                test.shared = True
            else:
                test = tests[condition] = _Test(condition, self.regions[condition.column])
            return test

        self.tests = [[*map(test_for, premise)] for premise in premises]
        self._complete: Sequence[str] = ()

    def expecting_complete(self, names: Sequence[str]) -> Self:
        """The same, but blanks in these columns are worth a warning."""
        other = copy(self)
        other._complete = names
        return other

    @cached_property
    def _is_blank(self) -> dict[str, _Test]:
        return {n: _Test(Condition(n, Op.MISSING), self.regions[n]) for n in self._complete}

    def blocks(self, table: Table, warn: bool = False) -> Iterator[tuple[slice, Block]]:
        positions = table.positions_of(self.columns)
        conformers = {name: Conformer(regions) for name, regions in self.regions.items()}
        blanks = Counter[str]()
        for start in range(0, table.n_rows, BLOCK_ROWS):
            rows = ALL_ROWS if table.n_rows <= BLOCK_ROWS else slice(start, start + BLOCK_ROWS)
            columns = {
                name: conform(table.cells(position, rows))
                for (name, conform), position in zip(conformers.items(), positions, strict=True)
            }
            block = Block(columns, min(BLOCK_ROWS, table.n_rows - start))
            for name, test in self._is_blank.items() if warn else ():
                blanks[name] += int(np.count_nonzero(block.matches([test])))
            yield rows, block
        if blanks.total():
            warnings.warn(BlankValuesWarning(dict(+blanks)), stacklevel=6)
        unseen = {name: tuple(each.unseen) for name, each in conformers.items() if each.unseen}
        if warn and unseen:
            warnings.warn(UnseenValuesWarning(unseen), stacklevel=6)

    def decide(self, table: Table, warn: bool) -> np.ndarray:
        """The index of the first rule that each row matches, in a small type."""
        deciding = np.zeros(table.n_rows, np.min_scalar_type(len(self.tests)))
        for rows, block in self.blocks(table, warn):
            self._count_failures(block, 0, deciding[rows])
        return deciding

    def first_matches(self, block: Block) -> np.ndarray:
        deciding = np.zeros(block.n_rows, np.min_scalar_type(len(self.tests)))
        self._count_failures(block, 0, deciding)
        return deciding

    def _count_failures(self, block: Block, first: int, failures: np.ndarray) -> None:
        """Add to each row how many rules, from `first` on, it fails before it matches one."""
        undecided = np.ones(block.n_rows, bool)
        as_numbers = undecided.view(np.uint8)
        for index in range(first, len(self.tests)):
            np.greater(undecided, block.matches(self.tests[index]), out=undecided)
            failures += as_numbers
            n_left = int(np.count_nonzero(undecided))
            if not n_left:
                return
            names = self._worth_dropping(block.n_rows, n_left, index + 1)
            if names:
                left = undecided.nonzero()[0]
                theirs = failures[left]
                self._count_failures(block.take(left, names), index + 1, theirs)
                failures[left] = theirs
                return

    def _worth_dropping(self, n_rows: int, n_left: int, next_rule: int) -> list[str]:
        """The columns still needed, if gathering their undecided rows costs less than it saves."""
        if n_rows - n_left < max(_FEWEST_ROWS_DROPPED, 3 * n_left):
            return []
        names = [name for name, users in self.users.items() if users and users[-1] >= next_rule]
        saved = (len(self.tests) - next_rule) * (n_rows - n_left)
        return names if saved > 3 * (len(names) + 3) * n_left else []


def passes(condition: Condition, column: Column, cells: Cells) -> np.ndarray:
    """Which of a column's cells pass one condition."""
    regions = Regions(column, [condition])
    return _Test(condition, regions).run(Conformer(regions)(cells))
