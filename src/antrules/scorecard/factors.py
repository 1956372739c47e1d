"""Terms as the search holds them: products of factors, each packed into one integer.

A factor is a condition, worth 0 or 1, or a ramp, which rises from 0 to 1 between two knots.
"""

import struct
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from antrules.compiled.jit import as_index, inlined, kernel, subkernel

WITHIN = 0  # the bins from `low` to `high`; none if `low` > `high`
EXCEPT = 1  # every bin but `low`
RAMP = 2  # from knot `low` to knot `high`
LAST_BIN = 255
LONGEST_TERM = 4
NO_FACTOR = -1
COLUMN_SHIFT = 24
_KIND_SHIFT = 17
_LOW_SHIFT = 8
_WORDS, _NO_FACTORS = struct.Struct(f"{LONGEST_TERM}q"), (NO_FACTOR,) * LONGEST_TERM
NO_FIXED = np.zeros((0, 0), np.float32)

Product = tuple[int, ...]  # packed factors in rising order; the empty product is the start


class Cells(NamedTuple):
    """Some rows of the table, as the kernels read them."""

    bins: np.ndarray  # uint8, columns x rows; bin 0 holds missing values
    numbers: np.ndarray  # float32, columns x rows, standardised; no columns if there are no ramps
    knots: np.ndarray  # float32, columns x bins: the number at which each bin ends

    def take(self, rows: np.ndarray) -> "Cells":
        return Cells(self.bins.take(rows, axis=1), self.numbers.take(rows, axis=1), self.knots)


def pack(column: int, kind: int, low: int, high: int, or_missing: int) -> int:
    return (
        column << COLUMN_SHIFT | kind << _KIND_SHIFT | or_missing << 16 | low << _LOW_SHIFT | high
    )


def blank_of(column: int) -> int:
    """The condition that the column is missing."""
    return pack(column, WITHIN, 1, 0, 1)


def unpack(factor: int) -> tuple[int, int, int, int, int]:
    return (
        factor >> COLUMN_SHIFT,
        factor >> _KIND_SHIFT & 3,
        factor >> _LOW_SHIFT & LAST_BIN,
        factor & LAST_BIN,
        factor >> 16 & 1,
    )


def is_ramp(factor: int) -> bool:
    return factor >> _KIND_SHIFT & 3 == RAMP


def side_of(factor: int) -> int:
    """1 if the factor of an ordered column rises with it, -1 if it falls, and 0 if it is level."""
    if factor >> _KIND_SHIFT & 3 == RAMP or factor >> _LOW_SHIFT & LAST_BIN > 1:
        return 1
    return -1 if 0 < factor & LAST_BIN < LAST_BIN else 0


def cut_of(factor: int) -> int:
    """The bin after which a step of an ordered column cuts, or 0 if the factor is no step."""
    low, high = factor >> _LOW_SHIFT & LAST_BIN, factor & LAST_BIN
    if factor >> _KIND_SHIFT & 3 != WITHIN:
        return 0
    return low - 1 if high == LAST_BIN else high if low == 1 else 0


pack_in_kernel, unpack_in_kernel = inlined(pack), inlined(unpack)
side_in_kernel, cut_in_kernel = inlined(side_of), inlined(cut_of)


def required_sign(product: Product, trends: np.ndarray) -> int:
    """That which monotone columns demand of a term's points, or 0."""
    demands = sum([side_of(factor) * int(trends[factor >> COLUMN_SHIFT]) for factor in product])
    return (demands > 0) - (demands < 0)


@lru_cache(2**12)
def shortened(product: Product) -> tuple[tuple[Product, int], ...]:
    """The product without each of its factors in turn, and that factor."""
    return tuple((product[:at] + product[at + 1 :], factor) for at, factor in enumerate(product))


@lru_cache(2**12)
def _as_bytes(product: Product) -> bytes:
    return _WORDS.pack(*product, *_NO_FACTORS[len(product) :])


def as_array(products: Sequence[Product], n_fixed: int = 0) -> np.ndarray:
    """Products x LONGEST_TERM, padded with NO_FACTOR. `n_fixed` empty products come first."""
    words = bytearray().join([_as_bytes(()) * n_fixed, *map(_as_bytes, products)])
    return np.ndarray((n_fixed + len(products), LONGEST_TERM), np.int64, words)


def evaluate(products: Sequence[Product], cells: Cells) -> np.ndarray:
    """Products x rows, as float32."""
    n_rows = cells.bins.shape[1]
    values, ones = np.empty((len(products), n_rows), np.float32), np.ones(n_rows, np.float32)
    write_values(as_array(products), cells, NO_FIXED, ones, 0, n_rows, values)
    return values


def rows_of(product: Product, cells: Cells) -> np.ndarray:
    """The places of the rows that it applies to."""
    return (evaluate([product], cells)[0] > 0).nonzero()[0]


@kernel
def write_values(
    terms: np.ndarray,
    cells: Cells,
    fixed: np.ndarray,
    scale: np.ndarray,
    start: int,
    size: int,
    out: np.ndarray,
) -> None:
    """Terms x `size` rows from `start`, times each row's `scale`. The first are `fixed`."""
    first = as_index(start)
    for at in range(len(terms)):
        values = out[at]
        for row in range(as_index(size)):
            values[row] = scale[first + row]
        for row in range(as_index(size if at < len(fixed) else 0)):
            values[row] *= fixed[at, first + row]
        multiply(terms[at], cells, first, size, values)


@subkernel
def multiply(factors: np.ndarray, cells: Cells, start: int, size: int, values: np.ndarray) -> None:
    """By one product's values on `size` rows from `start`."""
    (bins, numbers, knots), zero, one = cells, np.float32(0), np.float32(1)
    for place in range(LONGEST_TERM):
        if factors[place] == NO_FACTOR:
            break
        column, kind, low, high, or_missing = unpack_in_kernel(factors[place])
        if kind == RAMP:
            foot = knots[column, low]
            slope = one / (knots[column, high] - foot)
            for row in range(size):
                rise = (numbers[column, start + as_index(row)] - foot) * slope
                rise = rise if rise > zero else zero
                values[row] *= rise if rise < one else one
        else:
            first, last = np.uint8(low), np.uint8(high)
            for row in range(size):
                bin = bins[column, start + as_index(row)]
                inside = ((bin >= first) & (bin <= last)) != (kind == EXCEPT)
                passes = inside if bin else or_missing == 1
                values[row] *= one if passes else zero
