"""One column of a scorecard's table: bins, in exactly one of which each row falls."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import pairwise
from typing import Any, Literal, Self

from antrules.caching import cached_property
from antrules.frames.columns import Column, Kind, Label
from antrules.model.conditions import COMPARISONS, Condition, Op, Value, comparable
from antrules.model.terms import Linear, Term
from antrules.stats.links import Link
from antrules.stats.rounding import plain_number, tidy

Premise = tuple[Condition, ...]
Side = Literal["left", "right"]
# The tests of a range's low and high end, by the side that holds its cut.
END_TESTS = {"left": (Op.AT_LEAST, Op.BELOW), "right": (Op.ABOVE, Op.AT_MOST)}


class Role(StrEnum):
    RANGE = "range"  # its values are the low and the high end; None where it has none
    VALUES = "values"  # a group of categories, or a number's special codes
    KNOT = "knot"  # of a curve; its one value is where it stands
    OTHER = "other"  # all values that no bin names, and missing ones if they have no bin
    MISSING = "missing"


@dataclass(frozen=True, slots=True)
class Bin:
    """One line of the table, with its points or its factor as they are printed."""

    role: Role
    points: float
    values: tuple[Any, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "points", plain_number(self.points))


@dataclass(frozen=True)
class Characteristic:
    """A column's bins. Ranges and knots rise, and special codes are taken out of them."""

    column: str
    bins: tuple[Bin, ...]
    label: Label | None = None  # the class that gets the points, if there are more than two
    closed: Side = "left"  # the end of each range that belongs to it
    note: str | None = None  # for the reader; it changes nothing

    @property
    def is_curve(self) -> bool:
        return bool(self.knots)

    @property
    def points(self) -> list[float]:
        return [each.points for each in self.bins]

    @cached_property
    def knots(self) -> list[Bin]:
        return [each for each in self.bins if each.role == Role.KNOT]

    @cached_property
    def named_values(self) -> tuple[Value, ...]:
        return tuple(v for each in self.bins if each.role == Role.VALUES for v in each.values)

    @cached_property
    def missing_place(self) -> int:
        """The index of the bin that missing values fall in."""
        roles = [each.role for each in self.bins]
        return roles.index(Role.MISSING if Role.MISSING in roles else Role.OTHER)

    @cached_property
    def premises(self) -> list[Premise]:
        """The rows of each bin. Those of a knot are nearer to it than to any other."""
        places = [knot.values[0] for knot in self.knots]
        ends = pairwise([None, *(tidy((a + b) / 2) for a, b in pairwise(places)), None])
        return [
            self._between(*next(ends)) if each.role == Role.KNOT else self._premise(each)
            for each in self.bins
        ]

    def terms(self, link: Link) -> list[Term]:
        """One for each bin. Each knot but the first gives the rise from the one before it."""
        if link.operator not in self._terms_by_link:
            self._terms_by_link[link.operator] = self._terms(link)
        return [*self._terms_by_link[link.operator]]

    @cached_property
    def _terms_by_link(self) -> dict[str, list[Term]]:
        """Every copy of a card asks for them again."""
        return {}

    def _terms(self, link: Link) -> list[Term]:
        terms, before = [], None
        for each, premise in zip(self.bins, self.premises, strict=True):
            if each.role != Role.KNOT:
                terms.append(Term(premise, each.points, self.label))
                continue
            if before is None:
                terms.append(Term(self._other(), each.points, self.label))
            else:
                (low,), (high,) = before.values, each.values
                piece = Linear(self.column, low, high, high - low)
                rise = link.error(each.points, before.points)
                terms.append(Term(self._without_codes(), rise, self.label, piece))
            before = each
        return terms

    def with_points(self, points: Sequence[float]) -> Self:
        if [*points] == self.points:
            return self
        pairs = zip(self.bins, points, strict=True)
        bins = (each if n == each.points else Bin(each.role, n, each.values) for each, n in pairs)
        changed = replace(self, bins=tuple(bins))
        vars(changed)["premises"] = self.premises  # they do not depend on the points
        return changed

    def with_numbers(self, numbers: Sequence[float], link: Link) -> Self:
        """From new points for its `terms`."""
        points, height = [*numbers], float(link.neutral)
        for place, each in enumerate(self.bins):
            if each.role == Role.KNOT:
                points[place] = height = tidy(link.combined(height, numbers[place]))
        return self.with_points(points)

    def size(self, column: Column) -> int:
        """Its bins less one, without `missing`; a group counts its values, a curve its slopes."""
        if self.is_curve:
            slopes = sum(a.points != b.points for a, b in pairwise(self.knots))
            return slopes + len(self.named_values)
        sizes = [
            1 if each.role == Role.RANGE or run_of(each, column) else len(each.values)
            for each in self.bins
            if each.role in (Role.RANGE, Role.VALUES)
        ]
        if any(each.role == Role.RANGE for each in self.bins):
            return sum(sizes) - 1
        # The bin that is not counted is `other`, unless no known value is left for it.
        return max(1, sum(sizes) - max(sizes, default=0) * self.names_all(column))

    def names_all(self, column: Column) -> bool:
        """Whether each value that the column is known to have is named in a bin."""
        known = (False, True) if column.kind == Kind.BOOLEAN else column.values
        return bool(known) and set(known) <= set(self.named_values)

    def _premise(self, each: Bin) -> Premise:
        if each.role == Role.RANGE:
            return self._between(*each.values)
        if each.role == Role.VALUES:
            return (Condition(self.column, Op.IN, each.values),)
        if each.role == Role.MISSING:
            return (Condition(self.column, Op.MISSING),)
        if self.bins[self.missing_place] is each:
            return (Condition(self.column, Op.NOT_IN, self.named_values, or_missing=True),)
        return self._other()

    def _other(self) -> Premise:
        return self._without_codes() or (Condition(self.column, Op.PRESENT),)

    def _without_codes(self, tests: Premise = ()) -> Premise:
        """The tests, and one more if any of the named values would pass them."""
        if not self.named_values:
            return tests
        inside = tuple(
            code
            for code in self.named_values
            if all(COMPARISONS[t.op](comparable(code), comparable(t.values[0])) for t in tests)
        )
        return (*tests, Condition(self.column, Op.NOT_IN, inside)) if inside else tests

    def _between(self, low: Value | None, high: Value | None) -> Premise:
        above, below = END_TESTS[self.closed]
        tests: Premise = () if low is None else (Condition(self.column, above, (low,)),)
        tests += () if high is None else (Condition(self.column, below, (high,)),)
        return self._without_codes(tests)


def run_of(each: Bin, column: Column) -> bool:
    """Whether a bin holds several neighbouring values of an ordered column, lowest first."""
    if column.kind != Kind.ORDERED or len(each.values) < 2 or each.values[0] not in column.values:
        return False
    first = column.values.index(each.values[0])
    return each.values == column.values[first : first + len(each.values)]
