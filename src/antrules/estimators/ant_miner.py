"""Ant-Miner (Parpinelli, Lopes and Freitas, 2002)."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar, Self

from antrules.binning.binned import MAX_BINS, Binned
from antrules.compiled.job import Job
from antrules.estimators.ant_colony import AntColony
from antrules.estimators.descriptions import described
from antrules.estimators.parameters import StrOptions
from antrules.estimators.published import SHARE, PublishedClassifier
from antrules.model.rule_list import RuleList
from antrules.published.ant_miner import pheromone
from antrules.published.ant_miner.colony import Design
from antrules.published.ant_miner.designs import longest_rule, term_graph
from antrules.published.ant_miner.numeric_terms import entropy_cut
from antrules.published.ant_miner.trails import Trails
from antrules.published.ant_miner.workspace import NEVER
from antrules.published.common.covering import cover, without_tail
from antrules.published.common.cuts import TINY
from antrules.published.common.decoding import Decoder
from antrules.published.common.encoded import Encoded, encode
from antrules.published.common.functions import Part
from antrules.published.common.measures import HEURISTIC, QUALITY


@described
@dataclass(repr=False, eq=False, kw_only=True)
class AntMinerClassifier(PublishedClassifier, AntColony):
    """Ant-Miner: finds one rule after another, each with a colony that lays pheromone on terms.

    Numbers are cut into intervals first. The defaults are the paper's; see also `like_myra`.
    """

    n_ants: int = 1
    max_ants: int = 3000
    max_uncovered: float = 10
    convergence: int = 10
    alpha: float = 1.0
    evaporation: float = 0.0
    quality: Part = "sensitivity_specificity"
    heuristic: Part = "entropy"
    pruner: Part = "greedy"
    stopping: str = "paper"
    missing: str = "impute"
    class_weight: dict[Any, float] | str | None = None

    _continuous: ClassVar[bool] = False  # cAnt-Miner's numeric vertices and pheromone on edges
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "evaporation": SHARE,
        "stopping": [StrOptions({"paper", "myra"})],
    }

    @classmethod
    def like_myra(cls, **params: Any) -> Self:
        """With MYRA's batches of ants, its stopping rules and its treatment of missing values."""
        preset = {"n_ants": 60, "max_ants": 60 * 1500, "stopping": "myra", "missing": "no_match"}
        return cls(**(preset | params))  # type: ignore[arg-type]

    def _max_bins(self) -> int:
        return super()._max_bins() if self._continuous else MAX_BINS

    def _schedule(self) -> tuple[int, int, int, int]:
        n_ants = min(self.n_ants, self.max_ants)
        n_restarts = 0 if self.stopping == "myra" else NEVER
        return n_ants, self.max_ants // n_ants, self.convergence, n_restarts

    def _design(self, encoded: Encoded) -> Design:
        graph, capacity = term_graph(encoded, self._continuous), longest_rule(encoded) + 1
        parts: dict[str, Any] = {"heuristic": HEURISTIC.choose(self.heuristic)}
        if self._continuous:
            parts |= {"cut": entropy_cut(encoded.cases)}
        else:
            parts |= {"mark": pheromone.mark_vertices, "after_update": pheromone.weigh_vertices}
        design = self._rule_design(graph, capacity, pheromone.normalised, parts)
        if not self._continuous:
            trails = Trails.of(len(graph.terms), 1, len(graph.terms), 1.0)
            design = replace(design, trails=trails, on_vertices=True)
        return replace(design, settings={"stop_early": self.stopping == "myra"})

    def search(self, binned: Binned, job: Job) -> RuleList:
        encoded = encode(binned, self.missing == "impute", not self._continuous, job.map)
        quality, myra = QUALITY.choose(self.quality), self.stopping == "myra"
        colony = self._start(encoded, self._design(encoded), [quality], job)
        find_rule = partial(self._find_rule, colony)
        found = cover(encoded, find_rule, self.max_uncovered - TINY * myra, job)
        self._keep_trace(colony, quality)
        return Decoder(encoded).rule_list(*(without_tail(*found) if myra else found))
