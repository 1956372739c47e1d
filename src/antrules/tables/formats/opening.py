"""Opening a file of any format. Its content decides the format, not its name.

A format's module is imported only when it is needed, as some libraries are slow to load.
"""

import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from antrules import progress
from antrules.errors import AntrulesError, did_you_mean
from antrules.tables.formats.arff import read_arff
from antrules.tables.formats.delimited import read_delimited
from antrules.tables.formats.records import read_json
from antrules.tables.formats.text import Text
from antrules.tables.formats.unpacking import Peeked, damage_reported, table_in_zip, unpacked
from antrules.tables.options import Options, check_unpacked
from antrules.tables.source import Source

CHUNK_BYTES = 2**22
_PARQUET, _ZIP, _OLD_EXCEL = b"PAR1\x15", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_STATISTICAL = {
    "sav": rb"\$FL[23]@\(#\)",
    "por": rb".{40}ASCII SPSS PORT",
    "dta": rb"<stata_dta>|[\x69-\x73][\x01\x02]\x01[\x00\x01]",
    "xport": rb"HEADER RECORD\*{7}LIB",
    "sas7bdat": rb"\0{12}\xc2\xea\x81\x60",
}
_SIGNATURE_BYTES = 512
_DAMAGED = "{} is a damaged or incomplete archive or workbook"
_START = rb"(?:\xef\xbb\xbf)?"  # a byte order mark
_ARFF = re.compile(_START + rb"(?:\s|%[^\r\n]*+)*+@relation\s", re.IGNORECASE)
_REMARKS = rb"(?:\s|(?:#|//|```)[^\n]*+)*+"  # which JSON forbids, but its error should say so
_JSON = re.compile(_START + _REMARKS + rb'(?:[\[\s]*+\{\s*+["}]|\[\s*+(?:\[\s*+["\d\[\]-]|\]\s*$))')
_DOCUMENT = re.compile(_START + rb"\s*+(?:<[?!]|<html|<table|%PDF)", re.IGNORECASE)


@contextmanager
def open_source(path: str | os.PathLike[str], options: Options) -> Iterator[Source]:
    with ExitStack() as stack:
        if str(path) == "-":
            source, stream = Source("Standard input", options), sys.stdin.buffer
        else:
            source, stream = Source(str(path), options), stack.enter_context(_open(Path(path)))
        _read(source, stream, stack)
        yield source


def _open(path: Path) -> BinaryIO:
    if path.is_dir():
        raise AntrulesError(f"{path} is a folder. Give the name of a file.")
    if not path.exists():
        hint = did_you_mean(path.name, (other.name for other in path.parent.glob("*")))
        raise AntrulesError(f"There is no file {path}.{hint}")
    return path.open("rb")


def _read(source: Source, stream: BinaryIO, stack: ExitStack) -> None:
    size = 0
    if stream.seekable():
        position, size = stream.tell(), stream.seek(0, os.SEEK_END)
        stream.seek(position)
    raw = content = Peeked(stream, _SIGNATURE_BYTES)
    with damage_reported(_DAMAGED.format(source.name)):
        if raw.start.startswith(_ZIP):
            stream = stream if size else io.BytesIO(b"".join(_chunks(source.name, raw, raw, 0)))
            if not (member := table_in_zip(source, stream, stack)):
                _read_binary(source, raw.start, stream)
                return
            raw = content = Peeked(member[0], _SIGNATURE_BYTES)
            size = member[1]
        elif decompressed := unpacked(raw):
            content = Peeked(decompressed, _SIGNATURE_BYTES)
    name, start, chunks = source.name, content.start, _chunks(source.name, content, raw, size)
    is_workbook = start.startswith((_ZIP, _OLD_EXCEL))
    if source.options.sheet is not None and not is_workbook and _package(start) != "xport":
        raise AntrulesError(f"{name} is not a workbook, so it has no sheets to choose from.")
    if start.startswith((b"ustar\0", b"ustar  \0"), 257):
        raise AntrulesError(f"{name} is a tar archive. Unpack it first.")
    if is_workbook or start.startswith(_PARQUET) or _package(start):
        can_seek = size and content.stream is stream  # as these formats must
        _read_binary(source, start, stream if can_seek else io.BytesIO(b"".join(chunks)))
    else:
        _read_text(source, Text(source, chunks))


def _package(start: bytes) -> str | None:
    """Which of the statistics packages' formats starts with these bytes, if any."""
    matching = (kind for kind, form in _STATISTICAL.items() if re.match(form, start, re.DOTALL))
    return next(matching, None)


def _read_binary(source: Source, start: bytes, stream: BinaryIO) -> None:
    size = stream.seek(0, os.SEEK_END)
    stream.seek(0)
    if start.startswith(_PARQUET):
        from antrules.tables.formats.parquet import read_parquet

        read_parquet(source, stream, size)
    elif kind := _package(start):
        from antrules.tables.formats.statistical import read_statistical

        read_statistical(source, stream, size, kind)
    else:
        from antrules.tables.formats.workbook import read_workbook

        read_workbook(source, stream, size)


def _read_text(source: Source, text: Text) -> None:
    if _DOCUMENT.match(text.start):
        raise AntrulesError(f"{source.name} is HTML, XML or PDF, not a table. Save it as CSV.")
    if _JSON.match(text.start) and not source.options.separator:
        read_json(source, b"".join(text.chunks))
    elif _ARFF.match(text.start):
        read_arff(source, text.blocks())
    else:
        read_delimited(source, text.blocks())


def _chunks(name: str, content: Peeked, raw: Peeked, size: int) -> Iterator[bytes]:
    """`content` is what `raw` unpacks to. `size` is that of `raw`, or 0 if it is not known."""
    with damage_reported(_DAMAGED.format(name)):
        while chunk := content.read(CHUNK_BYTES):
            check_unpacked(name, content.taken, raw.taken)
            yield chunk
            if size:
                progress.report(raw.taken / size)
