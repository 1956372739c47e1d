"""What a tariff and a survival score are fitted to."""

import math
from dataclasses import replace

import numpy as np

from antrules.constraints.problem import Problem
from antrules.frames.columns import Column
from antrules.model.additive import Scale, Term
from antrules.model.inspection.scoring import units_of_points
from antrules.model.scorecard import Scorecard
from antrules.scorecard import tuning
from antrules.scorecard.responses import Response, points_scale
from antrules.scorecard.totals import OneTotal, Totals
from antrules.stats.links import LOG
from antrules.stats.units import LogUnits

# All there is to explain is about the number of events. A cohort has few, so its card follows
# the teacher, which shrinks many small effects instead of choosing among them.
FOR_HAZARDS = tuning.FOR_RISK._replace(
    least_price=0.02,
    part=0.0002,
    interaction=1.25,
    turn=4.0,
    least_real_share=0.0,
    pace=tuning.FOR_RISK.pace._replace(settled=4.0, early_rounds=1),
    plain_loss=0.025,
    final_real_share=0.0,
    priors=tuning.Priors(
        ((0.1, 0.03, 0.015), (0.4, 0.2, 0.08), (3.0, 2.0, 0.4)),
        follows_values=True,
        least_evidence=-1.0,
        shuffles=49,
        pairs=0,  # with so little of the real targets, a grid would blur a sharp interaction
    ),
)
FOR_RATES = FOR_HAZARDS._replace(
    least_price=0.03,
    part=0.00002,
    odd_digit=0.4,
    turn=1.0,
    reversal=3.0,
    objection=50.0,
    spread=0.15,
    least_real_share=0.1,
    trust=0.00002,
    plain_loss=0.035,
    pace=tuning.FOR_RISK.pace,
)
# A few large claims easily suggest a bin or an interaction.
FOR_COSTS = FOR_RATES._replace(spread=0.5, interaction=3.0)


class _AtRiskResponse(Response):
    pricing: tuning.Pricing

    def totals(self, order: np.ndarray, offsets: list[np.ndarray | float]) -> Totals:
        loss = self.problem.at_risk.take(order).loss(self.problem.goal, offsets[0])
        return OneTotal(loss.start(), loss, self.pricing)


class RateResponse(_AtRiskResponse):
    link = LOG

    def __init__(self, problem: Problem, linear: bool) -> None:
        super().__init__(problem)
        self.linear, usual = linear, problem.at_risk.usual
        self.pricing = FOR_RATES if problem.goal.objective == "poisson" else FOR_COSTS
        self.units = LogUnits(usual, usual, (0, math.inf))

    def card(
        self, terms: tuple[Term, ...], starts: list[float], columns: tuple[Column, ...]
    ) -> Scorecard:
        return Scorecard.linked(LOG, terms, starts[0], self.sample.target, columns)


class SurvivalResponse(_AtRiskResponse):
    is_whole, pricing = True, FOR_HAZARDS

    def __init__(self, problem: Problem, points_to_double: int, stated: Scale | None) -> None:
        super().__init__(problem)
        usual = Scale(self.sample.target.event, points_to_double)
        self.scale, finest_double = points_scale(problem, usual, stated)
        self.tabling = replace(self.tabling, has_start=False, finest_double=finest_double)
        self.units = units_of_points(self.scale)

    def card(
        self, terms: tuple[Term, ...], starts: list[float], columns: tuple[Column, ...]
    ) -> Scorecard:
        return Scorecard(terms, starts[0], self.sample.target, columns, scale=self.scale)
