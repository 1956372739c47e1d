"""Sharing the moves on a large table among threads.

A batch of moves is tried on the same list, each thread with its own replica. Those that gain are
then made, if they still do. Batches depend on the list and never on the threads.
"""

import numpy as np

from antrules.colony import tuning
from antrules.colony.engine.editor import ListEditor
from antrules.colony.engine.moves import ADOPT, GROW, NO_CHANGE, REGRADE, REVISE
from antrules.colony.engine.packing import PROPOSAL_WIDTH, REPLACED, TRIAL
from antrules.colony.engine.problem import Features, Goal, Limits, MoveSettings
from antrules.colony.engine.scratch import COVER, Scratch, make_replica
from antrules.colony.engine.state import NO_SLOT, ORDER, copy_state
from antrules.colony.engine.steps import MAKE_MOVE
from antrules.compiled.bitsets import copy
from antrules.compiled.calls import call_float
from antrules.compiled.counters import claim
from antrules.compiled.jit import as_bool, kernel
from antrules.compiled.job import Job
from antrules.compiled.streams import start_stream


class BatchEditor(ListEditor):
    def __init__(self, features: Features, goal: Goal, limits: Limits, job: Job, seed: int) -> None:
        super().__init__(features, goal, limits, job, seed)
        self._seed, self._n_tried = seed, 0
        self._replicas: list[Scratch] = []
        self._covers = self._state.covers[:0]  # of the last trials' rules

    def grow(self, attempts: int) -> int:
        changes, attempts = 0, attempts and max(attempts, tuning.LEAST_BATCH)
        while attempts >= tuning.LEAST_BATCH:
            # The fewer rules there are, the more likely two new ones are to take the same rows.
            size = max(min(attempts, self.n_rules, tuning.MOST_BATCH), tuning.LEAST_BATCH)
            proposals, gains = self._trials(GROW, np.full(size, NO_SLOT))
            adopted = self._adopt(proposals[np.argsort(-gains, kind="stable")])
            # An attempt whose rule was overtaken by another is made again.
            overtaken = len(gains) - adopted if adopted else 0
            changes, attempts = changes + adopted, attempts - size + overtaken
        return self._regraded(changes)

    def _revise_due(self) -> int:
        changes, slots = 0, self._state.slots[ORDER, : self.n_rules].copy()
        for batch in np.array_split(slots, 1 + len(slots) // tuning.MOST_BATCH)[::-1]:
            changes += self._adopt(self._trials(REVISE, batch)[0])
        return self._regraded(changes)

    def _regraded(self, changes: int) -> int:
        if changes and self.is_graded:
            self._perform(REGRADE, 0)
        return changes

    def _trials(self, move: int, slots: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The proposals that would change the list, and what each would gain."""
        size = len(slots)
        n_threads = min(self.job.n_threads, size)
        while len(self._replicas) < n_threads:
            self._replicas.append(make_replica(self._scratch))
        if len(self._covers) < size:
            self._covers = np.empty((2 * size, self._covers.shape[1]), np.uint64)
        proposals, gains = np.empty((size, PROPOSAL_WIDTH), np.int64), np.empty(size)
        n_claimed = np.zeros(1, np.int64)
        batch = self.settings, move, slots, self._seed, self._n_tried, n_claimed

        def try_on(replica: Scratch) -> int:
            if n_claimed[0] >= size:  # no thread was free in time
                return 0
            return _try_moves(self._scratch, replica, *batch, proposals, self._covers, gains)

        self._scratch.work[0] += sum(self.job.map(try_on, self._replicas[:n_threads]))
        self.job.check()
        self._n_tried += size
        useful = gains != NO_CHANGE
        return proposals[useful], gains[useful]

    def _adopt(self, proposals: np.ndarray) -> int:
        """The trials have already counted the work of these moves."""
        work = int(self._scratch.work[0])
        changes = self._perform(ADOPT, len(proposals), proposals, self._covers)
        self.work = self._scratch.work[0] = work
        return changes


@kernel
def _try_moves(
    original: Scratch,
    scratch: Scratch,
    settings: MoveSettings,
    move: int,
    slots: np.ndarray,
    seed: int,
    first: int,
    counter: np.ndarray,
    proposals: np.ndarray,
    covers: np.ndarray,
    gains: np.ndarray,
) -> int:
    """Fill `proposals`, `covers` and `gains` by trials of GROW or REVISE, numbered from `first`.

    Threads that share the `counter` share the trials, each of which depends only on its number.
    Returns the work of those that this one took.
    """
    copy_state(original.state, scratch.state)
    scratch.work[0] = 0
    while not scratch.signal[0]:
        task = claim(counter)
        if task >= len(slots):
            break
        start_stream(scratch.stream, seed, move, first, task)
        scratch.last_column[0] = first + task
        arguments = scratch, settings, move, slots[task], as_bool(True)
        gains[task] = call_float(scratch.steps[MAKE_MOVE], arguments)
        if gains[task] != NO_CHANGE:
            scratch.rule[REPLACED], scratch.rule[TRIAL] = slots[task], task
            copy(scratch.rule, proposals[task])
            copy(scratch.tests[COVER], covers[task])
    return scratch.work[0]
