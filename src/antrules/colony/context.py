"""Laying rows out for the engine, and starting searches on them."""

import math
from dataclasses import dataclass, replace
from random import Random
from threading import Event

import numpy as np

from antrules.binning.bins import CategoryBins, GroupBins
from antrules.binning.coarse import CoarseCases, scattered
from antrules.binning.grouping import MOST_VALUES
from antrules.binning.reordering import reordered
from antrules.caching import cached_property
from antrules.colony import tuning
from antrules.colony.constraints import restrictions
from antrules.colony.engine.batches import BatchEditor
from antrules.colony.engine.deciding import deciding
from antrules.colony.engine.editor import ListEditor
from antrules.colony.engine.problem import Features, Limits, make_features, make_goal
from antrules.colony.engine.search import Search
from antrules.colony.objectives import Utility
from antrules.constraints.problem import Problem

MOST_RULES = 4000


@dataclass(frozen=True)
class ListOptions:
    detail: float
    effort: float
    n_ants: int
    falling: int | None  # the output whose score may only fall down the list
    pheromone: bool
    local_search: bool
    teacher: bool
    trace: bool


@dataclass(frozen=True)
class SearchContext:
    """Rows laid out for searching: the real ones, then any synthetic ones, all shuffled."""

    rows: CoarseCases
    bins: np.ndarray
    support: np.ndarray  # how many training rows each real row stands for
    problem: Problem
    options: ListOptions
    rates: np.ndarray | None = None  # for each row, the share of its class that is searched

    def taught(self, bins: np.ndarray) -> "SearchContext":
        """For a teacher's rows. Having little noise, a part of many does as well as all."""
        if bins.shape[1] == self.bins.shape[1] <= tuning.MOST_TAUGHT:  # it made no rows
            return self
        rates = None
        if bins.shape[1] > tuning.MOST_TAUGHT:
            classes = np.resize(self.rows.classes, bins.shape[1])
            sizes = np.bincount(classes)
            rates = tuning.MOST_TAUGHT / np.count_nonzero(sizes) / np.maximum(sizes, 1)
            rates = np.minimum(rates, 1)[classes]
        return replace(self, bins=bins, rates=rates)

    @cached_property
    def order(self) -> np.ndarray:
        if self.rates is None:
            return scattered(self.bins.shape[1])
        kept = np.flatnonzero(np.diff(self.rates.cumsum().astype(np.intp), prepend=0))
        return kept[scattered(len(kept))]

    @cached_property
    def features(self) -> Features:
        rows, digit_nats = self.rows, math.log(10) * self.rows.excess_digits
        bins = reordered(self.bins, self.order, self.problem.job)
        return make_features(bins, rows.n_bins, rows.has_order, digit_nats)

    def deciding(self, rules: np.ndarray) -> np.ndarray:
        """The index of the rule that decides each row."""
        places = np.empty(len(self.order), np.intp)
        places[self.order] = deciding(self.features, rules)
        return places

    def _priced(self, luck: float) -> Features:
        """A group costs more than a value, and one value of many must beat its rivals' luck."""
        nats = self.features.nats.copy()
        for at, column in enumerate(self.rows.columns):
            if isinstance(column, GroupBins):
                nats[at] *= np.mean([*map(len, column.categories)]) ** tuning.GROUP_GROWTH
            elif isinstance(column, CategoryBins) and column.n_seen > MOST_VALUES:
                nats[at] = max(nats[at], luck * (math.log(column.n_seen) + tuning.RIVAL_NATS))
        return self.features._replace(nats=nats)

    def budget(self, utility: Utility) -> float:
        """Steps of work, which grow more slowly than the table."""
        cells = len(self.order) * (len(self.bins) + tuning.COLUMNS_OF_OVERHEAD)
        work = tuning.WORK * cells**tuning.WORK_GROWTH
        pairs = min(max(utility.scores.shape[1], 2), tuning.MANY_CLASSES) / 2
        return self.options.effort * utility.effort * work * pairs**tuning.CLASS_GROWTH

    def _laid_out(self, factors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The factors and support of the searched rows, which also stand for those left out."""
        order, laid_out = self.order, reordered(factors, self.order, self.problem.job)
        support = np.zeros(self.bins.shape[1], np.float32)
        support[: len(self.support)] = self.support / self._unit
        if self.rates is None:
            return laid_out, support[order]
        rates = self.rates[order].astype(np.float32)
        return np.divide(laid_out, rates, out=laid_out), support[order] / rates

    @cached_property
    def _unit(self) -> float:
        """Of support: a typical row, so that weights of any size fit in single precision."""
        return float(self.support.mean())

    def search(self, utility: Utility, abandoned: Event | None = None) -> Search:
        problem, options, order, job = self.problem, self.options, self.order, self.problem.job
        factors, support = self._laid_out(utility.factors)
        pairs = 1 if utility.is_graded else len(utility.scores) / 2
        sample = tuning.SAMPLE * math.sqrt(len(order) / 2) / pairs**tuning.SAMPLE_GROWTH
        limits = Limits(
            max_rules=min(problem.max_rules, problem.max_conditions, len(self.support), MOST_RULES),
            max_conditions=problem.max_conditions,
            max_rule_length=problem.max_rule_length,
            min_support=float(max(problem.min_support / self._unit, 1e-9) * (1 - 1e-6)),
            sample=max(tuning.LEAST_SAMPLE, int(sample)),
            local_search=options.local_search,
        )
        allowed = restrictions(utility, self.rows.columns, problem.constraints, options.falling)
        goal = make_goal(utility.loadings, factors, utility.is_graded, support, *allowed, job)
        is_large = len(order) + tuning.ROWS_A_COLUMN * len(self.bins) >= tuning.BATCHED_ROWS
        editor = BatchEditor if is_large else ListEditor
        return Search(
            editor(self._priced(utility.luck), goal, limits, job, problem.seed),
            utility.criterion,
            Random(problem.seed),
            options.n_ants,
            options.pheromone,
            abandoned or Event(),
            history=[] if options.trace else None,
        )
