"""The loss of one round: a parabola around the present totals, on a sample of the rows."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from antrules.compiled.jit import as_index, as_int, kernel
from antrules.compiled.job import Job
from antrules.scorecard import tuning
from antrules.scorecard.blocks import in_nats
from antrules.scorecard.factors import Cells
from antrules.scorecard.gram import UNKNOWN, LeastSquares
from antrules.stats.losses import Loss

_GOLDEN_RATIO = (math.sqrt(5) - 1) / 2


class Sample(NamedTuple):
    rows: LeastSquares
    support: np.ndarray  # float32: what each row stands for
    gradient: np.ndarray  # float32, likewise
    ridge: float
    # The rest is about all the rows.
    information: float  # the sum of their curvature
    dispersion: float
    noise: float  # the variance of a gain by luck, as a share of that with the real targets
    spread: float  # the standard deviation of their totals


class Sampler:
    """Draws the rows that say most, and weighs them to stand for all.

    `support` is what each row counts towards `min_support`.
    """

    def __init__(
        self, cells: Cells, support: np.ndarray, n_totals: int, has_surprises: bool, seed: int
    ) -> None:
        self.cells, self.support = cells, support
        self.n_totals, self.has_surprises = n_totals, has_surprises
        # Evenly spread draws on sorted rows give samples that are stratified by the target.
        self.draws = np.random.default_rng(seed).random() + np.arange(len(support)) * _GOLDEN_RATIO
        self.draws -= np.floor(self.draws)

    def sample(
        self,
        loss: Loss,
        real_share: float,
        totals: np.ndarray,
        fixed: np.ndarray,
        n_sampled: float,
        job: Job,
    ) -> Sample:
        gradient, curvature, dispersion = in_nats(loss, totals, job)
        by_row = gradient, curvature, loss.weights, self.support, totals, self.draws
        drawn, out = np.empty(len(totals), np.intp), np.empty((5, len(totals)), np.float32)
        count, information, noise, variance = _draw(*by_row, real_share**2, n_sampled, drawn, out)
        roots, targets, own_support, support, slopes = out[:, :count]
        cells, rows, surprises = self.cells, drawn[:count], UNKNOWN
        if count < len(totals):
            cells, fixed = cells.take(rows), fixed.take(rows, axis=1)
        if self.has_surprises:
            real, weights = gradient.take(rows), loss.weights.take(rows)
            if loss.noise is not None:
                real = real + loss.noise.take(rows) * weights / dispersion
            surprises = (real * real / (curvature.take(rows) * weights)).astype(np.float32)
        # Where the totals prove to vary widely, so may each term's points.
        ridge = tuning.RIDGE / max(1.0, variance / self.n_totals / tuning.USUAL_VARIANCE)
        squares = LeastSquares(cells, fixed, roots, targets, own_support, surprises)
        of_all = information, dispersion, noise, math.sqrt(variance)
        return Sample(squares, support, slopes, ridge, *of_all)


@partial(kernel, fastmath=True)
def _draw(
    gradient: np.ndarray,
    curvature: np.ndarray,
    weights: np.ndarray,
    support: np.ndarray,
    totals: np.ndarray,
    draws: np.ndarray,
    noise: float,
    n_sampled: float,
    drawn: np.ndarray,
    out: np.ndarray,
) -> tuple[int, float, float, float]:
    """Returns the number drawn, the information, the noise with the sample's, and the variance."""
    n_rows, count = len(totals), as_int(0)
    information = appeal = mean = square = added = 0.0
    for row in range(n_rows):
        appeal += math.sqrt(gradient[row] ** 2 + noise * curvature[row] * weights[row])
        gap = totals[row] - totals[0]
        information, mean, square = information + curvature[row], mean + gap, square + gap * gap
    scale, takes_all = (n_sampled / appeal) ** 2, n_sampled >= n_rows
    for row in range(n_rows):
        squared_chance = scale * (gradient[row] ** 2 + noise * curvature[row] * weights[row])
        drawn[as_index(count)] = row
        count += takes_all | (draws[row] ** 2 < squared_chance)
    for at in range(count):
        row = as_index(drawn[at])
        squared_chance = scale * (gradient[row] ** 2 + noise * curvature[row] * weights[row])
        times = 1.0 if takes_all or squared_chance > 1 else 1 / math.sqrt(squared_chance)
        root = math.sqrt(curvature[row] * times)
        out[0, at], out[1, at] = root, totals[row] * root + gradient[row] * times / root
        out[2, at], out[3, at] = support[row], support[row] * times
        out[4, at] = gradient[row] * times
        added += gradient[row] ** 2 * times * (times - 1)
    variance = square / n_rows - (mean / n_rows) ** 2
    return count, information, noise + added / information, variance if variance > 0 else 0.0
