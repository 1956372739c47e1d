"""A made-up case, scored step by step."""

from dataclasses import dataclass
from typing import Any

from antrules.frames.table import Table
from antrules.model.base import Model
from antrules.report.facts import typical_values
from antrules.report.subgroups import value_name


@dataclass(frozen=True)
class Example:
    table: Table  # of one row
    texts: dict[str, str]  # by column; empty if it has no value


def typical_case(model: Model, table: Table) -> Example:
    """Each column's commonest value, or its median, so that the case is none of the rows."""
    positions, values, texts = table.positions_of(model.columns), dict[str, Any](), {}
    for column, cells in zip(model.columns, map(table.cells, positions), strict=True):
        typical = typical_values(cells)
        value = typical[len(typical) // 2] if typical else None
        values[column.name] = [value]
        texts[column.name] = "" if value is None else value_name(value, cells)
    return Example(Table.of_columns(values, 1), texts)
