"""Any frame or array, seen as named columns of cells that are read when asked for."""

import sys
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from antrules.caching import cached_property
from antrules.errors import AntrulesError, did_you_mean
from antrules.frames.arrays import from_numpy
from antrules.frames.cells import ALL_ROWS, Cells, Notation, Rows, coded_cells
from antrules.frames.columns import Column, Form

_MOST_ROWS_KEPT = 2**18  # a longer table keeps no converted copy of a column that it can avoid
_MOST_CELLS_COPIED = 2**16

LazyCells = Cells | Callable[[Rows], Cells]  # a column, or a way to convert some rows of it
_Read = Callable[[int], LazyCells]


class Table:
    """Rows go by position. An array's columns are called x0, x1 and so on."""

    def __init__(self, names: Sequence[str], n_rows: int, read: _Read, named: bool = True) -> None:
        self.names, self.n_rows, self.named = tuple(names), n_rows, named
        self._read = read
        self._columns: dict[int, LazyCells] = {}

    @classmethod
    def of(cls, data: Any) -> "Table":
        if isinstance(data, Table):
            return data
        pandas, arrow = sys.modules.get("pandas"), sys.modules.get("pyarrow")
        if pandas and isinstance(data, pandas.DataFrame):
            return cls._of_pandas(data)
        if arrow and isinstance(data, arrow.Table | arrow.RecordBatch):
            return cls(data.column_names, len(data), lambda j: _from_field(data, j))
        if not isinstance(data, np.ndarray | list | tuple):
            import narwhals

            frame = narwhals.from_native(data, eager_only=True, pass_through=True)
            if isinstance(frame, narwhals.DataFrame):
                columns = frame.columns
                return cls(columns, len(frame), lambda j: _from_series(frame[columns[j]]))
        if isinstance(data, np.ndarray) and data.dtype.names and data.ndim == 1:
            fields = data.dtype.names
            return cls(fields, len(data), lambda j: from_numpy(data[fields[j]]))
        matrix = _as_matrix(data)
        names = [f"x{j}" for j in range(matrix.shape[1])]
        return cls(names, len(matrix), lambda j: from_numpy(matrix[:, j]), named=False)

    @classmethod
    def _of_pandas(cls, frame: Any) -> "Table":
        labels = frame.columns.tolist()
        names = [*map(str, labels)]
        if len(frame) * len(names) <= _MOST_CELLS_COPIED and _is_matrix(frame.dtypes.tolist()):
            matrix = frame.to_numpy()  # a Series for each column would be much of a small fit
            return cls(names, len(frame), lambda j: from_numpy(matrix[:, j]))
        # By label takes half the time, but only a plain text is sure to stand for one column.
        by_label = frame.columns.is_unique and set(map(type, labels)) == {str}

        def read(position: int) -> LazyCells:
            return _from_pandas(frame[labels[position]] if by_label else frame.iloc[:, position])

        return cls(names, len(frame), read)

    @classmethod
    def of_columns(cls, columns: Mapping[str, ArrayLike], n_rows: int) -> "Table":
        """From separate series, arrays or lists."""
        given = [*columns.values()]
        return cls([*columns], n_rows, lambda j: _one_column(given[j]).cells(0))

    @classmethod
    def unread(cls, names: Sequence[str], n_rows: int = 0) -> "Table":
        """Only the names and the length."""
        return cls(names, n_rows, [].__getitem__)

    def cells(self, position: int, rows: Rows = ALL_ROWS) -> Cells:
        """A column, or some rows of it. Categories may be numbered anew by each call."""
        try:
            column = self._columns.get(position)
            if column is None:
                column = self._read(position)
                if not isinstance(column, Cells) and self.n_rows <= _MOST_ROWS_KEPT:
                    column = column(ALL_ROWS)
                self._columns[position] = column
            if not isinstance(column, Cells):
                return column(rows)
        except AntrulesError as error:
            prefix = f"Column {self.names[position]!r}: "
            raise AntrulesError(prefix + str(error).removeprefix(prefix)) from None
        return column if rows is ALL_ROWS else column.take(rows)

    def take(self, rows: Rows) -> "Table":
        """By positions, or by a rising slice, which needs no copy."""
        kept = range(self.n_rows)[rows] if isinstance(rows, slice) else rows

        def read(position: int) -> LazyCells:
            return lambda part: self.cells(position, _part_of(kept, part))

        return Table(self.names, len(kept), read, self.named)

    def select(self, names: Sequence[str]) -> "Table":
        positions = [self.positions[name] for name in names]
        return Table(names, self.n_rows, lambda j: self.cells(positions[j]), self.named)

    def position_of(self, column: Column) -> int | None:
        """Where a model's column is: by name, or by its recorded position in an array."""
        if not self.named and column.position is not None:
            return column.position if column.position < len(self.names) else None
        name = column.name
        if name not in self.positions and name == f"x{column.position}":
            name = name[1:]  # as pandas names the columns of an array
        if len(self.positions) < len(self.names) and (count := self.names.count(name)) > 1:
            raise _repeated(name, count)
        return self.positions.get(name)

    @cached_property
    def positions(self) -> dict[str, int]:
        """By name. Of columns that share one, the first."""
        return {name: position for position, name in reversed([*enumerate(self.names)])}

    def positions_of(self, columns: Sequence[Column]) -> list[int]:
        positions = [self.position_of(column) for column in columns]
        absent = [c.name for c, at in zip(columns, positions, strict=True) if at is None]
        if absent and self.named:
            raise absent_columns(absent, self.names)
        if absent:
            raise AntrulesError(
                f"An array of {len(self.names)} column(s) has no place for {absent[0]!r}, which "
                "the rules use. Pass a data frame with named columns."
            )
        return [position for position in positions if position is not None]

    def require_distinct_names(self) -> None:
        if len(set(self.names)) < len(self.names):
            raise _repeated(*Counter(self.names).most_common(1)[0])


