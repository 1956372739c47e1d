"""The learners of the time to an event."""

import pickle
from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV

from antrules import AntrulesError, ColonySurvival, ScorecardRegressor, ScorecardSurvival
from antrules.binning import sampling
from antrules.estimators.recorded import learner_of
from antrules.frames.codings import SURVIVAL
from antrules.model.loading import parse
from antrules.stats.hazards import PartialLikelihood, RiskSets

BOTH = pytest.mark.parametrize("learner", [ScorecardSurvival, ColonySurvival])
pytestmark = pytest.mark.filterwarnings("ignore:The rows support no rule")


def cohort(n_rows, seed=0, strength=1.0):
    """Smoking doubles the hazard, and being 60 or more triples it."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "age": random.integers(30, 90, n_rows),
            "smoker": random.choice(["no", "yes"], n_rows),
            "site": random.choice([*"abcd"], n_rows),
            "noise": random.normal(size=n_rows),
        }
    )
    hazards = 0.05 * (2.0 ** (X.smoker == "yes") * 3.0 ** (X.age >= 60)).to_numpy() ** strength
    ends, lost = random.exponential(1 / hazards), random.uniform(0, 15, n_rows)
    return X, np.minimum(ends, lost), ends <= lost, hazards


@cache
def planted(learner, seed):
    X, time, event, hazards = cohort(4000, seed)
    return learner().fit(X, time, event=event), X, hazards


def hazard_ratio(card, X, column, low, high):
    gap = card.predict(X.assign(**{column: high})) - card.predict(X.assign(**{column: low}))
    return 2 ** (gap.mean() / card.rules_.scale.double)


def test_the_gradient_is_that_of_breslows_likelihood():
    random = np.random.default_rng(0)
    time, event = random.integers(2, 8, 40), random.random(40) < 0.6
    entry, weights = random.integers(0, time), random.uniform(0.5, 2, 40)
    y = SURVIVAL.read({"y": time, "event": event, "entry": entry})[1]
    loss = PartialLikelihood(event * 1.0, weights, risk_sets=RiskSets.of(y, weights))

    def plain(totals):
        at_risk = (entry < time[:, None]) & (time[:, None] <= time)
        return -(weights * event) @ (totals - np.log(at_risk @ (weights * np.exp(totals))))

    totals, other = random.normal(size=(2, 40))
    assert loss.value(totals) - loss.value(other) == pytest.approx(plain(totals) - plain(other))
    slopes = [(plain(totals + step) - plain(totals - step)) / 2e-6 for step in 1e-6 * np.eye(40)]
    np.testing.assert_allclose(-weights * loss.residuals(totals), slopes, atol=1e-5)
    np.testing.assert_allclose(loss.held(totals).residuals(totals), loss.residuals(totals))


def test_the_risk_sets_of_some_rows_are_their_own():
    random = np.random.default_rng(0)
    time, event = random.integers(2, 30, 60), random.random(60) < 0.5
    y = SURVIVAL.read({"y": time, "event": event, "entry": random.integers(0, time)})[1]
    weights, rows = random.uniform(0.5, 2, 60), random.permutation(60)[:25]
    taken = RiskSets.of(y, weights).take(rows, event[rows], weights[rows])
    np.testing.assert_equal(taken, RiskSets.of(y[rows], weights[rows]))
    times = np.unique(time[rows][event[rows]])
    np.testing.assert_equal(taken.last, (times <= time[rows, None]).sum(axis=1))
    np.testing.assert_equal(taken.first, (times <= y["entry"][rows, None]).sum(axis=1))


def test_a_card_recovers_planted_hazards():
    found = 0
    for seed in range(10):
        card, X, _ = planted(ScorecardSurvival, seed)
        assert all(number % 1 == 0 for number in card.rules_.numbers)
        ratios = hazard_ratio(card, X, "smoker", "no", "yes"), hazard_ratio(card, X, "age", 50, 70)
        used = {*card.rules_.columns_by_name}
        found += np.allclose(ratios, (2, 3), rtol=0.15) and used == {"age", "smoker"}
    assert found >= 8


@BOTH
def test_planted_risks_are_recovered(learner):
    found = 0
    for seed in range(10):
        model, X, hazards = planted(learner, seed)
        risks = model.predict_risk(X, at=5)
        found += np.abs(risks - (1 - np.exp(-5 * hazards))).mean() < 0.025
    assert found >= 8


@BOTH
@pytest.mark.parametrize("n_rows", [200, 2500])
def test_noise_gives_no_rule(learner, n_rows):
    cohorts = (cohort(n_rows, seed, strength=0) for seed in range(20))
    sizes = [len(learner().fit(X, time, event=event).rules_) for X, time, event, _ in cohorts]
    assert sizes.count(0) >= 18


def test_noise_with_a_dozen_events_gives_no_card():
    """So few cannot give much evidence against a signal, so shuffles must decide."""
    cohorts = (cohort(40, seed, strength=0) for seed in range(20))
    cards = [ScorecardSurvival().fit(X, time, event=event).rules_ for X, time, event, _ in cohorts]
    assert sum(map(bool, cards)) <= 2


def test_a_card_finds_a_strong_interaction():
    found = 0
    for seed in range(5):
        X = cohort(2000, seed)[0]
        both = (X.smoker == "yes") & (X.age >= 60)
        time = np.random.default_rng(seed).exponential(20 / 4**both)
        card = ScorecardSurvival().fit(X, time.clip(max=8), event=time < 8)
        ratios = [hazard_ratio(card, X.assign(age=age), "smoker", "no", "yes") for age in (45, 75)]
        found += ratios[1] > 2 * ratios[0]
    assert found >= 4


@BOTH
def test_delayed_entry_gives_no_credit_for_the_time_before_it(learner):
    X, time, event, hazards = cohort(8000)
    entry = np.random.default_rng(1).uniform(0, 6, len(X)) * (X.site == "a").to_numpy()
    X, time, event, hazards, entry = (a[entry < time] for a in (X, time, event, hazards, entry))
    assert "site" in learner().fit(X, time, event=event).rules_.columns_by_name
    model = learner().fit(X, time, event=event, entry=entry)
    assert "site" not in model.rules_.columns_by_name
    assert np.abs(model.predict_risk(X, at=5) - (1 - np.exp(-5 * hazards))).mean() < 0.025


def test_ties_leave_the_hazards_about_as_they_are():
    X, time, event, _ = cohort(4000)
    card = ScorecardSurvival().fit(X, np.ceil(2 * time), event=event)
    assert hazard_ratio(card, X, "age", 55, 65) == pytest.approx(3, rel=0.15)


@BOTH
def test_weights_undo_a_sampled_cohort(learner):
    X, time, event, hazards = cohort(9000)
    kept = event | (np.arange(len(X)) % 3 == 0)
    weights = np.where(event, 1, 3.01)[kept]
    model = learner().fit(X[kept], time[kept], weights, event=event[kept])
    assert np.abs(model.predict_risk(X, at=5) - (1 - np.exp(-5 * hazards))).mean() < 0.025


@BOTH
def test_the_order_of_rows_and_the_unit_of_time_change_no_score(learner):
    X, time, event, _ = cohort(600)
    first = learner().fit(X, time, event=event)
    second = learner().fit(X[::-1], 365 * time[::-1], event=event[::-1])
    np.testing.assert_array_equal(first.predict(X), second.predict(X))


@BOTH
def test_a_long_table_and_dask_give_the_risks_of_all_rows(learner, monkeypatch):
    dask = pytest.importorskip("dask.dataframe")
    monkeypatch.setattr(sampling, "MOST_ROWS", 5000)
    X, time, event, hazards = cohort(20_000)
    time, event = np.minimum(time, 1.5), event & (time < 1.5)
    model = learner().fit(X, time, event=event)
    assert model.rules_.n_rows == len(X)
    assert np.abs(model.predict_risk(X, at=1) - (1 - np.exp(-hazards))).mean() < 0.012
    frame = dask.from_pandas(X.assign(time=time, event=event), npartitions=3)
    parted = learner().fit(frame[[*X]], frame.time, event=frame.event)
    np.testing.assert_array_equal(parted.predict(X), model.predict(X))


@BOTH
def test_searches_and_metrics_take_a_structured_outcome(learner):
    metrics = pytest.importorskip("sksurv.metrics")
    X, time, event, _ = cohort(600)
    y = np.array([*zip(event, time, strict=True)], [("died", bool), ("years", float)])
    search = GridSearchCV(learner(), {"max_conditions": [0, 6]}, cv=3, error_score="raise")
    model = pickle.loads(pickle.dumps(search.fit(X, y).best_estimator_))
    assert search.best_params_ == {"max_conditions": 6}
    theirs = metrics.concordance_index_censored(event, time, model.predict(X))[0]
    assert model.score(X, y) == pytest.approx(theirs) == model.score(X, time, event=event)
    assert metrics.as_concordance_index_ipcw_scorer(learner(), 10).fit(X, y).score(X, y) > 0.6
    brier = metrics.as_integrated_brier_score_scorer(learner(), [2, 4, 6]).fit(X, y)
    assert -0.22 < brier.score(X, y) < 0


@BOTH
def test_the_outcome_is_never_an_input(learner):
    X, time, event, _ = cohort(500)
    model = learner().fit(X.assign(days=time, died=event), time, event=event)
    assert not {"days", "died"} & {*model.rules_.columns_by_name}


@BOTH
def test_constraints_hold_and_are_recorded(learner):
    X, time, event, _ = cohort(2000)
    settings = {"monotone": {"age": "increasing"}, "bins": {"age": (50, 70)}, "forbid": ("smoker",)}
    model = learner(horizon=[2, 5], **settings).fit(X, time, event=event)
    scores = model.predict(X.head(1).loc[[0] * 60].assign(age=range(30, 90)))
    assert np.flatnonzero(np.diff(scores)).tolist() == [19, 39]
    assert (np.diff(scores) >= 0).all()
    assert "smoker" not in model.rules_.columns_by_name
    assert model.predict_risk(X).shape == (len(X), 2)
    saved = parse(str(model.rules_))
    assert learner_of(saved).fit(X, time, event=event).rules_ == model.rules_


def test_points_keep_a_cap_a_pin_and_a_special_code():
    X, time, event, _ = cohort(3000)
    capped = ScorecardSurvival(max_points=3).fit(X, time, event=event)
    assert sorted({*capped.predict(X)}) == [0, 2, 3, 5]
    pinned = ScorecardSurvival(pinned='IF smoker = "yes" ADD 7').fit(X, time, event=event)
    assert hazard_ratio(pinned, X, "smoker", "no", "yes") == pytest.approx(2**0.7)
    coded = X.assign(age=X.age.where(X.age < 80, -9))
    card = ScorecardSurvival(special={"age": [-9]}).fit(coded, time, event=event)
    assert hazard_ratio(card, coded, "age", 35, -9) == pytest.approx(3, rel=0.2)


def test_a_list_keeps_a_pin_and_falls():
    X, time, event, _ = cohort(3000)
    pinned = ColonySurvival(pinned="IF age >= 85 THEN hazard ratio 2").fit(X, time, event=event)
    assert set(pinned.predict(X[X.age >= 85])) == {2}
    ratios = ColonySurvival(falling=True).fit(X, time, event=event).rules_.numbers
    assert len(ratios) > 2
    assert (np.diff(ratios) <= 0).all()


@BOTH
@pytest.mark.parametrize("n_rows", [1, 2, 5, 25])
def test_tiny_and_tied_cohorts_fit(learner, n_rows):
    X, time, _, _ = cohort(n_rows)
    for times in (time, np.ones(n_rows)):
        for event in (np.ones(n_rows), np.arange(n_rows) == 0):
            assert np.isfinite(learner().fit(X, times, event=event).predict_risk(X)).all()


def test_mistakes_are_explained():
    X, time, event, _ = cohort(100)
    with pytest.raises(AntrulesError, match="event= as well"):
        ScorecardSurvival().fit(X, time)
    with pytest.raises(AntrulesError, match="No row has the event"):
        ColonySurvival().fit(X, time, event=event & False)
    with pytest.raises(AntrulesError, match="No row was followed to the horizon 365"):
        ScorecardSurvival(horizon=365).fit(X, time, event=event)
    with pytest.raises(AntrulesError, match="above zero"):
        ScorecardSurvival(horizon=[1, -1]).fit(X, time, event=event)
    with pytest.raises(AntrulesError, match="use ScorecardSurvival"):
        ScorecardRegressor().fit(X, SURVIVAL.read({"y": time, "event": event})[1])


def test_a_small_cohort_has_as_many_rows_in_each_bin_as_refit_asks():
    for seed in range(5):
        X, time, event, _ = cohort(160, seed)
        trend = X.assign(noise=X.noise - np.log(time))
        table = ScorecardSurvival().fit(trend, time, event=event).rules_.table()
        assert table.rows[table.rows > 0].min() >= 10
