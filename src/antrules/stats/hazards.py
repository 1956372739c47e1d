"""Cox's partial likelihood, as a loss of each row's log hazard ratio.

With Breslow's baseline it is the Poisson loss of each row's event, where the exposure is the
baseline hazard that the row lived through. Events at one time share one risk set.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from antrules.stats.losses import MOST_LOG, PoissonDeviance
from antrules.stats.ranks import ranked

LEAST_EXPOSURE = 1e-9  # of a row that left before any event, so that it has some curvature


class RiskSets(NamedTuple):
    """Each row is at risk at the event times from place `first` up to, but without, `last`."""

    first: np.ndarray | None  # None if all rows are at risk from the start
    last: np.ndarray
    events: np.ndarray  # their weight at each of those times

    @classmethod
    def of(cls, y: np.ndarray, weights: np.ndarray) -> "RiskSets":
        (times, places), entry = ranked(y["time"]), y["entry"]
        first = times.searchsorted(entry, "right") * (entry > 0) if entry.any() else None
        return cls._at_events(first, places + 1, len(times), y["event"], weights)

    def take(self, rows: np.ndarray, happened: np.ndarray, weights: np.ndarray) -> "RiskSets":
        """Among some of the rows, which have these events and weights."""
        first = None if self.first is None else self.first[rows]
        return self._at_events(first, self.last[rows], len(self.events), happened, weights)

    @classmethod
    def _at_events(
        cls,
        first: np.ndarray | None,
        last: np.ndarray,
        n_times: int,
        happened: np.ndarray,
        weights: np.ndarray,
    ) -> "RiskSets":
        """From places among some times, of which those without an event are left out."""
        rows = np.flatnonzero(happened)
        has_event = np.zeros(n_times + 1, bool)
        has_event[last[rows]] = True
        places = has_event.cumsum()
        last = places[last]
        events = np.bincount(last[rows] - 1, weights[rows], places[-1])
        return cls(None if first is None else places[first], last, events)

    def at_risk(self, values: np.ndarray) -> np.ndarray:
        """At each time, the sum of the values of the rows that are at risk."""
        size = len(self.events) + 1
        leaving = np.bincount(self.last, values, size)
        if self.first is not None:
            leaving -= np.bincount(self.first, values, size)
        return leaving[:0:-1].cumsum()[::-1]

    def lived(self, by_time: np.ndarray) -> np.ndarray:
        """For each row, the sum over the times at which it was at risk."""
        sums = np.zeros((len(by_time) + 1, *by_time.shape[1:]))
        by_time.cumsum(axis=0, out=sums[1:])
        lived = sums.take(self.last, axis=0)
        return lived if self.first is None else lived - sums.take(self.first, axis=0)

    def steps(self, ratios: np.ndarray) -> np.ndarray:
        """The baseline hazard at each time, for rows with these weighted hazard ratios."""
        at_risk = self.at_risk(ratios)
        return self.events / np.maximum(at_risk, 1e-12 * at_risk.max(initial=1e-280))

    def exposure(self, ratios: np.ndarray) -> np.ndarray:
        """For each row, the sum of those `steps` while it was at risk."""
        return np.maximum(self.lived(self.steps(ratios)), LEAST_EXPOSURE)


class BaselineHeld(PoissonDeviance):
    """For events against a given baseline hazard. They vary just as it says."""

    def dispersion_from(self, squared_residuals: float, curvature: float) -> float:
        return 1.0


@dataclass(frozen=True, kw_only=True)
class PartialLikelihood(BaselineHeld):
    """The baseline follows the totals, so a constant that is added to them changes nothing."""

    risk_sets: RiskSets

    def _ratios(self, totals: np.ndarray) -> np.ndarray:
        return np.exp(totals.clip(-MOST_LOG, MOST_LOG))

    def _values(self, totals: np.ndarray) -> np.ndarray:
        steps = self.risk_sets.steps(self.weights * self._ratios(totals))
        return -self.targets * (totals + np.append(0, np.log(steps))[self.risk_sets.last])

    def _derivatives(self, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        ratios = self._ratios(totals)
        expected = ratios * self.risk_sets.exposure(self.weights * ratios)
        return self.targets - expected, expected

    def start(self) -> float:
        return -np.average(self.offset + np.zeros(len(self.targets)), weights=self.weights)

    def held(self, totals: np.ndarray) -> BaselineHeld:
        exposure = self.risk_sets.exposure(self.weights * self._ratios(totals + self.offset))
        targets = self.targets / exposure
        return BaselineHeld(targets, self.weights, self.offset, noise=self.noise, exposure=exposure)
