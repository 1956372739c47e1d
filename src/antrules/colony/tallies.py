"""Summing two numbers by bin at the cost of one: they are the halves of a 64-bit integer."""

import numpy as np

from antrules.compiled.jit import as_index, as_single, subkernel

GROUP = 4  # columns that are tallied together
STRIDE = 264  # a column's 256 bins, and a cache line, so that columns do not evict each other
QUANTA = np.float32(2**30)  # into which a total is divided


def make_tallies() -> np.ndarray:
    return np.zeros(GROUP * STRIDE, np.int64)


@subkernel
def tally(
    cells: np.ndarray, group: np.ndarray, rows: np.ndarray, pairs: np.ndarray, tallies: np.ndarray
) -> None:
    """Add each row's pair to its bin in the first GROUP columns of `group`, or in its only two."""
    a, b = group[0], group[1]
    if len(group) < GROUP:
        for at in range(len(rows)):
            pair, bins = pairs[at], cells[rows[at]]
            tallies[bins[a]] += pair
            tallies[as_index(STRIDE) + bins[b]] += pair
        return
    c, d = group[2], group[3]
    for at in range(len(rows)):
        pair, bins = pairs[at], cells[rows[at]]
        tallies[bins[a]] += pair
        tallies[as_index(STRIDE) + bins[b]] += pair
        tallies[as_index(2 * STRIDE) + bins[c]] += pair
        tallies[as_index(3 * STRIDE) + bins[d]] += pair


@subkernel
def high_half(pair: int) -> float:
    return as_single(np.int32(pair >> 32))


@subkernel
def low_half(pair: int) -> float:
    """It must not be negative, or it would borrow from the other."""
    return as_single(np.int32(pair))
