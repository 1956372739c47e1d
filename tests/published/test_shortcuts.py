"""The quick ways of the Ant-Miner family give what the plain ones do."""

import numpy as np
import pytest

import antrules
from antrules.compiled.jit import kernel
from antrules.published.ant_miner import colony, roulette, workspace
from antrules.published.ant_miner.solutions import SPENT
from antrules.published.common import encoded as encoding
from benchmarks import parts
from tests.published.naive import random_table
from tests.published.stepping import colony_of

LEARNERS = [
    antrules.AntMinerClassifier.like_myra(max_ants=600),
    antrules.CAntMinerClassifier(max_ants=600),
    antrules.CAntMinerPBClassifier(max_iterations=10),
    antrules.UnorderedCAntMinerPBClassifier(max_iterations=10),
    antrules.AntTreeMinerClassifier(max_iterations=10),
    antrules.AntMinerMAClassifier(whole_list=True, n_ants=20, max_iterations=30, archive_size=3),
    antrules.AntMinerRegressor(max_iterations=10),
]


def last_solutions(model, seed):
    """The rules, and what each ant built in the last iteration."""
    X, y, weights = random_table(seed, 200)
    X["letter"] = np.random.default_rng(seed).choice(list("abcdefghijkl"), len(y))
    solutions = colony_of(model, X, y, weights).solutions
    return str(model.rules_), [solutions.row(ant) for ant in range(len(solutions.qualities))]


@pytest.mark.parametrize("model", LEARNERS, ids=lambda model: type(model).__name__)
@pytest.mark.parametrize(("module", "limit"), [(encoding, "FEW_WORDS"), (workspace, "MAX_NUMBERS")])
def test_small_tables_loops_and_cached_wheels_change_no_ant(monkeypatch, model, module, limit):
    expected = [last_solutions(model, seed) for seed in range(2)]
    monkeypatch.setattr(module, limit, 0)
    assert [last_solutions(model, seed) for seed in range(2)] == expected


@pytest.mark.parametrize("model", LEARNERS[2:4], ids=["PB", "unordered"])
def test_cached_ratings_change_no_ant_and_no_count_of_work(monkeypatch, model):
    def outcome():
        return last_solutions(model, 0), colony_of(model, X, y).solutions.state[SPENT]

    X, y, _ = random_table(0, 300)
    expected = outcome()
    monkeypatch.setattr(colony, "RATING_SLOTS", 0)
    assert outcome() == expected


@pytest.mark.parametrize("model", LEARNERS[2::3], ids=["PB", "MA"])
def test_giving_up_lists_that_cannot_win_saves_work_and_changes_no_iteration(model):
    """With a function for the list's quality, every list is finished."""
    learner, settings = type(model), model.get_params() | {"trace": True}
    quick = learner(**settings)
    plain = learner(**settings | {"list_quality": parts.pessimistic_accuracy})
    X, y, _ = random_table(0, 300)
    spent = [colony_of(each, X, y).solutions.state[SPENT] for each in (quick, plain)]
    assert spent[0] < spent[1]
    assert quick.rules_ == plain.rules_
    assert quick.trace_.runs[0].iteration_quality == pytest.approx(
        plain.trace_.runs[0].iteration_quality
    )


@kernel
def spin_both_ways(weights, factors, wheels, size, random):
    roulette.fill_wheel(weights, factors, wheels[0])
    for index in range(size):
        wheels[1, index] = weights[index] * factors[index]
    roulette.make_wheel(wheels[1], size)
    return roulette.spin(wheels[0], size, random), roulette.spin(wheels[1], size, random)


@pytest.mark.parametrize("size", [1, 7, 8, 9, 41])
def test_a_spin_finds_where_the_running_sum_passes_the_point(size):
    rng, width = np.random.default_rng(size), size + -size % roulette.WIDTH
    for random in [0.0, 1 - 2**-53, *rng.random(20)]:
        weights, factors = rng.choice([0.0, 1, 2], width), rng.choice([1.0, 2, 3], width)
        weights[size // 2], weights[size:] = 1, 0
        sums = np.cumsum(weights * factors)
        expected = np.searchsorted(sums, random * sums[-1], "right")
        found = spin_both_ways(weights, factors, np.full((2, width), -1.0), size, random)
        assert found == (expected, expected)


@pytest.mark.parametrize("size", [8, 24])
def test_an_adjusted_wheel_has_the_running_sums_of_the_new_weights(size):
    weights = np.random.default_rng(size).integers(1, 9, size).astype(float)
    wheel = weights.cumsum()
    for index in range(size):
        weights[index] -= 1
        assert roulette.adjust_wheel(wheel, index, -1.0) == weights.sum()
        assert np.array_equal(wheel, weights.cumsum())
