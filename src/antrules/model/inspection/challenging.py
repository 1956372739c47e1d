"""A champion against a challenger on the same rows: by how much, how surely, and for whom.

Intervals come from each row's influence, which is how a measure moves with that row's weight.
For ROC-AUC that gives DeLong's variance, and for a mean that of the paired t-test.
"""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from antrules.frames.cases import Cases
from antrules.model.goal import Goal
from antrules.model.kinds import kind_of
from antrules.model.kinds.measures import Predictions, RowParts
from antrules.stats.estimates import Estimate, bessel_factor
from antrules.stats.metrics import METRICS, Scores
from antrules.stats.ranking import RankingCurve, share_of

Influence = tuple[float, np.ndarray]  # a measure, and how it moves with each row's weight
_STEP = 1e-6  # of a sum, for a formula's numerical derivative


@dataclass(frozen=True)
class Paired:
    measure: str
    champion: float
    challenger: float
    difference: Estimate  # the challenger's figure less the champion's

    @property
    def winner(self) -> str | None:
        """Either "champion" or "challenger", or None if chance explains the difference."""
        if not self.difference.excludes(0):
            return None
        gain = METRICS[self.measure].sign * self.difference.value
        return "challenger" if gain > 0 else "champion"


def paired(
    measure: str,
    champion: Predictions,
    challenger: Predictions,
    cases: Cases,
    goal: Goal,
    event: int | None = None,
) -> Paired:
    """Both predictions are in terms of the target of `cases`."""
    first, second = (
        influence_of(measure, said, cases, goal, event) for said in (champion, challenger)
    )
    return paired_of(measure, first, second, cases)


def paired_of(measure: str, champion: Influence, challenger: Influence, cases: Cases) -> Paired:
    (first, of_first), (second, of_second) = champion, challenger
    error = _standard_error(of_second - of_first, cases)
    return Paired(measure, first, second, Estimate.normal(second - first, error))


def estimate_of(
    measure: str, said: Predictions, cases: Cases, goal: Goal, event: int | None = None
) -> Estimate:
    """One model's figure, with an interval that is symmetric around it."""
    value, influence = influence_of(measure, said, cases, goal, event)
    return Estimate.normal(value, _standard_error(influence, cases))


class Swap(NamedTuple):
    """The (weighted) rows that two models decide in one way."""

    champion_flags: bool
    challenger_flags: bool
    rows: float
    events: float
    squares: float  # of the rows' sampling weights


def swap_set(champion: np.ndarray, challenger: np.ndarray, cases: Cases, event: int) -> list[Swap]:
    """Flagged by neither, by one or the other, and by both. Each gives a mask, or `top_rows`."""
    weights = cases.row_weights()
    parts = np.array([weights, weights * (cases.y == event), cases.row_squares()])
    swaps = []
    for second, first in product((False, True), repeat=2):
        inside = (champion if first else 1 - champion) * (challenger if second else 1 - challenger)
        swaps.append(Swap(first, second, *(parts @ inside).tolist()))
    return swaps


def top_rows(scores: np.ndarray, cases: Cases, share: float) -> np.ndarray:
    """How far each row is among this share of the highest scores. Ties at the edge are in part."""
    _, step = np.unique(-scores, return_inverse=True)
    rows = np.bincount(step, cases.row_weights())
    left = share * rows.sum() - (np.cumsum(rows) - rows)
    return share_of(left, rows).clip(0, 1)[step]


def _standard_error(influence: np.ndarray, cases: Cases) -> float:
    return float(np.sqrt(cases.row_squares() @ influence**2))


def influence_of(
    measure: str, said: Predictions, cases: Cases, goal: Goal, event: int | None
) -> Influence:
    if measure == "roc_auc":
        events = np.unique(cases.y).tolist() if event is None else [event]
        values, influences = zip(*(_auc_influence(said, cases, k) for k in events), strict=True)
        return float(np.mean(values)), np.mean(influences, axis=0)
    weights, known = cases.row_weights(), kind_of(cases.target).measures.parts(said, cases, goal)
    if not known.keys() >= {*METRICS[measure].sums}:
        return np.nan, np.full(len(weights), np.nan)
    parts = {name: known[name] for name in METRICS[measure].sums}
    sums = {name: part.total(weights) for name, part in parts.items()}

    def value(**changed: np.ndarray) -> float:
        return Scores.from_sums(sums | changed, [measure]).summary(event)[measure]

    def through(name: str, part: RowParts) -> np.ndarray:
        total = sums[name]
        step = _STEP * (np.abs(total).max() or 1)
        nudges = step * np.eye(total.size).reshape(total.size, *total.shape)
        with np.errstate(invalid="ignore"):  # at no error at all, a root has no slope
            slopes = [value(**{name: total + by}) - value(**{name: total - by}) for by in nudges]
        return part.values * np.array(slopes)[part.index] / (2 * step)

    influence = sum(through(name, part) for name, part in parts.items())
    return value(), np.asarray(influence) * bessel_factor(
        weights.sum() ** 2 / cases.row_squares().sum()
    )


def _auc_influence(said: Predictions, cases: Cases, event: int) -> Influence:
    is_event = cases.y == event
    if said.confidence is None:
        return np.nan, np.full(len(is_event), np.nan)
    scores = said.confidence[said.answer, event]
    curve = RankingCurve.of_rows(scores, is_event, cases.row_weights(), cases.row_squares())
    if not curve.has_both:
        return np.nan, np.full(len(is_event), np.nan)
    step = np.searchsorted(-curve.scores, -scores)
    of_event, of_other = curve.auc_influences
    return curve.roc_auc, np.where(is_event, of_event[step], of_other[step])
