"""Numbers as people write them: 1,234.5 and 1.234,5, $12, 12%, (12) and 12-."""

import re
from contextlib import suppress
from functools import cached_property
from itertools import zip_longest
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from antrules.frames.cells import PLAIN, Notation
from antrules.frames.columns import USUAL_BLANKS, Column, Form
from antrules.frames.percentages import shifted
from antrules.frames.scalars import plain
from antrules.tables.arrays import chained, content, nulled, offsets_of, to_mask, to_numpy
from antrules.tables.inference.codes import are_codes
from antrules.tables.inference.marks import (
    SUFFIXED,
    are_scores,
    guess_suffixes,
    guess_words,
    numbered,
)
from antrules.tables.inference.texts import FEW_VALUES, Read, Texts, among, matches
from antrules.tables.source import Source

AMBIGUOUS = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
_CURRENCY = r"(?:US|R|A|C)?\p{Sc}|USD|EUR|GBP|CHF|kr|zł"
_START = f"^(?:[^A-Za-z]|{_CURRENCY}|(?i:inf))"
_POINT_CURRENCY = r"^[-+(]? ?(?:US|A|C)?[$£¥₹] ?-?\d+,"  # written where commas group thousands
LARGEST_EXACT = 2**53


def _form(mark: str, grouping: str) -> str:
    indian = rf"(?:[{grouping}]\d\d)+[{grouping}]\d{{3}}"
    grouped = rf"[1-9]\d{{0,2}}(?:(?:[{grouping} ']\d{{3}})+|{indian})"
    digits = rf"(?:\d+|{grouped})(?:[{mark}]\d*)?|[{mark}]\d+"
    return rf"^[-+]?(?:(?:{digits})(?:[eE][-+]?\d+)?|(?i:inf|infinity))$"


_GROUPING = {".": ",", ",": "."}
_FORMS = {mark: _form(mark, grouping) for mark, grouping in _GROUPING.items()}
_ONLY = {a: re.compile(f"(?!{_FORMS[b]}){_FORMS[a]}", re.MULTILINE) for a, b in _GROUPING.items()}
_PLAIN_LINES = re.compile(r"(?: *+[-+]?[\d.,]++(?:[eE][-+]?\d+)? *+\n)*+")
_MARK_NAMES = {".": "point", ",": "comma"}


def marks_shown(cells: list[str]) -> set[str]:
    """The decimal marks of those cells that can be read in only one way."""
    lines = "\n".join(cells)
    return {mark for mark, only in _ONLY.items() if mark in lines and only.search(lines)}


