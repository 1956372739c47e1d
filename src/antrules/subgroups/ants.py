"""Ants that each build one short rule, and are repelled from the paths of those before them.

A rule has a slot for each condition: a column, and a mask of the bins that pass. A row has a count,
and an excess over the mean of the rows that are searched.
"""

import math
from typing import NamedTuple

import numpy as np

from antrules.binning.bins import FIRST_CATEGORY_BIN, MISSING_BIN
from antrules.binning.coarse import MOST_BINS
from antrules.compiled.jit import as_index, as_int, kernel, subkernel
from antrules.compiled.packed import packed
from antrules.compiled.streams import start_stream, uniform

MOST_CONDITIONS = 3
EMPTY = -1  # the column of a slot without a condition
FEWEST_ROWS = 10  # in a segment, and for each category or missing value that a rule names
_MOST_VALUES = 3  # that one condition names
_SMALL_PRICE = 0.5  # for a negation, or a digit more than the column's round thresholds have
_DIGIT_SHARE = 0.03  # of its merit, that a rule also gives up to lose such a digit
_MISSING_PRICE = 1.0  # for "or missing"
_BLOCK_ROWS = 4096
_POLISHING_STEPS = 3 * MOST_CONDITIONS


class Ground(NamedTuple):
    """The rows that no segment holds yet, and what a rule is worth on them."""

    bins: np.ndarray  # uint8, rows x columns
    parts: np.ndarray  # rows x 2: the count and the excess
    starts: np.ndarray  # each column's first place among all bins, and last their number
    has_order: np.ndarray
    excess_digits: np.ndarray  # by bin, of the cut after it
    prices: np.ndarray  # by column, of a condition
    value_prices: np.ndarray  # by column, of each further category
    variance: float  # of a row's excess
    skew: float  # its third moment over its variance
    ample_rows: float


class Workspace(NamedTuple):
    """For one scan at a time."""

    rows: np.ndarray  # room for a block of them
    sums: np.ndarray  # all bins x 2
    order: np.ndarray
    # For each column's best further condition:
    merits: np.ndarray
    extras: np.ndarray  # the part of its price that is not the column's
    masks: np.ndarray
    stream: np.ndarray

    @classmethod
    def of(cls, n_bins: np.ndarray) -> "Workspace":
        return packed(
            cls(
                rows=np.zeros(_BLOCK_ROWS, np.uint32),
                sums=np.zeros((n_bins.sum(), 2)),
                order=np.zeros(MOST_BINS, np.int64),
                merits=np.zeros(len(n_bins)),
                extras=np.zeros(len(n_bins)),
                masks=np.zeros((len(n_bins), MOST_BINS), np.uint8),
                stream=np.zeros(1, np.uint64),
            )
        )


class Rules(NamedTuple):
    """One for each ant."""

    columns: np.ndarray  # ants x slots
    masks: np.ndarray  # ants x slots x bins
    prices: np.ndarray  # ants x slots
    worths: np.ndarray  # merit less prices

    @classmethod
    def empty(cls, n_ants: int) -> "Rules":
        return packed(
            cls(
                columns=np.full((n_ants, MOST_CONDITIONS), EMPTY),
                masks=np.zeros((n_ants, MOST_CONDITIONS, MOST_BINS), np.uint8),
                prices=np.zeros((n_ants, MOST_CONDITIONS)),
                worths=np.zeros(n_ants),
            )
        )


@subkernel
def merit(ground: Ground, rows: float, excess: float, to_beat: float) -> float:
    """About the log-likelihood ratio, by Bennett's bound, which a few rare events do not fool.

    Beyond `ample_rows`, further rows add little, so a high rate counts for more than size. It is 0
    where it plainly falls short of `to_beat`, which spares most logarithms.
    """
    variance = ground.variance * rows * (1 + rows / ground.ample_rows)
    if excess <= 0 or rows < FEWEST_ROWS or excess * excess <= 2 * variance * to_beat:
        return 0.0
    lead = max(ground.skew * excess / variance, 1e-4)
    return excess * excess / variance * ((1 + lead) * math.log1p(lead) - lead) / (lead * lead)


