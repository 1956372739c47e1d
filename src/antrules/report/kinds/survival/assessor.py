"""The figures of a model of the time to an event."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from antrules.experiments.other_learners import weighted_rates
from antrules.frames.cases import Cases
from antrules.model.public import PublicModel
from antrules.model.scorecard import Scorecard
from antrules.report.assessment import Assessment
from antrules.report.assessor import Assessor
from antrules.report.bin_intervals import Regress
from antrules.report.kinds.at_risk import PoissonPeers
from antrules.report.kinds.survival.cohort import Cohort
from antrules.report.kinds.survival.follow_up import FollowUp
from antrules.report.performance import Decisions, Performance
from antrules.stats.cox import Cox
from antrules.stats.estimates import UNKNOWN, Estimate
from antrules.stats.regression import Regression

_LINEAR_ROUNDS, _BOOSTED_ROUNDS = 6, 2

SurvivalPerformance = Performance[FollowUp, FollowUp]
SurvivalAssessment = Assessment[SurvivalPerformance, Cohort]


class SurvivalPeers(PoissonPeers):
    linear_name = "Cox regression"
    measure = "concordance"

    def fit(self, model: BaseEstimator, X: Any) -> None:
        """Fitting the ratios and the baseline in turn leads to Cox's model."""
        super().fit(model, X)
        for _ in range(1, _LINEAR_ROUNDS if hasattr(model, "coef_") else _BOOSTED_ROUNDS):
            model.fit(X, *weighted_rates(self.training, model.predict(X)))


class SurvivalAssessor(Assessor[SurvivalPerformance, Cohort]):
    peers = SurvivalPeers

    @staticmethod
    def needs_counting(rules: PublicModel) -> bool:
        return rules.curves is None

    def overall(self, decisions: Decisions) -> SurvivalPerformance:
        [outcome] = self._follow_ups(decisions, [slice(None)])
        return Performance(len(decisions.cases.y), self.figures(decisions), outcome)

    def line_outcomes(self, decisions: Decisions, masks: Iterable[np.ndarray]) -> list[FollowUp]:
        return self._follow_ups(decisions, map(np.flatnonzero, masks))

    def analysis(self, training: Decisions, lead: Decisions) -> Cohort:
        return Cohort.of(self.model, training, lead)

    def regression(self, card: Scorecard, cases: Cases) -> Regress | None:
        def regress(design: np.ndarray, rows: Cases) -> Regression:
            return Cox.of(design, rows.y, rows.row_weights(), rows.row_squares()).regression

        return regress if cases.y["event"].any() else None

    def interval(self, name: str, decisions: Decisions, found: SurvivalPerformance) -> Estimate:
        """The risks have theirs in the analysis, by each horizon."""
        return super().interval(name, decisions, found) if name == "concordance" else UNKNOWN

    def _follow_ups(self, decisions: Decisions, groups: Iterable[Any]) -> list[FollowUp]:
        horizon = self.model.target.horizons[0]
        return FollowUp.of_each(decisions.cases, decisions.risks(0), horizon, groups)
