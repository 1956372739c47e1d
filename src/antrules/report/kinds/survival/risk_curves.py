"""Kaplan-Meier curves for a list's rules or a card's bands, with the numbers at risk."""

from antrules.report import formats
from antrules.report.document import Section
from antrules.report.kinds.survival.assessor import SurvivalAssessment
from antrules.report.kinds.survival.horizons import time_text
from antrules.report.subgroups import FEWEST_ROWS
from antrules.report.tables import Cell, Field, PageTable


def risk_curves_section(report: SurvivalAssessment) -> Section:
    found = report.analysis
    group = Field("group", "Group")
    at_risk = PageTable(
        "at_risk",
        "Numbers at risk",
        [
            group,
            *(Field(f"at_{text}", text, formats.count) for text in map(time_text, found.ticks)),
        ],
        [[curve.name, *curve.at_risk] for curve in found.curves],
    )
    points: list[list[Cell]] = [
        [curve.name, *figures]
        for curve in found.curves
        for figures in zip(curve.times, curve.observed, curve.predicted, strict=True)
    ]
    fields = [group, Field("time", "Time", formats.exact), Field("observed", "Observed", str)]
    curves = PageTable(
        "risk_curves",
        f"The share who have had “{report.rules.target.event}”, on the {report.lead.name.lower()}",
        [*fields, Field("predicted", "Predicted", str)],
        points,
    )
    title, values = "The risk as time goes on", {"FEWEST_ROWS": FEWEST_ROWS}
    tables = [curves, at_risk] * bool(points)
    return Section("risk-curves", title, "survival/risk_curves.html", tables, values=values)
