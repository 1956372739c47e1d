"""What a lender and an author ask for, against independent calculations."""

import datetime
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn import metrics
from statsmodels.stats.contingency_tables import Table2x2

from antrules import AntrulesError, RuleList, Scorecard, ScorecardClassifier, ScorecardRegressor
from antrules.experiments import Dataset
from antrules.experiments.optimism import drawn_weights
from antrules.report import make_report

QUICK = {"resamples": 0, "curve": False, "peers": False}
random = np.random.default_rng(0)
X = pd.DataFrame({"debt": random.normal(size=1600), "age": random.integers(18, 70, 1600)})
X["sex"] = np.where(X["debt"] + random.normal(size=1600) > 0, "m", "f")
X["bureau"] = (600 - 30 * X["debt"] + random.normal(0, 40, 1600)).round(-1)
Y = np.where(1.5 * X["debt"] - X["age"] / 25 + random.logistic(size=1600) > -1, "bad", "good")
WEIGHTS = random.uniform(0.2, 3, 1600)
OLD, NEW = slice(1000), slice(1000, None)
BAD = Y[NEW] == "bad"
CARD = Scorecard.parse("""
target y: bad, good
points for bad: 0 is even odds, and 5 more double them
START -14
IF debt >= -0.5 ADD 9
IF debt >= 0.7 ADD 10
IF age < 40 ADD 6
""")
RIVAL = RuleList.parse("IF debt > 0.2 THEN bad\nELSE good").refit(X[OLD], Y[OLD])
weightings = pytest.mark.parametrize("weights", [np.ones(1600), WEIGHTS], ids=["plain", "survey"])


def reported(model=CARD, weights=None, y=Y, **options):
    old, new = (
        Dataset(X[rows], y[rows], sample_weight=None if weights is None else weights[rows])
        for rows in (OLD, NEW)
    )
    return make_report(model, old, test=new, **QUICK | options)


@weightings
def test_the_strategy_table(weights):
    table, w = reported(weights=weights, gain=100, loss=400).tables()["cutoffs"], weights[NEW]
    totals = CARD.totals(X[NEW])
    assert table["totals"].tolist() == [
        "none",
        *(f"{t:g} or more" for t in np.unique(totals)[::-1]),
    ]
    for line in table[1:-1].itertuples():
        approved = totals < float(line.totals.split()[0])
        assert line.approved == pytest.approx(np.average(approved, weights=w))
        assert line.bad_rate == pytest.approx(np.average(BAD, weights=w * approved))
        profits = approved * np.where(BAD, -400, 100)
        assert line.profit == pytest.approx(np.average(profits, weights=w))


@pytest.mark.parametrize(("loss", "verdict"), [(100, "note"), (1000, "caution")])
def test_a_cutoff_that_gives_up_much_profit_is_a_caution(loss, verdict):
    findings = reported(gain=100, loss=loss).document.findings()
    assert [each.verdict for *_, each in findings if "breaks even" in each.text] == [verdict]


def test_the_page_is_the_same_on_any_number_of_cores():
    options = {"weights": WEIGHTS, "by": "sex", "peers": True, "resamples": 2, "bootstraps": 2}
    one, two = (reported(ScorecardClassifier(), n_jobs=n, **options) for n in (1, 2))
    assert one.html() == two.html()
    assert one.peers and one.studies.optimism


def test_a_given_cutoff_is_the_reported_models_own():
    report = reported(CARD.refit(X[OLD], Y[OLD]), cutoff=-5)
    assert report.rules == replace(CARD, cutoff=-5).refit(X[OLD], Y[OLD])
    assert report.test.figures["flagged"] == pytest.approx((CARD.totals(X[NEW]) >= -5).mean())


def test_a_lists_cutoffs_name_its_rules():
    rules = RuleList.parse("IF debt < -1 THEN good\nIF debt > 0.5 THEN bad\nELSE good")
    assert reported(rules).tables()["cutoffs"]["rules"].tolist() == ["none", "2", "and 3", "and 1"]


def test_no_cutoff_gives_away_the_rate_of_a_few_rows():
    fourth = np.sort(X["debt"][NEW])[-4]
    text = f"IF debt > {fourth:.6f} THEN bad\nIF debt > 0.5 THEN bad\nELSE good"
    rules = RuleList.parse(text).refit(X[OLD], Y[OLD])
    table = reported(rules).tables()["cutoffs"]
    assert table["rules"].tolist() == ["none", "1, 2", "and 3"]
    flagged = reported().tables()["cutoffs"]["flagged"] * len(Y[NEW])
    assert np.diff(flagged).round().min() >= 5


