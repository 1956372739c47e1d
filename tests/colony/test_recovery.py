"""Problems whose right answer is known."""

import numpy as np
import pandas as pd
import pytest

from antrules import ColonyClassifier
from antrules.binning import sampling
from antrules.errors import AntrulesWarning
from antrules.experiments.datasets import tic_tac_toe


def planted(n_rows, seed, n_noise=100, flipped=0.0):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.random((n_rows, n_noise + 4))).add_prefix("v")
    X["colour"] = random.choice(list("abcdef"), n_rows)
    rules = [(X.v0 > 0.7) & (X.v1 <= 0.4), X.colour.isin(["a", "b"]) & (X.v2 > 0.5), X.v3 <= 0.15]
    y = np.select(rules, [1, 2, 1], 0)
    return X, np.where(random.random(n_rows) < flipped, random.integers(0, 3, n_rows), y)


def used(classifier):
    return {column.name for column in classifier.rules_.columns}


@pytest.mark.parametrize("seed", range(3))
def test_tic_tac_toe_is_solved_in_24_conditions(seed):
    X, y = tic_tac_toe()
    classifier = ColonyClassifier(random_state=seed).fit(X, y)
    assert classifier.score(X, y) == 1
    assert classifier.rules_.n_conditions <= 24


@pytest.mark.parametrize(("n_rows", "n_noise"), [(4000, 100), (20_000, 10)])
@pytest.mark.parametrize("flipped", [0, 0.15])
def test_a_planted_list_is_recovered(n_rows, n_noise, flipped):
    classifier = ColonyClassifier().fit(*planted(n_rows, 0, n_noise, flipped))
    assert used(classifier) == {"v0", "v1", "v2", "v3", "colour"}
    assert classifier.rules_.n_conditions == 6
    assert classifier.score(*planted(4000, 1, n_noise)) > 0.99


@pytest.mark.parametrize("seed", range(3))
def test_xor_is_found_among_100_noise_columns(seed):
    X = np.random.default_rng(seed).normal(size=(6000, 102))
    y = (X[:, 17] > 0) ^ (X[:, 60] > 0)
    classifier = ColonyClassifier().fit(X[:4000], y[:4000])
    assert used(classifier) == {"x17", "x60"}
    assert classifier.score(X[4000:], y[4000:]) > 0.99


@pytest.mark.parametrize(
    ("n_rows", "n_columns", "shares"),
    [
        (4000, 100, [0.5, 0.5]),
        (300, 10, [0.7, 0.3]),
        (150, 300, [0.5, 0.5]),
        (1000, 30, [0.2] * 5),
        (20_000, 5, [0.5, 0.5]),
    ],
)
def test_noise_gives_only_the_default(n_rows, n_columns, shares):
    random = np.random.default_rng(0)
    X, y = random.random((n_rows, n_columns)), random.choice(len(shares), n_rows, p=shares)
    with pytest.warns(AntrulesWarning, match="No rule beats"):
        assert len(ColonyClassifier().fit(X, y).rules_) == 0


def test_a_sampled_table_is_counted_in_full(monkeypatch):
    monkeypatch.setattr(sampling, "MOST_ROWS", 10_000)
    X = np.random.default_rng(0).random((100_000, 4))
    y = (X[:, 0] > 0.95) & (X[:, 1] > 0.95)
    classifier = ColonyClassifier().fit(X, y)
    assert np.sum(classifier.rules_.counts, axis=0).tolist() == np.bincount(y).tolist()
    assert classifier.predict(X[y]).mean() > 0.97
    assert classifier.rules_.n_conditions == 2


def test_the_order_of_rows_and_columns_does_not_change_the_rules():
    X, y = planted(400, 0, n_noise=4, flipped=0.3)
    rows = np.random.default_rng(0).permutation(400)
    one, other = ColonyClassifier().fit(X, y), ColonyClassifier().fit(X.iloc[rows, ::-1], y[rows])
    assert one.rules_.rules == other.rules_.rules


def test_the_letter_case_of_column_names_does_not_change_the_rules():
    X, y = planted(400, 0, n_noise=4, flipped=0.3)
    X = X.join(X.add_prefix("twin_"))  # between equal columns, only their order can choose
    first = min(X.columns)[0]
    shouted = X.rename(columns=lambda name: name if name[0] == first else name.upper())
    one, other = (ColonyClassifier().fit(each, y).rules_ for each in (X, shouted))
    assert str(one.rules).lower() == str(other.rules).lower()


@pytest.mark.parametrize("n_rows", [1200, 3000], ids=["forest", "boosted"])
@pytest.mark.parametrize("is_batched", [False, True])
def test_threads_do_not_change_the_rules(n_rows, is_batched, request):
    if is_batched:
        request.getfixturevalue("in_batches")
    X = np.random.default_rng(0).normal(size=(n_rows, 42))
    y = X[:, :4].sum(axis=1) > X[:, 4] * X[:, 5]
    texts = {str(ColonyClassifier(n_jobs=n, effort=0.2).fit(X, y).rules_) for n in (1, 3)}
    assert len(texts) == 1


@pytest.mark.usefixtures("in_batches")
def test_batches_recover_a_planted_list_while_its_imitation_is_under_way():
    X, y = planted(4000, 0, n_noise=10, flipped=0.15)
    one, other = (ColonyClassifier(n_jobs=n).fit(X, y) for n in (1, 2))
    assert str(one.rules_) == str(other.rules_)
    assert used(one) == {"v0", "v1", "v2", "v3", "colour"}
    assert one.rules_.n_conditions == 6
