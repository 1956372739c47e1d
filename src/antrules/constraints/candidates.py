"""What a search returns: models that are yet to be finished."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from antrules.constraints.problem import Problem
from antrules.model.base import Model
from antrules.stats.floors import FREEDOM
from antrules.trace import Trace


def _as_it_is(model: Model) -> Model:
    return model


@dataclass(frozen=True)
class Candidate:
    """A model that was found on the sample, with what only its search knows about it."""

    model: Model
    freedom: float = FREEDOM  # fitted parameters that a condition is worth
    losses: np.ndarray | None = None  # for a list of classes, by rule and true class
    # Checks the model once it is refined on all rows. None means that it broke a constraint.
    audited: Callable[[Model], Model | None] = _as_it_is
    laid_out: Callable[[Model], Model] = _as_it_is  # after that, as the user is to read it
    source: object = None  # the search's state, if other models can be had from it cheaply
    trace: Trace | None = None  # if the user asked for it


Search = Callable[[Problem], Sequence[Candidate]]  # best first
