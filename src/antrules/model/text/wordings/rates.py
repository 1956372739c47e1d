"""The words for a target of rates."""

from collections.abc import Callable

from lark import Token

from antrules.frames.columns import Label, Target
from antrules.model.kinds.amounts import has_mean
from antrules.model.text.literals import number_of
from antrules.model.text.tokens import fail
from antrules.model.text.values import name_text, value_text
from antrules.model.text.wordings.amounts import AmountWording
from antrules.model.text.wordings.base import Row
from antrules.model.text.words import rows_text

_GRAMMAR = r"""
%extend _target_details: exposure
exposure: _RATE_PER _word
_RATE_PER.2: /rate\s+per\b/i
"""


class RateWording(AmountWording):
    grammar = _GRAMMAR

    @classmethod
    def label_reader(cls, target: Target) -> Callable[[Token], Label]:
        return _rate_of

    @property
    def _exposure(self) -> str:
        return name_text(self.target.exposure or "")

    def target_text(self) -> str:
        return f"{name_text(self.target.name)} (rate per {self._exposure})"

    def prediction_text(self, label: Label) -> str:
        return f"{super().prediction_text(label)} for each unit of {self._exposure}"

    def counts_words(self, counts: Row, label: Label, probability: float | None) -> str:
        rows, exposure, rate = counts
        figures = f", with an exposure of {exposure:,} and a rate of {rate:,}"
        return rows_text(rows) + figures * has_mean(counts)

    def html_heading(self) -> str:
        return "Actual rate"

    rate_heading = html_heading

    def html_cells(self, counts: Row, label: Label | None) -> dict[str, str]:
        return {"text": value_text(counts[2]) * has_mean(counts)}


def _rate_of(token: Token) -> float:
    if (rate := number_of(token)) < 0:
        fail(token, "A rate must be zero or more.")
    return rate
