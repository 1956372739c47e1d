"""One column of text, seen through its distinct values, each of which is read only once."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from antrules.caching import cached_property
from antrules.errors import AntrulesError
from antrules.frames.cells import Notation
from antrules.frames.columns import USUAL_BLANKS
from antrules.frames.scalars import MISSING_WORDS, plain
from antrules.tables.arrays import content, nulled, text_array, to_mask, to_numpy
from antrules.tables.options import MAX_DISTINCT_VALUES

Read = tuple[Any, Notation]  # an Arrow array, and what was learned of its text
_USUAL_BLANKS = USUAL_BLANKS - {""} | {"NA"}
_PLAINLY_MISSING = {word.lower() for word in _USUAL_BLANKS}
_DIGITS = re.compile(rb"[0-9\x80-\xff]")  # perhaps of another script
FEW_VALUES = 5  # so many different ones may well be categories
_FIRST_ROWS = 32
_SPREAD_ROWS = 400
_GOLDEN_RATIO = 0.6180339887  # steps of this size sample evenly, even from periodic data


def matches(texts: Any, pattern: str) -> np.ndarray:
    return to_mask(pc.match_substring_regex(texts, pattern))


def among(texts: Any, words: Sequence[str]) -> np.ndarray:
    return to_mask(pc.is_in(texts, text_array(words).cast(texts.type)))


class StrayCells(AntrulesError):
    """A column of numbers or times has some cells that are neither."""

    strays: Sequence[str] = ()


@dataclass(eq=False)
class Texts:
    name: str
    cells: pa.ChunkedArray
    where: Callable[[int], str]  # describes a row's place
    missing: Sequence[str] = ()  # the user's own spellings
    advice: str = ""  # a further remedy for stray cells
    near_miss: np.ndarray | None = None  # many values of a type that the column lacks

    @cached_property
    def _first(self) -> list[str | None]:
        return self.cells.slice(0, _FIRST_ROWS).to_pylist()

    @cached_property
    def sample(self) -> list[str]:
        """Some first cells that have a value, to choose which fast path to try."""
        return [cell for cell in self._first if cell and cell not in _USUAL_BLANKS]

    def cast_candidates(self) -> Iterator[Any]:
        """The cells for Arrow's own casts to try: as they are, then with missing words as null."""
        if not self.missing and _USUAL_BLANKS.isdisjoint(self._first):
            yield self.cells
        blank = pc.is_in(self.cells, text_array([*_USUAL_BLANKS, *self.missing]))
        yield pc.if_else(blank, pa.nulls(1, pa.string())[0], self.cells)

    @cached_property
    def has_digits(self) -> bool:
        if any(map(str.isdigit, "".join(self.sample)[:200])):
            return True
        return bool(_DIGITS.search(content(self.distinct)))

    def lacks(self, pattern: str) -> bool:
        return not matches(self.spread_sample.trimmed, pattern).any()

    @property
    def spread_sample(self) -> "Texts":
        """If no value of these rows has some form, that saves trying all the others."""
        return self._drawn or self

    @cached_property
    def _drawn(self) -> "Texts | None":
        if len(self.cells) < 4 * _SPREAD_ROWS:
            return None
        rows = (np.arange(_SPREAD_ROWS) * _GOLDEN_RATIO % 1 * len(self.cells)).astype(np.int64)
        cells = [self.cells[row].as_py() for row in rows.tolist()]  # `take` would join the chunks
        drawn = replace(self, cells=pa.chunked_array([cells], "string"))
        return drawn if drawn.counts[drawn.present].sum() > _SPREAD_ROWS / 4 else None

    @cached_property
    def _encoded(self) -> tuple[pa.Array, pa.Array]:
        with suppress(pa.ArrowCapacityError):
            chunks = self.cells.dictionary_encode().chunks
            if len(distinct := chunks[-1].dictionary) <= MAX_DISTINCT_VALUES:  # all chunks share it
                return pa.concat_arrays([chunk.indices for chunk in chunks]), distinct
        raise AntrulesError(
            f"{self.where(0)}: the column is past the limit of {MAX_DISTINCT_VALUES:,} different "
            "texts, or 2 GB of them. Leave it out with --ignore."
        )

    @property
    def distinct(self) -> pa.Array:
        """As typed, in order of appearance."""
        return self._encoded[1]

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(to_numpy(self._encoded[0].drop_null()), minlength=len(self.distinct))

    @cached_property
    def trimmed(self) -> pa.Array:
        """The distinct values, tidied for reading as numbers or dates. Null if missing."""
        texts = self.distinct
        if not pc.all(pc.string_is_ascii(texts), min_count=0).as_py():
            texts = text_array(map(plain, texts.to_pylist()))
        texts = pc.utf8_trim_whitespace(texts)
        empty = to_numpy(pc.binary_length(texts)) == 0
        usual = among(pc.ascii_lower(texts), [*MISSING_WORDS])
        return nulled(texts, empty | usual | among(texts, self.missing))

    @cached_property
    def present(self) -> np.ndarray:
        return to_mask(self.trimmed.is_valid())

    def spread(self, values: np.ndarray, known: np.ndarray, kind: Any = None) -> pa.Array:
        """The whole column, from one value for each distinct text."""
        return pa.array(values, kind, mask=~known).take(self._encoded[0])

    def example(self, which: np.ndarray) -> str:
        text = self.distinct[int(which.argmax())].as_py().strip()
        return repr(text if len(text) <= 40 else text[:37] + "...")

    def error(self, which: np.ndarray, problem: str) -> AntrulesError:
        """About the first cell that holds one of these distinct values."""
        row = int(to_mask(self.spread(which, which)).argmax())
        return AntrulesError(f"{self.where(row)}: {self.example(which)} {problem}")

    def mostly(self, fitting: np.ndarray, varied: bool = False) -> bool:
        """Whether the values that do not fit are few, as opposed to categories such as 3+."""
        strays = self.present & ~fitting
        n_strays, n_fitting = self.counts[strays].sum(), self.counts[fitting].sum()
        if not n_strays or not n_fitting:
            return bool(n_fitting)
        if fitting.sum() > FEW_VALUES and 2 * n_fitting > n_strays:
            self.near_miss = fitting
        if varied or fitting.sum() > min(30, max(FEW_VALUES, n_fitting / 2)):
            return n_strays <= n_fitting / 9 or (strays.sum() <= 3 and n_strays < 3 * n_fitting)
        return n_strays <= n_fitting / 100 or (n_strays == 1 and n_fitting > 2)

    def refuse_strays(self, fitting: np.ndarray, what: str) -> None:
        if not (strays := self.present & ~fitting).any():
            return
        n_more = self.counts[strays].sum() - 1
        problem = f"is not {what}" + f", like {n_more:,} more cell(s)" * bool(n_more)
        remedy = f"Correct it, or give --strays missing to take such cells as missing{self.advice}."
        error = StrayCells(str(self.error(strays, f"{problem}. {remedy}")))
        error.strays = self.trimmed.filter(pa.array(strays)).to_pylist()
        raise error

    def missing_remark(self, declared: Sequence[str]) -> str | None:
        """Of cells that were taken as missing, though neither the user nor a program said so."""
        if "trimmed" not in vars(self):  # a fast path took only the usual texts as missing
            return None
        telling = ~self.present
        words = (text.strip() for text in self.distinct.filter(pa.array(telling)).to_pylist())
        telling[~self.present] = [
            any(map(str.isalnum, x)) and x.lower() not in _PLAINLY_MISSING and x not in declared
            for x in words
        ]
        if not telling.any():
            return None
        cells = f"{self.counts[telling].sum():,} cell(s) of {self.name!r}"
        return f"Read {cells} as missing, such as {self.example(telling)}."
