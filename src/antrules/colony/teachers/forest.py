"""Extremely randomised trees that vote on rows while they grow, and are then forgotten."""

from typing import NamedTuple

import numpy as np

from antrules.colony import tuning
from antrules.compiled.bits import ONE
from antrules.compiled.jit import as_index, as_int, as_single, kernel, scratch, subkernel
from antrules.compiled.packed import packed
from antrules.compiled.streams import below, next_word, start_stream, uniform

VOTE = 255  # whole numbers add up the same in any order, so threads may share the trees
_DEEPEST = 96
_PURE = 1 - 1e-6
_BITS, _LOW = np.uint64(24), np.uint64(2**24 - 1)  # of a random word, that draw one row


class ForestBuffers(NamedTuple):
    """One thread's working memory."""

    votes: np.ndarray  # uint16, classes x rows
    fitting: np.ndarray  # uint32, 2 x rows: those that shape the tree, on each side in turn
    scoring: np.ndarray  # the same for the rows that it votes on
    columns: np.ndarray
    importances: np.ndarray  # of each column: its splits' gains beyond chance, in whole rows
    ends: np.ndarray  # of each class's run of rows in the node at hand
    totals: np.ndarray  # the weight of each run
    stack: np.ndarray  # of nodes: their fitting rows, scoring rows, side and constant columns
    stream: np.ndarray


def make_buffers(bins: np.ndarray, n_real: int, n_classes: int) -> ForestBuffers:
    n_columns, n_rows = bins.shape
    return packed(
        ForestBuffers(
            np.zeros((n_classes, n_rows), np.uint16),
            np.zeros((2, n_real + 1), np.uint32),
            np.zeros((2, n_rows), np.uint32),
            scratch(2 * n_columns, np.int64),
            scratch(n_columns, np.int64),
            scratch(n_classes, np.int64),
            scratch(n_classes),
            np.zeros((_DEEPEST, 6), np.int64),
            scratch(1, np.uint64),
        )
    )


@subkernel
def _partition(
    rows: np.ndarray, side: int, start: int, stop: int, bins: np.ndarray, low: int, span: int
) -> int:
    """Copy rows to the other side: those with bins from `low` to `low + span` to the front.

    The rest go to the back in reverse order, so the rows of a class stay together.
    """
    source, target, front, back = rows[side], rows[1 - side], as_index(start), as_index(stop - 1)
    for at in range(as_index(start), as_index(stop)):
        target[front] = target[back] = row = source[at]
        inside = as_index(as_index(bins[row] - low) <= as_index(span))
        front, back = front + inside, back + inside - ONE
    return as_int(front)


@subkernel
def _count_runs(
    rows: np.ndarray, classes: np.ndarray, weights: np.ndarray, buffers: ForestBuffers
) -> tuple[int, float]:
    """Fill the ends and totals of each class's run. Returns their number and their weight."""
    n_runs, total, part, label = 0, 0.0, as_single(0), classes[rows[0]]
    for at in range(len(rows)):
        if classes[rows[at]] != label:
            buffers.ends[n_runs], buffers.totals[n_runs] = at, part
            n_runs, total, part, label = n_runs + 1, total + part, as_single(0), classes[rows[at]]
        part += weights[rows[at]]
    buffers.ends[n_runs], buffers.totals[n_runs] = len(rows), part
    return n_runs + 1, total + part


@subkernel
def _draw_split(
    rows: np.ndarray, bins: np.ndarray, has_order: bool, draw: np.uint64
) -> tuple[int, int]:
    """The `low` and `span` of bins that part two random rows; the span is -1 if all are alike."""
    n_rows, at = as_index(len(rows)), (draw & _LOW) * as_index(len(rows)) >> _BITS
    one = other = as_int(bins[rows[(draw >> _BITS & _LOW) * n_rows >> _BITS]])
    for _ in range(len(rows)):
        other, at = as_int(bins[rows[at]]), at + ONE if at + ONE < n_rows else as_index(0)
        if other != one:
            break
    low, rest = min(one, other), as_int(draw >> _BITS + _BITS)
    if one == other or not low:  # missing values alone
        return low, -as_int(one == other)
    if not has_order:
        return one, 0
    return rest & 1, low + (rest * abs(one - other) >> 16) - (rest & 1)  # missing goes either way


