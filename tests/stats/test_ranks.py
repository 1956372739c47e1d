import numpy as np
import pytest
from scipy.stats import rankdata

from antrules.stats.ranks import centred_ranks, ranked


def columns(n):
    random = np.random.default_rng(n)
    small = random.integers(-100, 100, n)
    yield from (small.astype(dtype) for dtype in ("i1", "i8", "u1", "u8", "f4", "f8", "M8[D]"))
    yield from (small + 2**62, small * 10**6, small + 2.0**60, small > 0, random.random(n))
    for last in (0.5, np.inf, -np.inf, 1e300):  # which the first values do not betray
        yield np.append(small, last)


@pytest.mark.parametrize("n", [0, 1, 50, 2000])
def test_ranks_are_those_of_numpy_by_counting_or_by_sorting(n):
    for values in columns(n):
        for ours, theirs in zip(ranked(values), np.unique(values, False, True), strict=True):
            np.testing.assert_array_equal(ours, theirs, strict=True)


def test_centred_ranks_share_ties_and_take_weights_for_copies():
    values, copies = np.array([3, 1, 3, 8, 1, 1]), np.array([1, 2, 1, 3, 1, 1])
    np.testing.assert_allclose(centred_ranks(values), rankdata(values) - 3.5)
    np.testing.assert_allclose(
        centred_ranks(values, copies).repeat(copies), centred_ranks(values.repeat(copies))
    )
