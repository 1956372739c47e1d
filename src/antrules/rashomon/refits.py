"""An estimator's own model, and the models that it gives without some columns."""

import math
import warnings
from collections.abc import Callable, Sequence
from contextvars import copy_context
from dataclasses import replace
from typing import Any, TypeVar

from sklearn.base import clone

from antrules import progress
from antrules.compiled.job import Job
from antrules.constraints.candidates import Candidate
from antrules.constraints.problem import Problem
from antrules.errors import AntrulesError, AntrulesWarning
from antrules.estimators.constrained import ConstrainedEstimator
from antrules.estimators.running import run_on_job
from antrules.model.base import Model
from antrules.rashomon.judging import Judge

Names = frozenset[str]
NONE: Names = frozenset()
Item = TypeVar("Item")
Result = TypeVar("Result")


def columns_of(model: Model) -> Names:
    """Those that its predictions depend on. One that only widens its interval does not count."""
    if model.interval is None or not model.interval.widenings:
        return frozenset(model.columns_by_name)
    return frozenset(replace(model, interval=None).columns_by_name)


class Refits:
    """Every model is finished as the estimator's own is, under the same constraints.

    A new model must be asked for within `map`, which gives the `problem` a running job.
    """

    def __init__(
        self, estimator: ConstrainedEstimator, X: Any, y: Any, weights: Any, measure: str | None
    ) -> None:
        self.estimator: ConstrainedEstimator = clone(estimator)
        self.problem, self.candidate = problem, _ = self.estimator._fit(X, y, weights)
        self.best: Model = self.estimator.rules_
        rows = replace(
            problem.sample, weights=problem.table_weights(), is_sample=not problem.is_whole
        )
        self.judge = Judge.of(self.best, rows, measure)
        self.pinned = problem.constraints.pinned_columns
        self._models: dict[Names, Model | None] = {NONE: self.best}

    def map(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """Side by side, on the estimator's threads. Progress is the share of items that is done."""
        self.problem = replace(self.problem, job=Job(self.problem.job.n_threads))
        outside, done = copy_context(), list[Item]()

        def counted(item: Item) -> Result:
            result = work(item)
            done.append(item)
            return result

        with (
            # The first fit has given the warnings that are about the table.
            warnings.catch_warnings(action="ignore", category=AntrulesWarning),
            progress.listening(
                lambda _: outside.run(progress.report, len(done) / (len(items) or 1))
            ),
        ):
            return run_on_job(lambda problem: problem.job.map(counted, items), self.problem)

    def without(self, names: Names) -> Model | None:
        """From a whole new search. None if the constraints cannot be met."""
        if names in self._models:
            return self._models[names]
        model = self.finished(names, lambda problem: self.estimator._search(problem)[0])
        return self._models.setdefault(names, model)

    def cost(self, model: Model | None) -> float:
        return math.inf if model is None else self.judge.cost(model)

    def finished(self, names: Names, search: Callable[[Problem], Candidate]) -> Model | None:
        """Without these columns. It is judged at once, so that its thread does that too."""
        constraints = self.problem.constraints
        constraints = replace(constraints, forbidden=constraints.forbidden | names)
        problem = replace(self.problem, constraints=constraints)
        try:
            model = self.estimator._finished(search(problem), problem)
        except AntrulesError:
            return None
        model = replace(model, goal=self.best.goal, learned_rows=self.best.learned_rows)
        self.judge.figure(model)
        return model
