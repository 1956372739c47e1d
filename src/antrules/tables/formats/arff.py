"""ARFF, as Weka reads it: dense and sparse rows, either kind of quotes, dates and row weights.

KEEL's format is the same, with @inputs and @outputs lines and <null> for a missing value.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import chain, islice

import numpy as np

from antrules.errors import AntrulesError, did_you_mean
from antrules.frames.columns import Kind
from antrules.tables.arrays import text_array
from antrules.tables.formats.text import lines_of
from antrules.tables.inference.dates import MONTH_NAMES
from antrules.tables.options import MAX_CELL_BYTES, check_width, oversized_cell
from antrules.tables.source import BATCH_CELLS, Batch, Source

WEIGHT_NAME = "instance weight"
_TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|%.*|[^\s,{}%'"]+|[{}'"]""", re.A)
_SPECIAL = re.compile(r"""[{}%'"]""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_JAVA_DATE_FIELDS = {
    **{"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "a": "%p"},
    **{"dd": "%d", "d": "%d", "HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "mm": "%M"},
    **{"ss": "%S", "SSS": "%f", "Z": "%z", "X": "%z", "XXX": "%z", "EEE": "%a", "EEEE": "%A"},
}
Line = tuple[int, list[str]]  # its number, and its tokens with their quotes


@dataclass(frozen=True)
class _Attribute:
    name: str
    kind: Kind
    values: dict[str, None] | None = None  # of a nominal attribute
    date_format: str = ""

    @property
    def zero(self) -> str:
        """What a sparse row means by leaving this attribute out."""
        return next(iter(self.values)) if self.values else "0" if self.kind == Kind.NUMBER else ""

    def read(self, token: str) -> str | None:
        if token in ("?", "<null>"):
            return None
        text = _unquoted(token)
        if self.values is not None and text not in self.values:
            hint = did_you_mean(text, self.values)
            raise ValueError(f"{text!r} is not among the attribute's declared values.{hint}")
        return _moment(text, self.date_format) if self.date_format else text


def read_arff(source: Source, blocks: Iterator[bytes]) -> None:
    source.format, source.exact, source.years_ahead = "ARFF", True, 19  # as in Java
    lines = _tokenised(source, blocks)
    attributes, source.target = _header(source, lines)
    size = max(1, BATCH_CELLS // len(attributes))
    first = list(islice(lines, size))
    weighted = any(_split_weight(tokens)[1] for _, tokens in first)
    columns = attributes + [_Attribute(WEIGHT_NAME, Kind.NUMBER)] * weighted
    zeros = ["'" + re.sub(r"(['\\])", r"\\\1", each.zero) + "'" for each in attributes]

    def cells(number: int, tokens: list[str]) -> list[str]:
        tokens, weight = _split_weight(tokens)
        if weight and not weighted:
            raise source.error(number, "give the first row a weight too.")
        if tokens[0] == "{":
            tokens = _dense(source.where(number), tokens, zeros)
        if len(tokens) != len(attributes):
            raise source.error(
                number,
                f"there are {len(tokens)} values for {len(attributes)} attributes. Write ? for a "
                "missing value, and quote values that have spaces.",
            )
        return [*tokens, weight or "1"]

    def column(position: int, rows: list[list[str]], numbers: list[int]) -> list[str | None]:
        tokens = [row[position] for row in rows]
        meanings = dict.fromkeys(tokens)
        for token in meanings:
            try:
                meanings[token] = columns[position].read(token)
            except ValueError as error:
                where = source.where(numbers[tokens.index(token)], position)
                raise AntrulesError(f"{where}: {error}") from None
        return [meanings[token] for token in tokens]

    def batches(positions: Sequence[int]) -> Iterator[Batch]:
        remaining = chain(first, lines)
        while part := list(islice(remaining, size)):
            rows, numbers = [cells(*line) for line in part], [number for number, _ in part]
            texts = {j: text_array(column(j, rows, numbers)) for j in positions}
            yield Batch(texts, np.array(numbers))

    source.names, source.batches = [each.name for each in columns], batches
    source.declared = {position: each.kind for position, each in enumerate(columns)}
    source.weights = len(attributes) if weighted else None


def _tokenised(source: Source, blocks: Iterator[bytes]) -> Iterator[Line]:
    for number, line in enumerate(chain.from_iterable(map(lines_of, blocks)), 1):
        if line.isascii() and not _SPECIAL.search(line):
            tokens = line.replace(",", " ").split()
        else:
            tokens = [token for token in _TOKEN.findall(line) if token[0] != "%"]
            if "'" in tokens or '"' in tokens:
                raise source.error(number, "a quotation mark is never closed.")
        if len(line) > MAX_CELL_BYTES and any(len(token) > MAX_CELL_BYTES for token in tokens):
            raise oversized_cell(source.where(number))
        if tokens:
            yield number, tokens


def _unquoted(token: str) -> str:
    if token[0] not in "'\"":
        return token
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])


def _header(source: Source, lines: Iterator[Line]) -> tuple[list[_Attribute], int]:
    """The attributes, and the target: the declared output, the one called class, or the last."""
    attributes: list[_Attribute] = []
    target = "class"
    for number, (keyword, *rest) in lines:
        if keyword.lower() == "@data" and attributes:
            named = (j for j, each in enumerate(attributes) if each.name.lower() == target.lower())
            return attributes, next(named, len(attributes) - 1)
        if keyword.lower() == "@attribute" and len(rest) > 1:
            attributes.append(_attribute(source.where(number), *rest))
            check_width(source.name, len(attributes))
        elif keyword.lower() in ("@output", "@outputs") and rest:
            target = _unquoted(rest[-1])
        elif keyword.lower() not in ("@relation", "@input", "@inputs"):
            raise source.error(number, "expected @attribute NAME TYPE, or @data.")
    raise AntrulesError(f"{source.name} has no @data line.")


def _attribute(where: str, name: str, kind: str, *rest: str) -> _Attribute:
    name = _unquoted(name)
    if kind == "{" and "}" in rest:
        values = dict.fromkeys(map(_unquoted, rest[: rest.index("}")]))
        return _Attribute(name, Kind.CATEGORY, values)
    match kind.lower().partition("[")[0]:  # Weka ignores a range, as in integer [1,10]
        case "numeric" | "real" | "integer":
            return _Attribute(name, Kind.NUMBER)
        case "string":
            return _Attribute(name, Kind.CATEGORY)
        case "date":
            pattern = _unquoted(rest[0]) if rest else "yyyy-MM-dd'T'HH:mm:ss"
            return _Attribute(name, Kind.TIMESTAMP, date_format=_date_format(where, pattern))
    raise AntrulesError(
        f"{where}: the type of {name!r} must be numeric, string, date, or values between {{ and }}."
    )


def _date_format(where: str, pattern: str) -> str:
    def translated(part: re.Match[str]) -> str:
        if part[1] is None and part[0] not in _JAVA_DATE_FIELDS:
            raise AntrulesError(f"{where}: {part[0]!r} is not supported in a date format.")
        return _JAVA_DATE_FIELDS[part[0]] if part[1] is None else part[1]

    return re.sub(r"'([^']*)'|([A-Za-z])\2*", translated, pattern.replace("%", "%%"))


def _moment(text: str, date_format: str) -> str:
    """A two-digit year stays one, as its century is the whole column's or the model's."""
    moment = datetime.strptime(text, date_format)
    if "%y" not in date_format:
        return moment.isoformat()
    return f"{moment.day} {MONTH_NAMES[moment.month - 1]} {moment:%y %H:%M:%S.%f%z}"


def _split_weight(tokens: list[str]) -> tuple[list[str], str | None]:
    if tokens[-1] == "}" and len(tokens) > 3 and tokens[-3] == "{":
        return tokens[:-3], tokens[-2]
    return tokens, None


def _dense(where: str, tokens: list[str], zeros: list[str]) -> list[str]:
    indices, values, row = tokens[1:-1:2], tokens[2:-1:2], zeros.copy()
    known = all(re.fullmatch("[0-9]{1,9}", index) and int(index) < len(row) for index in indices)
    if tokens[-1] != "}" or len(indices) != len(values) or not known:
        raise AntrulesError(f"{where}: a sparse row is pairs of an attribute's index and a value.")
    for index, value in zip(indices, values, strict=True):
        row[int(index)] = value
    return row
