"""A scorecard as a table of bins: what it computes, its text, and what is said of it."""

import json
import math
import pickle
import warnings
from dataclasses import replace

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest

from antrules import AntrulesError, RuleList, Scorecard
from antrules.errors import AntrulesWarning
from antrules.frames.columns import Target
from antrules.frames.table import Table
from antrules.model.goal import Goal
from antrules.model.loading import parse
from antrules.model.matching.matcher import BlankValuesWarning
from antrules.model.predictions import predictions
from antrules.model.terms import Scale, Term
from antrules.model.text.recounting import with_new_counts
from antrules.model.text.tokens import RuleFileError
from tests.export.models import validate
from tests.model.cases import _holds, cases
from tests.model.samples import MODELS, X, counted

RISK = """\
target outcome: bad, good
points for bad: 20 is even odds, and 5 more double them

income
  under 26000           9   # by the policy of 2024
  26000 to under 50000  4
  50000 or more         0
  exactly -9            6
  missing               3
home
  note "as declared"
  "owner", "parents"    0
  "rent"                3
  other                 2
  missing               1
size
  "<=20"                0
  "20-50" to ">80"      5
  other or missing      2

IF income < 20000 AND home = "rent" ADD 3

column size: ordered, values {"<=20", "20-50", "50-80", ">80"}
"""
PRICE = """\
START -5000
area, in proportion between
  at 1100         0
  at 1700     24000
  at 5000    189000
  exactly 0    7000
  missing     22000
PREDICT AT LEAST 0
PREDICT AT MOST 150000
"""
CARDS = ["risk", "classes", "sum", "product"]


def applicants(n_rows=2000, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "income": random.choice([-9, 10_000, 26_000, 40_000, 50_000], n_rows),
            "home": random.choice(["owner", "parents", "rent", "boat"], n_rows),
            "size": random.choice(["<=20", "20-50", "50-80", ">80"], n_rows),
        }
    )
    risk = parse(RISK).predict_proba(frame)[:, 0]
    return frame, np.where(random.random(n_rows) < risk, "bad", "good")


def exported(card):
    scope = {}
    exec(card.to_python(), scope)
    return scope


def check_table(case):
    terms = tuple(Term(r.conditions, 3**k * (-1) ** k) for k, r in enumerate(case.rules.rules))
    rules = Scorecard(terms, 2, Target("y", ("a", "b")), case.rules.columns, scale=Scale("b"))
    card, table = rules.as_table(), case.table()

    def total(row):
        def holds(test):
            return _holds(test, rules.columns_by_name[test.column], row[test.column])

        return 2 + sum(term.points for term in terms if all(map(holds, term.conditions)))

    with warnings.catch_warnings(action="ignore", category=AntrulesWarning):
        expected = [*map(total, case.rows)]
        assert card.totals(table).tolist() == [*map(card.total_of, case.rows)] == expected
        assert card.as_rules().totals(table).tolist() == expected
        assert (card.points_of(Table.of(table)).sum(axis=1) + card.start).tolist() == expected
        assert card.explain(case.rows[0]).total == expected[0]
        for characteristic, span in zip(card.characteristics or (), card.spans, strict=True):
            assert (card.matches(table)[:, span].sum(axis=1) == 1).all()
            assert min(each.points for each in characteristic.bins) == 0
    assert parse(str(card)) == card
    card = card.with_counts(card.count(table, np.arange(len(table)) % 2))
    assert parse(str(card)) == card
    validate(json.loads(card.to_json()))


def test_a_table_has_the_totals_of_the_rules_it_came_from():
    for case in cases(120):
        check_table(case)


@pytest.mark.parametrize("seed", range(16))
def test_steps_and_ramps_become_bins_and_curves_exactly(seed):
    random = np.random.default_rng(seed)
    tests = [f"{x} {op} {k}" for x in "ab" for op in ("<", "<=", ">", "=", "!=") for k in (1, 2, 4)]
    tests += ["a is missing", "b is not missing", "(a > 2 or missing)", "always", "c != r"]
    units = ["", "", " PER 2 a FROM 0 TO 3", " PER a FROM 1 TO 4.5 MISSING AS 2"]
    verb = "MULTIPLY BY" if seed % 2 else "ADD"
    lines = [
        f"IF {random.choice(tests)} {verb} {random.integers(5, 20) / 10}{random.choice(units)}"
        for _ in range(14)
    ]
    rules = parse("\n".join(["START 3", *lines]))
    card, values = rules.as_table(), [*np.arange(-1, 11) / 2, math.nan]
    rows = [{"a": a, "b": b, "c": c} for a in values for b in values for c in ["p", "r", None]]
    expected = pytest.approx(rules.predict(pd.DataFrame(rows)), rel=1e-12)
    assert len(card.interactions) < len(rules)
    assert card.predict(pd.DataFrame(rows)) == expected
    assert [*map(card.predict_one, rows)] == expected
    assert [*map(exported(card)["predict"], rows)] == expected
    assert parse(str(card)) == card


