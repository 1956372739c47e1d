"""The rule file's `profile` lines: their grammar, printing and parsing."""

import math
from collections.abc import Iterable
from typing import Any

from antrules.model.profiles import ColumnProfile, Profile
from antrules.model.text.literals import number_of
from antrules.model.text.tokens import fail, text_of
from antrules.model.text.values import braced, name_text, number_text

GRAMMAR = r"""
profile: PROFILE _word? ":" profile_numbers ("," profile_figure)*
profile_numbers: WORD "{" WORD ("," WORD)* RBRACE
profile_figure: WORD WORD
RBRACE: "}"
PROFILE.2: /profile\b/i
"""


def profile_lines(profile: Profile | None) -> list[str]:
    if profile is None:
        return []
    lines = [f"profile: cases {_text(profile.cases, profile.measures)}"]
    for column in profile.columns:
        figures = [("typical", column.typical), ("spread", column.spread)]
        lines.append(f"profile {name_text(column.name)}: shares {_text(column.shares, figures)}")
    return lines


def _text(numbers: Iterable[float], figures: Iterable[tuple[str, float | None]]) -> str:
    named = (f"{name} {number_text(figure)}" for name, figure in figures if figure is not None)
    return ", ".join([braced(map(number_text, numbers)), *named])


def read_profile(lines: list[list[Any]]) -> Profile | None:
    whole, columns = None, []
    for start, *parts in lines:
        name = text_of(parts.pop(0)) if isinstance(parts[0], str) else None
        numbers = tuple(map(number_of, parts[0].children[1:-1]))
        pairs = (part.children for part in parts[1:])
        # A column's numbers may be of any size.
        figures = {str(key): number_of(value, largest=math.inf) for key, value in pairs}
        if min(numbers) < 0 or not sum(numbers) or figures.get("typical", 1) <= 0:
            fail(start, "No rows have these figures. Remove the profile lines, and refit.")
        if name is None:
            whole = numbers, tuple(figures.items())
        else:
            columns.append(ColumnProfile(name, numbers, *map(figures.get, ("typical", "spread"))))
    return whole and Profile(*whole, tuple(columns))
