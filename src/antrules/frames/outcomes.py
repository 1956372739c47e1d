"""Outcomes of several parts, as callers give them."""

from typing import Any

import numpy as np

from antrules.errors import AntrulesError, did_you_mean
from antrules.frames.cases import Cases
from antrules.frames.codings import Compound
from antrules.frames.codings.compound import MAIN
from antrules.frames.columns import OUTCOME_PARTS

_ROWS_FIRST = 64  # which tell most columns from the outcome, so that they need not be read whole


def outcome(y: Any, **parts: Any) -> Any:
    """`y` with those further parts that are not None, as one value that a coding reads."""
    for name in parts.keys() - {*OUTCOME_PARTS}:
        hint = did_you_mean(name, [*OUTCOME_PARTS, "sample_weight"])
        raise AntrulesError(f"There is no argument {name!r}.{hint}")
    given = {name: values for name, values in parts.items() if values is not None}
    return {MAIN: y, **given} if given and y is not None else y


def outcome_columns(cases: Cases) -> list[str]:
    """The inputs that are a part of the outcome: by their name, or by their values."""
    if not isinstance(coding := cases.coding, Compound):
        return []
    # A part that came without a name is called after its field, as an input may be too.
    names = {cases.target.name, *cases.target.parts.values()} - {*coding.fields}
    parts = [cases.y[part] for part in coding.fields if cases.y[part].min() != cases.y[part].max()]

    def holds(position: int, part: np.ndarray, rows: slice) -> bool:
        cells = cases.table.cells(position, rows)
        return np.array_equal(cells.plain(), part[rows])

    return [
        name
        for at, name in enumerate(cases.table.names)
        if name in names
        or any(holds(at, p, slice(_ROWS_FIRST)) and holds(at, p, slice(None)) for p in parts)
    ]
