"""A file's labelled rows: the columns to learn from, and those that have another role."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np
import pyarrow as pa

from antrules.errors import AntrulesError
from antrules.frames.cases import Cases, Role
from antrules.frames.codings import Coded, Coding, Compound, coding_of_outcomes
from antrules.frames.columns import Target
from antrules.frames.table import Table
from antrules.frames.weights import WeightSums, checked_weights
from antrules.model.conditions import comparable
from antrules.model.matching.conforming import distinct_values
from antrules.tables.inference.columns import Choice, ColumnProblems, ColumnTyper, Expected
from antrules.tables.reader import find_column, find_expected, load
from antrules.tables.source import Batch, Source
from antrules.tables.targets import chosen_coding, expect_target, read_parts, read_target

_TYPICAL_ROWS = 200  # whose values show a test file's century, and scale of percentages


@dataclass(frozen=True)
class Labelled:
    cases: Cases
    X: pa.Table  # the inputs again, in a form that can be sent to workers
    roles: dict[Role, pa.ChunkedArray]  # likewise
    rows: np.ndarray  # each row's index among all the file's rows
    ignored: Sequence[str] = ()  # the columns that the user left out

    @property
    def target(self) -> Target:
        return self.cases.target

    @property
    def y(self) -> np.ndarray:
        return self.cases.labels()

    @property
    def weights(self) -> np.ndarray | None:
        return self.cases.weights


def typed_like(table: Table) -> list[Expected]:
    """How to read test rows, so that they are typed as these are."""
    expected = []
    for position, name in enumerate(table.names):
        cells = table.cells(position)
        column = cells.column(name, None, cells.categories if cells.kind.is_textual else ())
        typical = () if cells.is_coded else distinct_values(cells.take(slice(_TYPICAL_ROWS)))[0]
        expected.append(Expected(column, map(comparable, typical)))
    return expected


@dataclass(frozen=True)
class Roles:
    """The columns that rules do not test, as the user names them."""

    target: str | None  # a name or a position; empty for the one that the file itself declares
    weight: str | None = None
    weight_kind: str | None = None
    further: Mapping[Role, str] = field(default_factory=dict)
    coding: Coding | None = None  # of the target, if the user gave it
    parts: Mapping[str, str] = field(default_factory=dict)  # the outcome's further columns

    @property
    def is_relative(self) -> bool:
        return self.weight_kind == "sampling"

    def layout(
        self, source: Source, kinds: Mapping[int, Choice], known: list[Expected] | None = None
    ) -> "Layout":
        """The inputs are those that are `known` from training, or else the others in `kinds`."""
        target = self._target_at(source)
        weight = source.weights if self.weight is None else source.find(self.weight)
        if self.weight_kind and weight is None:
            raise AntrulesError("--weight-kind needs --weight, to name the column of weights.")
        further = {role: source.find(name) for role, name in self.further.items()}
        parts = {} if target is None else {part: source.find(x) for part, x in self.parts.items()}
        taken = {"target": target, "weights": weight, **parts}
        for (first, at), (second, other) in combinations(taken.items(), 2):
            if at is not None and at == other:
                both = f"both the {first} and the {second}"
                raise AntrulesError(f"Column {source.names[at]!r} cannot be {both}.")
        others = {j: x for j, x in kinds.items() if j not in (*taken.values(), *further.values())}
        if known is None and not others:
            raise AntrulesError(f"{source.name} has no column to learn from, besides the target.")
        return Layout(
            others if known is None else find_expected(source, known),
            target,
            weight,
            {role: (position, kinds.get(position)) for role, position in further.items()},
            chosen_coding(None if target is None else kinds.get(target), parts, self.coding),
            self.weight_kind == "frequency",
            parts,
        )

    def note_weights(self, source: Source, name: str, sums: WeightSums) -> None:
        if self.weight_kind is None and sums.are_whole:
            source.notes.append(
                f"Each row counts as {name!r} rows, {sums.total * sums.largest:,.0f} in all. "
                "For survey or sampling weights, give --weight-kind sampling."
            )

    def _target_at(self, source: Source) -> int | None:
        if self.target != "":
            return None if self.target is None else find_column(source, self.target)
        if source.target is None:
            raise AntrulesError(
                f"Say which column of {source.name} to predict, as in --target "
                f"{shlex.quote(source.names[-1])}."
            )
        return source.target


@dataclass(frozen=True)
class Layout:
    """The positions of a file's columns by role, and so how a batch becomes cases."""

    inputs: Mapping[int, Choice]
    target: int | None  # None where no row has an outcome
    weight: int | None
    further: Mapping[Role, tuple[int, Choice]]
    coding: Coding | None
    are_frequencies: bool
    parts: Mapping[str, int]

    @property
    def positions(self) -> list[int]:
        others = (self.target, self.weight, *(position for position, _ in self.further.values()))
        given = (at for at in others if at is not None)
        return [*dict.fromkeys([*self.inputs, *given, *self.parts.values()])]

    def outcomes(self, typer: ColumnTyper, batch: Batch, known: Target | None = None) -> Coded:
        """As `read_target` gives them."""
        assert self.target is not None
        if isinstance(self.coding, Compound):
            positions = {self.coding.fields[0]: self.target, **self.parts}
            return read_parts(typer, batch, self.coding, positions, known)
        return read_target(typer, batch, self.target, known, self.coding)

    def cases(self, typer: ColumnTyper, batch: Batch, outcomes: Coded | None) -> Cases:
        """With weights that are checked, but not scaled."""
        return self.typed(typer, batch, outcomes)[0]

    def typed(
        self, typer: ColumnTyper, batch: Batch, outcomes: Coded | None
    ) -> tuple[Cases, pa.Table, dict[Role, pa.ChunkedArray]]:
        """The cases, with their inputs and their further roles as Arrow holds them."""
        X, weights = typer.inferred_table(batch, self.inputs), None
        if (at := self.weight) is not None:
            weights = checked_weights(
                typer.floats(batch, at),
                lambda row: typer.source.where(batch.lines[row], at),
                self.are_frequencies,
            )
        further = {
            role: typer.inferred_table(batch, {position: kind}).column(0)
            for role, (position, kind) in self.further.items()
        }
        table, roles = Table.of(X), Table.of(pa.table(further))
        if outcomes is None:
            return Cases.unlabelled(table, weights, roles), X, further
        return Cases.coded(table, *outcomes, weights, roles), X, further


