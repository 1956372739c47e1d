"""A target of amounts."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from antrules.errors import AntrulesError
from antrules.frames.cases import Cases
from antrules.frames.columns import Label
from antrules.frames.passes import Passes
from antrules.model.kinds.base import COUNT_DECIMALS, Counts, TargetKind, masked_totals
from antrules.model.kinds.measures import AmountMeasures
from antrules.stats.links import LOG, Link
from antrules.stats.losses import Loss, loss_for
from antrules.stats.metrics import amount_text
from antrules.stats.outliers import extremes, usual_range
from antrules.stats.rounding import plain_number, rounded
from antrules.stats.units import Units

if TYPE_CHECKING:
    from antrules.model.additive import AdditiveModel

_ROUNDING_NOISE = 1e-12  # of a variance, as a share of the mean square that it was taken from
_SMALL_SHARE = 0.05
FEWEST_SHOWN = 5  # rows; the mean and spread of fewer would give their amounts away


class _Withheld(float):
    """A NaN of which there is only one, so that counts which hold it are equal, even unpickled."""

    def __reduce__(self) -> str:
        return "WITHHELD"


WITHHELD = _Withheld("nan")


class Numbers(TargetKind):
    """A kind for which a model predicts a number. A line's counts start with its rows."""

    rate_noun = "prediction"
    outputs: ClassVar = {
        "list": {"prediction": "total", "rule": "rule"},
        "scorecard": {"prediction": "total"},
    }

    def label(self, outcome: float) -> Label:
        return plain_number(outcome)

    def encoded(self, labels: Sequence[Label]) -> np.ndarray:
        return np.array(labels, np.float64)

    @staticmethod
    def rate_text(rate: float) -> str:
        return amount_text(rate)

    def rows(self, counts: Any) -> np.ndarray:
        return np.asarray(counts)[..., 0]

    def card_counts(self, card: "AdditiveModel", sums: np.ndarray) -> Counts:
        counts = super().card_counts(card, sums)
        further = {*self._revealing(card, sums, counts)}
        return tuple(
            (row[0], *[WITHHELD] * len(row[1:])) if row[0] and line in further else row
            for line, row in enumerate(counts)
        )

    def _revealing(self, card: "AdditiveModel", sums: np.ndarray, counts: Counts) -> Iterator[int]:
        """Lines from which withheld figures would follow, by taking them from all the rows'."""
        everyone, bands = sums[len(card)], range(len(card) + 1, len(sums))

        def is_withheld(some: np.ndarray) -> bool:
            found, _ = self.counts(np.array([some, everyone]), card.centres[:1].repeat(2))
            return bool(found[0]) and not has_mean(found)

        for lines in (*(range(span.start, span.stop) for span in card.spans), bands):
            if not (hidden := [k for k in lines if counts[k][0] and not has_mean(counts[k])]):
                continue
            if len(card.columns) == 1 and lines is not bands:
                yield from bands  # each is then some of the bins together
            for line in sorted((k for k in lines if has_mean(counts[k])), key=counts.__getitem__):
                if not is_withheld(sums[hidden].sum(axis=0)):
                    break
                hidden.append(line)
                yield line
        for line in range(len(card.bins), len(card)):
            if 0 < everyone[0] - sums[line, 0] < FEWEST_SHOWN and is_withheld(
                everyone - sums[line]
            ):
                yield line


