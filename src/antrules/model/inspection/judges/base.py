"""What every judge offers."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np

from antrules.frames.cases import Cases
from antrules.frames.columns import Label, Target
from antrules.frames.table import Table
from antrules.model.base import Model
from antrules.model.inspection import shifts
from antrules.model.kinds import kind_of
from antrules.model.kinds.measures import Predictions, limits_of
from antrules.model.text.values import label_text
from antrules.stats.metrics import METRICS, Scores, Sums

if TYPE_CHECKING:
    from antrules.model.inspection.profiling import Evidence

_NOTABLE_GINI_LEFT, _NO_GINI_LEFT = 3 / 4, 1 / 3  # of what it was
FEWEST_JUDGED = 5  # cases of a class


class RateWords(NamedTuple):
    name: str  # over a column of text
    phrase: str  # in a sentence
    title: str  # on a page


@dataclass(frozen=True)
class Judge(ABC):
    """A group is the rows of one line or band. Its rate is a class's share, or the mean amount."""

    model: Model

    rate_is_share: ClassVar[bool]
    lists_changes: ClassVar[bool]  # whether `diff` lists the rows by their old and new prediction
    total_noun: ClassVar[str]  # for what a scorecard's bands are of
    criteria: ClassVar[str]  # for a reader: which changes are large enough to matter

    @property
    def event(self) -> int | None:
        positive = self.model.positive
        return None if positive is None else self.model.target.classes.index(positive)

    @property
    @abstractmethod
    def rate_words(self) -> RateWords: ...

    def predictions(self, table: Table, target: Target, warn: bool = False) -> Predictions:
        """In terms of a `target` that may have more classes than the model's."""
        model = self.model
        said = model.answers(table, warn)
        if model.interval:
            said = replace(said, bounds=model.bounds_at(said.by_row, model.widths(table)))
        return kind_of(target).measures.aligned(said, self.classes_in(target))

    @property
    def skill(self) -> str:
        """The measure that a profile records, and that later rows are held to."""
        return self.model.kind.measures.monitored[0]

    def earlier_skill(self) -> float | None:
        return dict(self.model.profile.measures).get(self.skill) if self.model.profile else None

    @abstractmethod
    def decline(self, sums: Sums, then: "Evidence", now: "Evidence", z: float) -> str | None:
        """In words, if the `skill` is worse than chance and the training rows' flattery explain."""

    def _lost_ranking(
        self, gini: float, before: float, errors: tuple[float, float], z: float
    ) -> str | None:
        """`errors` are the standard errors of a Gini near 0, then and now."""
        if before <= 0:
            return None
        # As in Akaike's criterion, each condition makes the training rows look better by 2.
        expected = before - 2 * self.model.n_conditions * errors[0] ** 2 / before
        if gini > min(_NOTABLE_GINI_LEFT * expected, expected - z * math.hypot(*errors)):
            return None
        verdict = "no longer ranks" if gini < _NO_GINI_LEFT * before else "ranks worse"
        return f"The model {verdict}: its Gini is {gini:z.2f}, and was {before:.2f}."

    def design_effect(self, counts: Sequence[Any], then: "Evidence", now: "Evidence") -> float:
        """How many times the weights raise the variance of a change in a group's rate.

        `counts` has the group's earlier counts, and its present ones.
        """
        n_classes, rows = len(self.model.target.classes), self.model.kind.rows
        variances = 1 / (np.array([c[:n_classes] if n_classes else [rows(c)] for c in counts]) + 1)
        return float((variances * [then.weights, now.weights]).sum() / variances.sum())

    def classes_in(self, target: Target) -> list[Label]:
        """The model's classes, spelled as `target` spells them."""
        return []

    def labels(self, target: Target, outcomes: np.ndarray) -> list[Label]:
        return outcomes.tolist()

    def sums(self, said: Predictions, cases: Cases) -> Sums:
        """For the measures. Those of parts that meet different new classes still add up."""
        return kind_of(cases.target).measures.sums(said, cases, self.model.goal)

    def row_sums(self, cases: Cases) -> Sums:
        """What the measures need besides the sums of the groups."""
        return self.sums(self.predictions(cases.table, cases.target), cases)

    def group_sums(self, target: Target, by_group: np.ndarray) -> Sums:
        """What the measures can take from the sums of the groups."""
        return {}

    def figures(self, sums: Sums) -> dict[str, float]:
        """The monitored measures that these rows give."""
        names = self.model.kind.measures.monitored
        names = tuple(n for n in names if self.event is not None or not METRICS[n].of_event)
        figures = Scores.from_sums(sums, names).summary(self.event)
        return {name: value for name, value in figures.items() if not np.isnan(value)}

    def titles(self, figures: dict[str, Any]) -> dict[str, str]:
        """Of the measures that are printed: those of the event only under a floor or a cap."""
        has_limits = any(limits_of(self.model.goal).values())
        shown = (name for name in figures if name in self.model.kind.measures.monitored)
        return {n: self._title(n) for n in shown if has_limits or not METRICS[n].of_event}

    def overall_z(self, sums: Sums, n_periods: int) -> float:
        """For all rows against the model, whose level is itself only an estimate from its rows."""
        counted = self.model.counts and self.model.n_rows
        return (
            shifts.critical_z(n_periods) * (1 + (sums["rows"] / counted if counted else 0)) ** 0.5
        )

    def _title(self, name: str) -> str:
        metric, positive = METRICS[name], self.model.positive
        if not metric.of_event or positive is None:
            return metric.heading
        return f"{metric.heading} {'as' if name == 'flagged' else 'of'} {label_text(positive)}"

    def counts(self, by_group: np.ndarray) -> np.ndarray:
        """The sums of the groups in the form of the model's counts, but not rounded."""
        return by_group

    @abstractmethod
    def rates(self, group: int, then: Any, now: Any, z: float) -> dict[str, Any]:
        """The fields of a `RuleCheck` about outcomes. Counts that have no rows are None."""

    def rows_right(self, group: int, counts: np.ndarray) -> float | None:
        """Of a group's rows, those whose outcome is just what the group is given."""
        return None

    @abstractmethod
    def overall_rate(self, sums: Sums) -> float | None: ...

    @abstractmethod
    def missed(self, sums: Sums, n_periods: int) -> Iterator[str]:
        """What the model promised, and these cases miss by more than chance explains."""

    @abstractmethod
    def moves(self, before: Predictions, after: Predictions, other: Model) -> np.ndarray | None:
        """How far each row's risk or amount moves from this model to the other."""

    @staticmethod
    @abstractmethod
    def move_text(mean: float, largest: float) -> str: ...
