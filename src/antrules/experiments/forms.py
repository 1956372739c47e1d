"""A list against a scorecard, on the same folds of one table."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from antrules.binning.binned import bin_table
from antrules.errors import AntrulesError
from antrules.experiments.data import Dataset
from antrules.experiments.evaluation import Evaluation, common_measure
from antrules.experiments.quick import FEWEST_ROWS, N_FOLDS, quiet_evaluation
from antrules.experiments.splits import Split, splits_of
from antrules.experiments.statistics import corrected_t
from antrules.frames.codings import Compound
from antrules.stats.metrics import METRICS

MOST_ROWS = 50_000  # of a longer table, so many choose the form
_WORTH_SAYING = 0.02  # a gain in a score such as ROC-AUC or R², or a share of a loss
_STAND_IN_BINS, _STAND_IN_CATEGORIES = 9, 32


@dataclass(frozen=True)
class Contest:
    evaluations: dict[str, Evaluation]  # by the learner's name; the first wins a tie

    @classmethod
    def of(cls, learners: Mapping[str, Any], X: Any, y: Any, weights: Any = None) -> "Contest":
        """A learner that cannot be fitted as it was asked, as under a floor, is left out."""
        data = replace(Dataset.of(X, y, next(iter(learners.values()))), sample_weight=weights)
        if len(data) < FEWEST_ROWS:
            raise AntrulesError(f"Choosing a form takes {FEWEST_ROWS} rows. Name an --algorithm.")
        if len(data) > MOST_ROWS:
            data = data.subset(
                np.sort(np.random.default_rng(0).choice(len(data), MOST_ROWS, False))
            )
        splits, evaluations, refusals = splits_of(data, N_FOLDS), {}, []
        for name, learner in learners.items():
            try:
                evaluations[name] = quiet_evaluation(learner, data, splits)
            except AntrulesError as refusal:
                refusals.append(refusal)
        if not evaluations:
            raise refusals[0]
        return cls(evaluations)

    @property
    def measure(self) -> str:
        """Where only the labels of two classes are asked for, the ranking tells forms apart."""
        served = common_measure(self.evaluations.values())
        has_two = len(next(iter(self.evaluations.values())).data.classes) == 2
        return "roc_auc" if has_two and served == "accuracy" else served

    @property
    def winner(self) -> str:
        measure, sign = self.measure, METRICS[self.measure].sign
        return max(self.evaluations, key=lambda name: sign * self.evaluations[name].mean(measure))

    def summary(self, nouns: Mapping[str, str]) -> str:
        metric = METRICS[self.measure]
        figures = (
            f"{metric.phrase(evaluation.mean(self.measure))} for a {nouns[name]}"
            for name, evaluation in self.evaluations.items()
        )
        return f"Cross-validated {metric.name}: {', and '.join(figures)}."


def clearly_better(fitted: Evaluation, learners: Mapping[str, Any]) -> Contest | None:
    """The contest, if the second of two learners clearly beats the first, which was `fitted`.

    The second may have kernels to compile, so it runs only if a stand-in of its form shows promise.
    """
    if len(learners) < 2:
        return None
    (usual, _), (other, rival) = learners.items()
    splits, measure = [fit.split for fit in fitted.fits], Contest({usual: fitted}).measure
    if not _is_promising(fitted, splits):
        return None
    evaluation = quiet_evaluation(rival, fitted.data, splits)
    test = corrected_t(evaluation.values(measure), fitted.values(measure), 1 / (len(splits) - 1))
    is_clear = _gain(evaluation, fitted, measure) >= _WORTH_SAYING and test.p < 0.05
    return Contest({usual: fitted, other: evaluation}) if is_clear else None


def _is_promising(fitted: Evaluation, splits: list[Split]) -> bool:
    """A list of classes meets a linear model of coarse bins, and any scorecard a small tree."""
    data = fitted.data
    bins = bin_table(data.cases, _STAND_IN_BINS, max_categories=_STAND_IN_CATEGORIES).bins
    if not bins.size:
        return False
    if data.classes:  # least squares, as a logistic fit would take longer than the scorecard's
        from sklearn.linear_model import RidgeClassifier

        stand_in = RidgeClassifier(25)
        X = np.hstack([column[:, None] == np.unique(column) for column in bins]).astype(float)
    else:
        from sklearn.tree import DecisionTreeRegressor

        criterion = "poisson" if isinstance(data.coding, Compound) else "squared_error"
        stand_in = DecisionTreeRegressor(
            criterion=criterion, max_leaf_nodes=16, min_samples_leaf=10
        )
        X = bins.T
    measure = "roc_auc" if len(data.classes) == 2 else fitted.usual_measure
    return _gain(quiet_evaluation(stand_in, replace(data, X=X), splits), fitted, measure) > 0


def _gain(new: Evaluation, old: Evaluation, measure: str) -> float:
    gap = new.mean(measure) - old.mean(measure)
    return gap if METRICS[measure].higher_is_better else -gap / (old.mean(measure) or 1)
