"""From overlapping rules to a table that gives the same totals, and the table's finishing."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, compress, groupby, pairwise
from typing import Any, TypeVar

import numpy as np

from antrules.frames.columns import Column, Kind, Label
from antrules.model.additive import AdditiveModel
from antrules.model.characteristics import END_TESTS, Bin, Characteristic, Role, Side
from antrules.model.conditions import COMPARISONS, Condition, Op, Value, comparable
from antrules.model.matching.one_row import passing_by_rule
from antrules.model.matching.regions import Regions
from antrules.model.terms import Term
from antrules.stats.links import LOG, Link
from antrules.stats.rounding import rounded, tidy

Card = TypeVar("Card", bound=AdditiveModel)
_MOST_LISTED_FOR_OTHER = 6  # known values that are named although `other` would give their points
# Rounding leaves at least so many steps from a column's fewest points to its most.
_CURVE_STEPS = 200
_NEUTRAL_STEPS = 20


def as_table(
    card: Card,
    special: Mapping[str, Sequence[Value]] | None = None,
    cuts: Mapping[str, Sequence[Any]] | None = None,
    whole: Collection[str] = (),
    keep: Collection[Term] = (),
) -> Card:
    """Rules of one column become its bins or its curve, where that is exact. The others stay."""
    if card.is_table:
        return card
    special, cuts = special or {}, cuts or {}
    starts, lines = dict(zip(_labels(card), card.starts, strict=True)), list[Term]()
    by_column: dict[tuple[Label | None, str], list[Term]] = defaultdict(list)
    for term in card.rules:
        if len(names := term.column_names) > 1 or term in keep:
            lines.append(term)
        elif names:
            by_column[term.label, names[0]].append(term)
        else:
            starts[term.label] = tidy(card.link.combined(starts[term.label], term.points))
    table = []
    for (label, name), terms in by_column.items():
        terms = [*map(_closed_left, terms)] if name in whole else terms
        closed, fitting = _fitting(terms, card.columns_by_name[name])
        lines += [term for term in terms if term not in fitting]
        if fitting:
            effects = _Effects(
                card.columns_by_name[name], fitting, card.link, special.get(name, ())
            )
            bins = effects.bins(closed, cuts.get(name, ()))
            has_ranges = any(each.role == Role.RANGE for each in bins)
            table.append(Characteristic(name, bins, label, closed if has_ranges else "left"))
    labels = [*starts]
    table.sort(key=lambda each: labels.index(each.label))
    goal = replace(card.goal, positive=card.positive)  # which may have followed from the counts
    return _from_zero(card, table, [*starts.values()], interactions=lines, goal=goal)


def levelled(card: Card) -> Card:
    """After new points were fitted: curves have round points, and columns start at 0 again."""
    if card.characteristics is None:
        return card
    table = [_with_round_knots(each, card.link) for each in card.characteristics]
    return _from_zero(card, table, card.starts)


def with_neutral_points(card: Card, min_rows: float) -> Card:
    """Missing and unseen values that too few rows speak for get their column's mean points."""
    rows, table, moved = card.kind.rows(card.current_counts()).tolist(), [], False
    for characteristic, span in zip(card.characteristics or (), card.spans, strict=True):
        points = _with_neutral(characteristic, rows[span], min_rows, card)
        changes = zip(points, characteristic.points, rows[span], strict=True)
        moved |= any(new != old and n_rows for new, old, n_rows in changes)
        table.append(characteristic.with_points(points))
    if tuple(table) == (card.characteristics or ()) and not is_raised(card):
        return card
    changed = _from_zero(card, table, card.starts)
    if moved or (card.scale and changed.bands != card.bands):
        return changed
    return replace(changed, counts=card.counts, edges=card.edges)


def _with_neutral(
    characteristic: Characteristic, rows: Sequence[float], min_rows: float, card: AdditiveModel
) -> list[float]:
    points, bins = characteristic.points, zip(characteristic.bins, rows, strict=True)
    thin = [each.role in (Role.MISSING, Role.OTHER) and n < min_rows for each, n in bins]
    if not any(thin):
        return points
    others, weights = np.array([points, rows], np.float64)[:, np.logical_not(thin)]
    if not weights.any():
        return points
    mean = (card.link.to_score(others) * weights).sum() / weights.sum()
    neutral = _like(mean, others, card.link, card.scale is not None)
    return [neutral if is_thin else n for n, is_thin in zip(points, thin, strict=True)]


