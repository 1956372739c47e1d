"""Writing a refitted model into rule text, leaving the author's comments and layout alone."""

from collections.abc import Iterator
from typing import Any

from lark import Token, Tree

from antrules.model.additive import AdditiveModel
from antrules.model.base import Model
from antrules.model.decision_list import DecisionList
from antrules.model.text.blocks import BinLine, Block
from antrules.model.text.counts import counts_texts, digest
from antrules.model.text.headers import Lines, counts_of, first_token, label_reader
from antrules.model.text.interval_lines import interval_lines
from antrules.model.text.literals import number_of
from antrules.model.text.printing import band_lines, condition_text, decision_lines, start_text
from antrules.model.text.profile_lines import profile_lines
from antrules.model.text.tokens import text_of
from antrules.model.text.values import label_text, name_text, quoted, value_text
from antrules.model.text.wordings import wording_of

Edit = tuple[int, int, str]  # start, end, replacement


def with_new_counts(original: str, refitted: Model) -> str:
    """The text that a model was read from, with its new counts, numbers and tables."""
    lines = Lines(original, isinstance(refitted, AdditiveModel))
    edits = [*_header_edits(lines, refitted), *_rule_edits(lines, refitted)]
    body_end = max(end for _, end, _ in _rule_edits(lines, refitted))
    tables = {"interval": interval_lines(refitted, condition_text)}
    if isinstance(refitted, AdditiveModel):
        edits += _scale_edits(lines, refitted)
        # New points may have moved it.
        decision = "favour" if refitted.by_class else "cutoff" if refitted.scale else "limit"
        tables |= {decision: decision_lines(refitted), "band": band_lines(refitted)}
        if not lines[decision]:
            tables["band"][:0] = tables.pop(decision)
    tables["further"] = wording_of(refitted).further_lines()
    for keyword, table in tables.items():
        edits += _table_edits(lines, keyword, table, body_end)
    profile, last = profile_lines(refitted.profile), len(lines.text.rstrip())
    edits += _table_edits(lines, "profile", profile, last)
    pieces, done = [], 0
    for start, end, replacement in sorted(edits, key=lambda edit: edit[:2]):
        pieces += [lines.text[done:start], replacement]
        done = end
    updated = "".join(pieces) + lines.text[done:]
    return updated.replace("\n", "\r\n") if "\r\n" in original else updated


def _header_edits(lines: Lines, model: Model) -> Iterator[Edit]:
    target, target_text, lacking = model.target, wording_of(model).target_text(), ""
    if (line := lines.at_most_one("target")) is None:
        lacking += f"\ntarget {target_text}"
    elif len(line) > 1 and line[1].data == "classes":
        listed = line[1].children
        added = "".join(f", {label_text(label)}" for label in target.classes[len(listed) :])
        yield _replacing(line[0], name_text(target.name))
        yield listed[-1].end_pos, listed[-1].end_pos, added
    elif target.parts:  # counting may have settled further details
        yield line[0].start_pos, _last_token(line).end_pos or 0, target_text.removesuffix(")")
    else:
        marked = len(line) > 1 and line[1].data == "amount"
        yield _replacing(line[0], name_text(target.name) if marked else target_text)
    if model.version > 1 and model.positive is not None and not lines["positive"]:
        lacking += f"\npositive {label_text(model.positive)}"
    if counted := lines.at_most_one("counted"):
        yield _replacing(counted[0], digest(model))
    else:
        lacking += f"\ncounted {digest(model)}"
    if version := lines.at_most_one("version"):
        yield _replacing(version[0], f"{model.version}{lacking}")
    else:
        yield 0, 0, f"antrules {model.version}{lacking}\n\n"


