"""How well a risk orders the rows, and how near it comes to the rates that are observed."""

from bisect import bisect
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from antrules.model.kinds.measures import tally
from antrules.report.bands import bands_of_steps
from antrules.report.performance import Decisions
from antrules.report.shares import Share
from antrules.report.subgroups import FEWEST_ROWS
from antrules.stats.calibration import Calibration
from antrules.stats.estimates import Z_95, Estimate
from antrules.stats.ranking import RankingCurve

N_BOOTSTRAPS = 400
_MOST_STEPS = 200  # of a drawn curve, and of the bootstrap
_MOST_CUTOFFS = 50  # about a page
_SHARES_FLAGGED = np.r_[1:5, 6:30:2, 30:100:5] / 100


@dataclass(frozen=True)
class Cutoff:
    """Flagging every row whose risk is at least `risk`."""

    risk: float
    flagged: Share
    recall: Share
    precision: Share
    specificity: Share
    approved: Share  # not flagged
    missed: Share  # the events among those


class Ranking(RankingCurve):
    """A curve whose scores are risks, with its figures' intervals and its charts."""

    @classmethod
    def of(cls, scores: np.ndarray, counts: np.ndarray, squares: np.ndarray | None = None) -> Self:
        """Only the risks that some row has."""
        kept = counts.any(axis=1)
        return super().of(scores[kept], counts[kept], None if squares is None else squares[kept])

    @classmethod
    def of_event(cls, decisions: Decisions, event: int) -> Self:
        said, cases = decisions.said, decisions.cases
        assert said.confidence is not None
        counts, squares = (
            tally(said.answer, cases.y != event, weights, (len(said.predicted), 2))
            for weights in (cases.weights, cases.squares)
        )
        return cls.of(said.confidence[:, event], counts, squares)

    @property
    def rate(self) -> Share:
        return Share(float(self.found[-1]), float(self.flagged[-1]), float(self.squares.sum()))

    @cached_property
    def auc(self) -> Estimate:
        """The interval has DeLong's variance, and is symmetric in log odds."""
        auc = self.roc_auc
        if (fewest := float(self.cases.min())) < 2:
            return Estimate(auc, 0.0, 1.0)
        if not 1e-12 < auc < 1 - 1e-12:  # no spread to go by, so count the rarer kind as trials
            return Estimate(auc, *Share(round(auc) * fewest, fewest).interval)
        variance = (self.squares * self.auc_influences**2).sum()
        factor = np.exp(min(Z_95 * np.sqrt(variance) / (auc * (1 - auc)), 50))
        low, high = (odds / (odds + 1 - auc) for odds in (auc / factor, auc * factor))
        return Estimate(auc, float(low), float(high))

    @property
    def gini(self) -> Estimate:
        return self.auc.scaled(2, -1)

    @cached_property
    def ks(self) -> Estimate:
        """The interval has the binomial error of the two shares at the best cut-off.

        The widest of many gaps is too wide, so the interval is moved down by a bootstrap's bias.
        """
        gaps = _gaps(self.events, self.others)
        best = int(gaps.argmax())
        starts, random = self._starts(_MOST_STEPS), np.random.default_rng(0)
        drawn = [
            random.multinomial(
                int(np.clip(round(cases), 1, 1e15)),
                np.add.reduceat(rows, starts) / rows.sum(),
                N_BOOTSTRAPS,
            )
            for rows, cases in zip((self.events, self.others), self.cases, strict=True)
        ]
        banded = _gaps(*(np.add.reduceat(rows, starts) for rows in (self.events, self.others)))
        value, bias = float(gaps[best]), float(_gaps(*drawn).max(axis=1).mean() - banded.max())
        shares = np.array(
            [rows[: best + 1].sum() / rows.sum() for rows in (self.events, self.others)]
        )
        shares = (shares * self.cases + 1) / (self.cases + 2)  # so that 0 and 1 have an error too
        margin = Z_95 * float(np.sqrt((shares * (1 - shares) / self.cases).sum()))
        low, high = value - bias - margin, value - bias + margin
        return Estimate(value, max(min(low, value), 0), min(max(high, value), 1))

    @cached_property
    def agreement(self) -> Calibration:
        """Between the stated risks and the outcomes."""
        return Calibration.of(self)

    def gains(self) -> list[tuple[float, float]]:
        """From the highest risk down: the share of the rows, and of the events among them."""
        starts = self._starts(_MOST_STEPS)
        rows, events = (
            np.cumsum(np.add.reduceat(each, starts)) / each.sum()
            for each in (self.events + self.others, self.events)
        )
        return [(0.0, 0.0), *zip(rows.tolist(), events.tolist(), strict=True)]

    def calibration(self, n_bands: int = 10) -> list[tuple[float, Share]]:
        """For bands of about equal size: the mean stated risk, and the observed rate."""
        rows = self.events + self.others
        columns = np.array([self.scores * rows, self.events, rows, self.squares.sum(axis=0)])
        starts = self._spaced(self._starts(n_bands).tolist())[:-1]
        sums = np.add.reduceat(columns, starts, axis=1).T.tolist()
        return [(risk / band[1], Share(*band)) for risk, *band in sums]

    def cutoffs(self, required: Iterable[int] = ()) -> dict[int, Cutoff]:
        """By step: that which flags no row, the `required` ones, and notable ones between."""
        ends, notable = {0, *(step + 1 for step in required)}, self._notable_steps() + 1
        spaced = {*self._spaced(notable.tolist(), ends)}
        return {end - 1: self.cutoff(end - 1) for end in sorted(spaced & ends.union(notable))}

    def _notable_steps(self) -> np.ndarray:
        """Every one if there are few; else those near round shares of the rows."""
        rows = self.flagged
        if len(rows) <= _MOST_CUTOFFS:
            return np.arange(len(rows))
        # The first and the last few rows are often spread thinly over many steps.
        inner = np.flatnonzero((self.share >= 0.01) & (self.share <= 0.95))
        if len(inner) < _MOST_CUTOFFS:
            return inner
        return np.unique([np.abs(rows - count).argmin() for count in _SHARES_FLAGGED * rows[-1]])

    def _spaced(self, starts: list[int], required: Iterable[int] = ()) -> list[int]:
        """The bounds of bands of steps. A band of very few rows would give them away."""
        rows, squares = self.events + self.others, self.squares.sum(axis=0)
        bounds = sorted({0, *required, len(rows)})
        for start in starts:
            at = bisect(bounds, start, hi=len(bounds) - 1)
            bands = slice(bounds[at - 1], start), slice(start, bounds[at])
            if all(Share(0, rows[b].sum(), squares[b].sum()).cases >= FEWEST_ROWS for b in bands):
                bounds.insert(at, start)
        return bounds

    def cutoff(self, step: int) -> Cutoff:
        """Step -1 flags no row."""
        events, others = (float(each[: step + 1].sum()) for each in (self.events, self.others))
        missed, passed = (float(each[step + 1 :].sum()) for each in (self.events, self.others))
        flagged, approved = events + others, missed + passed
        return Cutoff(
            float(self.scores[step]) if step >= 0 else np.nan,
            flagged=Share(flagged, flagged + approved),
            recall=Share(events, events + missed),
            precision=Share(events, flagged),
            specificity=Share(passed, others + passed),
            approved=Share(approved, flagged + approved),
            missed=Share(missed, approved),
        )

    def step_of(self, flagged: float, found: float) -> int | None:
        """The step that flags just so many rows and events, if one does."""
        gaps = np.abs(np.append(0, self.flagged) - flagged) + np.abs(
            np.append(0, self.found) - found
        )
        return int(gaps.argmin()) - 1 if gaps.min() <= 1e-9 * self.flagged[-1] else None

    def _starts(self, most: int) -> np.ndarray:
        """The first step of each of at most so many bands."""
        rows = self.events + self.others
        if len(rows) <= most:
            return np.arange(len(rows))
        return np.flatnonzero(np.diff(bands_of_steps(rows, most), prepend=-1))


def _gaps(events: np.ndarray, others: np.ndarray) -> np.ndarray:
    found, alarms = (
        np.cumsum(rows, axis=-1) / rows.sum(-1, keepdims=True) for rows in (events, others)
    )
    return np.abs(found - alarms)
