"""Counting the rows of two classes by level. A *pair* is both counts in one integer."""

from typing import NamedTuple

import numpy as np

from antrules.compiled.bits import WORD
from antrules.compiled.bitsets import STEP, count
from antrules.compiled.jit import as_index, as_int, inlined, scratch, subkernel
from antrules.published.common.coverage import CaseSets, count_rows
from antrules.published.common.tally import Tally, list_once

HALF = 32  # bits; the second class's count is in the upper half of a pair
SECOND = 2**HALF  # one row of that class
COPIES = 4  # of each counter, so that successive rows of one level need not wait for each other
ROWS_PER_LEVEL, MIN_ROWS = 8, 10_000  # below either, keeping a column's pairs does not pay
CASES_KEY, N_GONE = range(2)
STALE = -1


def in_pairs(cases: CaseSets) -> bool:
    """Whether there are two classes, and a row's weight depends only on its class."""
    return len(cases.class_weights) == 2 and not np.isnan(cases.class_weights).any()


class Pairs(NamedTuple):
    """Scratch memory for counting, and the counts that `remaining` caches between rules."""

    copies: np.ndarray  # by level and copy; all zero between uses
    starts: np.ndarray  # of each column in `whole` and `kept`, then their length
    whole: np.ndarray  # the pairs of all the cases
    kept: np.ndarray  # those of the cases that remained when a column was last asked about
    cases: np.ndarray  # the bitset of the cases that remain now
    spare: np.ndarray  # another bitset
    gone: np.ndarray  # the removed rows, in order of removal, coded as in `Tally.rows`
    n_counted: np.ndarray  # by column: how many of `gone` its pairs leave out, or STALE
    state: np.ndarray  # CASES_KEY, the digest of `cases`, and N_GONE

    @classmethod
    def of(cls, cases: CaseSets, for_lists: bool) -> "Pairs":
        n_rows, n_words = len(cases.weights), cases.starts[-1]
        is_kept = n_rows >= np.maximum(ROWS_PER_LEVEL * cases.n_levels, MIN_ROWS)
        is_kept &= for_lists and in_pairs(cases)
        starts = np.cumsum([0, *cases.n_levels * is_kept])
        whole, present = np.zeros(starts[-1], np.int64), cases.weights > 0
        for column in np.flatnonzero(is_kept):
            for label in range(2):
                rows = slice(*WORD * cases.starts[label : label + 2])
                counts = np.bincount(cases.levels[column, rows][present[rows]])
                whole[starts[column] :][: len(counts)] += counts << HALF * label
        return cls(
            scratch(COPIES * cases.n_levels.max(initial=1), np.int64).reshape(-1, COPIES),
            starts,
            whole,
            np.empty_like(whole),
            np.zeros(n_words, np.uint64),
            np.empty(n_words, np.uint64),
            np.empty(n_rows + STEP if is_kept.any() else 0, np.int64),
            np.full(len(is_kept), STALE),
            scratch(2, np.int64),
        )

    @classmethod
    def unused(cls) -> "Pairs":
        none, no_bits = np.empty(0, np.int64), np.empty(0, np.uint64)
        return cls(none.reshape(0, 0), none, none, none, no_bits, no_bits, none, none, none)


@inlined
def weights_of(cases: CaseSets, pair: int) -> tuple[float, float]:
    return (pair & SECOND - 1) * cases.class_weights[0], (pair >> HALF) * cases.class_weights[1]


@inlined
def is_kept(pairs: Pairs, column: int) -> bool:
    return len(pairs.kept) > 0 and pairs.starts[column] < pairs.starts[column + 1]


@inlined
def cost_by_bitsets(cases: CaseSets, column: int) -> int:
    """The time to count a set by a column's bitsets, in units of the time to count one row."""
    cost = cases.n_levels[column] * (cases.starts[-1] // 6 + 20)
    return cost if cases.offsets[column] >= 0 else 2 * len(cases.weights)


@subkernel
def count_pairs(
    cases: CaseSets, covered: np.ndarray, key: int, column: int, tally: Tally, pairs: Pairs
) -> None:
    """Count a set of cases in the quicker way, for `take_pair`."""
    if cost_by_bitsets(cases, column) >= 2 * count(covered):  # the rows must be listed too
        n_rows = list_once(cases, covered, key, tally)
        count_listed(pairs, cases.levels[column], tally.rows, as_int(0), n_rows)
        return
    before = 0
    for level in range(cases.n_levels[column]):
        below, pair = cases.below[cases.offsets[column] + level + 1], 0
        for label in range(2):
            pair += count_rows(cases, covered, below, label) << HALF * label
        pairs.copies[level, 0], before = pair - before, pair


@subkernel
def count_listed(pairs: Pairs, levels: np.ndarray, rows: np.ndarray, start: int, stop: int) -> None:
    copies = pairs.copies
    for index in range(as_index(start), as_index(stop)):
        entry = as_index(rows[index])
        place = as_index(levels[entry >> as_index(1)]), index % as_index(COPIES)
        copies[place] += SECOND if entry & as_index(1) else 1


@inlined
def take_pair(pairs: Pairs, level: int) -> int:
    copies, pair = pairs.copies, 0
    for each in range(COPIES):
        pair, copies[as_index(level), each] = pair + copies[as_index(level), each], 0
    return pair
