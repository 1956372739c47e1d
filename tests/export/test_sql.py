"""The SQL really runs, on each database of `databases.py` that is at hand."""

import math
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from functools import cache

import numpy as np
import pyarrow as pa
import pytest

import antrules
from antrules import RuleList, Scorecard
from antrules.errors import AntrulesWarning
from tests.export import samples
from tests.export.models import DIRTY, REASONS, drawn, expected


def agrees(database, model, table, reasons=REASONS, wanted=None, **options):
    """`wanted` is what `predict` gives for the table, if that is known already."""
    held = database.load(table)
    if wanted is None or held is not table:
        table, wanted = held, expected(model, held, reasons)
    sql = model.to_sql(database.dialect, table="t", details=True, reasons=reasons, **options)
    added = dict([*database.query(sql).items()][table.num_columns + 1 :])
    assert len(added) == len(wanted)
    for found, (name, values) in zip(added.values(), wanted.items(), strict=True):
        wrong = [row for row, (a, b) in enumerate(zip(found, values, strict=True)) if a != b]
        assert not wrong, f"{name} differs on {table.take(wrong[:3]).to_pylist()} for\n{model}"


@cache
def predicted(source, count, reasons):
    """All databases share them."""
    return [(*example, expected(*example, reasons)) for example in drawn(source, count)]


def always_agrees(database, source, count, reasons=REASONS, **options):
    allowed = [
        (model, table, wanted)
        for model, table, wanted in predicted(source, count, reasons)
        if all(map(database.allows_name, [*table.column_names, f"probability_{model.positive}"]))
    ]
    assert len(allowed) > count / 3  # MySQL refuses about half of the awkward names
    for model, table, wanted in allowed[: round(count * database.share_of_examples)]:
        agrees(database, model, table, reasons, wanted, **options)


def labels(database, text, values, **options):
    """The labels that the SQL gives to the values of a column `x`. They are `predict`'s too."""
    rules, table = RuleList.parse(text), database.load(pa.table({"x": values}))
    if table["x"].null_count > pa.array(values).null_count:
        pytest.skip("the database cannot hold these values")
    found = database.select(rules.to_sql(database.dialect, **options))
    assert found == [rules.labels[index] for index in rules.apply(table, warn=False)]
    return "".join(found)


def test_lists_agree_with_predict(database):
    always_agrees(database, "lists", 100, reasons=0)


def test_numbers_on_and_beside_thresholds(database):
    always_agrees(database, "numbers", 100, reasons=0)


def test_every_form_agrees_with_predict(database):
    always_agrees(database, "any form", 60)


def test_every_form_agrees_on_dirty_text(database):
    always_agrees(database, "dirty", 20, reasons=1)


def test_the_short_form_agrees_on_clean_tables(database):
    always_agrees(database, "clean", 60, reasons=0, clean=True)
    text = 'IF x = "é" THEN a IF x != "b" THEN b ELSE c\ncolumn x: category, missing {"?"}'
    assert labels(database, text, ["é", "e", "b", "?", None], clean=True) == "abccc"


@pytest.mark.parametrize(("line", "conditions", "cells"), DIRTY, ids=range(len(DIRTY)))
def test_each_condition_on_each_dirty_cell(database, line, conditions, cells):
    tests = [*conditions, "is missing"]  # the total has one bit for each
    terms = [f"IF x {test} ADD {2**place}" for place, test in enumerate(tests)]
    card = Scorecard.parse("\n".join(["START 0", *terms, f"column x: {line}"]))
    agrees(database, card, pa.table({"x": cells}), reasons=0)


@pytest.mark.parametrize(
    ("line", "test", "cells"),
    [
        ("number", "> 5", ["$1,200", "1.234,5", "N/A", "6"]),
        ("number, missing {unreadable}", "> 5", ["$1,200", "1.234,5", "about 7", "6"]),
        ("date", "> 2020-01-01", ["31/01/2024", "Jan 5", "N/A", "2024-01-31"]),
        ("boolean", "= true", ["oui", "2", "N/A", "yes"]),
        ("time", "> 9:00", ["1330", "1.30 pm", "N/A", "13:30"]),
    ],
)
def test_a_row_that_predict_refuses_gets_no_answer(database, line, test, cells):
    database.load(pa.table({"x": cells}))
    rules = RuleList.parse(f"IF x {test} THEN a ELSE b\ncolumn x: {line}")
    card = Scorecard.parse(f"START 1 IF x {test} ADD 2\ncolumn x: {line}")
    assert database.select(rules.to_sql(database.dialect)) == [None, None, "b", "a"]
    assert database.select(card.to_sql(database.dialect)) == [None, None, 1, 3]
    for cell in cells[:2]:
        with pytest.raises(antrules.AntrulesError):
            rules.predict_one({"x": cell})


