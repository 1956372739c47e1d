"""Where the column names and the data are, among the rows that a person typed or exported."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from antrules.errors import AntrulesError
from antrules.frames.scalars import MISSING_WORDS
from antrules.tables.formats.headings import count_further_rows, is_marked, is_odd, joined_names
from antrules.tables.formats.likeness import (
    DATA_LIKE,
    NUMBER,
    Cells,
    Likeness,
    count_filled,
    has_cell,
    likenesses,
)
from antrules.tables.options import check_width
from antrules.tables.source import Source

HEAD_ROWS = 200
Row = tuple[int, list[str]]  # the line on which it starts, and its cells
_SHORTEST_PAGE = 5


@dataclass(frozen=True)
class Layout:
    header: list[str]  # a name for each column, or an empty string
    last: Row  # the last row before the data
    body: list[Row]  # those of the first rows that hold data

    @classmethod
    def of(cls, source: Source, rows: Sequence[Row]) -> "Layout":
        """The layout that a file's first rows show. The `source` is told what is decided."""
        name, options, notes = source.name, source.options, source.notes
        header_row, guesses = options.header_row, options.skip_rows is None
        source.skip((line for line, _ in rows if not guesses and options.skips(line)), "listed row")
        rows = [row for row in rows if row[0] not in source.skipped]
        rows = [row for row in rows if any(map(str.strip, row[1])) and not is_ruled_line(row[1])]
        if not rows:
            raise AntrulesError(f"{name} is empty.")
        check_width(name, max(len(cells) for _, cells in rows))
        lines, cells = [line for line, _ in rows], [cells for _, cells in rows]
        if header_row is None:
            _check_is_split(name, cells)
            index = _find_header(name, rows)
        elif header_row and header_row not in lines:
            raise AntrulesError(f"{name} has no column names on line {header_row}.")
        else:
            index = lines.index(header_row) if header_row else None
        source.header_row = 0 if index is None else lines[index]
        if index is None:
            start = next((i for i, row in enumerate(cells) if len(row) > 1), 0)
            source.skip(lines[:start], "title")
            names = [f"column {j + 1}" for j in range(len(cells[start]))]
            if header_row is None:
                notes.append(
                    f"Line {lines[0]} looks like data, so the columns are called 'column 1' to "
                    f"{names[-1]!r}. If it holds their names, give --header-row {lines[0]}."
                )
            return cls(names, rows[start - 1] if start else (0, []), rows[start:])
        header = cells[index]
        if index and header_row is None:
            notes.append(f"Skipped what is above the column names on line {lines[index]}.")
            if count_filled(cells[index - 1]) > 1 and not cells[index - 1][0].endswith(":"):
                header = joined_names(cells[index - 1], header, lower_first=True)[: len(header)]
        start = index + 1 + (count_further_rows(header, cells[index + 1 :]) if guesses else 0)
        in_doubt = guesses and header_row is None and start < len(rows)
        if start > index + 1:
            header = joined_names(header, cells[index + 1], lower_first=False)[: len(header)]
            source.skip(lines[index + 1 : start], "headings or units")
        elif in_doubt and is_odd(cells[start], cells[start + 1 :]):
            raise AntrulesError(
                f"{source.where(lines[start])}: {_shown(cells[start])} is unlike every row below "
                f"it. If it is a second row of headings, give --skip-rows {lines[start]}. If it is "
                f"data, say so with --header-row {lines[index]}."
            )
        return cls(header, rows[start - 1], rows[start:])

    def name_of(self, position: int) -> str:
        typed = self.header[position].strip() if position < len(self.header) else ""
        return unicodedata.normalize("NFC", typed) or f"Unnamed: {position}"

    def is_named(self, position: int) -> bool:
        return position < len(self.header) and bool(self.header[position].strip())


def is_ruled_line(cells: Cells) -> bool:
    """Such as ----+----, which programs print under the column names."""
    line = " ".join(cells[:9])
    return not line.strip("-=+|: \t\n") and ("---" in line or "===" in line)


def _shown(cells: Cells) -> str:
    return repr(", ".join(cells[:4])[:60])


def _check_is_split(name: str, rows: Sequence[Cells]) -> None:
    """A spreadsheet that expects another separator opens a CSV file with each line in one cell."""
    if len(rows) < 3 or any(count_filled(cells) > 1 for cells in rows):
        return
    for separator in ",;\t|":
        if all(separator in "".join(cells) for cells in rows):
            raise AntrulesError(
                f"{name} has each whole row in one cell, such as {''.join(rows[0])[:60]!r}. Use "
                f"the original CSV file, or split the cells at {separator!r} with Text to Columns."
            )


