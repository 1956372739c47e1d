"""The workbench's figures for a rate per unit of exposure."""

import numpy as np

from antrules.frames.codings import RATES
from antrules.model.kinds.measures import Predictions
from antrules.stats.metrics import amount_text
from antrules.workbench.outcomes.base import Outcomes


class RateOutcomes(Outcomes):
    label_noun = "rate"
    level_measure = "actual_to_expected"

    @property
    def name(self) -> str:
        return f"{self.cases.target.name} for each unit of {self.cases.target.exposure}"

    @property
    def weights(self) -> np.ndarray:
        return self.cases.row_weights() * self.cases.y["exposure"]

    def observed(self, said: Predictions, groups: np.ndarray) -> np.ndarray:
        return self.means(RATES.rates(self.cases.y), groups)

    def actual(self, row: int) -> str:
        outcome = self.cases.y[row]
        return f"{amount_text(outcome['amount'])} in {amount_text(outcome['exposure'])}"
