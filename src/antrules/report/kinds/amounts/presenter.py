"""What the page says of a model of amounts."""

from collections.abc import Mapping
from typing import ClassVar

from antrules.frames.columns import Label
from antrules.model.decision_list import DecisionList
from antrules.model.text.labels import labelled_words
from antrules.report import formats
from antrules.report.document import Section
from antrules.report.kinds.amounts.assessor import AmountPerformance
from antrules.report.kinds.amounts.errors import amount_format, errors_section
from antrules.report.kinds.amounts.residuals import Band, Residuals
from antrules.report.links import LINK_WORDS
from antrules.report.presenter import Presenter, Told
from antrules.report.subgroups import FEWEST_ROWS
from antrules.report.tables import Cell, Column, Field, PageTable

_BASELINES = {"pinball_loss": "the quantile", "below": "the quantile", "mae": "the median"}


class AmountPresenter(Presenter[AmountPerformance, list[Band]]):
    headings: ClassVar = {"mae": "Typical error"}
    peer_measures = ("mae", "r2", "rmse")

    def baseline_text(self, measure: str) -> str:
        """A median is some row's own amount, so it goes by its name."""
        return _BASELINES.get(measure, "the mean")

    def outcome_text(self, outcome: Label) -> str:
        return formats.number(float(outcome))

    def sections(self) -> list[Section]:
        return [errors_section(self)]

    def answers(self, rules: DecisionList) -> list[Column]:
        return [(Field("prediction", "Prediction", formats.exact), [*map(float, rules.labels)])]

    def outcome(self, found: AmountPerformance, of: str, detailed: bool) -> Column:
        """The mean of very few rows would give their amounts away."""
        means = [
            each.actual if each.n_rows >= FEWEST_ROWS else None for each in found.line_outcomes
        ]
        return Field(
            *formats.qualified("mean", "Mean actual", of), amount_format(self.report)
        ), means

    def outcome_details(self) -> list[Column]:
        biases = [
            None if each.n_rows < FEWEST_ROWS else each.bias if self.report.test else each.mean
            for each in self.report.lead.performance.line_outcomes
        ]
        return [
            (
                Field("residual", "Actual less predicted", amount_format(self.report, signed=True)),
                biases,
            )
        ]

    def readout_tables(self) -> list[PageTable]:
        """From a prediction to its interval."""
        model = self.report.rules
        if (interval := model.interval) is None:
            return []
        verb, text = LINK_WORDS[model.link].verb.lower(), formats.exact
        bands: list[Column] = [
            (Field("prediction_from", "Prediction from", text), [None, *interval.edges]),
            (Field("prediction_to", "To under", text), [*interval.edges, None]),
            (Field("low", f"For the low end, {verb}", text), interval.lows),
            (Field("high", f"For the high end, {verb}", text), interval.highs),
        ]
        caption = f"The interval that holds about {interval.level:.0%} of the actual amounts"
        note = "" if interval.least is None else f"No end is below {text(interval.least)}."
        widenings: list[list[Cell]] = [
            [labelled_words(each.condition, model.columns_by_name), each.factor]
            for each in interval.widenings
        ]
        fields = [
            Field("condition", "If"),
            Field("factor", "Multiply each end's distance from the prediction by", text),
        ]
        wider = PageTable(
            "widenings", "Where the interval is wider", fields, widenings, style="narrow dense"
        )
        bands = bands if interval.edges else bands[2:]
        table = PageTable.of("interval", caption, bands, note=note, style="narrow dense")
        return [table, wider] if widenings else [table]

    def result_text(self) -> str:
        card, case = self.report.card, self.report.example.table
        [amount] = card.predict_table(case, False).tolist()
        text = f"The prediction is {formats.worked(amount)}."
        if card.interval:
            low, high = map(formats.worked, card.predict_interval(case)[0])
            text += f" About {card.interval.level:.0%} of such cases fall between {low} and {high}."
        return text

    def subgroups(self, name: str, by: str, groups: Mapping[str, AmountPerformance]) -> Told:
        amount = amount_format(self.report)
        fields = [
            Field("group", by),
            Field("rows", "Rows", formats.count),
            Field("actual", "Mean actual", amount),
            Field("predicted", "Mean predicted", amount),
            Field("residual", "Actual less predicted", amount_format(self.report, signed=True)),
            Field("mae", "Typical error", amount),
        ]

        def figures(found: Residuals) -> list[Cell]:
            if found.n_rows < FEWEST_ROWS:
                return [found.rows, *[None] * 4]
            bias = found.bias if self.report.test else found.mean
            return [found.rows, found.actual, found.predicted, bias, found.mae]

        rows = [[group, *figures(each.residuals)] for group, each in groups.items()]
        return [PageTable(name, f"Errors, by {by}", fields, rows, style="stacked")], []
