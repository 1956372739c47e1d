"""Shifts in shares and rates, periods, and the measures that a model was asked to serve."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest, chi2_contingency, norm
from sklearn import metrics

from antrules import AntrulesError
from antrules.model.goal import Goal
from antrules.model.inspection.shifts import difference_z
from antrules.model.loading import parse
from tests.model.samples import MODELS, RISK, SUM, X, counted, outcomes, table

LOANS = "target y: bad, good\nIF band = 0 THEN good\nIF band = 1 THEN bad\nELSE good"


def loans(rows, bad):
    bands = np.repeat([0, 1, 2], rows)
    labels = [["bad"] * k + ["good"] * (n - k) for n, k in zip(rows, bad, strict=True)]
    return pd.DataFrame({"band": bands}), np.concatenate(labels)


BEFORE = parse(LOANS).refit(*loans([500, 260, 1240], [2, 156, 248]))


def test_a_share_that_triples_is_found_without_labels():
    found = BEFORE.check(loans([150, 234, 216], [0, 0, 0])[0])
    (problem,) = found.problems
    assert problem.startswith("Column 'band' has shifted")
    assert "[exactly 1] went from 13.0% of the rows to 39.0%" in problem
    before, now = np.array([0.25, 0.13, 0.62]), np.array([0.25, 0.39, 0.36])
    assert found.psi == pytest.approx(((now - before) * np.log(now / before)).sum())
    assert [rule.share_shifted for rule in found.rules] == [False, True, True]


def test_a_rate_that_jumps_is_found_with_labels():
    later, y = loans([150, 78, 372], [24, 47, 74])
    assert BEFORE.check(later).problems == ()
    found = BEFORE.check(later, y)
    (finding,) = (each for each in found.findings if each.cause in ("rates", "skill"))
    assert "[IF band = 0 THEN good], the rate of bad went from 0.4% to 16.0%" in finding.text
    assert found.rules[0].rate_interval == pytest.approx(
        tuple(binomtest(24, 150).proportion_ci(method="wilson"))
    )


def test_neither_a_few_rows_nor_a_slight_move_is_a_shift():
    assert BEFORE.check(*loans([1, 4, 5], [0, 1, 2])).problems == ()
    assert BEFORE.check(*loans([48_000, 30_000, 122_000], [200, 17_000, 26_000])).problems == ()


@pytest.mark.parametrize("table", [[[500, 700], [560, 640]], [[500, 700, 300], [590, 640, 270]]])
def test_the_g_test_is_scipys(table):
    p = chi2_contingency(table, correction=False, lambda_="log-likelihood").pvalue
    expected = norm.isf(p / 2 if len(table[0]) == 2 else p)
    assert difference_z(*np.array(table)) == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize("name", MODELS)
def test_new_rows_of_the_same_kind_seldom_raise_an_alarm_and_shifted_ones_do(name):
    truth = {"list": RISK, "amount list": SUM}.get(name, MODELS[name][0])
    model, false_alarms, found = counted(name), 0, 0
    for seed in range(1, 21):  # the model was counted on seed 0
        later = table(800, seed)
        false_alarms += bool(model.check(later, outcomes(truth, later, seed), time="day").problems)
        shifted = later.assign(age=later.age + 15, duration=later.duration + 20)
        found += bool(model.check(shifted).problems)
    assert false_alarms <= 1 and found >= 19


def test_a_shift_in_the_last_period_is_not_lost_in_the_whole():
    later = table(3000, 1)
    later.loc[later.day >= "2024-10-01", "duration"] = 50
    found = counted("list").check(later, time="day")
    assert [name for name, period in found.periods if period.problems] == ["2024-10"]
    assert "This is in the latest period, 2024-10." in found.problems[0]
    assert sum(period.rows for _, period in found.periods) == 3000


@pytest.mark.parametrize(
    ("times", "names"),
    [
        (
            pd.date_range("2024-01-03", periods=600, freq="2h"),
            ["week of 2024-01-01", "week of 2024-01-08"],
        ),
        (pd.date_range("2020-02-01", periods=600, freq="3D"), ["2020 Q1", "2020 Q2"]),
        (
            pd.date_range("2023-12-31 23:30", periods=600, freq="min", tz="Asia/Tokyo"),
            ["2023-12-31", "2024-01-01"],
        ),
        (X.day.astype(str), ["2024-01", "2024-02"]),
        ([2021, 2020, None] * 200, ["2020", "2021", "unknown"]),
        (["spring", "autumn"] * 300, ["autumn", "spring"]),
        (["Aug", "Apr", "Dec", "Feb"] * 150, ["Feb", "Apr", "Aug", "Dec"]),
        (["Q1 2024", "Q4 2023"] * 300, ["Q4 2023", "Q1 2024"]),
        (["week 10", "week 9"] * 300, ["week 9", "week 10"]),
        (np.arange(600), ["under 50", "from 50"]),
    ],
)
def test_periods(times, names):
    periods = counted("list").check(X.assign(t=times), time="t").periods
    assert [name for name, _ in periods][: len(names)] == names
    assert sum(period.rows for _, period in periods) == len(X)


def test_a_column_that_gives_no_periods_is_refused():
    with pytest.raises(AntrulesError, match="Did you mean 'day'"):
        counted("list").check(X, time="dy")
    with pytest.raises(AntrulesError, match="more than 100 periods"):
        counted("list").check(X.assign(t=[f"id{k}" for k in X.index]), time="t")


@pytest.mark.parametrize("name", ["list", "risk"])
def test_measures_of_classes_are_scikit_learns(name):
    goal = Goal("bad", costs=(("bad", "good", 5),), min_recall=0.95)
    model, y, w = replace(counted(name), goal=goal), MODELS[name][1], X.duration / 7
    found, predicted = model.check(X, y, w), model.predict(X)
    of_bad = {"pos_label": "bad", "sample_weight": w}
    assert found.measures == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(y, predicted, sample_weight=w),
            "cost": np.average((y != predicted) * np.where(y == "bad", 5, 1), weights=w),
            "recall": metrics.recall_score(y, predicted, **of_bad),
            "precision": metrics.precision_score(y, predicted, **of_bad),
            "flagged": np.average(predicted == "bad", weights=w),
            "roc_auc": metrics.roc_auc_score(
                y == "bad", model.predict_proba(X)[:, 0], sample_weight=w
            ),
        }
    )
    assert any("where min_recall is 95.0%" in problem for problem in found.problems)
    assert model.diff(counted("risk"), X, y, w).measures["recall"][0] == pytest.approx(
        found.measures["recall"]
    )


@pytest.mark.parametrize("name", ["amount list", "sum", "product"])
def test_measures_of_amounts_are_scikit_learns(name):
    model, y, w = counted(name), MODELS[name][1], X.duration / 7
    found, predicted = model.check(X, y, w), model.predict(X)
    assert found.rmse == pytest.approx(
        metrics.root_mean_squared_error(y, predicted, sample_weight=w)
    )
    assert found.measures["mae"] == pytest.approx(
        metrics.mean_absolute_error(y, predicted, sample_weight=w)
    )
    assert found.rate == pytest.approx(np.average(y, weights=w))
    problems = " ".join(model.check(X, y * 1.3).problems)
    assert "errors have grown" in problems
    assert "interval holds only" in problems


def test_a_rare_new_value_is_a_note_and_a_common_one_a_problem():
    rules = parse(f"{MODELS['list'][0]}\ncolumn checking: category, values {{high, low, none}}")
    rules = rules.refit(X, MODELS["list"][1])
    for n_new, kind in ((2, "notes"), (20, "problems")):
        found = rules.check(X.assign(checking=["new"] * n_new + [*X.checking[n_new:]]))
        assert len(found.notes + found.problems) == 1
        assert "'checking' has 'new'" in getattr(found, kind)[0]


def test_a_scorecard_meets_a_label_that_it_lacks():
    y = MODELS["risk"][1].mask(X.index < 5, "lost")
    assert "do not know: ['lost']" in counted("risk").check(X, y).problems[0]
    with pytest.raises(AntrulesError, match=r"no points for: \['lost'\]"):
        counted("risk").refit(X, y)


@pytest.mark.parametrize("name", MODELS)
def test_json_holds_the_figures(name):
    found = counted(name).check(X, MODELS[name][1], time="day")
    document = json.loads(found.to_json())
    assert document["rules"][0]["support"] == found.rules[0].support
    assert document["psi"] == pytest.approx(0)
    assert document["periods"][0]["period"] == "2024-01"
    assert document["periods"][0]["rows"] == (X.day < "2024-02-01").sum()


@pytest.mark.parametrize("y", [None, MODELS["risk"][1]])
def test_a_misspelt_argument_is_not_passed_over(y):
    with pytest.raises(AntrulesError, match=r"no argument 'sample_weights'\. Did you mean"):
        counted("risk").check(X, y, sample_weights=X.age)
