"""A list's rules, with what each says and how it fares."""

from collections.abc import Sequence

from antrules.model.conditions import Condition
from antrules.model.decision_list import DecisionList
from antrules.model.inspection.reasons import leading_denials
from antrules.model.text.labels import labelled_words
from antrules.report import formats
from antrules.report.assessment import Assessment
from antrules.report.document import Finding, Section
from antrules.report.presenter import Presenter
from antrules.report.tables import Column, Field, PageTable


def rules_section(presenter: Presenter) -> Section:
    report, readouts = presenter.report, presenter.readout_tables()
    rules, lead = report.stated, report.lead
    assert isinstance(rules, DecisionList)
    numbers: Column = Field("rule", "Rule"), [str(n + 1) for n in range(len(rules) + 1)]
    premises = [premise_lines(report, rule.conditions) for rule in rules.rules]
    premises.append(["Otherwise" if len(rules) else "Always"])
    coverage = Field("share", "Share of rows", formats.percent, bar=1)
    listed = PageTable.of(
        "rules",
        f"The rules, with their figures on the {lead.name.lower()}",
        [
            numbers,
            (Field("conditions", "Conditions"), premises),
            *presenter.answers(rules),
            (coverage, lead.performance.coverage),
            presenter.outcome(lead.performance, "", lead.is_test),
        ],
        style="stacked rules",
    )
    tables = [listed]
    if len(rules) > 1 and report.alone:
        columns = [numbers, *presenter.outcome_details()]
        for side in reversed(report.sides):
            columns.append(presenter.outcome(side.performance, side.name, False))
        columns.append(
            (Field("share_alone", "Share of rows, alone", formats.percent), report.alone.coverage)
        )
        columns.append(presenter.outcome(report.alone, "alone", False))
        tables.append(
            PageTable.of("rules_alone", "Each rule in its place, and alone", columns, style="dense")
        )
    values = {"causes": _causes(rules), "readouts": [each.name for each in readouts]}
    tables, findings = tables + readouts, line_findings(report)
    return Section("rules", "The rules", "sections/rules.html", tables, findings, values, True)


def line_findings(report: Assessment) -> list[Finding]:
    found = [Finding("caution", problem) for problem in report.problems]
    if report.rules.counts is None:
        text = (
            "The model was written or edited after it was last counted. So its lines could not be "
            "held against their recorded rates, and later rows cannot be monitored."
        )
        found.append(Finding("unchecked", text))
    return found


def premise_lines(report: Assessment, conditions: Sequence[Condition]) -> list[str]:
    words = [labelled_words(test, report.rules.columns_by_name) for test in conditions]
    return [f"{'and' if place else 'If'} {text}" for place, text in enumerate(words)] or ["Always"]


def _causes(rules: DecisionList) -> dict[int, list[str]]:
    """By rule: what earlier rules leave to it, where that matters more than its own conditions."""
    columns = rules.columns_by_name
    return {
        index: [
            ", or ".join(
                labelled_words(test.opposite, columns) for test in rules.rules[k].conditions
            )
            for k in earlier
        ]
        for index, earlier in enumerate(leading_denials(rules)[:-1])
        if earlier
    }
