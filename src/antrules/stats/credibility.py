"""The means of groups of rows, each trusted as far as its rows bear it out."""

import numpy as np

from antrules.stats.rounding import rounded

_COARSEST = 0.01  # digit of an amount, as a share of it, so that rounding keeps the total
_POOLED_ROWS = 30  # rows' worth of the pooled variance in a group's, which few rows tell badly
_SELECTION = 2.0  # groups that were chosen for their means differ so many times more by chance


def credible_means(rows: np.ndarray, means: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """Bühlmann's credibility, with a variance for each group. The total stays as it was.

    A mean that rests on one large amount has as large an error, so it is hardly trusted. What it
    gives up is shared among the groups by their spread, as insurers share out large losses.
    """
    shares = rows / rows.sum()
    if not (pooled := shares @ variances):
        return means
    errors = (rows * variances + _POOLED_ROWS * pooled) / (rows + _POOLED_ROWS) / rows
    effects = means - shares @ means
    between = max(shares @ (np.square(effects) - _SELECTION * errors), 0)
    changes = -effects * errors / (between + errors)
    spreads = np.sqrt(np.minimum(variances, pooled))  # or one large amount would take itself back
    return means + changes - (shares @ changes) * spreads / (shares @ spreads)


def segment_amounts(
    rows: np.ndarray,
    best: np.ndarray,
    mean_errors: np.ndarray,
    spreads: np.ndarray,
    shrunk: np.ndarray,
) -> np.ndarray:
    """What a list's rules print, given each one's `best` amount and its rows' errors around it.

    `shrunk` marks the means that are drawn towards the overall mean.
    """
    amounts = best.copy()
    if shrunk.any() and (unit := spreads.max()):  # squares of amounts may overflow
        centre, variances = best[0], np.square(spreads[shrunk] / unit)
        credible = credible_means(rows[shrunk], (best[shrunk] - centre) / unit, variances)
        amounts[shrunk] = (centre + unit * credible).clip(best.min(), best.max())
    digits = np.minimum(mean_errors / np.sqrt(rows) / 2, _COARSEST * np.abs(amounts))
    # Where all rows agree, their amount stands unless the others' noise makes it doubtful.
    is_exact = (spreads == 0) & (np.abs(amounts - best) <= _COARSEST * np.ptp(best) / 10)
    digits = np.where(spreads == 0, _COARSEST * np.abs(amounts - best), digits)
    return np.where(is_exact, best, [*map(rounded, amounts, digits)])
