"""Finding rows that are equal."""

from collections.abc import Iterable

import numpy as np

from antrules.frames.cells import Cells

_MIXER = np.uint64(0x9E3779B97F4A7C15)
_FIRST_SHIFT, _SECOND_SHIFT = np.uint64(31), np.uint64(29)


def words(cells: Cells) -> np.ndarray:
    """A column in 64 bits that are equal wherever the values are. Perhaps not a copy."""
    values = cells.values
    if values.dtype.kind == "f":
        values = values + np.float64(0)  # without -0
        values[np.isnan(values)] = np.nan  # there are many NaNs
    elif values.dtype.kind == "i" and cells.holes is None:
        values = values.astype(np.int64, copy=False)
    else:
        values = values.astype(np.uint64)
        if cells.holes is not None:
            values[cells.holes] = _MIXER
    return values.view(np.uint64)


def digests(columns: Iterable[np.ndarray], n_rows: int) -> np.ndarray:
    """A hash of each row, from its columns' `words`."""
    digest, shifted = np.zeros(n_rows, np.uint64), np.empty(n_rows, np.uint64)
    for column in columns:
        digest ^= column
        digest ^= np.right_shift(digest, _FIRST_SHIFT, shifted)
        digest *= _MIXER
        digest ^= np.right_shift(digest, _SECOND_SHIFT, shifted)
    return digest
