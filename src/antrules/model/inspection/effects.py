"""How far a shift in one column moves a model's answers.

Some rows are scored with a value from each of the column's bins in turn, and all else as it is.
For a column that only adds its own points, that gives the points of its bins.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from antrules.frames.cases import Cases
from antrules.model.additive import AdditiveModel
from antrules.model.base import Model
from antrules.model.decision_list import DecisionList
from antrules.model.inspection.column_bins import Conformed, column_bins
from antrules.model.matching.matcher import Block
from antrules.stats.metrics import Sums, amount_text

_MOST_ROWS = 2000  # of a batch


def evenly_spaced(n_rows: int, most: int) -> np.ndarray:
    return np.linspace(0, n_rows - 1, min(n_rows, most)).round().astype(np.intp)


def answer_sums(model: Model, cases: Cases, columns: dict[str, Conformed]) -> Sums:
    """For each column, its bins' total answers: one for each total or class of the model."""
    rows = evenly_spaced(cases.table.n_rows, _MOST_ROWS)
    weights = cases.row_weights()[rows] * (cases.table.n_rows / len(rows))
    some = {name: cells.take(rows) for name, cells in columns.items()}
    sums: Sums = {"answered": weights.sum()}
    answers = _ANSWERS[model.form](model, Block(some, len(rows)))
    for bins in model.remembered(column_bins):
        name = bins.column.name
        examples = (bins.examples.take(np.full(len(rows), at)) for at in range(len(bins.names)))
        blocks = (Block(some | {name: example}, len(rows)) for example in examples)
        sums[f"answers {name}"] = np.array([weights @ each for each in answers.of(blocks, name)])
    return sums


class _CardAnswers:
    """For blocks that differ from one `block` in one column. Only its rules are run again."""

    def __init__(self, card: AdditiveModel, block: Block) -> None:
        self._card, self._block = card, block
        self._totals = card.block_totals(block).astype(np.float64)

    def of(self, blocks: Iterable[Block], name: str) -> Iterator[np.ndarray]:
        link, of_column = self._card.link, self._card.summation.of_column
        others = link.error(self._totals, of_column(self._block, name))
        for block in blocks:
            yield link.combined(others, of_column(block, name)).reshape(block.n_rows, -1)


class _ListAnswers:
    """Likewise."""

    def __init__(self, rules: DecisionList, block: Block) -> None:
        self._matcher = rules.matcher
        self._matched = np.column_stack([*map(block.matches, [*rules.matcher.tests, ()])])
        if classes := rules.target.classes:
            shown = slice(None) if rules.positive is None else [classes.index(rules.positive)]
            self._answers = rules.probabilities()[:, shown]
        else:
            self._answers = rules.label_array[:, None]

    def of(self, blocks: Iterable[Block], name: str) -> Iterator[np.ndarray]:
        users, others = self._matcher.users[name], self._matched.copy()
        others[:, users] = False
        first_other = others.argmax(axis=1)
        for block in blocks:
            deciding = first_other.copy()
            for index in users:
                deciding[block.matches(self._matcher.tests[index]) & (index < deciding)] = index
            yield self._answers[deciding]


_ANSWERS: dict[str, Any] = {"scorecard": _CardAnswers, "list": _ListAnswers}


def moves(answers: np.ndarray, then: np.ndarray, now: np.ndarray) -> tuple[float, float]:
    """From each bin's mean answers and shares: how far a row moves on average, and the net move.

    The first is the earth mover's distance, the least that takes the old shares to the new. Both
    are of the total or class that moves most.
    """
    order = answers.argsort(axis=0)
    steps = np.diff(np.take_along_axis(answers, order, axis=0), axis=0)
    distances = (np.abs((now - then)[order].cumsum(axis=0)[:-1]) * steps).sum(axis=0)
    return float(distances.max()), float((now - then) @ answers[:, distances.argmax()])


def effect_unit(model: Model) -> str:
    if isinstance(model, AdditiveModel):
        return "points" if model.scale else "prediction"
    return "risk" if model.target.classes else "prediction"


def effect_text(move: float, unit: str, signed: bool = False) -> str:
    figure = {"points": f"{move:z.1f}", "risk": f"{100 * move:z.1f} pp"}.get(unit)
    figure = figure or amount_text(float(f"{move:.3g}"))
    return "+" * (signed and move > 0) + figure


def effect_sentence(move: float, net: float, unit: str) -> str:
    what = "total" if unit == "points" else unit
    size = effect_text(move, unit) + " points" * (unit == "points")
    if abs(net) > 0.95 * move:
        return f"That {'raises' if net > 0 else 'lowers'} the mean {what} by {size}."
    change = effect_text(net, unit, signed=True)
    return f"That moves a row's {what} by {size} on average, and the mean by {change}."
