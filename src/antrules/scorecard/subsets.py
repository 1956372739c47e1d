"""Ants choose a subset from a pool of terms, given only the pool's Gram matrix.

The matrix is kept swept (Goodnight, 1979) on the chosen terms. Its last row then has their points,
and the gain of adding, dropping or swapping any term can be read off without touching a row.
"""

from typing import NamedTuple

import numpy as np

from antrules.compiled.jit import as_bool, as_index, as_int, inlined, kernel, subkernel
from antrules.compiled.lanes import LINE, aligned, load, padded, spread, store
from antrules.compiled.packed import packed
from antrules.compiled.streams import uniform
from antrules.scorecard.layout import MOST_LINES, Layout
from antrules.scorecard.objections import assess_line
from antrules.scorecard.prices import Prices
from antrules.scorecard.tuning import MOST_REMOVED

_TINY = 1e-6  # nats
_NEARLY_ZERO = 1e-30  # points of 0 would mean that a term is not chosen
_RELATED = 1.05  # times its pivot, that a term has without a chosen one that it overlaps
_LANES = LINE // 8
# Rows of the ants' room. `_PAID` is by line, and the others are by term.
_POINTS, _BURDENS, _RELIEFS, _PIVOTS, _PAID = range(5)


class Pool(NamedTuple):
    gram: np.ndarray  # with the terms' products with the targets last, and 0 in the corner
    n_fixed: int  # the first terms, which must stay
    sizes: np.ndarray
    penalties: np.ndarray  # nats
    signs: np.ndarray  # that each term's points must have, or 0
    least_pivots: np.ndarray  # below this, a term is a sum of the chosen ones but for rounding
    max_rules: int
    max_conditions: int
    max_columns: int
    layout: Layout
    prices: Prices


class Choice(NamedTuple):
    gain: float  # in penalised nats, over the terms that were chosen before
    loss: float  # in nats, against no terms at all
    points: np.ndarray  # by term of the pool; only those of the chosen ones have a meaning
    worths: np.ndarray  # the nats that each would lose by leaving, or gain by entering


def choose(pool: Pool, chosen: np.ndarray, n_ants: int, stream: np.ndarray) -> Choice:
    """Improve the mask `chosen`."""
    size, n_terms = len(pool.gram), len(chosen)
    grams = aligned(2 * size, padded(size, _LANES), np.float64)
    work, in_use = np.empty((_PAID + 1, MOST_LINES * size)), np.empty(2 * size, np.uint64)
    room = grams[:size], grams[size:], np.empty_like(chosen), work, in_use
    gain, loss = run_ants(packed(pool), chosen, n_ants, stream, *room)
    return Choice(gain, loss, work[0, :n_terms], work[1, :n_terms])


@kernel
def run_ants(
    pool: Pool,
    best_chosen: np.ndarray,
    n_ants: int,
    stream: np.ndarray,
    best: np.ndarray,
    gram: np.ndarray,
    chosen: np.ndarray,
    work: np.ndarray,
    in_use: np.ndarray,
) -> tuple[float, float]:
    """Leaves the terms' points and worths in the first two rows of `work`."""
    n_terms, first, least = len(chosen), 0.0, np.inf
    for row in range(n_terms + 1):
        for term in range(gram.shape[1]):
            gram[row, term] = pool.gram[row, term] if term <= n_terms else 0.0
    for term in range(n_terms):
        chosen[term] = False
        if best_chosen[term]:
            _toggle(gram, chosen, term)
    for ant in range(n_ants + 1):
        if ant:
            _copy(best, best_chosen, gram, chosen)
            _wander(gram, pool, chosen, best_chosen, stream, work[0])
        # Under a cap, a new column must grow before it competes.
        has_spare = ant > 0 and pool.max_columns < len(pool.prices.opening)
        for spare in range(has_spare, -1, -1):
            before, loss = _improve(gram, pool, chosen, pool.max_columns + spare, work, in_use)
        first = first if ant else before
        if not ant or loss < least - _TINY:
            least = loss
            _copy(gram, chosen, best, best_chosen)
    for term in range(n_terms):
        work[0, term], work[1, term] = best[n_terms, term], _worth(best, term)
    return first - least, best[n_terms, n_terms] / 2


