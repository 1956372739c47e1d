"""The lines of a scorecard, and the scale that turns its points into probabilities."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from antrules.frames.columns import Label
from antrules.model.conditions import Condition, Op
from antrules.model.matching.branches import Step
from antrules.model.matching.one_row import number_literal
from antrules.stats.links import Link
from antrules.stats.rounding import plain_number


def _make_plain(value: Any, *names: str) -> None:
    for name in names:
        if (number := getattr(value, name)) is not None:
            object.__setattr__(value, name, plain_number(number))


@dataclass(frozen=True, slots=True)
class Linear:
    """A number column, held to a range and counted in steps from the range's low end."""

    column: str
    low: float
    high: float
    step: float = 1
    fill: float | None = None  # what a missing value counts as; by default, `low`

    def __post_init__(self) -> None:
        _make_plain(self, "low", "high", "step", "fill")

    def units(self, value: float) -> float:
        """Of one value, which is NaN if it is missing."""
        if value != value:
            value = self.low if self.fill is None else self.fill
        return (float(min(max(value, self.low), self.high)) - self.low) / self.step

    def all_units(self, values: np.ndarray, missing: np.ndarray) -> np.ndarray:
        units = values.astype(np.float64)
        np.clip(units, self.low, self.high, out=units)
        units -= self.low
        if self.step != 1:
            units /= self.step
        if missing.any():
            units[missing] = self.units(math.nan)
        return units

    @property
    def within(self) -> tuple[Condition, Condition]:
        """Its range as conditions, so that a matcher reads the column."""
        return (
            Condition(self.column, Op.AT_LEAST, (self.low,)),
            Condition(self.column, Op.AT_MOST, (self.high,)),
        )


@dataclass(frozen=True, slots=True)
class Term:
    """Points, or a factor, for the rows that meet all the conditions."""

    conditions: tuple[Condition, ...]
    points: float
    label: Label | None = None  # the class that gets the points, if there are more than two
    linear: Linear | None = None  # the points are then for each of its units

    def __post_init__(self) -> None:
        if type(self.points) is not int:
            _make_plain(self, "points")

    @property
    def size(self) -> int:
        return sum(condition.size for condition in self.conditions) + (self.linear is not None)

    @property
    def column_names(self) -> tuple[str, ...]:
        names = {condition.column for condition in self.conditions}
        return tuple(sorted(names | {self.linear.column} if self.linear else names))

    @property
    def most_units(self) -> float:
        return self.linear.units(self.linear.high) if self.linear else 1

    def steps(self, total: str, variables: Mapping[str, str], link: Link) -> Iterator[Step]:
        """For one row. A linear term has a step above its range, within it, and for no value."""
        if (linear := self.linear) is None:
            yield Step(self.conditions, total, self.points)
            return
        name, (_, at_most) = linear.column, linear.within
        points, low, step = map(number_literal, (self.points, linear.low, linear.step))
        shifted = f"({variables[name]} - {low})" if linear.low else variables[name]
        for tests, units in (
            ([Condition(name, Op.ABOVE, (linear.high,))], number_literal(self.most_units)),
            (
                [Condition(name, Op.ABOVE, (linear.low,)), at_most],
                shifted + f" / {step}" * (linear.step != 1),
            ),
            ([Condition(name, Op.MISSING, ())], number_literal(linear.units(math.nan))),
        ):
            if units != number_literal(0):
                effect = link.repeated_python.format(number=points, times=f"({units})")
                yield Step((*self.conditions, *tests), total, effect)


@dataclass(frozen=True, slots=True)
class Scale:
    """A total of `base` means these `odds` of `label`, and `double` more points double them."""

    label: Label | None = None  # None if there is one total for each class
    double: float = 5
    base: float = 0
    odds: float = 1

    def __post_init__(self) -> None:
        _make_plain(self, "double", "base", "odds")

    def log_odds(self, totals: Any) -> Any:
        return math.log(self.odds) + (totals - self.base) * math.log(2) / self.double

    def total_at(self, odds: float) -> float:
        return self.base + self.double * math.log2(odds / self.odds)
