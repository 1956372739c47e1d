"""What a learner does with other samples and other sizes. Neither study sees a test row."""

import warnings
from dataclasses import dataclass, field, replace
from typing import Unpack

import numpy as np
from sklearn.base import clone

from antrules.errors import AntrulesError, AntrulesWarning
from antrules.estimators.base import RuleEstimator
from antrules.estimators.recorded import learner_of
from antrules.experiments.copies import keeping_copies_together
from antrules.experiments.curve import can_cap, round_sizes, validated_sizes
from antrules.experiments.data import Dataset
from antrules.experiments.held_out import has_pins
from antrules.experiments.optimism import Figures, Optimism, optimism
from antrules.experiments.recurrence import Recurrence, recurrence, resampled_models
from antrules.experiments.runner import Running
from antrules.model.base import Model
from antrules.model.conditions import Condition
from antrules.progress import stage
from antrules.report.performance import Decisions
from antrules.report.sampling import at_most

MOST_ROWS = 50_000  # the studies take some fifty fits
N_FOLDS = 5
N_SIZES = 7
_BOOTSTRAPPED_CELLS = 4_000_000
_BOOTSTRAP_RANGE = 10, 50


@dataclass(frozen=True)
class SizePoint:
    max_conditions: int
    conditions: float  # means over the folds
    value: float  # of the curve's measure
    spread: float  # the standard deviation between folds

    @property
    def span(self) -> tuple[float, float]:
        return self.value - self.spread, self.value + self.spread

    @property
    def position(self) -> tuple[float, float]:
        return self.conditions, self.value


@dataclass(frozen=True)
class Studies:
    n_rows: int
    resamples: int
    recurrence: dict[Condition, Recurrence]
    curve: tuple[SizePoint, ...]
    measure: str  # of the curve
    failures: dict[str, str]  # why "recurrence", "curve" or "optimism" could not be had
    bootstraps: int = 0
    optimism: dict[str, Optimism] = field(default_factory=dict)  # by measure


def usual_bootstraps(training: Dataset) -> int:
    """Fewer for a larger table, and none for a long one, where optimism is slight."""
    if len(training) > MOST_ROWS:
        return 0
    cells = len(training) * len(training.table.names)
    return int(np.clip(_BOOTSTRAPPED_CELLS // cells, *_BOOTSTRAP_RANGE))


def with_optimism(
    studies: Studies,
    learner: RuleEstimator,
    training: Dataset,
    apparent: Decisions,
    figures: Figures,
    bootstraps: int,
    **running: Unpack[Running],
) -> Studies:
    if not bootstraps:
        return studies
    with warnings.catch_warnings(action="ignore", category=AntrulesWarning):  # of unused models
        try:
            found = optimism(
                learner,
                training,
                apparent.cases,
                apparent.said,
                figures,
                bootstraps,
                **running,
            )
        except AntrulesError as error:
            return replace(studies, failures=studies.failures | {"optimism": str(error)})
    return replace(studies, bootstraps=bootstraps, optimism=found)


def study(
    rules: Model,
    learner: RuleEstimator,
    training: Dataset,
    resamples: int,
    curve: bool,
    **running: Unpack[Running],
) -> Studies:
    if len(training) > MOST_ROWS:
        training = training.subset(at_most(MOST_ROWS, len(training)))
    training = keeping_copies_together(training)
    if has_pins(learner):  # pinned rules always recur, and may have been based on any fold
        learner = clone(learner).set_params(pinned=None)
    found: dict[Condition, Recurrence] = {}
    points: tuple[SizePoint, ...] = ()
    failures, measure = {}, ""
    with warnings.catch_warnings(action="ignore", category=AntrulesWarning):  # of unused models
        try:
            if resamples and rules.n_conditions:
                with stage(0, 0.25):
                    others = resampled_models(learner, training, resamples, **running)
                found = recurrence(rules, others, training.table)
        except AntrulesError as error:
            failures["recurrence"] = str(error)
        try:
            if curve:
                with stage(0.25, 1):
                    measure, points = _size_points(learner, rules, training, **running)
        except AntrulesError as error:
            failures["curve"] = str(error)
    return Studies(len(training), resamples, found, points, measure, failures)


def _size_points(
    learner: RuleEstimator, rules: Model, data: Dataset, **running: Unpack[Running]
) -> tuple[str, tuple[SizePoint, ...]]:
    estimator = learner if can_cap(learner) else learner_of(rules)
    sizes = round_sizes(1, max(20, 2 * rules.n_conditions), N_SIZES)
    found = validated_sizes(estimator, data, sizes, N_FOLDS, **running)
    name = next(iter(found.values())).measure
    return name, tuple(
        SizePoint(
            cap, each.mean("conditions"), each.mean(name), float(np.nan_to_num(each.std(name)))
        )
        for cap, each in found.items()
        if not np.isnan(each.mean(name))
    )
