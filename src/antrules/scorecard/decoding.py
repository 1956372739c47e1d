"""From products of factors to terms in the user's own names, units and values."""

import math
from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter

from antrules.binning.bins import FIRST_CATEGORY_BIN, Bins, RangeBins
from antrules.binning.cuts import FEW_VALUES
from antrules.frames.columns import Column, Form, Label
from antrules.model.additive import Linear, Term
from antrules.model.characteristics import END_TESTS, Side
from antrules.model.conditions import Condition, Op
from antrules.scorecard.columns import Columns, Knots, is_plain
from antrules.scorecard.cuts import roundest_cuts
from antrules.scorecard.factors import COLUMN_SHIFT, EXCEPT, RAMP, Product, cut_of, unpack
from antrules.stats.rounding import tidy

# By column and bin: the tests for above and below the cut after it, and its threshold.
_Cuts = dict[tuple[int, int], tuple[Op, Op, float]]


def decode_all(products: Sequence[Product], columns: Columns, label: Label | None) -> list[Term]:
    """Terms whose points are still to be fitted. All of a column's cuts close on one side."""
    steps = {(factor >> COLUMN_SHIFT, cut_of(factor)) for term in products for factor in term}
    meanings = {column: columns.meaning(column) for column in dict(steps)}
    numbers = {column: meaning for column, meaning in meanings.items() if is_plain(meaning)}
    cuts = _closed_alike(sorted(step for step in steps if step[1] and step[0] in numbers), numbers)
    return [_decode(product, meanings, cuts, columns.knots, label) for product in products]


def _decode(
    product: Product,
    meanings: dict[int, Bins],
    cuts: _Cuts,
    knots: dict[int, Knots],
    label: Label | None,
) -> Term:
    conditions: list[Condition] = []
    linear = None
    for column, factors in groupby(map(unpack, product), key=itemgetter(0)):
        _, kinds, lows, highs, missing = zip(*factors, strict=True)  # two factors make an interval
        meaning, or_missing = meanings[column], all(missing)
        low, high, last = max(lows), min(highs), meaning.n_bins - 1
        ends = cuts.get((column, low - 1)), cuts.get((column, high))
        if kinds[0] == RAMP:
            linear = _linear(meaning.column, knots[column], low, high, len(product) == 1)
        elif any(ends) and low <= high:
            for is_top, end in enumerate(ends):
                if end:
                    op = end[1] if is_top else end[0]
                    conditions.append(Condition(meaning.column.name, op, end[2:], or_missing))
        elif isinstance(meaning, RangeBins):
            conditions += meaning.conditions(low, min(high, last), or_missing, equalities=False)
        elif FIRST_CATEGORY_BIN <= low <= high:
            bins = range(low, min(high, last) + 1)
            conditions += meaning.conditions(bins, kinds[0] == EXCEPT, or_missing)
        else:
            conditions += meaning.conditions([], low < high, or_missing)
    return Term(tuple(conditions), math.nan, label, linear)


def _linear(column: Column, knots: Knots, first: int, last: int, is_alone: bool) -> Linear:
    low, high = tidy(knots.values[first]), tidy(knots.values[last])
    fill = min(tidy(knots.median), high)
    step = 0.01 if column.form == Form.FRACTION else 1  # a percentage point
    # A piece of a curve gets its whole rise as points, so that those at the knots are round.
    return Linear(
        column.name, low, high, high - low if is_alone else step, fill if fill > low else None
    )


def _closed_alike(steps: list[tuple[int, int]], meanings: dict[int, RangeBins]) -> _Cuts:
    """The roundest cuts after some columns' bins, that close on one side in each column.

    That is the left, as in "under 5" and "5 or more", unless the right is clearly rounder.
    """
    if not steps:
        return {}
    gaps = [(meanings[c].highs[bin - 1].item(), meanings[c].lows[bin].item()) for c, bin in steps]
    found = {side: roundest_cuts(gaps, side == "left") for side in END_TESTS}
    cuts: _Cuts = {}
    for column, group in groupby(range(len(steps)), lambda at: steps[at][0]):
        places = list(group)
        roundness = {side: sum(found[side][at][1] for at in places) for side in END_TESTS}
        are_neighbours = all(gaps[at][1] - gaps[at][0] == 1 for at in places)
        is_count = meanings[column].n_bins <= FEW_VALUES and are_neighbours
        is_rounder = roundness["right"] > roundness["left"] + 0.5
        side: Side = "right" if is_rounder and not is_count else "left"
        above, below = END_TESTS[side]
        cuts |= {steps[at]: (above, below, found[side][at][0]) for at in places}
    return cuts
