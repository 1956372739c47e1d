"""Columns that no rule will test."""

import numpy as np

from antrules.frames.cells import Cells
from antrules.frames.columns import FEWEST_ROWS_NAMED, Kind


def why_useless(cells: Cells) -> str | None:
    """Why no learner will use a column's values, or None if one may."""
    missing = cells.missing()
    if missing.all():
        return "empty"
    if cells.identifier:
        return "identifier; --numeric keeps it"
    if cells.kind == Kind.CATEGORY and len(cells.categories) > 10:
        rows = np.bincount(cells.values[~missing])
        if np.count_nonzero(rows) > 0.8 * rows.sum() and rows.max() < FEWEST_ROWS_NAMED:
            return "identifier" + ", but for whether it is missing" * bool(missing.any())
    return "constant" if not missing.any() and cells.values.min() == cells.values.max() else None
