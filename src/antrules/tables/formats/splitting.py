"""From blocks of delimited text to columns of cells.

Arrow splits a block whose quotes are regular and whose rows all have the usual width. Any other
block goes to Python's csv module, which is slower but more lenient, and knows on which line it is.
"""

import csv
from collections import Counter
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from antrules.tables.arrays import text_array, to_mask
from antrules.tables.formats.dialect import Dialect
from antrules.tables.formats.layout import Layout, is_ruled_line
from antrules.tables.formats.likeness import is_quantity
from antrules.tables.formats.rows import blank_cells, is_prose
from antrules.tables.formats.text import lines_of
from antrules.tables.options import oversized_cell
from antrules.tables.source import Batch, Source

_BYTES_A_COLUMN = 2**13
_ROWS_CHECKED_AT_ONCE = 2**11


def _row_starts(block: bytes, dialect: Dialect) -> tuple[np.ndarray | None, int]:
    """Find the block's whole rows by counting quotation marks.

    Returns the line (from 0) on which each row starts, followed by the line after the last row,
    and the number of bytes that those rows take. Counting is only sound if every quotation mark
    is at the edge of a cell; otherwise no rows are returned. Without any such marks, each line
    is a row, and None stands for their starts.
    """
    if (dialect.escapes and b"\\" in block) or (dialect.mixes_quotes and b"'" in block):
        return np.zeros(1, np.int64), 0
    if dialect.quote.encode() not in block:
        return None, len(block)
    text = np.frombuffer(block, np.uint8)
    quotes, ends = np.flatnonzero(text == ord(dialect.quote)), np.flatnonzero(text == ord("\n"))
    edges = f"\n{dialect.quote}{dialect.separator}".encode()
    neighbours = np.concatenate([text[quotes[::2] - 1], text[quotes[1::2] + 1]])
    outside = np.flatnonzero(quotes.searchsorted(ends) % 2 == 0)
    if not len(outside) or neighbours.tobytes().translate(None, edges):
        return np.zeros(1, np.int64), 0
    return np.concatenate([[0], outside + 1]), int(ends[outside[-1]]) + 1


