"""Choosing what a rule predicts, and keeping a list's predictions in the order asked for."""

import numpy as np

from antrules.colony.engine.packing import CANDIDATE, COLUMN_SHIFT, FIRST, LENGTH
from antrules.colony.engine.problem import Goal, MoveSettings, Order
from antrules.colony.engine.rowsets import assign_all, sample_rows
from antrules.colony.engine.scratch import (
    ALL,
    N_PARTIAL_SUMS,
    REACH,
    Scratch,
    conjoin,
    find_decided,
    gain_of,
)
from antrules.colony.engine.state import N_RULES, NO_SLOT, ORDER, SearchState
from antrules.compiled.jit import as_int, as_single, inlined, kernel, subkernel
from antrules.compiled.lanes import LANES, load, spread, store
from antrules.compiled.streams import below, uniform


@subkernel
def draw_candidate(goal: Goal, row: int, current: float, stream: np.ndarray) -> int:
    """Draw one of a row's best candidates or, if graded, any whose utility exceeds `current`."""
    chosen, n_better = 0, 0
    for candidate in range(len(goal.utility)):
        utility = goal.utility[candidate, row]
        if utility > current if len(goal.loadings) else utility == goal.best[row]:
            n_better += 1
            chosen = candidate if uniform(stream) * n_better < 1 else chosen
    return chosen


@subkernel
def _direction(order: Order, rule: np.ndarray) -> int:
    for at in range(FIRST, FIRST + rule[LENGTH]):
        if order.marked[rule[at] >> COLUMN_SHIFT]:
            return order.directions[rule[CANDIDATE]]
    return 0


@subkernel
def places_in_order(
    order: Order, state: SearchState, rule: np.ndarray, slot: int
) -> tuple[int, int]:
    """The first and last rank above which a rule keeps the order, were `slot` not there."""
    first, last = 0, state.totals[N_RULES]
    if len(order.levels):
        level, direction = order.levels[rule[CANDIDATE]], _direction(order, rule)
        for place in range(last + 1):
            other = state.rules[state.slots[ORDER, place]]
            if state.slots[ORDER, place] != slot:
                lead = level - order.levels[other[CANDIDATE]]
                first = place + 1 if direction * lead < 0 else first
                last = min(last, place) if _direction(order, other) * lead > 0 else last
    return first, last


@subkernel
def _take_best(scratch: Scratch, first_sum: int, rule: np.ndarray, slot: int, place: int) -> None:
    """Give a rule the candidate of highest utility, of those that keep the order at `place`.

    The factors of the rule's rows are in `scratch.sums` from `first_sum` on.
    """
    order = scratch.goal.order
    loadings = scratch.goal.loadings
    utilities = scratch.utilities
    sums = scratch.sums
    for candidate in range(len(utilities)):
        utilities[candidate] = 0
    for factor in range(loadings.shape[1]):
        total = 0.0
        for partial in range(first_sum, first_sum + N_PARTIAL_SUMS):
            total += sums[partial, factor]
        for candidate in range(len(utilities)):
            utilities[candidate] += loadings[candidate, factor] * total
    best, direction = rule[CANDIDATE], _direction(order, rule) if len(order.levels) else 0
    for candidate in range(len(utilities)):
        if utilities[candidate] > utilities[best] and not (
            direction and order.directions[candidate] != direction
        ):
            rule[CANDIDATE] = candidate
            first, last = places_in_order(order, scratch.state, rule, slot)
            best = candidate if first <= place <= last else best
    rule[CANDIDATE] = best


@inlined
def _add_row(sums: np.ndarray, at: int, goal: Goal, row: int) -> None:
    """Lanes beyond the last factor get those of the next rows, and are never read."""
    into, source = at * sums.shape[1], row * goal.loadings.shape[1]
    for lane in range(0, sums.shape[1], LANES):
        store(sums, into + lane, load(sums, into + lane) + load(goal.factors, source + lane))


@subkernel
def _clear_sums(scratch: Scratch, first_sum: int) -> None:
    sums = scratch.sums
    for at in range(first_sum * sums.shape[1], (first_sum + N_PARTIAL_SUMS) * sums.shape[1], LANES):
        store(sums, at, spread(as_single(0)))


@kernel
def choose_candidate(scratch: Scratch, settings: MoveSettings, place: int, gain: float) -> float:
    """Give the edited rule a better candidate, if a sample of its rows in REACH suggests one.

    Returns its gain, which was `gain`.
    """
    rule, rows, tests, sample = scratch.rule, scratch.rows, scratch.tests, scratch.limits.sample
    if not len(scratch.utilities):
        return gain
    conjoin(tests, tests[REACH], rule[LENGTH], rule[LENGTH], as_int(ALL))
    start, before = below(scratch.stream, tests.shape[1]), rule[CANDIDATE]
    n_rows, _ = sample_rows(tests[ALL], start, tests.shape[1], rows, as_int(0), sample)
    _clear_sums(scratch, as_int(0))
    for at in range(n_rows):
        _add_row(scratch.sums, at % N_PARTIAL_SUMS, scratch.goal, as_int(rows[at]))
    scratch.work[0] += 4 * n_rows
    _take_best(scratch, as_int(0), rule, as_int(NO_SLOT), place)
    if rule[CANDIDATE] != before:
        found = gain_of(scratch, settings, rule)
        if found > gain:
            return found
        rule[CANDIDATE] = before
    return gain


@kernel
def choose_all_candidates(scratch: Scratch) -> None:
    """Give every rule, and the default, the best candidate for the rows that it decides."""
    state, goal, decided = scratch.state, scratch.goal, scratch.tests[ALL]
    for place in range(state.totals[N_RULES] + 1):
        _clear_sums(scratch, N_PARTIAL_SUMS * state.slots[ORDER, place])
    for row in range(len(goal.support)):
        _add_row(scratch.sums, N_PARTIAL_SUMS * state.owners[row] + row % N_PARTIAL_SUMS, goal, row)
    scratch.work[0] += 2 * len(goal.support)
    for place in range(state.totals[N_RULES] + 1):
        slot = state.slots[ORDER, place]
        rule, before = state.rules[slot], state.rules[slot, CANDIDATE]
        _take_best(scratch, N_PARTIAL_SUMS * slot, rule, slot, place)
        if rule[CANDIDATE] != before:
            find_decided(scratch, state.covers[slot], place)
            assign_all(decided, slot, goal.utility[rule[CANDIDATE]], state.owners, state.values)
            scratch.work[0] += 8 * len(decided)
