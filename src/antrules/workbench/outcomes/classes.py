"""The workbench's figures for classes."""

import numpy as np

from antrules.model.kinds.measures import Predictions
from antrules.workbench.columns import label_shown
from antrules.workbench.outcomes.base import Outcomes

_MOST_FLOWS = 12


class ClassOutcomes(Outcomes):
    """The chance of the event; or without one, of the predicted class."""

    answer_noun = "decision"

    @property
    def name(self) -> str:
        if self.event is None:
            return "chance of being right"
        return f"share of {self.prediction_text(self.event)}"

    def stated(self, said: Predictions) -> np.ndarray:
        assert said.confidence is not None
        return said.confidence[said.answer, self._class(said)]

    def observed(self, said: Predictions, groups: np.ndarray) -> np.ndarray:
        return self.means(self.cases.y == self._class(said), groups)

    def actual(self, row: int) -> str:
        return self.prediction_text(self.cases.y[row])

    def text(self, value: float) -> str:
        return f"{value:.1%}"

    def prediction_text(self, predicted: float) -> str:
        return label_shown(self.cases.target.classes[int(predicted)])

    def flows(self, rows: np.ndarray, before: np.ndarray, now: np.ndarray) -> list[str]:
        n_classes, text = self.cases.n_classes, self.prediction_text
        flows = before.astype(np.intp) * n_classes + now
        sizes, right = np.bincount(flows), np.bincount(flows, self.cases.y[rows] == now)
        return [
            f"{sizes[flow]:,} go from {text(flow // n_classes)} to {text(flow % n_classes)}, "
            f"which is right for {right[flow]:,.0f} of them."
            for flow in np.argsort(-sizes)[: min(np.count_nonzero(sizes), _MOST_FLOWS)]
        ]

    def _class(self, said: Predictions) -> np.ndarray | int:
        return said.by_row if self.event is None else self.event
