"""A learned card reads as a table that an expert would sign, on rough tables too."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from antrules import ScorecardClassifier, ScorecardRegressor
from antrules.model.characteristics import Role
from antrules.model.inspection.notes import REVERSED, ZIGZAG
from benchmarks import rough_tables
from benchmarks.peers.soundness import objections

pytestmark = pytest.mark.filterwarnings("ignore::antrules.errors.AntrulesWarning")


def directions(card):
    """By column: the sign of each stretch in which its points rise or fall."""
    found = {}
    for column in card.characteristics:
        steps = np.diff([b.points for b in column.bins if b.role in (Role.RANGE, Role.KNOT)])
        signs = np.sign(steps[steps != 0])
        found[column.column] = signs[np.diff(signs, prepend=0) != 0].tolist()
    return found


def fitted(X, score, random, is_amount, **settings):
    if is_amount:
        y = score + random.normal(size=len(X))
        return ScorecardRegressor(**settings).fit(X, y).rules_, y
    y = random.random(len(X)) < expit(score)
    return ScorecardClassifier(**settings).fit(X, y).rules_, y


@pytest.mark.parametrize("is_amount", [False, True])
@pytest.mark.parametrize("n_rows", [400, 4000])
def test_monotone_effects_come_back_without_a_turn_or_an_objection(n_rows, is_amount):
    for seed in range(5):
        random = np.random.default_rng(seed)
        X = rough_tables.gaussian_columns(random, n_rows)
        score = X.x0 + np.tanh(2 * X.x1) + X.x2.clip(0) + (X.x3 > 0.5) + 0.3 * X.x4 - 1
        card, y = fitted(X, score.to_numpy(), random, is_amount)
        assert len(directions(card)) >= 4
        assert all(signs == [1] for signs in directions(card).values())
        assert not any(objections(card, X, y).values())


@pytest.mark.parametrize("is_amount", [False, True])
@pytest.mark.parametrize(
    ("trend", "expected"), [("peak", [1, -1]), ("valley", [-1, 1]), ("any", [1, -1, 1])]
)
def test_a_wave_comes_back_in_the_trend_that_was_asked_for(trend, expected, is_amount):
    random = np.random.default_rng(0)
    X = pd.DataFrame({"a": random.uniform(-1, 7.5, 3000), "b": random.random(3000)})
    score = 1.5 * np.sin(X.a.to_numpy())
    card, _ = fitted(X, score, random, is_amount, monotone={"a": trend})
    assert directions(card)["a"] == expected


def test_a_second_turn_needs_overwhelming_evidence():
    def n_turns(n_rows, height):
        random = np.random.default_rng(0)
        X = pd.DataFrame({"a": random.uniform(0, 13, n_rows), "b": random.normal(size=n_rows)})
        card, _ = fitted(X, (height * np.sin(X.a) + X.b).to_numpy(), random, False)
        turns = len(directions(card).get("a", [0])) - 1
        assert (ZIGZAG in str(card)) == (turns > 1)
        return turns

    assert n_turns(2000, 0.3) <= 1
    assert n_turns(10_000, 2) >= 3


@pytest.mark.parametrize("is_amount", [False, True])
def test_a_step_against_the_raw_rates_carries_a_note(is_amount):
    random = np.random.default_rng(0)
    X = pd.DataFrame({"a": random.integers(0, 2, 6000)})
    X["b"] = np.where(random.random(len(X)) < 0.8, X.a, 1 - X.a)
    card, _ = fitted(X, (4 * X.a - 1.5 * X.b - 1).to_numpy(), random, is_amount)
    assert {each.column: each.note for each in card.characteristics} == {"a": None, "b": REVERSED}


def test_two_columns_that_matter_only_together_are_found():
    random = np.random.default_rng(0)
    learner = ScorecardClassifier().fit(*rough_tables.exclusive_or(random, 2000))
    assert learner.score(*rough_tables.exclusive_or(random, 5000)) > 0.99


@pytest.mark.parametrize(("n_rows", "n_columns"), [(2000, 10), (2000, 30), (40_000, 10)])
@pytest.mark.parametrize("together", [np.multiply, lambda a, b: np.sign(a * b)])
def test_such_a_pair_is_found_beside_columns_that_matter_alone(n_rows, n_columns, together):
    def draw(random, n_rows):
        X = random.standard_normal((n_rows, n_columns)).round(2)
        alone = X[:, :5] @ [1, -0.8, 0.6, 0.4, -0.3]
        odds = alone + together(X[:, 6], X[:, 7])
        return X, random.random(n_rows) < expit(odds), alone, odds

    new, y, alone, odds = draw(np.random.default_rng(99), 20_000)
    without, best = roc_auc_score(y, alone), roc_auc_score(y, odds)
    shares = []
    for seed in range(4):
        learner = ScorecardClassifier().fit(*draw(np.random.default_rng(seed), n_rows)[:2])
        found = roc_auc_score(y, learner.predict_proba(new)[:, 1])
        shares.append((found - without) / (best - without))
    assert np.mean(shares) > 0.25  # bins alone fall below 0


@pytest.mark.parametrize(
    "effect",
    [
        lambda X: 4 * ((X.x0 > 1.2) & (X.x1 > 1)),
        lambda X: 3 * ((X.x0 > 0) & (X.x1 > 0) & (X.x2 < 0)),
        lambda X: X.x0 * X.kind.map({"a": 1.5, "b": -1.5, "c": 0, "d": 0}),
    ],
    ids=["a pocket", "three columns", "a slope by category"],
)
def test_an_interaction_is_not_hidden_by_stronger_columns(effect):
    def draw(seed):
        random = np.random.default_rng(seed)
        X = pd.DataFrame(random.standard_normal((6000, 12)).round(2)).add_prefix("x")
        X["kind"] = random.choice(list("abcd"), len(X))
        return X, 0.7 * X.x8 - 0.5 * X.x9 + 0.4 * X.x10 + effect(X), random.normal(size=len(X))

    new, truth, _ = draw(99)
    n_found = 0
    for seed in range(8):
        X, means, noise = draw(seed)
        learner = ScorecardRegressor(random_state=seed).fit(X, means + noise)
        n_found += np.mean(np.square(learner.predict(new) - truth)) < 0.05
    assert n_found >= 7


def test_a_flag_is_one_step():
    random = np.random.default_rng(0)
    X = pd.DataFrame({"a": random.random(3000) < 0.5})
    card, _ = fitted(X, 4 * X.a.to_numpy() - 2.0, random, False)
    assert card.n_conditions == 1


def test_a_far_shift_of_the_amounts_changes_no_bin():
    near, far = (
        ScorecardRegressor().fit(*rough_tables.shifted(np.random.default_rng(0), 2000, shift))
        for shift in (0, 1e11)
    )
    assert near.rules_.characteristics == far.rules_.characteristics


@pytest.mark.parametrize("n_districts", [100, 400])
def test_hundreds_of_categories_are_used_in_full_as_a_few_groups(n_districts):
    X, y = rough_tables.districts(np.random.default_rng(0), 30_000, n_districts)
    learner = ScorecardRegressor().fit(X[:20_000], y[:20_000])
    (column,) = (each for each in learner.rules_.characteristics if each.column == "district")
    assert len(column.bins) <= 17
    assert learner.score(X[20_000:], y[20_000:]) > 1 - 1 / y.var() - 0.03


def test_no_postcode_gets_points_by_luck():
    for seed in range(10):
        card = ScorecardClassifier().fit(*rough_tables.postcodes(np.random.default_rng(seed), 5000))
        assert "postcode" not in card.rules_.columns_by_name


@pytest.mark.parametrize(("objective", "most_worse"), [("auto", 0), ("squared_error", 1)])
def test_a_few_huge_amounts_seldom_make_a_card_worse_than_the_mean(objective, most_worse):
    scores = []
    for make, seed in product((rough_tables.claims, rough_tables.skewed), range(10)):
        random = np.random.default_rng(seed)
        learner = ScorecardRegressor(objective=objective).fit(*make(random, 1000))
        scores.append(learner.score(*make(random, 20_000)))
    assert sum(score < -0.05 for score in scores) <= most_worse


def test_a_small_trial_with_many_faint_effects_is_not_left_empty():
    areas = []
    for seed in range(10):
        random = np.random.default_rng(seed)
        X = rough_tables.gaussian_columns(random, 5600, 10)
        y = random.random(len(X)) < expit(0.25 * X.iloc[:, :8].sum(axis=1) - 2)
        risks = ScorecardClassifier().fit(X[:600], y[:600]).predict_proba(X[600:])
        areas.append(roc_auc_score(y[600:], risks[:, 1]))
    assert np.mean(areas) > 0.62  # the true risks have 0.68


def test_a_smooth_trend_is_cut_at_round_numbers():
    random = np.random.default_rng(0)
    X = pd.DataFrame({"income": random.integers(0, 10_000, 5000)})
    card, _ = fitted(X, X.income.to_numpy() / 2500 - 2, random, False)
    cuts = [each.values[0] for each in card.characteristics[0].bins[1:-1]]
    assert len(cuts) >= 3
    assert all(cut % 100 == 0 for cut in cuts)
    assert np.mean([cut % 500 == 0 for cut in cuts]) > 0.7


def test_a_missing_value_gets_a_middling_factor_however_steep_the_curve():
    X = pd.DataFrame({"a": np.random.default_rng(0).exponential(size=2000)})
    learner = ScorecardRegressor(objective="poisson").fit(X, np.exp(X.a))
    assert learner.predict(pd.DataFrame({"a": [np.nan]})) == pytest.approx(np.e, rel=0.4)
