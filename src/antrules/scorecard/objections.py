"""What a set of terms costs as a table, beyond the price of each term.

Opening a column has a price, and so has a turn in its trend. What an expert would object to costs
so much that only overwhelming evidence pays for it: a second turn, a step against the raw rates of
its two bins, or two lines that cancel. What the user has ruled out is a fault, which nothing pays
for. All of it is read from the terms' points and some running sums, without touching a row.
"""

import numpy as np

from antrules.compiled.jit import as_bool, as_index, as_int, inlined, subkernel
from antrules.scorecard.layout import CURVATURE, GRADIENT, JUMP, START, SUPPORT, VALUE, Layout
from antrules.scorecard.prices import Prices
from antrules.scorecard.tuning import CANCELLING, REVERSED

PEAK, VALLEY, ANY = 2, -2, 3  # trends, beside 1 for rising, -1 for falling and 0 for the default
_LEVEL = 1e-9  # a change this small has no direction


@subkernel
def assess_line(
    points: np.ndarray, layout: Layout, prices: Prices, number: int, in_use: np.ndarray
) -> tuple[float, float, int, int, int]:
    """One line, with the terms whose `points` are not 0. `in_use` is room, two for each term.

    Returns its own price, the price of the pairs in which it cancels, its faults, whether it opens
    a column, and its further pieces.
    """
    marks, profiles, line, n_used = layout.marks, layout.profiles, layout.lines[number], as_int(0)
    is_column = line.column < len(profiles.n_bins)
    if not is_column and not points[layout.own_terms[as_index(line.first_term)]]:
        return 0.0, 0.0, 0, 0, 0
    cancelling = prices.objection * _count_cancelling(points, layout, number, in_use)
    for at in range(as_index(line.first_mark), as_index(line.stop_mark)):
        in_use[as_index(n_used)] = at
        n_used += points[marks[at].term] != 0
    if not n_used or not is_column:
        return 0.0, cancelling, 0, 0, 0
    column, sums, n_own, n_joint = as_index(line.column), profiles.sums, as_int(0), as_int(0)
    unnamed = sums[column, profiles.n_bins[column] - 1, SUPPORT]
    for at in range(n_used):
        mark = marks[in_use[at]]
        if mark.kind == VALUE:
            unnamed -= sums[column, mark.place, SUPPORT] - sums[column, mark.place - 1, SUPPORT]
        elif mark.kind >= JUMP:
            n_own, n_joint = n_own + mark.is_own, n_joint + 1 - mark.is_own
    faults = as_int(not profiles.has_order[column] and 1e-6 < unnamed < prices.min_support)
    # Both the column's own table and its whole effect, with interactions, must be sound.
    worst, pieces = 0.0, as_int(0)
    for view in range(n_own == 0, 1 + (n_joint > 0)):
        found = _assess_shape(points, layout, prices, in_use, n_used, view == 1)
        worst = found[0] if found[0] > worst else worst
        if view == 0:
            faults, pieces = faults + found[1], found[2]
    price = prices.opening[column] + worst + pieces * prices.usual
    return price, cancelling, faults, 1 - prices.is_open[column], pieces


