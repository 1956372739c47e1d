"""What the page says of a model of rates."""

from collections.abc import Mapping

from antrules.model.decision_list import DecisionList
from antrules.report import formats
from antrules.report.bin_intervals import BinIntervals
from antrules.report.document import Headline, Section
from antrules.report.kinds.rates import sections
from antrules.report.kinds.rates.assessor import RatePerformance
from antrules.report.kinds.rates.experience import Portfolio
from antrules.report.kinds.rates.sections import RATIO, rate_format
from antrules.report.presenter import Presenter, Told
from antrules.report.tables import Column, Field


class RatePresenter(Presenter[RatePerformance, Portfolio]):
    peer_measures = ("actual_to_expected",)
    total_reading = "The result is the rate for one unit of exposure"

    def subject(self) -> str:
        return f"the rate of {self.report.rules.target.name}"

    def meaning(self) -> str:
        target = self.report.rules.target
        return (
            f"The model gives a rate: the expected “{target.name}” for one unit of "
            f"“{target.exposure}”. Multiply it by a case's exposure to get its expected amount."
        )

    def headlines(self) -> list[Headline]:
        return [sections.gini_headline(self.report)]

    def baseline_text(self, measure: str) -> str:
        return "the overall rate"

    def totals_text(self, found: RatePerformance) -> str:
        total, number = found.outcome, formats.number
        return f", with {number(total.actual)} in all over an exposure of {number(total.exposure)}"

    def sections(self) -> list[Section]:
        return [sections.lift_section(self), sections.columns_section(self.report)]

    def subgroups(self, name: str, by: str, groups: Mapping[str, RatePerformance]) -> Told:
        return [sections.subgroups_table(self.report, name, by, groups)], []

    def bin_details(self, found: BinIntervals) -> list[Column]:
        exposures = [each.if_shown(each.exposure) for each in self.report.training.line_outcomes]
        return [(Field("exposure", "Exposure", formats.count), exposures)]

    def answers(self, rules: DecisionList) -> list[Column]:
        rates = [*map(float, rules.labels)]
        return [(Field("prediction", "Rate", formats.exact_alike(rates)), rates)]

    def outcome(self, found: RatePerformance, of: str, detailed: bool) -> Column:
        rates = [e.if_shown(e.rate if detailed else e.rate.value) for e in found.line_outcomes]
        return Field(*formats.qualified("rate", "Actual rate", of), rate_format(self.report)), rates

    def outcome_details(self) -> list[Column]:
        return [
            (
                RATIO,
                [each.if_shown(each.ratio) for each in self.report.lead.performance.line_outcomes],
            )
        ]

    def result_text(self) -> str:
        [rate], target = (
            self.report.card.predict_table(self.report.example.table, False),
            self.report.rules.target,
        )
        return (
            f"The rate is {formats.worked(rate)} for each unit of “{target.exposure}”. With an "
            f"exposure of 0.5, the expected “{target.name}” is {formats.worked(rate / 2)}."
        )
