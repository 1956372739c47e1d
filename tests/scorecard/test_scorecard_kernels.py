"""Each kernel against plain, slow code."""

from itertools import combinations, pairwise, product

import numpy as np
import pandas as pd
import pytest

from antrules import ScorecardClassifier, ScorecardRegressor
from antrules.binning.binned import bin_table
from antrules.compiled.job import Job
from antrules.compiled.packed import packed
from antrules.frames.cases import Cases
from antrules.scorecard import gram as grams
from antrules.scorecard import histograms, teacher
from antrules.scorecard.basis import VectorMemory, vectors_of
from antrules.scorecard.blocks import in_nats
from antrules.scorecard.columns import Columns
from antrules.scorecard.curves import anchored, in_pieces
from antrules.scorecard.factors import (
    EXCEPT,
    LAST_BIN,
    RAMP,
    WITHIN,
    Cells,
    as_array,
    evaluate,
    pack,
    unpack,
)
from antrules.scorecard.facts import ABOVE, AT_MOST, RAMPS
from antrules.scorecard.gram import JITTER, LeastSquares, gram_of
from antrules.scorecard.layout import Profiles, lay_out
from antrules.scorecard.objections import assess_line
from antrules.scorecard.points import Features
from antrules.scorecard.prices import Prices, price_terms
from antrules.scorecard.requests import COLUMN, KINDS, PARENT, REPLACED, SPLIT, TREND, requests_for
from antrules.scorecard.sample import Sample, Sampler
from antrules.scorecard.subsets import Pool, choose, run_ants
from antrules.scorecard.tuning import CANCELLING, REVERSED
from antrules.stats.losses import LogLoss, PinballLoss, PoissonDeviance, SquaredError
from antrules.stats.rounding import rounded_together

N_ROWS = 400


