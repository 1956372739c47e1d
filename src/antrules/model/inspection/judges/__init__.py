"""What `check` and `diff` do differently for each kind of target."""

from antrules.frames.columns import Target
from antrules.frames.table import Table
from antrules.model.base import Model
from antrules.model.inspection.judges.amounts import AmountJudge
from antrules.model.inspection.judges.base import Judge
from antrules.model.inspection.judges.classes import ClassJudge
from antrules.model.inspection.judges.rates import RateJudge
from antrules.model.inspection.judges.survival import SurvivalJudge
from antrules.model.kinds.measures import Predictions

__all__ = ["JUDGES", "Judge", "judge_of", "predictions_of"]

JUDGES: dict[str, type[Judge]] = {
    "classes": ClassJudge,
    "amounts": AmountJudge,
    "rates": RateJudge,
    "survival": SurvivalJudge,
}


def judge_of(model: Model) -> Judge:
    return JUDGES[model.kind.name](model)


def predictions_of(model: Model, table: Table, target: Target, warn: bool = False) -> Predictions:
    return judge_of(model).predictions(table, target, warn)
