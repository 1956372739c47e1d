"""Columns from the Python values that the workbook and JSON libraries give."""

import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta
from typing import Any

import numpy as np
import pyarrow as pa

from antrules.tables.arrays import text_array
from antrules.tables.formats.layout import HEAD_ROWS
from antrules.tables.inference.numbers import AMBIGUOUS, LARGEST_EXACT, narrowed


def column_of(values: Sequence[Any]) -> pa.Array:
    """Numbers if there is nothing else, so that no local format can be read into them; or text.

    None and the empty string are missing.
    """
    types = {*map(type, values)} - {type(None)}
    if types == {str}:
        return text_array(values)
    if str in types:
        values = [None if value == "" else value for value in values]
        types = {*map(type, values)} - {type(None)}
    is_long = int in types and any(type(v) is int and abs(v) > LARGEST_EXACT for v in values)
    if types - {int, float} or is_long:
        return text_array(map(cell_text, values))
    return narrowed(np.array(values, np.float64))


def first_texts(columns: Iterable[Any]) -> list[list[str]]:
    """The first cells of each column of text, by row."""
    tops = (cells[:HEAD_ROWS].to_pylist() for cells in columns if cells.type == pa.string())
    return [[cell or "" for cell in row] for row in zip(*tops, strict=True)]


def cell_text(value: Any) -> str:
    """As a CSV file would have it."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        text = repr(value).removesuffix(".0")
        return text + "0" if re.match(AMBIGUOUS, text) else text  # 1.234 is never a thousand
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, timedelta):
        minutes, seconds = divmod(abs(value), timedelta(minutes=1))
        sign = "-" * (value < timedelta())
        return f"{sign}{minutes // 60}:{minutes % 60:02}:{str(seconds).removeprefix('0:00:')}"
    return value.isoformat() if isinstance(value, date) else str(value)
