import importlib
import os
import signal
import sqlite3
import subprocess
import sys
import threading
import warnings
from contextlib import closing
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from sklearn.datasets import load_iris
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from antrules import AntrulesError, ColonyClassifier, progress
from antrules.experiments import Dataset, Folds, evaluate, local_runner
from antrules.experiments.cache_keys import keys_of
from antrules.experiments.fits import fits_of
from antrules.experiments.splits import splits_of
from antrules.experiments.workers import Workers
from tests.experiments.probes import Probe, Shared, noted, wait_until

X, y = load_iris(return_X_y=True)
X = X + np.random.default_rng(0).random(X.shape) / 100  # so that a fold's sum names it
CV = Folds(10, repeats=4)


@pytest.fixture
def workers_at_once(monkeypatch):
    monkeypatch.setattr(local_runner, "LARGE_TABLE_ROWS", 0)


def figures(result):
    return [result.values(name).tolist() for name in ("accuracy", "roc_auc", "pr_auc", "rules")]


def test_two_processes_give_the_results_of_one(tmp_path, tmp_path_factory, workers_at_once):
    shares = []
    with progress.listening(shares.append):
        together = evaluate(Shared(tmp_path), X, y, cv=CV, n_jobs=2, keep=True)
    alone = evaluate(Probe(tmp_path_factory.mktemp("alone")), X, y, cv=CV, n_jobs=1)
    assert figures(together) == figures(alone)
    assert len({process for _, process in noted(tmp_path)}) == 2
    assert all(outcome.model.tree_.node_count for outcome in together.outcomes)
    assert shares == sorted(shares) and shares[0] < 0.1 and shares[-1] == 1


KILLED_RUN = """
import os, sys
from multiprocessing import current_process
from pathlib import Path
from antrules.experiments import evaluate, local_runner
from tests.experiments.probes import Fatal, noted, wait_until
from tests.experiments.test_runner import CV, X, y

class InScript(Fatal):
    def before_fit(self):
        super().before_fit()
        if current_process().name != "MainProcess":  # until the caller has had time to save a fit
            wait_until(lambda: len(noted(self.folder)) >= 2)

local_runner.LARGE_TABLE_ROWS = 0
folder = Path(sys.argv[1])
if not (folder / "killed").exists():
    (folder / "victim").write_text(str(os.getpid()))
jobs = int(sys.argv[2])
result = evaluate(InScript(folder), X, y, cv=CV, n_jobs=jobs, journal=folder / "journal")
print(result.values().tolist())
"""


def test_a_killed_run_resumes_without_redoing_a_saved_fit(tmp_path, tmp_path_factory):
    def attempt(jobs):
        # This returns only when the workers, which share the pipes, have ended too.
        command = [sys.executable, "-c", KILLED_RUN, tmp_path, jobs]
        root = Path(__file__).parents[2]
        return subprocess.run(command, capture_output=True, text=True, cwd=root, timeout=300)

    assert attempt("2").returncode == -signal.SIGKILL
    before = len(noted(tmp_path))
    with closing(sqlite3.connect(tmp_path / "journal")) as journal:
        (saved,) = journal.execute("SELECT count(*) FROM antrules_fits").fetchone()
    assert 10 <= before < 40
    assert 0 < saved <= before  # the workers' last batches are lost
    resumed = attempt("1")
    assert len(noted(tmp_path)) - before == 40 - saved
    fresh = evaluate(Probe(tmp_path_factory.mktemp("fresh")), X, y, cv=CV, n_jobs=1)
    assert resumed.stdout.strip() == str(fresh.values().tolist())


def test_a_journal_gives_back_every_figure(tmp_path):
    first, again = (
        evaluate(Probe(tmp_path), X, y, n_jobs=1, journal=tmp_path / "new" / "journal")
        for _ in "12"
    )
    assert len(noted(tmp_path)) == 10
    assert repr(again) == repr(first)


