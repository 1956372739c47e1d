"""The learners of scorecards, in which every rule that matches adds its points."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, ClassVar

import numpy as np

from antrules.constraints.candidates import Candidate
from antrules.constraints.link_choice import suggested_objective
from antrules.constraints.problem import Problem
from antrules.constraints.scales import check_scale, lenders_scale
from antrules.errors import AntrulesError
from antrules.estimators.constrained import (
    ConstrainedClassifier,
    ConstrainedEstimator,
    ConstrainedRegressor,
)
from antrules.estimators.descriptions import described
from antrules.estimators.parameters import Interval
from antrules.frames.cases import Cases
from antrules.frames.columns import Column, Target
from antrules.frames.names import nearest_name
from antrules.model.scorecard import Scorecard
from antrules.model.text.parsing import parse_scale
from antrules.scorecard.at_risk import RateResponse
from antrules.scorecard.factors import LONGEST_TERM
from antrules.scorecard.fitting import ScorecardFit
from antrules.scorecard.pinned import pinned_amounts, pinned_classes
from antrules.scorecard.responses import AmountResponse, ClassResponse, Response
from antrules.scorecard.search import SearchOptions
from antrules.stats.links import IDENTITY, LOG
from antrules.stats.losses import loss_for

USUAL_DOUBLE = 5


@dataclass(repr=False, eq=False, kw_only=True)
class ScorecardEstimator(ConstrainedEstimator):
    n_ants: int = 4

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "n_ants": [Interval(Integral, 0, None, closed="left")],
        "pinned": [Scorecard, str, None],
    }
    _described_parameters = """
n_ants : int
    The ants of each round. With 0, only local search chooses the rules.
"""
    _is_list = False

    def _response(self, problem: Problem) -> Response:
        raise NotImplementedError

    def _search(self, problem: Problem) -> list[Candidate]:
        options = SearchOptions(
            room=(problem.max_rules, problem.max_conditions),
            max_rule_length=min(problem.max_rule_length, LONGEST_TERM),
            min_support=problem.min_support,
            detail=float(self.detail),
            effort=float(self.effort),
            teacher=bool(self.teacher),
            n_ants=int(self.n_ants),
            seed=problem.seed,
            max_columns=problem.constraints.max_columns,
            open_columns=tuple(sorted(problem.constraints.pinned_columns)),
            lone_columns=tuple(problem.constraints.special),
        )
        response = self._response(problem)
        fit = ScorecardFit(problem, response, options)
        return [Candidate(fit.card(), laid_out=response.tabling, source=fit)]

    def _special(self, sample: Cases) -> dict[Any, Any]:
        """With the codes that a file's reader gave to words among numbers."""
        table, special = sample.table, dict(self.special or {})
        named = {nearest_name(str(name), table.names): name for name in special}
        for position, name in enumerate(table.names):
            if codes := table.cells(position, slice(0)).notation.special:
                name = named.get(name, name)
                special[name] = [*np.ravel(special.get(name, ())), *codes]
        return special


