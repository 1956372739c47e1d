"""JSON: a list of records, one record on each line, or a table as pandas writes it.

All of the file is read at once, as any record may bring a new key.
"""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa

from antrules.errors import AntrulesError
from antrules.tables.arrays import text_array
from antrules.tables.formats.cells import cell_text, column_of, first_texts
from antrules.tables.options import check_unpacked, check_width
from antrules.tables.source import Batch, Source

_RECORDS_AT_ONCE = 2**14  # as Python objects, they take ten times the memory of their columns
_SPACE = re.compile(r"[\s\ufeff]*")


def read_json(source: Source, content: bytes) -> None:
    name, source.format = source.name, "JSON"
    parts: list[tuple[int, dict[str, pa.Array]]] = []
    names: dict[str, None] = {}
    n_rows = 0
    try:
        records = _records(name, content.decode())
        while some := [*islice(records, _RECORDS_AT_ONCE)]:
            if odd := [i for i, record in enumerate(some, 1) if type(record) is not dict]:
                problem = 'a record must be an object, such as {"size": 12, "colour": "red"}.'
                raise source.error(n_rows + odd[0], problem)
            n_rows += len(some)
            parts.append((len(some), {}))
            for key, values in _columns(some, ""):
                names[key] = None
                check_width(name, len(names))
                check_unpacked(name, 8 * n_rows * len(names), len(content))
                parts[-1][1][key] = column_of(values)
    except json.JSONDecodeError as error:
        problem = f"this is not JSON. {error.msg}."
        raise AntrulesError(f"{name}, line {error.lineno}: {problem}") from None
    except AntrulesError:
        raise
    except (RecursionError, ValueError) as error:  # such as half of a surrogate pair
        raise AntrulesError(f"{name} cannot be read as JSON: {error}.") from None
    if not names:
        raise AntrulesError(f"{name} has no records.")
    columns = [_joined([(size, part.get(key)) for size, part in parts]) for key in names]
    batch = Batch(dict(enumerate(columns)), np.arange(n_rows) + 1)
    source.names, source.head = [*names], first_texts(columns)
    source.batches = lambda _: batch.in_parts()


def _records(name: str, text: str) -> Iterator[Any]:
    documents = _documents(text)
    first, *second = islice(documents, 2)
    items = chain([first], second, documents) if second else _unwrapped(name, first)
    # A list among records is a page of them, as a service returns it.
    return chain.from_iterable(item if type(item) is list else [item] for item in items)


def _documents(text: str) -> Iterator[Any]:
    decode, position = json.JSONDecoder().raw_decode, 0
    while (space := _SPACE.match(text, position)) and space.end() < len(text):
        document, position = decode(text, space.end())
        yield document


def _unwrapped(name: str, document: Any) -> list[Any]:
    """The records of a file that is one document."""
    if isinstance(document, list):
        are_lists = document and all(isinstance(row, list) for row in document)
        if are_lists and document[0] and not isinstance(document[0][0], dict):
            return _from_rows(name, document[0], document[1:])
        return document
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return _from_rows(name, document["columns"], document["data"])
    values = [*document.values()]
    lists = {k: v for k, v in document.items() if isinstance(v, list) and v and type(v[0]) is dict}
    if len(lists) > 1:
        raise AntrulesError(
            f"{name} has several lists of records: {', '.join(map(repr, lists))}. Keep only one."
        )
    if lists:
        return next(iter(lists.values()))
    if values and all(isinstance(v, list) and len(v) == len(values[0]) for v in values):
        return _from_rows(name, [*document], [*map(list, zip(*values, strict=True))])
    if values and all(isinstance(v, dict) and v.keys() == values[0].keys() for v in values):
        if all(key.isdigit() for key in values[0]):  # pandas' row labels, within each column
            return [{key: column[row] for key, column in document.items()} for row in values[0]]
        if len(values) > 1:
            return values
    return [document]


def _from_rows(name: str, names: list[Any], rows: list[Any]) -> list[dict[str, Any]]:
    if not all(isinstance(key, str) for key in names) or len({*names}) < len(names):
        raise AntrulesError(f"{name}: the first list must hold a different name for each column.")
    for number, row in enumerate(rows, 1):
        if not isinstance(row, list) or len(row) != len(names):
            raise AntrulesError(f"{name}, record {number}: expected a list of {len(names)} values.")
    return [dict(zip(names, row, strict=True)) for row in rows]


def _columns(records: list[dict[str, Any]], prefix: str) -> Iterator[tuple[str, list[Any]]]:
    """An object within a record gives columns such as address.town. A list is kept as text."""
    for key in dict.fromkeys(chain.from_iterable(records)):
        values = [record.get(key) for record in records]
        types = {*map(type, values)}
        if dict in types:
            yield from _columns([v if type(v) is dict else {} for v in values], f"{prefix}{key}.")
            values = [None if type(value) is dict else value for value in values]
        if list in types:
            values = [json.dumps(v, ensure_ascii=False) if type(v) is list else v for v in values]
        if dict not in types or types - {dict, type(None)}:
            yield prefix + key, values


def _joined(parts: list[tuple[int, pa.Array | None]]) -> pa.ChunkedArray:
    """One column from its parts' sizes and arrays, in the one type that can hold them all."""
    arrays = [pa.nulls(size) if array is None else array for size, array in parts]
    types = {array.type for array in arrays if array.null_count < len(array)}
    if pa.string() in types:
        return pa.chunked_array(
            array if array.type == pa.string() else text_array(map(cell_text, array.to_pylist()))
            for array in arrays
        )
    common = pa.int64() if types == {pa.int64()} else pa.float64()
    return pa.chunked_array(array.cast(common) for array in arrays)
