"""The learner that a saved model tells of."""

from collections import defaultdict
from typing import Any

import antrules
from antrules.estimators import LEARNERS, algorithm_of
from antrules.estimators.constrained import ConstrainedEstimator
from antrules.model.base import Model
from antrules.model.scorecard import Scorecard
from antrules.stats.links import IDENTITY


def learner_of(model: Model, **changes: Any) -> ConstrainedEstimator:
    """Unfitted, with the goal and the constraints that the model records, and any `changes`."""
    learner = getattr(antrules, LEARNERS[model.kind.name][algorithm_of(model.form)])()
    known = learner.get_params()
    recorded = {name: value for name, value in _settings(model).items() if name in known}
    return learner.set_params(**recorded | changes)


def _settings(model: Model) -> dict[str, Any]:
    goal, costs = model.goal, defaultdict[Any, dict[Any, float]](dict)
    for true, predicted, cost in goal.costs:
        costs[true][predicted] = cost
    settings = (
        goal.constraints
        | model.kind.settings
        | {
            "objective": goal.objective,
            "quantile": goal.quantile,
            "power": goal.power,
            "positive": goal.positive,
            "class_weight": dict(goal.class_weight) or None,
            "costs": dict(costs) or None,
            "monotone": {
                name: trend if label is None else (label, trend)
                for name, trend, label in goal.monotone
            },
            "bins": dict(goal.bins),
            "special": dict(goal.special),
            "pinned": "\n".join(goal.pins),
            "max_points": goal.max_points and int(goal.max_points),
        }
    )
    for floor in ("min_precision", "min_recall", "max_share"):
        settings[floor] = getattr(goal, floor) and {model.positive: getattr(goal, floor)}
    if isinstance(model, Scorecard):
        settings |= _scale_settings(model)
    return {name: value for name, value in settings.items() if value not in (None, {}, "")}


def _scale_settings(card: Scorecard) -> dict[str, Any]:
    if (scale := card.scale) is None:
        usual = None if card.link is IDENTITY else card.link.objective
        return {"objective": card.goal.objective or usual}
    if card.goal.total_range:
        return {"scale": card.goal.total_range}
    if card.target.classes and scale.label not in (None, card.positive):
        return {"scale": (scale.base, scale.odds, scale.double), "positive": card.positive}
    if card.goal.max_points and not card.goal.pins:  # the cap chose the scale
        return {}
    return {"points_to_double": max(1, round(scale.double))}
