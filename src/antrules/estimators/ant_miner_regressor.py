"""Ant-Miner-Reg (Brookhouse and Otero, 2015)."""

import math
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from antrules.binning.assembly import assemble
from antrules.binning.binned import Binned
from antrules.compiled.job import Job
from antrules.estimators.ant_colony import AntColony
from antrules.estimators.base import RuleRegressor
from antrules.estimators.descriptions import described
from antrules.estimators.published import SHARE, part_of
from antrules.model.rule_list import RuleList
from antrules.published.ant_miner import amounts, pheromone
from antrules.published.ant_miner.colony import Design
from antrules.published.ant_miner.designs import longest_rule, term_graph
from antrules.published.ant_miner.extras import Moments
from antrules.published.common.covering import cover
from antrules.published.common.cuts import TINY
from antrules.published.common.decoding import Decoder
from antrules.published.common.encoded import Encoded, encode
from antrules.published.common.functions import Part
from antrules.published.common.measures import HEURISTIC
from antrules.stats.rounding import rounded


@described
@dataclass(repr=False, eq=False, kw_only=True)
class AntMinerRegressor(RuleRegressor, AntColony):
    """Ant-Miner-Reg: cAnt-Miner for amounts. A rule predicts the mean of the cases that it decides.

    The defaults are those of MYRA, the authors' implementation.

    Parameters
    ----------
    stagnation : int
        A rule's search ends when more iterations than this have tied its best.
    quality : str or function
        "error_and_coverage", or a function of (error, default_error, covered, total).

    Examples
    --------
    >>> from antrules import AntMinerRegressor
    >>> X = [[size] for size in range(40)]
    >>> AntMinerRegressor().fit(X, [100] * 25 + [250] * 15).predict([[3], [33]]).tolist()
    [100.0, 250.0]
    """

    n_ants: int = 10
    max_iterations: int = 500
    stagnation: int = 10
    max_uncovered: float = 10
    evaporation: float = 0.0
    quality: Part = "error_and_coverage"
    pruner: Part = "backtrack"
    missing: str = "no_match"

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "evaporation": SHARE,
        "quality": part_of(amounts.AMOUNT_QUALITY),
    }

    def _schedule(self) -> tuple[int, int, int, int]:
        return self.n_ants, self.max_iterations, self.stagnation, 0

    def _design(self, encoded: Encoded) -> Design:
        graph, capacity = term_graph(encoded, True), longest_rule(encoded) + 1
        parts = {
            "cut": amounts.cut_by_deviation,
            "amount_quality": amounts.amount_quality,
            "heuristic": HEURISTIC.choose("none"),
        }
        design = self._rule_design(graph, capacity, pheromone.normalised, parts)
        n_levels = int(encoded.cases.n_levels.max(initial=1))
        return replace(design, memo_slots=128, extras=lambda: {"moments": Moments.of(n_levels)})

    def search(self, binned: Binned, job: Job) -> RuleList:
        encoded = encode(binned, self.missing == "impute", False, job.map)
        y, weights = encoded.training.y, encoded.cases.weights[encoded.rows]
        quality = amounts.AMOUNT_QUALITY.choose(self.quality)
        colony = self._start(encoded, self._design(encoded), [quality], job)

        def find_rule(remaining: np.ndarray) -> list[int]:
            rows = encoded.mask(remaining)
            left = y[rows]
            if (left == left[0]).all():
                return []
            mean, deviation = _moments(left, weights[rows])
            encoded.cases.amounts[encoded.rows[rows]] = (left - mean) / deviation
            for work in colony.workspaces:
                work.memo.entries[:] = 0  # its cuts were rounded on another scale
            return self._find_rule(colony, remaining)

        def amount_of(cases: np.ndarray) -> float:
            rows = encoded.mask(cases if cases.any() else encoded.everyone)
            mean, deviation = _moments(y[rows], weights[rows])
            return rounded(mean, deviation / 100)

        rules, remaining, decoder = [], encoded.everyone, Decoder(encoded)
        found, _ = cover(encoded, find_rule, self.max_uncovered - TINY, job, until_pure=False)
        for terms, _ in found:
            covered = encoded.match(terms, remaining)[0]
            rules.append((decoder.conditions(terms), amount_of(covered)))
            remaining = remaining & ~covered
        self._keep_trace(colony, quality)
        return assemble(rules, amount_of(remaining), encoded.training.target, encoded.originals)


def _moments(y: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """The mean and the standard deviation, whose squares might be beyond the range of floats."""
    total = weights.sum()
    mean = y[0] + ((y - y[0]) * weights).sum() / total
    scale = np.abs(deviations := y - mean).max() or 1.0
    return mean, scale * math.sqrt((np.square(deviations / scale) * weights).sum() / total)
