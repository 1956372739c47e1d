"""The rows of data under the column names, without the rows that only lay the table out."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from antrules.tables.arrays import to_mask, to_numpy
from antrules.tables.formats.totals import ends_in_large_sum, find_totals
from antrules.tables.inference.texts import among, matches
from antrules.tables.options import MAX_CELL_BYTES, oversized_cell
from antrules.tables.source import Batch, Source

_PROSE = re.compile(r"\w\W? \w|\w:\s*$")
_SPACES = " \t\n\xa0\u3000"
_DASHES = "-–—=:_"
_MOST_REMARKS, _NEIGHBOURS = 1_000, 20


def data_rows(source: Source, batches: Iterable[Batch]) -> Iterator[Batch]:
    """Without empty rows and those that the user lists; or else those that cannot be cases."""
    guesses = source.options.skip_rows is None and len(source.names) > 1
    tidied = filter(len, (_tidied(source, batch) for batch in batches))
    held, is_first, has_subtotals = None, True, False
    for batch, following in pairwise(chain(tidied, [None])):
        assert batch is not None
        batch, held = Batch.joined([held, batch]) if held else batch, None
        if guesses and (n_lone := _count_lone(batch)):
            if following is None:
                batch = _skipped(source, batch, _closing_remarks(batch, n_lone), "remark")
            else:  # they may be the first of the remarks, so they wait for the rest
                start = max(0, len(batch) - n_lone - _NEIGHBOURS)
                batch, held = batch.part(0, start), batch.part(start)
        if guesses and len(batch):
            found = find_totals(batch, is_first, following is None, has_subtotals)
            is_first, has_subtotals = False, has_subtotals or bool(found.sum() > 2)
            if following is None and not found[-1] and ends_in_large_sum(batch):
                source.notes.append(
                    f"The last row is kept as a case, though a number in it is the sum of those "
                    f"above. If it holds totals, give --skip-rows {batch.lines[-1]}."
                )
            batch = _skipped(source, batch, found, "totals")
        if len(batch):
            yield batch


def is_prose(cell: str) -> bool:
    return bool(_PROSE.search(cell))


def blank_cells(cells: pa.Array) -> np.ndarray:
    return _made_of(cells, _SPACES)


def _tidied(source: Source, batch: Batch) -> Batch:
    _check_cell_sizes(source, batch)
    if source.options.skip_rows:
        batch = _skipped(source, batch, source.options.skips(batch.lines), "listed row")
    if len(source.names) == 1:  # a lone column's blank or dash is a missing value
        return batch
    if not _made_of(batch.columns[0], _SPACES + _DASHES + source.names[0]).any():
        return batch  # the first column clears most batches of blanks, dashes and names
    batch = batch.without(_rows_made_of(batch, _SPACES))
    if source.options.skip_rows is not None:
        return batch
    dashes = _rows_made_of(batch, _SPACES + _DASHES)
    if dashes.any() and not _has_sign_columns(batch.without(dashes)):
        batch = _skipped(source, batch, dashes, "row of dashes")
    return _skipped(source, batch, _repeat_header(source, batch), "column names repeated")


def _skipped(source: Source, batch: Batch, unwanted: np.ndarray, what: str) -> Batch:
    source.skip(batch.lines[unwanted].tolist(), what)
    return batch.without(unwanted)


def _check_cell_sizes(source: Source, batch: Batch) -> None:
    for position, cells in batch.columns.items():
        if cells.type == pa.string() and cells.get_total_buffer_size() > MAX_CELL_BYTES:
            sizes = to_numpy(pc.binary_length(cells))
            if sizes.max() > MAX_CELL_BYTES:
                raise oversized_cell(source.where(batch.lines[sizes.argmax()], position))


def _made_of(cells: pa.Array, characters: str) -> np.ndarray:
    """Which cells have no other characters than these."""
    blank = to_mask(cells.is_null())
    if cells.type != pa.string():
        return blank
    return blank | (to_numpy(pc.binary_length(pc.utf8_ltrim(cells, characters))) == 0)


def _rows_made_of(batch: Batch, characters: str) -> np.ndarray:
    found = np.ones(len(batch), bool)
    for cells in batch.columns.values():
        if not found.any():
            break
        found[found] = _made_of(cells if found.all() else cells.filter(pa.array(found)), characters)
    return found


def _has_sign_columns(batch: Batch) -> bool:
    """Whether - is an answer in every column, as among test results, so that a row can be all -."""
    return all(
        cells.type == pa.string()
        and matches(cells, r"^\s*[-–+]\s*$").any()
        and not matches(cells, r"^\s*-?[1-9]").any()
        for cells in batch.columns.values()
    )


def _repeat_header(source: Source, batch: Batch) -> np.ndarray:
    repeats = np.ones(len(batch), bool)
    for position, cells in batch.columns.items():
        name = source.names[position]
        if name.startswith("Unnamed: ") and position + 1 < len(batch.columns):
            repeats &= blank_cells(cells)
        elif repeats.any():
            repeats &= cells.type == pa.string() and among(pc.utf8_trim_whitespace(cells), [name])
    return repeats


def _count_lone(batch: Batch) -> int:
    """How many rows at the end have nothing after their first cell."""
    others = [*batch.columns.values()][1:]
    if any(str(cells[-1].as_py() or "").strip() for cells in others):
        return 0
    end = Batch(dict(enumerate(others)), batch.lines).part(len(batch) - _MOST_REMARKS)
    return int(np.append(_rows_made_of(end, _SPACES)[::-1], False).argmin())


def _closing_remarks(batch: Batch, n_lone: int) -> np.ndarray:
    """They start after an empty row, with prose that is unlike the cases' first cells."""
    start = max(1, len(batch) - n_lone)
    cells = [str(x) for x in batch.columns[0][max(0, start - _NEIGHBOURS) : start].to_pylist()]
    most_spaces = max(cell.strip().count(" ") for cell in cells)
    for row, cell in enumerate(map(str, batch.columns[0][start:].to_pylist()), start):
        is_unlike = cell.strip().count(" ") > most_spaces or ":" in {*cell} - {*"".join(cells)}
        if batch.lines[row] > batch.lines[row - 1] + 1 and is_prose(cell) and is_unlike:
            return np.arange(len(batch)) >= row
    return np.zeros(len(batch), bool)