def test_each_row_looks_up_one_number_in_each_column():
    card = parse(RISK)
    rows = pd.DataFrame(
        {
            "income": [25_999, 26_000, 50_000, -9, None, -8],
            "home": ["owner", "rent", "boat", None, "parents", "rent"],
            "size": ["<=20", "20-50", "50-80", ">80", None, "<=20"],
        },
        index=[*"uvwxyz"],
    )
    expected = {
        "income": [9, 4, 0, 6, 3, 9],
        "home": [0, 3, 2, 1, 0, 3],
        "size": [0, 5, 5, 5, 2, 0],
        "home & income": [0, 0, 0, 0, 0, 3],
    }
    pd.testing.assert_frame_equal(card.points(rows), pd.DataFrame(expected, rows.index))
    assert card.totals(rows).tolist() == [9, 12, 7, 12, 5, 15]
    assert card.points(pl.from_pandas(rows)).to_dict(as_series=False) == expected
    assert card.points(dd.from_pandas(rows, 2)).compute().to_dict("list") == expected
    added = {each.name: each.values for each in predictions(card, rows, points=True)}
    assert added["points_income"].tolist() == expected["income"]
    assert card.n_conditions == 3 + 3 + 1 + 2
    assert pickle.loads(pickle.dumps(card)) == card


def test_a_curve_is_level_beyond_its_ends_and_predictions_keep_their_limits():
    card, areas = parse(PRICE), [500, 1400, 1700, 2700, 9000, 0, math.nan]
    rows = [{"area": area} for area in areas]
    expected = [0, 7000, 19_000, 69_000, 150_000, 2000, 17_000]
    assert card.predict(pd.DataFrame(rows)) == pytest.approx(expected)
    assert [*map(card.predict_one, rows)] == pytest.approx(expected)
    assert [*map(exported(card)["predict"], rows)] == pytest.approx(expected)
    assert predictions(card, pd.DataFrame(rows))[0].values == pytest.approx(expected)
    assert card.n_conditions == 3
    assert "+12000  area: between 1100 (0) and 1700 (24000)" in card.explain(rows[1]).text
    assert "No prediction goes beyond 0." in card.explain(rows[0]).text


def test_a_curve_of_factors_rises_by_equal_ratios():
    card = parse("START 10\nage, in proportion between\n at 20 x 1\n at 60 x 4\n missing x 1.5")
    assert card.predict(pd.DataFrame({"age": [10, 40, 70, None]})) == pytest.approx(
        [10, 20, 40, 15]
    )


@pytest.mark.parametrize("name", CARDS)
def test_an_old_card_as_a_table_predicts_the_same_and_is_refitted_in_its_text(name):
    old, y = counted(name), MODELS[name][1]
    card = old.as_table()
    assert (parse(MODELS[name][0]).version, card.version) == (2, 3)
    assert card.totals(X) == pytest.approx(old.totals(X))
    assert card.n_conditions <= old.n_conditions
    for points in (False, True):
        refitted = card.refit(X[:300], y[:300], points=points)
        text = with_new_counts(f"{card}  # mine", refitted)
        assert parse(text) == parse(str(refitted)) == refitted
        assert "# mine" in text
    assert not refitted.check(X[:300], y[:300]).problems
    assert repr(old.diff(card)) == "The rules are the same."
    assert "<td>0</td>" in refitted._repr_html_()


def test_refit_writes_counts_into_a_table_written_by_hand():
    card = parse(RISK).refit(*applicants())
    text = with_new_counts(RISK, card)
    assert parse(text) == card
    assert "# by the policy of 2024" in text
    assert with_new_counts(text, card) == text
    changed = card.with_numbers([12, *card.numbers[1:]])
    assert "  under 26000          12  [bad" in with_new_counts(text, changed)
    assert parse(text.replace("as declared", "checked")).counts == card.counts
    assert parse(text.replace("50000", "60000")).counts is None


def test_a_table_is_counted_and_checked_on_dask_as_in_memory():
    frame, y = applicants()
    rows, card = dd.from_pandas(frame.assign(outcome=y), 3), parse(RISK).refit(frame, y)
    assert parse(RISK).refit(rows, rows.outcome) == card
    assert repr(card.check(rows, rows.outcome)) == repr(card.check(frame, y))
    assert card.reasons(rows, 1).compute().reason_1.fillna("").tolist() == [
        text or "" for text in card.reasons(frame, 1)[:, 0]
    ]


