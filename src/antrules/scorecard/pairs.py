"""Two columns that matter together, though neither may matter alone.

Terms grow by one factor at a time, so such a pair has no term to grow from. Instead, all the pairs
of some halves are tested at once against the residuals. A half is any term that parts the rows.
"""

import math
from collections.abc import Iterator

import numpy as np

from antrules.binning.bins import FIRST_CATEGORY_BIN, MISSING_BIN
from antrules.scorecard import tuning
from antrules.scorecard.columns import Columns
from antrules.scorecard.factors import (
    COLUMN_SHIFT,
    LAST_BIN,
    WITHIN,
    Cells,
    Product,
    as_array,
    blank_of,
    evaluate,
    pack,
)


def halves_of(columns: Columns, among: np.ndarray) -> Iterator[Product]:
    """Column by column: the rows above the median, or each common category; and common blanks."""
    counts, medians, n_bins = columns.counts, columns.medians.tolist(), columns.n_bins.tolist()
    is_common = counts >= tuning.COMMON_SHARE * counts.sum(axis=1, keepdims=True)
    for column, has_order in zip(among.tolist(), columns.has_order[among].tolist(), strict=True):
        if is_common[column, MISSING_BIN]:
            yield (blank_of(column),)
        if has_order:
            if (low := min(medians[column] + 1, n_bins[column] - 1)) > 1:
                yield (pack(column, WITHIN, low, LAST_BIN, 0),)
        else:
            values = range(FIRST_CATEGORY_BIN, n_bins[column])
            common = [(pack(column, WITHIN, at, at, 0),) for at in values if is_common[column, at]]
            yield from common[:1] if len(values) == 2 else common  # the second says nothing new


def best_pair(
    halves: list[Product],
    cells: Cells,
    gradient: np.ndarray,
    curvature: np.ndarray,
    noise: float,
    price: float,
) -> list[Product]:
    """The two halves, of other columns, whose product gains most, if it beats luck by `price` nats.

    `noise` is the share of the luck that is left in the gradient.
    """
    if len(halves) < 2:
        return []
    centred = evaluate(halves, cells)
    centred -= (centred @ curvature / curvature.sum())[:, None]
    slopes = centred * gradient @ centred.T
    squares = np.square(centred, out=centred)
    squares *= np.sqrt(curvature)
    bends = squares @ squares.T
    places = as_array(halves) >> COLUMN_SHIFT
    uses = (places[:, :, None] == np.unique(places[places >= 0])).any(axis=1)
    gains = np.square(slopes) / (2 * bends + 1) * ~(uses @ uses.T)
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
