"""Ants that give up one column after another, led away from the columns of the models found.

A trial is worth its mean Jaccard distance from the other models, less a price for its cost.
"""

import math
from collections import Counter
from collections.abc import Sequence
from functools import partial
from random import Random

import numpy as np

from antrules import progress
from antrules.model.base import Model
from antrules.rashomon.refits import NONE, Names, columns_of
from antrules.rashomon.trials import Searches, Trial

# Costs are in shares of the tolerance.
PRICE = 0.3  # the distance that a cost of 1 must bring
REPULSION = 2.0  # the power of the pheromone in an ant's choice
LEAST_PHEROMONE = 0.1  # the most is 1, on a column that every model has
LEAST_COST = 0.05  # cheaper columns are all about as tempting to give up
SURCHARGE = 0.45  # at most, that a card's term pays for the pheromone on its column
USUAL_STEPS = 4  # of a walk; the last wave has only the ants that the budget leaves room for


def distance(first: Names, second: Names) -> float:
    return len(first ^ second) / max(len(first | second), 1)


class Colony:
    def __init__(self, searches: Searches, tolerance: float) -> None:
        self.searches, self.refits, self.tolerance = searches, searches.refits, tolerance
        self.random = Random(self.refits.problem.seed)
        self.first = searches.trial(NONE, {})
        self.trials = [self.first]
        self.costs: dict[str, float] = {}  # of giving up each of the best model's columns alone
        self.needed = self.refits.pinned

    def models(self, n: int) -> list[Model]:
        """The best model, and up to `n` - 1 others. Each is checked once it is finished."""
        models = {self.first.columns: self.refits.best}
        if n > 1:
            with progress.stage(0, 0.8):
                self._explore(n)
            with progress.stage(0.8, 1):
                self._add_varied(models, n)
                self._add_searched(models, n)
        best, *others = models.values()
        return [best, *sorted(others, key=self.refits.cost)]

    def _explore(self, n: int) -> None:
        """The pheromone is on the columns of the best model and of the latest ants' models."""
        searches, columns = self.searches, sorted(self.first.columns - self.needed)
        budget = 1 + len(columns) + searches.trials_a_model * (n - 1)
        with progress.stage(0, len(columns) / budget):
            alone = searches.map(lambda column: searches.trial(frozenset([column]), {}), columns)
        self.trials += alone
        self.costs = {column: trial.cost for column, trial in zip(columns, alone, strict=True)}
        self.needed |= {column for column, cost in self.costs.items() if cost > self.tolerance}
        latest: list[Trial] = []
        while (n_left := budget - len(self.trials)) > 0:
            progress.report(len(self.trials) / budget)
            found, n_ants = [self.first, *latest], math.ceil(n_left / USUAL_STEPS)
            ants = [Random(self.random.random()) for _ in range(min(n_ants, searches.ants_a_wave))]
            with progress.listening(None):
                ways = searches.map(partial(self._walk, self.pheromone(found)), ants)
            for way in ways:
                self.trials += way
                worthiest = max([self.first, *way], key=partial(self._worth, found))
                latest = [worthiest, *latest][: n - 1]

    def _add_varied(self, models: dict[Names, Model], n: int) -> None:
        by_cost = sorted(self.trials, key=lambda trial: -trial.cost)
        cheapest = {trial.columns: trial for trial in by_cost if trial.cost <= self.tolerance}
        left = [t for t in cheapest.values() if t.columns not in (NONE, self.first.columns)]
        kept = [self.first]
        while more := sorted(self._most_varied(kept, left, n), key=lambda trial: trial.cost):
            for trial, model in zip(more, self.searches.models(more), strict=True):
                left.remove(trial)
                if model is None or not self._is_within_noise(model):
                    # The estimate was too kind, and will be for those that give up more.
                    lost = self.first.columns - trial.columns
                    left = [t for t in left if t.columns & lost or t.cost < trial.cost / 2]
                    break
                if columns_of(model) not in models:
                    kept.append(trial)
                    models[columns_of(model)] = model

    def _add_searched(self, models: dict[Names, Model], n: int) -> None:
        """A pool may lack the bins that a stand-in needs. A whole search finds them."""
        for column in sorted(self.costs, key=self.costs.__getitem__):
            if len(models) < n and all(column in columns for columns in models):
                (model,) = self.refits.map(self.refits.without, [frozenset([column])])
                if model is not None and columns_of(model) and self._is_within_noise(model):
                    models[columns_of(model)] = model

    def _is_within_noise(self, model: Model) -> bool:
        return self.refits.cost(model) <= self.tolerance * self.refits.judge.noise

    def pheromone(self, found: list[Trial]) -> dict[str, float]:
        """For each column, the share of these models that have it."""
        marks = Counter(column for trial in found for column in sorted(trial.columns))
        return {column: count / len(found) for column, count in marks.items()}

    def _walk(self, pheromone: dict[str, float], random: Random) -> list[Trial]:
        """One ant's trials, up to the first whose cost is beyond the tolerance."""
        strength = SURCHARGE * self.tolerance * random.random()
        surcharges = {column: strength * level for column, level in pheromone.items()}
        way = [step := self.searches.trial(NONE, surcharges)]
        while step.cost <= self.tolerance and (columns := sorted(step.columns - self.needed)):
            appeals = [self._appeal(column, pheromone.get(column, 0)) for column in columns]
            (column,) = random.choices(columns, appeals)
            way.append(step := self.searches.trial(step.given_up | {column}, surcharges))
        return way

    def _appeal(self, column: str, pheromone: float) -> float:
        """Of giving a column up: more if many models have it, and less if that is costly."""
        cost = max(self.costs.get(column, 0), 0) / self.tolerance
        return (LEAST_PHEROMONE + pheromone) ** REPULSION / (LEAST_COST + cost)

    def _worth(self, others: Sequence[Trial], trial: Trial) -> float:
        if trial.cost > self.tolerance:
            return -math.inf
        apart = sum([distance(trial.columns, other.columns) for other in others]) / len(others)
        return apart - PRICE * trial.cost / self.tolerance

    def _most_varied(self, kept: list[Trial], left: list[Trial], n: int) -> list[Trial]:
        """Those to add to `kept`: chosen in turn, and then each again in view of all the rest."""
        trials, n_more = [*kept, *left], min(n - len(kept), len(left))
        names = sorted(NONE.union(*(trial.columns for trial in trials)))
        uses = np.array([[name in trial.columns for name in names] for trial in trials], float)
        shared, sizes = uses @ uses.T, uses.sum(axis=1)
        apart = 1 - shared / np.maximum(sizes + sizes[:, None] - shared, 1)
        prices = PRICE / self.tolerance * np.array([trial.cost for trial in trials])
        more: list[int] = []
        for turn in range(3 * n_more):
            more = more[turn >= n_more :]
            others = [*range(len(kept)), *more]
            worths = apart[others].mean(axis=0) - prices
            worths[others] = -np.inf
            more.append(int(worths.argmax()))
        return [trials[at] for at in more]
