"""How well one model did on some labelled rows, in a few array operations."""

from dataclasses import dataclass, field

import numpy as np

from antrules.model.goal import Goal

N_ERROR_SUMS = 6
_BY_CLASS = ("roc_auc", "pr_auc", "recall", "precision", "flagged")


@dataclass(frozen=True, eq=False)
class Scores:
    """Arrays go by class, and are empty for amounts. What the rows cannot give is NaN."""

    cells: np.ndarray  # the occupied cells of the confusion matrix, as true * classes + predicted
    counts: np.ndarray  # the (weighted) rows in each
    roc_auc: np.ndarray  # each class against the rest
    pr_auc: np.ndarray  # average precision
    figures: dict[str, float] = field(default_factory=dict)  # the single numbers, by measure

    def of(self, measure: str, positive: int | None) -> np.ndarray:
        """The measure for each class that it is averaged over, or else as one number."""
        if measure == "balanced_accuracy":
            return self.recall
        if measure in _BY_CLASS:
            by_class = getattr(self, measure)
            return by_class if positive is None else by_class[[positive]]
        return np.array(
            [self.accuracy if measure == "accuracy" else self.figures.get(measure, np.nan)]
        )

    def summary(self, positive: int | None) -> dict[str, float]:
        """Every measure. Those that go by class are of the event, or else means over classes."""
        of_classes = ("accuracy", "balanced_accuracy", *_BY_CLASS) if len(self.roc_auc) else ()
        parts = {name: self.of(name, positive) for name in of_classes}
        return {name: float(mean_of_known(values)) for name, values in parts.items()} | self.figures

    @property
    def confusion(self) -> np.ndarray:
        """True classes down, predicted classes across."""
        k = len(self.roc_auc)
        return np.bincount(self.cells, self.counts, k * k).reshape(k, k)

    @property
    def accuracy(self) -> float:
        right = self.cells % (len(self.roc_auc) + 1) == 0
        return float(ratio(self.counts[right].sum(), self.counts.sum()))

    @property
    def recall(self) -> np.ndarray:
        return self._share_right(self.cells // len(self.roc_auc))

    @property
    def precision(self) -> np.ndarray:
        return self._share_right(self.cells % len(self.roc_auc))

    @property
    def flagged(self) -> np.ndarray:
        k = len(self.roc_auc)
        return ratio(np.bincount(self.cells % k, self.counts, k), self.counts.sum())

    def _share_right(self, classes: np.ndarray) -> np.ndarray:
        k = len(self.roc_auc)
        right = np.bincount(classes, self.counts * (self.cells % (k + 1) == 0), k)
        return ratio(right, np.bincount(classes, self.counts, k))


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """NaN where the whole is zero."""
    return np.divide(part, whole, out=np.full(np.shape(part), np.nan), where=whole > 0)


def mean_of_known(values: np.ndarray, axis: int = 0) -> np.ndarray:
    return ratio(np.nansum(values, axis), (~np.isnan(values)).sum(axis))


def tally(
    answer: np.ndarray, truth: np.ndarray, weights: np.ndarray | None, shape: tuple[int, int]
) -> np.ndarray:
    """The (weighted) rows of each class that got each answer."""
    cell = answer.astype(np.intp) * shape[1] + truth
    return np.bincount(cell, weights, shape[0] * shape[1]).reshape(shape).astype(np.float64)


def error_sums(
    actual: np.ndarray, predicted: np.ndarray, weights: np.ndarray | None, bounds: np.ndarray | None
) -> np.ndarray:
    """What `error_figures` needs. Those of several tables add up."""
    errors, inside = actual - predicted, np.zeros(len(actual), bool)
    if bounds is not None:
        inside = (bounds[:, 0] <= actual) & (actual <= bounds[:, 1])
    parts = (np.ones(len(actual)), errors**2, np.abs(errors), errors, errors <= 0, inside)
    return np.array([part.sum() if weights is None else part @ weights for part in parts])


def error_figures(sums: np.ndarray, goal: Goal, has_bounds: bool) -> dict[str, float]:
    squared, absolute, bias, below, inside = ratio(sums[1:], sums[0]).tolist()
    figures = {"rmse": squared**0.5, "mae": absolute, "bias": bias}
    figures |= {} if goal.quantile is None else {"below": below}
    return figures | ({"coverage": inside} if has_bounds else {})


def score_amounts(
    actual: np.ndarray,
    predicted: np.ndarray,
    weights: np.ndarray | None,
    goal: Goal,
    bounds: np.ndarray | None = None,
) -> Scores:
    def mean(values: np.ndarray) -> float:
        return float(np.average(values, weights=weights)) if sums[0] else np.nan

    sums = error_sums(actual, predicted, weights, bounds)
    figures = error_figures(sums, goal, bounds is not None)
    bias = figures.pop("bias")
    spread = mean((actual - mean(actual)) ** 2) if np.ptp(actual) else 0
    figures["r2"] = 1 - figures["rmse"] ** 2 / spread if spread else np.nan
    if goal.quantile is not None:
        figures["pinball_loss"] = figures["mae"] / 2 + (goal.quantile - 0.5) * bias
    if goal.objective == "poisson" and actual.min() >= 0 and predicted.min() > 0:
        logs = np.log(actual / predicted, out=np.zeros(len(actual)), where=actual > 0)
        figures["poisson_deviance"] = 2 * (mean(actual * logs) - bias)
    return Scores(np.empty(0, np.intp), np.empty(0), np.empty(0), np.empty(0), figures)


def score_classes(
    rows: np.ndarray,
    predicted: np.ndarray,
    confidence: np.ndarray | None,
    is_probability: bool = False,
    costs: np.ndarray | None = None,
) -> Scores:
    """Score a model's answers, such as the rules of a list.

    Answer i was given to `rows[i]` rows of each class, predicts the class `predicted[i]`, and
    ranks its rows by `confidence[i]` for each class. `costs` has true classes down.
    """
    k = rows.shape[1]
    answer, true = np.nonzero(rows)
    cells, index = np.unique(true * k + predicted[answer], return_inverse=True)
    counts = np.bincount(index, rows[answer, true], len(cells))
    figures = {}
    if costs is not None:
        cost = counts @ costs.flat[cells]
        figures["cost"] = float(ratio(cost, counts.sum()))
        figures["weighted_accuracy"] = 1 - float(ratio(cost, rows.sum(axis=0) @ costs.max(axis=1)))
    if confidence is None:
        return Scores(cells, counts, np.full(k, np.nan), np.full(k, np.nan), figures)
    if is_probability:
        losses = -np.log(np.maximum(confidence[answer, true], np.finfo(float).eps))
        figures["log_loss"] = float(ratio(rows[answer, true] @ losses, counts.sum()))
    return Scores(cells, counts, *_areas(rows, confidence), figures)


def _areas(rows: np.ndarray, confidence: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ROC and precision-recall areas of all classes at once. Ties form one step."""
    order, columns = np.argsort(-confidence, axis=0), np.arange(rows.shape[1])
    ranked, positives = confidence[order, columns], rows[order, columns]
    negatives = rows.sum(axis=1)[order] - positives
    starts = np.ones(rows.shape, bool)
    starts[1:] = ranked[1:] != ranked[:-1]
    ends = np.roll(starts, -1, axis=0)

    def through_tie(running: np.ndarray) -> np.ndarray:
        return np.minimum.accumulate(np.where(ends, running, np.inf)[::-1])[::-1]

    found, alarms = positives.cumsum(axis=0), negatives.cumsum(axis=0)
    before = np.maximum.accumulate(np.where(starts, found - positives, 0))
    after = through_tie(found)
    precision = after / np.maximum(after + through_tie(alarms), np.finfo(float).tiny)
    return (
        ratio((negatives * (before + after)).sum(axis=0), 2 * found[-1] * alarms[-1]),
        ratio((positives * precision).sum(axis=0), found[-1] * (alarms[-1] > 0)),
    )
