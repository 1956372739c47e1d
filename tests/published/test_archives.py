"""Ant-MinerMA."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from antrules import AntMinerMAClassifier
from antrules.published.ant_miner.solutions import LENGTH
from antrules.published.common.terms import make_term
from tests.published import naive
from tests.published.naive import random_table
from tests.published.stepping import assert_drawn_as, colony_of, edge_levels, run

N, Q = 20_000, 0.3
RANK_WEIGHTS = norm.pdf(np.arange(4), scale=Q * 4)


def sampled(values, entries):
    """The terms that ants sample from an archive of four, on a table of one column."""
    model = AntMinerMAClassifier(
        n_ants=N, max_iterations=1, archive_size=4, locality=Q, min_cases=1
    )
    model.set_params(max_uncovered=len(values))
    colony = colony_of(model, pd.DataFrame({"x": values}), np.arange(len(values)) % 2)
    archives = colony.workspaces[0].archives
    archives.slots[0, 0], archives.sizes[1], archives.terms[1] = 1, len(entries), entries or 0
    colony.reset()
    run(colony, 0, N)
    return colony.solutions.terms[:N, :1].tolist()


def option_chances(ranked, n_options):
    held = Counter(ranked)
    bonus = Q / (n_options - len(held)) if n_options > len(held) else 0
    weights = [o in held and RANK_WEIGHTS[ranked.index(o)] / held[o] for o in range(n_options)]
    return np.add(weights, bonus) / np.add(weights, bonus).sum()


@pytest.mark.parametrize("ranked", [[2, 0, 2, 1], [3, 3, 3, 3], []])
def test_categories_are_drawn_as_by_the_twin(ranked):
    terms = [make_term(0, level, level) for level in range(2, 7)]
    chances = option_chances(ranked, 5) if ranked else [0.2] * 5
    found = sampled(list("abcde") * 4, [terms[option] for option in ranked])
    assert_drawn_as(found, {(term,): p for term, p in zip(terms, chances, strict=True)})


@pytest.mark.parametrize("scale", [1, 1e-9, 1e306])
def test_thresholds_and_operators_are_drawn_as_by_the_twin_on_any_scale(scale):
    values, cuts, sides = np.array([0, 1, 2, 4, 7, 8, 9, 15.0]), [4, 2, 5, 4], [0, 1, 0, 0]

    def term(cut, side):
        return make_term(0, cut + 1, 8) if side else make_term(0, 1, cut)

    centres, chances = values[np.subtract(cuts, 1)], np.zeros(7)
    for centre, weight in zip(centres, RANK_WEIGHTS / RANK_WEIGHTS.sum(), strict=True):
        deviation = 0.6795 * np.abs(centres - centre).sum() / 3
        chances += weight * np.diff([0, *norm.cdf(values[1:-1], centre, deviation), 1])
    expected = {
        (term(cut, side),): chance * share
        for cut, chance in enumerate(chances, 1)
        for side, share in enumerate(option_chances(sides, 2))
    }
    assert_drawn_as(sampled(values * scale, list(map(term, cuts, sides))), expected)


def test_archives_keep_the_best_terms_and_the_edge_to_the_end_is_reinforced():
    model = AntMinerMAClassifier(whole_list=True, n_ants=1, max_iterations=50, archive_size=3)
    colony = colony_of(model, *random_table(0)[:2])
    solutions, archives, trails = (
        colony.solutions,
        colony.workspaces[0].archives,
        colony.design.trails,
    )
    colony.reset()
    archives.clear()
    twin, entries, end = naive.MaxMin(trails.n_vertices + 1), {}, trails.n_vertices - 1
    for iteration in range(25):
        run(colony, 2 * iteration, 2 * iteration + 2)
        edges, position, previous, size = [], 0, -1, solutions.sizes[0, LENGTH]
        for vertex, term in zip(
            solutions.vertices[0, :size].tolist(), solutions.row(0), strict=True
        ):
            edges.append((position, previous, vertex if vertex >= 0 else end))
            if vertex >= 0:
                entries.setdefault((position, vertex), []).append((solutions.qualities[0], term))
            position, previous = position + (vertex < 0), vertex
        twin.update(edges, solutions.qualities[0])
    twin.assert_stored_as(edge_levels(trails))
    assert max(map(len, entries.values())) > 3
    for key, added in entries.items():
        slot, best = archives.slots[key], sorted(added, key=lambda entry: -entry[0])[:3]
        assert archives.terms[slot, : archives.sizes[slot]].tolist() == [term for _, term in best]


def test_a_rule_is_scored_on_all_its_terms():
    model = AntMinerMAClassifier(max_iterations=2, max_uncovered=150)
    colony = colony_of(model, *random_table(1)[:2])
    encoded = colony.encoded
    for ant in range(60):
        counts = naive.counts_of(
            encoded, naive.matches(encoded, next(colony.solutions.rules(ant))[0])
        )
        expected = naive.sensitivity_specificity(counts, encoded.totals)
        assert counts.sum() >= 10 and colony.solutions.qualities[ant] == pytest.approx(expected)
