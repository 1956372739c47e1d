"""The same table, saved in each format, gives the same rules and the same predictions."""

import csv
import gzip
import io
import json
import tarfile
import zipfile
from datetime import date, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

from antrules import AntrulesError, read_table
from antrules.cli import main
from antrules.partitioned.folder import Folder
from antrules.tables.reader import load

pytestmark = pytest.mark.filterwarnings("ignore::antrules.errors.AntrulesWarning")

SIZES = np.arange(60) * 7 % 40 - 5
SITES = np.repeat(["north", "south", "west"], 20)
TABLE = pd.DataFrame({"size": SIZES, "site": SITES})
TABLE["outcome"] = np.where((SIZES > 10) & (SITES == "south"), "late", "paid")
CSV = TABLE.to_csv(index=False)
HEADER, BODY = CSV.split("\n", 1)
CODED = TABLE.assign(site=np.repeat([1, 2, 3], 20))
LABELS = {"site": {1: "north", 2: "south", 3: "west"}}
KEEL = (
    "@relation t\n@attribute size integer[-5, 34]\n@attribute outcome {late, paid}\n"
    "@attribute site {north, south, west}\n@inputs size, site\n@outputs outcome\n@data\n"
) + TABLE[["size", "outcome", "site"]].to_csv(index=False, header=False).replace(",", ", ")


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def workbook(rows, merged=()):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(content)
    return content.getvalue()


def written(write, table=TABLE, **options):
    write(table, "written", **options)
    return Path("written").read_bytes()


ROWS = [[*TABLE], *TABLE.to_numpy().tolist()]
SAVED_AS = {
    "orange": lambda: f"{HEADER}\nc,d,d\n,,class\n{BODY}".replace(",", "\t"),
    "survey": lambda: f"{HEADER}\nOpen-Ended Response,Response,Response\n{BODY}",
    "totals": lambda: f"{CSV}-,-,-\n{SIZES.sum()},Total,\n",
    "single quotes": lambda: TABLE.to_csv(index=False, quotechar="'", quoting=csv.QUOTE_ALL),
    "spaces": lambda: CSV.replace(",", " "),
    "aligned": lambda: TABLE.to_string(index=False),
    "write.table": lambda: TABLE.rename(str).to_csv(
        sep=" ", index_label=False, quoting=csv.QUOTE_NONNUMERIC
    ),
    "keel": lambda: KEEL,
    "json records": lambda: TABLE.to_json(orient="records", indent=1),
    "json lines": lambda: gzip.compress(TABLE.to_json(orient="records", lines=True).encode()),
    "json columns": lambda: TABLE.to_json(),
    "json split": lambda: TABLE.to_json(orient="split"),
    "json wrapped": lambda: json.dumps({"n": 60, "rows": TABLE.to_dict("records")}),
    "zip": lambda: zipped({"t/a.csv": CSV, "README.md": "?", "__MACOSX/t/._a.csv": "\0"}),
    "zipped workbook": lambda: zipped({"a.xlsx": workbook(ROWS)}),
    "merged cells": lambda: workbook(ROWS, ["B2:B21", "B22:B41", "B42:B61"]),
    "spss": lambda: written(pyreadstat.write_sav, CODED, variable_value_labels=LABELS),
    "spss compressed": lambda: written(pyreadstat.write_sav, compress=True),
    "stata": lambda: written(pyreadstat.write_dta, CODED, variable_value_labels=LABELS),
    "stata 12": lambda: written(pyreadstat.write_dta, version=12),
    "sas": lambda: written(pyreadstat.write_xport),
}


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def command(line):
        status = main(line.split())
        out, err = capsys.readouterr()
        assert status == 0, err
        return out

    return command


def save(content):
    Path("table").write_bytes(content.encode() if isinstance(content, str) else content)
    return "table"


def read(content, **options):
    return read_table(save(content), **options).to_pydict()


def predictions(text):
    return [row["prediction"] for row in csv.DictReader(io.StringIO(text))]


