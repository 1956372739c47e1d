"""Users' functions in place of the built-in parts, and searches of one's own."""

import math
from functools import cache

import numpy as np
import pytest

import antrules
from antrules import AntrulesError, experiments
from antrules.extending import (
    Decoder,
    PublishedClassifier,
    Tracer,
    cover,
    encode,
    quality_of,
    score_list,
)
from benchmarks import parts
from tests.published import naive
from tests.published.naive import encoded_of, random_table


@cache
def fitted(learner, **parameters):
    X, y, _ = random_table(1, 300)
    target = X.pop("fine").fillna(0) if "Regressor" in learner else y
    model = getattr(antrules, learner)(**parameters)
    quick = {"max_iterations": 40} if "max_iterations" in model.get_params() else {}
    return str(model.set_params(**quick).fit(X, target).rules_)


@pytest.mark.parametrize(("learner", "parameter", "function"), parts.REWRITTEN)
def test_a_built_in_part_rewritten_as_a_function_gives_the_same_rules(learner, parameter, function):
    assert fitted(learner, **{parameter: function}) == fitted(learner)


def last(weights, random):
    return np.flatnonzero(weights)[-1]


def punish(pheromone, used, iteration):
    pheromone *= 1 - 0.9 * np.minimum(used, 1)


def first_term(rule, keep):
    keep[1:] = False


def rarest(counts, totals, label):
    return counts.sum() ** -8 * 1e10


def shortest(counts, labels, lengths):
    return -lengths.sum()


@pytest.mark.parametrize(
    ("learner", "parameter", "function"),
    [
        *((name, "choose", last) for name in ("CAntMinerPBClassifier", "GBAPClassifier")),
        *((name, "update", punish) for name in ("CAntMinerPBClassifier", "GBAPClassifier")),
        ("AntTreeMinerClassifier", "list_quality", shortest),
        ("UnorderedCAntMinerPBClassifier", "pruner", first_term),
        ("AntMinerClassifier", "heuristic", rarest),
    ],
)
def test_another_function_gives_other_rules(learner, parameter, function):
    assert fitted(learner, **{parameter: function}) != fitted(learner)


@pytest.mark.parametrize("learner", ["AntMinerClassifier", "GBAPClassifier"])
@pytest.mark.parametrize(
    ("parameters", "error", "text"),
    [
        ({"choose": lambda weights, random: len(weights)}, AntrulesError, "index of a weight"),
        ({"choose": lambda weights: 0}, AntrulesError, r"must take \(weights, random\)"),
        ({"heuristic": lambda counts, totals, label: counts[99]}, IndexError, "bounds"),
        ({"update": lambda pheromone, used, iteration: used}, AntrulesError, "return nothing"),
    ],
)
def test_a_faulty_function_is_an_error(learner, parameters, error, text):
    with pytest.raises(error, match=text):
        fitted(learner, **parameters)


def test_a_pruner_may_drop_every_term_but_not_ask_for_more():
    def nothing(rule, keep):
        keep[:] = False

    def greedy_for_terms(rule, keep):
        quality_of(rule, np.ones(99, np.bool_))

    with pytest.warns(UserWarning, match="No rule"):
        assert "\nIF " not in fitted("CAntMinerPBClassifier", pruner=nothing)
    with pytest.raises(AntrulesError, match="same length"):
        fitted("CAntMinerPBClassifier", pruner=greedy_for_terms)


def test_pheromone_that_is_not_a_positive_number_does_no_harm():
    def ruin(pheromone, used, iteration):
        pheromone[::2], pheromone[1::2] = math.nan, math.inf if iteration.number % 2 else -1

    for learner in ("AntMinerClassifier", "CAntMinerPBClassifier", "GBAPClassifier"):
        assert "\nIF " in fitted(learner, update=ruin)


def test_only_gbaps_ants_above_the_threshold_deposit():
    assert fitted("GBAPClassifier", deposit_threshold=1) == fitted("GBAPClassifier", beta=0)
    assert fitted("GBAPClassifier", deposit_threshold=1) != fitted("GBAPClassifier")


class OwnSearch(PublishedClassifier):
    """Whole lists of one-term rules, with dynamic cuts."""

    def __init__(self, heuristic="density", trace=True):
        self.heuristic, self.trace = heuristic, trace

    def search(self, binned, job):
        encoded, rng = encode(binned, impute=True, discretise=False), np.random.default_rng(0)
        vertices, found = encoded.vertices(dynamic_cuts=True), []
        tracer, pheromone = Tracer(encoded, vertices), np.ones(len(vertices))

        def find_rule(remaining):
            pheromone[drawn := rng.integers(len(vertices))] += 1
            return [term] if (term := encoded.term_at(vertices[drawn], remaining)) else []

        tracer.start(pheromone)
        for _ in range(6):
            found.append(cover(encoded, find_rule, 10))
            tracer.record(score_list(encoded, *found[-1], pessimistic=False), pheromone)
        if self.heuristic == "density":
            self.trace_ = tracer.trace()
        best = max(found, key=lambda each: score_list(encoded, *each, pessimistic=False))
        return Decoder(encoded).rule_list(*best)


def test_a_search_of_ones_own_has_its_own_parameters_a_trace_and_the_plots():
    X, y, _ = random_table(0, 300)
    model = OwnSearch().fit(X, y)
    (run,) = model.trace_.runs
    assert run.best_quality[-1] == pytest.approx(model.score(X, y))
    assert [each.iteration for each in run.snapshots] == [0, 1, 2, 4, 6]
    assert [each.values for each in model.trace_.attributes][::4] == [("any test",), tuple("xy")]
    assert experiments.plot_pheromone(model).axes and experiments.plot_convergence(model).axes
    with pytest.raises(AntrulesError, match=r"has trace=True, but .*Tracer"):
        experiments.plot_pheromone(OwnSearch("other").fit(X, y))


def test_an_open_vertex_gets_the_twins_interval():
    X, y, _ = random_table(0, 300, holes=0)
    encoded = encoded_of(X, y, discretise=False)
    among = encoded.match(encoded.equalities(3)[:1], encoded.everyone)[0]
    rows = np.flatnonzero(encoded.mask(among))
    found = naive.mdl_parts(X.fine.to_numpy()[rows], y[rows], np.ones(len(rows)), 10, True)
    best = min(found, key=lambda part: (naive.entropy(np.bincount(y[rows[part]])), -len(part)))
    term = encoded.term_at(encoded.vertices(dynamic_cuts=True)[0], among)
    assert np.array_equal(np.flatnonzero(encoded.mask(encoded.match([term], among)[0])), rows[best])
    for terms, cases in [([-5], among), ([term + 2**40], among), ([term], among[:1])]:
        with pytest.raises(AntrulesError):
            encoded.match(terms, cases)
