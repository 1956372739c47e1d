"""What a report's page says differently for each kind of target."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Generic

from antrules.frames.columns import Label
from antrules.model.decision_list import DecisionList
from antrules.report import formats
from antrules.report.assessment import A, Assessment
from antrules.report.bin_intervals import BinIntervals
from antrules.report.document import Finding, Headline, Section
from antrules.report.performance import P
from antrules.report.tables import Column, PageTable
from antrules.stats.metrics import METRICS

Told = tuple[list[PageTable], list[Finding]]


@dataclass(frozen=True)
class Presenter(ABC, Generic[P, A]):
    """It reads no row. Its templates and styles lie in the folder that is named for its kind."""

    report: Assessment[P, A]

    headings: ClassVar[dict[str, str]] = {}  # plainer names of measures, for the first screen
    peer_measures: ClassVar[tuple[str, ...]] = ()  # besides the one that peers are compared by
    total_reading: ClassVar[str] = "The result is the prediction"

    def subject(self) -> str:
        """For the page's heading."""
        return self.report.rules.target.name

    def meaning(self) -> str:
        """What a reader must know of the model's answer before reading any figure."""
        return ""

    def headlines(self) -> list[Headline]:
        """Besides the leading measures."""
        return []

    def yardstick(self, measure: str) -> str:
        """What a leading figure is to be read against, if anything."""
        if METRICS[measure].of_event or measure not in self.report.baseline:
            return ""
        figure = formats.of_measure(measure)(self.report.baseline[measure])
        return f"always {self.baseline_text(measure)}: {figure}"

    @abstractmethod
    def baseline_text(self, measure: str) -> str:
        """The one answer for all rows that is best by this measure."""

    def outcome_text(self, outcome: Label) -> str:
        """Of a single row."""
        return str(outcome)

    def totals_text(self, found: P) -> str:
        """What the record says after the number of these rows."""
        return ""

    def validated_words(self, name: str) -> tuple[str, formats.Format]:
        """The heading and the format of a figure that is corrected for optimism."""
        return formats.measure_heading(name), formats.of_measure(name)

    @abstractmethod
    def sections(self) -> list[Section]:
        """Those that say how well the model does."""

    def later_sections(self) -> list[Section]:
        """Those that follow the subgroups."""
        return []

    @abstractmethod
    def subgroups(self, name: str, by: str, groups: Mapping[str, P]) -> Told: ...

    @abstractmethod
    def answers(self, rules: DecisionList) -> list[Column]:
        """What each rule of a list gives."""

    @abstractmethod
    def outcome(self, found: P, of: str, detailed: bool) -> Column:
        """How each line's rows turn out, such as their event rate."""

    @abstractmethod
    def outcome_details(self) -> list[Column]:
        """More of that, for each rule of a list."""

    def bin_details(self, found: BinIntervals) -> list[Column]:
        """For each line of a card, beside its interval."""
        return []

    def readout_tables(self) -> list[PageTable]:
        """What a reader needs, besides the lines, to get all that the model predicts."""
        return []

    @abstractmethod
    def result_text(self) -> str:
        """What the worked example comes to."""