def without_start(card: Card) -> Card:
    """With one scale: the same risks from totals that start at 0."""
    if card.scale is None or card.by_class:
        return card
    (start,) = card.starts
    scale = replace(card.scale, base=tidy(card.scale.base - start))
    cutoff = None if card.cutoff is None else tidy(card.cutoff - start)
    return replace(card, start=0, scale=scale, cutoff=cutoff)


def is_raised(card: AdditiveModel) -> bool:
    """Whether some column of a card with a scale does not start at 0."""
    return bool(card.scale) and any(min(each.points) for each in card.characteristics or ())


def _labels(card: AdditiveModel) -> list[Label | None]:
    return [*card.target.classes] if card.by_class else [None]


def from_zero(card: Card) -> Card:
    """For classes, each column's fewest points are 0, and the start makes up for it."""
    return card if card.scale is None else _from_zero(card, card.characteristics or (), card.starts)


def _from_zero(
    card: Card, table: Sequence[Characteristic], starts: Sequence[float], **changes: Any
) -> Card:
    """With this table and these starts. The card is built only once, as that is slow."""
    by_label, moved = dict(zip(_labels(card), starts, strict=True)), []
    for each in table if card.scale else ():
        least = min(each.points)
        by_label[each.label] = tidy(by_label[each.label] + least)
        moved.append(each.with_points([tidy(number - least) for number in each.points]))
    return card.with_table(moved or table, start=[*by_label.values()], **changes)


def _like(score: float, others: np.ndarray, link: Link, is_for_classes: bool) -> float:
    """About as round as the other points of its column. Whole points of classes stay whole."""
    number = link.from_score(score)
    if is_for_classes and not (others % 1).any():
        return round(number)
    step = float(np.ptp(link.to_score(others))) / _NEUTRAL_STEPS
    return rounded(number, min(step, 0.5) * number if link is LOG else step)


def _with_round_knots(characteristic: Characteristic, link: Link) -> Characteristic:
    if not (characteristic.is_curve or link is LOG):
        return characteristic
    points = np.array(characteristic.points, np.float64)
    step = float(np.ptp(link.to_score(points))) / _CURVE_STEPS
    units = np.abs(link.combined(points, link.from_score(step)) - points)
    return characteristic.with_points([*map(rounded, points.tolist(), units.tolist())])


def _closed_left(term: Term) -> Term:
    """Among whole numbers, `<= 25` is `< 26`."""
    turned = dict(zip(END_TESTS["right"], END_TESTS["left"], strict=True))
    conditions = (
        replace(test, op=turned[test.op], values=(math.floor(test.values[0]) + 1,))
        if test.op in turned and isinstance(test.values[0], int | float)
        else test
        for test in term.conditions
    )
    return replace(term, conditions=tuple(conditions))


def _fitting(terms: Sequence[Term], column: Column) -> tuple[Side, list[Term]]:
    """The side on which most cuts close, and the terms that one curve or such bins can hold."""

    def sides(term: Term) -> set[Side]:
        ops = [test.op for test in term.conditions if test.op in COMPARISONS]
        return {"left" if op in END_TESTS["left"] else "right" for op in ops}

    if column.kind.is_coded:
        return "left", [*terms]
    if any(term.linear and not sides(term) for term in terms):
        return "left", [term for term in terms if not sides(term)]
    steps = [term for term in terms if not term.linear]
    votes = Counter(side for term in steps for side in sides(term))
    closed: Side = "right" if votes["right"] > votes["left"] else "left"
    return closed, [term for term in steps if sides(term) <= {closed}]


