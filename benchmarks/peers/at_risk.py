"""The suites `survival` and `exposure`: their learners and their figures."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.metrics import d2_tweedie_score
from sklearn.preprocessing import StandardScaler

import antrules
from antrules import estimators
from benchmarks.peers.additive import Additive, with_medians
from benchmarks.peers.in_python import Estimator, LightGBM, Ours, one_hot
from benchmarks.peers.protocol import FitResult, Problem, measured
from benchmarks.peers.scores import over_folds
from benchmarks.peers.soundness import objections


class AtRisk(Estimator):
    """A result's `probabilities` are the risks by the cohort's median follow-up."""

    def learn(self, model: Any, X: pd.DataFrame, y: np.ndarray) -> None:
        model.fit(X, y)

    def risks(self, model: Any, X: pd.DataFrame, at: float) -> np.ndarray:
        return model.predict_risk(X, at=at)

    def fit(self, train: np.ndarray, scored: np.ndarray, seed: int) -> FitResult:
        model = clone(self.estimator).set_params(**dict.fromkeys(self.seed_names, seed))
        problem, X, y = self.problem, self.problem.X.iloc[train], self.problem.y[train]
        with measured() as cost:
            self.learn(model, X, y)
        is_judged = self.counts_objections and hasattr(model, "rules_")
        found = objections(model.rules_, X, y) if is_judged else {}
        X, risks = problem.X.iloc[scored], None
        if problem.is_survival:
            risks = self.risks(model, X, np.median(problem.y["time"]))
        return FitResult(cost, *self.size(model), model.predict(X), risks, objections=found)


class OursAtRisk(AtRisk, Ours):
    def build(self, problem: Problem) -> Any:
        names = estimators.LEARNERS["survival" if problem.is_survival else "rates"]
        return getattr(antrules, names[self.name])()


class Cox(AtRisk, Additive):
    """scikit-survival's, with a ridge."""

    prepared = staticmethod(one_hot)

    def build(self, problem: Problem) -> Any:
        from sksurv.linear_model import CoxPHSurvivalAnalysis

        return with_medians(StandardScaler(), CoxPHSurvivalAnalysis(alpha=10.0))

    def risks(self, model: Any, X: pd.DataFrame, at: float) -> np.ndarray:
        baseline = model[-1].cum_baseline_hazard_(at)
        return -np.expm1(-baseline * np.exp(model.predict(X)))

    def terms(self, model: Any) -> float:
        return model[-1].coef_.size


class PoissonLightGBM(AtRisk, LightGBM):
    def build(self, problem: Problem) -> Any:
        from lightgbm import LGBMRegressor

        return LGBMRegressor(objective="poisson", verbose=-1)

    def learn(self, model: Any, X: pd.DataFrame, y: np.ndarray) -> None:
        model.fit(X, y["amount"] / y["exposure"], sample_weight=y["exposure"])


LEARNERS = {  # by suite
    "survival": {"colony": OursAtRisk, "scorecard": OursAtRisk, "cox": Cox},
    "exposure": {"colony": OursAtRisk, "scorecard": OursAtRisk, "lightgbm": PoissonLightGBM},
}


def summarise_survival(
    fits: list[list[FitResult]], tests: list[np.ndarray], truth: np.ndarray
) -> dict[str, float]:
    from sksurv.metrics import concordance_index_censored

    def score(fit: FitResult, test: np.ndarray) -> dict[str, float]:
        event, time = truth["event"][test], truth["time"][test]
        return {"c": 100 * concordance_index_censored(event, time, fit.predicted[test])[0]}

    def calibrated(of_seed: list[FitResult]) -> int:
        risks = [fit.probabilities[test] for fit, test in zip(of_seed, tests, strict=True)]
        held_out, at = truth[np.concatenate(tests)], np.median(truth["time"])
        return calibrated_thirds(np.concatenate(risks), held_out, at)

    return over_folds(score, fits, tests) | {"calibrated": np.mean([*map(calibrated, fits)])}


def calibrated_thirds(risks: np.ndarray, truth: np.ndarray, at: float) -> int:
    """Of the thirds by risk, how many have their mean within Kaplan-Meier's 95% interval."""
    from sksurv.nonparametric import kaplan_meier_estimator

    count = 0
    for rows in np.array_split(np.argsort(risks, kind="stable"), 3):
        event, time = truth["event"][rows], truth["time"][rows]
        times, _, interval = kaplan_meier_estimator(event, time, conf_type="log-log")
        low, high = interval[:, times.searchsorted(at, "right") - 1]
        count += low <= 1 - risks[rows].mean() <= high
    return count


def summarise_exposure(
    fits: list[list[FitResult]], tests: list[np.ndarray], truth: np.ndarray
) -> dict[str, float]:
    def score(fit: FitResult, test: np.ndarray) -> dict[str, float]:
        claims, exposure, rates = truth["amount"], truth["exposure"], fit.predicted
        explained = d2_tweedie_score(
            claims[test] / exposure[test], rates[test], sample_weight=exposure[test], power=1
        )
        expected, actual = (np.delete(part, test).sum() for part in (rates * exposure, claims))
        imbalance = abs(expected / actual - 1) if actual else np.nan  # as with a single fold
        return {"explained": 100 * explained, "imbalance": 100 * imbalance}

    return over_folds(score, fits, tests)
