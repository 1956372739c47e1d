"""A tree under construction, and the cases of the nodes on one path through it.

A node's cases are a bitset. On a large table it leaves out its empty words, so that deep nodes cost
little. On a small one, loops of a constant length are quicker.
"""

import numpy as np

from antrules.compiled.bits import ALL_BITS, NO_BITS, ONE, WORD, lowest_bit, popcount
from antrules.compiled.bitsets import copy, list_word
from antrules.compiled.jit import as_index, as_int, inlined, subkernel
from antrules.published.ant_miner.workspace import WORK, Workspace
from antrules.published.common.coverage import CaseSets
from antrules.published.common.digests import scramble
from antrules.published.common.intervals import side_of_cut
from antrules.published.common.terms import MAX_TERMS, make_term, term_parts

# A node's SPLIT is a term of the column, its cut (0 if it has categories), and the branch that
# missing values take. Its children lie side by side.
SPLIT, CHILD, N_CHILDREN, LABEL = range(4)
UNDECIDED = -1  # in place of N_CHILDREN
# ERRORS are those of its subtree before pruning, and ESTIMATE the pessimistic ones after it.
WEIGHT, WRONG, ERRORS, ESTIMATE = range(4)
NODE, BRANCH, POSITION, N_BARRED = range(4)  # POSITION: where the pheromone into NODE is stored
MAX_DEPTH = MAX_TERMS


@subkernel
def start_at_root(work: Workspace) -> None:
    copy(work.everyone, work.tree.bits[0])
    work.tree.n_words[0] = len(work.everyone)


@inlined
def branch_term(cases: CaseSets, split: int, branch: int) -> int:
    column, cut, _, _ = term_parts(split)
    if cut:
        return side_of_cut(cases, column, cut, branch == 1)
    return make_term(column, branch + 1, branch + 1)


@inlined
def position_below(term: int, depth: int) -> int:
    """Pheromone depends on the branch that leads to a node, and on that branch's depth."""
    return (scramble(term) >> 24 & 2**32 - 1) * WORD + depth + 1


@subkernel
def descend(work: Workspace, split: int, branch: int, depth: int) -> int:
    """Put the cases of a branch at the next depth, and return the branch's term."""
    cases, tree = work.cases, work.tree
    term, takes_missing = branch_term(cases, split, branch), term_parts(split)[2] == branch
    (column, first, last, _), here, deeper = term_parts(term), as_index(depth), as_index(depth + 1)
    bits, kept, offset = tree.bits[here], tree.bits[deeper], cases.offsets[as_index(column)]
    missing, below = ALL_BITS if takes_missing else NO_BITS, cases.below
    low, high, known = as_index(offset + first), as_index(offset + last + 1), as_index(offset + 1)
    n_kept = as_index(0)
    if cases.is_small:
        while cases.word_labels[n_kept] >= 0:
            passing = below[low, n_kept] ^ below[high, n_kept] | below[known, n_kept] & missing
            kept[n_kept], n_kept = bits[n_kept] & passing, n_kept + ONE
    else:
        for index in range(as_index(tree.n_words[here])):
            word, passing = tree.words[here, index], NO_BITS
            if offset >= 0:
                passing = below[low, word] ^ below[high, word] | below[known, word] & missing
            else:
                left = bits[index]
                while left:
                    bit, left = lowest_bit(left), left & left - ONE
                    level = cases.levels[column, as_int(word) * WORD + bit]
                    passes = (first <= level) & (level <= last) | (level == 0) & takes_missing
                    passing |= as_index(passes) << as_index(bit)
            passing &= bits[index]
            tree.words[deeper, n_kept], kept[n_kept] = word, passing
            n_kept += as_index(passing != 0)
    tree.n_words[deeper] = n_kept
    tree.keys[deeper] = tree.keys[here] + scramble(term + takes_missing)
    work.ant.state[WORK] += 40 + 3 * tree.n_words[here] + len(cases.starts)
    return term


@subkernel
def count_node(work: Workspace, depth: int, counts: np.ndarray) -> tuple[float, int]:
    """Count by class the cases at a depth. Returns their total and their majority class."""
    cases, tree, here = work.cases, work.tree, as_index(depth)
    words, bits, n_words = tree.words[here], tree.bits[here], as_index(tree.n_words[here])
    index, total, most, majority = as_index(0), 0.0, 0.0, 0
    for label in range(len(counts)):
        weight, class_weight, stop = 0.0, cases.class_weights[label], cases.starts[label + 1]
        while index < n_words and words[index] < stop:
            left = bits[index]
            if class_weight >= 0:
                weight += popcount(left) * class_weight
            else:
                while left:
                    weight += cases.weights[as_int(words[index]) * WORD + lowest_bit(left)]
                    left &= left - ONE
            index += ONE
        counts[label], total = weight, total + weight
        majority, most = label if weight > most else majority, max(most, weight)
    return total, majority


@subkernel
def list_node(work: Workspace, depth: int) -> int:
    """List the cases at a depth in the tally, and return how many rows they are."""
    tree, tally, n_rows = work.tree, work.tally, as_int(0)
    for index in range(tree.n_words[depth]):
        word, left = as_int(tree.words[depth, index]), tree.bits[depth, index]
        label = work.cases.word_labels[word]
        n_rows = list_word(
            left, word * WORD << tally.shift | label, tally.shift, tally.rows, n_rows
        )
    return n_rows
