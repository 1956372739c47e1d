import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from antrules import AntMinerClassifier, AntrulesError, CN2Classifier, GBAPClassifier
from antrules.compiled.jit import kernel
from antrules.compiled.packed import packed
from antrules.extending import pessimistic_errors
from antrules.published.ant_miner.iterations import run_steps
from antrules.published.cn2.beam_search import likelihood_ratio
from antrules.published.common import encoded as encoding
from antrules.published.common.heuristics import Graph, rate_terms
from antrules.published.common.measures import (
    HEURISTIC,
    INFORMATION_GAIN,
    QUALITY,
    quality_for,
    term_heuristic,
)
from antrules.published.common.tally import Tally
from tests.published import naive
from tests.published.naive import encoded_of, quick, random_table


@kernel
def quality(code, tp, fp, fn, tn):
    return quality_for(code, tp, tp + fp, tp + fn, tp + fp + fn + tn, 3)


@kernel
def heuristic(code, counts, totals):
    return term_heuristic(code, counts, totals, -1)


@kernel
def others(n, wrong, counts, priors):
    return pessimistic_errors(n, wrong), likelihood_ratio(counts, priors)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("sensitivity_specificity", 0.6 * 0.8),
        ("laplace", 7 / 11),
        ("m_estimate", 17.233 / 30.466),
        ("f_measure", 12 / 18),
        ("jaccard", 6 / 12),
        ("accuracy", 14 / 20),
        ("confidence_coverage", 6 / 8 + 6 / 20),
        ("cost", 0.437 * 6 - 0.563 * 2),
        ("f_half", 1.25 * 0.75 * 0.6 / (0.25 * 0.75 + 0.6)),
        ("klosgen", 0.4**0.4323 * 0.25),
        ("pessimistic", 1 - naive.pessimistic(8, 2) / 8),
        ("relative_cost", 0.342 * 0.6 - 0.658 * 0.2),
    ],
)
def test_named_qualities(name, expected):
    assert quality(QUALITY.choose(name).code, 6.0, 2.0, 4.0, 8.0) == pytest.approx(expected)


def test_nothing_over_nothing_is_zero():
    own = QUALITY.choose(lambda tp, fp, fn, tn: tn / fp)
    for code in (QUALITY.choose("sensitivity_specificity").code, own.code):
        assert quality(code, 5.0, 0.0, 1.0, 0.0) == 0


@pytest.mark.parametrize(
    ("name", "expected"),
    [("entropy", 0.188722), ("information_gain", 0.188722), ("majority", 0.75), ("none", 1)],
)
def test_named_heuristics(name, expected):
    # H(3, 1) = H(1, 3) = 0.811278 and H(4, 4) = 1.
    code, totals = HEURISTIC.choose(name).code, np.array([4.0, 4.0])
    assert heuristic(code, np.array([3.0, 1.0]), totals) == pytest.approx(expected, abs=1e-6)
    assert heuristic(code, np.zeros(2), totals) == 0


@quick
@given(st.integers(0, 10_000), st.booleans(), st.booleans())
def test_every_vertex_is_rated_as_by_the_twin(seed, with_bitsets, bounds):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(encoding, "MAX_BITSETS", 2048 * with_bitsets)
        encoded = encoded_of(*random_table(seed), discretise=False)
    kinds = [encoded.upper_bounds if bounds else encoded.equalities] * 2 + [encoded.equalities] * 3
    graph = Graph.of(
        [term + negated for term in kind(column) for negated in (0, 1)]
        for column, kind in enumerate(kinds)
    )
    values, counts = np.empty(len(graph.terms)), np.empty((3, len(encoded.totals)))
    parts = encoded.cases, packed(graph), packed(Tally.of(encoded.cases))
    rate_terms(*parts, encoded.everyone, INFORMATION_GAIN, counts, values)
    for term, value in zip(graph.terms[::7], values[::7], strict=True):
        mask = naive.matches(encoded, [term])
        inside, outside = naive.counts_of(encoded, mask), naive.counts_of(encoded, ~mask)
        left = sum(side.sum() * naive.entropy(side) for side in (inside, outside))
        gain = naive.entropy(inside + outside) - left / (inside + outside).sum()
        assert value == pytest.approx(gain, abs=1e-9)


def test_pessimistic_errors_and_likelihood_ratio():
    counts, priors = np.array([8.0, 2.0, 0.0]), np.array([0.4, 0.4, 0.2])
    # Quinlan's own examples: U(0, 6) = 0.206 and U(1, 16) = 0.157.
    assert others(6.0, 0.0, counts, priors)[0] / 6 == pytest.approx(0.206, abs=5e-4)
    assert others(16.0, 1.0, counts, priors)[0] / 16 == pytest.approx(0.157, abs=1e-3)
    assert others(0.0, 0.0, counts, priors) == (0, pytest.approx(12 * math.log(2)))


def jaccard(tp, fp, fn, tn):
    return tp / (tp + fp + fn)


@pytest.mark.parametrize("learner", [AntMinerClassifier, CN2Classifier, GBAPClassifier])
def test_an_own_quality_runs_as_the_named_one(learner):
    X, y, _ = random_table(1)
    own = learner(quality=jaccard).fit(X, y).rules_
    assert own == learner(quality="jaccard").fit(X, y).rules_
    assert own != learner().fit(X, y).rules_


def test_an_own_quality_does_not_compile_the_colony_again():
    X, y, _ = random_table(1)
    AntMinerClassifier().fit(X, y)
    before = len(run_steps.signatures)
    AntMinerClassifier(quality=jaccard).fit(X, y)
    assert len(run_steps.signatures) == before


def test_an_own_quality_sees_a_changed_constant():
    factor = 2.0

    def scaled(tp, fp, fn, tn):
        return factor * tp

    first = QUALITY.choose(scaled)
    factor = 3.0
    second = QUALITY.choose(scaled)
    assert [quality(each.code, 1.0, 0.0, 0.0, 0.0) for each in (first, second)] == [2, 3]


@pytest.mark.parametrize(
    "function", [lambda tp, fp: tp, lambda tp, fp, fn, tn: float(f"{tp:.2f}"), max]
)
def test_a_quality_that_cannot_be_compiled_is_refused(function):
    with pytest.raises(AntrulesError, match="quality"):
        QUALITY.choose(function)