@pytest.mark.parametrize("form", SAVED_AS)
def test_each_format_gives_the_rules_and_predictions_of_the_csv_file(run, form):
    expected = run(f"fit {save(CSV)} -t outcome -a cn2 --no-validation -o clean.rules")
    assert (
        run(f"fit {save(SAVED_AS[form]())} -t outcome -a cn2 --no-validation -o own.rules")
        == expected
    )
    assert predictions(run("predict own.rules table")) == TABLE.outcome.tolist()


@pytest.mark.parametrize(
    ("content", "target"),
    [(KEEL, ""), (KEEL.replace("outcome", "Class").replace("@outputs", "%"), ""), (BODY, "-t 3")],
    ids=["declared", "called class", "no header"],
)
def test_a_target_without_a_name(run, content, target):
    run(f"fit {save(content)} {target} -a cn2 --no-validation -o own.rules")
    assert predictions(run("predict own.rules table")) == TABLE.outcome.tolist()


def test_json_records_may_differ_and_nest(run, monkeypatch):
    monkeypatch.setattr("antrules.tables.formats.records._RECORDS_AT_ONCE", 1)
    lines = [
        '{"n": 1, "x": 1.125, "code": 12, "at": {"town": "Bern"}, "ok": true}',
        '{"n": 2.5, "x": null, "code": "007", "at": {"town": "Chur"}, "tags": ["a", 1]}',
    ]
    assert read("\n\n".join(lines)) == {
        "n": [1, 2.5],
        "x": [1.125, None],
        "code": ["12", "007"],
        "at.town": ["Bern", "Chur"],
        "ok": [True, None],
        "tags": [None, '["a", 1]'],
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: '{"a": 1}\n{"a": 2\n{"a": 3}\n', "line 3: this is not JSON"),
        (lambda: '{"a": 1}\n5\n', "record 2: a record must be an object"),
        (lambda: '{"a": [{"x": 1}], "b": [{"x": 1}]}', "several lists of records: 'a', 'b'"),
        (lambda: '{"a": ' * 10**5, "cannot be read as JSON"),
        (lambda: '// rows\n{"a": 1}\n', "line 1: this is not JSON"),
        (lambda: gzip.compress(tarfile.TarInfo("a.csv").tobuf()), "is a tar archive"),
        (lambda: "[]", "has no records"),
        (lambda: zipped({"a.csv": CSV, "b.csv": CSV}), "holds 'a.csv', 'b.csv'. .*--sheet"),
        (lambda: zipped({"a.zip": zipped({"a.csv": CSV})}), "an archive within an archive"),
        (lambda: zipped({"a.csv": CSV}).replace(b"a.csv", b"b.csv", 1), "damaged"),
        (lambda: workbook([[line] for line in CSV.split()]), "each whole row in one cell"),
        (lambda: written(pyreadstat.write_sav)[:-200], "not a readable SPSS file"),
        (lambda: written(pyreadstat.write_dta)[:900], "not a readable Stata file"),
    ],
)
def test_the_cause_of_a_refusal_is_named(run, content, message):
    with pytest.raises(AntrulesError, match=message):
        read(content())


def test_a_file_in_an_archive_is_chosen_as_a_sheet_is(run):
    assert read(zipped({"train.csv": "a\n1\n", "test.csv": "a\n2\n"}), sheet="test") == {"a": [2]}


def test_value_labels_and_declared_missing_values(run):
    content = written(
        pyreadstat.write_sav,
        pd.DataFrame({"grade": [3, 1, 9, 2], "mood": [1, 4, 5, 99], "note": ["a", "", "b", "c"]}),
        variable_value_labels={
            "grade": {1: "low", 2: "mid", 3: "high", 9: "refused"},
            "mood": {1: "worst", 10: "best"},
        },
        missing_ranges={"grade": [9], "mood": [{"lo": 90, "hi": 99}]},
        variable_measure={"grade": "ordinal"},
    )
    table = read_table(save(content))
    assert table.to_pydict() == {
        "grade": ["high", "low", None, "mid"],
        "mood": [1, 4, 5, None],
        "note": ["a", None, "b", "c"],
    }
    assert table["grade"].type.ordered
    assert table["grade"].chunk(0).dictionary.to_pylist() == ["low", "mid", "high"]


