"""What the editor needs to know of the table's columns: their values, and round places to cut."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from lark import Token

from antrules.binning.thresholds import roundest, time_between
from antrules.errors import AntrulesError
from antrules.frames.cases import Cases
from antrules.frames.cells import Cells
from antrules.frames.columns import MAX_KNOWN_VALUES, Column, Kind, Label
from antrules.frames.usefulness import why_useless
from antrules.model.conditions import Value, comparable
from antrules.model.inspection.cautions import Caution
from antrules.model.text.literals import number_of, value_of
from antrules.model.text.tokens import RuleFileError
from antrules.model.text.values import label_text, value_text
from antrules.stats.rounding import tidy

_N_STOPS = 40
MOST_VALUES = 200  # of a category, that the page offers


@dataclass(frozen=True, eq=False)
class Profile:
    """One column of the fitting rows."""

    name: str
    position: int
    cells: Cells

    @cached_property
    def column(self) -> Column:
        """As a learner would record it."""
        cells, values = self.cells, tuple[str, ...]()
        if cells.kind == Kind.ORDERED:
            values = cells.categories
        elif cells.kind == Kind.CATEGORY and len(self.rows_by_value) <= MAX_KNOWN_VALUES:
            values = tuple(sorted(self.rows_by_value))
        return cells.column(self.name, self.position, values)

    @cached_property
    def is_usable(self) -> bool:
        return not (self.cells.identifier or why_useless(self.cells))

    @cached_property
    def rows_by_value(self) -> dict[Any, int]:
        """Of a coded column, the commonest first."""
        codes = self.cells.values
        rows = np.bincount(codes[codes >= 0], minlength=len(self.cells.categories))
        order = np.argsort(-rows, kind="stable")[: np.count_nonzero(rows)]
        return {self.cells.categories[code]: int(rows[code]) for code in order}

    @cached_property
    def ranked(self) -> np.ndarray:
        """The known values of a column that is not coded, lowest first."""
        known = self.cells.values[~self.cells.missing()]
        return np.sort(known[np.isfinite(known)])

    @cached_property
    def stops(self) -> list[Value]:
        """Round cuts that part the rows about evenly. Each has rows below it, and from it on."""
        ranked = self.ranked
        if not len(ranked):
            return []
        marks = np.unique(ranked[np.arange(_N_STOPS) * len(ranked) // _N_STOPS])
        if marks[-1] < ranked[-1] and len(marks) < _N_STOPS / 2:  # few values, or a long tail
            tail = ranked[ranked > marks[-1]]
            marks = np.unique([*marks, tail[0], tail[len(tail) // 2]])
        lows, highs = marks[:-1], marks[1:]
        if ranked.dtype.kind == "M":
            cuts = map(time_between, lows, highs)
            return [cut for cut in cuts if cut > ranked[0]]
        low, high = lows.astype(np.float64), highs.astype(np.float64)
        return sorted({*map(tidy, roundest(low + (high - low) / 10, high)[0].tolist())})

    def share_below(self, values: Sequence[Value], closed: str = "left") -> list[float]:
        """Of the known rows, in the bins under each cut."""
        side: Any = closed
        below = (self.ranked.searchsorted(value, side) for value in values)
        return [int(rows) / max(len(self.ranked), 1) for rows in below]

    def middle_stop(self, low: Value | None, high: Value | None, closed: str) -> Value:
        """The round cut that best halves the rows from `low` to `high`."""
        ends = [
            usual if end is None else self.share_below([end], closed)[0]
            for end, usual in ((low, 0), (high, 1))
        ]
        shares = zip(self.stops, self.share_below(self.stops, closed), strict=True)
        inside = [(stop, share) for stop, share in shares if ends[0] < share < ends[1]]
        if not inside:
            raise AntrulesError("This bin has too few different values to be split.")
        return min(inside, key=lambda pair: abs(pair[1] - sum(ends) / 2))[0]


class Profiles:
    def __init__(self, cases: Cases) -> None:
        self._table = cases.table
        self._known: dict[str, Profile] = {}
        self.cautions: dict[tuple[str, ...], list[Caution]] = {}  # by the columns in use

    def __getitem__(self, name: str) -> Profile:
        if name not in self._known:
            if (position := self._table.positions.get(name)) is None:
                raise AntrulesError(f"The data has no column {name!r}.")
            self._known[name] = Profile(name, position, self._table.cells(position))
        return self._known[name]

    @cached_property
    def usable(self) -> list[str]:
        return [name for name in self._table.names if self[name].is_usable]

    def joined(self, columns: Sequence[Column], *names: str) -> tuple[Column, ...]:
        """A model's columns, and any of these that it lacks."""
        known = {column.name for column in columns}
        return (*columns, *(self[name].column for name in names if name not in known))


def shown(value: Value, column: Column) -> str:
    """As in the rule file, but a category has no quotes."""
    return value if isinstance(value, str) else value_text(value, column)


def label_shown(label: Label) -> str:
    return label if isinstance(label, str) else label_text(label)


def typed_value(text: str, column: Column) -> Value:
    """The value that `shown` writes so."""
    text = text if column.kind.is_textual else text.strip().strip('"')
    try:
        return value_of(Token("STRING", json.dumps(text)), replace(column, spellings=()))
    except RuleFileError as error:
        raise AntrulesError(error.problem) from None


def typed_number(text: str) -> float:
    try:
        return number_of(Token("PHRASE", text.strip()))
    except RuleFileError as error:
        raise AntrulesError(error.problem) from None


def is_between(value: Value, low: Value | None, high: Value | None) -> bool:
    place = comparable(value)
    return (low is None or comparable(low) < place) and (high is None or place < comparable(high))
