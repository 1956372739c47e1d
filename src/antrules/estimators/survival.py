"""The learners of the time to an event."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np

from antrules.constraints.problem import Fit, Problem
from antrules.errors import AntrulesError
from antrules.estimators.base import warn_user
from antrules.estimators.colony import ColonyEstimator
from antrules.estimators.constrained import ConstrainedEstimator
from antrules.estimators.descriptions import described
from antrules.estimators.parameters import Interval
from antrules.estimators.scorecard import ScorecardEstimator
from antrules.frames.cases import Cases
from antrules.frames.codings import SURVIVAL
from antrules.frames.columns import Column, Target
from antrules.frames.outcomes import outcome
from antrules.frames.weights import read_weights
from antrules.model.additive import Scale
from antrules.model.base import Model
from antrules.model.kinds.curves import RiskCurves, checked_times
from antrules.model.scorecard import Scorecard
from antrules.model.text.parsing import parse_scale, parse_terms
from antrules.scorecard.at_risk import SurvivalResponse
from antrules.scorecard.responses import Response
from antrules.stats.concordance import concordance
from antrules.stats.links import IDENTITY


@dataclass(repr=False, eq=False, kw_only=True)
class SurvivalEstimator(ConstrainedEstimator):
    horizon: float | Sequence[float] | None = None

    _parameter_constraints: ClassVar[dict[str, Any]] = {"horizon": [Real, "array-like", None]}
    _described_parameters = """
horizon : float, list of floats or None
    The time or times by which the model states each risk. None is a round time that many reach.
"""
    _coding = SURVIVAL

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, event: Any = None, entry: Any = None
    ) -> Self:
        """Learn `rules_` from each row's time `y`, and whether it ended in the `event`.

        `y` may instead hold both, as in scikit-survival. A row with an `entry` time is at risk
        only after it.
        """
        return super().fit(X, outcome(y, event=event, entry=entry), sample_weight)

    def predict(self, X: Any) -> np.ndarray:
        """Each row's score. The higher it is, the sooner the event tends to come."""
        return super().predict(X)

    def predict_risk(self, X: Any, at: float | Sequence[float] | None = None) -> np.ndarray:
        """Each row's chance of the event by the time or times `at`: by default, the horizons."""
        table = self._table(X)
        return self.rules_.predict_risk(table, at)

    def predict_survival_function(self, X: Any) -> np.ndarray:
        """For each row, as in scikit-survival, a function from times to the chance of no event."""
        table = self._table(X)
        times = self.rules_.curves.times
        risks = self.rules_.predict_risk(table, times)
        return np.array([partial(_survival_by, times, row) for row in risks], object)

    def score(
        self, X: Any, y: Any, sample_weight: Any = None, *, event: Any = None, entry: Any = None
    ) -> float:
        """Harrell's concordance: how often the row whose event came first scores higher."""
        _, outcomes = SURVIVAL.read(outcome(y, event=event, entry=entry))
        weights = read_weights(sample_weight, len(outcomes))
        return float(concordance(outcomes, self.predict(X), weights))

    def _check_parameters(self) -> None:
        super()._check_parameters()
        if not all(isinstance(time, Real) and 0 < time < np.inf for time in self._horizons):
            raise AntrulesError(f"A horizon is a time above zero, not {self.horizon!r}.")

    @property
    def _horizons(self) -> list[float]:
        return [] if self.horizon is None else np.ravel(self.horizon).tolist()

    def _with_goal(self, problem: Problem) -> Problem:
        if self._horizons and max(self._horizons) > (last := problem.sample.y["time"].max()):
            raise AntrulesError(
                f"No row was followed to the horizon {max(self._horizons):g}; the longest time is "
                f"{last:g}. Give a horizon in the unit of the times."
            )
        return problem

    def _calibrated(self, model: Model, freedom: float, fit: Fit, problem: Problem) -> Model:
        if not self._horizons:
            return model
        return model.uncounted().with_horizons(self._horizons)

    def _adopt(self, model: Model, training: Cases) -> None:
        super()._adopt(model, training)
        if not len(model):
            warn_user(
                "The rows support no rule: no column tells the hazards apart beyond chance, so "
                "every row has the same risk."
            )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def _survival_by(times: tuple[float, ...], risks: np.ndarray, at: Any) -> np.ndarray:
    curve = RiskCurves(times, (tuple(risks),))
    return 1 - curve.at(checked_times(at)).reshape(np.shape(at))


@described
@dataclass(repr=False, eq=False, kw_only=True)
class ScorecardSurvival(ScorecardEstimator, SurvivalEstimator):
    """Learn a table of bins whose whole points add up to a hazard, and so to a risk by any time.

    Parameters
    ----------
    points_to_double : int
        This many more points double the hazard. More gives finer and larger points.
    max_points : int or None
        At most this many points for any bin. The scale is made coarser to suit, unless pinned
        points fix it.

    Attributes
    ----------
    rules_ : Scorecard
        The model. Its text is what runs.

    Examples
    --------
    >>> import numpy as np
    >>> from antrules import ScorecardSurvival
    >>> random = np.random.default_rng(0)
    >>> X = random.integers(0, 2, (2000, 2))
    >>> years = random.exponential(10 / 4 ** X[:, 0])
    >>> model = ScorecardSurvival().fit(X, years.clip(max=5), event=years < 5)
    >>> model.predict([[0, 1], [1, 1]]).tolist()
    [0.0, 20.0]
    """

    points_to_double: int = 10  # as hazard ratios lie nearer to 1 than odds ratios do
    max_points: int | None = None

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "points_to_double": [Interval(Integral, 1, 1000, closed="both")],
        "max_points": [Interval(Integral, 1, None, closed="left"), None],
    }

    def _parse_pinned(self, text: str, columns: tuple[Column, ...], target: Target) -> Scorecard:
        terms = parse_terms(text, columns, target, IDENTITY)
        return Scorecard(terms, 1, target, columns, scale=Scale(target.event))

    def _with_goal(self, problem: Problem) -> Problem:
        problem = super()._with_goal(problem)
        max_points = self.max_points and int(self.max_points)
        return replace(problem, goal=replace(problem.goal, max_points=max_points))

    def _response(self, problem: Problem) -> Response:
        target = problem.sample.target
        stated = None if self.pinned is None else parse_scale(str(self.pinned), target)
        return SurvivalResponse(problem, int(self.points_to_double), stated)


@described
@dataclass(repr=False, eq=False, kw_only=True)
class ColonySurvival(ColonyEstimator, SurvivalEstimator):
    """A short list of risk groups, each with its curve of risks. The first match decides.

    Parameters
    ----------
    falling : bool
        Whether the hazards may only decrease from the top of the list to the bottom.
    n_ants : int
        Ants between updates of the pheromone.

    Attributes
    ----------
    rules_ : RuleList
        The model, with each group's hazard ratio against the whole cohort, and its curve.

    Examples
    --------
    >>> import numpy as np
    >>> from antrules import ColonySurvival
    >>> random = np.random.default_rng(0)
    >>> X = random.integers(0, 2, (2000, 2))
    >>> years = random.exponential(10 / 4 ** X[:, 0])
    >>> model = ColonySurvival().fit(X, years.clip(max=5), event=years < 5)
    >>> model.predict_risk([[0, 1], [1, 1]], at=2).round(1).tolist()
    [0.2, 0.5]
    """
