"""The classes that a model gives: how often each is right, and any floors."""

from collections.abc import Iterator

from antrules.report import formats
from antrules.report.document import Finding, Section
from antrules.report.kinds.classes.assessor import ClassAssessment
from antrules.report.kinds.classes.confusion import Confusion
from antrules.report.opening import limit_text, limit_verdict
from antrules.report.presenter import Presenter
from antrules.report.sections.measures import measures_table, mistakes_tables
from antrules.report.tables import Cell, Column, Field, PageTable
from antrules.stats.metrics import METRICS

_MOST_CLASSES_IN_A_MATRIX = 5  # that a phone can show with their labels
_MOST_MISTAKES = 15


def answers_section(presenter: Presenter) -> Section:
    report: ClassAssessment = presenter.report
    confusion, is_test = report.lead.performance.confusion, report.lead.is_test
    rows, classes = report.lead.name.lower(), confusion.classes

    def shares(name: str) -> Column:
        field = Field(name, name.title(), formats.percent, bar=1, counts=True, interval=is_test)
        return field, [confusion.share(name, label) for label in classes]

    by_class = PageTable.of(
        "classes",
        f"By answer, on the {rows}",
        [
            (Field("answer", "Answer"), [*map(str, classes)]),
            (
                Field("share", "Share of rows", formats.percent),
                [*map(confusion.frequency, classes)],
            ),
            shares("precision"),
            shares("recall"),
        ],
        style="stacked",
    )
    tables = [
        measures_table(presenter),
        by_class,
        _confusion(confusion, rows),
        *mistakes_tables(presenter),
    ]
    findings = [*_limits(report, confusion), *_against_baseline(presenter)]
    return Section("answers", "Its answers", "classes/answers.html", tables, findings)


def _confusion(confusion: Confusion, rows: str) -> PageTable:
    classes = confusion.classes
    if len(classes) <= _MOST_CLASSES_IN_A_MATRIX:
        columns: list[Column] = [(Field("true", "True answer"), [*map(str, classes)])]
        for label, counts in zip(classes, confusion.counts.T.tolist(), strict=True):
            columns.append((Field(f"said_{label}", f"Given “{label}”", formats.count), counts))
        return PageTable.of(
            "confusion", f"Confusion matrix, on the {rows}", columns, style="narrow"
        )
    fields = [
        Field("true", "True answer"),
        Field("said", "Given"),
        Field("rows", "Rows", formats.count),
        Field("share", "Of the true answer's rows", formats.percent),
    ]
    mistakes: list[list[Cell]] = [
        [str(true), str(said), count, count / confusion.frequency(true).part]
        for true, said, count in confusion.commonest_mistakes(_MOST_MISTAKES)
    ]
    return PageTable("confusion", f"The commonest mistakes, on the {rows}", fields, mistakes)


def _against_baseline(presenter: Presenter) -> Iterator[Finding]:
    """Where the answers themselves are what the model is for."""
    report, name = presenter.report, presenter.report.measures[0]
    if METRICS[name].of_event or not (found := report.intervals.get(name)):
        return
    text, baseline = formats.of_measure(name), report.baseline[name]
    answer = f"always answering {presenter.baseline_text(name)}"
    shown = f"{METRICS[name].name} {formats.with_interval(found, text)}, against {text(baseline)}"
    if found.excludes(baseline) and METRICS[name].sign * (found.value - baseline) > 0:
        yield Finding("passed", f"The model beats {answer}: {shown}.")
    else:
        yield Finding("caution", f"The model is not shown to beat {answer}: {shown}.")


def _limits(report: ClassAssessment, confusion: Confusion) -> Iterator[Finding]:
    for measure, limit in report.limits.items():
        metric, share = METRICS[measure], confusion.share(measure, report.event)
        text = f"The {metric.name} for “{report.event}” {limit_text(measure, limit)}."
        if share.value is None:
            cause = "the model never gives" if measure == "precision" else "no row has"
            yield Finding("unchecked", f"{text} It cannot be measured: {cause} that answer.")
            continue
        verdict = limit_verdict(measure, limit, share.value)
        text += f" {'Met' if verdict == 'passed' else 'Missed'} on the {report.lead.name.lower()}: "
        text += f"it is {formats.percent(share.value)} ({formats.count(share.part)} of "
        text += f"{formats.count(share.whole)})."
        if report.test and share.interval[0] < limit <= share.interval[1]:
            low, high = map(formats.percent, share.interval)
            text += f" Its 95% interval is {low} to {high}, so on new cases it could go either way."
        yield Finding(verdict, text)