@weightings
def test_subgroups_by_several_columns(weights):
    report = reported(weights=weights, by=["sex", "age"])
    tables, w = report.tables(), weights[NEW]
    assert len(tables["subgroups_2"]) == 4
    risk, men = CARD.predict_proba(X[NEW])[:, 0], (X["sex"][NEW] == "m").to_numpy()
    found = tables["subgroups"].set_index("group").loc["m"]
    assert found["auc"] == pytest.approx(metrics.roc_auc_score(BAD, risk, sample_weight=w * men))
    assert found["observed_over_expected"] == pytest.approx((w * men) @ BAD / ((w * men) @ risk))
    approved = CARD.predict(X[NEW]) == "good"
    theirs = Table2x2(metrics.confusion_matrix(~men, ~approved, sample_weight=w))
    found = tables["subgroups_decisions"].set_index("group").loc["m"]
    assert found["impact_ratio"] == pytest.approx(theirs.riskratio)
    ends = found[["impact_ratio_low", "impact_ratio_high"]].tolist()
    if weights is WEIGHTS:  # a weight is no count
        assert np.ptp(ends) > np.ptp(theirs.riskratio_confint())
    else:
        assert ends == pytest.approx(theirs.riskratio_confint())
    assert "adverse-impact ratio of “m”" in report.html().partition("</header>")[0]


@weightings
def test_each_bins_interval_is_that_of_logistic_regression(weights):
    table = reported(weights=weights).tables()["bins"].set_index("bin")
    debt, age = X["debt"][OLD], X["age"][OLD]
    design = sm.add_constant(np.column_stack([debt < -0.5, debt >= 0.7, age < 40]) * 1.0)
    model = sm.GLM(Y[OLD] == "bad", design, sm.families.Binomial(), var_weights=weights[OLD])
    theirs = model.fit(cov_type="HC0" if weights is WEIGHTS else "nonrobust").conf_int()[1:]
    ours = table.loc[["under -0.5", "0.7 or more", "under 40"]]
    assert ours[["odds_ratio_low", "odds_ratio_high"]].values == pytest.approx(np.exp(theirs), 1e-4)
    points = theirs * 5 / np.log(2) + [[9], [9], [0]]
    assert ours[["estimate_low", "estimate_high"]].values == pytest.approx(points, 1e-4)


def test_a_curves_knots_get_the_intervals_of_least_squares():
    y = (10 * X["debt"].clip(0, 1) + np.random.default_rng(1).normal(size=1600)).to_numpy()
    card = Scorecard.parse("START 0\nADD 9 PER debt FROM 0 TO 1")
    line = reported(card, y=y).tables()["bins"].set_index("bin").loc["at 1"]
    fit = sm.OLS(y[OLD], sm.add_constant(X["debt"][OLD].clip(0, 1).values)).fit(cov_type="HC0")
    assert [line["estimate_low"], line["estimate_high"]] == pytest.approx(fit.conf_int()[1])


@weightings
def test_an_existing_score_is_compared_and_kept_from_the_learner(weights):
    report, w = reported(ScorecardClassifier(), weights, challenger="bureau"), weights[NEW]
    [found], challenge = report.challenge.comparisons, report.challenge
    assert found.challenger == pytest.approx(
        metrics.roc_auc_score(BAD, -X["bureau"][NEW], sample_weight=w)
    )
    assert (found.winner, challenge.is_reversed) == ("champion", True)
    _, only_ours, only_theirs, _ = challenge.swaps
    assert only_ours.rows == pytest.approx(only_theirs.rows)
    assert only_ours.events > only_theirs.events
    assert "bureau" not in [*report.unused_columns, *report.rules.columns_by_name]


def test_a_challenger_may_use_a_column_that_the_learner_does_not_see():
    report = reported(ScorecardClassifier(), challenger=RIVAL, ignore=["debt", "bureau", "sex"])
    assert report.challenge.comparisons[0].winner == "challenger"
    ours, theirs = (model.predict(X[NEW]) == "bad" for model in (report.rules, RIVAL))
    swaps = report.tables()["swap_set"]
    assert swaps["rows"].tolist() == metrics.confusion_matrix(theirs, ours).ravel().tolist()
    assert swaps["rate_count"][2] == (BAD & theirs & ~ours).sum()


def test_the_bootstrap_repeats_the_search_and_takes_back_most_of_its_luck():
    gaps = []
    for seed in range(4):
        random = np.random.default_rng(seed)
        table = random.normal(size=(2200, 12))
        y = table[:, :4].sum(axis=1) / 2 + random.logistic(size=2200) > 0
        options = QUICK | {"bootstraps": 6, "test_share": 0, "n_jobs": 1}
        report = make_report(ScorecardClassifier(), table[:200], y[:200], **options)
        found = report.studies.optimism["roc_auc"]
        risks = report.rules.predict_proba(table)[:, 1]
        assert found.apparent == pytest.approx(metrics.roc_auc_score(y[:200], risks[:200]))
        true = metrics.roc_auc_score(y[200:], risks[200:])
        gaps.append([found.apparent - true, found.corrected - true])
    apparent, corrected = np.mean(gaps, axis=0)
    assert abs(corrected) < apparent / 2


