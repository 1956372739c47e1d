"""The problem, the current list and the scratch memory that a move needs."""

from typing import NamedTuple

import numpy as np

from antrules.colony.engine.packing import CANDIDATE, LONGEST_RULE, PROPOSAL_WIDTH
from antrules.colony.engine.problem import Features, Goal, Limits, MoveSettings, rule_nats
from antrules.colony.engine.rowsets import has_support, total_change
from antrules.colony.engine.state import SearchState, find_reach, make_state, replica_of
from antrules.colony.engine.steps import N_STEPS
from antrules.colony.tallies import make_tallies
from antrules.compiled import jit
from antrules.compiled.bitsets import STEP, copy
from antrules.compiled.jit import subkernel
from antrules.compiled.job import Job
from antrules.compiled.lanes import aligned, padded
from antrules.compiled.packed import packed

# Bitsets in `Scratch.tests`. COVER: the rows that match the rule being edited. REACH: those that no
# rule above it decides. ALL: those in both. PART is spare.
COVER, REACH, ALL, PART = range(LONGEST_RULE, LONGEST_RULE + 4)
GAINS, LOSSES, NET = range(3)
QUANTUM = NET
N_PARTIAL_SUMS = 4  # independent sums, so that an addition need not wait for the one before


class Scratch(NamedTuple):
    features: Features
    goal: Goal
    limits: Limits
    state: SearchState
    signal: np.ndarray  # `Job.signal`, for cancelling
    pheromone: np.ndarray  # candidates x columns, and a last row for random starts
    steps: np.ndarray  # the addresses of kernels
    rule: np.ndarray  # the rule being edited, as a proposal
    tests: np.ndarray  # bitsets: one for each of its conditions, then the four above
    columns: np.ndarray  # uint32: the columns that it considers
    histogram: np.ndarray  # float32, by column and bin: GAINS, LOSSES, and two of NET
    rows: np.ndarray  # uint32: a sample
    changes: np.ndarray  # float32: each sampled row's change in utility
    pairs: np.ndarray  # the same as two halves of an integer: a gain and a loss
    totals: np.ndarray  # their GAINS and LOSSES, and the QUANTUM in which they are counted
    tallies: np.ndarray  # zero between uses, like the next
    gains: np.ndarray  # by slot
    sums: np.ndarray  # float32, N_PARTIAL_SUMS for each slot x factors
    utilities: np.ndarray  # of each graded candidate
    queue: np.ndarray  # the slots to revise
    last_column: np.ndarray  # the column of the last random first condition
    stream: np.ndarray
    work: np.ndarray  # a count of steps; unlike a clock, it is the same on every machine


def make_scratch(features: Features, goal: Goal, limits: Limits, job: Job, seed: int) -> Scratch:
    state = make_state(goal.members[-1], limits.max_rules)
    pheromone = np.ones((len(goal.utility) + 1, len(features.layout)))
    steps = np.zeros(N_STEPS, np.int64)
    made = _with_memory(packed(features), packed(goal), limits, state, job.signal, pheromone, steps)
    made.stream[0] = seed * 0xD1342543DE82EF95 % 2**64
    return made


def make_replica(of: Scratch) -> Scratch:
    """For another thread's trials of moves."""
    state = replica_of(of.state)
    return _with_memory(of.features, of.goal, of.limits, state, of.signal, of.pheromone, of.steps)


def _with_memory(
    features: Features, goal: Goal, limits: Limits, state: SearchState, *shared: np.ndarray
) -> Scratch:
    n_rows, n_columns = features.cells.shape
    n_slots, n_words = state.covers.shape
    signal, pheromone, steps = shared
    return packed(
        Scratch(
            features,
            goal,
            limits,
            state,
            signal,
            pheromone,
            steps,
            rule=jit.scratch(PROPOSAL_WIDTH, np.int64),
            tests=aligned(PART + 1, n_words, np.uint64),
            columns=jit.scratch(n_columns + 1, np.uint32),
            histogram=np.zeros((NET + 2, len(features.digit_nats)), np.float32),
            totals=jit.scratch(3),
            rows=np.empty(n_rows + max(n_words, STEP), np.uint32),
            changes=np.empty(n_rows + 1, np.float32),
            pairs=np.empty(n_rows, np.int64),
            tallies=make_tallies(),
            gains=np.zeros(n_slots),
            sums=aligned(N_PARTIAL_SUMS * n_slots, padded(goal.loadings.shape[1])),
            utilities=jit.scratch(len(goal.loadings)),
            queue=np.empty(n_slots, np.int64),
            last_column=jit.scratch(1, np.int64),
            stream=jit.scratch(1, np.uint64),
            work=jit.scratch(1, np.int64),
        )
    )


@subkernel
def conjoin(tests: np.ndarray, everyone: np.ndarray, length: int, negated: int, out: int) -> None:
    """Set `out` to those of `everyone` that pass the first `length` tests, but fail `negated`."""
    cover = tests[out]
    copy(everyone, cover)
    for at in range(length):
        test, flip = tests[at], np.uint64(0) - np.uint64(at == negated)
        for word in range(len(cover)):
            cover[word] &= test[word] ^ flip


@subkernel
def find_decided(scratch: Scratch, cover: np.ndarray, place: int) -> None:
    """Set REACH to the rows that get as far as a rank, and ALL to those of them in `cover`."""
    reach, decided = scratch.tests[REACH], scratch.tests[ALL]
    find_reach(scratch.state, place, reach)
    for word in range(len(cover)):
        decided[word] = cover[word] & reach[word]


@subkernel
def gain_of(scratch: Scratch, settings: MoveSettings, rule: np.ndarray) -> float:
    """What a rule would gain by deciding the rows in ALL, less its penalty."""
    goal, decided = scratch.goal, scratch.tests[ALL]
    scratch.work[0] += 8 * len(decided)
    if not has_support(decided, goal.support, scratch.limits.min_support):
        return -np.inf
    gain = total_change(decided, goal.utility[rule[CANDIDATE]], scratch.state.values)
    return gain - settings.penalty * rule_nats(scratch.features, rule)


@subkernel
def is_better(gain: float, other: float) -> bool:
    """By more than rounding."""
    return gain > other + 1e-5 * min(abs(gain), abs(other)) + 1e-6