def table(seed):
    """Numbers with a bin for each value, so that histograms lose nothing; and a category."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.integers(0, 7, (N_ROWS, 2)) ** 2, columns=["a", "b"], dtype=float)
    X["c"] = random.choice(list("pqrs"), N_ROWS)
    X = X.mask(random.random(X.shape) < 0.1)
    training = Cases.of_amounts(X, random.normal(size=N_ROWS), None)
    return Columns(bin_table(training), 24, negations=True, linear=True, job=Job()), random


def every_factor(columns, column, ramps):
    last = int(columns.n_bins[column]) - 1
    if ramps:
        knots = columns.cells.knots[column]
        pairs = combinations(range(last + 1), 2)
        return [pack(column, RAMP, a, b, 0) for a, b in pairs if knots[a] < knots[b]]
    if columns.has_order[column]:
        sides = [[(WITHIN, 1, bin), (WITHIN, bin + 1, LAST_BIN)] for bin in range(1, last)]
    else:
        sides = [[(WITHIN, bin, bin), (EXCEPT, bin, bin)] for bin in range(2, last + 1)]
    tests = [(*test, or_missing) for pair in sides for test in pair for or_missing in (0, 1)]
    return [pack(column, *test) for test in (*tests, (WITHIN, 1, 0, 1), (WITHIN, 1, LAST_BIN, 0))]


def naive_value(factor, cells, row):
    column, kind, low, high, or_missing = unpack(factor)
    if kind == RAMP:
        return np.interp(cells.numbers[column, row], cells.knots[column, [low, high]], [0, 1])
    bin = cells.bins[column, row]
    return or_missing if bin == 0 else bin != low if kind == EXCEPT else low <= bin <= high


def test_products_are_evaluated():
    columns, random = table(0)
    factors = [f for at in range(3) for f in every_factor(columns, at, False)]
    factors += every_factor(columns, 0, True)
    products = [tuple(random.choice(factors, n % 5).tolist()) for n in range(40)]
    expected = [
        [np.prod([naive_value(f, columns.cells, row) for f in own]) for row in range(50)]
        for own in products
    ]
    assert evaluate(products, columns.cells)[:, :50] == pytest.approx(np.array(expected), abs=1e-6)


def test_an_opposite_selects_all_other_rows():
    columns, _ = table(0)
    for factor in (f for at in range(3) for f in every_factor(columns, at, False)):
        both = evaluate([(factor,), (columns.opposite(factor),)], columns.cells)
        assert (both.sum(axis=0) == 1).all()


def total_of(products, points, cells):
    start = np.ones((1, cells.bins.shape[1]), np.float32)
    return Features(start, products, cells, Job()).total(np.append(0, points))


def test_a_total_moves_towards_the_sum_of_its_terms():
    columns, random = table(0)
    cells = columns.cells.take(random.integers(0, N_ROWS, 9_000))
    fixed = np.array([np.ones(9_000), random.random(9_000)], np.float32)
    products = [(pack(0, WITHIN, 3, LAST_BIN, 1), pack(1, RAMP, 2, 5, 0))]
    points, features = np.array([2.0, 1.0, -3.0]), Features(fixed, products, cells, Job())
    expected, totals = points @ np.vstack([fixed, evaluate(products, cells)]), np.ones(9_000)
    assert features.total(points) == pytest.approx(expected, abs=1e-6)
    features.move(totals, points, 0.5)
    assert totals == pytest.approx(expected.clip(0.5, 1.5), abs=1e-6)


def dense_rows(features, targets, *more):
    """With the `features` as fixed terms."""
    empty = np.zeros((0, len(targets)), np.float32)
    cells, ones = Cells(empty.astype(np.uint8), empty, empty), np.ones(len(targets), np.float32)
    return LeastSquares(cells, features, ones, targets, *more)


@pytest.mark.parametrize(
    ("n_terms", "n_rows"), [*product((1, 2, 4, 5, 11), (1, 37, 2100)), (11, 100_000)]
)
def test_the_gram_matrix_is_that_of_dense_algebra(n_terms, n_rows):
    values = np.random.default_rng(0).random((n_terms + 3, n_rows), np.float32)
    values[:n_terms] *= values[:n_terms] > 0.3
    features, (targets, support, surprises) = values[:n_terms], values[n_terms:]
    both = values[: n_terms + 1].astype(float)
    expected = both @ both.T
    expected += np.diag((JITTER * expected.diagonal() + 2) * (np.arange(n_terms + 1) > 0))
    expected[-1, -1] = 0
    terms, rows = as_array([], n_terms), dense_rows(features, targets, support, surprises)
    gram, sums = gram_of(terms, rows, 2.0, Job())
    assert gram == pytest.approx(expected, rel=1e-5)
    assert gram_of(terms, rows, 2.0, Job(), only_targets=True)[0][-1] == pytest.approx(gram[-1])
    assert sums[grams.SUPPORT] == pytest.approx((both > 0) @ support, rel=1e-5)
    assert sums[grams.SURPRISED_SQUARE] == pytest.approx(both**2 @ surprises, rel=1e-5)
    assert sums[grams.SURPRISED_SUM] == pytest.approx(both * both[0] @ surprises, rel=1e-5)


def whole_sample(columns, gradient, curvature, surprises=None):
    ones, roots = np.ones(N_ROWS, np.float32), np.sqrt(curvature, dtype=np.float32)
    surprises = ones if surprises is None else surprises.astype(np.float32)
    targets = (gradient / roots).astype(np.float32)
    rows = LeastSquares(columns.cells, ones[None], roots, targets, ones, surprises)
    return Sample(rows, ones, gradient.astype(np.float32), 1.0, curvature.sum(), 1.0, 1.0, 0.0)


def gram_with(sample, products):
    return gram_of(as_array(products, 1), sample.rows, sample.ridge, Job())[0]


def scan_of(columns, sample, chosen):
    vectors = vectors_of(as_array(chosen, 1), sample, VectorMemory(), Job())
    return packed(histograms.Scan(*vectors, columns.cells.bins, columns.facts, 0.0, 1.0, 1.0))


def test_a_sample_stands_for_all_the_rows():
    columns, random = table(0)
    n_rows = 50_000
    cells, support = columns.cells.take(random.integers(0, N_ROWS, n_rows)), np.full(n_rows, 2.0)
    totals, start = random.normal(-2, 1, n_rows), np.ones((1, n_rows), np.float32)
    loss = LogLoss((random.random(n_rows) < 0.2) * 1.0, random.uniform(1, 2, n_rows))
    gradient, curvature, _ = loss.in_nats(totals)
    sample = Sampler(cells, support, 1, True, 0).sample(loss, 0.5, totals, start, 10_000.0, Job())
    roots, targets = sample.rows.roots, sample.rows.targets
    assert len(roots) == pytest.approx(10_000, rel=0.03)
    assert sample.support.sum() == pytest.approx(support.sum(), rel=0.03)
    assert roots @ roots == pytest.approx(curvature.sum(), rel=0.03)
    assert roots @ targets == pytest.approx(curvature @ totals + gradient.sum(), rel=0.05)
    assert (sample.information, sample.spread) == pytest.approx((curvature.sum(), totals.std()))
    assert sample.gradient.sum() == pytest.approx(gradient.sum(), abs=0.01 * abs(gradient).sum())
    assert sample.noise > 0.5**2


@pytest.mark.parametrize("kind", [LogLoss, SquaredError, PoissonDeviance])
def test_derivatives_in_blocks_are_those_of_all_the_rows(kind):
    totals, weights, noise = np.random.default_rng(0).random((3, 110_000))
    loss = kind(np.sort(totals).round(), weights, noise=noise)
    for found, expected in zip(in_nats(loss, totals, Job()), loss.in_nats(totals), strict=True):
        np.testing.assert_allclose(found, expected, rtol=1e-9)


def test_a_term_pays_for_its_conditions_their_luck_and_its_surprising_rows():
    columns, random = table(0)
    columns.oddness[0, 2] = 1.5
    step, value = pack(0, WITHIN, 3, LAST_BIN, 0), pack(2, WITHIN, 2, 2, 0)
    products = [(step,), (pack(1, WITHIN, 1, 0, 1),), (step, value)]
    curvature, surprises = random.uniform(0.5, 2, N_ROWS), 1 + random.exponential(size=N_ROWS)
    terms, sample = as_array(products, 1), whole_sample(columns, curvature, curvature, surprises)
    given = {"base": 1.0, "column_luck": 5.0, "noise": 0.5, "interaction": 2.0, "odd_digit": 0.2}
    asked = prices(3, cut_luck=np.array([2.0, 3.0, 4.0]), surprise=0.1, **given)
    sizes, penalties = np.empty(4, np.int64), np.empty(4)
    sums = gram_of(terms, sample.rows, 1.0, Job())
    price_terms(terms, *sums, columns.facts, asked, sizes, penalties)

    values = evaluate(products, columns.cells)
    parts = curvature * (values - np.average(values, 1, curvature, keepdims=True)) ** 2
    further = 0.1 * (parts @ surprises / parts.sum(axis=1) - 1) * [2 + 5, 5, 2 + 4 + 2 * 5]
    assert sizes.tolist() == [0, 1, 1, 2]
    assert penalties == pytest.approx([0, *(further + np.array([2.3, 1, 20.6]))], rel=1e-4)


def test_requests_extend_each_parent_and_move_what_its_children_add():
    columns, _ = table(0)
    step, value = pack(0, WITHIN, 3, LAST_BIN, 0), pack(2, WITHIN, 2, 2, 0)
    chosen, parents = as_array([(step,), (step, value)], 1), as_array([(), (step,), (step, value)])
    by_column = np.zeros((3, 2), np.int64), columns.facts, np.zeros(3, np.int64), np.zeros(3, bool)
    requests = requests_for(parents, np.ones((3, 3), bool), chosen, np.ones(2), *by_column)
    assert requests[:, [PARENT, COLUMN, REPLACED, TREND, SPLIT]].tolist() == [
        [0, 0, 1, 0, 0],
        *([0, 0, -1, trend, split] for split in (2, -2) for trend in (1, -1)),
        *([0, 1, -1, 0, 0], [0, 2, -1, 0, 0]),
        *([1, 1, -1, 0, 0], [1, 2, 2, 0, 0], [1, 2, -1, 0, 0]),
        *([2, 0, -1, 0, 0], [2, 1, -1, 0, 0]),
    ]
    assert requests[-2, KINDS] == AT_MOST  # the other end of an interval
    assert requests[-1, KINDS] & (ABOVE | RAMPS) == ABOVE | RAMPS


def nats_gained(gram, terms):
    pull = gram[-1, terms]
    return pull @ np.linalg.solve(gram[np.ix_(terms, terms)], pull) / 2


@pytest.mark.parametrize(("seed", "replaced"), list(product(range(3), (-1, 2))))
def test_histograms_find_the_best_factor_and_its_exact_gain(seed, replaced):
    columns, random = table(seed)
    chosen = [(pack(0, WITHIN, 3, LAST_BIN, 0),), (pack(1, RAMP, 2, 5, 0),)]
    gradient, curvature = 3 * random.normal(size=N_ROWS), random.uniform(0.5, 2, N_ROWS)
    sample = whole_sample(columns, gradient, curvature)
    scan = scan_of(columns, sample, chosen)

    def gain(term):
        gram = gram_with(sample, [*chosen, term])
        kept = [at for at in range(4) if at != replaced]
        return nats_gained(gram, kept) - nats_gained(gram, [0, 1, 2])

    for parent, (column, ramps) in product(
        [(pack(2, EXCEPT, 3, 3, 0),), chosen[0], chosen[1]],
        [(0, 0), (1, 0), (2, 0), (0, 1), (1, 1)],
    ):
        if column == unpack(parent[0])[0]:
            continue
        request = np.array([[0, column, columns.kinds[column], replaced, 0, 0, 0, 0, 0]])
        answers = histograms.best_factors(scan, evaluate([parent], columns.cells), request)
        factor, found = (own[0, ramps] for own in answers)
        best = max(0, *(gain((*parent, f)) for f in every_factor(columns, column, ramps)))
        if found:
            assert found == pytest.approx(gain((*parent, int(factor))), rel=0.01, abs=0.01)
        assert found >= 0.99 * best - 0.01


def test_requests_get_the_same_answers_together_as_alone():
    random = np.random.default_rng(0)
    training = Cases.of_amounts(random.random((N_ROWS, 9)), random.normal(size=N_ROWS), None)
    columns = Columns(bin_table(training), 160, negations=True, linear=True, job=Job())
    assert columns.n_bins.sum() > 2 * histograms._MOST_BINS
    sample = whole_sample(columns, random.normal(size=N_ROWS), np.ones(N_ROWS))
    chosen = [(pack(at % 9, WITHIN, 5 + 5 * at, LAST_BIN, 0),) for at in range(20)]
    scan, parents = scan_of(columns, sample, chosen), [(), *chosen[:2]]
    terms = as_array(parents), np.ones((3, 9), bool), as_array(chosen, 1), np.ones(20)
    by_column = np.zeros((9, 2), np.int64), columns.facts, np.zeros(9, np.int64), np.zeros(9, bool)
    requests = requests_for(*terms, *by_column)
    values = evaluate(parents, columns.cells)
    factors, gains = histograms.best_factors(scan, values, requests)
    for at in range(len(requests)):
        alone = histograms.best_factors(scan, values, requests[at : at + 1])
        assert (alone[0] == factors[at]).all() and (alone[1] == gains[at]).all()
    term = (*parents[-1], int(factors[-1, 0]))
    gram = gram_with(sample, [*chosen, term])
    gained = nats_gained(gram, [*range(22)]) - nats_gained(gram, [*range(21)])
    assert gains[-1, 0] == pytest.approx(gained, rel=0.01)


def even_profiles(trends, rates=0.0):
    """Columns of ten bins, each of 20 rows, whose knots are 0 to 10."""
    sums = np.zeros((len(trends), 11, 3))
    sums[:, 1:] = np.stack(np.broadcast_arrays(20, 20 * rates + np.zeros(10), 20), -1).cumsum(0)
    knots = np.tile(np.arange(11, dtype=np.float32), (len(trends), 1))
    n_bins, has_order = np.full(len(trends), 11), np.ones(len(trends), bool)
    return packed(Profiles(sums, knots, n_bins, has_order, trends))


def prices(n_columns, **given):
    free = Prices(np.zeros(n_columns), np.zeros(n_columns), np.zeros(n_columns, bool))
    return packed(free._replace(**{"min_support": 1.0} | given))


def assess(points, layout, prices):
    """The price, faults, open columns and further pieces of all the lines."""
    room = np.empty(2 * len(points), np.uint64)
    lines = [assess_line(points, layout, prices, at, room) for at in range(len(layout.lines))]
    own, cancelling, *counts = np.sum(lines, axis=0)
    return own + cancelling / 2, *counts


@pytest.mark.parametrize("trend", [0, 1, -1, 2, -2, 3])
def test_a_table_of_steps_is_priced_by_its_turns_reversals_and_thin_bins(trend):
    random = np.random.default_rng(0)
    for _ in range(30):
        rates = random.normal(size=10) / 2
        profiles = even_profiles(np.array([trend]), rates)
        points = random.normal(size=9) * (random.random(9) < 0.4)
        factors = as_array(
            [(), *[(pack(0, WITHIN, cut + 1, LAST_BIN, 0),) for cut in range(1, 10)]]
        )
        asked = prices(1, turn=1.0, objection=10.0, reversal=100.0, min_support=30.0)
        found = assess(np.append(0, points), lay_out(factors, np.eye(11), profiles), asked)

        signs, bins = np.sign(points[points != 0]), np.split(rates, np.flatnonzero(points) + 1)
        means, rows = np.array([*map(np.mean, bins)]), 20 * np.array([*map(len, bins)])
        errors, turns = np.sqrt(1 / rows[1:] + 1 / rows[:-1]), np.diff(signs)
        n_reversed, n_turns = (
            (-signs * np.diff(means) > REVERSED * errors).sum(),
            (turns != 0).sum(),
        )
        price = 100 * n_reversed + (10 * n_turns - 9) * (n_turns > 0)
        against = {1: signs < 0, -1: signs > 0, 2: turns > 0, -2: turns < 0}.get(trend, [])
        assert found == (price * (trend == 0), (rows < 30).sum() + sum(against), points.any(), 0)


@pytest.mark.parametrize("seed", range(10))
def test_lines_cancel_if_their_points_go_against_each_other(seed):
    random = np.random.default_rng(seed)
    features = random.normal(size=(8, 300)) * random.uniform(0.2, 0.5) + random.normal(size=300)
    features[0], points = 1, np.append(0, random.normal(size=6))
    terms = [(pack(at // 2, WITHIN, 3 + at, LAST_BIN, 0),) for at in range(6)]
    profiles = even_profiles(np.full(3, 3))
    layout = lay_out(as_array([(), *terms]), features @ features.T, profiles)
    lines = (points[1:, None] * features[1:7]).reshape(3, 2, -1).sum(axis=1)
    expected = (np.corrcoef(lines) < -CANCELLING).sum() / 2
    assert assess(points, layout, prices(3, objection=1.0))[0] == expected


@pytest.mark.parametrize("seed", range(5))
def test_a_curve_is_the_same_in_pieces_and_from_either_anchor(seed):
    columns, random = table(seed)
    ramps = every_factor(columns, 0, True)
    terms = [(int(factor),) for factor in random.choice(ramps, 3, replace=False)]
    points = random.normal(size=3)
    total = total_of(terms, points, columns.cells)
    pieces, rises = in_pieces(terms, points, columns.cells.knots)
    assert total_of(pieces, rises, columns.cells) == pytest.approx(total, abs=1e-5)
    assert all(a[3] <= b[2] for a, b in pairwise(unpack(piece[0]) for piece in pieces))
    for turn in range(2):
        values = evaluate(anchored(terms, columns, turn), columns.cells).T
        assert values @ np.linalg.lstsq(values, total)[0] == pytest.approx(total, abs=1e-4)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("max_conditions", [3, 99])
def test_ants_find_the_best_subset(seed, max_conditions):
    random = np.random.default_rng(seed)
    features = random.normal(size=(11, 60)) + random.normal(size=60)
    features[-1] += random.normal(size=10) @ features[:-1] / 3
    features, sizes = features.astype(np.float32), np.append(0, random.integers(1, 3, 9))
    gram, _ = gram_of(as_array([], 10), dense_rows(features[:-1], features[-1]), 1.0, Job())
    signs = np.append(0, random.integers(-1, 2, 9) * (seed % 2))

    def worth(terms):
        points = np.linalg.solve(gram[np.ix_(terms, terms)], gram[-1, terms])
        fits = sizes[terms].sum() <= max_conditions and (points * signs[terms] >= 0).all()
        return nats_gained(gram, terms) - 2.0 * sizes[terms].sum() if fits else -np.inf

    best = max(([0, *own] for n in range(10) for own in combinations(range(1, 10), n)), key=worth)
    chosen = np.arange(10) == 0
    profiles = even_profiles(np.zeros(9, np.int64))
    factors = as_array([(), *[(pack(at, WITHIN, 5, LAST_BIN, 0),) for at in range(9)]])
    table = lay_out(factors, gram, profiles), prices(9)
    by_term = sizes, 2.0 * sizes, signs, np.zeros(10)
    pool = Pool(gram, 1, *by_term, 99, max_conditions, 99, *table)
    choice = choose(pool, chosen, 200, np.array([seed], np.uint64))
    assert np.flatnonzero(chosen).tolist() == best
    assert choice.gain == pytest.approx(worth(best) - worth([0]))
    expected = np.linalg.solve(gram[np.ix_(best, best)], gram[-1, best])
    assert choice.points[best] == pytest.approx(expected)


@pytest.mark.parametrize("column", [0, 2])
def test_the_teacher_fits_a_column_as_dense_algebra_does(column):
    columns, random = table(1)
    shapes = teacher.Shapes(
        *(part[column : column + 1] for part in teacher.Shapes.of(columns, np.arange(3)))
    )
    size, bins = columns.n_bins[column], columns.cells.bins[column]
    gradient = random.normal(size=N_ROWS) + 0.1 * bins
    gradient -= gradient.mean()
    ties, basis = np.diff(np.eye(size), axis=0), np.eye(size)[bins]
    anchors = np.where(shapes.has_order[0] & (np.arange(size) > 0), teacher._FREE, 1 / 0.2)
    precision = np.diag(anchors) + ties.T * shapes.links[0, : size - 1] / 0.5 @ ties
    line = shapes.ranks[0, bins] - shapes.ranks[0, bins].mean()
    covariance = basis @ np.linalg.inv(precision) @ basis.T + 0.8 * np.outer(line, line)
    expected = np.linalg.solve(covariance + np.eye(N_ROWS), gradient)

    effects, evidence = np.zeros_like(shapes.ranks), np.zeros((1, 1))
    work = np.empty((6, 99)), np.empty((99, teacher._COPIES, 2))
    prior, left = (np.array([[0.8, 0.5, 0.2]]), np.array([50.0])), gradient.copy()
    teacher._sweep(bins[None], shapes, *prior, left, np.ones(N_ROWS), effects, evidence, *work)
    assert left == pytest.approx(expected, abs=1e-6)
    if not shapes.has_order[0]:  # an ordered column's free level is left out of its evidence
        spread = np.linalg.slogdet(covariance + np.eye(N_ROWS))[1]
        assert evidence[0, 0] == pytest.approx((gradient @ (gradient - expected) - spread) / 2)


@pytest.mark.parametrize("kind", [LogLoss, SquaredError, PoissonDeviance, PinballLoss])
def test_residuals_are_minus_the_slope_of_the_loss(kind):
    random = np.random.default_rng(0)
    totals, direction, offset = random.normal(size=(3, 50))
    more = (0.8, 0.1) if kind is PinballLoss else ()
    loss = kind(random.integers(0, 2, 50) * 1.0, random.random(50), offset, *more)
    slope = (loss.value(totals + 1e-6 * direction) - loss.value(totals - 1e-6 * direction)) / 2e-6
    assert slope == pytest.approx(-loss.weights * loss.residuals(totals) @ direction, rel=1e-5)


@pytest.mark.parametrize("seed", range(10))
def test_points_are_rounded_together_to_the_best_whole_numbers(seed):
    random = np.random.default_rng(seed)
    features = random.random((4, 200)) + random.random(200) < 1
    precision, points = features @ (features.T * 1.0), random.normal(size=4) * 3

    def lost(whole):
        return (whole - points) @ precision @ (whole - points)

    best = min(lost(np.round(points) + move) for move in product(range(-2, 3), repeat=4))
    wide = np.full(4, np.inf)
    assert lost(rounded_together(points, precision, -wide, wide)) == pytest.approx(best)


def test_fits_use_just_the_versions_that_were_compiled_ahead():
    X = np.random.default_rng(0).random((300, 3))
    ScorecardRegressor().fit(X, X.sum(axis=1))
    ScorecardClassifier(monotone={"x0": "increasing"}, min_support=20).fit(X, X[:, 0] > X[:, 1])
    kernels = histograms.answer, grams.sum_products, run_ants
    assert [len(kernel.signatures) for kernel in kernels] == [1, 1, 1]
