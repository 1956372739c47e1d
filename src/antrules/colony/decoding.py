"""From packed rules to conditions in the user's terms, with each column's tests merged."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from antrules.binning.bins import FIRST_CATEGORY_BIN, Bins, CategoryBins, RangeBins
from antrules.colony.engine.packing import (
    ABOVE,
    AT_MOST,
    COLUMN_SHIFT,
    FIRST,
    IN,
    LENGTH,
    NOT_IN,
    unpack,
)
from antrules.constraints.structural import Constraints
from antrules.model.conditions import Condition


def decode(
    rules: np.ndarray, columns: Sequence[Bins], constraints: Constraints
) -> list[tuple[Condition, ...]]:
    """The conditions of each rule of a list, without its default."""

    @cache
    def merged(packed: tuple[int, ...]) -> tuple[Condition, ...]:
        bins = columns[packed[0] >> COLUMN_SHIFT]
        if isinstance(bins, RangeBins):
            return _merge_bounds(bins, packed, constraints)
        return _merge_sets(columns, packed)

    premises = []
    for rule in rules[:-1].tolist():
        by_column: dict[str, list[int]] = {}
        for condition in rule[FIRST : FIRST + rule[LENGTH]]:
            name = columns[condition >> COLUMN_SHIFT].column.name
            by_column.setdefault(name, []).append(condition)
        premises.append(sum((merged(tuple(tests)) for tests in by_column.values()), ()))
    return premises


def _merge_bounds(
    bins: RangeBins, packed: Sequence[int], constraints: Constraints
) -> tuple[Condition, ...]:
    first, last, or_missing = 1, bins.n_bins - 1, True
    for _, kind, values, missing_passes in map(unpack, packed):
        or_missing &= missing_passes
        if kind == ABOVE:
            first = max(first, values[0] + 1)
        elif kind != NOT_IN:
            last = min(last, values[0] if kind == AT_MOST else 0)
    equalities = bins.column.name not in constraints.monotone
    return bins.conditions(first, last, or_missing, equalities, constraints.negations)


def _merge_sets(columns: Sequence[Any], packed: Sequence[int]) -> tuple[Condition, ...]:
    """The tests may be on different groups of one column's categories."""
    included, excluded, or_missing = None, set(), True
    for column, kind, bins, missing_passes in map(unpack, packed):
        values = set(columns[column].conditions(bins, False, False)[0].values)
        or_missing &= missing_passes
        if kind == IN:
            included = values if included is None else included & values
        else:
            excluded |= values
    named = tuple(sorted(excluded if included is None else included - excluded))
    bins_of_named = range(FIRST_CATEGORY_BIN, FIRST_CATEGORY_BIN + len(named))
    whole = CategoryBins(columns[column].column, named, columns[column].n_seen)
    return whole.conditions(bins_of_named, included is None, or_missing)
