"""Rates for a unit of exposure, and the losses of costs."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import d2_tweedie_score, mean_tweedie_deviance

from antrules import AntrulesError, ColonyRegressor, ScorecardRegressor
from antrules.binning import sampling
from antrules.colony import at_risk
from antrules.estimators.recorded import learner_of
from antrules.stats.losses import loss_for

BOTH = pytest.mark.parametrize("learner", [ScorecardRegressor, ColonyRegressor])
pytestmark = pytest.mark.filterwarnings("ignore:The rows support no rule")


def portfolio(n_rows, seed=0, strength=1.0):
    """The young claim 2.5 times as often, and cities 1.6 times. Leases only run for less long."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "age": random.integers(18, 70, n_rows),
            "area": random.choice(["city", "town", "village"], n_rows),
            "leased": random.random(n_rows) < 0.4,
            "noise": random.normal(size=n_rows),
        }
    )
    years = random.uniform(0.05, 1, n_rows) * np.where(X.leased, 0.3, 1)
    rates = 0.3 * (2.5 ** (X.age < 30) * 1.6 ** (X.area == "city")).to_numpy() ** strength
    return X, random.poisson(rates * years), years, rates


def mean_error(model, X, rates):
    return np.abs(model.predict(X) / rates - 1).mean()


@pytest.mark.parametrize(("name", "power"), [("poisson", 1), ("tweedie", 1.3), ("gamma", 2)])
def test_a_loss_is_half_the_deviance(name, power):
    random = np.random.default_rng(0)
    targets, totals = random.gamma(1, 1, 30), random.normal(size=30)
    loss = loss_for(name, power=power).on(targets, np.full(30, 1 / 30))
    deviance = mean_tweedie_deviance(targets, np.exp(totals), power=power)
    assert 2 * loss.value(totals) == pytest.approx(deviance)
    slopes = (loss.by_row(totals + 1e-6) - loss.by_row(totals - 1e-6)) / 2e-6
    np.testing.assert_allclose(loss.residuals(totals), -slopes, atol=1e-6)


@BOTH
def test_planted_rates_are_recovered_and_add_up(learner):
    found = 0
    for seed in range(10):
        X, claims, years, rates = portfolio(8000, seed)
        model = learner().fit(X, claims, exposure=years)
        assert model.predict(X) @ years == pytest.approx(claims.sum(), rel=0.01)
        used = {*model.rules_.columns_by_name}
        found += mean_error(model, X, rates) < 0.08 and used == {"age", "area"}
    assert found >= 8


def test_a_tariff_finds_a_strong_interaction():
    found = 0
    for seed in range(5):
        X, _, years, rates = portfolio(8000, seed, strength=0)
        rates *= 3.0 ** ((X.age < 40) & (X.area == "city")).to_numpy()
        claims = np.random.default_rng(seed).poisson(rates * years)
        found += mean_error(ScorecardRegressor().fit(X, claims, exposure=years), X, rates) < 0.08
    assert found >= 4


@BOTH
@pytest.mark.parametrize("objective", ["poisson", "tweedie"])
def test_noise_gives_no_rule(learner, objective):
    sizes = []
    for seed in range(20):
        X, claims, years, _ = portfolio(3000, seed, strength=0)
        costs = np.random.default_rng(seed).lognormal(7, 1.2, len(X))
        y = claims * costs if objective == "tweedie" else claims
        sizes.append(len(learner(objective=objective).fit(X, y, exposure=years).rules_))
    assert sizes.count(0) >= 18


@BOTH
def test_costs_for_each_year_and_for_each_claim(learner):
    X, claims, years, rates = portfolio(20_000)
    sizes = np.where(X.leased, 2000, 1000)
    costs = np.random.default_rng(1).gamma(3 * claims, sizes / 3)
    premium = learner(objective="tweedie").fit(X, costs, exposure=years)
    assert mean_error(premium, X, rates * sizes) < 0.12
    assert premium.predict(X) @ years == pytest.approx(costs.sum(), rel=0.01)
    assert learner_of(premium.rules_).get_params()["power"] == 1.5
    severity = learner(objective="gamma").fit(X, costs, exposure=claims)
    assert mean_error(severity, X, sizes) < 0.04


@BOTH
@pytest.mark.parametrize("objective", ["gamma", "tweedie"])
def test_the_losses_of_costs_need_no_exposure(learner, objective):
    X, _, _, means = portfolio(3000)
    model = learner(objective=objective).fit(X, np.random.default_rng(1).gamma(4, means / 4))
    assert mean_error(model, X, means) < 0.04