@inlined
def _wander(
    gram: np.ndarray,
    pool: Pool,
    chosen: np.ndarray,
    best_chosen: np.ndarray,
    stream: np.ndarray,
    appeal: np.ndarray,
) -> None:
    """An ant takes out a few terms at random, and draws others by their gain."""
    n_terms, n_removed = len(chosen), 1 + int(uniform(stream) * MOST_REMOVED)
    for step in range(2 * n_removed):
        adding, total = as_bool(step >= n_removed), 0.0
        for term in range(n_terms):
            if term >= pool.n_fixed and not adding and chosen[term]:
                total += 1
            elif adding and not chosen[term] and not best_chosen[term]:
                gain = gram[n_terms, term] ** 2 / gram[term, term] / pool.penalties[term]
                is_new = gram[term, term] > pool.least_pivots[term]
                total += gain * gain * is_new
            appeal[term] = total
        drawn = uniform(stream) * total
        for term in range(n_terms):
            if appeal[term] > drawn:
                _toggle(gram, chosen, term)
                break


@subkernel
def _copy(gram: np.ndarray, chosen: np.ndarray, out: np.ndarray, out_chosen: np.ndarray) -> None:
    for at in range(0, gram.size, _LANES):
        store(out, at, load(gram, at))
    for term in range(len(chosen)):
        out_chosen[term] = chosen[term]


@subkernel
def _toggle(gram: np.ndarray, chosen: np.ndarray, term: int) -> None:
    """Sweep a term in, or back out."""
    pivot, width = np.uint64(term), gram.shape[1]
    inverse = 1 / gram[pivot, pivot]
    signed = -inverse if chosen[pivot] else inverse
    for row in range(len(gram)):
        if row != term:
            share = gram[term, row]
            ratio = spread(share * inverse)
            for lane in range(0, width, _LANES):
                at = row * width + lane
                store(gram, at, load(gram, at) - ratio * load(gram, term * width + lane))
            gram[row, pivot] = share * signed
    for at in range(term * width, (term + 1) * width, _LANES):
        store(gram, at, load(gram, at) * spread(signed))
    gram[pivot, pivot] = -inverse
    chosen[pivot] = not chosen[pivot]


@inlined
def _worth(gram: np.ndarray, term: int) -> float:
    """The nats that a chosen term would lose by leaving, or that another would gain by entering."""
    return gram[len(gram) - 1, term] ** 2 / abs(gram[term, term]) / 2


@subkernel
def _assess(
    gram: np.ndarray,
    pool: Pool,
    chosen: np.ndarray,
    old: int,
    new: int,
    most: float,
    work: np.ndarray,
    in_use: np.ndarray,
) -> tuple[float, int, int, int]:
    """The table's price, faults, open columns and excess over the caps, with `new` for `old`.

    Either may be -1, for none. If both are, what each line pays is noted. A move is first judged
    by its own lines alone, which is quick. If they have a fault or raise the price by a finite
    `most`, that is all: the table's price is then taken to change as theirs does.
    """
    n_terms, leaving, entering = len(chosen), 0.0, 0.0
    points, paid, layout, n_lines = work[_POINTS], work[_PAID], pool.layout, len(pool.layout.lines)
    if old >= 0:
        leaving = gram[n_terms, old] / gram[old, old]
    if new >= 0:
        shared = gram[old, new] if old >= 0 else 0.0
        ratio = shared / gram[old, old] if old >= 0 else 0.0
        entering = (gram[n_terms, new] - shared * leaving) / (gram[new, new] - ratio * shared)
        leaving -= ratio * entering
    for term in range(n_terms):  # without branches, so that it is vectorised
        value = gram[n_terms, term] - leaving * gram[old, term] - entering * gram[new, term]
        points[term] = value + _NEARLY_ZERO if chosen[term] else 0.0
    if old >= 0:
        points[old] = 0
    if new >= 0:
        points[new] = entering + _NEARLY_ZERO

    change, faults, is_move = 0.0, as_int(0), old >= 0 or new >= 0
    for at in range(2 * MOST_LINES if most < np.inf else 0):
        term = old if at < MOST_LINES else new
        line = layout.lines_of[term, at % MOST_LINES] if term >= 0 else -1
        for earlier in range(MOST_LINES if at >= MOST_LINES and old >= 0 and line >= 0 else 0):
            line = -1 if layout.lines_of[old, earlier] == line else line
        if line >= 0:
            found = assess_line(points, layout, pool.prices, line, in_use)
            change, faults = change + found[0] + found[1] - paid[line], faults + found[2]
    if faults or change >= most:
        return paid[n_lines] + change, faults, 0, 0

    rules, conditions, faults, n_open, price = as_int(0), as_int(0), as_int(0), as_int(0), 0.0
    for term in range(as_index(pool.n_fixed), as_index(n_terms)):
        value, sign = points[term], pool.signs[term]
        faults += ((value < 0) & (sign > 0)) | ((value > _NEARLY_ZERO) & (sign < 0))
        rules, conditions = rules + (value != 0), conditions + pool.sizes[term] * (value != 0)
    for line in range(n_lines):
        own, cancelling, faulty, opens, pieces = assess_line(
            points, layout, pool.prices, line, in_use
        )
        price, faults, n_open = price + own + cancelling / 2, faults + faulty, n_open + opens
        rules, conditions = rules + pieces, conditions + pieces
        if not is_move:
            paid[line] = np.inf if faulty else own + cancelling
    if not is_move:
        paid[n_lines] = price
    return price, faults, n_open, max(rules - pool.max_rules, conditions - pool.max_conditions, 0)


