"""Lists of rates and of hazard ratios, which rest on each row's time at risk."""

from antrules.caching import cached_property
from antrules.colony.fitting import AmountListFitter
from antrules.colony.objectives.rates import RateObjective


class RateListFitter(AmountListFitter):
    @cached_property
    def _objective(self) -> RateObjective:
        at_risk = self.problem.at_risk.take(self.rows.positions)
        return RateObjective(self.rows, at_risk, self.problem.goal, self.options.detail)
