"""Summing two numbers by bin at the cost of one: they are the halves of a 64-bit integer."""

import numpy as np

from antrules.compiled.jit import as_index, as_single, subkernel

GROUP = 4  # columns that are tallied together
STRIDE = 264  # a column's 256 bins, and a cache line, so that columns do not evict each other
QUANTA = np.float32(2**30)  # into which a total is divided
_SIZE = GROUP * STRIDE
# In a common bin each addition waits for the one before, so of many rows the odd ones go apart.
_MANY_ROWS = 500


def make_tallies() -> np.ndarray:
    return np.zeros(2 * _SIZE, np.int64)


@subkernel
def tally(
    cells: np.ndarray, group: np.ndarray, rows: np.ndarray, pairs: np.ndarray, tallies: np.ndarray
) -> None:
    """Add each row's pair to its bin in the first GROUP columns of `group`, or in its only two."""
    a, b, odd = group[0], group[1], _SIZE * (len(rows) >= _MANY_ROWS)
    if len(group) < GROUP:
        for at in range(len(rows)):
            pair, bins, first = pairs[at], cells[rows[at]], as_index(at % 2 * odd)
            tallies[first + bins[a]] += pair
            tallies[first + as_index(STRIDE) + bins[b]] += pair
    else:
        c, d = group[2], group[3]
        for at in range(len(rows)):
            pair, bins, first = pairs[at], cells[rows[at]], as_index(at % 2 * odd)
            tallies[first + bins[a]] += pair
            tallies[first + as_index(STRIDE) + bins[b]] += pair
            tallies[first + as_index(2 * STRIDE) + bins[c]] += pair
            tallies[first + as_index(3 * STRIDE) + bins[d]] += pair
    for at in range(odd):
        tallies[at], tallies[_SIZE + at] = tallies[at] + tallies[_SIZE + at], 0


@subkernel
def high_half(pair: int) -> float:
    return as_single(np.int32(pair >> 32))


@subkernel
def low_half(pair: int) -> float:
    """It must not be negative, or it would borrow from the other."""
    return as_single(np.int32(pair))
