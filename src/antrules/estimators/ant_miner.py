"""Ant-Miner (Parpinelli, Lopes and Freitas, 2002)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Self

from antrules.binning.binned import MAX_BINS, Binned
from antrules.compiled.job import Job
from antrules.estimators.ant_colony import AntColony
from antrules.estimators.parameters import StrOptions
from antrules.estimators.published import SHARE, PublishedClassifier
from antrules.estimators.published_docs import described
from antrules.model.rule_list import RuleList
from antrules.published.ant_miner import lists, pheromone
from antrules.published.ant_miner.colony import Design
from antrules.published.ant_miner.construction import build_rule, rate_vertices
from antrules.published.ant_miner.designs import edge_trails, longest_rule, term_graph
from antrules.published.ant_miner.numeric_terms import entropy_cut
from antrules.published.ant_miner.trails import Trails
from antrules.published.ant_miner.workspace import NEVER
from antrules.published.common.covering import cover, without_tail
from antrules.published.common.cuts import TINY
from antrules.published.common.decoding import Decoder
from antrules.published.common.encoded import Encoded, encode
from antrules.published.common.functions import Part
from antrules.published.common.measures import HEURISTIC, QUALITY


@described()
@dataclass(repr=False, eq=False, kw_only=True)
class AntMinerClassifier(PublishedClassifier, AntColony):
    """Ant-Miner: finds one rule after another, each with a colony that lays pheromone on terms.

    Numbers are cut into intervals first. The defaults are the paper's; see also `like_myra`.

    Parameters
    ----------
    {parameters}

    Attributes
    ----------
    rules_ : RuleList
        The learned rules.
    {attributes}

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from antrules import AntMinerClassifier
    >>> X, y = load_iris(return_X_y=True)
    >>> AntMinerClassifier().fit(X, y).predict(X[[0, 60, 100]]).tolist()
    [0, 1, 2]
    """

    n_ants: int = 1
    max_ants: int = 3000
    min_cases: float = 10
    max_uncovered: float = 10
    convergence: int = 10
    alpha: float = 1.0
    beta: float = 1.0
    evaporation: float = 0.0
    quality: Part = "sensitivity_specificity"
    heuristic: Part = "entropy"
    pruner: Part = "greedy"
    update: Callable[..., None] | None = None
    choose: Callable[..., int] | None = None
    stopping: str = "paper"
    missing: str = "impute"
    max_work: float | None = 1.0
    class_weight: dict[Any, float] | str | None = None
    random_state: Any = 0
    n_jobs: int | None = None
    trace: bool = False

    _continuous: ClassVar[bool] = False  # cAnt-Miner's numeric vertices and pheromone on edges
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **AntColony._parameter_constraints,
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
        n_ants, n_restarts = (
            min(self.n_ants, self.max_ants),
            0 if self.stopping == "myra" else NEVER,
        )
        return n_ants, self.max_ants // n_ants, self.convergence, n_restarts

    def _design(self, encoded: Encoded) -> Design:
        graph, capacity = term_graph(encoded, self._continuous), longest_rule(encoded) + 1
        parts = self._rule_parts(pheromone.normalised) | {
            "construct": lists.construct_rule,
            "build": build_rule,
            "heuristic": HEURISTIC.choose(self.heuristic),
        }
        if self._continuous:
            parts |= {"mark": pheromone.mark_edges, "cut": entropy_cut(encoded.cases)}
            trails = edge_trails(graph, 1, capacity * self._schedule()[1])
        else:
            parts |= {"mark": pheromone.mark_vertices, "after_update": pheromone.weigh_vertices}
            trails = Trails.of(len(graph.terms), 1, len(graph.terms), 1.0)
        settings = {"stop_early": self.stopping == "myra"}
        return Design(graph, parts, trails, capacity, settings, on_vertices=not self._continuous)

    def search(self, binned: Binned, job: Job) -> RuleList:
        encoded = encode(binned, self.missing == "impute", not self._continuous, job.map)
        quality, myra = QUALITY.choose(self.quality), self.stopping == "myra"
        colony = self._start(encoded, self._design(encoded), [quality], job)
        find_rule = partial(self._find_rule, colony, rate_vertices)
        found = cover(encoded, find_rule, self.max_uncovered - TINY * myra, job)
        self._keep_trace(colony, quality)
        return Decoder(encoded).rule_list(*(without_tail(*found) if myra else found))
