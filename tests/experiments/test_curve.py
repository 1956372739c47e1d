import numpy as np
import pandas as pd
import pytest

from antrules import AntrulesError, CN2Classifier, ColonyClassifier, progress
from antrules.experiments import evaluate, size_curve


def rows(n_rows):
    X = pd.DataFrame(np.random.default_rng(0).random((n_rows, 4)) < 0.6, columns=list("abcd"))
    return X, np.where(X["a"] & X["b"] & X["c"], "yes", "no")


@pytest.fixture(scope="module")
def table():
    return rows(600)


@pytest.mark.filterwarnings("ignore:.*No rule beats")
def test_each_point_is_that_caps_own_validation_and_model(table):
    curve = size_curve(*table, sizes=[8, 1, 3, 1], cv=3, n_jobs=1)
    assert [point.max_conditions for point in curve.points] == [1, 3, 8]
    for point in curve.points:
        learner = ColonyClassifier(max_conditions=point.max_conditions, detail=8)
        assert point.accuracy == evaluate(learner, *table, cv=3, n_jobs=1).mean()
        assert point.rules == learner.fit(*table).rules_
    assert curve.points[0].accuracy < 0.9
    assert (curve.suggested.max_conditions, curve.suggested.accuracy) == (3, 1)


def test_the_default_sizes_reach_the_longest_list_and_progress_only_rises(table):
    shares = []
    with progress.listening(shares.append):
        curve = size_curve(*table, cv=2, n_jobs=1)
    assert [point.max_conditions for point in curve.points] == [1, 2, 3]
    assert shares == pytest.approx(sorted(shares))
    assert shares[-1] == pytest.approx(1)


def test_steering_holds_at_every_size(table):
    learner = ColonyClassifier(forbid=["c"], pinned="IF a = false AND d = true THEN no")
    curve = size_curve(*table, estimator=learner, cv=2, n_jobs=1)
    assert curve.points[0].max_conditions == 2
    for point in curve.points:
        assert "c" not in point.rules.columns_by_name
        assert point.rules.rules[0].size == 2


def test_sizes_that_cannot_meet_a_floor_are_left_out():
    table = rows(1200)  # so that a fold has enough events to prove the precision
    learner = ColonyClassifier(min_precision={"yes": 0.95}, effort=0.2)
    curve = size_curve(*table, estimator=learner, sizes=[1, 5], cv=2, n_jobs=1)
    assert ([point.max_conditions for point in curve.points], curve.left_out) == ([5], (1,))
    assert "could not meet the floor: 1." in " ".join(str(curve).split())
    with pytest.raises(AntrulesError, match="meets the"):
        size_curve(*table, estimator=learner, sizes=[1], cv=2, n_jobs=1)


@pytest.mark.parametrize("sizes", [[], [0], [2.5], ["few"]])
def test_sizes_are_counts(table, sizes):
    with pytest.raises(AntrulesError, match="whole numbers"):
        size_curve(*table, sizes=sizes)


def test_other_learners_have_no_cap(table):
    with pytest.raises(AntrulesError, match="Only colonies and scorecards"):
        size_curve(*table, estimator=CN2Classifier())
