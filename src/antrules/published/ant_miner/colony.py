"""Running a colony of the Ant-Miner family: its parts, its memory, its threads and its trace."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numba
import numpy as np
from numba import boolean, float64, int64, uint64, void

from antrules.compiled.calls import addresses_of
from antrules.compiled.job import Job
from antrules.compiled.packed import packed
from antrules.published.ant_miner.construction import build_rule
from antrules.published.ant_miner.drawing import ask_user
from antrules.published.ant_miner.extras import Running, VertexSets, unused
from antrules.published.ant_miner.feasibility import refuse_by_bitsets, refuse_by_rows
from antrules.published.ant_miner.iterations import run_steps
from antrules.published.ant_miner.pairs import Pairs, in_pairs
from antrules.published.ant_miner.remaining import update_kept
from antrules.published.ant_miner.solutions import ENDED, ITERATIONS, SPENT, Solutions
from antrules.published.ant_miner.trails import Trails
from antrules.published.ant_miner.two_classes import CUT_SPEED, cut_two_classes
from antrules.published.ant_miner.workspace import (
    KEY,
    Ant,
    ColonySettings,
    Memo,
    Model,
    Parts,
    Workspace,
)
from antrules.published.common.covering import cover
from antrules.published.common.cuts import Cutter
from antrules.published.common.decoding import TermRule
from antrules.published.common.encoded import Encoded
from antrules.published.common.functions import Chosen, Part, Slot
from antrules.published.common.heuristics import Graph
from antrules.published.common.tally import Tally
from antrules.published.common.terms import make_term, term_parts
from antrules.published.common.tracing import Tracer
from antrules.trace import moments

SHARE_OF_WORK_LEFT = 1 / 8
RATING_SLOTS = 2**14 - 1  # more would leave the core's own cache
_NO_PARTS = packed(Parts())
_BITSET = uint64[::1]
# The result of a part, and what it takes after the workspace, if that is not (int64, int64).
_SIGNATURES = {
    "cut": (int64, _BITSET, int64, int64),
    "ask": (int64, int64, int64, int64),
    "split": (int64, int64, int64),
    "amount_quality": (float64, _BITSET, _BITSET),
}
_COMPILE_ORDER = {"build": -3, "construct": -2, "prepare": -1, "steps": 1, "split": 2, "cut": 2}


@dataclass(frozen=True)
class Design:
    """What sets one algorithm of the family apart."""

    graph: Graph
    parts: Mapping[str, Any]  # by field of `Parts`: a `part` of the workspace, or a `Chosen`
    trails: Trails
    capacity: int  # of a solution's row
    settings: Mapping[str, Any] = field(default_factory=dict)  # by field of `ColonySettings`
    max_rules: int = 0  # of a solution that is scored as a whole
    memo_slots: int = 32  # for each column and 64 rows
    extras: Callable[[], Mapping[str, Any]] = dict  # makes a thread's, by field of `Workspace`
    prepare: Any = None  # a part that looks at the remaining cases before a search
    on_vertices: bool = False  # where the pheromone lies, if not on edges


class Colony:
    """One or more searches on a table. It must outlive them: it owns their memory and code."""

    def __init__(
        self,
        encoded: Encoded,
        design: Design,
        settings: ColonySettings,
        n_ants: int,
        pruner: Part | None,
        job: Job,
        trace: bool,
    ) -> None:
        self.encoded, self.design, self.job = encoded, design, job
        self.tracer = None
        if trace:
            columns = term_parts(design.graph.terms)[0]
            self._shown = columns < len(encoded.columns)  # not the vertex that ends a rule
            is_tree = design.settings.get("is_tree")
            vertices = make_term(columns, 0, 0) if is_tree else design.graph.terms
            self.tracer = Tracer(encoded, vertices[self._shown])
        cut_speed = CUT_SPEED if design.parts.get("cut") is cut_two_classes else 1
        self.settings = settings._replace(**design.settings, cut_speed=cut_speed)
        self.solutions = Solutions.of(n_ants, design.capacity, settings.n_iterations * trace)
        self.heuristic, self._spent = np.ones(len(design.graph.terms)), 0
        shared: Any = (self.settings, encoded.cases, design.graph, design.trails, self.solutions)
        shared = tuple(map(packed, shared))
        drafts = [self._workspace(shared, None)]
        # Unless ants rate the vertices themselves, none changes the priors, and threads share them.
        priors = None if "rate" in design.parts else drafts[0].ant.priors
        drafts += [self._workspace(shared, priors) for _ in range(1, min(job.n_threads, n_ants))]

        kind, parts = numba.typeof(packed(drafts[0])), dict(design.parts)
        if len(drafts[0].pairs.kept):
            parts["update_kept"] = update_kept
        if parts.get("build") is build_rule:
            parts["refuse"] = refuse_by_bitsets if encoded.cases.is_small else refuse_by_rows
        if parts["choose"].code:
            parts["ask"] = ask_user
        self._pruner = parts["pruner"] = _pruner_slot(kind).choose(pruner)
        codes = {name: each.code for name, each in parts.items() if isinstance(each, Chosen)}
        built_in = tuple((name, each) for name, each in parts.items() if name not in codes)
        self.parts = packed(Parts(**codes, **_compile(kind, design.prepare, built_in)))
        self.workspaces = [packed(draft._replace(parts=self.parts)) for draft in drafts]

    def _workspace(self, shared: tuple[Any, ...], priors: np.ndarray | None) -> Workspace:
        settings, cases, graph, trails, solutions = shared
        n_classes, design = self.encoded.training.n_classes, self.design
        ant, tally, extras = Ant.of(cases, graph), Tally.of(cases), dict(design.extras())
        if priors is not None:
            ant = ant._replace(priors=priors)
        elif ceiling := self.settings.ceiling:
            ant.priors[:] *= ceiling
        if cases.is_small and design.parts.get("build") is build_rule:
            extras["vertex_sets"] = VertexSets.of(cases, graph.terms)
        if "cut" in design.parts and in_pairs(cases):
            extras["pairs"] = Pairs.of(cases, "ceiling" in design.settings)
            extras["running"] = Running.of(cases.n_levels.max(initial=1))
        return Workspace(
            *(_NO_PARTS, settings, cases, self.encoded.everyone, graph, self.heuristic),
            *(trails, solutions, self.job.signal, ant.new_rule()),
            packed(ant),
            packed(Model.of(design.max_rules + n_classes + 1, n_classes)),
            packed(Memo.of(design.memo_slots * len(cases.levels) * len(self.encoded.everyone))),
            packed(Memo.of(RATING_SLOTS if self.settings.ceiling else 0)),
            packed(tally),
            packed(Cutter.of(tally, n_classes)),
            **unused() | {name: packed(each) for name, each in extras.items()},
        )

    def prepare(self, remaining: np.ndarray) -> None:
        """Look at the remaining cases, and tell every thread what was found."""
        first, *others = self.workspaces
        ant = first.ant
        ant.prefixes[0] = remaining
        self.design.prepare(first, 0)
        self.heuristic[:] = ant.priors[: len(self.heuristic)]
        for other in (each.ant for each in others):
            other.prefixes[0], other.state[KEY] = remaining, ant.state[KEY]
            other.coverage[0], other.totals[:] = ant.coverage[0], ant.totals

    def reset(self) -> None:
        trails = self.design.trails
        self._spent += int(self.solutions.state[SPENT])
        # Covering takes a search for each rule, and nobody knows how many rules there will be.
        share = 1 if self.design.max_rules else SHARE_OF_WORK_LEFT
        self.solutions.start_next_search(share * (self.settings.max_work - self._spent))
        trails.heads[:] = trails.size[0] = 0
        if self.design.on_vertices:
            trails.size[0], trails.pheromone[:] = trails.n_vertices, 1 / trails.n_vertices

    def search(self) -> int:
        """Run from fresh pheromone to the end. Returns the reason, or 0 for the last iteration."""
        trails, state, snapshots = self.design.trails, self.solutions.state, []
        self.reset()
        if self.tracer is None:
            self._advance(self.settings.n_iterations)
            return int(state[ENDED])
        for moment in moments(self.settings.n_iterations):
            self._advance(moment)
            levels = trails.pheromone[1:] if self.design.on_vertices else trails.strongest_shares()
            snapshots.append(self.tracer.snapshot(int(state[ITERATIONS]), levels[self._shown]))
            if state[ENDED]:
                break
        history = self.solutions.history[: state[ITERATIONS]].copy()
        self.tracer.add_run(len(history) * (len(self.solutions.qualities) - 1), history, snapshots)
        return int(state[ENDED])

    def best_list(self) -> tuple[list[TermRule], int]:
        """The best solution's rules, and the default class."""
        rules = (terms for terms, _ in self.solutions.rules())
        return cover(self.encoded, lambda _: next(rules, []), 0)

    def _advance(self, until: int) -> None:
        """Each iteration is a step for each ant, which threads can share, then the update."""
        n_ants, state = len(self.solutions.qualities) - 1, self.solutions.state
        work, n_threads = self.workspaces, len(self.workspaces)
        while state[ITERATIONS] < until and not state[ENDED]:
            first = int(state[ITERATIONS]) * (n_ants + 1)
            if n_threads == 1:
                run_steps(work[0], first, until * (n_ants + 1))
            else:
                ends = [first + n_ants * thread // n_threads for thread in range(n_threads + 1)]
                self.job.map(lambda share: run_steps(*share), zip(work, ends, ends[1:]))  # noqa: B905
                run_steps(work[0], ends[-1], ends[-1] + 1)
            self.job.check()


@cache
def _pruner_slot(workspace: Any) -> Slot:
    usage = "take (rule, keep), set some of `keep` to False, and return nothing"
    return Slot("pruner", usage, void(workspace, boolean[::1]), {})


@cache
def _compile(workspace: Any, prepare: Any, parts: tuple[tuple[str, Any], ...]) -> dict[str, int]:
    """The addresses of named parts. The kernels that Python calls are compiled along with them."""
    versions = {"steps": (run_steps, void(workspace, int64, int64))}
    for name, part in [*parts, ("prepare", prepare)] if prepare else parts:
        result, *arguments = _SIGNATURES.get(name, (int64, int64))
        versions[name] = part, result(workspace, *arguments)
    # Two processes work from the two ends, so the largest parts go there.
    names = sorted(versions, key=lambda name: _COMPILE_ORDER.get(name, 0))
    addresses = dict(zip(names, addresses_of(*map(versions.__getitem__, names)), strict=True))
    return {name: addresses[name] for name, _ in parts}
