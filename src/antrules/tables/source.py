"""A file that has been opened: its column names, and its rows as they are stored."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from antrules.errors import AntrulesError, did_you_mean
from antrules.frames.columns import Kind
from antrules.frames.names import name_key
from antrules.tables.arrays import chained
from antrules.tables.options import Options

BATCH_CELLS = 2**19
_LINE_WORDS = {"text": "line", "ARFF": "line", "JSON": "record"}  # by format; otherwise "row"


@dataclass(frozen=True)
class Batch:
    columns: dict[int, Any]  # Arrow arrays by position; text, unless the format has types
    lines: np.ndarray  # where in the file each row starts

    def __len__(self) -> int:
        return len(self.lines)

    @classmethod
    def joined(cls, parts: Sequence["Batch"]) -> "Batch":
        columns = {j: chained(part.columns[j] for part in parts) for j in parts[0].columns}
        return cls(columns, np.concatenate([part.lines for part in parts]))

    def without(self, unwanted: np.ndarray) -> "Batch":
        if not unwanted.any():
            return self
        kept = pa.array(~unwanted)
        columns = {position: cells.filter(kept) for position, cells in self.columns.items()}
        return Batch(columns, self.lines[~unwanted])

    def part(self, start: int, end: int | None = None) -> "Batch":
        rows = slice(max(0, start), end)
        return Batch({j: cells[rows] for j, cells in self.columns.items()}, self.lines[rows])

    def in_parts(self) -> Iterator["Batch"]:
        """For a format that is read whole, so that what is made of its rows need not be."""
        size = max(2**12, BATCH_CELLS // max(1, len(self.columns)))
        return (self.part(start, start + size) for start in range(0, len(self), size))


@dataclass
class Source:
    """The reader of its format fills it in."""

    name: str  # as messages call the file
    options: Options = field(default_factory=Options)
    names: list[str] = field(default_factory=list)
    # To be called once. The batches hold at least the columns at the given positions.
    batches: Callable[[Sequence[int]], Iterator[Batch]] = lambda _: iter(())
    # What was decided about the layout, by the options or else by a guess.
    format: str = "text"
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None  # of a text file, whose cells are as a person typed them
    header_row: int | None = None  # 0 if there is no header
    skipped: dict[int, str] = field(default_factory=dict)  # what each skipped line holds
    exact: bool = False  # a typed format, whose text is taken as it is, never as a number or date
    declared: dict[int, Kind] = field(default_factory=dict)
    # What the user or a model wants, set before `batches`. It chooses between codes and labels.
    expected: dict[int, Kind] = field(default_factory=dict)
    target: int | None = None  # the position of the column that the format marks as the target
    weights: int | None = None  # the position of row weights that the format itself has
    head: list[list[str]] = field(default_factory=list)  # the first rows, to tell number formats
    labels: dict[int, str] = field(default_factory=dict)  # titles that the format has for columns
    years_ahead: int | None = None  # how far the format lets a two-digit year lie in the future
    notes: list[str] = field(default_factory=list)  # what was assumed

    @property
    def line_word(self) -> str:
        return _LINE_WORDS.get(self.format, "row")

    def where(self, line: int | None = None, position: int | None = None) -> str:
        row = "" if line is None else f", {self.line_word} {line}"
        return self.name + row + ("" if position is None else f", column {self.names[position]!r}")

    def error(self, line: int, problem: str) -> AntrulesError:
        return AntrulesError(f"{self.where(line)}: {problem}")

    def skip(self, lines: Iterable[int], what: str) -> None:
        self.skipped |= dict.fromkeys(lines, what)

    def remarks(self) -> list[str]:
        """The notes, with those that differ only in their line as one."""
        alike: dict[str, list[str]] = {}
        skipped, notes = sorted(self.skipped.items()), [*dict.fromkeys(self.notes)]
        for note in [f"Skipped the {x} on {self.line_word} {n}." for n, x in skipped] + notes:
            alike.setdefault(re.sub(r"\d+", "", note), []).append(note)
        return [
            f"{self.name}: {first}" + f" Likewise {len(rest):,} more." * bool(rest)
            for first, *rest in alike.values()
        ]

    def has(self, name: str) -> bool:
        return name_key(name) in self._positions[1]

    def find_all(self, name: str) -> list[int]:
        """The columns of this name; or else the one that differs only in case or punctuation."""
        exact, loose = self._positions
        if name in exact:
            return exact[name]
        similar = loose.get(name_key(name), [])
        if len({self.names[position] for position in similar}) == 1:
            return similar
        if similar:
            choices = " or ".join(repr(self.names[position]) for position in similar)
            raise AntrulesError(f"{self.name} has no column {name!r}. Did you mean {choices}?")
        hint = did_you_mean(name, self.names) or f" It has {some_of(self.names, 12)}."
        if len(self.names) == 1 and self.separator:
            hint += " If that is several names, give --separator."
        if re.fullmatch(r"column \d+", name) and not self.has("column 1"):
            hint += " If its first row is data, give --header-row 0."
        hint += "".join(remark.removeprefix(f"{self.name}:") for remark in self.remarks())
        raise AntrulesError(f"{self.name} has no column {name!r}.{hint}")

    def find(self, name: str) -> int:
        first, *others = self.find_all(name)
        if others:
            raise AntrulesError(
                f"{self.name} has {len(others) + 1} columns called {self.names[first]!r}. "
                "Rename all but one."
            )
        return first

    @cached_property
    def _positions(self) -> tuple[dict[str, list[int]], dict[str, list[int]]]:
        exact: dict[str, list[int]] = {}
        loose: dict[str, list[int]] = {}
        for position, name in enumerate(self.names):
            exact.setdefault(name, []).append(position)
            loose.setdefault(name_key(name), []).append(position)
        return exact, loose


def some_of(texts: Sequence[str], most: int) -> str:
    return ", ".join(map(repr, texts[:most])) + " and more" * (len(texts) > most)
