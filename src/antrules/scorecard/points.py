"""The chosen terms' points and totals, on all the rows of the sample."""

import numpy as np

from antrules.compiled.jit import as_index, kernel
from antrules.compiled.job import Job
from antrules.compiled.lanes import aligned
from antrules.scorecard.blocks import in_nats, row_blocks, safe_share
from antrules.scorecard.factors import Cells, Product, as_array, multiply
from antrules.scorecard.gram import LeastSquares, gram_of
from antrules.stats.losses import Loss
from antrules.stats.newton import FLAT_PRIOR, TERM_PRIOR, Bounds, Estimate, Prior, solve

_CHUNK = 2048  # rows, whose values stay in the fastest cache
_BLOCK_VALUES = 1_500_000  # terms times rows, that are worth a thread


class Features:
    """The terms of one total. Their values, from 0 to 1, are worked out as needed.

    `fixed` has those of the terms that always stay: terms x rows. The first is the start.
    """

    def __init__(self, fixed: np.ndarray, products: list[Product], cells: Cells, job: Job) -> None:
        self.fixed, self.cells, self.job = fixed, cells, job
        self.terms = as_array(products, len(fixed))

    def total(self, points: np.ndarray) -> np.ndarray:
        totals = np.zeros(self.fixed.shape[1])
        self.move(totals, points, np.inf)
        return totals

    def move(self, totals: np.ndarray, points: np.ndarray, reach: float) -> None:
        """Bring each of the `totals` to the sum of its points, or else `reach` towards it."""

        def add(rows: slice) -> None:
            given = self.terms, points, self.cells, self.fixed, reach
            _add_up(*given, rows.start, rows.stop, aligned(2, _CHUNK), totals)

        self.job.map(add, row_blocks(len(totals), _BLOCK_VALUES / len(self.terms)))


@kernel
def _add_up(
    terms: np.ndarray,
    points: np.ndarray,
    cells: Cells,
    fixed: np.ndarray,
    reach: float,
    first_row: int,
    stop_row: int,
    work: np.ndarray,
    totals: np.ndarray,
) -> None:
    values, sums = work[0], work[1]
    for start in range(first_row, stop_row, _CHUNK):
        size, offset = min(_CHUNK, stop_row - start), as_index(start)
        for row in range(size):
            sums[row] = 0
        for at in range(1, len(terms)):
            effect = points[at]
            for row in range(as_index(size)):
                values[row] = effect * fixed[at, offset + row] if at < len(fixed) else effect
            multiply(terms[at], cells, offset, size, values)
            for row in range(size):
                sums[row] += values[row]
        level = points[0]
        for row in range(as_index(size)):
            total, low, high = (
                level + sums[row],
                totals[offset + row] - reach,
                totals[offset + row] + reach,
            )
            totals[offset + row] = low if total < low else high if total > high else total


class _SampleDesign:
    def __init__(self, features: Features, loss: Loss) -> None:
        self.features, self.loss = features, loss

    def derivatives(
        self, coefficients: np.ndarray, needs_hessian: bool
    ) -> tuple[np.ndarray, np.ndarray | None]:
        features, job = self.features, self.features.job
        self.totals = features.total(coefficients)
        residuals, curvature, _ = in_nats(self.loss, self.totals, job)
        roots = np.sqrt(curvature, dtype=np.float32)
        targets = np.divide(residuals, roots, dtype=np.float32)
        rows = LeastSquares(features.cells, features.fixed, roots, targets)
        gram, _ = gram_of(features.terms, rows, 0.0, job, only_targets=not needs_hessian)
        return -gram[-1, :-1], gram[:-1, :-1] if needs_hessian else None

    def safe_share(self, step: np.ndarray) -> float:
        if np.abs(step).sum() <= self.loss.longest_step:  # no total can move further
            return 1.0
        return safe_share(self.loss, self.totals, self.features.total(step), self.features.job)


def fit_points(
    features: Features, start: np.ndarray, bounds: Bounds, loss: Loss, n_steps: int
) -> Estimate:
    precision = np.full(len(start), TERM_PRIOR)
    precision[0] = FLAT_PRIOR
    return solve(_SampleDesign(features, loss), start, Prior(0.0, precision), n_steps, bounds)
