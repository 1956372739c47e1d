"""Writing CSV that a spreadsheet opens as data, never as formulas."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from antrules.tables.arrays import content, text_array

_NEED_QUOTES = ',;\t"\r\n'  # a spreadsheet may split at any separator, whichever was meant
RISKY = r"^(?:[\t\r]|\s*[=+\-@＝＋－＠])"
_INERT = re.compile(r"[+-]+|[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?%?")


def defused(text: str) -> str:
    """Put an apostrophe before text that could run as a formula. `-1` and `+` cannot."""
    return f"'{text}" if re.match(RISKY, text) and not _INERT.fullmatch(text) else text


def csv_text(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    """A small table as CSV. None is an empty cell, and all text is defused."""

    def cell(value: Any) -> str | None:
        return None if value is None else defused(value) if isinstance(value, str) else str(value)

    columns = zip(header, *rows, strict=True)
    return bytes(csv_lines([text_array(map(cell, column)) for column in columns])).decode()


def csv_lines(columns: Sequence[pa.Array], separator: str = ",") -> memoryview:
    """Columns of text as rows in UTF-8, with quotes only where some reader needs them."""
    cells = [_quoted(column).fill_null("") for column in columns]
    cells[-1] = pc.binary_join_element_wise(cells[-1], "", "\n")
    return content(pc.binary_join_element_wise(*cells, separator))


def _quoted(column: pa.Array) -> pa.Array:
    text = bytes(content(column))
    if not any(mark in text for mark in _NEED_QUOTES.encode()):
        return column
    doubled = pc.replace_substring(column, '"', '""')
    wrapped = pc.binary_join_element_wise('"', doubled, '"', "")
    return pc.if_else(pc.match_substring_regex(column, f"[{_NEED_QUOTES}]"), wrapped, column)
