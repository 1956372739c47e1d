"""Each subgroup's risks and decisions, and any adverse impact."""

from collections.abc import Iterable, Mapping

from antrules.report import formats
from antrules.report.document import Finding
from antrules.report.kinds.classes.assessor import ClassAssessment, ClassPerformance
from antrules.report.kinds.classes.impact import (
    FEWEST_CASES,
    FOUR_FIFTHS,
    impact_ratios,
    is_adverse,
)
from antrules.report.kinds.classes.ranking import Ranking
from antrules.report.presenter import Told
from antrules.report.shares import Share
from antrules.report.subgroups import FEWEST_ROWS
from antrules.report.tables import Cell, Column, Field, PageTable
from antrules.stats.estimates import Estimate

_FEWEST_FOR_RANKING = 5  # cases of each outcome
_STYLE = "stacked tall"
_RISK_FIELDS = [
    Field("auc", "AUC", formats.THREE),
    Field("observed_over_expected", "Observed over expected", formats.TWO),
    Field("slope", "Calibration slope", formats.TWO),
]

Groups = Mapping[str, ClassPerformance]


def subgroup_tables(report: ClassAssessment, name: str, by: str, groups: Groups) -> Told:
    confusions = [group.confusion for group in groups.values()]
    names: Column = Field("group", by), [*groups]
    sizes: Column = Field("rows", "Rows", formats.count), [each.rows for each in confusions]

    def shown(cells: Iterable[Cell]) -> list[Cell]:
        """The figures of very few rows would give them away."""
        pairs = zip(cells, confusions, strict=True)
        return [cell if each.accuracy.cases >= FEWEST_ROWS else None for cell, each in pairs]

    def shares(key: str, heading: str, cells: list[Share]) -> Column:
        return Field(key, heading, formats.percent, interval=report.lead.is_test), shown(cells)

    if (event := report.event) is None:
        right = shares("accuracy", "Right answers", [each.accuracy for each in confusions])
        return [PageTable.of(name, f"Answers, by {by}", [names, sizes, right])], []
    flagged = [each.flagged(event) for each in confusions]
    approved = {group: share.rest for group, share in zip(groups, flagged, strict=True)}
    ratios = impact_ratios(approved)
    adverse = [group for group in groups if is_adverse(ratios[group], approved[group])]
    rates = shares("rate", "Event rate", [each.frequency(event) for each in confusions])
    decisions: list[Column] = [
        names,
        shares("flagged", "Flagged", flagged),
        (Field("impact_ratio", "Adverse-impact ratio", formats.THREE), shown(ratios.values())),
        shares("recall", "Recall", [each.recall(event) for each in confusions]),
        shares("false_alarms", "False alarms", [each.false_alarms(event) for each in confusions]),
        shares("precision", "Precision", [each.precision(event) for each in confusions]),
    ]
    marks = {row: "shifted" for row, group in enumerate(groups) if group in adverse}
    risks = [names, sizes, rates, *_risk_columns(groups)]
    tables = [
        PageTable.of(name, f"Risks, by {by}", risks, style=_STYLE),
        PageTable.of(
            f"{name}_decisions", f"Decisions, by {by}", decisions, style=_STYLE, marks=marks
        ),
    ]
    return tables, [_impact_finding(by, ratios, adverse, flagged)]


def _risk_columns(groups: Groups) -> list[Column]:
    def figures(ranking: Ranking | None) -> list[Cell]:
        if ranking is None or ranking.cases.min() < _FEWEST_FOR_RANKING:
            return [None] * len(_RISK_FIELDS)
        return [ranking.auc, ranking.agreement.observed_over_expected, ranking.agreement.slope]

    rows = [figures(group.ranking) for group in groups.values()]
    return [*zip(_RISK_FIELDS, zip(*rows, strict=True), strict=True)]


def _impact_finding(
    by: str, ratios: Mapping[str, Estimate], adverse: list[str], flagged: list[Share]
) -> Finding:
    if adverse:
        group = min(adverse, key=lambda name: ratios[name].value)
        more = f", the lowest of {len(adverse)} groups under {FOUR_FIFTHS}" * (len(adverse) > 1)
        ratio = formats.with_interval(ratios[group], formats.THREE)
        return Finding(
            "caution", f"By {by}, the adverse-impact ratio of “{group}” is {ratio}{more}."
        )
    if sum(each.part for each in flagged) < 0.01 * sum(each.whole for each in flagged):
        return Finding("unchecked", f"By {by}, too few rows are flagged to judge adverse impact.")
    if sum(each.cases >= FEWEST_CASES for each in flagged) < 2:
        return Finding("unchecked", f"By {by}, the groups are too small to judge adverse impact.")
    text = f"By {by}, no group is shown to have an adverse-impact ratio under {FOUR_FIFTHS}."
    return Finding("passed", text)
