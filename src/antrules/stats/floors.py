"""Where to cut a ranking, so that limits on recall, precision and share hold on new rows.

A model's figures on its training rows are too good, and models fitted to folds of those rows show
by how much. A margin then allows for the rows being only a sample.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from antrules.stats.ranking import MARGIN, RankingCurve, margin, share_of

FREEDOM = 3  # fitted parameters that a condition is worth: its column, threshold and effect
# Standard errors. Precision need not fall steadily, so of many cuts the luckiest is taken.
PRECISION_MARGIN = 1.83
# For the folds' held-out precision, which binds where a model was luckier than theirs.
HELD_OUT_MARGIN = 0.5

Fold = tuple[RankingCurve, RankingCurve]  # one model's, with the same steps: training, held out


@dataclass(frozen=True)
class Cut:
    """Flags the rows of this score or more. Its figures are those to be trusted on new rows."""

    score: float
    recall: float
    precision: float
    share: float
    slack: float  # by how much the tightest limit is met; negative if it is not
    merit: float  # what the limits leave to be maximised
    marginal_odds: float  # of the event, in the step that an ideal cut would divide

    def __str__(self) -> str:
        return (
            f"precision {self.precision:.3f} and recall {self.recall:.3f}, and flags "
            f"{self.share:.1%} of the rows"
        )


@dataclass(frozen=True)
class Floors:
    """A floor on recall alone asks for the best precision, and other limits for the best recall."""

    min_precision: float | None
    min_recall: float | None
    max_share: float | None

    def __bool__(self) -> bool:
        return any((self.min_precision, self.min_recall, self.max_share))

    def cut(self, curve: RankingCurve, folds: Sequence[Fold]) -> Cut:
        """The best that meets the limits, or else the nearest. None flags a score of -inf."""
        recall, precision, share = _assured(curve, folds, self.min_precision)
        unlimited = np.ones(len(recall))
        slacks = [
            recall - self.min_recall if self.min_recall else unlimited,
            precision - self.min_precision if self.min_precision else unlimited,
            self.max_share - share if self.max_share else unlimited,
        ]
        can_cut = curve.scores > -np.inf
        slack = np.where(can_cut & (curve.found > 0), np.min(slacks, axis=0).round(12), -np.inf)
        wants_recall, is_met = bool(self.min_precision or self.max_share), slack.max() >= 0
        merit = curve.recall if wants_recall else curve.precision
        at = int((np.where(slack >= 0, merit, -1) if is_met else slack).argmax())
        odds = _odds_at(curve, min(at + (is_met and wants_recall), can_cut.sum() - 1))
        score = float(curve.scores[at])
        return Cut(score, recall[at], precision[at], share[at], slack[at], merit[at], odds)


def _assured(
    curve: RankingCurve, folds: Sequence[Fold], min_precision: float | None
) -> tuple[np.ndarray, ...]:
    """At each cut: the least recall and precision, and the largest share, to expect of new rows."""
    recall, precision, share = curve.recall, curve.precision, curve.share
    events, others = np.cumsum(curve.squares, axis=1)  # the flagged rows' squared weights
    held_out = np.full(len(recall), np.inf)
    if folds:
        recalls, precisions = _pooled(_depths(curve), folds)
        recall = np.clip(recall - np.maximum(recalls[0] - recalls[1], 0), 0, 1)
        precision = precision - np.maximum(precisions[0] - precisions[1], 0)
        held_out = precisions[1]
    # The few rows at the top can all be right by luck, and would then seem to need no margin.
    rate = precision.clip(0) if min_precision is None else np.full(len(precision), min_precision)
    error = _precision_error(curve, rate)
    precision = np.minimum(precision - PRECISION_MARGIN * error, held_out - HELD_OUT_MARGIN * error)
    flagged, found, missed = events + others, recall * events[-1], (1 - recall) * events[-1]
    return (
        np.maximum(recall - margin(recall, curve.found[-1], found, missed), 0),
        np.maximum(precision, 0),
        np.minimum(share + margin(share, curve.flagged[-1], flagged, flagged[-1] - flagged), 1),
    )


def _precision_error(curve: RankingCurve, rate: np.ndarray) -> np.ndarray:
    """The standard error, for cuts whose true precision is `rate`."""
    rows = np.array([curve.events, curve.others])
    typical = share_of(curve.squares.sum(axis=1), rows.sum(axis=1))[:, None]
    # What a flagged row of each kind weighs. A typical one is added, as a cut may have none.
    weights = share_of(curve.squares.cumsum(axis=1) + typical**2, rows.cumsum(axis=1) + typical)
    inside, outside = weights * [rate, 1 - rate] * curve.flagged
    return margin(rate, curve.flagged, inside, outside) / MARGIN


def _depths(curve: RankingCurve) -> np.ndarray:
    """How lax each cut is, by which two models' cuts can be matched."""
    return curve.recall + curve.share


def _pooled(depths: np.ndarray, folds: Sequence[Fold]) -> tuple[np.ndarray, np.ndarray]:
    """The folds' recall and precision when cut at these depths: on training rows, and held out."""
    found, flagged = np.zeros((2, 2, len(depths)))
    events = np.zeros((2, 1))
    for fold in folds:
        cuts = fold[0].scores > -np.inf
        known = [0, *_depths(fold[0])[cuts]]
        for side, curve in enumerate(fold):
            found[side] += np.interp(depths, known, [0, *curve.found[cuts]])
            flagged[side] += np.interp(depths, known, [0, *curve.flagged[cuts]])
            events[side] += curve.found[-1]
    return share_of(found, events), share_of(found, flagged)


def _odds_at(curve: RankingCurve, step: int) -> float:
    """Half a typical row of each kind is added, so that the odds are neither 0 nor infinite."""
    rows = np.array([curve.events, curve.others])
    events, others = rows[:, step] + share_of(curve.squares.sum(axis=1), rows.sum(axis=1)) / 2
    return float(share_of(events, others)) or 1.0
