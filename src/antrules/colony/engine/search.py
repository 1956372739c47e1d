"""The search for a list. Colonies start from different defaults, and the best one carries on."""

from dataclasses import dataclass
from random import Random
from threading import Event

import numpy as np

from antrules.colony import tuning
from antrules.colony.engine.criteria import Criterion
from antrules.colony.engine.editor import ListEditor
from antrules.colony.engine.packing import CANDIDATE, default_only
from antrules.colony.engine.pheromone import lay_pheromone

_CAUTIOUS = (False, True, True, True, False, True)  # whether each colony starts with pure rules
_MOST_RANDOM_PAIRS = 150_000  # cap on random starts x columns, in one greedy pass
_MENDING_ATTEMPTS = 12
OVERHEAD = 60_000  # work that an ant costs however small the table


@dataclass(frozen=True)
class Solution:
    rules: np.ndarray
    regret: float
    nats: float
    loss: float


@dataclass
class Search:
    editor: ListEditor
    criterion: Criterion
    random: Random
    n_ants: int  # between updates of the pheromone
    use_pheromone: bool
    abandoned: Event  # once it is set, any list will do
    ants: int = 0
    history: list[tuple[float, np.ndarray]] | None = None  # best loss and pheromone, by update
    _budget: float = 1
    _factor: float = 1  # on the penalty, raised while the list is at its cap on size

    @property
    def work(self) -> int:
        return self.editor.work + OVERHEAD * self.ants

    @property
    def stake(self) -> float:
        """The regret of the best list without rules."""
        goal = self.editor.goal
        return float((goal.best - goal.utility[goal.ranked[0]]).sum())

    def run(
        self, budget: float, start: np.ndarray | None = None, random_start: bool = False
    ) -> Solution:
        """Search until the work done reaches `budget`. At least one list is built.

        The first colony's default is the best candidate overall, and later ones take the others in
        turn. A cautious colony begins with nearly pure rules, since a broad first rule with
        exceptions can hide the few exact ones.
        """
        self._budget = budget
        ranked = self.editor.goal.ranked
        candidates = [ranked[0], *np.resize(ranked[1:], len(_CAUTIOUS) - 1)]
        starts = list(zip(map(default_only, candidates), _CAUTIOUS, strict=True))
        starts = starts[: 1 if self.editor.is_graded else None]  # a graded default moves by itself
        if start is not None and len(start) > 1:
            starts[0] = (start, False)
        found, shared = [], tuning.SHARE_FOR_RIVALS * budget
        for turn, (rules, cautious) in enumerate(starts, 1):
            begun = self.work
            built = self._build(rules, random_start and turn == 1, cautious)
            next_build_ends = 2 * self.work - begun
            found.append(self._improve(built, shared * turn / len(starts)))
            if max(next_build_ends, self.work) > shared or self.abandoned.is_set():
                break
        return self.resume(min(found, key=lambda solution: solution.loss), budget)

    def resume(self, best: Solution, budget: float) -> Solution:
        self._budget = budget
        return self._improve(best, budget)

    def with_support(self, found: Solution) -> Solution:
        """Mend a list in which other rules have left one, or the default, with too few rows.

        Such a rule is revised or dropped. The last rule takes the place of such a default.
        """
        editor = self.editor
        editor.load(found.rules)
        self._set_penalty(found, 1)
        if editor.are_thin()[:-1].any():
            self._local_search(everything=True)
            found = self._solution()
        if len(found.rules) == 1 or not editor.are_thin()[-1]:
            return found
        editor.load(np.vstack([found.rules[:-2], default_only(found.rules[-2, CANDIDATE])]))
        editor.grow(_MENDING_ATTEMPTS)
        self._local_search()
        return self._solution()

    def _build(self, rules: np.ndarray, random_start: bool, cautious: bool) -> Solution:
        """One greedy pass. The penalty starts high, so that the rules which matter come first."""
        editor = self.editor
        editor.load(rules)
        editor.pheromone[:] = 1
        best = now = first = self._solution()
        n_candidates, n_columns = editor.goal.allowed.shape
        n_candidates = 2 if editor.is_graded else n_candidates
        usual = self.criterion.penalty(now.regret) * editor.features.nats.mean()
        room = min(editor.limits.max_conditions, 4 * editor.limits.max_rules)
        factor, changes = max(now.regret / usual / (4 * room + 4), tuning.FIRST_FACTOR), 0
        for turn in range(2 * cautious):
            self._set_penalty(
                now, max(1, factor / 2**turn), loss_weight=tuning.CAUTIOUS_LOSS_WEIGHT
            )
            editor.grow(8 + min(2 * n_candidates, 64) + editor.n_rules)
        while now.regret > 0 and not self.abandoned.is_set():
            self._set_penalty(now, factor)
            changes = editor.grow(4 + min(2 * n_candidates, 64) + editor.n_rules // 2 + changes)
            if random_start and factor == 1:
                self._set_penalty(now, 1, random_starts=1.0)
                changes += editor.grow(min(3 * n_columns, _MOST_RANDOM_PAIRS // n_columns))
                random_start = False
            self._local_search(everything=now is first)
            now = self._solution()
            best = now if now.loss < best.loss else best
            self._lay_pheromone(now, best)
            self._factor = self._factor if self._is_full() else factor
            is_late = self.work > 2 * self._budget
            if factor == 1 and (4 * changes <= editor.n_rules or is_late):
                break
            factor = max(1.0, factor / 2)
        return best

    def _improve(self, best: Solution, until: float) -> Solution:
        if self.work >= until:
            return best
        editor, current, idle = self.editor, best, 0
        editor.load(best.rules)
        restore_current = editor.remember()
        while self.work < until and idle < tuning.PATIENCE + 2 * len(best.rules):
            if self.abandoned.is_set():
                break
            found = self._run_ant(current)
            idle = 0 if found.loss < best.loss - 1e-6 else idle + 1
            best = best if idle else found
            nat = self.criterion.loss(current.regret, 1) - self.criterion.loss(current.regret, 0)
            if found.loss <= current.loss + tuning.TEMPERATURE * nat * self.random.expovariate(1):
                current, restore_current = found, editor.remember()
            else:
                restore_current()
            if self.ants % self.n_ants == 0:
                self._lay_pheromone(current, best)
        return best

    def _run_ant(self, current: Solution) -> Solution:
        """One ant: remove up to three rules, grow new ones, and run the local search."""
        editor, random = self.editor, self.random
        self.ants += 1
        attempts = 4 + 2 * editor.remove(random.randrange(4)) + editor.n_rules // 3
        if self._factor > 1:
            self._set_penalty(current, self._factor ** random.uniform(0.5, 1.2))
            editor.grow(attempts)
            self._local_search(everything=True)
            self._factor = max(1.01, self._factor * (1.15 if self._is_full() else 0.9))
        # Part of a graded rule's gain shows only once the other rules have adapted to it.
        self._set_penalty(current, random.uniform(tuning.DISCOUNT, 1) if editor.is_graded else 1)
        editor.grow(attempts)
        self._set_penalty(current, 1)
        self._local_search(everything=self._factor > 1)
        return self._solution()

    def _local_search(self, everything: bool = False) -> None:
        if self.editor.limits.local_search:
            self.editor.revise(everything)

    def _is_full(self) -> bool:
        editor, caps = self.editor, self.editor.limits
        return editor.size >= caps.max_conditions or editor.n_rules >= caps.max_rules

    def _set_penalty(self, now: Solution, factor: float, **others: float) -> None:
        self.editor.set_penalty(factor * self.criterion.penalty(now.regret), **others)

    def _solution(self) -> Solution:
        regret, nats = self.editor.regret, self.editor.nats
        if self._budget:
            self.editor.job.report(min(1, self.work / self._budget))
        return Solution(self.editor.rules(), regret, nats, self.criterion.loss(regret, nats))

    def _lay_pheromone(self, current: Solution, best: Solution) -> None:
        pheromone = self.editor.pheromone[:-1]
        if self.use_pheromone and len(current.rules) > 1:
            lay_pheromone(pheromone, current.rules, np.empty(pheromone.shape[1]))
        if self.history is not None:
            self.history.append((best.loss, pheromone.copy()))
