"""Answers the page. Each request names an action, and each reply holds all that is to be drawn."""

import logging
import threading
import warnings
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from antrules.errors import AntrulesError, AntrulesWarning
from antrules.estimators.base import RuleEstimator
from antrules.frames.codings import CODINGS
from antrules.model.text.printing import model_lines
from antrules.workbench import outputs, panels, searching
from antrules.workbench.cutoffs import cutoff_curve, has_cutoff
from antrules.workbench.draft import Edit, Editable
from antrules.workbench.figures import Comparison, View
from antrules.workbench.fitting import with_fitted_numbers
from antrules.workbench.flags import flags_of
from antrules.workbench.line_edits import LineEditor, added_line
from antrules.workbench.model_edits import retyped, with_cutoff
from antrules.workbench.session import Session
from antrules.workbench.table_edits import ColumnEditor, added_column
from antrules.workbench.views import DraftView, without_padding

_ACTIONS: dict[str, Callable[..., View | None]] = {}


class Source(Protocol):
    """A file whose target is still to be chosen."""

    def view(self) -> View:
        """How it is read."""

    def opened(self, **choices: Any) -> tuple[Session, Mapping[str, RuleEstimator]]:
        """With the learners that offer a first model."""


@dataclass(frozen=True)
class _Offers:
    step: str  # for which they were made
    title: str
    edits: list[Edit]
    views: list[View]


def _action(method: Callable[..., View | None]) -> Callable[..., View | None]:
    _ACTIONS[method.__name__] = method
    return method