@inlined
def _paid_by_lines(pool: Pool, term: int, work: np.ndarray) -> float:
    """The most that the price falls if a term leaves. Infinite if its lines have a fault."""
    paid = 0.0
    for at in range(MOST_LINES):
        line = pool.layout.lines_of[as_index(term), at]
        paid += work[_PAID, as_index(line)] if line >= 0 else 0.0
    return paid


@inlined
def _close_weakest_column(
    gram: np.ndarray, pool: Pool, chosen: np.ndarray, left: np.ndarray
) -> None:
    marks, lines, corner = pool.layout.marks, pool.layout.lines, len(chosen)
    weakest, least = as_int(0), np.inf
    for number in range(len(lines)):
        line, count = lines[number], as_int(0)
        if line.column >= len(pool.prices.opening) or pool.prices.is_open[line.column]:
            continue
        loss = -gram[corner, corner] / 2 - pool.prices.opening[line.column]
        for at in range(line.first_mark, line.stop_mark):
            term = as_int(marks[at].term)
            if chosen[term]:
                _toggle(gram, chosen, term)
                left[count], count, loss = term, count + 1, loss - pool.penalties[term]
        loss += gram[corner, corner] / 2
        if count and loss < least:
            weakest, least = number, loss
        for at in range(count):
            _toggle(gram, chosen, as_int(left[at]))
    for at in range(lines[weakest].first_mark, lines[weakest].stop_mark):
        if chosen[marks[at].term]:
            _toggle(gram, chosen, as_int(marks[at].term))


