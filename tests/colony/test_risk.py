import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss, roc_auc_score

from antrules import AntrulesError, ColonyClassifier

OBJECTIVES = ["auto", "accuracy", "log_loss"]


def loans(n_rows, seed=0, offset=-3.0):
    """With the default offset, hardly any loan is more likely bad than good."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(size=(n_rows, 5)), columns=["debt", "age", "term", "a", "b"])
    score = offset + 0.8 * X.debt - 0.6 * X.age + np.sin(2 * X.term)
    risk = 1 / (1 + np.exp(-score))
    return X, np.where(random.random(n_rows) < risk, "bad", "good"), risk


@pytest.mark.filterwarnings("ignore:No rule beats")
@pytest.mark.parametrize("n_rows", [1000, 6000])
def test_the_default_ranks_risk_where_few_labels_change(n_rows):
    (X, y, _), (new, truth, risk) = loans(n_rows), loans(20_000, seed=1)
    models = {name: ColonyClassifier(objective=name).fit(X, y) for name in OBJECTIVES}
    risks = {name: model.predict_proba(new)[:, 0] for name, model in models.items()}
    best = roc_auc_score(truth == "bad", risk)
    for name in ("auto", "log_loss"):
        assert roc_auc_score(truth == "bad", risks[name]) > best - (0.1 if n_rows < 2000 else 0.05)
        assert log_loss(truth == "bad", risks[name]) < log_loss(truth == "bad", risks["accuracy"])
        assert models["accuracy"].rules_.n_conditions < models[name].rules_.n_conditions < 45


def test_log_loss_grades_many_classes():
    X, _, _ = loans(13_000)
    noise = np.random.default_rng(1).gumbel(size=(len(X), 3))
    y = (X[["debt", "age", "term"]].to_numpy() * 1.5 + noise).argmax(axis=1)
    losses = [
        log_loss(y[3000:], model.fit(X[:3000], y[:3000]).predict_proba(X[3000:]))
        for model in (ColonyClassifier(objective=name) for name in ("log_loss", "accuracy"))
    ]
    assert losses[0] < losses[1]


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("seed", range(3))
def test_a_falling_list_falls(objective, seed):
    X, y, _ = loans(1500, seed, offset=-0.7)
    model = ColonyClassifier(objective=objective, falling=True, positive="bad").fit(X, y)
    risks = model.rules_.probabilities()[:, 0]
    assert len(risks) > 2
    assert (np.diff(risks) <= 0).all()


def test_a_falling_list_of_many_classes_needs_its_event():
    X, _, _ = loans(300)
    with pytest.raises(AntrulesError, match="Name it as positive"):
        ColonyClassifier(falling=True).fit(X, X.debt.round().clip(-1, 1).astype(int))


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("seed", range(3))
def test_monotone_holds_for_the_probability_beside_the_other_constraints(objective, seed):
    X, y, _ = loans(1500, seed, offset=-0.7)
    monotone = {"term": ("bad", "increasing"), "age": ("good", "increasing")}
    model = ColonyClassifier(
        objective=objective, monotone=monotone, max_conditions=16, costs={"bad": {"good": 2}},
        pinned="IF debt > 2 THEN bad",
    ).fit(X, y)  # fmt: skip
    assert model.rules_.n_conditions <= 16
    assert model.rules_.rules[0].conditions[0].values == (2,)
    for name, sign in (("term", 1), ("age", -1)):
        moved = [X[:300].assign(**{name: value}) for value in np.linspace(-3, 3, 30)]
        steps = sign * np.diff([model.predict_proba(each)[:, 0] for each in moved], axis=0)
        assert steps.min() == 0 < steps.max()


def test_a_pinned_rule_whose_rows_deny_a_monotone_column_is_refused():
    X, y, _ = loans(1500, offset=-0.7)
    monotone, pinned = {"age": ("bad", "increasing")}, "IF age > 1 THEN bad"
    with pytest.raises(AntrulesError, match="pinned rule 1 goes against"):
        ColonyClassifier(monotone=monotone, pinned=pinned).fit(X, y)


def test_a_long_noisy_table_of_three_classes_gets_no_rules_for_its_noise():
    random = np.random.default_rng(0)
    X = random.normal(size=(220_000, 4)).astype(np.float32)
    y = np.digitize(X[:, 0] + X[:, 1] + 1.5 * random.normal(size=len(X)), [-1, 1])
    assert ColonyClassifier().fit(X, y).rules_.n_conditions < 120
