"""A column of many categories as a few groups of values with like effects.

The values' effects are taken to be normal draws, whose variance is learned from all of them
together (empirical Bayes). One test says whether they differ at all. If so, each effect is shrunk
by its own evidence, and then rounded.
"""

import math
from typing import NamedTuple

import numpy as np

from antrules.compiled.job import Job
from antrules.scorecard import tuning
from antrules.scorecard.blocks import in_nats
from antrules.stats.losses import Loss

_VARIANCES = np.geomspace(1e-3, 10, 30)[:, None]  # that the effects may have
_NEWTON_STEPS = 3


class Effects(NamedTuple):
    """By value."""

    means: np.ndarray
    precisions: np.ndarray  # from the rows alone
    luck: np.ndarray  # how much further the rows alone would put it

    def groups(self, price: float) -> np.ndarray:
        """Each value's group, or 0 if naming it would not gain `price` nats."""
        weights = self.precisions / self.precisions.sum()
        spread = math.sqrt(weights @ np.square(self.means))
        error = math.sqrt(np.count_nonzero(self.precisions) / self.precisions.sum())
        width = max(tuning.GROUP_WIDTH * spread, min(error, 2 * spread))
        groups = np.rint(self.means / width).clip(-tuning.MOST_GROUPS, tuning.MOST_GROUPS)
        return groups.astype(np.int64) * (self.precisions * np.square(self.means) / 2 > price)


def effects_of(codes: np.ndarray, loss: Loss, totals: np.ndarray, job: Job) -> Effects | None:
    """On top of the `totals`, or None if the values do not differ. `codes` numbers each row's."""
    gradient, curvature, _ = in_nats(loss, totals, job)
    gradient -= curvature * (gradient.sum() / curvature.sum())
    sums, precisions = np.bincount(codes, gradient), np.bincount(codes, curvature)
    # Only the agreement between different rows counts, so that one huge amount proves nothing.
    agreement = np.square(sums) - np.bincount(codes, np.square(gradient) / loss.weights)
    evidence = (agreement + precisions) / (precisions + 1 / _VARIANCES)
    evidence = (evidence - np.log1p(precisions * _VARIANCES)).sum(axis=1) / 2
    if evidence.max() < tuning.GROUP_EVIDENCE:
        return None
    variance, means = _VARIANCES[evidence.argmax()], np.zeros(len(sums))
    for _ in range(_NEWTON_STEPS):
        step = (sums - means / variance) / (precisions + 1 / variance)
        means += step.clip(-loss.longest_step, loss.longest_step)
        gradient, curvature, _ = in_nats(loss, totals + means.take(codes), job)
        sums, precisions = np.bincount(codes, gradient), np.bincount(codes, curvature)
    return Effects(means, precisions, sums / np.maximum(precisions, 1e-300))
