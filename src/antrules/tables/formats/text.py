"""Bytes as blocks of whole lines, in UTF-8 and with Unix line ends."""

import codecs
import re
from collections.abc import Iterator
from itertools import chain

import numpy as np

from antrules.tables.options import MAX_LINE_BYTES
from antrules.tables.source import Source

# Other Latin alphabets (cp1250, cp1254) are left out: they would be chosen for Western files too.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"),
    *("cp1251", "koi8-r", "gb18030", "cp932", "cp949", "big5hkscs"),
)
_WORD = re.compile(rb"[A-Za-z]{0,20}+[\x80-\xff][\x40-\xff]*")
_CR, _LF = b"\r\n"
_SAMPLE_BYTES = 2**16


class Text:
    """A file's text, to be read once. `start` is the first chunk of it."""

    def __init__(self, source: Source, raw: Iterator[bytes]) -> None:
        self._source, self._n_lines = source, 0
        rest = self._counted(_in_utf8(source, raw))
        self.start = next(rest, b"")
        self.chunks = chain([self.start], rest)

    def blocks(self) -> Iterator[bytes]:
        rest = b""
        for chunk in self.chunks:
            end = chunk.rfind(b"\n") + 1 or chunk.rfind(b"\r", 0, -1) + 1  # a CR may await its LF
            block = _tidied(rest + memoryview(chunk)[:end]) if end else b""
            rest = chunk[end:] if end else rest + chunk
            if len(rest) > MAX_LINE_BYTES:
                problem = f"the line has more than {MAX_LINE_BYTES:,} bytes, which is the limit."
                raise self._source.error(self._n_lines + 1, problem)
            if block:
                yield block
        if rest.strip(b"\x1a"):  # DOS programs end a file with this
            yield _tidied(rest + b"\n")

    def _counted(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        try:
            for chunk in chunks:
                self._n_lines += int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == _LF))
                yield chunk
        except UnicodeDecodeError as error:
            raise self._source.error(
                self._n_lines + error.object.count(b"\n", 0, error.start) + 1,
                f"this is not {self._source.options.encoding or 'readable'} text. If the file is a "
                "table, name its encoding with --encoding.",
            ) from None


def lines_of(block: bytes) -> list[str]:
    return [line + "\n" for line in block.decode().split("\n")[:-1]]


def _tidied(text: bytes) -> bytes:
    """Without byte order marks, NULs and carriage returns."""
    for unwanted in (codecs.BOM_UTF8, b"\0"):
        if unwanted[:1] in text:  # a single byte is found far more quickly
            text = text.replace(unwanted, b"")
    codes = np.frombuffer(text, np.uint8)
    if b"\r" in text and (codes[-1] == _CR or (codes[1:][codes[:-1] == _CR] != _LF).any()):
        return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return text.replace(b"\r", b"")  # each is before a line feed; the pair is slower to find


def _in_utf8(source: Source, chunks: Iterator[bytes]) -> Iterator[bytes]:
    given = source.options.encoding
    source.encoding = given or "utf-8"
    for chunk in chunks:
        if not given and chunk.isascii() and b"\0" not in chunk:
            yield chunk  # the same in all the encodings, so it cannot help to choose one
        else:
            chunk += next(chunks, b"")
            source.encoding = given or _encoding_of(chunk, source.notes)
            yield from map(str.encode, codecs.iterdecode(chain([chunk], chunks), source.encoding))


def _encoding_of(text: bytes, notes: list[str]) -> str:
    import chardet

    sample = text if b"\0" in text else _telling_words(text)
    found = chardet.detect(sample, include_encodings=_ENCODINGS, empty_input_encoding="cp1252")
    encoding = codecs.lookup(found["encoding"] or "utf-8").name
    if not encoding.startswith("utf"):
        notes.append(f"Read as {encoding} text; if letters look wrong, give --encoding.")
    return encoding


def _telling_words(text: bytes) -> bytes:
    """Each word with two bytes in a row that are not ASCII, once.

    chardet knows prose. A table's repeats mislead it, and so do lone bytes, as of é and £, which
    it often takes for Cyrillic. All the encodings but cp1252 have few words without such a pair.
    """
    high = np.frombuffer(text, np.uint8) > 127
    start = max(0, int(np.append(high[1:] & high[:-1], True).argmax()) - 20)
    end = text.find(b"\n", start + _SAMPLE_BYTES) + 1 or len(text)
    words = dict.fromkeys(_WORD.findall(text, start, end))
    return b"\n".join(word for word in words if re.search(rb"[\x80-\xff]{2}", word))
