"""Finding segments one after another, each among the rows that the earlier ones leave."""

import math
from dataclasses import dataclass

import numpy as np

from antrules.binning.bins import FIRST_CATEGORY_BIN, MISSING_BIN, OTHER_BIN, Bins, RangeBins
from antrules.binning.coarse import CoarseCases
from antrules.compiled.job import Job
from antrules.compiled.packed import packed
from antrules.frames.columns import Column
from antrules.model.conditions import Condition
from antrules.subgroups.ants import EMPTY, FEWEST_ROWS, Ground
from antrules.subgroups.evidence import Outcomes
from antrules.subgroups.waves import Waves

_FIRST_AMPLE_SHARE = 0.06  # of all rows; see `merit`
_BROADENING = 1.6  # of that share, from each segment to the next
_MARGIN = 1.0  # nats of evidence beyond a rule's description length
_FEWEST_EVENTS = 5  # or amounts beyond the mean
_LEAST_LEAD = 2.0  # nats of evidence that a segment's new rows exceed the whole table's mean


@dataclass(frozen=True)
class Found:
    conditions: tuple[Condition, ...]
    columns: tuple[Column, ...]
    rows: np.ndarray  # the positions of all that it holds
    new_rows: np.ndarray  # and of those that no earlier segment holds
    new_mean: float  # corrected


class Search:
    def __init__(self, coarse: CoarseCases, outcomes: Outcomes, seed: int, job: Job) -> None:
        self.coarse, self.outcomes, self.job = coarse, outcomes, job
        self.waves = Waves(coarse.n_bins, seed, job)
        self.bins = np.ascontiguousarray(coarse.bins.T)
        # In nats, what it takes to name a column, a side, and one of its cuts or values.
        self.value_lengths = np.log(np.maximum(coarse.n_bins - 2, 1))
        self.lengths = np.log(2 * len(coarse.bins)) + self.value_lengths

    def run(self, n: int) -> list[Found]:
        """Narrow segments with the highest rates come first, and broader ones later."""
        found: list[Found] = []
        is_left, ample_share = np.ones(len(self.bins), np.bool_), _FIRST_AMPLE_SHARE
        while len(found) < n and (segment := self._next(np.flatnonzero(is_left), ample_share)):
            found.append(segment)
            is_left[segment.new_rows], ample_share = False, ample_share * _BROADENING
            self.job.report(len(found) / n)
        return found

    def _next(self, left: np.ndarray, ample_share: float) -> Found | None:
        bins, rest = self.job.gather(
            lambda: self.bins.take(left, axis=0), lambda: self.outcomes.take(left)
        )
        if np.ptp(rest.values) == 0 or rest.variance == 0:
            return None
        ground, tried = self._ground(bins, rest), set[bytes]()
        # A weak lead needs all its rows to show.
        for ample_rows in (float(ample_share * self.outcomes.counts.sum()), math.inf):
            for columns, masks in self.waves.best_rules(
                packed(ground._replace(ample_rows=ample_rows))
            ):
                passing = self._passing(columns, masks)
                key = b"".join(b"%d:%b" % (at, passing[at].tobytes()) for at in sorted(passing))
                if passing and key not in tried and (found := self._judged(passing, left, rest)):
                    return found
                tried.add(key)
        return None

    def _ground(self, bins: np.ndarray, rest: Outcomes) -> Ground:
        return Ground(
            bins=bins,
            parts=np.column_stack([rest.counts, rest.total_excess]),
            starts=np.append(0, self.coarse.n_bins.cumsum()),
            has_order=self.coarse.has_order,
            excess_digits=self.coarse.excess_digits,
            prices=self.lengths,
            value_prices=self.value_lengths,
            variance=rest.variance,
            skew=max(rest.third_moment / rest.variance, 0.0),
            ample_rows=math.inf,
        )

    def _passing(self, columns: np.ndarray, masks: np.ndarray) -> dict[int, np.ndarray]:
        """For each of a rule's columns, a mask of the bins that pass."""
        passing: dict[int, np.ndarray] = {}
        for column, mask in zip(columns.tolist(), masks, strict=True):
            if column != EMPTY:
                held = mask[: self.coarse.n_bins[column]] > 0
                passing[column] = held & passing.get(column, True)
        return passing

    def _judged(
        self, passing: dict[int, np.ndarray], left: np.ndarray, rest: Outcomes
    ) -> Found | None:
        """A rule as a segment, unless its new rows are too few or might stand out by chance."""
        masks = self.job.map(lambda at: passing[at].take(self.coarse.bins[at]), passing)
        holds = np.logical_and.reduce(masks)
        places = np.flatnonzero(holds.take(left))  # among the rest
        new = rest.take(places)
        n_events = new.counts.sum(where=new.values > self.outcomes.mean)
        if new.counts.sum() < FEWEST_ROWS or n_events < _FEWEST_EVENTS:
            return None
        tests = {at: _conditions(self.coarse.columns[at], mask) for at, mask in passing.items()}
        length = self._length(tests)
        if (evidence := rest.evidence(places)) < length + _MARGIN:
            return None
        # On new rows, its lead is trusted as far as its evidence outweighs its length.
        mean = rest.mean + (new.mean - rest.mean) * evidence / (evidence + length)
        new_rows = left.take(places)
        if mean <= self.outcomes.mean or self.outcomes.evidence(new_rows) < _LEAST_LEAD:
            return None
        used = tuple(self.coarse.fine.columns[at].column for at in tests)
        return Found(sum(tests.values(), ()), used, np.flatnonzero(holds), new_rows, mean)

    def _length(self, tests: dict[int, tuple[Condition, ...]]) -> float:
        """The log of the number of rules as simple. The order of its parts makes no other rule."""
        lengths = [
            self.lengths[at] + (test.size - 1) * self.value_lengths[at] - math.lgamma(test.size + 1)
            for at, conditions in tests.items()
            for test in conditions
        ]
        return float(sum(lengths)) - math.lgamma(len(lengths) + 1)


def _conditions(bins: Bins, passing: np.ndarray) -> tuple[Condition, ...]:
    or_missing = bool(passing[MISSING_BIN])
    if isinstance(bins, RangeBins):
        held = (np.flatnonzero(passing[1:]) + 1).tolist() or [1, 0]
        return bins.conditions(held[0], held[-1], or_missing)
    negated = bool(passing[OTHER_BIN])
    named = np.flatnonzero(passing[FIRST_CATEGORY_BIN:] != negated) + FIRST_CATEGORY_BIN
    return bins.conditions(named, negated, or_missing)
