from itertools import combinations
from random import Random
from threading import Event

import numpy as np
import pytest

from antrules.colony import tuning
from antrules.colony.engine.conditions import best_condition
from antrules.colony.engine.criteria import FixedPenalty
from antrules.colony.engine.deciding import deciding
from antrules.colony.engine.histograms import fill_histogram, list_changes
from antrules.colony.engine.packing import (
    ABOVE,
    AT_MOST,
    CANDIDATE,
    FIRST,
    IN,
    LENGTH,
    NOT_IN,
    default_only,
    pack,
)
from antrules.colony.engine.pheromone import lay_pheromone
from antrules.colony.engine.problem import HAS_ORDER, N_BINS, bitsets, condition_nats, select
from antrules.colony.engine.rowsets import sample_rows
from antrules.colony.engine.scratch import ALL, GAINS, LOSSES, NET
from antrules.colony.engine.search import Search, Solution
from antrules.colony.engine.state import RANK
from antrules.compiled.jit import kernel
from tests.colony import naive


@kernel
def selected(features, condition, out):
    select(features, condition, out)
    return condition_nats(features, condition)


@kernel
def priced(scratch, total, penalty):
    sums, columns, allowed = scratch.histogram[NET], scratch.columns[:5], scratch.goal.allowed[1]
    return best_condition(sums, columns, scratch.features, allowed, total, penalty, np.int64(6))[1]


@kernel
def sampled(rowset, start, rows, until):
    return sample_rows(rowset, start, len(rowset), rows, np.int64(0), until)


def rows_and_nats(features, condition):
    out = np.empty(features.planes.shape[2], np.uint64)
    nats = selected(features, condition, out)
    return naive.flags(out, len(features.cells)), nats


def histogram_of(editor, rows, sample=10**6, widened=0, penalty=0.1):
    """The sums for candidate 1 on some rows, and the condition that they favour."""
    scratch = editor._scratch
    scratch.columns[:5], scratch.tests[ALL] = np.arange(5), bitsets(rows[None])[0]
    fill_histogram(scratch, list_changes(scratch, 1, sample), 5, widened)
    chosen = priced(scratch, scratch.totals[GAINS] - scratch.totals[LOSSES], penalty)
    return scratch.histogram.copy(), chosen


def by_bin(editor, bins, values):
    sizes = editor.features.layout[:, N_BINS]
    return np.concatenate(
        [np.bincount(each, values, n) for each, n in zip(bins, sizes, strict=True)]
    )


def every_condition(features):
    for column, layout in enumerate(features.layout.tolist()):
        yield pack.py_func(column, IN, 0, True)
        yield pack.py_func(column, NOT_IN, 0, False)
        if layout[HAS_ORDER]:
            tests = [
                (kind, bin) for kind in (AT_MOST, ABOVE) for bin in range(1, layout[N_BINS] - 1)
            ]
        else:
            sets = [s for size in range(1, 7) for s in combinations(range(2, layout[N_BINS]), size)]
            kinds = (IN, NOT_IN) if layout[N_BINS] > 4 else (IN,)
            tests = [(kind, sum(1 << bin for bin in bins)) for kind in kinds for bins in sets]
        for kind, bins in tests:
            yield from (pack.py_func(column, kind, bins, flag) for flag in (False, True))


def test_bit_planes_select_the_rows_that_pass():
    editor, bins, _ = naive.random_editor(0, n_rows=130)
    for condition in every_condition(editor.features):
        assert (rows_and_nats(editor.features, condition)[0] == naive.passes(condition, bins)).all()


