import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import recall_score

from antrules import AntrulesError, ColonyClassifier
from antrules.errors import AntrulesWarning
from antrules.model.conditions import Op

PINNED = "IF age > 70 AND plan = 'basic' THEN stay"


def customers(n_rows=1500, offset=0.0, seed=0):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "age": random.integers(18, 90, n_rows),
            "spend": random.normal(size=n_rows),
            "calls": random.normal(size=n_rows),
            "plan": random.choice(["basic", "plus", "pro", "team", "trial"], n_rows),
        }
    )
    score = 1.5 * np.sin(X.age / 8) + X.spend + X.calls / 2 + 1.5 * (X.plan != "pro") - 1
    leaves = random.random(n_rows) < 1 / (1 + np.exp(-1.5 * score - offset))
    X.loc[::11, "calls"] = np.nan
    return X, np.where(leaves, "leave", "stay")


def conditions(classifier):
    return [condition for rule in classifier.rules_.rules for condition in rule.conditions]


@pytest.fixture(scope="module")
def rare():
    X, y = customers(3000, offset=-6.5)
    assert 0.01 < (y == "leave").mean() < 0.04
    return X, y


@pytest.mark.parametrize("cap", [1, 2, 5])
def test_caps_hold_and_are_used(cap):
    X, y = customers()
    assert 0 < len(ColonyClassifier(max_rules=cap).fit(X, y).rules_) <= cap
    assert cap - 1 <= ColonyClassifier(max_conditions=cap).fit(X, y).rules_.n_conditions <= cap
    rules = ColonyClassifier(max_rule_length=cap).fit(X, y).rules_.rules
    assert 0 < max(rule.size for rule in rules) <= cap


def test_more_detail_gives_more_conditions():
    X, y = customers()
    sizes = [ColonyClassifier(detail=d).fit(X, y).rules_.n_conditions for d in (0.25, 1, 4)]
    assert sizes[0] < sizes[1] < sizes[2]


@pytest.mark.parametrize("seed", range(3))
def test_the_printed_class_is_the_most_probable(seed):
    rules = ColonyClassifier(detail=8, effort=0.3).fit(*customers(150, seed=seed)).rules_
    assert rules.labels == tuple(np.array(rules.target.classes)[rules.probabilities().argmax(1)])


@pytest.mark.parametrize("weighted", [False, True])
def test_the_counts_are_those_of_the_printed_rules(weighted):
    X, y = customers()
    weights = np.arange(len(y)) % 4 if weighted else None
    rules = ColonyClassifier(detail=3).fit(X, y, weights).rules_
    assert rules.counts == rules.refit(X, y, weights).counts


def test_forbidden_columns_negations_and_small_rules_stay_out():
    X, y = customers()
    free = ColonyClassifier(detail=3).fit(X, y)
    assert any(each.op == Op.NOT_IN for each in conditions(free))
    assert np.sum(free.rules_.counts, axis=1)[:-1].min() < 120
    held = ColonyClassifier(detail=3, forbid=["spend"], negations=False, min_support=120).fit(X, y)
    assert len(held.rules_) > 1
    assert all(
        c.column != "spend" and c.op not in (Op.NOT_IN, Op.PRESENT) for c in conditions(held)
    )
    assert np.sum(held.rules_.counts, axis=1)[:-1].min() >= 120


def test_columns_and_classes_may_be_typed_in_another_case():
    X, y = customers()
    exact = {"forbid": ["spend"], "monotone": {"age": ("leave", "increasing")}}
    typed = {"forbid": ["Spend"], "monotone": {"AGE": ("Leave", "increasing")}}
    free, *held = (ColonyClassifier(**wishes).fit(X, y).rules_ for wishes in ({}, exact, typed))
    assert held[0] == held[1] != free


@pytest.mark.parametrize(("direction", "sign"), [("increasing", 1), ("decreasing", -1)])
def test_monotone_holds_for_the_whole_list(direction, sign):
    X, y = customers()

    def steps(classifier):
        leaves = [classifier.predict(X.assign(age=age)) == "leave" for age in range(15, 95)]
        return sign * np.diff(np.array(leaves, int), axis=0)

    assert steps(ColonyClassifier().fit(X, y)).min() < 0
    held = steps(ColonyClassifier(monotone={"age": ("leave", direction)}).fit(X, y))
    assert (held.min(), held.max()) == (0, 1)


