"""Conditions as single integers, and rules as short rows of them.

From the lowest bit up, a condition holds its bins, the flag "or missing", its kind and its column.
The bins of a threshold are one number, and those of a set are a bit for each. IN without bins, and
with the flag, is "is missing"; NOT_IN without either is "is not missing".
"""

import numpy as np

from antrules.binning.grouping import CATEGORY_BINS
from antrules.compiled.bits import popcount
from antrules.compiled.jit import as_index, subkernel

AT_MOST, ABOVE, IN, NOT_IN = range(4)
OR_MISSING = 1 << CATEGORY_BINS
BINS = OR_MISSING - 1
KIND_SHIFT = CATEGORY_BINS + 1
COLUMN_SHIFT = KIND_SHIFT + 2

# A rule is its candidate, its number of conditions, and those. A list is rules, the default last.
CANDIDATE, LENGTH, FIRST = range(3)
LONGEST_RULE = 12  # tests; a set is one
RULE_WIDTH = FIRST + LONGEST_RULE
# A proposal is a rule, the slots of the rule just below it and of any that it replaces, and the
# number of the trial that made it.
BELOW, REPLACED, TRIAL, PROPOSAL_WIDTH = range(RULE_WIDTH, RULE_WIDTH + 4)


@subkernel
def pack(column: int, kind: int, bins: int, or_missing: bool) -> int:
    return column << COLUMN_SHIFT | kind << KIND_SHIFT | or_missing * OR_MISSING | bins


@subkernel
def size_of(condition: int) -> int:
    return max(popcount(as_index(condition & BINS)), 1) if condition >> KIND_SHIFT & IN else 1


@subkernel
def rule_size(rule: np.ndarray) -> int:
    size = 0
    for at in range(FIRST, FIRST + rule[LENGTH]):
        size += size_of(rule[at])
    return size


def unpack(condition: int) -> tuple[int, int, list[int], bool]:
    """The column, the kind, the bins and whether missing values pass."""
    kind, held = condition >> KIND_SHIFT & 3, condition & BINS
    bins = [held] if kind < IN else [bin for bin in range(held.bit_length()) if held >> bin & 1]
    return condition >> COLUMN_SHIFT, kind, bins, condition & OR_MISSING > 0


def default_only(candidate: int) -> np.ndarray:
    rules = np.zeros((1, RULE_WIDTH), np.int64)
    rules[0, CANDIDATE] = candidate
    return rules
