"""What a regressor promises beyond its rules: the true total, a range, and an interval."""

import math
from dataclasses import replace

import numpy as np

from antrules.binning.assembly import header_columns
from antrules.constraints.problem import Fit, Problem
from antrules.constraints.widenings import noisy_conditions
from antrules.model.base import Model
from antrules.model.inspection.conformal import Errors
from antrules.model.rule_list import RuleList
from antrules.model.scorecard import Scorecard
from antrules.stats.outliers import rounded_outwards
from antrules.stats.rounding import rounded

LEAST_ROWS = 3  # for each parameter; with fewer, training errors say too little
_LIMIT_DIGIT = 0.1  # of the amounts' range
TOTAL_TOLERANCE = 0.005
_MOST_STEPS = 8  # towards the total; one is enough unless the limits hold predictions back


def with_interval(model: Model, freedom: float, fit: Fit, problem: Problem) -> Model:
    """`freedom` is the number of fitted parameters that a condition is worth."""
    sample, growth = problem.sample, np.ones(len(problem.sample.y))
    model, predicted = _balanced(_limited(model, problem), problem)
    n_rows = sample.class_totals().sum()
    n_parameters = freedom * (model.n_conditions - problem.constraints.pinned.n_conditions)
    if n_rows >= LEAST_ROWS * n_parameters:
        # Akaike's final prediction error, which spares the time of further fits.
        shares = _parameters_by_row(model, n_parameters, problem)
        growth *= np.sqrt((1 + shares) / (1 - shares))
    else:
        folds = problem.folds()
        models = problem.on_folds(lambda part: _limited(fit(part), part), folds)
        for held_out, of_others in zip(folds, models, strict=True):
            predicted[held_out] = _predicted(of_others, problem)[held_out]
    errors = Errors(predicted, sample.y, sample.row_weights(), model.link, growth)
    conditions, holds, columns = noisy_conditions(model, errors, problem)
    added = header_columns([conditions], columns[len(model.columns) :])
    header = sorted([*model.columns, *added], key=lambda column: column.position or 0)
    return replace(model, interval=errors.interval(conditions, holds), columns=tuple(header))


def _parameters_by_row(model: Model, n_parameters: float, problem: Problem) -> np.ndarray:
    """A list's rule follows only its own rows' noise, and a small one follows it closely."""
    weights, n_pinned = problem.sample.row_weights(), len(problem.constraints.pinned)
    if not isinstance(model, RuleList) or not n_parameters:
        return np.array(n_parameters / weights.sum())
    deciding = model.apply(problem.sample.table, warn=False)
    sizes = np.array([*(rule.size for rule in model.rules), 1], np.float64)
    sizes[:n_pinned] = 0
    rows = np.bincount(deciding, weights)[deciding]
    return np.minimum(n_parameters * sizes[deciding] / sizes.sum() / rows, 1 / 2)


def _predicted(model: Model, problem: Problem) -> np.ndarray:
    return model.predict_table(problem.sample.table, warn=False).astype(np.float64)


def _limited(model: Model, problem: Problem) -> Model:
    """A scorecard's effects may pile up beyond any amount that was seen, so hold it to those."""
    if not isinstance(model, Scorecard):
        return model
    low, high = rounded_outwards(*problem.usual_amounts, _LIMIT_DIGIT)
    if problem.constraints.pinned.rules:  # their author may know of amounts that the rows lack
        low, high = 0 if low >= 0 else -math.inf, math.inf
    least, most = model.total_range
    return replace(model, limits=(low if least < low else None, high if most > high else None))


def _balanced(model: Model, problem: Problem) -> tuple[Model, np.ndarray]:
    """With means that sum to the true total, which rounding, shrinkage and limits all upset.

    Also returns its predictions. A model of a sample has had its numbers from all the rows.
    """
    sample, goal, predicted = problem.sample, problem.goal, _predicted(model, problem)
    is_mean = model.kind.loss(goal.objective, goal.quantile).has_curvature
    is_pinned_list = problem.constraints.pinned.rules and not isinstance(model, Scorecard)
    if not is_mean or problem.is_sampled or is_pinned_list or sample.y.min() < 0:
        return model, predicted
    weights = problem.table_weights()
    mean = np.average(sample.y.clip(*problem.usual_amounts), weights=weights)
    for _ in range(_MOST_STEPS):
        reached = np.average(predicted, weights=weights)
        if abs(reached - mean) <= TOTAL_TOLERANCE * mean or reached <= 0:
            break
        model = _limited(moved(model, reached, mean), problem)
        predicted = _predicted(model, problem)
    return model, predicted


def moved(model: Model, reached: float, wanted: float) -> Model:
    """To another total: a scorecard by its start, and a list by all its amounts in proportion."""
    model = model.uncounted()
    if not isinstance(model, Scorecard):
        amounts = (amount * wanted / reached for amount in model.numbers)
        return model.with_numbers([rounded(each, each * TOTAL_TOLERANCE) for each in amounts])
    start = model.link.combined(model.start, model.link.error(wanted, reached))
    unit = TOTAL_TOLERANCE * model.link.unit_at(start, wanted)
    return replace(model, start=rounded(start, unit))
