"""Unordered cAnt-MinerPB."""

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import antrules
from antrules import UnorderedCAntMinerPBClassifier as Unordered
from antrules.published.ant_miner.sets import DYNAMIC_QUALITIES
from antrules.published.ant_miner.solutions import LENGTH
from antrules.published.ant_miner.trails import NO_VERTEX
from antrules.published.common.terms import term_parts
from tests.published import naive
from tests.published.naive import quick, random_table
from tests.published.stepping import assert_drawn_as, colony_of, edge_levels, run

seeds = st.integers(0, 10_000)


def predictions(encoded, rules, conflicts):
    masks = np.array([naive.matches(encoded, terms) for terms, _ in rules])
    counts = np.array([naive.counts_of(encoded, mask) for mask in masks])
    labels = np.array([label for _, label in rules])
    laplace = (counts[range(len(rules)), labels] + 1) / (counts.sum(axis=1) + counts.shape[1])
    default = encoded.totals.argmax()
    if conflicts == "confidence":
        return np.where(masks.any(axis=0), labels[(masks.T * laplace).argmax(axis=1)], default)
    votes = masks.T @ (counts * laplace[:, None] if conflicts == "weighted" else counts)
    votes[:, default] += 0.001
    return votes.argmax(axis=1)


def without_outvoted(encoded, rules):
    """The predictions by confidence, once the rules that another class outvotes are dropped."""

    def laplace(rule):
        counts = naive.counts_of(encoded, naive.matches(encoded, rule[0]))
        return (counts[rule[1]] + 1) / (counts.sum() + len(counts))

    labels = np.full(len(encoded.rows), -1)
    for terms, label in sorted(rules, key=laplace, reverse=True):
        reached = naive.matches(encoded, terms) & (labels < 0)
        counts = naive.counts_of(encoded, reached)
        labels[reached] = label if counts[label] > np.delete(counts, label).max() else -1
    left = naive.counts_of(encoded, labels < 0)
    return np.where(labels < 0, (encoded.totals * (left == left.max())).argmax(), labels)


@quick
@example(95, "confidence")  # two classes tie in the default rule
@given(seeds, st.sampled_from(["confidence", "frequency", "weighted"]))
def test_conflicts_are_settled_as_by_the_twin_in_the_search_and_in_the_model(seed, conflicts):
    X, y, weights = random_table(seed)
    model = Unordered(max_iterations=3, conflicts=conflicts, random_state=seed)
    colony = colony_of(model, X, y, weights)
    expected = predictions(colony.encoded, list(colony.solutions.rules()), conflicts)
    assert colony.solutions.qualities[-1] == pytest.approx(np.average(expected == y, None, weights))
    if conflicts == "confidence":
        expected = without_outvoted(colony.encoded, colony.solutions.rules())
        assert np.array_equal(model.predict(X), model.predict_proba(X).argmax(axis=1))
    assert np.array_equal(model.predict(X), expected)
    assert isinstance(model.rules_, antrules.RuleList) == (conflicts == "confidence")
    assert np.array_equal(type(model.rules_).parse(str(model.rules_)).predict(X), expected)


def best_side(encoded, rows, column, label):
    levels, weights, k = (
        naive.levels_of(encoded)[column],
        naive.weights_of(encoded),
        len(encoded.totals),
    )
    rows, classes = rows & (levels > 0), encoded.training.y
    least, sides = max(10, min(25, 0.1 * weights[rows].sum() / k)), []
    distinct = np.unique(levels[rows])
    for low, high in zip(distinct, distinct[1:]):  # noqa: B905, RUF007
        both = rows & (levels <= low), rows & (levels > low)
        is_boundary = naive.is_boundary(levels[rows], classes[rows], low, high)
        sides += both * bool(is_boundary and min(weights[side].sum() for side in both) >= least)

    def rank(side):
        hits = weights[side & (classes == label)].sum()
        return round((hits > 0) * (hits + 1) / (weights[side].sum() + k), 10), hits

    return max(sides, key=rank)


@quick
@given(seeds)
def test_each_class_is_covered_in_turn_with_the_sides_of_highest_laplace(seed):
    model = Unordered(n_ants=1, max_iterations=1, pruner="none", random_state=seed)
    colony = colony_of(model, *random_table(seed, 200))
    encoded, rules = colony.encoded, list(colony.solutions.rules())
    assert [label for _, label in rules] == sorted(label for _, label in rules)
    left = {label: np.ones(200, bool) for _, label in rules}
    assert len(left) == len(encoded.totals)
    for terms, label in rules:
        rows = left[label]
        for term in terms:
            before, rows = rows, rows & naive.matches(encoded, [term])
            if encoded.has_order(column := term_parts(term)[0]):
                assert np.array_equal(rows, best_side(encoded, before, column, label))
        counts = naive.counts_of(encoded, rows)
        assert counts[label] > 0 and counts.sum() >= 10
        left[label] = left[label] & ~(rows & (encoded.training.y == label))


def test_qualities_are_drawn_by_their_pheromone():
    n = 300
    colony = colony_of(Unordered(n_ants=n, max_iterations=12), *random_table(0, 60)[:2])
    solutions, trails = colony.solutions, colony.design.trails
    levels, drawn = edge_levels(trails), []
    keys = [(0, NO_VERTEX, trails.n_vertices + index) for index in range(len(DYNAMIC_QUALITIES))]
    chances = np.array([levels.get(key, levels[0]) for key in keys])
    assert chances.max() > 1.3 * chances.min()
    solutions.state[-1] = 0
    for iteration in range(20, 60):
        run(colony, iteration * (n + 1), iteration * (n + 1) + n)
        for row, size in zip(solutions.vertices[:n], solutions.sizes[:n, LENGTH], strict=True):
            drawn.append([~next(vertex for vertex in row[:size] if vertex < 0)])
    assert_drawn_as(drawn, {(index,): p for index, p in enumerate(chances / chances.sum())})