def read_labelled(
    typer: ColumnTyper,
    roles: Roles,
    kinds: Mapping[int, Choice],
    known: tuple[list[Expected], Target] | None = None,
) -> Labelled:
    """X has the columns in `kinds`; or those that are `known`, with their target, from training."""
    source = typer.source
    expected, known_target = known or (None, None)
    layout = roles.layout(source, kinds, expected)
    assert layout.target is not None
    expect_target(source, layout.target, known_target, layout.coding)
    batch = load(source, layout.positions)
    try:
        target, y = layout.outcomes(typer, batch, known_target)
    except AntrulesError as error:
        try:
            typer.inferred_table(batch, layout.inputs)
        except AntrulesError as others:
            raise ColumnProblems.of([error, others]) from None
        raise
    coding = coding_of_outcomes(y)
    if (missing := coding.missing(y)).all():
        raise AntrulesError(f"{source.name}, column {target.name!r}: no row has {coding.noun}.")
    if missing.any():
        first = f"the first on {source.line_word} {batch.lines[missing.argmax()]}"
        source.notes.append(f"Left out {missing.sum():,} row(s) without {coding.noun}, {first}.")
    if known is None:
        coding.require_events(y[~missing])
    cases, X, further = layout.typed(typer, batch.without(missing), (target, y[~missing]))
    if layout.weight is not None and cases.weights is not None:
        sums = WeightSums.of(cases.weights)
        sums.require_some()
        roles.note_weights(source, source.names[layout.weight], sums)
        if roles.is_relative:
            cases = replace(cases, weights=sums.scaled(cases.weights, relative=True))
    read = {*layout.positions}
    ignored = [] if known else [name for j, name in enumerate(source.names) if j not in read]
    return Labelled(cases, X, further, np.flatnonzero(~missing), ignored)
