"""What the page says of a model of classes."""

from collections.abc import Mapping, Sequence

from antrules.frames.columns import Label
from antrules.model.decision_list import DecisionList
from antrules.model.inspection.figures import bin_figures
from antrules.report import formats
from antrules.report.bin_intervals import BinIntervals
from antrules.report.document import Section
from antrules.report.kinds.classes.answers import answers_section
from antrules.report.kinds.classes.assessor import ClassPerformance
from antrules.report.kinds.classes.benefit import benefit_section
from antrules.report.kinds.classes.calibration import FIGURES, calibration_section
from antrules.report.kinds.classes.discrimination import discrimination_section
from antrules.report.kinds.classes.reason_uses import ReasonUse
from antrules.report.kinds.classes.reasons import reasons_section
from antrules.report.kinds.classes.strategy import strategy_section
from antrules.report.kinds.classes.subgroups import subgroup_tables
from antrules.report.kinds.classes.totals import totals_tables
from antrules.report.presenter import Presenter, Told
from antrules.report.shares import Share
from antrules.report.subgroups import FEWEST_ROWS
from antrules.report.tables import Column, Field, PageTable

_OF_RISKS = discrimination_section, calibration_section, strategy_section, benefit_section


class ClassPresenter(Presenter[ClassPerformance, list[ReasonUse]]):
    peer_measures = ("balanced_accuracy", "log_loss")

    def yardstick(self, measure: str) -> str:
        if measure == "precision" and (ranking := self.report.lead.performance.ranking):
            return f"among all rows: {formats.percent(ranking.rate.value)}"
        return super().yardstick(measure)

    def baseline_text(self, measure: str) -> str:
        if measure == "log_loss":
            return "the overall rates"
        return self.outcome_text(self.report.baseline_answers[measure])

    def outcome_text(self, outcome: Label) -> str:
        return f"“{outcome}”"

    def totals_text(self, found: ClassPerformance) -> str:
        if not found.ranking:
            return ""
        return f", of which {formats.percent(found.ranking.rate.value)} are {self.report.event}"

    def validated_words(self, name: str) -> tuple[str, formats.Format]:
        return FIGURES[name][:2] if name in FIGURES else super().validated_words(name)

    def sections(self) -> list[Section]:
        ranking = self.report.lead.performance.ranking
        if not (ranking and ranking.has_both):
            return [answers_section(self)]
        return [*(section(self.report, ranking) for section in _OF_RISKS), answers_section(self)]

    def later_sections(self) -> list[Section]:
        return [reasons_section(self.report)] if self.report.analysis else []

    def subgroups(self, name: str, by: str, groups: Mapping[str, ClassPerformance]) -> Told:
        return subgroup_tables(self.report, name, by, groups)

    def readout_tables(self) -> list[PageTable]:
        return totals_tables(self.report)

    def answers(self, rules: DecisionList) -> list[Column]:
        labels: Column = Field("answer", "Answer"), [*map(str, rules.labels)]
        if self.report.event not in rules.target.classes:
            return [
                labels,
                (
                    Field("probability", "Its stated chance", formats.percent),
                    rules.label_probabilities(),
                ),
            ]
        risks = rules.probabilities()[:, rules.target.classes.index(self.report.event)]
        return [labels, (Field("risk", "Stated risk", formats.percent), risks.tolist())]

    def outcome(self, found: ClassPerformance, of: str, detailed: bool) -> Column:
        name, heading, cells = "rate", "Event rate", found.event_rates
        if self.report.event is None or (
            self.report.rules.form != "list" and self.report.card.by_class
        ):
            name, heading, cells = "precision", "Rate of its class", found.precision
        name, heading = formats.qualified(name, heading, of)
        if not detailed:
            return Field(name, heading, formats.percent), _shown(cells)
        return Field(name, heading, formats.percent, bar=1, counts=True, interval=True), _shown(
            cells
        )

    def outcome_details(self) -> list[Column]:
        found = self.report.lead.performance
        if not (found.ranking and (overall := found.ranking.rate).part):
            return []
        rates = _shown(found.event_rates)
        lifts = [r and r.part / r.whole * overall.whole / overall.part for r in rates]
        events = [r and r.part / overall.part for r in rates]
        return [
            (Field("lift", "Lift", formats.decimals(1, "×")), lifts),
            (Field("events", "Share of events", formats.share), events),
        ]

    def result_text(self) -> str:
        card, case = self.report.card, self.report.example.table
        [answer], [chances] = (
            card.predict_table(case, False).tolist(),
            card.row_probabilities(case, False),
        )
        shown = card.target.classes
        if not card.by_class and self.report.event in shown:
            shown = (self.report.event,)
        parts = [f"{formats.risk(chances[card.target.classes.index(c)])} for “{c}”" for c in shown]
        return f"That is a chance of {', '.join(parts)}. The answer is “{answer}”."

    def bin_details(self, found: BinIntervals) -> list[Column]:
        card, two = self.report.card, formats.TWO
        sign = 1 if card.scored_label == self.report.event else -1
        odds = [1.0 if each is None else each.scaled(sign).exp() for each in found.effects]
        events = [rate and rate.part for rate in _shown(self.report.training.event_rates)]
        columns: list[Column] = [
            (Field("odds_ratio", "Odds ratio", two), odds),
            (Field("events", "Events", formats.count), events),
        ]
        if card.counts and card.positive == self.report.event:
            figures, further = bin_figures(card), [None] * len(card.interactions)
            firsts = {span.start for span in card.spans}
            values = [value if line in firsts else None for line, value in enumerate(figures["iv"])]
            columns.append((Field("woe", "WoE", two), [*figures["woe"], *further]))
            columns.append((Field("iv", "IV", formats.THREE), [*values, *further]))
        return columns


def _shown(rates: Sequence[Share]) -> list[Share | None]:
    """The rate of very few rows would give their classes away."""
    return [each if each.cases >= FEWEST_ROWS else None for each in rates]
