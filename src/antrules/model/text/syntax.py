"""The rule file's grammar, and what to tell someone who strays from it."""

import os
import re
from contextlib import suppress
from functools import cache
from hashlib import sha256
from typing import NoReturn

import platformdirs
from lark import Lark, Tree, UnexpectedInput, UnexpectedToken

from antrules.model.base import NEWEST_FORMAT
from antrules.model.text import (
    column_lines,
    constraint_lines,
    interval_lines,
    profile_lines,
)
from antrules.model.text.tokens import fail_at
from antrules.model.text.values import KEYWORDS
from antrules.model.text.wordings import WORDINGS
from antrules.model.text.words import SCALE_EXAMPLE

_LETTER = r"""[^\s"“”„`,;{}\[\]()=<>!≤≥≠&|]"""
_START = r"(?![#'‘’])"
_NO_KEYWORD = rf"(?!(?i:{'|'.join(KEYWORDS)})(?!{_LETTER}))"
_ESCAPED = r'"(?:[^"\\\n]|\\.)*+"'
STRING = rf"""{_ESCAPED}|'[^'\n]*'|[“„”][^“”"\n]*[“”"]|[‘’][^’'\n]*[’']|`[^`\n]*`"""
_WORD = rf"{_START}(?:(?!:){_LETTER})++"
COUNTS = rf'\[(?:{_ESCAPED}|[^\]"\n])*+\]'
_RISK = rf'\((?:at \w+ )?[0-9.]+%(?:{_ESCAPED}|[^)"\n])*+\)'
_NUMBER_AHEAD = r"\s+[-+−]?[0-9.?]"
_NO_EFFECT = rf"(?!(?i:add|multiply\s+by){_NUMBER_AHEAD})"


def _phrase(no_keyword: str) -> str:
    more = rf"(?:[^\S\n]++(?=\w){no_keyword}{_LETTER}++)*+"
    return rf"PHRASE: /{_START}{no_keyword}{_LETTER}++{more}/"


_SHARED = rf"""
_header: version | target | positive | goal | constraint | learned | counted | column | profile
    | interval
version: _ANTRULES WORD
target: _TARGET _word (":" classes)? ("(" _target_details ")")?
_target_details: spellings | amount
amount: _AMOUNT
classes: _word ("," _word)*
positive: _POSITIVE _word
goal: _GOAL setting ("," setting)*
setting: WORD (_word | mapping)
mapping: "{{" _word ":" (_word | mapping) ("," _word ":" (_word | mapping))* "}}"
learned: _LEARNED WORD _ROWS
counted: _COUNTED WORD
_word: WORD | STRING
{column_lines.GRAMMAR}
{constraint_lines.GRAMMAR}
{interval_lines.GRAMMAR}
{profile_lines.GRAMMAR}

_conditions: _term (_AND _term)*
_term: condition | "(" _conditions ")"
condition: name (COMPARE value | IN _set | NOT_IN _set) OR_MISSING? | name (MISSING | PRESENT)
_set: "{{" _members "}}" | "(" _members ")" | SQUARE _members "]"
_members: member ("," member)*
?name: PHRASE | STRING
?value: PHRASE | STRING
?member: PHRASE | STRING

_ANTRULES.2: /antrules\b/i
_TARGET.2: /target\b/i
_LEARNED.2: /learned\s+from\b/i
_ROWS.2: /rows?\b/i
_COUNTED.2: /counted\b/i
_AMOUNT.2: /amounts?\b/i
_POSITIVE.2: /positive\b:?/i
_GOAL.2: /goal\b:?/i
_FROM.2: /from\b/i
_TO.2: /to\b/i
IF.3: /(else *|el)?if\b/i
_ALWAYS.2: /always(?=\s+(then|add|multiply)\b)/i
_THEN.2: /then\b:?/i
_AND.2: /and\b|&&?/i
IN.2: /(is\s+)?in\b/i
NOT_IN.2: /(is\s+)?not\s+in\b/i
MISSING.2: /is\s+(missing|null)\b/i
PRESENT.2: /is\s+not\s+(missing|null)\b/i
OR_MISSING.2: /or\s+(is\s+)?missing\b/i
SQUARE: "["
COMPARE: /<=|>=|==|!=|<>|[<>=≤≥≠]/
COUNTS: /{_RISK}(?:[^\S\n]*+{COUNTS})?|{COUNTS}/
STRING: /{STRING}/
WORD: /{_WORD}/
COMMENT: /#[^\n]*/
%ignore COMMENT
%ignore /\s+/
"""

