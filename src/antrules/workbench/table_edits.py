"""Changes to the columns of a scorecard. Each keeps the totals as near as it can to what they were.

A column is named by its place in the table, and a bin by its place in the column.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from antrules.errors import AntrulesError
from antrules.frames.columns import Column, Kind
from antrules.model.characteristics import Bin, Characteristic, Role
from antrules.model.conditions import Value
from antrules.model.goal import TRENDS
from antrules.model.scorecard import Scorecard
from antrules.model.text.bins import bin_text
from antrules.model.text.values import value_text
from antrules.stats.rounding import significant, tidy
from antrules.workbench.columns import (
    Profile,
    Profiles,
    is_between,
    shown,
    typed_number,
    typed_value,
)
from antrules.workbench.draft import Draft, Edit, Lock

_N_RANGES = 4  # of a column that is added
_MOST_GROUPS = 8
_LEAST_SHARE = 0.03  # of the rows, for a bin of a column that is added


class ColumnEditor:
    """Each public method is an edit."""

    def __init__(self, draft: Draft, profiles: Profiles, place: int) -> None:
        self._draft, self._card, self._place = draft, draft.card, place
        self._old = draft.table[place]
        self._name, self._bins = self._old.column, [*self._old.bins]
        self._column, self._profile = self._card.columns_by_name[self._name], profiles[self._name]
        self._rows = self._card.kind.rows(self._card.current_counts())[self._card.spans[place]]

    def points(self, bin: int, text: str) -> Edit:
        old, points = self._bins[bin], typed_points(text, self._card)
        self._bins[bin] = replace(old, points=points)
        change = f"{value_text(points)}, not {value_text(old.points)}"
        return self._edit(f"gave {self._text(bin)} {change}", "all")

    def cut(self, bin: int, text: str) -> Edit:
        """Move the low end of a range, or a knot."""
        bins, value = self._bins, typed_value(text, self._column)
        old = bins[bin].values[0]
        if bins[bin].role == Role.KNOT:
            places = [None, *(knot.values[0] for knot in self._old.knots), None]
            at = places.index(old)
            self._require_between(value, places[at - 1], places[at + 1])
            bins[bin] = replace(bins[bin], values=(value,))
        else:
            below = self._neighbour_below(bin)
            (low, _), (_, high) = bins[below].values, bins[bin].values
            self._require_between(value, low, high)
            bins[below] = replace(bins[below], values=(low, value))
            bins[bin] = replace(bins[bin], values=(value, high))
        old_text, new_text = (shown(each, self._column) for each in (old, value))
        return self._edit(f"moved the cut at {old_text} to {new_text}")

    def split(self, bin: int, text: str | None = None) -> Edit:
        """At a value, or else near the middle of the bin's rows. A knot gets one more above it."""
        old, bins = self._bins[bin], self._bins
        if self._column.kind.is_coded:
            return self._split_group(bin)
        if old.role == Role.KNOT:
            above = next((each for each in bins[bin + 1 :] if each.role == Role.KNOT), None)
            low, high = old.values[0], above.values[0] if above else None
        else:
            low, high = old.values or (None, None)
        value: Any = (
            self._profile.middle_stop(low, high, self._old.closed)
            if text is None
            else typed_value(text, self._column)
        )
        self._require_between(value, low, high)
        if old.role == Role.KNOT:
            link, ends = self._card.link, [old, above or replace(old, values=(value,))]
            scores = link.to_score(np.array([each.points for each in ends], np.float64))
            height = link.from_score(np.interp(value, [each.values[0] for each in ends], scores))
            bins.insert(bin + 1, Bin(Role.KNOT, self._round(height), (value,)))
        else:
            halves = [Bin(Role.RANGE, old.points, ends) for ends in ((low, value), (value, high))]
            bins[bin : bin + 1] = halves
            bins.sort(key=lambda each: each.role != Role.RANGE)
        return self._edit(f"added a cut at {shown(value, self._column)}")

    def merge(self, bin: int) -> Edit:
        """With the bin of its kind before it. A knot is taken out."""
        bins, upper = self._bins, self._bins[bin]
        if upper.role == Role.KNOT:
            if len(self._old.knots) <= 2:
                raise AntrulesError("A curve needs two knots. To do without it, drop the column.")
            del bins[bin]
            return self._edit(f"took out the knot {self._text(bin)}")
        below = self._neighbour_below(bin)
        lower, points = bins[below], self._mean([below, bin])
        if upper.role == Role.VALUES:
            bins[below] = Bin(Role.VALUES, points, self._in_order(lower.values + upper.values))
            del bins[bin]
        elif (ends := (lower.values[0], upper.values[1])) != (None, None):
            bins[below] = Bin(Role.RANGE, points, ends)
            del bins[bin]
        else:
            self._bins = [each for each in bins if each.role != Role.RANGE]
            self._bins.insert(len(self._bins) - 1, Bin(Role.OTHER, points))
        return self._edit(f"merged {self._text(below)} with {self._text(bin)}")

    def move(self, text: str, bin: int | None = None) -> Edit:
        """Put a category or a special code in a bin, or else in a new one."""
        value = typed_value(text, self._column)
        if bin is not None and self._bins[bin].role not in (Role.VALUES, Role.OTHER):
            raise AntrulesError("A value can join a group, or the other values.")
        if bin is not None and value in self._bins[bin].values:
            raise AntrulesError(f"{text} is in that bin already.")
        self._regroup([value], bin)
        where = "a bin of its own" if bin is None else self._text(bin)
        return self._edit(f"moved {value_text(value, self._column)} to {where}")

    def trend(self, trend: str) -> Edit:
        if trend not in TRENDS or not self._column.kind.has_order:
            raise AntrulesError(f"{self._name!r} cannot have the trend {trend!r}.")
        card, label = self._card, self._old.label
        label = card.positive if label is None else label
        others = [each for each in card.goal.monotone if each[0] != self._name]
        trends = (*others, *[(self._name, trend, label)] * (trend != "any"))
        draft = self._draft.with_model(replace(card, goal=replace(card.goal, monotone=trends)))
        if draft.lock_of(self._old) == "all":
            draft = draft.locked(self._old, "shape")
        return Edit(draft, f"{self._name}: set the trend to {trend}", [draft.key_of(self._old)])

    def lock(self, lock: Lock | None) -> Edit:
        words = {None: "unlocked it", "shape": "locked its bins", "all": "locked its points"}
        return Edit(self._draft.locked(self._old, lock), f"{self._name}: {words[lock]}")

    def drop(self) -> Edit:
        """Its mean goes to the start. A column that is no longer used is forbidden to searches."""
        card, mean = self._card, self._mean(range(len(self._bins)))
        starts = [
            tidy(card.link.combined(term.points, mean))
            if term.label == self._old.label
            else term.points
            for term in card.start_terms
        ]
        table = [each for each in self._draft.table if each is not self._old]
        dropped = card.with_table(table, start=starts, interval=None)
        dropped = dropped if any(card.starts) else dropped.without_start()
        if self._name not in dropped.columns_by_name:
            goal = replace(card.goal, forbid=(*card.goal.forbid, self._name))
            dropped = replace(dropped, goal=goal)
        draft = self._draft.with_model(dropped)
        return Edit(draft, f"Dropped {self._name}", draft.keys)

    def _edit(self, change: str, lock: Lock = "shape") -> Edit:
        bins = self._bins
        if not any(each.role == Role.MISSING for each in bins):  # "other or missing"
            bins.append(Bin(Role.MISSING, self._old.bins[self._old.missing_place].points))
        has_ranges = any(each.role == Role.RANGE for each in bins)
        closed = self._old.closed if has_ranges else "left"
        new, table = (
            replace(self._old, bins=tuple(bins), closed=closed, note=None),
            self._draft.table,
        )
        table[self._place] = new
        draft = self._draft.with_model(self._card.with_table(table))
        lock = "all" if draft.lock_of(new) == "all" else lock
        stale = [] if lock == "all" else [draft.key_of(new)]
        return Edit(draft.locked(new, lock), f"{self._name}: {change}", stale)

    def _text(self, bin: int) -> str:
        return f"[{bin_text(self._old, self._old.bins[bin], self._column, brief=True)}]"

    def _neighbour_below(self, bin: int) -> int:
        role = self._bins[bin].role
        earlier = [at for at in range(bin) if self._bins[at].role == role]
        if not earlier:
            raise AntrulesError("There is no bin like this one before it.")
        return earlier[-1]

    def _require_between(self, value: Value, low: Value | None, high: Value | None) -> None:
        if not is_between(value, low, high):
            ends = (("above", low), ("below", high))
            words = [f"{word} {shown(end, self._column)}" for word, end in ends if end is not None]
            raise AntrulesError(f"This cut must lie {' and '.join(words)}.")

    def _mean(self, places: Sequence[int]) -> float:
        link, rows = self._card.link, self._rows[[*places]]
        scores = link.to_score(np.array([self._old.bins[at].points for at in places], np.float64))
        return self._round(
            link.from_score(np.average(scores, weights=rows if rows.any() else None))
        )

    def _round(self, points: float) -> float:
        return round(points) if self._card.is_whole else significant(float(points), 3)

    def _in_order(self, values: Sequence[Any]) -> tuple[Any, ...]:
        is_ordered = self._column.kind == Kind.ORDERED
        return tuple(sorted(values, key=self._column.values.index if is_ordered else None))

    def _split_group(self, bin: int) -> Edit:
        values = self._bins[bin].values
        if len(values) < 2:
            raise AntrulesError("Only a group of several values can be split.")
        self._regroup(values[len(values) // 2 :], None)
        return self._edit(f"split {self._text(bin)}")

    def _regroup(self, values: Sequence[Value], to: int | None) -> None:
        old = self._old.bins
        origin = next((at for at, each in enumerate(old) if self._names(each, values[0])), None)
        bins = [
            replace(each, values=tuple(v for v in each.values if v not in values))
            if each.role == Role.VALUES
            else each
            for each in old
        ]
        if to is None:
            points = self._mean(range(len(old))) if origin is None else old[origin].points
            end = sum(each.role not in (Role.OTHER, Role.MISSING) for each in old)
            bins.insert(end if origin is None else origin + 1, Bin(Role.VALUES, points, (*values,)))
        elif bins[to].role == Role.VALUES:
            bins[to] = replace(bins[to], values=self._in_order([*bins[to].values, *values]))
        self._bins = [each for each in bins if each.values or each.role != Role.VALUES]
        if self._column.kind == Kind.ORDERED:
            order = self._column.values
            self._bins.sort(key=lambda b: order.index(b.values[0]) if b.values else len(order))

    @staticmethod
    def _names(each: Bin, value: Value) -> bool:
        return each.role == Role.VALUES and value in each.values


def typed_points(text: str, card: Scorecard) -> float:
    points = typed_number(text)
    if points <= card.link.least:
        raise AntrulesError(f"A {card.link.noun} must be above {card.link.least}.")
    return points


def added_column(draft: Draft, profiles: Profiles, name: str, label: int | None = None) -> Edit:
    """In a few even bins, without points as yet. `label` is the index of the class it is for."""
    card = draft.card
    scored = card.target.classes[label or 0] if card.by_class else None
    if any((each.column, each.label) == (name, scored) for each in draft.table):
        raise AntrulesError(f"The scorecard has {name!r} already.")
    columns = profiles.joined(card.columns, name)
    column = next(each for each in columns if each.name == name)
    neutral = card.link.neutral
    bins = [Bin(role, neutral, values) for role, values in _first_bins(profiles[name], column)]
    new = Characteristic(name, (*bins, Bin(Role.MISSING, neutral)), scored)
    goal = replace(card.goal, forbid=tuple(each for each in card.goal.forbid if each != name))
    added = card.with_table(in_class_order([*draft.table, new], card), columns=columns, goal=goal)
    return Edit(draft.with_model(added).locked(new, "shape"), f"Added {name}", [draft.key_of(new)])


def in_class_order(table: Sequence[Characteristic], card: Scorecard) -> list[Characteristic]:
    labels = [term.label for term in card.start_terms]
    return sorted(table, key=lambda each: labels.index(each.label))


def _first_bins(profile: Profile, column: Column) -> list[tuple[Role, tuple[Any, ...]]]:
    if column.kind == Kind.BOOLEAN:
        return [(Role.VALUES, (False,)), (Role.VALUES, (True,))]
    if column.kind.is_textual:
        return [*((Role.VALUES, group) for group in _groups(profile, column)), (Role.OTHER, ())]
    shares = np.array(profile.share_below(profile.stops))
    wanted = np.arange(1, _N_RANGES) / _N_RANGES
    chosen = sorted({np.abs(shares - share).argmin() for share in wanted if len(shares)})
    if not (cuts := [profile.stops[at] for at in chosen]):
        return [(Role.OTHER, ())]
    return [(Role.RANGE, ends) for ends in pairwise([None, *cuts, None])]


def _groups(profile: Profile, column: Column) -> list[tuple[Any, ...]]:
    rows = profile.rows_by_value
    total = sum(rows.values())
    if column.kind == Kind.CATEGORY:
        common = [value for value in rows if rows[value] >= _LEAST_SHARE * total]
        return [(value,) for value in common[:_MOST_GROUPS] or [*rows][:1]]
    sizes = np.array([rows.get(value, 0) for value in column.values])
    runs = ((sizes.cumsum() - sizes / 2) * _N_RANGES // (total + 1)).tolist()
    pairs = [*zip(column.values, runs, strict=True)]
    return [tuple(value for value, at in pairs if at == run) for run in dict.fromkeys(runs)]
