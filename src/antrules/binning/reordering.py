"""Putting the rows of a large table in another order, on several threads."""

import numpy as np

from antrules.compiled.job import WORTH_THREADS, Job


def reordered(columns: np.ndarray, order: np.ndarray, job: Job) -> np.ndarray:
    """`columns[:, order]`, contiguous."""
    out, step = (
        np.empty((len(columns), len(order)), columns.dtype),
        1 + WORTH_THREADS // (len(order) or 1),
    )

    def take(first: int) -> None:
        part = slice(first, first + step)
        columns[part].take(order, axis=1, out=out[part], mode="clip")  # "raise" makes a copy

    job.map(take, range(0, len(columns), step))
    return out
