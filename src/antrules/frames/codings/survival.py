"""A target of follow-up times, each of which ended in the event or was censored."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from antrules.errors import AntrulesError
from antrules.frames.codings.base import Coded
from antrules.frames.codings.compound import Compound, Fault
from antrules.frames.columns import Label, Target

_EVENT_WORDS = {
    **dict.fromkeys(("true", "t", "yes", "y", "event", "dead", "died", "deceased"), 1.0),
    **dict.fromkeys(("false", "f", "no", "n", "censored", "alive", "living"), 0.0),
}
_RECODE = "Give 1 or true where the event happened, and 0 or false where follow-up ended first."
_COMPETING = (
    "If other values stand for competing events, make one column for each: a model can describe "
    "only one, and its risks are then those if the others could not happen, which are too high."
)


class _Survival(Compound):
    """A row is at risk after its entry, up to and at its time. An entry of 0 includes time 0."""

    name, noun, unnamed = "survival", "a time and an event", "time"
    title = "The time to an event"
    dtype = np.dtype([("time", np.float64), ("event", bool), ("entry", np.float64)])
    marker = "event"
    strata_words = ("censored", "event")
    usage = "Pass the times as y and event= as well, or scikit-survival's structured array."

    def read(self, y: Any) -> Coded:
        target, outcomes = super().read(y)
        if _is_scikit_survivals(y):
            target = replace(target, event=y.dtype.names[0], name=y.dtype.names[1])
        if isinstance(y, np.ndarray) and not outcomes["entry"].any():
            target = replace(target, entry=None)
        return target, outcomes

    def _named(self, y: Any) -> Mapping[str, Any] | None:
        if _is_scikit_survivals(y):
            return {"event": y[y.dtype.names[0]], "time": y[y.dtype.names[1]]}
        return super()._named(y)

    def number(self, part: str, value: Any) -> float:
        if part != "event":
            return super().number(part, value)
        try:
            return float(_EVENT_WORDS.get(str(value).strip().lower(), value))
        except (TypeError, ValueError):
            raise AntrulesError(f"The event is {value!r}. {_RECODE} {_COMPETING}") from None

    def faults(self, parts: Mapping[str, np.ndarray]) -> Iterator[Fault]:
        time, event = parts["time"], parts["event"]
        yield time < 0, "time", "the time is negative. Count it from the start of follow-up."
        if (odd := (event != 0) & (event != 1) & ~np.isnan(event)).any():
            n_values = len(np.unique(event[~np.isnan(event)]))
            problem = f"the event is {event[odd][0]:g}. {_RECODE}"
            yield odd, "event", problem + f" {_COMPETING}" * (n_values > 2)
        if (entry := parts.get("entry")) is not None:
            yield entry < 0, "entry", "the entry is negative. It is on the same clock as the time."
            yield (
                (entry >= time) & (entry > 0),
                "entry",
                "the entry is not before the time, so the row was never at risk. Both are on the "
                "same clock. Correct it, or leave the row out.",
            )

    def strata(self, y: np.ndarray) -> np.ndarray:
        return y["event"].astype(np.int32)

    def summary(self, y: np.ndarray) -> np.ndarray:
        return self.strata(y)

    def require_events(self, y: np.ndarray) -> None:
        if not y["event"].any():
            raise AntrulesError(f"No row has the event, so there is no risk to learn. {_RECODE}")

    def overview(self, target: Target, y: np.ndarray, spell: Callable[[Label], str]) -> list[str]:
        events, longest = int(y["event"].sum()), float(f"{y['time'].max():.6g}")
        return [
            f"times up to {longest:,.15g}",
            f"{events:,} with the event {spell(target.event or '')}",
            f"{len(y) - events:,} censored",
        ]


def _is_scikit_survivals(y: Any) -> bool:
    """Its fields may have any names: the event comes first, and then the time."""
    names = y.dtype.names if isinstance(y, np.ndarray) else None
    return len(names or ()) == 2 and y.dtype[0].kind == "b"


SURVIVAL = _Survival()
