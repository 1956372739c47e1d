"""New points for the same rules, and prediction intervals."""

from dataclasses import replace

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.datasets import load_breast_cancer, load_diabetes, load_wine
from sklearn.linear_model import LinearRegression, LogisticRegression, QuantileRegressor

from antrules import (
    AntrulesError,
    ColonyRegressor,
    Scorecard,
    ScorecardClassifier,
    ScorecardRegressor,
)
from antrules.errors import AntrulesWarning
from antrules.model.goal import Goal
from antrules.model.loading import parse
from antrules.model.text.recounting import with_new_counts
from antrules.stats.links import LOG
from tests.model.samples import CLASSES, MODELS, PRODUCT, RISK, SUM, X, counted, outcomes, table

pytestmark = pytest.mark.filterwarnings("ignore:On these rows, rule")
LONG = table(20_000, 7)


def blunted(card):
    terms = [
        replace(t, points=1.001 if card.link is LOG else 1 if t.points > 0 else -1)
        for t in card.rules
    ]
    return replace(card, rules=tuple(terms), start=(0, 0, 0) if card.by_class else 1)


@pytest.mark.parametrize("text", [RISK, CLASSES, SUM, PRODUCT])
def test_the_true_points_are_found_again(text):
    truth = parse(text)
    found = blunted(truth).refit(LONG, outcomes(text, LONG), points=True)
    assert found.is_whole == truth.is_whole
    if truth.kind.name == "amounts":
        assert found.predict(X) == pytest.approx(truth.predict(X), rel=0.005)
    else:
        assert found.predict_proba(X) == pytest.approx(truth.predict_proba(X), abs=0.04)


