"""cAnt-Miner's numeric term for two classes: that of `cut_by_entropy`, found several times as fast.

Running counts give the entropy at every cut directly, so eight cuts are weighed at once.
"""

import numpy as np

from antrules.compiled.calls import call_int, part
from antrules.compiled.jit import as_index, as_int, inlined, subkernel
from antrules.compiled.lanes import load, spread, store
from antrules.published.ant_miner.extras import Running
from antrules.published.ant_miner.pairs import (
    HALF,
    count_pairs,
    is_kept,
    take_pair,
    weights_of,
)
from antrules.published.ant_miner.roulette import WIDTH
from antrules.published.ant_miner.workspace import KEY, Workspace
from antrules.published.common import cuts
from antrules.published.common.cuts import TINY, passes_mdl
from antrules.published.common.entropy import x_log_x_lanes
from antrules.published.common.intervals import least_per_side, purest_of
from antrules.published.common.terms import NO_TERM

CUT_SPEED = 6  # on a large table, as a multiple of `cut_by_entropy`'s
FIRST = WIDTH  # the place below all the levels; a sweep may overrun on either side


@part
def cut_two_classes(work: Workspace, covered: np.ndarray, key: int, column: int) -> int:
    last = _accumulate(work, covered, key, column)
    if last < FIRST + 2:
        return NO_TERM
    known = work.running.first[last] + work.running.second[last]
    least = least_per_side(known, as_int(2), work.settings.min_cases)
    return purest_of(work.cases, work.cutter, _split(work, last, least), column)


@inlined
def _accumulate(work: Workspace, covered: np.ndarray, key: int, column: int) -> int:
    """Give each level in use a place in `work.running`, and return the last place."""
    cases, pairs, running = work.cases, work.pairs, work.running
    from_kept, start = key == work.ant.state[KEY] and is_kept(pairs, column), 0
    if from_kept:
        start = call_int(work.parts.update_kept, (work, column))
    else:
        count_pairs(cases, covered, key, column, work.tally, pairs)
        take_pair(pairs, as_int(0))
    stop, total = FIRST + 1, 0
    for level in range(1, cases.n_levels[column]):
        pair = pairs.kept[as_index(start + level)] if from_kept else take_pair(pairs, level)
        total += pair
        running.pairs[as_index(stop)], running.levels[as_index(stop)] = total, level
        stop += pair != 0
    for place in range(as_index(FIRST), as_index(stop)):
        running.first[place], running.second[place] = weights_of(cases, running.pairs[place])
    return stop - 1


@inlined
def _split(work: Workspace, last: int, least: float) -> int:
    """As `cuts.split`. An interval has the places after `start`, up to `stop`."""
    cutter, running, start, n_intervals, depth = work.cutter, work.running, as_int(FIRST), 0, 1
    first, second, up, down = running.first, running.second, running.up, running.down
    cutter.pending[0], has_up, is_first = last, True, True
    _sweep(running, start, last, WIDTH, up)
    while depth:
        stop = cutter.pending[depth - 1]
        before = first[start] + second[start]
        total, cut = first[stop] + second[stop] - before, 0
        whole = (up[stop] if has_up else down[start]) * _is_mixed(running, start, stop)
        if whole and total >= 2 * least - TINY:
            if has_up:
                _sweep(running, stop, start, -WIDTH, down)
            else:
                _sweep(running, start, stop, WIDTH, up)
            cut = _best_cut(running, start, stop, least)
        if cut and not is_first:
            lower = first[cut] + second[cut] - before, up[cut], 1.0 + _is_mixed(running, start, cut)
            upper = total - lower[0], down[cut], 1.0 + _is_mixed(running, cut, stop)
            cut *= passes_mdl((total, whole, 2.0), lower, upper)
        if cut:
            cutter.pending[depth] = cut
            depth, has_up, is_first = depth + 1, True, False
            continue
        found = cutter.intervals[n_intervals]
        found[cuts.LAST_LEVEL] = running.levels[stop] + running.levels[stop + 1] - 1 >> 1
        found[cuts.WEIGHT], found[cuts.ENTROPY] = total, whole / total
        n_intervals, depth, has_up, start = n_intervals + 1, depth - 1, False, stop
    return n_intervals


@inlined
def _is_mixed(running: Running, start: int, stop: int) -> bool:
    pair = running.pairs[as_index(stop)] - running.pairs[as_index(start)]
    return (pair >> HALF != 0) & (pair << HALF != 0)


@subkernel
def _sweep(running: Running, start: int, stop: int, step: int, out: np.ndarray) -> None:
    """Weight times entropy (n·H) between `start` and each place as far as `stop`, up or down."""
    sign = spread(step / WIDTH)
    first, second = spread(running.first[start]), spread(running.second[start])
    for place in range(start + (1 if step > 0 else step), stop + (1 if step > 0 else step), step):
        one = (load(running.first, place) - first) * sign
        other = (load(running.second, place) - second) * sign
        store(out, place, x_log_x_lanes(one + other) - x_log_x_lanes(one) - x_log_x_lanes(other))


@inlined
def _best_cut(running: Running, start: int, stop: int, least: float) -> int:
    """The place below the boundary of highest gain; 0 if none gains."""
    first, second = running.first, running.second
    before, end = first[start] + second[start], first[stop] + second[stop]
    margin, low, high = TINY * (end - before), before + least - TINY, end - least + TINY
    best, to_beat = 0, running.down[start] - margin
    for place in range(as_index(start + 1), as_index(stop)):
        n_entropy, cut = running.up[place] + running.down[place], as_int(place)
        if n_entropy < to_beat:
            below = first[place] + second[place]
            if (below >= low) & (below <= high) & _is_mixed(running, cut - 1, cut + 1):
                best, to_beat = cut, n_entropy - margin
    return best