@inlined
def _improve(
    gram: np.ndarray,
    pool: Pool,
    chosen: np.ndarray,
    max_columns: int,
    work: np.ndarray,
    in_use: np.ndarray,
) -> tuple[float, float]:
    """Drop terms until the table is allowed. Then add, drop and swap until none of that helps.

    Returns the penalised loss before and after. The table is assessed only for a move that would
    be the best so far if its price stayed.
    """
    n_terms, penalties, layout, none = len(chosen), pool.penalties, pool.layout, as_int(-1)
    burdens, reliefs, pivots = work[_BURDENS], work[_RELIEFS], work[_PIVOTS]
    first, moves_left = np.nan, 2 * n_terms  # rounding errors could lead round in a circle
    for term in range(n_terms):
        burdens[term] = 0
    while True:
        price, faults, n_open, excess = _assess(
            gram, pool, chosen, none, none, np.inf, work, in_use
        )
        loss = price + gram[n_terms, n_terms] / 2
        rules, conditions = pool.max_rules, pool.max_conditions
        for term in range(pool.n_fixed, n_terms):
            rules, conditions = rules - chosen[term], conditions - chosen[term] * pool.sizes[term]
            loss, pivots[term] = loss + penalties[term] * chosen[term], gram[term, term]
        first = loss if np.isnan(first) else first
        if n_open > max_columns:
            _close_weakest_column(gram, pool, chosen, in_use)
            continue
        if faults or excess:
            leaving, weakest, mends = none, np.inf, as_bool(False)
            for old in range(pool.n_fixed, n_terms):
                worth = _worth(gram, old) / penalties[old]
                if chosen[old] and not (mends and worth >= weakest):
                    may_help = pool.signs[old] != 0 or _paid_by_lines(pool, old, work) == np.inf
                    helps = (
                        faults > 0
                        and may_help
                        and (
                            _assess(gram, pool, chosen, old, none, np.inf, work, in_use)[1] < faults
                        )
                    )
                    if leaving < 0 or helps > mends or (helps == mends and worth < weakest):
                        leaving, weakest, mends = old, worth, helps
            _toggle(gram, chosen, leaving)
            continue

        leaving, entering, best = none, none, _TINY
        for new in range(pool.n_fixed, n_terms):
            if chosen[new] or pivots[new] <= pool.least_pivots[new]:
                continue
            gain = _worth(gram, new) - penalties[new]
            most = gain - best * penalties[new]
            if most > 0 and most > burdens[new] and rules and pool.sizes[new] <= conditions:
                after, faults, n_open, excess = _assess(
                    gram, pool, chosen, none, new, most, work, in_use
                )
                burdens[new] = np.inf if faults or excess or n_open > max_columns else after - price
                if (gain - burdens[new]) / penalties[new] > best + _TINY:
                    entering, best = new, (gain - burdens[new]) / penalties[new]
        for old in range(pool.n_fixed, n_terms if entering < 0 else 0):
            if not chosen[old]:
                continue
            reliefs[old], gain = _paid_by_lines(pool, old, work), penalties[old] - _worth(gram, old)
            if gain + reliefs[old] > best:
                after, faults, _, excess = _assess(
                    gram, pool, chosen, old, none, gain - best, work, in_use
                )
                reliefs[old] = price - after
                if gain + reliefs[old] > best and not faults and not excess:
                    leaving, best = old, gain + reliefs[old]
        for old in range(pool.n_fixed, n_terms if entering < 0 and leaving < 0 else 0):
            if not chosen[old]:
                continue
            inverse, saved = 1 / pivots[old], penalties[old] - _worth(gram, old)
            for new in range(as_index(pool.n_fixed), as_index(n_terms)):
                ratio = gram[old, new] * inverse
                gradient = gram[n_terms, new] - ratio * gram[n_terms, old]
                curvature = 2 * (pivots[new] - ratio * gram[old, new])
                needed = (best + penalties[new] - saved - reliefs[old]) * curvature
                if (gradient * gradient <= needed) | chosen[new]:
                    continue
                if curvature <= 2 * pool.least_pivots[new]:
                    continue
                gain = gradient * gradient / curvature - penalties[new] + saved
                # What stopped a term from entering is seldom mended by dropping an unrelated one.
                is_related = curvature > 2 * _RELATED * pivots[new]
                if pool.sizes[new] > conditions + pool.sizes[old] or (
                    not is_related and gain + reliefs[old] - burdens[new] <= best
                ):
                    continue
                after, faults, n_open, excess = _assess(
                    gram, pool, chosen, old, as_int(new), gain - best, work, in_use
                )
                gain += price - after
                if gain > best and not faults and not excess and n_open <= max_columns:
                    leaving, entering, best = old, as_int(new), gain
        moves_left -= 1
        if (leaving < 0 and entering < 0) or moves_left < 0:
            return first, loss
        for term in (leaving, entering):
            if term >= 0:
                _toggle(gram, chosen, term)
        # What a term would add to the table's price holds until its lines change or there is room.
        for term in range(n_terms if leaving >= 0 else 0):
            burdens[term] = 0
        for at in range(MOST_LINES if leaving < 0 else 0):
            number = layout.lines_of[entering, at]
            if number >= 0:
                for place in range(layout.lines[number].first_mark, layout.lines[number].stop_mark):
                    burdens[layout.marks[place].term] = 0
