"""The list that a colony is working on, and which of its rules decides each row."""

from typing import NamedTuple

import numpy as np

from antrules.colony.engine.packing import CANDIDATE, RULE_WIDTH, rule_size
from antrules.colony.engine.rowsets import assign, assign_all
from antrules.compiled.bits import WORD
from antrules.compiled.bitsets import copy, remove
from antrules.compiled.jit import as_index, as_int, scratch, subkernel
from antrules.compiled.lanes import LANES, aligned, load, store

N_RULES, SIZE, N_CHECKPOINTS, REACHED = range(4)
ORDER, RANK = range(2)
DEFAULT_SLOT, NO_SLOT = 0, -1
NEVER = -1  # in `revised_at`, for a rule that is due for revision; in REACHED, for no rank
_CHECKPOINT = 16  # ranks between the stored sets of rows that are still undecided


class SearchState(NamedTuple):
    """A rule keeps its slot while it moves. The default has slot 0, and free slots rank last."""

    rules: np.ndarray  # by slot
    covers: np.ndarray  # by slot: the bitset of rows that match
    revised_at: np.ndarray  # by slot: how many rows it decided at its last revision
    slots: np.ndarray  # ORDER: by rank. RANK: by slot
    owners: np.ndarray  # int32: the slot of the rule that decides each row
    values: np.ndarray  # float32: the utility of that rule's candidate
    checkpoints: np.ndarray  # bitsets: the rows that reach rank 0, _CHECKPOINT, and so on
    totals: np.ndarray  # N_RULES, SIZE, N_CHECKPOINTS that are current, and the last rank REACHED


def make_state(everyone: np.ndarray, max_rules: int) -> SearchState:
    n_slots = max_rules + 1
    covers = aligned(n_slots, len(everyone), np.uint64)  # most slots are never touched
    covers[DEFAULT_SLOT] = everyone
    return _state_of(np.zeros((n_slots, RULE_WIDTH), np.int64), covers, np.zeros(n_slots, np.int64))


def replica_of(state: SearchState) -> SearchState:
    """For trials of moves, which change no slot's rule or cover, and so can share them."""
    return _state_of(state.rules, state.covers, state.revised_at)


@subkernel
def copy_state(state: SearchState, replica: SearchState) -> None:
    for at in range(state.slots.shape[1]):
        replica.slots[ORDER, at] = state.slots[ORDER, at]
        replica.slots[RANK, at] = state.slots[RANK, at]
    for at in range(0, len(state.owners), LANES):
        store(replica.owners, at, load(state.owners, at))
        store(replica.values, at, load(state.values, at))
    totals = replica.totals
    totals[N_RULES], totals[SIZE] = state.totals[N_RULES], state.totals[SIZE]
    totals[N_CHECKPOINTS], totals[REACHED] = 1, NEVER


def set_totals(state: SearchState, n_rules: int, size: int) -> None:
    """For another list, of which no reach is known."""
    state.totals[:] = n_rules, size, 1, NEVER


def _state_of(rules: np.ndarray, covers: np.ndarray, revised_at: np.ndarray) -> SearchState:
    n_slots, n_words = covers.shape
    checkpoints = aligned(n_slots // _CHECKPOINT + 1, n_words, np.uint64)
    checkpoints[0] = covers[DEFAULT_SLOT]
    return SearchState(
        rules,
        covers,
        revised_at,
        slots=np.zeros((2, n_slots), np.int64),
        owners=aligned(1, WORD * n_words, np.int32)[0],
        values=aligned(1, WORD * n_words)[0],
        checkpoints=checkpoints,
        totals=scratch(4, np.int64),
    )


@subkernel
def find_reach(state: SearchState, place: int, reach: np.ndarray) -> None:
    """The rows that no rule above the rank `place` decides. `reach` holds the last call's."""
    known = min(place // _CHECKPOINT, state.totals[N_CHECKPOINTS] - 1)
    start, state.totals[REACHED] = state.totals[REACHED], place
    if not known * _CHECKPOINT <= start <= place:
        copy(state.checkpoints[known], reach)
        start = known * _CHECKPOINT
    for rank in range(start + 1, place + 1):
        remove(state.covers[state.slots[ORDER, rank - 1]], reach)
        if rank % _CHECKPOINT == 0:
            copy(reach, state.checkpoints[rank // _CHECKPOINT])
            state.totals[N_CHECKPOINTS] = rank // _CHECKPOINT + 1


@subkernel
def _rerank(state: SearchState, source: int, target: int) -> int:
    """Move the slot at the rank `source` to the rank `target`, and return that slot."""
    order, rank, totals = state.slots[ORDER], state.slots[RANK], state.totals
    slot, step = order[source], 1 if target > source else -1
    for at in range(source, target, step):
        order[at] = order[at + step]
        rank[order[at]] = at
    order[target], rank[slot] = slot, target
    totals[N_CHECKPOINTS] = min(totals[N_CHECKPOINTS], min(source, target) // _CHECKPOINT + 1)
    totals[REACHED] = totals[REACHED] if totals[REACHED] <= min(source, target) else NEVER
    return slot


@subkernel
def insert(state: SearchState, utility: np.ndarray, decided: np.ndarray, place: int) -> None:
    """Put the rule in the first free slot, the one freed last, just above the rank `place`."""
    state.totals[N_RULES] += 1
    slot = _rerank(state, state.totals[N_RULES], place)
    state.totals[SIZE] += rule_size(state.rules[slot])
    assign_all(decided, slot, utility[state.rules[slot, CANDIDATE]], state.owners, state.values)


@subkernel
def take_out(
    state: SearchState, utility: np.ndarray, place: int, decided: np.ndarray, words: np.ndarray
) -> int:
    """Take out the rule at a rank, and hand its rows to those below. This empties `decided`."""
    slot = _rerank(state, place, state.totals[N_RULES])
    state.totals[N_RULES] -= 1
    state.totals[SIZE] -= rule_size(state.rules[slot])
    n_words = 0
    for word in range(len(decided)):
        words[n_words] = word
        n_words += decided[word] != 0
    work = n_words * (state.totals[N_RULES] + 1 - place)
    while n_words:
        successor, n_left = state.slots[ORDER, place], as_index(0)
        cover, values = state.covers[successor], utility[state.rules[successor, CANDIDATE]]
        for at in range(n_words):
            pending = words[at]
            bits = decided[pending] & cover[pending]
            if bits:
                decided[pending] ^= bits
                assign(bits, as_int(pending), successor, values, state.owners, state.values)
                work += 4
            words[n_left] = pending
            n_left += as_index(decided[pending] != 0)
        place, n_words = place + 1, as_int(n_left)
    return work
