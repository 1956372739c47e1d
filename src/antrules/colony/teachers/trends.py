"""Tests for any signal at all."""

import math

import numpy as np
from scipy.special import logit

from antrules.binning.coarse import CoarseCases
from antrules.colony import tuning


def score_nats(terms: np.ndarray) -> float:
    """A one-sided score test. Each row's term is its centred prediction times its residual."""
    return float(max(terms.sum(), 0) ** 2 / (2 * terms @ terms + 1e-30))


def has_trend(rows: CoarseCases) -> bool:
    """Whether a class follows the ranks of a column, more than the luckiest would by chance.

    On a short table, that tells more than a teacher's few hits.
    """
    totals, columns = rows.class_totals(), rows.bins[rows.has_order]
    labels = np.flatnonzero(totals)
    labels = labels[1:] if len(labels) == 2 else labels
    least = math.log(max(len(columns) * len(labels), 1)) + tuning.TREND_NATS
    cells = rows.classes * np.intp(256)
    for bins in columns:
        counts = np.bincount(cells + bins, rows.weights, 256 * len(totals)).reshape(-1, 256)
        used = counts.any(axis=0)
        if _trend_nats(counts[labels][:, used], counts.sum(axis=0)[used]).max() > least:
            return True
    return False


def _trend_nats(events: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The likelihood that one Newton step of a logistic regression on the ranks gains, by class."""
    ranks = (sizes.cumsum() - sizes / 2) / sizes.sum() - 0.5
    shares, scores = events.sum(axis=1) / sizes.sum(), events @ ranks
    slopes = scores / (shares * (1 - shares) * (sizes @ np.square(ranks)) + 1e-30)
    base = logit(shares)[:, None]
    rises = np.logaddexp(0, base + slopes[:, None] * ranks) - np.logaddexp(0, base)
    return slopes * scores - rises @ sizes
