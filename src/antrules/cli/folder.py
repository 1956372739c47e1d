"""Reading and fitting where the table is a folder of Parquet files."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from antrules.cli.console import counted, note, progress_bar
from antrules.cli.labelled import Labelling
from antrules.errors import AntrulesError
from antrules.partitioned.folder import Folder
from antrules.tables.source import Batch, Source

if TYPE_CHECKING:
    from antrules.partitioned.sample import PartitionedSample


def fit_folder(
    build: Callable[[bool], Any],
    path: Path,
    labelling: Labelling,
    scheduler: str | None,
    n_jobs: int,
) -> Any:
    """The fitted estimator. `build` makes it, given whether the target holds amounts."""
    from antrules.estimators.base import thread_count
    from antrules.estimators.constrained import ConstrainedEstimator
    from antrules.partitioned.labelled_folder import LabelledFolder
    from antrules.partitioned.sample import PartitionedSample

    folder, roles = Folder(path), labelling.roles()
    kinds, options = labelling.kinds(folder.source), labelling.reading.options()
    with file_workers(scheduler, thread_count(n_jobs)) as workers:
        partitions = LabelledFolder(folder, roles, kinds, options, *workers)
        estimator = build(partitions.is_amount)
        if not isinstance(estimator, ConstrainedEstimator):
            raise AntrulesError(
                f"{path} is a folder, which only --algorithm colony and scorecard learn from. The "
                "published algorithms need all their rows in memory: give them one file."
            )
        with progress_bar("Reading"):
            sampled = PartitionedSample(partitions, roles.weight_kind)
        _describe(folder, sampled, labelling)
        with progress_bar("Fitting"):
            return estimator._fit_partitions(sampled)


def in_one_batch(folder: Source) -> Source:
    """For commands that hold all the rows. Those are then numbered through the whole folder."""

    def batches(positions: Sequence[int]) -> Iterator[Batch]:
        if parts := [*folder.batches(positions)]:
            columns = {
                j: _chained([part.columns[j] for part in parts], folder, j) for j in positions
            }
            yield Batch(columns, np.arange(1, sum(map(len, parts)) + 1))

    return replace(folder, batches=batches)


def _chained(pieces: list[Any], folder: Source, position: int) -> Any:
    """One file may have whole numbers, or no values, where another has fractions."""
    if len({piece.type for piece in pieces}) > 1:
        pieces = [p.dictionary_decode() if pa.types.is_dictionary(p.type) else p for p in pieces]
        pieces = [pa.nulls(len(p)) if p.null_count == len(p) else p for p in pieces]
    try:
        tables = [pa.table([piece], ["cells"]) for piece in pieces]
        return pa.concat_tables(tables, promote_options="permissive").column(0)
    except pa.ArrowException:
        kinds = " and ".join(sorted({str(piece.type) for piece in pieces} - {"null"}))
        raise AntrulesError(
            f"{folder.name}, column {folder.names[position]!r}: its files hold {kinds}. A column "
            "must have one type throughout."
        ) from None


@contextmanager
def file_workers(scheduler: str | None, n_threads: int) -> Iterator[tuple[Executor, Event | None]]:
    if scheduler:
        from antrules.cli.studies import connected

        with connected(scheduler) as client:
            yield client.get_executor(pure=False), None
        return
    stop = Event()
    with ThreadPoolExecutor(n_threads) as pool:
        try:
            yield pool, stop
        finally:
            stop.set()  # or else Ctrl-C would wait for the end of the pass


def _describe(folder: Folder, sampled: "PartitionedSample", labelling: Labelling) -> None:
    from antrules.frames.labels import label_array
    from antrules.model.text.values import label_text
    from antrules.tables.labelled import Labelled
    from antrules.tables.summary import summary

    label_counts, sample, source = sampled.label_counts, sampled.sample, folder.source
    weighting, target = labelling.weighting, sample.target
    if label_counts.n_unlabelled:
        source.notes.append(f"Left out {label_counts.n_unlabelled:,} row(s) without a label.")
    if weighting.weight and not (weighting.weight_kind or label_counts.fractional):
        source.notes.append(
            f"Each row counts as {weighting.weight!r} rows, {label_counts.weight_sum:,.0f} in all. "
            "For survey or sampling weights, give --weight-kind sampling."
        )
    for remark in source.remarks():
        note(remark)
    if (sampled.rates < 1).any():
        sizes = zip(target.classes[:10], label_counts.rows_by_class(target).tolist(), strict=False)
        note(
            f"{label_counts.rows.total():,} rows in {counted(len(folder.files), 'file')}"
            + ": " * bool(target.classes)
            + ", ".join(f"{label_text(label)} {size:,}" for label, size in sizes)
            + " and more" * (len(target.classes) > 10)
            + ". Rules are counted on all of them, and searched for in this sample:"
        )
    y = label_array(target.classes)[sample.classes] if target.classes else sample.y
    labelled = Labelled(
        sample.table, y, None, target, {}, np.arange(len(y)), labelling.ignore or []
    )
    note("\n".join(summary(labelled)))
