"""Categories and truth values: which spellings are one value, and which mean no value."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from antrules.frames.cells import PLAIN, Notation
from antrules.frames.columns import USUAL_BLANKS
from antrules.frames.scalars import MISSING, MISSING_WORDS, TRUTH_WORDS, read_clock, tidied
from antrules.frames.vocabulary import Vocabulary, folded, is_code, usual_blanks
from antrules.tables.arrays import content
from antrules.tables.inference.texts import Read, Texts, among, matches

_TIDY = r"^(?:[!-~]+ )*[!-~]*[!-\-/-~]$"  # ASCII, singly spaced, without a final full stop
_CODE_CHARACTERS = bytes(range(ord("!"), ord("~") + 1)).replace(b".", b"")
_DAYS = re.compile(r"\d{1,5} days?, \d\d?(:[0-5]\d){2}")  # format 1 has durations as categories
_HOURS = re.compile(r"\d{1,6}(:[0-5]\d){2}")
_MANY = 2**10


def read_booleans(texts: Texts, required: bool) -> Read | None:
    """Unless booleans are `required`, only true and false are: yes and no stay the user's words."""
    allowed = {"true", "false", *MISSING_WORDS, *map(str.lower, texts.missing)}
    if not required and {cell.strip().lower() for cell in texts.sample} - allowed:
        return None
    words = pc.ascii_lower(texts.trimmed)
    spelled = among(words, ("true", "false"))
    if not required and not (spelled.any() and (spelled == texts.present).all()):
        return None
    texts.refuse_strays(among(words, [*TRUTH_WORDS]), "true or false")
    are_true = among(words, [word for word, is_true in TRUTH_WORDS.items() if is_true])
    return texts.spread(are_true, texts.present), PLAIN


def read_categories(texts: Texts, exact: bool) -> Read:
    """The column, and the spellings that were merged into others or that mean no value."""
    distinct = texts.distinct
    if exact:
        return _as_typed(texts, ~among(distinct, texts.missing)), PLAIN
    if len(distinct) > _MANY and _needs_no_merging(distinct) and not among(distinct, ["NA"]).any():
        known = ~among(distinct, [*USUAL_BLANKS, *texts.missing])
        return _as_typed(texts, known), Notation(blanks=tuple(sorted(USUAL_BLANKS)))
    typed = distinct.to_pylist()
    blanks = {*usual_blanks(typed, beside_empty=texts.cells.null_count > 0), *texts.missing}
    blank_keys = {*map(tidied, blanks)}
    stripped = [unicodedata.normalize("NFC", text.strip()) for text in typed]
    counts: Counter[str] = Counter()
    for text, count in zip(stripped, texts.counts.tolist(), strict=True):
        if tidied(text) not in blank_keys:
            counts[text] += count
    merged = _merged(counts)
    meanings = dict(zip(typed, map(merged.get, stripped), strict=True))
    blanks |= {text for text, meant in meanings.items() if meant is None}
    spellings = sorted((text, meant) for text, meant in meanings.items() if meant and meant != text)
    notation = Notation(None, tuple(spellings), tuple(sorted(blanks)))
    return coded(texts, [*meanings.values()]), notation


def read_known(texts: Texts, vocabulary: Vocabulary, exact: bool) -> pa.Array:
    """In a model's own spellings, as it would read them itself."""
    if exact:
        return _as_typed(texts, ~among(texts.distinct, texts.missing))
    return coded(texts, known_meanings(texts, vocabulary))


def known_meanings(texts: Texts, vocabulary: Vocabulary) -> list[str | None]:
    """For each distinct text: a known category, the text itself, or None for missing."""
    spans = {read_clock(text): text for text in vocabulary.values if _DAYS.fullmatch(text)}

    def meaning(text: str) -> str | None:
        meant = vocabulary.read(text)
        if meant is MISSING or text.strip() in texts.missing:
            return None
        if meant in vocabulary.exact:
            return meant
        # The file's own notation of a known value: 12,0 for 12, or 28:00:00 for 1 day, 4:00:00.
        if text.endswith(",0") and text[:-2] in vocabulary.values:
            return text[:-2]
        return spans.get(read_clock(text), text) if spans and _HOURS.fullmatch(text) else meant

    return [*map(meaning, texts.distinct.to_pylist())]


def _merged(counts: Mapping[str, int]) -> dict[str, str]:
    """Each spelling's value: the commonest of the spellings that mean the same."""
    groups: dict[object, list[str]] = defaultdict(list)
    for text in counts:
        groups[folded(text)].append(text)
    if groups.keys() <= TRUTH_WORDS.keys() and groups.keys() & {"yes", "no", "true", "false"}:
        groups = {side: [t for t in counts if TRUTH_WORDS[folded(t)] == side] for side in (0, 1)}
    elif groups.keys() not in ({"m", "f"}, {"y", "n"}, {"t", "f"}):
        cases = {key: {*map(tidied, group)} for key, group in groups.items() if len(group) > 1}
        clashing = {key: group for key, group in cases.items() if len(group) > 1}
        codes = {key for key, group in clashing.items() if any(map(is_code, group))}
        for key in codes | {key for key in clashing if codes and len(str(key)) < 3}:
            for text in groups.pop(key):
                groups[tidied(text),].append(text)
    values: dict[str, str] = {}
    for group in filter(None, groups.values()):
        values |= dict.fromkeys(group, max(group, key=lambda text: (counts[text], text)))
    return values


def _needs_no_merging(distinct: pa.Array) -> bool:
    """Saves looking at each value of a column of names or identifiers."""
    text = bytes(content(distinct))
    if text.translate(None, _CODE_CHARACTERS) and not matches(distinct, _TIDY).all():
        return False
    one_case = (text + b"A").isupper() or (text + b"a").islower()
    return one_case or len(pc.unique(pc.ascii_lower(distinct))) == len(distinct)


def _as_typed(texts: Texts, known: np.ndarray) -> pa.Array:
    places = np.cumsum(known, dtype=np.int32) - 1
    kept = texts.distinct if known.all() else texts.distinct.filter(pa.array(known))
    return pa.DictionaryArray.from_arrays(texts.spread(places, known), kept, safe=False)


def coded(texts: Texts, meanings: list[str | None]) -> pa.Array:
    index: dict[str, int] = {}
    found = [-1 if meant is None else index.setdefault(meant, len(index)) for meant in meanings]
    places = np.array(found, np.int32)
    values = pa.array([*index], pa.string())
    return pa.DictionaryArray.from_arrays(texts.spread(places, places >= 0), values)
