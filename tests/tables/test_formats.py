import gzip
import io
import zipfile
from datetime import date, datetime

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from antrules import AntrulesError, read_table
from antrules.errors import AntrulesWarning
from antrules.tables import csv_text
from antrules.tables.formats.workbook import _extent

ARFF = r"""% A comment, with a ' quote
@RELATION 'a test'
@attribute class { 'no, never', "it's", NA }
@attribute 'the size' integer [1,10]
@ATTRIBUTE code {1,2}
@attribute note string
@attribute day date "dd/MM/yyyy"
@data
'no, never', 1.5, 2, 'a\'b %', 02/01/2024 % why not
NA	?	1	'?'	?

{0 "it's", 3 x, 4 31/01/2024}
"""


def test_arff_as_weka_reads_it(read):
    assert read(ARFF) == {
        "class": ["no, never", "NA", "it's"],
        "the size": [1.5, None, 0],
        "code": ["2", "1", "1"],
        "note": ["a'b %", "?", "x"],
        "day": [date(2024, 1, 2), None, date(2024, 1, 31)],
    }


def test_arff_row_weights_become_a_column(read):
    content = "@relation r\n@attribute a real\n@data\n1, {2.5}\n{0 3}, {4}\n{0 5}\n{}\n"
    assert read(content) == {"a": [1, 3, 5, 0], "instance weight": [2.5, 4, 1, 1]}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1.5, 2,", "1.5, 3,", "line 9, column 'code': '3' is not among"),
        ("1.5, 2,", "big, 2,", "line 9, column 'the size': 'big' is not a number"),
        ("1.5, 2,", "1.5,", "line 9: there are 4 values for 5 attributes"),
        ("3 x", "9 x", "line 12: a sparse row"),
        ("31/01", "31/31", "line 12, column 'day'"),
        ("note string", "note relational", "line 6: the type of 'note'"),
        ("'the size'", "'the size", "line 4: a quotation mark"),
        ("@data", "", "line 9: expected @attribute"),
    ],
)
def test_arff_mistakes_are_located(read, old, new, message):
    with pytest.raises(AntrulesError, match=message):
        read(ARFF.replace(old, new))


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_sheet_keeps_its_types_and_has_its_text_typed(tmp_path):
    rows = [
        ["Report"],
        [],
        [None, "exact", "gaps", "local", "code", "day", "time", "paid"],
        [None, 1.234, 1.234, "2,5", "007", date(2024, 1, 2), datetime(2024, 1, 2, 3, 4), True],
        [],
        [None, 2, "n/a", "1.000", 12, "2024-01-31", None, False],
    ]
    path = workbook(tmp_path / "book.xlsx", Notes=[["Read me"], ["first"]], Data=rows)
    with pytest.warns(AntrulesWarning, match=r"Read sheet 'Data'|Skipped"):
        table = read_table(path)
    assert table.to_pydict() == {
        "exact": [1.234, 2],
        "gaps": [1.234, None],
        "local": [2.5, 1000],
        "code": ["007", "12"],
        "day": [date(2024, 1, 2), date(2024, 1, 31)],
        "time": [datetime(2024, 1, 2, 3, 4), None],
        "paid": [True, False],
    }


def test_choosing_a_sheet(tmp_path):
    path = workbook(tmp_path / "book.xlsx", Old=[["a", "b"], [1, 2]], New=[["a", "b"], [3, -9]])
    assert read_table(path, sheet="new", missing=["-9"]).to_pydict() == {"a": [3], "b": [None]}
    assert read_table(path, sheet=1)["a"].to_pylist() == [1]
    with pytest.raises(AntrulesError, match=r"no sheet 'Nev'. Did you mean 'New'"):
        read_table(path, sheet="Nev")


