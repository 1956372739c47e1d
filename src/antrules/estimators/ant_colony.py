"""What the estimators of the Ant-Miner family share: their parameters, and how they search."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from antrules.compiled.calls import address_of
from antrules.compiled.job import WORTH_THREADS, Job
from antrules.errors import AntrulesWarning
from antrules.estimators.base import seed_of
from antrules.estimators.parameters import Interval, StrOptions
from antrules.estimators.published import (
    AMOUNT,
    COUNT,
    MAX_THRESHOLDS,
    SHARE,
    AntEstimator,
    PublishedClassifier,
    part_of,
)
from antrules.frames.cases import Cases
from antrules.published.ant_miner.colony import Colony, Design
from antrules.published.ant_miner.construction import build_rule, rate_vertices
from antrules.published.ant_miner.designs import edge_trails, list_limits
from antrules.published.ant_miner.lists import LIST_QUALITY, begin_rule, construct_rule
from antrules.published.ant_miner.pheromone import mark_edges, max_min
from antrules.published.ant_miner.pruning import PRUNERS, by_function
from antrules.published.ant_miner.solutions import ABOVE_CEILING, ITERATIONS, OUT_OF_WORK
from antrules.published.ant_miner.workspace import ColonySettings
from antrules.published.common.encoded import Encoded
from antrules.published.common.functions import Chosen, Part
from antrules.published.common.heuristics import Graph
from antrules.published.common.measures import HEURISTIC
from antrules.published.common.strategies import CHOOSE, UPDATE

# The work that `max_work=1` allows a fit on up to BUDGET_ROWS rows. A unit is about a nanosecond.
BUDGET, BUDGET_ROWS = 3e9, 100_000
FRACTION = [Interval(Real, 0, 1, closed="neither")]


@dataclass(repr=False, eq=False, kw_only=True)
class AntColony(AntEstimator):
    """A learner describes its colony as a `Design`, and decodes what `_start` and `_run` find."""

    min_cases: float = 10
    max_work: float | None = 1.0

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **dict.fromkeys(("max_ants", "max_iterations", "convergence", "stagnation"), COUNT),
        **dict.fromkeys(("min_cases", "max_uncovered"), AMOUNT),
        **dict.fromkeys(("evaporation", "p_best"), FRACTION),
        "uncovered_share": SHARE,
        "max_work": [Interval(Real, 0, None, closed="neither"), None],
        "list_quality": part_of(LIST_QUALITY),
        "pruner": [StrOptions(set(PRUNERS)), callable],
        "missing": [StrOptions({"impute", "no_match"})],
    }

    if TYPE_CHECKING:  # each learner declares the parameters that it has

        def __getattr__(self, name: str) -> Any: ...

    def _max_bins(self) -> int:
        return MAX_THRESHOLDS + 2

    def _learn(self, training: Cases) -> Any:
        self._cut_short: list[int] = []  # the iterations of the searches that ran out of work
        try:
            model = super()._learn(training)
        finally:
            cut_short = self.__dict__.pop("_cut_short")
        if cut_short:
            searches = f"{len(cut_short)} searches" if len(cut_short) > 1 else "the search"
            warnings.warn(
                f"On this table max_work={self.max_work} ended {searches} early, after "
                f"{round(np.mean(cut_short))} iterations. For the published stopping rule alone, "
                "set max_work=None; it may take far longer.",
                AntrulesWarning,
                stacklevel=3,
            )
        return model

    def _common_parts(self, default_update: Any) -> dict[str, Any]:
        """The parts that every colony takes from its parameters."""
        builtin = self.update is None and Chosen(address_of(default_update, UPDATE.signature), "")
        return {
            "update": builtin or UPDATE.choose(self.update),
            "choose": CHOOSE.choose(self.choose),
        }

    def _rule_parts(self, default_update: Any) -> dict[str, Any]:
        prune = PRUNERS[self.pruner] if isinstance(self.pruner, str) else by_function
        return self._common_parts(default_update) | {"prune": prune}

    def _rule_design(
        self, graph: Graph, capacity: int, default_update: Any, extra_parts: dict[str, Any]
    ) -> Design:
        """For a colony whose ants build one rule each, with pheromone on edges."""
        parts = {"construct": construct_rule, "build": build_rule, "mark": mark_edges}
        trails = edge_trails(graph, 1, capacity * self._schedule()[1])
        parts = self._rule_parts(default_update) | parts | extra_parts
        prepare = rate_vertices if parts["build"] is build_rule else begin_rule
        return Design(graph, parts, trails, capacity, prepare=prepare)

    def _list_design(
        self,
        encoded: Encoded,
        graph: Graph,
        extra_parts: dict[str, Any],
        overlapping: bool = False,
    ) -> Design:
        """For a colony whose ants build whole lists, or sets of `overlapping` rules."""
        max_rules, capacity = list_limits(encoded, self.min_cases * (not overlapping))
        parts = self._rule_parts(max_min) | {
            "build": build_rule,
            "mark": mark_edges,
            "heuristic": HEURISTIC.choose(getattr(self, "heuristic", None)),
            "list_quality": LIST_QUALITY.choose(self.list_quality),
        }
        trails = edge_trails(graph, max_rules, capacity * self._schedule()[1])
        return Design(
            graph, parts | extra_parts, trails, capacity, max_rules=max_rules, memo_slots=512
        )

    def _start(
        self, encoded: Encoded, design: Design, qualities: Sequence[Chosen], job: Job
    ) -> Colony:
        n_rows = len(encoded.rows)
        n_ants, n_iterations, patience, n_restarts = self._schedule()
        max_work = (self.max_work or math.inf) * BUDGET * max(n_rows / BUDGET_ROWS, 1)
        allows_threads = n_rows * len(encoded.columns) >= WORTH_THREADS
        is_pessimistic = getattr(self, "list_quality", None) == "pessimistic_accuracy"
        settings = ColonySettings(
            seed=seed_of(self.random_state),
            n_iterations=int(n_iterations),
            patience=int(patience),
            n_restarts=n_restarts,
            max_work=float(max_work),
            min_cases=max(float(self.min_cases), 1e-6),  # a rule must cover something
            rows_per_case=float(n_rows / encoded.totals.sum()),
            allows_threads=allows_threads,
            abandons=is_pessimistic and not allows_threads,  # or work would depend on threads
            stop_early=True,
            alpha=float(getattr(self, "alpha", 1)),
            beta=float(self.beta),
            evaporation=float(self.evaporation),
            p_best=float(getattr(self, "p_best", 0.05)),
            measures=np.array([quality.code for quality in qualities] or [0]),
            uncovered_share=float(getattr(self, "uncovered_share", 0)),
        )
        pruner = None if isinstance(self.pruner, str) else self.pruner
        return Colony(encoded, design, settings, int(n_ants), pruner, job, bool(self.trace))

    def _schedule(self) -> tuple[int, int, int, int]:
        """The ants of an iteration, the most iterations, the patience, and the restarts."""
        return self.n_ants, self.max_iterations, self.stagnation, 1

    def _run(self, colony: Colony) -> bool:
        """Search once. False if that failed because a heuristic value passed its ceiling."""
        reason = colony.search()
        if reason == OUT_OF_WORK:
            vars(self).get("_cut_short", []).append(int(colony.solutions.state[ITERATIONS]))
        return reason != ABOVE_CEILING

    def _find_rule(self, colony: Colony, remaining: np.ndarray) -> list[int]:
        colony.prepare(remaining)
        if not colony.heuristic.any():
            return []
        self._run(colony)
        return next(colony.solutions.rules())[0]

    def _search_lists(
        self, encoded: Encoded, design: Design, qualities: Sequence[Chosen], job: Job
    ) -> Colony:
        """Vertices are rated only when drawn, if a ceiling on the heuristic allows that."""
        designs = [design]
        if design.parts["build"] is build_rule:
            # No named heuristic passes this.
            ceiling = max(math.log2(len(encoded.totals)), 1.0) ** self.alpha
            lazy = replace(design, settings={**design.settings, "ceiling": ceiling})
            eager = replace(design, parts={**design.parts, "rate": rate_vertices})
            designs = [eager] if self.choose else [lazy, eager]  # `choose` must see true weights
        for attempt in designs:
            colony = self._start(encoded, attempt, qualities, job)
            if self._run(colony):
                break
        self._keep_trace(colony, design.parts["list_quality"])
        return colony

    def _keep_trace(self, colony: Colony, quality: Chosen) -> None:
        if colony.tracer:
            self.trace_ = replace(colony.tracer.trace(), quality_name=quality.name)


@dataclass(repr=False, eq=False, kw_only=True)
class WholeModelColony(PublishedClassifier, AntColony):
    """Each ant builds a whole list, set or tree, under the MAX-MIN ant system."""

    n_ants: int = 5
    max_iterations: int = 500
    stagnation: int = 40
    alpha: float = 1.0
    evaporation: float = 0.1
    p_best: float = 0.05
    list_quality: Part = "pessimistic_accuracy"
    class_weight: dict[Any, float] | str | None = None
