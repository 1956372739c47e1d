"""Finding, on each column, the factor that best extends a parent.

Gains are exact for the quadratic loss, with every chosen term's points fitted again. For that, a
row adds a whole vector to its bin: its residual gradient, its curvature and its support, then its
coordinates in an orthonormal basis of the chosen terms. A candidate's vector is a difference of
two running sums, and its gain is gradient² / (curvature - |coordinates|²).
"""

from typing import NamedTuple

import numpy as np

from antrules.compiled.jit import as_bool, as_index, as_int, as_single, inlined, kernel, subkernel
from antrules.compiled.lanes import LANES, aligned, load, spread, store, summed
from antrules.scorecard.factors import EXCEPT, LAST_BIN, RAMP, WITHIN, pack_in_kernel
from antrules.scorecard.facts import (
    ABOVE,
    AT_MOST,
    EQUAL,
    HINGES,
    MISSING,
    OR_MISSING,
    OUTWARD,
    RAMPS,
    UNEQUAL,
    ColumnFacts,
)
from antrules.scorecard.requests import (
    COLUMN,
    HIGH,
    KINDS,
    LOW,
    PARENT,
    REPLACED,
    SIGN,
    SPLIT,
    TREND,
)

GRADIENT, CURVATURE, SUPPORT, BASIS = range(4)  # places in a row's vector
# Columns are summed together, as many as have this many bins: one block of their histograms then
# stays in the fastest cache. One column's tails and hinges follow.
_MOST_BINS = 512
_TAILS, _HINGES = _MOST_BINS, _MOST_BINS + 256
_GRID = 7  # steps across a column's knots, from which the search for a ramp starts
_TIE = 1.0001  # a later candidate must win by more than rounding errors
# The factors of 1, of a parent's value and of its square, in the first block and in later ones.
_POWERS = np.zeros((2, 3, LANES), np.float32)
_POWERS[:, 1] = 1
_POWERS[0, :, SUPPORT], _POWERS[0, :, CURVATURE] = (1, 0, 0), (0, 0, 1)


class Scan(NamedTuple):
    """What all the parents of one round share."""

    vectors: np.ndarray  # float32, rows x a multiple of LANES
    # float32. First a row of ones over the basis. Then for each chosen term the unit vector that
    # only it spans, with the targets' length along that vector in the place of the gradient.
    directions: np.ndarray
    bins: np.ndarray
    columns: ColumnFacts
    odd_digit: float  # the nats that a cut must gain further for each digit of its oddness
    ridge: float
    min_support: float


