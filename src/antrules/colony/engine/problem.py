"""What a search maximises: the utility of the rows' predictions, less the penalty of the rules."""

from typing import NamedTuple

import numpy as np

from antrules.colony import tuning
from antrules.colony.engine.packing import (
    AT_MOST,
    BINS,
    COLUMN_SHIFT,
    FIRST,
    IN,
    KIND_SHIFT,
    LENGTH,
    NOT_IN,
    OR_MISSING,
    size_of,
)
from antrules.compiled.bits import ALL_BITS, NO_BITS, WORD, lowest_bit
from antrules.compiled.jit import as_index, subkernel
from antrules.compiled.job import Job
from antrules.compiled.lanes import LANES, aligned, padded

KNOWN_PLANE = 8
_BLOCK = 32 * 8 * WORD  # rows; a whole number of the cache lines of a bitset
# What `Features.layout` holds for each column.
START, N_BINS, DEPTH, HAS_ORDER = range(4)


class Features(NamedTuple):
    """Rows in random order, so that any stretch of them is a fair sample."""

    cells: np.ndarray  # uint8 bins, rows x columns
    planes: np.ndarray  # bitsets: for each column one for each bit of its bins, then "is known"
    layout: np.ndarray  # of each column; START is its place in a histogram of all columns
    nats: np.ndarray  # nats to name a condition on each column
    digit_nats: np.ndarray  # float32, by column and bin: the cost of a threshold's digits


class Order(NamedTuple):
    """A rule on a marked column must predict no less than every rule below it, or no more."""

    levels: np.ndarray  # of each candidate
    directions: np.ndarray  # of each candidate: 1 for no less, -1 for no more
    marked: np.ndarray  # of each column


class Goal(NamedTuple):
    utility: np.ndarray  # float32, candidates x rows: what each prediction is worth
    best: np.ndarray  # its greatest on each row
    # For graded candidates, utility = loadings @ factors, so a rule's best candidate follows from
    # the sums of its rows' factors. Both are empty for other candidates.
    loadings: np.ndarray  # candidates x factors
    factors: np.ndarray  # flat, by row and factor
    members: np.ndarray  # bitsets of the rows that each candidate suits, then of all rows
    ranked: np.ndarray  # the candidates, by their utility for all rows together
    support: np.ndarray  # float32: how many training rows each row is; 0 for a synthetic one
    allowed: np.ndarray  # uint8, candidates x columns: a bit for each kind of condition
    order: Order


class Limits(NamedTuple):
    max_rules: int
    max_conditions: int
    max_rule_length: int
    min_support: float
    sample: int  # how many rows are sampled to propose a change to a rule
    local_search: bool


class MoveSettings(NamedTuple):
    penalty: float  # utility per nat
    random_starts: float = tuning.RANDOM_STARTS  # the share of rules that start at random
    loss_weight: float = 1.0  # of lost utility against gained, while a rule grows


def make_features(
    bins: np.ndarray, n_bins: np.ndarray, has_order: np.ndarray, digit_nats: np.ndarray
) -> Features:
    """`bins` is uint8, columns x rows."""
    depths = np.ceil(np.log2(n_bins)).astype(np.int64)
    planes = np.zeros((len(bins), KNOWN_PLANE + 1, _n_words(bins.shape[1])), np.uint64)
    for bit in range(depths.max()):
        planes[:, bit] = bitsets(bins & np.uint8(1 << bit))
    planes[:, KNOWN_PLANE] = bitsets(bins)
    layout = np.column_stack([np.cumsum(n_bins) - n_bins, n_bins, depths, has_order])
    choices = np.where(has_order, np.minimum(n_bins - 2, 16), np.where(n_bins > 4, n_bins - 2, 1))
    nats = np.log(len(bins) * 2.0 * np.maximum(choices, 1))
    return Features(
        np.ascontiguousarray(bins.T),
        planes,
        layout.astype(np.int64),
        nats,
        digit_nats.astype(np.float32),
    )


