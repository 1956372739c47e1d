"""Risks over time from censored rows. `y` has the fields `time`, `event` and `entry`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np

from antrules.caching import cached_property
from antrules.stats.rounding import significant

# Times are rounded up to the fine digits, or to the coarse ones if that leaves too many different
# times. This bounds a table's size however many rows it has. Whole days stay exact for 44 years.
_FINE_DIGITS, _COARSE_DIGITS, _MOST_FINE_TIMES = 5, 3, 2**14
_POWERS_OF_TEN = 10.0 ** np.arange(301)
_NO_ONE = 1e-9  # of all the weight: what is left of a difference that should be zero
# Groups that were chosen for their risks differ so many times more by chance. It is set against a
# variance that still has the chance in it.
_SELECTION = 4.0
_LEAST_BETWEEN = 0.05  # variance of hazard ratios: curves that cross differ though these do not


@dataclass(frozen=True, eq=False)
class LifeTable:
    """The weight that has the event, leaves or enters at each time. Those of parts add up."""

    times: np.ndarray  # rising
    events: np.ndarray
    exits: np.ndarray  # with the event or censored
    entries: np.ndarray  # at risk only after this time; those at risk from the start are not here
    digits: int = _FINE_DIGITS  # of the times

    @classmethod
    def of(cls, y: np.ndarray, weights: np.ndarray | None = None) -> "LifeTable":
        return cls.of_each([slice(None)], y, weights)[0]

    @classmethod
    def of_each(
        cls, groups: Iterable[Any], y: np.ndarray, weights: np.ndarray | None = None
    ) -> list["LifeTable"]:
        """For some sets of rows, each given by positions, a mask or a slice."""
        (starts, ends), is_late = _spans(y), y["entry"] > 0
        times, places = np.unique(np.concatenate([ends, starts]), return_inverse=True)
        digits = _FINE_DIGITS if len(times) <= _MOST_FINE_TIMES else _COARSE_DIGITS
        if digits == _COARSE_DIGITS:
            times, coarse_places = _coarse(times)
            places = coarse_places[places]
        n_times = len(times)
        leaving = places[: len(y)] + n_times * y["event"]  # the censored, and then the events
        entering = np.full(len(y), n_times)
        entering[is_late] = places[len(y) :]

        def table(rows: Any) -> LifeTable:
            def summed(places: np.ndarray, size: int) -> np.ndarray:
                given = None if weights is None else weights[rows]
                return np.bincount(places[rows], given, size).astype(np.float64)

            censored, events = summed(leaving, 2 * n_times).reshape(2, -1)
            entries = summed(entering, n_times + 1)[:-1] if len(starts) else np.zeros(n_times)
            return cls(times, events, censored + events, entries, digits)

        return [*map(table, groups)]

    @classmethod
    def stacked(cls, tables: Sequence["LifeTable"]) -> "LifeTable":
        """Of groups of the same rows. Its `risk` and `is_known` then have a row for each."""
        columns = zip(*((each.events, each.exits, each.entries) for each in tables), strict=True)
        events, exits, entries = map(np.array, columns)
        return cls(tables[0].times, events, exits, entries, tables[0].digits)

    def __add__(self, other: "LifeTable | int") -> "LifeTable":
        if not isinstance(other, LifeTable):  # the 0 that a sum starts from
            return self
        if self.digits != other.digits:
            return self._coarsened() + other._coarsened()
        mine, theirs = self._columns, other._columns
        if self.times is other.times:
            events, exits, entries = mine + theirs
            return LifeTable(self.times, events, exits, entries, self.digits)
        places = self.times.searchsorted(other.times)
        is_new, times = np.append(self.times, np.inf)[places] != other.times, self.times
        if is_new.any():
            times = np.insert(times, places[is_new], other.times[is_new])
            mine = np.insert(mine, places[is_new], 0, axis=1)
            places += is_new.cumsum() - is_new
        for column, added in zip(mine, theirs, strict=True):
            column[places] += added
        events, exits, entries = mine
        whole = LifeTable(times, events, exits, entries, self.digits)
        return whole._coarsened() if len(times) > _MOST_FINE_TIMES else whole

    __radd__ = __add__

    @property
    def _columns(self) -> np.ndarray:
        """A copy."""
        return np.array([self.events, self.exits, self.entries])

    def _coarsened(self) -> "LifeTable":
        if self.digits == _COARSE_DIGITS:
            return self
        times, places = _coarse(self.times)
        events, exits, entries = (np.bincount(places, column) for column in self._columns)
        return LifeTable(times, events, exits, entries, _COARSE_DIGITS)

    @cached_property
    def at_risk(self) -> np.ndarray:
        """At each of the `times`, with those who leave then."""
        return np.maximum(_from_then_on(self.exits - self.entries), self.events)

    @cached_property
    def hazards(self) -> np.ndarray:
        """At each of the `times`, the share of those at risk who have the event."""
        return np.divide(
            self.events, self.at_risk, np.zeros(self.events.shape), where=self.events > 0
        )

    def at_risk_by(self, at: Any) -> np.ndarray:
        return np.append(self.at_risk, 0)[self.times.searchsorted(at)]

    def expected_events(self, cohort: "LifeTable") -> float:
        """Those of these rows at the cohort's hazards, as in the log-rank test."""
        return float(self.at_risk_by(cohort.times) @ cohort.hazards)

    def risk(self, at: Any) -> np.ndarray:
        """Kaplan-Meier's. After the last row has left it stays level: see `is_known`."""
        return self._risks.take(self.times.searchsorted(at, "right"), axis=-1)

    @cached_property
    def _risks(self) -> np.ndarray:
        """Before any of the `times`, and by each."""
        at_first = np.zeros((*self.events.shape[:-1], 1))
        return np.concatenate([at_first, 1 - (1 - self.hazards).cumprod(axis=-1)], axis=-1)

    def is_known(self, at: Any) -> np.ndarray:
        """Whether any row was followed so long, or none was left to follow."""
        last = np.where(self.exits > 0, self.times, -np.inf).max(axis=-1, initial=-np.inf)
        return np.greater_equal.outer(last, at) | (self.risk(at) > 1 - _NO_ONE)

    def interval(self, at: Any, level: float = 0.95, z: float | None = None) -> np.ndarray:
        """The low and high end of the risk, from Greenwood's variance on the log-log scale.

        It reaches `z` standard errors either way, or else as far as the `level` asks.
        """
        survival, z = 1 - self.risk(at), z or NormalDist().inv_cdf((1 + level) / 2)
        with np.errstate(divide="ignore", invalid="ignore"):
            steps = np.where(self.events > 0, self.hazards / (self.at_risk - self.events), 0)
            spread = z * np.sqrt(self._by(at, np.cumsum(steps), 0)) / -np.log(survival)
        spread = np.where(np.isfinite(spread), spread, 0)
        return 1 - survival ** np.exp([-spread, spread])

    def last_time(self, rows: float = 0) -> float:
        """The last at which more than so many rows were still followed; -inf if there is none."""
        return float(self.times[_from_then_on(self.exits) > rows].max(initial=-np.inf))

    def baseline_risk(self, scaled: "LifeTable", at: Any) -> np.ndarray:
        """At a hazard ratio of 1. In `scaled`, the same rows' weights are times their ratios.

        It is Kalbfleisch and Prentice's, with tied events at their mean ratio. Breslow's would
        understate the risk where many events are tied.
        """
        powers = np.divide(
            self.events, scaled.events, np.zeros(len(self.times)), where=self.events > 0
        )
        return 1 - self._by(at, np.cumprod((1 - scaled.hazards) ** powers), 1)

    def lived_through(self, scaled: "LifeTable", y: np.ndarray) -> np.ndarray:
        """Breslow's baseline hazard while each of some rows was at risk. `scaled` is as above."""
        steps = np.divide(
            self.events, scaled.at_risk, np.zeros_like(self.times), where=self.events > 0
        )
        (starts, ends), hazard = _spans(y), np.cumsum(steps)
        if self.digits == _COARSE_DIGITS:
            starts, ends = (_rounded_up(times, self.digits) for times in (starts, ends))
        lived = self._by(ends, hazard, 0)
        lived[y["entry"] > 0] -= self._by(starts, hazard, 0)
        return lived

    def _by(self, at: Any, steps: np.ndarray, first: float) -> np.ndarray:
        return np.append(first, steps)[self.times.searchsorted(at, "right")]


