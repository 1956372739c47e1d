"""Plain, slow twins of the kernels, and small random tables to compare them on."""

import math
from itertools import pairwise

import numpy as np
import pandas as pd
from hypothesis import settings

from antrules.frames.cases import Cases
from antrules.published.common.encoded import bin_for_search, encode
from antrules.published.common.terms import term_parts

quick = settings(derandomize=True, deadline=None, max_examples=25, database=None)


def random_table(seed, n_rows=150, holes=0.1):
    """X, y and weights: none, one for each class, or uneven, as the seed has it."""
    rng = np.random.default_rng(seed)
    y = rng.integers(2 + seed % 3, size=n_rows)
    columns = {
        "fine": (y + rng.normal(size=n_rows) * 0.6).round(2),
        "coarse": (y * rng.integers(3, size=n_rows) + rng.integers(3, size=n_rows)) * 1.0,
        "colour": np.array(list("rgbkw"), object)[(y + rng.integers(3, size=n_rows)) % 5],
        "side": rng.choice(np.array(["left", "right"], object), n_rows),
        "shape": np.array(list("xyz"), object)[y * rng.integers(2, size=n_rows) % 3],
    }
    for values, is_missing in zip(columns.values(), holes > rng.random((n_rows, 5)).T, strict=True):
        values[is_missing] = np.nan
    X = pd.DataFrame(columns)
    return X, y, [None, y + 1, rng.integers(1, 4, n_rows), None][seed % 4]


def encoded_of(X, y, weights=None, impute=True, discretise=True):
    return encode(bin_for_search(Cases.of(X, y, weights)), impute, discretise)


def levels_of(encoded):
    return encoded.cases.levels[:, encoded.rows].astype(int)


def weights_of(encoded):
    weights = encoded.training.weights
    return np.ones(len(encoded.rows)) if weights is None else weights


def mask_of(encoded, bitset):
    return np.unpackbits(bitset.view(np.uint8), bitorder="little")[encoded.rows].astype(bool)


def matches(encoded, terms):
    mask, levels = np.ones(len(encoded.rows), bool), levels_of(encoded)
    for column, first, last, negated in map(term_parts, terms):
        mask &= ((first <= levels[column]) & (levels[column] <= last)) != negated
    return mask


def counts_of(encoded, mask):
    training = encoded.training
    return np.bincount(training.strata[mask], weights_of(encoded)[mask], training.n_classes)


def entropy(counts):
    counts = list(map(float, counts))
    return -sum(c / sum(counts) * math.log2(c / sum(counts)) for c in counts if c)


def sensitivity_specificity(counts, totals):
    label = counts.argmax()
    tp, fp = counts[label], counts.sum() - counts[label]
    fn, tn = totals[label] - tp, totals.sum() - totals[label] - fp
    return tp * tn / ((tp + fn) * (tn + fp)) if tp + fn and tn + fp else 0.0


def is_boundary(values, classes, low, high):
    """Whether the rows of two neighbouring values are of more than one class."""
    return len(set(classes[(values == low) | (values == high)].tolist())) > 1


def mdl_parts(values, classes, weights, least=0, insist=False):
    """Fayyad and Irani's intervals, each as the index array of its rows."""

    def counts(rows):
        return np.bincount(classes[rows], weights[rows])

    def cut(rows, insist):
        whole, n = entropy(counts(rows)), weights[rows].sum()
        best, distinct = (1e-9, None, None), np.unique(values[rows])
        for low, high in pairwise(distinct):
            lower, upper = rows[values[rows] <= low], rows[values[rows] > low]
            boundary = is_boundary(values[rows], classes[rows], low, high)
            sizes = weights[lower].sum(), weights[upper].sum()
            rest = sizes[0] * entropy(counts(lower)) + sizes[1] * entropy(counts(upper))
            if boundary and min(sizes) >= least and whole - rest / n > best[0] + 1e-9:
                best = (whole - rest / n, lower, upper)
        gain, lower, upper = best
        if lower is None:
            return [rows]
        c, c1, c2 = (len(set(classes[part])) for part in (rows, lower, upper))
        delta = c * whole - c1 * entropy(counts(lower)) - c2 * entropy(counts(upper))
        if not insist and gain <= (math.log2(n - 1) + math.log2(3**c - 2) - delta) / n:
            return [rows]
        return cut(lower, False) + cut(upper, False)

    return cut(np.arange(len(values)), insist)


def pessimistic(n, wrong):
    a, z = min(wrong + 0.5, n), 0.6925
    if wrong < 1e-9:
        return n and n * (1 - 0.25 ** (1 / n))
    return n * (a + z * z / 2 + z * (a * (1 - a / n) + z * z / 4) ** 0.5) / (n + z * z)


class MaxMin:
    """Pheromone by (position, from, to), and by position for the edges without a deposit."""

    def __init__(self, n_vertices):
        self.n, self.levels, self.best = n_vertices, {}, 0

    def assert_stored_as(self, stored):
        assert stored.keys() <= self.levels.keys()
        for key, level in self.levels.items():
            assert math.isclose(stored[key if key in stored else key[0]], level)

    def update(self, edges, quality):
        self.best, p = max(self.best, quality), 0.05 ** (1 / self.n)
        high = self.best / (5 * 0.1)
        self.low = min(high, high * (1 - p) / ((self.n / 2 - 1) * p))
        for edge in edges:
            self.levels.setdefault(edge, self.levels.setdefault(edge[0], 10))
        self.levels = {k: min(max(v * 0.9, self.low), high) for k, v in self.levels.items()}
        for edge in edges:
            self.levels[edge] = min(self.levels[edge] + quality / 5, high)
