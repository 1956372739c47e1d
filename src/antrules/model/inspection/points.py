"""New points or amounts for the same rules, by the losses, solver and rounding of a fit."""

import warnings
from dataclasses import replace
from functools import partial

import numpy as np

from antrules.errors import AntrulesError, AntrulesWarning
from antrules.frames.passes import Passes
from antrules.model.additive import AdditiveModel
from antrules.model.base import Model
from antrules.model.decision_list import DecisionList
from antrules.model.inspection.keeping import order_of, pinned_places, step_signs
from antrules.model.inspection.scoring import LossSums, M, Scoring, losses_of, units_of
from antrules.model.text.values import name_text
from antrules.stats.credibility import segment_amounts
from antrules.stats.losses import Loss, TweedieDeviance
from antrules.stats.newton import FLAT_PRIOR, TERM_PRIOR, Bounds, Estimate, Prior, solve
from antrules.stats.rounding import rounded

_MOST_RULES = 2_000  # each pass costs the square of this for each row
_MOST_STEPS = 60
_JITTER = 1e-10  # rules that match the same rows would leave the Hessian singular
_SHARPER = 1e-3  # a list's pinball corner against a scorecard's, as lists take exact quantiles
_USUAL_GAIN = 0.5  # nats, on average, from refitting a number that was already right


class _AllRows:
    """The design of a model's numbers. Each of its sums is a pass."""

    def __init__(self, scoring: Scoring, passes: Passes) -> None:
        self.scoring, self._rows = scoring, passes
        self.passes = scoring.model.kind.as_fitted(scoring.model, passes)
        self.mean_error = 1.0  # of the scores in the last pass

    def derivatives(
        self, coefficients: np.ndarray, needs_hessian: bool
    ) -> tuple[np.ndarray, np.ndarray | None]:
        is_level, is_list = (
            self.scoring.roles.is_level,
            isinstance(self.scoring.model, DecisionList),
        )
        loss = self.scoring.loss.smoothed_for(self.mean_error * (_SHARPER if is_list else 1))
        self.trial = replace(self.scoring.at(coefficients), loss=loss)
        self.passes = self.trial.model.kind.as_fitted(self.trial.model, self._rows)
        needs_hessian |= not loss.has_curvature  # its smoothed corner narrows from pass to pass
        parts = self.passes.map(
            partial(self.trial.sums, across_classes=True, needs_hessian=needs_hessian)
        )
        sums = self.sums = LossSums.total(parts)
        self.mean_error = sums.errors[is_level].sum() / sums.weight[is_level].sum()
        dispersion = loss.dispersion_from(sums.squared_residuals, sums.total_curvature)
        hessian = sums.hessian + np.diag(_JITTER * sums.hessian.diagonal())
        return sums.gradient / dispersion, hessian / dispersion if needs_hessian else None

    def losses(self, scoring: Scoring, *coefficients: np.ndarray) -> np.ndarray:
        return self.passes.total(partial(losses_of, [*map(scoring.at, coefficients)]))

    def safe_share(self, step: np.ndarray) -> float:
        trial = self.trial
        return trial.loss.halved_share(
            np.abs(step).sum(),
            lambda share: self.losses(trial, trial.coefficients + share * step)[0],
        )


def with_fitted_points(model: M, passes: Passes) -> M:
    """Where the rows say little about a rule, its points stay near what they were."""
    if len(model) > _MOST_RULES:
        raise AntrulesError(f"Points can be refitted for at most {_MOST_RULES:,} rules.")
    if absent := [
        c for c, rows in zip(model.target.classes, model.overall, strict=False) if not rows
    ]:
        raise AntrulesError(
            f"Points need rows of every class, and there are none of {absent[:10]}."
        )
    if isinstance(model, DecisionList) and (exact := model.kind.exact_amounts(model, passes)):
        pinned = pinned_places(model)
        kept = [model.numbers[k] if k in pinned else number for k, number in enumerate(exact)]
        return model.with_numbers(kept).uncounted()
    model = model.uncounted()
    fit = _PointsFit(model, passes, keeps_shapes=False)
    numbers = fit.numbers()
    if fit.order.holds(fit.scoring.coefficients) and not fit.improves(numbers):
        return model
    fitted = model.with_numbers(numbers.tolist())
    if turned := _turned(model, fitted):
        message = f"On these rows, {turned} point the other way. Review them before use."
        warnings.warn(message, AntrulesWarning, stacklevel=4)
    return fitted


def with_points_as_fitted(model: M, passes: Passes) -> M:
    """On the rows that chose the rules, so that each column and line keeps its direction."""
    numbers = _PointsFit(model, passes, keeps_shapes=True).numbers()
    return model.uncounted().with_numbers(numbers.tolist())


