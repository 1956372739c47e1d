"""One fit: train a learner on one split's training rows, and score it on the test rows."""

import math
import time
from copy import deepcopy
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from antrules.errors import AntrulesError
from antrules.estimators.base import RuleEstimator
from antrules.experiments.data import Dataset, take_rows
from antrules.experiments.explanation_size import conditions_read
from antrules.experiments.metrics import measures_of
from antrules.experiments.other_learners import outcomes_for
from antrules.experiments.splits import Split
from antrules.frames.codings import Compound
from antrules.model.base import Model
from antrules.model.goal import Goal
from antrules.model.inspection.challenges import goal_of
from antrules.model.inspection.judges import predictions_of
from antrules.model.kinds.measures import Measures
from antrules.stats.metrics import Scores


@dataclass(frozen=True, eq=False)
class FitTask:
    """A learner to be fitted on one split of one table."""

    estimator: BaseEstimator  # unfitted; a copy of it is fitted
    data: Dataset
    split: Split

    @property
    def measures(self) -> Measures:
        return measures_of(self.data).asked_of(self.estimator)


@dataclass(frozen=True, eq=False)
class FitResult:
    """The scores and size of one fitted model."""

    scores: Scores
    seconds: float  # of `fit` alone
    rules: float = math.nan  # NaN where the learner has no such thing
    conditions: float = math.nan
    conditions_read: float = math.nan  # to follow a test row's prediction, on average
    ants: float = math.nan  # that really ran, if the fit was traced
    goal: Goal = field(default_factory=Goal)  # what the model was asked to serve
    # Only on request: the fitted estimator, and for each test row an index into the data's classes
    # (or an amount) and a probability for each of them.
    model: BaseEstimator = None
    predicted: np.ndarray | None = None
    probabilities: np.ndarray | None = None


def fits_of(estimator: Any, data: Dataset, splits: list[Split]) -> list[FitTask]:
    """One fit for each split. Repeat r adds r to the learner's seed; no seed counts as 0."""
    seeded = {repeat: _seeded(estimator, repeat) for repeat in {split.repeat for split in splits}}
    return [FitTask(seeded[split.repeat], data, split) for split in splits]


def _seeded(estimator: Any, repeat: int) -> Any:
    if isinstance(estimator, Model):
        raise AntrulesError(
            "A study fits a learner anew on each split. To score finished rules on every row, use "
            "rules.check(X, y), or make_report."
        )
    if isinstance(estimator, type) or not hasattr(estimator, "get_params"):
        raise AntrulesError(f"Expected an estimator such as GBAPClassifier(), not {estimator!r}.")
    seeds = {
        name: (int(value or 0) + repeat) % 2**32
        for name, value in estimator.get_params().items()
        if name.split("__")[-1] == "random_state" and isinstance(value, Integral | None)
    }
    return clone(estimator).set_params(**seeds)


def fit_and_score(fit: FitTask, keep: bool = False) -> FitResult:
    data, model = fit.data, deepcopy(fit.estimator)  # several times faster than `clone`
    ours = isinstance(model, RuleEstimator)
    train, test = fit.split.train.astype(np.intp), fit.split.test.astype(np.intp)
    X, y = data.take(train, ours), take_rows(data.y, train)
    weights = None if data.weights is None else data.weights[train]
    if isinstance(data.coding, Compound) and not ours:
        y, weights = outcomes_for(model, data.cases.take(train))
    weighting = {} if weights is None else {_weight_parameter(model): weights}
    start = time.perf_counter()
    model.fit(X, y, **weighting)
    seconds = time.perf_counter() - start

    X = data.tested.take(test, ours)
    cases, measures, read = data.test_cases.take(test), fit.measures, math.nan
    if ours:
        said, goal = predictions_of(model.rules_, X, measures.target), goal_of(model.rules_)
        read = _mean_conditions_read(model, X, cases.weights)
    else:
        said, goal = measures.of_estimator(model, X), Goal()
    ants = getattr(getattr(model, "trace_", None), "n_ants", math.nan)
    result = FitResult(measures.scores(said, cases, goal), seconds, *_size(model), read, ants, goal)
    if not keep:
        return result
    probabilities = None
    if said.confidence is not None and said.is_probability:
        probabilities = said.confidence[said.answer]
    return replace(result, model=model, predicted=said.by_row, probabilities=probabilities)


def baseline_result(fit: FitTask, goal: Goal) -> FitResult:
    training, test = fit.data.cases.take(fit.split.train), fit.data.test_cases.take(fit.split.test)
    scores = fit.measures.baseline(goal, training, test)
    return FitResult(scores, math.nan, 0, 0, 0, goal=goal)


def _mean_conditions_read(model: RuleEstimator, X: Any, weights: np.ndarray | None) -> float:
    if weights is not None and not weights.any():
        return math.nan
    return float(np.average(conditions_read(model, X), weights=weights))


def _size(model: BaseEstimator) -> tuple[float, float]:
    """Rules and conditions; for a decision tree, leaves and splits."""
    if isinstance(model, Pipeline):
        return _size(model[-1])
    if hasattr(model, "best_estimator_"):
        return _size(model.best_estimator_)
    if isinstance(model, RuleEstimator):
        return len(model.rules_), model.rules_.n_conditions
    if hasattr(model, "get_n_leaves"):
        return int(model.get_n_leaves()), int(model.get_n_leaves()) - 1
    return math.nan, math.nan


def _weight_parameter(model: BaseEstimator) -> str:
    if isinstance(model, Pipeline):
        return f"{model.steps[-1][0]}__{_weight_parameter(model[-1])}"
    if not has_fit_parameter(model, "sample_weight") and not hasattr(model, "estimator"):
        raise AntrulesError(f"{type(model).__name__} takes no row weights, but the data has them.")
    return "sample_weight"
