"""The teacher for amounts: boosted trees that predict their mean."""

import numpy as np

from antrules.binning.coarse import Rows
from antrules.colony import tuning
from antrules.colony.teachers.boosting import boost
from antrules.colony.teachers.soft_labels import SoftLabels
from antrules.colony.teachers.synthetic import n_wanted, with_synthetic
from antrules.compiled.job import Job

_EXACT = 1e-4  # the share of the variance below which a model has left no error


class AmountTeacher:
    def __init__(self, rows: Rows, amounts: np.ndarray, detail: float, job: Job) -> None:
        """`amounts` have a mean of 0 and a variance of 1, as its predictions do."""
        bins = with_synthetic(rows, n_wanted(rows, 2, detail), job)
        means, held = boost(rows, bins, amounts[None].astype(np.float32), np.zeros(1), True, job)
        self.rows, self.amounts, self.soft_labels = rows, amounts, SoftLabels(bins, means, held, 0)
        weights = rows.weights[held].astype(np.float64)
        self._weights = weights / weights.sum()
        own, no_rule = self._log_loss(means[0, held]), self._log_loss(np.zeros(len(held)))
        self.error = float(np.exp((own - no_rule) / rows.weights.sum()))  # a ratio of deviations
        # A score test, as for classes.
        terms = (means[0, held] - means[0, held] @ self._weights) * amounts[held] * weights
        nats = max(terms.sum(), 0) ** 2 / (2 * terms @ terms + 1e-30)
        self.is_informed = nats > tuning.CHANCE_NATS
        self.log_loss = no_rule
        if self.is_informed and own < no_rule:
            self.log_loss = own + tuning.TOLERANCE * min(no_rule - own, 150)

    def log_loss_of(self, deciding: np.ndarray) -> float:
        weights, held = self.rows.weights, self.soft_labels.validation_rows
        totals = np.bincount(deciding, weights).clip(1e-30)
        return self._log_loss(
            (np.bincount(deciding, weights * self.amounts) / totals)[deciding[held]]
        )

    def _log_loss(self, predicted: np.ndarray) -> float:
        errors = self.amounts[self.soft_labels.validation_rows] - predicted
        return float(self.rows.weights.sum() / 2 * np.log1p(errors**2 @ self._weights / _EXACT))
