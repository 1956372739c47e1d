"""How well the risks order the rows, and how the scores are spread."""

import numpy as np

from antrules.model.additive import AdditiveModel
from antrules.report import formats
from antrules.report.document import Finding, Section
from antrules.report.kinds.classes.assessor import ClassAssessment
from antrules.report.kinds.classes.ranking import Ranking
from antrules.report.tables import Field, PageTable
from antrules.stats.estimates import Estimate

_MOST_BARS = 30
_RANKING_FIELDS = [Field(name.lower(), name, formats.THREE) for name in ("AUC", "Gini", "KS")]


def discrimination_section(report: ClassAssessment, ranking: Ranking) -> Section:
    rows = [
        [side.name, found.events.sum(), found.others.sum(), *_ranking_cells(found, side.is_test)]
        for side in report.sides
        if (found := side.performance.ranking) and found.has_both
    ]
    fields = [Field("rows", ""), Field("events", "Events", formats.count)]
    fields += [Field("others", "Others", formats.count), *_RANKING_FIELDS]
    tables = [
        PageTable("discrimination", "Discrimination", fields, rows, style="stacked"),
    ]
    values = {"ranking": ranking, "histogram": _histogram(report, ranking)}
    title = "How well it ranks"
    return Section(
        "risk", title, "classes/discrimination.html", tables, _findings(report, ranking), values
    )


def _ranking_cells(ranking: Ranking, intervals: bool) -> list[Estimate | float]:
    """An interval would mislead on rows that the model was chosen to fit."""
    return [each if intervals else each.value for each in (ranking.auc, ranking.gini, ranking.ks)]


def totals_at(report: ClassAssessment, risks: np.ndarray) -> np.ndarray | None:
    """For a scorecard of two classes, the totals that give these risks of the event."""
    card, classes = report.rules, report.training.confusion.classes
    if not isinstance(card, AdditiveModel) or card.cutoff is None or len(classes) > 2:
        return None
    sign = 1 if card.scored_label == report.event else -1
    with np.errstate(divide="ignore"):
        doublings = sign * np.log2(risks / (1 - risks))
    totals = card.odds_scale.total_at(1) + card.odds_scale.double * doublings
    return totals.clip(*card.total_range).round(0 if card.is_whole else 6)


def _histogram(report: ClassAssessment, ranking: Ranking) -> dict[str, object]:
    """The shares of the events and of the others, in bars of the total, or else of the risk."""
    totals, card, cutoff = totals_at(report, ranking.scores), report.rules, None
    if totals is None:
        scores = ranking.scores
        width = max(ranking.scores[0], 0.01) / _MOST_BARS
        origin, step = 0.0, report.lead.performance.chosen_step(report.event)
        if step is not None and 0 <= step < len(scores) - 1:
            origin = cutoff = float(scores[step : step + 2].mean())
    else:
        assert isinstance(card, AdditiveModel)
        scores = totals
        width = np.ptp(totals) / _MOST_BARS or 1
        width = np.ceil(width) if card.is_whole else width
        origin = cutoff = card.required_cutoff()
    bars, bar = np.unique((scores - origin) // width, return_inverse=True)
    shares = (np.bincount(bar, rows) / rows.sum() for rows in (ranking.events, ranking.others))
    return {
        "bars": np.column_stack(
            [origin + bars * width, origin + (bars + 1) * width, *shares]
        ).tolist(),
        "cutoff": cutoff,
        "of_totals": totals is not None,
    }


def _findings(report: ClassAssessment, ranking: Ranking) -> list[Finding]:
    auc, seen = ranking.auc, report.training.figures["roc_auc"]
    if not report.test:
        return []
    text = (
        f"AUC {formats.with_interval(auc, formats.THREE)}, Gini {formats.THREE(ranking.gini.value)}"
    )
    if auc.low <= 0.5:
        return [Finding("failed", f"The model is not shown to rank better than chance: {text}.")]
    found = [Finding("passed", f"The model ranks better than chance: {text}.")]
    if seen > auc.high and seen - auc.value > 0.02:
        text = f"It ranks clearly worse than on its training rows, where its AUC is {seen:.3f}."
        found.append(Finding("caution", text))
    return found
