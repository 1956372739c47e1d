"""A model's loss on any rows, and its derivatives by the numbers that the model prints."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Generic, NamedTuple, Self, TypeVar

import numpy as np

from antrules.caching import cached_property
from antrules.frames.cases import Cases
from antrules.model.additive import AdditiveModel, Scale
from antrules.model.base import Model
from antrules.model.matching.matcher import Block
from antrules.stats.losses import MOST_LOG, Loss
from antrules.stats.units import Roles, Units

M = TypeVar("M", bound=Model)
_CELLS_AT_ONCE = 2**18


def units_of_points(scale: Scale) -> Units:
    return Units(scale.total_at(1), scale.double / math.log(2))


def units_of(model: Model, of_amounts: Callable[[], Units]) -> Units:
    """A scorecard of classes states its units. Those of amounts come from the rows."""
    return units_of_points(scale) if (scale := _scale_of(model)) else of_amounts()


def _scale_of(model: Model) -> Scale | None:
    return model.scale if isinstance(model, AdditiveModel) else None


class LossSums(NamedTuple):
    """Weighted sums over rows. Those with an entry for each number are by its coefficient."""

    gradient: np.ndarray
    curvature: np.ndarray
    weight: np.ndarray  # this and the next two are over the rows that get each number
    errors: np.ndarray  # absolute, of the scores
    squared_errors: np.ndarray
    hessian: np.ndarray
    squared_residuals: float
    total_curvature: float

    @classmethod
    def total(cls, parts: Iterable["LossSums"]) -> "LossSums":
        return cls._make(map(sum, zip(*parts, strict=True)))


@dataclass(frozen=True)
class Scoring(Generic[M]):
    """Of a scorecard, or a list of amounts."""

    model: M
    loss: Loss
    units: Units
    fixed: Collection[int] = ()  # the places of numbers that cannot move, whose sums are left at 0

    @cached_property
    def scale(self) -> Scale | None:
        return _scale_of(self.model)

    @cached_property
    def roles(self) -> Roles:
        model, size = self.model, len(self.model.numbers)
        reach, is_level, is_whole = np.ones(size), np.ones(size, bool), np.zeros(size, bool)
        if isinstance(model, AdditiveModel):
            reach[: len(model)] = [term.most_units for term in model.rules]
            is_level[: len(model)] = False
        if self.scale:
            is_whole = (np.mod(model.numbers, 1) == 0) & (reach <= self.units.spread)
            # Capped points are too coarse for the start. One of 0 is part of the scale instead.
            if model.goal.max_points and not any(model.numbers[len(model) :]):
                is_whole[len(model) :] = self.scale.label is None
        return Roles(reach, is_level, is_whole)

    @cached_property
    def coefficients(self) -> np.ndarray:
        return self.units.coefficients(np.array(self.model.numbers, np.float64), self.roles)

    def at(self, coefficients: np.ndarray) -> Self:
        numbers = self.units.numbers(coefficients, self.roles).tolist()
        return replace(self, model=self.model.with_numbers(numbers))

    def on(self, block: Block, y: np.ndarray) -> "Scored":
        return Scored(self, block, y)

    def blocks(self, cases: Cases) -> Iterator[tuple["Scored", np.ndarray]]:
        """With their rows' weights."""
        weights = cases.row_weights()
        for rows, block in self.model.matcher.blocks(cases.table, warn=False):
            yield self.on(block, cases.y[rows]), weights[rows]

    def sums(self, cases: Cases, across_classes: bool, needs_hessian: bool = True) -> LossSums:
        """Unless `across_classes`, each class's Hessian is as if the others stood still."""
        return LossSums.total(
            scored.sums(weights, across_classes, needs_hessian)
            for scored, weights in self.blocks(cases)
        )


def losses_of(scorings: Iterable[Scoring], cases: Cases) -> np.ndarray:
    return np.array([sum(s.losses() @ w for s, w in each.blocks(cases)) for each in scorings])


