"""What the list and scorecard learners share. Each supplies only its search."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from antrules.compiled.job import WORTH_THREADS, Job
from antrules.constraints.candidates import Candidate
from antrules.constraints.events import usual_event
from antrules.constraints.floors import Limit, goal_with_floors, meeting_floors
from antrules.constraints.objections import objections
from antrules.constraints.payoffs import Costs, payoff_matrix, recorded_costs
from antrules.constraints.problem import Fit, Problem, usual_support
from antrules.constraints.recording import with_constraints
from antrules.constraints.structural import Constraints, pinned_list
from antrules.errors import AntrulesError
from antrules.estimators import LEARNERS
from antrules.estimators.base import (
    RuleClassifier,
    RuleEstimator,
    RuleRegressor,
    seed_of,
    thread_count,
    warn_user,
    with_learned_rows,
)
from antrules.estimators.evidence import as_evidence
from antrules.estimators.finishing import finished
from antrules.estimators.parameters import Interval, StrOptions
from antrules.estimators.rates import RateRegression
from antrules.estimators.regression import POWERS, AmountRegression, Regression
from antrules.estimators.running import run_on_job
from antrules.frames.cases import Cases, ClassWeight
from antrules.frames.codings import AMOUNTS, Coding, coding_given
from antrules.frames.columns import Column, Label, Target
from antrules.frames.dask_frames import DaskPasses, is_dask_frame
from antrules.frames.long_outcomes import outcomes_in_batches
from antrules.frames.outcomes import outcome, outcome_columns
from antrules.model.base import Model
from antrules.model.goal import Goal
from antrules.model.kinds import KINDS
from antrules.partitioned.sample import Sample
from antrules.stats.rounding import plain_number

NO_CAP = 2**31 - 1
_CAPS = ("max_rules", "max_conditions", "max_rule_length")
_REGRESSIONS: dict[str, type[Regression]] = {"amounts": AmountRegression, "rates": RateRegression}


class Solution(NamedTuple):
    """What a fit had before it finished its model, for whoever would find others from there."""

    problem: Problem
    candidate: Candidate


@dataclass(repr=False, eq=False, kw_only=True)
class ConstrainedEstimator(RuleEstimator):
    """A learner supplies its further parameters, as fields, and `_search`."""

    max_rules: int | None = None
    max_conditions: int | None = None
    max_rule_length: int | None = None
    max_columns: int | None = None
    detail: float = 1.0
    effort: float = 1.0
    forbid: Any = ()
    negations: bool = True
    min_support: float | None = None
    monotone: dict[Any, Any] | None = None
    bins: dict[Any, Any] | None = None
    special: dict[Any, Any] | None = None
    pinned: Model | str | None = None
    teacher: bool = True
    n_jobs: int | None = None
    random_state: Any = 0

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **{cap: [Interval(Integral, 0, None, closed="left"), None] for cap in _CAPS},
        "max_columns": [Interval(Integral, 1, None, closed="left"), None],
        "forbid": [str, set, "array-like"],
        **{name: [Interval(Real, 1e-3, 1e3, closed="both")] for name in ("detail", "effort")},
        **{name: ["boolean"] for name in ("negations", "teacher")},
        "min_support": [Interval(Real, 0, None, closed="left"), None],
        **{name: [dict, None] for name in ("monotone", "bins", "special")},
        "pinned": [Model, str, None],
    }

    def _search(self, problem: Problem) -> Sequence[Candidate]:
        """Best first. A fit may also call this on several folds at once, so it sets nothing."""
        raise NotImplementedError

    def _parse_pinned(self, text: str, columns: tuple[Column, ...], target: Target) -> Model:
        return pinned_list(text, columns, target)

    def _event(self, sample: Cases, totals: np.ndarray) -> int | None:
        """The output that a bare direction is about. `totals` are the table's, by class."""
        return 0

    def _with_goal(self, problem: Problem) -> Problem:
        """With what the parameters for this kind of target ask of the model."""
        raise NotImplementedError

    def _calibrated(self, model: Model, freedom: float, fit: Fit, problem: Problem) -> Model:
        """With what this kind of target promises about new rows."""
        raise NotImplementedError

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn `rules_` from a frame or array, its target, and perhaps each row's weight."""
        self._fit(X, y, sample_weight)
        return self

    def _fit(self, X: Any, y: Any, sample_weight: Any) -> Solution:
        self._check_call(y)
        source = DaskPasses if is_dask_frame(X) else outcomes_in_batches
        if passes := source(X, y, sample_weight, self._coding_for(y)):
            drawn = Sample.drawn_from(passes)
            return self._fit_sample(drawn, drawn.cases, drawn.census.rows.total())
        training = self._read(X, y, sample_weight)
        return self._fit_sample(Sample.of(training), training, training.table.n_rows)

    def _fit_partitions(self, drawn: Sample) -> Self:
        self._fit_sample(drawn, drawn.cases, drawn.census.rows.total())
        return self

    def _fit_sample(self, drawn: Sample, in_memory: Cases, n_rows: int) -> Solution:
        self.__dict__.pop("trace_", None)
        problem = self._problem(drawn)
        for objection in objections(problem):
            warn_user(objection)
        candidate, model = run_on_job(self._solved, problem)
        self._adopt(with_learned_rows(model, in_memory, n_rows), in_memory)
        if candidate.trace is not None:
            self.trace_ = candidate.trace
        return Solution(problem, candidate)

    def _problem(self, drawn: Sample) -> Problem:
        """The parameters, checked against the table."""
        drawn.cases.coding.require_events(drawn.cases.y)
        (sample, factors, has_all), rates = as_evidence(drawn.cases), drawn.rates
        is_whole = has_all and bool((rates == 1).all())
        constraints = Constraints.of(
            sample,
            self._event(sample, sample.class_totals() / (rates * factors)),
            forbid=self.forbid,
            negations=self.negations,
            monotone=self.monotone,
            max_columns=self.max_columns,
            bins=self.bins,
            special=self._special(sample),
            pinned=self.pinned,
            parse=self._parse_pinned,
        )
        support = usual_support(sample, rates, factors)
        if self.min_support is not None:
            support = max(float(self.min_support), 1e-3)
        large = sample.table.n_rows * len(sample.table.names) >= WORTH_THREADS // 4
        problem = Problem(
            sample=sample,
            rates=rates * factors,
            is_whole=is_whole,
            # More copies of the sample's rows would add nothing.
            is_sampled=bool(rates.min() < 1) and 2 * sample.table.n_rows > drawn.cases.table.n_rows,
            source=drawn.passes,
            values_of=None if is_whole else drawn.values_of,
            constraints=constraints,
            min_support=support,
            job=Job(thread_count(self.n_jobs) if large else 1),
            seed=seed_of(self.random_state),
            **self._caps(constraints.pinned),
        )
        if self.min_support is not None:  # by default, a pin may be as narrow as its author likes
            _check_pinned_support(problem)
        problem = self._with_goal(problem)
        # The model records only the columns that the user forbade.
        forbidden = constraints.forbidden.union(outcome_columns(drawn.cases))
        constraints = replace(constraints, forbidden=forbidden)
        return replace(problem, goal=self._recorded(problem), constraints=constraints)

    def _solved(self, problem: Problem) -> tuple[Candidate, Model]:
        candidate = self._search(problem)[0]
        return candidate, self._finished(candidate, problem)

    def _finished(self, candidate: Candidate, problem: Problem) -> Model:
        return finished(candidate, self._search, self._calibrated, problem)

    def _special(self, sample: Cases) -> Mapping[Any, Any] | None:
        return self.special

    def _recorded(self, problem: Problem) -> Goal:
        """The goal, with all that `refit` and a report must keep."""
        caps: dict[str, Any] = {
            name: int(cap) for name in _CAPS if (cap := getattr(self, name)) is not None
        }
        return replace(
            with_constraints(problem.goal, problem.constraints),
            min_support=None if self.min_support is None else plain_number(self.min_support),
            detail=None if self.detail == 1 else plain_number(self.detail),
            **caps,
        )

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each column's share in what the model tells apart."""
        check_is_fitted(self)
        shares, importances = np.zeros(self.n_features_in_), self.rules_.importances()
        for column in self.rules_.columns:
            shares[column.position] = importances.get(column.name, 0)
        return shares

    def _caps(self, pinned: Model) -> dict[str, Any]:
        """The room that the pinned rules leave."""
        longest = max((rule.size for rule in pinned.rules), default=0)
        room = {}
        for name, taken in zip(_CAPS, (len(pinned), pinned.n_conditions, longest), strict=True):
            given = getattr(self, name)
            cap = NO_CAP if given is None else min(int(given), NO_CAP)
            if taken > cap:
                raise AntrulesError(f"The pinned rules need {name}={taken}, and it is {cap}.")
            room[name] = cap if cap == NO_CAP or name == "max_rule_length" else cap - taken
        return room


