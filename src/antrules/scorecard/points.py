"""The chosen terms' points: fitted on all the rows, then rounded together."""

from dataclasses import dataclass

import numpy as np

from antrules.compiled.bare import as_int, bare_kernel
from antrules.scorecard import tuning
from antrules.scorecard.gram import gram_of
from antrules.scorecard.losses import Loss

_CONVERGED = 0.02  # nats
_CURVATURE_HOLDS = 5.0  # after a step that gains fewer nats
_BLOCK = 1024  # rows


@dataclass(frozen=True)
class Estimate:
    points: np.ndarray
    precision: np.ndarray  # the Hessian of the loss in nats


def fit_points(
    features: np.ndarray, points: np.ndarray, signs: np.ndarray, loss: Loss, n_steps: int
) -> Estimate:
    """Newton's method from `points`. Each keeps to its sign in `signs`, unless that is 0."""
    totals, gain = total_of(features, points), np.inf
    for _ in range(n_steps):
        gradient, curvature = loss.in_nats(totals)
        # As under a prior with heavy tails, large points are shrunk little.
        ridge = np.append(1e-6, tuning.FINAL_RIDGE / (1 + np.square(points[1:])))
        if gain > _CURVATURE_HOLDS:
            precision = np.diag(ridge) + _weighted_gram(features, curvature)
        pull = features @ gradient.astype(np.float32) - ridge * points
        free = (points != 0) | (pull * signs >= 0)
        step = np.zeros(len(points))
        step[free] = np.linalg.solve(precision[free][:, free], pull[free])
        step *= loss.safe_share(totals, total_of(features, step))
        points = np.where((points + step) * signs < 0, 0, points + step)
        if (gain := step @ pull / 2) < _CONVERGED:
            break
        totals = total_of(features, points)
    return Estimate(points, precision)


def _weighted_gram(features: np.ndarray, weights: np.ndarray) -> np.ndarray:
    gram, roots = np.zeros((len(features),) * 2), np.sqrt(weights).astype(np.float32)
    for start in range(0, len(roots), _BLOCK):
        gram += gram_of(features[:, start : start + _BLOCK] * roots[start : start + _BLOCK], 0)
    return gram


def total_of(features: np.ndarray, points: np.ndarray) -> np.ndarray:
    return (points.astype(np.float32) @ features).astype(np.float64)


def whole_units(
    points: np.ndarray, precision: np.ndarray, units: np.ndarray, signs: np.ndarray
) -> np.ndarray:
    """The multiples of `units` that lose least against `points`, as numbers of units.

    The points are rounded one by one, the most sensitive first, and the rest make up for each
    error (Babai's method). Then one or two at a time move by a unit for as long as that helps.
    """
    exact, precision = points / units, precision * np.outer(units, units)
    whole, covariance = exact.copy(), np.linalg.inv(precision)
    signs, work = signs.astype(np.float64), np.empty(len(exact))
    _round_in_turn(whole, covariance, signs, np.ones(len(exact), bool))
    _move_in_pairs(whole, exact, precision, signs, work)
    return whole


@bare_kernel
def _round_in_turn(
    whole: np.ndarray, covariance: np.ndarray, signs: np.ndarray, is_open: np.ndarray
) -> None:
    for _ in range(len(whole)):
        at = as_int(-1)
        for other in range(len(whole)):
            if is_open[other] and (at < 0 or covariance[other, other] < covariance[at, at]):
                at = other
        error = (np.rint(whole[at]) if whole[at] * signs[at] >= 0 else 0.0) - whole[at]
        whole[at], is_open[at] = np.rint(whole[at] + error), False
        for other in range(len(whole)):
            if is_open[other]:
                share = covariance[at, other] / covariance[at, at]
                whole[other] += error * share
                for third in range(len(whole)):
                    covariance[other, third] -= share * covariance[at, third]


@bare_kernel
def _move_in_pairs(
    whole: np.ndarray,
    exact: np.ndarray,
    precision: np.ndarray,
    signs: np.ndarray,
    slopes: np.ndarray,
) -> None:
    """Move `2 * at` adds a unit to the points `at`, and the next move takes one away."""
    size = len(whole)
    for _ in range(4 * size):
        for at in range(size):
            slopes[at] = 0
            for other in range(size):
                slopes[at] += precision[at, other] * (whole[other] - exact[other])
        least, first, second = -1e-4, as_int(-1), as_int(-1)
        for move in range(2 * size):
            at, step = move >> 1, 1 - 2 * (move & 1)
            if (whole[at] + step) * signs[at] < 0:
                continue
            alone = step * slopes[at] + precision[at, at] / 2
            if alone < least:
                least, first, second = alone, move, as_int(-1)
            for also in range(2 * at):
                other, own = also >> 1, 1 - 2 * (also & 1)
                change = alone + own * (slopes[other] + step * precision[at, other])
                change += precision[other, other] / 2
                if change < least and (whole[other] + own) * signs[other] >= 0:
                    least, first, second = change, move, also
        if first < 0:
            break
        whole[first >> 1] += 1 - 2 * (first & 1)
        if second >= 0:
            whole[second >> 1] += 1 - 2 * (second & 1)
