"""From the search's terms to the table that an analyst asked for."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from antrules.constraints.problem import Problem
from antrules.frames.passes import InMemory
from antrules.model.additive import Scale
from antrules.model.base import Model
from antrules.model.characteristics import Characteristic, Role
from antrules.model.inspection.keeping import order_of, pinned_places
from antrules.model.inspection.notes import noted
from antrules.model.inspection.points import with_points_as_fitted
from antrules.model.inspection.scaling import on_scale, settled
from antrules.model.inspection.scoring import Scoring, units_of_points
from antrules.model.scorecard import Scorecard
from antrules.stats.newton import FLAT_PRIOR, TERM_PRIOR, Estimate
from antrules.stats.ranking import RankingCurve
from antrules.stats.rounding import significant

# Times the finest scale on which the widest column is within the cap. On a finer one that column
# is cut short, and the others are told apart better.
_FINENESS = np.geomspace(0.7, 2, 16)
_NEARLY_AS_GOOD = 0.01  # nats for each row of the rarer class
_ROUNDS_WITH_PINS = 3  # a range sets the scale, which changes what pinned points are worth


@dataclass(frozen=True)
class Tabling:
    problem: Problem
    has_start: bool = True  # or else the totals of two classes begin at 0
    finest_double: float | None = None  # if `max_points` is to choose the scale

    def __call__(self, flat: Model) -> Scorecard:
        """With its counts."""
        assert isinstance(flat, Scorecard)
        card, goal = self._as_table(flat), self.problem.goal
        if self._needs_points(card):
            card = self._refitted(card)
        if goal.total_range and pinned_places(card):
            for _ in range(_ROUNDS_WITH_PINS):
                card = self._refitted(self._settled(card))
        if self.finest_double:
            card = self._within_cap(self._settled(card), self.finest_double)
        return noted(self._settled(card))

    def _as_table(self, flat: Scorecard) -> Scorecard:
        card = self._tabled(replace(self.problem.completed(flat), goal=self.problem.goal))
        if not self.problem.constraints.special:
            return card
        return card.with_table([*map(self._codes_as_missing, card.characteristics or ())])

    def _tabled(self, flat: Scorecard) -> Scorecard:
        constraints = self.problem.constraints
        pinned = [flat.rules[place] for place in constraints.pinned_places(flat)]
        terms = (term for term in flat.rules if term.points != flat.link.neutral or term in pinned)
        return replace(flat, rules=tuple(terms), counts=None).as_table(
            special=constraints.special,
            cuts={**constraints.cuts, **constraints.groups},
            keep=pinned,
        )

    def _codes_as_missing(self, column: Characteristic) -> Characteristic:
        """As the search saw them."""
        if column.column not in self.problem.constraints.special:
            return column
        missing = column.bins[column.missing_place].points
        return column.with_points(
            [missing if each.role == Role.VALUES else each.points for each in column.bins]
        )

    def _needs_points(self, card: Scorecard) -> bool:
        """Whether the user's bins have no points of their own yet, or some are over the cap."""
        constraints, cap = self.problem.constraints, card.goal.max_points
        banded = {*constraints.special, *constraints.cuts, *constraints.groups}
        if any(column.column in banded for column in card.characteristics or ()):
            return True
        return bool(cap and not self.finest_double and _most_points(card) > cap)

    def _refitted(self, card: Scorecard) -> Scorecard:
        return with_points_as_fitted(card, self.problem.passes)

    def _settled(self, card: Scorecard) -> Scorecard:
        return settled(card, self.problem.counted, self.problem.min_support, self.has_start)

    def _within_cap(self, card: Scorecard, finest: float) -> Scorecard:
        """On a scale where whole points up to the cap lose least, or nearly, and rank best."""
        problem, old, cap = self.problem, card.odds_scale, card.goal.max_points or 0
        scoring = Scoring(card, card.kind.loss(), units_of_points(old))
        roles = scoring.roles
        rows = InMemory(replace(problem.sample, weights=problem.table_weights()))
        prior = np.where(roles.is_level, FLAT_PRIOR, TERM_PRIOR)
        (sums,) = card.kind.as_fitted(card, rows).map(partial(scoring.sums, across_classes=True))
        estimate = Estimate(scoring.coefficients, sums.hessian + np.diag(prior))
        snug = old.double * cap / max(_most_points(card), 1e-9)
        doubles = {min(finest, significant(snug * times, 2)) for times in _FINENESS}
        trials = []
        for double in sorted(doubles) if snug < finest else [finest]:
            units = units_of_points(Scale(old.label, double))
            numbers = units.numbers(estimate.coefficients, roles).tolist()
            exact = Scoring(card.with_numbers(numbers), scoring.loss, units)
            order = order_of(exact, keeps_shapes=True)
            printed = order.restored(units.printed(estimate, roles, order.bounds))
            trials.append((estimate.loss_of(units.coefficients(printed, roles)), double, printed))
        trials.sort(key=lambda trial: trial[:2])
        is_risk, worst = len(card.target.classes) == 2, trials[0][0]
        worst += _NEARLY_AS_GOOD * min(card.overall) if is_risk else 0
        cards = [
            on_scale(card, Scale(old.label, double), printed.tolist())
            for loss, double, printed in trials
            if loss <= worst
        ]
        # The loss hardly minds that equal points tie rows of unequal risk.
        card = max(cards, key=self._auc) if is_risk else cards[0]
        return self._tabled(card.as_rules())  # bins whose points are now equal become one

    def _auc(self, card: Scorecard) -> float:
        sample, weights = self.problem.sample, self.problem.table_weights()
        totals, is_event = card.totals(sample.table, warn=False), sample.y == card.scored_class
        return RankingCurve.of_rows(totals, is_event, weights, weights).roc_auc


def _most_points(card: Scorecard) -> float:
    return max((abs(term.points) for term in card.rules), default=0)