def _rule_edits(lines: Lines, model: Model) -> Iterator[Edit]:
    written = [*lines["rule"], *lines["default"], *lines["term"], *lines["begin"]]
    read_label, texts, first = label_reader(model.target), counts_texts(model), 0
    if isinstance(model, AdditiveModel) and model.is_table:
        first = len(model.bins)
        yield from _bin_edits(lines, model, texts)
    for index, (line, counts) in enumerate(zip(written, texts[first:], strict=False), first):
        old = counts_of(line)
        last = _last_token(line[:-1] if old else line)
        if isinstance(model, DecisionList):
            if read_label(last) != model.labels[index]:
                yield _replacing(last, wording_of(model).label_text(model.labels[index]))
        elif isinstance(model, AdditiveModel):
            if index < len(model):
                effect = next(part for part in line if getattr(part, "data", "") == "effect")
                yield from _number_edits(effect.children[1], model.rules[index].points)
            elif model.by_class:
                yield line[0].start_pos, last.end_pos or 0, start_text(model)
            else:
                yield from _number_edits(last, model.start)
        end = last.end_pos or 0
        yield _replacing(old, counts) if old else (end, end, f"  {counts}")


def _bin_edits(lines: Lines, card: AdditiveModel, texts: list[str]) -> Iterator[Edit]:
    """Also a START line if there is none, to hold the counts of all rows."""
    if not lines["begin"]:
        name = lines.blocks[0].name
        at, indent = name.start_pos or 0, " " * ((name.column or 1) - 1)
        yield at, at, f"{start_text(card)}  {texts[len(card)]}\n\n{indent}"
    for block, column in zip(lines.blocks, card.characteristics or (), strict=True):
        yield from _note_edits(lines.text, block, column.note)
    written = (line for block in lines.blocks for line in block.lines)
    for line, (_, each), text, counts in zip(
        written, card.bins, texts, card.current_counts(), strict=False
    ):
        if number_of(line.points) != each.points:
            yield _aligned_edit(line, value_text(each.points))
        end = (line.counts or line.points).end_pos or 0
        yield line.points.end_pos or 0, end, f"  {text}" if any(counts) else ""


def _note_edits(text: str, block: Block, note: str | None) -> Iterator[Edit]:
    if block.note is None:
        if note:
            at = block.lines[0].words[0].start_pos or 0
            line_start = text.rfind("\n", 0, at)
            yield at, at, f"note {quoted(note)}{text[line_start:at]}"
    elif (text_of(old := block.note[1]) or None) != (note or None):
        line_start = text.rfind("\n", 0, block.note[0].start_pos)
        yield _replacing(old, quoted(note)) if note else (line_start, old.end_pos or 0, "")


def _aligned_edit(line: BinLine, number: str) -> Edit:
    """Points keep their right edge, as far as the gap before them allows."""
    if line.times:
        return _replacing(line.points, number)
    start, end = line.words[-1].end_pos or 0, line.points.end_pos or 0
    return start, end, f" {number}".rjust(end - start)


def _scale_edits(lines: Lines, card: AdditiveModel) -> Iterator[Edit]:
    if card.scale and not card.by_class:
        _, _, base, *odds, double = lines["scale"][0]
        numbers = (card.scale.base, card.scale.double, card.scale.odds)
        for token, number in zip((base, double, *odds), numbers, strict=False):
            yield from _number_edits(token, number)


def _table_edits(lines: Lines, keyword: str, table: list[str], body_end: int) -> Iterator[Edit]:
    """The new table takes the place of the old one's first line, or else follows the rules."""
    text = lines.text
    for place, line in enumerate(lines[keyword]):
        start, end = first_token(line).start_pos or 0, _last_token(line).end_pos or 0
        if place and text[start - 1] == "\n":
            start -= 1
        yield start, end, "" if place else "\n".join(table)
    if table and not lines[keyword]:
        end = text.find("\n", body_end)
        end = len(text) if end < 0 else end
        rest = text[body_end:end].strip()
        end = end if not rest or rest.startswith("#") else body_end
        yield end, end, "\n\n" + "\n".join(table) + "\n" * (end == body_end and bool(rest))


def _number_edits(token: Token, number: Any) -> Iterator[Edit]:
    if number_of(token) != number:
        yield _replacing(token, value_text(number))


def _replacing(token: Token, text: str) -> Edit:
    return token.start_pos or 0, token.end_pos or 0, text


def _last_token(parts: list[Any]) -> Token:
    return _last_token(parts[-1].children) if isinstance(parts[-1], Tree) else parts[-1]
