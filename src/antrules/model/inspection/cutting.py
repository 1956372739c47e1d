"""A scorecard of classes as a ranking of rows, and the cut through it that meets its floors."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from antrules.errors import AntrulesError
from antrules.frames.table import Table
from antrules.model.inspection.passes import Part, Passes
from antrules.model.inspection.shifts import wilson_interval

_MARGINS = (1.0, 0.0)  # standard errors by which a cut should meet the floors, or else must


class ScorecardRanking:
    """Rows rank by their total; with several classes, by its lead over the next best."""

    def __init__(self, card: Any, positive: int) -> None:
        self._card, self._positive = card, positive
        self._for_class = card.scale.label == card.target.classes[positive]

    def scores(self, table: Table) -> np.ndarray:
        totals = self._card.totals(table, warn=False)
        if totals.ndim == 1:
            return totals if self._for_class else -totals
        others = np.delete(totals + (self._card.favours or 0), self._positive, axis=1)
        return totals[:, self._positive] - others.max(axis=1)

    def cut_at(self, score: float) -> Any:
        """The card that predicts the class for rows of this score or more."""
        card, n_classes = self._card, len(self._card.target.classes)
        beyond = (0.5 if card.is_whole else 1e-9) - score  # so that no tie decides
        if n_classes == 2:
            return replace(card, cutoff=score if self._for_class else beyond, counts=None)
        favours = list(card.favours or [0] * n_classes)
        favours[self._positive] = beyond
        return replace(card, favours=tuple(favours), counts=None)


def cut_for_floors(card: Any, passes: Passes) -> Any:
    """The card, cut where the floors on its goal line hold on these rows.

    A floor on recall alone asks for the best precision, and other limits for the best recall.
    """
    goal = card.goal
    if not (goal.min_precision or goal.min_recall or goal.max_share):
        return card
    positive = card.target.classes.index(card.positive)
    ranking = ScorecardRanking(card, positive)
    scores, events, rows = _merged(*np.hstack(passes.map(partial(_ranked, card, positive))))
    found, flagged = (np.cumsum(each[::-1])[::-1].tolist() for each in (events, rows))
    for z in _MARGINS:
        met = [
            at
            for at in range(len(scores))
            if found[at]
            and wilson_interval(found[at], found[0], z)[0] >= (goal.min_recall or 0)
            and wilson_interval(found[at], flagged[at], z)[0] >= (goal.min_precision or 0)
            and wilson_interval(flagged[at], flagged[0], z)[1] <= (goal.max_share or 1)
        ]
        if met:
            wants_recall = goal.min_precision or goal.max_share
            best = met[0] if wants_recall else max(met, key=lambda at: found[at] / flagged[at])
            return ranking.cut_at(float(scores[best]))
    raise AntrulesError(
        "With points for these rows, no cut-off meets the floors on the goal line. Loosen or "
        "remove them there, or fit a new scorecard."
    )


def _ranked(card: Any, positive: int, part: Part) -> np.ndarray:
    scores = ScorecardRanking(card, positive).scores(part.table)
    weights = np.ones(len(scores)) if part.weights is None else part.weights
    return _merged(scores, weights * (part.outcomes(card)[1] == positive), weights)


def _merged(scores: np.ndarray, events: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Each distinct score in rising order, with its events and its rows."""
    distinct, places = np.unique(scores, return_inverse=True)
    return np.array([distinct, np.bincount(places, events), np.bincount(places, rows)])