def test_the_table_gives_each_bins_figures():
    frame, y = applicants()
    table = parse(RISK).refit(frame, y).table().set_index(["column", "bin"])
    bad = pd.Series(y == "bad").groupby(frame.home.replace("parents", "owner"))
    events, others = bad.sum() / (y == "bad").sum(), (bad.size() - bad.sum()) / (y != "bad").sum()
    rent = table.loc["home", '"rent"']
    assert (rent.points, rent.rows) == (3, bad.size()["rent"])
    assert (rent.share, rent.rate) == pytest.approx((rent.rows / len(y), bad.mean()["rent"]))
    assert rent.woe == pytest.approx(math.log(others["rent"] / events["rent"]))
    assert rent.iv == pytest.approx(((others - events) * np.log(others / events)).sum())
    assert table.groupby("column").rows.sum().tolist() == [len(y)] * 3
    assert table.loc["home", "missing"][["rate", "woe"]].isna().all()
    assert parse(RISK).table().rows.isna().all()


def test_importances_follow_the_spread_of_the_points_and_of_a_lists_rates():
    frame, y = applicants()
    card = parse(RISK.replace("IF income", "# IF")).refit(frame, y)
    points = card.points(frame)
    spread = (points - points.mean()).abs().mean()
    assert card.importances() == pytest.approx((spread / spread.sum()).to_dict())
    rules = RuleList.parse("IF home = boat THEN bad IF income < 20000 THEN bad ELSE good")
    shares = rules.refit(frame, y).importances()
    assert shares["income"] == pytest.approx(1 - shares["home"])
    assert shares["income"] > 0.9


def test_blanks_that_training_lacked_get_neutral_points_and_a_warning():
    frame, y = applicants()
    card = parse(RISK.replace("missing               3", "missing 0")).refit(frame, y)
    neutral = card.with_neutral_points()
    assert (neutral.counts, parse(str(neutral))) == (card.counts, neutral)
    with pytest.warns(BlankValuesWarning, match="'income' in 2 rows"):
        points = neutral.points(frame[:2].assign(income=np.nan))
    assert points.income.tolist() == [round(card.points(frame).income.mean())] * 2


def test_the_start_can_move_into_the_scale():
    card = counted("risk").as_table().refit(X, MODELS["risk"][1])
    moved = card.without_start()
    assert (moved.start, moved.totals(X).min()) == (0, 0)
    assert moved.predict_proba(X) == pytest.approx(card.predict_proba(X))
    assert moved.refit(X, MODELS["risk"][1]) == moved
    lender = moved.rescaled(600, 50, 20)
    assert all(min(each.points for each in column.bins) == 0 for column in lender.characteristics)
    assert (lender.predict(X) == card.predict(X)).all()


def test_cuts_on_the_other_side_stay_lines_unless_the_column_is_whole():
    rules = parse("START 0 IF n >= 2 ADD 1 IF n < 9 ADD 2 IF n <= 5 ADD 4")
    assert len(rules.as_table().interactions) == 1
    card = rules.as_table(whole=["n"], special={"n": [-9]}, cuts={"n": [4]})
    assert card.table().bin.tolist() == [
        *("under 2", "2 to under 4", "4 to under 6", "6 to under 9", "9 or more"),
        *("exactly -9", "missing"),
    ]
    assert rules.as_table(keep=rules.rules[:1]).interactions[0] == rules.rules[0]


def test_hundreds_of_values_in_a_few_groups_are_wrapped():
    lines = (f"IF district = d{k} ADD {1 + k % 3}" for k in range(300))
    card = parse("\n".join(["START 0", *lines])).as_table()
    assert len(card.bins) == 5
    assert max(map(len, str(card).splitlines())) < 80
    assert parse(str(card)) == card
    assert "and 95 more" in card.explain({"district": "d7"}).text


def test_checks_differences_and_explanations_speak_of_bins():
    frame, y = applicants()
    card = parse(RISK).refit(frame, y)
    found = card.check(frame.assign(income=frame.income.replace(40_000, 60_000)), y)
    assert "Column 'income'" in found.problems[0] and "[26000 to under 50000]" in found.problems[0]
    other = parse(RISK.replace('"rent"                3', '"rent" 4'))
    assert [" ".join(line.split()) for line in card.diff(other).changes] == [
        '- home: "rent" ADD 3',
        '+ home: "rent" ADD 4',
    ]
    explained = card.explain({"income": 30_000, "home": "rent", "size": ">80"}).text
    assert "+4  income: 26000 to under 50000: here it is 30000" in explained
    assert "Rule" not in f"{found}{explained}"


def test_the_smallest_change_is_never_to_a_special_code_nor_just_beside_one():
    card = parse(RISK.replace("exactly -9            6", "exactly -9 20"))
    row = {"income": 30_000, "home": "rent", "size": ">80"}
    assert card.explain(row).change == {"income": 19_999}
    assert card.explain(row | {"income": -9}).change == {"income": 20_000}


