"""What the kernels know of each column, apart from its rows."""

from typing import NamedTuple

import numpy as np

# The kinds of factor that a column or a request allows, as bits.
ABOVE, AT_MOST, EQUAL, UNEQUAL, MISSING, PRESENT, OR_MISSING, RAMPS = (1 << bit for bit in range(8))
OUTWARD = 1 << 8  # a step selects only the side that lacks the median
HINGES = 1 << 9  # in the place of any ramp, one that has an end at a given knot


class ColumnFacts(NamedTuple):
    """By column, or by column and bin."""

    n_bins: np.ndarray
    has_order: np.ndarray
    medians: np.ndarray  # the bin with whose points a missing value goes
    kinds: np.ndarray  # within an interaction
    kinds_alone: np.ndarray  # in the column's own table
    knots: np.ndarray  # float32: the number at which each bin ends
    centres: np.ndarray  # float32: the mean number in each bin
    oddness: np.ndarray  # the digits of the cut after each bin, beyond what a person would write
    sizes: np.ndarray  # how many values each bin names
