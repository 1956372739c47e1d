"""Compressed files, and tables in zip archives."""

import bz2
import errno
import gzip
import lzma
import re
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import PurePosixPath
from typing import IO, Any, BinaryIO
from zipfile import BadZipFile, ZipFile

from antrules.errors import AntrulesError
from antrules.tables.options import check_unpacked
from antrules.tables.source import Source, some_of

_COMPRESSIONS: dict[bytes, Any] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ\0": lzma.open,
}
_TABLE_ENDINGS = (
    *(".csv", ".tsv", ".tab", ".data", ".dat", ".arff", ".json", ".jsonl", ".ndjson", ".parquet"),
    *(".xlsx", ".xlsm", ".xls", ".sav", ".zsav", ".por", ".dta", ".xpt", ".sas7bdat"),
)


class Peeked:
    """A stream with the bytes that were peeked at put back in front, as a pipe cannot seek."""

    def __init__(self, stream: IO[bytes], n_bytes: int) -> None:
        self.stream, self.start, self.taken = stream, stream.read(n_bytes), 0

    def read(self, size: int) -> bytes:
        data = self.start[self.taken : self.taken + size]
        data += self.stream.read(size - len(data))
        self.taken += len(data)
        return data


def unpacked(raw: Peeked) -> IO[bytes] | None:
    """The content of a gzip, bzip2 or xz stream; None for any other."""
    for signature, open_stream in _COMPRESSIONS.items():
        if re.match(signature, raw.start):
            return open_stream(raw)
    return None


@contextmanager
def damage_reported(problem: str, *kinds: type[Exception]) -> Iterator[None]:
    """Errors of unpacking, and a library's own `kinds`, become a message that starts so."""
    kinds += (EOFError, OSError, BadZipFile, zlib.error, lzma.LZMAError)
    try:
        yield
    except kinds as error:
        is_the_disks = getattr(error, "errno", None) not in (None, errno.EINVAL)  # a wild offset
        if is_the_disks or isinstance(error, MemoryError):
            raise
        raise AntrulesError(f"{problem}: {str(error).rstrip('.')}.") from None


def table_in_zip(
    source: Source, stream: BinaryIO, stack: ExitStack
) -> tuple[IO[bytes], int] | None:
    """The table's content and size, or None if the archive is itself a workbook."""
    name, wanted = source.name, source.options.sheet
    archive = stack.enter_context(ZipFile(stream))
    if "xl/workbook.xml" in archive.namelist():
        return None
    if {"[Content_Types].xml", "mimetype"} & {*archive.namelist()}:
        raise AntrulesError(f"{name} is a document, but not an .xlsx workbook. Save it as one.")
    files = {
        path: entry
        for entry in archive.infolist()
        if not entry.is_dir() and not (path := PurePosixPath(entry.filename)).name.startswith(".")
    }
    named = [path for path in files if wanted in (str(path), path.name, path.stem)]
    tables = named or [path for path in files if path.suffix.lower() in _TABLE_ENDINGS] or [*files]
    if not tables:
        raise AntrulesError(f"{name} is an empty archive.")
    if len(tables) > 1:
        listed = some_of([*map(str, tables)], 8)
        raise AntrulesError(f"{name} holds {listed}. Choose one with --sheet, or unpack it.")
    entry = files[tables[0]]
    check_unpacked(name, entry.file_size, entry.compress_size)
    source.name = f"{name}, file {entry.filename!r}"
    if named:  # or else the sheet is one within that file
        source.options = replace(source.options, sheet=None)
    elif len(files) > 1:
        source.notes.append("It is the only table in the archive; --sheet chooses another file.")
    try:
        return stack.enter_context(archive.open(entry)), entry.file_size
    except RuntimeError:  # which includes NotImplementedError, for an unknown compression
        raise AntrulesError(
            f"{name} needs a password, or is packed in an unusual way. Unpack it first."
        ) from None
