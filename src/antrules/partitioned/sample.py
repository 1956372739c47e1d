"""A table as the search sees it: a bounded sample, and passes over all the rows."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

import numpy as np

from antrules.binning.sampling import draw_rows, sampling_rates
from antrules.errors import AntrulesError
from antrules.frames.cases import Cases
from antrules.frames.cells import Cells
from antrules.frames.columns import MAX_KNOWN_VALUES
from antrules.frames.partitions import InMemory, Passes
from antrules.frames.table import Table
from antrules.model.matching.known_values import ValuesOf, values_in
from antrules.partitioned.census import Census
from antrules.partitioned.joining import compact, joined


@dataclass(frozen=True)
class Sample:
    cases: Cases
    rates: np.ndarray  # the share of each stratum's rows that was drawn
    passes: Passes  # over all the rows that have an outcome and a weight
    values_of: ValuesOf
    census: Census = field(default_factory=Census)  # of a table that is not in memory

    @classmethod
    def of(cls, cases: Cases) -> "Sample":
        rates = sampling_rates(cases.rows_by_class(), len(cases.table.names))
        drawn = cases if (rates == 1).all() else cases.take(draw_rows(cases.strata, rates))
        return cls(drawn, rates, InMemory(cases), cache(partial(values_in, cases.table)))

    @classmethod
    def drawn_from(cls, source: Passes, relative: bool = False) -> "Sample":
        """The same rows as in memory, in two passes. `relative` weights are no frequencies."""
        source.header.require_distinct_names()
        if not (names := source.header.names):
            raise AntrulesError("X has no column to learn from.")
        by_partition = source.map_partitions(_census, [])
        census = sum(by_partition, Census())
        if not census.rows:
            raise AntrulesError("There is no row with a label to learn from.")
        census.weights.require_some()
        passes = source.converted(partial(_as_in_whole, census, relative))
        rates = sampling_rates(census.sizes(), len(names))
        first_rows = np.cumsum([0, *(part.rows.total() for part in by_partition)])
        drawn = passes.map_partitions(partial(_draw, rates, first_rows), names)
        whole = _Drawn.together(
            [(source.describe(number), part) for number, part in enumerate(drawn) if part]
        )
        table = _table(whole.inputs, len(whole.y), source.header.named)
        roles = _table(whole.roles, len(whole.y))
        cases = Cases.coded(table, census.target, whole.y, roles=roles).weighted(whole.weights)
        return cls(cases, rates, passes, whole.values.__getitem__, census)


def _census(_: int, batches: Iterable[Cases]) -> Census:
    return sum(map(Census.of, batches), Census())


def _as_in_whole(census: Census, relative: bool, cases: Cases) -> Cases:
    """A batch with the classes and the scale of weights that the whole table has."""
    if not cases.is_labelled:
        return cases.take(slice(0))
    cases = cases.aligned(census.target)
    if cases.target != census.target:
        raise AntrulesError("The data changed during the fit: it now has labels that are new.")
    if cases.weights is None:
        return cases
    return cases.weighted(census.weights.scaled(cases.weights, relative))


@dataclass(frozen=True)
class _Drawn:
    """Sampled rows, in a form that a worker can send."""

    inputs: dict[str, Cells]
    roles: dict[str, Cells]
    y: np.ndarray
    weights: np.ndarray
    values: dict[str, set[str]]  # the categories of all rows, drawn or not

    @classmethod
    def together(cls, named: Sequence[tuple[str, "_Drawn"]]) -> "_Drawn":
        """Each part comes with what messages call it."""
        origins, parts = zip(*named, strict=True)
        first = parts[0]
        return cls(
            {name: joined(name, [p.inputs[name] for p in parts], origins) for name in first.inputs},
            {name: joined(name, [p.roles[name] for p in parts], origins) for name in first.roles},
            np.concatenate([part.y for part in parts]),
            np.concatenate([part.weights for part in parts]),
            {name: set().union(*(part.values[name] for part in parts)) for name in first.inputs},
        )


def _draw(
    rates: np.ndarray, first_rows: np.ndarray, number: int, batches: Iterable[Cases]
) -> _Drawn | None:
    # Each row has the draw that it would have in memory, however the table is cut up.
    stream: Any = np.random.PCG64(0).advance(int(first_rows[number]))
    values: dict[str, set[str]] = defaultdict(set)
    parts: list[tuple[str, _Drawn]] = []
    for cases in batches:
        for name in cases.table.names:
            if len(values[name]) <= MAX_KNOWN_VALUES:
                values[name] |= values_in(cases.table, name)
        drawn = cases.take(draw_rows(cases.strata, rates, stream))
        part = _Drawn(
            _columns(drawn.table), _columns(drawn.roles), drawn.y, drawn.row_weights(), values
        )
        parts.append((f"batch {len(parts)} of partition {number}", part))
    return _Drawn.together(parts) if parts else None


def _columns(table: Table) -> dict[str, Cells]:
    return {name: compact(table.cells(position)) for position, name in enumerate(table.names)}


def _table(columns: dict[str, Cells], n_rows: int, named: bool = True) -> Table:
    return Table([*columns], n_rows, [*columns.values()].__getitem__, named)
