"""Changing a list by one rule at a time, wherever it gains by that.

Samples of the rows suggest a rule's conditions, candidate and place. Its gain is then computed
exactly, on all the rows.
"""

import numpy as np

from antrules.colony import tuning
from antrules.colony.engine.candidates import places_in_order
from antrules.colony.engine.packing import BELOW, FIRST, LENGTH, REPLACED, TRIAL, rule_size
from antrules.colony.engine.problem import MoveSettings, rule_nats, select
from antrules.colony.engine.rowsets import total_change
from antrules.colony.engine.scratch import (
    ALL,
    COVER,
    PART,
    REACH,
    Scratch,
    conjoin,
    find_decided,
    gain_of,
    is_better,
)
from antrules.colony.engine.state import (
    DEFAULT_SLOT,
    N_RULES,
    NEVER,
    NO_SLOT,
    ORDER,
    RANK,
    SIZE,
    find_reach,
    insert,
    take_out,
)
from antrules.colony.engine.steps import (
    CHOOSE_ALL,
    CHOOSE_CANDIDATE,
    GROW_RULE,
    MAKE_MOVE,
    PLACE_RULE,
    POLISH,
    PROPOSE,
)
from antrules.compiled.bitsets import copy, count
from antrules.compiled.calls import call_float, call_int, call_void
from antrules.compiled.jit import as_bool, as_int, kernel, subkernel
from antrules.compiled.streams import below

# The moves. ADOPT takes a given proposal if it still gains, and APPEND puts a given rule last.
# REGRADE gives graded rules their best candidates, as GROW and REVISE do after any change.
GROW, REVISE, ADOPT, REMOVE, APPEND, REGRADE = range(6)
NO_CHANGE = -1.0


@subkernel
def _load_tests(scratch: Scratch, source: np.ndarray) -> None:
    """Make `source` the edited rule."""
    copy(source, scratch.rule)
    for at in range(source[LENGTH]):
        select(scratch.features, source[FIRST + at], scratch.tests[at])
    scratch.work[0] += source[LENGTH] * scratch.tests.shape[1]


@subkernel
def _appraised(scratch: Scratch, settings: MoveSettings) -> float:
    """What a proposal with the rows COVER gains now that the list may have changed."""
    state, rule = scratch.state, scratch.rule
    place = min(state.slots[RANK, rule[BELOW]], state.totals[N_RULES])
    rule[BELOW] = state.slots[ORDER, place]
    first, last = places_in_order(scratch.goal.order, state, rule, as_int(NO_SLOT))
    find_decided(scratch, scratch.tests[COVER], place)
    return gain_of(scratch, settings, rule) if first <= place <= last else -np.inf


@kernel
def propose(scratch: Scratch, settings: MoveSettings, move: int, place: int, gain: float) -> float:
    """Make the edited rule, or improve one that has this `place` and `gain`. Returns its gain."""
    state, rule, tests, steps = scratch.state, scratch.rule, scratch.tests, scratch.steps
    room = min(scratch.limits.max_rule_length, scratch.limits.max_conditions - state.totals[SIZE])
    if room < 1 or state.totals[N_RULES] >= scratch.limits.max_rules:
        return -np.inf
    if move == ADOPT:
        return _appraised(scratch, settings) if 0 < rule_size(rule) <= room else -np.inf
    if move == GROW:
        place = call_int(steps[GROW_RULE], (scratch, settings, room))
        if not rule[LENGTH]:
            return -np.inf
        conjoin(tests, tests[REACH], rule[LENGTH], rule[LENGTH], as_int(ALL))
        gain = gain_of(scratch, settings, rule)
        gain = call_float(steps[PLACE_RULE], (scratch, settings, place, gain))
        penalty = settings.penalty * rule_nats(scratch.features, rule)
        if gain + penalty < tuning.WORTH_POLISHING * penalty:
            return gain
        place = state.slots[RANK, rule[BELOW]]
    if scratch.limits.local_search and settings.loss_weight == 1:
        find_reach(state, place, tests[REACH])
        if move == GROW:
            gain = call_float(steps[CHOOSE_CANDIDATE], (scratch, settings, place, gain))
        polished = call_float(steps[POLISH], (scratch, settings, room, gain))
        if polished > gain:
            gain = call_float(steps[CHOOSE_CANDIDATE], (scratch, settings, place, polished))
    return call_float(steps[PLACE_RULE], (scratch, settings, place, gain))


