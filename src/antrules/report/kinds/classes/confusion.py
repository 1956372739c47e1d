"""How many rows of each class are given each answer."""

from dataclasses import dataclass
from functools import partialmethod
from typing import Self

import numpy as np

from antrules.frames.columns import Label
from antrules.model.kinds.measures import tally
from antrules.report.performance import Decisions
from antrules.report.shares import Share
from antrules.stats.estimates import Estimate
from antrules.stats.metrics import METRICS, Sums


@dataclass(frozen=True, eq=False)
class Confusion:
    """(Weighted) rows, with true classes down and predicted classes across."""

    classes: tuple[Label, ...]
    counts: np.ndarray
    squares: np.ndarray

    @classmethod
    def of(cls, decisions: Decisions) -> Self:
        cases = decisions.cases
        counts, squares = (
            tally(cases.y, decisions.predicted, weights, (cases.n_classes, cases.n_classes))
            for weights in (cases.weights, cases.squares)
        )
        return cls(cases.target.classes, counts, squares)

    @property
    def rows(self) -> float:
        return float(self.counts.sum())

    @property
    def accuracy(self) -> Share:
        return self.share("accuracy")

    @property
    def balanced_accuracy(self) -> Estimate:
        """The interval joins Wilson's for each class's recall, by Newcombe's square-and-add."""
        sums = self.counts.diagonal(), self.counts.sum(axis=1), self.squares.sum(axis=1)
        shares = [Share(*each) for each in zip(*sums, strict=True) if each[1]]
        recalls = np.array([share.value for share in shares])
        ends = np.transpose([share.interval for share in shares])
        below, above = np.linalg.norm(ends - recalls, axis=1) / len(shares)
        mean = recalls.mean()
        return Estimate(float(mean), float(mean - below), float(mean + above))

    def share(self, measure: str, label: Label | None = None) -> Share:
        """Any measure that is a share of rows, with what its interval needs."""
        metric, event = METRICS[measure], None if label is None else self.classes.index(label)
        part, whole = metric.fraction(_margins(self.counts), event)
        return Share(part, whole, metric.fraction(_margins(self.squares), event)[1])

    flagged = partialmethod(share, "flagged")
    precision = partialmethod(share, "precision")
    recall = partialmethod(share, "recall")

    def frequency(self, label: Label) -> Share:
        return Share(
            float(self.counts[self.classes.index(label)].sum()), self.rows, self.squares.sum()
        )

    def false_alarms(self, label: Label) -> Share:
        """Of the rows of other classes, those that are given this one."""
        event = self.classes.index(label)
        counts, squares = (np.delete(each, event, axis=0) for each in (self.counts, self.squares))
        return Share(float(counts[:, event].sum()), float(counts.sum()), squares.sum())

    def commonest_mistakes(self, limit: int) -> list[tuple[Label, Label, float]]:
        wrong = self.counts * ~np.eye(len(self.classes), dtype=bool)
        order = np.unravel_index(np.argsort(-wrong, axis=None, kind="stable")[:limit], wrong.shape)
        cells = [cell for cell in zip(*order, strict=True) if wrong[cell]]
        return [(self.classes[true], self.classes[said], wrong[true, said]) for true, said in cells]


def _margins(matrix: np.ndarray) -> Sums:
    by_class = {"right": matrix.diagonal(), "actual": matrix.sum(1), "predicted": matrix.sum(0)}
    return by_class | {"rows": matrix.sum()}
