"""A generated table with each kind of target, and the default learners for it."""

import numpy as np
import pandas as pd

import antrules
from antrules.experiments import Dataset

SUFFIXES = {
    "classes": "Classifier",
    "amounts": "Regressor",
    "rates": "Regressor",
    "survival": "Survival",
}
FORMS = {"scorecard": "Scorecard", "list": "Colony"}


def learner(kind, form):
    return getattr(antrules, FORMS[form] + SUFFIXES[kind])()


def generated(kind, n_rows, n_columns=20):
    """Four categories, and otherwise numbers. Ten of the columns bear on the target."""
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(n_rows, n_columns - 4)).round(3)).add_prefix("x")
    for name in "abcd":
        X[name] = pd.Categorical.from_codes(random.integers(0, 6, n_rows), [*"uvwxyz"])
    score = X.iloc[:, :8] @ np.linspace(0.8, 0.2, 8) + X.a.cat.codes / 4 + (X.b == "u") - 2.5
    noisy, rates = (score + random.logistic(size=n_rows)).to_numpy(), np.exp(score / 2).to_numpy()
    if kind == "classes":
        return Dataset(X, np.where(noisy > 0, "bad", "good"))
    if kind == "amounts":
        return Dataset(X, 100 * noisy)
    spans = random.uniform(0.1, 1, n_rows)
    if kind == "rates":
        return Dataset(X, random.poisson(rates * spans), exposure=spans)
    lives = random.exponential(1 / rates)
    return Dataset(X, np.ceil(3650 * np.minimum(lives, spans)), event=lives <= spans)