class Amounts(Numbers):
    """Counts are rows, mean and standard deviation.

    Sums are of the weights, and of the amounts' distances from a centre and their squares. The
    centre is near the amounts, so that a small spread survives beside a large mean.
    """

    name = "amounts"
    subject, see_also = "an amount", "predict_interval"
    prediction_noun = "amount"
    trend_subject = "the amount"
    first_format = 2
    has_intervals = True
    width = 3
    count_names = ("rows", "mean", "sd")

    def require_intervals(self) -> None:
        pass

    @property
    def measures(self) -> AmountMeasures:
        return AmountMeasures(self.target)

    def spread(self, counts: Sequence[float]) -> float:
        return counts[2]

    def loss(self, objective: str | None = None, quantile: float | None = None) -> Loss:
        return loss_for(objective, quantile, self.link)

    def units(self, passes: Passes, link: Link) -> Units:
        ends, sizes = zip(*passes.map(_extremes), strict=True)
        amounts = np.concatenate(ends)
        limits = usual_range(amounts, sum(sizes))
        if link is LOG and (amounts.min() < 0 or limits[1] <= 0):
            raise AntrulesError(
                "A scorecard that multiplies needs amounts of zero or more, not all zero."
            )
        centres, spreads, weights = np.array(passes.map(partial(_part_moments, limits))).T
        # Two amounts, one spread to either side of its centre, have the moments of a whole part.
        pairs = np.concatenate([centres - spreads, centres + spreads])
        units = Units.of_amounts(pairs, np.tile(weights, 2), link, (pairs.min(), pairs.max()))
        return replace(units, limits=limits)

    def sums(
        self, groups: np.ndarray, centres: np.ndarray, y: np.ndarray, weights: np.ndarray | None
    ) -> np.ndarray:
        groups = groups.astype(np.intp)
        distance = y - centres[groups]
        weighted = distance if weights is None else distance * weights
        parts = (weights, weighted, weighted * distance)
        return np.column_stack([np.bincount(groups, part, len(centres)) for part in parts])

    def masked_sums(
        self, masks: Iterable[np.ndarray], centre: float, y: np.ndarray, weights: np.ndarray | None
    ) -> np.ndarray:
        weights, distance = np.ones(len(y)) if weights is None else weights, y - centre
        return masked_totals(np.array([weights, weights * distance, weights * distance**2]), masks)

    def counts(self, sums: np.ndarray, centres: np.ndarray) -> Counts:
        moments = self.moments(sums, centres)
        rows, means, spreads = moments.T
        # One row of any weight has no spread. Zero, or the line's prediction, tells nothing new.
        are_alike = (spreads == 0) & (means != centres) & (np.abs(means) > 1e-9 * np.abs(centres))
        moments[are_few(rows) | are_alike, 1:] = np.nan
        return tuple(_rounded_moments(*row) for row in moments.tolist())

    def moments(self, sums: np.ndarray, centres: np.ndarray) -> np.ndarray:
        """Counts that are not rounded."""
        rows = sums[:, 0]
        shift, square = (sums[:, 1:] / np.where(rows > 0, rows, 1)[:, None]).T
        variance = square - shift**2
        variance[variance < _ROUNDING_NOISE * square] = 0
        return np.column_stack([rows, centres + shift, np.sqrt(variance)])

    def pooled(self, counts: Counts) -> tuple[float, ...]:
        """The mean and spread are those of the lines that show theirs."""
        total = float(self.rows(counts).sum())
        if not (shown := [*filter(has_mean, counts)]):
            return _rounded_moments(total, math.nan, math.nan)
        rows, means, spreads = np.array(shown, np.float64).T
        shares = rows / rows.sum()
        mean = shares @ means
        spread = math.sqrt(shares @ (spreads**2 + (means - mean) ** 2))
        return _rounded_moments(total, float(mean), spread)


def are_few(rows: np.ndarray) -> np.ndarray:
    """Which lines have so few rows that their figures would give one away."""
    # Weights that are shares of the table say nothing of how few the rows are.
    return (rows < FEWEST_SHOWN) & ((rows % 1 == 0) | (rows < _SMALL_SHARE * rows.max()))


def _rounded_moments(rows: float, mean: float, spread: float) -> tuple[float, ...]:
    if not (rows := plain_number(round(rows, COUNT_DECIMALS))):
        return (0, 0, 0)
    if math.isnan(mean):
        return rows, WITHHELD, WITHHELD
    return rows, rounded(mean, spread / 100), rounded(spread, spread / 100)


def has_mean(counts: Sequence[float]) -> bool:
    return bool(counts[0]) and not math.isnan(counts[1])


def _extremes(cases: Cases) -> tuple[np.ndarray, int]:
    amounts = cases.y if cases.weights is None else cases.y[cases.weights > 0]
    return extremes(amounts), len(amounts)


def _part_moments(limits: tuple[float, float], cases: Cases) -> tuple[float, float, float]:
    weight = cases.row_weights().sum()
    units = Units.of_amounts(cases.y, cases.weights if weight else None, limits=limits)
    return units.centre, units.spread * (not units.is_constant), weight
