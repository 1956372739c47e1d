"""What a report tells about the data and the settings, and the raw rows that it shows if asked."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from antrules.estimators.base import RuleEstimator
from antrules.frames.cells import Cells
from antrules.frames.columns import Kind, Label
from antrules.frames.table import Table
from antrules.model.base import Model
from antrules.model.kinds import kind_of
from antrules.model.matching.conforming import distinct_values
from antrules.report.performance import Decisions
from antrules.report.shares import Share
from antrules.report.subgroups import FEWEST_ROWS, value_name

_QUARTILES = np.array([0.25, 0.5, 0.75])
_WITHOUT_EFFECT = ("n_jobs", "trace")


@dataclass(frozen=True)
class ColumnFacts:
    name: str
    kind: Kind
    missing: Share
    typical: str  # its median and quartiles, or its commonest value


def column_facts(rules: Model, table: Table) -> list[ColumnFacts]:
    """Of the columns that the rules use."""
    used = zip(rules.columns, map(table.cells, table.positions_of(rules.columns)), strict=True)
    return [
        ColumnFacts(
            c.name, c.kind, Share(int(cells.missing().sum()), table.n_rows), _typical_text(cells)
        )
        for c, cells in used
    ]


def unused_columns(rules: Model, table: Table) -> list[str]:
    used = table.positions_of(rules.columns)
    return [name for position, name in enumerate(table.names) if position not in used]


def typical_values(cells: Cells) -> list[Any]:
    """The three quartiles, or without an order the commonest value.

    A number that few rows have is rounded, so that it is not theirs.
    """
    if not len(rows := np.flatnonzero(~cells.missing())):
        return []
    known = cells.values[rows]
    if not cells.kind.has_order:
        return [cells.categories[np.bincount(known).argmax()]]
    found = []
    for quartile in np.sort(known)[np.ceil(len(known) * _QUARTILES).astype(int) - 1]:
        alike = rows[known == quartile]
        [value], _ = distinct_values(cells.take(alike[:1]))
        is_rare = cells.kind == Kind.NUMBER and cells.form is None and len(alike) < FEWEST_ROWS
        found.append(float(f"{value:.3g}") if is_rare else value)
    return found


def _typical_text(cells: Cells) -> str:
    match [value_name(value, cells) for value in typical_values(cells)]:
        case [low, median, high]:
            return f"{median} ({low} to {high})"
        case [name] if (rows := np.bincount(cells.values[~cells.missing()]).max()) >= FEWEST_ROWS:
            return f"{name} ({rows / len(cells.values):.0%})"
    return ""


def settings_of(learner: RuleEstimator) -> dict[str, tuple[str, bool]]:
    """Each parameter as text, and whether it differs from the default."""
    defaults = type(learner)().get_params()
    return {
        name: (_setting_text(value), _setting_text(value) != _setting_text(defaults[name]))
        for name, value in learner.get_params().items()
        if name not in _WITHOUT_EFFECT
    }


def _setting_text(value: Any) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_setting_text(item)}" for key, item in value.items()) or "none"
    if isinstance(value, list | tuple):
        return ", ".join(map(_setting_text, value)) or "none"
    return "none" if value is None else " ".join(str(getattr(value, "__name__", value)).split())


@dataclass(frozen=True)
class Mistake:
    predicted: Label  # or an amount
    true: Label
    values: tuple[str, ...]  # in the columns that the rules use


def mistakes(rules: Model, decisions: Decisions, rows: np.ndarray) -> list[Mistake]:
    cases, table = decisions.cases, decisions.cases.table
    label = kind_of(cases.target).label
    columns = []
    for position in table.positions_of(rules.columns):
        values, codes = distinct_values(cells := table.cells(position).take(rows))
        columns.append(
            [value_name(values[code], cells) if code >= 0 else "(missing)" for code in codes]
        )
    return [
        Mistake(
            label(decisions.predicted[row]),
            label(cases.y[row]),
            tuple(column[place] for column in columns),
        )
        for place, row in enumerate(rows)
    ]
