"""A file's outcome where it has several parts, each in a column."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from antrules.errors import AntrulesError
from antrules.frames.arrow import codes_and_categories
from antrules.frames.codings import COMPOUNDS, Coded, Coding, Compound, coding_of
from antrules.frames.columns import Target
from antrules.tables.inference.columns import ColumnTyper
from antrules.tables.inference.words import read_categories
from antrules.tables.source import Batch, Source


def find_parts(
    source: Source, names: Mapping[str, str], target: int, weight: int | None
) -> dict[str, int]:
    """The position of each part besides the target."""
    parts, taken = {}, {target: "the target", weight: "the weights"}
    for part, name in names.items():
        parts[part] = position = source.find(name)
        if position in taken:
            both = f"both {taken[position]} and the {part}"
            raise AntrulesError(f"Column {source.names[position]!r} cannot be {both}.")
        taken[position] = f"the {part}"
    return parts


def coding_of_parts(parts: Mapping[str, int], asked: Coding | None) -> Compound | None:
    """The one that has these parts, if there are any. `asked` is what the user said it is."""
    found = next((each for each in COMPOUNDS if parts.keys() & {*each.fields}), None)
    for coding in (found, asked):
        if isinstance(coding, Compound) and coding.marker not in parts:
            raise AntrulesError(f"For {coding.name}, name a column with --{coding.marker} as well.")
    if found and (odd := parts.keys() - {*found.fields}):
        raise AntrulesError(f"--{min(odd)} does not go with --{found.marker}. Give one of them.")
    if found and asked not in (None, found):
        raise AntrulesError(f"--{found.marker} is for --task {found.name}. Leave --task out.")
    return found


def read_parts(
    typer: ColumnTyper,
    batch: Batch,
    coding: Compound,
    main: int,
    further: Mapping[str, int],
    known: Target | None,
) -> Coded:
    """A row that lacks any part has no outcome."""
    source, positions = typer.source, {coding.fields[0]: main, **further}
    if known and coding_of(known) is not coding:
        raise AntrulesError(
            f"This model is for {coding_of(known).noun}. Leave --{coding.marker} out."
        )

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
        {part: source.names[position] for part, position in positions.items()},
        {part: numbers(part, position) for part, position in positions.items()},
        lambda row, part: source.where(batch.lines[row], positions[part]),
    )
    return replace(known, name=target.name) if known else target, y
