"""What a user may say about a file, and the limits on any file."""

import codecs
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from antrules.errors import AntrulesError

MAX_COLUMNS = 50_000
MAX_DISTINCT_VALUES = 20_000_000
MAX_CELL_BYTES = 1_000_000
MAX_LINE_BYTES = 16_000_000
MAX_SHEET_CELLS = 50_000_000
MAX_WORKBOOK_BYTES = 2_000_000_000  # unpacked
MAX_PACKING_RATIO = 300
ALWAYS_UNPACKED_BYTES = 100_000_000

_DECIMAL_MARKS = {"point": ".", "comma": ",", ".": ".", ",": ","}
DATE_ORDERS = ("dmy", "mdy", "ymd")
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


@dataclass(frozen=True, kw_only=True)
class Options:
    """Whatever is left at None is worked out from the file."""

    sheet: str | int | None = None
    header_row: int | None = None
    skip_rows: str | None = None  # such as 2,61-95; or none
    separator: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    latest_year: int | None = None
    missing: Sequence[str] = ()  # each TEXT, or COLUMN=TEXT
    strays: str | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, *_DECIMAL_MARKS):
            raise AntrulesError(f"--decimal is point or comma, not {self.decimal!r}.")
        if self.date_order not in (None, *DATE_ORDERS):
            raise AntrulesError(f"--date-order is dmy, mdy or ymd, not {self.date_order!r}.")
        if self.latest_year is not None and not 100 < self.latest_year <= 9999:
            raise AntrulesError(f"--latest-year is a year such as 2030, not {self.latest_year}.")
        if self.strays not in (None, "error", "missing"):
            raise AntrulesError(f"--strays is error or missing, not {self.strays!r}.")
        if self.header_row is not None and self.header_row < 0:
            raise AntrulesError("--header-row is a line's number, or 0 if there is no header.")
        if not re.fullmatch(r"none|(\d{1,15}(-\d{1,15})?(, ?|$))*", self.skip_rows or ""):
            raise AntrulesError("--skip-rows takes lines' numbers, such as 2,61-95; or none.")
        mark = self.separator_mark
        if mark is not None and (len(mark) != 1 or not mark.isascii() or mark in '"\r\n\0'):
            raise AntrulesError(f"--separator is one ASCII character or 'tab', not {mark!r}.")
        try:
            "".encode(codecs.lookup(self.encoding or "utf-8").name)
        except LookupError:
            raise AntrulesError(f"There is no text encoding {self.encoding!r}.") from None

    @property
    def separator_mark(self) -> str | None:
        return _SEPARATOR_NAMES.get(self.separator or "", self.separator)

    @property
    def decimal_mark(self) -> str | None:
        return _DECIMAL_MARKS.get(self.decimal or "")

    def sheet_among(self, titles: Sequence[str]) -> str | None:
        """The one that the user names, or else counts from 1."""
        wanted = str(self.sheet).casefold()
        named = [title for title in titles if title.casefold() == wanted]
        return next(iter(named + [x for i, x in enumerate(titles, 1) if str(i) == wanted]), None)

    def skips(self, lines: Any) -> Any:
        """Whether the user lists a line; or for an array, each line."""
        return sum(((lines >= a) & (lines <= b) for a, b in self._skipped), 0 * lines) > 0

    @cached_property
    def _skipped(self) -> list[tuple[int, int]]:
        spans = re.findall(r"(\d+)-?(\d*)", self.skip_rows or "")
        return [(int(first), int(last or first)) for first, last in spans]


def check_unpacked(name: str, unpacked: int, packed: int) -> None:
    if unpacked > max(ALWAYS_UNPACKED_BYTES, MAX_PACKING_RATIO * packed):
        raise AntrulesError(
            f"{name} unpacks to more than {MAX_PACKING_RATIO} times its size, which is the limit. "
            "If it is a real table, save it as uncompressed CSV."
        )


def check_width(name: str, n_columns: int) -> None:
    if n_columns > MAX_COLUMNS:
        raise AntrulesError(f"{name} has {n_columns:,} columns. The limit is {MAX_COLUMNS:,}.")


def oversized_cell(where: str) -> AntrulesError:
    return AntrulesError(
        f"{where}: a cell has more than {MAX_CELL_BYTES:,} bytes, which is the limit. "
        "Is a quotation mark left open?"
    )