@pytest.mark.parametrize("seed", range(6))
def test_one_histogram_finds_the_best_of_all_conditions(seed):
    editor, bins, utility = naive.random_editor(seed, n_rows=90)
    editor.load(default_only(seed % 2 * 2))
    features, penalty = editor.features, 0.02 + 0.1 * seed
    change = utility[1] - utility[seed % 2 * 2]
    sums, chosen = histogram_of(editor, np.ones(90, bool), penalty=penalty)
    assert sums[GAINS] == pytest.approx(by_bin(editor, bins, change.clip(0)), abs=1e-3)
    assert sums[LOSSES] == pytest.approx(by_bin(editor, bins, change.clip(None, 0)), abs=1e-3)
    paid = {}
    for condition in every_condition(features):
        rows, nats = rows_and_nats(features, condition)
        paid[condition] = change[rows].sum() - penalty * nats
    # A negation pays 1% more, so that the plain form wins a tie.
    assert paid[chosen] == pytest.approx(
        max(paid.values()), abs=0.011 * penalty * features.nats.max()
    )


def test_a_widened_histogram_adds_rows_and_a_sampled_one_is_unbiased():
    editor, bins, utility = naive.random_editor(0, n_rows=4096)
    editor.load(default_only(0))
    whole, some = by_bin(editor, bins, utility[1] - utility[0]), bins[2] == 1
    histogram_of(editor, some)
    assert histogram_of(editor, ~some, widened=1)[0][NET + 1] == pytest.approx(whole, abs=1e-2)
    samples = [histogram_of(editor, some | ~some, sample=200)[0][NET, :9] for _ in range(300)]
    assert np.std(samples, axis=0).min() > 5
    assert np.mean(samples, axis=0) == pytest.approx(whole[:9], abs=20)


@pytest.mark.parametrize("threads", [0, 1])
@pytest.mark.parametrize("graded", [False, True])
@pytest.mark.parametrize(("sample", "n_rows"), [(10**6, 200), (20, 700)])
@pytest.mark.parametrize("seed", range(5))
def test_every_move_keeps_the_books_right_and_never_loses(seed, sample, n_rows, graded, threads):
    editor, bins, utility = naive.random_editor(
        seed, n_rows, graded, penalty=0.04, sample=sample, threads=threads
    )
    editor.load(default_only(0))

    def loss():
        rules, state = editor.rules(), editor._state
        first = naive.matches(rules, bins).argmax(axis=0)
        assert (state.slots[RANK][state.owners[:n_rows]] == first).all()
        assert (deciding(editor.features, rules) == first).all()
        true = utility.max(axis=0).sum() - naive.utility_of(rules, bins, utility)
        assert editor.regret == pytest.approx(true, abs=1e-3)
        assert editor.size == naive.size(rules)
        return editor.regret + editor.settings.penalty * editor.nats

    first = loss()
    for _ in range(4):
        editor.remove(2)
        before = loss()
        editor.grow(25)
        grown = loss()
        editor.revise(everything=True)
        assert loss() <= grown + 1e-4 <= before + 2e-4
    assert loss() < 0.6 * first


@pytest.mark.parametrize("threads", [0, 2])
def test_the_books_stay_right_on_a_list_longer_than_its_checkpoints_are_apart(threads):
    editor, bins, utility = naive.random_editor(0, 900, penalty=0.01, noise=5, threads=threads)
    editor.load(default_only(0))
    for _ in range(3):
        editor.remove(5)
        editor.grow(150)
        editor.revise(everything=True)
    assert editor.n_rules > 33
    true = utility.max(axis=0).sum() - naive.utility_of(editor.rules(), bins, utility)
    assert editor.regret == pytest.approx(true, abs=1e-2)


@pytest.mark.parametrize("graded", [False, True])
def test_threads_share_a_batch_without_changing_its_moves(graded):
    outcomes = set()
    for threads in (1, 2, 5):
        editor, *_ = naive.random_editor(0, 20_000, graded, sample=500, noise=3, threads=threads)
        editor.load(default_only(0))
        for _ in range(4):
            editor.grow(30)
            editor.revise()
            editor.remove(2)
        assert editor.n_rules > 5
        outcomes.add((editor.rules().tobytes(), editor.regret, editor.work))
    assert len(outcomes) == 1


