"""What a model says about some rows, and how it does on them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np

from antrules.frames.cases import Cases
from antrules.model.goal import Goal
from antrules.model.kinds import kind_of
from antrules.model.kinds.measures import Predictions
from antrules.report.shares import Share

Overall = TypeVar("Overall")
OfLine = TypeVar("OfLine")


@dataclass(frozen=True, eq=False)
class Decisions:
    """What a model says about each of some rows, beside the truth."""

    said: Predictions
    cases: Cases

    @cached_property
    def predicted(self) -> np.ndarray:
        return self.said.by_row

    def take(self, rows: np.ndarray) -> "Decisions":
        said, answer = self.said, self.said.answer[rows]
        said = replace(
            said, answer=answer, bounds=None if said.bounds is None else said.bounds[rows]
        )
        if len(said.predicted) > len(answer):  # a small group need not pay for every row's answer
            confidence = None if said.confidence is None else said.confidence[answer]
            own = np.arange(len(answer))
            said = replace(
                said, answer=own, predicted=said.predicted[answer], confidence=confidence
            )
        return Decisions(said, self.cases.take(rows))

    def risks(self, column: int) -> np.ndarray:
        """Each row's, from one column of the stated chances."""
        assert self.said.confidence is not None
        return self.said.confidence[self.said.answer, column]

    def figures(self, goal: Goal, event: int | None) -> dict[str, float]:
        """By measure."""
        return (
            kind_of(self.cases.target).measures.scores(self.said, self.cases, goal).summary(event)
        )

    def share(self, rows: np.ndarray, among: np.ndarray) -> Share:
        """Both are masks."""
        weights, squares = self.cases.weights, self.cases.squares
        if weights is None or squares is None:
            return Share(int(np.count_nonzero(rows & among)), int(np.count_nonzero(among)))
        return Share(float(weights @ (rows & among)), float(weights @ among), squares @ among)


@dataclass(frozen=True)
class Performance(Generic[Overall, OfLine]):
    """A list's lines end with its default. A scorecard's are of the rows that they match."""

    n_rows: int  # whatever their weights
    figures: dict[str, float]  # by measure
    outcome: Overall  # how the rows turned out, in the terms of their kind of target
    coverage: tuple[Share, ...] = ()  # for each line
    line_outcomes: tuple[OfLine, ...] = ()


P = TypeVar("P", bound=Performance)


@dataclass(frozen=True)
class Side(Generic[P]):
    """The test rows, or the training rows."""

    key: str
    name: str
    performance: P

    @property
    def is_test(self) -> bool:
        return self.key == "test"
