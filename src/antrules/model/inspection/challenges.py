"""Another model, or a score that is in use, held against a model on the same rows."""

from dataclasses import dataclass, replace

import numpy as np

from antrules.errors import AntrulesError
from antrules.frames.cases import Cases
from antrules.frames.columns import Kind
from antrules.frames.table import Table
from antrules.model.base import Model
from antrules.model.goal import Goal
from antrules.model.inspection.challenging import Paired, Swap, paired, swap_set, top_rows
from antrules.model.inspection.judges import predictions_of
from antrules.model.kinds import kind_of
from antrules.model.kinds.measures import Predictions

_FEWEST_FLAGGED = 0.01  # of the rows; a model that flags fewer has no cut-off worth comparing at


@dataclass(frozen=True)
class Challenge:
    name: str
    model: Model | None  # None for a column, or if only its answers were given
    n_rows: int  # that both have an answer for
    comparisons: tuple[Paired, ...]  # the served measure first, if the challenger has it
    swaps: tuple[Swap, ...] = ()  # if there is an event
    swap_share: float | None = None  # that both flag; None if each decides by its own cut-off
    is_reversed: bool = False  # a lower score is riskier


def goal_of(model: Model) -> Goal:
    """A scorecard of classes is always there to state risks."""
    is_for_risk = model.form == "scorecard" and model.target.classes and not model.goal.objective
    return replace(model.goal, objective="log_loss") if is_for_risk else model.goal


def model_challenge(
    rival: Model,
    table: Table,
    ours: Predictions,
    cases: Cases,
    measures: list[str],
    goal: Goal,
    event: int | None,
) -> Challenge:
    if rival.kind.name != kind_of(cases.target).name:
        raise AntrulesError(
            f"The challenger predicts {rival.kind.name}, so it cannot be compared with this model."
        )
    if not {*map(str, rival.target.classes)} <= {*map(str, cases.target.classes)}:
        raise AntrulesError(
            f"The challenger's classes are {[*rival.target.classes]}, but the table's are "
            f"{[*cases.target.classes]}."
        )
    theirs = predictions_of(rival, table, cases.target)
    return replace(challenge_of(ours, theirs, cases, measures, goal, event), model=rival)


def challenge_of(
    ours: Predictions,
    theirs: Predictions,
    cases: Cases,
    measures: list[str],
    goal: Goal,
    event: int | None,
) -> Challenge:
    compared = _compared(measures, ours, theirs, cases, goal, event)
    found = Challenge("Challenger", None, len(cases.y), compared)
    if event is None:
        return found
    decide = min(_flagged(said, cases, event) for said in (ours, theirs)) >= _FEWEST_FLAGGED
    if decide or ours.confidence is None or theirs.confidence is None:
        swaps = swap_set(ours.by_row == event, theirs.by_row == event, cases, event)
        return replace(found, swaps=tuple(swaps))
    at_share, share = _swaps_at_one_share(
        ours, theirs.confidence[theirs.answer, event], cases, event
    )
    return replace(found, swaps=at_share, swap_share=share)


def column_challenge(
    column: Table,
    ours: Predictions,
    cases: Cases,
    measures: list[str],
    goal: Goal,
    event: int | None,
) -> Challenge:
    """For classes the column ranks the rows, in whichever direction suits it. Else it predicts."""
    name, cells = column.names[0] if column.named else "score", column.cells(0)
    known = np.flatnonzero(~cells.missing())
    if cells.kind not in (Kind.NUMBER, Kind.ORDERED) or not len(known):
        raise AntrulesError(f"The score {name!r} must hold numbers, or grades that have an order.")
    ours = replace(ours, answer=ours.answer[known], bounds=None)
    cases, scores = cases.take(known), cells.values[known].astype(np.float64)
    rows, n_classes = np.arange(len(known)), len(cases.target.classes)
    if not n_classes:
        compared = _compared(measures, ours, Predictions(rows, scores), cases, goal, event)
        return Challenge(name, None, len(known), compared)
    if event is None:
        raise AntrulesError(
            "A score ranks the rows for one class. Name that class as the positive."
        )

    def ranked(scores: np.ndarray) -> tuple[Paired, ...]:
        confidence = np.broadcast_to(scores[:, None], (len(known), n_classes))
        theirs = Predictions(rows, np.zeros_like(rows), confidence, is_probability=False)
        return _compared(["roc_auc"], ours, theirs, cases, goal, event)

    is_reversed = any(each.challenger < 0.5 for each in ranked(scores))
    scores = -scores if is_reversed else scores
    swapped = _swaps_at_one_share(ours, scores, cases, event)
    return Challenge(name, None, len(known), ranked(scores), *swapped, is_reversed)


def _compared(
    measures: list[str],
    ours: Predictions,
    theirs: Predictions,
    cases: Cases,
    goal: Goal,
    event: int | None,
) -> tuple[Paired, ...]:
    found = (paired(name, ours, theirs, cases, goal, event) for name in measures)
    return tuple(each for each in found if not np.isnan(each.difference.value))


def _flagged(said: Predictions, cases: Cases, event: int) -> float:
    return float(np.average(said.by_row == event, weights=cases.weights))


def _swaps_at_one_share(
    ours: Predictions, scores: np.ndarray, cases: Cases, event: int
) -> tuple[tuple[Swap, ...], float]:
    """At the share that our model flags; if that is next to none, at the event's rate."""
    flagged = ours.by_row == event
    if _flagged(ours, cases, event) < _FEWEST_FLAGGED and ours.confidence is not None:
        rate = float(np.average(cases.y == event, weights=cases.weights))
        flagged = top_rows(ours.confidence[ours.answer, event], cases, rate)
    share = float(np.average(flagged, weights=cases.weights))
    return tuple(swap_set(flagged, top_rows(scores, cases, share), cases, event)), share
