"""What a teacher, a black box fitted to the rows, hands to the search."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class SoftLabels:
    bins: np.ndarray  # columns x rows: the real rows, then any synthetic ones
    predictions: np.ndarray  # classes x rows: probabilities; or one row of standardised amounts
    validation_rows: np.ndarray  # real rows whose predictions were made without them
    first_usable: int  # the rows before this one have no predictions to learn from

    def weights(self, real: np.ndarray) -> np.ndarray:
        """Of its rows, in all as much as the `real` weights."""
        weights = np.resize(real, self.bins.shape[1])  # a synthetic row weighs as its source
        weights[: self.first_usable] = 0
        return weights * np.float32(len(real) / (len(weights) - self.first_usable))


def softmax(scores: np.ndarray) -> np.ndarray:
    odds = scores - scores.max(axis=0)
    np.exp(odds, out=odds)
    odds /= odds.sum(axis=0)
    return odds
