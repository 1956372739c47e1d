"""Working out one model's figures from rows: overall, line by line and by subgroup."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Generic

import numpy as np

from antrules.errors import AntrulesError
from antrules.frames.cases import Cases
from antrules.model.goal import Goal
from antrules.model.inspection.challenging import estimate_of
from antrules.model.inspection.judges import predictions_of
from antrules.model.kinds.measures import Predictions
from antrules.model.public import PublicModel
from antrules.model.scorecard import Scorecard
from antrules.report.assessment import A
from antrules.report.bin_intervals import BinIntervals, Regress, bin_intervals
from antrules.report.peers import Peers
from antrules.report.performance import Decisions, P
from antrules.stats.estimates import Estimate
from antrules.stats.metrics import METRICS


@dataclass(frozen=True)
class Assessor(ABC, Generic[P, A]):
    """Each kind of target has one, with its own `Performance` and its own analysis."""

    rules: PublicModel  # as it was given
    model: PublicModel  # as it is stated: see `Assessment`
    goal: Goal
    event: int | None

    peers: ClassVar[type[Peers]]

    @staticmethod
    def needs_counting(rules: PublicModel) -> bool:
        """Whether an edited model lacks something that its page states."""
        return False

    def leading(self, key_measures: list[str]) -> list[str]:
        """The measures of the first screen."""
        return key_measures

    @abstractmethod
    def overall(self, decisions: Decisions) -> P:
        """Without the figures of any line."""

    @abstractmethod
    def line_outcomes(self, decisions: Decisions, masks: Iterable[np.ndarray]) -> Iterable[Any]:
        """How the rows of each line turned out."""

    @abstractmethod
    def analysis(self, training: Decisions, lead: Decisions) -> A:
        """Whatever else the kind's sections need from the rows, which a report does not keep."""

    @abstractmethod
    def regression(self, card: Scorecard, cases: Cases) -> Regress | None:
        """What gives each line's points an interval, if anything does."""

    def interval(self, name: str, decisions: Decisions, found: P) -> Estimate:
        """Of one measure. This is the delta method's."""
        estimate = estimate_of(name, decisions.said, decisions.cases, self.goal, self.event)
        if not METRICS[name].is_share:
            return estimate
        value = found.figures[name]
        if value in (0, 1):  # no spread to go by, so count the rows as trials
            everyone = np.ones(found.n_rows, bool)
            return Estimate(value, *decisions.share(everyone & bool(value), everyone).interval)
        return Estimate(value, max(estimate.low, 0), min(estimate.high, 1))

    def validated(self, names: Sequence[str], said: Predictions, cases: Cases) -> dict[str, float]:
        """The figures that are corrected for optimism."""
        figures = self.figures(Decisions(said, cases))
        return {name: figures[name] for name in names if name in figures}

    def mistakes(self, decisions: Decisions) -> np.ndarray:
        """The rows that a model gets wrong, in the order in which they are shown."""
        raise AntrulesError(
            f"No single row is a mistake for a model that predicts {self.model.kind.subject}, so "
            "there are none to show."
        )

    def decisions(self, cases: Cases) -> Decisions:
        return Decisions(predictions_of(self.model, cases.table, cases.target), cases)

    def figures(self, decisions: Decisions) -> dict[str, float]:
        return decisions.figures(self.goal, self.event)

    def by_line(self, decisions: Decisions) -> P:
        if isinstance(self.model, Scorecard):
            masks = [*self.model.matches(decisions.cases.table).T]
        else:
            masks = [decisions.said.answer == rule for rule in range(len(self.model) + 1)]
        return self._with_lines(self.overall(decisions), decisions, masks)

    def alone(self, decisions: Decisions, found: P) -> P | None:
        """For a list: over all the rows that meet each rule, whichever rule decides them."""
        if isinstance(self.model, Scorecard):
            return None
        matcher, table = self.model.matcher, decisions.cases.table
        matched = np.ones((len(self.model) + 1, table.n_rows), bool)
        for rows, block in matcher.blocks(table):
            for index in range(len(self.model)):
                matched[index, rows] = block.matches(matcher.tests[index])
        return self._with_lines(found, decisions, [*matched])

    def by_group(self, decisions: Decisions, groups: Mapping[str, np.ndarray]) -> dict[str, P]:
        weights = decisions.cases.row_weights()
        return {
            name: self.overall(decisions.take(rows))
            for name, rows in groups.items()
            if weights @ rows
        }

    def intervals(self, decisions: Decisions, found: P) -> dict[str, Estimate]:
        """Of the measures that have one."""
        estimates = {name: self.interval(name, decisions, found) for name in found.figures}
        return {name: e for name, e in estimates.items() if np.isfinite(e.value + e.low)}

    def bin_intervals(self, cases: Cases) -> BinIntervals | None:
        card = self.model
        if not (isinstance(card, Scorecard) and len(card)):
            return None
        regress = self.regression(card, cases)
        return None if regress is None else bin_intervals(card, cases, regress)

    def _with_lines(self, found: P, decisions: Decisions, masks: Sequence[np.ndarray]) -> P:
        everyone = np.ones(found.n_rows, bool)
        coverage = tuple(decisions.share(rows, everyone) for rows in masks)
        outcomes = tuple(self.line_outcomes(decisions, masks))
        return replace(found, coverage=coverage, line_outcomes=outcomes)
