"""The large figures on a report's first screen."""

import math

from antrules.report import formats
from antrules.report.assessment import Assessment
from antrules.report.document import Headline, Verdict
from antrules.report.presenter import Presenter
from antrules.stats.metrics import METRICS


def headlines(presenter: Presenter) -> list[Headline]:
    report = presenter.report
    names = [name for name in report.measures if name in report.lead.performance.figures]
    return [*(_of_measure(presenter, n) for n in names), *presenter.headlines(), _of_size(report)]


def lead_text(presenter: Presenter) -> str:
    report = presenter.report
    text = (
        f"These figures are of the {report.lead.performance.n_rows:,} {report.lead.name.lower()}."
    )
    if report.test:
        text += " Brackets and thin lines are 95% confidence intervals, except as captioned."
    if report.is_weighted:
        text += (
            " Rows count by their weights, in the tables' counts too. Sampling weights are scaled "
            "to add up to the effective number of cases."
        )
    return f"{text} {presenter.meaning()}".strip()


def limit_verdict(measure: str, limit: float, value: float) -> Verdict:
    if math.isnan(value):
        return "unchecked"
    return "passed" if METRICS[measure].sign * (value - limit) >= 0 else "failed"


def limit_text(measure: str, limit: float) -> str:
    return (
        f"should be at {'least' if METRICS[measure].higher_is_better else 'most'} {100 * limit:g}%"
    )


def _of_measure(presenter: Presenter, name: str) -> Headline:
    report, metric, text = presenter.report, METRICS[name], formats.of_measure(name)
    heading = presenter.headings.get(name, formats.measure_heading(name))
    value, remarks = report.lead.performance.figures[name], []
    if metric.limit:
        heading = f"{'Flagged as' if name == 'flagged' else heading + ' of'} “{report.event}”"
    if estimate := report.intervals.get(name):
        remarks.append(formats.interval(estimate, text))
    verdict: Verdict = "note"
    if name in report.limits:
        verdict = limit_verdict(name, report.limits[name], value)
        outcome = {"passed": "Met", "failed": "MISSED"}.get(verdict, "Not measured")
        remarks.insert(0, f"{outcome}: {limit_text(name, report.limits[name])}")
    elif yardstick := presenter.yardstick(name):
        remarks.append(yardstick)
    if report.test:
        remarks.append(f"{report.sides[-1].name.lower()}: {text(report.training.figures[name])}")
    key = f"{report.lead.key}-{name}"
    return Headline(key, heading, text(value), remarks, verdict, metric.meaning)


def _of_size(report: Assessment) -> Headline:
    rules, counted = report.rules, formats.counted
    conditions = counted(rules.n_conditions, "condition")
    if rules.form != "list":
        return Headline("size", "Columns used", str(len(rules.columns)), [conditions])
    remark = f"{conditions} on {counted(len(rules.columns), 'column')}"
    return Headline("size", "Rules", str(len(rules)), [remark])
