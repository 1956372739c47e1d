"""Giving each column of a file its type: the one that its cells show, or that a model expects."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from antrules.errors import AntrulesError
from antrules.frames.arrow import from_arrow, is_coded
from antrules.frames.cells import PLAIN, Notation
from antrules.frames.columns import Column, Form, Kind
from antrules.frames.identifiers import JUDGED_ROWS, is_identifier
from antrules.frames.moments import moment_at
from antrules.frames.names import ends_in_code_word
from antrules.frames.percentages import divisor_for, shifted
from antrules.frames.vocabulary import Vocabulary
from antrules.model.conditions import Condition, Op
from antrules.model.matching.matcher import passes
from antrules.tables.arrays import nulled, to_mask
from antrules.tables.inference.clocks import read_clocks
from antrules.tables.inference.dates import DateReader
from antrules.tables.inference.numbers import NumberReader, narrowed
from antrules.tables.inference.ordering import Order, in_order
from antrules.tables.inference.texts import Read, StrayCells, Texts, among
from antrules.tables.inference.words import read_booleans, read_categories, read_known
from antrules.tables.source import Batch, Source, some_of

if TYPE_CHECKING:
    from antrules.model.base import Model

Typed = tuple[pa.Field, Any]
_MANY_ROWS = 2**16  # below this, threads and chunked arrays cost more than they save
_MOST_LISTED = 50
_PERCENT_NOTE = "Percentages are held as fractions, as in a spreadsheet: 12% is 0.12."


class Expected:
    """A column as a model or a training table has it, with the values that it is tested against."""

    def __init__(self, column: Column, tested: Iterable[Any] = ()) -> None:
        self.column, self.tested = column, tuple(tested)

    @classmethod
    def all_of(cls, model: "Model") -> list["Expected"]:
        return [cls(each.column, each.values) for each in model.matcher.regions.values()]

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.column, self.tested)


Choice = Kind | Order | Expected | None  # as the user or a model says; or None, as it looks


class ColumnProblems(AntrulesError):
    """Its arguments are each column's own message."""

    @classmethod
    def of(cls, errors: Sequence[AntrulesError]) -> "ColumnProblems":
        return cls(*(problem for error in errors for problem in error.args))

    def __str__(self) -> str:
        count = len(self.args)
        heading = [f"{count:,} columns need a decision:"] * (count > 1)
        rest = [f"and {count - _MOST_LISTED:,} more."] * (count > _MOST_LISTED)
        return "\n  ".join([*heading, *self.args[:_MOST_LISTED], *rest])


