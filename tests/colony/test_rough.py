"""Lists on skewed amounts, faint signals, noise and columns of many categories."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from antrules import ColonyClassifier, ColonyRegressor
from antrules.stats.credibility import credible_means
from benchmarks import rough_tables

pytestmark = pytest.mark.filterwarnings("ignore::antrules.errors.AntrulesWarning")


def draws(make, n_rows, n_seeds):
    for seed in range(n_seeds):
        X, y = make(np.random.default_rng(seed), n_rows + 5000)
        yield X[:n_rows], y[:n_rows], X[n_rows:], y[n_rows:]


@pytest.mark.parametrize("make", [rough_tables.claims, rough_tables.skewed])
@pytest.mark.parametrize("n_rows", [300, 2000])
def test_skewed_amounts_get_sound_rules(make, n_rows):
    scores = []
    for X, y, new_X, new_y in draws(make, n_rows, 10):
        model = ColonyRegressor(objective="squared_error").fit(X, y)
        scores.append(model.score(new_X, new_y))
        assert np.bincount(model.rules_.apply(X)).min() >= 10
        assert min(model.rules_.labels) >= 0
        assert model.predict(X).sum() == pytest.approx(y.sum(), rel=0.02)
    assert np.count_nonzero(np.less(scores, -0.05)) <= 1


def test_a_mean_that_rests_on_one_amount_is_not_believed():
    rows, means = np.array([10.0, 500, 500]), np.array([100.0, 1, 3])
    lucky = credible_means(rows, means, np.array([90_000.0, 25, 100]))
    steady = credible_means(rows, means, np.array([100.0, 25, 100]))
    assert lucky[0] < 20
    assert steady == pytest.approx(means, rel=0.1)
    assert rows @ lucky == pytest.approx(rows @ means)


@pytest.mark.parametrize("seed", range(3))
def test_a_large_constant_in_the_amounts_changes_no_rule(seed):
    X = rough_tables.gaussian_columns(random := np.random.default_rng(seed), 1500, 3)
    y = (8 * X.x0 + 4 * X.x1 + 4 * random.normal(size=len(X))).round()
    fit = ColonyRegressor(objective="squared_error").fit
    plain, shifted = fit(X, y).rules_, fit(X, y + 1e11).rules_
    assert [rule.conditions for rule in shifted.rules] == [rule.conditions for rule in plain.rules]
    assert shifted.predict(X) - 1e11 == pytest.approx(plain.predict(X), abs=0.2)


@pytest.mark.parametrize("cuts", [(0, 0), (0.37, -0.21)])
def test_an_exclusive_or_is_found_with_its_thresholds(cuts):
    def make(random, n_rows):
        X = random.normal(size=(n_rows, 2))
        return X, (X[:, 0] > cuts[0]) ^ (X[:, 1] > cuts[1])

    for X, y, new_X, new_y in draws(make, 2000, 4):
        assert ColonyClassifier().fit(X, y).score(new_X, new_y) > 0.99
        assert np.mean(ColonyRegressor().fit(X, y * 1.0).predict(new_X).round() == new_y) > 0.99


def test_many_districts_are_used_in_full():
    for X, y, new_X, new_y in draws(rough_tables.districts, 5000, 2):
        assert ColonyRegressor().fit(X, y).score(new_X, new_y) > 0.7


def test_a_cap_counts_every_value_of_a_set():
    X, y = rough_tables.districts(np.random.default_rng(0), 3000)
    assert 10 < ColonyRegressor(max_conditions=20).fit(X, y).rules_.n_conditions <= 20
    groups = {"district": np.reshape(X.district.cat.categories, (-1, 4)).tolist()}
    rules = ColonyRegressor(max_conditions=20, max_rule_length=6, bins=groups).fit(X, y).rules_
    assert 0 < rules.n_conditions <= 20
    assert max(rule.size for rule in rules.rules) <= 6


def test_a_postcode_is_named_only_if_it_beats_its_rivals():
    by_luck = 0
    for X, y, _, _ in draws(rough_tables.postcodes, 8000, 6):
        by_luck += "postcode" in ColonyClassifier().fit(X, y).rules_.columns_by_name
    assert by_luck <= 1
    risky = X.postcode.value_counts().index[5]
    rules = ColonyClassifier().fit(X, y | (X.postcode == risky)).rules_.rules
    assert {c.values for rule in rules for c in rule.conditions if c.column == "postcode"} == {
        (risky,)
    }


def test_a_faint_signal_in_a_small_cohort_ranks_the_rows():
    def make(random, n_rows):
        X = pd.DataFrame(random.normal(size=(n_rows, 20)))
        return X, random.random(n_rows) < expit(0.9 * X[0] + 0.4 * X[1] - 3)

    scores = [
        roc_auc_score(new_y, ColonyClassifier().fit(X, y).predict_proba(new_X)[:, 1])
        for X, y, new_X, new_y in draws(make, 500, 20)
    ]
    # In about one cohort of four the signal cannot be told from chance, and there is no rule.
    ranking = [score for score in scores if score != 0.5]
    assert len(ranking) >= 12
    assert np.mean(ranking) > 0.64


@pytest.mark.parametrize("learner", [ColonyClassifier, ColonyRegressor])
def test_wide_noise_gives_no_rule(learner):
    with_rule = 0
    for random in map(np.random.default_rng, range(10)):
        X, y = random.normal(size=(200, 60)), random.normal(size=200)
        with_rule += bool(
            learner().fit(X, y > 0 if learner is ColonyClassifier else y).rules_.rules
        )
    assert with_rule <= 1
