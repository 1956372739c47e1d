"""A prediction interval from a model's errors: split-conformal, within bands of the prediction."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from antrules.caching import cached_property
from antrules.frames.cases import Cases
from antrules.frames.passes import Passes
from antrules.model.base import Model
from antrules.model.conditions import Condition
from antrules.model.intervals import Ends, Interval, Widening, holding, normal_reach
from antrules.stats.links import Link
from antrules.stats.outliers import rounded_outwards, usual_range
from antrules.stats.rounding import rounded

USUAL_LEVEL = 0.9
LEVELS = (0.5, 0.8, 0.9, 0.95, 0.99)
_MOST_BANDS = 4
_BAND_ROWS = 100  # so that about ten lie outside the usual interval
_DIGIT = 0.02  # of an interval's width
_UNEVEN = 1.25  # the ratio between two bands' errors from which the bands are kept apart
_WIDEST = 1000
_SWEEPS = 4
_MOST_ERRORS = 20_000  # that each part of a table gives


@dataclass(frozen=True)
class Errors:
    """Predictions beside the actual amounts, on rows whose weights are above zero."""

    predicted: np.ndarray
    actual: np.ndarray
    weights: np.ndarray
    link: Link
    growth: np.ndarray | float = 1.0  # by which each error would be larger on a new row

    def take(self, rows: np.ndarray) -> "Errors":
        growth = np.broadcast_to(self.growth, self.actual.shape)[rows]
        return Errors(
            self.predicted[rows], self.actual[rows], self.weights[rows], self.link, growth
        )

    @cached_property
    def misses(self) -> np.ndarray:
        """The errors to expect on new rows: as differences, or as shares of the prediction."""
        return (self.link.error(self.actual, self.predicted) - self.link.neutral) * self.growth

    @cached_property
    def edges(self) -> tuple[float, ...]:
        """Round numbers that leave enough rows in each band."""
        ordered, edges, start = np.sort(self.predicted), list[float](), 0
        n_bands = min(_MOST_BANDS, len(ordered) // _BAND_ROWS)
        unit = float(ordered[9 * len(ordered) // 10] - ordered[len(ordered) // 10]) / 30
        for band in range(1, n_bands):
            edge = rounded(ordered[band * len(ordered) // n_bands], unit)
            below = int(ordered.searchsorted(edge))
            if min(below - start, len(ordered) - below) >= 0.8 * _BAND_ROWS:
                edges.append(edge)
                start = below
        return tuple(edges)

    @cached_property
    def bands(self) -> np.ndarray:
        return np.searchsorted(self.edges, self.predicted, "right")

    @cached_property
    def sizes(self) -> np.ndarray:
        sizes = np.abs(self.misses)
        return sizes.clip(max=usual_range(sizes)[1])

    def spreads(self, holds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's expected error, as that of its band times a factor for each condition.

        `holds` is conditions x rows. Also returns the factors.
        """
        floor = 1e-9 * self.sizes.max() or 1.0  # some groups have no error at all
        sizes, expected = self.weights * (self.sizes + floor), np.ones(len(self.sizes))
        groupings, factors = [self.bands, *holds.astype(np.intp)], np.ones(len(holds))
        for _ in range(_SWEEPS if len(holds) else 1):
            for place, groups in enumerate(groupings):
                totals = np.bincount(groups, self.weights, 2)
                ratios = np.ones(len(totals))
                np.divide(
                    np.bincount(groups, sizes / expected, 2), totals, ratios, where=totals > 0
                )
                expected *= ratios[groups]
                if place and totals.all():
                    factors[place - 1] *= ratios[1] / ratios[0]
        return expected, factors

    def interval(
        self, conditions: Sequence[Condition], holds: np.ndarray, level: float = USUAL_LEVEL
    ) -> Interval:
        """It is wider under those of the `conditions` that go with larger errors."""
        expected, exact = self.spreads(holds)
        of_band = expected / np.where(holds, exact[:, None], 1).prod(axis=0)
        is_even = of_band.max() < _UNEVEN * of_band.min() and not self._is_zero.any()
        edges, bands = ((), np.zeros_like(self.bands)) if is_even else (self.edges, self.bands)
        factors = np.array([rounded(factor, factor / 10) for factor in exact.clip(1, _WIDEST)])
        widths = np.where(holds, factors[:, None], 1).prod(axis=0)
        levels = [level, *(other for other in LEVELS if other != level)]
        by_band = [self._band_ends(bands == band, widths, levels) for band in range(len(edges) + 1)]
        usual, *others = Ends.of_bands(levels, by_band)
        pairs = zip(conditions, factors.tolist(), strict=True)
        widenings = tuple(Widening(condition, factor) for condition, factor in pairs if factor > 1)
        return Interval(*usual, edges, tuple(others), widenings, self._least)

    @cached_property
    def _least(self) -> int | None:
        return 0 if self.actual.min() >= 0 else None

    @cached_property
    def _is_zero(self) -> np.ndarray:
        """At the least amount, where rows may pile up."""
        return (self.actual == 0) & (self._least == 0)

    def _band_ends(
        self, rows: np.ndarray, widths: np.ndarray, levels: list[float]
    ) -> list[tuple[float, float]]:
        """Equal tails. Where zeros fill the lower one, the upper takes both."""
        predicted, errors, link = self.predicted[rows], self.misses[rows] / widths[rows], self.link
        shares = self.weights[rows] / self.weights[rows].sum()
        is_zero = self._is_zero[rows]
        to_zero = float(link.error(0, predicted.max()))  # from any of the band's predictions
        errors = np.where(is_zero, to_zero, np.maximum(errors + link.neutral, link.least))
        # With nearly all at zero, a quantile would not even reach the prediction.
        # And where all are, the next row may still be like the table's average.
        excess = link.neutral + shares @ np.maximum(errors - link.neutral, 0)
        excess += (shares @ shares) * np.average(self.sizes, weights=self.weights)
        order = np.argsort(errors)
        quantiles, zeros = _Quantiles(errors[order], shares[order]), shares @ is_zero
        ends = []
        for level in levels:
            low, high = quantiles.ends(level)
            if zeros > (1 - level) / 2:
                low, high = rounded_outwards(to_zero, 0, _DIGIT)[0], max(high, excess)
                ends.append((max(low, link.least), rounded_outwards(0, high, _DIGIT)[1]))
            else:
                low, high = rounded_outwards(low, high, _DIGIT)
                ends.append((max(low, link.least), high))
        return ends


