"""The same rules, with what they record taken from other data."""

import warnings
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from antrules.errors import AntrulesError, AntrulesWarning
from antrules.frames.cases import Cases
from antrules.frames.columns import Target
from antrules.frames.passes import Passes, passes_over, summed
from antrules.model.additive import AdditiveModel
from antrules.model.base import Model
from antrules.model.decision_list import DecisionList
from antrules.model.inspection.conformal import retaken_interval
from antrules.model.inspection.cutting import cut_for_floors
from antrules.model.inspection.keeping import usual_min_rows
from antrules.model.inspection.notes import noted
from antrules.model.inspection.points import with_fitted_points
from antrules.model.inspection.profiling import profiled
from antrules.model.inspection.scaling import Card, settled
from antrules.model.inspection.scoring import M


def refitted(
    model: M, X: object, y: ArrayLike | None, sample_weight: ArrayLike | None, points: bool
) -> M:
    passes = passes_over(X, y, sample_weight, model.target, model.columns)
    if y is None and not isinstance(X, Passes):
        raise AntrulesError("Counts need the rows' labels or amounts. Pass y as well as X.")
    if points and not model.has_numbers:
        raise AntrulesError("A list of classes has no points to refit. Edit its labels instead.")
    passes.header.positions_of(model.columns)
    counted = _counted(model, passes, warn=True)
    if points:
        fitted = with_fitted_points(counted, passes)
        if isinstance(fitted, AdditiveModel) and isinstance(model, AdditiveModel):
            if fitted.numbers != model.numbers:
                fitted = _settled(fitted, counted, passes)
            fitted = cut_for_floors(fitted, passes, model)
        counted = _counted(fitted, passes, warn=False)
    if isinstance(counted, AdditiveModel):
        counted = noted(counted)
    # On the training rows, the interval that was taken from held-out rows is the truer one.
    if model.kind.has_intervals and (counted != model or model.interval is None):
        counted = replace(counted, interval=retaken_interval(counted, passes))
    return profiled(counted, passes)


def _counted(model: M, passes: Passes, warn: bool) -> M:
    model = replace(model, counts=None)  # so that the rows are summed in the bands of a new count
    if not (found := passes.map(partial(_sums, model, warn))):
        raise AntrulesError("There are no rows to take counts from.")
    target, sums = summed(model.target, found)
    if new := [*target.classes[len(model.target.classes) :][:10]]:
        if not isinstance(model, DecisionList):
            raise AntrulesError(
                f"The data has labels that the scorecard has no points for: {new}. Correct them, "
                "leave their rows out, or fit a new scorecard."
            )
        message = f"No rule predicts {new}, which now joins the target's classes."
        warnings.warn(message, AntrulesWarning, stacklevel=4)
    return replace(model, target=target).with_counts(sums)


def _sums(model: Model, warn: bool, cases: Cases) -> tuple[Target, np.ndarray]:
    kind = model.kind.with_target(cases.target)
    return cases.target, model.sums(cases.table, kind, cases.y, cases.weights, warn)


def _settled(card: Card, old: Model, passes: Passes) -> Card:
    """After new points. `old` is counted on the same rows."""
    if (low := card.limits[0]) is not None:  # but for a floor of 0, they were of the old rows
        has_floor = low >= 0 and min(passes.map(_least_amount)) >= 0
        card = replace(card, limits=(0 if has_floor else None, None))
    least = card.goal.min_support or usual_min_rows(old.n_rows, len(card.target.classes) or 1)
    count = partial(_counted, passes=passes, warn=False)
    return settled(card, count, least, has_start=any(old.numbers[len(old) :]))


def _least_amount(cases: Cases) -> float:
    return cases.coding.summary(cases.y).min(initial=np.inf)
