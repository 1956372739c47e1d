"""Whether the columns' effects on an amount add up or multiply.

A rough model of each kind is fitted to a preview of the rows, and their errors are compared.
"""

import numpy as np

from antrules.constraints.preview import Preview
from antrules.constraints.problem import Problem
from antrules.stats.links import IDENTITY, LOG, Link

_BINS = 12
_MOST_COLUMNS = 10
_SWEEPS = 4
_PRIOR_ROWS = 3  # that pull each bin's effect towards none
_CLEARLY = 1.5  # standard errors


def suggested_objective(problem: Problem) -> str:
    """The objective for a mean whose link suits the rows."""
    return "poisson" if _multiplies(problem) else "squared_error"


def _multiplies(problem: Problem) -> bool:
    sample = problem.sample
    low, high = problem.usual_amounts
    if sample.y.min() < 0 or low == high:
        return False
    preview = Preview.of(problem)
    amounts = sample.y[preview.rows].clip(low, high) / high
    weights = sample.row_weights()[preview.rows]
    if not amounts.any():  # so few are above zero
        return True
    columns = _telling_columns(preview.coarse(_BINS), amounts, weights)
    added, multiplied = (_backfitted(link, columns, amounts, weights) for link in (IDENTITY, LOG))
    gains = weights * (np.square(amounts - added) - np.square(amounts - multiplied))
    # One column's effect is the same either way.
    lead = gains.sum() / (np.linalg.norm(gains - gains.mean()) or 1) if len(columns) > 1 else 0
    # Noise that is larger than the mean must grow with it, since amounts stop at zero.
    noise = np.sqrt(np.average(np.square(amounts - added), weights=weights))
    return bool(lead > (-_CLEARLY if noise > np.average(amounts, weights=weights) else _CLEARLY))


def _telling_columns(
    columns: list[np.ndarray], amounts: np.ndarray, weights: np.ndarray
) -> list[np.ndarray]:
    """The bins of the columns that explain most, each of what the earlier ones left."""
    errors = amounts - np.average(amounts, weights=weights)
    weighted, n_rows = weights * errors, weights.sum()
    variance = weighted @ errors / n_rows

    def evidence(bins: np.ndarray) -> tuple[float, np.ndarray]:
        sums, rows = np.bincount(bins, weighted), np.bincount(bins, weights)
        effects = sums / (rows + _PRIOR_ROWS)
        return effects @ sums - 2 * np.count_nonzero(rows) * variance, effects

    chosen: list[np.ndarray] = []
    for bins in sorted(columns, key=lambda bins: -evidence(bins)[0])[: 3 * _MOST_COLUMNS]:
        explained, effects = evidence(bins)
        if explained > 0 and len(chosen) < _MOST_COLUMNS:
            chosen.append(bins)
            errors = errors - effects.take(bins)
            weighted = weights * errors
            variance = weighted @ errors / n_rows
    return chosen


def _backfitted(
    link: Link, columns: list[np.ndarray], amounts: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Each bin in turn is moved to the mean of its rows: by a difference, or by a ratio."""
    mean = np.average(amounts, weights=weights)
    predicted = np.full(len(amounts), mean)
    rows = [np.bincount(bins, weights) + _PRIOR_ROWS for bins in columns]
    totals = [np.bincount(bins, weights * amounts) + _PRIOR_ROWS * mean for bins in columns]
    for _ in range(_SWEEPS):
        for bins, size, total in zip(columns, rows, totals, strict=True):
            expected = np.bincount(bins, weights * predicted) + _PRIOR_ROWS * mean
            predicted = link.combined(predicted, link.error(total / size, expected / size)[bins])
    return predicted
