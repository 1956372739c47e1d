import numpy as np
import pytest

from antrules import AntrulesError
from antrules.cli.labelled import Labelling, Parts, Weighting
from antrules.cli.reading import Reading
from antrules.cli.summary import summary

RANDOM = np.random.default_rng(0)


@pytest.fixture
def labelled(saved):
    def read(cells, name="y", like=None, **options):
        rows = "".join(f"{i % 7}\t{i % 3}\t{i % 2}\t{cell}\n" for i, cell in enumerate(cells))
        labelling = Labelling(
            parts=Parts(), weighting=Weighting(), reading=Reading(), **{"target": name} | options
        )
        return labelling.read(saved(f"a\tb\tc\t{name}\n{rows}"), like=like)

    return read


@pytest.mark.parametrize(
    ("cells", "name", "is_amount"),
    [
        (RANDOM.integers(80, 400, 600) * 1000, "y", True),
        (RANDOM.normal(size=30).round(2), "y", True),
        (RANDOM.poisson(2, 2000), "y", True),
        (RANDOM.poisson(12, 2000), "y", True),
        ([12, 19, 31, 44, 45, 60, 72, 90], "y", True),
        (RANDOM.integers(1, 6, 500), "y", False),
        (RANDOM.integers(1, 11, 500) / 2, "y", False),
        (RANDOM.integers(10, size=500), "y", False),
        (RANDOM.integers(1, 27, 2000), "y", False),
        (RANDOM.poisson(12, 2000), "product_code", False),
        ([*range(1, 10), "X"] * 3, "y", False),
    ],
)
def test_the_values_tell_amounts_from_classes(labelled, cells, name, is_amount):
    assert labelled(cells, name).cases.coding.name == ("amounts" if is_amount else "classes")


def test_the_choice_is_said_and_can_be_overridden(labelled, capsys):
    prices = [f"${n:,}" for n in range(1200, 9000, 200)]
    rows = labelled([*prices, "", "n/a"])
    assert rows.y.tolist() == [*range(1200, 9000, 200)]
    said = capsys.readouterr().err
    assert "taken as amounts" in said
    assert "Left out 2 row(s) without an amount" in said
    assert "amounts from 1,200 to 8,800, mean 5,000" in summary(rows)[0]
    assert labelled(prices, task="classes").y[0] == "$1,200"
    stars = labelled([1, 2, 5] * 4, task="amounts")
    assert stars.y.dtype == np.float64
    assert labelled([1, 1], like=stars).cases.coding.name == "amounts"


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1.5", "inf"], "line 3, column 'y': the target is infinite"),
        (["", "?"], "no row has an amount"),
        (["1.5", "high"], "line 3, column 'y': 'high' is not a number"),
    ],
)
def test_a_target_that_is_no_amount_is_named(labelled, cells, message):
    with pytest.raises(AntrulesError, match=message):
        labelled(cells, task="amounts")


def test_the_target_by_position(labelled):
    for position in ("4", "-1", "last"):
        assert labelled("pq" * 5, target=position).target.name == "y"
    assert labelled("pq" * 5, name="1").target.classes == ("p", "q")
    with pytest.raises(AntrulesError, match="from 1 to 4"):
        labelled("pq" * 5, target="0")
    with pytest.raises(AntrulesError, match="as in --target y"):
        labelled("pq" * 5, target="")


def test_ignored_columns_are_reported_one_by_one(labelled):
    assert "Left out: a (ignored), b (ignored)" in summary(labelled("pq" * 5, ignore=["A,b"]))
