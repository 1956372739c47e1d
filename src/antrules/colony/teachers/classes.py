"""The teacher for classes: boosted trees on long tables, else a forest with naive Bayes."""

import numpy as np

from antrules.binning.coarse import CoarseCases
from antrules.colony import tuning
from antrules.colony.teachers.blend import teach
from antrules.colony.teachers.boosting import boost
from antrules.colony.teachers.soft_labels import SoftLabels, softmax
from antrules.colony.teachers.synthetic import n_wanted, room_for_synthetic, with_synthetic
from antrules.colony.teachers.trends import has_trend
from antrules.compiled.job import Job
from antrules.model.kinds.classes import smoothed
from antrules.stats.losses import LogLoss

_MOST_BOOSTED_CLASSES = 10  # each needs its own trees
_MOST_FOREST_ROWS = 150_000  # it would take longer than the search


class ClassTeacher:
    def __init__(self, rows: CoarseCases, soft_labels: SoftLabels) -> None:
        self.rows, self.soft_labels, held = rows, soft_labels, soft_labels.validation_rows
        self._classes, weights, totals = rows.classes[held], rows.weights[held], rows.class_totals()
        self._weights = weights * (totals.sum() / weights.sum())
        logs = np.log(soft_labels.predictions[:, held] + 1e-9)
        mistakes = (logs.argmax(axis=0) != self._classes) @ self._weights
        self.error = float(mistakes / (totals.sum() - totals.max()))
        true = self._classes, np.arange(len(held))
        taught = -float(logs[true] @ self._weights)
        # A score test, which does not mind how well the probabilities are calibrated.
        logs -= np.average(logs, 1, weights, keepdims=True)
        logs -= totals / totals.sum() @ logs
        variance = totals / totals.sum() @ np.square(logs) @ np.square(weights)
        nats = max(logs[true] @ weights, 0) ** 2 / (2 * variance + 1e-30)
        # The cuts were chosen with all the labels in view, which flatters it in every column.
        flattery = min(tuning.COLUMN_NATS * len(rows.columns), tuning.MOST_COLUMN_NATS)
        self.is_informed = nats > tuning.CHANCE_NATS + flattery or has_trend(rows)
        self.log_loss = no_rule = -float(
            np.log(smoothed(totals[None])[0])[self._classes] @ self._weights
        )
        if self.is_informed and taught < no_rule:
            self.log_loss = taught + tuning.TOLERANCE * min(no_rule - taught, taught + 150)

    def log_loss_of(self, deciding: np.ndarray) -> float:
        rows, held, width = self.rows, self.soft_labels.validation_rows, self.rows.n_classes
        cells = deciding * width + rows.classes
        counts = np.bincount(cells, rows.weights, (deciding.max() + 1) * width).reshape(-1, width)
        return -float(np.log(smoothed(counts)[deciding[held], self._classes]) @ self._weights)


def teacher_for(rows: CoarseCases, detail: float, job: Job) -> ClassTeacher | None:
    """None where the real rows are enough, or there is no room for synthetic ones."""
    n_rows, n_classes = len(rows.classes), int(np.count_nonzero(rows.class_totals()))
    n_synthetic = n_wanted(rows, n_classes, detail)
    if n_rows > tuning.LONG_TABLE * n_classes and n_classes <= _MOST_BOOSTED_CLASSES:
        return ClassTeacher(rows, boosted(rows, with_synthetic(rows, n_synthetic, job), job))
    if n_rows > min(room_for_synthetic(rows), _MOST_FOREST_ROWS):
        return None
    # The forest cannot judge the rows that it was grown on, so it needs as many others.
    return ClassTeacher(rows, teach(rows, with_synthetic(rows, max(n_synthetic, n_rows), job), job))


def boosted(rows: CoarseCases, bins: np.ndarray, job: Job) -> SoftLabels:
    """The commonest class needs no trees: the others' odds are against it."""
    totals = rows.class_totals()
    others = np.delete(np.arange(len(totals)), totals.argmax())
    targets = (rows.classes == others[:, None]).astype(np.float32)
    log_odds = np.zeros((len(totals), bins.shape[1]), np.float32)
    start = np.log(totals[others] / totals.max() + 1e-30)
    log_odds[others], held = boost(rows, bins, targets, start, LogLoss(), job)
    return SoftLabels(bins, softmax(log_odds), held, 0)
