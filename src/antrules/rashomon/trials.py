"""Trying to do without some columns: by a new search, or for a card on its Gram matrix."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from antrules import progress
from antrules.constraints.candidates import Candidate
from antrules.constraints.problem import Problem
from antrules.model.base import Model
from antrules.rashomon.refits import NONE, Item, Names, Refits, Result, columns_of
from antrules.scorecard.fitting import ScorecardFit
from antrules.scorecard.substitutes import Subset, Substitutes

_ROWS_WORTH_THREADS = 50_000


@dataclass(frozen=True, eq=False)
class Trial:
    given_up: Names
    columns: Names
    cost: float  # against the best model, in standard errors
    model: Callable[[], Model | None]


class Searches:
    """Each trial is a whole search, which takes no surcharges."""

    trials_a_model = 5
    ants_a_wave = 4  # that walk side by side, and so do not see each other's pheromone

    def __init__(self, refits: Refits) -> None:
        self.refits = refits

    def map(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """For work that makes trials."""
        return self.refits.map(work, items)

    def models(self, trials: Sequence[Trial]) -> list[Model | None]:
        return [trial.model() for trial in trials]

    def trial(self, given_up: Names, surcharges: Mapping[str, float]) -> Trial:
        model, noise = self.refits.without(given_up), self.refits.judge.noise
        cost = self.refits.cost(model)
        cost = cost / noise if noise else math.inf if cost > 0 else 0.0
        return Trial(given_up, NONE if model is None else columns_of(model), cost, lambda: model)


class Subsets(Searches):
    """Each trial chooses from one pool of terms, and its cost is an estimate.

    A term pays its columns' `surcharges`, which are in standard errors.
    """

    trials_a_model = 10
    ants_a_wave = 1

    def __init__(self, refits: Refits, fit: ScorecardFit) -> None:
        super().__init__(refits)
        with progress.listening(None):
            (self.substitutes,) = refits.map(lambda fit: Substitutes(fit, refits.problem), [fit])
        first = self.substitutes.without(NONE, {})
        self.least, self.noise = first.loss, self.substitutes.standard_error(first)

    def map(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """A trial takes less time than handing it to a thread would."""
        return [*map(work, items)]

    def models(self, trials: Sequence[Trial]) -> list[Model | None]:
        """Finishing a card of a short table is nearly all Python, which threads would only slow."""
        if self.refits.problem.sample.table.n_rows < _ROWS_WORTH_THREADS:
            return self.refits.map(super().models, [trials])[0]
        return self.refits.map(lambda trial: trial.model(), trials)

    def trial(self, given_up: Names, surcharges: Mapping[str, float]) -> Trial:
        if not given_up and not surcharges:
            return super().trial(given_up, surcharges)
        nats = {name: errors * self.noise for name, errors in surcharges.items()}
        subset = self.substitutes.without(given_up, nats)
        if (
            surcharges
            and (plain := self.substitutes.within(subset.columns)).columns == subset.columns
        ):
            subset = plain
        model = cache(partial(self.refits.finished, given_up, partial(self._candidate, subset)))
        cost = (subset.loss - self.least) / self.noise
        return Trial(given_up, subset.columns | self.refits.pinned, cost, model)

    def _candidate(self, subset: Subset, problem: Problem) -> Candidate:
        return replace(self.refits.candidate, model=self.substitutes.card(subset, problem))


def quickest(refits: Refits) -> Searches:
    fit = refits.candidate.source
    if isinstance(fit, ScorecardFit) and len(fit.learner.searches) == 1:
        # A column of special codes has terms that the pool cannot drop.
        has_codes = bool(refits.problem.constraints.special)
        if fit.learner.searches[0].chosen and not has_codes:
            return Subsets(refits, fit)
    return Searches(refits)
