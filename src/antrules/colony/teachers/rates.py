"""The teacher for rates and hazards: a ridge regression of their logarithm, then boosted trees."""

from functools import partial

import numpy as np

from antrules.binning.coarse import CoarseCases
from antrules.colony import tuning
from antrules.colony.teachers.boosting import boost
from antrules.colony.teachers.ridge import linear_inputs
from antrules.colony.teachers.soft_labels import SoftLabels
from antrules.colony.teachers.synthetic import n_wanted, with_synthetic
from antrules.colony.teachers.trends import score_nats
from antrules.compiled.job import Job
from antrules.stats.losses import Loss, SquaredError

_NEWTON_STEPS = 3
_BLOCK_ROWS = 4096  # whose inputs stay in the processor's cache
_RIDGE = 10.0  # the prior precision is this * sqrt(inputs)
_CHANCE_NATS = 2.5  # that the regression must gain on rows that it has not seen
_TOLERANCE, _MOST_TOLERANCE = 0.1, 20  # of its gain, that an exact list may lack; in nats
_BOOSTED_EVENTS = 1000  # from which trees add to it
_LEAST_NATS = 2.0  # that trees must gain, of which chance gives about one
_MOST_CHANGE = 2.0  # of a total, by trees


class RateTeacher:
    """Its predictions are the totals of the `loss`."""

    error = 1.0  # no model tells when an event will come

    def __init__(self, rows: CoarseCases, loss: Loss, detail: float, job: Job) -> None:
        bins, n_real = with_synthetic(rows, n_wanted(rows, 2, detail), job), len(rows.classes)
        self.loss, start = loss, np.zeros(n_real)
        residuals, curvature, _ = loss.in_nats(start)
        totals, unseen = _ridge_totals(linear_inputs(rows, bins), loss, job)
        self.dispersion = loss.dispersion(unseen)
        # A score test of the predictions that each row had no part in.
        nats = score_nats((unseen - np.average(unseen, weights=curvature)) * residuals)
        self.is_informed = nats > _CHANCE_NATS
        self.log_loss = no_rule = self._log_loss(start)
        gain = no_rule - self._log_loss(unseen)
        if curvature.sum() >= _BOOSTED_EVENTS:
            change, further_gain = self._boosted(rows, bins, totals[:n_real], job)
            totals, gain = totals + change, gain + further_gain
        self.soft_labels = SoftLabels(bins, totals[None].astype(np.float32), np.arange(0), 0)
        if self.is_informed and gain > 0:
            self.log_loss -= gain - min(_TOLERANCE * gain, _MOST_TOLERANCE)

    def _boosted(
        self, rows: CoarseCases, bins: np.ndarray, totals: np.ndarray, job: Job
    ) -> tuple[np.ndarray | float, float]:
        """What trees add, as far as the rows that they did not see bear it out; and its nats."""
        residuals, curvature, _ = self.loss.in_nats(totals)
        # One curvature for all rows, as an early event would have a boundless Newton step.
        steps = residuals / rows.weights
        spread = np.sqrt(np.average(np.square(steps), weights=rows.weights)) or 1
        targets = (steps / spread).astype(np.float32)[None]
        (found,), held = boost(rows, bins, targets, np.zeros(1), SquaredError(), job)
        found = found - np.average(found[held], weights=curvature[held])
        slope, information = residuals[held] @ found[held], curvature[held] @ found[held] ** 2
        nats = max(slope, 0) ** 2 / (2 * information + 1e-30)
        if nats < _LEAST_NATS:
            return 0.0, 0.0
        self.is_informed |= nats > tuning.CHANCE_NATS
        change = found * (slope / information * (1 - 1 / nats))
        return change.clip(-_MOST_CHANGE, _MOST_CHANGE), (nats - 1) * len(totals) / len(held)

    def log_loss_of(self, deciding: np.ndarray) -> float:
        totals = np.zeros(len(deciding))
        for _ in range(_NEWTON_STEPS):
            parts = self.loss.in_nats(totals)[:2]
            residuals, curvature = (np.bincount(deciding, part) for part in parts)
            totals += np.log((residuals + curvature + 0.1) / (curvature + 0.1))[deciding]
        return self._log_loss(totals)

    def _log_loss(self, totals: np.ndarray) -> float:
        return max(self.loss.value(totals) / self.dispersion, 0.0)


def _ridge_totals(inputs: np.ndarray, loss: Loss, job: Job) -> tuple[np.ndarray, np.ndarray]:
    """For all the rows; and about what each real row would get from a fit without it."""
    n_real = len(loss.targets)
    inputs = np.vstack([inputs, np.ones((1, inputs.shape[1]), np.float32)])
    real, totals = inputs[:, :n_real], np.zeros(n_real)
    blocks = [slice(start, start + _BLOCK_ROWS) for start in range(0, n_real, _BLOCK_ROWS)]
    prior = np.append(np.full(len(inputs) - 1, _RIDGE * len(inputs) ** 0.5), 1e-6)
    coefficients = np.zeros(len(inputs))

    def gram(roots: np.ndarray, rows: slice) -> np.ndarray:
        scaled = real[:, rows] * roots[rows]
        return scaled @ scaled.T

    def variances_of(rows: slice) -> np.ndarray:
        return np.einsum("ij,ij->j", inverse.astype(np.float32) @ real[:, rows], real[:, rows])

    for _ in range(_NEWTON_STEPS):
        residuals, curvature, _ = loss.in_nats(totals)
        grams = job.map(partial(gram, np.sqrt(curvature, dtype=np.float32)), blocks)
        inverse = np.linalg.inv(sum(grams, np.diag(prior)))
        step = inverse @ (real @ residuals.astype(np.float32) - prior * coefficients)
        change = step.astype(np.float32) @ real
        share = loss.safe_share(totals, change)
        coefficients, totals = coefficients + share * step, totals + share * change
    residuals, curvature, _ = loss.in_nats(totals)
    variances = np.concatenate(job.map(variances_of, blocks))
    unseen = totals - variances * residuals / np.maximum(1 - variances * curvature, 0.1)
    return coefficients.astype(np.float32) @ inputs, unseen
