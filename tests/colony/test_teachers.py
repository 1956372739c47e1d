import numpy as np
import pytest

from antrules.binning.binned import bin_table
from antrules.binning.coarse import FINE_BINS, CoarseCases
from antrules.binning.sampling import MOST_ROWS, draw_rows, sampling_rates
from antrules.colony import tuning
from antrules.colony.teachers import bayes
from antrules.colony.teachers.amounts import AmountTeacher
from antrules.colony.teachers.blend import teach
from antrules.colony.teachers.classes import ClassTeacher, boosted
from antrules.colony.teachers.synthetic import with_synthetic
from antrules.colony.teachers.trees import add_tree, grow_tree, make_tree
from antrules.compiled.jit import kernel
from antrules.compiled.job import Job
from antrules.compiled.packed import packed
from antrules.frames.cases import Cases


def rows_of(X, y):
    rows = CoarseCases.of(bin_table(Cases.of(X, y), FINE_BINS), Job())
    return rows.take(np.argsort(rows.classes, kind="stable"))


def logistic(n_rows, seed=0):
    random = np.random.default_rng(seed)
    X = random.normal(size=(n_rows, 4))
    chance = 1 / (1 + np.exp(-2 * X[:, 0] - X[:, 1]))
    y = random.random(n_rows) < chance
    return rows_of(X, y), chance[np.argsort(y, kind="stable")]


def test_a_sharp_threshold_in_a_tail_becomes_a_cut():
    x = np.random.default_rng(0).lognormal(size=(3000, 1))
    rows = rows_of(x, x[:, 0] > 11)
    (column,) = rows.columns
    assert column.n_bins < 60
    assert not set(rows.bins[0, rows.classes == 0]) & set(rows.bins[0, rows.classes == 1])
    values = np.sort(x[:, 0])
    assert (np.sort(rows.bins[0]) == 1 + column.highs.searchsorted(values)).all()


def test_naive_bayes_leaves_each_row_out():
    random = np.random.default_rng(0)
    bins = random.integers(0, 6, (2, 40)).astype(np.uint8)
    classes, weights = np.repeat(np.int32([0, 1]), 15), np.ones(30, np.float32)
    shares = np.array([np.bincount(each[:30], minlength=256) / 30 for each in bins])
    out, totals = np.zeros(40, np.float32), np.array([15.0, 15.0])
    facts = (np.array([True, False]), np.array([6, 6]), shares, classes, weights, totals)
    bayes.add_evidence(bins, *facts, 1, np.empty((4, 256), np.float32), out)

    place = np.cumsum(shares[0]) - shares[0] / 2
    for row in range(40):
        others = [other for other in range(15, 30) if other != row]
        a, b = bins[0, row], bins[0, others]
        near = np.exp(-abs(place[a] - place[b]) / tuning.BAYES_REACH) * (
            (a > 0) & (b > 0) | (a == b)
        )
        counts = np.array([near.sum(), (bins[1, others] == bins[1, row]).sum()])
        expected = np.log((counts + tuning.BAYES_PRIOR_ROWS / 2) / len(others)).sum()
        assert out[row] == pytest.approx(expected, abs=1e-4)


def test_both_teachers_come_close_to_known_probabilities():
    rows, chance = logistic(800)
    assert (
        abs(
            teach(rows, with_synthetic(rows, 100, Job()), Job()).predictions[1, :800] - chance
        ).mean()
        < 0.08
    )
    rows, chance = logistic(10_000)
    assert abs(boosted(rows, rows.bins, Job()).predictions[1] - chance).mean() < 0.06


@pytest.mark.parametrize(
    "soft_labels_of",
    [
        lambda rows: teach(rows, with_synthetic(rows, 100, Job()), Job()),
        lambda rows: boosted(rows, rows.bins, Job()),
    ],
)
def test_teachers_are_judged_on_rows_that_they_did_not_see(soft_labels_of):
    random = np.random.default_rng(0)
    rows = rows_of(random.random((6000, 20)), random.random(6000) < 0.5)
    teacher = ClassTeacher(rows, soft_labels_of(rows))
    assert teacher.log_loss / 6000 > np.log(2) - 0.01
    assert not teacher.is_informed


@kernel
def one_tree(tree, batch, scores):
    add_tree(tree, grow_tree(tree, batch, 3.0), scores)


def plain_tree(bins, has_order, slopes, curvatures, rows, depth=0):
    """What a tree adds to each row, by trying every split."""

    def fit(part):
        return slopes[part].sum() ** 2 / (curvatures[part].sum() + tuning.RIDGE)

    sides = [
        each <= bin if ordered else each == bin
        for each, ordered in zip(bins, has_order, strict=True)
        for bin in range(each.max() + 1)
    ]
    best = max(sides, key=lambda side: fit(rows & side) + fit(rows & ~side))
    gain = fit(rows & best) + fit(rows & ~best) - fit(rows)
    if depth == tuning.DEPTH or gain <= 3 * depth:
        return rows * tuning.RATE * fit(rows) / slopes[rows].sum()
    children = (rows & best, rows & ~best)
    return sum(
        plain_tree(bins, has_order, slopes, curvatures, each, depth + 1) for each in children
    )


@pytest.mark.parametrize("seed", range(4))
def test_a_boosted_tree_is_the_greedy_one(seed):
    random = np.random.default_rng(seed)
    n_bins, has_order = np.array([9, 30, 3, 8, 4]), np.array([True, True, True, False, False])
    bins = random.integers(0, n_bins[:, None], (5, 600)).astype(np.uint8)
    slopes = (bins[0] > 4) * (bins[3] == 2) - 0.5 * (bins[1] < 9) + random.normal(0, 0.9, 600)
    curvatures, scores = random.uniform(0.5, 1.5, 600), np.zeros(600, np.float32)
    tree = make_tree(bins, np.ascontiguousarray(bins.T), n_bins, has_order, 600)
    tree.slopes[:], tree.curvatures[:] = slopes, curvatures
    one_tree(packed(tree), np.arange(600, dtype=np.uint32), scores)
    expected = plain_tree(bins, has_order, slopes, curvatures, np.ones(600, bool))
    assert len(set(expected)) >= 4
    assert scores == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("signal", [0, 1])
def test_the_teacher_of_amounts_finds_a_mean_and_is_not_fooled_by_noise(signal):
    random = np.random.default_rng(0)
    X, noise = random.normal(size=(3000, 6)), random.normal(size=3000)
    mean = signal * (X[:, 0] + X[:, 1] * (X[:, 2] > 0))
    amounts, unit = mean + noise, np.std(mean + noise)
    rows = CoarseCases.of(bin_table(Cases.of(X, amounts > 0), FINE_BINS), Job())
    order = np.argsort(rows.classes, kind="stable")
    teacher = AmountTeacher(rows.take(order), amounts[order] / unit, 1, Job())
    assert teacher.is_informed == signal
    assert np.std(teacher.soft_labels.predictions[0, :3000] * unit - mean[order]) < 0.4


def test_a_sample_keeps_all_of_a_rare_class():
    classes = np.repeat([0, 1, 2], [2_000_000, 500_000, 300])
    rates = sampling_rates(np.bincount(classes), n_columns=10)
    kept = np.bincount(classes[draw_rows(classes, rates)])
    assert kept[2] == 300
    assert kept.sum() == pytest.approx(MOST_ROWS, rel=0.01)
    assert kept / np.bincount(classes) == pytest.approx(rates, rel=0.02)
