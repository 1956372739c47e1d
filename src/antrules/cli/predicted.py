"""A file's own cells with a model's predictions beside them, a batch at a time."""

import warnings
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from antrules.errors import AntrulesError, AntrulesWarning
from antrules.frames.arrow import is_coded
from antrules.model.base import Model
from antrules.model.matching.conforming import MOST_UNSEEN_KEPT
from antrules.model.matching.matcher import BlankValuesWarning, UnseenValuesWarning
from antrules.model.predictions import Output, free_suffix, output_names, predictions
from antrules.tables.arrays import text_array
from antrules.tables.inference.columns import ColumnTyper, Expected
from antrules.tables.reader import find_expected
from antrules.tables.writing import RISKY, csv_lines, defused

_PROBABILITY_DIGITS = 6
_AMOUNT_DIGITS = 14  # all that matter, without the noise that adding floats leaves


def predicted_csv(
    typer: ColumnTyper, model: Model, separator: str, reasons: int = 0, points: bool = False
) -> Iterator[memoryview]:
    """Nothing comes until the first batch has been read without an error."""
    source = typer.source
    expected = find_expected(source, Expected.all_of(model))
    typed_by_user = source.separator is not None
    added = _free_names(output_names(model, reasons, points), source.names, source.notes)
    names = [_as_text(text_array([name]), typed_by_user) for name in (*source.names, *added)]
    header = [csv_lines(names, separator)]
    if model.counts is None and {"rule", "probability"} <= {*output_names(model)}:
        source.notes.append(
            "The rules have no current counts, so no probabilities. See antrules refit."
        )
    unseen: dict[str, dict[str, None]] = {}
    blanks: Counter[str] = Counter()
    for batch in source.batches(range(len(source.names))):
        X = typer.inferred_table(batch, expected)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", AntrulesWarning)
            try:
                outputs = predictions(model, X, reasons, points=points)
            except AntrulesError as error:
                raise AntrulesError(f"{source.name}: {error}") from None
        for warning in caught:
            blanks.update(getattr(warning.message, "rows", {}))
            for name, values in getattr(warning.message, "values", {}).items():
                if len(unseen.setdefault(name, {})) < MOST_UNSEEN_KEPT:
                    unseen[name] |= dict.fromkeys(values)
        given = [_as_text(cells, typed_by_user) for cells in batch.columns.values()]
        yield from header
        header = []
        yield csv_lines([*given, *map(_cells, outputs)], separator)
    yield from header
    if unseen:
        listed = {name: tuple(values) for name, values in unseen.items()}
        source.notes.append(str(UnseenValuesWarning(listed)))
    if blanks:
        source.notes.append(str(BlankValuesWarning(dict(blanks))))


def _free_names(wanted: list[str], taken: list[str], notes: list[str]) -> list[str]:
    suffix = free_suffix(wanted, taken)
    names = [name + suffix for name in wanted]
    if suffix:
        notes.append(f"The usual names are taken, so the added columns are {', '.join(names)}.")
    return names


def _as_text(column: pa.Array, typed_by_user: bool) -> pa.Array:
    """Cells of a CSV file stay as they were. Text from other formats must not become formulas."""
    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks()
    if typed_by_user:
        return column
    try:
        texts = column.cast(pa.string())
    except pa.ArrowException:  # lists, records and bytes
        texts = text_array(None if v is None else str(v) for v in column.to_pylist())
    if is_coded(column.type) and pc.any(pc.match_substring_regex(texts, RISKY)).as_py():
        return text_array(text and defused(text) for text in texts.to_pylist())
    return texts


def _number_texts(numbers: np.ndarray, digits: int) -> pa.Array:
    """Rounded to so many significant digits. NaN is an empty cell."""
    with np.errstate(all="ignore"):
        places = digits - 1 - np.floor(np.log10(np.abs(numbers)))
        scale = 10.0 ** np.abs(places)  # exact, unlike a negative power
        rounded = np.where(
            places > 0, np.rint(numbers * scale) / scale, np.rint(numbers / scale) * scale
        )
    rounded = np.where(np.isfinite(rounded), rounded, numbers)
    return pa.array(rounded, mask=np.isnan(numbers)).cast(pa.string())


def _cells(output: Output) -> pa.Array:
    values = output.values
    if output.is_label or values.dtype.kind not in "if":
        texts = text_array(map(_label_text, values.tolist()))
    elif values.dtype.kind == "i":
        texts = pa.array(values).cast(pa.string())
    else:
        is_probability = output.name.startswith("probability")
        texts = _number_texts(values, _PROBABILITY_DIGITS if is_probability else _AMOUNT_DIGITS)
    return texts if output.codes is None else texts.take(pa.array(np.asarray(output.codes)))


def _label_text(label: Any) -> str | None:
    if label is None:
        return None
    return str(label).lower() if type(label) is bool else defused(str(label))
