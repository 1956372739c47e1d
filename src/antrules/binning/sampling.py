"""A bounded sample of a long table that keeps all of its rare classes."""

import numpy as np

MOST_ROWS = 400_000
MOST_CELLS = 16_000_000  # rows times columns, or times classes if there are more of those
LEAST_ROWS = 10_000
_BLOCK = 2**18


def sample_size(n_columns: int, n_classes: int) -> int:
    return min(MOST_ROWS, max(MOST_CELLS // max(n_columns, n_classes), LEAST_ROWS))


def sampling_rates(rows_by_class: np.ndarray, n_columns: int) -> np.ndarray:
    """The share of each class to keep. Half the sample is shared by class size, half evenly."""
    room = sample_size(n_columns, len(rows_by_class))
    total = rows_by_class.sum()
    if total <= room:
        return np.ones(len(rows_by_class))
    shares = 1 / total + 1 / (np.maximum(rows_by_class, 1) * np.count_nonzero(rows_by_class))
    rates = np.zeros(len(rows_by_class))
    for _ in range(8):  # room that a small class cannot fill goes to the others
        whole = rates >= 1
        left = room - rows_by_class[whole].sum()
        rates = np.where(whole, 1, shares * left / (shares * rows_by_class)[~whole].sum())
    return np.minimum(rates, 1)


def draw_rows(classes: np.ndarray, rates: np.ndarray, part: int = 0) -> np.ndarray:
    """The positions of the rows to keep. Each `part` of a table has its own fixed draws."""
    random = np.random.default_rng(part)
    kept = [np.zeros(0, np.intp)]
    for start in range(0, len(classes), _BLOCK):
        block = classes[start : start + _BLOCK]
        # Without the leading digits, since a table may have been generated from these very numbers.
        draws = random.random(len(block)) * 2**16
        draws -= np.floor(draws)
        kept.append(start + np.flatnonzero(draws < rates.take(block)))
    return np.concatenate(kept)
