"""Ant-Miner-Reg's parts: a rule predicts the mean of its cases' amounts."""

import math

import numpy as np

from antrules.compiled.bits import NO_BITS, ONE, WORD, lowest_bit
from antrules.compiled.calls import call_float, part
from antrules.compiled.jit import as_index, inlined, subkernel
from antrules.published.ant_miner.workspace import COVERED, KEY, MEASURE, WORK, Workspace, slot_of
from antrules.published.common.cuts import TINY
from antrules.published.common.digests import digest_common
from antrules.published.common.functions import Slot
from antrules.published.common.intervals import side_of_cut
from antrules.published.common.measures import QUALITY, bounded
from antrules.published.common.tally import list_once
from antrules.published.common.terms import NO_TERM

WEIGHT, SUM, SQUARES, LEVEL = range(4)


@part
def error_and_coverage(error: float, default_error: float, covered: float, total: float) -> float:
    """Brookhouse and Otero's trade between a low error and many cases."""
    gain = 1 - error / default_error if default_error > TINY * covered else 0.0
    return 0.59 * gain + 0.41 * covered / total


AMOUNT_QUALITY = Slot(
    "quality",
    "take the four numbers (error, default_error, covered, total) and return a number",
    QUALITY.signature,
    {"error_and_coverage": error_and_coverage},
)


@part
def amount_quality(work: Workspace, one: np.ndarray, other: np.ndarray) -> float:
    """`cases.amounts` must be centred on the mean of the remaining cases."""
    memo, key = work.memo, work.ant.state[KEY] + digest_common(one, other)
    slot = slot_of(memo, key)
    if memo.entries[slot, 0] != key:
        memo.scores[slot], memo.entries[slot, 1] = _measure(work, one, other)
        memo.entries[slot, 0] = key
    work.ant.state[WORK] += memo.entries[slot, 1]
    return memo.scores[slot]


@inlined
def _measure(work: Workspace, one: np.ndarray, other: np.ndarray) -> tuple[float, int]:
    """The quality of the cases in both sets, and the work of finding it."""
    weights, amounts = work.cases.weights, work.cases.amounts
    covered = total = squares = 0.0
    for word in range(len(one)):
        left = one[word] & other[word]
        while left:
            row, left = as_index(word * WORD + lowest_bit(left)), left & left - ONE
            covered += weights[row]
            total += weights[row] * amounts[row]
            squares += weights[row] * amounts[row] * amounts[row]
    steps = len(one) + int(2 * covered * work.settings.rows_per_case)
    errors = max(squares - total * total / covered, 0.0), squares
    measure, remaining = work.ant.state[MEASURE], work.ant.coverage[0, COVERED]
    return bounded(call_float(measure, (errors[0], errors[1], covered, remaining))), steps


@subkernel
def _running_moments(work: Workspace, covered: np.ndarray, key: int, column: int) -> int:
    """Fill `running` from the known values of a column, and return the levels in use."""
    cases, tally = work.cases, work.tally
    by_level, running = work.moments.by_level, work.moments.running
    levels, marks = cases.levels[column], tally.marks
    for index in range(list_once(cases, covered, key, tally)):
        row = as_index(tally.rows[index])
        level, weight, amount = as_index(levels[row]), cases.weights[row], cases.amounts[row]
        by_level[level, WEIGHT] += weight
        by_level[level, SUM] += weight * amount
        by_level[level, SQUARES] += weight * amount * amount
        marks[level >> as_index(6)] |= ONE << (level & as_index(63))
    n_levels, weight, total, squares = 0, 0.0, 0.0, 0.0
    for word in range((cases.n_levels[column] - 1) // WORD + 1):
        left, marks[word] = marks[word], NO_BITS
        while left:
            place, left = word * WORD + lowest_bit(left), left & left - ONE
            if place:
                weight += by_level[place, WEIGHT]
                total += by_level[place, SUM]
                squares += by_level[place, SQUARES]
                running[n_levels, WEIGHT], running[n_levels, SUM] = weight, total
                running[n_levels, SQUARES], running[n_levels, LEVEL] = squares, place
                n_levels += 1
            by_level[place, WEIGHT] = by_level[place, SUM] = by_level[place, SQUARES] = 0.0
    return n_levels


@inlined
def _spread(weight: float, total: float, squares: float) -> float:
    """The standard deviation of some cases, times their weight."""
    excess = weight * squares - total * total
    return math.sqrt(excess) if excess > TINY * weight * squares else 0.0


@part
def cut_by_deviation(work: Workspace, covered: np.ndarray, key: int, column: int) -> int:
    """The less dispersed side of the cut that most reduces the standard deviation, as in M5.

    Of equal sides it is the larger.
    """
    last, running = _running_moments(work, covered, key, column) - 1, work.moments.running
    if last < 1:
        return NO_TERM
    weight, total, squares = running[last, WEIGHT], running[last, SUM], running[last, SQUARES]
    least, lowest = work.settings.min_cases - TINY, _spread(weight, total, squares)
    best, margin, is_upper = -1, 1e-6 * lowest, False
    for index in range(last):
        below, above = running[index, WEIGHT], weight - running[index, WEIGHT]
        if below < least or above < least:
            continue
        lower = _spread(below, running[index, SUM], running[index, SQUARES])
        upper = _spread(above, total - running[index, SUM], squares - running[index, SQUARES])
        if lower + upper < lowest - margin:
            best, lowest, lead = index, lower + upper, lower / below - upper / above
            is_upper = lead > 0 if abs(lead) > margin / weight else above > below
    if best < 0:
        return NO_TERM
    cut = int(running[best, LEVEL] + running[best + 1, LEVEL] - 1) // 2  # halfway across the gap
    return side_of_cut(work.cases, column, cut, is_upper)
