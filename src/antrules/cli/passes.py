"""The rows that `check` and `refit` go over: a file in memory, or a folder a batch at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from antrules.cli.labelled import Outcomes
from antrules.frames.columns import Kind
from antrules.frames.labels import label_array
from antrules.frames.table import Table
from antrules.model.base import Model
from antrules.model.inspection.passes import Batches, Passes
from antrules.tables.inference.columns import ColumnTyper, Expected
from antrules.tables.labelled import weights_of
from antrules.tables.reader import find_expected, load
from antrules.tables.source import Batch
from antrules.tables.targets import read_target

Rows = tuple[Any, Any, Any]  # X, y and the weights


@contextmanager
def rows_of(
    path: Path,
    model: Model,
    outcomes: Outcomes,
    also: str | None = None,
    unlabelled: bool = False,
) -> Iterator[Passes]:
    """X has the further column `also`. With `unlabelled`, rows need no label, and come apart."""
    if path.is_dir():
        with outcomes.reading.open(path, in_batches=True) as typer:
            reader = _Reader(typer, model, outcomes, also, unlabelled)
            yield Batches(reader.in_batches, outcomes.weighting.weight_kind == "sampling")
            reader.report()
        return
    with outcomes.reading.open(path) as typer:
        reader = _Reader(typer, model, outcomes, also, unlabelled)
        parts = [*reader.parts(load(typer.source, reader.positions), whole=True)]
        reader.report()
    yield Batches(parts.__iter__, relative=False)


class _Reader:
    def __init__(
        self,
        typer: ColumnTyper,
        model: Model,
        outcomes: Outcomes,
        also: str | None,
        unlabelled: bool,
    ) -> None:
        self._typer, self._model, self._also, self._keeps = typer, model, also, unlabelled
        source, self._n_unlabelled = typer.source, 0
        self._expected = find_expected(source, Expected.all_of(model))
        self._roles = roles = outcomes.roles(source, model)
        self._target_at: int | None = None
        if outcomes.target or not unlabelled or source.has(roles.target):
            self._target_at, self._weight_at = roles.positions(source)
            named = model.target.classes and type(model.target.classes[0]) is str
            source.expected[self._target_at] = Kind.CATEGORY if named else Kind.NUMBER
        else:
            self._weight_at = source.find(roles.weight) if roles.weight else source.weights
        self._also_at = source.find(also) if also and also not in model.columns_by_name else None
        further = (self._target_at, self._weight_at, self._also_at)
        self.positions = [*{*self._expected, *(at for at in further if at is not None)}]

    def in_batches(self) -> Iterator[Rows]:
        self._n_unlabelled = 0
        for batch in self._typer.source.batches(self.positions):
            yield from self.parts(batch, whole=False)

    def parts(self, batch: Batch, whole: bool) -> Iterator[Rows]:
        """The rows with a label, and then those without."""
        typer, model, weight_at = self._typer, self._model, self._weight_at
        y: np.ndarray = np.zeros(len(batch))
        blank = np.ones(len(batch), bool)
        if self._target_at is not None:
            target, y = read_target(typer, batch, self._target_at, model.target)
            blank = np.isnan(y) if model.is_amount else y < 0
            self._n_unlabelled += int(blank.sum())
            dropped = blank & (not self._keeps)
            if self._keeps and weight_at is not None:
                dropped = blank & np.isnan(typer.floats(batch, weight_at))
            batch, y, blank = batch.without(dropped), y[~dropped], blank[~dropped]
        if not len(batch):
            return
        X, weights = typer.conformed_table(batch, self._expected), None
        if self._also_at is not None:
            X = X.append_column(self._also, typer.inferred(batch, self._also_at)[1])
        if weight_at is not None and whole:
            weights = weights_of(typer, batch, weight_at, self._roles.weight_kind)
        elif weight_at is not None:
            weights = typer.floats(batch, weight_at)
        if not blank.all():
            known = y[~blank] if model.is_amount else label_array(target.classes)[y[~blank]]
            yield _some(X, ~blank), known, None if weights is None else weights[~blank]
        if blank.any():
            yield _some(X, blank), None, None if weights is None else weights[blank]

    def report(self) -> None:
        if rows := self._n_unlabelled:
            fate = "count only towards the shares" if self._keeps else "are left out"
            self._typer.source.notes.append(f"{rows:,} row(s) without a label {fate}.")


def _some(X: Any, rows: np.ndarray) -> Any:
    return X if rows.all() else Table.of(X).take(np.flatnonzero(rows))