@subkernel
def _best_range(ground: Ground, space: Workspace, column: int) -> None:
    sums = space.sums[ground.starts[column] : ground.starts[column + 1]]
    all_rows = all_excess = rows = excess = 0.0
    for bin in range(1, len(sums)):
        all_rows, all_excess = all_rows + sums[bin, 0], all_excess + sums[bin, 1]
    best, extra = merit(ground, sums[MISSING_BIN, 0], sums[MISSING_BIN, 1], 0.0), 0.0
    first, last, takes_missing = 1, 0, 1
    for cut in range(1, len(sums)):
        rows, excess = rows + sums[cut, 0], excess + sums[cut, 1]
        digits = ground.excess_digits[ground.starts[column] + cut]
        for missing in range(1 + (sums[MISSING_BIN, 0] >= FEWEST_ROWS)):
            more_rows, more = missing * sums[MISSING_BIN, 0], missing * sums[MISSING_BIN, 1]
            low = merit(ground, rows + more_rows, excess + more, best)
            high = merit(ground, all_rows - rows + more_rows, all_excess - excess + more, best)
            most = max(low, high)
            price = digits * (_SMALL_PRICE + _DIGIT_SHARE * most) + missing * _MISSING_PRICE
            if most - price > best:
                best, extra, takes_missing = most - price, price, missing
                first, last = (1, cut) if low >= high else (cut + 1, len(sums))
    for bin in range(len(sums)):
        space.masks[column, bin] = first <= bin <= last
    space.masks[column, MISSING_BIN] = takes_missing
    space.merits[column], space.extras[column] = best, extra


@subkernel
def _best_set(ground: Ground, space: Workspace, column: int) -> None:
    """A few of the highest categories, or all but a few of the lowest."""
    sums, order = space.sums[ground.starts[column] : ground.starts[column + 1]], space.order
    all_rows, all_excess, n_named = 0.0, 0.0, 0
    for bin in range(1, len(sums)):
        all_rows, all_excess = all_rows + sums[bin, 0], all_excess + sums[bin, 1]
        if bin >= FIRST_CATEGORY_BIN and sums[bin, 0] >= FEWEST_ROWS:
            at, rate = n_named, sums[bin, 1] / sums[bin, 0]
            while at and sums[order[at - 1], 1] < rate * sums[order[at - 1], 0]:
                order[at], at = order[at - 1], at - 1
            order[at], n_named = bin, n_named + 1
    best, extra = merit(ground, sums[MISSING_BIN, 0], sums[MISSING_BIN, 1], 0.0), 0.0
    size, is_negated = 0, 0
    for negated in range(2):
        rows, excess, sign = negated * all_rows, negated * all_excess, 1 - 2 * negated
        for place in range(min(n_named, _MOST_VALUES)):
            bin = order[n_named - 1 - place if negated else place]
            rows, excess = rows + sign * sums[bin, 0], excess + sign * sums[bin, 1]
            price = place * ground.value_prices[column] + negated * _SMALL_PRICE
            worth = merit(ground, rows, excess, best) - price
            if worth > best:
                best, extra, size, is_negated = worth, price, place + 1, negated
    mask = space.masks[column]
    for bin in range(len(sums)):
        mask[bin] = is_negated
    for place in range(size):
        mask[order[n_named - 1 - place if is_negated else place]] = not is_negated
    mask[MISSING_BIN] = size == 0
    space.merits[column], space.extras[column] = best, extra


@subkernel
def _list_rows(ground: Ground, space: Workspace, rules: Rules, ant: int, start: int) -> int:
    """List the rows of a block that an ant's rule holds, and return their number."""
    rows, n_rows = space.rows, min(len(space.rows), len(ground.bins) - start)
    for at in range(n_rows):
        rows[at] = start + at
    for slot in range(MOST_CONDITIONS):
        column, mask, n_kept = rules.columns[ant, slot], rules.masks[ant, slot], 0
        if column != EMPTY:
            for row in rows[:n_rows]:
                rows[as_index(n_kept)] = row
                n_kept += mask[ground.bins[row, as_index(column)]]
            n_rows = n_kept
    return n_rows