def best_factors(
    scan: Scan, parents: np.ndarray, requests: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each request, the best condition, and ramp or two hinges; and their gains in nats, or 0.

    `parents` has each parent's value on each row. Requests are sorted by parent and column.
    """
    n_rows, width = scan.vectors.shape
    factors, gains = np.zeros((len(requests), 3), np.int64), np.zeros((len(requests), 3))
    sums = aligned(_HINGES + 256, width | LANES)  # an odd number of lines uses all of the cache
    rows, group = np.empty(n_rows, np.uint32), np.empty((2, _MOST_BINS), np.uint32)
    answer(scan, parents, requests, _POWERS, sums, rows, group, np.empty((256, 3)), factors, gains)
    return factors, gains


@kernel
def answer(
    scan: Scan,
    parents: np.ndarray,
    requests: np.ndarray,
    powers: np.ndarray,
    sums: np.ndarray,
    rows: np.ndarray,
    group: np.ndarray,
    moments: np.ndarray,
    factors: np.ndarray,
    gains: np.ndarray,
) -> None:
    vectors, bins, n_bins, stride = scan.vectors, scan.bins, scan.columns.n_bins, sums.shape[1]
    width, zeros, columns, firsts = vectors.shape[1], spread(as_single(0)), group[0], group[1]
    request, parent, n_rows = as_int(0), as_int(-1), as_int(0)
    while request < len(requests):
        if parent != requests[request, PARENT]:
            parent, n_rows = requests[request, PARENT], as_int(0)
            for row in range(len(rows)):
                rows[as_index(n_rows)] = row
                n_rows += parents[parent, row] > 0
        stop, n_columns, used, column = request, as_int(0), as_int(0), as_int(-1)
        while stop < len(requests) and requests[stop, PARENT] == parent:
            if column != requests[stop, COLUMN]:
                column = requests[stop, COLUMN]
                if used + n_bins[column] > _MOST_BINS:
                    break
                columns[n_columns], firsts[n_columns] = column, used * stride
                n_columns, used = n_columns + 1, used + n_bins[column]
            stop += 1
        for at in range(0, used * stride, LANES):
            store(sums, at, zeros)
        for lane in range(0, width, 2 * LANES):
            at, next_lane = 3 * LANES if lane else 0, lane + LANES
            plain, once = load(powers, at), load(powers, at + LANES)
            twice, has_next = load(powers, at + 2 * LANES), next_lane < width
            for at in range(n_rows):
                row = rows[at]
                value = spread(parents[parent, row])
                added = load(vectors, row * width + lane)
                added = added * (plain + value * (once + value * twice))
                also = load(vectors, row * width + next_lane) * value if has_next else zeros
                for member in range(n_columns):
                    into = firsts[member] + bins[columns[member], row] * stride
                    store(sums, into + lane, load(sums, into + lane) + added)
                    if has_next:
                        store(sums, into + next_lane, load(sums, into + next_lane) + also)
        first = as_int(0)
        for member in range(n_columns):
            column = as_int(columns[member])
            for lane in range(0, width, LANES):
                tail = zeros  # the sum of the bins above
                for bin in range(n_bins[column] - 1, -1, -1):
                    store(sums, (_TAILS + bin) * stride + lane, tail)
                    tail = tail + load(sums, (first + bin) * stride + lane)
            has_hinges = as_bool(False)
            while request < stop and requests[request, COLUMN] == column:
                asked = requests[request]
                found = _best_condition(scan, sums, first, asked)
                factors[request, 0], gains[request, 0] = found
                if asked[KINDS] & RAMPS:
                    if not has_hinges:
                        _sum_hinges(scan, sums, first, column, moments)
                        has_hinges = as_bool(True)
                    for slot in range(1, 3 if asked[KINDS] & HINGES else 2):
                        if asked[KINDS] & HINGES:
                            anchor = asked[LOW if slot == 1 else HIGH]
                            found = _best_hinge(scan, sums, first, asked, moments, anchor)
                        else:
                            found = _best_ramp(scan, sums, first, asked, moments)
                        factors[request, slot], gains[request, slot] = found
                request += 1
            first += n_bins[column]


@inlined
def _gain(
    sums: np.ndarray,
    first: int,
    plus: int,
    minus: int,
    scale: float,
    missing: float,
    curvature: float,
    directions: np.ndarray,
    replaced: int,
    sign: int,
) -> float:
    """The gain of the candidate `scale * (sums[plus] - sums[minus]) + missing * sums[first]`."""
    stride, width = sums.shape[1], directions.shape[1]
    squares = products = spread(as_single(0))
    for lane in range(0, width, LANES):
        value = load(sums, plus * stride + lane) - load(sums, minus * stride + lane)
        value = spread(scale) * value + spread(missing) * load(sums, first * stride + lane)
        value = value * load(directions, lane)
        squares = squares + value * value
        products = products + value * load(directions, (replaced + 1) * width + lane)
    gradient = scale * (sums[as_index(plus), GRADIENT] - sums[as_index(minus), GRADIENT])
    gradient += missing * sums[first, GRADIENT]
    length, lost = summed(squares), as_single(0)
    if replaced >= 0:
        along, lost = summed(products), directions[replaced + 1, GRADIENT]
        gradient += lost * along
        length -= along * along
    if gradient * sign < 0:
        return 0.0
    return (gradient * gradient / (curvature * 1.0001 - length) - lost * lost) / 2


@subkernel
def _best_condition(
    scan: Scan, sums: np.ndarray, first: int, request: np.ndarray
) -> tuple[int, float]:
    """The column's bins start at `first` in `sums`."""
    column, kinds = request[COLUMN], request[KINDS]
    replaced, sign = request[REPLACED], request[SIGN]
    last, trend = scan.columns.n_bins[column] - 1, request[TREND]
    whole = sums[_TAILS, SUPPORT] + sums[first, SUPPORT]
    best, best_gain, directions = 0, 0.0, scan.directions
    for shift in range(6):
        kind = 1 << shift
        if not kinds & kind:
            continue
        needed = trend if kind == ABOVE else -trend if kind == AT_MOST else 0
        if needed * sign < 0:
            continue
        start, stop = (1, last) if kind <= AT_MOST else (2, last + 1) if kind <= UNEQUAL else (0, 1)
        if kinds & OUTWARD and kind <= AT_MOST:
            median = scan.columns.medians[column]
            start, stop = (median, stop) if kind == ABOVE else (start, median)
        if kind <= AT_MOST and request[SPLIT] > 0:
            start = max(start, request[SPLIT])
        elif kind <= AT_MOST and request[SPLIT] < 0:
            stop = min(stop, -request[SPLIT])
        has_choice = kind <= UNEQUAL and kinds & OR_MISSING and sums[first, SUPPORT] > 0
        for or_missing in range(kind == MISSING, 1 + (kind == MISSING or has_choice)):
            for bin in range(start, stop):
                if not sums[first + bin, SUPPORT]:
                    continue
                plus, minus, low, high = as_int(_TAILS), _TAILS + last, as_int(1), as_int(LAST_BIN)
                if kind == ABOVE:
                    plus, low = _TAILS + bin, bin + 1
                elif kind == AT_MOST:
                    minus, high = _TAILS + bin, bin
                elif kind == EQUAL:
                    plus, low, high = first + bin, bin, bin
                elif kind == UNEQUAL:
                    minus, low, high = first + bin, bin, bin
                elif kind == MISSING:
                    plus, high = minus, 0
                missing = as_single(or_missing)
                support = (
                    sums[plus, SUPPORT] - sums[minus, SUPPORT] + missing * sums[first, SUPPORT]
                )
                if support < scan.min_support or whole - support < max(
                    scan.min_support, 1e-6 * whole
                ):
                    continue
                curvature = sums[plus, CURVATURE] - sums[minus, CURVATURE]
                curvature += missing * sums[first, CURVATURE] + scan.ridge
                one, side = as_single(1), needed + sign
                gain = _gain(
                    sums, first, plus, minus, one, missing, curvature, directions, replaced, side
                )
                gain -= scan.odd_digit * scan.columns.oddness[column, bin]
                if gain > best_gain * _TIE:
                    shape = as_int(EXCEPT if kind == UNEQUAL else WITHIN)
                    best, best_gain = pack_in_kernel(column, shape, low, high, or_missing), gain
    return best, best_gain


@subkernel
def _sum_hinges(scan: Scan, sums: np.ndarray, first: int, column: int, moments: np.ndarray) -> None:
    """The vector of the rise beyond each knot. Each number counts as the centre of its bin."""
    last, knots, size = scan.columns.n_bins[column] - 1, scan.columns.knots, sums.shape[1]
    width = scan.directions.shape[1]
    for lane in range(0, width, LANES):
        store(sums, (_HINGES + last) * size + lane, spread(as_single(0)))
    moments[last, 0] = moments[last, 1] = moments[last, 2] = 0
    for bin in range(last - 1, -1, -1):
        centre, knot = scan.columns.centres[column, bin + 1], knots[column, bin]
        near, far = spread(centre - knot), spread(knots[column, bin + 1] - knot)
        for lane in range(0, width, LANES):
            above = (bin + 1) * size + lane
            rise = near * load(sums, first * size + above) + far * load(sums, _TAILS * size + above)
            store(sums, (_HINGES + bin) * size + lane, load(sums, _HINGES * size + above) + rise)
        power = np.float64(sums[first + bin + 1, CURVATURE])
        for degree in range(3):
            moments[bin, degree] = moments[bin + 1, degree] + power
            power *= centre


@inlined
def _ramp_gain(
    scan: Scan,
    sums: np.ndarray,
    first: int,
    request: np.ndarray,
    moments: np.ndarray,
    low: int,
    high: int,
) -> float:
    """A ramp is the rise beyond one knot, less that beyond another."""
    column, sign, trend = request[COLUMN], request[SIGN], request[TREND]
    last, start = scan.columns.n_bins[column] - 1, np.float64(scan.columns.knots[column, low])
    # A steeper ramp would only stand in for a step whose threshold is not yet exact.
    at_an_end = 3 if last > 15 else 1
    fewest = max(at_an_end, last // 16) if low and high < last else at_an_end
    if scan.columns.knots[column, high] <= start or high - low < fewest or trend * sign < 0:
        return 0.0
    if sums[_TAILS + low, SUPPORT] - sums[_TAILS + high, SUPPORT] < scan.min_support:
        return 0.0
    scale = 1 / (scan.columns.knots[column, high] - start)
    missing = -start * scale  # a missing number counts as 0, the median
    missing = 0.0 if missing < 0 else 1.0 if missing > 1 else missing
    squares = moments[low, 2] - moments[high, 2]
    squares -= 2 * start * (moments[low, 1] - moments[high, 1])
    squares += start * start * (moments[low, 0] - moments[high, 0])
    curvature = squares * scale * scale + moments[high, 0] + scan.ridge
    curvature += missing * missing * sums[first, CURVATURE]
    return _gain(
        sums,
        first,
        _HINGES + low,
        _HINGES + high,
        as_single(scale),
        as_single(missing),
        curvature,
        scan.directions,
        request[REPLACED],
        trend + sign,
    )


@subkernel
def _best_hinge(
    scan: Scan, sums: np.ndarray, first: int, request: np.ndarray, moments: np.ndarray, anchor: int
) -> tuple[int, float]:
    """It gives a curve one more knot, where another ramp would give it two."""
    column, best, best_gain = request[COLUMN], 0, 0.0
    start, stop = (
        anchor * (request[SPLIT] > 0),
        anchor if request[SPLIT] < 0 else scan.columns.n_bins[column],
    )
    for knot in range(start, stop):
        low, high = min(anchor, knot), max(anchor, knot)
        gain = _ramp_gain(scan, sums, first, request, moments, low, high)
        if gain > best_gain * _TIE:
            best, best_gain = pack_in_kernel(column, as_int(RAMP), low, high, as_int(0)), gain
    return best, best_gain


@subkernel
def _best_ramp(
    scan: Scan, sums: np.ndarray, first: int, request: np.ndarray, moments: np.ndarray
) -> tuple[int, float]:
    """The first pass covers a grid, or the given ramp's surroundings. Later ones are finer."""
    column, last = request[COLUMN], scan.columns.n_bins[request[COLUMN]] - 1
    best_low, best_high, best_gain = as_int(0), as_int(0), 0.0
    stride, reach = (last + _GRID - 1) // _GRID, as_int(_GRID)
    if request[LOW] < request[HIGH]:
        best_low, best_high, reach = request[LOW], request[HIGH], as_int(1)
    while True:
        around_low, around_high, span = best_low, best_high, reach * stride
        for low in range(around_low - span, around_low + span + 1, stride):
            if low <= -stride or low >= last:
                continue
            low = low if low > 0 else 0
            for high in range(around_high - span, around_high + span + 1, stride):
                if high <= low or high >= last + stride:
                    continue
                high = high if high < last else last
                gain = _ramp_gain(scan, sums, first, request, moments, low, high)
                if gain > best_gain * _TIE:
                    best_low, best_high, best_gain = low, high, gain
        if stride == 1:
            return pack_in_kernel(column, as_int(RAMP), best_low, best_high, as_int(0)), best_gain
        stride, reach = (stride + 1) // 2, as_int(1)
