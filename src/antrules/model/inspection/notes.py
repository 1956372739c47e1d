"""Notes on the columns of a finished table, wherever a reader would object."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from antrules.model.additive import AdditiveModel
from antrules.model.characteristics import Characteristic, Role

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
    by_column, (all_means, all_variances) = [], _means(card)
    for column, span in zip(card.characteristics or (), card.spans, strict=True):
        places = _in_order(card, column, all_means[span])
        signs = np.sign(np.diff([column.bins[at].points for at in places]))
        means, variances = all_means[span][places], all_variances[span][places]
        limits = _STANDARD_ERRORS * np.sqrt(variances[1:] + variances[:-1])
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


def _means(card: AdditiveModel) -> tuple[np.ndarray, np.ndarray]:
    """Each line's rate or mean amount, and its sampling variance. NaN where that is unknown."""
    counts = np.array(card.current_counts(), np.float64)
    rows, names = card.kind.rows(counts), card.kind.count_names
    with np.errstate(divide="ignore", invalid="ignore"):
        if classes := card.target.classes:
            rates = counts[:, classes.index(card.scored_label)] / rows
            return rates, rates * (1 - rates) / rows
        if "sd" in names:
            return counts[:, names.index("mean")], np.square(counts[:, names.index("sd")]) / rows
    return np.full(len(rows), np.nan), np.full(len(rows), np.nan)
