"""Turning every usable column of a table into small whole numbers."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from antrules.binning.bins import (
    FIRST_CATEGORY_BIN,
    MISSING_BIN,
    OTHER_BIN,
    Bins,
    CategoryBins,
    RangeBins,
)
from antrules.binning.thresholds import roundest
from antrules.frames.cases import Cases
from antrules.frames.cells import Cells
from antrules.frames.columns import FEWEST_ROWS_NAMED, MAX_KNOWN_VALUES, Kind
from antrules.stats.ranks import ranked

MAX_BINS = 2**16
MAX_CATEGORIES = 254


@dataclass(frozen=True)
class Binned:
    training: Cases
    columns: tuple[Bins, ...]  # without constants and identifiers
    bins: np.ndarray  # uint16, columns x rows


def bin_table(
    training: Cases,
    max_bins: int = MAX_BINS,
    positions: Sequence[int] | None = None,
    each: Callable[..., Iterable[Bins | None]] = map,
    max_categories: int = MAX_CATEGORIES,
) -> Binned:
    """Give each distinct number a bin, or share `max_bins` between them if there are more.

    `positions` picks and orders the columns. `each` maps over them, perhaps in threads.
    """
    table = training.table
    positions = range(len(table.names)) if positions is None else positions
    bins = np.empty((len(positions), table.n_rows), np.uint16)

    def bin_column(position: int, row: np.ndarray) -> Bins | None:
        name, cells = table.names[position], table.cells(position)
        if cells.identifier:
            return None
        if cells.kind.has_order:
            return _bin_ranges(name, position, cells, training.weights, max_bins, row)
        return _bin_categories(name, position, cells, training, max_categories, row)

    columns: list[Bins] = []
    for at, meaning in enumerate(
        each(lambda at: bin_column(positions[at], bins[at]), range(len(bins)))
    ):
        if meaning is not None:
            if at > len(columns):
                bins[len(columns)] = bins[at]
            columns.append(meaning)
    return Binned(training, tuple(columns), bins[: len(columns)])


def _bin_ranges(
    name: str,
    position: int,
    cells: Cells,
    weights: np.ndarray | None,
    max_bins: int,
    out: np.ndarray,
) -> RangeBins | None:
    """Writes each row's bin to `out`. None if they are all in one."""
    missing = cells.missing()
    n_missing = np.count_nonzero(missing)
    known = (~missing).nonzero()[0] if n_missing else slice(None)
    distinct, ranks = ranked(cells.values[known])
    lows = highs = distinct
    bins = np.arange(1, min(len(distinct) + 1, max_bins), dtype=np.uint16)
    if len(distinct) >= max_bins:
        totals = np.bincount(ranks, None if weights is None else weights[known])
        starts = _bin_starts(distinct, totals, max_bins - 1, cells.kind == Kind.NUMBER)
        sizes = np.diff(starts, append=len(distinct))
        lows, highs = distinct[starts], distinct[starts + sizes - 1]
        bins = bins[: len(starts)].repeat(sizes)
    if n_missing:
        out[:] = MISSING_BIN
    out[known] = bins.take(ranks)
    if len(lows) + bool(n_missing) < 2:
        return None
    return RangeBins(cells.column(name, position, cells.categories), lows, highs)


def _bin_starts(distinct: np.ndarray, totals: np.ndarray, n_bins: int, rounds: bool) -> np.ndarray:
    """The place of each bin's least value. If it `rounds`, round numbers stay among the cuts."""
    starts = _even_starts(totals, n_bins)
    if not rounds:
        return starts
    numbers, _ = roundest(distinct[starts[:-1]], distinct[starts[1:]])
    starts = np.append(0, distinct.searchsorted(numbers).clip(starts[:-1], starts[1:]))
    return starts[np.diff(starts, prepend=-1) > 0]


def _even_starts(weights: np.ndarray, n_groups: int) -> np.ndarray:
    """Of groups of neighbours with about equal weights. A very common value takes only one."""
    capped = weights.astype(np.float64)
    for _ in range(8):
        if capped.max() <= (cap := capped.sum() / n_groups):
            break
        np.minimum(capped, cap, out=capped)
    ends = np.cumsum(capped)
    groups = ((ends - capped / 2) * (n_groups / ends[-1])).astype(np.int64).clip(max=n_groups - 1)
    return np.append(0, 1 + (groups[1:] > groups[:-1]).nonzero()[0])


def _bin_categories(
    name: str, position: int, cells: Cells, training: Cases, most: int, out: np.ndarray
) -> CategoryBins | None:
    """Writes each row's bin to `out`. None if they are all in one."""
    shifted = np.add(cells.values, 1, dtype=np.intp)  # so that 0 is for missing
    all_rows = np.bincount(shifted, minlength=len(cells.categories) + 1)
    rows = all_rows[1:]
    seen = kept = rows.nonzero()[0]
    # A value that names one row, or one family's ticket, must not be memorised.
    if len(seen) > 5 and 2 * np.count_nonzero(rows == 1) > len(seen) and 4 * len(seen) > rows.sum():
        kept = np.flatnonzero(rows >= FEWEST_ROWS_NAMED)
    elif len(seen) > MAX_KNOWN_VALUES:
        kept = np.flatnonzero(rows > 1)
    # Sorted by value, so that the bins do not depend on how the caller's frame numbers them.
    codes = sorted(kept.tolist(), key=cells.categories.__getitem__)
    if len(codes) > MAX_CATEGORIES:
        evidence = class_evidence(shifted, len(rows) + 1, training)[1:][codes].round(6)
        most = min(most, max(MAX_CATEGORIES, int(np.count_nonzero(evidence > 1))))
        codes = [codes[at] for at in np.sort(np.argsort(-evidence, kind="stable")[:most])]
    if bool(all_rows[0]) + len(codes) + (len(codes) < len(seen)) < 2:
        return None
    lookup = np.full(len(all_rows), OTHER_BIN, np.uint16)
    lookup[0] = MISSING_BIN
    lookup[1:][codes] = np.arange(FIRST_CATEGORY_BIN, FIRST_CATEGORY_BIN + len(codes))
    out[:] = lookup.take(shifted)
    categories = tuple(map(cells.categories.__getitem__, codes))
    few = cells.kind == Kind.CATEGORY and len(codes) == len(seen) <= MAX_KNOWN_VALUES
    column = cells.column(name, position, categories if few else ())
    return CategoryBins(column, categories, len(seen))


def class_evidence(codes: np.ndarray, n_codes: int, training: Cases) -> np.ndarray:
    """Each value's log-likelihood ratio against the overall class shares."""
    pairs, index = ranked(codes * training.n_strata + training.strata)
    counts = np.bincount(index, training.weights)
    value, label = np.divmod(pairs, training.n_strata)
    totals = training.class_totals()
    expected = np.bincount(value, counts, n_codes)[value] * totals[label] / totals.sum()
    return np.bincount(value, counts * np.log(counts / expected), n_codes)
