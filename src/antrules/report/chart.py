"""Where the marks of a chart go, in the view box of the template that draws it."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

ACROSS, UP = (58, 328), (206, 16)  # the plot's edges
_WIDE, _ABOVE_NAMES = (150, 622), (172, 16)
_LONGEST = 13  # letters of a slanted name
_SIZE_TICKS = [0, *np.outer(10 ** np.arange(6), [1, 2, 5]).flatten().tolist()]
_SUFFIXES = {1e12: "T", 1e9: "B", 1e6: "M", 1e3: "k"}


@dataclass(frozen=True)
class Axis:
    ticks: list[tuple[float, str]]  # the first and the last are its ends
    pixels: tuple[int, int]
    is_logarithmic: bool = False
    is_slanted: bool = False

    @classmethod
    def over(cls, values: Iterable[float], up: bool = False, percent: bool = False) -> "Axis":
        """With a few round ticks that span the values."""
        known = [value for value in values if value is not None and math.isfinite(value)] or [0]
        low, high = min(known), max(known)
        if percent:
            low, high = max(low, 0), min(high, 1)
        if high - low <= 1e-9 * abs(high):
            low, high = (0, 1) if percent or not high else sorted((0, 2 * high))
        power = 10.0 ** math.floor(math.log10((high - low) / 5))
        step = next(power * n for n in (1, 2, 5, 10) if high - low <= 5.001 * power * n)
        first, last = math.floor(low / step + 1e-6), math.ceil(high / step - 1e-6)
        ticks = [step * n for n in range(first, last + 1)]
        texts = [f"{100 * tick:.6g}%" if percent else _short(tick) for tick in ticks]
        return cls([*zip(ticks, texts, strict=True)], UP if up else ACROSS)

    @classmethod
    def of_sizes(cls, sizes: Iterable[float]) -> "Axis":
        """Logarithmic, but from zero."""
        last = np.searchsorted(_SIZE_TICKS, max(1, *sizes))
        return cls([(tick, _short(tick)) for tick in _SIZE_TICKS[: last + 1]], ACROSS, True)

    @classmethod
    def of_names(cls, names: list[str]) -> "Axis":
        """Name i stands at i. Only a few are written."""
        every = math.ceil(len(names) * max(map(len, names)) / 36)
        ticks = [(place, name) for place, name in enumerate(names) if place % every == 0]
        return cls([(-0.5, ""), *ticks, (len(names) - 0.5, "")], ACROSS)

    @classmethod
    def of_slanted_names(cls, names: list[str]) -> "Axis":
        """Likewise, but all are written. A range goes by its upper end."""
        short = [re.sub(r"^(.* and )?(at most|up to) ", "to ", name) for name in names]
        short = [name if len(name) <= _LONGEST else f"{name[: _LONGEST - 1]}…" for name in short]
        return cls([(-0.5, ""), *enumerate(short), (len(names) - 0.5, "")], ACROSS, is_slanted=True)

    def with_room(self) -> "Axis":
        """Upright, above slanted names."""
        return replace(self, pixels=_ABOVE_NAMES)

    def widened(self) -> "Axis":
        """There is then room for all of a tick's digits."""
        return replace(self, ticks=[(at, f"{at:z.9g}") for at, _ in self.ticks], pixels=_WIDE)

    def __call__(self, value: float) -> float:
        values = value, self.ticks[0][0], self.ticks[-1][0]
        place, first, last = map(math.log1p, values) if self.is_logarithmic else values
        start, end = self.pixels
        share = min(max((place - first) / (last - first), 0), 1)
        return round(float(start + (end - start) * share), 1)


def _short(value: float) -> str:
    unit = next((unit for unit in _SUFFIXES if unit <= abs(value) < 1e15), None)
    return f"{value / unit:.6g}{_SUFFIXES[unit]}" if unit else f"{value:z.6g}"
