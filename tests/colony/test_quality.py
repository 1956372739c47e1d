"""Held-out accuracy and size with the default settings, on one table for each way of learning.

The bounds leave room for another seed. They do not for a penalty that is five times too high or
too low, nor for a search without its teacher.
"""

from functools import partial

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_digits, load_wine
from sklearn.model_selection import RepeatedStratifiedKFold

from antrules import ColonyClassifier


def bundled(load, n_folds, n_repeats=1):
    X, y = load(return_X_y=True)
    folds = RepeatedStratifiedKFold(n_splits=n_folds, n_repeats=n_repeats, random_state=0)
    for train, test in folds.split(X, y):
        yield X[train], y[train], X[test], y[test]


def generated(make, n_rows, n_tables):
    for seed in range(n_tables):
        X, y = make(np.random.default_rng(seed), n_rows + 10_000)
        yield X[:n_rows], y[:n_rows], X[n_rows:], y[n_rows:]


def waveform(random, n_rows):
    """Breiman's problem: each class mixes two of three triangular waves, under noise."""
    waves = np.maximum(6 - np.abs(np.arange(21) - np.array([[6], [10], [14]])), 0)
    y, share = random.integers(0, 3, n_rows), random.random((n_rows, 1))
    return share * waves[y] + (1 - share) * waves[y - 1] + random.normal(size=(n_rows, 21)), y


def weak_signals(random, n_rows):
    """Five of ten columns add up to the log odds, so no short list is exact."""
    X = random.normal(size=(n_rows, 10))
    return X, X[:, :5] @ [1.5, 1.2, 0.9, 0.6, 0.3] > random.logistic(size=n_rows)


CASES = {  # the splits, the least mean accuracy, and the range of the mean number of conditions
    "wine": (partial(bundled, load_wine, 5, 5), 0.945, (7, 19)),
    "breast cancer": (partial(bundled, load_breast_cancer, 5, 8), 0.94, (6, 16)),
    "digits": (partial(bundled, load_digits, 2, 2), 0.88, (90, 180)),
    "waveform": (partial(generated, waveform, 300, 5), 0.755, (17, 42)),
    "weak signals, short": (partial(generated, weak_signals, 300, 5), 0.725, (6, 18)),
    "weak signals, long": (partial(generated, weak_signals, 8000, 2), 0.77, (35, 90)),
}


@pytest.mark.parametrize("case", CASES)
def test_lists_are_accurate_and_short(case):
    splits, least_accuracy, (fewest, most) = CASES[case]
    accuracies, sizes = [], []
    for X, y, new_X, new_y in splits():
        classifier = ColonyClassifier().fit(X, y)
        accuracies.append(classifier.score(new_X, new_y))
        sizes.append(classifier.rules_.n_conditions)
    assert np.mean(accuracies) >= least_accuracy
    assert fewest <= np.mean(sizes) <= most


def parity(random, n_rows):
    """Of four bits among ten. No rule short of all four tells anything by itself."""
    X = random.integers(0, 2, (n_rows, 10))
    return X, X[:, :4].sum(axis=1) % 2


def test_ants_find_shorter_exact_lists_than_greedy_passes():
    """Greedy passes with local search are exact too, but seldom in fewer than 29 conditions."""
    are_short = []
    for X, y, new_X, new_y in generated(parity, 600, 60):
        classifier = ColonyClassifier().fit(X, y)
        is_exact = classifier.score(new_X, new_y) == 1
        are_short.append(is_exact and classifier.rules_.n_conditions <= 28)
    assert np.mean(are_short) >= 0.6