def _part_of(rows: np.ndarray | range, part: Rows) -> Rows:
    if not isinstance(rows, range):
        return rows[part]
    if not isinstance(part, slice):
        return np.arange(rows.start, rows.stop, rows.step)[part]
    rows = rows[part]
    return slice(rows.start, rows.stop, rows.step)


def absent_columns(absent: Sequence[str], present: Sequence[str]) -> AntrulesError:
    return AntrulesError(
        f"The data has no column {', '.join(map(repr, absent))}, which the rules use."
        + did_you_mean(absent[0], present)
    )


def _repeated(name: str, count: int) -> AntrulesError:
    return AntrulesError(f"{count} columns are called {name!r}. Rename all but one.")


def _one_column(values: Any) -> Table:
    if hasattr(values, "to_frame"):
        return Table.of(values.to_frame())
    if hasattr(values, "is_null"):  # an Arrow array
        import pyarrow as pa

        return Table.of(pa.table([values], ["values"]))
    return Table.of(
        [[value] for value in values]
        if isinstance(values, Sequence)
        else np.asarray(values).reshape(len(values), 1)
    )


def _as_matrix(data: Any) -> np.ndarray:
    if hasattr(data, "toarray"):
        raise TypeError("Sparse input is not supported. Convert it with .toarray().")
    if isinstance(data, Mapping):
        raise AntrulesError("Expected a data frame or an array. For one row, use predict_one.")
    if hasattr(data, "collect") or hasattr(data, "columns"):  # as an array it would lose its names
        raise AntrulesError("Expected a table in memory. First collect or compute a lazy frame.")
    if isinstance(data, list | tuple):
        if data and isinstance(data[0], Mapping):
            raise AntrulesError("Make a data frame of these dicts, or pass each to predict_one.")
        matrix = np.array(data, dtype=object)  # each column keeps its own type
    elif type(data).__name__ == "MaskedArray":
        matrix = np.where(np.ma.getmaskarray(data), np.array(None), data.data)
    else:
        matrix = np.asarray(data)
    if matrix.ndim != 2:
        raise AntrulesError(
            f"Expected a table of rows and columns, but got {matrix.ndim} dimension(s). Reshape "
            "your data with reshape(-1, 1) for one column or reshape(1, -1) for one row."
        )
    return matrix


def _is_matrix(dtypes: list[Any]) -> bool:
    return all(isinstance(dtype, np.dtype) and dtype == dtypes[0] for dtype in dtypes)


def _from_pandas(series: Any) -> LazyCells:
    values = series.array
    if isinstance(series.dtype, np.dtype):
        return from_numpy(np.asarray(values))
    if hasattr(values, "categories"):
        return coded_cells(values.codes, values.categories.tolist(), values.ordered)
    if (unit := getattr(values, "freqstr", None)) in ("M", "D") and values.dtype.kind == "O":
        days = from_numpy(values.asi8.view(f"M8[{unit}]"))  # periods count from 1970, as NumPy does
        return replace(days, notation=Notation(Form.MONTH)) if unit == "M" else days
    zoned = getattr(values, "tz", None) is not None
    masked = values.dtype.kind in "biuf" and hasattr(values, "__arrow_array__")
    if not (zoned or masked or getattr(values.dtype, "storage", None) == "pyarrow"):
        return from_numpy(np.asarray(values))
    import pyarrow as pa

    from antrules.frames.arrow import arrow_column

    return arrow_column(pa.array(series if zoned else values, from_pandas=True))


def _from_field(table: Any, position: int) -> LazyCells:
    from antrules.frames.arrow import arrow_column

    notation = Notation.from_metadata(table.schema.field(position).metadata)
    return arrow_column(table.column(position), notation)


def _from_series(series: Any) -> LazyCells:
    from antrules.frames.arrow import arrow_column, from_arrow

    kind = type(series.dtype).__name__
    if kind == "Object":
        return from_numpy(series.to_numpy())
    if kind == "String":  # the one type that Arrow has to copy
        return lambda rows: from_arrow(series[rows].to_arrow())
    return arrow_column(series.to_arrow())
