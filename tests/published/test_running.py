"""Traces, progress and interruption."""

import threading

import numpy as np
import pytest

import antrules
from antrules import progress
from antrules.estimators import ALGORITHMS
from antrules.experiments.datasets import tic_tac_toe
from tests.published.naive import random_table

COLONIES = [
    getattr(antrules, name) for key, name in ALGORITHMS.items() if "ant" in key or "gb" in key
]


@pytest.mark.parametrize("learner", COLONIES)
def test_a_trace_describes_the_fit_and_does_not_change_it(learner):
    X, y, _ = random_table(0, 300)
    model = learner(trace=True).fit(X, y)
    trace, rules = model.trace_, model.rules_
    assert model.set_params(trace=False).fit(X, y).rules_ == rules
    assert not hasattr(model, "trace_")
    n_ants = model.n_ants or 60
    assert [attribute.name for attribute in trace.attributes] == list(X)
    for run in trace.runs:
        assert run.n_ants == len(run.best_quality) * n_ants
        assert np.array_equal(run.best_quality, np.maximum.accumulate(run.iteration_quality))
        first, last = run.snapshots[0], run.snapshots[-1]
        assert (first.iteration, last.iteration) == (0, len(run.best_quality))
        assert [len(row) for row in last.pheromone] == [len(a.values) for a in trace.attributes]
        assert np.nanmin(first.matrix()) == np.nanmax(first.matrix())
    assert np.nanstd(trace.runs[0].snapshots[-1].matrix()) > 0


@pytest.mark.parametrize("learner", COLONIES)
def test_a_table_without_usable_columns_has_an_empty_trace(learner):
    assert learner(trace=True).fit(np.ones((30, 2)), [0, 1] * 15).trace_.attributes == ()


def test_pheromone_gathers_in_the_middle_of_the_board():
    trace = antrules.AntMinerClassifier(trace=True).fit(*tic_tac_toe()).trace_
    assert trace.runs[0].snapshots[-1].matrix().max(axis=1).argmax() == 4


@pytest.mark.parametrize("grammar", [None, "numeric"])
def test_gbaps_states_and_paths(grammar):
    model = antrules.GBAPClassifier(max_derivations=2, grammar=grammar, trace=True)
    trace = model.fit(*random_table(0)[:2]).trace_
    assert len(trace.n_states) == 100
    assert (np.diff(trace.n_states) >= 0).all()
    assert trace.n_states[-1] <= 2 + sum(len(attribute.values) for attribute in trace.attributes)
    chances = [path.probability for path in trace.strongest_paths]
    assert chances == sorted(chances, reverse=True)
    assert 0.3 < sum(chances) <= 1
    assert trace.strongest_paths[0].steps[0] == "EXP -> COND"


@pytest.mark.parametrize(
    "model",
    [
        antrules.AntMinerClassifier(max_ants=2**30, convergence=2**30),
        antrules.CAntMinerPBClassifier(max_iterations=2**30, stagnation=2**30),
    ],
)
def test_an_interrupted_search_ends(model):
    def interrupt(share):
        raise KeyboardInterrupt

    before = set(threading.enumerate())
    with progress.listening(interrupt), pytest.raises(KeyboardInterrupt):
        model.fit(*random_table(0)[:2])
    for thread in set(threading.enumerate()) - before:
        thread.join(120)
        assert not thread.is_alive()
    assert not hasattr(model, "rules_")
