"""Moving the chosen terms' thresholds off the grid of bins, where the rows call for that."""

from collections import defaultdict

import numpy as np

from antrules.scorecard.columns import Columns
from antrules.scorecard.cuts import best_end
from antrules.scorecard.factors import WITHIN, Product, evaluate, side_of, unpack


def sharpen(
    columns: Columns,
    terms: list[Product],
    points: np.ndarray,
    gradient: np.ndarray,
    curvature: np.ndarray,
) -> np.ndarray:
    """Move the ends of bins, so that the terms themselves stay. Returns the totals' change."""
    users: dict[tuple[int, int], list[tuple[Product, float]]] = defaultdict(list)
    for term, own in zip(terms, points.tolist(), strict=True):
        for factor in term:
            column, kind, low, high, _ = unpack(factor)
            if kind == WITHIN and column in columns.ends and (side := side_of(factor)):
                rest = tuple(other for other in term if other != factor)
                users[column, low - 1 if side > 0 else high].append((rest, side * own))
    change = np.zeros(len(gradient))
    for (column, bin), used in users.items():
        ends, bins = columns.ends[column], columns.cells.bins[column]
        if ends[bin + 1] - ends[bin - 1] <= 2:
            continue
        rows = np.flatnonzero(bins - np.uint8(bin) < 2)
        rests, lifts = zip(*used, strict=True)
        if any(rests):
            lift = np.array(lifts) @ evaluate(rests, columns.cells.take(rows))
        else:
            lift = np.full(len(rows), sum(lifts))
        fine = columns.fine.bins[column, columns.order[rows]]
        end = best_end(
            columns.highs[column],
            fine,
            ends[bin - 1 : bin + 2],
            lift,
            gradient[rows],
            curvature[rows],
        )
        if end != ends[bin]:
            moved = (bin + (fine > end)).astype(np.uint8)
            lift *= moved - bins[rows].astype(np.int16)
            change[rows] += lift
            gradient[rows] -= curvature[rows] * lift
            ends[bin], bins[rows] = end, moved
    return change
