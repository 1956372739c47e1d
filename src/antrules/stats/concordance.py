"""Harrell's C, for rows whose `y` has the fields `time`, `event` and `entry`.

A pair is comparable if one row had the event while the other was at risk and went on longer, or
was censored at that very time. It is concordant if the first has the higher score. A tie is half.
"""

import numpy as np

from antrules.stats.ranks import ranked


def concordance(y: np.ndarray, scores: np.ndarray, weights: np.ndarray | None = None) -> float:
    """NaN if no pair is comparable. A pair weighs the product of its rows' weights."""
    weights = np.ones(len(y)) if weights is None else weights
    ranks, (exits, entries) = ranked(scores)[1], _moments(y)
    concordant, comparable = _as_earlier(y["event"], exits, entries, ranks, weights) @ weights
    return float(concordant / comparable) if comparable > 0 else np.nan


def pairs_by_row(y: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each row, the weight of the rows with which it is concordant, and comparable."""
    ranks, (exits, entries) = ranked(scores)[1], _moments(y)
    events, turned = y["event"], ranks.max(initial=0) - ranks
    earlier = (-exits[events], turned[events], weights[events])
    as_later = _beyond(*earlier, -exits, turned) - _beyond(*earlier, -entries, turned)
    return _as_earlier(events, exits, entries, ranks, weights) + as_later


def _moments(y: np.ndarray) -> np.ndarray:
    """Exits and entries in one order. At one time, events come before all else.

    A row that was at risk from the start enters at -1.
    """
    exits, entries = ranked(np.concatenate([y["time"], y["entry"]]))[1].reshape(2, -1)
    return np.array([2 * exits + ~y["event"], np.where(y["entry"] > 0, 2 * entries + 1, -1)])


def _as_earlier(
    events: np.ndarray,
    exits: np.ndarray,
    entries: np.ndarray,
    ranks: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    asked, pairs = (exits[events], ranks[events]), np.zeros((2, len(events)))
    pairs[:, events] = _beyond(exits, ranks, weights, *asked)
    if (late := entries >= 0).any():
        pairs[:, events] -= _beyond(entries[late], ranks[late], weights[late], *asked)
    return pairs


def _beyond(
    moments: np.ndarray, ranks: np.ndarray, weights: np.ndarray, after: np.ndarray, of: np.ndarray
) -> np.ndarray:
    """For each question, of the points whose moment is later than `after`: the weight of those
    with a lower rank than `of`, and half that of those with the same; and the weight of all.

    The points are parted by one bit of their ranks at a time, as in a wavelet matrix.
    """

    def running(values: np.ndarray) -> np.ndarray:
        return np.concatenate([[0], values.cumsum()])

    def between_ends(values: np.ndarray) -> np.ndarray:
        start, stop = running(values)[ends]
        return stop - start

    order = np.argsort(moments, kind="stable")
    ranks, weights = ranks[order], weights[order]
    ends = np.array([moments[order].searchsorted(after, "right"), np.full(len(of), len(order))])
    lower, everyone = np.zeros(len(of)), between_ends(weights)
    for bit in reversed(range(int(max(ranks.max(initial=0), of.max(initial=0))).bit_length())):
        is_low, is_above = (ranks >> bit) & 1 == 0, (of >> bit) & 1 == 1
        lower += is_above * between_ends(weights * is_low)
        n_low = running(is_low)
        ends = np.where(is_above, n_low[-1] + ends - n_low[ends], n_low[ends])
        order = np.argsort(~is_low, kind="stable")
        ranks, weights = ranks[order], weights[order]
    return np.array([lower + between_ends(weights) / 2, everyone])
