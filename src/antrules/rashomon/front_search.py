"""The models that no other beats on both quality and the gap between groups."""

from itertools import cycle
from typing import NamedTuple

import numpy as np

from antrules import progress
from antrules.model.base import Model
from antrules.rashomon.association import association
from antrules.rashomon.gaps import Selector
from antrules.rashomon.refits import NONE, Names, Refits, columns_of

_SEARCHES_A_MODEL = 12
_LEAST_ASSOCIATION = 0.1  # with the groups, of a column that is tried as a proxy
_PROXIES = (1, 2, 3, 4, 6, 9, 14, 20)  # that are given up together, the closest first
_LEAST_STEP = 0.005  # by which a model's gap must be smaller than that of a better one
_COSTS_OF_THE_GAP = (2, 8, 32)  # standard errors that closing all of it is worth, in turn


class Point(NamedTuple):
    cost: float
    gap: float
    given_up: Names
    model: Model


class FrontSearch:
    """Pareto local search over the columns to give up, from those closest to the groups."""

    def __init__(self, refits: Refits, selector: Selector) -> None:
        self.refits, self.selector = refits, selector
        self.points: dict[Names, Point | None] = {}
        self.first = Point(0.0, selector(refits.best).gap, NONE, refits.best)

    def models(self, n: int, most_cost: float) -> list[Model]:
        """The best model, and then ever smaller gaps. The smallest within noise is among them."""
        self._explore(_SEARCHES_A_MODEL * (n - 1))
        front = self._front()
        fairest = [point for point in front if point.cost <= most_cost][-1:]
        while len(front) > n - 1:
            gaps = np.array([self.first.gap, *(point.gap for point in front), -np.inf])
            crowding = gaps[:-2] - gaps[2:]
            is_spared = [point in fairest for point in front]
            del front[min(range(len(front)), key=lambda at: (is_spared[at], crowding[at]))]
        return [self.first.model, *(point.model for point in front)]

    def _explore(self, budget: int) -> None:
        proxies = self._proxies() if budget else []
        self._try([frozenset(proxies[:count]) for count in _PROXIES], budget)
        expanded: set[Names] = set()
        scale = self.refits.judge.noise / max(self.first.gap, _LEAST_STEP)
        for price in cycle(_COSTS_OF_THE_GAP):
            left = [p for p in (self.first, *self._front()) if p.given_up not in expanded]
            if not left or len(self.points) >= budget:
                return
            point = min(left, key=lambda p: (bool(p.given_up), p.cost + price * scale * p.gap))
            expanded.add(point.given_up)
            columns = sorted(columns_of(point.model) - self.refits.pinned)
            self._try([point.given_up | {column} for column in columns], budget)

    def _proxies(self) -> list[str]:
        cases, members = self.selector.cases, self.selector.members
        codes = np.where(members.any(axis=0), members.argmax(axis=0), -1)
        names = {cases.table.names[at] for at in self.refits.problem.usable} - self.refits.pinned
        closeness = {name: association(cases, name, codes) for name in sorted(names)}
        close = [name for name in closeness if closeness[name] >= _LEAST_ASSOCIATION]
        return sorted(close, key=closeness.__getitem__, reverse=True)

    def _try(self, sets: list[Names], budget: int) -> None:
        new = [given_up for given_up in dict.fromkeys(sets) if given_up not in self.points]
        start, end = (min((len(self.points) + more) / (budget or 1), 1) for more in (0, len(new)))
        with progress.stage(start, end):
            self.points.update(zip(new, self.refits.map(self._point, new), strict=True))

    def _point(self, given_up: Names) -> Point | None:
        model = self.refits.without(given_up)
        if model is None or columns_of(model) in (NONE, columns_of(self.first.model)):
            return None
        return Point(self.refits.cost(model), self.selector(model).gap, given_up, model)

    def _front(self) -> list[Point]:
        """From the best quality to the smallest gap, without the first model."""
        front = [self.first]
        for point in sorted(filter(None, self.points.values()), key=lambda point: point[:2]):
            if point.gap <= front[-1].gap - _LEAST_STEP and point.cost < np.inf:
                front.append(point)
        return front[1:]
