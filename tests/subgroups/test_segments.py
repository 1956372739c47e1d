import pickle

import numpy as np
import pandas as pd
import pytest

import antrules
from antrules import AntrulesError, RuleList, segments
from antrules.cli import main
from antrules.compiled.packed import packed
from antrules.subgroups import finding
from antrules.subgroups.ants import Ground, Rules, Workspace, scan
from antrules.subgroups.evidence import Outcomes
from benchmarks.pockets import planted


def claims(seed, n_rows=4000):
    """Two overlapping pockets of fraud, and a third among missing values."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "amount": random.uniform(0, 1000, n_rows),
            "age": random.integers(18, 80, n_rows),
            "channel": random.choice(["web", "phone", "branch", "agent"], n_rows),
            "income": np.where(random.random(n_rows) < 0.04, np.nan, random.random(n_rows)),
            "noise": random.random(n_rows),
        }
    )
    pockets = [(X.amount > 800) & (X.channel == "web"), X.age < 22, X.income.isna()]
    is_fraud = random.random(n_rows) < np.select(pockets, [0.6, 0.4, 0.3], 0.02)
    return X, pd.Series(np.where(is_fraud, "fraud", "fine"), name="outcome")


def columns_of(model):
    return [{test.column for test in rule.conditions} for rule in model.rules]


def holds(model, rule, X):
    return RuleList((rule,), model.default, model.target, model.columns).apply(X, warn=False) == 0


def test_a_small_pocket_is_found_among_fifty_columns_of_noise():
    tables = (planted(seed, 20_000, 0.02, 0.6) for seed in range(8))
    assert sum(columns in columns_of(segments(X, y)) for X, y, columns in tables) >= 7


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    "draw",
    [
        lambda random, n: random.random(n) < 0.5,
        lambda random, n: random.random(n) < 0.02,
        lambda random, n: random.lognormal(0, 1, n),
    ],
    ids=["common", "rare", "long tail"],
)
@pytest.mark.filterwarnings("ignore:Set aside")
def test_noise_seldom_gives_a_segment(draw, weighted):
    n_found = 0
    for seed in range(30):
        random = np.random.default_rng(seed)
        weights = random.lognormal(size=1000) if weighted else None
        n_found += bool(
            segments(random.random((1000, 6)), draw(random, 1000), sample_weight=weights)
        )
    assert n_found <= 3


def test_corrected_rates_hold_on_new_rows_where_raw_ones_do_not():
    """The hard case: very many rules are about as good, so the winner owes much to luck."""

    def table(random, n_rows):
        X = random.normal(size=(n_rows, 12))
        return X, random.random(n_rows) < 1 / (1 + np.exp(2.5 - 0.5 * X[:, :6].sum(axis=1)))

    rates = []
    for seed in range(25):
        random = np.random.default_rng(seed)
        found, (X, y) = segments(*table(random, 1500)), table(random, 10_000)
        for rule, segment in zip(found.rules, found.findings.segments, strict=True):
            rates.append(
                (segment.alone.raw_rate, segment.alone.rate, y[holds(found, rule, X)].mean())
            )
    raw, corrected, true = np.mean(rates, axis=0)
    assert raw > 1.3 * true
    assert corrected == pytest.approx(true, rel=0.1)


def test_corrected_rates_hold_on_new_rows_for_sharp_pockets():
    (X, y), rates = claims(99, 30_000), []
    for seed in range(10):
        found = segments(*claims(seed))
        for rule, segment in zip(found.rules, found.findings.segments, strict=True):
            rates.append((segment.alone.rate, (y[holds(found, rule, X)] == "fraud").mean()))
    corrected, true = np.mean(rates, axis=0)
    assert corrected == pytest.approx(true, rel=0.1)


def test_each_pocket_gets_one_rule_with_round_thresholds():
    wanted, n_exact, n_round = [["age"], ["amount", "channel"], ["income"]], 0, 0
    for seed in range(10):
        found = segments(*claims(seed))
        n_exact += sorted(map(sorted, columns_of(found))) == wanted
        tests = [test for rule in found.rules for test in rule.conditions]
        n_round += all(test.values[0] % 10 == 0 for test in tests if test.column == "amount")
    assert n_exact >= 8
    assert n_round >= 9


def test_a_broad_weak_lead_is_found_in_a_short_table():
    n_found = 0
    for seed in range(20):
        random = np.random.default_rng(seed)
        X = random.random((500, 3))
        n_found += bool(segments(X, random.random(500) < np.where(X[:, 0] > 0.5, 0.4, 0.15)))
    assert n_found >= 17


def test_the_findings_are_those_of_the_printed_rules():
    X, y = claims(0)
    found, is_fraud = segments(X, y), (y == "fraud").to_numpy()
    deciding = found.apply(X, warn=False)
    assert len(found) >= 3
    for at, (rule, segment) in enumerate(zip(found.rules, found.findings.segments, strict=True)):
        for figures, rows in (
            (segment.alone, holds(found, rule, X)),
            (segment.added, deciding == at),
        ):
            assert figures.rows == rows.sum() >= 10
            assert figures.raw_rate == pytest.approx(is_fraud[rows].mean())
            assert is_fraud.mean() < figures.rate < figures.raw_rate
            assert figures.lift == pytest.approx(figures.rate / is_fraud.mean())
            assert figures.share_of_events == pytest.approx(
                figures.rate * rows.sum() / is_fraud.sum()
            )
    assert found.findings.together.rows == (found.predict(X) == "fraud").sum()


def test_fewer_segments_are_the_first_of_more():
    X, y = claims(0)
    assert segments(X, y, n=2).rules == segments(X, y, n=10**9).rules[:2]


@pytest.mark.parametrize("are_amounts", [False, True])
def test_threads_change_nothing(are_amounts, monkeypatch):
    monkeypatch.setattr(finding, "WORTH_THREADS", 0)
    X, y = claims(0)
    y = (y == "fraud") * X.amount if are_amounts else y
    one, several = (segments(X, y, n_jobs=n_jobs) for n_jobs in (1, 3))
    assert len(one) > 1
    assert (one, one.findings) == (several, several.findings)


def test_a_scan_finds_the_best_cut_of_the_rows_that_a_rule_holds():
    random, n_bins = np.random.default_rng(0), np.array([9, 9])
    bins = random.integers(1, 9, (10_000, 2), np.uint8)  # several blocks
    excess = random.normal(size=len(bins)) + 0.3 * (bins[:, 1] > 5)
    parts, free = np.column_stack([np.ones(len(bins)), excess]), np.zeros(2)
    layout = np.array([0, 9, 18]), np.ones(2, bool), np.zeros(18)
    ground = packed(Ground(bins, parts, *layout, free, free, 1.0, 0.0, np.inf))
    space, rules = Workspace.of(n_bins), Rules.empty(1)
    rules.columns[0, 0], rules.masks[0, 0, :4] = 0, 1

    def plain_merit(rows):
        return max(excess[rows].sum(), 0) ** 2 / 2 / max(rows.sum(), 1)

    held = bins[:, 0] < 4
    assert scan(ground, space, rules, 0) == pytest.approx(plain_merit(held), rel=1e-3)
    sides = [(bins[:, 1] > cut) == above for cut in range(1, 9) for above in (False, True)]
    best = max(sides, key=lambda side: plain_merit(held & side))
    assert space.merits[1] == pytest.approx(plain_merit(held & best), rel=1e-3)
    assert (space.masks[1].take(bins[:, 1]) == best).all()


def test_the_result_is_a_list_like_any_other(tmp_path):
    X, y = claims(0)
    found = segments(X, y)
    found.save(tmp_path / "fraud.rules")
    assert antrules.load(tmp_path / "fraud.rules") == found
    assert not found.check(*claims(1)).problems
    assert '"amount"' in found.to_sql()
    assert pickle.loads(pickle.dumps(found)).summary() == found.summary()
    with pytest.raises(AntrulesError, match="changed since"):
        found.refit(*claims(1)).summary()


@pytest.mark.parametrize(("positive", "column", "mean"), [(None, "x0", 13), ("low", "x1", 7)])
def test_either_end_of_an_amount(positive, column, mean):
    random = np.random.default_rng(0)
    X = random.random((3000, 4))
    y = random.normal(10, 1, 3000) + np.select([X[:, 0] > 0.9, X[:, 1] < 0.1], [3, -3], 0)
    found = segments(X, y, 1, positive)
    assert column in columns_of(found)[0]
    assert found.rules[0].label == pytest.approx(mean, abs=0.4)
    assert found.findings.segments[0].alone.lift == pytest.approx(mean / 10, abs=0.04)


def test_amounts_of_both_signs_have_no_lift():
    X = np.random.default_rng(0).random((300, 2))
    found = segments(X, X[:, 0] - 0.5)
    assert np.isnan(found.findings.together.lift)
    assert "Lift" not in found.summary()


def test_a_whole_weight_counts_as_repeated_rows():
    X, y = claims(0)
    rows = X[["channel"]].assign(young=X.age < 22, large=X.amount > 800, outcome=y)
    tally = rows.value_counts().reset_index()
    weights, outcomes = tally.pop("count"), tally.pop("outcome")
    weighted = segments(tally, outcomes, sample_weight=weights)
    assert len(weighted) >= 2
    assert weighted.summary() == segments(rows.drop(columns="outcome"), y).summary()


def test_sampling_weights_give_the_rates_of_the_population():
    X, y = claims(0, 30_000)
    kept = (y == "fraud") | (np.arange(len(y)) % 5 == 0)
    found = segments(X[kept], y[kept], sample_weight=np.where(y[kept] == "fraud", 0.1, 0.5))
    true = (y[holds(found, found.rules[0], X)] == "fraud").mean()
    assert found.findings.segments[0].alone.rate == pytest.approx(true, abs=0.05)


def test_one_of_several_classes():
    X = np.random.default_rng(0).random((600, 2))
    y = np.digitize(X[:, 0], [0.2, 0.5])
    found = segments(X, y, positive=0)
    assert (found.positive, found.default) == (0, 2)
    assert ((found.predict(X) == 0) == (y == 0)).all()


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        (["a", "b", "c", "a"], {}, "Name the event"),
        (["a"] * 4, {}, "same label"),
        ([0, 1, 0, 1], {"n": 0}, "1 or more"),
        ([0, 1, 0, 1], {"n_jobs": "all"}, "whole number of threads"),
        ([0.5, 1, 2, 3], {"positive": "top"}, "'high' or 'low'"),
    ],
)
def test_bad_input_is_explained(y, options, message):
    with pytest.raises(AntrulesError, match=message):
        segments(np.eye(4), y, **options)


@pytest.mark.parametrize(("X", "y"), [(np.ones((4, 1)), [0, 1, 0, 1]), (np.eye(4), [2.5] * 4)])
def test_constants_give_no_segment(X, y):
    assert "No segment" in segments(X, y).summary()


@pytest.mark.parametrize(("rate", "n_events"), [(0.5, 70), (0.01, 4), (0.01, 60), (0.9, 99)])
def test_the_evidence_for_events_is_the_binomial_likelihood_ratio(rate, n_events):
    values = np.zeros(10_000)
    values[:n_events] = values[100 : 100 + round(rate * 10_000) - n_events] = 1
    shares, usual = np.array([n_events, 100 - n_events]) / 100, np.array([rate, 1 - rate])
    evidence = Outcomes.of(values, np.ones(10_000)).evidence(np.arange(100))
    assert evidence == pytest.approx(100 * shares @ np.log(shares / usual), abs=0.01)


def test_the_command_prints_and_saves_what_the_library_finds(tmp_path, capfd):
    X, y = claims(0)
    data, out = tmp_path / "claims.parquet", tmp_path / "fraud.rules"
    X.assign(outcome=y).to_parquet(data)
    assert main(["segments", str(data), "-t", "outcome", "-n", "2", "-o", str(out)]) == 0
    found = segments(X, y, 2)
    assert capfd.readouterr().out == found.summary() + "\n"
    assert antrules.load(out).rules == found.rules
