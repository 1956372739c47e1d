"""Labels, as callers pass them."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from antrules.errors import AntrulesError, did_you_mean
from antrules.frames.arrays import factorized, whole_numbers
from antrules.frames.cells import code_type
from antrules.frames.columns import UNNAMED_TARGET, Column, Kind, Label, Target
from antrules.frames.names import nearest_name
from antrules.frames.scalars import (
    MISSING,
    category_text,
    is_missing,
    read_boolean,
    read_number,
)
from antrules.frames.vocabulary import Vocabulary

_BLOCK = 2**18
_FEW_NUMBERS = 128  # labels within such a range are their own codes


def read_labels(y: Any) -> tuple[Target, np.ndarray]:
    """The target with its sorted classes, and each row's index into them."""
    if len(getattr(y, "shape", ())) == 2 and y.shape[1] == 1 and hasattr(y, "columns"):
        import narwhals

        (y,) = narwhals.from_native(y, eager_only=True).iter_columns()
        y = y.to_native()
    codes, distinct = _factorize(y)
    distinct = [value.item() if _is_numpy_label(value) else value for value in distinct]
    occurs = np.zeros(len(distinct) + 1, bool)  # the last stands for the code -1
    occurs[codes] = True
    missing = np.array([*map(is_missing, distinct), True]) & occurs
    if missing.any():
        rows = np.flatnonzero(missing[codes])
        raise AntrulesError(
            f"Input y contains NaN: {len(rows)} label(s) are missing, the first at position "
            f"{rows[0]}. Leave those rows out, or fill their labels in."
        )
    present = np.flatnonzero(occurs).tolist()
    labels = _of_one_type([distinct[code] for code in present])
    rank = {label: index for index, label in enumerate(sorted(set(labels)))}
    lookup = np.zeros(len(distinct), np.int32)
    lookup[present] = [rank[label] for label in labels]
    name = getattr(y, "name", None)
    return Target(UNNAMED_TARGET if name in (None, "") else str(name), tuple(rank)), lookup[codes]


def label_array(labels: Sequence[Label]) -> np.ndarray:
    """An array that gives the labels back exactly."""
    if type(labels[0]) is int and (whole := whole_numbers([*map(int, labels)])) is not None:
        return whole
    return np.array(labels, object if type(labels[0]) in (str, int) else None)


def align_classes(target: Target, found: Sequence[Label]) -> tuple[Target, np.ndarray]:
    """Each label's index into a model's classes, which gain any that they lack."""
    labels = as_classes(found, target)
    new = [label for label in dict.fromkeys(labels) if label not in target.classes]
    if new and (len(new) == len(set(labels)) or {*map(type, new)} != {type(target.classes[0])}):
        raise AntrulesError(
            f"The labels {new[:5]} are not among the rules' classes, {[*target.classes[:10]]}. "
            "Check that this is the right target column."
        )
    index = {label: place for place, label in enumerate((*target.classes, *new))}
    lookup = np.array([index[label] for label in labels], np.int32)
    return replace(target, classes=tuple(index)), lookup


def as_classes(labels: Sequence[Label], target: Target) -> list[Label]:
    """Labels in the type and spelling of the target's classes, where they can be put so."""
    kind = type(target.classes[0])
    if kind is str:
        meant = map(class_vocabulary(target).read, labels)
        return [category_text(a) if b is MISSING else b for a, b in zip(labels, meant, strict=True)]

    def converted(label: Label) -> Label:
        try:
            value = read_boolean(label) if kind is bool else read_number(label)
            return kind(value) if kind(value) == value else label
        except (ValueError, OverflowError):
            return label

    return [*map(converted, labels)]


def class_vocabulary(target: Target) -> Vocabulary:
    classes = tuple(map(str, target.classes))
    return Vocabulary(Column(target.name, Kind.CATEGORY, None, classes, None, target.spellings))


def find_class(label: Label, target: Target) -> int:
    """A class's index, from its label in any type or spelling: true, "TRUE" or 1 for True."""
    (meant,) = as_classes([label], target)
    if isinstance(meant, str) and isinstance(target.classes[0], str):
        meant = nearest_name(meant, [*map(str, target.classes)])
    if meant not in target.classes:
        hint = did_you_mean(str(label), map(str, target.classes))
        raise AntrulesError(f"There is no class {label!r}.{hint}")
    return target.classes.index(meant)


def _factorize(y: Any) -> tuple[np.ndarray, list[Any]]:
    values = getattr(y, "array", y)  # a pandas Series wraps one
    if hasattr(values, "categories"):
        return values.codes, values.categories.tolist()
    if (array := _as_arrow(values)) is not None:
        from antrules.frames.arrow import codes_and_categories

        return codes_and_categories(array)
    values = np.array(y, object) if isinstance(y, list | tuple) else np.asarray(y)
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 1:
        raise AntrulesError(f"y should be a 1d array of labels, but has the shape {values.shape}.")
    if values.dtype.kind not in "biufU":
        try:
            return factorized(list(values))
        except TypeError:
            raise AntrulesError("Unknown label type: each row needs a single label.") from None
    if values.dtype.kind in "biu" and len(values):
        least, most = int(values.min()), int(values.max())
        if most - least < _FEW_NUMBERS:
            codes = np.empty(len(values), np.int8)
            np.subtract(values, least, codes, casting="unsafe")
            return codes, np.array(range(least, most + 1), values.dtype).tolist()
    blocks = [values[start : start + _BLOCK] for start in range(0, len(values) or 1, _BLOCK)]
    distinct = np.unique(np.concatenate([np.unique(block) for block in blocks]))
    places = [distinct.searchsorted(block).astype(code_type(len(distinct))) for block in blocks]
    return np.concatenate(places), distinct.tolist()


def _as_arrow(values: Any) -> Any:
    if hasattr(values, "dictionary_encode"):
        return values
    if getattr(getattr(values, "dtype", None), "storage", None) == "pyarrow":
        return values.__arrow_array__()
    return values.to_arrow() if hasattr(values, "to_arrow") else None


def _is_numpy_label(value: Any) -> bool:
    return isinstance(value, np.generic) and value.dtype.kind in "biufU"


def _of_one_type(labels: list[Any]) -> list[Any]:
    types = set(map(type, labels))
    if all(issubclass(found, str) for found in types):
        return [*map(category_text, labels)]
    if types == {bool}:
        return labels
    if all(issubclass(found, int) for found in types):
        return [*map(int, labels)]
    if types <= {bool, int, float} and all(abs(label) <= sys.float_info.max for label in labels):
        return [label + 0.0 for label in labels]
    if types <= {bool, int, float}:
        raise AntrulesError("Input y contains infinity. Labels must be finite.")
    if complex in types or np.complex128 in types:
        raise AntrulesError("Complex data not supported. Labels are text, numbers or booleans.")
    raise AntrulesError(
        f"Unknown label type: {', '.join(sorted(found.__name__ for found in types))}. Labels must "
        "be all text, all numbers or all booleans. Convert them, for example with .astype(str)."
    )
