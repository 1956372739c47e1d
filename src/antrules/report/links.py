"""How a page speaks of a card's numbers, which add up or multiply."""

from collections.abc import Callable
from typing import NamedTuple

from antrules.report import formats
from antrules.stats.links import IDENTITY, LOG, Link


class LinkWords(NamedTuple):
    verb: str
    taking: str  # a line's number
    between: str  # what a value gets between two knots
    repeating: str  # how a line applies several times, if that needs saying
    total: str
    step: str  # from the number `a` of one knot, a `part` of the way to the next one's, `b`
    how_sure: str
    estimates: Callable[[float], formats.Format]  # given the largest number


LINK_WORDS: dict[Link, LinkWords] = {
    IDENTITY: LinkWords(
        verb="Add",
        taking="add its points",
        between="points in proportion between theirs",
        repeating="",
        total="Total",
        step="{a} + {part} × ({b} − {a})",
        how_sure="How sure each line's points are",
        estimates=formats.amounts,
    ),
    LOG: LinkWords(
        verb="Multiply by",
        taking="multiply by its factor",
        between="a factor between theirs, by the same ratio for each equal step",
        repeating=", as a power of its factor",
        total="Product",
        step="{a} × ({b} ÷ {a}) ^ {part}",
        how_sure="How sure each line's factor is",
        estimates=lambda largest: formats.THREE,
    ),
}
