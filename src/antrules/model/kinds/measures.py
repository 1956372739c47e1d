"""For each kind of target: the sums that judge predictions, and the measure that a goal serves."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from antrules.errors import AntrulesError
from antrules.frames.cases import Cases
from antrules.frames.columns import Label, Target
from antrules.frames.scalars import category_text
from antrules.model.goal import Goal
from antrules.stats.metrics import METRICS, Scores, Sums
from antrules.stats.ranking import RankingCurve

RARE_SHARE = 1 / 3  # below it, accuracy says more about the commoner class than about the model


@dataclass(frozen=True, eq=False)
class Predictions:
    """Rows that get the same answer share it, so that a list is scored rule by rule."""

    answer: np.ndarray  # each row's index into the next two arrays
    predicted: np.ndarray  # indices into the classes, or amounts
    confidence: np.ndarray | None = None  # a column for each class
    is_probability: bool = True  # or else the confidence only ranks
    bounds: np.ndarray | None = None  # of each row's prediction interval

    @property
    def by_row(self) -> np.ndarray:
        return self.predicted[self.answer]


@dataclass(frozen=True, eq=False)
class RowParts:
    """What each row adds to one sum, for each unit of its weight."""

    values: np.ndarray
    index: np.ndarray | int = 0  # of the entry that it adds to, if the sum has one for each class
    n_entries: int = 1

    def total(self, weights: np.ndarray | None) -> np.ndarray:
        if isinstance(self.index, int):
            return self.values.sum() if weights is None else self.values @ weights
        parts = self.values if weights is None else self.values * weights
        return np.bincount(self.index, parts, self.n_entries)


@dataclass(frozen=True)
class Measures(ABC):
    """All the `Cases` that it is given have its target."""

    target: Target

    names: ClassVar[tuple[str, ...]]  # those that a study gives
    monitored: ClassVar[tuple[str, ...]]  # those that `check` and `diff` give
    usual: ClassVar[tuple[str, ...]]  # those to give whatever the goal, the main one first
    baseline_name: ClassVar[str]

    @abstractmethod
    def sums(self, said: Predictions, cases: Cases, goal: Goal) -> Sums: ...

    @abstractmethod
    def parts(self, said: Predictions, cases: Cases, goal: Goal) -> dict[str, RowParts]:
        """The sums row by row, from which a measure's standard error follows."""

    @abstractmethod
    def served(self, goal: Goal, cases: Cases) -> str:
        """The measure that a model with this goal, learned from these rows, makes best."""

    @abstractmethod
    def _key(self, served: str) -> list[str]:
        """The served measure, and others to read beside it."""

    @abstractmethod
    def _constants(self, goal: Goal, cases: Cases) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """The usual answer for all rows and any confidence; and by measure, better answers."""

    @abstractmethod
    def note(self, event: int | None) -> str:
        """What a table of these measures needs to say."""

    def scores(self, said: Predictions, cases: Cases, goal: Goal) -> Scores:
        return Scores.from_sums(self.sums(said, cases, goal), self.names)

    def key(self, goal: Goal, cases: Cases) -> list[str]:
        """Those that the goal limits, the one that it serves, and one to read beside them."""
        limited = limits_of(goal)
        names = [*limited, *self._key(self.served(goal, cases))]
        return [*dict.fromkeys(names)][: len(limited) + 2]

    def baseline(self, goal: Goal, training: Cases, test: Cases) -> Scores:
        """Of giving every test row the answer that each measure finds best on the training rows."""

        def of(answer: Any, confidence: np.ndarray | None = None) -> Scores:
            everyone = np.zeros(len(test.y), np.intp)
            return self.scores(Predictions(everyone, np.array([answer]), confidence), test, goal)

        usual, better = self._constants(goal, training)
        scores = of(*usual)
        values = {name: of(better[name]).values[name] for name in better if name in scores.values}
        return replace(scores, values=scores.values | values)

    def baseline_answers(self, goal: Goal, training: Cases) -> dict[str, Any]:
        """By measure, the outcome that the baseline gives every row."""
        (usual, *_), better = self._constants(goal, training)
        return {name: usual if better.get(name) is None else better[name] for name in self.names}

    def asked_of(self, estimator: Any) -> Self:
        """With whatever its parameters say of how it is to be judged."""
        return self

    def aligned(self, said: Predictions, classes: Iterable[Label]) -> Predictions:
        """The predictions of a model that knows only these `classes`, in terms of the target's."""
        return said

    def of_estimator(self, estimator: Any, X: Any) -> Predictions:
        """From anything with scikit-learn's methods."""
        predicted = np.asarray(estimator.predict(X), float).ravel()
        return Predictions(np.arange(len(predicted)), predicted)


