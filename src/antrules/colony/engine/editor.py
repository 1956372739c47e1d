"""A list under revision: the Python side of the kernels in `moves`."""

from collections.abc import Callable

import numpy as np

from antrules.colony.engine.linking import linked
from antrules.colony.engine.moves import APPEND, GROW, REMOVE, REVISE, perform
from antrules.colony.engine.packing import CANDIDATE, RULE_WIDTH
from antrules.colony.engine.problem import Features, Goal, Limits, MoveSettings
from antrules.colony.engine.scratch import make_scratch
from antrules.colony.engine.state import DEFAULT_SLOT, NEVER, ORDER, set_totals
from antrules.compiled.job import Job

_NO_RULES = np.zeros((0, RULE_WIDTH), np.int64)
_NO_COVERS = np.zeros((0, 0), np.uint64)


class ListEditor:
    """The moves that change the list return how many changes they made."""

    def __init__(self, features: Features, goal: Goal, limits: Limits, job: Job, seed: int) -> None:
        self.features, self.goal, self.limits, self.job = features, goal, limits, job
        self.is_graded = len(goal.loadings) > 0
        self.settings = MoveSettings(penalty=1.0)
        self.n_rules = self.size = self.work = 0
        self.regret = self.nats = 0.0
        self._scratch = linked(make_scratch(features, goal, limits, job, seed))
        self._state, self.pheromone = self._scratch.state, self._scratch.pheromone

    def set_penalty(self, penalty: float, **others: float) -> None:
        # Kernels that are called by address take floats, and no other numbers.
        self.settings = MoveSettings(*map(float, MoveSettings(penalty, **others)))

    def rules(self) -> np.ndarray:
        return self._state.rules.take(self._state.slots[ORDER, : self.n_rules + 1], axis=0)

    def are_thin(self) -> np.ndarray:
        """Whether each rule, and last the default, decides fewer rows than it must."""
        state, support = self._state, self.goal.support
        by_slot = np.bincount(state.owners[: len(support)], support, len(state.rules))
        return by_slot[state.slots[ORDER, : self.n_rules + 1]] < self.limits.min_support

    def load(self, rules: np.ndarray) -> None:
        state, default = self._state, rules[-1, CANDIDATE]
        set_totals(state, 0, 0)
        state.owners[:], state.values[:] = DEFAULT_SLOT, self.goal.utility[default]
        state.slots[:] = np.arange(len(state.rules))
        state.rules[DEFAULT_SLOT, CANDIDATE] = default
        self._perform(APPEND, len(rules) - 1, np.ascontiguousarray(rules))

    def remember(self) -> Callable[[], None]:
        """A function that brings the present list back, faster than `load` would."""
        state, figures = self._state, (self.n_rules, self.size, self.regret, self.nats)
        used = state.slots[ORDER, : self.n_rules + 1].copy()
        by_slot = [
            (part, part.take(used, axis=0))
            for part in (state.rules, state.covers, state.revised_at)
        ]
        whole = [(part, part.copy()) for part in (state.slots, state.owners, state.values)]

        def restore() -> None:
            for part, kept in by_slot:
                part[used] = kept
            for part, kept in whole:
                part[:] = kept
            self.n_rules, self.size, self.regret, self.nats = figures
            set_totals(state, self.n_rules, self.size)

        return restore

    def remove(self, n_rules: int) -> int:
        """Take out rules at random."""
        return self._perform(REMOVE, min(n_rules, self.n_rules)) if n_rules else 0

    def grow(self, attempts: int) -> int:
        return self._perform(GROW, attempts)

    def revise(self, everything: bool = False) -> int:
        """Polish, move or drop the rules whose rows have changed."""
        if everything:
            self._state.revised_at[:] = NEVER
        return self._revise_due()

    def _revise_due(self) -> int:
        return self._perform(REVISE, self.n_rules)

    def _perform(
        self, move: int, times: int, given: np.ndarray = _NO_RULES, covers: np.ndarray = _NO_COVERS
    ) -> int:
        outcome = perform(self._scratch, self.settings, move, times, given, covers)
        changes, self.n_rules, self.size, self.work, self.regret, self.nats = outcome
        self.job.check()
        return changes
