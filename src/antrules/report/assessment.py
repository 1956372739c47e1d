"""All the figures of a report, before any of them is drawn."""

import datetime
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from antrules.experiments.held_out import Origin
from antrules.frames.columns import Label
from antrules.model.inspection.challenges import Challenge
from antrules.model.public import PublicModel
from antrules.model.scorecard import Scorecard
from antrules.report import facts
from antrules.report.bin_intervals import BinIntervals
from antrules.report.example import Example
from antrules.report.peers import Peer
from antrules.report.performance import P, Side
from antrules.report.sources import Source
from antrules.report.stakes import Stakes
from antrules.report.studies import Studies
from antrules.stats.estimates import Estimate

A = TypeVar("A")  # a kind of target's own analysis


@dataclass(frozen=True, repr=False)
class Assessment(Generic[P, A]):
    """`Report` says what each field holds."""

    rules: PublicModel
    stated: PublicModel  # the same, as a table if it is a scorecard, and counted if it must be
    training: P
    test: P | None
    alone: P | None  # of a list's rules, each as if it came first
    intervals: dict[str, Estimate]  # of the test rows' figures
    is_held_out: bool
    origin: Origin
    split_by: str  # "chance", "copies", "groups", "times" or "table"
    n_copies: int
    n_suspects: int
    n_alike: int
    event: Label | None
    served: str
    measures: list[str]
    limits: dict[str, float]
    stakes: Stakes | None
    baseline: dict[str, float]
    baseline_answers: dict[str, Label]
    peers: tuple[Peer, ...]
    challenge: Challenge | None
    cautions: tuple[str, ...]
    problems: tuple[str, ...]
    groupings: dict[str, dict[str, P]]  # of the test rows, if there are any
    mistakes: list[facts.Mistake]  # likewise
    studies: Studies
    analysis: A
    bin_intervals: BinIntervals | None
    example: Example
    is_weighted: bool
    columns: list[facts.ColumnFacts]
    test_columns: list[facts.ColumnFacts]
    unused_columns: list[str]
    learner: str
    learner_made_rules: bool  # if not, it serves only the studies
    settings: dict[str, tuple[str, bool]]
    sources: dict[str, Source]
    title: str | None = None
    training_name: str | None = None
    test_name: str | None = None
    date: datetime.date = field(default_factory=datetime.date.today)

    @property
    def card(self) -> Scorecard:
        assert isinstance(self.stated, Scorecard)
        return self.stated

    @property
    def sides(self) -> list[Side[P]]:
        """Test rows first. Only those that the model can be shown not to have seen are held out."""
        name = "Rows given" if self.origin == Origin.UNKNOWN else "Training rows"
        test_name = "Held-out rows" if self.is_held_out else "Test rows"
        tested = [Side("test", test_name, self.test)] if self.test else []
        return [*tested, Side("training", name, self.training)]

    @property
    def lead(self) -> Side[P]:
        return self.sides[0]