def test_points_can_be_fitted_to_bins_written_by_hand():
    frame, y = applicants(20_000)
    blank = parse(RISK)
    fitted = blank.with_numbers([0] * len(blank.numbers)).refit(frame, y, points=True)
    income = fitted.table().set_index(["column", "bin"]).points["income"]
    assert income[:4].tolist() == pytest.approx([9, 4, 0, 6], abs=1)
    assert 0 < income["missing"] < 9


def test_constraints_and_wordings_are_recorded():
    goal = Goal(
        monotone=(("income", "peak", "bad"), ("my size", "any", None)),
        bins=(("income", (1, 2.5)), ("home", (("owner", "007"), ("rent",)))),
        special=(("income", (-9,)),),
        forbid=("sex", "and"),
        pins=('IF home = "rent" ADD 3', "IF x > 1 ADD ?"),
        max_columns=5,
        min_support=0.05,
        total_range=(300, 850),
        negations=False,
    )
    for model in (counted("list"), counted("risk")):
        recorded = replace(model, goal=goal)
        assert str(recorded).startswith("antrules 3")
        assert parse(str(recorded)) == recorded
    card = parse(RISK).refit(*applicants())
    line = 'column home: category, label "Home", reason "Not an owner", code "R7"'
    worded = parse(str(card).replace("column home: category", line))
    assert line in str(worded)
    assert worded.counts == card.counts


def test_a_table_may_be_written_loosely():
    loose = RISK.replace("under 26000  ", "< 26000:").replace('"rent"   ', '"rent" :')
    loose = loose.replace("\nIF", "\n  IF").replace('"owner", ', "owner,\n    ")
    assert parse(loose) == parse(RISK)


def test_an_interaction_with_missing_values_has_brackets():
    card = parse(RISK.replace("< 20000", "< 20000 or missing"))
    assert 'IF (income < 20000 or missing) AND home = "rent" ADD 3' in str(card)


def test_the_notebooks_view_keeps_text_as_text():
    html = parse(RISK.replace("owner", "<b>x</b>")).refit(*applicants())._repr_html_()
    assert "&lt;b&gt;x" in html
    assert "26000 to under 50000" in html


def test_bins_cannot_be_changed_behind_the_tables_back():
    card = parse(RISK)
    with pytest.raises(AntrulesError, match="with_table"):
        replace(card, rules=card.rules[1:])


@pytest.mark.parametrize(
    ("old", "new", "line", "hint"),
    [
        ("26000 to", "27000 to", 6, "No bin holds the values between 26000 and 27000. See line 5"),
        ("26000 to", "25000 to", 6, "overlaps the one on line 5"),
        ("50000 or more", "over 50000", 7, "close on one side"),
        ("50000 or more", "50000 to under 70000", 7, "No bin holds the values above 70000"),
        ("  under 26000", "  0 to under 26000", 5, "values below 0"),
        ("to under 50000", "to 50000", 6, "which end belongs"),
        ("50000 or more", "50000+", 7, "which ends belong"),
        ("to under 50000", "to under 100", 6, "empty"),
        ("exactly -9", "other", 8, "overlaps the one on line 5"),
        ("exactly -9", "missing", 9, "A missing value is already in the bin on line 8"),
        ("  missing               3\n", "", 4, "Say what a missing 'income' gets"),
        ("  other                 2\n", "", 10, "all other values of 'home'"),
        ('  "rent" ', '  "rent", "owner" ', 13, '"owner" is already in the bin on line 12'),
        ('  "rent" ', '  "rent" "boat" ', 13, "comma"),
        ('"rent"                3', '"rent"', 13, "then its points"),
        ('"rent"                3', '"rent" x 3', 13, "adds points"),
        ("under 26000           9", "under 26,000 9", 5, "no separators"),
        ('"20-50" to', '"20-60" to', 18, "Did you mean '20-50'"),
        ('"20-50" to', '"<=20" to', 18, "already in the bin on line 17"),
        ("home\n", "income\n", 10, "twice"),
        ("home\n", "home, for bad\n", 10, "one total"),
        ("exactly -9", "at 5", 4, "is a curve"),
        ("  50000 or more", "50000 or more", 7, "[Ii]ndent"),
        ("target", "antrules 2\ntarget", 5, "antrules 3"),
        ("IF income", "constraint max_column 3\nIF income", 21, "Did you mean 'max_columns'"),
        ("IF income", "constraint monotone age: up\nIF income", 21, "age: increasing"),
        ("IF income", "PREDICT AT LEAST 0\nIF income", 21, "amount"),
    ],
)
def test_mistakes_name_their_line(old, new, line, hint):
    assert old in RISK
    with pytest.raises(RuleFileError, match=hint) as caught:
        parse(RISK.replace(old, new, 1))
    assert caught.value.line == line
