"""A folder's labelled rows. Each file is a partition, and is read a batch at a time."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import CancelledError, Executor
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from threading import Event

import numpy as np
import pyarrow as pa

from antrules import progress
from antrules.frames.arrow import codes_and_categories, from_arrow, is_coded
from antrules.frames.cases import Cases
from antrules.frames.cells import ALL_ROWS, Rows
from antrules.frames.codings import CLASSES, Coded, Coding, coding_of_outcomes
from antrules.frames.columns import Target
from antrules.frames.partitions import PartitionTask, Passes, Result, losses_reported
from antrules.frames.table import Table
from antrules.partitioned.folder import File, Folder
from antrules.tables.inference.columns import Choice, ColumnTyper
from antrules.tables.inference.words import read_categories
from antrules.tables.labelled import Layout, Roles
from antrules.tables.source import Batch
from antrules.tables.targets import plain_labels, read_target

_FILES_JUDGED = 16


class LabelledFolder(Passes):
    """The executor is a pool of threads or a Dask cluster. Threads give up when `stop` is set."""

    def __init__(
        self,
        folder: Folder,
        roles: Roles,
        kinds: Mapping[int, Choice],
        executor: Executor,
        stop: Event | None = None,
    ) -> None:
        names, layout = folder.source.names, roles.layout(folder.source, kinds)
        assert layout.target is not None
        self._positions = {names[position]: position for position in layout.inputs}
        self.header = Table.unread([*self._positions])
        self.coding = layout.coding or _judged_coding(folder, layout.target)
        self._reader = _FileReader(names, replace(layout, coding=self.coding), stop)
        self._files, self._executor = folder.files, executor

    def describe(self, number: int) -> str:
        return self._files[number].name

    def map_partitions(
        self, task: PartitionTask[Result], names: Sequence[str] | None
    ) -> list[Result]:
        reader, files, results = self._reader, self._files, []
        if names is not None:
            inputs = {
                at: reader.layout.inputs[at] for at in map(self._positions.__getitem__, names)
            }
            reader = replace(reader, layout=replace(reader.layout, inputs=inputs))
        with losses_reported():
            for result in self._executor.map(partial(reader.run, task), range(len(files)), files):
                results.append(result)
                progress.report(len(results) / len(files))
        return results


@dataclass(frozen=True)
class _FileReader:
    """What a worker needs to run a task on one file."""

    names: list[str]
    layout: Layout
    stop: Event | None

    def run(self, task: PartitionTask[Result], number: int, file: File) -> Result:
        return task(number, self._batches(file))

    def _batches(self, file: File) -> Iterator[Cases]:
        with file.open(self.names) as source:
            typer = ColumnTyper(source)
            for batch in source.batches(self.layout.positions):
                if self.stop and self.stop.is_set():
                    raise CancelledError
                if self.layout.coding is CLASSES:
                    target, y = _classes_in(typer, batch, self.layout.target)
                else:
                    target, y = self.layout.outcomes(typer, batch)
                if (missing := coding_of_outcomes(y).missing(y)).any():  # these are only counted
                    yield Cases.unlabelled(Table.unread((), int(missing.sum())))
                if not missing.all():
                    yield self.layout.cases(typer, batch.without(missing), (target, y[~missing]))


def _classes_in(typer: ColumnTyper, batch: Batch, position: int | None) -> Coded:
    """A batch's rows are too few to judge the labels by."""
    assert position is not None
    stored = batch.columns[position]
    distinct, rows = _distinct(stored)
    cells = typer.texts(Batch({position: distinct}, batch.lines), position)
    codes, texts = codes_and_categories(read_categories(cells, exact=True)[0])
    labels = texts if is_coded(stored.type) else plain_labels(texts)
    return Target(typer.source.names[position], tuple(labels)), codes[rows]


def _distinct(cells: pa.Array) -> tuple[pa.Array, Rows]:
    """The distinct labels and each row's index into them, so that few become text."""
    is_dictionary = pa.types.is_dictionary(cells.type)
    if not (is_dictionary or pa.types.is_integer(cells.type) or pa.types.is_boolean(cells.type)):
        return cells, ALL_ROWS
    keys = (cells.indices if is_dictionary else cells).dictionary_encode(null_encoding="encode")
    distinct = cells.dictionary.take(keys.dictionary) if is_dictionary else keys.dictionary
    return distinct, keys.indices.to_numpy()


def _judged_coding(folder: Folder, target: int) -> Coding:
    """Judged from files throughout the folder, since it may be sorted by the target."""
    pieces = []
    for file in folder.files[:: -(-len(folder.files) // _FILES_JUDGED)]:
        with file.open(folder.source.names) as source:
            pieces += [batch.columns[target] for batch in islice(source.batches([target]), 1)]
    pieces = [piece for piece in pieces if piece.null_count < len(piece)]
    if not pieces or is_coded(pieces[0].type):
        return CLASSES
    cells = pa.concat_arrays([piece for piece in pieces if piece.type == pieces[0].type])
    batch = Batch({target: cells}, np.arange(1, len(cells) + 1))
    if pa.types.is_floating(cells.type):  # an infinity is reported later, with its file and row
        batch = batch.without(np.isinf(from_arrow(cells).floats()))
    typer = ColumnTyper(replace(folder.source, notes=[]))
    _, y = read_target(typer, batch, target)
    folder.source.notes += [
        f"{note} (Judged by {len(batch):,} rows.)" for note in typer.source.notes
    ]
    return coding_of_outcomes(y)