class Scored:
    """A block's scores, targets and offsets, as outputs x rows."""

    def __init__(self, scoring: Scoring, block: Block, y: np.ndarray) -> None:
        self.scoring, self.block, model = scoring, block, scoring.model
        self.scores = np.atleast_2d(scoring.units.scores(model.block_totals(block)).T)
        self.offsets = np.broadcast_to(0.0, self.scores.shape)
        y, exposure = model.kind.observed(y)
        if scoring.scale is None:
            self.targets = scoring.units.targets(y)[None]
        elif not model.target.classes:  # the scale's points are for ratios to its base
            self.targets = y[None]
        elif scoring.scale.label is None:  # with the other scores held still, it is a log loss
            self.targets = y == np.arange(len(self.scores))[:, None]
            odds = np.exp((self.scores - self.scores.max(axis=0)).clip(-MOST_LOG))
            whole = odds.sum(axis=0)
            others = np.maximum(whole - odds, 1e-12 * whole)
            self.offsets = -np.log(others) - self.scores.max(axis=0)
        else:
            self.targets = (y == model.target.classes.index(scoring.scale.label))[None]
        loss = replace(scoring.loss, exposure=None if exposure is None else exposure[None])
        self.loss = loss.on(self.targets, np.ones(1), self.offsets)

    def gains(self, outputs: np.ndarray, rows: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """The loss that each of these rows would save with these scores."""
        loss = self.loss.on(self.targets[outputs, rows], np.ones(1), self.offsets[outputs, rows])
        if loss.exposure is not None:
            loss = replace(loss, exposure=loss.exposure[outputs, rows])
        return loss.by_row(self.scores[outputs, rows]) - loss.by_row(scores)

    def losses(self) -> np.ndarray:
        """Each row's. With several scores, the true class's log loss is that of them all."""
        losses = self.loss.by_row(self.scores)
        return (losses * self.targets).sum(axis=0) if len(losses) > 1 else losses[0]

    def derivatives(self, weights: np.ndarray) -> np.ndarray:
        """The `gradient` and `curvature` of `LossSums`, which cost far less than the rest."""
        residuals, curvatures = np.broadcast_arrays(*self.loss.derivatives(self.scores))
        return self._by_number([-residuals, curvatures], weights)

    def sums(self, weights: np.ndarray, across_classes: bool, needs_hessian: bool) -> LossSums:
        residuals, curvatures = np.broadcast_arrays(*self.loss.derivatives(self.scores))
        errors = abs(self.targets - self.scores)
        by_row = [-residuals, curvatures, np.ones_like(residuals), errors, np.square(errors)]
        if not needs_hessian:
            hessian = np.zeros((len(self.scoring.coefficients),) * 2)
        elif across_classes and len(self.scores) > 1:
            chances = np.clip(self.targets - residuals, 0, 1)
            hessian = self._gram(np.sqrt(chances * weights), by_output=True)
            hessian -= self._gram(chances * np.sqrt(weights), by_output=False)
        else:
            hessian = self._gram(np.sqrt(curvatures * weights), by_output=True)
        totals = np.square(residuals).sum(axis=0) @ weights, curvatures.sum(axis=0) @ weights
        return LossSums._make([*self._by_number(by_row, weights), hessian, *totals])

    @cached_property
    def _activations(self) -> dict[int, np.ndarray]:
        """By place, of the numbers that can move and that some row gets."""
        found = enumerate(self.scoring.model.number_activations(self.block))
        return {at: times for at, times in found if at not in self.scoring.fixed and times.any()}

    def _by_number(self, by_row: list[np.ndarray], weights: np.ndarray) -> np.ndarray:
        parts, outputs = np.stack(by_row, axis=1) * weights, self.scoring.model.number_outputs
        sums = np.zeros((len(outputs), len(by_row)))
        for at, times in self._activations.items():
            sums[at] = parts[outputs[at]] @ times.astype(np.float64)
        return sums.T / self.scoring.roles.reach

    def _gram(self, scales: np.ndarray, by_output: bool) -> np.ndarray:
        """Of the activations times their output's `scales`; if `by_output`, 0 across outputs."""
        outputs, reach = self.scoring.model.number_outputs, self.scoring.roles.reach
        gram, groups = np.zeros((len(outputs),) * 2), outputs * by_output
        for group in np.unique(groups[[*self._activations]]):
            places = [at for at in self._activations if groups[at] == group]
            for start in range(0, self.block.n_rows, stride := 1 + _CELLS_AT_ONCE // len(places)):
                rows = slice(start, start + stride)
                design = np.array([self._activations[at][rows] for at in places], np.float64)
                design *= scales[group if by_output else outputs[places], rows]
                gram[np.ix_(places, places)] += design @ design.T
        return gram / np.outer(reach, reach)
