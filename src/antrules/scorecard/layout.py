"""Where a pool's terms lie in the table.

A line of the table is a column, or an interaction. A mark says that a term uses a line, names one
of its values, or changes its points after some bin: by a jump, or by starting or ending a slope.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from antrules.compiled.jit import as_bool, as_int, inlined, kernel
from antrules.compiled.packed import packed
from antrules.scorecard.factors import (
    COLUMN_SHIFT,
    LONGEST_TERM,
    NO_FACTOR,
    RAMP,
    cut_in_kernel,
    side_in_kernel,
    unpack_in_kernel,
)

SUPPORT, GRADIENT, CURVATURE = range(3)  # of `Profiles.sums`
USE, VALUE, JUMP, START, END = range(5)  # the kinds of mark
MOST_LINES = LONGEST_TERM + 1  # that one term has marks on
_SUSPECT = 0.75  # two lines cannot cancel unless some of their terms correlate this much
_MARK = np.dtype(
    [
        ("height", "f8"),  # the jump or slope for one point, averaged over the rows
        ("column", "i4"),  # beyond the table's columns, for an interaction's own line
        ("term", "u2"),
        ("place", "u1"),
        ("kind", "u1"),
        ("is_own", "?"),  # or else the term is an interaction that involves this column
    ],
    align=True,
)
_LINE = np.dtype(
    [
        (name, "i8")
        for name in ("column", "first_mark", "stop_mark", "first_term", "stop_term", "n_suspects")
    ]
)


class Profiles(NamedTuple):
    """What is known of each column before any term is chosen."""

    sums: np.ndarray  # columns x bins x 3, over bins 1 to each, for the model without terms
    knots: np.ndarray
    n_bins: np.ndarray
    has_order: np.ndarray
    trends: np.ndarray


class Layout(NamedTuple):
    marks: np.ndarray  # sorted by line and place
    lines: np.ndarray
    own_terms: np.ndarray  # of each line in turn
    lines_of: np.ndarray  # terms x MOST_LINES, padded with -1
    suspects: np.ndarray  # for each line, those that might cancel it
    covariances: np.ndarray  # of the terms
    profiles: Profiles


def lay_out(terms: np.ndarray, gram: np.ndarray, profiles: Profiles) -> Layout:
    """`terms` is terms x factors, and `gram` is theirs, with the start's first."""
    n_terms = len(terms)
    marks, keys = np.empty((2, 2 * terms.size), _MARK), np.empty(2 * terms.size, np.int64)
    lines, own_terms = np.zeros(MOST_LINES * n_terms, _LINE), np.empty(n_terms, np.uint16)
    lines_of = np.empty((n_terms, MOST_LINES), np.int64)
    n_lines = _mark(terms, profiles, marks[0], keys, marks[1], lines, own_terms, lines_of)
    lines, covariances = lines[:n_lines], np.empty((n_terms, n_terms))
    suspects = np.empty((n_lines, n_lines), np.uint16)
    _find_suspects(gram, lines, own_terms, covariances, suspects)
    return packed(Layout(marks[1], lines, own_terms, lines_of, suspects, covariances, profiles))


@inlined
def _share(factor: int, profiles: Profiles) -> float:
    """About the mean of a factor over the rows."""
    column, kind, low, high, _ = unpack_in_kernel(factor)
    sums, last = profiles.sums, profiles.n_bins[column] - 1
    if low > high:
        return 0.1
    top, whole = sums[column, min(high, last), SUPPORT], sums[column, last, SUPPORT]
    if kind == RAMP:
        return 1 - (sums[column, low, SUPPORT] + top) / 2 / whole
    share = (top - sums[column, low - 1, SUPPORT]) / whole
    return 1 - share if kind else share


@partial(kernel, nogil=False)
def _mark(
    terms: np.ndarray,
    profiles: Profiles,
    unsorted: np.ndarray,
    keys: np.ndarray,
    marks: np.ndarray,
    lines: np.ndarray,
    own_terms: np.ndarray,
    lines_of: np.ndarray,
) -> int:
    """Returns the number of lines."""
    count = as_int(0)
    for term in range(len(terms)):
        is_alone = terms[term, 1] == NO_FACTOR
        for at in range(MOST_LINES):
            lines_of[term, at] = -1
            factor = terms[term, at] if at < LONGEST_TERM else NO_FACTOR
            column, kind, low, high, _ = unpack_in_kernel(factor)
            place, mark_kind, height = as_int(0), as_int(USE), 1.0
            if at == LONGEST_TERM and not is_alone:
                column = len(profiles.n_bins) + term
            elif factor == NO_FACTOR:
                continue
            elif kind == RAMP:
                place, mark_kind = low, as_int(START)
                height /= profiles.knots[column, high] - profiles.knots[column, low]
            elif profiles.has_order[column] and cut_in_kernel(factor):
                place, mark_kind = cut_in_kernel(factor), as_int(JUMP)
                height *= side_in_kernel(factor)
            elif is_alone and low == high:
                place, mark_kind = low, as_int(VALUE)
            for other in range(LONGEST_TERM):
                if NO_FACTOR < terms[term, other] >> COLUMN_SHIFT != column:
                    height *= _share(terms[term, other], profiles)
            for _ in range(1 + (mark_kind == START)):
                mark, keys[count] = unsorted[count], (column << 8 | place) << 20 | count
                mark.term, mark.column, mark.place, mark.kind = term, column, place, mark_kind
                mark.is_own, mark.height = is_alone or at == LONGEST_TERM, height
                count, place, mark_kind, height = count + 1, high, as_int(END), -height
    for at in range(count):
        rank = as_int(0)
        for other in range(count):
            rank += keys[other] < keys[at]
        marks[rank] = unsorted[at]
    number, n_own = as_int(-1), as_int(0)
    for at in range(count):
        mark = marks[at]
        if at == 0 or mark.column != marks[at - 1].column:
            number += 1
            lines[number].column = mark.column
            lines[number].first_mark, lines[number].first_term = at, n_own
        if mark.is_own and mark.kind != END:
            own_terms[n_own], n_own = mark.term, n_own + 1
        lines[number].stop_mark, lines[number].stop_term = at + 1, n_own
        slot = as_int(0)
        while -1 < lines_of[mark.term, slot] < number:
            slot += 1
        lines_of[mark.term, slot] = number
    return number + 1


@partial(kernel, nogil=False)
def _find_suspects(
    gram: np.ndarray,
    lines: np.ndarray,
    own_terms: np.ndarray,
    covariances: np.ndarray,
    suspects: np.ndarray,
) -> None:
    for term in range(len(covariances)):
        mean = gram[0, term] / gram[0, 0]
        for other in range(len(covariances)):
            covariances[term, other] = gram[term, other] - mean * gram[0, other]
    for number in range(len(lines)):
        line = lines[number]
        for earlier in range(number):
            rival, is_suspect = lines[earlier], as_bool(False)
            for at in range(line.first_term, line.stop_term):
                for against in range(rival.first_term, rival.stop_term):
                    term, other = own_terms[at], own_terms[against]
                    limit = _SUSPECT**2 * covariances[term, term] * covariances[other, other]
                    is_suspect |= covariances[term, other] ** 2 > limit
            suspects[number, line.n_suspects], suspects[earlier, rival.n_suspects] = earlier, number
            line.n_suspects += is_suspect
            rival.n_suspects += is_suspect
