"""Figures as a page prints them."""

import math
from collections.abc import Callable, Iterable
from functools import partial

from antrules.model.text.words import count_text
from antrules.stats.estimates import Estimate
from antrules.stats.metrics import METRICS, amount_text

Format = Callable[[float], str]
NOTHING = "–"


def percent(share: float | None, digits: int = 1) -> str:
    """0% and 100% are kept for none and all."""
    if share is None or share != share:
        return NOTHING
    least = 10.0 ** -(digits + 2)
    if 0 < share < least / 2 or 0 < round(1 - share, 12) <= least / 2:
        return f"<{least:.{digits}%}" if share < 0.5 else f">{1 - least:.{digits}%}"
    return f"{share:z.{digits}%}"


def number(value: float | None, unit: float | None = None, signed: bool = False) -> str:
    """An amount in the user's own units; to the third digit of `unit`, if there is one."""
    if value is None or value != value:
        return NOTHING
    if not unit or not 1e-4 < unit < 1e12:
        return "+" * (signed and value > 0) + amount_text(value)
    return f"{value:{'+' * signed}z,.{max(0, 2 - math.floor(math.log10(unit)))}f}"


def exact(value: float) -> str:
    """A number that a reader calculates with, so it has all its digits."""
    return f"{value:z,.12g}" if abs(value) < 1e12 else f"{value:,.0f}"


def exact_alike(values: Iterable[float]) -> Format:
    """As `exact`, with as many decimals as any of these has, so that a column lines up."""
    texts = [*map(exact, values)]
    if any("e" in text for text in texts):
        return exact
    return decimals(max((len(text.partition(".")[2]) for text in texts), default=0))


def worked(value: float) -> str:
    """A step of a calculation, to about seven digits."""
    return f"{value:z,.7g}" if abs(value) < 1e7 else f"{value:,.0f}"


def risk(value: float) -> str:
    """With a digit more near either end, where a tenth of a percent is a large step."""
    return percent(value, 1 if 0.01 <= value <= 0.99 else 2)


def share(value: float) -> str:
    return percent(value, 0)


def counted(n: float, noun: str) -> str:
    return f"{count(n)} {noun}{'s' * (n != 1)}"


def interval(estimate: Estimate, text: Format) -> str:
    return f"95% CI {text(estimate.low)} to {text(estimate.high)}"


def with_interval(estimate: Estimate, text: Format) -> str:
    if not math.isfinite(estimate.low):
        return text(estimate.value) if math.isfinite(estimate.value) else "unknown"
    return f"{text(estimate.value)} ({interval(estimate, text)})"


def qualified(name: str, heading: str, of: str) -> tuple[str, str]:
    """A field's name and heading, for figures `of` certain rows."""
    if not of:
        return name, heading
    return f"{name}_{of.lower().replace('-', '_').replace(' ', '_')}", f"{heading}, {of.lower()}"


def count(rows: float) -> str:
    """Weighted rows keep a decimal only while they are few."""
    return count_text(rows if rows < 100 else round(rows))


def decimals(digits: int, suffix: str = "") -> Format:
    return f"{{:z,.{digits}f}}{suffix}".format


TWO, THREE = decimals(2), decimals(3)


def amounts(unit: float | None, signed: bool = False) -> Format:
    return partial(number, unit=unit, signed=signed)


def measure_name(name: str) -> str:
    return METRICS[name].name.removeprefix("ROC-")


def measure_heading(name: str) -> str:
    return METRICS[name].heading.removeprefix("ROC-")


def of_measure(name: str) -> Format:
    metric = METRICS[name]
    return partial(percent, digits=metric.digits or 1) if metric.is_share else metric.phrase


def of_difference(name: str) -> Format:
    """A difference between shares is in percentage points."""
    metric = METRICS[name]

    def text(value: float) -> str:
        size = (
            f"{100 * value:z.{metric.digits or 1}f} pp" if metric.is_share else metric.text(value)
        )
        return "+" * (value > 0) + size

    return text