def _find_header(name: str, numbered: list[Row]) -> int | None:
    """Titles and rows of group names fill fewer cells than the column names under them do."""
    start = _after_preamble(numbered)
    rows = [cells for _, cells in numbered[start:]]
    filled = [*map(count_filled, rows)]
    widest = max(filled)
    index = next(i for i, count in enumerate(filled) if 2 * count > widest)
    if widest == 2 and index == 1 and not rows[0][0].strip():  # one column beside pandas' index
        index = 0
    for later in range(index + 1, min(index + 20, len(rows) - 1)):
        if filled[later] >= widest and filled[index] < widest:
            unnamed_index = filled[index] == widest - 1 > 1 and not rows[index][0].strip()
            if not unnamed_index and _surely_names(rows, later):
                index = later
            break
    values, names = _evidence(rows, index)
    if not start + index and values > 3 * names and (len(rows) > 5 or values > 0.7 * filled[0]):
        return None
    # A row is taken for names only if it is more like names than like the data under it.
    is_data_like = len(rows) > 3 and (values > names or values == names > 0.4 * filled[index])
    doubtful = is_data_like or values > (0.3 if index else 0.7) * filled[index]
    if doubtful and not is_marked(rows[index], []):
        raise AntrulesError(
            f"{name} seems to have no row of column names: {_shown(rows[index])} looks like data. "
            "Give the names' line with --header-row, or 0 if there is none."
        )
    return start + index


def _after_preamble(rows: list[Row]) -> int:
    """Details of an export can be as wide as the table, but then an empty line follows them."""
    cells = [row for _, row in rows]
    for index in range(1, min(10, len(rows) - 1)):
        after_gap = rows[index][0] > rows[index - 1][0] + 1 + "".join(cells[index - 1]).count("\n")
        widest = after_gap and count_filled(cells[index]) == max(map(count_filled, cells))
        is_new = widest and cells[index] not in cells[:index]
        above_numbers = is_new and has_cell(cells[index], cells[index + 1 :], Likeness.FOREIGN)
        if above_numbers and _surely_names(cells, index):
            return index
    return 0


def _surely_names(rows: Sequence[Cells], index: int) -> bool:
    numbered = any(NUMBER.fullmatch(cell.strip()) for cell in rows[index])
    return not (numbered or _evidence(rows, index)[0])


def _evidence(rows: Sequence[Cells], index: int) -> tuple[float, float]:
    """How many of a row's cells look like values, and how many like names."""
    row = [cell.strip() for cell in rows[index]]
    below = rows[index + 1 :]
    unlike = [other for other in below if other != rows[index]]  # names are repeated on each page
    found = likenesses(row, unlike)
    copies = [i for i, other in enumerate(rows[index:]) if other == rows[index]]
    if Likeness.FOREIGN not in found and any(b - a < _SHORTEST_PAGE for a, b in pairwise(copies)):
        found = likenesses(row, below)
    numbers = [cell for cell in row[: len(found)] if NUMBER.fullmatch(cell)]
    others = Counter(
        each for cell, each in zip(row, found, strict=False) if not NUMBER.fullmatch(cell)
    )
    others[Likeness.RECURS] += sum(  # a column's own word for a missing value is no name
        cell == "?" or any(cell in map(str.strip, other[j : j + 1]) for other in below)
        for j, cell in enumerate(row[: len(found)])
        if cell and cell.lower() in MISSING_WORDS
    )
    values = sum(others[each] for each in DATA_LIKE)
    names = others[Likeness.NEW] + 3 * others[Likeness.FOREIGN]
    if others[Likeness.RECURS] > names or not _are_headings(numbers):
        values += len(numbers)
    scale = len(row) / len(found)  # not every column of a wide table is judged
    return values * scale, names * scale


def _are_headings(numbers: list[str]) -> bool:
    """Years, or numbers in an order that is too regular for chance, as wavelengths are."""
    if all(re.fullmatch(r"(19|20)\d\d", cell) for cell in numbers):
        return True
    sizes = [(len(re.split("[.,]", cell)[0]), cell) for cell in numbers]
    if len(sizes) > 5:
        return all(a < b for a, b in pairwise(sizes)) or all(a > b for a, b in pairwise(sizes))
    if not all(cell.isdigit() and len(cell) < 10 for cell in numbers):
        return False
    steps = {int(b) - int(a) for a, b in pairwise(numbers)}
    counts_from_zero = numbers[0] == "0" and steps <= {1}
    return counts_from_zero or (len(numbers) > 2 and len(steps) == 1 and min(steps) > 0)
