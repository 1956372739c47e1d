"""A long table in memory whose outcome has several parts.

Such an outcome is coded as a copy, which for all the rows could be larger than the inputs. So each
pass codes a batch at a time, as it does from a file.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from antrules.errors import AntrulesError
from antrules.frames.cases import Cases
from antrules.frames.codings import Coding, Compound
from antrules.frames.partitions import Batches, Passes
from antrules.frames.table import Table
from antrules.frames.weights import checked_weights

LONG_TABLE = 2**20  # rows
BATCH_ROWS = 2**17


def outcomes_in_batches(X: Any, y: Any, sample_weight: Any, coding: Coding) -> Passes | None:
    """None if the rows are better read whole, which also explains any mistake in them."""
    if not isinstance(coding, Compound) or (table := Table.of(X)).n_rows <= LONG_TABLE:
        return None

    def batches() -> Iterator[Cases]:
        for start in range(0, table.n_rows, BATCH_ROWS):
            stop = min(start + BATCH_ROWS, table.n_rows)
            rows = slice(start, stop if stop < table.n_rows else None)  # so that an excess shows
            weights = None
            if sample_weight is not None:
                weights = checked_weights(_some(sample_weight, rows), str).reshape(stop - start)
            yield Cases.coded(
                table.take(np.arange(start, stop)), *coding.read(_some(y, rows)), weights
            )

    try:
        targets = {cases.target for cases in batches()}
    except (AntrulesError, TypeError, ValueError):
        return None
    return Batches(batches) if len(targets) == 1 else None


def _some(values: Any, rows: slice) -> Any:
    if isinstance(values, Mapping):
        return {name: _some(part, rows) for name, part in values.items()}
    return getattr(values, "iloc", values)[rows]
