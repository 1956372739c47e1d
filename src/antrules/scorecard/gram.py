"""The products of all pairs of terms, summed over the rows.

With so few terms, BLAS spends as long on packing the matrix as on multiplying it.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from antrules.compiled.jit import as_index, as_single, kernel, subkernel
from antrules.compiled.job import Job
from antrules.compiled.lanes import LANES, aligned
from antrules.scorecard.blocks import row_blocks
from antrules.scorecard.factors import Cells, write_values

JITTER = 2e-5  # keeps a Gram matrix that was summed in float32 positive definite
# The further sums of each term: its support; its product with itself, without the ridge; and its
# products with itself and with the start, when each row counts as much as its surprise.
SUPPORT, SQUARE, SURPRISED_SQUARE, SURPRISED_SUM = range(4)
UNKNOWN = np.zeros(0, np.float32)
_ROW_MULTIPLE = 32  # with a multiple of so many rows, no loop has a slow remainder
_CHUNK = 1024  # rows
_BLOCK_VALUES = 250_000  # terms times rows, that are worth a thread

Three = tuple[float, float, float]


class LeastSquares(NamedTuple):
    """Weighted rows whose sum of squares is twice the loss in nats. All numbers are float32."""

    cells: Cells
    fixed: np.ndarray  # the terms that always stay x rows; the first is the start
    roots: np.ndarray  # the square root of each row's weight
    targets: np.ndarray  # times `roots`
    support: np.ndarray = UNKNOWN  # what each row counts for itself
    surprises: np.ndarray = UNKNOWN  # its squared residual, over what the loss expects of it


def gram_of(
    terms: np.ndarray, rows: LeastSquares, ridge: float, job: Job, only_targets: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """The Gram matrix of the terms and then the targets, with 0 in its corner; and further sums.

    All terms but the first get the ridge. With `only_targets`, just the last row is right.
    """
    blocks, size = row_blocks(len(rows.roots), _BLOCK_VALUES / len(terms)), len(terms) + 1
    parts = np.zeros((len(blocks), size + 4, size))
    first = len(terms) * only_targets

    def add(at: int) -> None:
        values = aligned(size, _CHUNK + LANES)  # an odd number of lines uses all of the cache
        sum_products(terms, rows, first, blocks[at].start, blocks[at].stop, values, parts[at])

    job.map(add, range(len(blocks)))
    _add_parts(parts, ridge)
    return parts[0, :size], parts[0, size:]


@partial(subkernel, forceinline=True, fastmath=True)
def _plus(sums: Three, value: float, others: Three) -> Three:
    return sums[0] + value * others[0], sums[1] + value * others[1], sums[2] + value * others[2]


@partial(kernel, fastmath=True)
def sum_products(
    terms: np.ndarray,
    rows: LeastSquares,
    first: int,
    first_row: int,
    stop_row: int,
    values: np.ndarray,
    sums: np.ndarray,
) -> None:
    """The lower triangle from term `first` on, and below it the further sums."""
    last, zero = len(terms), as_single(0)
    for start in range(first_row, stop_row, _CHUNK):
        size, offset = min(_CHUNK, stop_row - start), as_index(start)
        write_values(terms, rows.cells, rows.fixed, rows.roots, start, size, values)
        for row in range(as_index(size)):
            values[last, row] = rows.targets[offset + row]
        length = (size + _ROW_MULTIPLE - 1) // _ROW_MULTIPLE * _ROW_MULTIPLE
        for term in range(last + 1):
            for row in range(as_index(size), as_index(length)):
                values[term, row] = 0
            inside = square = total = zero
            for row in range(as_index(size if len(rows.support) else 0)):
                weight = rows.support[offset + row]
                inside += weight if values[term, row] > zero else zero
            for row in range(as_index(size if len(rows.surprises) else 0)):
                surprised = values[term, row] * rows.surprises[offset + row]
                square += surprised * values[term, row]
                total += surprised * values[0, row]
            sums[last + 1 + SUPPORT, term] += inside
            sums[last + 1 + SURPRISED_SQUARE, term] += square
            sums[last + 1 + SURPRISED_SUM, term] += total
        # Four terms meet three at a time, as twelve sums fit in any processor's vector registers.
        for i in range(first, last + 1, 4):
            i1, i2, i3 = min(i + 1, last), min(i + 2, last), min(i + 3, last)
            for j in range(0, i3 + 1, 3):
                j1, j2 = min(j + 1, last), min(j + 2, last)
                a = b = c = d = (zero, zero, zero)
                for row in range(as_index(length)):
                    others = values[j, row], values[j1, row], values[j2, row]
                    a, b = _plus(a, values[i, row], others), _plus(b, values[i1, row], others)
                    c, d = _plus(c, values[i2, row], others), _plus(d, values[i3, row], others)
                tile = a, b, c, d
                for down in range(i3 - i + 1):
                    for across in range(j2 - j + 1):
                        sums[i + down, j + across] += tile[down][across]


@partial(kernel, nogil=False)
def _add_parts(parts: np.ndarray, ridge: float) -> None:
    """Into the first, whose lower triangle then becomes the whole matrix."""
    sums, size = parts[0], parts.shape[2]
    for part in range(1, len(parts)):
        for i in range(len(sums)):
            for j in range(size):
                sums[i, j] += parts[part, i, j]
    for i in range(1, size):
        sums[size + SQUARE, i] = sums[i, i]
        sums[i, i] += JITTER * sums[i, i] + ridge
        for j in range(i):
            sums[j, i] = sums[i, j]
    sums[size - 1, size - 1] = 0
