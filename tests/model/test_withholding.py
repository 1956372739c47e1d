"""A scorecard's figures give no row away, not even by subtraction."""

import numpy as np
import pandas as pd
import pytest

from antrules import Scorecard
from antrules.model.kinds.amounts import has_mean

SIZE = "size\n  under 1 {1}\n  1 to under 2 {2}\n  2 or more {3}\n  missing {1}\n"
SIDE = "side\n  under 1 {1}\n  1 or more {2}\n  missing {1}\n"
HEADS = {
    "amounts": ("target y (amount)\nSTART 10\n", range(4)),
    "rates": ("target y (rate per years)\nSTART 10\n", [f"x {n}" for n in range(4)]),
}


def shown(kind, body, n_missing):
    """For each line with rows: how many, and whether it shows their figures."""
    random, (head, points) = np.random.default_rng(0), HEADS[kind]
    size = np.repeat([0, 1, 2, np.nan], [30, 12, 40, n_missing])
    X = pd.DataFrame({"size": size, "side": np.arange(len(size)) % 2})
    parts = {"exposure": np.ones(len(X))} if kind == "rates" else {}
    written = Scorecard.parse(f"antrules 3\n{head}{body.format(*points)}")
    card = written.refit(X, random.lognormal(3, 1, len(X)), **parts)
    assert Scorecard.parse(str(card)) == card
    lines, bands = card.counts[: len(card)], card.counts[len(card) + 1 :]
    return [[(row[0], has_mean(row)) for row in rows if row[0]] for rows in (lines, bands)]


@pytest.mark.parametrize("kind", HEADS)
@pytest.mark.parametrize("n_missing", [1, 4, 5])
def test_the_smallest_bin_is_withheld_beside_a_few_rows(kind, n_missing):
    lines, _ = shown(kind, SIZE + SIDE, n_missing)
    is_enough = n_missing == 5
    assert lines[:4] == [(30, True), (12, is_enough), (40, True), (n_missing, is_enough)]
    assert all(is_shown for _, is_shown in lines[4:])


@pytest.mark.parametrize("kind", HEADS)
def test_the_bands_of_one_column_would_repeat_its_bins(kind):
    assert {is_shown for _, is_shown in shown(kind, SIZE, 1)[1]} == {False}
    assert {is_shown for _, is_shown in shown(kind, SIZE, 5)[1]} == {True}


@pytest.mark.parametrize(("n_missing", "is_shown"), [(0, True), (1, False), (5, True)])
def test_a_line_that_leaves_out_a_few_rows_is_withheld(n_missing, is_shown):
    assert shown("amounts", "IF size >= 0 ADD 1", n_missing)[0] == [(82, is_shown)]
