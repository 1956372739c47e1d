"""From a scorecard's total to the risk of the event."""

from itertools import groupby

import numpy as np

from antrules.model.additive import AdditiveModel
from antrules.report import formats
from antrules.report.kinds.classes.assessor import ClassAssessment
from antrules.report.tables import Column, Field, PageTable


def totals_tables(report: ClassAssessment) -> list[PageTable]:
    """Every total in reach. Only at the two ends do totals whose risks print alike share a line."""
    card = report.rules
    if (
        not isinstance(card, AdditiveModel)
        or card.cutoff is None
        or report.event not in card.target.classes
    ):
        return []
    least, most = card.total_range
    totals = np.array([total for total, _ in card.risk_table()])
    risks = card.probabilities_at(totals)[:, card.target.classes.index(report.event)]
    flagged = card.kind.decoded(card.readout.outcomes_at(totals)) == report.event

    def line_of(at: int) -> object:
        text = formats.risk(risks[at])
        return (text, flagged[at]) if text[0] in "<>" or risks[at] in (0, 1) else at

    lines = [[*run] for _, run in groupby(range(len(totals)), line_of)]
    lows, highs = ([float(totals[line[end]]) for line in lines] for end in (0, -1))
    lows[0], highs[-1] = min(lows[0], np.floor(least)), max(highs[-1], np.ceil(most))
    columns: list[Column] = [
        (Field("total_from", "Total", formats.exact), lows),
        (Field("total_to", "To", formats.exact), highs),
        (Field("risk", "Risk", formats.risk), [risks[line[0]] for line in lines]),
    ]
    marks = {row: "flagged" for row, line in enumerate(lines) if flagged[line[0]]}
    return [
        PageTable.of("totals", f"From total to the risk of “{report.event}”", columns, marks=marks)
    ]
