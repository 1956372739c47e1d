"""Problems whose right answer is known, and the quality of the default settings."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.datasets import load_breast_cancer, load_diabetes, load_wine, make_friedman1
from sklearn.metrics import log_loss
from sklearn.model_selection import cross_validate

from antrules import AntrulesError, Scorecard, ScorecardClassifier, ScorecardRegressor
from antrules.binning import sampling
from antrules.scorecard import basis, blocks, gram, points, proposals, tuning

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def planted(n_rows, seed, n_noise=0):
    """The rows, their totals at five points to double the odds, and the random stream."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.integers(0, 1000, (n_rows, n_noise + 4))).add_prefix("v")
    X["colour"] = random.choice(list("abcdef"), n_rows)
    totals = 10 * (X.v0 >= 700) + 8 * (X.v1 >= 400) + 7 * (X.colour == "b")
    return X, (totals + 14 * ((X.v2 >= 500) & (X.v3 < 400)) - 16).to_numpy(), random


def labels_of(totals, random):
    return random.random(len(totals)) < expit(totals * np.log(2) / 5)


def points_by_columns(card):
    """How far each column's points range, and each interaction's points."""
    table = {(each.column,): np.ptp([b.points for b in each.bins]) for each in card.characteristics}
    return table | {term.column_names: term.points for term in card.interactions}


def rows_by_line(card, X):
    """Of the bins and interactions that have any. A column's missing values may have none."""
    rows = card.matches(X).sum(axis=0)
    return rows[rows > 0]


def test_a_planted_card_is_recovered_among_100_noise_columns():
    new, truth, _ = planted(4000, 99, 100)
    expected, n_exact = {("v0",): 10, ("v1",): 8, ("colour",): 7, ("v2", "v3"): 14}, 0
    for seed in range(12):
        X, totals, random = planted(8000, seed, 100)
        card = ScorecardClassifier().fit(X, labels_of(totals, random)).rules_
        assert card.is_whole
        assert expected.keys() <= points_by_columns(card).keys()
        if card.n_conditions == 5:
            assert points_by_columns(card) == pytest.approx(expected, abs=2)
            assert np.abs(card.totals(new) - card.scale.base - truth).mean() < 1.2
            n_exact += 1
    assert n_exact >= 6  # about three in four are


def test_planted_amounts_are_recovered_to_the_digit():
    X, totals, _ = planted(3000, 0, 10)
    y = 100 * totals + 3 * X.v4.clip(200, 800)
    regressor = ScorecardRegressor().fit(X, y)
    assert regressor.rules_.n_conditions == 6
    assert np.abs(regressor.predict(X) - y).mean() < 3


@pytest.mark.parametrize("cut", [13, 333, 500, 950, 987])
def test_great_detail_adds_no_patches_to_exact_steps(cut):
    X = planted(3000, 0)[0]
    y = 100 + 30 * (X.v0 >= cut) + 20 * (X.colour == "a")
    card = ScorecardRegressor(detail=30, effort=2).fit(X, y).rules_
    assert points_by_columns(card) == {("v0",): 30, ("colour",): 20}
    assert card.n_conditions == 2


def test_a_column_that_matters_only_in_an_interaction_is_found():
    X = np.random.default_rng(0).normal(size=(2000, 100))
    y = np.where(X[:, 1] > 0, np.where(X[:, 60] > 0, 3, -1), 0) + 0.3 * X[:, -1]
    card = ScorecardRegressor(forbid=["x99"]).fit(X, y).rules_
    assert {column.name for column in card.columns} == {"x1", "x60"}


