"""All that a constrained learner's search is given."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import numpy as np

from antrules.caching import cached_property
from antrules.compiled.job import Job
from antrules.constraints.at_risk import AtRisk
from antrules.constraints.structural import Constraints
from antrules.frames.cases import Cases
from antrules.frames.names import name_key
from antrules.frames.passes import InMemory, Passes
from antrules.model.base import NO_GOAL, Model
from antrules.model.goal import Goal
from antrules.model.inspection.cutting import floors_of
from antrules.model.inspection.keeping import usual_min_rows
from antrules.model.matching.known_values import ValuesOf, with_known_values
from antrules.stats.outliers import usual_range

N_FOLDS = 5
T = TypeVar("T")
M = TypeVar("M", bound=Model)
Fit = Callable[["Problem"], Model]


@dataclass(frozen=True)
class Problem:
    sample: Cases  # its weights are frequencies of independent rows
    rates: np.ndarray  # by class: a row stands for its weight divided by this
    is_whole: bool  # whether the sample gives the table's exact counts
    is_sampled: bool  # whether the table holds more evidence than the sample
    source: Passes  # of all the rows
    values_of: ValuesOf | None  # the table's categories, if the sample may lack some
    constraints: Constraints
    max_rules: int  # the caps are what the pinned rules leave
    max_conditions: int
    max_rule_length: int
    min_support: float  # in the table's weights
    job: Job
    seed: int
    goal: Goal = NO_GOAL
    payoffs: np.ndarray | None = None  # [predicted, true]
    positive: int | None = None

    @property
    def passes(self) -> Passes:
        """Over all the rows, on the job's threads."""
        return self.source.shared_out(self.job.map)

    @property
    def ranked(self) -> bool:
        """Whether a floor will choose the cut afterwards."""
        return bool(floors_of(self.goal))

    @cached_property
    def usable(self) -> list[int]:
        """The columns to search, by name, so that their order and case cannot affect the rules."""
        names = sorted(
            (name_key(name), name, at) for at, name in enumerate(self.sample.table.names)
        )
        closed = self.constraints.forbidden | self.constraints.settled_columns
        return [at for _, name, at in names if name not in closed]

    @cached_property
    def at_risk(self) -> AtRisk:
        """Of the sample, if its outcomes have several parts."""
        return AtRisk.of(self.sample, self.rates)

    @property
    def plain_sample(self) -> Cases:
        """With one number for each outcome. Of several parts, it is observed less expected."""
        if not self.sample.target.parts:
            return self.sample
        excess = (self.at_risk.observed - self.at_risk.expected).round(9)
        return replace(self.sample, y=excess, weights=self.at_risk.weights)

    @property
    def usual_amounts(self) -> tuple[float, float]:
        """The least and the greatest of the sample's that are not wild."""
        return self.sample.remembered(_usual_amounts)

    def table_weights(self) -> np.ndarray:
        """How much of the table each row of the sample stands for."""
        return self.sample.row_weights() / self.rates.take(self.sample.strata)

    def completed(self, model: M) -> M:
        """The model, with the categories of all the rows in its header."""
        return model if self.values_of is None else with_known_values(model, self.values_of)

    def count(self, model: Model) -> np.ndarray:
        names = [column.name for column in model.columns]
        return self.passes.total(partial(_count, self.completed(model)), names)

    def counted(self, model: M) -> M:
        return model.with_counts(self.count(model)) if model.counts is None else model

    def folds(self) -> list[np.ndarray]:
        """Masks of the sample's rows, over which each class is spread evenly."""
        strata = self.sample.strata
        order = np.random.default_rng(self.seed).permutation(len(strata))
        folds = np.empty(len(strata), np.intp)
        folds[order[np.argsort(strata[order], kind="stable")]] = np.arange(len(strata)) % N_FOLDS
        return [folds == fold for fold in range(N_FOLDS if len(folds) >= N_FOLDS else 0)]

    def on_folds(self, work: Callable[["Problem"], T], folds: list[np.ndarray]) -> list[T]:
        """The `work` on the problem without each fold, side by side."""
        return self.job.map(lambda held_out: work(self.on(np.flatnonzero(~held_out))), folds)

    def on(self, rows: np.ndarray) -> "Problem":
        """As if the table had only these rows of the sample."""
        sample = self.sample.take(rows)
        table = sample.weighted(self.table_weights()[rows])
        return replace(self, sample=sample, is_whole=True, is_sampled=False, source=InMemory(table))


def usual_support(sample: Cases, rates: np.ndarray, factors: np.ndarray) -> float:
    """The `min_support` of a user who gives none.

    It counts independent rows, so that neither copies nor the weights' unit change it. The sample
    was drawn at `rates`, and `factors` took the table's weights to the sample's.
    """
    totals = sample.class_totals()
    n_classes = int(np.count_nonzero(totals)) if sample.target.classes else 1
    n_rows = usual_min_rows((totals / rates).sum(), n_classes)
    return float(f"{n_rows / factors[totals > 0].max():.9g}")


def _usual_amounts(sample: Cases) -> tuple[float, float]:
    return usual_range(sample.y)


def _count(model: Model, rows: Cases) -> np.ndarray:
    return model.count(rows.table, rows.y, rows.weights)
