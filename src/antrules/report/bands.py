"""Parting rows by a score into bands of about equal weight."""

import numpy as np


def bands_of_steps(sizes: np.ndarray, n_bands: int) -> np.ndarray:
    """The band of each of some groups that stand in order, by where its middle falls."""
    return (n_bands * (sizes.cumsum() - sizes / 2) / sizes.sum()).astype(int)


def band_edges(scores: np.ndarray, weights: np.ndarray, n_bands: int) -> np.ndarray:
    """The lowest score of each band but the first. Rows with one score stay together."""
    values, step = np.unique(scores[weights > 0], return_inverse=True)
    sizes = np.bincount(step, weights[weights > 0])
    return values[1:][np.diff(bands_of_steps(sizes, n_bands)) > 0]


def bands_of(scores: np.ndarray, edges: np.ndarray) -> list[np.ndarray]:
    """Each band's mask of rows, the lowest first."""
    band = edges.searchsorted(scores, "right")
    return [band == place for place in range(len(edges) + 1)]
