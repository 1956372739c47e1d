"""What a total is fitted to. A search sees only a loss's gradient and curvature."""

import math
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np

from antrules.stats.links import IDENTITY, LOG, Link

MOST_LOG = 25.0  # of odds or of a factor
USUAL_POWER = 1.5  # of Tweedie's loss
_LOPSIDEDNESS = 0.7  # of the pinball loss's curvature: 0 always converges, and 1 does so fastest
_CORNER = 0.3  # the width of the pinball loss's corner, as a part of the mean error in its tail


@dataclass(frozen=True)
class Loss:
    """For one total: that of an amount, or of one class against the others. `on` gives it rows."""

    targets: np.ndarray = field(default_factory=lambda: np.zeros(0))
    weights: np.ndarray = field(default_factory=lambda: np.ones(1))
    offset: np.ndarray | float = 0.0  # the part of the total that is not being fitted
    _: KW_ONLY
    # The part of each row's residual that a teacher takes for noise. Leaving it out of the
    # gradient is the same as mixing the teacher's predictions into the targets.
    noise: np.ndarray | None = None
    # If the targets are rates. It weighs a row as `weights` do, but counts no further cases.
    exposure: np.ndarray | None = None

    link: ClassVar[Link] = IDENTITY  # how the numbers that a scorecard prints combine
    has_curvature: ClassVar[bool] = True  # if not, `derivatives` gives a stand-in for it
    longest_step: ClassVar[float] = np.inf  # over which the curvature can be trusted

    def _values(self, totals: np.ndarray) -> np.ndarray:
        """For each row, 0 if the total is just right."""
        raise NotImplementedError

    def _derivatives(self, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each row: the residual, which is minus the gradient, and the curvature."""
        raise NotImplementedError

    def dispersion_from(self, squared_residuals: float, curvature: float) -> float:
        """How much of the loss is one nat of evidence, from two weighted sums over the rows."""
        return max(squared_residuals / curvature, 1e-9)

    def _sums(self, residuals: np.ndarray, curvature: np.ndarray) -> tuple[float, float]:
        """Those for `dispersion_from`."""
        return self.weights @ np.square(residuals), self.weights @ curvature

    def on(self, targets: np.ndarray, weights: np.ndarray, offset: np.ndarray | float = 0) -> Self:
        return replace(self, targets=targets, weights=weights, offset=offset)

    def best_amount(self, amounts: np.ndarray, shares: np.ndarray) -> float:
        """The one prediction that loses least on these rows, whose `shares` sum to 1."""
        return amounts @ shares

    def start(self) -> float:
        """Where fitting starts, for targets that were standardised around their mean."""
        return 0.0

    def smoothed_for(self, mean_error: float) -> Self:
        """With any corner rounded off, to suit errors of this size."""
        return self

    def smoothed_at(self, totals: np.ndarray) -> Self:
        if self.has_curvature:
            return self
        errors = np.abs(self.targets - self.offset - totals)
        return self.smoothed_for(np.average(errors, weights=self.weights))

    def _with_offset(self, totals: np.ndarray) -> np.ndarray:
        has_offset = isinstance(self.offset, np.ndarray) or self.offset
        return totals + self.offset if has_offset else totals

    def by_row(self, totals: np.ndarray) -> np.ndarray:
        values = self._values(self._with_offset(totals))
        if self.exposure is not None:
            values *= self.exposure
        return values if self.noise is None else values + self.noise * totals

    def derivatives(self, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        residuals, curvature = self._derivatives(self._with_offset(totals))
        if self.exposure is None:
            return residuals, curvature
        return residuals * self.exposure, curvature * self.exposure

    def dispersion(self, totals: np.ndarray) -> float:
        return self.dispersion_from(*self._sums(*self.derivatives(totals)))

    def held(self, totals: np.ndarray) -> "Loss":
        """One in which no row depends on the others, with the same gradient at these totals."""
        return self

    def take(self, rows: np.ndarray | slice) -> Self:
        parts = {name: part[rows] for name, part in vars(self).items() if getattr(part, "ndim", 0)}
        return replace(self, **parts)

    def without_noise(self, noise: np.ndarray) -> Self:
        return replace(self, noise=noise)

    def value(self, totals: np.ndarray) -> float:
        return self.weights @ self.by_row(totals)

    def nats_lost(self, totals: np.ndarray, other: np.ndarray) -> float:
        """By taking the `other` totals instead."""
        return (self.value(other) - self.value(totals)) / self.dispersion(totals)

    def safe_share(self, totals: np.ndarray, change: np.ndarray) -> float:
        largest = max(change.max(), -change.min())
        return self.halved_share(largest, lambda share: self.value(totals + share * change))

    def halved_share(self, largest_change: float, value_at: Callable[[float], float]) -> float:
        """How much of a Newton step to take. Where events are rare, a whole one may overshoot."""
        share, least = 1.0, None
        while share * largest_change > self.longest_step:
            least = value_at(share) if least is None else least
            if (halved := value_at(share / 2)) > least:
                break
            share, least = share / 2, halved
        return share

    def residuals(self, totals: np.ndarray) -> np.ndarray:
        return self.derivatives(totals)[0]

    def _weighed(
        self, totals: np.ndarray, out: Any = None
    ) -> tuple[np.ndarray, np.ndarray, tuple[float, float]]:
        """The weighted rows' minus gradient and curvature, and the dispersion's sums."""
        residuals, curvature = self.derivatives(totals)
        sums = self._sums(residuals, curvature)
        if self.noise is not None:
            residuals -= self.noise
        if out is None:  # in place, unless all rows share one curvature
            out = residuals, curvature if len(curvature) == len(residuals) else None
        gradient = np.multiply(residuals, self.weights, out=out[0])
        return gradient, np.multiply(curvature, self.weights, out=out[1]), sums

    def in_nats(
        self, totals: np.ndarray, blocks: Sequence[slice] = (), mapped: Callable[..., Any] = map
    ) -> tuple[np.ndarray, np.ndarray, float]:
        """Minus the gradient, and the curvature, of the weighted rows; and the dispersion.

        Any `blocks` of the rows are `mapped` one by one.
        """
        if len(blocks) > 1:
            held, both = self.held(totals), np.empty((2, len(totals)))
            parts = mapped(lambda at: held.take(at)._weighed(totals[at], both[:, at])[2], blocks)
            gradient, curvature = both
            dispersion = self.dispersion_from(*map(sum, zip(*parts, strict=True)))
        else:
            gradient, curvature, sums = self._weighed(totals.astype(np.float64, copy=False))
            dispersion = self.dispersion_from(*sums)
        if dispersion != 1:
            gradient *= 1 / dispersion
            curvature *= 1 / dispersion
        return gradient, curvature, dispersion


class LogLoss(Loss):
    longest_step = 2.0

    def _values(self, totals: np.ndarray) -> np.ndarray:
        values = np.copysign(totals, -1)
        np.exp(values, out=values)
        values += 1
        np.log(values, out=values)
        values += np.maximum(totals, 0)
        values -= self.targets * totals
        return values

    def _derivatives(self, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        risks = totals.clip(-MOST_LOG, MOST_LOG)  # then in place: new arrays cost as much as sums
        np.exp(np.negative(risks, out=risks), out=risks)
        risks += 1
        np.reciprocal(risks, out=risks)
        curvature = 1 - risks
        curvature *= risks
        return np.subtract(self.targets, risks, out=risks), curvature

    def dispersion_from(self, squared_residuals: float, curvature: float) -> float:
        return 1.0

    def _sums(self, residuals: np.ndarray, curvature: np.ndarray) -> tuple[float, float]:
        return 1.0, 1.0

    def dispersion(self, totals: np.ndarray) -> float:
        return 1.0


class SquaredError(Loss):
    def _values(self, totals: np.ndarray) -> np.ndarray:
        return np.square(self.targets - totals) / 2

    def _derivatives(self, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.targets - totals, np.ones(1)

    def _sums(self, residuals: np.ndarray, curvature: np.ndarray) -> tuple[float, float]:
        return (self.weights * residuals) @ residuals, self.weights.sum()


class PoissonDeviance(Loss):
    """Totals are the logarithms of means."""

    link = LOG
    longest_step = 1.0

    def _values(self, totals: np.ndarray) -> np.ndarray:
        logs = np.log(np.maximum(self.targets, 1e-300))
        return np.exp(totals.clip(-MOST_LOG, MOST_LOG)) + self.targets * (logs - totals - 1)

    def _derivatives(self, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        means = np.exp(totals.clip(-MOST_LOG, MOST_LOG))
        return self.targets - means, means

    def start(self) -> float:
        factors = np.exp(self.offset + np.zeros(len(self.targets)))
        weights = self.weights if self.exposure is None else self.weights * self.exposure
        return -math.log(np.average(factors, weights=weights))


@dataclass(frozen=True)
class TweedieDeviance(PoissonDeviance):
    """The variance grows as this `power` of the mean. The curvature is its expected value."""

    power: float = USUAL_POWER

    def _values(self, totals: np.ndarray) -> np.ndarray:
        low, high, totals = 1 - self.power, 2 - self.power, totals.clip(-MOST_LOG, MOST_LOG)
        fitted = (np.exp(totals) / high - self.targets / low) * np.exp(low * totals)
        return fitted + self.targets**high / (low * high)

    def _derivatives(self, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        totals = totals.clip(-MOST_LOG, MOST_LOG)
        means, precisions = np.exp(totals), np.exp((1 - self.power) * totals)
        return (self.targets - means) * precisions, means * precisions


@dataclass(frozen=True)
class GammaDeviance(TweedieDeviance):
    """Errors count in proportion to the mean. Targets must be above zero."""

    power: float = 2.0

    def _values(self, totals: np.ndarray) -> np.ndarray:
        ratios = self.targets * np.exp(-totals.clip(-MOST_LOG, MOST_LOG))
        return ratios - np.log(np.maximum(ratios, 1e-300)) - 1


@dataclass(frozen=True)
class PinballLoss(Loss):
    """With its corner rounded off over `width`. The curvature is the slope over the error."""

    quantile: float = 0.5
    width: float = 0.0

    has_curvature = False

    def _values(self, totals: np.ndarray) -> np.ndarray:
        errors = self.targets - totals
        return np.sqrt(np.square(errors) + self.width**2) / 2 + (self.quantile - 0.5) * errors

    def _derivatives(self, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        errors = self.targets - totals
        sizes = np.sqrt(np.square(errors) + self.width**2)
        signs, tilt = errors / sizes, self.quantile - 0.5
        return signs / 2 + tilt, (0.5 + _LOPSIDEDNESS * tilt * signs) / sizes

    def best_amount(self, amounts: np.ndarray, shares: np.ndarray) -> float:
        return float(np.quantile(amounts, self.quantile, weights=shares, method="inverted_cdf"))

    def start(self) -> float:
        return self.best_amount(self.targets - self.offset, self.weights)

    def smoothed_for(self, mean_error: float) -> Self:
        tail = min(self.quantile, 1 - self.quantile)
        return replace(self, width=_CORNER * tail * mean_error + 1e-6)


def loss_for(
    objective: str | None,
    quantile: float | None = None,
    link: Link = IDENTITY,
    power: float | None = None,
) -> Loss:
    """The loss of an objective for amounts. Without one, that whose best is the `link`'s mean."""
    losses = {
        "squared_error": SquaredError(),
        "poisson": PoissonDeviance(),
        "tweedie": TweedieDeviance(power=float(power or USUAL_POWER)),
        "gamma": GammaDeviance(),
        "absolute_error": PinballLoss(),
        "quantile": PinballLoss(quantile=float(quantile or 0.5)),
    }
    return losses.get(objective or "") or next(e for e in losses.values() if e.link is link)