def test_a_sheets_errors_name_the_row(tmp_path):
    path = workbook(tmp_path / "book.xlsx", Data=[[], ["a"], [1], [2], [3], ["four"]])
    with pytest.raises(AntrulesError, match="sheet 'Data', row 6, column 'a': 'four'"):
        read_table(path)


def test_parquet_is_taken_as_it_is(tmp_path):
    columns = {"code": ["12", "NA", "?"], "word": ["Yes", "yes", None], "x": [1.0, 2.0, None]}
    pq.write_table(pa.table(columns | {"__index_level_0__": [5, 6, 7]}), tmp_path / "t", 2)
    assert read_table(tmp_path / "t").to_pydict() == columns
    table = read_table(tmp_path / "t", numeric=["code"], categorical=["x"], missing=["yes"])
    assert table.to_pydict() == {
        "code": [12, None, None],
        "word": ["Yes", None, None],
        "x": ["1", "2", None],
    }


def test_limits_on_text(read):
    with pytest.raises(AntrulesError, match=r"50,001 columns. The limit is 50,000"):
        read(",".join(["a"] * 50_001) + "\n")
    for n_rows in (1, 500):
        with pytest.raises(AntrulesError, match=f"line {n_rows + 2}.*more than 1,000,000 bytes"):
            read("a,b\n" + "x,1\n" * n_rows + "x" * 1_000_001 + ",2\n")
    with pytest.raises(AntrulesError, match="line 2: the line has more than 16,000,000 bytes"):
        read(gzip.compress(b"a,b\n" + b"x" * 17_000_000, 1))


def test_limit_on_distinct_values(column, monkeypatch):
    monkeypatch.setattr("antrules.tables.inference.texts.MAX_DISTINCT_VALUES", 2)
    with pytest.raises(AntrulesError, match=r"limit of 2 different texts.*--ignore"):
        column("a", "b", "c")


def test_limit_on_unpacked_size(read, tmp_path, monkeypatch):
    monkeypatch.setattr("antrules.tables.options.ALWAYS_UNPACKED_BYTES", 10_000)
    with zipfile.ZipFile(tmp_path / "book", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", b" " * 10**6)
    pq.write_table(pa.table({"a": pa.nulls(10**6, pa.int8())}), tmp_path / "parquet")
    packed = [(tmp_path / name).read_bytes() for name in ("book", "parquet")]
    for content in (*packed, gzip.compress(b"a,b\n" + b"1,2\n" * 10**6)):
        with pytest.raises(AntrulesError, match="unpacks to more than 300 times"):
            read(content)


@pytest.mark.parametrize(
    ("stray", "cells"),
    [
        ("DS9", 123 * 9),
        ("DT9", 124 * 9),
        ("EA9", 131 * 9),
        ("AAA9", 703 * 9),
        ("B999999", 123 * 999_999),
    ],
)
def test_a_stray_cell_is_seen_deep_in_a_wide_sheet(stray, cells):
    filler = b'<c r="DS9"><v>1</v></c>\n' + b" " * 2**20
    xml = filler + b" " * 999 + f'<c r="{stray}"><v>1</v></c>'.encode() + b" " * 2**16
    assert _extent(io.BytesIO(xml)) == cells


def test_a_cell_in_the_far_corner_is_refused_before_memory_is_taken(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(tmp_path / "book.xlsx")
    with pytest.raises(AntrulesError, match="spans more than 50,000,000 cells"):
        read_table(tmp_path / "book.xlsx")


def test_written_text_cannot_run_as_a_formula():
    cells = ["=1+1", "@SUM(A1)", "-2+3", " +cmd|x", "\t=1", "x;=1", "-1", "+", "-", -0.5, None]
    assert csv_text(["=name", "n"], [[cell, 0] for cell in cells]).split(",0\n")[:-1] == [
        *("'=name,n\n'=1+1", "'@SUM(A1)", "'-2+3", "' +cmd|x", '"\'\t=1"', '"x;=1"'),
        *("-1", "+", "-", "-0.5", ""),
    ]
