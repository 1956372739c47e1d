"""Finding a table's columns in rule text. Unlike the other lines, they go by their indentation."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from lark import Token

from antrules.model.text.bins import CURVE, LINE_START
from antrules.model.text.syntax import COUNTS, PLAIN_NUMBERS, STRING, stated_format, tidied
from antrules.model.text.tokens import fail

_TOKEN = re.compile(
    rf"(?P<COMMENT>#.*)|(?P<STRING>{STRING})|(?P<COUNTS>{COUNTS})|(?P<COMMA>,)"
    r"|(?P<SIGN><=|>=|[<>≤≥=×])|(?P<PHRASE>[^\s,\[]+|\[.*)"
)
_RULE_WORDS = ("if", "then", "else", "add", "multiply", "start")


@dataclass(frozen=True)
class BinLine:
    words: list[Token]  # that say which values it holds
    times: Token | None  # the sign before a factor
    points: Token
    counts: Token | None


@dataclass
class Block:
    """A column's heading, and the lines that are indented under it."""

    name: Token
    label: Token | None = None
    curve: Token | None = None  # the words that say that it is one
    note: tuple[Token, Token] | None = None  # its keyword and its text
    lines: list[BinLine] = field(default_factory=list)


def has_blocks(text: str) -> bool:
    text = tidied(text)
    is_list = re.search(r"(?im)^[ \t]*+else\b", text)
    return stated_format(text) not in (1, 2) and not is_list and any(_spans(text, False))


def blocks_in(text: str, version: int | None) -> tuple[list[Block], str]:
    """The table's columns, and the text with spaces in their place."""
    if version in (1, 2):
        return [], text
    blocks, texts = [], text.split("\n")
    for heading, *body in _spans(text, version is not None):
        blocks.append(_block(heading, body))
        for line in (heading, *body):
            place = (line[0].line or 1) - 1
            texts[place] = " " * len(texts[place])
    return blocks, "\n".join(texts)


def joined(tokens: list[Token]) -> Token:
    """Bare words as one name or value."""
    if len(tokens) > 1 and (odd := [token for token in tokens if token.type != "PHRASE"]):
        fail(odd[-1], "Put a comma between two values, and quotes around the whole of each.")
    return tokens[0].update(value=" ".join(tokens))


def split(tokens: list[Token], separator: str) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.lower() == separator:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


class _Line(NamedTuple):
    text: str
    number: int
    offset: int
    indent: int

    def is_under(self, heading: "_Line") -> bool:
        return self.indent > heading.indent and not re.match(r"(?i)\s*if\s", self.text)

    def tokens(self) -> list[Token]:
        return [
            Token(
                str(found.lastgroup),
                found[0],
                self.offset + found.start(),
                self.number,
                found.start() + 1,
                end_pos=self.offset + found.end(),
            )
            for found in _TOKEN.finditer(self.text)
            if found.lastgroup != "COMMENT"
        ]


def _lines(text: str) -> Iterator[_Line]:
    """Those that are neither blank nor a comment."""
    offset = 0
    for number, line in enumerate(text.split("\n"), 1):
        if (words := line.lstrip()) and not words.startswith("#"):
            yield _Line(line, number, offset, len(line) - len(words))
        offset += len(line) + 1


def _spans(text: str, is_stated: bool) -> Iterator[list[list[Token]]]:
    """The tokens of each heading, and of the lines under it."""
    lines, start = [*_lines(text)], 0
    while start < len(lines):
        heading, end = lines[start], start + 1
        if not LINE_START.match(heading.text, heading.indent):
            while end < len(lines) and lines[end].is_under(heading):
                end += 1
        span = [line.tokens() for line in lines[start:end]] if end > start + 1 else []
        if span and _is_block(span, is_stated):
            yield span
        start = end


def _is_block(span: list[list[Token]], is_stated: bool) -> bool:
    """Unless format 3 `is_stated`, the lines may be part of a rule that runs over several."""
    if any(token.type in ("SIGN", "COUNTS") for token in span[0]):
        return False
    words = {token.lower() for line in span for token in line}
    is_like_bins = "missing" in words or _ends_in_points(span[1])
    return is_stated or (is_like_bins and words.isdisjoint(_RULE_WORDS))


def _ends_in_points(line: list[Token]) -> bool:
    last = line[-2] if line[-1].type == "COUNTS" and len(line) > 1 else line[-1]
    return len(line) > 1 and bool(re.fullmatch(r"[-+−]?[0-9.]+", last))


def _block(heading: list[Token], body: list[list[Token]]) -> Block:
    if heading[-1].type == "PHRASE" and _ends_in_points(heading) and "," not in heading:
        fail(heading[0], "Indent a bin under its column's name. Put a name like this in quotes.")
    name, *details = split(heading, ",")
    if not (name and all(details)):
        fail(heading[0], f"A heading is a column's name, as in: area, {CURVE}")
    block = Block(joined(name))
    if block.name.type == "PHRASE":
        block.name = block.name.update(value=block.name.removesuffix(":"))
    for first, *rest in details:
        if first.lower() == "for" and rest:
            block.label = joined(rest)
        elif " ".join([first, *rest]).lower() == CURVE:
            block.curve = first
        else:
            fail(first, f"After a column's name may come 'for' and a class, or '{CURVE}'.")
    tokens: list[Token] = []
    for line in body:
        tokens += line
        if tokens[0].lower() == "note" and [token.type for token in tokens[1:]] == ["STRING"]:
            block.note, tokens = (tokens[0], tokens[1]), []
        elif line[-1] != "," or line is body[-1]:
            block.lines.append(_bin_line(tokens))
            tokens = []
    if not block.lines:
        fail(block.name, "This column has no bins.")
    return block


def _bin_line(tokens: list[Token]) -> BinLine:
    counts = tokens.pop() if tokens[-1].type == "COUNTS" and len(tokens) > 1 else None
    if not _ends_in_points(tokens) and not (len(tokens) > 1 and tokens[-1][-1].isdigit()):
        fail(tokens[-1], "A bin's line has its values and then its points, as in: under 25  3")
    for before, comma, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        is_tight = comma == "," and (before.end_pos, comma.end_pos) == (
            comma.start_pos,
            after.start_pos,
        )
        if is_tight and before[-1].isdigit() and after[0].isdigit():
            fail(comma, f"{PLAIN_NUMBERS} Between two values, put a space after the comma.")
    *words, points = tokens
    times = words.pop() if len(words) > 1 and words[-1] in ("x", "×") and words[-2] != "," else None
    if words[-1] == ":" and len(words) > 1:
        words.pop()
    elif words[-1].type == "PHRASE" and len(words[-1]) > 1:
        words[-1] = words[-1].update(value=words[-1].removesuffix(":"))
    return BinLine(words, times, points, counts)
