"""Arrow arrays as the readers need them."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa

from antrules.frames.arrow import from_arrow


def text_array(texts: Iterable[str | None]) -> pa.Array:
    """Strings, with None and the empty string both as null."""
    return pa.array([text or None for text in texts], pa.string())


def chained(pieces: Iterable[Any]) -> pa.ChunkedArray:
    pieces = [*pieces]
    chunks = [chunk for piece in pieces for chunk in getattr(piece, "chunks", [piece])]
    return pa.chunked_array(chunks, pieces[0].type)


def offsets_of(texts: pa.Array) -> np.ndarray:
    return np.frombuffer(texts.buffers()[1], np.int32, len(texts) + 1, 4 * texts.offset)


def content(texts: pa.Array) -> memoryview:
    """The bytes of all the strings, end to end."""
    return memoryview(texts.buffers()[2] or b"")[slice(*offsets_of(texts)[[0, -1]])]


def to_numpy(numbers: Any) -> np.ndarray:
    """Null floats become NaN, and null integers 0."""
    return from_arrow(numbers).values


def to_mask(booleans: Any) -> np.ndarray:
    """Null counts as false."""
    return from_arrow(booleans).values > 0


def nulled(array: Any, missing: np.ndarray) -> Any:
    return array.take(pa.array(np.arange(len(missing)), mask=missing)) if missing.any() else array
