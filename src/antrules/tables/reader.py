"""The one reader of tables."""

import csv
import os
import re
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from antrules.errors import AntrulesError, AntrulesWarning
from antrules.frames.columns import Kind
from antrules.tables.formats.opening import open_source
from antrules.tables.inference.columns import Choice, ColumnTyper, Expected
from antrules.tables.inference.ordering import Order
from antrules.tables.options import Options
from antrules.tables.source import Batch, Source

if TYPE_CHECKING:
    from antrules.model.base import Model


def read_table(
    path: str | os.PathLike[str],
    *,
    model: "Model | None" = None,
    sheet: str | int | None = None,
    header_row: int | None = None,
    skip_rows: Sequence[int] | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    latest_year: int | None = None,
    missing: Sequence[str] | Mapping[str, Any] = (),
    strays: str | None = None,
    categorical: Sequence[str] = (),
    numeric: Sequence[str] = (),
    ordered: Sequence[str] | Mapping[str, Sequence[str]] = (),
    ignore: Sequence[str] = (),
) -> pa.Table:
    """Read a file as a typed Arrow table, exactly as the command line does.

    The format, encoding, separator, header and each column's type are worked out from the content.

    Parameters
    ----------
    path : str or path
        A CSV, Excel, Parquet, JSON, SAS, SPSS, Stata or ARFF file. "-" is standard input.
    model : RuleList or Scorecard, optional
        Read only the columns that its rules use, named and typed as it has them.
    sheet : str or int, optional
        A workbook's sheet, by name or counting from 1; a file in a zip archive; a SAS dataset.
    header_row : int, optional
        The line with the column names, counting from 1; or 0 if there is none.
    skip_rows : list of int, optional
        The lines to leave out, in place of those that would be guessed: [] keeps them all.
    separator : str, optional
        The character between cells, "tab" or "space".
    encoding : str, optional
        Any text encoding that Python knows.
    decimal : {"point", "comma"}, optional
        The decimal mark, for numbers such as 1,234.
    date_order : {"dmy", "mdy", "ymd"}, optional
        The order of day, month and year, for dates such as 01/02/03.
    latest_year : int, optional
        The last year that two digits can stand for: with 2030, 45 is 1945.
    missing : list of str, or dict
        Further spellings of a missing value: ["-999"] for every column, {"balance": [0]} for one.
    strays : {"error", "missing"}, default "error"
        What to make of a stray cell, such as "about 5", in a column of numbers or times.
    categorical, numeric : list of str
        Columns to read as categories or as numbers, whatever they look like.
    ordered : list of str, or dict
        Categories with an order: ["grade"] sorts A2 before A10; {"size": ["S", "M"]} lists it.
    ignore : list of str
        Columns to leave out.

    Returns
    -------
    pyarrow.Table
        Ready for any estimator's `fit`, or for a model's `predict`.

    Raises
    ------
    AntrulesError
        If the input is bad, or can be read in two ways. The message names the line, the column
        and the option that settles it. Anything skipped or assumed is an AntrulesWarning.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from antrules import read_table
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "loans.csv")
    ...     _ = path.write_text("amount;branch\\n1.200,50;007\\n?;012\\n")
    ...     table = read_table(path)
    >>> table.to_pydict()
    {'amount': [1200.5, None], 'branch': ['007', '012']}
    """
    if isinstance(missing, Mapping):
        missing = [f"{name}={text}" for name, texts in missing.items() for text in _listed(texts)]
    options = Options(
        sheet=sheet,
        header_row=header_row,
        skip_rows=None if skip_rows is None else ",".join(_listed(skip_rows)),
        separator=separator,
        encoding=encoding,
        decimal=decimal,
        date_order=date_order,
        latest_year=latest_year,
        missing=_listed(missing),
        strays=strays,
    )
    with open_source(path, options) as source:
        typer = ColumnTyper(source)
        if model is None:
            kinds = chosen_kinds(source, categorical, numeric, ignore, ordered)
            table = typer.inferred_table(load(source, kinds), kinds)
        else:
            table = read_expected(typer, model)
    for remark in source.remarks():
        warnings.warn(remark, AntrulesWarning, stacklevel=2)
    return table


