"""Cards that do without some columns of a fitted one, chosen on one Gram matrix."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import compress

import numpy as np

from antrules.compiled.job import Job
from antrules.constraints.problem import Problem
from antrules.model.scorecard import Scorecard
from antrules.scorecard.factors import COLUMN_SHIFT, Product
from antrules.scorecard.fitting import ScorecardFit
from antrules.scorecard.prices import Prices
from antrules.scorecard.sample import Sample
from antrules.scorecard.subsets import choose

_SAMPLE = 3.0  # times the search's usual sample of rows
_NEW_TERMS = 30  # that each proposal adds to the pool
_PARTS = 6  # into which the fitted card's columns are dealt, to seek substitutes for each part
_MOST_DEEPENED = 12  # columns that the card lacks, for which further bins are sought
_ANTS = 1  # for each subset


@dataclass(frozen=True)
class Subset:
    terms: list[Product]
    points: np.ndarray
    columns: frozenset[str]
    loss: float  # in nats, against the targets that the search was given


class Substitutes:
    """For a finished fit with one total. Only `card` passes over the rows."""

    def __init__(self, fit: ScorecardFit, problem: Problem) -> None:
        self.fit, learner = fit, fit.learner
        self.search = search = learner.searches[0].fork()
        search.proposer, search.stream = search.proposer.fork(), search.stream.copy()
        job = problem.job
        sample, prices = learner.parabola(0, learner.n_sampled * _SAMPLE, True, job)
        self.terms = self._pooled_terms(sample, prices, job)
        caps = learner.caps(0, learner.options.room)
        self.pool = search.pool(self.terms, sample, prices, caps, job)
        self.gram, n_fixed = self.pool.gram, self.pool.n_fixed
        self.fitted = np.arange(len(self.gram) - 1) < n_fixed + len(search.chosen)
        self.names = np.array([each.column.name for each in fit.columns.fine.columns], object)
        self.uses = np.zeros((len(self.names), len(self.fitted)), bool)  # columns x terms
        for at, term in enumerate(self.terms, n_fixed):
            self.uses[[factor >> COLUMN_SHIFT for factor in term], at] = True
        self._within: dict[frozenset[str], Subset] = {}
        self.places = {name: at for at, name in enumerate(self.names)}

    def _pooled_terms(self, sample: Sample, prices: Prices, job: Job) -> list[Product]:
        """The card's own come first. Then those that would be added to it, or to a part of it."""
        proposer, chosen = self.search.proposer, self.search.chosen
        proposer.seeks_interactions = False

        def added_to(terms: list[Product]) -> list[Product]:
            return proposer.propose(sample, terms, np.ones(len(terms)), prices, _NEW_TERMS, job)

        used, found = sorted(set(self.search.used_columns())), list(chosen)
        for part in [*(used[first::_PARTS] for first in range(min(_PARTS, len(used)))), used]:
            found += added_to([term for term in chosen if term[0] >> COLUMN_SHIFT not in part])
        firsts: dict[int, Product] = {}
        for term in found:
            firsts.setdefault(term[0] >> COLUMN_SHIFT, term)
        found += added_to([firsts[at] for at in firsts if at not in used][:_MOST_DEEPENED])
        return list(dict.fromkeys([*found, *proposer.blanks(found)]))

    def without(self, names: frozenset[str], surcharges: Mapping[str, float]) -> Subset:
        """Each term pays the `surcharges` of its columns, in nats, beyond its usual price."""
        extra = np.array([surcharges.get(name, 0) for name in self.names]) @ self.uses
        is_closed = self.uses[[self.places[name] for name in names]].any(axis=0)
        least_pivots = np.where(is_closed, np.inf, self.pool.least_pivots)
        chosen = self.fitted & np.isfinite(least_pivots)
        pool = self.pool._replace(least_pivots=least_pivots, penalties=self.pool.penalties + extra)
        choice = choose(pool, chosen, _ANTS, self.search.stream)
        return Subset(
            list(compress(self.terms, chosen[pool.n_fixed :].tolist())),
            choice.points[chosen],
            frozenset(self.names[self.uses[:, chosen].any(axis=1)]),
            choice.loss,
        )

    def within(self, names: frozenset[str]) -> Subset:
        """The best use of these columns, at the usual prices."""
        if names not in self._within:
            self._within[names] = self.without(frozenset(self.places) - names, {})
        return self._within[names]

    def standard_error(self, subset: Subset) -> float:
        """Of the nats that a subset explains, as if they were a squared multiple correlation."""
        level = self.gram[-1, 0] ** 2 / self.gram[0, 0]
        explained = max(-2 * subset.loss - level, 1.0)
        return float(np.sqrt(explained / (1 + explained / len(self.fit.learner.support))))

    def card(self, subset: Subset, problem: Problem) -> Scorecard:
        """With its points fitted to all the rows of the sample. The first fit stays as it is."""
        fit, search = copy.copy(self.fit), self.search.fork()
        search.chosen, search.points = subset.terms, subset.points
        search.finish()
        fit.problem, fit.learner = problem, copy.copy(fit.learner)
        fit.learner.searches, fit.learner.totals = [search], copy.copy(fit.learner.totals)
        fit.learner.totals.values = fit.learner.totals.values.copy()
        return fit.chosen_card()
