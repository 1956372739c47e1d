"""SAS, SPSS and Stata files, with their labels and declared missing values."""

import codecs
import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyreadstat

from antrules.errors import AntrulesError
from antrules.frames.columns import Kind
from antrules.tables.arrays import nulled, text_array, to_mask, to_numpy
from antrules.tables.formats.cells import cell_text, first_texts
from antrules.tables.formats.display import as_shown
from antrules.tables.inference.numbers import narrowed
from antrules.tables.options import check_unpacked, check_width
from antrules.tables.source import Batch, Source

_PACKAGES = {"sav": "SPSS", "por": "SPSS", "dta": "Stata", "xport": "SAS", "sas7bdat": "SAS"}
_WIDTH = "0123456789."  # may follow the name of a SAS format
_MEMBER = re.compile(rb"HEADER RECORD\*{7}MEMB(ER|V8)  HEADER RECORD!{7}")
_UNREADABLE = (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeDecodeError)


def read_statistical(source: Source, stream: BinaryIO, size: int, kind: str) -> None:
    name, encoding = source.name, source.options.encoding if kind != "por" else None
    package = source.format = _PACKAGES[kind]
    if kind == "xport":
        stream = _dataset(source, stream.read())

    def read(**wanted: Any) -> Any:
        stream.seek(0)
        wanted |= {"encoding": "latin1"} if encoding else {}  # the bytes, for Python to decode
        try:
            reader = getattr(pyreadstat, f"read_{kind}")
            return reader(stream, output_format="dict", disable_datetime_conversion=True, **wanted)
        except _UNREADABLE as error:
            if re.search("encoding|character set|codec", str(error)):
                raise undecodable from None
            raise AntrulesError(f"{name} is not a readable {package} file: {error}.") from None

    def decoded(text: Any) -> Any:
        if not encoding or not isinstance(text, str):
            return text
        try:  # a fixed width may have cut the last letter short
            return codecs.getincrementaldecoder(encoding)().decode(text.encode("latin1"))
        except UnicodeDecodeError:
            raise undecodable from None

    undecodable = AntrulesError(
        f"{name} has text that is not {encoding or 'in the encoding that it declares'}. Name the "
        "right one with --encoding; latin-1 takes any bytes."
    )
    _, metadata = read(metadataonly=True)
    keys, source.encoding = metadata.column_names, encoding or metadata.file_encoding
    check_width(name, len(keys))
    check_unpacked(name, (metadata.number_rows or 0) * len(keys), size)
    labels = {
        key: {decoded(code): decoded(label) for code, label in each.items()}
        for key, each in metadata.variable_value_labels.items()
    }
    if package == "SAS":
        labels = _catalog_labels(Path(name), metadata, source.notes) or labels

    def column(position: int, values: list[Any]) -> pa.Array:
        key, expected = keys[position], source.expected.get(position)
        value_labels = labels.get(key, {})
        if metadata.readstat_variable_types[key] == "string":
            if encoding or value_labels:
                values = [value_labels.get(text, text) for text in map(decoded, values)]
            texts = pa.array(values, pa.string())
            return nulled(texts, to_mask(pc.equal(texts, "")))
        numbers = to_numpy(pa.array(values, pa.float64()))
        if value_labels and expected != Kind.NUMBER:
            codes = np.unique(numbers[~np.isnan(numbers)]).tolist()
            # A few labels, such as 1 "low" and 10 "high", leave a scale a number.
            mostly = 2 * len(value_labels.keys() & codes) > len(codes)
            if mostly or (expected and expected.is_coded):
                ordered = metadata.variable_measure.get(key) == "ordinal"
                return _labelled(numbers, codes, value_labels, ordered)
        form = metadata.original_variable_types.get(key) or ""
        if (times := as_shown(numbers, package, form, expected == Kind.NUMBER)) is not None:
            source.declared |= {position: Kind.DATE} if times.type == pa.string() else {}
            return times
        if metadata.readstat_variable_types[key] == "float":  # so that 0.1 is not 0.10000000149
            numbers = numbers.astype(np.float32).astype(str).astype(np.float64)
        return narrowed(numbers)

    def batches(positions: Sequence[int]) -> Iterator[Batch]:
        stored, _ = read(usecols=[keys[j] for j in positions] or keys[:1])
        n_rows = len(next(iter(stored.values())))
        columns = {j: column(j, stored.pop(keys[j])) for j in positions}
        source.head = first_texts(columns.values())
        return Batch(columns, np.arange(n_rows) + 1).in_parts()

    source.names, source.batches = [*map(decoded, keys)], batches
    titles = enumerate(zip(keys, metadata.column_labels, strict=True))
    source.labels = {j: decoded(title) for j, (key, title) in titles if title and title != key}


def _dataset(source: Source, content: bytes) -> BinaryIO:
    """A transport file may hold several, and pyreadstat would read on from one into the next."""
    members = [found for found in _MEMBER.finditer(content) if found.start() % 80 == 0]
    starts = [*(member.start() for member in members), len(content)]
    titles = [
        content[at + 168 : at + (176 if member[1] == b"ER" else 200)].decode("latin1").strip()
        for member, at in zip(members, starts, strict=False)
    ]
    is_alone = len(titles) == 1 and not source.options.sheet
    source.sheet = titles[0] if is_alone else source.options.sheet_among(titles)
    if source.sheet is None:
        listed = f"the dataset(s) {', '.join(map(repr, titles))}. Choose one with --sheet"
        raise AntrulesError(f"{source.name} holds {listed if titles else 'no dataset'}.")
    at = titles.index(source.sheet)
    return io.BytesIO(content[: starts[0]] + content[starts[at] : starts[at + 1]])


def _catalog_labels(path: Path, metadata: Any, notes: list[str]) -> dict[str, dict[Any, str]]:
    """SAS keeps value labels in a file of their own."""
    nearby = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))
    if not path.is_file() or not (catalog := next(filter(Path.is_file, nearby), None)):
        return {}
    try:
        known = pyreadstat.read_sas7bcat(catalog, output_format="dict")[1].value_labels
    except _UNREADABLE as error:
        notes.append(f"Codes have no labels, as {catalog.name} cannot be read: {error}.")
        return {}
    known = {form.rstrip(_WIDTH): labels for form, labels in known.items()}
    formats = {key: form.rstrip(_WIDTH) for key, form in metadata.variable_to_label.items()}
    labels = {key: known[form] for key, form in formats.items() if form in known}
    notes += [f"Read value labels from {catalog.name}."] * bool(labels)
    return labels


def _labelled(
    numbers: np.ndarray, codes: list[float], labels: dict[Any, str], ordered: bool
) -> pa.Array:
    """Categories in the order of their codes. Codes that share a label are one category."""
    texts = [labels.get(code) or cell_text(code) for code in codes]
    places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
    indices = np.array([*map(places.get, texts), 0], np.int32)[np.searchsorted(codes, numbers)]
    return pa.DictionaryArray.from_arrays(
        pa.array(indices, mask=np.isnan(numbers)), text_array(places), ordered=ordered
    )
