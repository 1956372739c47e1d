"""Finding where in the list the edited rule gains most."""

import numpy as np

from antrules.colony.engine.candidates import places_in_order
from antrules.colony.engine.packing import BELOW, CANDIDATE, LENGTH
from antrules.colony.engine.problem import MoveSettings
from antrules.colony.engine.rowsets import sample_rows
from antrules.colony.engine.scratch import COVER, Scratch, conjoin, find_decided, gain_of
from antrules.colony.engine.state import DEFAULT_SLOT, N_RULES, NO_SLOT, ORDER
from antrules.compiled.jit import as_int, kernel
from antrules.compiled.streams import below


@kernel
def place_rule(scratch: Scratch, settings: MoveSettings, usual: int, gain: float) -> float:
    """Keep the `usual` rank, which has this `gain`, or take one that a sample suggests.

    Returns the rule's gain. Its BELOW gets the slot at that rank, and COVER its rows.
    """
    goal, state, rule, gains = scratch.goal, scratch.state, scratch.rule, scratch.gains
    conjoin(scratch.tests, state.covers[DEFAULT_SLOT], rule[LENGTH], rule[LENGTH], as_int(COVER))
    cover, rows, utility = scratch.tests[COVER], scratch.rows, goal.utility[rule[CANDIDATE]]
    start = below(scratch.stream, len(cover))
    n_rows, _ = sample_rows(cover, start, len(cover), rows, as_int(0), scratch.limits.sample)
    scratch.work[0] += 4 * n_rows + 4 * len(cover)
    for at in range(n_rows):
        row = rows[at]
        gains[np.uint32(state.owners[row])] += utility[row] - state.values[row]
    first, last = places_in_order(goal.order, state, rule, as_int(NO_SLOT))
    total, most, place = 0.0, -np.inf, last
    for rank in range(state.totals[N_RULES], -1, -1):  # so that the lowest of equals wins
        slot = state.slots[ORDER, rank]
        total, gains[slot] = total + gains[slot], 0
        if first <= rank <= last and total > most + 1e-9:
            most, place = total, rank
    if first > last:
        gain = -np.inf
    elif place != usual or gain == -np.inf:
        find_decided(scratch, cover, place)
        found = gain_of(scratch, settings, rule)
        gain, place = (gain, usual) if first <= usual <= last and gain > found else (found, place)
    rule[BELOW] = state.slots[ORDER, place]
    return gain
