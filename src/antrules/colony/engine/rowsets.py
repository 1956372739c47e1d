"""Work on the rows of a bitset. Arrays by row are as long as its words have bits."""

import numpy as np

from antrules.compiled.bits import NO_BITS, ONE, WORD, lowest_bit
from antrules.compiled.bitsets import list_word
from antrules.compiled.jit import as_index, as_int, as_single, inlined, subkernel
from antrules.compiled.lanes import LANES, load, spread, store, summed, where


@subkernel
def _occupied(rowset: np.ndarray, first: int, n_words: int) -> np.uint64:
    """A bit for each of up to 64 words that has a row. A branch on each would be mispredicted."""
    words = NO_BITS
    for at in range(as_index(n_words)):
        words |= as_index(rowset[as_index(first) + at] != 0) << at
    return words


@subkernel
def sample_rows(
    rowset: np.ndarray, start: int, n_words: int, rows: np.ndarray, n_rows: int, until: int
) -> tuple[int, int]:
    """List rows from the word `start` on, round the end, until there are enough.

    Returns the number of rows that are then listed, and the number of words read.
    """
    seen = 0
    while seen < n_words and n_rows < until:
        first = start + seen - len(rowset) * (start + seen >= len(rowset))
        span = min(min(WORD, n_words - seen), len(rowset) - first)
        words = _occupied(rowset, first, span)
        while words:
            word, words = first + lowest_bit(words), words & words - ONE
            n_rows = list_word(rowset[as_index(word)], word * WORD, as_int(0), rows, n_rows)
            if n_rows >= until:
                return n_rows, seen + word - first + 1
        seen += span
    return n_rows, seen


@subkernel
def has_support(rowset: np.ndarray, support: np.ndarray, least: float) -> bool:
    for word in range(len(rowset)):
        left = rowset[word]
        while left:
            least -= support[as_index(word * WORD + lowest_bit(left))]
            if least <= 0:
                return True
            left &= left - ONE
    return False


@subkernel
def total_change(rowset: np.ndarray, after: np.ndarray, before: np.ndarray) -> float:
    """The sum of `after - before` over the rows."""
    total = nothing = spread(as_single(0))
    for first in range(0, len(rowset), WORD):
        words = _occupied(rowset, first, min(WORD, len(rowset) - first))
        while words:
            word, words = first + lowest_bit(words), words & words - ONE
            bits, part = rowset[as_index(word)], nothing
            for lane in range(0, WORD, LANES):
                change = load(after, word * WORD + lane) - load(before, word * WORD + lane)
                part = part + where(bits >> as_index(lane), change, nothing)
            total = total + part
    return np.float64(summed(total))


@inlined
def assign(
    bits: np.uint64,
    word: int,
    slot: int,
    utility: np.ndarray,
    owners: np.ndarray,
    values: np.ndarray,
) -> None:
    """Have a slot's rule decide the rows of one word."""
    for lane in range(0, WORD, LANES):
        at, chosen = word * WORD + lane, bits >> as_index(lane)
        store(owners, at, where(chosen, spread(np.int32(slot)), load(owners, at)))
        store(values, at, where(chosen, load(utility, at), load(values, at)))


@subkernel
def assign_all(
    rowset: np.ndarray, slot: int, utility: np.ndarray, owners: np.ndarray, values: np.ndarray
) -> None:
    for first in range(0, len(rowset), WORD):
        words = _occupied(rowset, first, min(WORD, len(rowset) - first))
        while words:
            word, words = first + lowest_bit(words), words & words - ONE
            assign(rowset[as_index(word)], word, slot, utility, owners, values)
