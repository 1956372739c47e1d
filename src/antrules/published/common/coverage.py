"""Sets of cases as bitsets: which cases pass a term, and how many of each class they are."""

from typing import NamedTuple

import numpy as np

from antrules.compiled.bits import ALL_BITS, NO_BITS, ONE, WORD, lowest_bit, popcount
from antrules.compiled.bitsets import copy
from antrules.compiled.jit import as_index, inlined, kernel, subkernel
from antrules.published.common.terms import term_parts

# On so few words, LLVM's loops over vectors take longer to set up than plain ones take to run. A
# loop that ends on a word's label stays plain.
FEW_WORDS = 16


class CaseSets(NamedTuple):
    """Rows sorted by class, each class padded to whole words, so one pass counts every class."""

    levels: np.ndarray  # uint16, columns x padded rows
    below: np.ndarray  # bitsets: below[offsets[column] + level] has the rows under that level
    offsets: np.ndarray  # -1 for a column whose bitsets would take too much memory
    n_levels: np.ndarray  # of each column, counting level 0, which holds missing values
    starts: np.ndarray  # the first word of each class, then the number of words
    word_labels: np.ndarray  # the class of each word's cases, then -1
    weights: np.ndarray  # of each padded row
    class_weights: np.ndarray  # of any row of each class; NaN if they differ within it
    amounts: np.ndarray  # of each padded row, as the regressor scales them; unused for classes
    is_small: bool = False  # FEW_WORDS, bitsets for every column, and weights that go by class


@inlined
def narrow(cases: CaseSets, covered: np.ndarray, term: int, out: np.ndarray) -> None:
    """Keep the cases that pass a term. `out` may be `covered`."""
    if not cases.is_small:
        _narrow_any(cases, covered, term, out)
        return
    column, first, last, negated = term_parts(term)
    offset, flip, word = cases.offsets[as_index(column)], as_index(-negated), as_index(0)
    low, high = cases.below[as_index(offset + first)], cases.below[as_index(offset + last + 1)]
    while cases.word_labels[word] >= 0:
        out[word] = covered[word] & (low[word] ^ high[word] ^ flip)
        word += ONE


@subkernel
def _narrow_any(cases: CaseSets, covered: np.ndarray, term: int, out: np.ndarray) -> None:
    column, first, last, negated = term_parts(term)
    offset, levels = cases.offsets[column], cases.levels[column]
    if offset >= 0:
        low, high = cases.below[offset + first], cases.below[offset + last + 1]
        flip = ALL_BITS if negated else NO_BITS
        for word in range(len(out)):
            out[word] = covered[word] & (low[word] ^ high[word] ^ flip)
        return
    for word in range(len(out)):
        left, kept = covered[word], NO_BITS
        while left:
            bit = lowest_bit(left)
            level = levels[word * WORD + bit]
            kept |= np.uint64(((first <= level) & (level <= last)) ^ negated) << np.uint64(bit)
            left &= left - ONE
        out[word] = kept


@inlined
def count_rows(cases: CaseSets, one: np.ndarray, other: np.ndarray, label: int) -> int:
    """How many of one class's rows are in both sets."""
    if cases.is_small:
        return _count_few(cases, one, other, label)
    rows = 0
    for word in range(as_index(cases.starts[label]), as_index(cases.starts[label + 1])):
        rows += popcount(one[word] & other[word])
    return rows


@inlined
def _count_few(cases: CaseSets, one: np.ndarray, other: np.ndarray, label: int) -> int:
    rows, word = 0, as_index(cases.starts[label])
    while cases.word_labels[word] == label:
        rows, word = rows + popcount(one[word] & other[word]), word + ONE
    return rows


@inlined
def weigh(cases: CaseSets, one: np.ndarray, other: np.ndarray, label: int) -> float:
    """The weight of one class's cases that are in both sets."""
    weight, starts = cases.class_weights[label], cases.starts
    if cases.is_small or (weight >= 0 and starts[label + 1] - starts[label] <= FEW_WORDS):
        return _count_few(cases, one, other, label) * weight
    return _weigh_any(cases, one, other, label)


@subkernel
def _weigh_any(cases: CaseSets, one: np.ndarray, other: np.ndarray, label: int) -> float:
    if cases.class_weights[label] >= 0:
        return count_rows(cases, one, other, label) * cases.class_weights[label]
    weight = 0.0
    for word in range(cases.starts[label], cases.starts[label + 1]):
        left = one[word] & other[word]
        while left:
            weight += cases.weights[word * WORD + lowest_bit(left)]
            left &= left - ONE
    return weight


@inlined
def count(
    cases: CaseSets, one: np.ndarray, other: np.ndarray, counts: np.ndarray
) -> tuple[float, int]:
    """Count by class the cases in both sets. Returns their total and their majority class."""
    total, most, majority = 0.0, 0.0, 0
    for label in range(len(counts)):
        counts[label] = weight = weigh(cases, one, other, label)
        total += weight
        majority = label if weight > most else majority
        most = max(most, weight)
    return total, majority


@kernel
def match_rule(
    cases: CaseSets, among: np.ndarray, terms: np.ndarray, out: np.ndarray, counts: np.ndarray
) -> None:
    """The cases of `among` that pass all the terms, and their counts by class."""
    copy(among, out)
    for term in terms:
        narrow(cases, out, term, out)
    count(cases, out, out, counts)


@kernel
def fill_below(cases: CaseSets) -> None:
    """Set `cases.below`, which starts as zeros, from the levels."""
    for column in range(len(cases.levels)):
        offset, levels = cases.offsets[column], cases.levels[column]
        if offset < 0:
            continue
        for row in range(len(levels)):
            cases.below[offset + levels[row] + 1, row >> 6] |= ONE << np.uint64(row & 63)
        for level in range(offset + 1, offset + cases.n_levels[column]):
            lower, upper = cases.below[level], cases.below[level + 1]
            for word in range(len(upper)):
                upper[word] |= lower[word]