def test_sas_labels_come_from_the_catalog_beside_the_file(run, monkeypatch):
    catalog = SimpleNamespace(value_labels={"SITE.": LABELS["site"]})  # pyreadstat cannot write one
    monkeypatch.setattr(pyreadstat, "read_sas7bcat", lambda *_, **__: ({}, catalog))
    content = written(pyreadstat.write_xport, CODED, variable_format={"site": "SITE8."})
    assert read(content)["site"] == CODED.site.tolist()
    Path("formats.sas7bcat").touch()
    assert read(content)["site"] == TABLE.site.tolist()


def test_the_model_chooses_between_codes_and_labels(run):
    Path("own.rules").write_text('IF site = "south" AND mood > 5 THEN late\nELSE paid\n')
    labels = LABELS | {"mood": {1: "worst", 10: "best"}}
    new = pd.DataFrame({"site": [2, 2, 4], "mood": [10, 1, 10]})
    save(written(pyreadstat.write_sav, new, variable_value_labels=labels))
    assert predictions(run("predict own.rules table")) == ["late", "paid", "paid"]


@pytest.mark.parametrize(
    ("write", "formats"),
    [
        (pyreadstat.write_sav, {"day": "EDATE10"}),
        (pyreadstat.write_dta, {"day": "%tdDD/NN/CCYY"}),
        (pyreadstat.write_xport, {"day": "WORDDATE18."}),
    ],
)
def test_dates_of_statistics_packages(run, write, formats):
    columns = {"day": [date(1945, 1, 15), None], "at": [datetime(2024, 1, 2, 3, 4, 5), None]}
    assert read(written(write, pd.DataFrame(columns), variable_format=formats)) == columns


def test_durations_are_not_cut_to_a_day(run):
    spss = written(
        pyreadstat.write_sav, pd.DataFrame({"t": [95400.0]}), variable_format={"t": "TIME8"}
    )
    assert read(spss) == {"t": [timedelta(hours=26, minutes=30)]}


def test_two_digit_years_in_arff_are_wekas(run):
    years = [date.today().year + offset for offset in (-79, 0, 19)]
    header = '@relation r\n@attribute day date "dd/MM/yy"\n@data\n'
    days = read(header + "".join(f"01/02/{year % 100:02}\n" for year in years))["day"]
    assert days == [date(year, 2, 1) for year in years]


def test_far_dates_in_sparks_timestamps(run):
    ends = [datetime(9999, 12, 31), datetime(2020, 1, 1), datetime(1500, 1, 1)]
    pq.write_table(pa.table({"end": ends}), "table", use_deprecated_int96_timestamps=True)
    Path("own.rules").write_text("IF end > 2030-01-01 THEN open\nELSE closed\n")
    assert predictions(run("predict own.rules table")) == ["open", "closed", "closed"]
    assert read_table("table")["end"].to_pylist() == ends


@pytest.mark.parametrize(
    ("keys", "values"),
    [
        (["2024-01-28", "__HIVE_DEFAULT_PARTITION__"], [date(2024, 1, 28), None]),
        (["2024-01-28 10%3A30%3A00"], [datetime(2024, 1, 28, 10, 30)]),
        (["0.5", "2"], [0.5, 2]),
        (["01", "2024-13-45"], ["01", "2024-13-45"]),
        (["2024-13-45"], ["2024-13-45"]),
    ],
)
def test_folder_names_have_types(run, keys, values):
    for key in keys:
        Path(f"t/key={key}").mkdir(parents=True)
        pq.write_table(pa.table({"x": [1]}), f"t/key={key}/a.parquet")
    assert load(Folder(Path("t")).source, [1]).columns[1].to_pylist() == values


def test_rules_on_folders_of_days_compare_dates(run):
    for day in range(1, 21):
        Path(f"t/day=2024-01-{day:02}").mkdir(parents=True)
        labels = ["late" if day > 8 else "paid"] * 5
        pq.write_table(pa.table({"outcome": labels}), f"t/day=2024-01-{day:02}/a.parquet")
    assert "column day: date" in run("fit t -t outcome -a scorecard")
