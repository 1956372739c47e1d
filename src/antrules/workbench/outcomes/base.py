"""What a model states of a row, and what came true for some rows."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from antrules.frames.cases import Cases
from antrules.model.kinds.measures import Predictions
from antrules.stats.metrics import amount_text


@dataclass(frozen=True)
class Outcomes(ABC):
    cases: Cases
    event: int | None

    answer_noun: ClassVar[str] = "prediction"
    label_noun: ClassVar[str] = ""  # for what a list's rule gives, if that is not the target itself
    level_measure: ClassVar[str | None] = None  # any that says just what "actual ÷ stated" does

    @property
    @abstractmethod
    def name(self) -> str:
        """Of what is stated and observed."""

    def stated(self, said: Predictions) -> np.ndarray:
        """For each row."""
        return said.by_row

    @abstractmethod
    def observed(self, said: Predictions, groups: np.ndarray) -> np.ndarray:
        """For each group. They are numbered from 0, and none is empty."""

    @abstractmethod
    def actual(self, row: int) -> str: ...

    def text(self, value: float) -> str:
        return amount_text(value)

    def prediction_text(self, predicted: float) -> str:
        return amount_text(predicted)

    def flows(self, rows: np.ndarray, before: np.ndarray, now: np.ndarray) -> list[str]:
        """In words, how the predictions of these rows have changed."""
        moves = now - before
        sides = (("rise", moves[moves > 0]), ("fall", -moves[moves < 0]))
        return [
            f"{len(by):,} {word}, by {amount_text(by.mean())} on average."
            for word, by in sides
            if len(by)
        ]

    @property
    def weights(self) -> np.ndarray:
        """Of each row's stated number in a mean."""
        return self.cases.row_weights()

    def means(self, values: np.ndarray, groups: np.ndarray) -> np.ndarray:
        weights = self.weights
        with np.errstate(invalid="ignore"):
            return np.bincount(groups, values * weights) / np.bincount(groups, weights)
