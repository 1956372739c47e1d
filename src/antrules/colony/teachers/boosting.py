"""Boosted trees, which take the noise out of amounts and of the labels of a longer table."""

from typing import NamedTuple

import numpy as np

from antrules.binning.coarse import CoarseCases, scattered
from antrules.binning.reordering import reordered
from antrules.colony import tuning
from antrules.colony.teachers.trees import Tree, add_tree, grow_tree, make_tree
from antrules.compiled.jit import as_single, kernel, subkernel
from antrules.compiled.job import Job
from antrules.compiled.packed import packed
from antrules.compiled.streams import below
from antrules.stats.losses import LogLoss, Loss

_ONE_HELD_IN = 8  # rows that a booster never learns from, so that it can be judged
_ROUNDS_A_CALL = 10  # between looks for Ctrl-C
_SQUARINGS = 6


class Booster(NamedTuple):
    """Its rows are the real ones, shuffled, then any synthetic ones."""

    learning: np.ndarray  # uint32: the rows to learn from, and again those of the first batch
    weights: np.ndarray  # of those
    targets: np.ndarray  # float32, outputs x those: amounts, or 1 for a row's class
    scores: np.ndarray  # float32, outputs x rows: amounts, or log odds against one more class
    has_odds: bool  # the kernel works out the log loss's derivatives, or else the squared error's
    odds: np.ndarray  # float32, for a batch: of each output, and last their total
    tree: Tree
    stream: np.ndarray


def boost(
    rows: CoarseCases,
    bins: np.ndarray,
    targets: np.ndarray,
    start: np.ndarray,
    loss: Loss,
    job: Job,
) -> tuple[np.ndarray, np.ndarray]:
    """Scores for the rows of `bins`, and the real rows whose scores were made without them."""
    n_real = len(rows.classes)
    order = scattered(n_real)
    shuffled = reordered(bins, np.append(order, np.arange(n_real, bins.shape[1])), job)
    cells = np.ascontiguousarray(shuffled[:, :n_real].T)
    n_rounds = min(tuning.ROUNDS + n_real // tuning.ROWS_A_ROUND, tuning.MOST_ROUNDS)
    n_rounds = n_rounds * 3 // max(len(targets), 3)
    n_held = -(-n_real // _ONE_HELD_IN)
    batch = int(min(tuning.BATCH_SHARE * (n_real - n_held), tuning.BATCH * n_real**0.5))

    def run(number: int) -> np.ndarray:
        learning = np.roll(np.arange(n_real, dtype=np.uint32), -number * n_held)[n_held:]
        learning = np.append(learning, learning[:batch])
        sources = order.take(learning)
        booster = packed(
            Booster(
                learning,
                rows.weights.take(sources) / rows.weights.mean(),
                targets.take(sources, axis=1),
                np.repeat(start.astype(np.float32)[:, None], bins.shape[1], axis=1),
                isinstance(loss, LogLoss),
                np.empty((len(targets) + 1, batch), np.float32),
                make_tree(shuffled, cells, rows.n_bins, rows.has_order, batch),
                np.array([number], np.uint64),
            )
        )
        for done in range(0, n_rounds, _ROUNDS_A_CALL):
            job.check()
            _add_rounds(booster, min(_ROUNDS_A_CALL, n_rounds - done))
        return booster.scores

    each = job.map(run, range(tuning.BOOSTERS))
    scores = sum(each[1:], each[0]) / np.float32(len(each))
    for number, single in enumerate(each):
        held = slice(number * n_held, min((number + 1) * n_held, n_real))
        scores[:, held] = single[:, held]
    for output in scores:
        output[order] = output[:n_real].copy()
    return scores, order[: len(each) * n_held]


@subkernel
def _exp(power: float) -> float:
    """Close enough for a gradient, and unlike the exact one it is vectorised."""
    part = min(max(power, as_single(-20)), as_single(20)) * as_single(0.5**_SQUARINGS)
    result = as_single(1) + part + as_single(0.5) * part * part
    for _ in range(_SQUARINGS):
        result *= result
    return result


@kernel
def _add_rounds(booster: Booster, n_rounds: int) -> None:
    """In a round, each output takes one Newton step, with a tree grown on a batch of the rows."""
    tree, odds, size = booster.tree, booster.odds, booster.odds.shape[1]
    slopes, curvatures, totals = tree.slopes, tree.curvatures, odds[-1]
    level_gain = tuning.GAIN_PER_LEVEL * np.log(len(tree.bins) + 4)
    for _ in range(n_rounds):
        first = below(booster.stream, len(booster.learning) - size)
        batch, weights = booster.learning[first:], booster.weights[first:]
        for at in range(size):
            totals[at] = 1
        for output in range(len(booster.scores)):
            means, scores = odds[output], booster.scores[output]
            for at in range(size):
                means[at] = scores[batch[at]]
            for at in range(size if booster.has_odds else 0):
                means[at] = _exp(means[at])
                totals[at] += means[at]
        for output in range(len(booster.scores)):
            means, targets, squares = odds[output], booster.targets[output, first:], 1e-30
            for at in range(size):
                expected = means[at] / totals[at]
                spread = expected - expected * expected if booster.has_odds else as_single(1)
                slopes[at], curvatures[at] = targets[at] - expected, spread * weights[at]
            for at in range(0 if booster.has_odds else size):
                squares += slopes[at] * slopes[at] * weights[at]
            variance = 1.0 if booster.has_odds else squares / size
            limit = as_single(tuning.OUTLYING * np.sqrt(variance))
            for at in range(size):
                slopes[at] = min(max(slopes[at], -limit), limit) * weights[at]
            n_leaves = grow_tree(tree, batch, level_gain * variance)
            add_tree(tree, n_leaves, booster.scores[output])
