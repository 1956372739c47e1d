"""A file's outcome: classes, amounts, or several parts that are each in a column."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from antrules.errors import AntrulesError
from antrules.frames.arrow import codes_and_categories, from_arrow, is_coded
from antrules.frames.codings import AMOUNTS, CLASSES, COMPOUNDS, Coded, Coding, Compound, coding_of
from antrules.frames.columns import MAX_CLASSES, Kind, Target
from antrules.frames.labels import as_classes, class_vocabulary
from antrules.frames.names import name_words
from antrules.tables.inference.columns import Choice, ColumnTyper
from antrules.tables.inference.ordering import Order
from antrules.tables.inference.texts import Texts
from antrules.tables.inference.words import coded, known_meanings, read_categories
from antrules.tables.source import Batch, Source

_FEWEST_AMOUNTS = 7  # different numbers; fewer are always classes
_MOST_GRADES = 11  # as in half stars, or a score from 0 to 10
_MOST_CODES = 20  # more whole numbers are classes only if they look like 1, 2, 3... of equal rank
_CLASS_WORDS = {"class", "label", "category", "type", "code", "id", "cluster", "group", "segment"}
_RATING_WORDS = {"rating", "stars", "grade"}


def read_target(
    typer: ColumnTyper,
    batch: Batch,
    position: int,
    known: Target | None = None,
    coding: Coding | None = None,
) -> Coded:
    """The target, and each row's class index or amount: -1 or NaN where a row has none.

    A `known` target, a model's, settles what it holds. Without it or a `coding`, the values do.
    """
    source, name = typer.source, typer.source.names[position]
    coding = coding_of(known) if known else coding

    def as_amounts(amounts: np.ndarray) -> Coded:
        if (infinite := np.isinf(amounts)).any():
            raise AntrulesError(
                f"{source.where(batch.lines[infinite.argmax()], position)}: the target is "
                "infinite. Correct it, or empty the cell to leave the row out."
            )
        return Target(name, ()), amounts

    if coding is AMOUNTS:
        return as_amounts(typer.floats(batch, position))
    texts = typer.texts(batch, position)
    exact = typer.is_exact(stored := batch.columns[position])
    words = exact and is_coded(stored.type) and source.declared.get(position) != Kind.NUMBER
    n_notes = len(source.notes)
    numbers = None if coding or words else _numbers(typer, batch, position, texts)
    if numbers is not None:
        distinct, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
        amounts = _are_amounts(name, distinct, counts, has_unit=name in typer.numbers.units)
        if not amounts:
            del source.notes[n_notes:]  # they are about a reading as numbers
        chosen, other = ("amounts", "classes") if amounts else ("classes", "amounts")
        source.notes.append(
            f"The target {name!r} has {len(distinct):,} different numbers, taken as {chosen}. "
            f"If they are {other}, give --task {other}."
        )
        if amounts:
            return as_amounts(numbers)
    return _classes(source.where(position=position), texts, known, words, exact)


def expect_target(
    source: Source, position: int, known: Target | None, coding: Coding | None
) -> None:
    """Where a file has both codes and their labels, amounts and numbered classes are the codes."""
    if known and known.classes and type(known.classes[0]) is str:
        source.expected[position] = Kind.CATEGORY
    elif known or coding not in (None, CLASSES):
        source.expected[position] = Kind.NUMBER


def chosen_coding(kind: Choice, parts: Collection[str], asked: Coding | None) -> Coding | None:
    """As the outcome's further parts say, or --task, or the kind that was chosen for its column."""
    if isinstance(kind, Order):
        raise AntrulesError(
            "--ordered is for input columns. The order of a target's classes is not used; to "
            "predict a number, give --task amounts."
        )
    found = next((each for each in COMPOUNDS if {*parts} & {*each.fields}), None)
    for coding in (found, asked):
        if isinstance(coding, Compound) and coding.marker not in parts:
            raise AntrulesError(f"For {coding.name}, name a column with --{coding.marker} as well.")
    if found and (odd := {*parts} - {*found.fields}):
        raise AntrulesError(f"--{min(odd)} does not go with --{found.marker}. Give one of them.")
    if found and asked not in (None, found):
        raise AntrulesError(f"--{found.marker} is for --task {found.name}. Leave --task out.")
    return found or asked or (None if kind is None else AMOUNTS if kind == Kind.NUMBER else CLASSES)


def read_parts(
    typer: ColumnTyper, batch: Batch, coding: Compound, at: Mapping[str, int], known: Target | None
) -> Coded:
    """From the column `at` which each part is. A row that lacks any part has no outcome."""
    source = typer.source
    if known and (other := coding_of(known)) is not coding:
        raise AntrulesError(f"This model is for {other.noun}. Leave --{coding.marker} out.")

    def numbers(part: str, position: int) -> np.ndarray:
        if coding.dtype[part].kind != "b":
            return typer.floats(batch, position)
        texts, exact = typer.texts(batch, position), typer.is_exact(batch.columns[position])
        codes, words = codes_and_categories(read_categories(texts, exact)[0])
        try:
            return np.array([*(coding.number(part, word) for word in words), np.nan])[codes]
        except AntrulesError as error:
            raise AntrulesError(f"{source.where(position=position)}: {error}") from None

    target, y = coding.coded(
        {part: source.names[position] for part, position in at.items()},
        {part: numbers(part, position) for part, position in at.items()},
        lambda row, part: source.where(batch.lines[row], at[part]),
    )
    return replace(known, name=target.name) if known else target, y


