"""What rates and survival share: each row has an amount, or an event, against its time at risk."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from antrules.frames.cases import Cases
from antrules.model.goal import Goal
from antrules.stats.hazards import LEAST_EXPOSURE, PartialLikelihood, RiskSets
from antrules.stats.links import LOG
from antrules.stats.losses import Loss, loss_for


@dataclass(frozen=True)
class AtRisk:
    """Rows as a loss sees them. A total is the logarithm of a ratio to the `usual` rate."""

    observed: np.ndarray
    expected: np.ndarray  # at the usual rate
    weights: np.ndarray  # a row with an event counts as in the sample, and the others in proportion
    usual: float
    risk_sets: RiskSets | None = None  # if the usual rate is a curve over time

    @classmethod
    def of(cls, sample: Cases, rates: np.ndarray) -> Self:
        """The sample's strata were drawn at these `rates`."""
        y, weights = sample.y, sample.row_weights() * (rates[1] / rates)[sample.strata]
        if sample.target.event is not None:
            risk_sets = RiskSets.of(y, weights)
            return cls(y["event"] * 1.0, risk_sets.exposure(weights), weights, 1.0, risk_sets)
        usual = float(weights @ y["amount"] / (weights @ y["exposure"]))
        unit = np.average(y["amount"], weights=weights * sample.strata)  # of a typical event
        expected = np.maximum(y["exposure"] * (usual / unit), LEAST_EXPOSURE)
        return cls(y["amount"] / unit, expected, weights, usual)

    def take(self, rows: np.ndarray) -> Self:
        observed, weights = self.observed[rows], self.weights[rows]
        risk_sets = self.risk_sets and self.risk_sets.take(rows, observed, weights)
        return type(self)(observed, self.expected[rows], weights, self.usual, risk_sets)

    def loss(self, goal: Goal, offset: np.ndarray | float = 0.0) -> Loss:
        if self.risk_sets is not None:
            return PartialLikelihood(self.observed, self.weights, offset, risk_sets=self.risk_sets)
        loss = loss_for(goal.objective, link=LOG, power=goal.power)
        ratios = self.observed / self.expected
        return replace(loss.on(ratios, self.weights, offset), exposure=self.expected)

    def dispersion(self, ratios: np.ndarray) -> float:
        """How much more the rows vary around these ratios than counts of events would."""
        if self.risk_sets is not None:
            return 1.0
        fitted = ratios * self.expected
        return self.weights @ np.square(self.observed - fitted) / (self.weights @ fitted or 1)
