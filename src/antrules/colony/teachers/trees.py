"""One tree of a booster: growing it on the gradients of a batch, and adding it to the scores."""

from typing import NamedTuple

import numpy as np

from antrules.colony import tuning
from antrules.colony.tallies import GROUP, QUANTA, STRIDE, high_half, low_half, make_tallies, tally
from antrules.compiled.bits import ONE
from antrules.compiled.jit import as_index, as_int, as_single, subkernel

START, STOP, NUMBER, TOTAL, DEPTH = range(5)  # of a node; the depth is negated if it has its sums
PARENT, COLUMN, LOW, SPAN = range(4)  # of the split that takes a node's rows from another node
_LONGEST_STEP = 4.0
_BLOCK = 4096  # rows that are scored together, while their nodes stay in the cache


class Tree(NamedTuple):
    bins: np.ndarray  # columns x rows: all that are scored
    cells: np.ndarray  # rows x columns: the first of those, from which batches are drawn
    columns: np.ndarray  # uint32: each, and the first again if their number is odd
    starts: np.ndarray  # of each of those among the bins of all; last, their number
    has_order: np.ndarray
    slopes: np.ndarray  # float32, for each row of the batch
    curvatures: np.ndarray
    rows: np.ndarray  # uint32, 2 x batch: by node, on each side in turn
    pairs: np.ndarray  # by row of `cells`: its slope and curvature, as they are tallied
    listed: np.ndarray  # the pairs of the node that is to be summed next, in the order of its rows
    tallies: np.ndarray
    sums: np.ndarray  # float32, waiting nodes x 2 x bins: over the rows that a split there takes
    fits: np.ndarray  # float32, by bin
    waiting: np.ndarray
    splits: np.ndarray  # by node, from 1 on. A parent keeps its number for the rows that stay
    steps: np.ndarray  # float32, by node
    nodes: np.ndarray  # uint8, of a block of rows


def make_tree(
    bins: np.ndarray, cells: np.ndarray, n_bins: np.ndarray, has_order: np.ndarray, batch: int
) -> Tree:
    columns = np.append(np.arange(len(n_bins)), [0] * (len(n_bins) % 2)).astype(np.uint32)
    starts = np.append(0, np.cumsum(n_bins[columns]))
    return Tree(
        bins,
        cells,
        columns,
        starts,
        has_order[columns],
        np.empty(batch, np.float32),
        np.empty(batch, np.float32),
        np.empty((2, batch), np.uint32),
        np.empty(len(cells), np.int64),
        np.empty(batch, np.int64),
        make_tallies(),
        np.zeros((tuning.DEPTH + 2, 2, starts[-1]), np.float32),
        np.empty(starts[-1], np.float32),
        np.zeros((tuning.DEPTH + 2, 5), np.int64),
        np.zeros((2**tuning.DEPTH, 4), np.int64),
        np.zeros(2**tuning.DEPTH, np.float32),
        np.zeros(_BLOCK, np.uint8),
    )


@subkernel
def _sum_by_bin(tree: Tree, top: int, slope_unit: float, curvature_unit: float) -> None:
    """Fill the sums of the node on top, and take them from those of its parent below it."""
    start, stop = tree.waiting[top, START], tree.waiting[top, STOP]
    side = tree.waiting[top, DEPTH] % 2
    slopes, curvatures, tallies = tree.sums[top, 0], tree.sums[top, 1], tree.tallies
    for column in range(len(tree.columns)):
        if column % GROUP == 0:
            rows = tree.rows[side, start:stop]
            tally(tree.cells, tree.columns[column:], rows, tree.listed, tallies)
        first, at = as_index(tree.starts[column]), as_index(column % GROUP * STRIDE)
        carried, keep = 0, -as_int(tree.has_order[column])
        for bin in range(as_index(tree.starts[column + 1]) - first):
            carried, tallies[at + bin] = (carried & keep) + tallies[at + bin], 0
            slopes[first + bin] = high_half(carried) * slope_unit
            curvatures[first + bin] = low_half(carried) * curvature_unit
    for kind in range(2 * (tree.waiting[top, DEPTH] > 0)):
        child, parent = tree.sums[top, kind], tree.sums[top - 1, kind]
        for bin in range(len(child)):
            parent[bin] -= child[bin]


@subkernel
def _best_split(tree: Tree, top: int, slope: float, curvature: float) -> int:
    """The bin whose split fits best. `tree.fits` gets the fit of each."""
    slopes, curvatures, fits = tree.sums[top, 0], tree.sums[top, 1], tree.fits
    ridge, best = as_single(tuning.RIDGE), as_int(0)
    for bin in range(len(fits)):
        inside, outside = curvatures[bin] + ridge, abs(curvature - curvatures[bin]) + ridge
        fit = slopes[bin] ** 2 * outside + (slope - slopes[bin]) ** 2 * inside
        fits[bin] = fit = abs(fit / (inside * outside))
        # The bits of positive floats rank as they do, and a maximum of integers is vectorised.
        best = max(best, as_int(as_single(fit).view(np.int32)) << 32 | 0x7FFFFFFF - bin)
    return 0x7FFFFFFF - (best & 0x7FFFFFFF)


