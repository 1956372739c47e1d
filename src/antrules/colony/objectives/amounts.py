"""Amounts, under one of a few losses."""

from dataclasses import replace

import numpy as np

from antrules.binning.coarse import CoarseCases
from antrules.colony import tuning
from antrules.colony.engine.criteria import Criterion, FixedPenalty, ResidualPenalty
from antrules.colony.objectives import Summary, Utility
from antrules.colony.teachers import Teacher
from antrules.colony.teachers.amounts import AmountTeacher
from antrules.colony.teachers.soft_labels import SoftLabels
from antrules.compiled.job import Job
from antrules.stats.credibility import segment_amounts
from antrules.stats.links import IDENTITY
from antrules.stats.losses import Loss
from antrules.stats.outliers import usual_range
from antrules.stats.units import Units

_FEWEST_TAUGHT = 20  # rows; of fewer, too few could be held out to judge a teacher
_LEAST_RATIO = 0.01  # of a candidate to the mean, as a logarithm would make 0 infinitely bad


class AmountObjective:
    def __init__(
        self,
        rows: CoarseCases,
        amounts: np.ndarray,
        loss: Loss,
        detail: float,
        least_rows: float,
    ) -> None:
        """A rule must decide `least_rows` of the rows."""
        self.rows, self.loss, self.detail, self.amounts = rows, loss, detail, amounts
        self.is_constant = not len(amounts)
        if self.is_constant:
            return
        self.amounts, self.n_rows = amounts.clip(*usual_range(amounts)), float(rows.weights.sum())
        # Amounts that are too few to fill a rule must not choose one either.
        ordered, n_capped = np.sort(self.amounts), min(int(least_rows / 2), tuning.MOST_CAPPED)
        ordered = ordered[n_capped : len(ordered) - n_capped]
        self.is_constant = not len(ordered) or ordered[0] == ordered[-1]
        if self.is_constant:
            return
        # Measured from one of their own, amounts give the same rules whatever is added to them all.
        self._origin = ordered[len(ordered) // 2] if loss.link is IDENTITY else 0.0
        amounts, ordered = self.amounts - self._origin, ordered - self._origin
        limits = ordered[0], ordered[-1]
        self.units = units = Units.of_amounts(amounts, rows.weights, loss.link, limits)
        self.standard = ((amounts.clip(*limits) - units.centre) / units.spread).astype(np.float32)
        self.candidates = self._candidates(ordered)
        self.loadings, self.factors = self._utility()
        self.stake = max(self._loss_to_remove(), 1e-6)
        self.penalty = self.stake * tuning.AMOUNT_PENALTY

    def _candidates(self, ordered: np.ndarray) -> np.ndarray:
        """Half of them go evenly into the tails, and half where the amounts are."""
        shares = np.linspace(0.01, 0.99, tuning.GRADES)
        usual = ordered[(shares * len(ordered)).astype(np.intp)]
        low, high = ordered[len(ordered) // 500], ordered[-1 - len(ordered) // 500]
        low, high = (low, high) if low < high else ordered[[0, -1]]
        if self.loss.has_curvature:  # a mean of counts lies between their values
            usual = np.append(np.convolve(usual, np.full(5, 0.2), "valid"), self.units.centre)
        return np.union1d(np.linspace(low, high, tuning.GRADES), usual)

    def _utility(self) -> tuple[np.ndarray, np.ndarray]:
        """As loadings and factors. A loss that means minimise is linear in the amount."""
        units, weights = self.units, self.rows.weights
        scores = units.scores(self.candidates, _LEAST_RATIO)[:, None]
        if not self.loss.has_curvature:
            losses = self.loss.on(self.standard, weights).by_row(scores.astype(np.float32))
            losses *= -weights
            return np.eye(len(scores)), losses
        # Two amounts fix each candidate's line: the mean, and one standard deviation more.
        two = units.centre + np.array([0, units.spread])
        targets = replace(units, limits=(-np.inf, np.inf)).targets(two)
        loss = self.loss.on(targets, np.ones(2))
        gains = (loss.by_row(np.zeros(1)) - loss.by_row(scores)) / (targets[1] - targets[0])
        return np.diff(gains, prepend=0), _linear(self.standard, weights)

    def _loss_to_remove(self) -> float:
        """What the best single candidate loses against each row's own best, by a sample."""
        some = self.factors[:, :: 1 + len(self.amounts) // 4000]
        utility = self.loadings @ some
        lost = utility.max(axis=0).sum() - utility.sum(axis=1).max()
        return float(lost * len(self.amounts) / some.shape[1])

    def teacher(self, job: Job) -> Teacher | None:
        """A mean tells nothing of a quantile."""
        if not self.loss.has_curvature or len(self.amounts) < _FEWEST_TAUGHT:
            return None
        return AmountTeacher(self.rows, self.standard, self.detail, job)

    def observed(self) -> Utility:
        if not self.loss.has_curvature:
            return self._judged_by(self.factors, self._against_noise)
        usual = self.standard.clip(-tuning.OUTLYING, tuning.OUTLYING)
        return self._judged_by(_linear(usual, self.rows.weights), self._against_noise)

    def exact(self, soft: SoftLabels) -> Utility:
        return self._judged_by(self.factors, self._against_noise)

    def distilled(self, soft: SoftLabels) -> Utility:
        n_real, share = len(self.amounts), np.float32(tuning.REAL_AMOUNT_SHARE)
        taught = soft.predictions[0].clip(self.standard.min(), self.standard.max())
        errors = self.standard - taught[:n_real]
        unexplained = min(float(np.square(errors[soft.validation_rows]).mean()), 1)
        limit = tuning.OUTLYING * unexplained**0.5
        factors = _linear(taught, soft.weights(self.rows.weights) * (1 - share))
        usual = taught[:n_real] + errors.clip(-limit, limit)
        factors[:, :n_real] += _linear(usual, share * self.rows.weights)
        noise = tuning.AMOUNT_NOISE_PENALTY * unexplained**2 / self.n_rows * self.stake
        penalty = self.penalty + noise
        luck = 2 * unexplained * self.stake / self.n_rows / penalty
        return replace(self._judged_by(factors, FixedPenalty(penalty / self.detail)), luck=luck)

    @property
    def _against_noise(self) -> ResidualPenalty:
        per_regret = 2 * tuning.NOISE_PENALTY / self.n_rows
        return ResidualPenalty(self.penalty / self.detail, per_regret / self.detail)

    def _judged_by(self, factors: np.ndarray, criterion: Criterion) -> Utility:
        amounts = self._origin + self.candidates[:, None]
        return Utility(self.loadings, factors, criterion, amounts, True)

    def summarise(self, deciding: np.ndarray, n_rules: int, support: np.ndarray) -> Summary:
        """Each rule's amount goes no further, and has no more digits, than its rows bear out."""
        by_rule = np.argsort(deciding.astype(np.uint16), kind="stable")
        sizes = np.bincount(deciding, None, n_rules)
        parts = np.split(by_rule, sizes.cumsum()[:-1])
        moments = [self._moments(rows if len(rows) else by_rule) for rows in parts]
        shrunk = (sizes > 0) & self.loss.has_curvature
        n_rows, best, mean_errors, spreads = np.array(moments).T
        outputs = segment_amounts(n_rows, best, mean_errors, spreads, shrunk)
        return Summary(outputs, np.bincount(deciding, support, n_rules), outputs[:, None, None])

    def _moments(self, rows: np.ndarray) -> tuple[float, float, float, float]:
        """The rows' weight, their best amount, and their mean and standard error around it."""
        amounts, weights = self.amounts[rows], self.rows.weights[rows].astype(np.float64)
        if not (span := np.ptp(amounts)):
            return weights.sum(), amounts[0], 0.0, 0.0
        shares = weights / weights.sum()
        best = self.loss.best_amount(amounts, shares)
        errors = np.abs(amounts - best) / span
        return weights.sum(), best, span * (shares @ errors), span * (shares @ errors**2) ** 0.5


def _linear(amounts: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.stack([weights, weights * amounts])
