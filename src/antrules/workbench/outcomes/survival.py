"""The workbench's figures for the time to an event."""

import numpy as np

from antrules.model.kinds.measures import Predictions
from antrules.stats.metrics import amount_text
from antrules.stats.survival import LifeTable
from antrules.workbench.outcomes.base import Outcomes


class SurvivalOutcomes(Outcomes):
    """The risk by the first horizon. What is observed is Kaplan-Meier's."""

    label_noun = "hazard ratio"

    @property
    def name(self) -> str:
        return f"risk by {self.cases.target.horizons[0]:g}"

    def stated(self, said: Predictions) -> np.ndarray:
        assert said.confidence is not None
        return said.confidence[said.answer, 0]

    def observed(self, said: Predictions, groups: np.ndarray) -> np.ndarray:
        masks = (groups == group for group in range(groups.max() + 1))
        tables = LifeTable.of_each(masks, self.cases.y, self.cases.weights)
        at = self.cases.target.horizons[0]
        return np.array([each.risk(at) if each.is_known(at) else np.nan for each in tables])

    def actual(self, row: int) -> str:
        outcome = self.cases.y[row]
        return f"{'event' if outcome['event'] else 'left'} at {amount_text(outcome['time'])}"

    def text(self, value: float) -> str:
        return f"{value:.1%}"
