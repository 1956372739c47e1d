"""The teacher for amounts: boosted trees that predict their mean."""

import numpy as np

from antrules.binning.coarse import CoarseCases
from antrules.colony import tuning
from antrules.colony.teachers.boosting import boost
from antrules.colony.teachers.soft_labels import SoftLabels
from antrules.colony.teachers.synthetic import n_wanted, with_synthetic
from antrules.colony.teachers.trends import score_nats
from antrules.compiled.job import Job
from antrules.stats.losses import SquaredError

_EXACT = 1e-4  # the share of the variance below which a model has left no error


class AmountTeacher:
    """Errors are clipped whenever models are compared, or a few outliers would decide."""

    def __init__(self, rows: CoarseCases, amounts: np.ndarray, detail: float, job: Job) -> None:
        """`amounts` have a mean of 0 and a variance of 1, as its predictions do."""
        bins = with_synthetic(rows, n_wanted(rows, 2, detail), job)
        targets = amounts[None].astype(np.float32)
        means, held = boost(rows, bins, targets, np.zeros(1), SquaredError(), job)
        self.rows, self.amounts, self.soft_labels = rows, amounts, SoftLabels(bins, means, held, 0)
        predicted, weights = means[0, held], rows.weights[held].astype(np.float64)
        usual = amounts[held].clip(-tuning.OUTLYING, tuning.OUTLYING)
        terms = _centred(predicted, weights) * _centred(usual, weights) * weights
        self.is_informed = score_nats(terms) > tuning.CHANCE_NATS
        if self.is_informed:
            self._judged = held
            self.error = float(np.average((amounts[held] - predicted) ** 2, weights=weights) ** 0.5)
        else:  # a list need only beat the mean, and all the rows can tell that
            self._judged, self.error = np.arange(len(amounts)), 1.0
        self.log_loss = no_rule = self._log_loss(np.zeros(len(amounts)))
        if self.is_informed and (taught := self._log_loss(means[0])) < no_rule:
            self.log_loss = taught + tuning.TOLERANCE * min(no_rule - taught, 150)

    def log_loss_of(self, deciding: np.ndarray) -> float:
        weights = self.rows.weights
        totals = np.bincount(deciding, weights).clip(1e-30)
        return self._log_loss((np.bincount(deciding, weights * self.amounts) / totals)[deciding])

    def _log_loss(self, predicted: np.ndarray) -> float:
        judged, limit = self._judged, tuning.OUTLYING * self.error
        errors = (self.amounts[judged] - predicted[judged]).clip(-limit, limit)
        weights = self.rows.weights[judged].astype(np.float64)
        variance = _centred(errors, weights) ** 2 @ weights / weights.sum()
        return float(self.rows.weights.sum() / 2 * np.log1p(variance / _EXACT))


def _centred(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return values - values @ weights / weights.sum()