@described
@dataclass(repr=False, eq=False, kw_only=True)
class ScorecardClassifier(ScorecardEstimator, ConstrainedClassifier):
    """Learn a table of bins whose whole points add up to the odds of a class.

    Parameters
    ----------
    points_to_double : int
        This many more points double the odds. More gives finer and larger points. Pinned points
        are on the printed scale. If their text states one, the card takes it.
    scale : (points, odds, double), (riskiest, safest) or None
        A lender's scale, in place of `points_to_double`: (600, 50, 20) is 600 at odds of 50 to 1
        against the event, and 20 more to double them. Or the range of the total, as (300, 850).
    max_points : int or None
        At most this many points for any bin. The scale is made coarser to suit, unless `scale` or
        pinned points fix it.

    Attributes
    ----------
    rules_ : Scorecard
        The model. Its text is what runs.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from antrules import ScorecardClassifier
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> classifier = ScorecardClassifier(max_conditions=6).fit(X, y)
    >>> classifier.rules_.n_conditions
    6
    >>> classifier.score(X, y) > 0.95
    True
    """

    points_to_double: int = USUAL_DOUBLE
    scale: Sequence[float] | None = None
    max_points: int | None = None

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "points_to_double": [Interval(Integral, 1, 1000, closed="both")],
        "scale": [tuple, list, None],
        "max_points": [Interval(Integral, 1, None, closed="left"), None],
    }

    def _check_parameters(self) -> None:
        super()._check_parameters()
        if self.scale is not None:
            check_scale(self.scale)
            if len(self.scale) == 2 and self.max_points:
                raise AntrulesError("A range and max_points both set the scale. Give up one.")
            if self.points_to_double != USUAL_DOUBLE:
                raise AntrulesError("scale and points_to_double both set the scale. Give up one.")

    def _parse_pinned(self, text: str, columns: tuple[Column, ...], target: Target) -> Scorecard:
        return pinned_classes(text, columns, target)

    def _with_goal(self, problem: Problem) -> Problem:
        problem = super()._with_goal(problem)
        if self.max_points:
            problem = replace(problem, goal=replace(problem.goal, max_points=int(self.max_points)))
        if self.scale is None:
            return problem
        classes = problem.sample.target.classes
        if problem.positive is None or len(classes) != 2:
            raise AntrulesError(f"scale is for two classes, and the target has {len(classes)}.")
        goal = replace(problem.goal, positive=classes[problem.positive])
        if len(self.scale) == 2:
            goal = replace(goal, total_range=(int(self.scale[0]), int(self.scale[1])))
        return replace(problem, goal=goal)

    def _response(self, problem: Problem) -> Response:
        target = problem.sample.target
        stated = None if self.pinned is None else parse_scale(str(self.pinned), target)
        lenders = lenders_scale(self.scale, target.classes[problem.positive == 0])
        if stated and self.scale is not None and stated != lenders:
            raise AntrulesError("The pinned rules state another scale than `scale`. Give up one.")
        return ClassResponse(problem, int(self.points_to_double), stated or lenders)


@described
@dataclass(repr=False, eq=False, kw_only=True)
class ScorecardRegressor(ScorecardEstimator, ConstrainedRegressor):
    """Learn a table of bins and curves that add up to an amount, in the target's units.

    Parameters
    ----------
    objective : str
        "auto", "squared_error", "absolute_error", "quantile", "poisson", "gamma" or "tweedie".
        The card predicts the mean, the median or a quantile. With "poisson" it predicts the mean
        as a product of factors, which suits counts and skewed prices and is never negative.
        "auto" predicts the mean, as a sum or as a product, whichever suits the rows. "gamma" and
        "tweedie" also give factors, for costs that are above zero or often zero. With an
        exposure, "auto" is "poisson".
    linear : bool or None
        Whether a column may be a curve through a few knots, in place of bins. None allows it,
        except in a tariff.

    Attributes
    ----------
    rules_ : Scorecard
        The model. Its text is what runs.

    Examples
    --------
    >>> import numpy as np
    >>> from antrules import ScorecardRegressor
    >>> X = np.random.default_rng(0).integers(0, 10, (500, 2))
    >>> y = 100 + 3 * X[:, 0] + 20 * (X[:, 1] >= 7)
    >>> regressor = ScorecardRegressor().fit(X, y)
    >>> regressor.predict([[2, 0], [2, 8]]).tolist()
    [106.0, 126.0]
    """

    linear: bool | None = None

    _parameter_constraints: ClassVar[dict[str, Any]] = {"linear": ["boolean", None]}

    def _parse_pinned(self, text: str, columns: tuple[Column, ...], target: Target) -> Scorecard:
        link = LOG if re.search(r"(?i)\bmultiply\s+by\b", text) else IDENTITY
        if self.objective != "auto":
            link = loss_for(self.objective).link
        if target.parts or self.power:
            link = LOG
        return pinned_amounts(text, columns, target, link)

    def _suited_objective(self, problem: Problem) -> str:
        if (pinned := problem.constraints.pinned).rules:
            return pinned.link.objective
        return suggested_objective(problem)

    def _response(self, problem: Problem) -> Response:
        goal = problem.goal
        if problem.sample.target.exposure is not None:
            return RateResponse(problem, bool(self.linear))
        loss = loss_for(goal.objective, goal.quantile, power=goal.power)
        return AmountResponse(problem, loss, self.linear is None or self.linear)