@pytest.mark.filterwarnings("ignore::antrules.errors.AntrulesWarning")
@pytest.mark.parametrize(
    ("n_rows", "n_columns", "n_classes", "n_seeds"),
    [
        (4000, 100, 2, 3),
        (300, 10, 2, 40),
        (150, 300, 2, 3),
        (300, 1000, 0, 3),
        (1000, 30, 5, 3),
        (20_000, 5, 2, 3),
        (800, 5, 0, 20),
    ],
)
def test_noise_gives_a_rule_in_at_most_one_fit_of_twenty(n_rows, n_columns, n_classes, n_seeds):
    n_lucky = 0
    for seed in range(n_seeds):
        random = np.random.default_rng(seed)
        X = random.random((n_rows, n_columns))
        y = random.integers(0, n_classes, n_rows) if n_classes else random.normal(size=n_rows)
        learner = ScorecardClassifier() if n_classes else ScorecardRegressor()
        n_lucky += bool(len(learner.fit(X, y).rules_))
    assert n_lucky <= n_seeds / 20


def test_weak_signals_come_close_to_the_true_risks():
    excess, sizes = [], []
    for seed in range(4):
        random = np.random.default_rng(seed)
        X = random.normal(size=(12_000, 10))
        risks = expit(X[:, :5] @ [1, 0.8, 0.6, 0.4, 0.2] - 1.5)
        y = random.random(len(X)) < risks
        fitted = ScorecardClassifier().fit(X[:2000], y[:2000])
        lost = log_loss(y[2000:], fitted.predict_proba(X[2000:]))
        excess.append(lost - log_loss(y[2000:], risks[2000:]))
        sizes.append(fitted.rules_.n_conditions)
    assert np.mean(excess) < 0.019
    assert 14 <= np.mean(sizes) <= 30


@pytest.mark.parametrize(
    ("learner", "data", "least_score", "sizes"),
    [
        (ScorecardClassifier(), load_breast_cancer(return_X_y=True), 0.95, (7, 25)),
        (ScorecardClassifier(), load_wine(return_X_y=True), 0.89, (6, 20)),
        (ScorecardRegressor(), load_diabetes(return_X_y=True), 0.45, (5, 16)),
        (ScorecardRegressor(), make_friedman1(1000, noise=1, random_state=0), 0.91, (10, 40)),
    ],
    ids=["breast cancer", "wine", "diabetes", "Friedman"],
)
def test_cards_are_accurate_and_short(learner, data, least_score, sizes):
    folds = cross_validate(learner, *data, return_estimator=True)
    assert folds["test_score"].mean() >= least_score
    assert (
        sizes[0] <= np.mean([each.rules_.n_conditions for each in folds["estimator"]]) <= sizes[1]
    )


def test_a_rare_event_with_a_strong_cause_is_not_overshot():
    random = np.random.default_rng(0)
    X = pd.DataFrame(
        {name: random.choice(list("abcd"), 20_000, p=[0.02, 0.08, 0.3, 0.6]) for name in "pqr"}
    )
    risks = expit(4 * (X == "a").sum(axis=1) + 2 * (X == "b").sum(axis=1) - 5.5)
    fitted = ScorecardClassifier().fit(X, random.random(len(X)) < risks)
    assert np.abs(fitted.predict_proba(X)[:, 1] - risks).mean() < 0.006


@pytest.mark.parametrize("learner", [ScorecardClassifier, ScorecardRegressor])
def test_threads_and_the_order_of_rows_and_columns_do_not_change_the_text(learner):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(4000, 20))).add_prefix("v")
    y = X.iloc[:, :4].sum(axis=1) + X.v4 * X.v5
    y = y > 0 if learner is ScorecardClassifier else y
    cards = [learner(n_jobs=n).fit(X, y).rules_ for n in (1, 2, 3)]
    assert len(set(map(str, cards))) == 1
    assert learner().fit(X.iloc[::-1, ::-1], y[::-1]).rules_.rules == cards[0].rules


