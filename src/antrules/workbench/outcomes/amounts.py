"""The workbench's figures for amounts."""

import numpy as np

from antrules.model.kinds.measures import Predictions
from antrules.stats.metrics import amount_text
from antrules.workbench.outcomes.base import Outcomes


class AmountOutcomes(Outcomes):
    @property
    def name(self) -> str:
        return f"mean {self.cases.target.name}"

    def observed(self, said: Predictions, groups: np.ndarray) -> np.ndarray:
        return self.means(self.cases.y, groups)

    def actual(self, row: int) -> str:
        return amount_text(self.cases.y[row])