@BOTH
def test_units_change_only_the_rates(learner):
    X, claims, years, _ = portfolio(4000)
    yearly = learner().fit(X, claims, exposure=years).predict(X)
    daily = learner().fit(X, 1000 * claims, exposure=365 * years).predict(X)
    np.testing.assert_allclose(daily * 365 / 1000, yearly, rtol=0.02)


@BOTH
def test_a_table_of_cells_gives_the_policies_rates(learner):
    X, claims, years, rates = portfolio(40_000)
    cells = X.assign(claims=claims, years=years, rates=rates).groupby(["age", "area"])
    cells = cells.agg({"claims": "sum", "years": "sum", "rates": "mean"}).reset_index()
    model = learner().fit(cells[["age", "area"]], cells.claims, exposure=cells.years)
    assert mean_error(model, cells[["age", "area"]], cells.rates) < 0.04


@BOTH
def test_a_long_table_and_dask_give_the_rates_of_all_rows(learner, monkeypatch):
    dask = pytest.importorskip("dask.dataframe")
    monkeypatch.setattr(sampling, "MOST_ROWS", 8000)
    X, claims, years, rates = portfolio(30_000)
    model = learner().fit(X, claims, exposure=years)
    assert mean_error(model, X, rates) < 0.07
    assert model.predict(X) @ years == pytest.approx(claims.sum(), rel=0.01)
    frame = dask.from_pandas(X.assign(claims=claims, years=years), npartitions=3)
    parted = learner().fit(frame[[*X]], frame.claims, exposure=frame.years)
    np.testing.assert_allclose(parted.predict(X), model.predict(X))


def test_a_list_that_thins_the_sample_keeps_the_rates_of_all_rows(monkeypatch):
    monkeypatch.setattr(sampling, "MOST_ROWS", 12_000)
    monkeypatch.setattr(at_risk, "MOST_ROWS", 4000)
    X, claims, years, rates = portfolio(30_000)
    model = ColonyRegressor().fit(X, claims, exposure=years)
    assert mean_error(model, X, rates) < 0.07
    assert model.predict(X) @ years == pytest.approx(claims.sum(), rel=0.01)


@BOTH
def test_weights_and_constraints_hold(learner):
    X, claims, years, _ = portfolio(8000)
    weights = np.where(claims > 0, 0.7, 1.9)
    model = learner(bins={"age": [25, 40]}, monotone={"age": "decreasing"}, max_columns=1)
    model.fit(X.assign(term=years), claims, weights, exposure=years)
    rates = model.predict(X.head(1).loc[[0] * 52].assign(age=range(18, 70), term=1))
    assert np.flatnonzero(np.diff(rates)).tolist() == [6, 21]
    assert (np.diff(rates) <= 0).all()
    expected = weights @ (model.predict(X.assign(term=1)) * years)
    assert expected == pytest.approx(weights @ claims, rel=0.01)


def test_a_pinned_factor_stays():
    X, claims, years, _ = portfolio(8000)
    card = ScorecardRegressor(pinned='IF area = "city" MULTIPLY BY 1.2')
    card.fit(X, claims, exposure=years)
    city, town = (card.predict(X.assign(area=area)) for area in ("city", "town"))
    np.testing.assert_allclose(city / town, 1.2)
    assert card.predict(X) @ years == pytest.approx(claims.sum(), rel=0.01)


def test_the_score_is_the_deviance_explained():
    X, claims, years, _ = portfolio(3000)
    model = ScorecardRegressor().fit(X, claims, exposure=years)
    explained = d2_tweedie_score(claims / years, model.predict(X), sample_weight=years, power=1)
    assert model.score(X, claims, exposure=years) == pytest.approx(explained)


@BOTH
@pytest.mark.parametrize("n_rows", [1, 2, 5, 25])
def test_tiny_portfolios_fit(learner, n_rows):
    X, _, years, _ = portfolio(n_rows)
    for claims in (years, np.arange(n_rows) == 0):
        model = learner().fit(X, claims, exposure=years)
        assert model.predict(X) @ years == pytest.approx(claims.sum(), rel=0.01)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"objective": "gamma"}, "needs amounts above zero"),
        ({"quantile": 0.9}, "no quantile"),
        ({"objective": "squared_error"}, "With an exposure"),
        ({"objective": "poisson", "power": 1.5}, "power is for"),
    ],
)
def test_mistakes_are_explained(settings, message):
    X, claims, years, _ = portfolio(100)
    with pytest.raises(AntrulesError, match=message):
        ScorecardRegressor(**settings).fit(X, claims, exposure=years)
