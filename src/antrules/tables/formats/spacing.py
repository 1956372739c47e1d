"""Text whose cells are set apart by spaces. It is rewritten, line for line, with one separator."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count, pairwise

from antrules.tables.formats.dialect import Dialect
from antrules.tables.formats.layout import is_ruled_line
from antrules.tables.formats.text import lines_of
from antrules.tables.source import Source

_QUOTED = re.compile(r""""[^"]*"|(?<!\w)'[^']*'""")
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")
_INK = bytes(code not in b" \n" for code in range(256))  # turns a line into a mask
_RUN, _CLOSE_RUNS = re.compile(b"\1+"), re.compile(b"\1+(?:\0\1+)*")


@dataclass(frozen=True)
class Spacing:
    dialect: Dialect  # of the rewritten text
    n_titles: int  # lines above the table
    squeezes: bool = False  # any run of spaces and tabs is one separator
    cuts: tuple[int, ...] = ()  # or else the columns have fixed widths, and end at these places

    @classmethod
    def of(
        cls, block: bytes, head: list[str], usual: Dialect, header_row: int | None
    ) -> "Spacing | None":
        """None unless spaces explain every one of the first lines, and `usual` does not."""
        n_titles = header_row - 1 if header_row else _count_titles(head)
        table = _table_lines(head[n_titles:])
        if len(table) < 2 or _explains(usual, table):
            return None
        spaces = Dialect(" ").with_quoting(block)
        # A program that writes single spaces means two in a row as an empty cell.
        is_uneven = bool(re.search(r"(?m)^ |  | $|\t", "".join(table)))
        for spacing in (cls(spaces, n_titles, squeezes=is_uneven), cls(spaces, n_titles)):
            lines = lines_of(spacing._squeezed("".join(table).encode()))
            first, *others = spaces.widths(lines) or [0]
            has_row_names = first > 1 and bool(re.search(r'^"| -?[\d.]+\s', lines[1]))
            if first > 1 and {*others} in ({first}, {first + has_row_names}):
                return spacing
        if len(table) > 2 and "\t" not in "".join(table) and _cuts(table):
            cuts = _cuts(_table_lines(lines_of(block)[n_titles:]))
            return cls(Dialect("\t"), n_titles, cuts=cuts) if cuts else None
        return None

    def rewritten(self, source: Source, blocks: Iterator[bytes]) -> Iterator[bytes]:
        if not self.cuts:
            return map(self._squeezed, blocks)
        cut, numbers = partial(self._cut, source), count(1)
        return ("".join(map(cut, lines_of(block), numbers)).encode() for block in blocks)

    def _squeezed(self, block: bytes) -> bytes:
        if not self.squeezes:
            return block
        quote = self.dialect.quote.encode()
        parts = block.split(quote)
        outside = b"\n" + b"\0".join(parts[::2]).replace(b"\t", b" ")  # it has no NUL of its own
        while b"  " in outside:
            outside = outside.replace(b"  ", b" ")
        parts[::2] = outside.replace(b"\n ", b"\n").replace(b" \n", b"\n")[1:].split(b"\0")
        return quote.join(parts)

    def _cut(self, source: Source, line: str, number: int) -> str:
        if number <= self.n_titles or not line.strip() or is_ruled_line([line]):
            return line
        if any(line[cut : cut + 1].strip() for cut in self.cuts):
            problem = f"{line.strip()[:40]!r} does not line up with the columns above it"
            raise source.error(number, f"{problem}. Align it, or save the table as CSV.")
        return "\t".join(line[a:b].strip() for a, b in pairwise((0, *self.cuts, None))) + "\n"


def _table_lines(lines: list[str]) -> list[str]:
    return [line for line in lines if not line.isspace() and not is_ruled_line([line])]


def _count_titles(head: list[str]) -> int:
    """Comments, and what is above an empty line near the top."""
    near_top = enumerate(head[: len(head) // 2][:10], 1)
    gap = max((number for number, line in near_top if not line.strip()), default=0)
    return next((i for i in range(gap, len(head)) if not head[i].startswith("#")), len(head))


def _explains(dialect: Dialect, table: list[str]) -> bool:
    """Whether the separator does separate, as opposed to being in a few values or numbers."""
    mark = dialect.separator
    if mark == " ":
        return False
    if mark == "\t":  # tabs also serve to align, alone or after spaces
        aligns = all(re.search(r"\d  +-?\d", line) for line in table[1:])
        return not aligns and len({*dialect.widths(table[1:])}) == 1
    if mark in _QUOTED.sub("", table[0]):
        return True
    separated = [mark in _DECIMAL_COMMA.sub("", _QUOTED.sub("", line)) for line in table]
    # Above rows of nothing but numbers, only the header shows that the commas are not decimal.
    has_header = any(separated[:4]) and len({*dialect.widths(table[3:])}) == 1
    return has_header or 2 * sum(separated) > len(table)


def _cuts(table: list[str]) -> tuple[int, ...]:
    """The middles of the gaps that run down through all the lines."""
    width = max(map(len, table))

    def mask(lines: list[str]) -> bytes:
        bits = 0
        for line in lines:
            bits |= int.from_bytes(line.encode("ascii", "replace").translate(_INK), "little")
        return bits.to_bytes(width, "little")

    if not any("  " in line.strip() for line in table):
        return ()
    names, values, ink = mask(table[:1]), mask(table[1:]), mask(table)
    to_right = len({len(line.rstrip()) for line in table}) == 1
    cuts, end = [], 0
    for group in _CLOSE_RUNS.finditer(ink):
        if end and 1 in names[group.start() :]:
            cuts.append((end + group.start()) // 2)
        end = group.end()
        # A gap of one space may be within a name or a value. It parts two columns only if there
        # is a run with both a name and values on either side.
        runs = (run.span() for run in _RUN.finditer(ink, *group.span()))
        whole = [(a, b) for a, b in runs if 1 in names[a:b] and 1 in values[a:b]]
        cuts += [left[1] if to_right else right[0] - 1 for left, right in pairwise(whole)]
    return tuple(cuts)
