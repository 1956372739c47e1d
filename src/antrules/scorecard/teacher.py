"""A smooth additive model, whose predictions tell the search which part of the targets is noise.

Each ordered column gets a straight line in its ranks plus a random walk, and each category an
effect of its own, all fitted by backfitting on histograms. The prior of a column is a mixture: no
effect at all, or normal priors from tight to loose. The mixture's weights are learned from all the
columns together (empirical Bayes).
"""

import math
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from antrules.binning.bins import RangeBins
from antrules.compiled.jit import as_index, kernel
from antrules.compiled.job import Job
from antrules.scorecard import tuning
from antrules.scorecard.blocks import in_nats, safe_share
from antrules.scorecard.columns import Columns

if TYPE_CHECKING:
    from antrules.stats.losses import Loss

_FREE = 1e-4  # the precision of an ordered column's level, which the start makes needless
_COPIES = 4  # of a histogram, so that neighbouring rows in one bin need not wait for each other
_SHARES = np.geomspace(1e-4, 0.99, 30)  # of the columns that may matter


class Shapes(NamedTuple):
    """What the prior knows of each column."""

    n_bins: np.ndarray
    has_order: np.ndarray
    ranks: np.ndarray  # columns x bins, spanning 1; 0 for missing values and categories
    links: np.ndarray  # columns x bins: the precision of a unit walk's step to the next bin

    @classmethod
    def of(cls, columns: Columns, taught: np.ndarray, follows_values: bool = False) -> "Shapes":
        """Of the columns at the places `taught`."""
        counts, n_bins = columns.counts[taught], columns.n_bins[taught]
        known, has_order = counts[:, 1:], columns.has_order[taught, None]
        ranks, links = np.zeros((2, *counts.shape))
        ranks[:, 1:] = (known.cumsum(axis=1) - known / 2) / known.sum(axis=1, keepdims=True) - 0.5
        ranks /= (ranks[np.arange(len(ranks)), n_bins - 1] - ranks[:, 1] + 1e-9)[:, None]
        for at, column in enumerate(taught.tolist() if follows_values else ()):
            if isinstance(meaning := columns.meaning(column), RangeBins) and meaning.n_bins > 3:
                held = slice(1, meaning.n_bins)
                ranks[at, held] = _with_values(ranks[at, held], meaning, counts[at, held])
        links[:, 1:-1] = 1 / np.maximum(np.diff(ranks[:, 1:]), 1e-4)
        links *= has_order & (np.arange(ranks.shape[1]) < n_bins[:, None] - 1)
        return cls(n_bins, has_order[:, 0], ranks * has_order, links)


def _with_values(ranks: np.ndarray, bins: RangeBins, counts: np.ndarray) -> np.ndarray:
    """Halfway from the bins' ranks to their values, with the spread of even ranks.

    An effect often goes on rising along a tail that ranks would squeeze.
    """

    def standard(places: np.ndarray) -> np.ndarray:
        places = places - shares @ places
        return places / np.sqrt(shares @ np.square(places))

    shares, lows, highs = counts / counts.sum(), bins.lows.astype(float), bins.highs.astype(float)
    with np.errstate(all="ignore"):
        values = (lows / 2 + highs / 2).clip(highs[0], lows[-1])  # the end bins may hold outliers
        mixed = standard(standard(ranks) + standard(values)) / math.sqrt(12)
    return mixed if np.isfinite(mixed).all() else ranks


class Lesson(NamedTuple):
    totals: np.ndarray
    relevance: np.ndarray  # by column, the probability that it matters


def teach(
    bins: np.ndarray,
    shapes: Shapes,
    width: float,
    loss: "Loss",
    totals: np.ndarray,
    priors: tuning.Priors,
    job: Job,
) -> Lesson | None:
    """Improve on the `totals` of a model without terms, unless the columns show no signal.

    `width` multiplies every prior variance.
    """
    variances = np.array(priors.variances) * width
    effects, evidence = np.zeros_like(shapes.ranks), np.zeros((len(bins), len(variances)))
    n_bins = effects.shape[1]
    work = np.empty((5 + len(variances), n_bins)), np.empty((n_bins, _COPIES, 2))
    # Were all the columns of a wide table let in at once, they would soak up the noise.
    odds = min(1, tuning.FIRST_COLUMNS / len(bins))
    log_odds = first_odds = np.full(len(variances), math.log(odds / len(variances)))

    def by_chance(gradient: np.ndarray, curvature: np.ndarray) -> Iterator[float]:
        random = np.random.default_rng(0)
        for _ in range(priors.shuffles):
            job.check()
            rows, blank = random.permutation(len(gradient)), np.zeros_like(effects)
            shuffled = gradient[rows], curvature[rows]
            _sweep(bins, shapes, variances, first_odds, *shuffled, blank, evidence, *work)
            yield _weigh_priors(evidence, first_odds)[2]

    explained = 0.0
    for sweep in range(tuning.SWEEPS):
        job.check()
        gradient, curvature, _ = in_nats(loss, totals, job)
        left, before = gradient.copy(), effects.copy()
        _sweep(bins, shapes, variances, log_odds, left, curvature, effects, evidence, *work)
        log_odds, relevance, signal = _weigh_priors(evidence, log_odds)
        if not sweep and signal < priors.least_evidence:
            return None
        # Noise seldom gives a large Bayes factor, as its mean is 1.
        is_slight = not sweep and signal < math.log1p(priors.shuffles)
        if is_slight and any(other >= signal for other in by_chance(gradient, curvature)):
            return None
        taken = np.subtract(gradient, left, out=left)
        change = np.divide(taken, curvature, out=gradient)
        share = safe_share(loss, totals, change, job)
        if share < 1:
            change *= share
            effects = before + share * (effects - before)
        gain, totals = change @ taken, np.add(totals, change, out=change)
        explained += gain
        if gain < tuning.CONVERGED * explained:
            break
    return Lesson(totals, relevance)


