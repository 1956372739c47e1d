"""A raw cell gets one answer, whether from a file, a frame, a single row or an export."""

import csv
import sqlite3
from contextlib import closing
from datetime import time, timedelta

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from antrules import AntrulesError, CN2Classifier, RuleList, read_table
from tests.model.dirty import SUBJECTS

pytestmark = pytest.mark.filterwarnings("ignore::antrules.errors.AntrulesWarning")
DUCKDB = duckdb.connect(config={"threads": 1})


def exported(rules):
    module = {}
    exec(rules.to_python(), module)
    return module["predict"]


def assert_read_alike(rules, cells, labels, folder):
    with (folder / "dirty.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("x", "other"), *((cell, "k") for cell in cells)])
    frame = pd.DataFrame({"x": cells})
    frame.to_parquet(folder / "dirty.parquet")
    options = {"model": rules, "header_row": 1, "encoding": "utf-8"}
    for X in (
        read_table(folder / "dirty.csv", **options),
        read_table(folder / "dirty.parquet", model=rules),
        frame,
        frame.astype("category"),
        pl.DataFrame({"x": cells}),
    ):
        assert rules.predict(X).tolist() == labels
    rows = [{"x": cell} for cell in cells]
    assert [*map(rules.predict_one, rows)] == labels
    assert [rules.explain(row).label for row in rows] == labels
    assert [*map(exported(rules), rows)] == labels


@pytest.mark.parametrize("subject", SUBJECTS, ids=range(len(SUBJECTS)))
def test_every_way_of_running_reads_a_cell_alike(tmp_path, subject):
    rules = subject.rules()
    assert RuleList.parse(str(rules)) == rules
    for cells, labels in subject.columns():
        assert_read_alike(rules, cells, labels, tmp_path)


@pytest.mark.parametrize("n_others", [3, 80])
@pytest.mark.parametrize(
    ("value", "rival"), [("Lyon", "lyon"), ("Lyon", "Lyon "), ("250", "250.0"), ("Lyon", "?")]
)
def test_values_that_a_frame_tells_apart_stay_apart(value, rival, n_others):
    X = pd.DataFrame({"x": [value] * 40 + [rival] + [str(n) for n in range(n_others)] * 9})
    y = ["a"] * 40 + ["b"] * (len(X) - 40)
    rules = RuleList.parse(str(CN2Classifier().fit(X, y).rules_))
    (regions,) = rules.matcher.regions.values()
    assert [regions.read(value), regions.read(rival)] == [value, rival]


@pytest.mark.parametrize(
    ("test", "values"),
    [
        ("> 13:30", [time(13, 30, 1), time(13, 30), None]),
        ("> 13:30", ["1:31 PM", "12:10 a.m.", None]),
        ("> 26:30:00", [timedelta(days=1, hours=3), timedelta(hours=-30), None]),
        ("> 26:30:00", ["1 days 03:00:00", "-2 days +18:00:00", None]),
        ("> 00:01:30.25", [np.timedelta64(90_251, "ms"), np.timedelta64(90_250, "ms"), None]),
        ("> 2014-02", [pd.Timestamp("2014-03-01"), pd.Timestamp("2014-02-28 23:00"), None]),
    ],
)
def test_times_durations_and_months_in_any_container(test, values):
    rules = RuleList.parse(f"IF x {test} THEN a\nIF x is missing THEN c\nELSE b")
    assert f"IF x {test} THEN" in str(rules)
    for X in (pd.DataFrame({"x": values}), pa.table({"x": values}), np.array([values], object).T):
        X = pd.DataFrame(X, columns=["x"], dtype=object) if isinstance(X, np.ndarray) else X
        assert rules.predict(X).tolist() == [*"abc"]
    for predict in (rules.predict_one, exported(rules)):
        assert [predict({"x": value}) for value in values] == [*"abc"]


@pytest.mark.parametrize(
    ("rule", "value"),
    [
        ("IF x > 13:30", 14),
        ("IF x > 5", timedelta(days=6)),
        ("column x: number, missing {unreadable}\nIF x > 5", "$1,200"),
    ],
)
def test_a_value_of_unknown_unit_or_notation_is_refused(rule, value):
    rules = RuleList.parse(f"{rule} THEN a ELSE b")
    with pytest.raises(AntrulesError, match="Column 'x'"):
        rules.predict(pd.DataFrame({"x": [value]}))
    with pytest.raises(AntrulesError, match="Column 'x'"):
        rules.predict_one({"x": value})


def test_times_still_match_the_categories_of_format_1():
    rules = RuleList.parse('antrules 1\nIF x = "13:05:00" THEN a\nELSE b\ncolumn x: category')
    times = pa.table({"x": [time(13, 5), time(9)]})
    assert rules.predict(times).tolist() == ["a", "b"]
    with pytest.raises(AntrulesError, match="give model="):
        RuleList.parse('IF x = "9:00" THEN a ELSE b').predict(times)


@pytest.mark.parametrize("subject", SUBJECTS, ids=range(len(SUBJECTS)))
def test_sql_reads_a_cell_alike(subject):
    rules, (cells, labels) = subject.rules(), subject.columns()[-1]
    for dialect, database in (("sqlite", sqlite3.connect(":memory:")), ("duckdb", DUCKDB.cursor())):
        with closing(database):
            database.execute("CREATE TEMPORARY TABLE t (n INTEGER, x TEXT)")
            rows = ", ".join(f"({n}, ?)" for n in range(len(cells)))
            database.execute(f"INSERT INTO t VALUES {rows}", cells)
            found = database.execute(f"SELECT {rules.to_sql(dialect)} FROM t ORDER BY n").fetchall()
        assert [label for (label,) in found] == labels, dialect
