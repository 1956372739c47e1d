"""Ant-Tree-Miner, against a recursive twin that makes the same draws."""

import math
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from antrules import AntTreeMinerClassifier
from antrules.published.common import encoded as encoding
from tests.published import naive
from tests.published.naive import quick, random_table
from tests.published.stepping import colony_of, edge_levels


def by_turns(weights, random):
    """The same choice whatever the order of the draws: a tree's shape then has no chance in it."""
    return np.flatnonzero(weights)[-1 if (weights > 0).sum() % 3 else 0]


@dataclass
class Node:
    tests: list = field(default_factory=list)  # a mask of all rows for each branch
    children: list = field(default_factory=list)


class Twin:
    def __init__(self, encoded):
        self.encoded, self.levels = encoded, naive.levels_of(encoded)

    def counts(self, rows):
        return naive.counts_of(self.encoded, rows)

    def disorder(self, parts):
        return sum(each.sum() * naive.entropy(each) for each in map(self.counts, parts))

    def split(self, rows, column):
        """The branches without missing values, and the number of cuts that were tried."""
        levels = self.levels[column]
        if not self.encoded.has_order(column):
            tests = [levels == level for level in range(1, levels.max() + 1)]
            return tests * bool(sum(self.counts(rows & test).sum() >= 3 for test in tests) >= 2), 1
        known, options = rows & (levels > 0), []
        least = max(3, min(25, 0.1 * self.counts(known).sum() / len(self.encoded.totals)))
        for low, high in pairwise(np.unique(levels[known])):
            cut = (low + high - 1) // 2
            tests = [(levels > 0) & (levels <= cut), levels > cut]
            mixed = naive.is_boundary(levels[known], self.encoded.training.y[known], low, high)
            if mixed and min(self.counts(rows & test).sum() for test in tests) >= least:
                options.append((round(self.disorder(rows & test for test in tests), 7), tests))
        left, tests = min(options, key=lambda option: option[0], default=(math.inf, []))
        return tests * bool(left < self.disorder([known]) - 1e-6), len(options)

    def gain_ratio(self, column):
        tests, n_tests = self.split(np.ones(self.levels.shape[1], bool), column)
        if not tests:
            return 0
        missing = self.levels[column] == 0
        sizes = [self.counts(rows).sum() for rows in [*tests, missing]]
        gain = self.disorder([~missing]) - self.disorder(tests) - math.log2(n_tests)
        return max(gain / sum(sizes) / naive.entropy(sizes), 0)

    def grow(self, rows, weights):
        counts = self.counts(rows)
        if np.count_nonzero(counts) < 2 or counts.sum() < 6 or not weights.any():
            return Node()
        column = by_turns(weights, 0)
        tests, is_numeric = self.split(rows, column)[0], self.encoded.has_order(column)
        later = weights * (is_numeric or np.arange(len(weights)) != column)
        if not tests:
            return Node() if is_numeric else self.grow(rows, later)
        largest = np.argmax([self.counts(rows & test).sum() for test in tests])
        tests[largest] = tests[largest] | (self.levels[column] == 0)
        node = Node(tests, [self.grow(rows & test, later) for test in tests])
        return node if self.errors(node, rows) < self.errors(Node(), rows) else Node()

    def leaves(self, node, rows):
        pairs = zip(node.tests, node.children, strict=True)
        return [leaf for test, child in pairs for leaf in self.leaves(child, rows & test)] or [rows]

    def errors(self, node, rows, estimate=lambda n, wrong: wrong):
        counts = map(self.counts, self.leaves(node, rows))
        return sum(estimate(each.sum(), each.sum() - each.max()) for each in counts)

    def prune(self, node, rows):
        if not node.tests:
            return node
        pairs = zip(node.tests, node.children, strict=True)
        node = Node(node.tests, [self.prune(child, rows & test) for test, child in pairs])
        largest = node.children[np.argmax([self.counts(rows & test).sum() for test in node.tests])]
        leaf, tree, branch = (
            self.errors(n, rows, naive.pessimistic) for n in (Node(), node, largest)
        )
        if leaf <= min(tree, branch) + 0.1:
            return Node()
        return self.prune(largest, rows) if branch <= tree + 0.1 else node


@quick
@given(st.integers(0, 10_000), st.sampled_from(["pessimistic", "none"]), st.booleans())
def test_heuristic_growth_and_pruning_equal_the_twin(seed, pruner, with_bitsets):
    X, y, weights = random_table(seed, 120)
    model = AntTreeMinerClassifier(n_ants=2, max_iterations=1, choose=by_turns, pruner=pruner)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(encoding, "MAX_BITSETS", 2048 * with_bitsets)
        colony = colony_of(model, X, y, weights)
    twin, rows = Twin(colony.encoded), np.ones(len(y), bool)
    assert colony.heuristic == pytest.approx([twin.gain_ratio(c) for c in range(5)], abs=1e-9)
    tree = twin.grow(rows, colony.heuristic)
    tree = tree if pruner == "none" else twin.prune(tree, rows)
    quality = 1 - twin.errors(tree, rows, naive.pessimistic) / colony.encoded.totals.sum()
    assert colony.solutions.qualities[-1] == pytest.approx(quality)
    decided, predicted = model.apply(X), model.predict(X)
    leaves = [leaf for leaf in twin.leaves(tree, rows) if leaf.any()]
    assert {tuple(decided == rule) for rule in decided} == set(map(tuple, leaves))
    assert all((predicted[leaf] == twin.counts(leaf).argmax()).all() for leaf in leaves)


def test_the_best_tree_deposits_below_each_branch():
    model = AntTreeMinerClassifier(n_ants=1, max_iterations=1)
    colony = colony_of(model, *random_table(0, 300)[:2])
    levels, quality = edge_levels(colony.design.trails), colony.solutions.qualities[-1]
    on_edges = [level for key, level in levels.items() if isinstance(key, tuple)]
    assert on_edges == pytest.approx([2 * quality] * model.tree_.n_splits)
    assert levels[0] == pytest.approx(0.9 * 2 * quality)


def test_the_tree_prints_and_routes_values_that_a_node_has_not_seen():
    rows = [(1, "red", "a")] * 9 + [(1, "blue", "b")] * 6 + [(5, "red", "c")] * 10
    X = pd.DataFrame(rows + [(5, "blue", "c"), (5, "grey", "c")] * 6, columns=["x", "colour", "y"])
    model = AntTreeMinerClassifier().fit(X[["x", "colour"]], X.y)
    low, blue, red, grey, high = str(model.tree_).splitlines()
    assert low.startswith("x ") and high.endswith(" or missing: c")
    assert (blue, red) == ('|   colour = "blue": b', '|   colour = "red" or missing: a')
    assert grey == '|   colour = "grey": a'
    new = pd.DataFrame({"x": [1, 1, None, 1], "colour": [None, "grey", "red", "pink"]})
    with pytest.warns(UserWarning, match="pink"):
        assert model.apply(new).tolist() == [1, 2, 3, 4]
