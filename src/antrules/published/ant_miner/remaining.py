"""Cached counts of the remaining cases.

An ant that builds a list cuts the same columns after each rule, which removes few cases. So each
column's pairs are kept, and only the removed rows are counted and subtracted.
"""

import numpy as np

from antrules.compiled.bitsets import copy
from antrules.compiled.calls import part
from antrules.compiled.jit import as_index, as_int, inlined
from antrules.published.ant_miner.pairs import (
    CASES_KEY,
    N_GONE,
    STALE,
    Pairs,
    cost_by_bitsets,
    count_listed,
    count_pairs,
    take_pair,
)
from antrules.published.ant_miner.workspace import KEY, Workspace
from antrules.published.common.coverage import CaseSets
from antrules.published.common.tally import list_rows


@part
def update_kept(work: Workspace, column: int) -> int:
    """Bring a column's kept pairs up to date, and return where they start in `kept`."""
    cases, pairs, remaining, key = work.cases, work.pairs, work.ant.prefixes[0], work.ant.state[KEY]
    if pairs.state[CASES_KEY] != key:
        _list_gone(cases, work.everyone, remaining, pairs)
        pairs.state[CASES_KEY] = key
    start, n_counted, n_gone = pairs.starts[column], pairs.n_counted[column], pairs.state[N_GONE]
    if n_counted == n_gone:
        return start
    before, first = pairs.whole if n_counted == STALE else pairs.kept, max(n_counted, 0)
    n_left = len(cases.weights) - n_gone
    anew = min(2 * n_left, cost_by_bitsets(cases, column)) < n_gone - first
    if anew:
        count_pairs(cases, remaining, key, column, work.tally, pairs)
    else:
        count_listed(pairs, cases.levels[column], pairs.gone, first, n_gone)
    for level in range(cases.n_levels[column]):
        pair, place = take_pair(pairs, level), as_index(start + level)
        pairs.kept[place] = pair if anew else before[place] - pair
    pairs.n_counted[column] = n_gone
    return start


@inlined
def _list_gone(cases: CaseSets, everyone: np.ndarray, remaining: np.ndarray, pairs: Pairs) -> None:
    returned = as_index(0)
    for word in range(len(remaining)):
        returned |= remaining[word] & ~pairs.cases[word]
    if returned:  # another list has begun
        copy(everyone, pairs.cases)
        pairs.state[N_GONE] = 0
        for column in range(len(pairs.n_counted)):
            pairs.n_counted[column] = STALE
    for word in range(len(remaining)):
        pairs.spare[word], pairs.cases[word] = pairs.cases[word] & ~remaining[word], remaining[word]
    n_gone = pairs.state[N_GONE]
    pairs.state[N_GONE] += list_rows(cases.starts, pairs.spare, as_int(1), pairs.gone[n_gone:])
