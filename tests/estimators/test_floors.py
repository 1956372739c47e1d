"""Limits on recall, precision and share, judged on new rows."""

import contextlib

import numpy as np
import pandas as pd
import pytest

import antrules
from antrules import AntrulesError

pytestmark = pytest.mark.filterwarnings("ignore::antrules.errors.AntrulesWarning")


@pytest.fixture(params=["ColonyClassifier", "ScorecardClassifier"])
def learner(request):
    return getattr(antrules, request.param)


def patients(n_rows, seed, third=False):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(size=(n_rows, 8))).add_prefix("x")
    ill = 1.5 * X.x0 + X.x1 + X.x2 / 2 + random.logistic(size=n_rows) > 2
    return X, np.where(ill, "ill", np.where(third & (X.x3 > 0.5), "other", "well"))


NEW_X, NEW_Y = patients(30_000, 99)
NEW_IS_ILL = NEW_Y == "ill"


def on_new_rows(learner, measure, n_tables=5, **limits):
    """The measure for models from several training tables, worst first. A refusal counts as 0."""
    found = np.zeros(n_tables)
    for seed in range(n_tables):
        with contextlib.suppress(AntrulesError):
            model = learner(**limits).fit(*patients(1000, seed))
            found[seed] = measure(NEW_IS_ILL, model.predict(NEW_X) == "ill")
    return np.sort(found)


def test_recall_holds_without_flagging_everyone(learner):
    false_alarms = []

    def measure(ill, flagged):
        false_alarms.append(flagged[~ill].mean())
        return flagged[ill].mean()

    recalls = on_new_rows(learner, measure, min_recall={"ill": 0.9})
    assert np.mean(false_alarms) < 0.7
    assert max(false_alarms) < 0.85  # a list has few cuts, and the nearest safe one may be lax
    assert recalls[0] > 0.87
    assert recalls[1] > 0.895


def test_precision_holds_without_flagging_hardly_anyone(learner):
    recalls = []

    def measure(ill, flagged):
        recalls.append(flagged[ill].mean())
        return ill[flagged].mean()

    assert on_new_rows(learner, measure, 10, min_precision={"ill": 0.55})[2] > 0.55
    assert min(recalls) > 0.1  # a list has few cuts, and the nearest safe one may be strict
    assert np.mean(recalls) > 0.3


def test_precision_on_a_weak_signal_holds_or_is_refused(learner):
    def draw(n_rows, seed):
        random = np.random.default_rng(seed)
        X = random.normal(size=(n_rows, 8)).round(2)
        risks = 1 / (1 + np.exp(1.5 - X[:, :3] @ [0.6, 0.42, 0.3]))
        return X, random.random(n_rows) < risks, risks

    (new, _, risks), missed = draw(20_000, 99), 0
    for seed in range(30):
        with contextlib.suppress(AntrulesError):
            model = learner(min_precision={True: 0.5}).fit(*draw(1500, seed)[:2])
            missed += risks[model.predict(new)].mean() < 0.5
    assert missed <= 3


def test_recall_holds_after_a_refit_of_the_points():
    held = 0
    for seed in range(12):
        card = antrules.ScorecardClassifier(min_recall={"ill": 0.9}).fit(*patients(1000, seed))
        refitted = card.rules_.refit(*patients(1000, seed + 12 * (seed % 2)), points=True)
        held += (refitted.predict(NEW_X)[NEW_IS_ILL] == "ill").mean() >= 0.9
    assert held >= 10


def test_the_share_is_nearly_used_and_goes_to_the_likeliest(learner):
    def measure(ill, flagged):
        assert ill[flagged].mean() > 0.55
        return flagged.mean()

    shares = on_new_rows(learner, measure, max_share={"ill": 0.1})
    assert shares[0]
    assert 0.06 < shares[2] <= shares[3] < 0.1


@pytest.mark.parametrize(("label", "third"), [("well", False), ("ill", True)])
def test_a_floor_on_the_common_class_or_on_one_of_three(learner, label, third):
    X, y = patients(2000, 0, third)
    rules = learner(min_recall={label: 0.95}).fit(X, y).rules_
    assert (rules.goal.positive, rules.goal.min_recall) == (label, 0.95)
    assert rules.counts == rules.refit(X, y).counts
    assert type(rules).parse(str(rules)) == rules
    X, y = patients(20_000, 1, third)
    assert (rules.predict(X)[y == label] == label).mean() > 0.94
    assert (rules.predict(X)[y != label] == y[y != label]).mean() > 0.15


def test_a_class_that_is_told_apart_exactly_needs_no_allowance(learner):
    X = pd.DataFrame({"x": np.arange(300) % 3})
    model = learner(min_recall={True: 1}, min_precision={True: 1}).fit(X, X.x == 1)
    assert model.score(X, X.x == 1) == 1


def test_pinned_rules_keep_their_labels():
    pinned = "IF x3 > 2.5 THEN well\nIF x4 > 2.5 THEN ill"
    model = antrules.ColonyClassifier(min_recall={"ill": 0.9}, pinned=pinned)
    assert model.fit(*patients(2000, 0)).rules_.labels[:2] == ("well", "ill")
    assert (model.predict(NEW_X)[NEW_IS_ILL] == "ill").mean() > 0.89


@pytest.mark.parametrize(
    ("limits", "message"),
    [
        ({"min_recall": {"ill": 0.9}, "max_share": {"ill": 0.05}}, "The nearest has"),
        ({"max_share": {"ill": 10}}, "at most 1"),
        ({"max_share": {"ill": 0.1}, "min_recall": {"well": 0.5}}, "only one class"),
        ({"max_share": {"ill": 0.1}, "positive": "well"}, "another class"),
    ],
)
def test_limits_that_cannot_hold_are_refused(learner, limits, message):
    with pytest.raises(AntrulesError, match=message):
        learner(**limits).fit(*patients(400, 0))