class Splitter:
    """Splits the lines under a header, and checks that each row fits it."""

    def __init__(self, source: Source, dialect: Dialect, layout: Layout) -> None:
        self.source, self.dialect = source, dialect
        self.separator, self.n_names = dialect.separator, len(layout.header)
        self.has_line_breaks = self.n_names == 1  # in cells, beyond doubt
        widths = Counter(len(cells) for _, cells in layout.body)
        self.kept = [
            j
            for j in range(self.n_names)
            if layout.is_named(j) or any("".join(row[j : j + 1]).strip() for _, row in layout.body)
        ]
        # Rows may differ from the header only in empty cells after the last column.
        self.least = self.kept[-1] + 1
        self.usual = max(self.least, widths.most_common(1)[0][0] if widths else 0)
        self.most = max(self.usual, self.n_names)
        self.unused = sorted({*range(self.most)} - {*self.kept})

    def batches(self, blocks: Iterator[bytes], line: int) -> Iterator[Batch]:
        block = b""
        while (more := self._gather(blocks)) or block:
            block += more
            starts, size = _row_starts(block, self.dialect)
            batch = self._split_quickly(memoryview(block)[:size], starts, line)
            first_line = line
            if batch is None:
                (batch, line), block = self._split_carefully(block, blocks, line), b""
            else:
                line += len(batch) if starts is None else int(starts[-1])
                block = block[size:]
            if line - first_line > len(batch):
                for start in range(0, len(batch), _ROWS_CHECKED_AT_ONCE):
                    if not self.has_line_breaks:
                        self._check_line_breaks(batch.part(start, start + _ROWS_CHECKED_AT_ONCE))
            yield batch

    def _gather(self, blocks: Iterator[bytes]) -> bytes:
        """A wide table needs larger blocks, as each column of each block has a fixed cost."""
        parts, wanted = [], min(2**25, _BYTES_A_COLUMN * self.usual)
        for block in blocks:
            parts.append(block)
            wanted -= len(block)
            if wanted <= 0:
                break
        return b"".join(parts)

    def _split_quickly(
        self, text: memoryview, starts: np.ndarray | None, line: int
    ) -> Batch | None:
        if self.usual == 1 or not text:
            return None
        names = [*map(str, range(self.usual))]
        share = max(2**20, _BYTES_A_COLUMN * self.usual // 2)  # of the block, for each thread
        try:
            table = arrow_csv.read_csv(
                pa.py_buffer(text),
                arrow_csv.ReadOptions(
                    column_names=names, block_size=share, use_threads=len(text) > share
                ),
                arrow_csv.ParseOptions(
                    delimiter=self.separator,
                    quote_char=self.dialect.quote,
                    ignore_empty_lines=False,
                    newlines_in_values=starts is not None and bool(starts[-1] >= len(starts)),
                ),
                arrow_csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()),
                    null_values=[""],
                    strings_can_be_null=True,
                    check_utf8=False,
                ),
            )
        except pa.ArrowInvalid:
            return None
        if not all(blank_cells(table[j]).all() for j in self.unused if j < self.usual):
            return None
        offsets = np.arange(len(table)) if starts is None else starts[:-1]
        return Batch(dict(enumerate(map(table.column, self.kept))), line + offsets)

    def _split_carefully(
        self, block: bytes, blocks: Iterator[bytes], line: int
    ) -> tuple[Batch, int]:
        """Takes more blocks if a quoted cell goes on into them. Also gives the next line."""
        lines, rows, starts, after_gap, end = lines_of(block), [], [], False, 0
        options = self.source.options
        padded = f"{self.separator} {self.dialect.quote}".encode() in block
        try:
            for cells, start, end in self.dialect.rows(lines, padded, map(lines_of, blocks)):
                if options.skip_rows and options.skips(line + start):
                    self.source.skip([line + start], "listed row")
                    continue
                if cells is None:
                    problem = self.dialect.stray_quote(lines, start, end, line)
                    raise self.source.error(line + start, problem)
                if len(cells) <= 1 and not lines[start].strip():
                    after_gap = True
                elif len(cells) == 1 < self.least and after_gap and is_prose(cells[0]):
                    self.source.skip([line + start], "remark")
                elif self._fits(cells, line + start):
                    rows.append(cells)
                    starts.append(line + start)
                    after_gap = False
        except csv.Error:
            raise oversized_cell(self.source.where(line + end)) from None
        columns = [text_array([cells[j] for cells in rows]) for j in self.kept]
        return Batch(dict(enumerate(columns)), np.array(starts, np.int64)), line + end

    def _check_line_breaks(self, batch: Batch) -> None:
        """Two ditto marks in one column make a well-formed cell of all that is between them."""
        suspects = []
        for position, column in batch.columns.items():
            for row in np.flatnonzero(to_mask(pc.match_substring(column, "\n"))).tolist():
                if not self._holds_rows(column[row].as_py(), self.kept[position], batch, row):
                    self.has_line_breaks = True
                    return
                suspects.append((int(batch.lines[row]), column[row].as_py().count("\n")))
        if suspects:
            line, n_breaks = min(suspects)
            raise self.source.error(
                line,
                f"a quotation mark opens a cell that ends on line {line + n_breaks}, but each of "
                "those lines looks like a row of its own. Replace ditto marks with their values, "
                "and remove other stray quotation marks.",
            )

    def _holds_rows(self, cell: str, position: int, batch: Batch, row: int) -> bool:
        """Whether a cell's lines would each be a whole row, if its quotation marks were text."""
        lines = [line.split(self.separator) for line in cell.split("\n")]
        if (len(lines[0]), len(lines[-1])) != (self.usual - position, position + 1):
            return False
        if not (lines[0][0] + lines[-1][-1]).strip():  # each mark is alone in its cell
            return True
        if any(len(cells) < self.usual for cells in lines[1:-1] if cells != [""]):
            return False
        # The cells that would have been swallowed must be like those that were not.
        others = [*lines[-1][:-1], "", *lines[0][1:]]
        row_cells = [cells[row].as_py() or "" for cells in batch.columns.values()]
        return all(
            is_quantity(cell.strip()) == is_quantity(others[j].strip())
            and cell.startswith(" ") == others[j].startswith(" ")
            for j, cell in zip(self.kept, row_cells, strict=True)
            if cell and others[j].strip("? ")
        )

    def _fits(self, cells: list[str], line: int) -> bool:
        """False for a row without content. An error if cells cannot be matched to columns."""
        if self.least <= len(cells) <= self.most:
            stray = self.unused and [j for j in self.unused if "".join(cells[j : j + 1]).strip()]
            if not stray:
                return True
            if len(cells) == self.n_names:
                problem = f"{cells[stray[0]][:40]!r} is in column {stray[0] + 1}, which has no name"
                raise self.source.error(line, f"{problem}. Name the column or empty it.")
        if not "".join(cells).strip() or is_ruled_line(cells):
            return False
        if not "".join(cells).strip(" -"):
            self.source.skip([line], "row of dashes")
            return False
        advice = "Add a separator for each empty cell, or remove a name that has no column"
        if len(cells) > self.least:
            advice = (
                f"Add the missing name, or put cells with {self.separator!r} in quotation marks"
            )
        raise self.source.error(
            line,
            f"{self.separator.join(cells)[:40]!r} has {len(cells)} cell(s), but there are "
            f"{self.least} columns. {advice}. --skip-rows leaves lines out.",
        )
