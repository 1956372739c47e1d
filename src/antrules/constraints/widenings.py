"""Conditions under which a model's errors are clearly larger, whether or not a rule tests them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from antrules.binning.binned import bin_table
from antrules.binning.bins import FIRST_CATEGORY_BIN, MISSING_BIN, Bins, RangeBins
from antrules.constraints.preview import Preview
from antrules.constraints.problem import Problem
from antrules.frames.columns import Column
from antrules.model.base import Model
from antrules.model.conditions import Condition, Op
from antrules.model.inspection.conformal import Errors
from antrules.model.intervals import holding

_MOST_WIDENINGS = 3
_LEAST_FACTOR = 1.6  # below it, a 90% interval still holds about three rows in four
_FEWEST_ROWS = 20  # on either side
_MOST_VALUES = 10  # that a condition lists
_BINS = 20
_CHANCE = 0.01  # of finding a widening in even noise
_LARGEST_RATIO = 8  # of an error to its expected size, so that no few rows decide


@dataclass(frozen=True)
class _Split:
    evidence: float  # in nats
    meaning: Bins
    bins: np.ndarray  # those of the noisier side


def noisy_conditions(
    model: Model, errors: Errors, problem: Problem
) -> tuple[list[Condition], np.ndarray, list[Column]]:
    """The conditions, the rows of the sample on which each holds, and their columns."""
    table = problem.sample.table
    conditions, columns = list[Condition](), dict(model.columns_by_name)
    holds = np.zeros((0, table.n_rows), bool)
    if 2 * np.count_nonzero(errors.actual) < table.n_rows:  # most errors are just the prediction
        return conditions, holds, [*columns.values()]
    preview, allowed = Preview.of(problem), _allowed(model, problem)
    pairs = zip(preview.fine.columns, preview.coarse(_BINS), strict=True)
    binned = [(meaning, bins) for meaning, bins in pairs if meaning.column.name in allowed]
    rows, seen = preview.rows, errors.take(preview.rows)
    while binned and len(conditions) < _MOST_WIDENINGS and seen.sizes.any():
        ratios = np.minimum(seen.sizes / seen.spreads(holds[:, rows])[0], _LARGEST_RATIO)
        best = _best_split(binned, ratios, seen.weights)
        if best is None or best.evidence < math.log(len(binned) * _BINS / _CHANCE):
            break
        # Again on that column alone, in bins that end at round numbers.
        alone = bin_table(preview.fine.training, 2 * _BINS, [best.meaning.column.position or 0])
        if (best := _best_split([(alone.columns[0], alone.bins[0])], ratios, seen.weights)) is None:
            break
        meaning, condition = best.meaning, _condition(best.meaning, best.bins)
        if condition in conditions:
            break
        conditions.append(condition)
        columns.setdefault(condition.column, meaning.column)
        holds = np.vstack([holds, holding([condition], table, [*columns.values()])])
    return conditions, holds, [*columns.values()]


def _allowed(model: Model, problem: Problem) -> set[str]:
    """A user who limits the columns gets no further one. Nor is one cut against their bins."""
    given = problem.constraints
    names = problem.sample.table.names if given.max_columns is None else model.columns_by_name
    return set(names).difference(given.cuts, given.groups, given.special)


def _best_split(
    binned: Sequence[tuple[Bins, np.ndarray]], ratios: np.ndarray, weights: np.ndarray
) -> _Split | None:
    """By the likelihood of a gamma distribution of the errors' sizes."""
    weighted, n_rows = weights * ratios, weights.sum()
    mean = weighted.sum() / n_rows
    dispersion = max(weights @ np.square(ratios / mean - 1) / n_rows, 1e-9)
    width = max(2, *(int(bins.max()) + 1 for _, bins in binned))
    rows, sums = (
        np.array([np.bincount(bins, each, width) for _, bins in binned])
        for each in (weights, weighted / mean)
    )
    sides = _Sides(np.array([isinstance(meaning, RangeBins) for meaning, _ in binned]), rows, sums)
    inside, total = sides.totals(rows), sides.totals(sums)
    places = np.flatnonzero(sides.exist & (np.minimum(inside, n_rows - inside) >= _FEWEST_ROWS))
    inside, total = inside.take(places), total.take(places)
    within, without = total / inside, np.maximum((n_rows - total) / (n_rows - inside), 1e-9)
    if not len(wider := np.flatnonzero(within >= _LEAST_FACTOR * without)):
        return None
    inside, within, without = inside[wider], within[wider], without[wider]
    gains = -(inside * np.log(within) + (n_rows - inside) * np.log(without)) / dispersion
    column, side = divmod(places[wider[gains.argmax()]], sides.exist.shape[1])
    return _Split(gains.max(), binned[column][0], sides.bins(column, side))


class _Sides:
    """Each column's sets of bins: upper ends, lower ends, and last the missing values.

    Categories have only lower ends, of the named ones with the noisiest first.
    """

    def __init__(self, has_order: np.ndarray, rows: np.ndarray, sums: np.ndarray) -> None:
        has_order, bins = has_order[:, None], np.arange(1, rows.shape[1])
        rows, sums = rows[:, 1:], sums[:, 1:]
        is_named = (bins >= FIRST_CATEGORY_BIN) & (rows >= _FEWEST_ROWS)
        noise = np.where(is_named, sums / np.maximum(rows, _FEWEST_ROWS), -1)
        self._order = 1 + np.where(has_order, 0, -noise).argsort(kind="stable")
        is_inner = has_order & (bins < (bins * (rows > 0)).max(axis=1, keepdims=True))
        is_listed = bins <= np.minimum(is_named.sum(axis=1, keepdims=True), _MOST_VALUES)
        lower = np.where(has_order, is_inner, is_listed)
        self.exist = np.hstack([is_inner, lower, np.ones_like(has_order)])

    def totals(self, by_bin: np.ndarray) -> np.ndarray:
        lower = np.take_along_axis(by_bin, self._order, 1).cumsum(axis=1)
        return np.hstack([lower[:, -1:] - lower, lower, by_bin[:, [MISSING_BIN]]])

    def bins(self, column: int, side: int) -> np.ndarray:
        order = self._order[column]
        part, last = divmod(side, len(order))
        return np.sort([order[last + 1 :], order[: last + 1], [MISSING_BIN]][part])


def _condition(meaning: Bins, bins: np.ndarray) -> Condition:
    first, last = int(bins[0]), int(bins[-1])
    if last == MISSING_BIN:
        return Condition(meaning.column.name, Op.MISSING)
    if isinstance(meaning, RangeBins):
        return meaning.conditions(first, last, or_missing=False)[0]
    return meaning.conditions(bins.tolist(), negated=False, or_missing=False)[0]