def test_dates_before_1970_and_after_2149(database):
    days = [date(1931, 5, 1), date(1950, 1, 2), date(1999, 1, 1), date(2200, 1, 1)]
    text = "IF x <= 1950-01-01 THEN a IF x < 2150-01-01 THEN b IF x < 9999-12-31 THEN c ELSE d"
    assert labels(database, text, days) == "abbc"


@pytest.mark.parametrize("zone", [None, UTC])
def test_fractions_of_a_second(database, zone):
    moments = [datetime(2020, 1, 1, 0, 0, 0, n, zone) for n in (0, 600_000, 600_001, 600_002)]
    text = f"IF x > 2020-01-01T00:00:00.600001{'Z' if zone else ''} THEN a ELSE b"
    assert labels(database, text, moments) == "bbba"


def test_no_collation_makes_different_words_equal(database):
    text = 'IF x in {"resume", "Aa", "b"} THEN a ELSE b\n'
    text += 'column x: category, values {"resume", "Aa", "aa", "b", "b "}'
    assert labels(database, text, ["resume", "résumé", "Aa", "aa", "b", "b "]) == "ababab"


@pytest.mark.parametrize("clean", [False, True])
def test_nan_is_missing_in_a_column_of_unstated_kind(database, clean):
    text = "IF x is missing THEN a ELSE b"
    assert labels(database, text, [math.nan, None, 1.0], clean=clean) == "aab"


@pytest.mark.parametrize("clean", [False, True])
@pytest.mark.parametrize("stored", [int, float, Decimal])
def test_codes_in_a_numeric_column(database, stored, clean):
    text = 'IF x = "1" THEN a IF x in {"007", "other"} THEN b IF x != "3" THEN c ELSE d'
    values = [*map(stored, (1, 7, 0, 3)), None]
    assert labels(database, text, values, clean=clean) == "abcdd"


def test_yes_and_no_in_a_boolean_column(database):
    assert labels(database, 'IF x = "yes" THEN a ELSE b', [True, False, None]) == "abb"


def test_a_column_called_true_is_not_taken_for_the_label(database):
    database.load(pa.table({"true": [7, 0]}))
    rules = RuleList.parse('IF "true" > 1 THEN true ELSE false')
    assert database.select(rules.to_sql(database.dialect)) == [True, False]


@pytest.mark.parametrize("value", ["Ƀa", "Ⴀ", "Ӏ", "Ⰰ", "𐐀"])
def test_a_capital_that_the_database_cannot_lower(database, value):
    assert labels(database, f'IF x = "{value}" THEN a ELSE b', [value, "other"]) == "ab"


def test_a_huge_threshold_on_whole_numbers(database):
    assert labels(database, "IF x > 1e20 THEN a IF x > -1e20 THEN b ELSE c", [5, None]) == "bc"


def test_decimals_on_a_threshold(database):
    values = [*map(Decimal, ("0.29", "0.30", "0.31"))]
    assert labels(database, "IF x < 0.3 THEN a IF x > 0.3 THEN c ELSE b", values) == "abc"


def test_times_of_day(database):
    values = [time(9, 5), time(13, 30), time(13, 30, 0, 1)]
    text = "IF x < 13:30 THEN a IF x = 13:30 THEN b ELSE c\ncolumn x: time"
    assert labels(database, text, values) == "abc"


def test_durations(database):
    values = [timedelta(hours=hours) for hours in (2, 24, 26.5, 100)]
    text = "IF x < 24:00:00 THEN a IF x <= 26:30:00 THEN b ELSE c\ncolumn x: duration"
    assert labels(database, text, values) == "abbc"


def test_variables_in_text_are_not_substituted(database):
    text = 'IF x = "${x}" THEN "${env:HOME}" IF x = "a\\\\\\nb" THEN "$(y) &z" ELSE "{c}"'
    assert labels(database, text, ["${x}", "a\\\nb", ""]) == "${env:HOME}$(y) &z{c}"


@cache
def thousand_rules():
    rules = RuleList.parse(
        "\n".join([*(f"IF x < {n} THEN c{n % 7}" for n in range(1000)), "ELSE z"])
    )
    card = Scorecard.parse("\n".join(["START 0", *(f"IF x < {n} ADD 1" for n in range(1010))]))
    return rules, card


def test_a_thousand_rules(database):
    """More than any parser's limit on depth."""
    table = database.load(pa.table({"x": [-1, 500, 998, 2000, None]}))
    for model in thousand_rules():
        found = database.query(model.to_sql(database.dialect, table="t"))["prediction"]
        assert found == model.predict(table).tolist()
        expression = model.to_sql(database.dialect, clean=True)
        assert database.select(expression) == found


@cache
def ten_classes():
    random = np.random.default_rng(0)
    cities = ["Lyon", "Le Mans", "Saint-Étienne", "Paris"]
    columns = {f"measurement_{n}": random.normal(size=40).round(2) for n in range(16)}
    table = pa.table({**columns, "city": random.choice([*cities, "lyon ", "Metz", "?"], 40)})
    tests = [f"{name} >= {cut}" for name in columns for cut in (-0.5, 0.5)]
    tests += [f'city = "{city}"' for city in cities]
    lines = [
        f"target y: {', '.join('abcdefghij')}",
        "points for each class: 5 more double its odds",
        f"START {', '.join(f'0 FOR {label}' for label in 'abcdefghij')}",
        *(f"IF {t} ADD {random.integers(1, 9)} TO {c}" for c in "abcdefghij" for t in tests),
    ]
    return Scorecard.parse("\n".join(lines)), table


