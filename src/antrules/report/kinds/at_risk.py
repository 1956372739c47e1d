"""Peers for events that are few among many rows, each of which was at risk for some time."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import PoissonRegressor

from antrules.experiments.other_learners import weighted_rates
from antrules.report.peers import Peers

_PENALTY = 10  # of the linear peer, in events
_EVENTS_IN_LEAF = 20


class PoissonPeers(Peers):
    """Both are held back by the number of events, not of rows."""

    def models(self, boosting: dict[str, Any]) -> tuple[BaseEstimator, BaseEstimator]:
        rates, weights = weighted_rates(self.training)
        n_events = np.count_nonzero(self.training.strata)
        alpha = _PENALTY * np.average(rates, weights=weights) / n_events
        leaves = {"max_leaf_nodes": 4, "min_samples_leaf": _EVENTS_IN_LEAF * len(rates) // n_events}
        settings = boosting | leaves | {"learning_rate": 0.05, "early_stopping": False}
        return (
            PoissonRegressor(alpha=alpha, solver="newton-cholesky"),
            HistGradientBoostingRegressor(loss="poisson", **settings),
        )

    def fit(self, model: BaseEstimator, X: Any) -> None:
        model.fit(X, *weighted_rates(self.training))
