"""The one place in the workbench that knows which kinds of target there are."""

from antrules.workbench.outcomes.amounts import AmountOutcomes
from antrules.workbench.outcomes.base import Outcomes
from antrules.workbench.outcomes.classes import ClassOutcomes
from antrules.workbench.outcomes.rates import RateOutcomes
from antrules.workbench.outcomes.survival import SurvivalOutcomes

__all__ = ["OUTCOMES", "Outcomes"]

OUTCOMES: dict[str, type[Outcomes]] = {
    "classes": ClassOutcomes,
    "amounts": AmountOutcomes,
    "rates": RateOutcomes,
    "survival": SurvivalOutcomes,
}