class ClassMeasures(Measures):
    names = (
        *("accuracy", "balanced_accuracy", "weighted_accuracy", "cost"),
        *("recall", "precision", "flagged", "roc_auc", "pr_auc", "log_loss"),
    )
    monitored = ("accuracy", "cost", "recall", "precision", "flagged")
    usual = ("accuracy", "balanced_accuracy")
    baseline_name = "Majority class"

    def sums(self, said: Predictions, cases: Cases, goal: Goal) -> Sums:
        rows = tally(said.answer, cases.y, cases.weights, (len(said.predicted), cases.n_classes))
        sums = self.decision_sums(rows, said.predicted, goal)
        if said.confidence is None:
            return sums
        all_rows = rows.sum(axis=1)
        curves = [
            RankingCurve.of(confidence, np.column_stack([events, all_rows - events]))
            for confidence, events in zip(said.confidence.T, rows.T, strict=True)
        ]
        sums["curves"] = np.array(curves, object)
        if said.is_probability:
            met = np.nonzero(rows)
            sums["log_loss"] = rows[met] @ _surprise(said.confidence[met])
        return sums

    def parts(self, said: Predictions, cases: Cases, goal: Goal) -> dict[str, RowParts]:
        y, predicted, k, ones = cases.y, said.by_row, cases.n_classes, np.ones(len(cases.y))
        parts = {
            "rows": RowParts(ones),
            "actual": RowParts(ones, y, k),
            "predicted": RowParts(ones, predicted, k),
            "right": RowParts(ones * (y == predicted), y, k),
        }
        if (costs := goal.cost_matrix(self.target.classes)) is not None:
            parts["cost"] = RowParts(costs[y, predicted])
            parts["worst_cost"] = RowParts(costs.max(axis=1)[y])
        if said.confidence is not None and said.is_probability:
            parts["log_loss"] = RowParts(_surprise(said.confidence[said.answer, y]))
        return parts

    def decision_sums(self, rows: np.ndarray, predicted: np.ndarray, goal: Goal) -> Sums:
        """Group i has `rows[i]` rows of each class, and is given the class `predicted[i]`."""
        k, (group, true) = rows.shape[1], np.nonzero(rows)
        cells, index = np.unique(true * k + predicted[group], return_inverse=True)
        counts, (true, said) = np.bincount(index, rows[group, true], len(cells)), divmod(cells, k)
        pairs = zip(true.tolist(), said.tolist(), strict=True)
        sums = {
            "rows": counts.sum(),
            "actual": np.bincount(true, counts, k),
            "predicted": np.bincount(said, counts, k),
            "right": np.bincount(true, counts * (true == said), k),
            "confusion": Counter(dict(zip(pairs, counts.tolist(), strict=True))),
        }
        if (costs := goal.cost_matrix(self.target.classes)) is not None:
            sums["cost"] = counts @ costs[true, said]
            sums["worst_cost"] = counts @ costs.max(axis=1)[true]
        return sums

    def served(self, goal: Goal, cases: Cases) -> str:
        """Under a floor or a capacity, it is what the model makes as large as the limit allows."""
        if limits := limits_of(goal):
            return "precision" if "recall" in limits else "recall"
        if goal.costs:
            return "cost"
        totals = cases.class_totals()
        if (costs := goal.cost_matrix(self.target.classes)) is not None:
            weighted = (totals * costs.max(axis=1))[totals > 0]
            is_balanced = np.ptp(weighted) < weighted.max() / 5
            return "balanced_accuracy" if is_balanced else "weighted_accuracy"
        is_rare = len(totals) == 2 and totals.min() < RARE_SHARE * totals.sum()
        if goal.objective == "auto" and is_rare:
            return "roc_auc"
        return "log_loss" if goal.objective == "log_loss" else "accuracy"

    def _key(self, served: str) -> list[str]:
        has_two = len(self.target.classes) == 2
        if served == "log_loss":  # few can read it without a plainer measure first
            return ["roc_auc" if has_two else "accuracy", served]
        return [served, "roc_auc" if has_two else "balanced_accuracy", "accuracy"]

    def _constants(self, goal: Goal, cases: Cases) -> tuple[tuple[Any, ...], dict[str, Any]]:
        totals, costs = cases.class_totals(), goal.cost_matrix(self.target.classes)
        cheapest = None if costs is None else (totals @ costs).argmin()
        better = {"cost": cheapest, "weighted_accuracy": cheapest}
        return (totals.argmax(), totals[None] / totals.sum()), better

    def note(self, event: int | None) -> str:
        if event is None:
            return "ROC-AUC and PR-AUC are means of each class against the rest."
        label = self.target.classes[event]
        return f"Recall, precision, share flagged and the areas are for the class {label}."

    def aligned(self, said: Predictions, classes: Iterable[Label]) -> Predictions:
        places, confidence = class_codes(classes, self.target.classes), None
        if said.confidence is not None:
            least = 0.0 if said.is_probability else -np.inf
            confidence = np.full((len(said.predicted), len(self.target.classes)), least)
            confidence[:, places] = said.confidence
        return replace(said, predicted=places[said.predicted], confidence=confidence)

    def of_estimator(self, estimator: Any, X: Any) -> Predictions:
        labels, index = np.unique(np.ravel(estimator.predict(X)), return_inverse=True)
        rows = np.arange(len(index))
        predicted = class_codes(labels.tolist(), self.target.classes)[index]
        if is_probability := hasattr(estimator, "predict_proba"):
            known = estimator.predict_proba(X)
        elif hasattr(estimator, "decision_function"):
            known = estimator.decision_function(X)
            known = np.column_stack([-known, known]) if known.ndim == 1 else known
        else:
            return Predictions(rows, predicted)
        ranked = Predictions(rows, known.argmax(axis=1), known, is_probability)
        classes = np.asarray(estimator.classes_).tolist()
        return replace(self.aligned(ranked, classes), predicted=predicted)


