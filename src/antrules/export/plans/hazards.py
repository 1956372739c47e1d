"""The outputs of a scorecard for survival: its total, and the risk by each horizon."""

import math
from functools import cached_property

import numpy as np

from antrules.export.formulas import Constant, Formula, Named, Printed, clipped
from antrules.export.plans.scorecards import LARGEST_EXPONENT, ScorecardFormulas
from antrules.model.kinds.hazards import ratios_at


class HazardFormulas(ScorecardFormulas):
    def output(self, source: str) -> Formula:
        card = self.model
        if source in (names := card.kind.risk_outputs(card)):
            return self._risk_by(card.target.horizons[names.index(source)])
        return super().output(source)

    def _risk_by(self, time: float) -> Formula:
        line, risk = f"the risk by {time}", self.model.required_curves().at([time]).item()
        survival = Constant(1) - Printed(float(risk), "Baseline", line)
        # Some databases refuse a power that is too small for a float.
        most = LARGEST_EXPONENT / max(-math.log1p(-risk), 1e-300) if risk < 1 else math.inf
        ratio = self._hazard_ratio
        if ratios_at(self.model.odds_scale, np.array(self.model.total_range))[1] > most:
            ratio = clipped(ratio, None, most)
        return Constant(1) - survival**ratio

    @cached_property
    def _hazard_ratio(self) -> Formula:
        return Named("hazard ratio", self._odds(self._above_even))
