"""Findings by column, the profile that they rest on, and the contest in `diff`."""

import json
from collections import Counter
from dataclasses import replace

import dask.dataframe as dd
import numpy as np
import pytest
from scipy.stats import gmean, ttest_rel, wasserstein_distance
from sklearn.metrics import roc_auc_score

from antrules import AntrulesError, ScorecardClassifier
from antrules.model.loading import parse
from benchmarks import monitoring
from tests.model.samples import MODELS, RISK, SUM, X, counted, outcomes, table

LATER = table(900, 1)
LATER_Y = outcomes(RISK, LATER, 1)


@pytest.mark.filterwarnings("ignore::antrules.errors.AntrulesWarning")
@pytest.mark.parametrize("kind", monitoring.KINDS)
def test_faults_are_named_and_false_alarms_are_rare(kind):
    hits, tries = Counter(), Counter()
    first = monitoring.generated(kind, np.random.default_rng(0), 2000)
    models = [model for _, model in monitoring.models(first) if model.profile]
    for seed in range(1, 8):
        trial = monitoring.generated(kind, np.random.default_rng(seed), 2000)
        for what, alarm in monitoring.results(models[seed % 3], trial, seed, periods=False):
            hits[what] += alarm
            tries[what] += 1
    for seed in range(8, 21):
        trial = monitoring.generated(kind, np.random.default_rng(seed), 2000)
        hits["false alarm"] += bool(models[seed % 3].check(trial.later, trial.later_y).problems)
    assert hits.pop("false alarm") <= 1  # of 20
    assert all(hits[what] >= 0.95 * tries[what] > 0 for what in ("blanks", "unit", "shuffled"))


@pytest.mark.filterwarnings("ignore::antrules.errors.AntrulesWarning")
def test_undersampling_raises_few_false_alarms():
    alarms = 0
    for seed in range(20):
        trial = monitoring.undersampled(np.random.default_rng(seed), 20_000)
        card = parse(
            "points for true: 0 is even odds, and 5 more double them\ntarget y: false, true\n"
            "START -40\nIF x0 > 1 ADD 12\nIF x1 > 1 ADD 12\nIF x0 > 2 ADD 8\nIF x1 < -1 ADD -8"
        ).refit(trial.X, trial.y, trial.weights)
        alarms += bool(card.check(trial.later, trial.later_y).problems)
    assert alarms <= 1


@pytest.mark.parametrize("has_profile", [True, False])
@pytest.mark.parametrize(("factor", "cause"), [(np.nan, "blank"), (12, "unit")])
def test_a_fault_in_a_per_column_is_one_finding(factor, cause, has_profile):
    card = counted("sum") if has_profile else replace(counted("sum"), profile=None)
    found = card.check(LATER.assign(age=LATER.age * factor))
    assert [(each.cause, each.columns) for each in found.findings] == [(cause, ("age",))]
    assert bool(found.unchecked) != has_profile


def test_a_columns_figures():
    later = LATER.assign(duration=LATER.duration.mask(LATER.index < 300))
    column = counted("risk").check(later).columns[0]
    then, now = (5 * (rows.duration >= 23) for rows in (X, later))
    assert (column.name, column.missing, column.expected_missing) == ("duration", 1 / 3, 0)
    assert column.effect == pytest.approx(wasserstein_distance(then, now), abs=1e-3)
    assert column.net_effect == pytest.approx(now.mean() - then.mean(), abs=1e-3)
    assert column.typical == pytest.approx(gmean(later.duration.dropna()))
    document = json.loads(counted("risk").check(later).to_json())
    assert document["columns"][0]["bins"][-1]["rows"] == 300
    assert document["findings"][0]["advice"].startswith("Find out why")


def test_a_fault_that_has_ended_comes_after_one_that_lasts():
    later = table(4000, 1)
    later = later.assign(
        duration=later.duration.mask(later.day < "2024-02-01"),
        age=later.age.mask(later.day >= "2024-08-01", later.age * 12),
    )
    lasting, ended = counted("risk").check(later, time="day").findings
    assert (lasting.columns, lasting.periods) == (("age",), ("2024-08", "2024-09", "2024-10"))
    assert (ended.columns, ended.is_current) == (("duration",), False)


