"""Lists of rates and of hazard ratios, which rest on each row's time at risk."""

from dataclasses import replace

import numpy as np

from antrules.binning.sampling import draw_rows
from antrules.caching import cached_property
from antrules.colony.context import ListOptions
from antrules.colony.fitting import AmountListFitter
from antrules.colony.objectives.rates import RateObjective
from antrules.constraints.problem import Problem

# Of a long table's sample, with an event and without. Such rows take more memory than others, and
# so many already fix a rule's rate far more closely than a list can use.
MOST_ROWS = 90_000


class RateListFitter(AmountListFitter):
    def __init__(self, problem: Problem, options: ListOptions) -> None:
        super().__init__(_thinned(problem) if problem.is_sampled else problem, options)

    @cached_property
    def _objective(self) -> RateObjective:
        at_risk = self.problem.at_risk.take(self.rows.positions)
        return RateObjective(self.rows, at_risk, self.problem.goal, self.options.detail)


def _thinned(problem: Problem) -> Problem:
    sample = problem.sample
    shares = np.minimum(MOST_ROWS / sample.rows_by_class().clip(1), 1)
    kept = sample.take(draw_rows(sample.strata, shares, part=1))
    return replace(problem, sample=kept, rates=problem.rates * shares)
