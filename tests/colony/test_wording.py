"""Rules as an expert would write them."""

import numpy as np
import pandas as pd
import pytest

from antrules import ColonyClassifier, ColonyRegressor, RuleList, read_table
from antrules.model.conditions import COMPARISONS
from antrules.model.text.printing import rule_lines


def fitted(X, y, **parameters):
    return ColonyClassifier(**parameters).fit(pd.DataFrame(X), y)


def text(model):
    return "\n".join(rule_lines(model.rules_))


def test_whole_numbers_are_tested_as_whole_numbers():
    flag, year, term = np.arange(600) % 2, 1985 + np.arange(600) % 20, 50 + np.arange(600) % 23
    assert "has_card = " in text(fitted({"has_card": flag}, flag == 1))
    assert text(fitted({"year": year}, year > 1994)).startswith(
        ("IF year >= 1995", "IF year <= 1994")
    )
    for seed in range(6):
        model = fitted({"term": term}, term == 60, random_state=seed)
        assert text(model).startswith("IF term = 60 THEN true\nELSE")


@pytest.mark.parametrize("n_rows", [800, 30_000])
def test_thresholds_are_round_where_the_rows_cannot_tell(n_rows):
    random = np.random.default_rng(0)
    income = random.lognormal(8.2, 0.5, n_rows).round(2)
    late = random.random(n_rows) < np.where(income > 4000, 0.15, 0.7)
    (rule,) = fitted({"income": income}, late).rules_.rules
    assert [condition.values for condition in rule.conditions] == [(4000,)]


def test_a_tiny_clear_table_gets_its_one_rule():
    X = pd.DataFrame(np.random.default_rng(0).choice([*"rgb"], (16, 6))).assign(
        size=range(0, 48, 3)
    )
    model = fitted(X.rename(columns=str), X["size"] > 22)
    assert [(c.column, *c.values) for rule in model.rules_.rules for c in rule.conditions] == [
        ("size", 22)
    ]


@pytest.mark.parametrize("new_orders", [0, 380, 900])
def test_a_word_among_numbers_is_named_and_not_bounded(new_orders, tmp_path):
    stars = np.arange(600) % 30 / 10 + 2
    is_new, path = np.arange(600) % 7 == 0, tmp_path / "shops.csv"
    means = np.where(is_new, new_orders, np.where(stars > 3, 380, 200))
    orders = np.random.default_rng(0).normal(means, 10)
    pd.DataFrame({"stars": np.where(is_new, "NEW", stars.round(1))}).to_csv(path, index=False)
    X = read_table(path)
    rules = ColonyRegressor().fit(X, orders).rules_
    assert '= "NEW"' in str(rules)
    assert all(
        value > 2
        for rule in rules.rules
        for test in rule.conditions
        if test.op in COMPARISONS
        for value in test.values
    )
    assert RuleList.parse(str(rules)).predict(X) == pytest.approx(means, abs=10)
    assert "!=" not in text(ColonyRegressor(negations=False).fit(X, orders))


def test_a_set_names_as_many_values_as_pay():
    grades = np.random.default_rng(0).choice([a + b for a in "ABCDEFG" for b in "12345"], 3000)
    model = fitted({"grade": grades}, grades > "E2")
    assert (len(model.rules_), model.rules_.n_conditions) == (1, 13)


def test_every_one_of_300_values_can_be_named_whatever_the_order_of_rows():
    shops = np.array([f"s{number % 300}" for number in range(1200)])
    model, other = (fitted({"shop": rows}, rows) for rows in (shops, shops[::-1]))
    assert model.score(pd.DataFrame({"shop": shops}), shops) == 1
    assert text(model) == text(other)


def test_no_rule_names_a_ticket_that_a_family_shares():
    random = np.random.default_rng(0)
    family = np.repeat(np.arange(500), np.where(np.arange(500) < 25, 6, 1))
    sex = random.choice(["f", "m"], len(family))
    saved = np.where(family < 25, family % 2, random.random(len(family)) < 0.2 + 0.5 * (sex == "f"))
    model = fitted({"ticket": [f"T{number}" for number in family], "sex": sex}, saved, detail=4)
    assert [column.name for column in model.rules_.columns] == ["sex"]


@pytest.mark.parametrize("n_rows", [5000, 30_000])
def test_a_separable_rare_class_is_found_beside_noisy_ones(n_rows):
    random = np.random.default_rng(0)
    X = random.normal(size=(n_rows, 6))
    y = np.where(random.random(n_rows) < 1 / (1 + np.exp(-X[:, 0])), "a", "b")
    X[:25, 3], y[:25] = random.uniform(5, 6, 25), "c"
    assert ((ColonyClassifier().fit(X, y).predict(X) == "c") == (y == "c")).all()
