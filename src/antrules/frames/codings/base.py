"""What every coding offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import numpy as np

from antrules.frames.columns import Label, Target

Coded = tuple[Target, np.ndarray]


class Coding(ABC):
    name: ClassVar[str]
    noun: ClassVar[str]  # for what one row has
    title: ClassVar[str]  # among the choices that a page offers
    marker: ClassVar[str | None] = None  # the further part that only it has, and cannot do without
    unnamed: ClassVar[str]  # the target's name if its column has none

    def __reduce__(self) -> str:
        return self.name.upper()  # each has one instance, in a worker too

    @abstractmethod
    def read(self, y: Any) -> Coded:
        """The target, and each row's outcome."""

    @abstractmethod
    def labels(self, target: Target, y: np.ndarray) -> np.ndarray:
        """The outcomes as a user would give them."""

    @abstractmethod
    def missing(self, y: np.ndarray) -> np.ndarray:
        """The rows of a file that have no outcome."""

    @abstractmethod
    def strata(self, y: np.ndarray) -> np.ndarray:
        """Each row's index into `stratum_names`."""

    @abstractmethod
    def stratum_names(self, target: Target) -> tuple[Label, ...]:
        """Names that mean the same in every batch of a table."""

    @abstractmethod
    def overview(self, target: Target, y: np.ndarray, spell: Callable[[Label], str]) -> list[str]:
        """A few phrases about these outcomes."""

    def joined(self, target: Target, stratum_names: Sequence[Label]) -> Target:
        """A whole table's target, from one batch's and the strata of all batches."""
        return target

    def aligned(self, target: Target, found: Target, y: np.ndarray) -> Coded:
        """Outcomes that were read for the target `found`, in the terms of a known target."""
        return target, y

    def band_edges(self, y: np.ndarray, n: int) -> np.ndarray | None:
        """Where to cut the outcomes into at most `n` finer strata, if they can be cut."""
        return None

    def summary(self, y: np.ndarray) -> np.ndarray:
        """One class index or amount for each row, for where the whole outcome is not needed."""
        return y

    def require_events(self, y: np.ndarray) -> None:  # noqa: B027
        """Refuse rows in which nothing happened that a model could learn."""

    def learnable(self, target: Target) -> Target:
        """The target, unless no learner can take it."""
        return target
