"""A file's own cells with a model's predictions beside them, a batch at a time."""

import warnings
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from antrules.errors import AntrulesError, AntrulesWarning
from antrules.model.base import Model
from antrules.model.matching.conforming import MOST_UNSEEN_KEPT
from antrules.model.matching.matcher import BlankValuesWarning, UnseenValuesWarning
from antrules.model.predictions import Output, free_suffix, output_names, predictions
from antrules.tables.arrays import text_array
from antrules.tables.inference.columns import ColumnTyper, Expected
from antrules.tables.reader import find_expected
from antrules.tables.writing import as_text, csv_lines, defused, number_texts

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
    names = [as_text(text_array([name]), typed_by_user) for name in (*source.names, *added)]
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
        given = [as_text(cells, typed_by_user) for cells in batch.columns.values()]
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


def _cells(output: Output) -> pa.Array:
    values = output.values
    if output.is_label or values.dtype.kind not in "if":
        texts = text_array(map(_label_text, values.tolist()))
    elif values.dtype.kind == "i":
        texts = pa.array(values).cast(pa.string())
    else:
        is_probability = output.name.startswith("probability")
        texts = number_texts(values, _PROBABILITY_DIGITS if is_probability else _AMOUNT_DIGITS)
    return texts if output.codes is None else texts.take(pa.array(np.asarray(output.codes)))


def _label_text(label: Any) -> str | None:
    if label is None:
        return None
    return str(label).lower() if type(label) is bool else defused(str(label))
