"""A folder of Parquet files as one table. Subfolders such as year=2024 give it columns."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pyarrow as pa

from antrules import progress
from antrules.errors import AntrulesError
from antrules.tables.arrays import text_array
from antrules.tables.formats.parquet import read_parquet
from antrules.tables.options import Options
from antrules.tables.source import Batch, Source

_ENDINGS = (".parquet", ".parq", ".pq")
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"
_LOGS = ("_delta_log", ".hoodie", "metadata/*.metadata.json")
_LARGE_DICTIONARY = 2**10
_DAY, _TIME = r"\d{4}-\d\d-\d\d", r"[ T]\d\d(:\d\d){1,2}(\.\d+)?"
_KEY_TYPES = (  # as Spark, Arrow, DuckDB and polars write them; any other key is text
    ("0|-?[1-9][0-9]{0,17}", pa.int64()),
    (r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?", pa.float64()),
    ("(?i)true|false", pa.bool_()),
    (_DAY, pa.date32()),
    (f"{_DAY}({_TIME})?", pa.timestamp("us")),
    (rf"{_DAY}{_TIME}(Z|[-+]\d\d(:?\d\d)?)", pa.timestamp("us", "UTC")),
)


@dataclass(frozen=True)
class File:
    name: str  # as messages call it
    path: Path  # absolute, since workers have other working folders
    keys: dict[str, pa.Scalar]  # the values that its subfolders stand for
    options: Options

    @contextmanager
    def open(self, names: Sequence[str] | None = None) -> Iterator[Source]:
        """With the folder's columns, which are `names`, in the folder's order."""
        with self.path.open("rb") as stream:
            stored = Source(self.name, self.options)
            read_parquet(stored, stream, self.path.stat().st_size)
            present = [*stored.names, *(key for key in self.keys if key not in stored.names)]
            names = present if names is None else list(names)
            if odd := sorted(set(present) ^ set(names)):
                raise AntrulesError(
                    f"{self.name} {'has a' if odd[0] in present else 'has no'} column {odd[0]!r}, "
                    "unlike the folder's first file. All the files must have the same columns."
                )
            places = {name: place for place, name in enumerate(stored.names)}
            expected = stored.expected  # by the folder's positions

            def batches(positions: Sequence[int]) -> Iterator[Batch]:
                read = {j: places[names[j]] for j in positions if names[j] in places}
                stored.expected = {read[j]: kind for j, kind in expected.items() if j in read}
                for batch in stored.batches([*read.values()]):
                    columns = {
                        j: _plain(batch.columns[read[j]])
                        if j in read
                        else pa.repeat(self.keys[names[j]], len(batch))
                        for j in positions
                    }
                    yield Batch(columns, batch.lines)

            declared = {names.index(stored.names[j]): kind for j, kind in stored.declared.items()}
            yield replace(stored, names=names, batches=batches, declared=declared)


class Folder:
    def __init__(self, path: Path, options: Options | None = None) -> None:
        if any(any(path.glob(log)) for log in _LOGS):
            raise AntrulesError(
                f"{path} is a Delta, Hudi or Iceberg table, whose files include deleted rows. "
                "Export it as plain Parquet."
            )
        found = {file: _is_parquet(file) for file in sorted(_visible(path), key=_natural)}
        paths = [file for file, parquet in found.items() if parquet]
        if not paths:
            raise AntrulesError(f"{path} is a folder without Parquet files. Name a file in it.")
        keys = _typed([_keys(file.relative_to(path)) for file in paths])
        self.files = [
            File(str(p), p.absolute(), k, options or Options())
            for p, k in zip(paths, keys, strict=True)
        ]
        with self.files[0].open() as first:
            self.source = replace(first, name=str(path), batches=self._batches)
        if others := [file for file, parquet in found.items() if not parquet]:
            self.source.notes.append(
                f"Left out {len(others):,} file(s) that are not Parquet, such as {others[0].name}."
            )

    def in_one_batch(self) -> Source:
        """For commands that hold all the rows. Those are then numbered through the whole folder."""

        def batches(positions: Sequence[int]) -> Iterator[Batch]:
            if parts := [*self._batches(positions)]:
                columns = {j: self._joined([p.columns[j] for p in parts], j) for j in positions}
                yield Batch(columns, np.arange(1, sum(map(len, parts)) + 1))

        return replace(self.source, batches=batches)

    def _joined(self, pieces: list[pa.Array], position: int) -> pa.ChunkedArray:
        """One file may have whole numbers, or no values, where another has fractions."""
        if len({piece.type for piece in pieces}) > 1:
            pieces = [
                p.dictionary_decode() if pa.types.is_dictionary(p.type) else p for p in pieces
            ]
            pieces = [pa.nulls(len(p)) if p.null_count == len(p) else p for p in pieces]
        try:
            tables = [pa.table([piece], ["cells"]) for piece in pieces]
            return pa.concat_tables(tables, promote_options="permissive").column(0)
        except pa.ArrowException:
            kinds = " and ".join(sorted({str(piece.type) for piece in pieces} - {"null"}))
            raise AntrulesError(
                f"{self.source.where(position=position)}: its files hold {kinds}. A column must "
                "have one type throughout."
            ) from None

    def _batches(self, positions: Sequence[int]) -> Iterator[Batch]:
        name = self.source.name
        for done, file in enumerate(self.files):
            self.source.name = file.name  # a message's row number is within this file
            with file.open(self.source.names) as source:
                source.expected |= self.source.expected
                batches = source.batches(positions)
                while (batch := _quietly_next(batches)) is not None:
                    yield batch
                    progress.report(done / len(self.files))
        self.source.name = name


def _quietly_next(batches: Iterator[Batch]) -> Batch | None:
    with progress.listening(None):  # the file would report its own share
        return next(batches, None)


def _visible(folder: Path) -> Iterator[Path]:
    """Writers keep their markers and drafts under names that start with a dot or an underscore."""
    for path in folder.iterdir():
        if not path.name.startswith((".", "_")) or (path.is_dir() and "=" in path.name):
            yield from _visible(path) if path.is_dir() else [path]


def _natural(path: Path) -> list[tuple[int, str] | str]:
    """part.2 comes before part.10."""
    pieces = re.split(r"([0-9]+)", os.fspath(path))
    return [(int(piece), piece) if at % 2 else piece for at, piece in enumerate(pieces)]


def _is_parquet(path: Path) -> bool:
    if path.suffix.lower() in _ENDINGS:  # if it is damaged, that is an error
        return True
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return stream.read(4) == b"PAR1"


def _keys(relative: Path) -> dict[str, str | None]:
    pairs = (part.split("=", 1) for part in relative.parent.parts if "=" in part)
    return {unquote(key): None if text == _NO_VALUE else unquote(text) for key, text in pairs}


def _typed(keys: list[dict[str, str | None]]) -> list[dict[str, pa.Scalar]]:
    """Each file's keys, as Arrow scalars of the one type that a key has in all the files."""
    names = {key for file in keys for key in file}
    columns = {key: _key_column([file.get(key) for file in keys]) for key in names}
    return [{key: columns[key][index] for key in file} for index, file in enumerate(keys)]


def _key_column(texts: list[str | None]) -> pa.Array:
    column = text_array(texts)
    for form, arrow_type in _KEY_TYPES:
        if all(re.fullmatch(form, text) for text in texts if text):
            with suppress(pa.ArrowInvalid):  # such as 2024-13-45
                return column.cast(arrow_type)
    return column


def _plain(cells: pa.Array) -> pa.Array:
    """Each batch carries its row group's whole dictionary, which for identifiers is vast."""
    if pa.types.is_dictionary(cells.type) and not cells.type.ordered:
        return cells.dictionary_decode() if len(cells.dictionary) > _LARGE_DICTIONARY else cells
    return cells