@pytest.mark.parametrize("has_profile", [True, False])
def test_with_shuffled_labels_the_model_no_longer_ranks(has_profile):
    card = counted("risk") if has_profile else replace(counted("risk"), profile=None)
    (problem,) = card.check(LATER, np.random.default_rng(0).permutation(LATER_Y)).problems
    assert problem.startswith("The model no longer ranks")
    before = 2 * roc_auc_score(MODELS["risk"][1] == "bad", card.totals(X)) - 1
    found = card.check(LATER, LATER_Y).expected_gini
    assert found == pytest.approx(before, abs=1e-3 if has_profile else 0.05)


def test_an_edited_model_is_not_checked():
    edited = parse(str(counted("risk")).replace("ADD 5", "ADD 6"))
    assert edited.profile is None
    text = str(edited.check(LATER))
    assert "Not checked: shifts. The model was written or edited" in text
    assert "No problems" not in text


def test_a_profile_is_saved_and_gives_no_row_away():
    assert parse(str(counted("sum"))).profile == counted("sum").profile is not None
    few = X.assign(age=X.age.mask(X.index > 2))
    profile = parse(SUM).refit(few, MODELS["sum"][1]).profile
    assert [column.typical for column in profile.columns] == [None, None]
    with pytest.raises(AntrulesError, match="No rows have these figures"):
        parse(str(counted("sum")).replace("cases {600}", "cases {0}"))


def test_a_large_fit_takes_its_profile_from_a_fair_sample():
    rows = table(40_000).drop(columns="day")
    y = outcomes(RISK, rows)
    card = ScorecardClassifier(effort=0.1).fit(rows, y).rules_
    for sampled, exact in zip(
        card.profile.columns, card.refit(rows, y).profile.columns, strict=True
    ):
        assert sampled.shares == pytest.approx(exact.shares, abs=0.01)


def test_diff_leads_with_the_served_measure_and_gives_the_swap_set():
    card, weaker = counted("risk"), parse(RISK.replace("ADD -11", "ADD 0"))
    found = card.diff(weaker, LATER, LATER_Y)
    first, is_bad = found.challenge.comparisons[0], LATER_Y == "bad"
    areas = [roc_auc_score(is_bad, each.totals(LATER)) for each in (card, weaker)]
    assert (first.measure, first.winner) == ("roc_auc", "champion")
    assert first.difference.value == pytest.approx(areas[1] - areas[0])
    swapped = (weaker.predict(LATER) == "bad") & (card.predict(LATER) != "bad")
    assert found.challenge.swaps[2][2:4] == (swapped.sum(), is_bad[swapped].sum())
    assert "the second model is worse" in str(found)


def test_diff_against_a_column_of_scores():
    rows = LATER.assign(score=-LATER.duration.mask(LATER.index < 10), y=LATER_Y)
    found = counted("risk").diff("score", rows, rows.y)
    area = roc_auc_score(rows.y[10:] == "bad", rows.duration[10:])
    assert (found.challenge.n_rows, found.challenge.is_reversed) == (890, True)
    assert found.challenge.comparisons[0].challenger == pytest.approx(area)
    lazy = dd.from_pandas(rows, npartitions=3)
    assert str(counted("risk").diff("score", lazy, lazy.y)) == str(found)
    with pytest.raises(AntrulesError, match="Did you mean 'score'"):
        counted("risk").diff("scor", rows, rows.y)


def test_the_paired_interval_of_errors_is_the_t_tests():
    first, second = (
        parse(f"{text}\ngoal: objective absolute_error") for text in (SUM, "START 4e4")
    )
    y = MODELS["sum"][1]
    found = first.diff(second, X, y).challenge.comparisons[0].difference
    ends = ttest_rel(abs(y - 4e4), abs(y - first.predict(X))).confidence_interval()
    assert (found.low, found.high) == pytest.approx(tuple(ends), rel=1e-3)