def _from_then_on(weights: np.ndarray) -> np.ndarray:
    return weights[..., ::-1].cumsum(axis=-1)[..., ::-1]


def _spans(y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As a life table has them: the entries of the rows that entered late, and all the exits."""
    ends, is_late = _rounded_up(y["time"]), y["entry"] > 0
    return np.minimum(_rounded_up(y["entry"][is_late]), np.nextafter(ends[is_late], 0)), ends


def _coarse(times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The coarse times that some fine ones become, and the place of each among them."""
    return np.unique(_rounded_up(times, _COARSE_DIGITS), return_inverse=True)


def _rounded_up(times: np.ndarray, digits: int = _FINE_DIGITS) -> np.ndarray:
    """Each becomes the float that its digits give, so that it compares exactly with a horizon."""
    powers = digits - 1 - np.floor(np.log10(np.where(times > 0, times, 1))).astype(np.intp)
    up, down = (_POWERS_OF_TEN.take(part, mode="clip") for part in (powers, -powers))
    return np.ceil(times * up / down - 1e-9) * down / up


def credible_risks(
    rows: np.ndarray, events: np.ndarray, expected: np.ndarray, risks: np.ndarray
) -> np.ndarray:
    """Each group's curve of `risks`, mixed with a common one as far as its events leave doubt.

    `expected` are its events at the hazard of all rows. The common curve is the mean of what the
    groups give up, so the mean risk of all rows stays as it was at every time.
    """
    between = np.average(np.square(events / expected - 1), weights=expected)
    prior_events = _SELECTION / max(between, _LEAST_BETWEEN)
    doubts = prior_events / (prior_events + expected)
    common = np.average(risks, axis=0, weights=rows * doubts)
    return risks + doubts[:, None] * (common - risks)


def round_time(time: float, upwards: bool = False) -> float:
    """To two digits."""
    if time <= 0:
        return 0
    unit = 10.0 ** (np.floor(np.log10(time)) - 1)
    return significant(
        unit * (np.ceil(time / unit - 1e-9) if upwards else np.floor(time / unit + 1e-9)), 2
    )
