"""Whether some rows stand out beyond what a search finds by chance."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from antrules.caching import cached_property

_NEWTON_STEPS = 30


@dataclass(frozen=True)
class Outcomes:
    """Values of which higher ones are sought: 1 for an event, or an amount."""

    values: np.ndarray
    weights: np.ndarray
    counts: np.ndarray  # the cases that each row is: its frequency, or 1 under sampling weights

    @classmethod
    def of(cls, values: np.ndarray, weights: np.ndarray) -> Self:
        are_whole = np.array_equal(weights, np.floor(weights))
        return cls(values, weights, weights if are_whole else np.ones(len(values)))

    def take(self, rows: np.ndarray) -> Self:
        """By their positions, which is several times as fast as by a mask."""
        weights = self.weights.take(rows)
        counts = weights if self.counts is self.weights else self.counts.take(rows)
        return type(self)(self.values.take(rows), weights, counts)

    @cached_property
    def mean(self) -> float:
        return float((self.values * self.weights).sum() / self.weights.sum())

    @cached_property
    def total_excess(self) -> np.ndarray:
        """Over the mean, for all of a row's cases."""
        return (self.values - self.mean) * self.weights

    @cached_property
    def _distribution(self) -> tuple[np.ndarray, np.ndarray]:
        """The excesses that one case may have, and the share of the cases with each."""
        excess = self.values - self.mean if self.counts is self.weights else self.total_excess
        if self.counts.max() == 1:  # counting is far faster than finding each row's place
            distinct, cases = np.unique(excess, return_counts=True)
        else:
            distinct, index = np.unique(excess, return_inverse=True)
            cases = np.bincount(index, self.counts)
        return distinct, cases / cases.sum()

    @cached_property
    def variance(self) -> float:
        distinct, shares = self._distribution
        return float((shares * distinct * distinct).sum())

    @property
    def third_moment(self) -> float:
        distinct, shares = self._distribution
        return float((shares * distinct * distinct * distinct).sum())

    def evidence(self, rows: np.ndarray) -> float:
        """Minus the log of the chance that so many random cases have so high a mean.

        Chernoff's bound takes the values as they are, so it holds for rare events and long tails.
        For events it is the binomial log-likelihood ratio.
        """
        n_cases = self.counts.take(rows).sum()
        mean = self.total_excess.take(rows).sum() / n_cases
        distinct, shares = self._distribution
        if mean <= 0 or len(distinct) < 2:
            return 0.0
        gaps, tilt, best = distinct - distinct[-1], 0.0, 0.0
        for _ in range(_NEWTON_STEPS):
            tilted = shares * np.exp(tilt * gaps)
            total = tilted.sum()
            best = max(best, tilt * (mean - distinct[-1]) - np.log(total))
            centre = (tilted * distinct).sum() / total
            variance = (tilted * np.square(distinct - centre)).sum() / total
            if n_cases * (mean - centre) ** 2 <= 1e-3 * variance:
                break
            reach = 1 / (distinct[-1] - centre) + tilt / 2  # a long tail makes Newton overshoot
            tilt += min(max((mean - centre) / variance, -tilt / 2), reach)
        return float(n_cases * best)