_LIST = rf"""
start: (_header | rule | default)*
rule: IF (_conditions | _ALWAYS) _THEN label COUNTS?
default: ELSE label COUNTS?
?label: PHRASE | STRING
ELSE.2: /else\b:?/i
{_phrase(_NO_KEYWORD)}
"""

# ADD and MULTIPLY are keywords only before a number, so they may also be names and values.
_SCORECARD = rf"""
start: (_header | scale | begin | term | cutoff | limit | favour | band)*
scale: POINTS (EACH_CLASS ":" | _word ":" WORD _IS _meaning _ALSO) WORD _DOUBLE
_meaning: _EVEN | _ODDS WORD _TO_ONE?
begin: START (WORD | share ("," share)*) COUNTS?
share: WORD _FOR _word
term: (IF (_conditions | _ALWAYS) _THEN?)? effect COUNTS?
effect: (ADD | MULTIPLY) WORD receiver? linear?
receiver: _TO _word
linear: _PER STEP? _word _FROM WORD _TO WORD (_MISSING_AS WORD)?
cutoff: PREDICT _word _FROM _TOTAL? WORD
limit: LIMIT WORD
favour: FAVOUR _word _BY WORD
band: (BAND | PREDICTED _word) COUNTS?

POINTS.2: /points\s+for\b/i
EACH_CLASS.2: /each\s+class\b/i
_IS.2: /is\b/i
_EVEN.2: /even\s+odds\b/i
_ODDS.2: /odds\s+of\b/i
_TO_ONE.3: /(to\s+|:\s*)1\b/i
_ALSO.2: /,?\s*and\b|,/i
_DOUBLE.2: /more\s+doubles?\s+(them|(its|the)\s+odds)\b/i
START.2: /start(\s+factor)?\b/i
_FOR.2: /for\b/i
ADD.2: /add\b/i
MULTIPLY.2: /multiply\s+by\b/i
_PER.2: /per\b/i
STEP.2: /[0-9.][^\s]*+(?=\s++(?!from{_NUMBER_AHEAD}))/i
_MISSING_AS.2: /missing\s+as\b/i
PREDICT.2: /predict\b/i
LIMIT.3: /predict\s+at\s+(least|most)\b/i
_TOTAL.2: /total\b/i
FAVOUR.2: /favou?r\b/i
_BY.2: /by\b/i
BAND.2: /total\b[^\n(\[#]*/i
PREDICTED.2: /predicted\b/i
{_phrase(_NO_KEYWORD + _NO_EFFECT)}
"""

_EXPECTATIONS = {
    "ELSE": "a line that starts with IF or ELSE",
    "START": "a line that starts with IF, START, ADD or MULTIPLY BY",
    "ADD": "AND, or ADD and a number",
    "COMPARE": "a test such as =, <=, >, in {...} or is missing",
    "_THEN": "AND or THEN",
    "STRING": "a name or a value",
    "WORD": "a word",
    "_POSITION": column_lines.DETAILS,
    "_SPELLINGS": "spellings",
    "_ROWS": "the word rows",
    "LBRACE": "a set such as {a, b}",
    "RBRACE": "a comma or the closing bracket",
    "RPAR": "the closing bracket",
    "_FROM": "FROM and the lowest value that counts, as in: PER area FROM 500 TO 4000",
    "_TO": "TO",
    **dict.fromkeys(("_IS", "_EVEN", "_ALSO", "_DOUBLE"), f"a line such as '{SCALE_EXAMPLE}'"),
    "COLON": "a colon",
}
_QUOTE_IT = 'Put names and values that hold signs or keywords in quotes: "like this".'
_INDENT_IT = (
    "A table needs the format 'antrules 3', and bins indented under their column's name. Put a "
    'name such as "total", which starts other lines too, in quotes.'
)
PLAIN_NUMBERS = "Write numbers as 1234.5, with a point and no separators."
_HINTS = (  # by the text at which reading stopped
    (r"(?i)or\b|\|", "For OR, write one rule for each case, or use in {a, b}."),
    (r"(?i)not\b|!", "To negate a test, use !=, not in {...} or is not missing."),
    (r"(?i)is\b", "Use = or != for a value; 'is' goes with 'missing'."),
    (r",\d", PLAIN_NUMBERS),
    (r"""["'“”„‘’`]""", "Check that each quote is closed and that AND joins the conditions."),
    (r"[<>=≤≥≠]", "Each condition has one test, as in: age > 18 AND age <= 65."),
    (r"//|--|/\*|%", "A comment starts with #."),
)


