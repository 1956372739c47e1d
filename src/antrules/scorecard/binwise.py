"""One pass over a column's rows each, where NumPy would take several and copy the column."""

import numpy as np

from antrules.compiled.jit import as_index, kernel


@kernel
def tally(
    bins: np.ndarray, weights: np.ndarray, values: np.ndarray, counts: np.ndarray, sums: np.ndarray
) -> None:
    """Add each row's weight to its bin's count, and its value to its bin's sum."""
    for row in range(len(bins)):
        counts[bins[row]] += weights[row]
        sums[bins[row]] += values[row]


@kernel
def sum_bins(
    bins: np.ndarray, first: np.ndarray, second: np.ndarray, third: np.ndarray, sums: np.ndarray
) -> None:
    """Add each row's three values to its bin in every column."""
    for row in range(len(first)):  # outermost, or neighbouring rows in one bin would have to wait
        values = first[row], second[row], third[row]
        for column in range(len(bins)):
            bin = bins[column, row]
            for at in range(3):
                sums[column, bin, at] += values[at]


@kernel
def standardise(
    numbers: np.ndarray,
    order: np.ndarray,
    bins: np.ndarray,
    weights: np.ndarray,
    limits: tuple[float, float, float],
    sums: np.ndarray,
    out: np.ndarray,
) -> None:
    """The numbers in `order`, on a range of width 1 around the median; and each bin's sum."""
    low, median, high = limits
    for row in range(len(order)):
        number = min(max(numbers[as_index(order[row])], low), high) if bins[row] else median
        number = (number - median) / (high - low)
        out[row] = number
        sums[bins[row]] += number * weights[row]
