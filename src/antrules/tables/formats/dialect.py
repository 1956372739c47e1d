"""How a text file marks its cells: the separator, the quotation mark, and backslashes."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from antrules.tables.options import MAX_CELL_BYTES

_SEPARATORS = "\t;|,"  # on a tie the first wins, as commas are the likeliest to be part of a cell
_EXAMPLES = 50


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str = '"'
    escapes: bool = False  # a backslash makes a quotation mark or a separator plain text
    mixes_quotes: bool = False  # cells are in 's, unless they need "s, as Python prints text

    @classmethod
    def of(cls, block: bytes, head: list[str], separator: str | None) -> "Dialect":
        """The one under which most of the first lines have the same number of cells."""
        text = "".join(head)
        candidates = []
        for mark in separator or [mark for mark in _SEPARATORS if mark in text]:
            candidates.append(cls(mark).with_quoting(block))
            if "\\" + mark in text:
                candidates.append(replace(candidates[-1], escapes=True))
        scores = {candidate: candidate._agreement(head) for candidate in candidates}
        if separator or any(scores.values()):
            return max(scores, key=scores.__getitem__)
        return cls(",").with_quoting(block)

    def with_quoting(self, block: bytes) -> "Dialect":
        """With the quotation mark and the escapes that a block of the file shows."""
        dialect = self
        if self._has_single_quotes(block):
            has_both = any(self._openings('"', block))
            dialect = replace(self, mixes_quotes=True) if has_both else replace(self, quote="'")
        return replace(dialect, escapes=dialect._has_escaped_quotes(block))

    def rows(
        self, lines: list[str], padded: bool = True, more: Iterable[list[str]] = ()
    ) -> Iterator[tuple[list[str] | None, int, int]]:
        """Each row's cells, with the index of its first line and of the line after it.

        The cells are None if the row's quotation marks do not pair up. If the last row goes on
        past `lines`, they are extended from `more`. An oversized cell raises `csv.Error`.
        """

        def feed() -> Iterator[str]:
            yield from lines
            for further in more:
                lines.extend(further)
                yield from further

        reader = csv.reader(
            map(self._with_plain_backslashes_doubled, feed()) if self.escapes else feed(),
            delimiter=self.separator,
            quotechar=self.quote,
            escapechar="\\" if self.escapes else None,
            skipinitialspace=padded and self.separator != " ",
            strict=True,
        )
        usual_limit = csv.field_size_limit(MAX_CELL_BYTES)
        try:
            while (start := reader.line_num) < len(lines):
                cells: list[str] | None
                try:
                    cells = next(reader)
                except csv.Error as error:
                    if "field limit" in str(error):
                        raise
                    is_closed = reader.line_num == start + 1 and "end of data" not in str(error)
                    cells = self._split_loosely(lines[start]) if is_closed else None
                if cells and self.mixes_quotes:
                    cells = [re.sub("^ *'(.*)' *$", r"\1", cell) for cell in cells]
                yield cells, start, reader.line_num
        finally:
            csv.field_size_limit(usual_limit)

    def widths(self, lines: list[str]) -> list[int]:
        """The number of cells in each row that is not empty."""
        widths = []
        with suppress(csv.Error):
            for cells, _, _ in self.rows(lines):
                if cells:
                    widths.append(len(cells))
        return widths

    def stray_quote(self, lines: list[str], start: int, end: int, first_line: int) -> str:
        """What is wrong with the row `lines[start:end]`, whose quotation marks do not pair up."""
        if "\\" + self.quote in lines[start] and not self.escapes:
            return (
                "a quotation mark has a backslash before it, but the file's first rows do not "
                f"escape them so. Write it as {self.quote * 2}."
            )
        if end == start + 1 or (end == len(lines) and self.quote not in lines[-1]):
            return "a quotation mark is never closed."
        return (
            f"a quotation mark opens a cell, and the next one, on line {first_line + end - 1}, "
            "does not end it. Remove it or close it."
        )

    def _agreement(self, head: list[str]) -> int:
        widths = Counter(self.widths(head))
        alone = widths.pop(1, 0)
        count = max(widths.values(), default=0)
        # Titles have one cell too, but a file of one column has little else.
        return count if 5 * count >= alone else 0

    def _with_plain_backslashes_doubled(self, line: str) -> str:
        r"""R escapes quotation marks but leaves C:\data as it is, and \N is a missing value."""
        if "\\" not in line:
            return line
        escape = rf"""(\\[\\"'{re.escape(self.separator)}])|\\"""
        return re.sub(escape, lambda found: found[1] or "\\\\", line)

    def _split_loosely(self, line: str) -> list[str] | None:
        """For quotation marks that were not doubled, as in "the "big" box" or "Al" Jones."""
        quote, mark = self.quote, re.escape(self.separator)
        if "\\" + quote in line:
            return None
        quoted = f"{quote}((?:[^{quote}]|{quote}{quote})*+|[^{mark}]*){quote}"
        cells = re.finditer(f"(?: *+{quoted} *|([^{mark}]*)){mark}", line[:-1] + self.separator)
        return [cell[2] if cell[1] is None else cell[1].replace(2 * quote, quote) for cell in cells]

    def _has_single_quotes(self, block: bytes) -> bool:
        """Whether every cell that starts with an apostrophe ends with one."""
        if b"'" not in block:
            return False
        whole, end = re.compile(f"'.*?' *[\n{re.escape(self.separator)}]".encode()), 0
        for opening in islice(self._openings("'", block), _EXAMPLES):
            if opening.start() >= end:  # or else it is within the last cell
                if not (cell := whole.match(block, opening.start())):
                    return False
                end = cell.end()
        return end > 0

    def _openings(self, quote: str, block: bytes) -> Iterator[re.Match[bytes]]:
        """The marks at the start of a line, or after a separator."""
        mark = re.escape(self.separator)
        edge = f"(?<![^\n{mark}]{quote})|(?<={mark} {quote})"
        return re.finditer(f"{quote}(?:{edge})".encode(), block)

    def _has_escaped_quotes(self, block: bytes) -> bool:
        r"""Whether lines with \" are well formed if that is an escape, and not otherwise."""
        escaped = ("\\" + self.quote).encode()
        if b"\\" not in block or escaped not in block:  # one byte is found far more quickly
            return False
        quote, mark = self.quote, re.escape(self.separator)
        doubling = f" *+{quote}(?:[^{quote}]|{quote}{quote})*+{quote} *|[^{quote}{mark}]*+"
        escaping = rf" *+{quote}(?:[^{quote}\\]|\\.)*+{quote} *|(?:[^{quote}{mark}\\]|\\.)*+"
        lines = islice((line for line in block.split(b"\n") if escaped in line), _EXAMPLES)
        verdicts = {
            tuple(
                bool(re.fullmatch(f"(?:(?:{cell}){mark})*+", line.decode() + self.separator))
                for cell in (doubling, escaping)
            )
            for line in lines
        }
        return (False, True) in verdicts and (True, False) not in verdicts
