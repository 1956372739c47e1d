"""How each kind of target's predictions and counts are written out."""

from antrules.frames.columns import Target
from antrules.model.base import Model
from antrules.model.kinds import kind_of
from antrules.model.text.wordings.amounts import AmountWording
from antrules.model.text.wordings.base import Wording
from antrules.model.text.wordings.classes import ClassWording
from antrules.model.text.wordings.rates import RateWording
from antrules.model.text.wordings.survival import SurvivalWording

WORDINGS: dict[str, type[Wording]] = {
    "classes": ClassWording,
    "amounts": AmountWording,
    "rates": RateWording,
    "survival": SurvivalWording,
}


def wording_of(model: Model) -> Wording:
    return WORDINGS[model.kind.name](model)


def wording_for(target: Target) -> type[Wording]:
    """To read the lines from which a model is yet to be made."""
    return WORDINGS[kind_of(target).name]
