"""A column's ramps as one curve through some knots."""

from itertools import pairwise

import numpy as np

from antrules.scorecard.columns import Columns
from antrules.scorecard.factors import RAMP, Product, cut_of, is_ramp, pack, unpack

_NEAR = 4  # bins
_SHORT = 0.15  # of the way from a knot to its anchor

Ramps = dict[int, tuple[int, int]]  # by place among the terms: the two knots


def ramps_of(terms: list[Product]) -> dict[int, Ramps]:
    """By column, those that stand alone."""
    found: dict[int, Ramps] = {}
    for at, term in enumerate(terms):
        if len(term) == 1 and is_ramp(term[0]):
            column, _, low, high, _ = unpack(term[0])
            found.setdefault(column, {})[at] = low, high
    return found


def _knots_of(ramps: Ramps) -> list[int]:
    return sorted({knot for ends in ramps.values() for knot in ends})


def anchors_of(ramps: Ramps, columns: Columns, column: int) -> list[int]:
    """The two knots nearest to a column's median."""
    median = int(columns.medians[column])
    return sorted(_knots_of(ramps), key=lambda knot: abs(knot - median))[:2]


def anchored(terms: list[Product], columns: Columns, turn: int) -> list[Product]:
    """With one ramp from each knot of a curve to its anchor, which is one of two by `turn`.

    Adding, dropping or moving any other knot then changes just one term.
    """
    curves = ramps_of(terms)
    changed = [term for term in terms if len(term) > 1 or not is_ramp(term[0])]
    for column, ramps in curves.items():
        anchor, knots = anchors_of(ramps, columns, column)[turn % 2], _knots_of(ramps)
        at_knot = columns.cells.knots[column].tolist()
        for start, end in pairwise(knots):
            low, high = (start, anchor) if start < anchor else (anchor, end)
            width = at_knot[end] - at_knot[start]
            # As the difference of two long ramps, a short piece would be lost to the ridge.
            if width < _SHORT * (at_knot[high] - at_knot[low]):
                low, high = start, end
            if width > 0:
                changed.append((pack(column, RAMP, low, high, 0),))
    return changed


def between_near_knots(terms: list[Product], columns: Columns) -> list[Product]:
    """Ramps to the knots between two that lie close, since one may do for both."""
    found: list[Product] = []
    for column, ramps in ramps_of(terms).items():
        anchor, at_knot = anchors_of(ramps, columns, column)[0], columns.cells.knots[column]
        for start, end in pairwise(_knots_of(ramps)):
            for knot in range(start + 1, end if end - start <= _NEAR else start):
                if at_knot[knot] != at_knot[anchor]:
                    found.append((pack(column, RAMP, min(knot, anchor), max(knot, anchor), 0),))
    return found


def steps_as_ramps(terms: list[Product], knots: np.ndarray) -> list[Product]:
    """Within a curve, a step can only be a steep piece."""
    curved, changed = ramps_of(terms), list[Product]()
    for term in terms:
        column, cut = unpack(term[0])[0], cut_of(term[0])
        if len(term) == 1 and column in curved and cut:
            if knots[column, cut] < knots[column, cut + 1]:
                changed.append((pack(column, RAMP, cut, cut + 1, 0),))
        else:
            changed.append(term)
    return list(dict.fromkeys(changed))


def in_pieces(
    terms: list[Product], points: np.ndarray, knots: np.ndarray
) -> tuple[list[Product], np.ndarray]:
    """Terms and points with the same total, in which no two of a column's ramps overlap."""
    by_term = dict(zip(terms, points.tolist(), strict=True))
    for column, ramps in ramps_of(terms).items():
        at_knot = knots[column].tolist()
        slopes = {
            (low, high): by_term.pop(terms[at]) / (at_knot[high] - at_knot[low])
            for at, (low, high) in ramps.items()
        }
        for start, end in pairwise(_knots_of(ramps)):
            spanning = [slope for (low, high), slope in slopes.items() if low <= start < high]
            if spanning and (width := at_knot[end] - at_knot[start]):
                by_term[pack(column, RAMP, start, end, 0),] = sum(spanning) * width
    return list(by_term), np.array(list(by_term.values()))
