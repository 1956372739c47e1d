"""Moving the chosen terms' thresholds off the grid of bins, where the rows call for that."""

from collections import defaultdict

import numpy as np

from antrules.scorecard.columns import Columns
from antrules.scorecard.cuts import best_end
from antrules.scorecard.factors import COLUMN_SHIFT, Product, cut_of, evaluate, side_of
from antrules.stats.losses import Loss


def sharpen(
    columns: Columns,
    terms: list[Product],
    points: np.ndarray,
    loss: Loss,
    totals: np.ndarray,
    least_gain: float,
) -> tuple[np.ndarray, set[int]]:
    """Move the ends of bins, so that the terms stay. Returns the totals, and the columns moved."""
    users: dict[tuple[int, int], list[tuple[Product, float]]] = defaultdict(list)
    for term, effect in zip(terms, points.tolist(), strict=True):
        for factor in term:
            column, bin = factor >> COLUMN_SHIFT, cut_of(factor)
            ends = columns.ends[column]
            if bin and ends is not None and ends[bin + 1] - ends[bin - 1] > 2:
                rest = tuple(other for other in term if other != factor)
                users[column, bin].append((rest, side_of(factor) * effect))
    moved: set[int] = set()
    if not users:
        return totals, moved
    totals, nats, loss = totals.copy(), 1 / loss.dispersion(totals), loss.held(totals)
    for (column, bin), used in users.items():
        ends, bins = columns.ends[column], columns.cells.bins[column]
        assert ends is not None
        rows = (bins - np.uint8(bin) < 2).nonzero()[0]
        rests, lifts = zip(*used, strict=True)
        if any(rests):
            lift = np.array(lifts) @ evaluate(rests, columns.cells.take(rows))
        else:
            lift = np.full(len(rows), sum(lifts))
        fine = columns.fine.bins[column, columns.positions[rows]]
        crossed = totals[rows] + np.where(fine > ends[bin], -lift, lift)
        near = loss.take(rows)
        before, after = near.by_row(np.array([totals[rows], crossed]))
        gains = (before - after) * near.weights * nats
        end = best_end(columns.highs[column], fine, ends[bin - 1 : bin + 2], gains, least_gain)
        if end != ends[bin]:
            has_crossed = (fine > end) != (fine > ends[bin])
            totals[rows[has_crossed]] = crossed[has_crossed]
            ends[bin], bins[rows] = end, bin + (fine > end)
            moved.add(column)
    return totals, moved
