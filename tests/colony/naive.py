"""Plain, slow versions of what the colony's kernels compute."""

import numpy as np

from antrules.colony.engine.batches import BatchEditor
from antrules.colony.engine.editor import ListEditor
from antrules.colony.engine.packing import ABOVE, AT_MOST, CANDIDATE, FIRST, IN, LENGTH, unpack
from antrules.colony.engine.problem import Limits, Order, make_features, make_goal
from antrules.compiled.job import Job


def passes(condition, bins):
    column, kind, values, or_missing = unpack(int(condition))

    def one(bin):
        if bin == 0:
            return or_missing
        if kind in (AT_MOST, ABOVE):
            return (bin <= values[0]) == (kind == AT_MOST)
        return (bin in values) == (kind == IN)

    return np.array([one(bin) for bin in bins[column]])


def matches(rules, bins):
    """Rules x rows."""
    matched = np.ones((len(rules), bins.shape[1]), bool)
    for row, rule in zip(matched, rules, strict=True):
        for condition in rule[FIRST : FIRST + rule[LENGTH]]:
            row &= passes(condition, bins)
    return matched


def utility_of(rules, bins, utility):
    candidates = rules[matches(rules, bins).argmax(axis=0), CANDIDATE]
    return utility[candidates, np.arange(bins.shape[1])].sum()


def flags(bitset, n_rows):
    return np.unpackbits(bitset.view(np.uint8), bitorder="little")[:n_rows].astype(bool)


def random_editor(
    seed, n_rows=200, graded=False, falling=False, penalty=0.1, sample=10**6, noise=1, threads=0
):
    """An editor on noisy rows with missing values, their bins, and each candidate's utility.

    With any `threads`, it makes its moves in batches.
    """
    random = np.random.default_rng(seed)
    n_bins, has_order = np.array([9, 200, 3, 8, 4]), np.array([True, True, True, False, False])
    bins = random.integers(0, n_bins[:, None], (5, n_rows)).astype(np.uint8)
    classes = ((bins[0] > 4) + (bins[3] % 3 == 0) * (bins[1] < 150)) % 3
    factors = np.vstack([np.eye(3)[:, classes], noise * random.random((3, n_rows))]).astype(
        np.float32
    )
    loadings, allowed = np.hstack([np.eye(3), np.eye(3)]), np.full((3, 5), 15, np.uint8)
    order = Order(np.arange(3.0 * falling), np.ones(3, np.int64), np.full(5, falling))
    job = Job(max(threads, 1))
    goal = make_goal(loadings, factors, graded, np.ones(n_rows, np.float32), allowed, order, job)
    digit_nats = random.integers(0, 3, n_bins.sum()) * np.repeat(has_order, n_bins)
    digit_nats[np.cumsum(n_bins) - n_bins] = 0
    features = make_features(bins, n_bins, has_order, digit_nats)
    limits = Limits(40, 400, 12, 1.0, sample, True)
    editor = (BatchEditor if threads else ListEditor)(features, goal, limits, job, seed)
    editor.set_penalty(penalty)
    return editor, bins, loadings @ factors


def size(rules):
    conditions = (each for rule in rules for each in rule[FIRST : FIRST + rule[LENGTH]])
    return sum(max(1, len(unpack(int(condition))[2])) for condition in conditions)
