"""One measure for all the models, and how much of it is noise."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from antrules.errors import AntrulesError
from antrules.frames.cases import Cases
from antrules.frames.table import Table
from antrules.model.base import Model
from antrules.model.inspection.challenging import estimate_of
from antrules.stats.estimates import Z_95
from antrules.stats.metrics import METRICS, Metric


@dataclass
class Judge:
    best: Model
    cases: Cases
    measure: str
    noise: float = 0.0  # the standard error of the best model's figure
    _figures: dict[int, tuple[Model, float]] = field(default_factory=dict)  # by the model's id

    @classmethod
    def of(cls, best: Model, cases: Cases, measure: str | None) -> Self:
        known = best.kind.measures.names
        if measure is not None and measure not in known:
            raise AntrulesError(f"The measure must be one of {', '.join(known)}, not {measure!r}.")
        cases = replace(cases, target=best.target)
        judge = cls(best, cases, measure or _usual_measure(best, cases))
        judge.noise = judge._estimated(best)
        if measure is not None and np.isnan(judge.noise):
            raise AntrulesError(f"These rows give no standard error for {measure}. Name another.")
        judge.noise = float(np.nan_to_num(judge.noise))
        return judge

    @property
    def metric(self) -> Metric:
        return METRICS[self.measure]

    def figure(self, model: Model) -> float:
        if id(model) not in self._figures:
            self._estimated(model)
        return self._figures[id(model)][1]

    def cost(self, model: Model) -> float:
        """How much worse it is than the best model, in the measure's units."""
        cost = self.metric.sign * (self.figure(self.best) - self.figure(model))
        return np.inf if np.isnan(cost) else cost

    def _estimated(self, model: Model) -> float:
        """Keeps the figure, and returns its standard error."""
        said, event = model.answers(self.cases.table, warn=False), event_of(self.best)
        estimate = estimate_of(self.measure, said, self.cases, self.best.goal, event)
        self._figures[id(model)] = model, estimate.value
        return (estimate.high - estimate.value) / Z_95


def event_of(model: Model) -> int | None:
    return None if model.positive is None else model.target.classes.index(model.positive)


def risks(model: Model, table: Table, classes: np.ndarray | int | None) -> np.ndarray:
    """What can be compared between models: a class's probability, or else the prediction."""
    said = model.answers(table, warn=False)
    if said.confidence is None:
        return said.by_row
    return said.confidence[said.answer, 0 if classes is None else classes]


def _usual_measure(model: Model, cases: Cases) -> str:
    """The one that the learner serves. But accuracy misses most of a change in the risks."""
    served = model.kind.measures.served(model.goal, cases)
    return "roc_auc" if served == "accuracy" != model.goal.objective else served
