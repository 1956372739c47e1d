"""Reading a scorecard's table. Each value must fall in exactly one of a column's bins."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from lark import Token

from antrules.errors import did_you_mean
from antrules.frames.columns import Column, Kind, Label, Target
from antrules.model.characteristics import Bin, Characteristic, Role, Side
from antrules.model.conditions import comparable
from antrules.model.terms import Scale
from antrules.model.text.bins import CURVE, RANGE_WORDS, TIME_WORDS
from antrules.model.text.blocks import BinLine, Block, joined, split
from antrules.model.text.headers import read_effect
from antrules.model.text.literals import Classes, number_of, value_of
from antrules.model.text.premises import ConditionTokens, find_column
from antrules.model.text.tokens import fail, text_of
from antrules.model.text.values import name_text, value_text
from antrules.stats.links import LOG, Link

_MORE_RANGE_WORDS = {
    "left": ("below {high}", "< {high}", "at least {low}", ">= {low}", "≥ {low}"),
    "right": ("up to {high}", "at most {high}", "<= {high}", "≤ {high}", "above {low}", "> {low}"),
}
_ROLES = {
    "missing": Role.MISSING,
    **dict.fromkeys(("other", "any value", "other or missing", "other , missing"), Role.OTHER),
}


@dataclass(frozen=True)
class _Written:
    """What a bin's words say, before they are read against the column."""

    line: BinLine
    role: Role
    values: Sequence[Token | None] = ()
    closed: Side | None = None
    runs: Sequence[tuple[Token, Token]] = ()  # of an ordered column, from first to last

    @property
    def start(self) -> Token:
        return self.line.words[0]

    @property
    def takes_missing(self) -> bool:
        return self.role in _ROLES.values() and self.line.words[-1].lower() == "missing"


def tests_of(blocks: Sequence[Block]) -> Iterator[ConditionTokens]:
    """The bins' values as conditions, which tell a column's kind if no line does."""
    for block in blocks:
        yield ConditionTokens(block.name, Token("MISSING", ""))
        for each in map(_written, block.lines):
            sign = Token("COMPARE", "=" if each.role == Role.VALUES else ">=")
            yield ConditionTokens(block.name, sign, *filter(None, each.values))


def read_table(
    blocks: Sequence[Block],
    columns: dict[str, Column],
    target: Target,
    link: Link,
    scale: Scale | None,
) -> list[Characteristic]:
    table: dict[tuple[str, Label | None], Characteristic] = {}
    for block in blocks:
        column, label = find_column(block.name, columns), _label(block, target, scale)
        if (column.name, label) in table:
            fail(block.name, f"{column.name!r} is in the table twice. Put all its bins together.")
        written = [*map(_written, block.lines)]
        bins = tuple(_bin(each, column, link) for each in written)
        pairs = [*zip(written, bins, strict=True)]
        _check_named(pairs, column)
        _check_knots(block, [pair for pair in pairs if pair[1].role == Role.KNOT])
        closed = _check_ranges([pair for pair in pairs if pair[1].role == Role.RANGE], column)
        note = text_of(block.note[1]) if block.note else None
        table[column.name, label] = Characteristic(column.name, bins, label, closed, note)
        _check_rest(block, written, table[column.name, label], column)
    return [*table.values()]


def _label(block: Block, target: Target, scale: Scale | None) -> Label | None:
    by_class = scale is not None and scale.label is None
    if by_class and block.label is None:
        fail(block.name, f"Say which class gets the points, as in: {block.name}, for a_class")
    if block.label is not None and not by_class:
        fail(block.label, "This scorecard has one total, so its columns name no class.")
    return None if block.label is None else Classes(target)(block.label)


def _written(line: BinLine) -> _Written:
    words = line.words
    if role := _ROLES.get(" ".join(words).lower()):
        return _Written(line, role)
    if knot := _matched("at {place}", words):
        return _Written(line, Role.KNOT, [knot["place"]])
    for closed in ("left", "right"):
        for pattern in (*RANGE_WORDS[closed], *TIME_WORDS[closed], *_MORE_RANGE_WORDS[closed]):
            if ends := _matched(pattern, words):
                return _Written(line, Role.RANGE, [ends.get("low"), ends.get("high")], closed)
    values, runs = [], []
    for part in split(words[words[0].lower() in ("exactly", "=") :], ","):
        if not part:
            fail(words[0], "A value is absent before or after a comma.")
        if part[-1].lower() == "missing":
            fail(part[-1], "Give missing values a line of their own, as in: missing  0")
        if len(run := split(part, "to")) == 2 and all(run):
            runs.append((joined(run[0]), joined(run[1])))
        else:
            values.append(joined(part))
    return _Written(line, Role.VALUES, values, runs=runs)


def _matched(pattern: str, words: list[Token]) -> dict[str, Token]:
    """The words that stand in the pattern's braces, if the others are the pattern's."""
    parts, found = pattern.split(), {}
    if len(parts) != len(words):
        return {}
    for part, word in zip(parts, words, strict=True):
        if name := re.fullmatch(r"\{(\w+)\}", part):
            found[name[1]] = word
        elif part != word.lower():
            return {}
    return found


