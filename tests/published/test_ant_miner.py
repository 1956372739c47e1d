"""The parts that Ant-Miner, cAnt-Miner and cAnt-MinerPB share."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from antrules import AntMinerClassifier, CAntMinerClassifier, CAntMinerPBClassifier
from antrules.compiled.job import Job
from antrules.experiments.datasets import tic_tac_toe
from antrules.published.ant_miner import numeric_terms, pairs
from antrules.published.ant_miner.solutions import ITERATIONS, LENGTH
from antrules.published.ant_miner.trails import START
from antrules.published.common.measures import QUALITY
from antrules.published.common.terms import term_parts
from tests.published import naive
from tests.published.naive import encoded_of, quick, random_table
from tests.published.stepping import assert_drawn_as, colony_of, edge_levels, run

seeds = st.integers(0, 10_000)


class Bench:
    """One colony that finds a rule, run step by step."""

    def __init__(self, encoded, n_ants, pruner="none", continuous=False, early=False, **settings):
        learner = CAntMinerClassifier if continuous else AntMinerClassifier
        model = learner(n_ants=n_ants, max_ants=10 * n_ants, pruner=pruner, max_work=None)
        model.set_params(stopping="myra" if early else "paper", **settings)
        qualities = [QUALITY.choose(model.quality)]
        self.colony = model._start(encoded, model._design(encoded), qualities, Job())
        self.colony.prepare(encoded.everyone)
        self.colony.reset()
        self.solutions, self.trails = self.colony.solutions, self.colony.design.trails

    def run(self, first, stop):
        run(self.colony, first, stop)
        return self

    def rules(self, of="terms"):
        rows = zip(getattr(self.solutions, of)[:-1], self.solutions.sizes[:-1, LENGTH], strict=True)
        return [row[: length - 1].tolist() for row, length in rows]


def chances(encoded, terms, weight_of, early, rule=(), previous=START):
    """Every rule that an ant can build, with its probability."""
    counts = naive.counts_of(encoded, naive.matches(encoded, rule))
    used, options = {term_parts(term)[0] for term in rule}, {}
    if not (early and (counts.sum() <= 10 or counts.max() == counts.sum())):
        for vertex, term in enumerate(terms):
            left = naive.counts_of(encoded, naive.matches(encoded, [*rule, term])).sum()
            narrower = not early or left < counts.sum()
            if term_parts(term)[0] not in used and left >= 10 and narrower:
                options[vertex] = weight_of(previous, vertex)
    found = Counter() if options else Counter({rule: 1.0})
    for vertex, weight in options.items():
        later = chances(encoded, terms, weight_of, early, (*rule, terms[vertex]), vertex)
        found.update({r: p * weight / sum(options.values()) for r, p in later.items()})
    return found


@pytest.mark.parametrize(
    ("on_edges", "early", "alpha", "beta"),
    [(False, False, 1, 1), (False, True, 0.5, 2), (True, True, 1, 1), (True, True, 2, 0.5)],
)
def test_ants_draw_in_proportion_to_pheromone_times_heuristic(on_edges, early, alpha, beta):
    X, y, _ = random_table(4, 110)
    encoded, n = encoded_of(X[["colour", "side", "shape"]], y, impute=not early), 20_000
    bench = Bench(encoded, n, continuous=on_edges, early=early, alpha=alpha, beta=beta)
    bench.run(0, 3 * (n + 1))
    terms, levels = bench.colony.design.graph.terms.tolist(), edge_levels(bench.trails)
    counts = [naive.counts_of(encoded, naive.matches(encoded, [term])) for term in terms]
    heuristic = [np.log2(len(each)) - naive.entropy(each) for each in counts]

    def weight_of(previous, vertex):
        on_edge = levels.get((0, previous, vertex), levels.get(0))
        pheromone = on_edge if on_edges else bench.trails.pheromone[vertex + 1]
        return heuristic[vertex] ** alpha * pheromone**beta

    assert not on_edges or max(levels.values()) > 1.5 * levels[0]
    expected = chances(encoded, terms, weight_of, early)
    assert_drawn_as(bench.run(3 * (n + 1), 4 * n + 3).rules(), expected)


def steep(counts, totals, label):
    return 50 * (counts[label] / counts.sum()) ** 4


@pytest.mark.parametrize("heuristic", ["entropy", "information_gain", "majority", steep])
def test_rating_vertices_only_when_drawn_leaves_the_chances_as_they_are(heuristic):
    """A function whose values pass the ceiling makes the colony rate all vertices instead."""
    X, y, _ = random_table(4, 110)
    X, n = X[["colour", "side", "shape"]], 10_000
    encoded = encoded_of(X, y, impute=False)
    rated = Bench(encoded, 1, continuous=True, heuristic=heuristic).colony.heuristic
    model = CAntMinerPBClassifier(n_ants=n, max_iterations=1, heuristic=heuristic, pruner="none")
    colony = colony_of(model, X, y)
    rules = [next(colony.solutions.rules(ant))[0] for ant in range(n)]
    terms = colony.design.graph.terms.tolist()
    assert_drawn_as(rules, chances(encoded, terms, lambda _, vertex: rated[vertex], True))


@quick
@given(seeds, st.sampled_from(["greedy", "backtrack", "single_pass"]))
def test_pruning_equals_the_twin(seed, pruner):
    encoded = encoded_of(*random_table(seed, 400))
    totals = encoded.training.class_totals()

    def quality(terms):
        return naive.sensitivity_specificity(
            naive.counts_of(encoded, naive.matches(encoded, terms)), totals
        )

    pruned = Bench(encoded, 20, pruner, min_cases=3).run(0, 20)
    built = Bench(encoded, 20, min_cases=3).run(0, 20).rules()
    for rule, result, score in zip(built, pruned.rules(), pruned.solutions.qualities, strict=False):
        if pruner == "single_pass":
            rule = max((rule[:n] for n in range(len(rule), 0, -1)), key=quality)
        while len(rule) > 1 and pruner != "single_pass":
            tried = rule if pruner == "greedy" else rule[-1:]
            best, weakest = max((quality([t for t in rule if t != term]), term) for term in tried)
            if best < quality(rule):
                break
            rule.remove(weakest)
        assert (result, score) == (rule, pytest.approx(quality(rule)))


@pytest.mark.parametrize("evaporation", [0, 0.3])
def test_the_best_ant_deposits_and_all_pheromone_is_divided_by_its_sum(evaporation):
    bench = Bench(encoded_of(*random_table(0)), 5, "greedy", evaporation=evaporation).run(0, 6)
    best = max(range(5), key=lambda n: (bench.solutions.qualities[n], -len(bench.rules()[n]), -n))
    expected = np.full(bench.trails.n_vertices, 1.0 - evaporation)
    expected[bench.rules("vertices")[best]] += bench.solutions.qualities[best]
    assert bench.trails.pheromone[1:] == pytest.approx(expected / expected.sum())
    assert next(bench.solutions.rules())[0] == bench.rules()[best]
    assert bench.solutions.state[ITERATIONS] == 1


@quick
@given(seeds)
def test_numeric_terms_are_the_twins_interval_of_least_entropy(seed):
    X, y, weights = random_table(seed, 300)
    encoded = encoded_of(X, y, weights, impute=False, discretise=False)
    weights, levels = naive.weights_of(encoded), naive.levels_of(encoded)
    for rule in Bench(encoded, 4, continuous=True, early=True).run(0, 4).rules():
        for place, term in enumerate(rule):
            if not encoded.has_order(column := term_parts(term)[0]):
                continue
            rows = np.flatnonzero(naive.matches(encoded, rule[:place]) & (levels[column] > 0))
            least = max(10, min(25, 0.1 * weights[rows].sum() / encoded.training.n_classes))
            parts = naive.mdl_parts(levels[column, rows], y[rows], weights[rows], least, True)
            counts = [np.bincount(y[rows[part]], weights[rows[part]]) for part in parts]
            ranks = [(round(naive.entropy(each), 9), -each.sum()) for each in counts]
            chosen = rows[parts[ranks.index(min(ranks))]]
            assert np.array_equal(np.flatnonzero(naive.matches(encoded, rule[: place + 1])), chosen)


def test_max_min_pheromone_of_a_list_equals_the_twin():
    colony = colony_of(CAntMinerPBClassifier(n_ants=1, max_iterations=60), *random_table(0)[:2])
    colony.reset()
    twin, solutions = naive.MaxMin(colony.design.trails.n_vertices + 1), colony.solutions
    for iteration in range(59):
        run(colony, 2 * iteration, 2 * iteration + 2)
        edges, position, previous = [], 0, START
        for vertex in solutions.vertices[0, : solutions.sizes[0, LENGTH]].tolist():
            edges += [(position, previous, vertex)] * (vertex >= 0)
            position, previous = position + (vertex < 0), max(vertex, START)
        twin.update(edges, solutions.qualities[0])
    twin.assert_stored_as(edge_levels(colony.design.trails))
    assert min(twin.levels.values()) == twin.low


def test_max_work_ends_a_search_early_and_says_so():
    X, y, _ = random_table(0, 400)
    with pytest.warns(UserWarning, match="ended the search early, after .* max_work=None"):
        short = CAntMinerPBClassifier(max_work=0.001, trace=True).fit(X, y).trace_.runs[0]
    whole = CAntMinerPBClassifier(max_work=None, trace=True).fit(X, y).trace_.runs[0]
    assert 1 < len(short.best_quality) < len(whole.best_quality)
    assert np.array_equal(short.best_quality, whole.best_quality[: len(short.best_quality)])


def test_the_papers_colony_stops_after_ten_equal_rules_or_at_its_limit():
    X = pd.DataFrame({"a": ["x"] * 30 + ["y"] * 5})
    y = [0] * 25 + [1] * 10
    assert AntMinerClassifier(trace=True).fit(X, y).trace_.runs[0].n_ants == 10
    assert AntMinerClassifier(max_ants=4, trace=True).fit(X, y).trace_.n_ants == 4
    # MYRA: one iteration sets the best, and eleven ties exceed the limit.
    assert AntMinerClassifier.like_myra(trace=True).fit(X, y).trace_.n_ants == 12 * 60


def test_covering_stops_at_max_uncovered_and_rules_keep_min_cases():
    rules = AntMinerClassifier(min_cases=30, max_uncovered=200).fit(*tic_tac_toe()).rules_
    sizes = [sum(counts) for counts in rules.counts]
    assert min(sizes[:-1]) >= 30
    assert sizes[-1] <= 200 < sizes[-1] + sizes[-2]


@pytest.mark.parametrize(
    ("model", "imputes"),
    [
        (AntMinerClassifier(), True),
        (AntMinerClassifier.like_myra(), False),
        (CAntMinerClassifier(), False),
        (CAntMinerPBClassifier(missing="impute"), True),
    ],
)
def test_treatment_of_missing_values(model, imputes):
    X, y, _ = random_table(3, 400)
    assert ("or missing" in str(model.fit(X, y).rules_)) == imputes


def test_the_best_list_has_the_quality_that_the_colony_gave_it():
    model = CAntMinerPBClassifier(trace=True).fit(*random_table(0, 400)[:2])
    errors = sum(
        naive.pessimistic(sum(each), sum(each) - max(each)) for each in model.rules_.counts
    )
    assert model.trace_.runs[0].best_quality[-1] == pytest.approx(1 - errors / 400)


@pytest.mark.parametrize("class_weight", [None, "balanced"])
@pytest.mark.parametrize("seed", range(3))
def test_counting_two_classes_in_pairs_changes_no_ants_list(monkeypatch, seed, class_weight):
    X, y, _ = random_table(seed, 3000)
    X["fine"] = np.random.default_rng(seed).normal(y == 0, 2).round(1)
    model = CAntMinerPBClassifier(max_iterations=4, class_weight=class_weight, random_state=seed)
    monkeypatch.setattr(pairs, "MIN_ROWS", 0)
    quick_way = colony_of(model, X, y == 0)
    assert quick_way.workspaces[0].pairs.kept.any()
    for module in (pairs, numeric_terms):
        monkeypatch.setattr(module, "in_pairs", lambda cases: False)
    usual_way = colony_of(model, X, y == 0)
    assert usual_way.design.parts["cut"] is numeric_terms.cut_by_entropy
    assert all(quick_way.solutions.row(ant) == usual_way.solutions.row(ant) for ant in range(6))