class Workbench:
    """`inputs` are the files that it must never replace."""

    def __init__(
        self, name: str, source: Source | None = None, inputs: Collection[Path] = ()
    ) -> None:
        self.name, self.source, self.inputs = name, source, inputs
        self._session: Session | None = None
        self._learners: Mapping[str, RuleEstimator] = {}
        self._candidates: dict[str, Editable] = {}
        self._offers: _Offers | None = None
        self._notices: list[str] = []
        self._lock = threading.Lock()

    @property
    def session(self) -> Session:
        if self._session is None:
            raise AntrulesError("Choose the target first.")
        return self._session

    def begin(
        self, session: Session, learners: Mapping[str, RuleEstimator], model: Editable | None = None
    ) -> None:
        """From a model; or else from any earlier work on these rows, or the learners' models."""
        self._session, self._learners = session, learners
        if session.has_started if model is None else session.open(model):
            self._notices.append("Your earlier work on this table is back. History has every step.")
        elif model is None:
            self.start_again()

    def answer(self, request: Mapping[str, Any]) -> View:
        """A request has an `action` and its `details`, the `step` that it saw, and its `panel`."""
        with self._lock, warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", AntrulesWarning)
            reply = self._guarded(lambda: self._act(request))
            reply |= self._guarded(lambda: {"view": self._view(request.get("panel") or {})})
            said = [str(w.message) for w in caught if issubclass(w.category, AntrulesWarning)]
            reply["notices"], self._notices = [*dict.fromkeys([*self._notices, *said])], []
            return reply

    def _guarded(self, work: Callable[[], View | None]) -> View:
        try:
            return work() or {}
        except outputs.FileExists as error:
            return {"exists": str(error)}
        except AntrulesError as error:
            return {"error": str(error)}
        except OSError as error:
            return {"error": f"{error.filename or 'A file'}: {error.strerror}"}
        except Exception as error:  # the page must stay usable, so that the work can be saved
            logging.getLogger(__name__).exception("A request of the page failed.")
            return {"error": f"That failed, and nothing was changed: {error!r}"}

    def _act(self, request: Mapping[str, Any]) -> View | None:
        if (name := request.get("action", "look")) == "look":
            return None
        if name not in _ACTIONS:
            raise AntrulesError(f"There is no action {name!r}.")
        current = self._session and self._session.history.current_id
        if request.get("step") not in (None, current):
            raise AntrulesError("The model was changed in another window. This is how it is now.")
        return _ACTIONS[name](self, **request.get("details") or {})

    @_action
    def choose_target(self, **choices: Any) -> None:
        assert self.source is not None
        self.begin(*self.source.opened(**choices))

    @_action
    def back_to_file(self) -> None:
        assert self.source is not None
        self._session, self._candidates, self._offers = None, {}, None

    @_action
    def start_again(self) -> None:
        self._candidates = self.session.candidates(self._learners)
        if len(self._candidates) == 1:
            self.choose_model(*self._candidates)

    @_action
    def choose_model(self, name: str | None) -> None:
        """None keeps the model that there is."""
        if name is not None:
            model = self._candidates[name]
            self.session.start_from(model, f"Learned a {model.form}")
        self._candidates = {}

    @_action
    def column(self, place: int, edit: str, **details: Any) -> View:
        editor = ColumnEditor(self.session.draft, self.session.profiles, place)
        return self._apply(_edit_of(editor, edit)(**details))

    @_action
    def line(self, place: int, edit: str, **details: Any) -> View:
        editor = LineEditor(self.session.draft, self.session.profiles, place)
        return self._apply(_edit_of(editor, edit)(**details))

    @_action
    def add_column(self, name: str, label: int | None = None) -> View:
        return self._apply(added_column(self.session.draft, self.session.profiles, name, label))

    @_action
    def add_line(self, name: str, label: int | None = None) -> View:
        return self._apply(added_line(self.session.draft, self.session.profiles, name, label))

    @_action
    def cutoff(self, text: str) -> View:
        return self._apply(with_cutoff(self.session.draft, text))

    @_action
    def text(self, text: str) -> View:
        session = self.session
        return self._apply(retyped(session.draft, session.profiles, session.cases, text))

    @_action
    def settle(self) -> None:
        self.session.settle()

    @_action
    def fit_numbers(self) -> View:
        draft = self.session.draft
        fitted = with_fitted_numbers(draft, self.session.cases, draft.keys)
        return self._apply(Edit(fitted, "Fitted the numbers that are not locked"))

    @_action
    def fit_rest(self) -> View:
        return self._apply(searching.searched_again(self.session.draft, self.session.rows.fitting))

    @_action
    def next_best(self) -> None:
        session = self.session
        self._offer("Next best", [*searching.next_best(session.draft, session.rows.fitting)])

    @_action
    def alternatives(self) -> None:
        session = self.session
        self._offer("Alternatives", [*searching.rivals(session.draft, session.rows.fitting)])

    @_action
    def take_offer(self, place: int) -> View:
        if not (offers := self._current_offers()):
            raise AntrulesError("The model has changed since that was offered.")
        return self._apply(offers.edits[place])

    @_action
    def undo(self) -> None:
        self.session.step_by(-1)

    @_action
    def redo(self) -> None:
        self.session.step_by(1)

    @_action
    def go_to(self, id: str) -> None:
        self.session.history.go_to(id)

    @_action
    def compare_with(self, id: str) -> None:
        self.session.history.compare_with(id)

    @_action
    def annotate(self, id: str, note: str) -> None:
        self.session.history.annotate(id, note)

    @_action
    def sign_off(self) -> None:
        self.session.sign_off()

    @_action
    def write(self, form: str, name: str, again: bool = False) -> None:
        path = outputs.write(self.session, form, name, self.inputs, again)
        self._notices.append(f"Saved {path}")

    def _apply(self, edit: Edit) -> View:
        """The figures are shown first. The page then asks for any numbers to be fitted."""
        self.session.apply(edit)
        return {"needsPoints": bool(edit.stale) and edit.draft.model.has_numbers}

    def _offer(self, title: str, edits: list[Edit]) -> None:
        """The best on the live rows first."""
        session, views = self.session, []
        now = session.comparison.now
        pairs = [(edit, session.judge(edit.draft.model)) for edit in edits]
        pairs.sort(key=lambda pair: -pair[1].merit)
        for edit, judged in pairs:
            comparison = Comparison(now, judged)
            views.append(
                {
                    "description": edit.description,
                    "measure": comparison.measure(now.yardstick.leading),
                    "size": f"{edit.draft.model.n_conditions - now.model.n_conditions:+}",
                    "text": without_padding("\n".join(model_lines(edit.draft.model))),
                }
            )
        self._offers = _Offers(
            session.history.current_id, title, [edit for edit, _ in pairs], views
        )

    def _current_offers(self) -> _Offers | None:
        offers = self._offers
        return offers if offers and offers.step == self.session.history.current_id else None

    def _view(self, panel: Mapping[str, Any]) -> View:
        if self._session is None:
            assert self.source is not None
            tasks = [
                {"name": c.name, "title": c.title, "marker": c.marker} for c in CODINGS.values()
            ]
            return {"stage": "file", "name": self.name, "tasks": tasks, **self.source.view()}
        session, history = self.session, self.session.history
        sizes = [f"{len(part):,}" for part in session.rows.parts]
        shared = {"name": self.name, "sizes": sizes, "hasFile": self.source is not None}
        if self._candidates:
            return shared | {"stage": "choice", **self._choice()}
        draft, comparison, line = session.draft, session.comparison, history.line
        flags = flags_of(draft.model, session.cases, session.profiles)
        return shared | {
            "stage": "edit",
            "step": history.current_id,
            "last": {"description": history.current.description, "note": history.current.note},
            "canUndo": history.current is not line[0],
            "canRedo": history.current is not line[-1],
            "canStartAgain": bool(self._learners),
            "hasNumbers": draft.model.has_numbers,
            "hasCutoff": has_cutoff(comparison.now),
            "isAgainstStart": history.reference is history.start,
            "caution": outputs.origin_caution(session),
            "model": DraftView(draft, session.profiles, flags).view(),
            "text": without_padding(str(draft.model.uncounted())),
            "figures": comparison.table(),
            "changed": comparison.changed_text(),
            "panel": self._panel(comparison, **panel),
        }

    def _choice(self) -> View:
        judged = {name: self.session.judge(model) for name, model in self._candidates.items()}
        first, second, *_ = judged.values()
        return {
            "models": [
                {
                    "name": name,
                    "form": j.model.form,
                    "text": without_padding("\n".join(model_lines(j.model, True))),
                }
                for name, j in judged.items()
            ],
            "figures": Comparison(first, second).table(),
            "canKeep": self.session.has_started,
        }

    def _panel(
        self,
        comparison: Comparison,
        name: str = "",
        by: str | None = None,
        typed: Mapping[str, str] | None = None,
        row: int | None = None,
    ) -> View:
        session, offers = self.session, self._current_offers()
        names = session.profiles.usable
        by = by or next(iter(comparison.now.model.columns_by_name), names[0] if names else None)
        views: dict[str, Callable[[], View]] = {
            "cutoff": lambda: cutoff_curve(comparison.now),
            "calibration": comparison.calibration,
            "subgroups": lambda: {"by": by, **comparison.subgroups(by or "")},
            "changes": comparison.changes,
            "case": lambda: panels.case_panel(session, typed or {}, row),
            "ideas": lambda: {"title": offers.title, "offers": offers.views} if offers else {},
            "history": lambda: panels.history_panel(session),
            "finish": lambda: panels.finish_panel(session),
        }
        if not has_cutoff(comparison.now):
            del views["cutoff"]
        name = name if name in views else next(iter(views))
        return {"id": name, **views[name]()}


def _edit_of(editor: ColumnEditor | LineEditor, name: str) -> Callable[..., Edit]:
    if name.startswith("_") or not hasattr(editor, name):
        raise AntrulesError(f"There is no edit {name!r}.")
    return getattr(editor, name)
