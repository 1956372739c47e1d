"""Counting a draft, and fitting the numbers that are not locked. Only the fitting rows are read."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial
from typing import TypeVar

from antrules.frames.cases import Cases
from antrules.frames.columns import Label
from antrules.frames.partitions import InMemory
from antrules.model.base import Model
from antrules.model.inspection.cutting import cut_for_floors
from antrules.model.inspection.keeping import usual_min_rows
from antrules.model.inspection.notes import noted
from antrules.model.inspection.points import with_fitted_points, with_points_as_fitted
from antrules.model.inspection.scaling import settled, stretched
from antrules.model.rule_list import RuleList
from antrules.model.scorecard import Scorecard
from antrules.model.text.printing import rule_lines
from antrules.workbench.draft import CUTOFF, Draft, Editable, Lock

M = TypeVar("M", bound=Model)


def counted(model: M, cases: Cases) -> M:
    """With the counts of these rows. An interval and a profile wait until it leaves the page."""
    bare = replace(model.uncounted(), interval=None)
    return bare.with_counts(bare.count(cases.table, cases.y, cases.weights))


def min_rows(model: Editable) -> float:
    usual = usual_min_rows(model.n_rows, len(model.target.classes) or 1)
    return model.goal.min_support or usual


def with_fitted_numbers(draft: Draft, cases: Cases, keys: Collection[str]) -> Draft:
    """Of the start, and of those of these parts that are not locked.

    Columns that the learner chose keep their shape. The user's own bins go as the rows say.
    """
    model = draft.model
    if not model.has_numbers:
        return draft
    others: dict[str, Lock] = {key: "all" for key in draft.keys if key not in keys}
    held = replace(draft, locks={**draft.locks, **others})
    goal = replace(model.goal, pins=_pins(held), monotone=_trends(held), total_range=None)
    if isinstance(model, RuleList):
        rules = with_fitted_points(replace(model, goal=goal), InMemory(cases))
        return draft.with_model(counted(replace(rules, goal=model.goal), cases))
    fitted = with_points_as_fitted(replace(model, goal=goal), InMemory(cases))
    card = replace(_settled(replace(held, model=fitted), draft.card, cases), goal=model.goal)
    if model.goal.total_range and "all" not in map(draft.lock_of, [*draft.table, *draft.lines]):
        card = stretched(counted(card, cases))
    if CUTOFF not in draft.locks and card.target.classes:
        card = cut_for_floors(card, InMemory(cases), model)
    return draft.with_model(noted(counted(card, cases) if card.counts is None else card))


def _pins(draft: Draft) -> tuple[str, ...]:
    model = draft.model
    parts = [*(each for each in draft.table for _ in each.bins), *draft.lines]
    lines = zip(rule_lines(model), parts, strict=False)
    return (*model.goal.pins, *(line for line, part in lines if draft.lock_of(part) == "all"))


def _trends(draft: Draft) -> tuple[tuple[str, str, Label | None], ...]:
    locks = {each.column: lock for each in draft.table if (lock := draft.lock_of(each))}
    kept = [trend for trend in draft.model.goal.monotone if locks.get(trend[0]) != "all"]
    free = locks.keys() - {name for name, *_ in kept}
    return (*kept, *((name, "any", None) for name in sorted(free)))


def _settled(fitted: Draft, old: Scorecard, cases: Cases) -> Scorecard:
    """As after any fit, except that locked points are neither shifted nor made neutral."""
    card, count = fitted.card, partial(counted, cases=cases)
    is_locked = [fitted.lock_of(each) == "all" for each in fitted.table]
    has_start = any(old.starts)
    if not any(is_locked):
        return settled(card, count, min_rows(old), has_start)
    free = [each for each, locked in zip(fitted.table, is_locked, strict=True) if not locked]
    alone = settled(card.with_table(free, ()), count, min_rows(old), has_start=True)
    levelled = iter(alone.characteristics or ())
    pairs = zip(old.characteristics or (), is_locked, strict=True)
    table = [each if locked else next(levelled) for each, locked in pairs]
    card = card.with_table(table, start=alone.start)
    return card if has_start else card.without_start()
