"""Each row's vector for the histograms, in an orthonormal basis of the chosen terms."""

import math
from functools import partial

import numpy as np

from antrules.compiled.jit import kernel
from antrules.compiled.job import Job
from antrules.compiled.lanes import aligned, padded
from antrules.scorecard.blocks import row_blocks
from antrules.scorecard.factors import write_values
from antrules.scorecard.gram import gram_of
from antrules.scorecard.histograms import BASIS, CURVATURE, GRADIENT, SUPPORT
from antrules.scorecard.sample import Sample

_BLOCK_VALUES = 100_000  # terms times rows; so many stay in the cache until they are multiplied


class VectorMemory:
    """For each round's vectors in turn. New pages would cost more than the vectors do."""

    def __init__(self) -> None:
        self._numbers = np.zeros(0, np.float32)

    def matrix(self, n_rows: int, width: int) -> np.ndarray:
        if len(self._numbers) < n_rows * width:
            self._numbers = aligned(2 * n_rows, width).ravel()  # later rounds have more terms
        return self._numbers[: n_rows * width].reshape(n_rows, width)


def vectors_of(
    terms: np.ndarray, sample: Sample, memory: VectorMemory, job: Job
) -> tuple[np.ndarray, np.ndarray]:
    """The `vectors` and `directions` of a `Scan`."""
    rows, n_terms, width = sample.rows, len(terms), padded(BASIS + len(terms))
    gram, _ = gram_of(terms, rows, sample.ridge, job)
    mix, directions = np.zeros((2, n_terms + 1, width), np.float32)
    _orthonormalise(gram, np.zeros((n_terms, n_terms)), mix, directions)
    vectors, weights = memory.matrix(len(rows.roots), width), np.square(rows.roots)

    def project(block: slice) -> None:
        size = block.stop - block.start
        values = np.empty((n_terms + 1, size), np.float32)
        write_values(terms, rows.cells, rows.fixed, weights, block.start, size, values)
        np.multiply(rows.targets[block], rows.roots[block], out=values[-1])
        np.matmul(values.T, mix, out=vectors[block])
        vectors[block, SUPPORT] = sample.support[block]

    job.map(project, row_blocks(len(weights), _BLOCK_VALUES / n_terms))
    return vectors, directions


@partial(kernel, fastmath=True, nogil=False)
def _orthonormalise(
    gram: np.ndarray, inverse: np.ndarray, mix: np.ndarray, directions: np.ndarray
) -> None:
    """`mix` takes a row's weighted terms and target to its vector.

    `gram` becomes its Cholesky factor, whose last row has the targets in the basis.
    """
    n_terms = len(inverse)
    for i in range(n_terms + 1):
        for j in range(i + 1 if i < n_terms else i):
            left = gram[i, j]
            for k in range(j):
                left -= gram[i, k] * gram[j, k]
            gram[i, j] = left / gram[j, j] if j < i else math.sqrt(left)
    for term in range(n_terms):  # each row of `inverse` is a column of the factor's inverse
        length = points = 0.0
        for i in range(term, n_terms):
            left = 1.0 if i == term else 0.0
            for k in range(term, i):
                left -= gram[i, k] * inverse[term, k]
            inverse[term, i] = mix[term, BASIS + i] = value = left / gram[i, i]
            length, points = length + value * value, points + value * gram[n_terms, i]
        scale = 1 / math.sqrt(length)
        for i in range(term, n_terms):
            directions[term + 1, BASIS + i] = inverse[term, i] * scale
        mix[term, GRADIENT], directions[term + 1, GRADIENT] = -points, points * scale
        directions[0, BASIS + term] = 1
    mix[0, CURVATURE] = mix[n_terms, GRADIENT] = 1
