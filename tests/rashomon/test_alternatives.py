import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import roc_auc_score

import antrules
from antrules import (
    AntrulesError,
    ColonyClassifier,
    ColonyRegressor,
    ColonySurvival,
    ScorecardClassifier,
    ScorecardRegressor,
    ScorecardSurvival,
    alternatives,
)
from antrules.estimators import constrained
from antrules.rashomon import trials
from antrules.rashomon.association import cramers_v

pytestmark = pytest.mark.filterwarnings("ignore::antrules.errors.AntrulesWarning")


def twins(seed, n=2000):
    """`debt` is needed, one of `income` and `salary` is, and four columns matter a little."""
    random = np.random.default_rng(seed)
    names = ["debt", "income", "a", "b", "c", "d", "noise"]
    X = pd.DataFrame(random.normal(size=(n, len(names))).round(2), columns=names)
    X["salary"] = (X["income"] + random.normal(0, 0.1, n)).round(2)
    signal = X["debt"] - X["income"] + 0.2 * X[["a", "b", "c", "d"]].sum(axis=1)
    return X, signal.to_numpy(), random


def risk(seed):
    X, signal, random = twins(seed)
    return X, signal + random.logistic(size=len(X)) > 1


def columns(model):
    return frozenset(model.columns_by_name)


@pytest.mark.parametrize("learner", [ScorecardClassifier, ColonyClassifier])
def test_twins_are_named_and_a_lone_signal_is_needed(learner):
    named = 0
    for seed in range(5):
        found = alternatives(learner(max_conditions=10), *risk(seed), n=1)
        assert "debt" in found.needed
        assert not found.needs["debt"].stand_ins
        pairs = {frozenset([name, *need.stand_ins]) for name, need in found.needs.items()}
        assert all(len(pair) == 1 or pair == {"income", "salary"} for pair in pairs)
        named += "they stand in for each other" in str(found)
    assert named >= 4


@pytest.fixture(scope="module")
def cards():
    learner = ScorecardClassifier(max_conditions=10)
    return learner, alternatives(learner, *risk(0))


def test_cards_differ_and_are_within_noise_of_the_usual_fit(cards):
    (X, y), (learner, found) = risk(0), cards
    assert not hasattr(learner, "rules_")
    assert found[0] == clone(learner).fit(X, y).rules_
    assert len(found) == len({*map(columns, found)}) == 10
    areas = [roc_auc_score(y, card.predict_proba(X)[:, 1]) for card in found]
    assert found.figures == pytest.approx(areas)
    assert areas[0] - min(areas) <= found.most_cost < 0.02


@pytest.mark.parametrize("learner", [ScorecardClassifier, ColonyClassifier])
def test_every_model_keeps_the_constraints(learner):
    (X, y), pin = risk(1), "ADD 2" if learner is ScorecardClassifier else "THEN true"
    limits = {"max_conditions": 8, "max_columns": 4, "forbid": ["b"], "pinned": f"IF a > 2 {pin}"}
    found = alternatives(learner(monotone={"debt": "increasing"}, **limits), X, y, 4, tolerance=3)
    assert len(found) > 1
    rising = pd.concat([X[:1]] * 50).assign(debt=np.linspace(-3, 3, 50))
    for model in found:
        assert model.n_conditions <= 8
        assert len(model.columns) <= 4
        assert columns(model) & {"a", "b"} == {"a"}
        assert model.goal == found[0].goal
        assert (np.diff(model.predict_proba(rising)[:, 1]) >= 0).all()
        assert type(model).parse(str(model)) == model
    assert found.needs["a"].is_pinned


@pytest.mark.parametrize("learner", [ScorecardClassifier, ColonyClassifier])
@pytest.mark.parametrize("grouped", [False, True])
def test_threads_change_nothing(learner, grouped, monkeypatch):
    monkeypatch.setattr(constrained, "WORTH_THREADS", 0)
    monkeypatch.setattr(trials, "_ROWS_WORTH_THREADS", 0)
    X, y = (part[:700] for part in risk(0))
    X, by = X[["debt", "income", "salary"]], X["salary"] + X["noise"] > 0 if grouped else None
    one, several = (alternatives(learner(n_jobs=n), X, y, 3, by=by) for n in (1, 3))
    assert several._refits.problem.job.n_threads == 3
    assert len(one) > 1
    assert list(one) == list(several)
    assert str(one) == str(several)


def outcomes(kind, signal, random):
    if kind == "classes":
        return np.digitize(signal + random.normal(size=len(signal)), [-1, 1]), {}
    if kind == "amounts":
        return signal + random.normal(size=len(signal)), {}
    if kind == "rates":
        exposure = random.uniform(0.5, 2, len(signal))
        return random.poisson(exposure * np.exp(signal / 2)), {"exposure": exposure}
    times = random.exponential(np.exp(-signal))
    return times.clip(max=2), {"event": times < 2}


@pytest.mark.parametrize(
    ("learner", "kind"),
    [
        (ScorecardClassifier, "classes"),
        (ScorecardRegressor, "amounts"),
        (ColonyRegressor, "amounts"),
        (ScorecardRegressor, "rates"),
        (ScorecardSurvival, "survival"),
        (ColonySurvival, "survival"),
    ],
)
def test_each_kind_of_target_can_do_without_either_twin(learner, kind):
    X, signal, random = twins(0, 1000)
    X, (y, parts) = X[["debt", "income", "salary"]], outcomes(kind, signal, random)
    found = alternatives(learner(), X, y, 3, **parts)
    assert all(found.grid["debt"])
    assert not all(found.grid["income"])
    assert not all(found.grid["salary"])
    low, high = found.predict_range(X).T
    assert (low <= high).all()
    assert np.corrcoef(low, high)[0, 1] > 0.8


def test_a_row_has_the_range_of_the_models_own_predictions(cards):
    (X, _), (_, found) = risk(0), cards
    said = [model.predict_proba(X[3:4])[0, 1] for model in found]
    assert found.predict_range(X.iloc[3].to_dict()).tolist() == [[min(said), max(said)]]
    assert f"from {min(said):.1%} to {max(said):.1%}" in str(found.with_row(X[3:4]))


@pytest.mark.parametrize("learner", [ScorecardClassifier, ColonyClassifier])
def test_noise_has_no_alternatives(learner):
    X, _, random = twins(0, 500)
    found = alternatives(learner(), X, random.random(len(X)) < 0.3)
    assert (len(found), found.needed, found.distance) == (1, [], 0)
    assert "No other model" in str(found)


def test_association_runs_from_nothing_to_one():
    first, second = np.random.default_rng(0).integers(4, size=(2, 4000))
    assert cramers_v(first, second, None) < 0.03
    assert cramers_v(first, 3 - first, None) == pytest.approx(1, abs=0.001)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"estimator": antrules.CN2Classifier()}, "Colony and Scorecard"),
        ({"n": 0}, "n must be"),
        ({"tolerance": 0}, "tolerance must be"),
        ({"tolerence": 2}, "takes 'tolerence'"),
        ({"measure": "r2"}, "must be one of"),
        ({"share": 0.2}, "comparing groups"),
        ({"by": "dept"}, "Did you mean 'debt'"),
        ({"by": np.arange(2000) < 20}, "two groups"),
    ],
)
def test_bad_input_is_refused(given, message):
    X, y = risk(0)
    with pytest.raises(AntrulesError, match=message):
        alternatives(**{"estimator": ScorecardClassifier(), "X": X, "y": y} | given)
