"""The categories of all the rows, for the header of a model that was learned from some of them."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from antrules.frames.columns import MAX_KNOWN_VALUES, Column, Kind
from antrules.frames.table import Table
from antrules.model.matching.conforming import distinct_values
from antrules.model.matching.matcher import BLOCK_ROWS

if TYPE_CHECKING:
    from antrules.model.base import Model

AnyModel = TypeVar("AnyModel", bound="Model")
ValuesOf = Callable[[str], set[str]]  # a column's categories, or more of them than a header lists


def values_in(table: Table, name: str) -> set[str]:
    """A column's categories. The reading stops once there are too many to list."""
    position, found = table.positions[name], set[str]()
    for start in range(0, table.n_rows, BLOCK_ROWS):
        cells = table.cells(position, slice(start, start + BLOCK_ROWS))
        if cells.kind != Kind.CATEGORY or len(found) > MAX_KNOWN_VALUES:
            break
        if len(cells.categories) > MAX_KNOWN_VALUES or not found.issuperset(cells.categories):
            found.update(distinct_values(cells)[0][: MAX_KNOWN_VALUES + 1])
    return found


def with_known_values(rules: AnyModel, values_of: ValuesOf) -> AnyModel:
    """Otherwise a value that the sample lacks would be reported as unseen in training."""

    def completed(column: Column) -> Column:
        if column.kind != Kind.CATEGORY or not column.values:
            return column
        values = sorted({*column.values, *values_of(column.name)})
        return replace(column, values=tuple(values) if len(values) <= MAX_KNOWN_VALUES else ())

    return replace(rules, columns=tuple(map(completed, rules.columns)))
