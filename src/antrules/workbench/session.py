"""The work on one table and target: the draft, its history, and the rows that judge it."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

from antrules.errors import AntrulesError
from antrules.estimators.base import RuleEstimator
from antrules.model.loading import parse
from antrules.model.text.printing import rule_lines
from antrules.workbench.columns import Profiles
from antrules.workbench.draft import Draft, Edit, Editable
from antrules.workbench.figures import Comparison, Judged, Yardstick
from antrules.workbench.fitting import counted, with_fitted_numbers
from antrules.workbench.history import History, Step
from antrules.workbench.model_edits import as_editable
from antrules.workbench.rows import Rows
from antrules.workbench.searching import learned

# Where a starting model came from.
LEARNED = "learned"  # here, from the fitting rows
SEEN = "seen"  # from the whole table, the live and the sealed rows too
GIVEN = "given"  # from rows unknown
_MOST_KEPT = 8  # drafts and their predictions, for a quick undo


class Session:
    def __init__(
        self, rows: Rows, history_path: Path | None = None, weight: str | None = None
    ) -> None:
        """`weight` names the column that the rows' weights came from."""
        self._weight = weight
        self.rows, self.cases = rows, rows.fitting.cases
        self.profiles = Profiles(self.cases)
        self.history = History(rows.digest, history_path)
        self._judged: dict[str, Judged] = {}  # by the model's text
        self._stale: tuple[str, Collection[str]] = "", ()  # the last edit, and its parts
        self._yardstick: Yardstick | None = None
        self._sealed: dict[tuple[str, str], Comparison] = {}  # the last, by its models' texts

    @property
    def has_started(self) -> bool:
        return bool(self.history.steps)

    @property
    def draft(self) -> Draft:
        step = self.history.current
        return Draft(self._judged_at(step).model, step.locks)

    @property
    def model(self) -> Editable:
        """The current model, complete with its profile and any interval."""
        model, data = self.draft.model, self.rows.fitting.data
        return model.refit(data.table, data.y, data.weights)

    @property
    def comparison(self) -> Comparison:
        """On the live rows."""
        return Comparison(*map(self._judged_at, (self.history.reference, self.history.current)))

    def judge(self, model: Editable) -> Judged:
        self._yardstick = self._yardstick or Yardstick(self.rows.live, model, self.cases)
        return self._yardstick.judge(model)

    def candidates(self, learners: Mapping[str, RuleEstimator]) -> dict[str, Editable]:
        return {name: learned(each, self.rows.fitting) for name, each in learners.items()}

    def start_from(self, model: Editable, description: str, origin: str = LEARNED) -> None:
        model = counted(as_editable(model), self.cases)
        draft = Draft(
            replace(model, goal=replace(model.goal, weight=self._weight or model.goal.weight))
        )
        texts = rule_lines(model)[len(model) - len(draft.lines) :]
        for line, text in zip(draft.lines, texts, strict=False):
            draft = draft.locked(line, "all") if text in model.goal.pins else draft
        self._yardstick, self._judged = None, {}
        self.history.add(self._step(Edit(draft, description), origin))

    def open(self, model: Editable) -> bool:
        """Start from a finished model, or resume the earlier work on it. True if it did that."""
        text = str(model)
        if text in self.history.saved and self.has_started:
            return True
        self.cases.table.positions_of(model.columns)
        whole = [sum(map(len, self.rows.parts)), round(self._total_weight())]
        if self.rows.has_test or model.learned_rows not in whole:
            self.start_from(model, "Opened the model", GIVEN)
        else:
            self.start_from(model, "Opened the model", SEEN)
            if model.has_numbers and model.counts and round(model.n_rows) > self.draft.model.n_rows:
                refitted = with_fitted_numbers(self.draft, self.cases, self.draft.keys).model
                self.start_from(refitted, "Fitted its numbers without the held-out rows", SEEN)
        self.history.remember_saved(text)
        return False

    def apply(self, edit: Edit) -> None:
        step = self._step(edit)
        self.history.add(step)
        self._stale = step.id, edit.stale

    def settle(self) -> None:
        """Fit the numbers that the last edit left out of date, as a part of that edit."""
        old, (id, keys), self._stale = self.history.current, self._stale, ("", ())
        if old.id != id or old is not self.history.line[-1] or self.is_signed_off:
            return
        new = self._step(Edit(with_fitted_numbers(self.draft, self.cases, keys), old.description))
        self.history.add(replace(new, id=old.id, parent=old.parent, note=old.note))

    def step_by(self, n_steps: int) -> None:
        line = self.history.line
        place = line.index(self.history.current) + n_steps
        if not 0 <= place < len(line):
            raise AntrulesError(f"There is nothing to {'undo' if n_steps < 0 else 'redo'}.")
        self.history.go_to(line[place].id)

    @property
    def is_signed_off(self) -> bool:
        """Whether the sealed rows were opened for this very model."""
        history = self.history
        return any(
            history.steps[each.step].text == history.current.text for each in history.openings
        )

    def sign_off(self) -> None:
        if not self.is_signed_off:
            self.history.open_sealed()

    def sealed_comparison(self) -> Comparison:
        """Against the model that the work started from, as any other would be one more look."""
        assert self.is_signed_off
        start, now = self.history.start, self.history.current
        if (texts := (start.text, now.text)) not in self._sealed:
            models = [self._judged_at(step).model for step in (start, now)]
            yardstick = Yardstick(self.rows.sealed, models[1], self.cases)
            self._sealed = {texts: Comparison(*map(yardstick.judge, models))}
        return self._sealed[texts]

    def _total_weight(self) -> float:
        parts = (part.data for part in self.rows.parts)
        return sum(len(data) if data.weights is None else data.weights.sum() for data in parts)

    def _step(self, edit: Edit, origin: str = "") -> Step:
        model = edit.draft.model
        model = counted(model, self.cases) if model.counts is None else model
        model = _with_true_record(model)
        text, judged = str(model), self.judge(model)
        self._keep(text, judged)
        figure = judged.text(judged.yardstick.leading)
        parent, locks = self.history.current_id or None, dict(edit.draft.locks)
        return Step(edit.description, text, locks, parent, figure, model.n_conditions, origin)

    def _judged_at(self, step: Step) -> Judged:
        if self._yardstick is None:
            self._yardstick = Yardstick(self.rows.live, parse(self.history.start.text), self.cases)
        judged = self._judged.get(step.text)
        return self._keep(step.text, judged or self.judge(counted(parse(step.text), self.cases)))

    def _keep(self, text: str, judged: Judged) -> Judged:
        self._judged.pop(text, None)
        self._judged[text] = judged
        if len(self._judged) > _MOST_KEPT:
            del self._judged[next(iter(self._judged))]
        return judged


def _with_true_record(model: Editable) -> Editable:
    """Pinned lines that were edited away are no longer among the model's constraints."""
    if not model.goal.pins:
        return model
    kept = {line.split(" ADD ")[0] for line in rule_lines(model)} | {*rule_lines(model)}
    pins = tuple(
        pin for pin in model.goal.pins if pin in kept or pin.removesuffix(" ADD ?") in kept
    )
    return replace(model, goal=replace(model.goal, pins=pins))
