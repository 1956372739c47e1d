"""How the total of a scorecard for survival is read: as a hazard ratio over a baseline."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from antrules.caching import cached_property
from antrules.model.kinds.curves import RiskCurves, curve_times, with_horizon
from antrules.model.kinds.hazards import TABLE, ratios_at, risks_at
from antrules.model.matching.one_row import RowFunction
from antrules.model.readouts import WIDEST_ODDS, Readout
from antrules.stats.rounding import plain_number

if TYPE_CHECKING:
    from antrules.model.additive import AdditiveModel
    from antrules.model.kinds.base import TargetKind

_BANDS_IN_DOUBLING = 2


class HazardReadout(Readout):
    """The total is the prediction. Bands are about half a doubling of the hazard wide."""

    @cached_property
    def bands(self) -> tuple[Any, ...]:
        card = self.card
        base, width = card.odds_scale.base, card.odds_scale.double / _BANDS_IN_DOUBLING
        if card.is_whole:
            base, width = math.ceil(base), max(1, math.floor(width))
        first, last = (int((total - base) // width) for total in card.usual_totals(WIDEST_ODDS))
        edges = [plain_number(round(base + k * width, 9)) for k in range(first + 1, last + 1)]
        return tuple(pairwise([-math.inf, *edges, math.inf])) if edges else ()

    @property
    def has_whole_bands(self) -> bool:
        return self.card.is_whole

    def outcomes_at(self, totals: np.ndarray) -> np.ndarray:
        return totals

    def row_lines(self, function: RowFunction) -> Iterator[str]:
        yield "return t0"

    def risks_at(self, totals: np.ndarray, times: Sequence[float]) -> np.ndarray:
        return risks_at(self.card, totals, times)

    def risk_table(self) -> list[tuple[float, ...]]:
        self.card.required_curves()
        totals = self._whole_totals()
        risks = self.risks_at(np.array(totals), self.card.target.horizons).T.tolist()
        return [*zip(totals, *risks, strict=True)]

    def probabilities_at(self, totals: np.ndarray) -> np.ndarray | None:
        return self.risks_at(totals, self.card.target.horizons) if self.card.curves else None

    def event_risks(self, totals: np.ndarray) -> np.ndarray | None:
        risks = self.probabilities_at(totals)
        return risks[:, 0] if risks is not None and self.card.target.horizons else None

    @property
    def n_summed_bands(self) -> int:
        """The last is of all rows, weighted by their hazard ratios, and gives the baseline."""
        return len(self.bands) + 1

    def sums(
        self, totals: np.ndarray, kind: "TargetKind", y: np.ndarray, weights: np.ndarray | None
    ) -> np.ndarray:
        ratios = weights  # rows without outcomes are only counted
        if kind.name == self.card.kind.name:
            ratios = ratios_at(self.card.odds_scale, totals) * (1 if weights is None else weights)
        scaled = kind.masked_sums([np.ones(len(y), bool)], 0, y, ratios)
        if not self.bands:
            return scaled
        by_band = kind.sums(self.bands_at(totals), np.zeros(len(self.bands)), y, weights)
        return np.vstack([by_band, scaled])

    def counted(self, sums: np.ndarray) -> "AdditiveModel":
        """Like its scale, a scorecard's baseline stays. It is taken only if there is none."""
        card, cohort, curves = self.card, sums[len(self.card), TABLE], self.card.curves
        kind = card.kind.with_target(with_horizon(card.target, cohort))
        if curves is None:
            times = curve_times(cohort, kind.target.horizons)
            curves = RiskCurves.of(times, [cohort.baseline_risk(sums[-1, TABLE], times)])
        counts = kind.counts(sums[:-1], card.centres)
        return replace(card, target=kind.target, counts=counts, curves=curves)
