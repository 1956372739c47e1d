"""A confidence interval for each line of a scorecard, from a plain regression on its bins."""

from collections.abc import Callable
from dataclasses import astuple, dataclass

import numpy as np

from antrules.frames.cases import Cases
from antrules.model.additive import AdditiveModel
from antrules.model.characteristics import Role
from antrules.report.sampling import at_most
from antrules.stats.estimates import UNKNOWN, Estimate
from antrules.stats.regression import Regression

MOST_ROWS = 100_000
FEWEST_ROWS = 10  # for a line to get an estimate, which would otherwise tell of single rows


Regress = Callable[[np.ndarray, Cases], Regression]  # on a design that has no intercept


def with_intercept(design: np.ndarray) -> np.ndarray:
    """It comes last, so that the lines keep their places."""
    return np.column_stack([design, np.ones(len(design))])


@dataclass(frozen=True)
class BinIntervals:
    n_rows: int
    effects: list[Estimate | None]  # as scores, against the column's reference, which has None
    points: list[Estimate | None]  # on the card's own scale


def bin_intervals(card: AdditiveModel, cases: Cases, regress: Regress) -> BinIntervals:
    """Each column's largest bin is its reference, and keeps its printed points."""
    rows = at_most(MOST_ROWS, len(cases.y))
    cases, link = cases.take(rows), card.link
    design, weights = _design(card, cases), cases.row_weights()
    sizes = weights @ design
    anchors, is_free = np.zeros(len(card)), np.ones(len(card), bool)
    for span in card.spans:
        reference = span.start + int(sizes[span].argmax())
        anchors[span], is_free[reference] = link.to_score(card.bins[reference][1].points), False
    fit = regress(design[:, is_free], cases)
    effects: list[Estimate | None] = [None] * len(card)
    n_cases = (np.ones(len(rows)) if cases.is_sample else weights) @ (design != 0)
    for place, line in enumerate(np.flatnonzero(is_free)):
        effects[line] = fit.estimate(place) if n_cases[line] >= FEWEST_ROWS else UNKNOWN
    points_per_score = card.scale.double / np.log(2) if card.scale else 1

    def printed(effect: Estimate, anchor: float) -> Estimate:
        scores = effect.scaled(points_per_score, anchor)
        with np.errstate(over="ignore"):
            return Estimate(*link.from_score(np.array(astuple(scores))).tolist())

    points = [e and printed(e, anchor) for e, anchor in zip(effects, anchors, strict=True)]
    return BinIntervals(len(rows), effects, points)


def _design(card: AdditiveModel, cases: Cases) -> np.ndarray:
    """How many times each row gets each line's printed points."""
    design = np.empty((len(cases.y), len(card)))
    for rows, block in card.matcher.blocks(cases.table, warn=False):
        for line, times in enumerate(card.activations(block)):
            design[rows, line] = times
    for span in card.spans:  # a knot's rule holds the rise to it, but its printed points the height
        knots = [k for k in range(span.start, span.stop) if card.bins[k][1].role == Role.KNOT]
        design[:, knots[:-1]] -= design[:, knots[1:]]
    return design