class NumberReader:
    """Reads one file's numbers. A column's decimal mark, once settled, holds for later batches."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.given = source.options.decimal_mark or ("." if source.exact else None)
        self.marks: dict[str, str] = {}
        self.units: dict[str, str] = {}

    def read(self, texts: Texts, required: bool, like: Column | None = None) -> Read | None:
        """None, unless they are `required`, if these are no numbers. `like` is a model's column."""
        in_percent = self.units.get(texts.name) == "%"  # in an earlier batch
        if not in_percent and (numbers := self._read_plain(texts, required)) is not None:
            return numbers, PLAIN
        if not required and (texts.lacks(_START) or not _may_be_numbers(texts.spread_sample)):
            return None
        lenient = self.source.options.strays == "missing" or bool(like and like.lenient)
        suffixes, words = [*like.suffixes] if like else [], dict(like.words if like else ())
        digits, fits, numeric = _digits(texts, suffixes, lenient)
        if (texts.present & ~numeric).any():
            least = np.inf if like else 0 if required else FEW_VALUES + 1
            if guessed := guess_suffixes(texts, numeric, least, not lenient):
                suffixes += guessed
                digits, fits, numeric = _digits(texts, suffixes, lenient)
        if not required and (
            not texts.mostly(numeric, are_scores(texts, numeric)) or are_codes(texts, numeric)
        ):
            return None
        if not (like or lenient):
            words = dict.fromkeys(guess_words(texts, numeric), 0)
        typed = pc.utf8_trim_whitespace(texts.distinct)
        is_word = among(typed, [*words]) & texts.present
        texts.refuse_strays(numeric | is_word, "a number")
        if (values := self._values(texts, nulled(digits, is_word), fits, required)) is None:
            return None
        special: tuple[int, ...] = ()
        if words and not like:
            pairs, special = numbered([*words], values[numeric], texts.missing)
            words = dict(pairs)
        values[is_word] = [words[word] for word in typed.filter(pa.array(is_word)).to_pylist()]
        array = texts.spread(values, texts.present)
        form = Form.FRACTION if self.units.get(texts.name) == "%" else None
        notation = Notation(form, suffixes=(*suffixes,), words=(*words.items(),), special=special)
        return narrowed(to_numpy(array)) if values.dtype.kind == "f" else array, notation

    def _read_plain(self, texts: Texts, required: bool) -> Any:
        """The fast path: bare digits, with at most a decimal mark that the first cells show."""
        sample = "\n".join([*texts.sample, ""])
        if not _PLAIN_LINES.fullmatch(sample):
            return None
        settled = self.given or self.marks.get(texts.name)
        marks = {settled} if settled else marks_shown(sample.split())
        for cells in texts.cast_candidates():
            if " " in sample:
                cells = pc.ascii_trim_whitespace(cells)
            with suppress(pa.ArrowInvalid):
                numbers = _cast(cells, marks)
                if numbers is None or (not required and any(map(_has_padding, cells.chunks))):
                    return None
                if marks:
                    self.marks[texts.name] = marks.pop()
                return numbers
        return None

    def _values(
        self, texts: Texts, digits: pa.Array, fits: dict[str, np.ndarray], required: bool
    ) -> np.ndarray | None:
        """One for each distinct text."""
        if texts.name in self.units or matches(texts.trimmed, r"[^\d.,+-]").any():
            self._check_units(texts, digits)
        mark = self._mark(texts, digits, fits)
        digits = pc.replace_substring_regex(digits, rf"[{_GROUPING[mark]} ']|^\+", "")
        digits = pc.replace_substring(digits, ",", ".")
        if self.units.get(texts.name) == "%":
            return _hundredths(digits).copy()
        values = to_numpy(digits.cast(pa.float64()))
        if (np.abs(values) >= LARGEST_EXACT).any() and not matches(digits, r"[^\d-]").any():
            with suppress(pa.ArrowInvalid):
                return to_numpy(digits.cast(pa.int64())).copy()
            if not required:
                return None  # as floats, long account numbers would run together
        return values.copy()

    def _check_units(self, texts: Texts, digits: pa.Array) -> None:
        numbers = nulled(texts.trimmed, to_mask(digits.is_null()))
        signs = pc.extract_regex(numbers, f"(?P<sign>{_CURRENCY}|%)").flatten()[0]
        found = signs.drop_null()
        if len(found):
            self.units.setdefault(texts.name, found[0].as_py())
        if not (unit := self.units.get(texts.name)):
            return
        # Beside percentages, a bare 0.5 could be half of one percent or half of all.
        marked = matches(digits, "[1-9]") if unit == "%" else to_mask(signs.is_valid())
        if (others := marked & ~among(signs, [unit])).any():
            raise texts.error(others, f"is not in {unit}, as other cells are. Use one unit.")

    def _mark(self, texts: Texts, digits: pa.Array, fits: dict[str, np.ndarray]) -> str:
        only = {".": fits["."] & ~fits[","], ",": fits[","] & ~fits["."]}
        mark = self.given or self.marks.get(texts.name)
        if not mark and (only["."].any() or only[","].any()):
            mark = max(only, key=lambda each: texts.counts[only[each]].sum())
        if not mark:
            ambiguous = matches(digits, AMBIGUOUS)
            if not ambiguous.any():
                return "."
            mark = self._assumed_mark(texts, digits, ambiguous)
        if (misfits := to_mask(digits.is_valid()) & ~fits[mark]).any():
            reason = "--decimal says" if self.given else "the column's other numbers show"
            raise texts.error(
                misfits,
                f"does not have a decimal {_MARK_NAMES[mark]}, as {reason}. Write them all alike.",
            )
        self.marks[texts.name] = mark
        return mark

    def _assumed_mark(self, texts: Texts, digits: pa.Array, ambiguous: np.ndarray) -> str:
        if matches(texts.trimmed, _POINT_CURRENCY)[ambiguous].all():
            return "."
        shown, points = {*self._marks_in_head}, not matches(digits, ",").any()
        # Between commas, a point is too usual for a quoted "1,2" elsewhere to overrule it.
        if len(shown) == 1 and not ("," in shown and self.source.separator == "," and points):
            return shown.pop()
        # A point is a decimal point wherever nothing hints at a country that groups with it.
        separator, beside_whole = self.source.separator, to_mask(digits.is_valid()) & ~ambiguous
        foreign = "," in shown or separator == ";" or (beside_whole.any() and separator != ",")
        if points and not foreign:
            return "."
        raise texts.error(
            ambiguous,
            "could have a decimal mark or a thousands separator. Say which mark is the decimal "
            "one, with --decimal point or --decimal comma.",
        )

    @cached_property
    def _marks_in_head(self) -> set[str]:
        """Only columns of nothing but numbers are evidence: in others, 1,2 may be a list."""
        shown = set()
        for column in zip_longest(*self.source.head, fillvalue=""):
            cells = {plain(cell).strip(" %$€£") for cell in column} - USUAL_BLANKS - {"NA", "-"}
            for mark in marks_shown([*cells]):
                if all(re.match(_FORMS[mark], cell) for cell in cells):
                    shown.add(mark)
        return shown


