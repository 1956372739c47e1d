"""The figures of a model of amounts."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import Ridge

from antrules.frames.cases import Cases
from antrules.model.kinds import kind_of
from antrules.model.scorecard import Scorecard
from antrules.report.assessment import Assessment
from antrules.report.assessor import Assessor
from antrules.report.bin_intervals import Regress, with_intercept
from antrules.report.kinds.amounts.residuals import Band, Residuals, by_prediction
from antrules.report.peers import Peers
from antrules.report.performance import Decisions, Performance
from antrules.stats.links import IDENTITY, LOG
from antrules.stats.regression import Family, LogLinear, Regression

_OF_QUANTILES = ("absolute_error", "quantile")  # objectives that serve no mean
_FAMILIES = {IDENTITY: Family(), LOG: LogLinear()}


class AmountPerformance(Performance[Residuals, Residuals]):
    @property
    def residuals(self) -> Residuals:
        return self.outcome


AmountAssessment = Assessment[AmountPerformance, list[Band]]


class AmountPeers(Peers):
    linear_name = "Linear regression"

    @property
    def measure(self) -> str:
        served = kind_of(self.training.target).measures.served(self.goal, self.training)
        return served if served in ("mae", "pinball_loss") else "r2"

    def models(self, boosting: dict[str, Any]) -> tuple[BaseEstimator, BaseEstimator]:
        objective, quantile = self.goal.objective, self.goal.quantile
        loss = objective if objective in _OF_QUANTILES else "squared_error"
        return Ridge(), HistGradientBoostingRegressor(loss=loss, quantile=quantile, **boosting)


class AmountAssessor(Assessor[AmountPerformance, list[Band]]):
    peers = AmountPeers

    def leading(self, key_measures: list[str]) -> list[str]:
        """The typical error first, unless the model is meant to err on one side."""
        return key_measures if "below" in key_measures else ["mae", "r2"]

    def overall(self, decisions: Decisions) -> AmountPerformance:
        n_rows = len(decisions.cases.y)
        return AmountPerformance(n_rows, self.figures(decisions), Residuals.of(decisions))

    def line_outcomes(self, decisions: Decisions, masks: Iterable[np.ndarray]) -> list[Residuals]:
        return [Residuals.of(decisions, np.flatnonzero(rows)) for rows in masks]

    def analysis(self, training: Decisions, lead: Decisions) -> list[Band]:
        return by_prediction(lead)

    def regression(self, card: Scorecard, cases: Cases) -> Regress | None:
        mean = np.average(cases.y, weights=cases.weights)
        if card.goal.objective in _OF_QUANTILES or mean <= card.link.least:
            return None

        def regress(design: np.ndarray, rows: Cases) -> Regression:
            outcomes = rows.y, rows.row_weights(), rows.row_squares()
            family, start = _FAMILIES[card.link], card.link.to_score(mean)
            return Regression.fitted(family, with_intercept(design), *outcomes, start)

        return regress

    def mistakes(self, decisions: Decisions) -> np.ndarray:
        """The furthest off come first."""
        errors = np.abs(decisions.cases.y - decisions.predicted)
        rows = np.flatnonzero(errors)
        return rows[np.argsort(-errors[rows])]
