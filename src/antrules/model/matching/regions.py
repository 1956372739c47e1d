"""A column's possible values, split wherever a list's conditions tell them apart.

All values of one region pass the same conditions. Batch and one-row prediction, explanations and
the search for shadowed rules take what a condition means from here.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from antrules.caching import cached_property
from antrules.errors import AntrulesError
from antrules.frames import scalars
from antrules.frames.cells import BOOLEAN_CATEGORIES
from antrules.frames.columns import Column, Kind
from antrules.frames.percentages import stated_divisor, unsettled
from antrules.frames.scalars import MISSING
from antrules.frames.vocabulary import Vocabulary
from antrules.model.conditions import COMPARISONS, Condition, Op, comparable

ReaderCall = tuple[Callable[..., Any], dict[str, Any]]


class Regions:
    """Categories have one region each, then one for all others, and the last is for missing.

    Numbers and times alternate between what lies below a tested value and the value itself; one
    region holds all above them, and the last is for missing.
    """

    def __init__(self, column: Column, conditions: Iterable[Condition]) -> None:
        self.column = column
        tested = [comparable(value) for condition in conditions for value in condition.values]
        if column.kind.is_coded:
            known = BOOLEAN_CATEGORIES if column.kind == Kind.BOOLEAN else column.values
            self.values: list[Any] = [*dict.fromkeys((*known, *tested))]
            self.index = {value: place for place, value in enumerate(self.values)}
            self.other = len(self.values)
        else:
            self.values = sorted(set(tested))
            self.index = {value: 2 * place + 1 for place, value in enumerate(self.values)}
            self.other = 2 * len(self.values)
        self.missing = self.other + 1
        # The rules ask only whether the column is missing, so its values need not be parsed.
        self.is_opaque = not self.values and not (column.blanks or column.lenient)

    def passing(self, condition: Condition) -> np.ndarray:
        """For each region, whether its values pass."""
        op, places = condition.op, [self.index[comparable(value)] for value in condition.values]
        if op in COMPARISONS:
            passed = COMPARISONS[op](np.arange(self.missing + 1), places[0])
            if self.column.kind == Kind.ORDERED:
                passed[len(self.column.values) :] = False
        else:
            passed = np.full(self.missing + 1, op in (Op.NOT_IN, Op.PRESENT))
            for place in places:
                passed[place] = op == Op.IN
        passed[-1] = op == Op.MISSING or (condition.or_missing and op != Op.PRESENT)
        return passed

    def read(self, value: Any) -> Any:
        """One value of any type, as the column's kind."""
        try:
            return self._read(value)
        except ValueError as error:
            column = self.column
            remedy = "Correct the value, or else the column's kind, which is"
            remedy += f" {column.form or column.kind} in the rules."
            if column.kind == Kind.NUMBER and "%" in str(value) and not self.percent_divisor:
                remedy = f"The column {unsettled(column.name)}"
            raise AntrulesError(f"Column {column.name!r}: {error}. {remedy}") from None

    def locate(self, value: Any) -> int:
        """The region of a value that has been read."""
        if value is MISSING:
            return self.missing
        if self.column.kind.is_coded and not self.is_opaque:
            return self.index.get(value, self.other)
        place = bisect_left(self.values, value)
        return 2 * place + (place < len(self.values) and self.values[place] == value)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """Of a category or an ordered column."""
        return Vocabulary(self.column, self.values)

    @cached_property
    def percent_divisor(self) -> int | None:
        return stated_divisor(self.column, self.values)

    @cached_property
    def placeholders(self) -> tuple[Any, ...]:
        """The numbers, times or truth values that stand for a missing one, such as -999."""
        if self.column.kind.is_textual:
            return ()
        (read, details), found = self._typed_reader, []
        for text in self.column.blanks:
            with suppress(ValueError):
                found.append(read(text, **details))
        return tuple(value for value in found if value is not MISSING)

    @cached_property
    def reader_call(self) -> ReaderCall:
        """The function of `scalars` that reads this column's values, and its further arguments."""
        column = self.column
        if column.kind.is_textual:
            return scalars.read_category, self.vocabulary.lookups()
        if self.is_opaque:
            return scalars.read_presence, {}
        read, details = self._typed_reader
        if not (column.blanks or column.lenient):
            return read, details
        unless = {"blanks": column.blanks, "placeholders": self.placeholders}
        return scalars.read_unless, {"read": read, **unless, "lenient": column.lenient, **details}

    @cached_property
    def _read(self) -> Callable[[Any], Any]:
        return partial(self.reader_call[0], **self.reader_call[1])

    @property
    def _typed_reader(self) -> ReaderCall:
        column = self.column
        if column.is_clock:
            return scalars.read_clock, {}
        if column.suffixes or column.words:
            marks = {"suffixes": column.suffixes, "words": dict(column.words)}
            return scalars.read_marked, {**marks, "percent_divisor": self.percent_divisor}
        if column.kind == Kind.NUMBER:
            return scalars.read_number, {"percent_divisor": self.percent_divisor}
        if column.kind == Kind.TIMESTAMP:
            return scalars.read_timestamp, {"zone": column.timezone}
        if column.kind == Kind.DATE:
            return scalars.read_month if column.form else scalars.read_date, {}
        return scalars.read_boolean, {}
