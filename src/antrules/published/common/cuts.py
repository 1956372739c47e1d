"""Fayyad and Irani's cuts: split where entropy falls most, while that shortens the description."""

import math
from typing import NamedTuple

import numpy as np

from antrules.compiled.jit import as_bool, as_int, inlined, kernel, subkernel
from antrules.published.common.entropy import x_log_x_from, x_log_x_table
from antrules.published.common.tally import Tally, tally_column

TINY = 1e-9  # differences below this share are rounding
MAX_LOGS = 2**17
# A block is neighbouring cases of one class, between which no cut can be best.
# Its row holds its class, its weight, the weight up to and including it, and the level at which
# a cut above it would go (0 if none can). UP holds n·H from the interval's start to this block,
# and DOWN from its end; the number of classes in that stretch follows each.
LABEL, AMOUNT, RUNNING, BOUNDARY, UP, DOWN = 0, 1, 2, 3, 4, 6
LAST_LEVEL, WEIGHT, ENTROPY = range(3)
Summary = tuple[float, float, float]  # of an interval: its weight, n·H and number of classes


class Cutter(NamedTuple):
    """Scratch memory for cutting one column."""

    classes: np.ndarray  # each one's count, and its x_log_x; all zero between uses
    blocks: np.ndarray
    pending: np.ndarray  # a stack of the ends of intervals still to be looked at
    intervals: np.ndarray  # the result, rising: LAST_LEVEL, WEIGHT, ENTROPY
    logs: np.ndarray  # x_log_x of whole counts

    @classmethod
    def of(cls, tally: Tally, n_classes: int) -> "Cutter":
        size = len(tally.cells)
        most = min(size, len(tally.table) >> tally.shift)
        return cls(
            np.zeros((n_classes, 2)),
            np.empty((size, 8)),
            np.empty(most, int),
            np.empty((most, 3)),
            x_log_x_table(min(len(tally.rows) + 1, MAX_LOGS)),
        )


@inlined
def gather_blocks(tally: Tally, n_cells: int, blocks: np.ndarray) -> int:
    """Join the tallied cells of known values into blocks, and return how many."""
    cells, shift, start = tally.cells, tally.shift, 0
    while start < n_cells and cells[start] >> shift == 0:
        start += 1
    cells[n_cells] = cells[n_cells + 1] = -1
    n_blocks, running, amount, before, labels = 0, 0.0, 0.0, -1, (1 << shift) - 1
    for index in range(start, n_cells):
        cell, after = cells[np.uint64(index)], cells[np.uint64(index + 1)]
        level, next_level = cell >> shift, after >> shift
        amount += tally.amounts[np.uint64(index)]
        running += tally.amounts[np.uint64(index)]
        place = np.uint64(n_blocks)
        blocks[place, LABEL], blocks[place, AMOUNT] = cell & labels, amount
        blocks[place, RUNNING] = running
        # A cut goes halfway across the levels that these cases lack.
        blocks[place, BOUNDARY] = (level + next_level - 1 >> 1) * (next_level > level)
        alone = (before != level) & (cells[np.uint64(index + 2)] >> shift != next_level)
        joined = alone & (next_level > level) & ((cell ^ after) & labels == 0)
        n_blocks, amount, before = n_blocks + 1 - joined, amount * joined, level
    return n_blocks


@subkernel
def sweep(cutter: Cutter, start: int, stop: int, way: int) -> None:
    classes, blocks = cutter.classes, cutter.blocks
    weight = logs = present = 0.0
    for step in range(stop - start):
        index = np.uint64(start + step if way == UP else stop - 1 - step)
        label, amount = np.uint64(np.int64(blocks[index, LABEL])), blocks[index, AMOUNT]
        present += classes[label, 0] == 0
        classes[label, 0] += amount
        updated = x_log_x_from(cutter.logs, classes[label, 0])
        logs, classes[label, 1] = logs + (updated - classes[label, 1]), updated
        weight += amount
        blocks[index, np.uint64(way)] = x_log_x_from(cutter.logs, weight) - logs
        blocks[index, np.uint64(way + 1)] = present
    for cleared in range(len(classes)):
        classes[cleared, 0] = classes[cleared, 1] = 0.0


