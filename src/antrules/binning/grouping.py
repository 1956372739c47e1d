"""A column of many categories as several of few, so that any set of one's values fits a word.

If its values clearly differ, one more column has them all, in a few groups of like targets.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.special import chdtri

from antrules.binning.binned import MAX_CATEGORIES, Binned, class_evidence
from antrules.binning.bins import (
    FIRST_CATEGORY_BIN,
    MISSING_BIN,
    OTHER_BIN,
    Bins,
    CategoryBins,
    GroupBins,
)
from antrules.compiled.job import Job
from antrules.frames.cases import Cases

CATEGORY_BINS = 42
MOST_VALUES = CATEGORY_BINS - FIRST_CATEGORY_BIN
_MOST_GROUPS = 10
_CLEAR_RATIO = 3.0  # of the variance between values to what chance gives; two thirds are then real
_FALSE_ALARMS = 0.05  # the chance that any value of a column of noise stands out


def grouped(binned: Binned, with_groups: bool, job: Job) -> Binned:
    """To each of the new columns, the values that it does not have are rare."""

    def parts(at: int) -> list[tuple[Bins, np.ndarray]]:
        column, cells = binned.columns[at], binned.bins[at]
        assert isinstance(column, CategoryBins)
        return [*_parts(column, cells.astype(np.intp), binned.training, with_groups)]

    crowded = [
        at
        for at, column in enumerate(binned.columns)
        if isinstance(column, CategoryBins) and column.n_bins > CATEGORY_BINS
    ]
    if not crowded:
        return binned
    split = dict(zip(crowded, job.map(parts, crowded), strict=True))
    pairs = enumerate(zip(binned.columns, binned.bins, strict=True))
    found = [part for at, whole in pairs for part in split.get(at, [whole])]
    columns = tuple(column for column, _ in found)
    bins = np.array([cells for _, cells in found], np.uint16)
    return Binned(binned.training, columns, bins.reshape(len(columns), binned.bins.shape[1]))


def _parts(
    column: CategoryBins, cells: np.ndarray, training: Cases, with_groups: bool
) -> Iterator[tuple[Bins, np.ndarray]]:
    """The target arranges the values only if they clearly differ, or it would leak into them."""
    rows, effects, ratio = _effects(column, cells, training)
    differ = ratio >= _CLEAR_RATIO
    ranked = np.argsort(effects if differ else -rows, kind="stable")
    if not differ and column.n_seen > len(ranked) >= MAX_CATEGORIES:  # the target chose these
        ranked = ranked[_stand_out(column, cells, training)[ranked]]
    for part in map(np.sort, np.array_split(ranked, -(-len(ranked) // MOST_VALUES) or 1)):
        if len(part):
            categories = tuple(column.categories[value] for value in part)
            yield replace(column, categories=categories), _recoded(cells, column, [*part])
    has_one_scale = len(training.target.classes) <= 2
    if differ and with_groups and has_one_scale and not isinstance(column, GroupBins):
        # Neighbouring groups are then a few standard errors of a value apart.
        groups = _clusters(effects, rows, min(int(ratio**0.5) + 1, _MOST_GROUPS))
        named = tuple(tuple(column.categories[value] for value in group) for group in groups)
        yield GroupBins(column.column, named, column.n_seen), _recoded(cells, column, groups)


def _recoded(cells: np.ndarray, column: CategoryBins, groups: list[np.ndarray]) -> np.ndarray:
    lookup = np.full(column.n_bins, OTHER_BIN, np.uint16)
    lookup[MISSING_BIN] = MISSING_BIN
    for bin, values in enumerate(groups, FIRST_CATEGORY_BIN):
        lookup[FIRST_CATEGORY_BIN + values] = bin
    return lookup.take(cells)


def _effects(
    column: CategoryBins, cells: np.ndarray, training: Cases
) -> tuple[np.ndarray, np.ndarray, float]:
    """Each value's rows and its shrunk effect on the target; and the column's variance ratio."""
    weights, targets = training.weights, training.y.astype(np.float64)
    if not training.target.classes:  # or the values of a few large amounts would seem to differ
        targets = targets.clip(*np.quantile(targets, [0.005, 0.995]))
    targets -= np.average(targets, weights=weights)
    targets /= max(targets.max(), -targets.min()) or 1
    weighted = targets if weights is None else weights * targets
    rows = np.maximum(np.bincount(cells, weights, column.n_bins), 1e-30)
    means = np.bincount(cells, weighted, column.n_bins) / rows
    freedom = max(rows.sum() - column.n_bins, 1)
    within = max(weighted @ targets - rows @ np.square(means), 0) / freedom + 1e-12
    rows, means = rows[FIRST_CATEGORY_BIN:], means[FIRST_CATEGORY_BIN:]
    # Over all the values, since those that have bins may have been chosen for their effects.
    ratio = float(rows @ np.square(means) / within / column.n_seen)
    prior_rows = rows.mean() / max(ratio - 1, 1e-9)
    return rows, (means * rows / (rows + prior_rows)).round(9), ratio


def _stand_out(column: CategoryBins, cells: np.ndarray, training: Cases) -> np.ndarray:
    """Whether each value differs from the rest by more than the luckiest of its rivals would."""
    evidence = class_evidence(cells, column.n_bins, training)
    least = chdtri(max(training.n_strata - 1, 1), _FALSE_ALARMS / column.n_seen) / 2
    return evidence[FIRST_CATEGORY_BIN:] > least


def _clusters(effects: np.ndarray, rows: np.ndarray, n_groups: int) -> list[np.ndarray]:
    """The values of each group, by k-means."""
    centres = np.linspace(effects.min(), effects.max(), n_groups)
    for _ in range(20):
        nearest = np.abs(effects[:, None] - centres).argmin(axis=1)
        _, nearest = np.unique(nearest, return_inverse=True)
        centres = np.bincount(nearest, rows * effects) / np.bincount(nearest, rows)
    return [np.flatnonzero(nearest == group) for group in range(len(centres))]
