"""Reports on rates and on times to an event, against statsmodels and the scikits."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.metrics import roc_auc_score
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.metrics import brier_score, concordance_index_censored, cumulative_dynamic_auc
from sksurv.nonparametric import kaplan_meier_estimator
from sksurv.util import Surv
from statsmodels.stats.rates import confint_poisson

from antrules import AntrulesError, RuleList, Scorecard, ScorecardRegressor, ScorecardSurvival
from antrules.experiments import Dataset
from antrules.model.kinds.measures import Predictions
from antrules.report import make_report
from antrules.report.kinds.rates.experience import Experience, gini
from antrules.report.kinds.survival.assessor import SurvivalPeers
from antrules.report.performance import Decisions
from antrules.stats.cox import Cox

QUICK = {"resamples": 0, "curve": False, "peers": False}
BINS = """
age
  under 60  {}
  60 or more  {}
  missing  {}
grade
  "III"  {}
  other or missing  {}
"""
CARD = Scorecard.parse(
    "antrules 3\ntarget days (time to died, risk by 400, 900)\n"
    "points for died: 4 is the baseline, and 5 more double the hazard\nSTART 0\n"
    + BINS.format(0, 5, 2, 4, 0)
)
TARIFF = Scorecard.parse(
    "antrules 3\ntarget claims (rate per years)\nSTART 0.3\n"
    + BINS.format("x 1", "x 2", "x 1.5", "x 1.7", "x 1")
)
GROUPS = RuleList.parse(
    "target days (time to died, risk by 400)\nIF age = 33 AND site = north AND grade = I THEN 1\n"
    "IF age >= 60 THEN 1.5\nELSE 0.7"
)


def rows(seed=0, n=600):
    random = np.random.default_rng(seed)
    X = pd.DataFrame({"age": random.integers(30, 90, n)})
    X["grade"], X["site"] = random.choice(["I", "II", "III"], n), random.choice(["north", "s"], n)
    ratio = np.exp(0.7 * (X["age"] >= 60) + 0.55 * (X["grade"] == "III"))
    lives, ends = random.exponential(1500 / ratio), random.uniform(50, 2500, n)
    # Times that differ, and that have no more digits than a life table keeps.
    days = 4.0 * (1 + np.minimum(lives, ends).argsort().argsort()) * 600 / n
    years = random.uniform(0.1, 1, n)
    outcomes = {"days": days, "died": lives <= ends, "years": years}
    outcomes |= {"claims": random.poisson(0.3 * ratio * years), "w": random.integers(1, 4, n)}
    return X, pd.DataFrame(outcomes)


X, Y = rows()
DESIGN = np.column_stack([X["age"] >= 60, X["grade"] == "III"]) * 1.0
REPEATED = np.repeat(np.arange(len(X)), Y["w"])
SURVIVAL = Surv.from_arrays(Y["died"], Y["days"])


def cohort(X=X, Y=Y, **options):
    return Dataset(X, Y["days"], event=Y["died"], **options)


def policies(X=X, Y=Y, **options):
    return Dataset(X, Y["claims"], exposure=Y["years"], **options)


def said_of(rates, data, is_sample=False):
    cases = replace(data.cases, is_sample=is_sample)
    return Decisions(Predictions(np.arange(len(rates)), np.asarray(rates)), cases)


def verdicts(report, section):
    return [(f.verdict, f.text) for _, s, f in report.document.findings() if s.id == section]


@pytest.fixture(scope="module")
def survival():
    return make_report(CARD, cohort(), by="site", **QUICK)


@pytest.fixture(scope="module")
def tariff():
    return make_report(TARIFF, policies(), by="site", **QUICK)


@pytest.mark.parametrize("is_late", [False, True])
def test_curves_and_numbers_at_risk_are_scikit_survivals(is_late):
    entry = np.floor(Y["days"] * 0.4) * (X.index % 2) + 0.5 if is_late else None
    report = make_report(GROUPS, cohort(entry=entry), **QUICK)
    old, tables = (X["age"] >= 60).to_numpy(), report.tables()
    times, alive, ends = kaplan_meier_estimator(
        Y["died"][old], Y["days"][old], entry[old] if is_late else None, conf_type="log-log"
    )
    curve = tables["risk_curves"].query("group == 'Rule 2' and observed > 0")
    at = times.searchsorted(curve["time"], "right") - 1
    assert len(curve) > 30
    assert np.allclose(curve["observed"], 1 - alive[at])
    assert np.allclose(curve[["observed_high", "observed_low"]].T, 1 - ends[:, at])
    has_entered = entry < 500 if is_late else True
    at_risk = tables["at_risk"].set_index("group")["at_500"]
    assert at_risk["Rule 2"] == (old & (Y["days"] >= 500) & has_entered).sum()
    assert tables["calibration"]["brier"].isna().all() == is_late


def test_figures_by_each_horizon_are_scikit_survivals(survival):
    totals, risks = survival.stated.predict(X), survival.stated.predict_risk(X)
    found = survival.tables()["calibration"]
    assert np.allclose(found["predicted"], risks.mean(axis=0))
    assert np.allclose(found["brier"], brier_score(SURVIVAL, SURVIVAL, 1 - risks, [400, 900])[1])
    capped = Surv.from_arrays(Y["died"] & (Y["days"] < 2000), Y["days"])
    assert np.allclose(found["auc"], cumulative_dynamic_auc(capped, capped, totals, [400, 900])[0])
    concordance, slope = survival.tables()["discrimination"]["training"]
    assert concordance == pytest.approx(concordance_index_censored(Y["died"], Y["days"], totals)[0])
    theirs = sm.PHReg(Y["days"], totals[:, None] * np.log(2) / 5, Y["died"]).fit()
    assert slope == pytest.approx(theirs.params[0])


def test_a_cards_hazard_ratios_are_coxs(survival):
    bins = survival.tables()["bins"].set_index("bin")
    theirs = np.exp(sm.PHReg(Y["days"], DESIGN, Y["died"]).fit().conf_int()[1])
    assert np.allclose(
        bins.loc['"III"', ["hazard_ratio_low", "hazard_ratio_high"]].tolist(), theirs
    )


@pytest.mark.parametrize("is_late", [False, True])
def test_the_test_of_proportional_hazards_is_the_score_test_on_split_rows(is_late):
    time, died, design = np.ceil(Y["days"] / 200).to_numpy(), Y["died"].to_numpy(), DESIGN
    entry = np.floor(time / 2) * (np.arange(len(time)) % 2) * is_late
    y, ones = Dataset(X, time, event=died, entry=entry).cases.y, np.ones(len(time))
    fit = sm.PHReg(time, design, died, entry=entry + 0.5).fit()
    ours = Cox.of(design, y, ones, ones)
    assert np.allclose(
        [ours.regression.coefficients, ours.regression.errors], [fit.params, fit.bse]
    )

    steps = np.arange(1, time.max() + 1)
    is_at_risk = (entry[:, None] < steps) & (steps <= time[:, None])
    row, step = np.nonzero(is_at_risk)
    event = died[row] & (time[row] == steps[step])
    risk_before = 1 - np.cumprod([1, *(1 - np.bincount(step, event) / np.bincount(step))])
    for column, statistic in enumerate(ours.drift_statistics()):
        wider = np.column_stack([design[row], design[row, column] * risk_before[step]])
        split = sm.PHReg(steps[step], wider, event, strata=step)
        score, hessian = split.score(np.r_[fit.params, 0]), split.hessian(np.r_[fit.params, 0])
        assert statistic == pytest.approx(score @ np.linalg.solve(-hessian, score), rel=1e-5)


def test_with_sampling_weights_coxs_errors_and_test_hold_their_level():
    ratios, statistics = [], []
    for seed in range(150):
        random = np.random.default_rng(seed)
        x, weights = random.normal(size=(300, 1)), random.uniform(0.2, 30, 300)
        lives = random.exponential(np.exp(-0.5 * x[:, 0]))
        y = Dataset(x, np.minimum(lives, 1), event=lives < 1).cases.y
        fit = Cox.of(x, y, weights, weights**2)
        ratios.append((fit.regression.coefficients[0] - 0.5) / fit.regression.errors[0])
        statistics.append(fit.drift_statistics()[0])
    assert 0.85 < np.std(ratios) < 1.2
    assert 0.7 < np.mean(statistics) < 1.4


def test_an_effect_that_fades_is_named_and_a_steady_one_is_not():
    named = []
    for seed in range(5):
        X, Y = rows(seed, 2400)
        steady = verdicts(make_report(CARD, cohort(X, Y), **QUICK), "proportional")
        Y.loc[(X["grade"] == "III") & (X.index % 3 == 0) & (Y["days"] > 900), "died"] = False
        Y.loc[(X["grade"] == "III") & (X.index % 3 == 1) & (Y["days"] > 900), "died"] = False
        [(_, text)] = verdicts(make_report(CARD, cohort(X, Y), **QUICK), "proportional")
        named.append((steady[0][0] == "passed", "grade" in text, " age" not in text))
    assert (np.sum(named, axis=0) >= 4).all()


@pytest.mark.parametrize(("model", "data"), [(CARD, cohort), (GROUPS, cohort), (TARIFF, policies)])
def test_weights_give_the_figures_of_repeated_rows(model, data):
    weighted = make_report(model, data(sample_weight=Y["w"]), **QUICK).tables()
    repeated = make_report(model, data(X.iloc[REPEATED], Y.iloc[REPEATED]), **QUICK).tables()
    names = {"calibration", "discrimination", "bins", "lift", "measures"} & {*weighted}
    assert len(names) >= 2
    for name in names:
        figures = (each[name].filter(regex="(?<!_low)(?<!_high)$") for each in (weighted, repeated))
        pd.testing.assert_frame_equal(*figures, rtol=1e-5)


def test_weights_that_count_cases_give_the_intervals_of_repeated_rows():
    def figures(rows, weights):
        fit = Cox.of(DESIGN[rows], cohort().cases.y[rows], weights, weights)
        data = policies(X.iloc[rows], Y.iloc[rows], sample_weight=weights)
        decisions = said_of(TARIFF.predict(X)[rows], data)
        [overall] = Experience.of_each(decisions, [slice(None)])
        return (
            *fit.regression.errors,
            *fit.drift_statistics(),
            gini(decisions).low,
            overall.rate.low,
        )

    counted = figures(np.arange(len(X)), Y["w"].to_numpy(float))
    assert counted == pytest.approx(figures(REPEATED, np.ones(len(REPEATED))))


def test_the_linear_peer_is_coxs_regression_with_a_ridge():
    peers = SurvivalPeers(cohort().cases, CARD.goal, None)
    linear, _ = peers.models({})
    peers.fit(linear, DESIGN)
    theirs = CoxPHSurvivalAnalysis(alpha=10).fit(DESIGN, SURVIVAL).coef_
    assert np.allclose(linear.coef_, theirs, atol=0.005)


def test_a_reader_gets_each_risk_from_the_page(survival):
    tables, card = survival.tables(), survival.stated
    points = tables["card"].set_index("bin")["points"]
    totals = np.where(DESIGN[:, 0], points["60 or more"], points["under 60"])
    totals += np.where(DESIGN[:, 1], points['"III"'], points["other or missing"])
    risks = tables["totals"].set_index("total_from").loc[totals, ["risk_400", "risk_900"]]
    assert np.allclose(risks, card.predict_risk(X))
    formula = r"total − (\S+)\) ÷ (\d+)\)\), where b is (\S+), then (\S+)\.<"
    base, double, *baseline = map(float, re.search(formula, survival.html()).groups())
    ratios = 2 ** ((totals[:, None] - base) / double)
    assert np.allclose(1 - (1 - np.array(baseline)) ** ratios, risks)
    assert "competing event" in survival.html()


def test_gini_is_the_area_under_a_roc_curve_of_amounts_against_exposure():
    rates = TARIFF.predict(X)
    sides, weights = np.repeat([1, 0], len(X)), np.r_[Y["claims"] * Y["w"], Y["years"] * Y["w"]]
    area = roc_auc_score(sides, np.tile(rates, 2), sample_weight=weights)
    found = gini(said_of(rates, policies(sample_weight=Y["w"])))
    assert found.value == pytest.approx(2 * area - 1)


def test_intervals_of_costs_hold_their_level_with_sampling_weights():
    ginis, errors, holds = [], [], []
    for seed in range(200):
        random = np.random.default_rng(seed)
        rates, years = random.choice([0.1, 0.2, 0.5], 800), random.uniform(0.1, 1, 800)
        costs = random.gamma(random.poisson(rates * years) * 2, 500)
        data = Dataset(rates[:, None], costs, exposure=years, sample_weight=random.random(800))
        decisions = said_of(1000 * rates, data, is_sample=True)
        ginis.append((found := gini(decisions)).value)
        errors.append((found.high - found.value) / 1.96)
        holds.append(not Experience.of_each(decisions, [slice(None)])[0].ratio.excludes(1))
    assert np.mean(errors) == pytest.approx(np.std(ginis), rel=0.15)
    assert 0.92 < np.mean(holds) < 0.99


def test_actual_against_expected_adds_up_by_column_and_has_poissons_interval(tariff):
    frame = Y.assign(expected=TARIFF.predict(X) * Y["years"])
    found = tariff.tables()["actual_to_expected"]
    assert [*found["column"].unique()] == ["age", "grade", "site", "years"]
    theirs = frame.groupby(X["site"])[["years", "claims", "expected"]].sum()
    assert np.allclose(found.query("column == 'site'")[["exposure", "actual", "expected"]], theirs)
    assert np.allclose(found.groupby("column")["actual"].sum(), Y["claims"].sum())
    assert tariff.tables()["lift"]["expected_rate"].is_monotonic_increasing
    ratio = Experience(50, 50, 40, 12, 8.5, 1).ratio
    assert np.allclose([ratio.low, ratio.high], confint_poisson(12, 8.5, method="exact-c"))


def test_a_tariffs_plain_factors_are_those_of_poisson_regression(tariff):
    model = sm.GLM(Y["claims"], sm.add_constant(DESIGN), sm.families.Poisson(), exposure=Y["years"])
    theirs = np.exp(np.array(model.fit(cov_type="HC0").conf_int())[2])
    bins = tariff.tables()["bins"].set_index("bin")
    assert np.allclose(bins.loc['"III"', ["estimate_low", "estimate_high"]].tolist(), theirs)


def test_a_column_that_the_tariff_misses_is_named():
    found = []
    for seed in range(5):
        X, Y = rows(seed, 2400)
        fair = verdicts(make_report(TARIFF, policies(X, Y), **QUICK), "experience")
        Y["claims"] *= np.where(X["site"] == "north", 2, 1)
        missed = verdicts(make_report(TARIFF, policies(X, Y), **QUICK), "experience")
        found.append(([v for v, _ in fair] == ["passed"], "site is north" in str(missed)))
    assert (np.sum(found, axis=0) >= 4).all()


def test_a_few_rows_show_no_figures_and_leave_no_remainder():
    few = X.assign(age=X["age"].mask(X.index < 3))
    tables = make_report(TARIFF, policies(few), by="age", **QUICK).tables()
    assert tables["card"].set_index("bin")["rate_rows_given"].isna()["missing"]
    assert tables["subgroups"].set_index("group").loc["(missing)"].count() == 1
    ages = tables["actual_to_expected"].query("column == 'age'")
    assert ages["rows"].min() >= 5
    assert ages["actual"].sum() == Y["claims"].sum()
    tables = make_report(CARD, cohort(few), by="age", **QUICK).tables()
    assert tables["card"].set_index("bin")["observed_rows_given"].isna()["missing"]
    assert tables["subgroups"].set_index("group").loc["(missing)"].count() == 1
    assert "Rule 1" not in {
        *make_report(GROUPS, cohort(), **QUICK).tables()["risk_curves"]["group"]
    }


def test_nor_do_a_few_rows_of_classes():
    few, died = X.assign(age=X["age"].mask(X.index < 3)), Y["died"].map({True: "yes", False: "no"})
    rules = RuleList.parse(
        "target died: no, yes\nIF age IS MISSING THEN yes\nIF age > 60 THEN yes\nELSE no"
    )
    tables = make_report(rules, few, died, by="age", **QUICK).tables()
    assert tables["rules"]["rate"].isna().tolist() == [True, False, False]
    assert tables["rules_alone"][["lift", "events"]].iloc[0].isna().all()
    assert tables["subgroups"].set_index("group").loc["(missing)"].count() == 1
    assert tables["subgroups_decisions"].set_index("group").loc["(missing)"].count() == 0


@pytest.mark.parametrize(
    ("learner", "data", "measure"),
    [
        (ScorecardSurvival(), cohort, "concordance"),
        (ScorecardRegressor(), policies, "deviance_explained"),
    ],
)
def test_a_learner_gets_held_out_figures_peers_and_studies(learner, data, measure):
    options = {"resamples": 2, "bootstraps": 2, "curve": False, "n_jobs": 1}
    report = make_report(learner, data(X.assign(old=X["age"] / 100)), challenger="old", **options)
    assert report.is_held_out
    assert not report.studies.failures
    assert [peer.paired.measure for peer in report.peers] == [measure] * 2
    assert report.challenge.comparisons[0].measure == measure
    assert measure in report.studies.optimism
    assert "nan" not in re.findall("[a-z]+", report.html())


@pytest.mark.parametrize(("model", "data"), [(CARD, cohort), (GROUPS, cohort), (TARIFF, policies)])
def test_test_rows_with_no_event_are_said_to_prove_nothing(model, data):
    new_X, new_Y = rows(1, 40)
    test = data(new_X, new_Y.assign(died=False, claims=0, days=new_Y["days"] / 10))
    report = make_report(model, data(), test=test, **QUICK | {"peers": True})
    assert [v for v, _ in verdicts(report, "horizons") + verdicts(report, "lift")] == ["unchecked"]
    assert "nan" not in re.findall("[a-z]+", report.html())


@pytest.mark.filterwarnings("ignore:The rows support no rule")
@pytest.mark.parametrize(
    ("learner", "data"), [(ScorecardSurvival(), cohort), (ScorecardRegressor(), policies)]
)
def test_a_model_with_no_rule_has_a_page_that_fails_it(learner, data):
    report = make_report(learner, data(X[["site"]]), **QUICK)
    assert not len(report.rules)
    assert report.document.findings()[0][2].verdict == "failed"
    assert "nan" not in re.findall("[a-z]+", report.html())


def test_what_does_not_apply_is_refused():
    with pytest.raises(AntrulesError, match="none to show"):
        make_report(CARD, cohort(), show_rows=3, **QUICK)
    with pytest.raises(AntrulesError, match="challenger predicts rates"):
        make_report(CARD, cohort(), challenger=TARIFF, **QUICK)
