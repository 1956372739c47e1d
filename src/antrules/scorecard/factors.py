"""Terms as the search holds them: products of factors, each packed into one integer.

A factor is a condition, worth 0 or 1, or a ramp, which rises from 0 to 1 between two knots.
"""

import struct
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from antrules.compiled.bare import bare_kernel, inlined

WITHIN = 0  # the bins from `low` to `high`; none if `low` > `high`
EXCEPT = 1  # every bin but `low`
RAMP = 2  # from knot `low` to knot `high`
LAST_BIN = 255
LONGEST_TERM = 4
NO_FACTOR = -1
COLUMN_SHIFT = 24
_CACHED_VALUES = 2**17

Product = tuple[int, ...]  # packed factors in rising order; the empty product is the start


class Cells(NamedTuple):
    """Some rows of the table, as the kernels read them."""

    bins: np.ndarray  # uint8, columns x rows; bin 0 holds missing values
    numbers: np.ndarray  # float32, columns x rows, standardised; no columns if there are no ramps
    knots: np.ndarray  # float32, columns x bins: the number at which each bin ends

    def take(self, rows: np.ndarray) -> "Cells":
        return Cells(self.bins.take(rows, axis=1), self.numbers.take(rows, axis=1), self.knots)


def pack(column: int, kind: int, low: int, high: int, or_missing: int) -> int:
    return column << COLUMN_SHIFT | kind << 17 | or_missing << 16 | low << 8 | high


def unpack(factor: int) -> tuple[int, int, int, int, int]:
    return (
        factor >> COLUMN_SHIFT,
        factor >> 17 & 3,
        factor >> 8 & 255,
        factor & 255,
        factor >> 16 & 1,
    )


pack_in_kernel, _unpack_in_kernel = inlined(pack), inlined(unpack)


def side_of(factor: int) -> int:
    """1 if the factor of an ordered column rises with it, -1 if it falls, and 0 if it is level."""
    _, kind, low, high, _ = unpack(factor)
    return 1 if kind == RAMP or low > 1 else -1 if 0 < high < LAST_BIN else 0


def required_sign(product: Product, trends: np.ndarray) -> int:
    """That which monotone columns demand of a term's points, or 0."""
    demands = sum([side_of(factor) * int(trends[factor >> COLUMN_SHIFT]) for factor in product])
    return (demands > 0) - (demands < 0)


@lru_cache(2**12)
def shortened(product: Product) -> tuple[tuple[Product, int], ...]:
    """The product without each of its factors in turn, and that factor."""
    return tuple((product[:at] + product[at + 1 :], own) for at, own in enumerate(product))


@lru_cache(2**12)
def _as_bytes(product: Product) -> bytes:
    return struct.pack(f"{LONGEST_TERM}q", *product, *[NO_FACTOR] * (LONGEST_TERM - len(product)))


def as_array(products: Sequence[Product]) -> np.ndarray:
    """Products x LONGEST_TERM, padded with NO_FACTOR."""
    return np.ndarray((len(products), LONGEST_TERM), np.int64, b"".join(map(_as_bytes, products)))


def evaluate(
    products: Sequence[Product], cells: Cells, scale: np.ndarray | float = 1.0
) -> np.ndarray:
    """Products x rows, as float32, with each row's values times `scale`."""
    values = np.empty((len(products), cells.bins.shape[1]), np.float32)
    values[:] = scale
    _multiply(as_array(products), *cells, values)
    return values


def total_of(products: Sequence[Product], points: np.ndarray, cells: Cells) -> np.ndarray:
    total = np.zeros(cells.bins.shape[1], np.float32)
    stride = 1 + _CACHED_VALUES // len(total)
    for at in range(0, len(products), stride):
        total += np.dot(points[at : at + stride], evaluate(products[at : at + stride], cells))
    return total


@bare_kernel
def _multiply(
    products: np.ndarray, bins: np.ndarray, numbers: np.ndarray, knots: np.ndarray, out: np.ndarray
) -> None:
    zero, one = np.float32(0), np.float32(1)
    for at in range(len(products)):
        for place in range(LONGEST_TERM):
            if products[at, place] == NO_FACTOR:
                break
            column, kind, low, high, or_missing = _unpack_in_kernel(products[at, place])
            if kind == RAMP:
                start = knots[column, low]
                slope = one / (knots[column, high] - start)
                for row in range(out.shape[1]):
                    rise = (numbers[column, row] - start) * slope
                    rise = rise if rise > zero else zero
                    out[at, row] *= rise if rise < one else one
            else:
                first, last = np.uint8(low), np.uint8(high)
                for row in range(out.shape[1]):
                    bin = bins[column, row]
                    inside = ((bin >= first) & (bin <= last)) != (kind == EXCEPT)
                    passes = inside if bin else or_missing == 1
                    out[at, row] *= one if passes else zero
