"""The pass over all rows, against moving one threshold at a time and predicting again."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest

from antrules import (
    ColonyClassifier,
    ColonyRegressor,
    RuleList,
    Scorecard,
    ScorecardClassifier,
    ScorecardRegressor,
)
from antrules.binning import sampling
from antrules.frames.cases import Cases
from antrules.model.conditions import COMPARISONS
from antrules.model.inspection.scoring import Scoring, units_of
from antrules.refinement import refining, thresholds
from antrules.stats.units import Units

pytestmark = pytest.mark.filterwarnings("ignore::antrules.errors.AntrulesWarning")
LEARNERS = (ColonyClassifier, ColonyRegressor, ScorecardClassifier, ScorecardRegressor)
PREMISES = (
    'a > 0.5 AND kind = "p"',
    "b <= 0.3 or missing AND a <= 0.5",
    "n >= 400 AND n < 700",
    "b > 0.3",
)
SCALE = "0 is even odds, and 5 more double them"


def table(n_rows, seed=0):
    random = np.random.default_rng(seed)
    X = pd.DataFrame({"a": random.random(n_rows, np.float32), "b": random.random(n_rows).round(3)})
    X["n"], X["kind"] = random.integers(0, 1000, n_rows), random.choice(["p", "q"], n_rows)
    return X.assign(b=X.b.mask(random.random(n_rows) < 0.1)), random


def lines(*endings):
    return "".join(f"IF {p} {e}\n" for p, e in zip(PREMISES, endings, strict=True))


TEXTS = {
    "labels": lines("THEN x", "THEN y", "THEN z", "THEN x") + "ELSE y",
    "segments": "target t (amount)\n" + lines("THEN 1", "THEN 4", "THEN 2", "THEN 3") + "ELSE 0.5",
    "risk": f"target t: x, y\npoints for y: {SCALE}\nSTART -2\n"
    + lines("ADD 5", "ADD -3", "ADD 2", "ADD 7"),
    "classes": "target t: x, y, z\npoints for each class: 5 more double its odds\n"
    + "START 0 FOR x, 1 FOR y, -1 FOR z\n"
    + lines("ADD 5 TO x", "ADD -3 TO x", "ADD 2 TO z", "ADD 7 TO y"),
    "amount": "START 2\n" + lines("ADD 1", "ADD 2 PER a FROM 0.1 TO 0.9", "ADD -1", "ADD 0.5"),
    "factors": "START 2\n"
    + lines("MULTIPLY BY 1.5", "MULTIPLY BY 0.5", "MULTIPLY BY 2", "MULTIPLY BY 1.1"),
}


def row_losses(model, X, y, objective, by_rule):
    if by_rule is not None:
        return by_rule[model.apply(X), y]
    if model.kind.has_probabilities:
        return -np.log(model.predict_proba(X)[np.arange(len(y)), y])
    predicted = model.predict(X)
    if objective == "poisson":
        return (predicted - y * np.log(predicted)) / y.mean()
    errors = (y - predicted) / y.std()
    return errors * (0.8 - (errors < 0)) if objective == "quantile" else errors**2 / 2


@pytest.mark.parametrize(
    ("name", "objective"),
    [
        *((name, "squared_error") for name in TEXTS if name != "factors"),
        ("factors", "poisson"),
        ("segments", "poisson"),
        ("amount", "quantile"),
    ],
)
def test_a_moves_gain_is_the_loss_that_it_saves(monkeypatch, name, objective):
    monkeypatch.setattr(thresholds, "REACH", 0.1)
    model = (Scorecard if "START" in TEXTS[name] else RuleList).parse(TEXTS[name])
    X, random = table(1500)
    n_classes, weights = len(model.target.classes), random.uniform(0.5, 2, len(X))
    y = random.integers(0, n_classes, len(X)) if n_classes else random.gamma(3, size=len(X))
    by_rule = random.random((5, 3)) if name == "labels" else None
    rows = replace((Cases.of if n_classes else Cases.of_amounts)(X, y), weights=weights)
    fitted_to = model.kind.loss(objective, 0.8)
    units = units_of(model, lambda: Units.of_amounts(y, None, fitted_to.link).widened())
    scoring = Scoring(model, fitted_to, units) if by_rule is None else by_rule
    found = thresholds.Thresholds(model, (), rows.table, refining._effects(scoring))
    gains = refining._sums(scoring, found, False, rows).by_place[0]
    loss = partial(row_losses, X=X, y=y, objective=objective, by_rule=by_rule)
    assert len(found._windows) == (5 if name == "classes" else 4)
    for start, (key, (_, window)) in zip(
        found._layout.edge_starts, found._windows.items(), strict=False
    ):
        for place in (0, len(window.values) // 4, len(window.values) - 1):
            first, last = sorted((place, window.present))
            moved = replace(model, rules=found.with_values({key: window.values[place].item()}))
            saved = weights @ (loss(model) - loss(moved))
            assert saved
            assert gains[start + first + 1 : start + last + 1].sum() == pytest.approx(saved)


@pytest.fixture
def small_sample(monkeypatch):
    monkeypatch.setattr(sampling, "MOST_ROWS", 1500)


def stepped_target(learner, X, random):
    high = (X.a > 0.6137).to_numpy()
    if "Classifier" in learner.__name__:
        return high ^ (random.random(len(X)) < 0.05)
    return 10 + 3.17 * high + random.normal(size=len(X))


def cuts_of(model, name):
    tests = (condition for rule in model.rules for condition in rule.conditions)
    return {c.values[0] for c in tests if c.column == name and c.op in COMPARISONS}


@pytest.mark.parametrize("learner", LEARNERS)
def test_all_the_rows_place_a_step_and_its_height(small_sample, learner):
    X, random = table(120_000)
    y = stepped_target(learner, X, random)
    model = learner(max_conditions=1, **{"linear": False} if learner is LEARNERS[3] else {})
    rules = model.fit(X, y).rules_
    assert cuts_of(rules, "a") == {0.6137}
    assert rules.refit(X, y).counts == rules.counts
    if rules.kind.name == "amounts":
        assert np.unique(rules.predict(X)) == pytest.approx([10, 13.17], abs=0.015)


def test_a_list_from_a_sample_doubts_a_mean_as_a_refit_does(small_sample):
    X, random = table(6000)
    is_rare = (X.a > 0.97).to_numpy()
    y = 100 + np.where(is_rare, random.normal(8, 25, len(X)), random.normal(0, 4, len(X)))
    rules = ColonyRegressor(max_conditions=1, detail=30, min_support=100).fit(X[["a"]], y).rules_
    rare = np.argmin([rows for rows, *_ in rules.counts])
    refitted = rules.with_numbers([0, 0]).refit(X, y, points=True)
    assert 100 < rules.numbers[rare] < rules.counts[rare][1] - 1
    assert rules.numbers == pytest.approx(refitted.numbers, abs=0.5)


@pytest.mark.parametrize("learner", LEARNERS)
def test_pinned_rules_stay_as_they_are(small_sample, learner):
    X, random = table(30_000)
    ending = ("THEN true", "THEN 13", "ADD 40", "ADD 3")[LEARNERS.index(learner)]
    model = learner(pinned=f"IF a > 0.61 {ending}", max_conditions=1)
    rules = model.fit(X, stepped_target(learner, X, random)).rules_
    assert f"IF a > 0.61 {ending} " in str(rules)


@pytest.mark.parametrize("learner", [ColonyRegressor, ScorecardRegressor])
def test_no_threshold_moves_so_far_that_a_rule_lacks_support(small_sample, learner):
    X, random = table(30_000)
    X, y = X[["a"]], 5 * (X.a > 0.9) + random.normal(size=len(X))
    steps = {"linear": False} if learner is ScorecardRegressor else {}
    rules = learner(min_support=3200, max_conditions=1, **steps).fit(X, y).rules_
    assert rules.n_conditions == 1
    assert np.unique(rules.predict(X), return_counts=True)[1].min() >= 3200


@pytest.mark.parametrize("learner", [ColonyRegressor, ScorecardRegressor])
def test_a_monotone_column_stays_so_when_only_the_sample_agrees(small_sample, learner):
    X, random = table(30_000)
    is_drawn = np.zeros(len(X), bool)
    is_drawn[sampling.draw_rows(np.zeros(len(X), int), np.array([1500 / len(X)]))] = True
    y = np.where(is_drawn, 0.3, -0.2) * (X.a > 0.5) + random.normal(size=len(X))
    rules = learner(monotone={"a": "increasing"}).fit(X[["a"]], y).rules_
    predicted = rules.predict(pd.DataFrame({"a": np.linspace(0, 1, 200)}))
    assert (np.diff(predicted) >= 0).all()
    assert len(rules) == (learner is ColonyRegressor)  # all the rows take a card's step down to 0


@pytest.mark.parametrize("learner", LEARNERS)
def test_partitions_give_the_same_rules_as_memory(small_sample, learner):
    dd = pytest.importorskip("dask.dataframe")
    X, random = table(20_000)
    frame = X.assign(y=stepped_target(learner, X, random), w=random.uniform(0.5, 2, len(X)))
    texts = {
        str(learner().fit(rows[[*X]], rows.y, rows.w).rules_)
        for rows in (frame, dd.from_pandas(frame, npartitions=3))
    }
    assert len(texts) == 1
