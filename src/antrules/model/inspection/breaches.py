"""Where a model goes against the constraints that its own text records, as after an edit."""

from collections.abc import Iterator
from typing import NamedTuple

from antrules.model.additive import AdditiveModel
from antrules.model.base import Model
from antrules.model.conditions import Op
from antrules.model.inspection.keeping import step_directions, step_signs
from antrules.model.text.printing import line_names
from antrules.model.text.values import name_text


class Breach(NamedTuple):
    text: str
    rule: int | None = None  # the place of the rule or bin, if it is about one
    column: int | None = None  # likewise, in a scorecard's table


def breaches(model: Model) -> list[Breach]:
    """A trend is checked only in a scorecard's table."""
    if not model.goal.constraints:
        return []
    return [*_of_the_whole(model), *_of_rules(model), *_of_trends(model)]


def _against(fact: str, constraint: str) -> str:
    return f"{fact}, against the line `constraint {constraint}`. Change one of the two."


def _first_line(model: Model) -> int:
    """The place of the first rule that is not a bin."""
    return len(model.bins) if isinstance(model, AdditiveModel) else 0


def _of_the_whole(model: Model) -> Iterator[Breach]:
    sizes = {
        "columns": len(model.columns),
        "rules": len(model) - _first_line(model),
        "conditions": model.n_conditions,
    }
    for unit, size in sizes.items():
        if (cap := getattr(model.goal, f"max_{unit}")) is not None and size > cap:
            yield Breach(_against(f"The model has {size} {unit}", f"max_{unit} {cap}"))
    for name in sorted(model.columns_by_name.keys() & model.goal.forbid):
        yield Breach(_against(f"The model uses {name_text(name)}", "forbid"))


def _of_rules(model: Model) -> Iterator[Breach]:
    goal, first_line = model.goal, _first_line(model)
    for place, (rule, name) in enumerate(zip(model.rules, line_names(model), strict=True)):
        if goal.max_points and abs(points := model.numbers[place]) > goal.max_points:
            fact = f"{name} gives {points:g} points"
            yield Breach(_against(fact, f"max_points {goal.max_points:g}"), place)
        if place < first_line:
            continue
        if (cap := goal.max_rule_length) is not None and rule.size > cap:
            fact = f"{name} has {rule.size} conditions"
            yield Breach(_against(fact, f"max_rule_length {cap}"), place)
        if not goal.negations and any(c.op in (Op.NOT_IN, Op.PRESENT) for c in rule.conditions):
            yield Breach(_against(f"{name} has a negation", "negations false"), place)


def _of_trends(model: Model) -> Iterator[Breach]:
    if not isinstance(model, AdditiveModel):
        return
    trends = {name: trend for name, trend, _ in model.goal.monotone}
    for place, column in enumerate(model.characteristics or ()):
        if (step_signs(model, column) * step_directions(model, column) < 0).any():
            name = name_text(column.column)
            line = f"monotone {name}: {trends[column.column]}"
            yield Breach(_against(f"The points of {name} break its trend", line), column=place)
