"""What the page says of a model of the time to an event."""

from collections.abc import Mapping
from itertools import groupby

import numpy as np

from antrules.model.decision_list import DecisionList
from antrules.model.kinds.hazards import row_risks
from antrules.report import formats
from antrules.report.bin_intervals import BinIntervals
from antrules.report.document import Headline, Section
from antrules.report.kinds.survival.assessor import SurvivalPerformance
from antrules.report.kinds.survival.cohort import Cohort
from antrules.report.kinds.survival.horizons import (
    horizons_section,
    risk_headline,
    subgroups_table,
    time_text,
)
from antrules.report.kinds.survival.proportionality import proportionality_section
from antrules.report.kinds.survival.risk_curves import risk_curves_section
from antrules.report.presenter import Presenter, Told
from antrules.report.tables import Cell, Column, Field, PageTable


class SurvivalPresenter(Presenter[SurvivalPerformance, Cohort]):
    total_reading = "The higher the total, the sooner the event tends to come"

    def subject(self) -> str:
        return f"the time to “{self.report.rules.target.event}”"

    def meaning(self) -> str:
        target = self.report.rules.target
        return (
            f"A risk is the chance that “{target.event}” has happened by a given time, and "
            f"every time is in the units of “{target.name}”. "
            "If something else can rule that event out, such as death from another cause, it is "
            "the risk if that could not happen, and overstates the share who will have the event."
        )

    def headlines(self) -> list[Headline]:
        return [risk_headline(self.report)]

    def baseline_text(self, measure: str) -> str:
        return "the same risk"

    def totals_text(self, found: SurvivalPerformance) -> str:
        return f", with {formats.counted(found.outcome.events, 'event')}; the rest were censored"

    def sections(self) -> list[Section]:
        sections = [risk_curves_section(self.report), horizons_section(self.report)]
        if self.report.analysis.drifts:
            sections.append(proportionality_section(self.report))
        return sections

    def subgroups(self, name: str, by: str, groups: Mapping[str, SurvivalPerformance]) -> Told:
        return [subgroups_table(self.report, name, by, groups)], []

    def bin_details(self, found: BinIntervals) -> list[Column]:
        ratios = [1.0 if each is None else each.exp() for each in found.effects]
        events = [each.shown_events for each in self.report.training.line_outcomes]
        return [
            (Field("hazard_ratio", "Hazard ratio", formats.TWO), ratios),
            (Field("events", "Events", formats.count), events),
        ]

    def answers(self, rules: DecisionList) -> list[Column]:
        horizons, ratios = rules.target.horizons, [*map(float, rules.labels)]
        risks = rules.required_curves().at(horizons).T.tolist()
        return [
            (Field("hazard_ratio", "Hazard ratio", formats.exact_alike(ratios)), ratios),
            *zip(map(_risk_field, horizons), risks, strict=True),
        ]

    def outcome(self, found: SurvivalPerformance, of: str, detailed: bool) -> Column:
        risks = [each.observed if detailed else each.observed.value for each in found.line_outcomes]
        heading = f"Observed risk by {time_text(self.report.stated.target.horizons[0])}"
        return Field(*formats.qualified("observed", heading, of), formats.percent), risks

    def outcome_details(self) -> list[Column]:
        lines = self.report.lead.performance.line_outcomes
        return [
            (Field("rows", "Rows", formats.count), [each.rows for each in lines]),
            (Field("events", "Events", formats.count), [each.shown_events for each in lines]),
        ]

    def readout_tables(self) -> list[PageTable]:
        """From a card's total to its risks. Totals whose risks print alike share a line."""
        if self.report.rules.form == "list":
            return []
        card, rows = self.report.card, list[list[Cell]]()
        for _, run in groupby(card.risk_table(), lambda line: [*map(formats.risk, line[1:])]):
            first, *rest = run
            rows.append([first[0], [first, *rest][-1][0], *first[1:]])
        least, most = card.total_range
        rows[0][0] = min(card.risk_table()[0][0], float(np.floor(least)))
        rows[-1][1] = max(card.risk_table()[-1][0], float(np.ceil(most)))
        horizons = card.target.horizons
        fields = [
            Field("total_from", "Total", formats.exact),
            Field("total_to", "To", formats.exact),
        ]
        times = ", then by ".join(map(time_text, horizons))
        baseline = ", then ".join(map(formats.exact, card.required_curves().at(horizons)[0]))
        scale = card.odds_scale
        note = (
            f"The risk at any total is 1 − (1 − b) ^ (2 ^ ((total − {formats.exact(scale.base)}) ÷ "
            f"{formats.exact(scale.double)})), where b is {baseline}."
        )
        caption = f"From total to the risk of “{self.report.rules.target.event}” by {times}"
        return [
            PageTable("totals", caption, [*fields, *map(_risk_field, horizons)], rows, note=note)
        ]

    def result_text(self) -> str:
        card, horizons = self.report.card, self.report.card.target.horizons
        [risks] = row_risks(card, self.report.example.table, horizons)
        parts = [
            f"{formats.risk(r)} by {time_text(t)}" for r, t in zip(risks, horizons, strict=True)
        ]
        return f"That is a risk of {', and '.join(parts)}."


def _risk_field(horizon: float) -> Field:
    return Field(f"risk_{time_text(horizon)}", f"Risk by {time_text(horizon)}", formats.risk)
