"""How far predicted amounts are from the actual ones."""

from collections.abc import Iterator

from antrules.report import formats
from antrules.report.document import Finding, Section
from antrules.report.kinds.amounts.assessor import AmountAssessment
from antrules.report.kinds.amounts.residuals import Residuals
from antrules.report.presenter import Presenter
from antrules.report.sections.measures import measures_table, mistakes_tables
from antrules.report.tables import Field, PageTable
from antrules.stats.metrics import METRICS

_NOTABLE_BIAS = 0.1  # of the typical error
_NOTABLE_SHORTFALL = 0.03  # in the share that intervals hold


def errors_section(presenter: Presenter) -> Section:
    report: AmountAssessment = presenter.report
    amount, residuals = amount_format(report), report.lead.performance.residuals
    bands = PageTable(
        "bands",
        f"Bands of the prediction, on the {report.lead.name.lower()}",
        [
            Field("rows", "Rows", formats.count),
            Field("predicted", "Mean predicted", amount),
            Field("actual", "Mean actual", amount),
            Field("mae", "Typical error", amount),
        ],
        [[b.rows, b.predicted, b.actual, b.mae] for b, _ in report.analysis],
        style="dense",
    )
    tables = [measures_table(presenter), bands, *mistakes_tables(presenter)]
    findings = [*_findings(report, residuals)] if report.test else []
    return Section("amounts", "How far off it is", "amounts/errors.html", tables, findings)


def amount_format(report: AmountAssessment, signed: bool = False) -> formats.Format:
    """To three digits of the typical error."""
    return formats.amounts(report.training.figures.get("mae"), signed)


def _findings(report: AmountAssessment, residuals: Residuals) -> Iterator[Finding]:
    served, figures = report.served, report.lead.performance.figures
    metric, text = METRICS[served], formats.of_measure(served)
    ours, theirs = figures[served], report.baseline[served]
    shown = f"{metric.name} {text(ours)}, against {text(theirs)}"
    if metric.sign * (ours - theirs) > 0:
        yield Finding("passed", f"The model beats giving every case the same amount: {shown}.")
    else:
        yield Finding("failed", f"The model is no better than one amount for all cases: {shown}.")
    if served not in ("mae", "pinball_loss") and residuals.cases >= 2:
        amount = amount_format(report)
        means = (
            f"a mean of {amount(residuals.predicted)} against an actual {amount(residuals.actual)}"
        )
        if abs(residuals.mean) > max(residuals.margin, _NOTABLE_BIAS * residuals.mae):
            side = "low" if residuals.mean > 0 else "high"
            yield Finding("caution", f"Its predictions are too {side}: {means}.")
        else:
            yield Finding("passed", f"Its predictions show no notable bias: {means}.")
    if report.rules.interval and (held := report.intervals.get("coverage")):
        level = report.rules.interval.level
        is_short = held.high < level and held.value < level - _NOTABLE_SHORTFALL
        yield Finding(
            "caution" if is_short else "passed",
            f"Its {level:.0%} prediction intervals hold "
            f"{formats.with_interval(held, formats.percent)} of the actual amounts.",
        )