def tidied(text: str) -> str:
    """The text that tokens' positions refer to."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def is_scorecard(text: str) -> bool:
    """A list has an ELSE and a scorecard has none, unless other lines show that it is one."""
    bare = re.sub(rf"(?<!\w)(?:{STRING}|#[^\n]*)", '""', tidied(text))
    if not re.search(r"(?i)\belse\b", bare):
        return bool(
            re.search(rf"(?im)^[ \t]*+start\b|\b(start|add|multiply\s+by){_NUMBER_AHEAD}", bare)
        )
    own_line = r"(?im)^[ \t]*+(points[ \t]+for\b.*double|start[ \t]+[-+−]?[0-9.]++[ \t]*+(\[|$))"
    return bool(re.search(own_line, bare)) and not re.search(r"(?im)^antrules[ \t]+1\b", bare)


def stated_format(text: str) -> int | None:
    if (version := re.search(r"(?im)^antrules[ \t]+(\S+)", text)) is None:
        return None
    if version[1] not in map(str, range(1, NEWEST_FORMAT + 1)):
        problem = f"This release reads formats up to {NEWEST_FORMAT}, not {version[1][:20]!r}."
        fail_at(text, version.start(1), f"{problem} Upgrade antrules.")
    return int(version[1])


def statements(text: str, scorecard: bool) -> list[Tree]:
    """The header lines and rules of a text, in order."""
    text = tidied(text)
    try:
        return _parser(scorecard).parse(text).children  # type: ignore[return-value]
    except UnexpectedInput as error:
        unexpected = error
    # Raised outside `except`, or Dask would also try to pickle Lark's error.
    return _explain(text, unexpected, scorecard)


@cache
def _parser(scorecard: bool) -> Lark:
    """Its tables are kept on disk, as building them takes longer than a small prediction."""
    grammar, kept = (_SCORECARD if scorecard else _LIST) + _SHARED, ""
    for wording in WORDINGS.values():
        grammar += wording.grammar + wording.scorecard_grammar * scorecard
    with suppress(OSError):  # in the user's own folder: Lark's default is the shared temporary one
        folder = platformdirs.user_cache_path("antrules", ensure_exists=True)
        path = folder / f"grammar-{sha256(grammar.encode()).hexdigest()[:16]}"
        kept = str(path) if path.is_file() or os.access(folder, os.W_OK) else ""
    return Lark(grammar, parser="lalr", cache=kept or False)


def _explain(text: str, error: UnexpectedInput, scorecard: bool) -> NoReturn:
    expected = getattr(error, "expected", None) or getattr(error, "allowed", None) or ()
    wanted = next((words for name, words in _EXPECTATIONS.items() if name in expected), "more")
    previous = (getattr(error, "token_history", None) or [None])[-1]
    if isinstance(error, UnexpectedToken) and error.token.type == "$END":
        fail_at(text, error.token.end_pos or 0, f"Expected {wanted}, but the text ends.")
    offset = error.pos_in_stream or 0
    rest = text[offset : offset + 30].partition("\n")[0]
    if scorecard and re.match(r"(?i)else\b", rest):
        fail_at(text, offset, "A scorecard has no ELSE. Every row gets the START line's points.")
    same_line = previous is not None and previous.end_line == error.line
    if previous and not same_line and re.match(r"(?i)(if|else|column)\b", rest):
        fail_at(text, previous.end_pos, f"Expected {wanted}, but the line ends.")
    if same_line and "IF" in expected:
        wanted, hint = "the end of the line", _QUOTE_IT
        if rest.startswith("=") and not scorecard:
            hint = "Give only the label, as in: THEN good."
        elif re.match(r",\d", rest):
            hint = PLAIN_NUMBERS
        fail_at(text, offset, f"Expected {wanted}, but found {rest!r}. {hint}")
    usual = _INDENT_IT * scorecard if "IF" in expected else _QUOTE_IT
    hint = next((hint for pattern, hint in _HINTS if re.match(pattern, rest)), usual)
    fail_at(text, offset, f"Expected {wanted}, but found {rest!r}. {hint}".rstrip())
