"""What each cut-off would flag, approve and earn."""

from collections.abc import Iterator

import numpy as np

from antrules.model.decision_list import DecisionList
from antrules.report import formats
from antrules.report.document import Finding, Section
from antrules.report.kinds.classes.assessor import ClassAssessment
from antrules.report.kinds.classes.discrimination import totals_at
from antrules.report.kinds.classes.ranking import Cutoff, Ranking
from antrules.report.stakes import Stakes
from antrules.report.tables import Column, Field, PageTable

_NOTABLE_SHORTFALL = 0.1  # in the profit per case, as a share of a good case's gain


def strategy_section(report: ClassAssessment, ranking: Ranking) -> Section:
    stakes, marked = report.stakes, {"chosen": report.lead.performance.chosen_step(report.event)}
    if stakes:
        marked["break-even"] = int(np.count_nonzero(ranking.scores >= stakes.break_even)) - 1
    cutoffs = ranking.cutoffs(step for step in marked.values() if step is not None)
    listed = [*cutoffs.values()]

    def shares(name: str, heading: str) -> Column:
        return Field(name, heading, formats.percent), [getattr(each, name) for each in listed]

    columns = [
        *_names(report, listed),
        shares("risk", "Risk from"),
        shares("flagged", "Flagged"),
        shares("recall", "Recall"),
        shares("specificity", "Specificity"),
        shares("precision", "Precision"),
        shares("approved", "Approval rate"),
        (Field("bad_rate", "Bad rate if approved", formats.percent), [c.missed for c in listed]),
    ]
    if stakes:
        field = Field("profit", "Profit per case", formats.amounts(stakes.gain / 10))
        columns.append((field, [_profit(stakes, each) for each in listed]))
    marks = {
        row: " ".join(mark for mark, at in marked.items() if at == step)
        for row, step in enumerate(cutoffs)
        if step in marked.values()
    }
    caption = f"Cut-offs, on the {report.lead.name.lower()}"
    table = PageTable.of("cutoffs", caption, columns, style="dense", marks=marks)
    findings = [*_findings(report, cutoffs, marked)]
    return Section("strategy", "Choosing a cut-off", "classes/strategy.html", [table], findings)


def _profit(stakes: Stakes, cutoff: Cutoff) -> float:
    """For each case that applies."""
    bad, approved = cutoff.missed.part, cutoff.missed.whole
    return (stakes.gain * (approved - bad) - stakes.loss * bad) / cutoff.flagged.whole


def _names(report: ClassAssessment, cutoffs: list[Cutoff]) -> list[Column]:
    """What flags the rows of each cut-off but the first, which flags none."""
    risks, model = np.array([each.risk for each in cutoffs[1:]]), report.stated
    if (totals := totals_at(report, risks)) is not None:
        side = "or more" if report.card.scored_label == report.event else "or less"
        names = [f"{formats.exact(total)} {side}" for total in totals]
        return [(Field("totals", "Flag totals of"), ["none", *names])]
    if not isinstance(model, DecisionList):
        return []
    by_rule = model.probabilities()[:, model.target.classes.index(report.event)]
    names = []
    for higher, risk in zip([np.inf, *risks], risks, strict=False):
        numbers = np.flatnonzero((by_rule >= risk) & (by_rule < higher)) + 1
        names.append(f"{'and ' * bool(names)}{', '.join(map(str, numbers))}")
    return [(Field("rules", "Flag rules"), ["none", *names])]


def _findings(
    report: ClassAssessment, cutoffs: dict[int, Cutoff], marked: dict[str, int | None]
) -> Iterator[Finding]:
    chosen, even = marked["chosen"], marked.get("break-even")
    if chosen is None:
        return
    ours = cutoffs[chosen]
    flagged, recall = (formats.percent(each.value) for each in (ours.flagged, ours.recall))
    text = f"The model's cut-off flags {flagged} of the rows, which hold {recall} of the events."
    if (ours.recall.value or 0) < 0.1 and not report.limits:
        yield Finding("caution", f"{text} Choose a cut-off before its answers are acted on.")
    else:
        yield Finding("note", text)
    if report.stakes and even is not None:
        money, stakes = formats.amounts(report.stakes.gain / 10), report.stakes
        best, now, none = (_profit(stakes, cutoffs[step]) for step in (even, chosen, -1))
        yield Finding(
            "caution" if best - now > _NOTABLE_SHORTFALL * stakes.gain else "note",
            f"Declining from a risk of {formats.percent(stakes.break_even)}, where a case breaks "
            f"even, earns {money(best)} per case. The model's cut-off earns {money(now)}, and "
            f"approving all {money(none)}.",
        )