@dataclass(repr=False, eq=False, kw_only=True)
class ConstrainedClassifier(ConstrainedEstimator, RuleClassifier):
    class_weight: ClassWeight = None
    costs: Costs = None
    min_precision: Limit = None
    min_recall: Limit = None
    max_share: Limit = None
    positive: Label | None = None

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **{floor: [dict, None] for floor in ("min_precision", "min_recall", "max_share")},
        "costs": [dict, "array-like", None],
    }

    def _event(self, sample: Cases, totals: np.ndarray) -> int | None:
        label = self._floors(sample).positive
        return usual_event(sample.target, totals) if label is None else sample.class_index(label)

    def _floors(self, sample: Cases) -> Goal:
        """With the class that the user named as the event, if any."""
        goal = goal_with_floors(sample, self.min_precision, self.min_recall, self.max_share)
        if self.positive is None:
            return goal
        named = sample.target.classes[sample.class_index(self.positive)]
        if goal.positive not in (None, named):
            raise AntrulesError(
                f"positive is {self.positive!r}, but the floor is on another class. Give up one."
            )
        return replace(goal, positive=named)

    def _with_goal(self, problem: Problem) -> Problem:
        sample, goal = problem.sample, self._floors(problem.sample)
        totals = sample.class_totals() / problem.rates
        payoffs = payoff_matrix(sample, self.class_weight, self.costs, totals)
        positive = self._event(sample, totals)
        if positive is not None and totals[positive] > totals.min():  # else a model assumes it
            goal = replace(goal, positive=sample.target.classes[positive])
        goal = replace(goal, costs=() if self.costs is None else recorded_costs(sample, self.costs))
        return replace(problem, goal=goal, payoffs=payoffs, positive=positive)

    def _calibrated(self, model: Model, freedom: float, fit: Fit, problem: Problem) -> Model:
        return meeting_floors(model, fit, problem) if problem.ranked else model