def read_expected(typer: ColumnTyper, model: "Model") -> pa.Table:
    expected = find_expected(typer.source, Expected.all_of(model))
    return typer.inferred_table(load(typer.source, expected), expected)


def _listed(items: Any) -> list[str]:
    return [*map(str, [items] if isinstance(items, str | int | float) else items)]


def chosen_kinds(
    source: Source,
    categorical: Sequence[str],
    numeric: Sequence[str],
    ignore: Sequence[str],
    ordered: Sequence[str] | Mapping[str, Sequence[str]] = (),
) -> dict[int, Choice]:
    """The positions of the columns to read, each with the kind that the user chose, if any."""
    ignored = set(_named(source, ignore))
    kinds: dict[int, Choice] = {
        source.find(name): None for j, name in enumerate(source.names) if j not in ignored
    }
    choices: list[tuple[Choice, Sequence[str]]] = [(Kind.CATEGORY, categorical)]
    choices += [(Kind.NUMBER, numeric), *((x, [name]) for name, x in _orders(source, ordered))]
    for kind, names in choices:
        for position in set(_named(source, names)) - ignored:
            if kinds[position] not in (None, kind):
                raise AntrulesError(
                    f"Column {source.names[position]!r} can be only one of categorical, numeric "
                    "and ordered."
                )
            kinds[position] = kind
            source.expected[position] = kind if isinstance(kind, Kind) else Kind.ORDERED
    return kinds


def _orders(
    source: Source, ordered: Sequence[str] | Mapping[str, Sequence[str]]
) -> Iterator[tuple[str, Order]]:
    """From a mapping, or from texts such as grade and size=S,M,L."""
    for text in ordered if isinstance(ordered, Mapping) else _listed(ordered):
        name, _, listed = (text, "", "") if source.has(text) else text.partition("=")
        values = [value.strip() for value in next(csv.reader([listed], skipinitialspace=True))]
        values = _listed(ordered[text]) if isinstance(ordered, Mapping) else values
        if "" in values or len(set(values)) < len(values):
            raise AntrulesError(f"The order of {name!r} has an empty or a repeated value.")
        yield name, Order(tuple(values))


def _named(source: Source, names: Iterable[str]) -> list[int]:
    """A name that is not a column's may be several, with commas between them."""
    positions = []
    for name in _listed(names):
        try:
            positions += source.find_all(name)
        except AntrulesError:
            positions += [j for part in name.split(",") for j in source.find_all(part.strip())]
    return positions


def find_column(source: Source, name: str) -> int:
    """By name; or else by position, counting from 1, or from -1 or "last" for the last."""
    place = "-1" if name.lower() == "last" else name
    if source.has(name) or not re.fullmatch(r"-?[0-9]{1,9}", place):
        return source.find(name)
    if not 0 < abs(int(place)) <= len(source.names):
        raise AntrulesError(
            f"{source.name} has no column {name}. Positions go from 1 to {len(source.names)}."
        )
    return int(place) - 1 if int(place) > 0 else len(source.names) + int(place)


def find_expected(source: Source, columns: Iterable[Expected]) -> dict[int, Expected]:
    found: dict[int, Expected] = {}
    for expected in columns:
        position = source.find(expected.column.name)
        if position in found:
            raise AntrulesError(
                f"{source.name} has one column for both {found[position].column.name!r} and "
                f"{expected.column.name!r}, which the rules tell apart."
            )
        found[position], source.expected[position] = expected, expected.column.kind
    return found


def load(source: Source, positions: Collection[int]) -> Batch:
    """All the rows, of some columns."""
    if not (batches := [*source.batches([*positions])]):
        raise AntrulesError(f"{source.name} has column names but no rows.")
    return Batch.joined([Batch({j: b.columns[j] for j in positions}, b.lines) for b in batches])