@kernel
def make_move(
    scratch: Scratch, settings: MoveSettings, move: int, slot: int, is_trial: bool
) -> float:
    """What the list gains, or NO_CHANGE. After a trial the list is as it was.

    The rule in `slot`, if there is one, is out of the list meanwhile.
    """
    state, tests, rule, utility = scratch.state, scratch.tests, scratch.rule, scratch.goal.utility
    place, old_gain = state.totals[N_RULES], 0.0
    if slot != NO_SLOT:
        place = state.slots[RANK, slot]
        find_decided(scratch, state.covers[slot], place)
        if move == REVISE and count(tests[ALL]) == state.revised_at[slot]:
            return NO_CHANGE
        copy(tests[ALL], tests[PART])
        scratch.work[0] += take_out(state, utility, place, tests[PART], scratch.rows)
        if move == REMOVE:
            return 0.0
        old_gain = gain_of(scratch, settings, state.rules[slot])
    if move == REVISE:
        _load_tests(scratch, state.rules[slot])
    if move == APPEND:
        conjoin(tests, state.covers[DEFAULT_SLOT], rule[LENGTH], rule[LENGTH], as_int(COVER))
        gain, rule[BELOW] = np.inf, DEFAULT_SLOT
    else:
        gain = call_float(scratch.steps[PROPOSE], (scratch, settings, move, place, old_gain))
    is_new, is_dropped = is_better(gain, max(old_gain, 0.0)), slot != NO_SLOT and old_gain <= 0
    gained = gain - old_gain if is_new else -old_gain if is_dropped else NO_CHANGE
    if is_new and not is_trial:
        place, slot = state.slots[RANK, rule[BELOW]], state.slots[ORDER, state.totals[N_RULES] + 1]
        for at in range(state.rules.shape[1]):  # what lies beyond its length depends on the thread
            state.rules[slot, at] = rule[at] * (at < FIRST + rule[LENGTH])
        copy(tests[COVER], state.covers[slot])
    elif slot == NO_SLOT or (is_dropped and not is_trial):
        return gained
    elif not is_new:
        rule[LENGTH] = 0  # nothing is proposed in its stead
    find_decided(scratch, state.covers[slot], place)
    insert(state, utility, tests[ALL], place)
    state.revised_at[slot] = NEVER if is_new and move != APPEND else count(tests[ALL])
    scratch.work[0] += 8 * tests.shape[1]
    return gained


@kernel
def perform(
    scratch: Scratch,
    settings: MoveSettings,
    move: int,
    times: int,
    given: np.ndarray,
    covers: np.ndarray,
) -> tuple[int, int, int, int, float, float]:
    """Make a move some times. ADOPT and APPEND take `given` rules, and ADOPT their `covers`.

    Returns the number of changes; the list's rules and size; the work so far; and the list's regret
    and its size in nats.
    """
    goal, state, order = scratch.goal, scratch.state, scratch.state.slots[ORDER]
    changes, nats = 0, 0.0
    for task in range(times * (move == REVISE)):
        scratch.queue[task] = order[times - 1 - task]
    for task in range(times):
        if scratch.signal[0]:
            break
        slot = scratch.queue[task] if move == REVISE else NO_SLOT
        if move == REMOVE:
            slot = order[below(scratch.stream, state.totals[N_RULES])]
        elif move == APPEND:
            _load_tests(scratch, given[task])
        elif move == ADOPT:
            copy(given[task], scratch.rule)
            copy(covers[given[task, TRIAL]], scratch.tests[COVER])
            slot = given[task, REPLACED]
        arguments = scratch, settings, move, slot, as_bool(False)
        changes += call_float(scratch.steps[MAKE_MOVE], arguments) != NO_CHANGE
    if len(goal.loadings) and (move == REGRADE or (changes and move <= REVISE)):
        call_void(scratch.steps[CHOOSE_ALL], (scratch,))
    for place in range(state.totals[N_RULES]):
        nats += rule_nats(scratch.features, state.rules[order[place]])
    regret = total_change(state.covers[DEFAULT_SLOT], goal.best, state.values)
    return changes, state.totals[N_RULES], state.totals[SIZE], scratch.work[0], regret, nats
