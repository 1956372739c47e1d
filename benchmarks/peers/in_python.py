"""Our learners, LightGBM, and scikit-learn's trees."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.compose import TransformedTargetRegressor
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import antrules
from antrules.estimators import ALGORITHMS, REGRESSORS
from benchmarks.peers.protocol import FitResult, Learner, Problem, measured
from benchmarks.peers.soundness import objections

PRUNING_STRENGTHS = np.geomspace(1e-5, 0.03, 8)


class Estimator(Learner):
    warm_up_rows = None  # a large table may need kernels that a sample of it does not

    def __init__(self, name: str, parameters: dict[str, Any], threads: int) -> None:
        self.name, self.parameters, self.threads = name, parameters, threads

    def build(self, problem: Problem) -> Any:
        """An estimator with scikit-learn's interface."""
        raise NotImplementedError

    def size(self, model: Any) -> tuple[float, float, float]:
        """Rules, conditions and tests."""
        raise NotImplementedError

    def prepared(self, X: pd.DataFrame) -> pd.DataFrame:
        """The table as the learner needs it. Nothing may be learned from its values here."""
        return X

    def learn(self, model: Any, X: pd.DataFrame, y: np.ndarray) -> None:
        model.fit(X, y)

    def load(self, problem: Problem) -> None:
        super().load(replace(problem, X=self.prepared(problem.X)))
        estimator = self.build(self.problem)
        if "n_jobs" in estimator.get_params():
            estimator.set_params(n_jobs=self.threads)
        self.estimator = estimator.set_params(**self.parameters)
        self.seed_names = [name for name in estimator.get_params() if name.endswith("random_state")]
        self.is_seeded = bool(self.seed_names)

    def fit(self, train: np.ndarray, scored: np.ndarray, seed: int) -> FitResult:
        model = clone(self.estimator).set_params(**dict.fromkeys(self.seed_names, seed))
        X, y = self.problem.X.iloc[train], self.problem.y[train]
        with measured() as cost:
            self.learn(model, X, y)
        is_judged = self.counts_objections and hasattr(model, "rules_")
        found = objections(model.rules_, X, y) if is_judged else {}
        X = self.problem.X.iloc[scored]
        result = FitResult(cost, *self.size(model), model.predict(X), objections=found)
        if self.problem.is_amount:
            has_interval = hasattr(model, "predict_interval")
            return replace(result, intervals=model.predict_interval(X)) if has_interval else result
        probabilities = np.zeros((len(scored), self.problem.n_classes))
        probabilities[:, model.classes_] = model.predict_proba(X)
        return replace(result, probabilities=probabilities)


def plainly_named(X: pd.DataFrame) -> pd.DataFrame:
    return X.set_axis([f"a{position}" for position in range(X.shape[1])], axis=1)


def one_hot(X: pd.DataFrame) -> pd.DataFrame:
    return pd.get_dummies(X).astype(np.float32)


class Ours(Estimator):
    def build(self, problem: Problem) -> Any:
        if self.name == "like_myra":
            return antrules.AntMinerClassifier.like_myra()
        return getattr(antrules, (REGRESSORS if problem.is_amount else ALGORITHMS)[self.name])()

    def size(self, model: Any) -> tuple[float, float, float]:
        tests = sum(len(rule.conditions) for rule in model.rules_.rules)
        return len(model.rules_), model.rules_.n_conditions, tests


class LightGBM(Estimator):
    prepared = staticmethod(plainly_named)

    def build(self, problem: Problem) -> Any:
        from lightgbm import LGBMClassifier, LGBMRegressor

        return (LGBMRegressor if problem.is_amount else LGBMClassifier)(verbose=-1)

    def size(self, model: Any) -> tuple[float, float, float]:
        splits = model.booster_.feature_importance("split").sum()
        return np.nan, splits, splits


class Tree(Estimator):
    """`cart` is unpruned. `tree` has its pruning chosen by five folds of the training rows."""

    prepared = staticmethod(one_hot)

    def build(self, problem: Problem) -> Any:
        tree = DecisionTreeRegressor() if problem.is_amount else DecisionTreeClassifier()
        if self.name == "cart":
            return tree
        grid = {"ccp_alpha": PRUNING_STRENGTHS[::-1]}  # so that a tie goes to the smaller tree
        search = GridSearchCV(tree, grid, cv=KFold(5, shuffle=True, random_state=0))
        if problem.is_amount:  # the strengths are for a target of variance 1
            return TransformedTargetRegressor(search, transformer=StandardScaler())
        return search

    def size(self, model: Any) -> tuple[float, float, float]:
        model = getattr(model, "regressor_", model)
        leaves = getattr(model, "best_estimator_", model).get_n_leaves()
        return leaves, leaves - 1, leaves - 1
