import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from antrules.model.text.printing import rule_lines
from antrules.published.common import encoded as encoding
from antrules.published.common.decoding import Decoder
from antrules.published.common.discretisation import discretise, level_names
from antrules.published.common.terms import make_term
from tests.published import naive
from tests.published.naive import encoded_of, quick, random_table

seeds = st.integers(0, 10_000)


def random_terms(encoded, rng, n_terms):
    columns = [column for column in range(len(encoded.columns)) if encoded.equalities(column)]
    picks = (encoded.equalities(rng.choice(columns)) for _ in range(n_terms))
    return [int(rng.choice(terms)) + int(rng.random() < 0.7) for terms in picks]


@quick
@given(seeds, st.booleans(), st.sampled_from([150, 5000]))
def test_coverage_and_counts_equal_the_twin(seed, with_bitsets, n_rows):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(encoding, "MAX_BITSETS", 2048 * with_bitsets)
        encoded = encoded_of(*random_table(seed, n_rows), discretise=False)
    assert (encoded.cases.offsets >= 0).all() == with_bitsets
    terms = [make_term(0, 5, 60), *random_terms(encoded, np.random.default_rng(seed), 2)]
    covered, counts = encoded.match(terms, encoded.everyone)
    expected = naive.matches(encoded, terms)
    assert (naive.mask_of(encoded, covered) == expected).all()
    assert counts.tolist() == naive.counts_of(encoded, expected).tolist()


@quick
@given(seeds)
def test_cuts_equal_the_twin(seed):
    X, y, weights = random_table(seed, holes=0)
    encoded = encoded_of(X, y, weights)
    for column, name in enumerate(["fine", "coarse"]):
        parts = naive.mdl_parts(X[name].to_numpy(), y, naive.weights_of(encoded))
        levels = naive.levels_of(encoded)[column]
        assert [set(levels[part]) for part in parts] == [{n + 1} for n in range(len(parts))]


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        # Gain 1 against (log2 3 + log2 7 - 2) / 4 = 0.598.
        ("aabb", ("<= 2.5", "> 2.5")),
        # Gain 0.311 against (log2 3 + log2 7 - 2 + 2 * 0.918) / 4 = 1.057.
        ("abab", ("all",)),
        ("a" * 8 + "b" * 8 + "c" * 8, ("<= 8.5", "(8.5, 16.5]", "> 16.5")),
    ],
)
def test_cuts_of_small_cases(labels, names):
    X = np.arange(1.0, len(labels) + 1)[:, None]
    assert level_names(encoded_of(X, list(labels)).columns[0]) == names


def test_missing_values_become_the_mode_and_the_mean():
    X = pd.DataFrame({"size": [1, 2, 2, 7, 18, None], "kind": [*"abbcc", None]})
    encoded = encoded_of(X, [0, 1] * 3, [1, 1, 1, 2, 1, 1], discretise=False)
    # The weighted mean is 37 / 6, nearest to 7, and the heaviest category is c.
    assert naive.levels_of(encoded)[:, 5].tolist() == naive.levels_of(encoded)[:, 3].tolist()


@quick
@given(seeds)
def test_decoded_rules_decide_as_their_terms_do(seed):
    X, y, weights = random_table(seed, 300)
    encoded, rng = encoded_of(X, y, weights), np.random.default_rng(seed)
    rules = [(random_terms(encoded, rng, rng.integers(2, 6)), n % 2) for n in range(12)]
    listed = Decoder(encoded).rule_list(rules, 0)
    expected = np.zeros(len(y), int)
    for terms, label in reversed(rules):
        expected[naive.matches(encoded, terms)] = label
    assert (listed.predict(X) == expected).all()
    assert np.array_equal(listed.counts, listed.count(X, y, encoded.training.weights))
    assert not [problem for problem in listed.check(X).problems if "can never fire" in problem]


def test_bounds_merge_and_dead_rules_go():
    X = pd.DataFrame({"x": np.arange(40.0)})
    encoded = encoded_of(X, np.arange(40) // 10, impute=False)
    first, second, third, fourth = encoded.equalities(0)
    rules = [
        ([first, second], 0),
        ([first + 1, second + 1, fourth + 1, fourth + 1], 2),
        ([third], 1),
        ([second + 1], 0),
    ]
    lines = rule_lines(Decoder(encoded).rule_list(rules, 1))
    assert [line.split("  ")[0] for line in lines] == [
        "IF x >= 20 AND x < 30 THEN 2",
        "IF x < 10 THEN 0",
        "IF x >= 20 THEN 0",
        "ELSE 1",
    ]


def test_many_excluded_middles_give_only_rules_that_match():
    y = np.arange(90) // 30
    encoded = encoded_of(np.tile(y[:, None], 40), y)
    terms = [encoded.equalities(column)[1] + 1 for column in range(40)]
    assert Decoder(encoded).rule_list([(terms, 0)], 1).counts == (
        (30, 0, 0),
        (0, 0, 30),
        (0, 30, 0),
    )


def test_discretise_gives_a_nominal_table_without_holes():
    X = pd.DataFrame({"same": 1, "x": [1, 2, None, 8, 9, 10], "c": [*"aab", None, *"aa"]})
    table = discretise(X, list("nnyyyy"))
    shown = [[cells.categories[v] for v in cells.values] for cells in map(table.cells, range(3))]
    assert shown == [["all"] * 6, ["<= 5"] * 2 + ["> 5"] * 4, list("aabaaa")]
