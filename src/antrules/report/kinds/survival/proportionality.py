"""Whether what the score says holds as strongly late in the follow-up as early."""

from antrules.report import formats
from antrules.report.document import Finding, Section
from antrules.report.kinds.survival.assessor import SurvivalAssessment
from antrules.report.kinds.survival.cohort import Drift
from antrules.report.kinds.survival.horizons import time_text
from antrules.report.tables import Field, PageTable

_FALSE_ALARMS = 0.05  # among all the tests together
_NOTABLE_CHANGE = 0.25  # in strength, between early and late


def proportionality_section(report: SurvivalAssessment) -> Section:
    found = report.analysis
    midpoint, level = time_text(found.midpoint), _FALSE_ALARMS / len(found.drifts)
    drifting = [
        each
        for each in found.drifts
        if each.p_value < level and not abs(each.late.value - each.early.value) < _NOTABLE_CHANGE
    ]
    table = PageTable(
        "proportional_hazards",
        f"Early against late, on the {report.sides[-1].name.lower()}",
        [
            Field("column", "Points of" if report.rules.form != "list" else "Effect of"),
            Field("early", f"Strength up to {midpoint}", formats.TWO),
            Field("late", f"Strength after {midpoint}", formats.TWO),
            Field("chi_squared", "χ²", formats.TWO),
            Field("p", "p", lambda p: "<0.001" if p < 0.001 else f"{p:.3f}"),
        ],
        [[_name(e), e.early, e.late, e.statistic, e.p_value] for e in found.drifts],
        style="dense",
        marks={place: "flagged" for place, each in enumerate(found.drifts) if each in drifting},
        note="Shaded lines change by a quarter or more, and by more than chance explains among so "
        "many tests.",
    )
    names = ", ".join(map(_name, drifting))
    if not drifting:
        finding = Finding("passed", "No effect is shown to change notably as time goes on.")
    elif report.rules.form == "list":
        text = "The hazard ratios change as time goes on. Go by each rule's own curve and risks."
        finding = Finding("note", text)
    else:
        text = (
            f"Hazards are not proportional: the effect changes as time goes on for {names}. The "
            "points are an average over the follow-up, so check the risks at the horizon you use."
        )
        finding = Finding("caution", text)
    title = "Whether hazards are proportional"
    return Section("proportional", title, "survival/proportionality.html", [table], [finding])


def _name(drift: Drift) -> str:
    return "the whole score" if drift.column is None else drift.column
