"""The rows that stand for a long table in a costly step."""

import numpy as np


def at_most(n_most: int, n_rows: int) -> np.ndarray:
    """Rising positions: all of them, or else the same random ones each time."""
    if n_rows <= n_most:
        return np.arange(n_rows)
    return np.sort(np.random.default_rng(0).choice(n_rows, n_most, replace=False))
