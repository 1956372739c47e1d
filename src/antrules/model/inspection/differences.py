"""How two models differ: in their rules, and in what they decide."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from antrules.errors import AntrulesError
from antrules.frames.columns import Kind, Label, Target
from antrules.frames.labels import align_labels, as_classes
from antrules.frames.table import Table
from antrules.model.additive import AdditiveModel
from antrules.model.base import Model
from antrules.model.decision_list import DecisionList
from antrules.model.inspection.measures import (
    amount_measures,
    amount_sums,
    amount_text,
    asked_for,
    class_measures,
    measure_name,
    measure_text,
)
from antrules.model.inspection.passes import Part, passes_over, summed
from antrules.model.inspection.scores import tally
from antrules.model.text.column_lines import column_line
from antrules.model.text.printing import decision_lines, rule_lines, scale_text
from antrules.model.text.values import label_text
from antrules.model.text.words import aligned, rows_text

_MOST_MOVES_SHOWN = 20
_MOST_ROWS_SHOWN = 8
_NO_ROWS = partial(np.zeros, 0, np.intp)


@dataclass(frozen=True, repr=False, eq=False)
class Difference:
    changes: tuple[str, ...]  # lines that start with - for the first model, + for the second
    n_rows: int = 0  # this and all below need data
    rows: np.ndarray = field(default_factory=_NO_ROWS)  # the positions of those whose label changes
    before: tuple[Label, ...] = ()  # for each of those rows
    after: tuple[Label, ...] = ()
    fixed: int = 0  # this and `broken` and `measures` need labels
    broken: int = 0
    measures: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # before and after
    titles: Mapping[str, str] = field(default_factory=dict)  # of the measures that were asked for
    moves: tuple[float, float] | None = None  # of the risk or the amount: the mean and the largest
    is_amount: bool = False

    @property
    def accuracy(self) -> tuple[float, float] | None:
        return self.measures.get("accuracy")

    def __repr__(self) -> str:
        lines = [*self.changes] or ["The rules are the same."]
        if self.n_rows:
            share = len(self.rows) / self.n_rows
            changed = f"{len(self.rows):,} of {rows_text(self.n_rows)} ({share:.1%})"
            lines += [
                "",
                f"The {'amount' if self.is_amount else 'decision'} changes for {changed}.",
            ]
            lines += [] if self.is_amount else self._moves()
        if self.moves and self.moves[1]:
            mean, most = (
                amount_text(n) if self.is_amount else f"{100 * n:.1f}" for n in self.moves
            )
            what = (
                f"It moves by {mean}"
                if self.is_amount
                else f"The risk moves by {mean} percentage points"
            )
            lines.append(f"{what} on average, and by {most} at most.")
        for name, title in self.titles.items():
            before, after = (measure_text(name, value, 2) for value in self.measures[name])
            rows = f": {self.fixed:,} now right, {self.broken:,} now wrong" * (name == "accuracy")
            lines.append(f"{title} goes from {before} to {after}{rows}.")
        return "\n".join(lines)

    def _moves(self) -> list[str]:
        by_move = defaultdict(list)
        for row, old, new in zip(self.rows.tolist(), self.before, self.after, strict=True):
            by_move[old, new].append(row + 1)
        moves = sorted(by_move.items(), key=lambda move: -len(move[1]))
        table = []
        for (old, new), rows in moves[:_MOST_MOVES_SHOWN]:
            some = ", ".join(map(str, rows[:_MOST_ROWS_SHOWN]))
            some += ", ..." * (len(rows) > _MOST_ROWS_SHOWN)
            table.append(
                (f"  {len(rows):,}", f"{label_text(old)} -> {label_text(new)}: row {some}")
            )
        if others := sum(len(rows) for _, rows in moves[_MOST_MOVES_SHOWN:]):
            table.append((f"  {others:,}", "in other ways"))
        return aligned(table)


def difference(first: Model, second: Model, X: Any, y: Any, sample_weight: Any) -> Difference:
    changes = (*_changed_rules(first, second), *_changed_columns(first, second))
    if X is None:
        if y is not None:
            raise AntrulesError("Labels need their rows. Pass X as well as y.")
        return Difference(changes)
    if first.is_amount != second.is_amount:
        raise AntrulesError(
            "One model predicts classes and the other an amount, so no row compares."
        )
    passes = passes_over(X, y, sample_weight, [*first.columns, *second.columns])
    compare = _compare_amounts if first.is_amount else _compare_classes
    if not (parts := passes.map(partial(compare, first, second))):
        raise AntrulesError("There are no rows to compare the rules on.")
    starts = np.cumsum([0, *(part.n_rows for part in parts)]).tolist()
    found = Difference(
        changes,
        starts[-1],
        np.concatenate([start + part.rows for start, part in zip(starts, parts, strict=False)]),
        tuple(chain.from_iterable(part.before for part in parts)),
        tuple(chain.from_iterable(part.after for part in parts)),
        sum(part.fixed for part in parts),
        sum(part.broken for part in parts),
        is_amount=first.is_amount,
    )
    if parts[0].moves:
        weights, totals, largest = np.array([part.moves for part in parts]).T
        found = replace(found, moves=(float(totals.sum() / weights.sum()), float(largest.max())))
    if y is None:
        return found
    target, sums = summed(_shared_target(first, second), [(p.target, p.sums) for p in parts])
    if first.is_amount:
        return _with_measures(found, first, *map(amount_measures, (first, second), sums))
    unknown = [(0, len(target.classes) - sums.shape[1]), (0, 0)]  # which neither model predicts
    figures = (class_measures(first, target, np.pad(each, unknown).T) for each in sums)
    return _with_measures(found, first, *figures)


@dataclass(frozen=True)
class _Compared:
    """One part of the rows."""

    n_rows: int
    rows: np.ndarray  # those that change
    before: list[Label]
    after: list[Label]
    target: Target
    moves: tuple[float, float, float] | None  # the rows' weight, their total move and the largest
    sums: Any = None  # for each model: its errors, or its rows by predicted and then true class
    fixed: int = 0
    broken: int = 0


def _shared_target(first: Model, second: Model) -> Target:
    """With the classes of both models."""
    theirs = [] if first.is_amount else as_classes(second.target.classes, first.target)
    return replace(first.target, classes=tuple(dict.fromkeys((*first.target.classes, *theirs))))


def _compare_classes(first: Model, second: Model, part: Part) -> _Compared:
    table, target, moves = part.table, _shared_target(first, second), None
    classes, theirs = target.classes, as_classes(second.target.classes, first.target)
    before = _classes(first, table, warn=True)
    after = np.array([*map(classes.index, theirs)])[_classes(second, table, warn=False)]
    rows = np.flatnonzero(before != after)
    old, new = (np.array(classes, object)[each[rows]].tolist() for each in (before, after))
    if first.positive in theirs and _has_probabilities(first) and _has_probabilities(second):
        risks = _risks(first, table, classes.index(first.positive))
        moves = _moves(_risks(second, table, theirs.index(first.positive)) - risks, part.weights)
    found = _Compared(table.n_rows, rows, old, new, target, moves)
    if part.y is None:
        return found
    target, truth = align_labels(target, part.y)
    if len(truth) != table.n_rows:
        raise AntrulesError(f"There are {table.n_rows} rows but {len(truth)} labels.")
    shape = len(classes), len(target.classes)
    sums = np.array([tally(each, truth, part.weights, shape) for each in (before, after)])
    fixed, broken = (int((each[rows] == truth[rows]).sum()) for each in (after, before))
    return replace(found, target=target, sums=sums, fixed=fixed, broken=broken)


def _compare_amounts(first: Model, second: Model, part: Part) -> _Compared:
    before, after = first.predict_table(part.table), second.predict_table(part.table, warn=False)
    # Sums in another order differ in their last digits.
    rows = np.flatnonzero(~np.isclose(before, after, rtol=1e-12, atol=0))
    old, new, moves = before[rows].tolist(), after[rows].tolist(), after - before
    found = _Compared(len(before), rows, old, new, first.target, _moves(moves, part.weights))
    if part.y is None:
        return found
    truth, pairs = part.outcomes(first)[1], ((first, before), (second, after))
    sums = [amount_sums(model, predicted, truth, part.weights) for model, predicted in pairs]
    return replace(found, sums=np.array(sums))


def _moves(moves: np.ndarray, weights: np.ndarray | None) -> tuple[float, float, float]:
    sizes = np.abs(moves)
    if weights is None:
        return len(sizes), sizes.sum(), sizes.max()
    return weights.sum(), sizes @ weights, sizes.max()


def _risks(model: Any, table: Table, event: int) -> np.ndarray:
    if isinstance(model, DecisionList):
        return model.probabilities()[:, event][model.apply(table, warn=False)]
    return model.probabilities_at(model.totals(table, warn=False))[:, event]


def _with_measures(
    found: Difference, model: Model, before: dict[str, float], after: dict[str, float]
) -> Difference:
    pairs = {name: (value, after[name]) for name, value in before.items() if name in after}
    titles = {name: measure_name(model, name) for name in pairs if asked_for(model, name)}
    return replace(found, measures=pairs, titles=titles)


def _classes(model: Any, table: Table, warn: bool) -> np.ndarray:
    if isinstance(model, DecisionList):
        return np.array([*map(model.target.classes.index, model.labels)])[
            model.apply(table, warn=warn)
        ]
    return model.classes_at(model.totals(table, warn=warn))


def _has_probabilities(model: Model) -> bool:
    return bool(model.counts) or not isinstance(model, DecisionList)


def _numbered_lines(model: Model) -> list[tuple[str, str]]:
    """All that decides a prediction but the columns. Only rules and ELSE have a number."""
    *rules, last = rule_lines(model)
    numbered = [(str(number), line) for number, line in enumerate([*rules, last], 1)]
    if not isinstance(model, AdditiveModel):
        return numbered
    first = [("", line) for line in ([scale_text(model)] if model.scale else []) + [last]]
    return [*first, *numbered[:-1], *(("", line) for line in decision_lines(model))]


def _changed_rules(first: Model, second: Model) -> Iterator[str]:
    old, new = _numbered_lines(first), _numbered_lines(second)
    width = max(len(number) for number, _ in (*old, *new))
    before, after = ([line for _, line in each] for each in (old, new))
    edits = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    for kind, start, end, new_start, new_end in edits:
        if kind != "equal":
            yield from (f"- {number:>{width}}  {line}" for number, line in old[start:end])
            yield from (f"+ {number:>{width}}  {line}" for number, line in new[new_start:new_end])


def _changed_columns(first: Model, second: Model) -> Iterator[str]:
    """Of the columns that both models use, those whose description changes what a test means."""
    for old in first.columns:
        new = second.columns_by_name.get(old.name, old)
        reordered = old.kind == Kind.ORDERED and old.values != new.values
        if reordered or replace(old, position=new.position, values=new.values) != new:
            yield from (f"- {column_line(old)}", f"+ {column_line(new)}")