class ColumnTyper:
    """Gives the columns of one file their types, a batch of rows at a time."""

    def __init__(self, source: Source) -> None:
        self.source, self.lenient = source, source.options.strays == "missing"
        self.numbers, self.dates = NumberReader(source), DateReader(source)
        self._missing = _missing_by_position(source)
        self._percent_divisors: dict[int, int] = {}

    def inferred_table(self, batch: Batch, kinds: Mapping[int, Choice]) -> pa.Table:
        """It keeps its length even if it has no columns. One error names every problem."""

        def attempt(position: int) -> Typed | AntrulesError:
            try:
                return self.inferred(batch, position, kinds[position])
            except AntrulesError as error:
                return error

        with ThreadPoolExecutor(pa.cpu_count()) as pool:  # Arrow works without the GIL
            results = [*(map if len(batch) < _MANY_ROWS else pool.map)(attempt, kinds)]
        if problems := [result for result in results if isinstance(result, AntrulesError)]:
            raise ColumnProblems.of(problems)
        if not (typed := [result for result in results if isinstance(result, tuple)]):
            return pa.Table.from_arrays([pa.nulls(len(batch))], [""]).select([])
        fields, arrays = zip(*typed, strict=True)
        return pa.Table.from_arrays(list(arrays), schema=pa.schema(fields))

    def inferred(self, batch: Batch, position: int, kind: Choice = None) -> Typed:
        """The field's metadata has what a model needs to read raw values as they were read here."""
        if isinstance(kind, Expected):
            name, (array, notation) = kind.column.name, self._as_expected(batch, position, kind)
        else:
            name, (array, notation) = self.source.names[position], self._new(batch, position, kind)
            if label := self.source.labels.get(position):
                notation = replace(notation, label=label)
            self.source.notes += _remarks(name, notation)
        return pa.field(name, array.type, metadata=notation.to_metadata()), array

    def floats(self, batch: Batch, position: int) -> np.ndarray:
        """A column that must be numbers, with NaN for missing."""
        cells = from_arrow(self.without_words(position, *self._new(batch, position, Kind.NUMBER)))
        if cells.kind not in (Kind.NUMBER, Kind.BOOLEAN):
            where = self.source.where(position=position)
            raise AntrulesError(f"{where}: expected numbers, but each value is a {cells.kind}.")
        return cells.floats()

    def without_words(self, position: int, array: Any, notation: Notation) -> Any:
        """For a target or a weight, in which a word is no amount."""
        name = self.source.names[position]
        self.source.notes += _remarks(name, replace(notation, words=()))
        if not notation.words:
            return array
        texts, numbers = zip(*notation.words, strict=True)
        self.source.notes.append(f"In {name!r}, {some_of(texts, 5)} counts as no value.")
        return nulled(array, np.isin(from_arrow(array).floats(), numbers))

    def is_exact(self, cells: Any) -> bool:
        """Whether text is to be taken as it is, as that of a typed format and codes' labels are."""
        return self.source.exact or pa.types.is_dictionary(cells.type)

    def texts(self, batch: Batch, position: int, blanks: Iterable[str] = ()) -> Texts:
        cells = batch.columns[position]
        if pa.types.is_floating(cells.type):
            cells = nulled(cells, to_mask(cells.is_null(nan_is_null=True)))
        try:
            cells = cells.cast(pa.string())
        except pa.ArrowException:
            raise AntrulesError(
                f"{self.source.where(position=position)}: rules cannot test values of type "
                f"{cells.type}. Make them numbers or text, or use --ignore."
            ) from None
        if isinstance(cells, pa.ChunkedArray) and len(cells) < _MANY_ROWS:
            cells = cells.combine_chunks()
        return Texts(
            self.source.names[position],
            cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells]),
            lambda row: self.source.where(batch.lines[row], position),
            [*self._missing[position], *filter(None, blanks)],
        )

    def without_strays(self, read: Callable[[Texts], Any], texts: Texts, lenient: bool) -> Any:
        """What `read` makes of a column of numbers or times. If `lenient`, strays are missing."""
        declared = texts.missing
        try:
            found = read(texts)
        except StrayCells as error:
            if not lenient:
                raise
            texts = replace(texts, missing=[*declared, *error.strays], near_miss=None)
            found = read(texts)
        if found is not None and (remark := texts.missing_remark(declared)):
            self.source.notes.append(remark)
        return found

    def _new(self, batch: Batch, position: int, chosen: Kind | Order | None) -> Read:
        """A column to learn from."""
        name, kind = self.source.names[position], chosen or self.source.declared.get(position)
        array = self._stored(batch, position)
        notation, is_text, exact = _stored_form(array), is_coded(array.type), self.is_exact(array)
        if not (exact and not kind if is_text else kind in (None, Kind.NUMBER)):
            texts = self.texts(batch, position)
            array, notation = self._parsed(texts, kind) or read_categories(texts, exact)
            if isinstance(kind, Order):
                array = in_order(texts, array, kind)
        blanks = tuple(sorted({*notation.blanks, *self._missing[position]}))
        lenient = self.lenient and not is_coded(array.type)
        if blanks or lenient:
            notation = replace(notation, blanks=blanks, lenient=lenient)
        if self._missing[position] and not (is_coded(array.type) or pa.types.is_nested(array.type)):
            # The model will take -999.0 as missing if -999 is, so training must too.
            cells = replace(from_arrow(array), notation=notation)
            missing = passes(Condition(name, Op.MISSING), cells.column(name, None), cells)
            array = nulled(array, missing)
        # Whole numbers that were read from text are never floats.
        is_integer = pa.types.is_integer(array.type)
        whole = is_integer or (pa.types.is_floating(array.type) and not is_text)
        if whole and not notation.form and is_identifier(name, from_arrow(array[:JUDGED_ROWS])):
            if chosen:
                return array.cast(pa.float64(), safe=False), replace(notation, chosen=True)
            return array, replace(notation, identifier=True)
        if is_integer and not (kind or exact) and ends_in_code_word(name):
            self.source.notes.append(f"Read {name!r} as codes; --numeric makes it a quantity.")
            return self._new(batch, position, Kind.CATEGORY)
        return array, notation

    def _parsed(self, texts: Texts, kind: Kind | Order | None) -> Read | None:
        """Numbers, times or booleans; or None if the column is one of categories."""
        if kind == Kind.CATEGORY or isinstance(kind, Order):
            return None
        if not kind and texts.cells.null_count == len(texts.cells):
            return pa.nulls(len(texts.cells), pa.float64()), PLAIN
        read = partial(self._as_kind, kind=kind) if kind else self._as_it_looks
        found = self.without_strays(read, texts, self.lenient)
        if found and (year := self.dates.recorded.get(texts.name)):
            return found[0], replace(found[1], latest_year=year)
        fitting = texts.near_miss
        if not found and fitting is not None and not fitting[texts.present].all():
            self.source.notes.append(
                f"Read {texts.name!r} as categories: {texts.counts[fitting].sum():,} cells are "
                f"like {texts.example(fitting)}, but {texts.example(texts.present & ~fitting)} "
                "and others were not understood. If it is a quantity, write them all alike."
            )
        return found

    def _as_it_looks(self, texts: Texts) -> Read | None:
        texts.advice = ", or read the column with --categorical"
        quantities = (self.numbers.read, self.dates.read, self.dates.read_months, read_clocks)
        readers = (*(quantities if texts.has_digits else ()), read_booleans)
        return next(filter(None, (read(texts, False) for read in readers)), None)

    def _as_kind(self, texts: Texts, kind: Kind, like: Column | None = None) -> Read | None:
        if kind == Kind.BOOLEAN:
            return read_booleans(texts, True)
        if like and like.is_clock:
            return read_clocks(texts, True)
        if kind == Kind.NUMBER:
            return self.numbers.read(texts, True, like)
        may_be_months = like.form if like else kind == Kind.DATE
        months = self.dates.read_months(texts, True) if may_be_months else None
        return months or self.dates.read(texts, True, zones=not like or bool(like.timezone))

    def _as_expected(self, batch: Batch, position: int, expected: Expected) -> Read:
        """Text is read as the expected kind. Other types are left for the model to convert."""
        column = expected.column
        array = self._stored(batch, position, () if column.kind.is_coded else column.blanks)
        notation, exact = _stored_form(array), self.is_exact(array)
        if is_coded(array.type) and column.kind.is_textual:
            if "" in expected.vocabulary.values and not exact:
                # A text file has only one kind of empty cell, and the rules know it as a value.
                batch = Batch({position: array.cast(pa.string()).fill_null("")}, batch.lines)
            array = read_known(self.texts(batch, position), expected.vocabulary, exact)
        elif is_coded(array.type):
            texts = self.texts(batch, position, column.blanks)
            if column.kind in (Kind.DATE, Kind.TIMESTAMP):
                years = (moment_at(value).astype("M8[Y]").astype(int) for value in expected.tested)
                self.dates.tested[texts.name] = [1970 + int(year) for year in years]
                self.dates.recorded[texts.name] = column.latest_year
            read = partial(self._as_kind, kind=column.kind, like=column)
            array, notation = self.without_strays(read, texts, self.lenient or column.lenient)
            if notation.form == Form.FRACTION and column.form != Form.FRACTION:
                array, notation = self._on_scale(array, position, expected)
        marks = (*(suffix for suffix in notation.suffixes if suffix not in column.suffixes),)
        self.source.notes += _remarks(column.name, Notation(suffixes=marks))
        recorded = ("blanks", "lenient", "suffixes", "words", "latest_year", "label")
        return array, replace(notation, **{name: getattr(column, name) for name in recorded})

    def _on_scale(self, array: Any, position: int, expected: Expected) -> Read:
        """Percentages for rules that were not learned from percentages held as fractions."""
        fractions = from_arrow(array).floats()
        if position not in self._percent_divisors:
            try:
                divisor = divisor_for(expected.column, expected.tested, fractions)
            except AntrulesError as error:
                raise AntrulesError(f"{self.source.name}: {error}") from None
            self._percent_divisors[position] = divisor
        if self._percent_divisors[position] == 100:
            return array, PLAIN
        return narrowed(shifted(fractions, 2)), Notation(percent=True)

    def _stored(self, batch: Batch, position: int, blanks: Iterable[str] = ()) -> Any:
        cells, missing = batch.columns[position], [*self._missing[position], *filter(None, blanks)]
        if missing and not (cells.type == pa.string() or pa.types.is_nested(cells.type)):
            cells = nulled(cells, among(self.texts(batch, position).cells, missing))
        return cells


