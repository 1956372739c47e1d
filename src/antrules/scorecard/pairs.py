"""Two columns that matter together, though neither may matter alone.

Terms grow by one factor at a time, so such a pair has no term to grow from. Each column is cut in
two, and all the pairs of those halves are tested at once against the residuals.
"""

import math

import numpy as np

from antrules.binning.bins import OTHER_BIN
from antrules.scorecard import tuning
from antrules.scorecard.columns import Columns
from antrules.scorecard.factors import (
    COLUMN_SHIFT,
    LAST_BIN,
    WITHIN,
    Cells,
    Product,
    evaluate,
    pack,
)


def halves_of(columns: Columns, among: np.ndarray) -> list[Product]:
    """For the first of these columns, the rows above the median or of the commonest category."""
    halves: list[Product] = []
    for column in among[: tuning.PAIRED_COLUMNS].tolist():
        if columns.has_order[column]:
            low = int(min(columns.medians[column] + 1, columns.n_bins[column] - 1))
            halves += [(pack(column, WITHIN, low, LAST_BIN, 0),)] * (low > 1)
        elif (commonest := int(columns.counts[column].argmax())) > OTHER_BIN:
            halves.append((pack(column, WITHIN, commonest, commonest, 0),))
    return halves


def best_pair(
    halves: list[Product],
    cells: Cells,
    gradient: np.ndarray,
    curvature: np.ndarray,
    noise: float,
    price: float,
) -> list[Product]:
    """The two halves whose product gains most, if that is `price` nats more than luck could.

    `noise` is the share of the luck that is left in the gradient.
    """
    if len(halves) < 2:
        return []
    centred = evaluate(halves, cells)
    centred -= (centred @ curvature / curvature.sum())[:, None]
    squares = np.square(centred)
    slopes, bends = centred * gradient @ centred.T, squares * curvature @ squares.T
    gains = np.triu(np.square(slopes) / (2 * bends + 1), 1)
    first, second = divmod(int(gains.argmax()), len(halves))
    luck = noise * math.log(math.comb(len(halves), 2))
    return [halves[first], halves[second]] if gains[first, second] > price + luck else []


def grid_of(pair: list[Product], columns: Columns) -> tuple[list[int], np.ndarray]:
    """The pair's columns, and each row's cell in a coarse grid over both."""
    places, size = [half[0] >> COLUMN_SHIFT for half in pair], tuning.PAIR_PARTS
    codes = np.zeros(columns.cells.bins.shape[1], np.intp)
    for column in places:
        counts = columns.counts[column]
        if columns.has_order[column]:
            parts = ((counts.cumsum() - counts / 2) / counts.sum() * size).astype(np.intp)
        else:  # the commonest categories, and then the rest
            parts = (-counts).argsort(kind="stable").argsort()
        codes = codes * size + np.minimum(parts, size - 1)[columns.cells.bins[column]]
    return places, codes
