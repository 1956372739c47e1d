"""What a list is to be good at. An objective is all that the driver knows about the target."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from antrules.colony.engine.criteria import Criterion
from antrules.colony.teachers import Teacher
from antrules.colony.teachers.soft_labels import SoftLabels
from antrules.compiled.job import Job


@dataclass(frozen=True)
class Utility:
    """One search's candidates, which are all that a rule may predict, and what they are worth."""

    loadings: np.ndarray  # candidates x factors. Their product is each one's worth on each row
    factors: np.ndarray  # float32, factors x rows
    criterion: Criterion
    scores: np.ndarray  # for each candidate, every class's probability, or the one amount
    is_graded: bool  # if not, the candidates are the classes
    # What a nat of luck in the real targets gains, in nats of a penalty that assumes there is none.
    luck: float = 1.0
    effort: float = 1.0  # the share of the usual search that the evidence is worth


@dataclass(frozen=True)
class Summary:
    """What the real rows say of each rule, and last of the default."""

    outputs: np.ndarray  # the best class index or amount
    support: np.ndarray
    scores: np.ndarray  # rules x measures x outputs: all that an order among rules must hold for


class Objective(Protocol):
    is_constant: bool  # if so, one candidate is best for every row

    def teacher(self, job: Job) -> Teacher | None:
        """A black box fitted to the rows, if one would help."""

    def observed(self) -> Utility:
        """The real targets, with a penalty that guards against their noise."""

    def exact(self, soft: SoftLabels) -> Utility:
        """The real targets, for a list that is to explain them as well as the teacher does."""

    def distilled(self, soft: SoftLabels) -> Utility:
        """Mostly the teacher's targets, on real and synthetic rows."""


class NumberObjective(Objective, Protocol):
    """For a target of which each rule states one number."""

    def summarise(self, deciding: np.ndarray, n_rules: int, support: np.ndarray) -> Summary:
        """`deciding` has each real row's rule."""
