"""Numbers as a model prints them."""

import math

import numpy as np


def rounded(value: float, unit: float) -> float:
    """To the power of ten at or below `unit`, and to at most 15 digits. An int if it is whole."""
    if unit > 0:
        value = round(float(value), -math.floor(math.log10(unit)))
    return plain_number(float(f"{value:.15g}"))


def significant(value: float, digits: int) -> float:
    return plain_number(float(f"{value:.{digits}g}"))


def plain_number(value: float) -> float:
    """A Python number that prints without a needless `.0`."""
    if type(value) is int and abs(value) <= 2**53:
        return value
    value = float(value)
    return int(value) if value.is_integer() and abs(value) <= 2**53 else value


def tidy(number: float) -> int | float:
    """Without the stray last digits that arithmetic on round numbers leaves."""
    if type(number) is int and abs(number) < 10**14:
        return number
    number = float(f"{number:.14g}")
    return int(number) if number.is_integer() and abs(number) < 1e15 else number


def power_of_ten(numbers: np.ndarray | float) -> np.ndarray:
    """That at or below each number."""
    return 10.0 ** np.floor(np.log10(numbers))


def rounded_together(
    exact: np.ndarray, precision: np.ndarray, low: np.ndarray, high: np.ndarray
) -> np.ndarray:
    """The whole numbers from `low` to `high` that lose least against the `exact` ones.

    They are rounded one by one, the most sensitive first, and the rest make up for each error
    (Babai's method). Then one or two at a time move by 1 for as long as that helps.
    """
    whole, covariance, is_open = exact.copy(), np.linalg.inv(precision), np.ones(len(exact), bool)
    for _ in exact:
        at = np.where(is_open, covariance.diagonal(), np.inf).argmin()
        nearest, is_open[at] = min(max(np.rint(whole[at]), low[at]), high[at]), False
        shares = covariance[at] / covariance[at, at] * is_open
        whole += (nearest - whole[at]) * shares
        whole[at] = nearest
        covariance -= shares[:, None] * covariance[at]
    return _moved_in_pairs(whole, exact, precision, low, high)


def _moved_in_pairs(
    whole: np.ndarray, exact: np.ndarray, precision: np.ndarray, low: np.ndarray, high: np.ndarray
) -> np.ndarray:
    places, steps = np.arange(len(exact)).repeat(2), np.tile([1.0, -1.0], len(exact))
    # What two moves cost together, beyond what each costs alone.
    jointly = precision[places][:, places] * steps * steps[:, None]
    jointly[places >= places[:, None]] = np.inf
    for _ in range(4 * len(exact)):
        alone = steps * (precision @ (whole - exact))[places] + precision.diagonal()[places] / 2
        moved = whole[places] + steps
        alone[(moved < low[places]) | (moved > high[places])] = np.inf
        costs = jointly + alone + alone[:, None]
        np.fill_diagonal(costs, alone)
        moves = divmod(int(costs.argmin()), len(costs))
        if not costs[moves] < -1e-4:
            break
        for move in set(moves):
            whole[places[move]] += steps[move]
    return whole
