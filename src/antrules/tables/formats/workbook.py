"""Excel workbooks."""

import re
import zipfile
from decimal import Decimal
from functools import partial
from typing import IO, Any, BinaryIO

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from antrules.errors import AntrulesError, did_you_mean
from antrules.tables.formats.cells import cell_text, column_of
from antrules.tables.formats.layout import HEAD_ROWS, Layout
from antrules.tables.formats.percentages import Place, column_number, percent_cells
from antrules.tables.formats.rows import blank_cells, data_rows
from antrules.tables.formats.unpacking import damage_reported
from antrules.tables.options import MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES, check_unpacked
from antrules.tables.source import Batch, Source

_FILLED_CELL = re.compile(rb"""\sr=["']([A-Z]+)(\d+)["'][^>]*+(?<!/)>""")


def read_workbook(source: Source, stream: BinaryIO, size: int) -> None:
    name, source.format = source.name, "Excel"
    damaged = f"{name} cannot be read as an Excel workbook"
    with damage_reported(damaged, CalamineError, RuntimeError):
        if stream.read(2) == b"PK":
            _check_size(name, zipfile.ZipFile(stream), size)
        stream.seek(0)
        sheet = _choose_sheet(source, CalamineWorkbook.from_filelike(stream))
        rows = _rows(source, sheet, percent_cells(stream, sheet.name))
    source.name, source.sheet = f"{name}, sheet {sheet.name!r}", sheet.name
    top, head = (sheet.start or (0, 0))[0] + 1, rows[: (source.options.header_row or 0) + HEAD_ROWS]
    layout = Layout.of(source, [(top + i, [*map(cell_text, row)]) for i, row in enumerate(head)])
    start = max(0, layout.last[0] + 1 - top)
    body = rows[start:]
    columns = {j: column_of([row[j] for row in body]) for j in range(len(rows[0]))}
    kept = [j for j in columns if layout.is_named(j) or not blank_cells(columns[j]).all()]
    batch = Batch(dict(enumerate(columns[j] for j in kept)), top + start + np.arange(len(body)))
    source.names = [*map(layout.name_of, kept)]
    source.batches = lambda _: data_rows(source, [batch])
    source.head = [[row[j] if type(row[j]) is str else "" for j in kept] for row in head[start:]]


class _Percentage(str):
    """As a cell shows it, but unrounded. Nobody typed it, so it says nothing of a decimal mark."""


def _rows(source: Source, sheet: Any, percentages: list[Place]) -> list[list[Any]]:
    try:
        rows, (top, left) = sheet.to_python(), sheet.start or (0, 0)
    except OverflowError:
        raise AntrulesError(
            f"{source.name} has a number that is too large for its cell's date or time format. "
            "Excel shows it as ####. Correct it, or format the cell as a number."
        ) from None
    for i, j in ((row - top, column - left) for row, column in percentages):
        if 0 <= i < len(rows) and 0 <= j < len(rows[i]) and type(rows[i][j]) in (int, float):
            digits = cell_text(float(Decimal(f"{rows[i][j]:.15g}").scaleb(2)))
            rows[i][j] = _Percentage(digits.replace(".", source.options.decimal_mark or ".") + "%")
    # A cell merged downwards belongs to each of its rows, but only the first stores it.
    for (first, column), (last, _) in sheet.merged_cell_ranges:
        if 0 <= first - top < len(rows) and 0 <= column - left < len(rows[0]):
            for row in rows[first - top + 1 : last - top + 1]:
                if any(cell != "" for cell in row):  # or else it would become a case
                    row[column - left] = rows[first - top][column - left]
    return rows


def _check_size(name: str, archive: zipfile.ZipFile, size: int) -> None:
    if "xl/workbook.xml" not in archive.namelist():
        raise AntrulesError(f"{name} is an archive within an archive. Unpack it first.")
    unpacked = sum(member.file_size for member in archive.infolist())
    check_unpacked(name, unpacked, size)
    if unpacked > MAX_WORKBOOK_BYTES:
        raise AntrulesError(
            f"{name} unpacks to {unpacked:,} bytes. The limit for a workbook is "
            f"{MAX_WORKBOOK_BYTES:,}; save the sheet as CSV."
        )
    for member in archive.namelist():
        if "sheet" in member.lower() and _extent(archive.open(member)) > MAX_SHEET_CELLS:
            raise AntrulesError(
                f"{name} has a sheet that spans more than {MAX_SHEET_CELLS:,} cells, which is the "
                "limit. Delete any stray cell far from the table, or save the sheet as CSV."
            )


def _extent(xml: IO[bytes]) -> int:
    """The cells up to the last filled row and column, for all of which memory will be taken."""
    last, height = b"A", 0
    while chunk := xml.read(2**20):
        chunk += xml.readline(2**8)
        # Of rows that are no wider than earlier ones, and far from the limit, only the last matter.
        start = 0 if _far_cell(last).search(chunk) else max(0, len(chunk) - 2**15)
        if found := _FILLED_CELL.findall(chunk, start):
            letters, numbers = map(set, zip(*found, strict=True))
            height = max(height, *(int(number[:12]) for number in numbers))
            last = max(last, *letters, key=lambda column: (len(column), column))[:8]
    return column_number(last.decode()) * height


def _far_cell(last: bytes) -> re.Pattern[bytes]:
    """Finds a cell past Z and past the `last` column, or in a row that may be past the limit."""
    name = last.decode() if len(last) > 1 else "Z"
    n_digits = len(str(MAX_SHEET_CELLS // column_number(name)))
    further = [
        rf"{name[:k]}[{chr(ord(letter) + 1)}-Z][A-Z]{{{len(name) - k - 1}}}"
        for k, letter in enumerate(name)
        if letter != "Z"
    ]
    further += [rf"[A-Z]{{{len(name) + 1}}}", rf"[A-Z]++\d{{{n_digits}}}"]
    return re.compile(rf"""r=["'](?:{"|".join(further)})""".encode())


def _choose_sheet(source: Source, book: CalamineWorkbook) -> Any:
    load, wanted = partial(book.get_sheet_by_name, load_merged_cells=True), source.options.sheet
    name, titles = source.name, book.sheet_names
    if wanted is not None:
        if (title := source.options.sheet_among(titles)) is None:
            hint = did_you_mean(str(wanted), titles) or f" It has {', '.join(map(repr, titles))}."
            raise AntrulesError(f"{name} has no sheet {wanted!r}.{hint}")
        return load(title)
    shown = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]
    if not shown:
        raise AntrulesError(f"{name} has no visible sheet. Choose one with --sheet.")
    tables = (sheet for sheet in map(load, shown) if sheet.height > 1 and sheet.width > 1)
    chosen = next(tables, None) or load(shown[0])
    if others := [repr(title) for title in shown if title != chosen.name]:
        source.notes.append(f"Read sheet {chosen.name!r}; --sheet chooses {' or '.join(others)}.")
    return chosen
