"""CN2 with an ordered list (Clark and Boswell, 1991)."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy.special import chdtri

from antrules.binning.binned import Binned
from antrules.binning.bins import FIRST_CATEGORY_BIN
from antrules.compiled.job import Job
from antrules.compiled.packed import packed
from antrules.estimators.descriptions import described
from antrules.estimators.published import (
    AMOUNT,
    COUNT,
    MAX_THRESHOLDS,
    SHARE,
    PublishedClassifier,
    part_of,
)
from antrules.model.rule_list import RuleList
from antrules.published.cn2.beam_search import Beam, Scoring, find_best_rule
from antrules.published.common.covering import cover
from antrules.published.common.decoding import Decoder
from antrules.published.common.encoded import encode
from antrules.published.common.functions import Part
from antrules.published.common.measures import QUALITY
from antrules.published.common.tally import Tally


@described
@dataclass(repr=False, eq=False, kw_only=True)
class CN2Classifier(PublishedClassifier):
    """CN2: finds one rule after another by beam search. Nothing in it is random.

    Parameters
    ----------
    beam_width : int
        Rules that the search keeps at each length.
    significance : float or None
        The level of the likelihood ratio test that a rule must pass.
    """

    beam_width: int = 5
    significance: float | None = 0.99
    min_cases: float = 0
    quality: Part = "laplace"
    class_weight: dict[Any, float] | str | None = None

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "beam_width": COUNT,
        "min_cases": AMOUNT,
        "quality": part_of(QUALITY),
        "significance": [*SHARE, None],
    }

    def _max_bins(self) -> int:
        return MAX_THRESHOLDS + 2

    def search(self, binned: Binned, job: Job) -> RuleList:
        encoded = encode(binned, impute=True, discretise=False)
        measure = QUALITY.choose(self.quality)
        cases, totals = encoded.cases, encoded.totals
        freedom = max(np.count_nonzero(totals) - 1, 1)
        critical = chdtri(freedom, 1 - self.significance) if self.significance else -math.inf
        ordered = np.array([encoded.has_order(column) for column in range(len(cases.levels))], bool)
        firsts = np.where(ordered, 0, FIRST_CATEGORY_BIN)
        priors = totals / totals.sum()
        scoring = packed(
            Scoring(measure.code, float(self.min_cases), float(critical), priors, firsts)
        )
        beam, tally = packed(Beam.of(cases, self.beam_width)), packed(Tally.of(cases))

        def find_rule(remaining: np.ndarray) -> list[int]:
            length = find_best_rule(cases, scoring, beam, tally, remaining, job.signal)
            return beam.best[:length].tolist()

        return Decoder(encoded).rule_list(*cover(encoded, find_rule, 0, job))
