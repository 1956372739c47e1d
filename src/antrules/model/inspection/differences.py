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
from antrules.frames.cases import Cases
from antrules.frames.columns import Kind, Label, Target
from antrules.frames.passes import passes_over
from antrules.model.additive import AdditiveModel
from antrules.model.base import Model
from antrules.model.inspection.challenges import Challenge
from antrules.model.inspection.contests import Answers, challenge_lines, contest, score_contest
from antrules.model.inspection.judges import JUDGES, judge_of, predictions_of
from antrules.model.kinds import KINDS
from antrules.model.tabulating import as_table
from antrules.model.text.column_lines import column_line
from antrules.model.text.printing import numbered_lines
from antrules.model.text.values import label_text
from antrules.model.text.words import aligned, rows_text
from antrules.stats.metrics import METRICS, Sums, added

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
    kind: str = "classes"  # of the target
    challenge: Challenge | None = None  # the paired differences and the swap set, given labels
    event: Label | None = None  # that the swap set is of
    is_score: bool = False  # the rival is a column of scores, which has no rules and no decisions

    @property
    def accuracy(self) -> tuple[float, float] | None:
        return self.measures.get("accuracy")

    def __repr__(self) -> str:
        verdict = (
            challenge_lines(self.challenge, self.event, self.is_score) if self.challenge else []
        )
        if self.is_score:
            return "\n".join(verdict)
        lines = [*self.changes] or ["The rules are the same."]
        lines += ["", *verdict] if verdict else []
        if self.n_rows:
            share = len(self.rows) / self.n_rows
            changed = f"{len(self.rows):,} of {rows_text(self.n_rows)} ({share:.1%})"
            lines += ["", f"The {KINDS[self.kind].prediction_noun} changes for {changed}."]
            lines += self._moves() if JUDGES[self.kind].lists_changes else []
        if self.moves and self.moves[1]:
            lines.append(JUDGES[self.kind].move_text(*self.moves))
        said = {each.measure for each in self.challenge.comparisons} if self.challenge else set()
        for name, title in self.titles.items():
            # Accuracy's line also counts the rows.
            if name in said - {"accuracy"} or METRICS[name].of_rows:
                continue
            before, after = (METRICS[name].phrase(value, 2) for value in self.measures[name])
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


def difference(first: Model, second: Model | str, X: Any, y: Any, sample_weight: Any) -> Difference:
    if isinstance(second, str):
        challenge = score_contest(first, second, X, y, sample_weight)
        return Difference(
            (),
            challenge.n_rows,
            kind=first.kind.name,
            challenge=challenge,
            event=first.positive,
            is_score=True,
        )
    changes = (*_changed_rules(first, second), *_changed_columns(first, second))
    if X is None:
        if y is not None:
            raise AntrulesError("Labels need their rows. Pass X as well as y.")
        return Difference(changes)
    if first.kind.name != second.kind.name:
        raise AntrulesError(
            f"One model predicts {first.kind.name} and the other {second.kind.name}, so no row "
            "compares."
        )
    classes = (*first.target.classes, *judge_of(second).classes_in(first.target))
    target = replace(first.target, classes=tuple(dict.fromkeys(classes)))
    passes = passes_over(X, y, sample_weight, target, [*first.columns, *second.columns])
    if not (parts := passes.map(partial(_compare, first, second, target))):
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
        kind=first.kind.name,
    )
    if parts[0].moves:
        weights, totals, largest = np.array([part.moves for part in parts]).T
        found = replace(found, moves=(float(totals.sum() / weights.sum()), float(largest.max())))
    if y is None:
        return found
    judge = judge_of(first)
    before, after = (judge.figures(added(part.sums[k] for part in parts)) for k in (0, 1))
    pairs = {name: (value, after[name]) for name, value in before.items() if name in after}
    found = replace(found, measures=pairs, titles=judge.titles(pairs), event=first.positive)
    ours, theirs = ([part.answers[k] for part in parts] for k in (0, 1))
    return replace(found, challenge=contest(first, ours, theirs))


@dataclass(frozen=True)
class _Compared:
    """One part of the rows."""

    n_rows: int
    rows: np.ndarray  # those that change
    before: list[Label]
    after: list[Label]
    moves: tuple[float, float, float] | None  # the rows' weight, their total move and the largest
    sums: tuple[Sums, Sums] = ({}, {})  # for each model's measures
    fixed: int = 0
    broken: int = 0
    answers: tuple[Answers, ...] = ()  # of each model


def _compare(first: Model, second: Model, target: Target, cases: Cases) -> _Compared:
    """`target` has the classes of both models."""
    judge, target = judge_of(first), cases.target if cases.is_labelled else target
    before = predictions_of(first, cases.table, target, warn=True)
    after = predictions_of(second, cases.table, target)
    old, new = before.by_row, after.by_row
    # Sums in another order differ in their last digits.
    rows = np.flatnonzero(~np.isclose(old, new, rtol=1e-12, atol=0))
    moves = None
    if (by_row := judge.moves(before, after, second)) is not None:
        sizes, weights = np.abs(by_row), cases.row_weights()
        moves = weights.sum(), sizes @ weights, sizes.max()
    labels = partial(judge.labels, target)
    found = _Compared(len(old), rows, labels(old[rows]), labels(new[rows]), moves)
    if not cases.is_labelled:
        return found
    fixed, broken = (
        np.count_nonzero(each[rows] == cases.y[rows]) if target.classes else 0
        for each in (new, old)
    )
    sums = judge.sums(before, cases), judge.sums(after, cases)
    answers = Answers.of(before, cases), Answers.of(after, cases)
    return replace(found, sums=sums, fixed=int(fixed), broken=int(broken), answers=answers)


def _changed_rules(first: Model, second: Model) -> Iterator[str]:
    if isinstance(first, AdditiveModel) and isinstance(second, AdditiveModel):
        # Bins compare with bins, whichever way the other scorecard is written.
        is_table = first.is_table or second.is_table
        first, second = (as_table(first), as_table(second)) if is_table else (first, second)
    old, new = numbered_lines(first), numbered_lines(second)
    width = max(len(number) for number, _ in (*old, *new))
    before, after = ([line for _, line in each] for each in (old, new))
    edits = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    for kind, start, end, new_start, new_end in edits:
        if kind != "equal":
            gone = [f"- {number:>{width}}  {line}" for number, line in old[start:end]]
            come = [f"+ {number:>{width}}  {line}" for number, line in new[new_start:new_end]]
            # A table has no numbers, so a bin's old and new line stand together.
            in_pairs = not width and len(gone) == len(come)
            yield from chain(*zip(gone, come, strict=True)) if in_pairs else (*gone, *come)


def _changed_columns(first: Model, second: Model) -> Iterator[str]:
    """Of the columns that both models use, those whose description changes what a test means."""
    for old in first.columns:
        new = second.columns_by_name.get(old.name, old)
        reordered = old.kind == Kind.ORDERED and old.values != new.values
        if reordered or replace(old, position=new.position, values=new.values) != new:
            yield from (f"- {column_line(old)}", f"+ {column_line(new)}")
