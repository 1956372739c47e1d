"""Rows ranked by a score: what each cut flags, how sure that is, and how good the order is."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from antrules.caching import cached_property
from antrules.stats.estimates import bessel_factor

MARGIN = 1.28  # standard errors, so that a limit holds for nine samples in ten


@dataclass(frozen=True, eq=False)
class RankingCurve:
    """The weight of the rows with and without the event at each distinct score, highest first.

    Cut i flags the rows of steps 0 to i. The curves of several parts of a table add up.
    """

    scores: np.ndarray
    events: np.ndarray
    others: np.ndarray
    squares: np.ndarray  # of sampling weights: one row for the events, and one for the others

    @classmethod
    def of(cls, scores: np.ndarray, counts: np.ndarray, squares: np.ndarray | None = None) -> Self:
        """From groups of rows: each has a score, and a line of counts, its events and its others.

        Without `squares` of the same shape, the counts are of independent rows.
        """
        negated, step = np.unique(-scores, return_inverse=True)
        sums = np.array([np.bincount(step, each) for each in counts.T])
        if squares is not None:
            squares = np.array([np.bincount(step, each) for each in squares.T])
        return cls(-negated, sums[0], sums[1], sums if squares is None else squares)

    @classmethod
    def of_rows(
        cls, scores: np.ndarray, is_event: np.ndarray, weights: np.ndarray, squares: np.ndarray
    ) -> Self:
        sides = np.array([is_event, ~is_event])
        return cls.of(scores, (sides * weights).T, (sides * squares).T)

    def __add__(self, other: Self) -> Self:
        counts = np.hstack([[each.events, each.others] for each in (self, other)])
        squares = np.hstack([self.squares, other.squares])
        return self.of(np.append(self.scores, other.scores), counts.T, squares.T)

    @cached_property
    def found(self) -> np.ndarray:
        """The events that each cut flags."""
        return np.cumsum(self.events)

    @cached_property
    def flagged(self) -> np.ndarray:
        return np.cumsum(self.events + self.others)

    @property
    def recall(self) -> np.ndarray:
        return share_of(self.found, self.found[-1])

    @property
    def precision(self) -> np.ndarray:
        return share_of(self.found, self.flagged)

    @property
    def share(self) -> np.ndarray:
        """Of all rows, that each cut flags."""
        return share_of(self.flagged, self.flagged[-1])

    @property
    def cases(self) -> np.ndarray:
        """The effective numbers of events and of others, by Kish's formula."""
        return share_of(np.square([self.events.sum(), self.others.sum()]), self.squares.sum(axis=1))

    @property
    def has_both(self) -> bool:
        return bool(self.events.any() and self.others.any())

    @property
    def placements(self) -> tuple[np.ndarray, np.ndarray]:
        """By step: the share of the others below an event, and of the events above another row."""
        return 1 - _shares_above(self.others), _shares_above(self.events)

    @property
    def auc_influences(self) -> np.ndarray:
        """How ROC-AUC moves with a row's weight, laid out as `squares` is.

        The squares of all the rows' influences add up to DeLong's variance.
        """
        sides = zip(self.placements, (self.events, self.others), self.cases, strict=True)
        return np.array(
            [(right - self.roc_auc) / rows.sum() * bessel_factor(n) for right, rows, n in sides]
        )

    @property
    def roc_auc(self) -> float:
        """A tie counts half. NaN unless there are rows of both kinds."""
        return self._mean_over_events(1 - _shares_above(self.others)) if self.has_both else np.nan

    @property
    def average_precision(self) -> float:
        return self._mean_over_events(self.precision) if self.has_both else np.nan

    def _mean_over_events(self, values: np.ndarray) -> float:
        return float(np.average(values, weights=self.events))


def _shares_above(rows: np.ndarray) -> np.ndarray:
    return (np.cumsum(rows) - rows / 2) / rows.sum()


def margin(
    rate: np.ndarray, total: np.ndarray, inside: np.ndarray, outside: np.ndarray
) -> np.ndarray:
    """The allowance for sampling error in a share of rows that weigh `total`.

    `inside` and `outside` sum the squared weights of the rows that count towards it, and the rest.
    """
    return MARGIN * share_of(np.sqrt((1 - rate) ** 2 * inside + rate**2 * outside), total)


def share_of(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Zero where the whole is."""
    return part / np.where(whole > 0, whole, 1)