class AmountMeasures(Measures):
    names = ("r2", "rmse", "mae", "pinball_loss", "below", "poisson_deviance", "coverage")
    monitored = ("rmse", "mae", "bias", "below", "coverage")
    usual = ("r2",)
    baseline_name = "Baseline"

    def sums(self, said: Predictions, cases: Cases, goal: Goal) -> Sums:
        by_row = self._by_row(said, cases, goal)
        return {name: RowParts(values).total(cases.weights) for name, values in by_row.items()}

    def parts(self, said: Predictions, cases: Cases, goal: Goal) -> dict[str, RowParts]:
        by_row = self._by_row(said, cases, goal) | {"squared_deviation": _deviations(cases)}
        return {name: RowParts(values.astype(np.float64)) for name, values in by_row.items()}

    def _by_row(self, said: Predictions, cases: Cases, goal: Goal) -> dict[str, np.ndarray]:
        y, predicted = cases.y, said.by_row
        error = y - predicted
        by_row = {"rows": np.ones(len(y)), "actual": y, "error": error}
        by_row |= {"absolute_error": np.abs(error), "squared_error": error**2}
        if goal.quantile is not None:
            by_row |= {"pinball_loss": error * (goal.quantile - (error < 0)), "below": error <= 0}
        if goal.objective == "poisson":
            with np.errstate(divide="ignore", invalid="ignore"):
                deviance = 2 * (y * np.log(np.where(y > 0, y / predicted, 1)) - error)
            by_row["poisson_deviance"] = np.where((y >= 0) & (predicted > 0), deviance, np.nan)
        if said.bounds is not None:
            by_row["inside"] = (said.bounds[:, 0] <= y) & (y <= said.bounds[:, 1])
        return by_row

    def scores(self, said: Predictions, cases: Cases, goal: Goal) -> Scores:
        """R² needs the mean of all the rows first, so its sum is not among those of a part."""
        sums = self.sums(said, cases, goal)
        sums["squared_deviation"] = RowParts(_deviations(cases)).total(cases.weights)
        return Scores.from_sums(sums, self.names)

    def served(self, goal: Goal, cases: Cases) -> str:
        served = {
            "absolute_error": "mae",
            "quantile": "pinball_loss",
            "poisson": "poisson_deviance",
        }
        return served.get(goal.objective or "", "r2")

    def _key(self, served: str) -> list[str]:
        # A quantile is not meant to be near the mean, so R² would mislead.
        return [served, "below"] if served == "pinball_loss" else [served, "r2", "rmse"]

    def _constants(self, goal: Goal, cases: Cases) -> tuple[tuple[Any, ...], dict[str, Any]]:
        median, quantile = cases.quantiles([0.5, goal.quantile or 0.5])
        better = {"mae": median, "pinball_loss": quantile, "below": quantile}
        return (np.average(cases.y, weights=cases.weights),), better

    def note(self, event: int | None) -> str:
        return "The baseline gives every row the one amount that is best by each measure."


def limits_of(goal: Goal) -> dict[str, float]:
    """The goal's floors and caps, by the measure that each is on."""
    limits = {name: getattr(goal, each.limit) for name, each in METRICS.items() if each.limit}
    return {name: limit for name, limit in limits.items() if limit is not None}


def class_codes(labels: Iterable[Label], classes: tuple[Label, ...]) -> np.ndarray:
    """Indices into `classes`. A label is found by its text, so 1 and "1" are the same."""
    index = {category_text(label): code for code, label in enumerate(classes)}
    try:
        return np.array([index[category_text(label)] for label in labels], np.intp)
    except KeyError as unknown:
        raise AntrulesError(f"{unknown} is not a class. Is the learner a classifier?") from None


def tally(
    answer: np.ndarray, y: np.ndarray, weights: np.ndarray | None, shape: tuple[int, int]
) -> np.ndarray:
    """The (weighted) rows of each class that got each answer."""
    cell = answer.astype(np.intp) * shape[1] + y
    return np.bincount(cell, weights, shape[0] * shape[1]).reshape(shape).astype(np.float64)


def _surprise(probabilities: np.ndarray) -> np.ndarray:
    return -np.log(probabilities.clip(np.finfo(float).eps))


def _deviations(cases: Cases) -> np.ndarray:
    """Squared, from the mean. They are exactly 0 if all amounts are the same."""
    varies = cases.row_weights().any() and np.ptp(cases.y)
    return (cases.y - (np.average(cases.y, weights=cases.weights) if varies else cases.y)) ** 2
