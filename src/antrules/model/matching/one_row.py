"""Running a model on one row, through a function that is written for the model.

Straight-line comparisons are several times quicker than any loop over rules. Only numbers enter the
function's source. Names, categories and labels stay data, so nothing of a rule file is executed.
"""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from antrules.errors import AntrulesError
from antrules.frames.columns import Kind
from antrules.frames.table import absent_columns
from antrules.model.conditions import COMPARISONS, Condition, Op, comparable
from antrules.model.matching.matcher import UnseenValuesWarning
from antrules.model.matching.regions import Regions

_MOST_REMEMBERED = 2**14  # texts of one column


def passing_by_rule(regions: Regions, premises: Sequence[Sequence[Condition]]) -> np.ndarray:
    """For each rule and each of a column's regions, whether the rule's conditions hold there."""
    passing = np.ones((len(premises), regions.missing + 1), bool)
    for row, premise in zip(passing, premises, strict=True):
        for condition in premise:
            if condition.column == regions.column.name:
                row &= regions.passing(condition)
    return passing


def values_of(row: Any, names: Sequence[str]) -> dict[str, Any]:
    """The named values of a dict, or of anything else with items, whatever its keys' type."""
    if not hasattr(row, "items") or getattr(row, "ndim", 1) != 1:
        raise AntrulesError("Expected one row as a dict of column names and values.")
    values = {str(name): value for name, value in row.items()}
    if absent := [name for name in names if name not in values]:
        raise absent_columns(absent, [*values])
    return {name: values[name] for name in names}


class RowFunction:
    """Writes the function. A number column's variable holds its value, with NaN for missing.

    Any other column's holds its region.
    """

    def __init__(self, regions: Mapping[str, Regions]) -> None:
        self.regions = regions
        self._scope: dict[str, Any] = {"values_of": values_of, "names": [*regions]}
        self.variables = {name: f"v{place}" for place, name in enumerate(regions)}

    def constant(self, value: Any) -> str:
        """A name by which the function reaches any object."""
        self._scope[name := f"c{len(self._scope)}"] = value
        return name

    def premise(self, conditions: Sequence[Condition]) -> str:
        return " and ".join(map(self._test, conditions)) or "True"

    def holds_number(self, name: str) -> bool:
        return self.regions[name].column.kind == Kind.NUMBER and not self.regions[name].is_opaque

    def bits(self, name: str, mask: int) -> tuple[bool, ...]:
        return tuple(bool(mask >> k & 1) for k in range(self.regions[name].missing + 1))

    def within(self, name: str, mask: int) -> str:
        """Whether a value is in the regions of a mask. For a number, they are those at one end."""
        regions, v = self.regions[name], self.variables[name]
        if not self.holds_number(name):
            return f"{self.constant(self.bits(name, mask))}[{v}]"
        if mask & 1 and mask.bit_length() == regions.missing:
            return f"{v} == {v}"
        edge = mask.bit_length() if mask & 1 else (mask & -mask).bit_length() - 1
        op = (("<=", "<") if mask & 1 else (">", ">="))[edge % 2]
        return f"{v} {op} {number_literal(regions.values[(edge - 1) // 2])}"

    def compiled(self, body: Iterable[str]) -> Callable[[Any], Any]:
        loads = [f"    {v} = row[{self.constant(name)}]" for name, v in self.variables.items()]
        lines = [
            *("try:", *(loads or ["    pass"])),
            "except (LookupError, TypeError):  # a column is absent, or its name is not text",
            "    return run(values_of(row, names))",
            *(line for name in self.regions for line in self._reading(name)),
            *body,
        ]
        exec("\n    ".join(["def run(row):", *lines]), self._scope)
        return self._scope["run"]

    def _reading(self, name: str) -> Iterator[str]:
        """Usual values are taken as they are, or looked up. Others are read in full."""
        regions, v = self.regions[name], self.variables[name]
        column = regions.column
        if self.holds_number(name):
            read = f"{self.constant(regions.read)}({v})"
            if regions.placeholders or column.is_clock or not _fit_floats(regions.values):
                yield f"{v} = {read}"
                return
            yield f"if type({v}) is not float:"
            yield f"    try: {v} = {v} + 0.0 if type({v}) is int else {read}"
            yield f"    except OverflowError: {v} = {read}"
            return
        known: Mapping[Any, Any] = {}
        if column.kind.is_textual:
            known = regions.vocabulary.exact
        elif column.kind == Kind.BOOLEAN and not regions.placeholders:
            known = {value: value for value in regions.values}
        remembered = {typed: regions.locate(meant) for typed, meant in known.items()}
        places, locate = self.constant(remembered), self.constant(_locator(regions, remembered))
        if column.kind.is_textual:  # only text equals a key, so its type needs no test
            remembered |= dict.fromkeys([None, np.nan], regions.missing)
            yield f"try: {v} = {places}[{v}]"
            yield f"except (KeyError, TypeError): {v} = {locate}({v})"
        else:
            yield f"{v} = {places}[{v}] if type({v}) is bool and {v} in {places} else {locate}({v})"

    def _test(self, condition: Condition) -> str:
        name, op = condition.column, condition.op
        regions, v = self.regions[name], self.variables[name]
        if not self.holds_number(name):
            return f"{self.constant(tuple(regions.passing(condition).tolist()))}[{v}]"
        if op in (Op.MISSING, Op.PRESENT):
            return f"{v} != {v}" if op == Op.MISSING else f"{v} == {v}"
        numbers = [number_literal(comparable(value)) for value in condition.values]
        if op in COMPARISONS:
            test = f"{v} {op} {numbers[0]}"
        else:
            test = f"{v} {op} ({', '.join(numbers)},)" + f" and {v} == {v}" * (op == Op.NOT_IN)
        return f"({test} or {v} != {v})" if condition.or_missing else test


def number_literal(number: float) -> str:
    """A float if that is exact, as floats compare quickest with floats."""
    return f"({float(number) if _fit_floats([number]) or type(number) is float else int(number)!r})"


def _fit_floats(numbers: Iterable[float]) -> bool:
    return all(abs(number) < 2**53 for number in numbers)


def _locator(regions: Regions, remembered: dict[Any, int]) -> Callable[[Any], int]:
    column = regions.column

    def locate(given: Any) -> int:
        if given is None or (type(given) is float and given != given):
            return regions.missing
        value = regions.read(given)
        region = regions.locate(value)
        if region == regions.other and column.values:
            warnings.warn(UnseenValuesWarning({column.name: (value,)}), stacklevel=3)
        elif type(given) is str and column.kind.is_textual and len(remembered) < _MOST_REMEMBERED:
            remembered[given] = region
        return region

    return locate