@pytest.mark.parametrize("start", [0, 63, 64, 149])
@pytest.mark.parametrize("until", [1, 40, 10**6])
def test_rows_are_sampled_by_whole_words_round_the_end(start, until):
    flags = np.random.default_rng(start).random(152 * 64) < 0.01
    rows = np.zeros(len(flags), np.uint32)
    n_rows, n_words = sampled(bitsets(flags[None])[0], start, rows, until)
    by_word = np.roll(flags, -64 * start).reshape(-1, 64)
    assert n_words == min(by_word.sum(axis=1).cumsum().searchsorted(until) + 1, len(by_word))
    assert rows[:n_rows].tolist() == [
        *(np.flatnonzero(by_word[:n_words]) + 64 * start) % len(flags)
    ]


@pytest.mark.parametrize("threads", [0, 1])
@pytest.mark.parametrize("seed", range(5))
def test_graded_rules_get_their_best_candidates_or_keep_a_falling_order(seed, threads):
    for falling in (False, True):
        editor, bins, utility = naive.random_editor(
            seed, graded=True, falling=falling, penalty=0.04, threads=threads
        )
        editor.load(default_only(0))
        editor.grow(40)
        editor.revise(everything=True)
        rules = editor.rules()
        first = naive.matches(rules, bins).argmax(axis=0)
        worth = [utility[:, first == at].sum(axis=1) for at in range(len(rules))]
        assert len(set(rules[:, CANDIDATE])) >= 2
        if falling:
            assert (np.diff(rules[:, CANDIDATE]) <= 0).all()
        else:
            assert all(
                each[at] == each.max() for each, at in zip(worth, rules[:, CANDIDATE], strict=True)
            )


def test_loading_restores_a_list():
    editor, *_ = naive.random_editor(1, noise=3)
    editor.load(default_only(0))
    editor.grow(20)
    rules, appraisal = editor.rules(), (editor.regret, editor.nats)
    editor.remove(3)
    editor.grow(3)
    assert (editor.regret, editor.nats) != pytest.approx(appraisal)
    editor.load(rules)
    assert (editor.rules() == rules).all()
    assert (editor.regret, editor.nats) == pytest.approx(appraisal)


def test_a_list_that_was_remembered_comes_back_whole():
    editor, bins, _ = naive.random_editor(1, noise=3)
    editor.load(default_only(0))
    editor.grow(20)
    rules, regret, restore = editor.rules(), editor.regret, editor.remember()
    editor.remove(3)
    editor.grow(9)
    restore()
    assert (editor.rules() == rules).all()
    assert (editor.grow(0), editor.regret, editor.size) == (0, regret, naive.size(rules))
    editor.remove(2)
    first, state = naive.matches(editor.rules(), bins).argmax(axis=0), editor._state
    assert (state.slots[RANK][state.owners[:200]] == first).all()


def test_a_rule_that_others_have_left_too_thin_is_mended():
    editor, bins, _ = naive.random_editor(0)
    rules = np.vstack([default_only(1), default_only(2), default_only(0)])
    rules[:2, LENGTH], rules[:2, FIRST] = 1, [pack.py_func(0, ABOVE, bin, False) for bin in (4, 6)]
    editor.load(rules)
    assert editor.are_thin().tolist() == [False, True, False]
    search = Search(editor, FixedPenalty(0.1), Random(0), 2, True, Event())
    mended = search.with_support(Solution(rules, editor.regret, editor.nats, 0)).rules
    assert len(set(naive.matches(mended, bins).argmax(axis=0))) == len(mended) > 1


def test_pheromone_moves_towards_the_columns_that_a_list_uses():
    rules = np.vstack([default_only(1), default_only(0)])
    rules[0, LENGTH], rules[0, FIRST] = 1, pack.py_func(3, ABOVE, 2, False)
    pheromone, marks = np.ones((2, 16)), np.full((2, 16), tuning.UNUSED_MARK / 4)
    marks[:, 3] = tuning.USED_MARK, 1
    lay_pheromone(pheromone, rules, np.empty(16))
    assert pheromone == pytest.approx(1 + tuning.EVAPORATION * (marks - 1))
