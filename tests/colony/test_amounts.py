import numpy as np
import pandas as pd
import pytest

from antrules import AntrulesError, ColonyRegressor


def houses(n_rows, seed=0):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.uniform(0, 100, (n_rows, 6))).add_prefix("x")
    X["area"] = random.choice(["north", "south", "west"], n_rows)
    price = np.select([X.x0 > 70, (X.area == "west") & (X.x1 <= 40)], [900, 200], 500)
    return X, price + random.normal(0, 50, n_rows)


@pytest.mark.parametrize("n_rows", [600, 8000])
def test_planted_segments_are_recovered(n_rows):
    rules = ColonyRegressor().fit(*houses(n_rows)).rules_
    assert rules.n_conditions == 3
    assert sorted(rules.labels) == pytest.approx([200, 500, 900], abs=20)


@pytest.mark.parametrize("unit", [1e-9, 1e12])
def test_the_unit_of_the_amounts_does_not_matter(unit):
    X, y = houses(600)
    scaled, plain = ColonyRegressor().fit(X, y * unit), ColonyRegressor().fit(X, y)
    assert scaled.predict(X) / unit == pytest.approx(plain.predict(X), rel=0.02)


def test_one_wild_amount_leaves_the_segments_sound():
    X, y = houses(600)
    y[0] = 1e9
    assert ColonyRegressor().fit(X, y).score(*houses(2000, seed=1)) > 0.9


@pytest.mark.filterwarnings("ignore:No rule beats")
@pytest.mark.parametrize("n_rows", [300, 3000, 8000])
def test_noise_and_constants_give_no_rule(n_rows):
    X, _ = houses(n_rows)
    noises = (np.random.default_rng(seed).normal(size=n_rows) for seed in range(1, 11))
    assert sum(bool(ColonyRegressor().fit(X, y).rules_.rules) for y in noises) <= 1
    assert ColonyRegressor().fit(X, np.full(n_rows, 7.25)).rules_.labels == (7.25,)


@pytest.mark.parametrize(("objective", "share"), [("quantile", 0.9), ("absolute_error", 0.5)])
def test_quantiles_hold_on_new_rows(objective, share):
    (X, y), (new, truth) = houses(3000), houses(3000, seed=1)
    model = ColonyRegressor(objective=objective, quantile=0.9).fit(X, y)
    assert (truth <= model.predict(new)).mean() == pytest.approx(share, abs=0.03)
    assert len(model.rules_) >= 2


@pytest.mark.parametrize("n_rows", [600, 4000])
@pytest.mark.parametrize("effect", [0, 0.4])
def test_rules_do_not_chase_the_tail_of_skewed_amounts(n_rows, effect):
    excess = []
    for random in map(np.random.default_rng, range(12)):
        X = random.normal(size=(2 * n_rows, 8))
        mean = np.exp(effect * X[:, 0])
        y = mean * random.lognormal(-(1.3**2) / 2, 1.3, 2 * n_rows)
        model = ColonyRegressor().fit(X[:n_rows], y[:n_rows])
        excess.append(np.mean((model.predict(X[n_rows:]) - mean[n_rows:]) ** 2) / y.var())
    assert np.mean(excess) < 0.08


def test_counts_are_never_predicted_below_zero():
    X, y = houses(2000)
    labels = []
    for seed in range(20):
        visits = np.random.default_rng(seed).poisson(np.where(X.x0 > 70, 4, 0.2))
        labels.append(sorted(ColonyRegressor(objective="poisson").fit(X, visits).rules_.labels))
    assert all(each[0] == pytest.approx(0.2, rel=0.15) for each in labels)
    # About one sample in ten has a chance gap in its counts that earns a further rule.
    assert sum(each == pytest.approx([0.2, 4], rel=0.15) for each in labels) >= 16
    with pytest.raises(AntrulesError, match="zero or more"):
        ColonyRegressor(objective="poisson").fit(X, -y)


@pytest.mark.parametrize("side", [1, -1])
def test_a_segment_that_is_just_too_small_takes_in_its_neighbours(side):
    for random in map(np.random.default_rng, range(5)):
        X = side * random.permutation(1500)[:, None]
        y = 5 * (side * X[:, 0] >= 1350) + random.normal(size=1500)
        model = ColonyRegressor(min_support=160, max_conditions=1).fit(X, y)
        assert np.bincount(model.rules_.apply(X)).min() >= 160
        assert model.score(X, y) > 0.25  # the next cut may be 150 rows further on


def test_constraints_hold():
    X, y = houses(2000)
    y += 200 * np.sin(X.x2 / 10)
    monotone, pinned = {"x2": "increasing"}, "IF x5 > 99 THEN 123"
    model = ColonyRegressor(monotone=monotone, max_conditions=9, pinned=pinned).fit(X, y)
    assert (model.rules_.labels[0], model.rules_.n_conditions <= 9) == (123, True)
    steps = np.diff([model.predict(X.assign(x2=value)) for value in range(0, 100, 3)], axis=0)
    assert steps.min() == 0 < steps.max()
    assert (np.diff(ColonyRegressor(falling=True).fit(X, y).rules_.labels) <= 0).all()
