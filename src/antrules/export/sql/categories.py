"""Conditions on a category, which find it in any spelling that `scalars.read_category` does."""

import math
import re
import unicodedata
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cache, cached_property
from typing import Any

from antrules.export.sql.steps import Steps
from antrules.export.sql.syntax import Syntax, any_of, is_in, when
from antrules.frames.scalars import MISSING, PLAIN_PUNCTUATION, read_number
from antrules.model.conditions import Condition
from antrules.model.matching.regions import Regions

_LAST_CASED_LETTER = 0x1FFF  # of Latin, Greek, Cyrillic, Armenian and Georgian
# Beyond the usual Latin, Greek and Cyrillic, a database's LOWER may follow an old Unicode.
_RARE_LETTER = re.compile(r"[^\x00-\u017f\u0386-\u03ce\u0400-\u045f]")


class CategoryColumn:
    unreadable = None  # any text is a category

    def __init__(self, regions: Regions, sql: Syntax, steps: Steps, clean: bool) -> None:
        self.regions, self.sql, self.steps, self.clean = regions, sql, steps, clean
        self.name = sql.column(regions.column.name)
        self.text = sql.dialect.text.format(x=self.name)

    def test(self, condition: Condition) -> str:
        regions = self.regions
        passing = regions.passing(condition)
        # Unseen values cannot be listed. So if they pass, list the values that fail.
        negated = passing[regions.other]
        places = {**regions.index, MISSING: regions.missing}
        listed = [value for value, place in places.items() if passing[place] != negated]
        is_null, tests = f"{self.name} IS NULL", self._tests(listed)
        if negated and tests:
            tests = [f"NOT ({' OR '.join(tests)})"]
        elif negated:
            return "1 = 1"
        return any_of([is_null, *tests] if passing[regions.missing] else tests)

    def _tests(self, categories: Sequence[Any]) -> list[str]:
        """The column holds one of the categories if any of these is true."""
        vocabulary, dialect = self.regions.vocabulary, self.sql.dialect
        known = [text for text, meant in vocabulary.exact.items() if meant in categories]
        if self.clean:
            column = self.regions.column
            stated = {*self.regions.values, *dict(column.spellings), *column.blanks, "NaN", "nan"}
            exact, tidy, caseless = [t for t in known if t in stated], list[str](), list[str]()
        else:
            exact, tidy, caseless = vocabulary.keys_of(categories)
            exact = sorted({*exact, *filter(_is_beyond_sql, known)})
        end = "|" if dialect.ignores_trailing_spaces and not self.clean else ""
        tests = []
        if exact:
            subject = self.sql.concatenated([self.text, f"'{end}'"]) if end else self.text
            tests.append(self.sql.is_among(subject, [text + end for text in exact]))
        if tidy:
            tests.append(self.sql.is_among(self._tidy, tidy))
        if caseless:
            tests.append(self.sql.is_among(self._caseless, caseless))
        return [*tests, *self._number_tests(categories, known)]

    @cached_property
    def _tidy(self) -> str:
        text = self._tidied(self.regions.vocabulary.tidy, caseless=False)
        return self.steps.named(self.regions.column.name, "tidy", text, str)

    @cached_property
    def _caseless(self) -> str:
        text = self._tidied(self.regions.vocabulary.caseless, caseless=True)
        return self.steps.named(self.regions.column.name, "lower", text, str)

    def _tidied(self, keys: Collection[str], caseless: bool) -> str:
        """`scalars.tidied` and then `casefold`, as far as they can lead to one of the keys."""
        dialect, joined = self.sql.dialect, "\0".join(keys)
        forms = _other_forms(joined, caseless, dialect.lowers_only_ascii)
        longest_first = sorted(forms.items(), key=lambda pair: (-len(pair[0]), pair))
        text = self.sql.replaced(self.text, dict(longest_first))
        if " " in joined:
            text = dialect.single_spaces.format(x=text)
        text = dialect.trim.format(x=text)
        return f"LOWER({text})" if caseless else text

    def _number_tests(self, categories: Collection[Any], known: Sequence[str]) -> list[str]:
        """For codes in a numeric column, whose text may be 7, 7.00 or 7E0 for the code 007."""
        vocabulary, dialect = self.regions.vocabulary, self.sql.dialect
        numbers = set(map(int, filter(_is_truth, vocabulary.numbers)))
        for text in known:
            with suppress(ValueError):
                numbers.add(read_number(text))
        codes = sorted(
            number
            for number in numbers
            if math.isfinite(number)
            and abs(number) < 2**53
            and vocabulary.read(number) in categories
        )
        truths = [
            str(truth).lower()
            for truth, text in vocabulary.numbers.items()
            if _is_truth(truth) and text in categories and vocabulary.read(str(truth)) != text
        ]
        tests = []
        if truths and dialect.is_boolean:
            test = is_in(self.text, [*map(self.sql.text, truths)])
            tests.append(f"{dialect.is_boolean.format(x=self.name)} AND {test}")
        if codes:
            number = dialect.try_double.format(x=self.text)
            if dialect.is_number:
                number = when(dialect.is_number.format(x=self.name), number)
            code = self.steps.named(self.regions.column.name, "code", number, float)
            test = is_in(code, [*map(self.sql.number, codes)])
            tests.append(f"{when(test, '1', '0')} = 1")  # false, not NULL, where it is no number
        return tests


def _is_truth(value: Any) -> bool:
    return isinstance(value, bool)


def _is_beyond_sql(text: str) -> bool:
    """Full-width letters, ligatures, rare spaces and rare capitals need the model's spelling."""
    has_rare_capital = any(letter.lower() != letter for letter in _RARE_LETTER.findall(text))
    return has_rare_capital or not (text.isprintable() and unicodedata.is_normalized("NFKC", text))


def _other_forms(keys: str, caseless: bool, lowers_only_ascii: bool) -> dict[str, str]:
    """Texts that stand for a part of the keys, where LOWER is no help: ß for ss, ’ for '."""
    forms = {
        chr(code): chr(plain) for code, plain in PLAIN_PUNCTUATION.items() if chr(plain) in keys
    }
    letters = {letter: letter for letter in keys if not letter.isascii()}
    if caseless:
        folds = {letter: fold for letter, fold in _folds().items() if fold in keys}
        letters |= folds
        forms |= {
            letter: fold
            for letter, fold in folds.items()
            if lowers_only_ascii or letter.lower() != fold or fold[1:] or letter == "Σ"
        }
    for letter, plain in letters.items():
        parts = unicodedata.normalize("NFD", letter)
        if parts[1:] and unicodedata.combining(parts[1]) and parts != plain:
            forms[parts] = plain
    return forms


@cache
def _folds() -> dict[str, str]:
    letters = map(chr, range(128, _LAST_CASED_LETTER + 1))
    return {
        letter: letter.casefold()
        for letter in letters
        if letter.casefold() != letter and unicodedata.is_normalized("NFKC", letter)
    }