class _Effects:
    """What some terms of one column give each of its values."""

    def __init__(
        self, column: Column, terms: Sequence[Term], link: Link, codes: Sequence[Value]
    ) -> None:
        self.column, self.terms, self.link, self.codes = column, terms, link, codes
        self.tests = [test for term in terms for test in term.conditions]

    def bins(self, closed: Side, cuts: Sequence[Any]) -> tuple[Bin, ...]:
        if self.column.kind.is_coded:
            return tuple(self._groups(cuts))
        regions = self._regions([*cuts, *self.codes])
        typed = [*cuts, *self.codes, *(value for test in self.tests for value in test.values)]
        values = {comparable(value): value for value in typed}
        is_curve = any(term.linear for term in self.terms)
        by_region = self._by_region(regions)
        bins = (
            self._knots(by_region) if is_curve else self._ranges(regions, by_region, values, cuts)
        )
        forced = {*map(comparable, self.codes)}
        for value in regions.values:
            place = regions.index[value]
            usual = place + 1 if closed == "left" else place - 1
            if value not in forced and by_region[place] == by_region[usual]:
                continue
            points = self._total(by_region[place], value)
            if value in forced or points != self._total(by_region[usual], value):
                bins.append(Bin(Role.VALUES, points, (values[value],)))
        bins.sort(key=lambda each: each.role == Role.OTHER)
        return (*bins, Bin(Role.MISSING, self._total(by_region[-1])))

    def _regions(self, values: Sequence[Value]) -> Regions:
        more = Condition(self.column.name, Op.IN, tuple(values))
        return Regions(self.column, [*self.tests, more])

    def _by_region(self, regions: Regions) -> list[list[bool]]:
        """For each region, which terms its values meet."""
        return passing_by_rule(regions, [term.conditions for term in self.terms]).T.tolist()

    def _total(self, met: list[bool], value: float = math.nan) -> float:
        effects = [
            self.link.repeated(t.points, t.linear.units(value)) if t.linear else t.points
            for t in compress(self.terms, met)
        ]
        return tidy(self.link.total(effects))

    def _knots(self, by_region: list[list[bool]]) -> list[Bin]:
        lines = [term.linear for term in self.terms if term.linear]
        places = sorted({end for line in lines for end in (line.low, line.high)})
        return [Bin(Role.KNOT, self._total(by_region[0], place), (place,)) for place in places]

    def _ranges(
        self,
        regions: Regions,
        by_region: list[list[bool]],
        typed: dict[Any, Value],
        forced: Sequence[Value],
    ) -> list[Bin]:
        between = [*map(self._total, by_region[: regions.missing : 2])]
        kept = {*map(comparable, forced)}
        cuts = [
            (typed[value], above)
            for value, (below, above) in zip(regions.values, pairwise(between), strict=True)
            if below != above or value in kept
        ]
        if not cuts:
            return [Bin(Role.OTHER, between[0])]
        ends = pairwise([None, *(cut for cut, _ in cuts), None])
        points = [between[0], *(above for _, above in cuts)]
        return [Bin(Role.RANGE, n, pair) for n, pair in zip(points, ends, strict=True)]

    def _groups(self, forced: Sequence[Any]) -> Iterator[Bin]:
        """Values with the same points, as far as the `forced` groups and the order allow."""
        column = self.column
        groups = [group for group in forced if isinstance(group, tuple | list)]
        groups += [[code] for code in self.codes]
        group_of = {value: place for place, group in enumerate(groups) for value in group}
        regions = self._regions([*group_of])
        *known, other, missing = map(self._total, self._by_region(regions))
        points = dict(zip(regions.values, known, strict=True))
        plain = {value for value in points if points[value] == other and value not in group_of}
        all_known = bool(column.values) or column.kind == Kind.BOOLEAN
        if all_known and (column.kind == Kind.ORDERED or len(plain) <= _MOST_LISTED_FOR_OTHER):
            plain = set()
        passed = accumulate(int(value in forced) for value in points)  # of an order's cuts
        keys = {
            value: (points[value], group_of.get(value, -1), n_cuts)
            for value, n_cuts in zip(points, passed, strict=True)
            if value not in plain
        }
        order = [*keys] if column.kind != Kind.CATEGORY else sorted(keys, key=keys.__getitem__)
        for (number, *_), values in groupby(order, keys.__getitem__):
            yield Bin(Role.VALUES, number, tuple(values))
        if column.kind == Kind.BOOLEAN:
            yield Bin(Role.MISSING, missing)
            return
        yield Bin(Role.OTHER, other)
        if other != missing or plain or not all_known:
            yield Bin(Role.MISSING, missing)