def make_goal(
    loadings: np.ndarray,
    factors: np.ndarray,
    is_graded: bool,
    support: np.ndarray,
    allowed: np.ndarray,
    order: Order,
    job: Job,
) -> Goal:
    """`factors` is float32, factors x rows."""
    loadings, n_rows = np.ascontiguousarray(loadings, np.float32), len(support)
    room = aligned(len(loadings) + 1, WORD * _n_words(n_rows))
    utility, best, room[:, n_rows:] = room[:-1], room[-1], 0
    ranked = np.argsort(-loadings @ factors.sum(axis=1, dtype=np.float64), kind="stable")
    by_row = np.zeros(factors.size * is_graded + LANES, np.float32)  # a load may overrun the end

    def fill(start: int) -> np.ndarray:
        rows = slice(start, min(start + _BLOCK, n_rows))
        worth = np.matmul(loadings, factors[:, rows], out=utility[:, rows])
        worth.max(axis=0, out=best[rows])
        if is_graded:
            by_row[:-LANES].reshape(n_rows, -1)[rows] = factors[:, rows].T
        benefits = worth > worth[ranked[0]] if is_graded else worth == best[rows]
        return bitsets(np.vstack([benefits, np.ones(worth.shape[1], bool)]))

    members = np.hstack(job.map(fill, range(0, n_rows, _BLOCK)))
    loadings = loadings if is_graded else loadings[:0, :0].copy()
    return Goal(utility, best, loadings, by_row, members, ranked, support, allowed, order)


def _n_words(n_rows: int) -> int:
    return padded(n_rows, 8 * WORD) // WORD


def bitsets(flags: np.ndarray) -> np.ndarray:
    packed = np.zeros((len(flags), 8 * _n_words(flags.shape[1])), np.uint8)
    packed[:, : -(-flags.shape[1] // 8)] = np.packbits(flags, axis=1, bitorder="little")
    return packed.view("<u8")


@subkernel
def select(features: Features, condition: int, out: np.ndarray) -> None:
    """The rows that pass a condition, by comparing all of their bins one bit at a time."""
    column, kind = condition >> COLUMN_SHIFT, condition >> KIND_SHIFT & 3
    bits, bins, depth = features.planes[column], condition & BINS, features.layout[column, DEPTH]
    for word in range(len(out)):
        out[word] = NO_BITS
    if kind < IN:
        for bit in range(depth):
            plane, clear = bits[bit], NO_BITS if bins >> bit & 1 else ALL_BITS
            for word in range(len(out)):
                out[word] = out[word] & plane[word] | clear & (out[word] | plane[word])
        bins = 0
    while bins:
        bin = lowest_bit(as_index(bins))
        for word in range(len(out)):
            equal = ALL_BITS
            for bit in range(8):
                equal &= bits[bit, word] ^ (NO_BITS if bin >> bit & 1 else ALL_BITS)
            out[word] |= equal
        bins &= bins - 1
    flip = ALL_BITS if kind == AT_MOST or kind == NOT_IN else NO_BITS  # noqa: SIM109
    missing, known = ALL_BITS if condition & OR_MISSING else NO_BITS, bits[KNOWN_PLANE]
    for word in range(len(out)):
        out[word] = (out[word] ^ flip) & known[word] | missing & ~known[word]


@subkernel
def condition_nats(features: Features, condition: int) -> float:
    column = condition >> COLUMN_SHIFT
    shares = size_of(condition) + tuning.OR_MISSING_PENALTY * (condition & OR_MISSING > 0)
    bin = 0 if condition >> KIND_SHIFT & IN else condition & BINS
    return (
        features.nats[column] * shares + features.digit_nats[features.layout[column, START] + bin]
    )


@subkernel
def rule_nats(features: Features, rule: np.ndarray) -> float:
    total = tuning.RULE_NATS * (rule[LENGTH] > 0)
    for at in range(FIRST, FIRST + rule[LENGTH]):
        total += condition_nats(features, rule[at])
    return total
