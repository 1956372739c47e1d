"""The rule file's lines of risks over time: their grammar, printing and parsing."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from lark import Token

from antrules.model.base import Model
from antrules.model.kinds.amounts import WITHHELD
from antrules.model.kinds.curves import RiskCurves
from antrules.model.text.literals import number_of, positive_of
from antrules.model.text.tokens import fail
from antrules.model.text.values import number_text, value_text
from antrules.stats.rounding import plain_number

GRAMMAR = r"""
%extend _target_details: event ("," entry)? ("," horizons)?
%extend _header: further
event: _TIME_TO _word
entry: _FROM _word
horizons: _RISK_BY WORD ("," WORD)*
further: CURVE WORD _BY_TIME WORD ("," WORD _BY_TIME WORD)*
_TIME_TO.2: /time\s+to\b/i
_RISK_BY.2: /risk\s+by\b/i
_BY_TIME.2: /by(?=\s+[0-9.])/i
CURVE.2: /(risk\s+at\s+the\s+baseline|(predicted\s+)?risk\s+under\s+(rule\s+[0-9]+|else))\s*:/i
"""
SCALE_GRAMMAR = r"""
%extend _meaning: _BASELINE
%extend _DOUBLE: /more\s+doubles?\s+(its|the)\s+hazard\b/i
_BASELINE.2: /the\s+baseline\b/i
"""
RATIO_WORDS = "hazard ratio"
_IN_A_LINE = 5
_PREDICTED = "predicted "


def risk_text(risk: float, time: float) -> str:
    """With all its digits."""
    return f"{number_text(round(100 * risk, 10))}% by {value_text(time)}"


def risk_from(percent: float) -> float:
    return plain_number(round(percent / 100, 12))


def curve_lines(model: Model) -> Iterator[str]:
    if (curves := model.curves) is not None:
        mark = _PREDICTED * _differ_from_counts(curves, model)
        for name, risks in zip(_names(model), curves.risks, strict=True):
            texts = [*map(risk_text, risks, curves.times)]
            parts = (texts[at : at + _IN_A_LINE] for at in range(0, len(texts), _IN_A_LINE))
            yield f"{mark}{name}:\n  " + ",\n  ".join(map(", ".join, parts))


def _differ_from_counts(curves: RiskCurves, model: Model) -> bool:
    """Whether a reader finds two risks for one rule and time, and must be told which is which."""
    return model.form == "list" and any(
        observed is not WITHHELD and observed not in curve
        for (rows, _, *risks), curve in zip(model.current_counts(), curves.risks, strict=True)
        for observed in risks
        if rows
    )


def _names(model: Model) -> list[str]:
    if model.form == "scorecard":
        return ["risk at the baseline"]
    return [*(f"risk under rule {k + 1}" for k in range(len(model))), "risk under ELSE"]


def read_horizons(tokens: list[Token]) -> tuple[float, ...]:
    return tuple(sorted({_time(token) for token in tokens}))


def ratio_of(token: Token) -> float:
    """What a rule of a list gives."""
    words = " ".join(token.lower().split()).removeprefix(f"{RATIO_WORDS} ")
    return positive_of(token.update(value=words), "A hazard ratio")


def read_curves(lines: list[list[Any]], model: Model) -> RiskCurves | None:
    """None also if a list's rules have changed in number, as these curves are then of others."""
    if not lines:
        return None
    names = [" ".join(line[0][:-1].lower().split()).removeprefix(_PREDICTED) for line in lines]
    if names != [name.lower() for name in _names(model)]:
        if model.form == "scorecard":
            fail(lines[-1][0], "A scorecard has one such line: 'risk at the baseline: ...'.")
        return None
    times = [tuple(_time(token) for token in line[2::2]) for line in lines]
    risks = [tuple(map(_risk, line[1::2])) for line in lines]
    for line, its_times, its_risks in zip(lines, times, risks, strict=True):
        if its_times != times[0]:
            fail(line[0], "Give the same times for each rule.")
        steps = zip(pairwise(its_times), pairwise(its_risks), line[3::2], strict=True)
        for (earlier, later), (lower, higher), token in steps:
            if later <= earlier or higher < lower:
                fail(token, "Each time must be later than the one before, and its risk no lower.")
    if model.form == "scorecard" and max(model.target.horizons, default=0) > times[0][-1]:
        fail(lines[0][-1], "The target line has a horizon after this time, which is the last.")
    return RiskCurves(times[0], tuple(risks))


def _time(token: Token) -> float:
    if (time := number_of(token)) < 0:
        fail(token, "A time must be zero or more.")
    return time


def _risk(token: Token) -> float:
    risk = risk_from(number_of(token.update(value=token.removesuffix("%"))))
    if not token.endswith("%") or not 0 <= risk <= 1:
        fail(token, "A risk is a percentage from 0% to 100%, as in: 8.5% by 365")
    return risk
