"""antrules explain"""

from pathlib import Path
from typing import Annotated, Any

import numpy as np

from antrules.cli.console import counted
from antrules.cli.outputs import Out, write_text
from antrules.cli.parameters import Argument, Option
from antrules.cli.reading import ModelPath, Reading
from antrules.errors import AntrulesError, did_you_mean
from antrules.frames.names import nearest_name
from antrules.model.loading import load
from antrules.tables.arrays import text_array
from antrules.tables.inference.columns import ColumnTyper, Expected
from antrules.tables.reader import find_expected
from antrules.tables.source import Batch, Source


def explain(
    model: ModelPath,
    reading: Reading,
    data: Annotated[
        Path | None, Argument(metavar="[DATA]", help="A table that holds the row.")
    ] = None,
    row: Annotated[
        int | None, Option(min=1, metavar="N", help="Which row of DATA; 1 is the first of data.")
    ] = None,
    value: Annotated[
        list[str] | None,
        Option(metavar="COLUMN=VALUE", help="Give or replace one of the row's values. Repeatable."),
    ] = None,
    out: Out = None,
) -> None:
    """Say why a row gets its prediction, and the smallest change that would alter it."""
    if data is None and (row or not value):
        raise AntrulesError("Give DATA with --row N, or each value with --value COLUMN=VALUE.")
    rules = load(model)
    values = _row_of(reading.read(data, rules), row) if data else {}
    given = dict(_assignment(text, rules) for text in value or ())
    values |= _row_of(_as_in_a_file(given, rules, reading), 1)
    write_text(str(rules.explain(values)), out)


def _row_of(table: Any, number: int | None) -> dict[str, Any]:
    if (number is None and len(table) > 1) or (number or 1) > len(table):
        raise AntrulesError(f"The data has {counted(len(table), 'row')}. Choose one with --row.")
    cells = {name: table[name][(number or 1) - 1] for name in table.column_names}
    # Python's own times would lose the nanoseconds.
    return {
        name: (cell.cast("string") if getattr(cell.type, "unit", "") == "ns" else cell).as_py()
        for name, cell in cells.items()
    }


def _assignment(text: str, rules: Any) -> tuple[str, str]:
    """Names may hold = themselves."""
    known = [*rules.columns_by_name]
    for at in reversed(range(len(text))):
        if text[at] == "=" and (name := nearest_name(text[:at], known)) in known:
            return name, text[at + 1 :]
    hint = did_you_mean(text.partition("=")[0], known)
    raise AntrulesError(f"--value {text!r} is not COLUMN=VALUE for a column in use.{hint}")


def _as_in_a_file(cells: dict[str, str], rules: Any, reading: Reading) -> Any:
    """A table of one row, so that 12%, N/A and other spellings mean what they do to `predict`."""
    batch = Batch({j: text_array([cell]) for j, cell in enumerate(cells.values())}, np.ones(1, int))
    source = Source("--value", reading.options(), [*cells], format="options", separator=",")
    expected = (each for each in Expected.all_of(rules) if each.column.name in cells)
    return ColumnTyper(source).inferred_table(batch, find_expected(source, expected))
