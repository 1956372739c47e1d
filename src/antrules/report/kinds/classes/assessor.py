"""The figures of a model of classes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

from antrules.frames.cases import Cases
from antrules.frames.columns import Label
from antrules.model.kinds.measures import Predictions
from antrules.model.public import PublicModel
from antrules.model.scorecard import Scorecard
from antrules.report.assessment import Assessment
from antrules.report.assessor import Assessor
from antrules.report.bin_intervals import Regress, with_intercept
from antrules.report.kinds.classes.confusion import Confusion
from antrules.report.kinds.classes.ranking import Ranking
from antrules.report.kinds.classes.reason_uses import ReasonUse, reason_uses
from antrules.report.peers import Peer, Peers
from antrules.report.performance import Decisions, Performance
from antrules.report.shares import Share
from antrules.stats.estimates import Estimate
from antrules.stats.regression import Logistic, Regression

_FEWEST_TO_STOP_EARLY = 20  # rows of each class, as some of them are set aside for that
_SHARES_OF_EVENT = ("recall", "precision", "flagged")


class LineRates(NamedTuple):
    precision: Share  # of the class that the line speaks for
    event: Share | None


@dataclass(frozen=True)
class ClassPerformance(Performance[Confusion, LineRates]):
    ranking: Ranking | None = field(kw_only=True)  # if there is an event

    @property
    def confusion(self) -> Confusion:
        return self.outcome

    @property
    def precision(self) -> tuple[Share, ...]:
        return tuple(each.precision for each in self.line_outcomes)

    @property
    def event_rates(self) -> tuple[Share, ...]:
        return tuple(each.event for each in self.line_outcomes if each.event)

    def chosen_step(self, event: Label | None) -> int | None:
        """The step of the ranking at which the model's own answers cut it, if they do."""
        flagged, found = self.confusion.flagged(event), self.confusion.recall(event)
        return self.ranking.step_of(flagged.part, found.part) if self.ranking else None


@dataclass(frozen=True)
class RankedPeer(Peer):
    ranking: Ranking | None


ClassAssessment = Assessment[ClassPerformance, list[ReasonUse]]


class ClassPeers(Peers):
    linear_name = "Logistic regression"

    @property
    def measure(self) -> str:
        return "accuracy" if self.event is None else "roc_auc"

    def models(self, boosting: dict[str, Any]) -> tuple[BaseEstimator, BaseEstimator]:
        if np.unique(self.training.y, return_counts=True)[1].min() < _FEWEST_TO_STOP_EARLY:
            boosting = boosting | {"early_stopping": False}
        return LogisticRegression(max_iter=300), HistGradientBoostingClassifier(**boosting)

    def predictions(self, model: BaseEstimator, X: Any) -> Predictions:
        """In one pass over the rows, as boosted trees are slow to predict."""
        confidence = np.zeros((X.shape[0], self.training.n_classes))
        confidence[:, model.classes_] = model.predict_proba(X)
        return Predictions(np.arange(len(confidence)), confidence.argmax(axis=1), confidence)

    def judged(self, name: str, size: str, theirs: Decisions, ours: Decisions) -> RankedPeer:
        ranking = None if self.event is None else Ranking.of_event(theirs, self.event)
        return RankedPeer(**vars(super().judged(name, size, theirs, ours)), ranking=ranking)


class ClassAssessor(Assessor[ClassPerformance, list[ReasonUse]]):
    peers = ClassPeers

    @staticmethod
    def needs_counting(rules: PublicModel) -> bool:
        return rules.form == "list" and rules.counts is None

    def overall(self, decisions: Decisions) -> ClassPerformance:
        n_rows, figures = len(decisions.cases.y), self.figures(decisions)
        ranking = None if self.event is None else Ranking.of_event(decisions, self.event)
        return ClassPerformance(n_rows, figures, Confusion.of(decisions), ranking=ranking)

    def line_outcomes(
        self, decisions: Decisions, masks: Iterable[np.ndarray]
    ) -> Iterator[LineRates]:
        y, classes = decisions.cases.y, decisions.cases.target.classes
        for rows, label in zip(masks, self.model.group_labels, strict=False):
            event = None if self.event is None else decisions.share(y == self.event, rows)
            yield LineRates(decisions.share(y == classes.index(label), rows), event)

    def analysis(self, training: Decisions, lead: Decisions) -> list[ReasonUse]:
        return reason_uses(self.rules, lead, self.event)

    def regression(self, card: Scorecard, cases: Cases) -> Regress | None:
        def regress(design: np.ndarray, rows: Cases) -> Regression:
            y, weights = 1.0 * (rows.y == card.scored_class), rows.row_weights()
            design = with_intercept(design)
            return Regression.fitted(Logistic(), design, y, weights, rows.row_squares())

        return None if card.by_class else regress

    def interval(self, name: str, decisions: Decisions, found: ClassPerformance) -> Estimate:
        if name == "roc_auc" and found.ranking and found.ranking.has_both:
            return found.ranking.auc
        if name == "balanced_accuracy":
            return found.confusion.balanced_accuracy
        if name == "accuracy":
            share = found.confusion.accuracy
        elif name in _SHARES_OF_EVENT and self.event is not None:
            share = found.confusion.share(name, found.confusion.classes[self.event])
        else:
            return super().interval(name, decisions, found)
        return Estimate(found.figures[name], *share.interval)

    def validated(self, names: Sequence[str], said: Predictions, cases: Cases) -> dict[str, float]:
        figures = super().validated(names, said, cases)
        if self.event is None:
            return figures
        found = Ranking.of_event(Decisions(said, cases), self.event).agreement
        return figures | {n: getattr(found, n).value for n in ("brier", "slope", "intercept")}

    def mistakes(self, decisions: Decisions) -> np.ndarray:
        return np.flatnonzero(decisions.cases.y != decisions.predicted)
