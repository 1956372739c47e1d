"""Compiling the largest kernels side by side, before a first fit comes to each in turn."""

from functools import cache

import numpy as np
from numba import boolean, float32, float64, int64, typeof, uint32, uint64

from antrules.compiled.packed import packed
from antrules.compiled.second_process import compile_together
from antrules.scorecard.factors import Cells, as_array
from antrules.scorecard.facts import ColumnFacts
from antrules.scorecard.gram import LeastSquares, sum_products
from antrules.scorecard.histograms import Scan, answer
from antrules.scorecard.layout import Profiles, lay_out
from antrules.scorecard.prices import Prices
from antrules.scorecard.subsets import Pool, run_ants


@cache
def compile_largest() -> None:
    """The types of tuples come from examples without rows."""
    wholes, reals, flags, singles = (np.zeros(0, kind) for kind in ("i8", "f8", "?", "f4"))
    bins, numbers = np.zeros((0, 0), np.uint8), singles[None]
    by_bin = numbers, numbers, reals[None], wholes[None]
    facts = ColumnFacts(wholes, flags, wholes, wholes, wholes, *by_bin)
    scan = typeof(packed(Scan(numbers, numbers, bins, facts, 0.0, 0.0, 0.0)))
    rows = typeof(LeastSquares(Cells(bins, numbers, numbers), numbers, singles, singles))
    profiles = packed(Profiles(reals[None, None], numbers, wholes, flags, wholes))
    table = lay_out(as_array([], 1), np.eye(2), profiles), Prices(reals, reals, flags)
    pool = typeof(packed(Pool(reals[None], 1, wholes, reals, wholes, reals, 0, 0, 0, *table)))

    terms, values, matrix = int64[:, ::1], float32[:, ::1], float64[:, ::1]
    mask, words = boolean[::1], uint64[::1]
    room = values, uint32[::1], uint32[:, ::1], matrix
    versions = {
        run_ants: (pool, mask, int64, words, matrix, matrix, mask, matrix, words),
        sum_products: (terms, rows, int64, int64, int64, values, matrix),
        answer: (scan, values, terms, float32[:, :, ::1], *room, terms, matrix),
    }
    compile_together(versions.items())
