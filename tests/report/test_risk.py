"""The figures on risk and on amounts, against independent calculations."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from antrules import RuleList, Scorecard, ScorecardClassifier, ScorecardRegressor
from antrules.errors import AntrulesWarning
from antrules.experiments import Dataset
from antrules.report import make_report
from antrules.report.kinds.classes.confusion import Confusion
from antrules.report.kinds.classes.ranking import Ranking

QUICK = {"resamples": 0, "curve": False}
random = np.random.default_rng(0)
X = pd.DataFrame(random.normal(size=(1200, 2)), columns=["debt", "age"])
Y = np.where(2 * X["debt"] - X["age"] + random.logistic(size=1200) > 2, "bad", "good")
PRICE = (100 + 20 * X["debt"] + 10 * (X["age"] > 0) + random.normal(0, 5, 1200)).to_numpy()
REGION = random.choice(["north", "south"], 1200)
WEIGHTS = random.uniform(0.2, 3, 1200)
NEW = slice(700, None)


def reported(learner, y, weights, **more):
    parts = [
        Dataset(X[rows], y[rows], sample_weight=None if weights is None else weights[rows])
        for rows in (slice(700), NEW)
    ]
    report = make_report(learner, parts[0], test=parts[1], by=REGION[NEW], **QUICK, **more)
    w = np.ones(500) if weights is None else weights[NEW]
    return report, w * w.sum() / (w @ w)  # which add up to the effective number of cases


def ranking_of(risk, event, weights=None, squares=None):
    kinds = np.column_stack([event, ~event]).astype(float)
    weights = np.ones(len(risk)) if weights is None else weights
    squares = weights if squares is None else squares
    return Ranking.of(risk, kinds * weights[:, None], kinds * squares[:, None])


@pytest.mark.parametrize("weights", [None, WEIGHTS])
def test_the_figures_on_risk_agree_with_scikit_learn(weights):
    report, w = reported(ScorecardClassifier(), Y, weights, peers=False)
    bad, risk = Y[NEW] == "bad", report.rules.predict_proba(X[NEW])[:, 0]
    ranking, auc = report.test.ranking, metrics.roc_auc_score(bad, risk, sample_weight=w)
    alarms, found, _ = metrics.roc_curve(bad, risk, sample_weight=w)
    assert (ranking.auc.value, ranking.gini.value) == pytest.approx((auc, 2 * auc - 1))
    assert ranking.ks.value == pytest.approx((found - alarms).max())
    assert report.test.figures["roc_auc"] == pytest.approx(auc)
    for cutoff in [*ranking.cutoffs().values()][1:]:
        flagged = risk >= cutoff.risk
        theirs = [
            np.average(flagged, weights=w),
            metrics.recall_score(bad, flagged, sample_weight=w),
            metrics.precision_score(bad, flagged, sample_weight=w),
            metrics.recall_score(~bad, ~flagged, sample_weight=w),
        ]
        ours = cutoff.flagged, cutoff.recall, cutoff.precision, cutoff.specificity
        assert [share.value for share in ours] == pytest.approx(theirs)
        assert np.interp(theirs[0], *np.transpose(ranking.gains())) == pytest.approx(theirs[1])
    bands = ranking.calibration()
    stated = np.average([mean for mean, _ in bands], weights=[rate.whole for _, rate in bands])
    assert stated == pytest.approx(np.average(risk, weights=w))
    for rate, rows in zip(report.test.event_rates, report.rules.matches(X[NEW]).T, strict=True):
        assert (rate.part, rate.whole) == pytest.approx((w @ (bad & rows), w @ rows))
    south, said = REGION[NEW] == "south", report.rules.predict(X[NEW]) == "bad"
    found = report.subgroups["south"]
    assert found.flagged("bad").value == pytest.approx(np.average(said, weights=w * south))
    assert found.false_alarms("bad").value == pytest.approx(
        np.average(said, weights=w * south * ~bad)
    )


@pytest.mark.parametrize(
    ("sizes", "joined"),
    [([70, 3, 3, 16], [70, 6, 16]), ([2, 9, 1], [12]), ([3] * 6, [6] * 3), ([5, 5], [5, 5])],
)
def test_a_band_of_a_few_rows_joins_a_neighbour(sizes, joined):
    counts = np.array([[1, size - 1] for size in sizes], float)
    bands = Ranking.of(np.linspace(0.9, 0.1, len(sizes)), counts).calibration()
    assert [rate.whole for _, rate in bands] == joined


@pytest.mark.parametrize(("sizes", "recalls"), [((8, 60), (0.9, 0.98)), ((90, 300), (0.6, 0.8))])
def test_the_interval_of_balanced_accuracy_holds_the_truth(sizes, recalls):
    held = []
    for first, second in np.random.default_rng(0).binomial(sizes, recalls, (1000, 2)):
        counts = np.array([[first, sizes[0] - first, 0], [sizes[1] - second, second, 0], [0] * 3])
        found = Confusion(("a", "b", "absent"), counts, counts).balanced_accuracy
        held.append(not found.excludes(np.mean(recalls)))
    assert 0.93 < np.mean(held) < 0.99


def test_a_perfect_figure_on_a_few_rows_is_not_certain():
    rows, quick = X[:20] / 2, QUICK | {"peers": False}
    rules = RuleList.parse("target y: bad, good\nIF debt > 0 THEN bad\nELSE good")
    labels = rules.predict(rows)
    found = make_report(rules, X, Y, test=(rows, labels), **quick).intervals
    assert found["balanced_accuracy"].value == 1
    assert found["balanced_accuracy"].low < 0.85
    owed = X["debt"] + (Y == "bad")
    card = ScorecardRegressor().fit(X, owed).rules_
    found = make_report(card, X, owed, test=(rows, card.predict(rows)), **quick).intervals
    assert found["coverage"].low == pytest.approx(
        stats.binomtest(20, 20).proportion_ci(method="wilson").low
    )


def test_the_interval_of_the_auc_has_delongs_variance():
    risk, event = X["debt"].to_numpy()[:300].round(1), Y[:300] == "bad"
    right = (np.sign(risk[event, None] - risk[~event]) + 1) / 2
    variance = sum(right.mean(axis).var(ddof=1) / right.shape[1 - axis] for axis in (0, 1))
    auc = ranking_of(risk, event).auc
    width = np.diff(np.log([auc.low / (1 - auc.low), auc.high / (1 - auc.high)]))[0]
    assert width == pytest.approx(2 * 1.959964 * variance**0.5 / (auc.value * (1 - auc.value)))


def test_counts_act_as_repeated_rows():
    risk, event, counts = X["debt"].to_numpy()[:60], Y[:60] == "bad", np.arange(60) % 4 + 1
    counted, listed = (
        ranking_of(risk, event, counts),
        ranking_of(*(a.repeat(counts) for a in (risk, event))),
    )
    assert (counted.auc, counted.ks) == (listed.auc, listed.ks)


@pytest.mark.parametrize("weighted", [False, True])
def test_the_intervals_cover_the_truth(weighted):
    random, covered = np.random.default_rng(1), []
    event = np.arange(400) < 80
    truths = stats.norm.cdf(2**-0.5), 2 * stats.norm.cdf(0.5) - 1
    for _ in range(300):
        weights = random.lognormal(0, 0.7 * weighted, 400)
        ranking = ranking_of((random.normal(size=400) + event).round(1), event, weights, weights**2)
        pairs = zip((ranking.auc, ranking.ks), truths, strict=True)
        covered.append([estimate.low <= truth <= estimate.high for estimate, truth in pairs])
    assert np.mean(covered, axis=0).min() >= 0.9


def test_survey_weights_narrow_no_interval():
    plain, _ = reported(ScorecardClassifier(), Y, None, peers=False)
    surveyed, _ = reported(ScorecardClassifier(), Y, (1000 * WEIGHTS).round(), peers=False)
    for of in (
        lambda p: p.confusion.recall("bad").interval,
        lambda p: vars(p.ranking.auc).values(),
    ):
        assert np.ptp([*of(surveyed.test)]) > 0.8 * np.ptp([*of(plain.test)])


def test_the_peers_learn_from_the_training_rows_and_are_tested_on_the_others():
    report, _ = reported(ScorecardClassifier(forbid=["age"]), Y, None)
    scaled = StandardScaler().fit(X[["debt"]][:700]).transform(X[["debt"]])
    risk = LogisticRegression().fit(scaled[:700], Y[:700]).predict_proba(scaled[NEW])[:, 0]
    linear, boosted = report.peers
    assert linear.ranking.auc.value == pytest.approx(metrics.roc_auc_score(Y[NEW] == "bad", risk))
    assert linear.figures["log_loss"] == pytest.approx(
        metrics.log_loss(Y[NEW] == "bad", risk), 1e-3
    )
    assert 0.75 < boosted.ranking.auc.value < linear.ranking.auc.value + 0.02


@pytest.mark.parametrize("weights", [None, WEIGHTS])
def test_the_figures_on_amounts_agree_with_scikit_learn(weights):
    report, w = reported(ScorecardRegressor(), PRICE, weights)
    actual, predicted = PRICE[NEW], report.rules.predict(X[NEW])
    r2 = metrics.r2_score(actual, predicted, sample_weight=w)
    assert report.test.figures["r2"] == pytest.approx(r2)
    assert report.baseline["r2"] <= 0 < 0.8 < report.peers[0].figures["r2"]
    south = REGION[NEW] == "south"
    parts = [*zip(report.test.line_outcomes, report.rules.matches(X[NEW]).T, strict=True)]
    parts = [(found, rows) for found, rows in parts if rows.any()]
    for found, rows in [*parts, (report.subgroups["south"], south)]:
        mae = metrics.mean_absolute_error(actual[rows], predicted[rows], sample_weight=w[rows])
        mean = np.average((actual - predicted)[rows], weights=w[rows])
        assert (found.mae, found.mean) == pytest.approx((mae, mean))
    if weights is None:
        low, high = stats.ttest_1samp((actual - predicted)[south], 0).confidence_interval()
        assert report.subgroups["south"].margin == pytest.approx((high - low) / 2)
    assert sum(band.rows for band, _ in report.analysis) == pytest.approx(
        report.test.residuals.rows
    )


def test_a_saved_model_is_judged_by_what_it_was_asked_for():
    fitted = ScorecardClassifier(min_recall={"bad": 0.95}).fit(X[:700], Y[:700])
    report, _ = reported(Scorecard.parse(str(fitted.rules_)), Y, None, peers=False)
    assert (report.measures[:2], report.limits) == (["recall", "precision"], {"recall": 0.95})
    assert "answers are right" not in report.html().partition("</header>")[0]


def test_leaks_and_calendar_time_are_on_the_page():
    table = X.assign(recovered=(Y == "bad") * PRICE, Year=2010 + np.arange(1200) // 100)
    rules = RuleList.parse("IF recovered > 0 AND Year > 2011 THEN bad\nELSE good")
    with pytest.warns(AntrulesWarning) as caught:
        opening = make_report(rules, table, Y, **QUICK).html().partition("</header>")[0]
    for text in ("Gives the target away: recovered", "calendar time: Year"):
        assert text in opening
        assert sum(text in str(warning.message) for warning in caught) == 1
