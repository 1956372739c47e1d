"""Choosing a condition from a histogram, which scores all those on the drawn columns."""

import numpy as np

from antrules.binning.bins import FIRST_CATEGORY_BIN, MISSING_BIN
from antrules.colony import tuning
from antrules.colony.engine.packing import (
    ABOVE,
    AT_MOST,
    BINS,
    COLUMN_SHIFT,
    IN,
    KIND_SHIFT,
    NOT_IN,
    pack,
)
from antrules.colony.engine.problem import HAS_ORDER, N_BINS, START, Features
from antrules.colony.engine.scratch import GAINS, LOSSES
from antrules.compiled.bits import ONE
from antrules.compiled.jit import as_bool, as_double, as_index, as_int, as_single, subkernel

NO_CONDITION = -1
_TINY = 1e-30


@subkernel
def best_condition(
    sums: np.ndarray,
    columns: np.ndarray,
    features: Features,
    allowed: np.ndarray,
    total: float,
    penalty: float,
    room: int,
) -> tuple[float, int]:
    """The condition, of size `room` at most, whose rows gain most beyond its penalty."""
    best, chosen = -np.inf, NO_CONDITION
    for at in range(len(columns)):
        column = as_int(columns[at])
        start, n_bins = features.layout[column, START], features.layout[column, N_BINS]
        bin_gains, kinds = sums[start : start + n_bins], allowed[column]
        cost, known = penalty * features.nats[column], total - bin_gains[MISSING_BIN]
        missing = bin_gains[MISSING_BIN] - tuning.OR_MISSING_PENALTY * cost
        base, or_missing = max(missing, 0.0) - cost, missing > 0
        if missing - cost > best and kinds >> IN & 1:
            best, chosen = missing - cost, pack(column, as_int(IN), as_int(0), as_bool(True))
        if known - cost > best and kinds >> NOT_IN & 1:
            best, chosen = known - cost, column << COLUMN_SHIFT | NOT_IN << KIND_SHIFT
        if features.layout[column, HAS_ORDER]:
            digits, rate = features.digit_nats[start : start + n_bins], as_single(penalty)
            cumulative, highest, lowest = as_single(0), as_single(-np.inf), as_single(np.inf)
            for bin in range(ONE, as_index(n_bins - 1)):
                cumulative += bin_gains[bin]
                highest = max(highest, cumulative - rate * digits[bin])
                lowest = min(lowest, cumulative + rate * digits[bin])
            at_most = base + highest if kinds >> AT_MOST & 1 else -np.inf
            above = base + known - lowest if kinds >> ABOVE & 1 else -np.inf
            if max(at_most, above) > best:
                best, kind = max(at_most, above), as_int(above > at_most)
                rate, reached = (rate, lowest) if kind else (-rate, highest)
                first, cumulative = 1, bin_gains[1]
                while cumulative + rate * digits[first] != reached and first < n_bins - 2:
                    first += 1
                    cumulative += bin_gains[first]
                last = first
                while (
                    last < n_bins - 2
                    and bin_gains[last + 1] == 0
                    and digits[last + 1] == digits[first]
                ):
                    last += 1
                # Where no row tells the thresholds apart, the middle one has the widest margin.
                chosen = pack(column, kind, (first + last + kind) // 2, or_missing)
            continue
        for kind in range(IN, NOT_IN + (n_bins > 4)):  # of two categories, name the one meant
            sign, net = (1.0, base) if kind == IN else (-1.0, base + known - 0.01 * cost)
            bins = as_int(0)
            for taken in range(min(room, n_bins) * (kinds >> kind & 1)):
                top, top_bin = -np.inf, 0
                for bin in range(FIRST_CATEGORY_BIN, n_bins):
                    if sign * bin_gains[bin] > top and not bins >> bin & 1:
                        top, top_bin = sign * bin_gains[bin], bin
                paid = top - cost * (taken > 0)
                if top_bin == 0 or (taken and paid <= 0):
                    break
                net, bins = net + paid, bins | 1 << top_bin
            if bins and net > best:
                best, chosen = net, pack(column, kind, bins, or_missing)
    return best, chosen


@subkernel
def loosened(features: Features, condition: int) -> int:
    """A threshold that lets one more bin pass, if that is not the last."""
    kind, bin = condition >> KIND_SHIFT & 3, condition & BINS
    if condition == NO_CONDITION or kind >= IN:
        return NO_CONDITION
    step = 1 if kind == AT_MOST else -1
    n_bins = features.layout[condition >> COLUMN_SHIFT, N_BINS]
    return condition + step if 0 < bin + step < n_bins - 1 else NO_CONDITION


@subkernel
def _foil_gain(gain: float, loss: float, purity: float, damping: float) -> float:
    """Close to FOIL's gain, `gain` x log(new purity / old purity), without the logarithm."""
    expected = purity * (gain + loss + damping)
    return gain * (gain - expected) / (gain + expected + _TINY)


@subkernel
def best_by_foil_gain(
    sums: np.ndarray,
    columns: np.ndarray,
    features: Features,
    allowed: np.ndarray,
    gain: float,
    loss: float,
    penalty: float,
    seed_row: int,
) -> int:
    """The condition that best separates gains from losses. The seed row, if any, must pass."""
    best, chosen, purity = 0.0, NO_CONDITION, gain / (gain + loss)
    for at in range(len(columns)):
        column = as_int(columns[at])
        start, n_bins = features.layout[column, START], features.layout[column, N_BINS]
        gains, losses, kinds = sums[GAINS, start:], sums[LOSSES, start:], allowed[column]
        damping, has_order = penalty * features.nats[column], features.layout[column, HAS_ORDER]
        seed_bin = as_int(features.cells[seed_row, column]) if seed_row >= 0 else -1
        extra_gain, extra_loss = as_double(gains[MISSING_BIN]), -as_double(losses[MISSING_BIN])
        known_gain, known_loss = gain - extra_gain, loss - extra_loss
        or_missing = extra_gain * (1 - purity) > extra_loss * purity or seed_bin == MISSING_BIN
        if extra_gain + extra_loss > 0:
            kind = as_int(IN if or_missing else NOT_IN)
            kept = (extra_gain, extra_loss) if or_missing else (known_gain, known_loss)
            score = _foil_gain(kept[0], kept[1], purity, damping)
            if score > best and kinds >> kind & 1 and not (or_missing and seed_bin > 0):
                best, chosen = score, pack(column, kind, as_int(0), or_missing)
        if not or_missing:
            extra_gain = extra_loss = 0.0
        inner = as_int(AT_MOST if has_order else IN)
        try_inner = kinds >> inner & 1
        try_outer = kinds >> inner + 1 & 1 and (has_order or n_bins > 4)
        in_gain = in_loss = 0.0
        for bin in range(FIRST_CATEGORY_BIN - has_order, n_bins - has_order):
            in_gain = in_gain * has_order + gains[as_index(bin)]
            in_loss = in_loss * has_order - losses[as_index(bin)]
            bins = bin if has_order else 1 << bin
            inside = seed_bin <= bin if has_order else seed_bin == bin
            if try_inner and (inside or seed_bin <= 0):
                score = _foil_gain(in_gain + extra_gain, in_loss + extra_loss, purity, damping)
                if score > best:
                    best, chosen = score, pack(column, inner, bins, or_missing)
            if try_outer and (not inside or seed_bin <= 0):
                out_gain, out_loss = known_gain - in_gain, known_loss - in_loss
                score = _foil_gain(out_gain + extra_gain, out_loss + extra_loss, purity, damping)
                if score > best:
                    best, chosen = score, pack(column, inner + 1, bins, or_missing)
    return chosen