@pytest.mark.parametrize("n_classes", [0, 2, 9])
def test_blocks_and_shared_turns_give_as_good_a_card_on_any_threads(n_classes, monkeypatch):
    X = np.random.default_rng(0).normal(size=(6000, 10))
    y = X[:, :3].sum(axis=1) + X[:, 3] * X[:, 4]
    learner = ScorecardClassifier if n_classes else ScorecardRegressor
    y = pd.qcut(y, n_classes, labels=False) if n_classes else y
    whole = learner().fit(X, y).score(X, y)
    for module in (basis, gram, points):
        monkeypatch.setattr(module, "_BLOCK_VALUES", 20_000)
    monkeypatch.setattr(blocks, "_LOSS_ROWS", 2000)
    monkeypatch.setattr(proposals, "_BLOCK_WORK", 1)
    monkeypatch.setattr(tuning, "SHARED_TURN_ROWS", 0)
    alone, shared = (learner(n_jobs=n).fit(X, y) for n in (1, 3))
    assert str(alone.rules_) == str(shared.rules_)
    assert alone.score(X, y) > whole - 0.03


def skewed(n_rows, seed):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {"size": random.uniform(0, 2, n_rows), "city": random.choice(["a", "b"], n_rows)}
    )
    means = 20 * np.exp(X["size"]) * np.where(X.city == "b", 1.5, 1)
    return X, means * random.exponential(size=n_rows), means


@pytest.mark.parametrize(
    ("objective", "quantile"), [("absolute_error", 0.5), ("quantile", 0.1), ("quantile", 0.9)]
)
def test_quantiles_hold_in_each_part_of_new_rows(objective, quantile):
    level = {"quantile": quantile} if objective == "quantile" else {}
    fitted = ScorecardRegressor(objective=objective, **level).fit(*skewed(6000, 0)[:2])
    X, y, means = skewed(20_000, 1)
    below = (y <= fitted.predict(X)).groupby(pd.qcut(means, 3), observed=True).mean()
    assert below.to_numpy() == pytest.approx(quantile, abs=0.04)


def test_factors_are_recovered_and_never_give_a_negative_amount():
    X, y, means = skewed(20_000, 0)
    fitted = ScorecardRegressor(objective="poisson").fit(X, y)
    assert fitted.rules_.multiplies
    assert np.abs(fitted.predict(X) / means - 1).mean() < 0.04
    assert fitted.predict(X.assign(size=-1e9)).min() > 0
    with pytest.raises(AntrulesError, match="zero or more"):
        fitted.fit(X, y - 1)


def test_linear_terms_can_be_switched_off():
    X, _, means = skewed(1000, 0)
    for linear in (True, False):
        fitted = ScorecardRegressor(linear=linear).fit(X, means)
        assert any(term.linear for term in fitted.rules_.rules) == linear
        assert fitted.score(X, means) > 0.98


@pytest.mark.parametrize(("factor", "shift"), [(1e-9, 0), (1e12, 0), (1, 1e12), (1e90, 0)])
def test_the_units_of_an_amount_do_not_matter(factor, shift):
    X, _, means = skewed(1000, 0)
    fitted = ScorecardRegressor().fit(X, means * factor + shift)
    assert np.abs((fitted.predict(X) - shift) / factor - means).mean() < 1


@pytest.mark.parametrize("objective", ["squared_error", "quantile", "poisson"])
def test_a_constant_amount_is_predicted_exactly(objective):
    X = skewed(100, 0)[0]
    card = ScorecardRegressor(objective=objective).fit(X, np.full(100, 1234.5678)).rules_
    assert (len(card), card.start) == (0, 1234.5678)


def test_a_single_class_gives_a_card_that_can_be_saved():
    X = skewed(100, 0)[0]
    card = Scorecard.parse(str(ScorecardClassifier().fit(X, ["only"] * 100).rules_))
    assert (len(card), set(card.predict(X))) == (0, {"only"})


def test_one_wild_number_does_no_harm():
    X, _, means = skewed(1000, 0)
    y, wild = means.copy(), X.copy()
    y[0], wild.loc[1, "size"] = 1e9, 1e9
    assert np.abs(ScorecardRegressor().fit(wild, y).predict(X) - means).mean() < 2


