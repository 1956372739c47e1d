"""Whether a model of rates tells low from high, and expects the amounts that came."""

from collections.abc import Iterator, Mapping

import numpy as np

from antrules.report import formats
from antrules.report.document import Finding, Headline, Section
from antrules.report.kinds.rates.assessor import RateAssessment, RatePerformance
from antrules.report.kinds.rates.experience import MOST_COLUMNS, Experience, Portfolio
from antrules.report.presenter import Presenter
from antrules.report.sections.measures import measures_table
from antrules.report.tables import Cell, Field, PageTable
from antrules.stats.metrics import ratio

RATIO = Field("actual_to_expected", "Actual to expected", formats.TWO)
_NOTABLE_IN_ALL, _NOTABLE_IN_GROUP = 1.05, 1.1
_FALSE_ALARMS = 0.05  # among all the groups together
_MOST_NAMED = 3


def rate_format(report: RateAssessment) -> formats.Format:
    return formats.amounts(report.training.outcome.expected_rate)


def _fields(report: RateAssessment) -> list[Field]:
    return [
        Field("rows", "Rows", formats.count),
        Field("exposure", "Exposure", formats.count),
        Field("actual", "Actual", formats.count),
        Field("expected", "Expected", formats.count),
        Field("actual_rate", "Actual rate", rate_format(report)),
        Field("expected_rate", "Expected rate", rate_format(report)),
        RATIO,
    ]


def _cells(found: Experience) -> list[Cell]:
    sums = found.exposure, found.actual, found.expected
    figures = *sums, found.rate.value, found.expected_rate, found.ratio
    return [found.rows, *map(found.if_shown, figures)]


def gini_headline(report: RateAssessment) -> Headline:
    gini, remarks = report.analysis.gini, ["0 is no better than one rate for all"]
    if not np.isfinite(gini.value):
        return Headline(f"{report.lead.key}-gini", "Gini", formats.NOTHING, remarks)
    if report.test:
        remarks.append(formats.interval(gini, formats.THREE))
        remarks.append(
            f"{report.sides[-1].name.lower()}: {formats.THREE(report.analysis.training_gini)}"
        )
    return Headline(f"{report.lead.key}-gini", "Gini", formats.THREE(gini.value), remarks)


def lift_section(presenter: Presenter) -> Section:
    report: RateAssessment = presenter.report
    found = report.analysis
    rows = [[str(place), *_cells(band)] for place, band in enumerate(found.bands, 1)]
    caption = f"Bands of the predicted rate, on the {report.lead.name.lower()}"
    lift = PageTable(
        "lift", caption, [Field("band", "Band"), *_fields(report)], rows, style="dense"
    )
    measures = measures_table(presenter, [("Gini", formats.THREE, found.gini, found.training_gini)])
    shown = [band for band in found.bands if band.is_shown]
    sums = np.cumsum([(0, 0), *((band.exposure, band.actual) for band in shown)], axis=0)
    values = {"lorenz": np.nan_to_num(ratio(sums, sums[-1])).tolist()}
    findings = [*_lift_findings(report, found)] if report.test else []
    title = "How well it tells low rates from high"
    return Section("lift", title, "rates/lift.html", [measures, lift], findings, values)


def _lift_findings(report: RateAssessment, found: Portfolio) -> Iterator[Finding]:
    overall = report.lead.performance.outcome
    if not overall.actual:
        yield Finding("unchecked", f"Every amount of the {report.lead.name.lower()} is zero.")
        return
    gini = f"Gini {formats.with_interval(found.gini, formats.THREE)}"
    if found.gini.low > 1e-9:
        yield Finding("passed", f"The model tells low rates from high ones: {gini}.")
    else:
        yield Finding("failed", f"The model is not shown to tell low rates from high ones: {gini}.")
    figure = f"actual to expected is {formats.with_interval(overall.ratio, formats.TWO)}"
    if overall.ratio.excludes(1) and _is_notable(overall, _NOTABLE_IN_ALL):
        side = "low" if overall.actual > overall.expected else "high"
        yield Finding("caution", f"Its rates are too {side} in all: {figure}.")
    else:
        yield Finding("passed", f"Its rates are not shown to be far off in all: {figure}.")


def _is_notable(found: Experience, factor: float) -> bool:
    return max(found.actual, found.expected) >= factor * min(found.actual, found.expected)


def columns_section(report: RateAssessment) -> Section:
    found = report.analysis
    exposure = report.rules.target.exposure or ""
    columns = found.columns | ({exposure: found.by_exposure} if found.by_exposure else {})
    lines = [(name, *group) for name, groups in columns.items() for group in groups.items()]
    level = _FALSE_ALARMS / max(1, sum(each.is_shown for *_, each in lines))
    off = [
        place
        for place, (*_, each) in enumerate(lines)
        if each.is_shown and each.p_value < level and _is_notable(each, _NOTABLE_IN_GROUP)
    ]
    table = PageTable(
        "actual_to_expected",
        f"Actual against expected, on the {report.lead.name.lower()}",
        [Field("column", "Column"), Field("group", "Values"), *_fields(report)],
        [[name, group, *_cells(each)] for name, group, each in lines],
        style="dense",
        marks=dict.fromkeys(off, "flagged"),
        n_grouped=1,
        note="Shaded groups are a tenth or more off, which chance does not explain among so many.",
    )
    worst: dict[str, str] = {}
    for name, group, each in sorted((lines[place] for place in off), key=lambda x: x[2].p_value):
        worst.setdefault(
            name, f"{formats.with_interval(each.ratio, formats.TWO)} where {name} is {group}"
        )
    findings = []
    if text := worst.pop(exposure, ""):
        text = f"Amounts are not in proportion to the exposure: actual to expected is {text}."
        findings.append(Finding("caution", text))
    if worst:
        named = "; ".join([*worst.values()][:_MOST_NAMED])
        text = f"Some groups are off: actual to expected is {named}."
        findings.append(Finding("caution", text))
    elif found.columns and report.lead.performance.outcome.actual:
        findings.append(Finding("passed", "No column has a group whose rate is shown to be off."))
    values = {"columns": columns, "exposure": exposure, "MOST_COLUMNS": MOST_COLUMNS}
    title, tables = "Actual against expected, by column", [table] * bool(lines)
    return Section("experience", title, "rates/experience.html", tables, findings, values)


def subgroups_table(
    report: RateAssessment, name: str, by: str, groups: Mapping[str, RatePerformance]
) -> PageTable:
    rows = [[group, *_cells(each.outcome)] for group, each in groups.items()]
    fields, caption = [Field("group", by), *_fields(report)], f"Actual against expected, by {by}"
    return PageTable(name, caption, fields, rows, style="dense")