@dataclass(repr=False, eq=False, kw_only=True)
class ConstrainedRegressor(ConstrainedEstimator, RuleRegressor):
    objective: str = "auto"
    quantile: float | None = None
    power: float | None = None

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "objective": [StrOptions({"auto", "squared_error", "absolute_error", "quantile", *POWERS})],
        "quantile": [Interval(Real, 0, 1, closed="neither"), None],
        "power": [Interval(Real, 1, 2, closed="neither"), None],
    }

    def fit(self, X: Any, y: Any, sample_weight: Any = None, *, exposure: Any = None) -> Self:
        """Learn `rules_` from a frame or array, its amounts, and perhaps each row's weight.

        With `exposure`, such as the years that each row was insured, `y` is what arose over all
        of it. The model then predicts the rate for one unit.
        """
        return super().fit(X, outcome(y, exposure=exposure), sample_weight)

    def score(self, X: Any, y: Any, sample_weight: Any = None, *, exposure: Any = None) -> float:
        """R², or with an exposure the share of the objective's deviance that is explained."""
        y = outcome(y, exposure=exposure)
        regression, predicted = self._regression(self._coding_for(y)), self.predict(X)
        return regression.score(self.rules_.goal, predicted, y, sample_weight)

    def _coding_for(self, y: Any) -> Coding:
        if (coding := coding_given(y, AMOUNTS)).name not in _REGRESSIONS:
            names = " or ".join(LEARNERS[coding.name][form] for form in ("scorecard", "colony"))
            raise AntrulesError(f"For {KINDS[coding.name].subject}, use {names}.")
        return coding

    def _regression(self, coding: Coding) -> Regression:
        return _REGRESSIONS[coding.name](self.objective, self.quantile, self.power)

    def _check_parameters(self) -> None:
        super()._check_parameters()
        if self.power is not None and (self.objective not in ("auto", "tweedie") or self.quantile):
            raise AntrulesError("power is for objective='tweedie'. Give up one.")

    def _with_goal(self, problem: Problem) -> Problem:
        goal = self._regression(problem.sample.coding).goal(problem, self._suited_objective)
        return replace(problem, goal=goal)

    def _adopt(self, model: Model, training: Cases) -> None:
        super()._adopt(model, training)
        self.objective_ = model.goal.objective

    def _suited_objective(self, problem: Problem) -> str:
        return "squared_error"

    def _calibrated(self, model: Model, freedom: float, fit: Fit, problem: Problem) -> Model:
        return self._regression(problem.sample.coding).calibrated(model, freedom, fit, problem)

    def predict_interval(self, X: Any, level: float | None = None) -> np.ndarray:
        """For each row, a low and a high amount that hold a `level` of new rows: by default 0.9."""
        table = self._table(X)
        return self.rules_.predict_interval(table, level)


def _check_pinned_support(problem: Problem) -> None:
    pinned = problem.constraints.pinned
    if not pinned.rules or problem.min_support <= 1:
        return
    supports = pinned.kind.rows(problem.counted(pinned).counts)[: len(pinned)]
    for number, support in enumerate(supports, 1):
        if support < problem.min_support:
            raise AntrulesError(
                f"Pinned rule {number} applies to {support:g} rows, and min_support is "
                f"{problem.min_support:g}. Give up one."
            )
