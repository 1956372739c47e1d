"""What every kind of target offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from antrules.errors import AntrulesError
from antrules.frames.codings import coding_of, read_as
from antrules.frames.columns import Label, Target
from antrules.frames.passes import Passes
from antrules.model.kinds.measures import Measures
from antrules.model.readouts import DirectReadout, Readout
from antrules.stats.links import IDENTITY, Link
from antrules.stats.losses import Loss
from antrules.stats.units import Units

if TYPE_CHECKING:
    from antrules.model.additive import AdditiveModel
    from antrules.model.base import Model
    from antrules.model.decision_list import DecisionList
    from antrules.model.terms import Scale

Counts = tuple[tuple[float, ...], ...]
COUNT_DECIMALS = 3  # of weighted counts, which people read


@dataclass(frozen=True)
class TargetKind(ABC):
    """How outcomes are read, summed, recorded and named. Sums of several tables add up.

    An outcome is what learners see of a row's target: a class index, or an amount.
    """

    target: Target
    link: Link = IDENTITY

    name: ClassVar[str]  # as in --task. A layer with a strategy for each kind chooses it by this.
    subject: ClassVar[str]  # what a model predicts, in a sentence
    see_also: ClassVar[str]  # the method that tells more than `predict`
    prediction_noun: ClassVar[str]
    trend_subject: ClassVar[str]  # what rises or falls with a column, in a sentence
    rate_noun: ClassVar[str]  # for the figure that a model states of a row; see `rate_text`
    first_format: ClassVar[int]  # of rule files and JSON, that can hold it
    # For each form: the columns that a prediction always has, and the output that fills each.
    outputs: ClassVar[dict[str, dict[str, str]]]
    sum_type: ClassVar[type] = np.float64
    unweighted_sum_type: ClassVar[type] = np.float64
    has_probabilities: ClassVar[bool] = False
    has_intervals: ClassVar[bool] = False
    has_scale: ClassVar[bool] = False  # whether a scorecard states what its points mean
    has_base_levels: ClassVar[bool] = False  # whether each column keeps one neutral bin
    rate_place: ClassVar[int] = 1  # without classes: the count that sums up a line's outcomes

    def with_target(self, target: Target) -> Self:
        return replace(self, target=target)

    def read(self, y: Any) -> tuple[Target, np.ndarray]:
        """The target, with any classes that only `y` has, and each row's outcome."""
        return read_as(self.target, y)

    def decoded(self, y: np.ndarray) -> np.ndarray:
        """Predictions as the user knows them."""
        return coding_of(self.target).labels(self.target, y)

    def event_class(self, label: Any) -> Label:
        """The class that a user names as the event of interest."""
        raise AntrulesError(f"This model predicts {self.subject}, so no class can be the positive.")

    def class_index(self, label: Any) -> int | None:
        """The class that a rule with this label speaks for, if it names one."""
        return None

    def require_probabilities(self) -> None:
        raise AntrulesError(
            f"This model predicts {self.subject}, so it has no probabilities. See {self.see_also}."
        )

    def rule_probabilities(self, rules: "DecisionList") -> np.ndarray | None:
        """What a counted list states under each rule: of each class, or the `risk_outputs`."""
        return None

    def risk_outputs(self, model: "Model") -> list[str]:
        """Without classes: what `predict` calls each of the probabilities that a model states."""
        return []

    def readout_type(self, card: "AdditiveModel") -> type[Readout]:
        return DirectReadout

    def named_scale(self, scale: "Scale") -> "Scale":
        """As a scorecard of this target holds it."""
        return scale

    @property
    def settings(self) -> dict[str, Any]:
        """The learner's parameters that the target records."""
        return {}

    def require_intervals(self) -> None:
        raise AntrulesError(f"Intervals are for amounts. For {self.name}, see {self.see_also}.")

    @property
    def count_names(self) -> tuple[str, ...]:
        """Without classes: what tables call each of a line's counts."""
        return ()

    def spread(self, counts: Sequence[float]) -> float:
        """Without classes: what a difference between lines is large or small against."""
        return counts[self.rate_place]

    def card_counts(self, card: "AdditiveModel", sums: np.ndarray) -> Counts:
        """As `counts`, for a scorecard's lines and bands, which share rows."""
        return self.counts(sums, card.centres[: len(sums)])

    def recorded(self, sums: np.ndarray, centres: np.ndarray) -> dict[str, Any]:
        """The fields that a model takes from the sums of groups that share no row."""
        return {"counts": self.counts(sums, centres)}

    def as_fitted(self, model: "Model", passes: Passes) -> Passes:
        """The rows as the `loss` takes them, at the model's present numbers."""
        return passes

    def observed(self, y: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        """Of rows `as_fitted`: what the `loss` aims at, and its `exposure` if it has one."""
        return y, None

    def units(self, passes: Passes, link: Link) -> Units:
        """Without a scale: those in which a model's numbers are fitted to these rows."""
        raise NotImplementedError

    def exact_amounts(self, rules: "DecisionList", passes: Passes) -> list[float] | None:
        """A list's new numbers, if they follow from sums and need no solver."""
        return None

    @property
    @abstractmethod
    def measures(self) -> Measures:
        """How predictions are judged."""

    @abstractmethod
    def loss(self, objective: str | None = None, quantile: float | None = None) -> Loss:
        """What totals are fitted to, without rows as yet."""

    @abstractmethod
    def label(self, outcome: float) -> Label:
        """The label or amount that a rule prints for an outcome."""

    @abstractmethod
    def encoded(self, labels: Sequence[Label]) -> np.ndarray:
        """The outcomes that a model's labels or amounts stand for."""

    @staticmethod
    @abstractmethod
    def rate_text(rate: float) -> str:
        """A class's share of some rows, or their mean amount."""

    @property
    @abstractmethod
    def width(self) -> int:
        """The number of sums for each group of rows."""

    @abstractmethod
    def sums(
        self, groups: np.ndarray, centres: np.ndarray, y: np.ndarray, weights: np.ndarray | None
    ) -> np.ndarray:
        """One row of sums for each group. Each has a centre, a prediction near its outcomes."""

    @abstractmethod
    def masked_sums(
        self, masks: Iterable[np.ndarray], centre: float, y: np.ndarray, weights: np.ndarray | None
    ) -> np.ndarray:
        """One row of sums for each mask, where groups overlap."""

    @abstractmethod
    def counts(self, sums: np.ndarray, centres: np.ndarray) -> Counts:
        """What a model records of the sums."""

    @abstractmethod
    def rows(self, counts: Any) -> np.ndarray:
        """The (weighted) rows behind counts or sums."""

    @abstractmethod
    def pooled(self, counts: Counts) -> tuple[float, ...]:
        """The counts of disjoint groups together."""


def masked_totals(parts: np.ndarray, masks: Iterable[np.ndarray]) -> np.ndarray:
    return np.array([parts @ mask.astype(np.float64) for mask in masks])
