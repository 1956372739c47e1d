"""The words for a target of times to an event."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, astuple, replace
from typing import Any

import numpy as np
from lark import Token

from antrules.frames.columns import Label, Target
from antrules.model.additive import AdditiveModel
from antrules.model.kinds.amounts import WITHHELD, has_mean
from antrules.model.kinds.hazards import risks_at
from antrules.model.terms import Scale
from antrules.model.text.curve_lines import (
    GRAMMAR,
    RATIO_WORDS,
    SCALE_GRAMMAR,
    curve_lines,
    ratio_of,
    read_curves,
    read_horizons,
    risk_from,
    risk_text,
)
from antrules.model.text.literals import number_of, positive_of
from antrules.model.text.tokens import fail
from antrules.model.text.values import name_text, value_text
from antrules.model.text.wordings.amounts import AmountWording
from antrules.model.text.wordings.base import Row
from antrules.model.text.words import count_text, listed, percent_text, rows_text

_RISK = re.compile(r",\s*([0-9.e-]+)%\s+by\s+([^\s,]+)")
_MOST_DOUBLINGS = 1000  # that a float holds
_PREDICT_RISK = '''
def predict_risk(row, at={horizon!r}):
    """The risk of the event by this time."""
    if not 0 <= at <= TIMES[-1]:
        raise ValueError(f"Risks are known only from time 0 to {{TIMES[-1]}}.")
    times, risks = [0, *TIMES], [0, *RISKS[{curve}]]
    later = next(k for k in range(1, len(times)) if times[k] >= at)
    share = (times[later] - at) / (times[later] - times[later - 1] or 1)
    risk = risks[later] - share * (risks[later] - risks[later - 1])
    return {risk}
'''


class SurvivalWording(AmountWording):
    scale_example = "points for died: 10 is the baseline, and 5 more double the hazard"
    grammar, scorecard_grammar = GRAMMAR, SCALE_GRAMMAR
    line_start = r"risk\s+(at|under)"

    @classmethod
    def completed(cls, target: Target, details: Mapping[str, list[Token]]) -> Target:
        return replace(target, horizons=read_horizons(details.get("horizons", [])))

    @classmethod
    def label_reader(cls, target: Target) -> Callable[[Token], Label]:
        return ratio_of

    @classmethod
    def read_scale(cls, target: Target, line: list[Token]) -> Scale:
        keyword, _, *numbers, doubling = line
        if len(numbers) != 1:
            fail(keyword, f"For survival, write a line such as '{cls.scale_example}'.")
        double = positive_of(doubling, "The points that double the hazard")
        return Scale(target.event, double, number_of(numbers[0]))

    def further_lines(self) -> list[str]:
        return [*curve_lines(self.model)]

    def read_further(self, lines: list[list[Token]]) -> dict[str, Any]:
        return {"curves": read_curves(lines, self.model)}

    def further_counts(self) -> list[Any]:
        curves = self.model.curves
        return [astuple(curves)] if curves and self.model.form == "list" else []

    def json_header(self) -> dict[str, Any]:
        curves = self.model.curves
        return {"horizons": self.target.horizons, "curves": curves and asdict(curves)}

    def python_parts(self) -> tuple[dict[str, Any], list[str]]:
        if (curves := self.model.curves) is None:
            return {}, []
        curve, risk = "rule_number(row) - 1", "risk"
        if isinstance(self.model, AdditiveModel):
            scale = self.model.odds_scale
            doublings = f"min((points(row) - {scale.base!r}) / {scale.double!r}, {_MOST_DOUBLINGS})"
            curve, risk = "0", f"1 - (1 - risk) ** 2 ** {doublings}"
        horizon = (*self.target.horizons, curves.times[-1])[0]
        constants = {"TIMES": [*curves.times], "RISKS": [*map(list, curves.risks)]}
        return constants, [_PREDICT_RISK.format(horizon=horizon, curve=curve, risk=risk)]

    def risk_words(self) -> str:
        return "risk" + "".join(f" by {time}" for time in self.target.horizons[:1])

    def target_text(self) -> str:
        target = self.target
        details = [f"time to {name_text(target.event or '')}"]
        details += [] if target.entry is None else [f"from {name_text(target.entry)}"]
        if target.horizons:
            details.append(f"risk by {', '.join(map(value_text, target.horizons))}")
        return f"{name_text(target.name)} ({', '.join(details)})"

    def label_text(self, label: Label) -> str:
        return f"{RATIO_WORDS} {value_text(label)}"

    def prediction_text(self, label: Label) -> str:
        number = super().prediction_text(label)
        return f"{RATIO_WORDS} {number}" if self.model.form == "list" else f"{number} points"

    def meaning_lines(self, prediction: Label, rule: int | None) -> list[str]:
        model, horizons = self.model, self.target.horizons
        if not (model.curves and horizons):
            return []
        if isinstance(model, AdditiveModel):
            risks = risks_at(model, np.array([prediction]), horizons)[0]
        else:
            risks = model.curves.at(horizons)[rule]
        texts = [f"{percent_text(r)} by {time}" for r, time in zip(risks, horizons, strict=True)]
        event = name_text(self.target.event or "")
        return [f"The predicted risk of {event} is {listed(texts, 'and')}."]

    def scale_text(self, card: AdditiveModel) -> str:
        base, double = map(value_text, (card.odds_scale.base, card.odds_scale.double))
        meaning = f"{base} is the baseline, and {double} more double the hazard"
        return f"points for {name_text(self.target.event or '')}: {meaning}"

    def band_risks(self, card: AdditiveModel, label: Label | None) -> list[str]:
        if card.curves is None:
            return [""] * len(card.bands)
        ends = (np.reshape(card.bands, (-1, 2)) - [0, card.is_whole]).clip(*card.total_range)
        lows, highs = (risks_at(card, end, self.target.horizons).tolist() for end in ends.T)
        return [
            ", ".join(
                " to ".join(dict.fromkeys(map(percent_text, risks))) + f" by {value_text(time)}"
                for time, *risks in zip(self.target.horizons, low, high, strict=True)
            )
            for low, high in zip(lows, highs, strict=True)
        ]

    def counts_text(self, counts: Row, names: Sequence[str]) -> str:
        return ", ".join([super().counts_text(counts[:2], names[:2]), *self._risks(counts)])

    def read_counts(self, text: str, places: Mapping[str, int]) -> Row | None:
        """The risks are read as if they were named like the other counts."""
        try:
            named = _RISK.sub(lambda risk: f", risk_{risk[2]} {risk_from(float(risk[1]))}", text)
        except ValueError:
            return None
        return super().read_counts(named, places)

    def counts_words(self, counts: Row, label: Label, probability: float | None) -> str:
        events = f", of which {count_text(counts[1])} had the event" * has_mean(counts)
        risks = self._risks(counts)
        return rows_text(counts[0]) + events + (f": {listed(risks, 'and')}" if risks else "")

    def rate_heading(self) -> str:
        return self.risk_words().capitalize()

    def html_heading(self) -> str:
        return "Observed risk"

    def html_cells(self, counts: Row, label: Label | None) -> dict[str, Any]:
        return {"text": ", ".join(self._risks(counts))}

    def _risks(self, counts: Row) -> list[str]:
        pairs = zip(counts[2:], self.target.horizons, strict=True)
        return [risk_text(risk, time) for risk, time in pairs if counts[0] and risk is not WITHHELD]
