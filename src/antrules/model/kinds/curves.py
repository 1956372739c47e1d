"""The risk of an event as time goes on, as a model records it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from antrules.errors import AntrulesError
from antrules.frames.columns import Target
from antrules.model.kinds.amounts import FEWEST_SHOWN
from antrules.stats.rounding import plain_number, rounded
from antrules.stats.survival import LifeTable, round_time

_STEPS = 12  # of equal risk, between the times of a curve


@dataclass(frozen=True, slots=True)
class RiskCurves:
    """A list has one for each rule and the default. A scorecard has one, its baseline.

    Each starts from no risk at time 0, and is straight between its times.
    """

    times: tuple[float, ...]  # rising
    risks: tuple[tuple[float, ...], ...]  # for each curve, by each of the times

    @classmethod
    def of(cls, times: Sequence[float], risks: Any) -> "RiskCurves":
        return cls(tuple(times), tuple(tuple(map(rounded_risk, curve)) for curve in risks))

    def at(self, times: Sequence[float]) -> np.ndarray:
        """For each curve and each of these times."""
        if beyond := [time for time in times if time > self.times[-1]]:
            raise AntrulesError(
                f"The risk by {beyond[0]:g} is not known: too few rows were followed beyond "
                f"{self.times[-1]:g}. Ask for an earlier time, in the units of the target."
            )
        return np.array([np.interp(times, (0, *self.times), (0, *curve)) for curve in self.risks])


def risk_name(time: float) -> str:
    """Of a column with the risk by this time."""
    return f"risk_{time}"


def raised(risks: np.ndarray, ratios: np.ndarray) -> np.ndarray:
    """For each hazard ratio, what becomes of each of these risks."""
    return 1 - (1 - risks) ** ratios[:, None]


def rounded_risk(risk: float) -> float:
    """To about three digits, of the risk or of what is left of 1."""
    return rounded(risk, max(min(risk, 1 - risk), 1e-7) / 100)


def checked_times(given: Any) -> list[float]:
    try:
        times = np.array(given, np.float64).ravel().tolist()
    except (TypeError, ValueError):
        times = []
    if not times or not all(0 <= time < math.inf for time in times):
        raise AntrulesError(
            f"A horizon is a number of zero or more, in the units of the target, not {given!r}."
        )
    return [*map(plain_number, times)]


def usual_horizon(cohort: LifeTable) -> float:
    """The median of the times above zero, rounded down."""
    return round_time(cohort.last_time(cohort.exits[cohort.times > 0].sum() / 2))


def with_horizon(target: Target, cohort: LifeTable) -> Target:
    """The usual one, unless the target has its own."""
    return replace(target, horizons=target.horizons or (usual_horizon(cohort),))


def curve_times(cohort: LifeTable, horizons: Sequence[float]) -> list[float]:
    """The horizons, and round times that are closest together where the risk rises fastest.

    Each step holds several events, as the time of a single one would give a row away.
    """
    if not cohort.events.any():
        raise AntrulesError("No row has the event, so no risk can be taken from them.")
    if (horizon := max(horizons)) > cohort.last_time():
        raise AntrulesError(
            f"No row was followed up to the horizon of {horizon:g}: the longest time is "
            f"{cohort.last_time():g}. Give an earlier one, in the units of the target."
        )
    few = min(FEWEST_SHOWN - 1, cohort.exits.sum() / 20)
    last, risks = max(round_time(cohort.last_time(few)), horizon), cohort.risk(cohort.times)
    n_steps = min(max(int(cohort.events.sum() / FEWEST_SHOWN), 1), _STEPS)
    levels = cohort.risk(last) * np.arange(1, n_steps) / n_steps
    times = {round_time(time, upwards=True) for time in cohort.times[risks.searchsorted(levels)]}
    if cohort.entries.sum() > (1 - 1e-9) * cohort.exits.sum():  # no risk before anyone entered
        times.add(round_time(cohort.times[0]))
    return sorted({*(time for time in times if time < last), *horizons, last})