def _bin(each: _Written, column: Column, link: Link) -> Bin:
    line, name = each.line, column.name
    if line.times is not None and link is not LOG:
        fail(line.times, "This scorecard adds points, so no bin can have a factor.")
    points = read_effect(line.points, link, "A factor")
    if each.role == Role.KNOT:
        if column.kind != Kind.NUMBER:
            fail(each.start, f"A curve needs a number column, but {name!r} is {column.kind}.")
        return Bin(Role.KNOT, points, (number_of(each.values[0] or each.start, column),))
    if each.role == Role.RANGE and column.kind.is_coded:
        fail(
            each.start,
            f"{name!r} is of kind {column.kind}, so a bin lists its values, in quotes. In an "
            'ordered column it may also run from one to another: "low" to "medium".',
        )
    if column.kind == Kind.NUMBER and re.fullmatch(r"[0-9.]+(\+|[-–][0-9.]+)", each.start):
        fail(
            each.start, "Say which ends belong to a range, as in '25 to under 40' or '40 or more'."
        )
    values = [None if token is None else value_of(token, column) for token in each.values]
    for first, last in each.runs:
        values += _run(first, last, column)
    return Bin(each.role, points, tuple(values))


def _run(first: Token, last: Token, column: Column) -> tuple[str, ...]:
    if column.kind != Kind.ORDERED:
        fail(
            first,
            f"Say which end belongs to a range, as in '{first} to under {last}' or 'over {first} "
            f"to {last}'. For categories, give their order on a line such as: "
            f"column {name_text(column.name)}: ordered, values {{low, medium, high}}",
        )
    places = []
    for token in (first, last):
        if (value := str(value_of(token, column))) not in column.values:
            hint = did_you_mean(value, column.values) or " Add it to the column's values."
            fail(token, f"{value!r} has no place in the order of {column.name!r}.{hint}")
        places.append(column.values.index(value))
    if places[0] > places[1]:
        fail(first, f"{text_of(last)!r} comes before {text_of(first)!r}. Give the lower one first.")
    return column.values[places[0] : places[1] + 1]


def _check_named(pairs: Sequence[tuple[_Written, Bin]], column: Column) -> None:
    """No value is in two bins."""
    lines: dict[Any, int | None] = {}
    for written, each in pairs:
        named = [value_text(value, column) for value in each.values if each.role == Role.VALUES]
        keys: list[Any] = [*map(comparable, each.values)] if named else []
        if each.role == Role.OTHER:
            named, keys = ["Any other value"], [(Role.OTHER,)]
        if written.takes_missing:
            named, keys = [*named, "A missing value"], [*keys, (Role.MISSING,)]
        for text, key in zip(named, keys, strict=True):
            if key in lines:
                fail(written.start, f"{text} is already in the bin on line {lines[key]}.")
            lines[key] = written.start.line


def _check_knots(block: Block, knots: Sequence[tuple[_Written, Bin]]) -> None:
    if knots and block.curve is None:
        fail(block.name, f"A column with 'at' lines is a curve. Write: {block.name}, {CURVE}")
    if block.curve is not None and len(knots) < 2:
        fail(block.curve, "A curve needs two or more lines such as: at 1100  0")
    for (_, before), (written, each) in pairwise(knots):
        if each.values <= before.values:
            fail(written.start, "Each knot must stand at a higher value than the one above it.")


def _check_ranges(ranges: Sequence[tuple[_Written, Bin]], column: Column) -> Side:
    """They cover all numbers once, from low to high. Gives the side on which they are closed."""
    if not ranges:
        return "left"
    (first, lowest), (last, highest) = ranges[0], ranges[-1]
    closed = first.closed or "left"
    for (above, before), (written, each) in pairwise(ranges):
        end, start, other = before.values[1], each.values[0], f"line {above.start.line}"
        if written.closed != closed:
            words = ", ".join(w.format(low="A", high="B") for w in RANGE_WORDS[closed])
            fail(written.start, f"All of a column's cuts close on one side. Here, write: {words}.")
        if end is None or start is None or comparable(start) < comparable(end):
            problem = f"This bin overlaps the one on {other}."
            fail(written.start, f"{problem} Each starts where the one above it ends.")
        if comparable(start) > comparable(end):
            gap = f"{value_text(end, column)} and {value_text(start, column)}"
            fail(written.start, f"No bin holds the values between {gap}. See {other} too.")
        if each.values[1] is not None and comparable(each.values[1]) <= comparable(start):
            fail(written.start, "This bin is empty. Give the lower end first.")
    for written, end, side in (
        (first, lowest.values[0], "below"),
        (last, highest.values[1], "above"),
    ):
        if end is not None:
            fail(written.start, f"No bin holds the values {side} {value_text(end, column)}.")
    return closed


def _check_rest(
    block: Block, written: Sequence[_Written], characteristic: Characteristic, column: Column
) -> None:
    """Exactly one kind of bin takes the values that are not named, and one the missing ones."""
    rest = [each for each in written if each.role in (Role.RANGE, Role.KNOT, Role.OTHER)]
    if odd := [each for each in rest if each.role != rest[0].role]:
        problem = f"This bin overlaps the one on line {rest[0].start.line}."
        fail(odd[0].start, f"{problem} A column has ranges, or a curve, or 'other'.")
    if not rest and not (column.kind == Kind.BOOLEAN and characteristic.names_all(column)):
        fail(block.name, f"Say what all other values of {column.name!r} get, as in: other  0")
    if not any(each.takes_missing for each in written):
        fail(block.name, f"Say what a missing {column.name!r} gets, as in: missing  0")
    if len(written) == 1:
        fail(block.name, f"{column.name!r} has only one bin. Add its points to START instead.")
