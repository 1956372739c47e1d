"""A scorecard's last steps after new points: their zero, their range, and neutral points."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import numpy as np

from antrules.errors import AntrulesError
from antrules.model.additive import AdditiveModel, Scale
from antrules.model.inspection.keeping import pinned_places
from antrules.model.tabulating import is_raised, levelled, with_neutral_points, without_start
from antrules.stats.rounding import significant

Card = TypeVar("Card", bound=AdditiveModel)
_HALVINGS = 50


def settled(card: Card, count: Callable[[Card], Card], min_rows: float, has_start: bool) -> Card:
    """With round points from 0, within any range for the total, and with counts."""

    def counted(card: Card) -> Card:
        if not has_start and card.scale and not card.by_class and card.start:
            card = without_start(card.uncounted())
        return count(card.uncounted()) if card.counts is None else card

    if not card.is_table:
        return counted(card)
    if card.scale is None or is_raised(card):  # rebuilding a card is a good part of a small fit
        card = levelled(card)
    card = counted(with_neutral_points(counted(card), min_rows))
    return count(stretched(card).uncounted()) if card.goal.total_range else card


def on_scale(card: Card, scale: Scale, numbers: list[float]) -> Card:
    """With these numbers on another scale, and the decision at the same odds."""
    old, cutoff = card.odds_scale, None
    if card.cutoff is not None and card.cutoff != replace(card, cutoff=None).cutoff:
        cutoff = scale.total_at(math.exp(old.log_odds(card.cutoff - card.is_whole / 2)))
    favours = [round(offset * scale.double / old.double) for offset in card.offsets]
    changed = card.with_numbers(numbers)
    return replace(changed, scale=scale, cutoff=cutoff, favours=tuple(favours), counts=None)


def stretched(card: Card) -> Card:
    """A counted table, on the scale at which its totals fill their range. Pinned points stay."""
    assert card.goal.total_range is not None
    (low, high), scale = sorted(card.goal.total_range), card.odds_scale
    points, is_free = np.array(card.numbers[:-1], np.float64), np.ones(len(card), bool)
    is_free[pinned_places(card)] = False

    def times(factor: float) -> np.ndarray:
        return np.where(is_free, np.rint(points * factor), points)

    def reach(factor: float) -> tuple[float, float]:
        return card.with_numbers([*times(factor), 0]).total_range

    if np.ptp(reach(0)) > high - low:
        raise AntrulesError(f"The pinned points do not fit totals of {low} to {high}. Give up one.")
    free_width = np.ptp(reach(1)) - np.ptp(reach(0))
    factor = (high - low - np.ptp(reach(0))) / free_width if free_width else 1
    if free_width and np.ptp(reach(factor)) != high - low:  # rounding moves the ends
        factor, too_large = 0, 2 * factor + 1 / np.abs(points[is_free]).max()
        for _ in range(_HALVINGS):
            middle = (factor + too_large) / 2
            fits = np.ptp(reach(middle)) <= high - low
            factor, too_large = (middle, too_large) if fits else (factor, middle)
    new, start = times(factor), low - reach(factor)[0]
    # The average row keeps its odds, whichever way its points were rounded.
    shares = card.kind.rows(card.current_counts())[: len(card)] / card.n_rows
    double = significant(scale.double * factor, 3)
    log_odds = scale.log_odds(card.starts[0] + shares @ points)
    base = round(start + shares @ new - log_odds * double / math.log(2), 1)
    return on_scale(card, Scale(scale.label, double, base), [*new, start])
