"""How a column would split a node's cases, and the heuristic that follows from it at the root."""

import math

import numpy as np
from numba import float64, int64

from antrules.binning.bins import FIRST_CATEGORY_BIN
from antrules.compiled.calls import call_float, call_int, part
from antrules.compiled.jit import as_int, inlined, subkernel
from antrules.published.ant_miner.workspace import Workspace
from antrules.published.common import cuts
from antrules.published.common.cuts import TINY, best_cut, gather_blocks, sweep
from antrules.published.common.encoded import Encoded
from antrules.published.common.entropy import x_log_x
from antrules.published.common.functions import Slot
from antrules.published.common.heuristics import Graph
from antrules.published.common.intervals import least_per_side
from antrules.published.common.measures import bounded
from antrules.published.common.tally import tally_column
from antrules.published.common.terms import make_term, term_parts
from antrules.published.tree.nodes import list_node, start_at_root

NO_CUT, TOO_FEW = -1, -2  # in place of a split


def tree_graph(encoded: Encoded) -> Graph:
    """A vertex for each column. Those with an order are open."""
    return Graph.of(
        [make_term(column, 0, 0 if encoded.has_order(column) else FIRST_CATEGORY_BIN)]
        for column in range(len(encoded.columns))
    )


@part
def find_split(work: Workspace, depth: int, column: int) -> int:
    """The split of the cases at a depth. Missing values go with the largest branch."""
    cases, tally, cutter = work.cases, work.tally, work.cutter
    n_cells = tally_column(cases.levels[column], cases.weights, tally, list_node(work, depth))
    tally.cells[n_cells] = -1
    if not work.graph.is_open[column]:
        return _split_by_category(work, n_cells, column)
    blocks, start = cutter.blocks, as_int(0)
    n_blocks = gather_blocks(tally, n_cells, blocks)
    if n_blocks < 2:
        return NO_CUT
    sweep(cutter, start, n_blocks, as_int(cuts.UP))
    sweep(cutter, start, n_blocks, as_int(cuts.DOWN))
    known = blocks[n_blocks - 1, cuts.RUNNING]
    least = least_per_side(known, len(cutter.classes), work.settings.min_cases)
    above = best_cut(blocks, start, n_blocks, 0.0, least)
    if not above:
        return NO_CUT
    if depth == 0:
        n_cuts = 0
        for index in range(n_blocks - 1):
            smaller = min(blocks[index, cuts.RUNNING], known - blocks[index, cuts.RUNNING])
            n_cuts += blocks[index, cuts.BOUNDARY] > 0 and smaller >= least - TINY
        cutter.pending[0] = n_cuts
    larger = as_int(known > 2 * blocks[above - 1, cuts.RUNNING])
    return make_term(column, int(blocks[above - 1, cuts.BOUNDARY]), larger)


@inlined
def _split_by_category(work: Workspace, n_cells: int, column: int) -> int:
    tally, n_large, largest, most, weight = work.tally, 0, 0, 0.0, 0.0
    for index in range(n_cells):
        level, weight = tally.cells[index] >> tally.shift, weight + tally.amounts[index]
        if tally.cells[index + 1] >> tally.shift == level:
            continue
        n_large += level > 0 and weight >= work.settings.min_cases - TINY
        if level > 0 and weight > most:
            largest, most = level - 1, weight
        weight = 0.0
    return make_term(column, as_int(0), largest) if n_large >= 2 else TOO_FEW


@subkernel
def _gain_and_split_information(counts: np.ndarray, n_tests: int) -> tuple[float, float]:
    """C4.5's, in bits times cases. The gain is that of the known values, less a charge for cuts."""
    known = sizes = cells = classes = missing = 0.0
    for branch in range(len(counts) - 1):
        size = 0.0
        for weight in counts[branch]:
            size, cells = size + weight, cells + x_log_x(weight)
        known, sizes = known + size, sizes + x_log_x(size)
    for label in range(counts.shape[1]):
        in_class = 0.0
        for branch in range(len(counts) - 1):
            in_class += counts[branch, label]
        classes, missing = classes + x_log_x(in_class), missing + counts[-1, label]
    gain = x_log_x(known) - classes - (sizes - cells) - math.log2(n_tests)
    return gain, x_log_x(known + missing) - sizes - x_log_x(missing)


@part
def gain_ratio(counts: np.ndarray, n_tests: int) -> float:
    gain, split_information = _gain_and_split_information(counts, n_tests)
    return gain / split_information


@part
def information_gain(counts: np.ndarray, n_tests: int) -> float:
    return _gain_and_split_information(counts, n_tests)[0]


@part
def no_heuristic(counts: np.ndarray, n_tests: int) -> float:
    return 1.0


SPLIT_HEURISTIC = Slot(
    "heuristic",
    "take (counts, n_tests) and return a number",
    float64(float64[:, ::1], int64),
    {"gain_ratio": gain_ratio, "information_gain": information_gain, "none": no_heuristic},
)


@part
def rate_columns(work: Workspace, _: int) -> int:
    """Make each column's heuristic on all the cases its prior."""
    tally, ant = work.tally, work.ant
    start_at_root(work)
    for column in range(len(work.graph.terms)):
        split, value = call_int(work.parts.split, (work, as_int(0), column)), 0.0
        if split >= 0 and not work.signal[0]:
            cut, index = term_parts(split)[1], 0
            counts = work.tree.counts[: 3 if cut else work.cases.n_levels[column]]
            for branch in range(len(counts)):
                for label in range(counts.shape[1]):
                    counts[branch, label] = 0.0
            while tally.cells[index] >= 0:
                level, label = divmod(tally.cells[index], 1 << tally.shift)
                branch = as_int(level > cut) if cut and level else level - 1
                counts[branch, label] += tally.amounts[index]
                index += 1
            n_tests = work.cutter.pending[0] if cut else 1
            value = bounded(call_float(work.parts.heuristic, (counts, n_tests)))
            value = math.pow(value if value > 1e-12 else 0.0, work.settings.alpha)
        ant.priors[column] = value
    return 0
