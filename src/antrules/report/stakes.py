"""What a decision is worth in money."""

from dataclasses import dataclass

import numpy as np

from antrules.errors import AntrulesError


@dataclass(frozen=True)
class Stakes:
    """What an approved case gains if it turns out well, and loses if it has the event."""

    gain: float
    loss: float

    @classmethod
    def of(cls, gain: float | None, loss: float | None) -> "Stakes | None":
        if gain is None and loss is None:
            return None
        if gain is None or loss is None or not (0 < gain < np.inf and 0 < loss < np.inf):
            raise AntrulesError(
                "Profit needs both the gain on a good case and the loss on a bad one, each as a "
                "number above zero."
            )
        return cls(gain, loss)

    @property
    def break_even(self) -> float:
        """The risk from which approving a case loses money."""
        return self.gain / (self.gain + self.loss)
