"""What in a model looks like a mistake, in itself or against some data."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from antrules.errors import did_you_mean
from antrules.frames.columns import Kind
from antrules.frames.scalars import MISSING
from antrules.frames.table import Table
from antrules.model.additive import AdditiveModel
from antrules.model.base import Model
from antrules.model.characteristics import Role
from antrules.model.conditions import Op
from antrules.model.inspection.shifts import FALSE_ALARMS
from antrules.model.matching.conforming import distinct_values
from antrules.model.matching.matcher import UnseenValuesWarning
from antrules.model.matching.one_row import passing_by_rule
from antrules.model.text.printing import line_names
from antrules.model.text.words import rows_text

_MOST_COMPARED = 100_000  # pairs of spellings, in search of a suggestion
_MOST_NAMED = 5  # absent values of a column that get a note each

Mistake = tuple[str, bool]  # what was found, and whether it is more than chance explains


def unreachable(model: Model) -> dict[int, str]:
    """Rules that no row can reach: they contradict themselves, or lie within an earlier one."""
    premises, names = [rule.conditions for rule in model.rules], line_names(model)
    impossible: dict[int, str] = {}
    within = np.tri(len(premises), k=-1, dtype=bool)  # [later, earlier]
    within &= model.form == "list"  # in a scorecard, no rule shadows another
    for name, regions in model.matcher.regions.items():
        users = np.array([k for k in model.matcher.users[name] if k < len(premises)], np.intp)
        passing = passing_by_rule(regions, [premises[k] for k in users])
        if regions.column.kind == Kind.BOOLEAN:
            passing = np.delete(passing, regions.other, axis=1)
        impossible |= dict.fromkeys(users[~passing.any(axis=1)].tolist(), name)
        bits = np.packbits(passing, axis=1)
        for place in np.flatnonzero(~passing.all(axis=1)):
            inside = within[users, users[place]] & ~(bits & ~bits[place]).any(axis=1)
            within[:, users[place]] = False  # a rule that does not test the column goes beyond
            within[users, users[place]] = inside
    found = {}
    for index, covering in enumerate(within):
        start = f"{names[index]} can never fire"
        if index in impossible:
            found[index] = f"{start}: no value of {impossible[index]!r} meets its conditions."
        elif covering.any():
            found[index] = f"{start}: it is shadowed by rule {covering.argmax() + 1}."
    return found


def idle_matches(model: Model, table: Table, fired: np.ndarray) -> np.ndarray:
    """For each rule that fired for none of these rows, the rows that it matches; else 0."""
    matched = np.zeros(len(model), np.int64)
    idle = np.flatnonzero(fired[: len(model)] == 0).tolist()
    for _, block in model.matcher.blocks(table) if idle else ():
        for index in idle:
            matched[index] += np.count_nonzero(block.matches(model.matcher.tests[index]))
    return matched


def idle_rules(model: Model, fired: np.ndarray, matched: np.ndarray) -> Iterator[Mistake]:
    """A rule that fired when it was counted is no mistake. If it is now missed, that is a shift."""
    never, names = unreachable(model), line_names(model)
    bins = [each for _, each in model.bins] if isinstance(model, AdditiveModel) else []
    for index in np.flatnonzero(fired[: len(model)] == 0).tolist():
        if index < len(bins):
            # Every column has these two, and a table lists values that some data will lack.
            if bins[index].role in (Role.RANGE, Role.KNOT):
                yield f"No row here is in the bin {names[index]}.", not model.counts
            continue
        why = f"it matches {rows_text(matched[index])}, but is shadowed by earlier rules"
        text = f"{names[index]} never fires here: {why if matched[index] else 'no row matches it'}."
        yield (
            never.get(index, text),
            index in never or not (model.counts and any(model.counts[index])),
        )


def categories_in(model: Model, table: Table) -> dict[str, Counter[str]]:
    """The rows of each value, in the columns whose categories the rules name."""
    found: dict[str, Counter[str]] = {}
    for column, position in zip(model.columns, table.positions_of(model.columns), strict=True):
        regions = model.matcher.regions[column.name]
        if column.kind in (Kind.CATEGORY, Kind.ORDERED) and regions.values:
            distinct, codes = distinct_values(table.cells(position))
            rows = found[column.name] = Counter[Any]()
            for value, count in zip(distinct, np.bincount(codes + 1)[1:].tolist(), strict=True):
                rows[regions.read(value)] += count
            rows.pop(MISSING, None)
    return found


def unknown_values(
    model: Model, categories: dict[str, Counter[str]], n_rows: int
) -> Iterator[Mistake]:
    """Categories that a rule names and no row has, and those that are new to the model."""
    unseen: dict[bool, dict[str, tuple[str, ...]]] = {True: {}, False: {}}
    # The chance that a row of a rare value is among these rows, and not among those learned from.
    learned = model.learned_rows or (model.n_rows if model.counts else None)
    premises, names = model.premises(), line_names(model)
    here = n_rows / (n_rows + learned) if learned else 0
    for name, found in categories.items():
        column, regions = model.columns_by_name[name], model.matcher.regions[name]
        if column.values and (new := tuple(v for v in found if v not in regions.index)):
            rows = [found[value] for value in new]
            chance = min(here ** max(rows), here ** (sum(rows) / 4)) * len(categories)
            unseen[chance < FALSE_ALARMS][name] = new
        named = {
            str(value): index
            for index in reversed(model.matcher.users[name])
            if index < len(model)
            for condition in premises[index]
            if condition.column == name and condition.op in (Op.IN, Op.NOT_IN)
            for value in condition.values
            if value not in found and value not in column.values
        }
        # Rules that are as they were learned hold no typing mistake.
        is_edited = not (model.counts and model.learned_rows)
        if len(named) > _MOST_NAMED and not is_edited:
            yield f"No row has {len(named)} of the values that are named in {name!r}.", False
            named = {}
        for value, index in reversed(named.items()):
            hint = did_you_mean(value, found) if len(found) * len(named) < _MOST_COMPARED else ""
            absent = f"{value!r}, which no row has in {name!r}"
            yield f"{names[index]} names the value {absent}.{hint}", is_edited
        if not column.values:  # or else other spellings are reported as unseen
            yield from _near_misses(name, [v for v in regions.values if v in found], found)
    yield from ((str(UnseenValuesWarning(new)), sure) for sure, new in unseen.items() if new)


def _near_misses(name: str, tested: list[str], found: Iterable[str]) -> Iterator[Mistake]:
    folded = {value.strip().casefold(): value for value in tested}
    for value in found:
        if (meant := folded.get(value.strip().casefold())) and value not in tested:
            other = f"{value!r}, which some rows have"
            yield f"The rules name {meant!r} in {name!r}, but not {other}.", True
