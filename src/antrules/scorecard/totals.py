"""The totals of each row while they are fitted: one, or else one for each of many classes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from antrules.scorecard import tuning
from antrules.stats.losses import MOST_LOG, LogLoss, Loss

_CONFUSION_ROWS = 2000  # that show which classes are confused


class Totals:
    pricing = tuning.FOR_CLASSES  # of their terms
    longest_step = LogLoss.longest_step

    def __init__(self, starts: np.ndarray, n_rows: int) -> None:
        self.starts = starts
        self.values = np.repeat(starts[:, None], n_rows, axis=1)

    def __len__(self) -> int:
        return len(self.values)

    def loss(self, output: int) -> Loss:
        raise NotImplementedError

    def in_turns(self, outputs: list[int], most: int) -> list[list[int]]:
        """Groups of up to `most`, each of which may be fitted at once."""
        return [[output] for output in outputs]

    def take_turn(self, outputs: Sequence[int]) -> None:
        """Let threads change these at once. Until the next turn, none sees the others move."""

    def set(self, output: int, values: np.ndarray) -> None:
        self.values[output] = values


class OneTotal(Totals):
    def __init__(self, start: float, loss: Loss, pricing: tuning.Pricing) -> None:
        super().__init__(np.array([start]), len(loss.targets))
        self._loss, self.pricing, self.longest_step = loss, pricing, loss.longest_step

    def loss(self, output: int) -> Loss:
        return self._loss.smoothed_at(self.values[0])


@dataclass
class _Turn:
    loss: Loss
    first_odds: np.ndarray


class ClassTotals(Totals):
    """With the other totals held still, a softmax is a log loss with an offset."""

    def __init__(
        self,
        starts: np.ndarray,
        classes: np.ndarray,
        weights: np.ndarray,
        offsets: list[np.ndarray | float],
    ) -> None:
        super().__init__(starts, len(classes))
        self.classes, self.weights, self.offsets = classes, weights, offsets
        self.odds = [self._odds(output) for output in range(len(starts))]
        self.sum_of_odds = np.sum(self.odds, axis=0)
        self._turns: dict[int, _Turn | None] = {}

    def _odds(self, output: int) -> np.ndarray:
        return np.exp((self.values[output] + self.offsets[output]).clip(-MOST_LOG, MOST_LOG))

    def _without(self, odds: np.ndarray) -> np.ndarray:
        return np.maximum(self.sum_of_odds - odds, 1e-12 * self.sum_of_odds)

    def in_turns(self, outputs: list[int], most: int) -> list[list[int]]:
        """Classes that are confused stay apart, or both would mend the same errors."""
        if most == 1 or not outputs:
            return super().in_turns(outputs, most)
        values = self.values[:, :: 1 + self.values.shape[1] // _CONFUSION_ROWS]
        odds = np.exp(values - values.max(axis=0))
        risks = odds[outputs] / odds.sum(axis=0)
        risks /= np.sqrt((risks * (1 - risks)).sum(axis=1, keepdims=True) + 1e-9)
        confusion = np.square(risks @ risks.T)
        np.fill_diagonal(confusion, 0)
        turns: list[list[int]] = [[] for _ in range(-(-len(outputs) // most))]
        conflicts = np.zeros((len(turns), len(outputs)))
        for at in (-confusion.sum(axis=1)).argsort(kind="stable").tolist():
            best = conflicts[:, at].argmin()
            turns[best].append(outputs[at])
            conflicts[best] += confusion[at] if len(turns[best]) < most else np.inf
        return [turn for turn in turns if turn]

    def take_turn(self, outputs: Sequence[int]) -> None:
        for output, turn in self._turns.items():
            if turn and self.odds[output] is not turn.first_odds:
                self.sum_of_odds = self._without(turn.first_odds) + self.odds[output]
        self._turns = dict.fromkeys(outputs)

    def _turn_of(self, output: int) -> _Turn:
        if output not in self._turns:
            self.take_turn([output])
        if (turn := self._turns[output]) is None:
            odds = self.odds[output]
            offset = self.offsets[output] - np.log(self._without(odds))
            loss = LogLoss((self.classes == output) * 1.0, self.weights, offset)
            turn = self._turns[output] = _Turn(loss, odds)
        return turn

    def loss(self, output: int) -> Loss:
        return self._turn_of(output).loss

    def set(self, output: int, values: np.ndarray) -> None:
        self._turn_of(output)  # which notes the odds as they were
        self.values[output] = values
        self.odds[output] = self._odds(output)
