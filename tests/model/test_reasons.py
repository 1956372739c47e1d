"""Reasons in batch, and the smallest change that alters a decision."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest

from antrules import AntrulesError
from antrules.errors import AntrulesWarning
from antrules.model.loading import parse
from tests.model.cases import cases
from tests.model.samples import LIST, RISK, SUM, X, counted

LADDER = RISK + "\nIF duration >= 40 ADD 9\nIF duration is missing ADD 2"


def reasons(text, **row):
    model = parse(text) if isinstance(text, str) else text
    return [reason for reason in model.reasons(pd.DataFrame([row]))[0] if reason]


def test_a_column_gives_one_reason_and_the_strongest_comes_first():
    assert reasons(LADDER, duration=45, checking="low", age=20) == [
        "duration is at least 40",
        'checking is not "none"',
        'age is at most 25 and checking is "low"',
    ]
    assert reasons(LADDER, duration=30, checking="high", age=20) == [
        'checking is not "none"',
        "duration is at least 23 and below 40",
    ]
    assert reasons(LADDER, duration=None, checking="none", age=20) == ["duration is missing"]
    assert reasons(LADDER, duration=5, checking="none", age=20) == []


def test_reasons_point_at_the_event_whichever_class_the_points_are_for():
    card = counted("risk")
    assert card.rescaled().reasons(X).tolist() == card.reasons(X).tolist()
    row = {"duration": 5, "checking": "none", "age": 50}
    assert reasons(card.with_positive("good"), **row) == [
        'checking is "none"',
        "duration is below 23",
        'age is above 25 (or missing), or checking is not "low" (or missing)',
    ]


def test_reasons_of_amounts_and_of_lists():
    assert reasons(SUM, age=55, checking="low") == ["age is at least 52", 'checking is "low"']
    expected = ["duration is above 40", 'checking is not "none" (or missing)']
    assert reasons(LIST, duration=50, checking="low") == expected
    assert reasons(LIST, duration=5, checking="low") == ["duration is at most 40 (or missing)"]
    with pytest.raises(AntrulesError, match="from 1 to 100"):
        parse(LIST).reasons(X, 0)


@pytest.mark.parametrize(
    ("test", "given", "changed"),
    [
        ("x > 22.5", 48, 22),
        ("x > 22.5", 3, 23),
        ("x <= 0.35", 0.125, 0.36),
        ("x <= 0.35", 0, 0.36),
        ("x = 0", 0, 1),
        ("x = 1", 1, 0),
        ("x > 0.5", 0, 1),
        ("x > 0.35 AND x < 0.36", 0.1, 0.351),
        ("x > 2024-01-31", "2023-05-05", "2024-02-01"),
        ("x >= 13:30", "09:00", "13:30"),
        ("x = true", True, False),
        ("x in {a, b}", "c", "a"),
    ],
)
def test_the_nearest_value_on_the_other_side(test, given, changed):
    explanation = parse(f"IF {test} THEN yes ELSE no").explain({"x": given})
    assert explanation.change == {"x": changed}


@pytest.mark.filterwarnings("ignore::antrules.errors.AntrulesWarning")
def test_no_change_of_fewer_columns_alters_a_lists_label():
    for case in cases(40):
        rules, row = case.rules, case.rows[0]
        label, change = rules.predict_one(row), rules.explain(row).change
        assert not change or rules.predict_one(row | change) != label
        named = {
            name: {
                v
                for rule in rules.rules
                for c in rule.conditions
                if c.column == name
                for v in c.values
            }
            for name in rules.columns_by_name
        }
        for values in product(*([row[name], *named[name]] for name in named)):
            other = dict(zip(named, values, strict=True))
            if rules.predict_one(other) != label:
                assert 0 < len(change) <= sum(other[name] is not row[name] for name in named)


def test_values_are_told_in_their_columns_form():
    text = str(parse("IF m > 2012-12 THEN a ELSE b\ncolumn m: month").explain({"m": "2012-05-17"}))
    assert "here it is 2012-05\n" in text
    assert "m from 2012-05 to 2013-01" in text
    assert "PER 100% r FROM 0% TO 30%" in str(parse("START 1 ADD 9 PER r FROM 0% TO 30%"))


def test_a_scorecard_may_need_several_changes():
    lines = [f"IF x{k} > 5 ADD {k}" for k in range(1, 9)]
    card = parse("\n".join([*RISK.splitlines()[:2], "START -19", *lines]))
    explanation = card.explain({f"x{k}": 3 for k in range(1, 9)})
    assert len(explanation.change) == 3
    assert sum(int(name[1]) for name in explanation.change) >= 19


def test_a_scorecards_explanation():
    explanation = parse(RISK).explain({"duration": 39, "checking": "low", "age": 40})
    assert (explanation.label, explanation.total, explanation.index) == ("bad", 1, None)
    assert explanation.probability == pytest.approx(1 / (1 + 2 ** (-1 / 5)))
    assert str(explanation).splitlines()[2:6] == [
        "  -4  start",
        "  +5  rule 2: duration is at least 23: here it is 39",
        "   1  in all",
        "That means 53% bad. The label is bad from a total of 0.",
    ]
    assert explanation.change == {"duration": 22}


def applicants():
    random = np.random.default_rng(0)
    table = pd.DataFrame({name: random.integers(0, 100, 500) for name in ("income", "age", "late")})
    lines = [
        "IF income < 90 ADD 9",
        "IF income < 20 ADD 5",
        "IF age < 30 ADD 4",
        "IF late >= 50 ADD 7",
    ]
    card = parse("\n".join([*RISK.splitlines()[:2], "START -20", *lines])).as_table()
    return card.refit(table, np.where(random.random(500) < 0.3, "bad", "good")), table


def test_a_counted_cards_reasons_are_the_columns_furthest_from_their_average():
    card, table = applicants()
    excess = (points := card.points(table)[[*table]]) - points.mean()
    for (_, row), texts in zip(excess.iterrows(), card.reasons(table), strict=True):
        expected = row[row > 0].sort_values(ascending=False).index.tolist()
        assert [reason.split()[0] for reason in texts if reason] == expected


def test_reasons_take_the_users_words_and_codes_and_keep_the_counts():
    card, _ = applicants()
    wording = {"reason": "Income too low", "code": "R07"}
    card = parse(str(card.with_labels({"income": wording, "age": "Age in years", "other": "x"})))
    assert reasons(card, income=5, age=20, late=0) == [
        "R07: Income too low",
        "Age in years is below 30",
    ]
    assert card.counts
    rules = parse("IF income < 20 THEN bad\nELSE good").with_positive("bad")
    rules = rules.with_labels({"income": wording})
    assert reasons(rules, income=5) == ["R07: Income too low"]
    assert reasons(rules, income=50) == ["income is at least 20 (or missing)"]


def test_an_edited_card_says_that_its_reasons_are_not_from_averages():
    card, table = applicants()
    with pytest.warns(AntrulesWarning, match="best points"):
        replace(card, counts=None, learned_rows=500).reasons(table)
