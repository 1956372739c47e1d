"""What the constraints in a model's goal demand of any new points."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from antrules.frames.columns import Kind
from antrules.model.additive import AdditiveModel
from antrules.model.base import Model
from antrules.model.characteristics import Characteristic, Role
from antrules.model.inspection.scoring import Scoring
from antrules.model.text.printing import rule_lines
from antrules.stats.newton import Bounds
from antrules.stats.orders import Order

USUAL_MIN_ROWS = 10
_ROWS_FOR_EACH = 15  # of those, and for each class


def usual_min_rows(n_rows: float, n_classes: int) -> int:
    """Under a rule or a bin, if the user gives no `min_support`. A tiny table allows fewer.

    Amounts count as one class.
    """
    return min(max(round(n_rows) // (_ROWS_FOR_EACH * n_classes), 1), USUAL_MIN_ROWS)


def pinned_places(model: Model) -> list[int]:
    """The rules that the user gave, numbers and all."""
    lines = rule_lines(model)[: len(model)] if model.goal.pins else []
    return [place for place, line in enumerate(lines) if line in model.goal.pins]


def order_of(scoring: Scoring, keeps_shapes: bool = False) -> Order:
    """Pins, trends and the cap. With `keeps_shapes`, no other column or line may turn either."""
    model, old = scoring.model, scoring.coefficients
    low, high, pairs = np.full(len(old), -np.inf), np.full(len(old), np.inf), []
    if isinstance(model, AdditiveModel):
        n_bins, signs = len(model.bins), np.zeros(len(old))
        if model.scale and model.goal.max_points:
            high[: len(model)] = model.goal.max_points / scoring.units.spread
            low[:n_bins], low[n_bins : len(model)] = 0, -high[n_bins : len(model)]
        for column, span in zip(model.characteristics or (), model.spans, strict=True):
            steps = [(span.start + a, span.start + b) for a, b in steps_of(model, column)]
            directions = step_directions(model, column, keeps_shapes)
            for (before, after), direction in zip(steps, directions, strict=True):
                if column.is_curve:  # a knot's number is the rise to it
                    signs[after] = direction
                elif direction:
                    pairs.append((before, after) if direction > 0 else (after, before))
        held = {name for name, trend, _ in model.goal.monotone if trend != "any"}
        for place, term in enumerate(model.interactions, n_bins):
            if keeps_shapes or held & set(term.column_names):
                signs[place] = np.sign(old[place])
        low[signs > 0], high[signs < 0] = 0, 0
    pinned = [*pinned_places(model), *_base_levels(model)]
    low[pinned] = high[pinned] = old[pinned]
    return Order(Bounds(low, high), np.array(pairs, np.intp).reshape(-1, 2))


def _base_levels(model: Model) -> Iterator[int]:
    """In each column, the first bin that changes no total, if the kind keeps one."""
    if isinstance(model, AdditiveModel) and model.kind.has_base_levels:
        for column, span in zip(model.characteristics or (), model.spans, strict=True):
            bins = enumerate(column.bins[:1] if column.is_curve else column.bins, span.start)
            yield from [k for k, each in bins if each.points == model.link.neutral][:1]


def steps_of(card: AdditiveModel, column: Characteristic) -> Iterator[tuple[int, int]]:
    """The places of each two neighbouring bins, in a column that has an order."""
    is_ordered = card.columns_by_name[column.column].kind == Kind.ORDERED
    roles = (Role.VALUES,) if is_ordered else (Role.RANGE, Role.KNOT)
    return pairwise(place for place, each in enumerate(column.bins) if each.role in roles)


def step_signs(card: AdditiveModel, column: Characteristic) -> np.ndarray:
    bins = column.bins
    return np.sign([bins[b].points - bins[a].points for a, b in steps_of(card, column)])


def step_directions(
    card: AdditiveModel, column: Characteristic, keeps_shape: bool = False
) -> np.ndarray:
    """For each step: 1 if it may only rise, -1 if only fall, and else 0."""
    signs = step_signs(card, column)
    trends = {name: (trend, label) for name, trend, label in card.goal.monotone}
    trend, label = trends.get(column.column, (None, None))
    scored = card.scale.label if card.scale and not card.by_class else column.label
    side = 1 if label in (None, scored) else -1
    if trend in ("increasing", "decreasing"):
        return np.full(len(signs), side if trend == "increasing" else -side)
    if trend in ("peak", "valley"):  # the turn stays where it is
        side = side if trend == "peak" else -side
        turn = np.append(0, np.cumsum(side * signs)).argmax()
        return np.where(np.arange(len(signs)) < turn, side, -side)
    if trend == "any" or not keeps_shape or not signs.any():
        return np.zeros(len(signs))
    moves = np.flatnonzero(signs)  # a level step goes the way of the next that is not
    return signs[moves[moves.searchsorted(np.arange(len(signs))).clip(max=len(moves) - 1)]]
