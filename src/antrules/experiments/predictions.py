"""What a fitted model says about some rows, in one form for every kind of model."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from antrules.errors import AntrulesWarning
from antrules.experiments.data import Truth, codes_of
from antrules.frames.columns import Label
from antrules.frames.table import Table
from antrules.model.goal import Goal
from antrules.model.inspection.scores import Scores, score_amounts, score_classes, tally
from antrules.model.rule_list import RuleList


@dataclass(frozen=True, eq=False)
class Predictions:
    """Rows that get the same answer share it, so that a list is scored rule by rule."""

    answer: np.ndarray  # each row's index into the arrays below
    predicted: np.ndarray  # indices into the classes, or amounts
    confidence: np.ndarray | None = None  # a column for each class
    is_probability: bool = True  # or else the confidence only ranks
    bounds: np.ndarray | None = None  # of each row's prediction interval

    @classmethod
    def of_rules(cls, model: Any, table: Table, classes: tuple[Label, ...]) -> "Predictions":
        """Of a list or a scorecard. `classes` include its own, and are empty for amounts."""
        rows = np.arange(table.n_rows)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", AntrulesWarning)  # test rows often bring new values
            if not classes:
                bounds = None if model.interval is None else model.predict_interval(table)
                return cls(rows, np.asarray(model.predict(table), float), bounds=bounds)
            own = codes_of(model.target.classes, classes)
            if isinstance(model, RuleList):
                answer, known = model.apply(table), model.probabilities()
                predicted = codes_of(model.labels, classes)
            else:
                totals, answer = model.totals(table), rows
                if totals.ndim == 1:
                    totals, answer = np.unique(totals, return_inverse=True)
                predicted, known = own[model.classes_at(totals)], model.probabilities_at(totals)
        confidence = np.zeros((len(predicted), len(classes)))
        confidence[:, own] = known
        return cls(answer, predicted, confidence)

    @classmethod
    def of_estimator(cls, model: Any, X: Any, classes: tuple[Label, ...]) -> "Predictions":
        said = np.asarray(model.predict(X)).ravel()
        rows = np.arange(len(said))
        if not classes:
            return cls(rows, said.astype(float))
        labels, index = np.unique(said, return_inverse=True)
        predicted = codes_of(labels.tolist(), classes)[index]
        if is_probability := hasattr(model, "predict_proba"):
            known = model.predict_proba(X)
        elif hasattr(model, "decision_function"):
            known = model.decision_function(X)
            known = np.column_stack([-known, known]) if known.ndim == 1 else known
        else:
            return cls(rows, predicted)
        confidence = np.full((len(rows), len(classes)), 0.0 if is_probability else -np.inf)
        confidence[:, codes_of(np.asarray(model.classes_).tolist(), classes)] = known
        return cls(rows, predicted, confidence, is_probability)

    @property
    def by_row(self) -> np.ndarray:
        return self.predicted[self.answer]

    def counts(self, truth: Truth) -> np.ndarray:
        """The (weighted) rows of each class that got each answer."""
        shape = len(self.predicted), len(truth.classes)
        return tally(self.answer, truth.values, truth.weights, shape)

    def scores(self, truth: Truth, goal: Goal) -> Scores:
        if not truth.classes:
            return score_amounts(truth.values, self.by_row, truth.weights, goal, self.bounds)
        counts, costs = self.counts(truth), goal.cost_matrix(truth.classes)
        return score_classes(counts, self.predicted, self.confidence, self.is_probability, costs)


def baseline_scores(training: Truth, test: Truth, goal: Goal) -> Scores:
    """Of giving every test row the training rows' commonest class, or their mean amount.

    Where a measure has a better constant, such as the median or the cheapest class, it is of that.
    """

    def of(answer: Any, confidence: np.ndarray | None = None) -> Scores:
        everyone = np.zeros(len(test.values), np.intp)
        return Predictions(everyone, np.array([answer]), confidence).scores(test, goal)

    if training.classes:
        totals, costs = training.totals, goal.cost_matrix(training.classes)
        scores = of(totals.argmax(), totals[None] / totals.sum())
        cheapest = None if costs is None else (totals @ costs).argmin()
        best = {"cost": cheapest, "weighted_accuracy": cheapest}
    else:
        scores = of(np.average(training.values, weights=training.weights))
        median, quantile = training.quantiles([0.5, goal.quantile or 0.5])
        best = {"mae": median, "pinball_loss": quantile, "below": quantile}
    better = {name: of(best[name]).figures[name] for name in best if name in scores.figures}
    return replace(scores, figures=scores.figures | better)
