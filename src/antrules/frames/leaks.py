"""Columns that tell the target so well that they were probably recorded after it."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import compress

import numpy as np

from antrules.frames.cells import ALL_ROWS, Cells, Rows
from antrules.frames.codings import coding_of_outcomes
from antrules.frames.columns import Kind
from antrules.frames.table import Table
from antrules.stats.ranks import centred_ranks

LEAST_SKILL = 0.95  # where 0 is guessing and 1 is always right, with every class counting alike
LEAST_CORRELATION = 0.99  # of ranks, with a target of amounts
NEARLY_ALL = 0.98
FEWEST_ROWS = 20
_ROWS_SEEN, _ROWS_PER_CLASS, _MOST_RANGES = 50_000, 1000, 128
_CELLS_AT_ONCE = 2**15  # columns are judged side by side, as a small fit has no time for more calls
_MARGIN = 2  # ranks on either side of a class's first and last value


def leaking_columns(table: Table, y: np.ndarray, names: Iterable[str] | None = None) -> list[str]:
    """Those of the named columns, or of all, that give the target away on a sample of the rows.

    `y` holds class indices, or amounts as floats.
    """
    if len(y) < FEWEST_ROWS:
        return []
    y = coding_of_outcomes(y).summary(y)
    wanted = set(table.names if names is None else names)
    positions = [position for position, name in enumerate(table.names) if name in wanted]
    found = set[int]()
    for sample, judge in _METHODS[coding_of_outcomes(y).name]:
        rows, outcomes = sample(y)
        if outcomes.min() == outcomes.max():
            continue
        step = max(1, _CELLS_AT_ONCE // len(outcomes))
        for start in range(0, len(positions), step):
            some = positions[start : start + step]
            found.update(compress(some, judge([table.cells(j, rows) for j in some], outcomes)))
    return [table.names[position] for position in sorted(found)]


def _sample_amounts(y: np.ndarray) -> tuple[Rows, np.ndarray]:
    rows: Rows = ALL_ROWS
    if len(y) > _ROWS_PER_CLASS:
        rows = _some_rows(np.random.default_rng(0), len(y), _ROWS_PER_CLASS)
    return rows, y[rows]


def _sample_zeros(y: np.ndarray) -> tuple[Rows, np.ndarray]:
    return _sample_classes((y == 0).view(np.int8))


def _sample_classes(y: np.ndarray) -> tuple[Rows, np.ndarray]:
    """Enough rows of each class, however rare it is. The classes that occur are numbered anew."""
    rows: Rows = ALL_ROWS
    if len(y) > _ROWS_PER_CLASS:
        random = np.random.default_rng(0)
        seen = _some_rows(random, len(y), _ROWS_SEEN)
        sizes = np.bincount(classes := y.take(seen).astype(np.intp))
        rates = max(2 * _ROWS_PER_CLASS // len(sizes), FEWEST_ROWS) / np.maximum(sizes, 1)
        rows = seen.take((random.random(len(seen)) < rates.take(classes)).nonzero()[0])
    return rows, ((np.bincount(y[rows]) > 0).cumsum() - 1).take(y[rows])


def _some_rows(random: np.random.Generator, n_rows: int, most: int) -> np.ndarray:
    if n_rows <= most:
        return np.arange(n_rows)
    return np.sort(random.choice(n_rows, most, replace=False, shuffle=False))


def _in_order(columns: Sequence[Cells]) -> tuple[np.ndarray, np.ndarray]:
    """A row for each column: its values sorted, with infinity for missing, and their places."""
    values = np.array([cells.values.astype(np.float64, copy=False) for cells in columns])
    np.minimum(values, np.finfo(np.float64).max, out=values)
    values[np.array([cells.missing() for cells in columns])] = np.inf
    return np.sort(values), values.argsort()


def _firsts(ordered: np.ndarray) -> np.ndarray:
    """Where each run of equal values starts, along the last axis."""
    first = np.ones(ordered.shape, bool)
    np.not_equal(ordered[..., 1:], ordered[..., :-1], out=first[..., 1:])
    return first


def _track_amounts(columns: Sequence[Cells], amounts: np.ndarray) -> np.ndarray:
    found, of_all = np.zeros(len(columns), bool), centred_ranks(amounts)
    for place, cells in enumerate(columns):
        if not cells.kind.has_order:
            continue
        values, target, missing = cells.values, of_all, cells.missing()
        if n_missing := np.count_nonzero(missing):
            if len(values) - n_missing < max(FEWEST_ROWS, len(values) / 2):
                continue
            values, target = values[~missing], centred_ranks(amounts[~missing])
        ranks = centred_ranks(values)
        spread = math.sqrt((ranks @ ranks) * (target @ target))
        found[place] = abs(ranks @ target) > LEAST_CORRELATION * spread
    return found


def _mark_zeros(columns: Sequence[Cells], is_zero: np.ndarray) -> np.ndarray:
    """One value, or none, just where the amount is 0: such as whether a claim was made."""
    found, is_zero = np.zeros(len(columns), bool), is_zero.astype(bool)
    if min(is_zero.sum(), (~is_zero).sum()) < FEWEST_ROWS:
        return found
    for place, cells in enumerate(columns):
        values = np.where(cells.missing(), np.inf, cells.values.astype(np.float64))
        marked = values == np.median(values[is_zero])
        found[place] = min(marked[is_zero].mean(), 1 - marked[~is_zero].mean()) >= NEARLY_ALL
    return found


def _tell_classes(columns: Sequence[Cells], classes: np.ndarray) -> np.ndarray:
    """The rows are first tallied by class, for each distinct value of each column in turn."""
    sizes, (ordered, order) = np.bincount(classes), _in_order(columns)
    k, first = len(sizes), _firsts(ordered)
    starts = np.flatnonzero(first)
    run = np.repeat(np.arange(len(starts)), np.diff(starts, append=first.size))
    counts = np.bincount(classes[order].ravel() * len(starts) + run, minlength=k * len(starts))
    counts, values, column = counts.reshape(k, -1), ordered.ravel()[starts], starts // len(classes)
    found = np.zeros(len(columns), bool)
    if k == 2 and sizes.min() >= FEWEST_ROWS:
        # Such as an amount recovered, which only some defaults have and no other loan does.
        is_number = np.array([cells.kind == Kind.NUMBER for cells in columns])
        zero = (values == 0) & (is_number & (np.bincount(column) > 10))[column]
        for blank in (values == np.inf, zero | (values == np.inf)):
            rows = [np.bincount(column[blank], each[blank], len(columns)) for each in counts]
            shares = np.array(rows) / sizes[:, None]
            found |= (shares.max(axis=0) >= NEARLY_ALL) & (shares.min(axis=0) <= 0.5)
    has_order = np.array([cells.kind.has_order for cells in columns])
    alone = ~has_order[column] | (values == np.inf)
    edges = np.flatnonzero(alone | _range_starts(counts * ~alone, column, starts % len(classes)))
    recalls = _recalls(np.add.reduceat(counts, edges, axis=1), sizes)
    return found | ((np.bincount(column[edges], recalls) - 1) / (k - 1) >= LEAST_SKILL)


def _range_starts(counts: np.ndarray, column: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Ranges of about equal size, also cut where each class begins and ends.

    `places` says how many rows of its column come before each value.
    """
    rows = counts.sum(axis=0)
    step = np.maximum(8, np.bincount(column, rows).astype(np.intp) // _MOST_RANGES)[column]
    common = rows >= 8  # each gets a range to itself
    edges = np.append(common | (-places % step < rows), False)
    edges[1:] |= common
    of_class, value = np.nonzero(counts)
    first = _firsts(of_class * len(column) + column[value])
    bounds = np.concatenate([value[first], value[np.roll(first, -1)] + 1])
    bound_columns = column[np.concatenate([value[first]] * 2)]
    near = (bounds + np.arange(-_MARGIN, _MARGIN + 1)[:, None]).clip(0, len(column) - 1)
    edges[near[column[near] == bound_columns]] = False  # no tiny range beside a bound
    edges[bounds] = True
    return edges[:-1] | (places == 0)


def _recalls(counts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """What each group adds to the sum of the classes' recalls.

    Each row's class is guessed from the other rows of its group, so identifiers earn nothing.
    """
    shares = counts / sizes[:, None]
    without_one = ((counts - 1) / sizes[:, None]).max(axis=0)
    return shares.max(axis=0) * ((shares >= without_one).sum(axis=0) == 1)


_Sampler = Callable[[np.ndarray], tuple[Rows, np.ndarray]]
_Judge = Callable[[Sequence[Cells], np.ndarray], np.ndarray]
_METHODS: dict[str, list[tuple[_Sampler, _Judge]]] = {
    "classes": [(_sample_classes, _tell_classes)],
    "amounts": [(_sample_amounts, _track_amounts), (_sample_zeros, _mark_zeros)],
}