@kernel
def scan(ground: Ground, space: Workspace, rules: Rules, ant: int) -> float:
    """Find each column's best further condition for an ant's rule. Returns the rule's own merit."""
    sums, starts, rows, excess = space.sums, ground.starts, 0.0, 0.0
    for bin in range(len(sums)):
        sums[bin, 0] = sums[bin, 1] = 0
    for start in range(0, len(ground.bins), len(space.rows)):
        for row in space.rows[: _list_rows(ground, space, rules, ant, start)]:
            count, part, cells = ground.parts[row, 0], ground.parts[row, 1], ground.bins[row]
            rows, excess = rows + count, excess + part
            for column in range(len(cells)):
                at = as_index(starts[column] + cells[column])
                sums[at, 0], sums[at, 1] = sums[at, 0] + count, sums[at, 1] + part
    for column in range(len(ground.prices)):
        if ground.has_order[column]:
            _best_range(ground, space, column)
        else:
            _best_set(ground, space, column)
    return merit(ground, rows, excess, 0.0)


@subkernel
def _put(ground: Ground, space: Workspace, column: int, rules: Rules, ant: int, slot: int) -> None:
    """Fill an empty slot with a column's best condition."""
    worth = space.merits[column] - ground.prices[column]
    rules.worths[ant] = worth - rules.prices[ant].sum()
    rules.columns[ant, slot] = column
    rules.prices[ant, slot] = ground.prices[column] + space.extras[column]
    for bin in range(ground.starts[column + 1] - ground.starts[column]):
        rules.masks[ant, slot, bin] = space.masks[column, bin]


@kernel
def step(
    ground: Ground,
    space: Workspace,
    reached: float,
    rules: Rules,
    ant: int,
    slot: int,
    trails: np.ndarray,
    repulsion: float,
    seed: int,
) -> bool:
    """Fill an ant's next slot from a scan of its rule, if any condition adds to what it `reached`.

    `trails` has the appeal of each column after each, and last at first. An ant takes the step with
    the most merit times appeal times luck, and leaves it less appealing.
    """
    start_stream(space.stream, seed, len(ground.bins), as_int(0), ant)
    previous = rules.columns[ant, slot - 1] if slot else len(trails) - 1
    chosen, most = EMPTY, 0.0
    for column in range(len(ground.prices)):
        luck = uniform(space.stream) if ant and not slot else 1.0
        pull = (space.merits[column] - reached) * trails[previous, column] * luck
        if pull > most:
            chosen, most = column, pull
    if chosen == EMPTY:
        return False
    _put(ground, space, chosen, rules, ant, slot)
    trails[previous, chosen] *= repulsion
    if slot:
        trails[chosen, previous] *= repulsion
    return True


@kernel
def polish(ground: Ground, space: Workspace, rules: Rules, ant: int) -> None:
    """Put the best condition, or none, in each slot in turn, until a whole round gains nothing."""
    n_idle = 0
    for turn in range(_POLISHING_STEPS):
        slot, before = turn % MOST_CONDITIONS, rules.worths[ant]
        rules.columns[ant, slot], rules.prices[ant, slot] = EMPTY, 0
        most = scan(ground, space, rules, ant)
        rules.worths[ant], chosen = most - rules.prices[ant].sum(), EMPTY
        for column in range(len(ground.prices)):
            if space.merits[column] - ground.prices[column] > most:
                chosen, most = column, space.merits[column] - ground.prices[column]
        if chosen != EMPTY:
            _put(ground, space, chosen, rules, ant, slot)
        n_idle = 0 if rules.worths[ant] > before + 1e-9 else n_idle + 1
        if n_idle == MOST_CONDITIONS - 1 and turn >= MOST_CONDITIONS - 1:
            return
