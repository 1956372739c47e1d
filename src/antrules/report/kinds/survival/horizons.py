"""Whether a model of survival ranks its rows, and whether its risks come true by each horizon."""

from collections.abc import Iterator, Mapping

import numpy as np

from antrules.report import formats
from antrules.report.document import Finding, Headline, Section
from antrules.report.kinds.survival.assessor import SurvivalAssessment, SurvivalPerformance
from antrules.report.kinds.survival.cohort import FEWEST_EVENTS, Cohort
from antrules.report.kinds.survival.follow_up import FollowUp
from antrules.report.tables import Cell, Field, PageTable
from antrules.stats.estimates import Estimate

_NOTABLE = 0.9  # a ratio further than this from 1, either way
_EVENTS_TO_JUDGE = 100
_HORIZON = Field("horizon", "By", formats.exact)
_SIZES = [Field("rows", "Rows", formats.count), Field("events", "Events", formats.count)]
_RISKS = [
    Field("predicted", "Predicted", formats.percent),
    Field("observed", "Observed", formats.percent),
]
_RATIO = Field("observed_over_predicted", "Observed over predicted", formats.TWO)


def time_text(time: float) -> str:
    return f"{time:.12g}"


def risk_headline(report: SurvivalAssessment) -> Headline:
    found, percent = report.analysis.horizons[0], formats.percent
    observed, remarks = found.overall.observed, []
    if np.isfinite(observed.low):
        remarks.append(formats.interval(observed, percent))
    remarks.append(f"predicted: {percent(found.overall.predicted)}")
    remarks.append(f"{formats.counted(found.overall.events, 'event')} in all the follow-up")
    name = f"Observed risk by time {time_text(found.horizon)}"
    return Headline(f"{report.lead.key}-risk", name, percent(observed.value), remarks)


def horizons_section(report: SurvivalAssessment) -> Section:
    found = report.analysis
    rows, figures = report.lead.name.lower(), report.lead.performance.figures
    concordance = report.intervals.get("concordance", figures["concordance"])
    training = [report.training.figures["concordance"]] * bool(report.test)
    ranking = PageTable(
        "discrimination",
        "Over all the follow-up",
        [Field("measure", "Measure"), *(Field(s.key, s.name, formats.THREE) for s in report.sides)],
        [
            ["Concordance (Harrell's C)", concordance, *training],
            ["Calibration slope", found.slope, *[None] * len(training)],
        ],
        style="narrow",
    )
    scores = {"auc": "AUC", "brier": "Brier score", "brier_of_one_risk": "With one risk for all"}
    calibration = PageTable(
        "calibration",
        f"By each horizon, on the {rows}",
        [_HORIZON, *_RISKS, _RATIO, *(Field(*pair, formats.THREE) for pair in scores.items())],
        [
            [at.horizon, *_risks(at.overall), at.overall.ratio, *(getattr(at, n) for n in scores)]
            for at in found.horizons
        ],
        style="stacked",
    )
    bands = [
        PageTable(
            "calibration_bands" + f"_{number}" * (number > 1),
            f"Bands of the predicted risk by {time_text(time)}",
            [_SIZES[0], *_RISKS],
            [[each.rows, *_risks(each)] for each in found.bands[time]],
            style="dense",
        )
        for number, time in enumerate(found.bands, 1)
    ]
    findings = [*_findings(report, found)] if report.test else []
    title, tables = "How well it ranks, and whether its risks come true", [ranking, calibration]
    return Section("horizons", title, "survival/horizons.html", tables + bands, findings)


def _risks(found: FollowUp) -> list[Cell]:
    return [found.predicted, found.observed]


def _is_off(ratio: Estimate) -> bool:
    return ratio.excludes(1) and not _NOTABLE <= ratio.value <= 1 / _NOTABLE


def _findings(report: SurvivalAssessment, found: Cohort) -> Iterator[Finding]:
    events, concordance = found.horizons[0].overall.events, report.intervals.get("concordance")
    if concordance is None or events < FEWEST_EVENTS:
        text = f"With {formats.counted(events, 'event')}, the test rows cannot judge the model."
        yield Finding("unchecked", text)
        return
    figure = f"concordance {formats.with_interval(concordance, formats.THREE)}"
    if concordance.low > 0.5 + 1e-9:
        yield Finding("passed", f"Higher scores go with earlier events: {figure}.")
    else:
        yield Finding("failed", f"The model is not shown to rank better than chance: {figure}.")
    if _is_off(found.slope):
        fault = "too far apart" if found.slope.value < 1 else "too close together"
        slope = formats.with_interval(found.slope, formats.TWO)
        yield Finding("caution", f"Its risks are {fault}: the calibration slope is {slope}.")
    for at in found.horizons:
        overall, by = at.overall, f"by {time_text(at.horizon)}"
        observed = formats.with_interval(overall.observed, formats.percent)
        figure = f"{formats.percent(overall.predicted)} predicted, and {observed} observed"
        if np.isnan(overall.observed.value):
            yield Finding("unchecked", f"No test row was followed long enough for the risk {by}.")
        elif _is_off(overall.ratio):
            side = "low" if overall.ratio.value > 1 else "high"
            yield Finding("caution", f"Its risks {by} are too {side}: {figure}.")
        elif events < _EVENTS_TO_JUDGE:
            few = f"{formats.count(events)} events are too few to confirm its risks {by}"
            yield Finding("unchecked", f"{few}: {figure}.")
        else:
            yield Finding("passed", f"Its risks {by} come true on average: {figure}.")


def subgroups_table(
    report: SurvivalAssessment, name: str, by: str, groups: Mapping[str, SurvivalPerformance]
) -> PageTable:
    fields = [Field("group", by), *_SIZES, *_RISKS, _RATIO]
    rows: list[list[Cell]] = []
    for group, each in groups.items():
        found = each.outcome
        ranked = each.figures["concordance"] if (found.shown_events or 0) >= FEWEST_EVENTS else None
        rows.append([group, found.rows, found.shown_events, *_risks(found), found.ratio, ranked])
    caption = f"Risks by {time_text(report.stated.target.horizons[0])}, for each {by}"
    fields.append(Field("concordance", "Concordance", formats.THREE))
    return PageTable(name, caption, fields, rows, style="stacked tall")
