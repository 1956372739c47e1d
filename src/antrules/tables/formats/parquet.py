"""Parquet files, whose columns already have types."""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from antrules import progress
from antrules.errors import AntrulesError
from antrules.frames.columns import Kind
from antrules.frames.periods import period_texts
from antrules.tables.formats.unpacking import damage_reported
from antrules.tables.options import check_unpacked, check_width
from antrules.tables.source import BATCH_CELLS, Batch, Source

# Spark's INT96 timestamps would be read as nanoseconds, which wrap round after the year 2262.
_opened = partial(pq.ParquetFile, coerce_int96_timestamp_unit="us")


def read_parquet(source: Source, stream: BinaryIO, size: int) -> None:
    name, damaged = source.name, f"{source.name} is a damaged or incomplete Parquet file"
    with damage_reported(damaged, pa.ArrowException):
        file = _opened(stream)
        metadata, schema = file.metadata, file.schema_arrow
    check_width(name, len(schema))
    stored = sum(metadata.row_group(i).total_byte_size for i in range(metadata.num_row_groups))
    check_unpacked(name, max(stored, metadata.num_rows * len(schema)), size)
    # pandas stores a frame's row labels under names of its own.
    fields = [field for field in schema if not field.name.startswith("__index_level_")]
    texts = [field.name for field in fields if field.type in (pa.string(), pa.large_string())]
    periods = {j: unit for j, field in enumerate(fields) if (unit := _period(field))}

    def batches(positions: Sequence[int]) -> Iterator[Batch]:
        names = [fields[position].name for position in positions]
        if len(set(names)) < len(names):
            raise AntrulesError(f"{name} has two columns of the same name. Rename one.")
        n_rows, done = max(2**12, BATCH_CELLS // max(1, len(names))), 0
        with damage_reported(damaged, pa.ArrowException):
            reader = _opened(stream, read_dictionary=texts, buffer_size=2**16, pre_buffer=False)
            # Threads that read through a Python stream can outlive an interrupted process.
            for batch in reader.iter_batches(n_rows, columns=names, use_threads=False):
                columns = dict(zip(positions, map(batch.column, names), strict=True))
                for j in periods.keys() & columns.keys():
                    counts = columns[j] = getattr(columns[j], "storage", columns[j])
                    if source.expected.get(j) != Kind.NUMBER:
                        columns[j] = period_texts(counts, periods[j], f"{name}, {fields[j].name!r}")
                yield Batch(columns, np.arange(done, done + len(batch)) + 1)
                done += len(batch)
                progress.report(done / metadata.num_rows)

    source.format, source.exact = "Parquet", True
    source.names, source.batches = [field.name for field in fields], batches
    source.declared = {j: Kind.DATE for j, unit in periods.items() if unit in ("M", "D")}


def _period(field: pa.Field) -> str | None:
    """The frequency of pandas' periods. Arrow knows their type only once pandas has used it."""
    if (field.metadata or {}).get(b"ARROW:extension:name") == b"pandas.period":
        return json.loads(field.metadata[b"ARROW:extension:metadata"])["freq"]
    return getattr(field.type, "freq", None)
