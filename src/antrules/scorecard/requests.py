"""What the histograms are asked: which factor to seek on which column, for which parent."""

from functools import partial

import numpy as np

from antrules.compiled.jit import as_int, inlined, kernel
from antrules.scorecard.factors import (
    COLUMN_SHIFT,
    LONGEST_TERM,
    NO_FACTOR,
    RAMP,
    cut_in_kernel,
    side_in_kernel,
    unpack_in_kernel,
)
from antrules.scorecard.facts import ABOVE, AT_MOST, HINGES, RAMPS, ColumnFacts

# The fields of a request. Its answer replaces the chosen term REPLACED, or adds a term if that is
# -1, whose points must have the SIGN and follow the TREND. Hinges are anchored at the knots LOW and
# HIGH, and the search for a ramp starts from those unless they are equal. With a SPLIT, a step is
# sought only above that bin, or if it is negative, only below its opposite. A hinge is then sought
# on that side of its anchor.
PARENT, COLUMN, KINDS, REPLACED, LOW, HIGH, SIGN, TREND, SPLIT = range(9)
_N_FIELDS = SPLIT + 1
_QUARTERS = 4  # two directions, on each of two sides


def requests_for(
    parents: np.ndarray,
    is_extended: np.ndarray,
    chosen: np.ndarray,
    worths: np.ndarray,
    anchors: np.ndarray,
    columns: ColumnFacts,
    trends: np.ndarray,
    is_lone: np.ndarray,
) -> np.ndarray:
    """To add a factor to each parent, and to move the one that a chosen term adds to it.

    `is_extended` is parents x columns. `chosen` has the fixed terms first, and `worths` lacks them.
    `anchors` is columns x 2, with zeros for a column that has no curve.
    """
    most = is_extended.size + _QUARTERS * len(trends) + LONGEST_TERM * len(chosen)
    requests, added = np.zeros((most, _N_FIELDS), np.int64), np.empty(len(chosen), np.int64)
    terms = parents, is_extended, chosen, worths
    return requests[: _write(*terms, anchors, columns, trends, is_lone, added, requests)]


@partial(kernel, nogil=False)
def _write(
    parents: np.ndarray,
    is_extended: np.ndarray,
    chosen: np.ndarray,
    worths: np.ndarray,
    anchors: np.ndarray,
    columns: ColumnFacts,
    trends: np.ndarray,
    is_lone: np.ndarray,
    added: np.ndarray,
    requests: np.ndarray,
) -> int:
    count, n_fixed = as_int(0), len(chosen) - len(worths)
    for place in range(len(parents)):
        parent = parents[place]
        is_start = parent[0] == NO_FACTOR
        for at in range(len(chosen)):
            added[at] = _added_factor(chosen[at], parent)
        for column in range(len(trends)):
            low, high = anchors[column, 0] * is_start, anchors[column, 1] * is_start
            kinds = columns.kinds_alone[column] | HINGES * (low != high)
            if not is_start:
                kinds = 0 if is_lone[column] else _joint_kinds(parent, column, columns)
            first, trend, main_cut, most_worth = count, trends[column], as_int(0), -1.0
            for at in range(n_fixed, len(chosen) if kinds else 0):
                if added[at] >> COLUMN_SHIFT == column:
                    _, kind, foot, top, _ = unpack_in_kernel(added[at])
                    move = requests[count]
                    move[REPLACED], move[TREND] = at, 0 if is_start and kind == RAMP else trend
                    if kind == RAMP:
                        move[LOW], move[HIGH] = foot, top
                    count, cut = count + 1, cut_in_kernel(added[at])
                    if cut and worths[at - n_fixed] >= most_worth:
                        main_cut, most_worth = cut, worths[at - n_fixed]
            # A table's best change may go against its trend. So seek the best in each direction,
            # on each side of its anchor or its worthiest step.
            split = low if low > high else high
            if is_start and columns.has_order[column] and not split and not trend:
                split = main_cut
            n_additions = _QUARTERS if split else 1
            for quarter in range(n_additions if kinds and is_extended[place, column] else 0):
                addition = requests[count]
                addition[REPLACED], addition[LOW], addition[HIGH] = -1, low, high
                addition[TREND] = 1 - 2 * (quarter & 1) if split else trend
                addition[SPLIT], count = split if quarter < 2 else -split, count + 1
            for at in range(first, count):
                request = requests[at]
                request[PARENT], request[COLUMN], request[KINDS] = place, column, kinds
    return count


@inlined
def _added_factor(term: np.ndarray, parent: np.ndarray) -> int:
    """The one factor that a term has beyond a parent, or else NO_FACTOR."""
    found, matched = as_int(NO_FACTOR), as_int(0)
    for at in range(LONGEST_TERM):
        if term[at] == parent[matched]:
            matched += 1
        elif found == NO_FACTOR and term[at] != NO_FACTOR:
            found = term[at]
        else:
            return NO_FACTOR
    return found


@inlined
def _joint_kinds(parent: np.ndarray, column: int, columns: ColumnFacts) -> int:
    """The kinds of factor on a column that may join a parent."""
    kinds = columns.kinds[column]
    for at in range(LONGEST_TERM):
        if parent[at] != NO_FACTOR:
            used, kind, _, _, _ = unpack_in_kernel(parent[at])
            if kind == RAMP:
                kinds &= ~RAMPS
            if used == column:  # only the other end of an interval within an interaction
                is_cut = kind != RAMP and columns.has_order[column] and parent[1] != NO_FACTOR
                side = side_in_kernel(parent[at]) * is_cut
                kinds &= AT_MOST if side > 0 else ABOVE if side < 0 else 0
    return kinds
