"""Ant-MinerMA (Helal and Otero, 2016; Helal, Brookhouse and Otero, 2018)."""

from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np

from antrules.binning.binned import Binned
from antrules.compiled.job import Job
from antrules.estimators.ant_colony import AntColony
from antrules.estimators.descriptions import described
from antrules.estimators.parameters import Interval
from antrules.estimators.published import COUNT, PublishedClassifier
from antrules.model.rule_list import RuleList
from antrules.published.ant_miner import archives, lists, pheromone
from antrules.published.ant_miner.designs import longest_rule
from antrules.published.ant_miner.extras import Archives, Sampler
from antrules.published.common.covering import cover, without_tail
from antrules.published.common.cuts import TINY
from antrules.published.common.decoding import Decoder
from antrules.published.common.encoded import encode
from antrules.published.common.functions import Part
from antrules.published.common.measures import QUALITY


@described
@dataclass(repr=False, eq=False, kw_only=True)
class AntMinerMAClassifier(PublishedClassifier, AntColony):
    """Ant-MinerMA: ants sample thresholds and values from archives, and compute no cuts.

    The defaults are those of MYRA, the authors' implementation.

    Parameters
    ----------
    whole_list : bool
        Whether each ant builds a whole list, instead of one rule.
    n_ants : int or None
        Ants in each iteration. None is 60, or 100 for whole lists.
    max_iterations : int or None
        Of one search. None is 1,500, or 500 for whole lists.
    stagnation : int
        A search ends when more iterations than this have tied its best. One for whole lists
        restarts the first time.
    max_uncovered : float
        Rule by rule: the cases that may be left to the default rule.
    uncovered_share : float
        For whole lists: the share of cases that may be left to it.
    archive_size : int
        R, the terms that each attribute remembers.
    locality : float
        q. The smaller it is, the more the archive's best terms are preferred.
    spread : float
        ξ, which scales the deviation of a threshold from the archive's.
    """

    whole_list: bool = False
    n_ants: int | None = None
    max_iterations: int | None = None
    stagnation: int = 10
    max_uncovered: float = 10
    uncovered_share: float = 0.01
    archive_size: int = 20
    locality: float = 0.05099
    spread: float = 0.6795
    evaporation: float = 0.1
    p_best: float = 0.05
    quality: Part = "sensitivity_specificity"
    pruner: Part = "single_pass"
    list_quality: Part = "pessimistic_accuracy"
    missing: str = "no_match"
    class_weight: dict[Any, float] | str | None = None

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **{name: [*COUNT, None] for name in ("n_ants", "max_iterations")},
        **{name: [Interval(Real, 1e-6, 1e6, closed="both")] for name in ("locality", "spread")},
        "whole_list": ["boolean"],
        "archive_size": [Interval(Integral, 2, 10_000, closed="both")],
    }

    def _schedule(self) -> tuple[int, int, int, int]:
        n_ants, n_iterations = (100, 500) if self.whole_list else (60, 1500)
        n_ants, n_iterations = self.n_ants or n_ants, self.max_iterations or n_iterations
        return n_ants, n_iterations, self.stagnation, int(self.whole_list)

    def search(self, binned: Binned, job: Job) -> RuleList:
        encoded = encode(binned, self.missing == "impute", False, job.map)
        graph, quality = archives.archive_graph(encoded), QUALITY.choose(self.quality)
        parts = {"build": archives.sample_rule, "after_update": archives.archive_terms}
        if self.whole_list:
            design = self._list_design(encoded, graph, parts | {"construct": lists.construct_list})
        else:
            design = self._rule_design(graph, longest_rule(encoded) + 2, pheromone.max_min, parts)
        values, size = archives.threshold_values(encoded), int(self.archive_size)
        shape = size, float(self.locality), float(self.spread)
        shared = Archives.of(values, design.max_rules + 1, *shape)
        n_options = int(encoded.cases.n_levels.max(initial=2))
        design = replace(
            design,
            settings={"end_vertex": len(graph.terms) - 1},
            extras=lambda: {"archives": shared, "sampler": Sampler.of(n_options, size)},
        )
        if self.whole_list:
            colony = self._search_lists(encoded, design, [quality], job)
            return Decoder(encoded).rule_list(*colony.best_list())

        def find_rule(remaining: np.ndarray) -> list[int]:
            shared.clear()  # its qualities were measured on other cases
            return self._find_rule(colony, remaining)

        colony = self._start(encoded, design, [quality], job)
        found = cover(encoded, find_rule, self.max_uncovered - TINY, job)
        self._keep_trace(colony, quality)
        return Decoder(encoded).rule_list(*without_tail(*found))
