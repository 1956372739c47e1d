"""Checking, comparing and explaining."""

import pandas as pd
import pytest
from scipy.stats import binomtest

from antrules import AntrulesError, RuleList
from antrules.stats.intervals import wilson_interval

X = pd.DataFrame({"age": [20, 30, 40, 50, 60, None], "job": [*["clerk", "nurse"] * 3]})
Y = ["no", "no", "yes", "yes", "no", "no"]
RULES = RuleList.parse("IF age > 35 AND job = nurse THEN yes\nIF age > 35 THEN yes\nELSE no")


@pytest.mark.parametrize(("right", "total"), [(0, 5), (5, 5), (1, 2), (81, 263)])
def test_the_interval_is_wilsons(right, total):
    expected = binomtest(right, total).proportion_ci(method="wilson")
    assert wilson_interval(right, total) == pytest.approx(tuple(expected))


def test_support_and_precision():
    check = RULES.check(X, Y)
    assert [(rule.support, rule.precision) for rule in check.rules] == [(1, 1), (2, 0.5), (3, 1)]
    assert (check.accuracy, check.problems) == (5 / 6, ())
    assert "50.0%    9.5% to 90.5%  IF age > 35 THEN yes" in str(check)
    assert RULES.check(X, Y, [1, 1, 3, 1, 1, 1]).rules[1].precision == 0.75
    assert RULES.check(X).rules[1].precision is None


@pytest.mark.parametrize(
    ("lines", "problem"),
    [
        ("IF agee > 1 THEN no", "no column 'agee'. Did you mean 'age'?"),
        ("IF job != nurze THEN no", "'nurze', which no row has in 'job'. Did you mean 'nurse'?"),
        ("column job: category, values {nurse}\nIF job = nurse THEN no", "'job' has 'clerk'"),
        ("IF age > 50 AND age <= 50 THEN no", "Rule 1 can never fire: no value of 'age'"),
        ("IF age > 30 THEN no\nIF age >= 31 AND job = nurse THEN no", "shadowed by rule 1"),
        ("IF age > 99 THEN no", "Rule 1 never fires here: no row matches it"),
        ("IF job = clerk THEN no IF job = nurse THEN no IF age > 1 THEN no", "matches 5 rows, but"),
    ],
)
def test_mistakes_are_found(lines, problem):
    (found,) = RuleList.parse(f"{lines}\nELSE yes").check(X, Y).problems
    assert problem in found


def test_a_rule_that_also_takes_missing_values_is_not_shadowed():
    rules = RuleList.parse("IF age > 30 THEN no IF age > 40 or missing THEN no ELSE yes")
    assert rules.check(X).problems == ()


def test_diff():
    edited = RuleList.parse(str(RULES).replace("IF age > 35 THEN", "IF age < 25 THEN"))
    difference = RULES.diff(edited, X, Y)
    assert difference.changes == ("- 2  IF age > 35 THEN yes", "+ 2  IF age < 25 THEN yes")
    assert difference.rows.tolist() == [0, 2, 4]
    assert (difference.before, difference.after) == (("no", "yes", "yes"), ("yes", "no", "no"))
    assert "  2  yes -> no: row 3, 5" in str(difference)
    assert RULES.diff(edited, X, Y, [5, 1, 1, 1, 1, 1]).accuracy == (0.9, 0.4)
    assert (difference.accuracy, difference.fixed, difference.broken) == ((5 / 6, 4 / 6), 1, 2)
    assert "3 of 6 rows (50.0%)" in str(difference)
    assert str(RULES.diff(RULES)) == "The rules are the same."


def test_diff_sees_a_new_order_and_not_a_new_label_type():
    text = "column g: ordered, values {a, b}\nIF g > a THEN 1 ELSE 0"
    rules = RuleList.parse(text)
    assert len(rules.diff(RuleList.parse(text.replace("a, b", "b, a"))).changes) == 2
    as_text = RuleList.parse(text.replace("1", "'1'"))
    assert not len(rules.diff(as_text, pd.DataFrame({"g": ["a", "b"]})).rows)


def test_explanation():
    explanation = RULES.refit(X, Y).explain(X.iloc[2])
    assert (explanation.label, explanation.index) == ("yes", 1)
    assert explanation.failed == (RULES.rules[0].conditions[1:],)
    assert str(explanation).splitlines() == [
        "Prediction: yes",
        "",
        "Rule 2 decides, because this row meets all that it asks:",
        "  age is above 35: here it is 40",
        "When counted, it decided 2 rows, of which 1 had this label: probability 0.46.",
        "",
        "Rule 1 (yes) does not fire. It asks that:",
        '  job is "nurse": here it is "clerk"',
        "",
        "The smallest change that gives no:",
        "  age from 40 to 35",
    ]
    blank = RULES.explain({"age": None, "job": "\x1b[2J"})
    assert blank.probability is None
    assert all(part in str(blank) for part in ("ELSE", "here it is missing", "\\u001b[2J"))


def test_rows_in_the_wrong_form_are_named_as_such():
    rules = RuleList.parse("IF x > 1 THEN a\nELSE b")
    with pytest.raises(AntrulesError, match="data frame of these dicts"):
        rules.predict([{"x": 1}])
    with pytest.raises(AntrulesError, match="one row as a dict"):
        rules.explain(pd.DataFrame({"x": [1]}))
