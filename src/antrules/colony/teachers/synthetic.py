"""Synthetic rows, each a real one mixed with a partner."""

import numpy as np

from antrules.binning import sampling
from antrules.binning.coarse import CoarseCases
from antrules.colony import tuning
from antrules.compiled.jit import as_int, kernel
from antrules.compiled.job import Job
from antrules.compiled.streams import below, next_word, start_stream, uniform

_BLOCK = 8192


def room_for_synthetic(rows: CoarseCases) -> int:
    most = sampling.MOST_CELLS // max(len(rows.columns), rows.n_classes)
    return max(most - len(rows.classes), 0)


def n_wanted(rows: CoarseCases, n_classes: int, detail: float) -> int:
    n_rows = len(rows.classes)
    wanted = min(
        tuning.LEAST_SYNTHETIC + n_rows * min(n_classes + 1, tuning.MOST_PER_ROW),
        tuning.ENOUGH_ROWS * n_classes - n_rows,
    )
    return int(np.clip(wanted * np.clip(detail, 1, 8), 0, room_for_synthetic(rows)))


def with_synthetic(rows: CoarseCases, n_synthetic: int, job: Job) -> np.ndarray:
    """The bins of the real rows, which are sorted by class, then those of the synthetic ones."""
    if not n_synthetic:
        return rows.bins
    cells = np.ascontiguousarray(rows.bins.T)
    starts = np.searchsorted(rows.classes, np.arange(rows.n_classes + 1))
    blur = tuning.BLUR * min(1.0, (300 / len(cells)) ** 0.7)

    def block(first: int) -> np.ndarray:
        out = np.empty((min(_BLOCK, n_synthetic - first), len(rows.bins)), np.uint8)
        table = (cells, rows.has_order, rows.n_bins, rows.classes, starts)
        mix_rows(*table, blur, first, np.zeros(1, np.uint64), out)
        return out.T

    blocks = job.map(block, range(0, n_synthetic, _BLOCK))
    return np.ascontiguousarray(np.hstack([rows.bins, *blocks]))


@kernel
def mix_rows(
    cells: np.ndarray,
    has_order: np.ndarray,
    n_bins: np.ndarray,
    classes: np.ndarray,
    starts: np.ndarray,
    blur: float,
    first: int,
    stream: np.ndarray,
    out: np.ndarray,
) -> None:
    """Fill `out` with the synthetic rows from number `first` on. `cells` is sorted by class.

    A cell with an order moves by up to the share `blur` of its bins.
    """
    # Some rows move along the line to their partner, which keeps columns correlated. With few
    # rows, that line says little.
    share_in_line = min(max(len(cells) / 800 - 0.4, 0.0), 0.5)
    for made in range(len(out)):
        start_stream(stream, first + made, first + made, len(cells), len(cells))
        source = (first + made) % len(cells)
        original, partner, nearest = cells[source], source, np.inf
        start, size = starts[classes[source]], starts[classes[source] + 1] - starts[classes[source]]
        n_candidates = 1 + min(int(size / tuning.NEIGHBOURS), 15)
        if uniform(stream) >= tuning.SAME_CLASS:
            start, size = 0, len(cells)
        for _ in range(n_candidates):
            other, distance = start + below(stream, size), 0
            for column in range(len(original) * (n_candidates > 1)):
                gap = abs(as_int(original[column]) - as_int(cells[other, column]))
                distance += gap if has_order[column] else 8 * (gap > 0)
            if distance < nearest and other != source:
                partner, nearest = other, distance
        in_line, way = uniform(stream) < share_in_line, uniform(stream) - 0.25
        for column in range(len(original)):
            draw = as_int(next_word(stream))
            mine, theirs = as_int(original[column]), as_int(cells[partner, column])
            bin = theirs if draw < 0 else mine
            shift = ((draw & 0xFFFF) - (draw >> 16 & 0xFFFF)) * (blur / 2**16) * n_bins[column]
            along = in_line & (mine > 0) & (theirs > 0)
            moved = mine + shift / 2 + way * (theirs - mine) if along else bin + shift
            nearest_bin = min(max(int(moved + 0.5), 1), n_bins[column] - 1)
            out[made, column] = nearest_bin if has_order[column] & (bin > 0) else bin