@inlined
def best_cut(blocks: np.ndarray, start: int, stop: int, before: float, least: float) -> int:
    """The first block above the boundary of highest gain; 0 if none gains."""
    end = blocks[stop - 1, RUNNING]
    margin, low, high = TINY * (end - before), before + least - TINY, end - least + TINY
    best, lowest = 0, blocks[start, DOWN]
    for index in range(start + 1, stop):
        lower, upper = np.uint64(index - 1), np.uint64(index)
        running, n_entropy = blocks[lower, RUNNING], blocks[lower, UP] + blocks[upper, DOWN]
        allowed = (blocks[lower, BOUNDARY] > 0) & (running >= low) & (running <= high)
        if allowed & (n_entropy < lowest - margin):
            best, lowest = index, n_entropy
    return best


@inlined
def passes_mdl(whole: Summary, lower: Summary, upper: Summary) -> bool:
    """The minimum description length criterion."""
    total, n_entropy, present = whole
    saved = present * n_entropy / total - lower[2] * lower[1] / lower[0]
    saved -= upper[2] * upper[1] / upper[0]
    naming = math.log2(3.0**present - 2) if present < 30 else present * math.log2(3.0)
    return n_entropy - lower[1] - upper[1] > math.log2(max(total - 1, 1.0)) + naming - saved


@subkernel
def split(cutter: Cutter, n_blocks: int, least: float, force_first: bool) -> int:
    """Cut the blocks into intervals of at least `least` cases, and return how many.

    With `force_first`, the first cut needs only a positive gain. A lower part keeps its parent's
    sweep up, and an upper part its sweep down.
    """
    blocks, start, before, n_intervals, depth = cutter.blocks, as_int(0), 0.0, 0, 1
    cutter.pending[0], swept = n_blocks, as_int(UP)
    sweep(cutter, start, n_blocks, swept)
    while depth:
        stop = cutter.pending[depth - 1]
        total, whole = blocks[stop - 1, RUNNING] - before, stop - 1 if swept == UP else start
        mixed, cut = blocks[whole, swept + 1] > 1, 0
        entropy = blocks[whole, swept] / total if mixed else 0.0
        if mixed and total >= 2 * least - TINY:
            sweep(cutter, start, stop, UP + DOWN - swept)
            cut = best_cut(blocks, start, stop, before, least)
        if cut and not force_first:
            lower = blocks[cut - 1, RUNNING] - before, blocks[cut - 1, UP], blocks[cut - 1, UP + 1]
            upper = total - lower[0], blocks[cut, DOWN], blocks[cut, DOWN + 1]
            cut *= passes_mdl((total, blocks[start, DOWN], blocks[start, DOWN + 1]), lower, upper)
        if cut:
            cutter.pending[depth] = cut
            depth, swept, force_first = depth + 1, UP, False
            continue
        found = cutter.intervals[n_intervals]
        found[LAST_LEVEL], found[WEIGHT], found[ENTROPY] = (
            blocks[stop - 1, BOUNDARY],
            total,
            entropy,
        )
        n_intervals, depth, swept = n_intervals + 1, depth - 1, DOWN
        start, before = stop, blocks[stop - 1, RUNNING]
    return n_intervals


@kernel
def discretise_column(
    levels: np.ndarray, top: int, weights: np.ndarray, tally: Tally, cutter: Cutter, n_rows: int
) -> int:
    """Replace the levels 1 to `top` by interval numbers, and return the number of intervals."""
    n_blocks = gather_blocks(tally, tally_column(levels, weights, tally, n_rows), cutter.blocks)
    n_intervals = split(cutter, n_blocks, 0.0, as_bool(False))
    cutter.intervals[n_intervals - 1, LAST_LEVEL] = top
    numbers, interval = tally.table, 0
    for level in range(1, top + 1):
        interval += level > cutter.intervals[interval, LAST_LEVEL]
        numbers[level] = interval + 1
    for row in range(len(levels)):
        levels[row] = int(numbers[levels[row]])
    for level in range(top + 1):
        numbers[level] = 0.0
    return n_intervals