def test_ten_classes_with_details_and_reasons_fit_every_database(database):
    card, table = ten_classes()

    def size(**options):
        return len(card.to_sql(database.dialect, table="t", **options).encode())

    assert size(details=True) < 1.1 * size()
    assert size(details=True, reasons=3) < 256 * 1024
    agrees(database, card, table, reasons=3)


@pytest.mark.filterwarnings("error")
def test_sql_that_is_too_long_for_its_database_comes_with_a_remedy():
    card, _ = ten_classes()
    with pytest.warns(AntrulesWarning, match="at most 256 KB. Name a table"):
        assert len(card.to_sql("athena", output="reason_1")) > 256 * 1024
    card.to_sql("athena", output="reason_1", table="t")
    card.to_sql("postgres", output="reason_1")


@pytest.mark.parametrize("unit", [10**9, 4 * 10**18])
def test_totals_of_billions_do_not_overflow(database, unit):
    lines = [f"START {2 * unit}", f"IF x > 1 ADD {unit}", f"IF x > 2 ADD {2 * unit}"]
    database.load(pa.table({"x": [1, 2, 3]}))
    found = database.select(Scorecard.parse("\n".join(lines)).to_sql(database.dialect))
    assert found == [2 * unit, 3 * unit, 5 * unit]


def test_the_tiniest_number_does_not_underflow(database):
    card = Scorecard.parse("START 1 ADD 0.1 PER x FROM 0 TO 6")
    agrees(database, card, pa.table({"x": [5e-324, 1e-150, 3.0]}), reasons=0)


@pytest.mark.parametrize("name", ["table", "curves", "hazards", "hazard ratios"])
def test_samples(database, name):
    agrees(database, samples.models()[name], samples.table())


def test_numbers_with_units_and_words(database):
    card = Scorecard.parse("START 0 IF x > 5 ADD 1 IF x = -999 ADD 2 IF x is missing ADD 4")
    marks = {"suffixes": ("cc", "m²", "sq. ft."), "words": (("NEW", -999), ("6+", 6))}
    card = replace(card, columns=(replace(card.columns[0], **marks),))
    cells = ["5 cc", "6cc", "7.5 m² ", "8 sq. ft.", "NEW", " 6+", "4", "N/A", None]
    agrees(database, card, pa.table({"x": cells}), reasons=0)


def test_steps_leave_the_tables_own_columns_alone(database):
    rules = RuleList.parse("IF id > 1 AND x__value < 9 AND x > 0 THEN a IF x < 0 THEN b ELSE c")
    table = pa.table({"id": [2, 0], "x__value": [1, 1], "x": [1, -1], "type": ["p", "q"]})
    agrees(database, rules.with_counts(np.eye(3)), table)


def test_a_query_adds_columns_to_a_table(database):
    rules = RuleList.parse("IF x > 1 THEN big ELSE small")
    rules = rules.refit(pa.table({"x": [0, 2]}), ["small", "big"]).with_positive("small")
    database.load(pa.table({"x": [5]}))
    found = database.query(rules.to_sql(database.dialect, table="t", details=True, reasons=1))
    assert [(name, value) for name, (value,) in found.items()] == [
        ("x", 5),
        ("place", 0),
        ("prediction", "big"),
        ("probability", pytest.approx(2 / 3)),
        ("rule", 1),
        ("probability_small", pytest.approx(1 / 3)),
        ("reason_1", "x is above 1"),
    ]


def test_added_columns_do_not_hide_the_models_own(database):
    rules = RuleList.parse("IF probability > 1 AND rule < 0 THEN a ELSE b").with_counts(np.eye(2))
    database.load(pa.table({"probability": [5, 0], "rule": [-1, -1]}))
    found = database.query(rules.to_sql(database.dialect, table="t", details=True))
    assert (found["prediction_2"], found["probability"]) == (["a", "b"], [5, 0])


def test_an_absent_column_is_an_error(database):
    database.load(pa.table({"x": [5]}))
    with pytest.raises(Exception, match="typo"):
        database.select(RuleList.parse("IF typo > 1 THEN a ELSE b").to_sql(database.dialect))


def test_nanoseconds():
    import duckdb

    rules = RuleList.parse("IF t > 2020-01-01T00:00:00.000000002 THEN late ELSE early")
    moments = pa.table({"t": np.datetime64("2020-01-01", "ns") + np.arange(1, 4)})
    found = duckdb.from_arrow(moments).select(rules.to_sql()).fetchall()
    assert [row[0] for row in found] == ["early", "early", "late"] == [*rules.predict(moments)]