def retaken_interval(model: Model, passes: Passes) -> Interval | None:
    """On other rows, with the same conditions. None if they are too few to show the tails."""
    level = model.interval.level if model.interval else USUAL_LEVEL
    conditions = model.interval.conditions if model.interval else ()
    rows = np.hstack(passes.map(partial(_some_errors, model, conditions)))
    rows = rows[:, rows[2] > 0]
    if rows.shape[1] + 1 < 2 / (1 - level) - 1e-9:
        return None
    return Errors(rows[0], rows[1], rows[2], model.link).interval(conditions, rows[3:] > 0, level)


def _some_errors(model: Model, conditions: Sequence[Condition], cases: Cases) -> np.ndarray:
    """Predictions, amounts, weights, and then whether each condition holds."""
    table, actual, weights = cases.table, cases.y, cases.row_weights()
    if table.n_rows > _MOST_ERRORS:
        rows = np.sort(np.random.default_rng(0).choice(table.n_rows, _MOST_ERRORS, replace=False))
        weights = weights[rows] * table.n_rows / _MOST_ERRORS
        table, actual = table.take(rows), actual[rows]
    predicted = model.predict_table(table, warn=False)
    return np.vstack([predicted, actual, weights, holding(conditions, table, model.columns)])


class _Quantiles:
    def __init__(self, ordered: np.ndarray, shares: np.ndarray) -> None:
        self.ordered, self.below = ordered, np.cumsum(shares)
        self.one_row = float(shares @ shares)

    def ends(self, level: float) -> tuple[float, float]:
        """Where ties empty the lower tail, the upper takes both."""
        ordered, below, one_row = self.ordered, self.below, self.one_row
        # A new row falls between two of n errors with chance 1 / (n + 1), not 1 / n.
        inside = level * (1 + one_row) + one_row
        first = ordered.searchsorted(ordered[below.searchsorted((1 - inside + one_row) / 2)])
        share = (below[first - 1] if first else 0) + inside - one_row / 2
        last = min(below.searchsorted(share), len(ordered) - 1)
        low, high = float(ordered[first]), float(ordered[last])
        most = (1 - one_row) / (1 + one_row)  # what the whole range of the errors covers
        if not 0 < most < level or math.isclose(most, level):
            return low, high
        further = (normal_reach(level) / normal_reach(most) - 1) * (high - low) / 2
        return low - further, high + further
