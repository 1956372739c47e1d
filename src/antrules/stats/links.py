"""How a scorecard's numbers combine: as a sum of points, or as a product of factors."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

_MOST_GRID_POINTS = 2_000
_MOST_DECADES = 20
_MOST_EXACT_POWER = 22  # of ten, that a float holds


class Link:
    """The identity: points add up."""

    neutral = 0  # the number that changes no total
    least = -math.inf  # of any number
    largest_score = math.inf  # of one line, over its whole range
    objective = "squared_error"  # the usual one, for a mean

    # In exported code, and then in text.
    operator = "+"
    repeated_python = "{number} * {times}"
    repeated_words = "{times} x {number}"
    noun = "points"
    verb = "ADD"
    lone_start = "START"  # where no other line shows the link
    error_prefix = ""
    bin_prefix = ""

    def effect_prefix(self, number: float) -> str:
        return "+" if number >= 0 else ""

    def to_score(self, numbers: Any) -> Any:
        """On the scale where effects add up."""
        return numbers

    def from_score(self, scores: Any) -> Any:
        return scores

    def repeated(self, number: Any, times: Any) -> Any:
        """The effect of a number that applies so many times."""
        return number * times

    def combined(self, total: Any, effect: Any) -> Any:
        return total + effect

    def total(self, effects: Iterable[float]) -> float:
        return sum(effects)

    def error(self, actual: Any, predicted: Any) -> Any:
        """The effect that takes the prediction to the actual amount."""
        return actual - predicted

    def unit_at(self, number: float, total: float) -> float:
        """A change of `number` by some share of this moves the `total` by that share."""
        return total

    def grid(self, least: float, most: float) -> np.ndarray:
        """Many round totals in a finite range, about evenly spaced as scores."""
        power = math.ceil(math.log10((most - least) / _MOST_GRID_POINTS))
        first, last = (math.floor(end / 10.0**power) for end in (least, most))
        return np.unique(_round_numbers(np.arange(first + 1, last + 1, dtype=float), power))

    def __reduce__(self) -> str:
        return "IDENTITY"


class LogLink(Link):
    """Factors multiply."""

    neutral = 1
    least = 0
    largest_score = 300
    objective = "poisson"

    operator = "*"
    repeated_python = "{number} ** {times}"
    repeated_words = "{number} to the power {times}"
    noun = "factor"
    verb = "MULTIPLY BY"
    lone_start = "START FACTOR"
    error_prefix = "times "
    bin_prefix = "x "

    def effect_prefix(self, number: float) -> str:
        return "x "

    def to_score(self, numbers: Any) -> Any:
        return np.log(numbers)

    def from_score(self, scores: Any) -> Any:
        return np.exp(scores)

    def repeated(self, number: Any, times: Any) -> Any:
        return number**times

    def combined(self, total: Any, effect: Any) -> Any:
        return total * effect

    def total(self, effects: Iterable[float]) -> float:
        return math.prod(map(float, effects))

    def error(self, actual: Any, predicted: Any) -> Any:
        return actual / predicted

    def unit_at(self, number: float, total: float) -> float:
        return number

    def grid(self, least: float, most: float) -> np.ndarray:
        if least <= 0:
            return np.zeros(0)
        first, last = math.floor(math.log10(least)), math.floor(math.log10(most))
        spare = max(0, last - first - _MOST_DECADES) // 2
        powers = range(first + spare - 1, last - spare)
        return np.concatenate([_round_numbers(np.arange(10.0, 100), power) for power in powers])

    def __reduce__(self) -> str:
        return "LOG"


IDENTITY, LOG = Link(), LogLink()


def _round_numbers(digits: np.ndarray, power: int) -> np.ndarray:
    """The floats that texts such as 17e-3 give."""
    if abs(power) > _MOST_EXACT_POWER:
        return np.array([float(f"{k:.0f}e{power}") for k in digits])
    return digits * 10.0**power if power >= 0 else digits / 10.0**-power
