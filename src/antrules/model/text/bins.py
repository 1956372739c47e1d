"""A scorecard's table as text."""

import re
from collections.abc import Iterator, Sequence

from antrules.frames.columns import Column, Kind
from antrules.model.additive import AdditiveModel
from antrules.model.characteristics import Bin, Characteristic, Role, run_of
from antrules.model.terms import Term
from antrules.model.text.values import label_text, name_text, quoted, value_text
from antrules.model.text.wordings import WORDINGS
from antrules.stats.links import Link

# A line that starts with one of these is no column's heading.
LINE_START = re.compile(
    r"(?i)(antrules|target|positive|goal|constraint|learned|counted|interval|column|points|start"
    r"|if|elif|else|elseif|and|then|add|multiply|predict|predicted|favou?r|total|profile"
    rf"{''.join(f'|{each.line_start}' for each in WORDINGS.values() if each.line_start)})\b"
)
CURVE = "in proportion between"
# A range with no low end, with both ends, and with no high end; by the side that is closed.
RANGE_WORDS = {
    "left": ("under {high}", "{low} to under {high}", "{low} or more"),
    "right": ("{high} or less", "over {low} to {high}", "over {low}"),
}
TIME_WORDS = {
    "left": ("before {high}", "{low} to before {high}", "{low} or later"),
    "right": ("{high} or earlier", "after {low} to {high}", "after {low}"),
}
_WIDEST_BIN = 60  # a longer group goes on in the next line
_MOST_VALUES_NAMED = 5  # of a group, in a sentence


def bin_text(characteristic: Characteristic, each: Bin, column: Column, brief: bool = False) -> str:
    """Such as: 26000 to under 50000. If `brief`, a long group is cut short."""
    values = [None if value is None else value_text(value, column) for value in each.values]
    if each.role == Role.RANGE:
        low, high = values
        wording = RANGE_WORDS if column.kind == Kind.NUMBER else TIME_WORDS
        words = wording[characteristic.closed][(low is not None) + (high is None)]
        return words.format(low=low, high=high)
    if each.role == Role.KNOT:
        return f"at {values[0]}"
    if each.role == Role.VALUES:
        if run_of(each, column):
            return f"{values[0]} to {values[-1]}"
        texts, more = [*map(str, values)], len(values) - _MOST_VALUES_NAMED
        if brief and more > 1:
            return f"{', '.join(texts[:_MOST_VALUES_NAMED])} and {more} more"
        is_code = not (column.kind.is_coded or texts[0].startswith('"'))
        return "exactly " * is_code + ", ".join(texts)
    if each.role == Role.MISSING:
        return "missing"
    if characteristic.bins[characteristic.missing_place] is each:
        return "other or missing"
    return "other" if characteristic.named_values else "any value"


def bin_name(characteristic: Characteristic, each: Bin, column: Column, brief: bool = True) -> str:
    """Such as: income: 26000 to under 50000."""
    label = characteristic.label
    whose = "" if label is None else f", for {label_text(label)}"
    return f"{name_text(column.name)}{whose}: {bin_text(characteristic, each, column, brief)}"


def points_text(each: Bin | Term, link: Link) -> str:
    return link.bin_prefix + value_text(each.points)


def heading_text(characteristic: Characteristic) -> str:
    name, label = characteristic.column, characteristic.label
    parts = [quoted(name) if LINE_START.match(name) else name_text(name)]
    parts += [] if label is None else [f"for {label_text(label)}"]
    return ", ".join(parts + [CURVE] * characteristic.is_curve)


def table_lines(card: AdditiveModel, counts: Sequence[str]) -> Iterator[str]:
    """Each column's heading and bins. A bin that has no rows shows no counts."""
    texts = [_wrapped(c, each, card.columns_by_name[c.column]) for c, each in card.bins]
    points = [points_text(each, card.link) for _, each in card.bins]
    width = min(max(len(lines[-1]) for lines in texts), _WIDEST_BIN)
    digits = max(map(len, points))
    justified = str.ljust if card.link.bin_prefix else str.rjust  # each sign by its number
    for characteristic, span in zip(card.characteristics or (), card.spans, strict=True):
        yield heading_text(characteristic)
        if characteristic.note:
            yield f"  note {quoted(characteristic.note)}"
        for index in range(span.start, span.stop):
            *earlier, last = texts[index]
            shown = counts[index] if card.counts and any(card.counts[index]) else ""
            yield from (f"  {line}" for line in earlier)
            yield f"  {last:{width}}  {justified(points[index], digits)}  {shown}".rstrip()


def _wrapped(characteristic: Characteristic, each: Bin, column: Column) -> list[str]:
    text = bin_text(characteristic, each, column)
    if len(text) <= _WIDEST_BIN or not column.kind.is_textual or run_of(each, column):
        return [text]
    first, *others = (value_text(value, column) for value in each.values)
    lines = [first]
    for value in others:
        if len(lines[-1]) + len(value) + 2 < _WIDEST_BIN:
            lines[-1] += f", {value}"
        else:
            lines[-1:] = [f"{lines[-1]},", f"  {value}"]
    return lines
