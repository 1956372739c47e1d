"""Notes on the columns of a finished table, wherever a reader would object."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from antrules.model.additive import AdditiveModel
from antrules.model.characteristics import Characteristic, Role
from antrules.model.inspection.keeping import usual_min_rows
from antrules.stats.metrics import ratio

Card = TypeVar("Card", bound=AdditiveModel)
ZIGZAG = "changes direction more than once"
REVERSED = "a step goes against its bins' own figures, given the other columns"
_SEPARATOR = "; "
_STANDARD_ERRORS = 2


def noted(card: Card) -> Card:
    """With the `objections` to its present points and counts. What a person wrote stays."""
    table = []
    for column, found in zip(card.characteristics or (), objections(card), strict=True):
        written = column.note.split(_SEPARATOR) if column.note else []
        note = _SEPARATOR.join([*(w for w in written if w not in (ZIGZAG, REVERSED)), *found])
        table.append(column if note == (column.note or "") else replace(column, note=note or None))
    is_same = tuple(table) == (card.characteristics or ())
    return card if is_same else card.with_table(table, counts=card.counts)


def objections(card: AdditiveModel) -> list[list[str]]:
    """To each column of a counted card. With many classes, the middle ones turn by nature."""
    if card.by_class:
        return [[] for _ in card.spans]
    by_column, figures = [], _figures(card)
    for column, span in zip(card.characteristics or (), card.spans, strict=True):
        places = _in_order(card, column, figures[1, span])
        signs = np.sign(np.diff([column.bins[at].points for at in places]))
        rows, means, variances = figures[:, span][:, places]
        limits = _STANDARD_ERRORS * _errors_of_steps(card, rows, means, variances)
        found = [ZIGZAG] * bool(np.count_nonzero(np.diff(signs[signs != 0])) > 1)
        found += [REVERSED] * bool(not column.is_curve and any(-signs * np.diff(means) > limits))
        by_column.append(found)
    return by_column


def _in_order(card: AdditiveModel, column: Characteristic, means: np.ndarray) -> list[int]:
    """The places of the bins that a reader compares. Categories go by their points."""
    kind = card.columns_by_name[column.column].kind
    roles = (Role.VALUES, Role.OTHER) if kind.is_coded else (Role.RANGE, Role.KNOT)
    places = [at for at, each in enumerate(column.bins) if each.role in roles]
    if kind.has_order:
        return [at for at in places if column.bins[at].role != Role.OTHER]
    counted = (at for at in places if np.isfinite(means[at]))
    return sorted(counted, key=lambda at: column.bins[at].points)


def _figures(card: AdditiveModel) -> np.ndarray:
    """Each line's rows, its rate or mean amount, and their variance. NaN where that is unknown."""
    counts = np.array(card.current_counts(), np.float64)
    rows, names = card.kind.rows(counts), card.kind.count_names
    means = variances = np.full(len(rows), np.nan)
    if classes := card.target.classes:
        means = ratio(counts[:, classes.index(card.scored_label)], rows)
    elif "sd" in names:
        means, variances = counts[:, names.index("mean")], counts[:, names.index("sd")] ** 2
    # A bin of fewer rows has no points of its own.
    least = card.goal.min_support or usual_min_rows(card.n_rows, len(classes) or 1)
    return np.where(rows >= least, [rows, means, variances], np.nan)


def _errors_of_steps(
    card: AdditiveModel, rows: np.ndarray, means: np.ndarray, variances: np.ndarray
) -> np.ndarray:
    """Of the difference between each two neighbours. Rates are pooled, as one may be 0 or 1."""
    if not card.target.classes:
        return np.sqrt(_in_pairs(variances / rows))
    pooled = _in_pairs(rows * means) / _in_pairs(rows)
    return np.sqrt(pooled * (1 - pooled) * _in_pairs(1 / rows))


def _in_pairs(values: np.ndarray) -> np.ndarray:
    return values[1:] + values[:-1]