@inlined
def _assess_shape(
    points: np.ndarray,
    layout: Layout,
    prices: Prices,
    in_use: np.ndarray,
    stop: int,
    with_interactions: bool,
) -> tuple[float, int, int]:
    """The price, faults and further pieces of one column, whose marks are `in_use[:stop]`."""
    marks, profiles, at = layout.marks, layout.profiles, as_int(0)
    column = as_index(marks[in_use[0]].column)
    sums, trend, last = profiles.sums, profiles.trends[column], profiles.n_bins[column] - 1
    least_change = prices.least_change if with_interactions else _LEVEL
    slope, last_jump, direction = 0.0, 0.0, 0.0
    faults, pieces, ramps, turns, reversals = as_int(0), as_int(0), as_int(0), as_int(0), as_int(0)
    sloping, knot, cut, cut_before = as_int(0), as_int(-1), as_int(0), as_int(0)
    while at < stop:
        place, jump, bend, started = as_int(marks[in_use[at]].place), 0.0, 0.0, as_int(0)
        is_cut = is_knot = as_bool(False)
        while at < stop and marks[in_use[at]].place == place:
            mark = marks[in_use[at]]
            kind, change = mark.kind, points[mark.term] * mark.height
            if change and kind >= JUMP and (with_interactions or mark.is_own):
                if kind == JUMP:
                    jump, is_cut = jump + change, as_bool(True)
                else:
                    bend, is_knot, ramps = bend + change, as_bool(True), ramps + (kind == START)
                    started += 1 if kind == START else -1
            at += 1
        if not (is_cut or is_knot):
            continue
        width = profiles.knots[column, place] - profiles.knots[column, knot]
        for change in (slope * width if sloping else 0.0, jump):
            if abs(change) > least_change:
                faults += abs(trend) == 1 and change * trend < 0
                if change * direction < 0:
                    turns += 1
                    faults += trend == (PEAK if change > 0 else VALLEY)
                direction = change
        if is_knot:
            if knot >= 0:
                rows = sums[column, place, SUPPORT] - sums[column, knot, SUPPORT]
                pieces, faults = pieces + 1, faults + (rows < prices.min_support)
            slope, sloping, knot = slope + bend, sloping + started, place
        if is_cut:
            faults += sums[column, place, SUPPORT] - sums[column, cut, SUPPORT] < prices.min_support
            if cut:
                reversals += _is_reversed(sums, column, cut_before, cut, place, last_jump)
            cut_before, cut, last_jump = cut, place, jump
    if cut:
        faults += sums[column, last, SUPPORT] - sums[column, cut, SUPPORT] < prices.min_support
        reversals += _is_reversed(sums, column, cut_before, cut, last, last_jump)
    price = 0.0
    if trend == 0:
        price = reversals * prices.reversal
        if turns:
            price += prices.turn + (turns - 1) * prices.objection
    if cut and ramps and not with_interactions:
        if prices.mixing < np.inf:
            price += prices.mixing
        else:
            faults += 1
    return price, faults, max(pieces - ramps, 0)


@inlined
def _is_reversed(sums: np.ndarray, column: int, low: int, cut: int, high: int, jump: float) -> bool:
    below = sums[column, cut, CURVATURE] - sums[column, low, CURVATURE] + _LEVEL
    above = sums[column, high, CURVATURE] - sums[column, cut, CURVATURE] + _LEVEL
    rise = (sums[column, high, GRADIENT] - sums[column, cut, GRADIENT]) / above
    rise -= (sums[column, cut, GRADIENT] - sums[column, low, GRADIENT]) / below
    return rise * jump < 0 and rise * rise > REVERSED**2 * (1 / below + 1 / above)


@inlined
def _count_cancelling(points: np.ndarray, layout: Layout, number: int, used: np.ndarray) -> int:
    """The lines whose points go almost exactly against this one's. `used` is room for terms."""
    count, variance = as_int(0), -1.0
    n_used = _list_used(points, layout, as_index(number), used, as_int(0))
    for at in range(layout.lines[as_index(number)].n_suspects if n_used else 0):
        other = layout.suspects[as_index(number), at]
        first, stop = layout.lines[other].first_term, layout.lines[other].stop_term
        if stop - first == 1 and not points[layout.own_terms[as_index(first)]]:
            continue  # as most of a pool's interactions
        end = _list_used(points, layout, as_index(other), used, n_used)
        own, theirs = (as_int(0), n_used), (n_used, end)
        covariance = _covariance(points, layout, used, theirs, own)
        if covariance < 0:
            variance = _covariance(points, layout, used, own, own) if variance < 0 else variance
            limit = CANCELLING**2 * variance * _covariance(points, layout, used, theirs, theirs)
            count += covariance * covariance > limit
    return count


@inlined
def _list_used(points: np.ndarray, layout: Layout, number: int, used: np.ndarray, end: int) -> int:
    """Append a line's own terms that have points."""
    line = layout.lines[number]
    for at in range(as_index(line.first_term), as_index(line.stop_term)):
        used[as_index(end)] = layout.own_terms[at]
        end += points[layout.own_terms[at]] != 0
    return end


@inlined
def _covariance(
    points: np.ndarray,
    layout: Layout,
    used: np.ndarray,
    first: tuple[int, int],
    second: tuple[int, int],
) -> float:
    """Of the points of two stretches of the `used` terms."""
    total = 0.0
    for at in range(as_index(first[0]), as_index(first[1])):
        term, shared = used[at], 0.0
        for against in range(as_index(second[0]), as_index(second[1])):
            shared += points[used[against]] * layout.covariances[term, used[against]]
        total += points[term] * shared
    return total
