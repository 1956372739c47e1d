"""A black box that labels synthetic rows, so that a list has more than the few real ones.

On a small table many lists fit equally well, and which one a search picks is luck. The teacher's
probabilities on the rows in between settle that choice. It uses fixed random numbers, so it
depends on the data alone.
"""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import numpy as np

from antrules.binning.coarse import CoarseCases
from antrules.colony import tuning
from antrules.colony.teachers.bayes import add_evidence
from antrules.colony.teachers.forest import ForestBuffers, grow_trees, make_buffers
from antrules.colony.teachers.ridge import ridge_scores
from antrules.colony.teachers.soft_labels import SoftLabels, softmax
from antrules.compiled.job import Job

_MOST_VALIDATION_ROWS = 2000  # real rows by which the scores are weighed
_BLOCK = 8192
_ROWS_A_CALL = 60_000  # summed over its trees; between calls, Ctrl-C is noticed


def teach(rows: CoarseCases, bins: np.ndarray, job: Job) -> SoftLabels:
    """`rows` must be sorted by class."""
    n_real, totals = len(rows.classes), rows.class_totals()
    held = np.arange(0, n_real, stride := -(-n_real // _MOST_VALIDATION_ROWS))
    linear, votes, likelihoods = job.gather(
        partial(ridge_scores, rows, bins),
        partial(_votes, rows, bins, stride, job),
        partial(_likelihoods, rows, bins, job),
    )
    prior = np.log(totals / totals.sum() + 1e-30).astype(np.float32)[:, None]

    def scores(part: slice | np.ndarray) -> np.ndarray:
        shares = votes[:, part] / (votes[:, part].sum(axis=0, dtype=np.float32) + 1e-3)
        forest = np.log(shares + 0.03 * np.exp(prior) + 1e-30)
        bayes = likelihoods[:, part] + prior
        bayes = np.maximum(bayes - bayes.max(axis=0), -20)
        return np.stack([forest - prior, bayes - prior, linear[:, part]])

    blend = _blend(scores(held), prior, rows.classes[held], rows.weights[held])
    probabilities = np.empty_like(likelihoods)

    def combine(start: int) -> None:
        part = slice(start, start + _BLOCK)
        probabilities[:, part] = _blended(scores(part), blend, prior)

    job.map(combine, range(0, bins.shape[1], _BLOCK))
    return SoftLabels(bins, probabilities, held, n_real)


def _votes(rows: CoarseCases, bins: np.ndarray, stride: int, job: Job) -> np.ndarray:
    usual = np.clip(tuning.FOREST_ROWS // len(rows.classes), *tuning.TREES)
    n_trees = int(usual * (tuning.MORE_TREES if rows.n_classes > 2 else 1))
    n_tried = int(np.ceil(tuning.COLUMNS_TRIED * np.sqrt(len(bins))))

    by_thread = [
        make_buffers(bins, len(rows.classes), rows.n_classes) for _ in range(job.n_threads)
    ]
    table = (bins, rows.has_order, rows.classes, rows.weights)

    def grow(pool: np.ndarray, batches: Iterator[np.ndarray], buffers: ForestBuffers) -> None:
        for batch in batches:  # which the threads share
            job.check()
            grow_trees(*table, pool, n_tried, stride, batch, buffers)

    pool = columns = np.arange(len(bins))
    size = 1 + _ROWS_A_CALL // bins.shape[1]
    for first, last in pairwise([0, n_trees // 8, n_trees // 4, n_trees]):
        batches = [np.arange(at, min(at + size, last)) for at in range(first, last, size)]
        job.map(partial(grow, pool, iter(batches)), by_thread)
        # Later trees favour the columns that earlier ones found useful, or noise would drown them.
        importances = np.sum([buffers.importances for buffers in by_thread], axis=0) ** 0.7
        extra = len(bins) * importances / (importances.sum() + 5)
        pool = np.concatenate([columns, np.repeat(columns, extra.astype(np.int64))])
    return sum((buffers.votes for buffers in by_thread[1:]), by_thread[0].votes)


def _likelihoods(rows: CoarseCases, bins: np.ndarray, job: Job) -> np.ndarray:
    totals = rows.class_totals()
    shares = np.array([np.bincount(cells, rows.weights, 256) for cells in rows.bins]) / totals.sum()
    out = np.zeros((rows.n_classes, bins.shape[1]), np.float32)
    known = (bins, rows.has_order, rows.n_bins, shares, rows.classes, rows.weights, totals)

    def fill(label: int) -> None:
        add_evidence(*known, label, np.empty((4, 256), np.float32), out[label])

    job.map(fill, np.flatnonzero(totals).tolist())
    return out


def _blended(scores: np.ndarray, blend: np.ndarray, prior: np.ndarray) -> np.ndarray:
    return softmax(prior + np.tensordot(blend.astype(np.float32), scores, 1))


def _blend(
    scores: np.ndarray, prior: np.ndarray, classes: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """The weights of the scores that best predict the real rows, by Newton's method."""
    blend, weights = np.array(tuning.USUAL_BLEND), weights / weights.mean()
    trust = tuning.TRUST_IN_USUAL
    observed = scores[:, classes, np.arange(len(classes))]
    for _ in range(3):
        chances = _blended(scores, blend, prior)
        expected = (scores * chances).sum(axis=1)
        spread = (scores - expected[:, None]).reshape(len(blend), -1)
        slope = (observed - expected) @ weights - trust * (blend - tuning.USUAL_BLEND)
        curvature = spread * (chances * weights).ravel() @ spread.T + trust * np.eye(len(blend))
        blend = np.maximum(blend + np.linalg.solve(curvature, slope).clip(-0.5, 0.5), 0)
    return blend
