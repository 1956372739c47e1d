"""Numbering values by their order."""

import numpy as np

_FEWEST_COUNTED = 1500  # with fewer values, sorting takes less time than finding out their range
_LARGEST_COUNTED = 2**52
_FIRST_VALUES = 32


def ranked(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As `np.unique(values, return_inverse=True)` for values without NaN, in much less time."""
    if len(values) >= _FEWEST_COUNTED and (whole := _as_offsets(values)) is not None:
        offsets, least, most = whole
        occurs = np.zeros(most - least + 1, bool)
        occurs[offsets] = True
        found, ranks = occurs.nonzero()[0], np.empty(len(occurs), np.intp)
        ranks[found] = np.arange(len(found))
        return (found + least).astype(values.dtype), ranks.take(offsets)
    order = values.argsort()
    ordered, ranks = values.take(order), np.empty(len(values), np.intp)
    is_new = np.zeros(len(values), bool)
    is_new[1:] = ordered[1:] != ordered[:-1]
    ranks[order] = is_new.cumsum()
    is_new[:1] = True
    return ordered.take(is_new.nonzero()[0]), ranks


def _as_offsets(values: np.ndarray) -> tuple[np.ndarray, int, int] | None:
    """From the least to the greatest, if they are whole numbers that lie close together."""
    kind, first = values.dtype.kind, values[:_FIRST_VALUES]
    if kind not in "iuf" or (kind == "f" and (first != np.floor(first)).any()):
        return None
    least, most = values.min().item(), values.max().item()
    if not (max(-least, most) < _LARGEST_COUNTED and most - least < 8 * len(values)):
        return None
    whole = values.astype(np.intp, copy=False)
    if kind == "f" and (whole != values).any():
        return None
    return whole - int(least) if least else whole, int(least), int(most)


def centred_ranks(values: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """Equal values share their mean rank. The (weighted) mean of all is 0."""
    _, places = ranked(values)
    totals = np.bincount(places, weights)
    ends = totals.cumsum()
    return (ends - (totals + ends[-1]) / 2).take(places)