def test_the_bootstrap_draws_whole_groups_and_counted_cases():
    data = Dataset(X[:40], Y[:40], groups=np.arange(40) // 4)
    drawn = drawn_weights(data.cases, 5).reshape(5, 10, 4)
    assert (drawn == drawn[..., :1]).all()
    assert (drawn.sum(axis=(1, 2)) == 40).all()
    drawn = drawn_weights(replace(data, groups=None, sample_weight=[100] * 40).cases, 5)
    assert (drawn.sum(axis=1) == 4000).all()
    assert 5 < drawn.std() < 15


def test_the_baselines_cost_is_that_of_the_answer_that_it_names():
    report = reported(ScorecardClassifier(costs={"bad": {"good": 5}}))
    line = report.tables()["measures"].set_index("measure").loc["Cost per row"]
    assert (line["baseline_answer"], line["baseline"]) == (
        "always “bad”",
        pytest.approx((~BAD).mean()),
    )


def test_an_edited_model_is_not_said_to_have_passed_its_checks():
    for model, is_unchecked in ((CARD, True), (CARD.refit(X[OLD], Y[OLD]), False)):
        found = reported(model).document.findings()
        verdicts = [each.verdict for _, section, each in found if section.id == "rules"]
        assert ("unchecked" in verdicts) == is_unchecked


def test_a_rule_that_owes_its_rate_to_an_earlier_one_says_so():
    rules = RuleList.parse("IF debt < 0.8 THEN good\nIF age < 50 THEN bad\nELSE good")
    report = reported(rules.refit(X[OLD], Y[OLD]))
    alone = report.tables()["rules_alone"]["rate_alone"]
    assert alone[1] == pytest.approx(BAD[X["age"][NEW] < 50].mean())
    assert "Rule 2 owes more to the rules before it" in report.html()
    [reasons] = report.rules.reasons(pd.DataFrame({"debt": [2], "age": [20]}), 2).tolist()
    assert reasons == ["debt is at least 0.8 (or missing)", "age is below 50"]


def test_the_digests_follow_the_values():
    def digest(table):
        return make_report(CARD, table, Y, **QUICK).sources["training"].digest

    assert digest(X) == digest(X.copy()) != digest(X.assign(age=X["age"] + (X.index == 7)))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": RIVAL, "cutoff": 3}, "for a scorecard"),
        ({"gain": 1}, "both the gain"),
        ({"challenger": "sex"}, "must hold numbers"),
        ({"challenger": "buro"}, "no column 'buro'"),
        ({"challenger": ScorecardClassifier()}, "fitted already"),
        ({"challenger": RuleList.parse("ELSE yes")}, "challenger's classes"),
        ({"challenger": Scorecard.parse("START 3")}, "predicts amounts"),
        ({"by": ["sex", "agee"]}, "Did you mean 'age'"),
        ({"ignore": ["Sex"]}, "Did you mean 'sex'"),
        ({"labels": {"age": {"title": "Age"}}}, "label, reason, code"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(AntrulesError, match=message):
        reported(**options)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("task", ["risk", "three classes", "amount", "constant", "no signal"])
def test_any_kind_of_column_and_model_gives_a_whole_page(task):
    steps = np.arange(300)
    table = pd.DataFrame(
        {
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(steps * 7 % 300, "D"),
            "wait": pd.to_timedelta(steps * 31 % 300, "min"),
            "hour": [datetime.time(step % 24) for step in steps],
            "flag": steps % 5 < 2,
        }
    )
    signal = (
        (steps * 7 % 300 > 99) * 1.0 + (steps * 31 % 300 > 99) + (steps % 24 > 9) + table["flag"]
    )
    y = {"risk": signal > 2, "three classes": signal.clip(1, 3).astype(int), "amount": signal}
    y |= {"constant": np.ones(300), "no signal": Y[:300]}
    learner = ScorecardRegressor() if task in ("amount", "constant") else ScorecardClassifier()
    options = QUICK | {"by": ["hour", "wait"], "show_rows": 2, "bootstraps": 2, "n_jobs": 1}
    report = make_report(learner, table, y[task], **options)
    shown = re.sub(r"<(style|pre)>.*?</\1>", "", report.html(), flags=re.DOTALL)
    assert not re.search(r"\b(nan|inf|None)\b", shown)
    assert report.tables("pyarrow").keys() >= {"card", "example", "optimism", "subgroups_2"}