def test_any_change_of_data_settings_or_code_changes_the_key():
    def key(estimator=None, X=X, y=y, cv=2, **more):
        data = Dataset(X, y, **more)
        return keys_of(fits_of(estimator or Probe(), data, splits_of(data, cv)))[0]

    def scaled(factor):
        return make_pipeline(FunctionTransformer(lambda X: X * factor), Probe())

    def arrow(X, names="abcd"):
        return pa.table(list(X.T), names=list(names))

    nudged = X.copy()
    nudged[77, 2] += 1e-9
    changes = [
        *({"X": other} for other in (X, nudged, arrow(X), arrow(nudged), arrow(X, "abce"))),
        {"y": (y + 1) % 3},
        {"y": y.astype(str)},
        {"sample_weight": y + 1},
        {"cv": Folds(2, seed=1)},
        *({"test": Dataset(other + 1, y)} for other in (X, nudged)),
        *({"estimator": other} for other in (Probe(max_depth=2), Probe(random_state=1), Shared())),
        *({"estimator": scaled(factor)} for factor in (1, 2)),
        {"estimator": make_pipeline(FunctionTransformer(lambda X: -X), Probe())},
    ]
    keys = [key(**change) for change in changes]
    assert len(set(keys)) == len(changes)
    assert key(X=X.copy()) == keys[0] and key(X=arrow(X.copy())) == keys[2]


def test_other_files_are_not_taken_for_journals(tmp_path):
    (tmp_path / "data.csv").write_text("a,b\n1,2\n")
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database:
        database.execute("CREATE TABLE orders (id)")
    for path in (tmp_path / "data.csv", tmp_path / "shop.db"):
        content = path.read_bytes()
        with pytest.raises(AntrulesError, match="as a journal"):
            evaluate(Probe(tmp_path), X, y, journal=path)
        assert path.read_bytes() == content


def test_a_workers_warnings_reach_the_caller(tmp_path, workers_at_once):
    caller = os.getpid()

    class Warning_(Shared):
        def before_fit(self):
            super().before_fit()
            if os.getpid() != caller:
                warnings.warn("from afar", stacklevel=1)

    with pytest.warns(UserWarning, match="from afar"):
        evaluate(Warning_(tmp_path), X, y, n_jobs=2)


def test_a_workers_error_reaches_the_caller(tmp_path, workers_at_once, monkeypatch):
    caller, ended = os.getpid(), []
    monkeypatch.setattr(Workers, "end", lambda workers: ended.append(workers))

    class Refusing(Shared):
        def before_fit(self):
            super().before_fit()
            if os.getpid() != caller:
                raise AntrulesError("from afar")

    with pytest.raises(AntrulesError, match="from afar"):
        evaluate(Refusing(tmp_path), X, y, n_jobs=2)
    assert ended == [Workers.current]


def test_a_short_run_shares_its_fits_with_a_thread_and_gives_each_fit_one_core(monkeypatch):
    fit_and_score, threads, cores = local_runner.fit_and_score, set(), set()

    def watched(fit, keep):
        threads.add(threading.get_ident())
        cores.add(fit.estimator.n_jobs)
        wait_until(lambda: len(threads) > 1)
        return fit_and_score(fit, keep)

    learner = ColonyClassifier(n_jobs=-1)
    alone = evaluate(learner, X, y, cv=4, n_jobs=1, keep=True)
    monkeypatch.setattr(Workers, "current", None)
    monkeypatch.setattr(local_runner, "STARTUP_SECONDS", np.inf)
    monkeypatch.setattr(local_runner, "fit_and_score", watched)
    together = evaluate(learner, X, y, cv=4, n_jobs=8, keep=True)
    assert (len(threads), cores) == (2, {1})
    for first, second in zip(alone.outcomes, together.outcomes, strict=True):
        assert (first.model.rules_, first.model.n_jobs) == (
            second.model.rules_,
            second.model.n_jobs,
        )


def test_the_caller_finishes_a_run_whose_worker_died(tmp_path, workers_at_once):
    caller = os.getpid()

    class Failing(Shared):
        def before_fit(self):
            super().before_fit()
            if os.getpid() != caller:
                os._exit(1)

    with pytest.warns(UserWarning, match="worker process failed"):
        result = evaluate(Failing(tmp_path), X, y, n_jobs=2)
    assert figures(result) == figures(evaluate(Probe(tmp_path), X, y, n_jobs=1))


def test_code_that_was_edited_and_reloaded_changes_the_key(tmp_path, monkeypatch):
    def key():
        data = Dataset(X, y)
        return keys_of(fits_of(module.Mine(), data, splits_of(data, 2)))[0]

    source = "from tests.experiments.probes import Probe\nclass Mine(Probe):\n def f(_): return "
    (tmp_path / "edited_learner.py").write_text(source + "1")
    monkeypatch.syspath_prepend(tmp_path)
    module = importlib.import_module("edited_learner")
    keys = [key(), key()]
    (tmp_path / "edited_learner.py").write_text(source + "22")
    keys.append(key())
    importlib.reload(module)
    assert keys[0] == keys[1] == keys[2] != key()