def test_a_rare_group_of_huge_amounts_is_not_taken_for_wild():
    X = pd.DataFrame({"kind": ["palace"] * 10 + ["flat"] * 19_990})
    y = np.where(X.kind == "palace", 5000, 100) + np.random.default_rng(0).normal(size=len(X))
    assert ScorecardRegressor().fit(X, y).predict(X[:1]) == pytest.approx(5000, rel=0.01)


@pytest.mark.parametrize("cap", [0, 1, 3, 7])
@pytest.mark.parametrize("n_classes", [0, 2, 4])
def test_caps_hold(cap, n_classes):
    X, totals, random = planted(1000, 0)
    y = totals + 3 * random.normal(size=len(X))
    learner = ScorecardClassifier if n_classes else ScorecardRegressor
    y = pd.qcut(y, n_classes, labels=False) if n_classes else y + X.v0 / 100
    assert cap - 1 <= learner(max_conditions=cap, detail=4).fit(X, y).rules_.n_conditions <= cap
    card = learner(max_rules=cap).fit(X, y).rules_
    assert card.n_conditions - sum(term.size - 1 for term in card.interactions) <= cap
    card = learner(max_rule_length=cap).fit(X, y).rules_
    assert all(term.size <= cap for term in card.interactions) and bool(len(card)) == bool(cap)
    assert len(learner(max_columns=cap or 2).fit(X, y).rules_.importances()) <= (cap or 2)


def test_support_and_negations_are_honoured():
    X, totals, random = planted(2000, 0)
    y = (
        totals
        + 30 * (X.v0 >= 970)
        + 9 * ((X.colour != "a") & (X.v1 >= 400))
        + random.normal(size=len(X))
    )
    free = ScorecardRegressor(linear=False).fit(X, y).rules_
    assert "!=" in str(free)
    assert rows_by_line(free, X).min() < 200
    card = ScorecardRegressor(linear=False, negations=False, min_support=200).fit(X, y).rules_
    assert "!=" not in str(card)
    assert rows_by_line(card, X).min() >= 200


@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_support_holds_on_a_table_that_is_sampled(n_classes, monkeypatch):
    monkeypatch.setattr(sampling, "MOST_ROWS", 2000)
    X = np.random.default_rng(0).normal(size=(20_000, 4))
    y = (X**3).sum(axis=1)
    learner = ScorecardClassifier if n_classes else ScorecardRegressor
    y = pd.qcut(y, n_classes, labels=False) if n_classes else y
    steps = {} if n_classes else {"linear": False}
    card = learner(min_support=3000, **steps).fit(X, y).rules_
    assert rows_by_line(card, X).min() >= 3000
    assert card.n_conditions > 4


@pytest.mark.parametrize("direction", ["increasing", "decreasing"])
@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_a_monotone_column_never_turns_back(direction, n_classes):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.integers(0, 12, (3000, 3)), columns=list("abc"))
    y = np.sin(X.a) + (X.a - 6) * (X.b - 5) / 15 + X.c / 9 + random.normal(size=len(X)) / 3
    if n_classes:
        fitted = ScorecardClassifier(monotone={"a": (1, direction)})
        fitted.fit(X, pd.qcut(y, n_classes, labels=False))
        paths = [fitted.predict_proba(X[:200].assign(a=a))[:, 1] for a in range(-1, 14)]
    else:
        fitted = ScorecardRegressor(monotone={"a": direction}).fit(X, y)
        paths = [fitted.predict(X[:200].assign(a=a)) for a in range(-1, 14)]
    rises = np.diff(paths, axis=0) * (1 if direction == "increasing" else -1)
    assert rises.min() > -1e-12
    assert rises.max() > 0


