"""How often each reason is given to the cases that a model flags."""

from typing import NamedTuple

import numpy as np

from antrules.model.base import Model
from antrules.model.inspection.reasons import reason_codes
from antrules.report.performance import Decisions

N_REASONS = 4  # Regulation B's commentary finds more than four unhelpful


class ReasonUse(NamedTuple):
    text: str
    first: float  # shares of the flagged rows
    given: float


def reason_uses(model: Model, decisions: Decisions, event: int | None) -> list[ReasonUse]:
    """The commonest first."""
    flagged = decisions.cases.take(decisions.predicted == (-1 if event is None else event))
    weights = flagged.row_weights()
    if event is None or model.positive != flagged.target.classes[event] or not weights.sum():
        return []
    texts, codes = reason_codes(model, flagged.table, N_REASONS)
    names, text_of = np.unique([text or "" for text in texts], return_inverse=True)
    shares = (
        np.array([np.bincount(text_of[row], weights, len(names)) for row in codes]) / weights.sum()
    )
    uses = map(ReasonUse, names.tolist(), shares[0].tolist(), shares.sum(axis=0).tolist())
    return sorted((use for use in uses if use.text and use.given), key=lambda use: -use.given)
