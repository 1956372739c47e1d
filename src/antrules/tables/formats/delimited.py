"""CSV and other text with a separator between its cells: from its first lines to a source."""

import csv
import re
from collections.abc import Iterator
from itertools import chain

from antrules.tables.formats.dialect import Dialect
from antrules.tables.formats.layout import HEAD_ROWS, Layout, Row
from antrules.tables.formats.likeness import is_quantity
from antrules.tables.formats.rows import data_rows
from antrules.tables.formats.spacing import Spacing
from antrules.tables.formats.splitting import Splitter
from antrules.tables.formats.text import lines_of
from antrules.tables.options import oversized_cell
from antrules.tables.source import Source

_EXCEL_HINT = re.compile(rb'"?sep=([\t -~])"?\n')
_ROW_COUNT = re.compile(rb"\n(\(\d+ rows?( affected)?\)|\d+ rows? in set.*)\s*\Z")
_HEAD_BYTES = 2**18


def read_delimited(source: Source, blocks: Iterator[bytes]) -> None:
    options, notes = source.options, source.notes
    first, blocks = _without_row_count(next(blocks, b"")), map(_without_row_count, blocks)
    if hint := _EXCEL_HINT.match(first):
        first = first[hint.end() - 1 :]
    header_row, given = options.header_row, options.separator_mark or (hint and hint[1].decode())
    head = _head(first, header_row)
    dialect, n_titles = Dialect.of(first, head, given), 0
    spacing = Spacing.of(first, head, dialect, header_row) if given in (None, " ") else None
    if spacing:
        notes += ["Read as columns with spaces between them."] * (not given)
        dialect, n_titles = spacing.dialect, spacing.n_titles
        blocks = spacing.rewritten(source, chain([first], blocks))
        first = next(blocks)
        head = _head(first, header_row)
    rows = _head_rows(source, head, dialect, n_titles)
    if header_row != 0 and _has_row_names(rows, head, dialect):
        notes.append("Each row starts with a row name, as R writes them. They are 'Unnamed: 0'.")
        rows[0][1].insert(0, "")
    source.separator = " " if spacing else dialect.separator
    layout = Layout.of(source, rows)
    splitter = Splitter(source, dialect, layout)
    start = layout.last[0] + "".join(layout.last[1]).count("\n")
    body = first.split(b"\n", start)[-1]
    source.names = [*map(layout.name_of, splitter.kept)]
    source.batches = lambda _: data_rows(source, splitter.batches(chain([body], blocks), start + 1))
    source.head = [[row[j] for j in splitter.kept if j < len(row)] for _, row in layout.body]


def _without_row_count(block: bytes) -> bytes:
    """Database clients print one under their results. An empty line takes its place."""
    found = _ROW_COUNT.search(block, max(0, len(block) - 100))
    return block[: found.start()] + b"\n" * found[0].count(b"\n") if found else block


def _head(block: bytes, header_row: int | None) -> list[str]:
    """Enough lines to show the layout; fewer if they are very long."""
    end, skipped = 0, header_row or 0
    for count in range(skipped + HEAD_ROWS):
        if end == len(block) or (end > _HEAD_BYTES and count > skipped + 20):
            break
        end = block.index(b"\n", end) + 1
    return lines_of(block[:end])


def _head_rows(source: Source, head: list[str], dialect: Dialect, n_titles: int) -> list[Row]:
    """Without the empty ones. A row with stray quotation marks is reported later, if it is data."""
    rows: list[Row] = [(i + 1, [line.strip()]) for i, line in enumerate(head[:n_titles])]
    lines, end = head[n_titles:], 0
    try:
        for cells, start, end in dialect.rows(lines):
            if cells is None and end < len(lines) and len(rows) < 2:
                problem = dialect.stray_quote(lines, start, end, n_titles + 1)
                raise source.error(n_titles + start + 1, problem)
            if cells is None:
                cells = lines[start][:-1].split(dialect.separator)
            rows.append((n_titles + start + 1, cells))
    except csv.Error:
        raise oversized_cell(source.where(n_titles + end + 1)) from None
    return [row for row in rows if any(row[1])]


def _has_row_names(rows: list[Row], head: list[str], dialect: Dialect) -> bool:
    """R's write.table starts each row with its name, and has no heading for those."""
    if len(rows) < 3 or any(len(cells) != len(rows[0][1]) + 1 for _, cells in rows[1:-1]):
        return False
    labels = [cells[0] for _, cells in rows[1:]]
    if len({*labels}) < len(labels) or not any(cells[-1].strip() for _, cells in rows[1:]):
        return False
    if all(head[line - 1].startswith(dialect.quote) for line, _ in rows[:2]):
        return True
    counts = labels in ([*map(str, range(start, start + len(labels)))] for start in (0, 1))
    # A comma may be part of a value, which would also give a cell too many. A tab is not.
    words = dialect.separator.isspace() and not any(map(is_quantity, labels))
    # The first name could also be that of the labels, and the last name be missing.
    names_labels = re.search(r"(?i)(id|no|nr|#|index|row|number|name)\W*$", rows[0][1][0])
    return (counts or words) and not names_labels