@kernel
def grow_trees(
    bins: np.ndarray,
    has_order: np.ndarray,
    classes: np.ndarray,
    weights: np.ndarray,
    pool: np.ndarray,
    n_tried: int,
    stride: int,
    trees: np.ndarray,
    buffers: ForestBuffers,
) -> None:
    """`bins` is columns x rows: first the real rows, sorted by class, then synthetic ones.

    Every `stride`-th real row is left out of some trees, and gets the votes of those alone.
    Columns are drawn from `pool`, where they may repeat.
    """
    stack, stream, columns = buffers.stack, buffers.stream, buffers.columns
    chance = np.log(len(bins)) + 3
    for tree in trees:
        start_stream(stream, tree, tree, tree, tree)
        n_fitting = n_scoring = 0
        for row in range(bins.shape[1]):
            fits = row < len(classes) and (
                row % stride > 0 or uniform(stream) >= tuning.LEFT_OUT * stride
            )
            buffers.fitting[0, n_fitting] = buffers.scoring[0, n_scoring] = row
            n_fitting, n_scoring = n_fitting + fits, n_scoring + 1 - fits
        for at in range(len(pool)):
            columns[at] = pool[at]
        root = stack[0]
        root[0], root[1], root[2], root[3], root[4], root[5] = 0, n_fitting, 0, n_scoring, 0, 0
        depth = 1
        while depth:
            depth -= 1
            node = stack[depth]
            start, stop, first, last, side = node[0], node[1], node[2], node[3], node[4]
            if first == last or start == stop:
                continue
            rows = buffers.fitting[side, start:stop]
            n_runs, total = _count_runs(rows, classes, weights, buffers)
            best, split, tried, n_constant = -1.0, 0, 0, node[5]
            for turn in range(n_constant, len(pool) * (n_runs > 1 and depth + 2 < _DEEPEST)):
                drawn = turn + below(stream, len(pool) - turn)
                column = columns[drawn]
                columns[drawn], columns[turn] = columns[turn], column
                cells = bins[column]
                low, span = _draw_split(rows, cells, has_order[column], next_word(stream))
                if span < 0:  # it goes to the front, where no node below looks
                    columns[turn], columns[n_constant] = columns[n_constant], column
                    n_constant += 1
                    continue
                inside = inside_squares = outside_squares = 0.0
                at = as_index(0)
                for run in range(n_runs):
                    part = as_single(0)
                    while at < as_index(buffers.ends[run]):
                        row, at = rows[at], at + ONE
                        part += weights[row] * as_single(
                            as_index(cells[row] - low) <= as_index(span)
                        )
                    inside, inside_squares = inside + part, inside_squares + part * part
                    outside_squares += (buffers.totals[run] - part) ** 2
                purity = inside_squares / inside + outside_squares / max(total - inside, 1e-9)
                # As one number, the best split is kept without a branch to be mispredicted.
                split += (column << 16 | low << 8 | span) - split & -as_int(purity > best)
                best = max(best, purity)
                tried += 1
                if tried == n_tried or 2 * tried >= len(rows) or best >= _PURE * total:
                    break
            if tried:
                column, low, span = split >> 16, split >> 8 & 255, split & 255
                for run in range(n_runs):
                    best -= buffers.totals[run] ** 2 / total
                buffers.importances[column] += int(max(best * len(rows) / total - chance, 0))
                middle = _partition(buffers.fitting, side, start, stop, bins[column], low, span)
                between = _partition(buffers.scoring, side, first, last, bins[column], low, span)
                node[1], node[3], node[4], node[5] = middle, between, 1 - side, n_constant
                node = stack[depth + 1]
                node[0], node[1], node[2], node[3], node[4] = middle, stop, between, last, 1 - side
                node[5], depth = n_constant, depth + 2
                continue
            for run in range(n_runs):
                votes = buffers.votes[classes[rows[buffers.ends[run] - 1]]]
                vote = np.uint16(VOTE * buffers.totals[run] / total + 0.5)
                scoring = buffers.scoring[side]
                for at in range(as_index(first), as_index(last)):
                    votes[scoring[at]] += vote
