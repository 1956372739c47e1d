"""A regressor's objective, calibration and score when the rows have an exposure."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn.metrics import d2_tweedie_score

from antrules.constraints.calibration import TOTAL_TOLERANCE, moved
from antrules.constraints.problem import Fit, Problem
from antrules.errors import AntrulesError
from antrules.estimators.regression import POWERS, Regression
from antrules.frames.cases import Cases
from antrules.frames.codings import RATES
from antrules.frames.weights import read_weights
from antrules.model.base import Model
from antrules.model.goal import Goal
from antrules.model.scorecard import Scorecard


class RateRegression(Regression):
    def goal(self, problem: Problem, suited_objective: Callable[[Problem], str]) -> Goal:
        if self.quantile or self.objective not in ("auto", *POWERS):
            raise AntrulesError(
                "With an exposure, the objective is 'poisson', 'gamma' or 'tweedie', and there is "
                "no quantile."
            )
        y, objective = problem.sample.y, "poisson" if self.objective == "auto" else self.objective
        return self._goal_for(objective, y["amount"][y["exposure"] > 0])

    def calibrated(self, model: Model, freedom: float, fit: Fit, problem: Problem) -> Model:
        """With rates that give the actual amount over all the rows' exposure."""
        if problem.constraints.pinned.rules and not isinstance(model, Scorecard):
            return model
        names = [column.name for column in model.columns]
        expected, actual = problem.passes.total(partial(_expected_and_actual, model), names)
        if abs(expected - actual) <= TOTAL_TOLERANCE * actual:
            return model
        return moved(model, expected, actual)

    def score(self, goal: Goal, predicted: np.ndarray, y: Any, sample_weight: Any) -> float:
        """The share of the objective's deviance that is explained."""
        _, y = RATES.read(y)
        given, kept = read_weights(sample_weight, len(y)), y["exposure"] > 0
        weights = (y["exposure"] * (1 if given is None else given))[kept]
        power = goal.power or POWERS.get(str(goal.objective), 1)
        actual = RATES.rates(y)[kept]
        return d2_tweedie_score(actual, predicted[kept], sample_weight=weights, power=power)


def _expected_and_actual(model: Model, rows: Cases) -> np.ndarray:
    expected = model.predict_table(rows.table, warn=False) * rows.y["exposure"]
    return np.array([expected, rows.y["amount"]]) @ rows.row_weights()
