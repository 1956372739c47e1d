"""Showing how a file is read: the plan, and a profile of each column."""

import shlex
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import numpy as np

from antrules.cli.console import counted
from antrules.cli.labelled import Categorical, Ignore, Numeric, Ordered
from antrules.cli.outputs import Out, write_text
from antrules.cli.reading import DataPath, Reading
from antrules.cli.summary import listed, placeholder_note
from antrules.errors import AntrulesError
from antrules.frames.arrow import arrow_column
from antrules.frames.cells import ALL_ROWS, Cells, Notation
from antrules.frames.columns import Kind
from antrules.frames.usefulness import why_useless
from antrules.model.text.values import name_text, printable, quoted, value_text
from antrules.tables.inference.columns import Choice, ColumnTyper
from antrules.tables.reader import chosen_kinds, load
from antrules.tables.source import Batch, Source

_SEPARATORS = {"\t": "tab", " ": "space"}
_MOST_SHOWN = 4
UNDECIDED = "?"  # in the place of a column's type
_OPTIONS = """\
A column's type:     --categorical COLUMN, --numeric COLUMN, --ordered COLUMN, --ignore COLUMN
Its missing values:  --missing [COLUMN=]TEXT, --strays missing
Its notation:        --decimal point|comma, --date-order dmy|mdy|ymd, --latest-year YEAR"""


def inspect(
    data: DataPath,
    reading: Reading,
    ignore: Ignore = None,
    categorical: Categorical = None,
    numeric: Numeric = None,
    ordered: Ordered = None,
    out: Out = None,
) -> None:
    """Show how a file is read, what each column holds, and which option changes each choice.

    The status is 1 if a column needs a decision.
    """
    with reading.open(data) as typer:
        source = typer.source
        kinds = chosen_kinds(source, categorical or [], numeric or [], ignore or [], ordered or [])
        batch = load(source, kinds)
        profiles = [("Column", "Type", "Missing", "Different", "Values")]
        profiles += [line for at in kinds for line in profile(typer, batch, at, kinds[at])]
        n_undecided = sum(kind == UNDECIDED for _, kind, *_ in profiles)
        size = f"{counted(len(batch), 'row')}, {counted(len(source.names), 'column')}"
        parts = (f"{source.name}: {size}", _aligned([*choices(source)]), _aligned(profiles))
        write_text("\n\n".join([*parts, _OPTIONS]), out)
    if n_undecided:
        raise AntrulesError(f"{counted(n_undecided, 'column needs', 'columns need')} a decision.")


def choices(source: Source) -> Iterator[tuple[str, str, str]]:
    """Each with the option that would say the same."""
    word = source.line_word
    yield "Format", source.format, ""
    if source.sheet:
        yield "Sheet", source.sheet, f"--sheet {shlex.quote(source.sheet)}"
    if source.encoding:
        yield "Encoding", source.encoding, f"--encoding {source.encoding}"
    if source.separator:
        separator = _SEPARATORS.get(source.separator, repr(source.separator))
        yield "Separator", separator, f"--separator {separator}"
    if (header := source.header_row) is None:
        return
    yield "Names", f"{word} {header}" if header else "none", f"--header-row {header}"
    option = f"--skip-rows {','.join(_spans([*source.skipped])) or 'none'}"
    if not source.skipped:
        yield "Skipped", "nothing below the names", option
    for place, what in enumerate(dict.fromkeys(source.skipped.values())):
        lines = _spans([line for line, each in source.skipped.items() if each == what])
        yield "Skipped", f"{what}: {word} {listed(lines, _MOST_SHOWN)}", "" if place else option


def _spans(lines: list[int]) -> list[str]:
    runs = groupby(enumerate(sorted(lines)), lambda pair: pair[1] - pair[0])
    spans = ([line for _, line in run] for _, run in runs)
    return [f"{span[0]}" + f"-{span[-1]}" * (len(span) > 1) for span in spans]


def profile(
    typer: ColumnTyper, batch: Batch, position: int, kind: Choice
) -> list[tuple[str, str, str, str, str]]:
    """A line for the column, and one for each thing that there is to add."""
    try:
        field, array = typer.inferred(batch, position, kind)
    except AntrulesError as error:
        problem = str(error).removeprefix(f"{typer.source.name}, ")
        return [(name_text(typer.source.names[position]), UNDECIDED, "", "", problem)]
    read = arrow_column(array, Notation.from_metadata(field.metadata))
    cells = read if isinstance(read, Cells) else read(ALL_ROWS)
    missing, said = cells.missing(), cells.notation
    values, counts = np.unique(cells.values[~missing], return_counts=True)
    details = [f"label: {said.label}"] if said.label else []
    if missing.any() and (spellings := _missing_spellings(typer, batch, position, missing)):
        details.append(f"missing: {listed(spellings, _MOST_SHOWN)}")
    if said.suffixes:
        details.append(f"after a number: {listed([*map(quoted, said.suffixes)], _MOST_SHOWN)}")
    if said.words:
        rows = dict(zip(values.tolist(), counts.tolist(), strict=True))
        words = [f"{quoted(word)} {rows.get(number, 0):,}" for word, number in said.words]
        details.append(f"special: {listed(words, _MOST_SHOWN)}")
    if mark := typer.numbers.marks.get(field.name):
        details += ["decimal comma"] * (mark == ",")
    if order := typer.dates.orders.get(field.name):
        details.append(f"date order: {order}")
    if said.latest_year:
        details.append(f"two-digit years: {said.latest_year - 99} to {said.latest_year}")
    if reason := why_useless(cells):
        details.append(f"no rule will use it: {reason}")
    details += placeholder_note(field.name, cells)
    sizes = f"{np.count_nonzero(missing):,}", f"{len(values):,}"
    first = (
        name_text(field.name),
        cells.form or cells.kind,
        *sizes,
        _values(cells, values, counts),
    )
    return [first, *(("", "", "", "", detail) for detail in details)]


def _missing_spellings(
    typer: ColumnTyper, batch: Batch, position: int, missing: np.ndarray
) -> list[str]:
    texts = typer.texts(batch.without(~missing), position)
    return ["empty"] * bool(texts.cells.null_count) + [*map(quoted, texts.distinct.to_pylist())]


def _values(cells: Cells, values: np.ndarray, counts: np.ndarray) -> str:
    """The commonest categories; or the range and the median."""
    column = cells.column("", None)

    def shown(value: Any) -> str:
        value = cells.categories[value] if cells.is_coded else value
        return value_text(value[:30] if isinstance(value, str) else value, column)

    if cells.is_coded:
        order = np.argsort(values if cells.kind == Kind.ORDERED else -counts, kind="stable")
        first = [f"{shown(values[at])} {counts[at]:,}" for at in order[:_MOST_SHOWN]]
        return ", ".join(first) + ", ..." * (len(order) > _MOST_SHOWN)
    if special := cells.notation.special:
        values, counts = values[~np.isin(values, special)], counts[~np.isin(values, special)]
    if not len(values):
        return ""
    median = values[counts.cumsum().searchsorted(counts.sum() / 2)]
    return f"{shown(values[0])} to {shown(values[-1])}, median {shown(median)}"


def _aligned(rows: list[Any]) -> str:
    texts = [[*map(printable, row)] for row in rows]
    widths = [min(40, max(map(len, column))) for column in zip(*texts, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in texts)
