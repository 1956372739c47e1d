"""The figures of a model of rates."""

from collections.abc import Iterable

import numpy as np

from antrules.frames.cases import Cases
from antrules.frames.codings import RATES
from antrules.model.inspection.challenging import estimate_of
from antrules.model.scorecard import Scorecard
from antrules.report.assessment import Assessment
from antrules.report.assessor import Assessor
from antrules.report.bin_intervals import Regress, with_intercept
from antrules.report.kinds.at_risk import PoissonPeers
from antrules.report.kinds.rates.experience import Experience, Portfolio
from antrules.report.performance import Decisions, Performance
from antrules.stats.estimates import Estimate
from antrules.stats.links import LOG
from antrules.stats.regression import LogLinear, Regression

RatePerformance = Performance[Experience, Experience]
RateAssessment = Assessment[RatePerformance, Portfolio]


class RatePeers(PoissonPeers):
    linear_name = "Poisson regression"
    measure = "deviance_explained"


class RateAssessor(Assessor[RatePerformance, Portfolio]):
    peers = RatePeers

    def overall(self, decisions: Decisions) -> RatePerformance:
        [outcome] = Experience.of_each(decisions, [slice(None)])
        return Performance(len(decisions.cases.y), self.figures(decisions), outcome)

    def line_outcomes(self, decisions: Decisions, masks: Iterable[np.ndarray]) -> list[Experience]:
        return Experience.of_each(decisions, map(np.flatnonzero, masks))

    def analysis(self, training: Decisions, lead: Decisions) -> Portfolio:
        return Portfolio.of(self.model, training, lead)

    def regression(self, card: Scorecard, cases: Cases) -> Regress | None:
        amount, exposure = (cases.row_weights() @ cases.y[part] for part in ("amount", "exposure"))

        def regress(design: np.ndarray, rows: Cases) -> Regression:
            each = rows.y["exposure"]
            outcomes = RATES.rates(rows.y), rows.row_weights() * each, rows.row_squares() * each**2
            start = np.log(amount / exposure)
            return Regression.fitted(LogLinear(), with_intercept(design), *outcomes, start)

        return regress if card.link is LOG and amount > 0 else None

    def interval(self, name: str, decisions: Decisions, found: RatePerformance) -> Estimate:
        """Unlike other shares, that of the deviance can be below zero."""
        if name == "actual_to_expected":
            return found.outcome.ratio
        return estimate_of(name, decisions.said, decisions.cases, self.goal)
