"""An ordered list of rules and how it runs. `RuleList` adds text, inspection and exports."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self

import numpy as np

from antrules.caching import cached_property
from antrules.errors import AntrulesError
from antrules.frames.columns import Column, Label, Target
from antrules.frames.table import Table
from antrules.model.base import FORMAT_VERSION, NO_GOAL, Model
from antrules.model.conditions import Condition
from antrules.model.goal import Goal
from antrules.model.intervals import Interval
from antrules.model.kinds import Counts, TargetKind
from antrules.model.kinds.measures import Predictions
from antrules.model.matching.matcher import Block
from antrules.model.matching.one_row import RowFunction
from antrules.model.profiles import Profile


@dataclass(frozen=True, slots=True)
class Rule:
    conditions: tuple[Condition, ...]
    label: Label  # or the amount

    @property
    def size(self) -> int:
        return sum(condition.size for condition in self.conditions)


@dataclass(frozen=True, repr=False, eq=False, init=False)
class DecisionList(Model):
    """The first rule that matches a row decides it. Counts are by rule, and last the default."""

    rules: tuple[Rule, ...]
    default: Label = field(kw_only=True)
    form = "list"

    def __init__(
        self,
        rules: tuple[Rule, ...],
        default: Label,
        target: Target,
        columns: tuple[Column, ...],
        counts: Counts | None = None,
        learned_rows: int | None = None,
        *,
        goal: Goal = NO_GOAL,
        interval: Interval | None = None,
        profile: Profile | None = None,
        version: int = FORMAT_VERSION,
        **recorded: Any,
    ) -> None:
        object.__setattr__(self, "default", default)
        recorded |= {"goal": goal, "interval": interval, "profile": profile, "version": version}
        super().__init__(rules, target, columns, counts, learned_rows, **recorded)

    @cached_property
    def labels(self) -> tuple[Label, ...]:
        """What each rule predicts, and last the default."""
        return tuple(map(self.kind.label, self.partition_classes.tolist()))

    @cached_property
    def label_array(self) -> np.ndarray:
        return self.kind.decoded(self.partition_classes)

    @cached_property
    def overall(self) -> tuple[float, ...]:
        return self.kind.pooled(self.current_counts())

    @property
    def centres(self) -> np.ndarray:
        return self.partition_classes

    @cached_property
    def partition_classes(self) -> np.ndarray:
        return self.kind.encoded([*(rule.label for rule in self.rules), self.default])

    @property
    def partition(self) -> slice:
        return slice(None)

    @property
    def group_labels(self) -> tuple[Label, ...]:
        return self.labels

    def of_all_rows(self, by_group: np.ndarray) -> np.ndarray:
        return by_group.sum(axis=0)

    @property
    def numbers(self) -> list[Any]:
        return list(self.labels)

    def with_numbers(self, numbers: Sequence[Label]) -> Self:
        *labels, default = numbers
        rules = (replace(rule, label=n) for rule, n in zip(self.rules, labels, strict=True))
        return replace(self, rules=tuple(rules), default=default)

    @property
    def number_outputs(self) -> np.ndarray:
        return np.zeros(len(self) + 1, np.intp)

    def number_activations(self, block: Block) -> Iterator[np.ndarray]:
        deciding = self.matcher.first_matches(block)
        return (deciding == index for index in range(len(self) + 1))

    def block_totals(self, block: Block) -> np.ndarray:
        return self.label_array.take(self.matcher.first_matches(block))

    @property
    def has_probabilities(self) -> bool:
        return super().has_probabilities and self.counts is not None

    @property
    def has_numbers(self) -> bool:
        return not self.target.classes

    def known_probabilities(self) -> np.ndarray | None:
        """As `probabilities`, or None where there are no counts of classes to take them from."""
        return self.stated_probabilities() if self.target.classes else None

    def stated_probabilities(self) -> np.ndarray | None:
        """Under each rule and the default: of each class, or of the kind's `risk_outputs`."""
        return None if self.counts is None else self.kind.rule_probabilities(self)

    def apply(self, X: Any, *, warn: bool = True) -> np.ndarray:
        """The index of the rule that decides each row; `len(self)` for the default."""
        return self._for_rows(partial(self._apply, warn=warn), X, "rule", np.zeros(1, np.intp))

    def probabilities(self) -> np.ndarray:
        """Each class's probability under each rule, and last under the default."""
        self._require_probabilities()
        probabilities = self.known_probabilities()
        assert probabilities is not None
        return probabilities

    def label_probabilities(self) -> list[float]:
        """The probability of the label that each rule, and last the default, gives."""
        return self.probabilities()[np.arange(len(self) + 1), self.partition_classes].tolist()

    def risks(self) -> list[float]:
        """The probability of the positive class under each rule, and last under the default."""
        probabilities = self.probabilities()
        if self.positive is None:
            raise AntrulesError("No class is the event. Name one with with_positive or --positive.")
        return probabilities[:, self.target.classes.index(self.positive)].tolist()

    def _require_probabilities(self) -> None:
        super()._require_probabilities()
        self.current_counts()

    def _row_lines(self, function: RowFunction) -> Iterator[str]:
        for premise, label in zip([*self.premises(), ()], self.label_array.tolist(), strict=True):
            yield f"if {function.premise(premise)}: return {function.constant(label)}"

    def _apply(self, table: Table, warn: bool) -> np.ndarray:
        return self.matcher.decide(table, warn).astype(np.intp)

    def predict_table(self, table: Table, warn: bool = True) -> np.ndarray:
        return self.label_array.take(self.matcher.decide(table, warn))

    def row_probabilities(self, table: Table, warn: bool = True) -> np.ndarray:
        return self.probabilities().take(self.matcher.decide(table, warn), axis=0)

    def answers(self, table: Table, warn: bool = True) -> Predictions:
        probabilities = self.stated_probabilities()
        return Predictions(self._apply(table, warn), self.partition_classes, probabilities)

    def _sums(
        self, block: Block, kind: TargetKind, y: np.ndarray, weights: np.ndarray | None
    ) -> np.ndarray:
        return kind.sums(self.matcher.first_matches(block), self.centres, y, weights)