def _cast(cells: Any, marks: set[str]) -> Any:
    """None if the marks do not settle what the cells mean, or if a float would lose digits."""
    if marks != {"."}:
        texts = [bytes(content(chunk)) for chunk in cells.chunks]
        if any(mark in text for text in texts for mark in b".xX"):  # Arrow takes 0x1F for 31
            return None
    if not marks:
        return cells.cast(pa.int64())
    if marks == {","}:
        cells = chained(map(_with_points, cells.chunks))
    numbers = cells.cast(pa.float64())
    first = to_numpy(numbers.slice(0, 64))
    if (first > np.floor(first)).any():
        return numbers
    values = to_numpy(numbers)
    return None if (np.abs(values) >= LARGEST_EXACT).any() else narrowed(values)


def _with_points(cells: pa.Array) -> pa.Array:
    """Several times quicker than Arrow's own replacing, as no cell changes its length."""
    valid, offsets, data = cells.buffers()
    data = pa.py_buffer(bytes(data or b"").translate(bytes.maketrans(b",", b".")))
    return pa.Array.from_buffers(
        cells.type, len(cells), [valid, offsets, data], offset=cells.offset
    )


def _hundredths(digits: pa.Array) -> np.ndarray:
    """Moving the point in the text rounds correctly, where dividing by 100 would not."""
    if matches(digits, "(?i)[ei]").any():
        return shifted(to_numpy(digits.cast(pa.float64())), -2)
    moved = pc.binary_join_element_wise(digits, "e-2", "")
    return to_numpy(moved.cast(pa.float64()))


def _has_padding(cells: pa.Array) -> bool:
    """Whether any cell starts with a zero and another digit."""
    text, bounds = np.frombuffer(content(cells), np.uint8), offsets_of(cells)
    if len(text) <= max(1, len(cells) - cells.null_count):
        return False  # no cell has two characters
    pairs = (text[:-1] == ord("0")) & (text[1:] - ord("0") < 10)
    (rows,) = pairs.take(bounds[:-1] - bounds[0], mode="clip").nonzero()
    return bool((bounds[rows + 1] - bounds[rows] > 1).any())


def narrowed(values: np.ndarray) -> pa.Array:
    """Integers if all are whole, so that 12 and 12.0 give the same rules."""
    missing = np.isnan(values)
    known = np.where(missing, 0, values) if missing.any() else values
    for part in (known[:64], known):
        if missing.all() or not ((part == np.floor(part)) & (abs(part) < LARGEST_EXACT)).all():
            return pa.array(values, mask=missing)
    return pa.array(known.astype(np.int64), mask=missing)


def _may_be_numbers(texts: Texts) -> bool:
    return not texts.lacks(SUFFIXED) or bool(_digits(texts, [], False)[2].any())


def _digits(
    texts: Texts, suffixes: list[str], lenient: bool
) -> tuple[pa.Array, dict[str, np.ndarray], np.ndarray]:
    """Without currency and suffixes; and which are numbers, by each decimal mark and by any."""
    digits = texts.trimmed
    if matches(digits, r"[^\d.,+-]|-$").any():
        end = "|".join([_CURRENCY, "%", *(rf"\Q{plain(suffix)}\E" for suffix in suffixes)])
        digits = pc.replace_substring_regex(digits, rf"^([-+(]?) ?(?:{_CURRENCY}) *", r"\1")
        digits = pc.replace_substring_regex(digits, rf" *(?:{end})([-)]?)$", r"\1")
        digits = pc.replace_substring_regex(digits, r"^\((.+)\)$|^(.+)-$", r"-\1\2")
        if not lenient:  # beside a currency, a dash is how accountants write zero
            digits = pc.if_else(pc.equal(digits, "-"), "0", digits)
    fits = {mark: matches(digits, form) for mark, form in _FORMS.items()}
    return digits, fits, fits["."] | fits[","]