def _weigh_priors(
    evidence: np.ndarray, log_odds: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    """New log odds of the priors against no effect, and each column's relevance.

    Also the log Bayes factor of any signal against none. `evidence` is columns x priors.
    """
    best = evidence.max(axis=1, keepdims=True)
    by_prior = np.exp(evidence - best + log_odds) / np.exp(log_odds).sum()
    mixed = by_prior.sum(axis=1)
    factors = mixed * np.exp(best[:, 0].clip(-30, 30))
    likelihoods = np.log1p(_SHARES[:, None] * (factors - 1)).sum(axis=1)
    # A signal is in one column at least.
    possible = likelihoods[_SHARES * len(factors) >= 0.9]
    signal = np.logaddexp.reduce(possible) - math.log(len(possible))
    share = _SHARES[likelihoods.argmax()]
    odds = share / (1 - share) * math.exp(tuning.LENIENCE)
    relevance = 1 - 1 / (1 + odds * factors)
    counts = tuning.MIXTURE_COUNT + (relevance / mixed) @ by_prior
    return np.log(odds * counts / counts.sum()), relevance, float(signal)


@partial(kernel, fastmath=True)
def _sweep(
    bins: np.ndarray,
    shapes: Shapes,
    variances: np.ndarray,
    log_odds: np.ndarray,
    gradient: np.ndarray,
    curvature: np.ndarray,
    effects: np.ndarray,
    evidence: np.ndarray,
    work: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Fit each column in turn to what the others leave. `evidence` gets its log Bayes factors."""
    n_bins, has_order, ranks, links = shapes
    residuals, curvatures, pivots, solved, lined = work[0], work[1], work[2], work[3], work[4]
    for bin in range(len(solved)):
        solved[bin] = 0
    for column in range(len(bins)):
        size, before = n_bins[column], as_index(column - 1 if column else 0)
        for bin in range(size):
            for copy in range(_COPIES):
                sums[bin, copy, 0] = sums[bin, copy, 1] = 0
        for row in range(len(gradient)):  # first take out what the column before has explained
            weight, cell, copy = curvature[row], bins[column, row], row & (_COPIES - 1)
            gradient[row] = left = gradient[row] - weight * solved[bins[before, row]]
            sums[cell, copy, 0] += left
            sums[cell, copy, 1] += weight
        information = level = middle = top = 0.0
        for bin in range(size):
            residual = weight = 0.0
            for copy in range(_COPIES):
                residual, weight = residual + sums[bin, copy, 0], weight + sums[bin, copy, 1]
            residuals[bin], curvatures[bin] = residual + weight * effects[column, bin], weight
            information, level = information + weight, level + residuals[bin]
            middle += weight * ranks[column, bin]
        level, middle = level / information, middle / information
        for prior in range(len(variances)):
            of_slope, of_walk, of_category = (
                variances[prior, 0],
                variances[prior, 1],
                variances[prior, 2],
            )
            # Eliminate the effects' tridiagonal system, for the residuals and the line at once.
            tilt, spread, found, link, prior_pivot, pivot = 0.0, 1 / of_slope, 0.0, 0.0, 1.0, 1.0
            last_solved, last_lined, determinant = 0.0, 0.0, 1.0
            for bin in range(size):
                rank, residual = (
                    ranks[column, bin] - middle,
                    residuals[bin] - curvatures[bin] * level,
                )
                ratio, next_link = link / pivot, links[column, bin] / of_walk
                tied = link + next_link + (_FREE if has_order[column] and bin else 1 / of_category)
                pivots[bin] = pivot = tied + curvatures[bin] - link * ratio
                prior_pivot, link = tied - link * link / prior_pivot, next_link
                solved[bin] = last_solved = residual + ratio * last_solved
                lined[bin] = last_lined = curvatures[bin] * rank + ratio * last_lined
                tilt += residual * rank - last_solved * last_lined / pivot
                spread += curvatures[bin] * rank * rank - last_lined * last_lined / pivot
                found += last_solved * last_solved / pivot
                determinant *= pivot / prior_pivot
                if determinant > 1e200 or bin == size - 1:  # a logarithm for each bin is slow
                    found, determinant = found - math.log(determinant), 1.0
            if has_order[column]:
                found += math.log(1 + (information - curvatures[0]) / (_FREE * (size - 1)))
            slope, above = tilt / spread, 0.0
            evidence[column, prior] = (found + tilt * slope - math.log(spread * of_slope)) / 2
            if evidence[column, prior] + log_odds[prior] > top:
                top = evidence[column, prior] + log_odds[prior]
            for bin in range(size - 1, -1, -1):
                above = solved[bin] - slope * lined[bin] + links[column, bin] / of_walk * above
                above /= pivots[bin]
                work[5 + prior, bin] = above + slope * (ranks[column, bin] - middle)
        whole = math.exp(-top)
        for bin in range(size):
            solved[bin] = 0
        for prior in range(len(variances)):
            weight = math.exp(evidence[column, prior] + log_odds[prior] - top)
            whole += weight
            for bin in range(size):
                solved[bin] += weight * work[5 + prior, bin]
        for bin in range(size):
            effect = level + solved[bin] / whole
            solved[bin], effects[column, bin] = effect - effects[column, bin], effect
    for row in range(len(gradient)):
        gradient[row] -= curvature[row] * solved[bins[len(bins) - 1, row]]