@subkernel
def _partition(tree: Tree, side: int, start: int, stop: int, split: np.ndarray) -> int:
    """Copy rows to the other side, those that a split takes first. Returns their end."""
    rows, new_rows = tree.rows[side], tree.rows[1 - side]
    bins, low, span = tree.bins[split[COLUMN]], split[LOW], as_index(split[SPAN])
    front, back = as_index(start), as_index(stop - 1)
    for at in range(as_index(start), as_index(stop)):
        row = rows[at]
        inside = as_index(as_index(bins[row] - low) <= span)
        new_rows[front] = new_rows[back] = row
        front, back = front + inside, back + inside - ONE
    return as_int(front)


@subkernel
def _list_pairs(tree: Tree, rows: np.ndarray) -> int:
    """Returns their total."""
    total = 0
    for at in range(len(rows)):
        tree.listed[at] = pair = tree.pairs[rows[at]]
        total += pair
    return total


@subkernel
def grow_tree(tree: Tree, batch: np.ndarray, level_gain: float) -> int:
    """Returns the number of leaves. A split must gain `level_gain` for each one above it."""
    size, waiting, n_nodes, total = len(tree.slopes), tree.waiting, 1, 0
    slope_unit = curvature_unit = as_single(1e-20)
    for at in range(size):
        slope_unit += abs(tree.slopes[at])
        curvature_unit += tree.curvatures[at]
    slope_unit, curvature_unit = slope_unit / QUANTA, curvature_unit / QUANTA
    for at in range(size):
        pair = as_int(np.int32(tree.slopes[at] / slope_unit)) << 32
        pair += np.int32(tree.curvatures[at] / curvature_unit)
        tree.rows[0, at], tree.listed[at], total = batch[at], pair, total + pair
    for at in range(size):
        tree.pairs[batch[at]] = tree.listed[at]
    waiting[0, START], waiting[0, STOP], waiting[0, NUMBER], waiting[0, DEPTH] = 0, size, 0, 0
    top, waiting[0, TOTAL] = as_int(0), total
    while top >= 0:
        node = waiting[top]
        start, stop, number, total = node[START], node[STOP], node[NUMBER], node[TOTAL]
        depth = abs(node[DEPTH])
        slope, curvature = high_half(total) * slope_unit, low_half(total) * curvature_unit
        step = slope / (curvature + tuning.RIDGE)
        tree.steps[number] = tuning.RATE * min(max(step, -_LONGEST_STEP), _LONGEST_STEP)
        if depth == tuning.DEPTH:
            top -= 1
            continue
        if node[DEPTH] >= 0:
            _sum_by_bin(tree, top, slope_unit, curvature_unit)
        bin = _best_split(tree, top, slope, curvature)
        if tree.fits[bin] <= slope * step + level_gain * depth:
            top -= 1
            continue
        column, split = 0, tree.splits[n_nodes]
        while tree.starts[column + 1] <= bin:
            column += 1
        split[PARENT], split[COLUMN], bin = number, tree.columns[column], bin - tree.starts[column]
        split[LOW], split[SPAN] = (0, bin) if tree.has_order[column] else (bin, 0)
        middle = _partition(tree, depth % 2, start, stop, split)
        # The smaller child goes on top: it is summed, and the other is what its parent has left.
        is_smaller = 2 * middle < start + stop
        first, last = (start, middle) if is_smaller else (middle, stop)
        smaller = _list_pairs(tree, tree.rows[1 - depth % 2, first:last])
        taken = smaller if is_smaller else total - smaller
        front, back = waiting[top + is_smaller], waiting[top + 1 - is_smaller]
        front[START], front[STOP], front[NUMBER], front[TOTAL] = start, middle, n_nodes, taken
        back[START], back[STOP], back[NUMBER], back[TOTAL] = middle, stop, number, total - taken
        waiting[top, DEPTH], waiting[top + 1, DEPTH] = -depth - 1, depth + 1
        top, n_nodes = top + 1, n_nodes + 1
    return n_nodes


@subkernel
def add_tree(tree: Tree, n_nodes: int, scores: np.ndarray) -> None:
    nodes, steps, byte = tree.nodes, tree.steps, np.uint8
    for first in range(0, len(scores), _BLOCK):
        block = scores[first : first + _BLOCK]
        for row in range(len(block)):
            nodes[row] = 0
        for node in range(1, n_nodes):
            split, child = tree.splits[node], byte(node)
            cells, parent = tree.bins[split[COLUMN], first:], byte(split[PARENT])
            low, span = byte(split[LOW]), byte(split[SPAN])
            for row in range(len(block)):
                moves = (nodes[row] == parent) & (byte(cells[row] - low) <= span)
                nodes[row] = child if moves else nodes[row]
        for row in range(len(block)):
            block[row] += steps[nodes[row]]