def _remarks(name: str, notation: Notation) -> list[str]:
    remarks = [_PERCENT_NOTE] * (notation.form == Form.FRACTION)
    if notation.suffixes:
        remarks.append(f"Read the numbers of {name!r} without {some_of(notation.suffixes, 5)}.")
    if notation.words:
        held = ", ".join(f"{word!r} (held as {number})" for word, number in notation.words)
        remarks.append(f"Read {name!r} as numbers, with the special value(s) {held}.")
    return remarks


def _stored_form(array: Any) -> Notation:
    if pa.types.is_time(array.type):
        return Notation(Form.TIME)
    return Notation(Form.DURATION) if pa.types.is_duration(array.type) else PLAIN


def _missing_by_position(source: Source) -> dict[int, list[str]]:
    """Each of the user's texts is for every column or, written COLUMN=TEXT, for one."""
    everywhere: list[str] = []
    by_column = defaultdict(list)
    for text in source.options.missing:
        signs = [sign.start() for sign in re.finditer("=", text)]
        at = next((at for at in signs if source.has(text[:at])), signs[0] if signs else 0)
        if re.search(r"\w", text[:at]):
            for position in source.find_all(text[:at].strip()):
                by_column[position].append(text[at + 1 :].strip())
        else:
            everywhere.append(text.strip())
    return {position: everywhere + by_column[position] for position in range(len(source.names))}
