"""Unordered cAnt-MinerPB (Otero and Freitas, 2013 and 2016)."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from antrules.binning.binned import Binned
from antrules.compiled.job import Job
from antrules.estimators.ant_colony import WholeModelColony
from antrules.estimators.descriptions import described
from antrules.estimators.parameters import StrOptions
from antrules.model.rule_list import RuleList
from antrules.model.scorecard import Scorecard
from antrules.published.ant_miner import sets
from antrules.published.ant_miner.designs import term_graph
from antrules.published.ant_miner.extras import SetScratch
from antrules.published.ant_miner.numeric_terms import cut_by_laplace
from antrules.published.ant_miner.voting import scorecard_of_votes
from antrules.published.common.covering import without_outvoted
from antrules.published.common.decoding import Decoder
from antrules.published.common.encoded import encode
from antrules.published.common.functions import Part
from antrules.published.common.measures import QUALITY


@described
@dataclass(repr=False, eq=False, kw_only=True)
class UnorderedCAntMinerPBClassifier(WholeModelColony):
    """Unordered cAnt-MinerPB: each ant covers one class after another, with rules that stand alone.

    The defaults are those of MYRA, the authors' implementation.

    Parameters
    ----------
    uncovered_share : float
        The share of each class that its rules may leave uncovered.
    quality : str or function
        The measure that prunes a rule. With "dynamic", each rule draws one of ten, guided by
        pheromone. Or a name, or a function of (tp, fp, fn, tn).
    conflicts : str
        If several rules match: with "confidence" the one of highest Laplace estimate decides; with
        "frequency" their class counts are added up; "weighted" multiplies these by Laplace.

    Attributes
    ----------
    rules_ : RuleList or Scorecard
        A list by falling confidence or, if the rules vote, a scorecard of their votes.
    """

    uncovered_share: float = 0.01
    quality: Part = "dynamic"
    heuristic: Part = "majority"
    pruner: Part = "backtrack"
    list_quality: Part = "accuracy"
    conflicts: str = "confidence"
    missing: str = "no_match"

    rules_stand_alone: ClassVar[bool] = True  # a reader needs only the rule that decides
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "quality": [StrOptions({"dynamic", *QUALITY.named}), callable],
        "conflicts": [StrOptions(set(sets.CONFLICTS))],
    }

    @property
    def _is_list(self) -> bool:  # type: ignore[override]
        return self.conflicts == "confidence"

    def search(self, binned: Binned, job: Job) -> RuleList | Scorecard:
        encoded = encode(binned, self.missing == "impute", False, job.map)
        parts = {"construct": sets.construct_set, "cut": cut_by_laplace}
        design = self._list_design(encoded, term_graph(encoded, True), parts, overlapping=True)
        n_voters = 0 if self._is_list else len(encoded.cases.weights)
        n_classes = len(encoded.totals)
        names = sets.DYNAMIC_QUALITIES if self.quality == "dynamic" else [self.quality]
        shape = design.max_rules + 1, len(names), n_voters, n_classes
        design = replace(
            design,
            settings={"conflicts": sets.CONFLICTS.index(self.conflicts)},
            extras=lambda: {"sets": SetScratch.of(*shape)},
        )
        colony = self._search_lists(encoded, design, list(map(QUALITY.choose, names)), job)

        rules, default = list(colony.solutions.rules()), int(encoded.totals.argmax())
        counts = np.array([encoded.match(terms, encoded.everyone)[1] for terms, _ in rules])
        hits = [each[label] for each, (_, label) in zip(counts, rules, strict=True)]
        laplace = np.add(hits, 1) / (counts.sum(axis=-1) + n_classes)
        if self._is_list:
            ranked = [rules[index] for index in np.argsort(-laplace, kind="stable")]
            return Decoder(encoded).rule_list(*without_outvoted(encoded, ranked, default))
        votes = counts.reshape(-1, n_classes)
        votes = votes * laplace[:, None] if self.conflicts == "weighted" else votes
        return scorecard_of_votes(encoded, [terms for terms, _ in rules], votes, default)
