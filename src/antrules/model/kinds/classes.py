"""A target of classes."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from antrules.errors import AntrulesError
from antrules.frames.columns import Label
from antrules.frames.labels import find_class
from antrules.model.kinds.base import COUNT_DECIMALS, Counts, TargetKind, masked_totals
from antrules.model.kinds.measures import ClassMeasures
from antrules.model.readouts import CutoffReadout, HighestReadout, Readout
from antrules.stats.losses import LogLoss, Loss

if TYPE_CHECKING:
    from antrules.model.additive import AdditiveModel
    from antrules.model.decision_list import DecisionList

# Up to so many classes, a mask for each beats gathering a rule's rows: without weights, and with.
_MOST_PACKED, _MOST_MULTIPLIED = 60, 12


class Classes(TargetKind):
    """Sums and counts are both the (weighted) rows of each class."""

    name = "classes"
    subject, see_also = "a class", "predict_proba"
    prediction_noun = "decision"
    trend_subject, rate_noun = "the chance", "risk"
    first_format = 1
    outputs: ClassVar = {
        "list": {"prediction": "label", "probability": "probability", "rule": "rule"},
        "scorecard": {"prediction": "label", "probability": "probability", "points": "points"},
    }
    unweighted_sum_type = np.int64
    has_probabilities = has_scale = True

    def event_class(self, label: Any) -> Label:
        return self.target.classes[self.class_index(label)]

    def class_index(self, label: Any) -> int:
        return find_class(label, self.target)

    def require_probabilities(self) -> None:
        pass

    def rule_probabilities(self, rules: "DecisionList") -> np.ndarray:
        """As its format of rule files smooths them."""
        smooth = smoothed if rules.version == 1 else rule_probabilities
        return smooth(np.array(rules.counts, np.float64))

    def readout_type(self, card: "AdditiveModel") -> type[Readout]:
        return HighestReadout if card.by_class else CutoffReadout

    @property
    def measures(self) -> ClassMeasures:
        return ClassMeasures(self.target)

    def loss(self, objective: str | None = None, quantile: float | None = None) -> Loss:
        return LogLoss()

    def label(self, outcome: float) -> Label:
        return self.target.classes[int(outcome)]

    def encoded(self, labels: Sequence[Label]) -> np.ndarray:
        places = {label: place for place, label in enumerate(self.target.classes)}
        if unknown := [label for label in labels if label not in places]:
            raise AntrulesError(f"A rule gives {unknown[0]!r}, which is not among the classes.")
        return np.array([places[label] for label in labels], np.intp)

    @staticmethod
    def rate_text(rate: float) -> str:
        return f"{rate:.1%}"

    @property
    def width(self) -> int:
        return len(self.target.classes)

    def sums(
        self, groups: np.ndarray, centres: np.ndarray, y: np.ndarray, weights: np.ndarray | None
    ) -> np.ndarray:
        cells = groups.astype(np.intp) * self.width + y
        return np.bincount(cells, weights, len(centres) * self.width).reshape(-1, self.width)

    def masked_sums(
        self, masks: Iterable[np.ndarray], centre: float, y: np.ndarray, weights: np.ndarray | None
    ) -> np.ndarray:
        width = self.width
        if width > (_MOST_PACKED if weights is None else _MOST_MULTIPLIED):
            some = (
                (y[rows], None if weights is None else weights[rows])
                for rows in map(np.flatnonzero, masks)
            )
            return np.array([np.bincount(*each, width) for each in some])
        members = y == np.arange(width, dtype=np.int16)[:, None]
        if weights is not None:
            return masked_totals(members * weights, masks)
        of_masks = _packed(masks)
        counts = [np.bitwise_count(of_masks & rows).sum(1, np.int32) for rows in _packed(members)]
        return np.array(counts, np.int64).T

    def counts(self, sums: np.ndarray, centres: np.ndarray) -> Counts:
        return tuple(map(tuple, sums.round(COUNT_DECIMALS).tolist()))

    def rows(self, counts: Any) -> np.ndarray:
        return np.asarray(counts).sum(axis=-1)

    def pooled(self, counts: Counts) -> tuple[float, ...]:
        return tuple(np.sum(counts, axis=0).tolist())


def _packed(masks: Iterable[np.ndarray]) -> np.ndarray:
    """Each mask as a row of 64-bit words."""
    packed = np.array([*map(np.packbits, masks)])
    words = np.zeros((len(packed), -(-packed.shape[1] // 8)), np.uint64)
    words.view(np.uint8)[:, : packed.shape[1]] = packed
    return words


def smoothed(counts: np.ndarray, evenly: float = 1) -> np.ndarray:
    """Probabilities from each rule's class counts.

    Two pseudo-counts join each rule: one shared out as the classes are overall, and one shared
    out evenly. No probability is zero, and a lead of one whole row is never overturned.
    """
    prior = counts.sum(axis=0) / (counts.sum() or 1) + evenly / counts.shape[1]
    padded = counts + prior
    return padded / padded.sum(axis=1, keepdims=True)


def rule_probabilities(counts: np.ndarray) -> np.ndarray:
    """As `smoothed`. But with sampling weights, half a row may outweigh dozens of rare events."""
    fractional = (counts.round(COUNT_DECIMALS) % 1).any()
    return smoothed(counts, 10.0**-COUNT_DECIMALS if fractional else 1)
