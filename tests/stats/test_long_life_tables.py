"""Life tables of so many different times that they keep fewer digits."""

import numpy as np
import pytest
from sksurv.nonparametric import kaplan_meier_estimator

from antrules.frames.codings import SURVIVAL
from antrules.stats.survival import LifeTable


def cohort(late, n_rows=30_000):
    random = np.random.default_rng(0)
    entry = random.uniform(0, 5, n_rows) * late
    ends, lost = random.exponential(5, n_rows), random.uniform(0, 15, n_rows)
    parts = {"time": entry + np.minimum(ends, lost), "event": ends < lost, "entry": entry}
    return SURVIVAL.read(parts)[1]


@pytest.mark.parametrize("late", [False, True])
def test_a_table_stays_short_and_its_risks_stay_kaplan_meiers(late):
    y, at = cohort(late), [1, 2.5, 10.1]
    table = LifeTable.of(y)
    assert len(table.times) < 4000
    times, survival = kaplan_meier_estimator(y["event"], y["time"], y["entry"] if late else None)
    exact = 1 - survival[times.searchsorted(at, "right") - 1]
    assert table.risk(at) == pytest.approx(exact, rel=0.005)
    assert table.lived_through(table, y).sum() == pytest.approx(y["event"].sum(), rel=0.001)


@pytest.mark.parametrize("late", [False, True])
@pytest.mark.parametrize("edges", [[100], [29_900], [5000, 10_000, 15_000, 22_000]])
def test_parts_add_up_however_the_rows_are_cut(edges, late):
    y = cohort(late)
    whole, parts = LifeTable.of(y), sum(map(LifeTable.of, np.split(y, edges)))
    for name in ("times", "events", "exits", "entries"):
        np.testing.assert_array_equal(getattr(parts, name), getattr(whole, name))


def test_stacked_tables_give_the_risks_of_each():
    y, at = cohort(late=True, n_rows=200), [0, 2, 8, 99]
    tables = LifeTable.of_each([y["time"] < 4, y["event"], y["time"] > 1], y)
    stacked = LifeTable.stacked(tables)
    np.testing.assert_array_equal(stacked.risk(at), [each.risk(at) for each in tables])
    np.testing.assert_array_equal(stacked.is_known(at), [each.is_known(at) for each in tables])
    assert stacked.is_known(at).any(axis=1).all()
    assert not stacked.is_known(at).all()


def test_whole_days_stay_exact():
    days = np.arange(1, 40 * 365)
    y = SURVIVAL.read({"time": days, "event": days > 0})[1]
    assert LifeTable.of(y).risk(1826) == pytest.approx(1826 / len(days))