class _PointsFit:
    """The best numbers for some rows, within the constraints that the model records."""

    def __init__(self, model: Model, passes: Passes, keeps_shapes: bool) -> None:
        loss = _loss(model)
        units = units_of(model, partial(model.kind.units, passes, loss.link))
        self.scoring = scoring = Scoring(model, loss, units)
        self.order = order_of(scoring, keeps_shapes)
        is_pinned = np.equal(*self.order.bounds)
        # The sums of a level are needed even if it is pinned, as they give the mean error.
        fixed = {*np.flatnonzero(is_pinned & ~scoring.roles.is_level).tolist()}
        self.design = _AllRows(replace(scoring, fixed=fixed), passes)
        old = scoring.coefficients
        starts = old, np.zeros(len(old))  # the old ones may be far off, as for other units
        start = starts[np.nanargmin(self.design.losses(scoring, *starts))]
        start = self.order.restored(start.clip(*self.order.bounds))
        prior = Prior(old, np.where(scoring.roles.is_level, FLAT_PRIOR, TERM_PRIOR))
        coefficients, precision = solve(
            self.design, start, prior, _MOST_STEPS, nearest_allowed=self._nearest_allowed
        )
        # A number that no row gets changes only to keep a constraint.
        has_rows = (self.design.sums.weight > 0) | ~np.isclose(coefficients, old)
        self.free = free = np.flatnonzero(has_rows & ~is_pinned)
        self.estimate = Estimate(coefficients[free], precision[np.ix_(free, free)])

    def _nearest_allowed(self, best: Estimate) -> np.ndarray:
        allowed = self.order.nearest(best)
        # Where a constraint holds the coefficients back, the loss still slopes.
        self._gradient = best.precision @ (allowed - best.coefficients)
        return allowed

    def numbers(self) -> np.ndarray:
        scoring, free = self.scoring, self.free
        numbers = np.array(scoring.model.numbers, np.float64)
        if isinstance(scoring.model, DecisionList):
            numbers[free] = _segment_amounts(self.design, self.estimate, free)
        else:
            bounds = Bounds(*(np.take(bound, free) for bound in self.order.bounds))
            numbers[free] = scoring.units.printed(self.estimate, scoring.roles.take(free), bounds)
        return self.order.restored(numbers)

    def improves(self, numbers: np.ndarray) -> bool:
        scoring = self.scoring
        old, new = scoring.coefficients, scoring.units.coefficients(numbers, scoring.roles)
        old, new = old[self.free], new[self.free]
        if isinstance(scoring.model, AdditiveModel) and self._is_within_chance(old):
            return False
        return self._loss_of(new) < self._loss_of(old)

    def _loss_of(self, other: np.ndarray) -> float:
        sloping = self._gradient[self.free] @ (other - self.estimate.coefficients)
        return self.estimate.loss_of(other) + float(sloping)

    def _is_within_chance(self, old: np.ndarray) -> bool:
        """Whether the rows are no more against the old points than luck would make them.

        A fit shrinks its points, so without this the training rows themselves would move them.
        """
        coefficients, precision = self.estimate
        alone = np.abs(precision @ (old - coefficients)) / np.sqrt(precision.diagonal())
        luckiest = np.sqrt(2 * np.log(2 * len(old)))  # about the largest of so many normal errors
        return self._loss_of(old) <= len(old) * _USUAL_GAIN and alone.max() <= luckiest


def _turned(old: Model, new: Model) -> str:
    """The columns and the IF lines whose points have changed direction, in words."""
    if not (isinstance(old, AdditiveModel) and isinstance(new, AdditiveModel)):
        return ""
    columns = zip(old.characteristics or (), new.characteristics or (), strict=True)
    names = [a.column for a, b in columns if (step_signs(old, a) * step_signs(new, b) < 0).any()]
    lines, neutral = zip(old.interactions, new.interactions, strict=True), old.link.neutral
    numbers = [
        str(number)
        for number, (a, b) in enumerate(lines, 1)
        if (a.points - neutral) * (b.points - neutral) < 0
    ]
    found = {"bins of": [*map(name_text, dict.fromkeys(names))], "rule(s)": numbers}
    return " and ".join(f"{what} {', '.join(which)}" for what, which in found.items() if which)


def _segment_amounts(design: _AllRows, estimate: Estimate, seen: np.ndarray) -> np.ndarray:
    """No two share a row, so each has the digits that its rows alone bear out."""
    sums, scoring = design.sums, design.scoring
    units, weights, is_mean = scoring.units, sums.weight[seen], scoring.loss.has_curvature
    noise = 1e-6 if is_mean else 5 * _SHARPER * design.mean_error  # what the solver leaves
    amounts = units.numbers(estimate.coefficients, scoring.roles.take(seen))
    best = np.array([rounded(amount, units.spread * noise) for amount in amounts], np.float64)
    errors, spreads = sums.errors[seen] / weights, np.sqrt(sums.squared_errors[seen] / weights)
    spreads = units.spread * np.where(spreads > noise, spreads, 0)
    return segment_amounts(weights, best, units.spread * errors, spreads, (weights > 0) & is_mean)


def _loss(model: Model) -> Loss:
    """All the losses of a mean agree on a list. A scorecard needs that of its own link."""
    loss = model.kind.loss(model.goal.objective, model.goal.quantile)
    if isinstance(loss, TweedieDeviance) and model.goal.objective == "tweedie":
        loss = replace(loss, power=model.goal.power or loss.power)
    if loss.link is model.link or model.kind.has_scale:
        return loss
    if not loss.has_curvature:
        raise AntrulesError("Factors can be refitted only to a mean. Use the objective poisson.")
    return model.kind.loss()
