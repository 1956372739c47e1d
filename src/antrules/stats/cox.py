"""Cox's regression on a few columns, for its intervals and its test of proportional hazards."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from antrules.stats.hazards import RiskSets
from antrules.stats.regression import Regression, gram, newton_fit
from antrules.stats.survival import LifeTable

_LONGEST_STEP = 4.0  # in log hazards
_NO_VARIANCE = 1e-8  # of a score's own, once what the coefficients take is gone


@dataclass(frozen=True, eq=False)
class Cox:
    """Ties are Breslow's. `squares` are the weights if they count cases, and else their squares."""

    design: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    squares: np.ndarray

    @classmethod
    def of(
        cls, design: np.ndarray, y: np.ndarray, weights: np.ndarray, squares: np.ndarray
    ) -> Self:
        rows = weights > 0
        design = design[rows]
        return cls(design - design.mean(axis=0), y[rows], weights[rows], squares[rows])

    @cached_property
    def regression(self) -> Regression:
        """With sampling weights, the errors are Lin and Wei's sandwich."""
        coefficients, inverse, is_settled = self._solved
        if self._is_sample:
            inverse = inverse @ gram(self._residuals(coefficients), self.squares) @ inverse
        start = self._information(np.zeros_like(coefficients))
        return Regression.of(coefficients, inverse, is_settled, start)

    def drift_statistics(self) -> np.ndarray:
        """For each column, the score test of an effect that drifts: χ² on one degree of freedom.

        It is Grambsch and Therneau's, with time measured by Kaplan and Meier's risk before it.
        """
        coefficients, inverse, _ = self._solved
        times = np.unique(self.y["time"][self.y["event"]])
        clock = LifeTable.of(self.y, self.weights).risk(np.nextafter(times, 0))
        clock -= np.average(clock, weights=self._sets.events)
        across, within = (self._information(coefficients, clock**power) for power in (1, 2))
        residuals = self._residuals(coefficients, clock)
        variances = (within - across @ inverse @ across).diagonal()
        is_known = variances > _NO_VARIANCE * (within.diagonal() + self._sets.events.sum())
        if self._is_sample:
            rest = residuals - self._residuals(coefficients) @ inverse @ across
            variances = self.squares @ rest**2
        return (self.weights @ residuals) ** 2 / np.where(is_known, variances, np.nan)

    @cached_property
    def _solved(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        def derivatives(coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            ratios, steps, _ = self._at_risk(coefficients)
            errors = self.y["event"] - ratios * self._sets.lived(steps)
            return self.design.T @ (self.weights * errors), self._information(coefficients)

        return newton_fit(derivatives, self.design, _LONGEST_STEP)

    @property
    def _is_sample(self) -> bool:
        return not np.array_equal(self.weights, self.squares)

    @cached_property
    def _sets(self) -> RiskSets:
        return RiskSets.of(self.y, self.weights)

    def _at_risk(self, coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each row's hazard ratio; and at each event time, the baseline hazard and the mean row."""
        sets, ratios = self._sets, np.exp(self.design @ coefficients)
        steps, parts = sets.steps(self.weights * ratios), self.design.T * self.weights * ratios
        sums = np.array([*map(sets.at_risk, parts)])
        return ratios, steps, (sums * steps / sets.events).T

    def _information(self, coefficients: np.ndarray, clock: np.ndarray | float = 1) -> np.ndarray:
        """Each event time's part is multiplied by its `clock`."""
        ratios, steps, means = self._at_risk(coefficients)
        expected = self.weights * ratios * self._sets.lived(steps * clock)
        return gram(self.design, expected) - gram(means, self._sets.events * clock)

    def _residuals(self, coefficients: np.ndarray, clock: np.ndarray | float = 1) -> np.ndarray:
        """Each row's part in the score, for each unit of its weight."""
        ratios, steps, means = self._at_risk(coefficients)
        clock, events = np.broadcast_to(clock, steps.shape), self.y["event"]
        lived = self.design * self._sets.lived(steps * clock)[:, None]
        residuals = ratios[:, None] * (self._sets.lived(means * (steps * clock)[:, None]) - lived)
        at = self._sets.last[events] - 1
        residuals[events] += clock[at, None] * (self.design[events] - means[at])
        return residuals