@pytest.mark.usefixtures("in_batches")
@pytest.mark.parametrize("objective", ["auto", "accuracy"])
def test_constraints_hold_for_moves_that_are_tried_in_batches(objective):
    X, y = customers()
    caps = {"max_rules": 5, "max_conditions": 9, "max_rule_length": 2, "min_support": 40}
    monotone = {"age": ("leave", "increasing")}
    rules = ColonyClassifier(objective=objective, monotone=monotone, **caps).fit(X, y).rules_
    assert 3 <= len(rules) <= 5
    assert rules.n_conditions <= 9
    assert max(rule.size for rule in rules.rules) <= 2
    assert np.sum(rules.counts, axis=1).min() >= 40
    risks = [rules.predict_proba(X[:200].assign(age=age))[:, 0] for age in range(15, 95, 4)]
    assert np.diff(risks, axis=0).min() >= 0


def test_pinned_rules_stay_on_top_and_count_against_the_caps():
    rules = ColonyClassifier(pinned=PINNED, max_conditions=7).fit(*customers()).rules_
    assert 'IF age > 70 AND plan = "basic" THEN stay' in str(rules).split("\n\n")[1].splitlines()[0]
    assert len(rules) > 1
    assert rules.n_conditions <= 7


@pytest.mark.filterwarnings("ignore:The rules rank the rows")
def test_a_pinned_rule_may_leave_no_rows():
    rules = ColonyClassifier(pinned="IF age > 0 THEN leave\nIF age > 5 THEN stay").fit(*customers())
    assert set(rules.predict(customers()[0])) == {"leave"}


@pytest.mark.parametrize(
    "wish",
    [
        {"class_weight": "balanced"},
        {"costs": {"leave": {"stay": 30}}},
        {"costs": [[0, 30], [1, 0]]},
    ],
)
def test_weights_and_costs_find_a_rare_class_with_true_frequencies(rare, wish):
    X, y = rare
    classifier = ColonyClassifier(**wish).fit(X, y)
    assert recall_score(y, classifier.predict(X), pos_label="leave") > 0.7
    assert classifier.predict_proba(X)[:, 0].mean() == pytest.approx(
        (y == "leave").mean(), abs=3e-3
    )


def test_always_the_majority_comes_with_advice():
    X, y = customers(3000)
    y[(y == "leave") & (np.random.default_rng(1).random(3000) > 0.04)] = "stay"
    with pytest.warns(AntrulesWarning, match="class_weight='balanced'"):
        ColonyClassifier(objective="accuracy").fit(X, y)


@pytest.mark.parametrize(
    ("wishes", "message"),
    [
        ({"forbid": ["agee"]}, "Did you mean 'age'"),
        ({"pinned": PINNED, "forbid": ["age"]}, "forbidden"),
        ({"pinned": PINNED, "max_conditions": 1}, "need max_conditions=2"),
        ({"pinned": PINNED, "max_rule_length": 1}, "need max_rule_length=2"),
        ({"pinned": PINNED, "min_support": 500}, "min_support is 500"),
        ({"pinned": PINNED, "monotone": {"age": ("leave", "increasing")}}, "against the direction"),
        ({"pinned": "IF plan != 'pro' THEN stay", "negations": False}, "negation"),
        ({"pinned": "ELSE stay"}, "no IF"),
        ({"monotone": {"plan": ("leave", "increasing")}}, "no order"),
        ({"monotone": dict.fromkeys(("age", "Age"), ("leave", "increasing"))}, "twice"),
        ({"monotone": {"age": "up"}}, "must be"),
        ({"class_weight": {"leav": 2}}, "Did you mean 'leave'"),
        ({"costs": {"leave": {"leave": 5}}}, "cheaper than being right"),
        ({"costs": [1, 2, 3]}, "square"),
        ({"min_recall": {"leave": 80}}, "at most 1"),
        ({"min_recall": {"leave": 0.5}, "min_precision": {"stay": 0.5}}, "only one class"),
        ({"min_recall": {"leave": 0.99}, "min_precision": {"leave": 0.99}}, "The nearest has"),
    ],
)
def test_contradictions_are_refused(wishes, message):
    with pytest.raises(AntrulesError, match=message):
        ColonyClassifier(**wishes).fit(*customers(600))