def drawn(n_classes, seed, n_rows=2000):
    """Amounts near 100, or classes, that depend on two flags and a number."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.random((n_rows, 2)) < [0.5, 0.3], columns=["a", "b"])
    X["c"] = random.integers(0, 100, n_rows)
    effect = (20 * X.a + 10 * X.b + X.c / 10 * (seed % 2)).to_numpy()
    if not n_classes:
        return X, 90 + effect + random.normal(0, 5, n_rows)
    risks = softmax(np.outer(effect - 13, np.arange(n_classes)) / 10, axis=1)
    return X, (random.random((n_rows, 1)) > risks.cumsum(axis=1)).sum(axis=1)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("seed", range(6))
def test_a_cards_training_rows_give_its_points_again(n_classes, seed):
    X, y = drawn(n_classes, seed)
    card = ScorecardClassifier().fit(X, y).rules_
    assert len(card) >= 2
    assert card.refit(X, y, points=True).numbers == pytest.approx(card.numbers, abs=1)


def test_a_list_of_skewed_amounts_is_shrunk_as_its_fit_was():
    shrinkage = []
    for seed in range(5):
        random = np.random.default_rng(seed)
        X = random.normal(size=(600, 3))
        y = np.exp(X[:, 0] + random.normal(size=600))
        rules = ColonyRegressor().fit(X, y).rules_
        assert rules.refit(X, y, points=True).numbers == pytest.approx(rules.numbers, rel=0.03)
        top = np.argmax(rules.numbers)
        shrinkage.append(1 - rules.numbers[top] / y[rules.apply(X) == top].mean())
    assert max(shrinkage) > 0.06  # or else plain means would pass


@pytest.mark.parametrize("learner", [ScorecardRegressor, ColonyRegressor])
@pytest.mark.parametrize("objective", ["squared_error", "poisson", "absolute_error", "quantile"])
@pytest.mark.parametrize("wild", [False, True])
def test_a_models_training_rows_give_its_amounts_again(learner, objective, wild):
    for seed in range(3):
        X, y = drawn(0, seed)
        y[0] = 999_999 if wild else y[0]
        model = learner(objective=objective, quantile=0.8).fit(X, y).rules_
        assert len(model) >= 2
        # Also from numbers that are far off, so that keeping the old ones cannot pass.
        doubled = model.with_numbers([2 * number for number in model.numbers])
        for start in (model, replace(doubled, counts=None)):
            found = start.refit(X, y, points=True).predict(X)
            assert found == pytest.approx(model.predict(X), abs=0.5)


@pytest.mark.parametrize("load", [load_breast_cancer, load_wine, load_diabetes])
def test_shrunken_points_stay_on_their_training_rows_but_an_edit_does_not(load):
    X, y = load(return_X_y=True)
    card = (ScorecardRegressor if load is load_diabetes else ScorecardClassifier)().fit(X, y).rules_
    assert card.refit(X, y, points=True).numbers == card.numbers
    *others, start = card.numbers
    edited = replace(card.with_numbers([*others, start + 15]), counts=None)
    assert edited.refit(X, y, points=True).numbers != edited.numbers


def test_weighted_points_are_logistic_regressions():
    card, y = parse(RISK.replace("5 more", "500 more")), outcomes(RISK, LONG)
    weights = LONG.duration % 3
    peer = LogisticRegression(C=np.inf).fit(card.matches(LONG), y == "bad", weights)
    found = card.refit(LONG, y, weights, points=True)
    expected = np.array([*peer.coef_[0], *peer.intercept_]) * 500 / np.log(2)
    assert [*(term.points for term in found.rules), found.start] == pytest.approx(expected, abs=5)


@pytest.mark.parametrize("quantile", [None, 0.5, 0.9])
def test_amounts_follow_the_models_objective(quantile):
    y = MODELS["sum"][1] + np.random.default_rng(0).exponential(8000, len(X))
    card = replace(parse(SUM), goal=Goal(objective=quantile and "quantile", quantile=quantile))
    peer = QuantileRegressor(quantile=quantile, alpha=0) if quantile else LinearRegression()
    design = np.column_stack([X.age.clip(20, 60), X.checking == "low"])
    expected = peer.fit(design, y).predict(design)
    assert card.refit(X, y, points=True).predict(X) == pytest.approx(expected, abs=600)


def test_a_lists_amounts_become_its_means():
    found = counted("amount list").refit(X, MODELS["sum"][1] * 2, points=True)
    assert found.labels == pytest.approx([mean for _, mean, _ in found.counts], rel=0.005)
    with pytest.raises(AntrulesError, match="no points"):
        counted("list").refit(X, MODELS["list"][1], points=True)


@pytest.mark.parametrize("scale", [1, 1e-13, 1e8])
def test_exact_and_constant_amounts(scale):
    card = parse(SUM)
    for y in (card.predict(X) * scale, np.full(len(X), 7.5 * scale)):
        assert blunted(card).refit(X, y, points=True).predict(X) == pytest.approx(y, rel=1e-4)


def test_a_rule_that_no_row_matches_keeps_its_points_and_one_that_turns_is_named():
    card = parse(RISK.replace("ADD 5", "ADD -5") + "\nIF age > 500 ADD 7")
    with pytest.warns(AntrulesWarning, match=r"rule\(s\) 2.* point the other way"):
        assert card.refit(X, MODELS["risk"][1], points=True).rules[-1].points == 7


def test_points_need_every_class():
    with pytest.raises(AntrulesError, match=r"none of \['bad'\]"):
        parse(RISK).refit(X, ["good"] * len(X), points=True)


def test_partitions_give_the_same_points():
    frame = dd.from_pandas(X.assign(y=MODELS["risk"][1]), npartitions=3)
    found = parse(RISK).refit(frame, frame.y, points=True)
    assert found == parse(RISK).refit(X, MODELS["risk"][1], points=True)


def test_too_few_rows_give_no_interval():
    with pytest.raises(AntrulesError, match="no current interval"):
        parse(SUM).refit(X[:10], MODELS["sum"][1][:10]).predict_interval(X)


def test_a_counted_card_of_amounts_gets_the_bands_of_an_uncounted_one():
    card = Scorecard.parse("START 100\nIF x > 3 ADD 50\nIF x > 6 ADD 300")
    rows = pd.DataFrame({"x": np.arange(200) % 10})
    amounts = card.predict(rows) + np.arange(200) % 7
    once = card.refit(rows, amounts)
    assert once.refit(rows, amounts) == once
    assert 100 < once.edges[0] <= 150 < once.edges[1] <= 450


def test_a_file_with_a_range_of_totals_takes_the_scale_of_its_new_points():
    text = """antrules 3
target y: bad, good
constraint total_range {300, 850}
points for good: 500 is odds of 2 to 1, and 100 more double them
START 300
x
  under 1  0
  1 or more  550
  missing  0
"""
    X = pd.DataFrame({"x": np.repeat([0, 1], 200)})
    y = np.where(np.tile(np.arange(200), 2) < np.repeat([120, 80], 200), "bad", "good")
    card = Scorecard.parse(text).refit(X, y, points=True)
    assert card.scale.double > 300
    assert Scorecard.parse(with_new_counts(text, card)) == card
