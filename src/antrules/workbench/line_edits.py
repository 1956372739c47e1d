"""Changes to a list's rules, and to a scorecard's IF lines. A line is named by its place."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from antrules.errors import AntrulesError
from antrules.frames.columns import Kind, Label
from antrules.model.conditions import COMPARISONS, Condition, Op
from antrules.model.decision_list import Rule
from antrules.model.rule_list import RuleList
from antrules.model.scorecard import Scorecard
from antrules.model.terms import Term
from antrules.model.text.printing import condition_text, premise_text
from antrules.model.text.values import label_text
from antrules.workbench.columns import Profile, Profiles, typed_number, typed_value
from antrules.workbench.draft import Draft, Edit, Editable, Line, Lock
from antrules.workbench.table_edits import typed_points


class LineEditor:
    """Each public method is an edit. The place after a list's last rule is that of its ELSE."""

    def __init__(self, draft: Draft, profiles: Profiles, place: int) -> None:
        self._draft, self._profiles, self._place = draft, profiles, place
        self._model, self._lines = draft.model, draft.lines
        self._name = f"{'Rule' if self._model.form == 'list' else 'IF line'} {place + 1}"

    def condition(self, at: int, op: str, texts: Sequence[str], or_missing: bool = False) -> Edit:
        conditions = [*self._lines[self._place].conditions]
        old = conditions[at]
        column, test = self._model.columns_by_name[old.column], Op(op)
        if test in (Op.MISSING, Op.PRESENT):
            conditions[at] = Condition(old.column, test)
        else:
            values = tuple(dict.fromkeys(typed_value(text, column) for text in texts))
            if old.values and not values:
                raise AntrulesError("A condition needs a value. Or remove the condition.")
            values = values or _first_condition(self._profiles[old.column]).values
            if test in COMPARISONS and not column.kind.has_order:
                raise AntrulesError(f"The values of {old.column!r} have no order.")
            values = values[:1] if test in COMPARISONS else values
            conditions[at] = Condition(old.column, test, values, or_missing)
        was, now = (condition_text(each, column) for each in (old, conditions[at]))
        return self._with_conditions(conditions, f"changed [{was}] to [{now}]")

    def add_condition(self, name: str) -> Edit:
        profile = self._profiles[name]
        new = _first_condition(profile)
        conditions = [*self._lines[self._place].conditions, new]
        return self._with_conditions(conditions, f"added [{condition_text(new, profile.column)}]")

    def drop_condition(self, at: int) -> Edit:
        conditions = [*self._lines[self._place].conditions]
        old = conditions.pop(at)
        if not conditions:
            return self.drop()
        text = condition_text(old, self._model.columns_by_name[old.column])
        return self._with_conditions(conditions, f"removed [{text}]")

    def outcome(self, text: str) -> Edit:
        """A rule's label or amount, or a line's points."""
        model, lines, place = self._model, self._lines, self._place
        outcome: Any = (
            typed_points(text, model) if isinstance(model, Scorecard) else _label(text, model)
        )
        if isinstance(model, RuleList) and place == len(lines):
            changed = replace(model, default=outcome, counts=None)
            return Edit(self._draft.with_model(changed), f"ELSE: gave it {label_text(outcome)}")
        old = lines[place]
        new = (
            replace(old, points=outcome) if isinstance(old, Term) else Rule(old.conditions, outcome)
        )
        lines[place] = new
        draft = with_lines(self._draft, self._profiles, lines).locked(new, "all")
        return Edit(draft, f"{self._name}: gave it {label_text(outcome)}")

    def move(self, to: int) -> Edit:
        if not 0 <= to < len(self._lines):
            raise AntrulesError("The rule can go no further.")
        self._lines.insert(to, self._lines.pop(self._place))
        draft = with_lines(self._draft, self._profiles, self._lines)
        return Edit(draft, f"{self._name}: moved it to place {to + 1}", draft.keys)

    def lock(self, lock: Lock | None) -> Edit:
        draft = self._draft.locked(self._lines[self._place], lock)
        return Edit(draft, f"{self._name}: {'locked' if lock else 'unlocked'} it")

    def drop(self) -> Edit:
        text = premise_text(
            self._lines.pop(self._place), self._model.columns_by_name, brackets=True
        )
        draft = with_lines(self._draft, self._profiles, self._lines)
        return Edit(draft, f"{self._name}: dropped it [{text}]", draft.keys)

    def _with_conditions(self, conditions: Sequence[Condition], change: str) -> Edit:
        old = self._lines[self._place]
        new = self._lines[self._place] = replace(old, conditions=tuple(conditions))
        draft = with_lines(self._draft, self._profiles, self._lines)
        draft = draft.locked(new, self._draft.lock_of(old) or "shape")
        return Edit(draft, f"{self._name}: {change}", stale_after(draft, new))


def added_line(draft: Draft, profiles: Profiles, name: str, label: int | None = None) -> Edit:
    """Last, with one condition on this column. As yet it changes no prediction."""
    model, conditions = draft.model, (_first_condition(profiles[name]),)
    new: Line
    if isinstance(model, Scorecard):
        scored = model.target.classes[label or 0] if model.by_class else None
        new = Term(conditions, model.link.neutral, scored)
    else:
        new = Rule(conditions, model.default)
    draft = with_lines(draft, profiles, [*draft.lines, new]).locked(new, "shape")
    text = premise_text(new, draft.model.columns_by_name)
    return Edit(draft, f"Added a rule [{text}]", stale_after(draft, new))


def stale_after(draft: Draft, changed: Line) -> list[str]:
    """In a list, one rule's conditions decide which rows reach the others."""
    return draft.keys if isinstance(changed, Rule) else [draft.key_of(changed)]


def with_lines(draft: Draft, profiles: Profiles, lines: Sequence[Any]) -> Draft:
    model = draft.model
    names = [*dict.fromkeys(test.column for line in lines for test in line.conditions)]
    forbid = tuple(name for name in model.goal.forbid if name not in names)
    changes: dict[str, Any] = {
        "columns": profiles.joined(model.columns, *names),
        "goal": replace(model.goal, forbid=forbid),
        "interval": None,
    }
    if isinstance(model, Scorecard):
        return draft.with_model(model.with_table(draft.table, lines, **changes))
    return draft.with_model(replace(model, rules=tuple(lines), counts=None, **changes))


def _label(text: str, model: Editable) -> Label:
    return model.kind.event_class(text) if model.target.classes else typed_number(text)


def _first_condition(profile: Profile) -> Condition:
    """Its commonest value, or its upper half."""
    if profile.cells.is_coded and profile.rows_by_value:
        op = Op.AT_LEAST if profile.cells.kind == Kind.ORDERED else Op.IN
        return Condition(profile.name, op, (next(iter(profile.rows_by_value)),))
    if profile.cells.is_coded or not profile.stops:
        return Condition(profile.name, Op.MISSING)
    return Condition(profile.name, Op.AT_LEAST, (profile.middle_stop(None, None, "left"),))
