"""The number of threads changes no model, on tables that are large enough to be split."""

import threading

import numpy as np
import pandas as pd
import pytest

import antrules
from antrules.binning import sampling
from antrules.compiled.job import Job
from antrules.frames import partitions

pytestmark = pytest.mark.filterwarnings("ignore::antrules.errors.AntrulesWarning")
every_form = pytest.mark.parametrize("form", ["Colony", "Scorecard"])


@pytest.fixture(scope="module")
def X():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(70_000, 2)), columns=["a", "b"])
    X["count"] = random.poisson(3, len(X))
    X["place"] = pd.Categorical.from_codes(random.integers(0, 60, len(X)), [*map(str, range(60))])
    return X.assign(b=X.b.mask(random.random(len(X)) < 0.1))


def outcomes(X, kind):
    """The learner's suffix, and the further arguments of `fit`."""
    random = np.random.default_rng(1)
    score = X.a.clip(-1, 1) * (X.b > 0) + (X["count"] > 3) + X.place.cat.codes % 3 / 2
    noisy, time = score + random.logistic(size=len(X)), random.exponential(np.exp(-score))
    years = random.uniform(0.2, 1, len(X))
    return {
        "two classes": ("Classifier", {"y": noisy > 2}),
        "three classes": ("Classifier", {"y": np.digitize(noisy, [0, 2]), "sample_weight": years}),
        "amounts": ("Regressor", {"y": noisy}),
        "rates": ("Regressor", {"y": random.poisson(years * np.exp(score - 2)), "exposure": years}),
        "survival": ("Survival", {"y": time.clip(max=0.3).round(3), "event": time < 0.3}),
    }[kind]


@pytest.fixture
def same_on_any_threads(monkeypatch):
    usual, threads = Job.check, set()
    monkeypatch.setattr(Job, "check", lambda job: threads.add(threading.get_ident()) or usual(job))

    def same(X, form, kind, **settings):
        (suffix, given), texts = outcomes(X, kind), set()
        for n_jobs in (1, 2, 5):
            threads.clear()
            model = getattr(antrules, form + suffix)(n_jobs=n_jobs, **settings).fit(X, **given)
            texts.add(str(model.rules_))
            assert min(n_jobs, 2) <= len(threads) <= n_jobs
        assert model.rules_.n_conditions
        assert len(texts) == 1

    return same


@every_form
@pytest.mark.parametrize("kind", ["two classes", "three classes", "amounts", "rates", "survival"])
def test_every_kind_of_target(same_on_any_threads, X, form, kind):
    same_on_any_threads(X, form, kind)


@every_form
def test_the_folds_of_a_floor(same_on_any_threads, X, form):
    rare = X[:13_000].assign(count=0)  # so that one fold has too few events
    same_on_any_threads(rare, form, "two classes", min_recall={True: 0.8})


@every_form
def test_passes_over_a_table_that_is_sampled(same_on_any_threads, monkeypatch, X, form):
    monkeypatch.setattr(sampling, "MOST_ROWS", 13_000)
    monkeypatch.setattr(partitions, "_PART_ROWS", 9000)
    same_on_any_threads(X, form, "amounts")