def _numbers(typer: ColumnTyper, batch: Batch, position: int, texts: Texts) -> np.ndarray | None:
    """The target as floats, if it has more than two values and they are numbers."""
    if len(texts.distinct) <= 2:
        return None
    if not is_coded(batch.columns[position].type):
        numeric = from_arrow(batch.columns[position]).kind == Kind.NUMBER
        return typer.floats(batch, position) if numeric else None
    try:
        read, texts.advice = partial(typer.numbers.read, required=False), ", or give --task classes"
        numbers = typer.without_strays(read, texts, typer.lenient)
    except AntrulesError:
        if len(texts.distinct) > _MOST_CODES:
            raise
        return None  # labels such as 1, 2, ... 9 and X
    return numbers and from_arrow(typer.without_words(position, *numbers)).floats()


def _are_amounts(name: str, distinct: np.ndarray, counts: np.ndarray, has_unit: bool) -> bool:
    """Whether numbers measure something, as opposed to naming classes or a few grades."""
    n_distinct, n_rows, words = len(distinct), counts.sum(), name_words(name)
    whole = (distinct == np.floor(distinct)).all()
    if n_distinct < _FEWEST_AMOUNTS or (words & _RATING_WORDS and n_distinct <= _MOST_CODES):
        return False
    if has_unit or 2 * n_distinct > n_rows:
        return True
    if not whole:
        return n_distinct > _MOST_GRADES or bool((distinct * 2 % 1).any())
    if words & _CLASS_WORDS and n_distinct <= MAX_CLASSES:
        return False
    numbered = distinct[0] in (0, 1) and distinct[-1] - distinct[0] == n_distinct - 1
    if n_distinct > _MOST_CODES:
        return not (numbered and 3 * counts.min() >= counts.mean())
    # Counts of events start at 0 and thin out.
    peak = int(counts.argmax())
    tail = counts[peak:]
    thinning = (tail[1:] <= tail[:-1] + 2 * np.sqrt(tail[:-1])).all()
    rare_end = 50 * counts[-1] < n_rows and 2 * peak < n_distinct
    return bool(distinct[0] == 0 and thinning and rare_end)


def _classes(
    where: str, texts: Texts, known: Target | None, words: bool, exact: bool
) -> tuple[Target, np.ndarray]:
    """With `words`, labels stay text even if they look like numbers."""
    words = type(known.classes[0]) is str if known else words
    if known and words:
        array, merged = _as_known(texts, known, exact), known.spellings
    else:
        array, notation = read_categories(texts, exact)
        merged = notation.spellings
    if (n_classes := len(array.dictionary)) > min(MAX_CLASSES, max(50, len(array) / 2)):
        reason = f"the limit is {MAX_CLASSES:,}" if n_classes > MAX_CLASSES else "most are unique"
        raise AntrulesError(
            f"{where} has {n_classes:,} different labels, and {reason}. Choose another target, "
            "group its values or, if they are numbers, give --task amounts."
        )
    codes, spelled = codes_and_categories(array)
    labels = spelled if words else plain_labels(spelled)
    labels = as_classes(labels, known) if known else labels
    if known and (unlike := [x for x in labels if type(x) is not type(known.classes[0])]):
        raise AntrulesError(
            f"{where}: {unlike[0]!r} is not like the model's classes, such as "
            f"{known.classes[0]!r}. Check that this is the right target column."
        )
    classes = sorted(set(labels))
    index = {label: place for place, label in enumerate(classes)}
    spellings = merged if str in map(type, classes) else ()
    places = np.array([*map(index.__getitem__, labels), -1])
    return Target(texts.name, tuple(classes), spellings), places[codes]


def _as_known(texts: Texts, known: Target, exact: bool) -> pa.Array:
    """Spelled as the known classes are. A new class's own spellings become one, as in a fit."""
    meanings = known_meanings(texts, class_vocabulary(known))
    if {*meanings} - {None, *known.classes}:
        merged = dict(read_categories(texts, exact)[1].spellings)
        meanings = [x if x is None or x in known.classes else merged.get(x, x) for x in meanings]
    return coded(texts, meanings)


def plain_labels(texts: list[str]) -> list[Any]:
    """Numbers or booleans if all the labels are. None is a class here, unlike in other columns."""
    if all(text.lower() in ("true", "false") for text in texts):
        return [text.lower() == "true" for text in texts]
    whole = [re.fullmatch(r"([-+]?(?:0|[1-9]\d{0,17}))(?:\.|[.,]00?)?", text) for text in texts]
    if all(whole):
        return [int(number[1]) for number in whole if number]
    return texts
