"""Whole numbers that count or name rows, and measure nothing."""

import re
from collections.abc import Iterable

import numpy as np

from antrules.frames.cells import Cells
from antrules.frames.columns import Column, Kind
from antrules.frames.names import CALENDAR_WORDS, name_words, names_a_quantity
from antrules.frames.table import Table

_IDENTIFIER_NAME = re.compile(
    r"(?i:(^|[\W_])(id|key|idx|row|rowid|serial|uid)$|^id[\W_]|^unnamed|^(#|index|no\.?|nr\.?)$)"
    r"|[a-z](Id|ID)$"
)
_NUMBERED_NAME = re.compile(r"(?i:(^|[\W_])(no|nr|num|number)\.?$)|[a-z](No|Number)$")
_FEWEST_NEIGHBOURS, _ENOUGH_NEIGHBOURS = 15, 50
_FIRST_ROWS = 256
JUDGED_ROWS = 2**16


def is_identifier(name: str, cells: Cells) -> bool:
    """Judged by the values. A name counts only where they would suit a quantity as well.

    Among measurements, a value is repeated about as often as it is followed by the next whole
    number. Numbers that were handed out one by one have such neighbours, and hardly any repeats.
    """
    named = _IDENTIFIER_NAME.search(name)
    first = _whole_numbers(cells.take(slice(_FIRST_ROWS)))
    if first is None or (not named and 4 * np.count_nonzero(np.diff(first)) + 4 < 3 * len(first)):
        return False
    known = _whole_numbers(cells.take(slice(JUDGED_ROWS)))
    if known is None or len(known) < 2:
        return False
    steps = np.diff(known)
    repeats, neighbours = np.count_nonzero(steps == 0), np.count_nonzero(steps == 1)
    distinct, (least, most) = len(known) - repeats, map(int, known[[0, -1]])
    unique = 10 * repeats <= distinct
    if named:
        return bool(unique or distinct > max(20, len(known) / 5))
    if _NUMBERED_NAME.search(name) and unique and len(str(least)) == len(str(most)) > 3:
        return True
    needed = np.clip(len(known) / 2, _FEWEST_NEIGHBOURS, _ENOUGH_NEIGHBOURS)
    if neighbours < needed or 10 * repeats > neighbours:
        return False
    return not (_are_dates(known) or names_a_quantity(name) or name_words(name) & CALENDAR_WORDS)


def identifier_warning(columns: Iterable[Column], table: Table) -> str | None:
    """A frame's columns are the user's own choice, so a rule may rest on an identifier."""
    numbers = [column for column in columns if column.kind == Kind.NUMBER and not column.form]
    found = [
        column.name
        for column, position in zip(numbers, table.positions_of(numbers), strict=True)
        if is_identifier(column.name, table.cells(position, slice(JUDGED_ROWS)))
    ]
    if not found:
        return None
    return (
        f"The rules test {', '.join(map(repr, found))}, whose values look like identifiers or "
        "row numbers. Such rules rarely hold on new rows. Unless it is a quantity, drop it."
    )


def _are_dates(known: np.ndarray) -> bool:
    """Sorted numbers such as 2024, 202401 or 20240131."""
    for most in ((), (12,), (31, 12)):
        rest, possible = known.astype(np.int64), True
        for limit in most:
            rest, part = np.divmod(rest, 100)
            possible &= bool(((part >= 1) & (part <= limit)).all())
        if possible and rest[0] >= 1700 and rest[-1] <= 2100:
            return True
    return False


def _whole_numbers(cells: Cells) -> np.ndarray | None:
    """The known values, sorted; or None if they are surely a quantity."""
    if cells.kind != Kind.NUMBER or cells.form or cells.notation.chosen:
        return None
    known = cells.values[~cells.missing()]
    if known.dtype.kind == "f" and not ((known == np.floor(known)) & (abs(known) < 2**63)).all():
        return None
    return np.sort(known)
