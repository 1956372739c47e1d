"""The default learner, for classes and for amounts."""

from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, ClassVar

from antrules.colony.at_risk import RateListFitter
from antrules.colony.context import ListOptions
from antrules.colony.fitting import AmountListFitter, ClassListFitter, ListFitter
from antrules.colony.tracing import trace_of
from antrules.constraints.candidates import Candidate
from antrules.constraints.problem import Problem
from antrules.errors import AntrulesError
from antrules.estimators.constrained import (
    ConstrainedClassifier,
    ConstrainedEstimator,
    ConstrainedRegressor,
)
from antrules.estimators.descriptions import described
from antrules.estimators.parameters import Interval, StrOptions
from antrules.model.goal import Goal

_ONE_TURN = ("peak", "valley")


@dataclass(repr=False, eq=False, kw_only=True)
class ColonyEstimator(ConstrainedEstimator):
    falling: bool = False
    n_ants: int = 2
    pheromone: bool = True
    local_search: bool = True
    trace: bool = False

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **{name: ["boolean"] for name in ("falling", "pheromone", "local_search", "trace")},
        "n_ants": [Interval(Integral, 1, None, closed="left")],
    }

    def _fitter(self, problem: Problem, options: ListOptions) -> ListFitter:
        """For numbers. Outcomes of several parts rest on time at risk."""
        fitter = RateListFitter if problem.sample.target.parts else AmountListFitter
        return fitter(problem, options)

    def _check_parameters(self) -> None:
        super()._check_parameters()
        if self.special:
            raise AntrulesError(
                "special is for a scorecard, whose bins can set codes apart. For a list, read the "
                "codes as missing (--missing), or pin a rule for each."
            )
        for name, trend in (self.monotone or {}).items():
            if (trend[-1] if isinstance(trend, tuple | list) and trend else trend) in _ONE_TURN:
                raise AntrulesError(
                    f"A list cannot hold {name!r} to a peak or a valley. Fit a scorecard."
                )

    def _recorded(self, problem: Problem) -> Goal:
        return replace(super()._recorded(problem), falling=bool(self.falling))

    def _search(self, problem: Problem) -> list[Candidate]:
        if self.falling and problem.positive is None and problem.sample.n_classes > 1:
            raise AntrulesError("A falling list needs one class as its event. Name it as positive.")
        options = ListOptions(
            detail=self.detail,
            effort=self.effort,
            n_ants=self.n_ants,
            falling=(problem.positive or 0) if self.falling else None,
            pheromone=bool(self.pheromone),
            local_search=bool(self.local_search),
            teacher=bool(self.teacher),
            trace=bool(self.trace),
        )
        fitter = self._fitter(problem, options)
        candidates = fitter.candidates()
        trace = trace_of(fitter.learned, fitter.rows, problem.sample.target) if self.trace else None
        return [replace(candidate, trace=trace) for candidate in candidates]


@described
@dataclass(repr=False, eq=False, kw_only=True)
class ColonyClassifier(ColonyEstimator, ConstrainedClassifier):
    """A short list of rules, each with its class and its risk. The first that matches decides.

    Ants propose whole lists, local search improves them, and pheromone marks useful columns.

    Parameters
    ----------
    objective : "auto", "accuracy" or "log_loss"
        "auto" gives good labels and, for two classes, bands of risk that rank the rows.
        "accuracy" gives the shortest list of labels, and "log_loss" the best probabilities.
    falling : bool
        Whether the risk of `positive` may only decrease from the top of the list to the bottom.
    n_ants : int
        Ants between updates of the pheromone.

    Examples
    --------
    >>> from antrules import ColonyClassifier
    >>> from antrules.experiments.datasets import tic_tac_toe
    >>> X, y = tic_tac_toe()
    >>> model = ColonyClassifier().fit(X, y)
    >>> len(model.rules_), model.score(X, y)
    (8, 1.0)
    """

    objective: str = "auto"

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "objective": [StrOptions({"auto", "accuracy", "log_loss"})],
    }
    _further_advice = " Or set costs or min_recall. To allow weaker rules, raise detail."

    def _fitter(self, problem: Problem, options: ListOptions) -> ListFitter:
        return ClassListFitter(problem, options)

    @property
    def _ranks_rows(self) -> bool:
        return self.objective != "accuracy"

    def _with_goal(self, problem: Problem) -> Problem:
        problem = super()._with_goal(problem)
        return replace(problem, goal=replace(problem.goal, objective=self.objective))


@described
@dataclass(repr=False, eq=False, kw_only=True)
class ColonyRegressor(ColonyEstimator, ConstrainedRegressor):
    """A short list of segments, each with its amount. The first that matches decides.

    Parameters
    ----------
    objective : str
        "auto", "squared_error", "absolute_error", "quantile", "poisson", "gamma" or "tweedie".
        A segment's amount is the median or a quantile of its rows, or else their mean, drawn
        towards the overall mean as far as they leave it in doubt.
        "poisson" judges errors relative to the amount, which suits counts and skewed prices.
        "gamma" and "tweedie" do so more, for costs that are above zero or often zero. "auto" is
        the first, or the quantile if one is given, or with an exposure "poisson".
    falling : bool
        Whether the amounts may only decrease from the top of the list to the bottom.
    n_ants : int
        Ants between updates of the pheromone.

    Attributes
    ----------
    rules_ : RuleList
        The model, with each segment's rows and spread.

    Examples
    --------
    >>> import numpy as np
    >>> from antrules import ColonyRegressor
    >>> X = np.arange(200).reshape(-1, 1) % 10
    >>> model = ColonyRegressor().fit(X, np.where(X[:, 0] >= 7, 900, 250))
    >>> model.predict([[2], [8]]).tolist()
    [250.0, 900.0]
    """
