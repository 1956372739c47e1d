"""Long tables in blocks of rows, which fit in a core's cache and can be shared among threads."""

import numpy as np

from antrules.compiled.job import Job
from antrules.stats.losses import Loss

_MOST_BLOCKS = 16
_LOSS_ROWS = 50_000  # at least, in a block whose derivatives are taken


def row_blocks(n_rows: int, fewest: float) -> list[slice]:
    """Of like length, `fewest` at least. Their number is a power of two, to share out evenly."""
    if 2 * fewest > n_rows:
        return [slice(0, n_rows)]
    count = 2
    while count < _MOST_BLOCKS and 2 * count * fewest <= n_rows:
        count *= 2
    return [slice(n_rows * at // count, n_rows * (at + 1) // count) for at in range(count)]


def in_nats(loss: Loss, totals: np.ndarray, job: Job) -> tuple[np.ndarray, np.ndarray, float]:
    return loss.in_nats(totals, row_blocks(len(totals), _LOSS_ROWS), job.map)


def safe_share(loss: Loss, totals: np.ndarray, change: np.ndarray, job: Job) -> float:
    """As `Loss.safe_share`."""
    blocks = row_blocks(len(totals), _LOSS_ROWS)
    if len(blocks) == 1 or loss.held(totals) is not loss:  # its rows depend on each other
        return loss.safe_share(totals, change)

    def value_at(share: float) -> float:
        return sum(job.map(lambda at: loss.take(at).value(totals[at] + share * change[at]), blocks))

    return loss.halved_share(max(change.max(), -change.min()), value_at)
