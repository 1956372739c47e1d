"""Black boxes whose predictions the search learns from, in place of noisy labels."""

from typing import Protocol

import numpy as np

from antrules.colony.teachers.soft_labels import SoftLabels


class Teacher(Protocol):
    soft_labels: SoftLabels
    is_informed: bool  # whether it predicts unseen rows better than chance
    error: float  # on those rows, as a share of that of a model without rules
    log_loss: float  # that a list must match: its own with a tolerance, or else that of no rule

    def log_loss_of(self, deciding: np.ndarray) -> float:
        """That of a list, measured in the same way. `deciding` has each real row's rule."""
