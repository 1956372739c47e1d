"""What a regressor's objective means for its kind of target, and that for plain amounts."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.metrics import r2_score

from antrules.constraints.calibration import with_interval
from antrules.constraints.problem import Fit, Problem
from antrules.errors import AntrulesError
from antrules.estimators.base import warn_user
from antrules.model.base import Model
from antrules.model.goal import Goal
from antrules.stats.losses import USUAL_POWER
from antrules.stats.outliers import warn_of_wild_amounts
from antrules.stats.rounding import plain_number

POWERS = {"poisson": 1, "tweedie": USUAL_POWER, "gamma": 2}  # by objective


@dataclass(frozen=True)
class Regression(ABC):
    """The fields are the regressor's parameters."""

    objective: str
    quantile: float | None
    power: float | None

    @abstractmethod
    def goal(self, problem: Problem, suited_objective: Callable[[Problem], str]) -> Goal: ...

    @abstractmethod
    def calibrated(self, model: Model, freedom: float, fit: Fit, problem: Problem) -> Model: ...

    @abstractmethod
    def score(self, goal: Goal, predicted: np.ndarray, y: Any, sample_weight: Any) -> float:
        """At best 1. `y` and the weights are as the user gave them."""

    def _goal_for(self, objective: str, amounts: np.ndarray) -> Goal:
        if self.power or objective == "tweedie":
            return Goal(objective="tweedie", power=plain_number(self.power or USUAL_POWER))
        if objective == "gamma" and amounts.min() <= 0:
            raise AntrulesError(
                f"objective='gamma' needs amounts above zero; the least here is {amounts.min():g}. "
                "Keep only the rows with a claim, or use objective='tweedie'."
            )
        return Goal(objective=objective)


class AmountRegression(Regression):
    def goal(self, problem: Problem, suited_objective: Callable[[Problem], str]) -> Goal:
        objective = self.objective
        if objective == "quantile" or (objective == "auto" and self.quantile):
            return Goal(objective="quantile", quantile=self.quantile or 0.5)
        if self.quantile:
            warn_user(f"quantile has no effect with objective={objective!r}. Give up one.")
        if objective != "absolute_error":  # which, like a quantile, no lone amount can move
            warn_of_wild_amounts(problem.sample.y)
        if objective == "auto" and not self.power:
            objective = suited_objective(problem)
        return self._goal_for(objective, problem.sample.y)

    def calibrated(self, model: Model, freedom: float, fit: Fit, problem: Problem) -> Model:
        return with_interval(model, freedom, fit, problem)

    def score(self, goal: Goal, predicted: np.ndarray, y: Any, sample_weight: Any) -> float:
        return r2_score(y, predicted, sample_weight=sample_weight)