def test_pinned_points_stay_and_question_marks_are_fitted():
    X, totals, random = planted(8000, 0)
    pinned = 'IF v0 >= 700 ADD 10\nIF colour = "b" ADD ?'
    card = (
        ScorecardClassifier(pinned=pinned, max_conditions=5)
        .fit(X, labels_of(totals, random))
        .rules_
    )
    expected = {("v0",): 10, ("v1",): 8, ("colour",): 7, ("v2", "v3"): 14}
    assert points_by_columns(card) == pytest.approx(expected, abs=2)
    assert points_by_columns(card)["v0",] == 10


def test_a_pinned_card_keeps_its_own_scale():
    X, totals, random = planted(8000, 0)
    y = np.where(labels_of(totals, random), "bad", "good")
    pinned = Scorecard.parse(
        "target class: bad, good\npoints for good: 600 is odds of 50 to 1, "
        "and 20 more double them\n"
        "START 500\nIF v0 >= 700 ADD -40"
    )
    card = ScorecardClassifier(pinned=pinned).fit(X, y).rules_
    assert card.scale == pinned.scale
    assert np.abs(card.predict_proba(X)[:, 0] - expit(totals * np.log(2) / 5)).mean() < 0.02


@pytest.mark.parametrize(
    ("objective", "pinned", "expected"),
    [
        ("squared_error", "ADD ? PER size FROM 0 TO 2", 76),
        ("poisson", 'IF city = "b" MULTIPLY BY ?', 1.5),
        ("poisson", 'IF city = "b" MULTIPLY BY 1.4', 1.4),
    ],
)
def test_amounts_can_be_pinned(objective, pinned, expected):
    X, _, means = skewed(2000, 0)
    card = ScorecardRegressor(objective=objective, pinned=pinned, max_rules=1).fit(X, means).rules_
    assert [term.points for term in card.rules] == pytest.approx([expected], rel=0.06)


def test_a_pin_against_a_monotone_column_is_refused():
    X, _, means = skewed(100, 0)
    learner = ScorecardRegressor(pinned="IF size > 1 ADD -3", monotone={"size": "increasing"})
    with pytest.raises(AntrulesError, match="against the direction"):
        learner.fit(X, means)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_costs_move_the_labels_and_not_the_probabilities(n_classes):
    X, totals, random = planted(3000, 0)
    y = pd.qcut(totals + 9 * random.normal(size=len(X)), n_classes, labels=False)
    costs = {0: dict.fromkeys(range(1, n_classes), 4)}
    plain, costly = (ScorecardClassifier(costs=each).fit(X, y) for each in (None, costs))
    risks = plain.predict_proba(X)
    assert (costly.predict_proba(X) == risks).all()
    stakes = risks * np.where(np.arange(n_classes), 1, 4)
    assert stakes[np.arange(len(X)), costly.predict(X)] == pytest.approx(stakes.max(axis=1))


def test_a_crisp_step_is_placed_by_the_rows_and_not_by_the_teacher():
    for seed in range(10):
        random = np.random.default_rng(seed)
        X = random.random((1500, 3))
        y = (X[:, 0] > 0.6137) ^ (random.random(1500) < 0.05)
        card = ScorecardClassifier().fit(X, y).rules_
        bins = card.characteristics[0].bins[:-1]
        steepest = np.diff([each.points for each in bins]).argmax()
        assert card.n_conditions <= 2
        assert bins[steepest].values[1] == pytest.approx(0.6137, abs=0.005)


@pytest.mark.filterwarnings("ignore::antrules.errors.AntrulesWarning")
@pytest.mark.parametrize("shape", [(1000, 20), (2000, 10), (3000, 10)])
def test_thirty_classes_seldom_get_a_rule_by_luck(shape):
    n_rows, n_columns = shape
    n_lucky = 0
    for seed in range(20):
        random = np.random.default_rng(seed)
        X = random.random((n_rows, n_columns))
        X[:, n_columns // 2 :] = np.floor(4 * X[:, n_columns // 2 :])
        n_lucky += bool(ScorecardClassifier().fit(X, random.integers(0, 30, n_rows)).rules_.rules)
    assert n_lucky <= 2
