"""Every way of running a list agrees with the plain reference."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from antrules import RuleList
from antrules.frames import table as frames
from antrules.model.matching import matcher as matching
from tests.model.cases import cases, reference_index

pytestmark = pytest.mark.filterwarnings("error", "ignore:Values not seen")


def test_text_round_trip():
    for case in cases(200):
        text = str(case.rules)
        parsed = RuleList.parse(text)
        assert parsed == case.rules
        assert str(parsed) == text
        assert text.replace("\n", "").isprintable()
        assert list(map(type, parsed.labels)) == list(map(type, case.rules.labels))
        assert parsed.apply(case.table()).tolist() == case.deciding()


def test_every_container():
    for case in cases(150):
        table, expected = case.table(), case.deciding()
        objects = np.array([list(row.values()) for row in case.rows], object)
        as_text = [[None if value is None else str(value) for value in row] for row in objects]
        for X in (
            table,
            pa.concat_tables([table.slice(0, 11), table.slice(11)]),
            pl.from_arrow(table),
            table.to_pandas(integer_object_nulls=True),
            table.to_pandas(types_mapper=pd.ArrowDtype),
            objects,
            as_text,
        ):
            assert case.rules.apply(X).tolist() == expected
        assert case.rules.apply(table.slice(11)).tolist() == expected[11:]
        assert case.rules.apply(table.slice(0, 0)).tolist() == []


def test_one_row_and_its_explanation():
    for case in cases(150):
        rules = pickle.loads(pickle.dumps(case.rules))
        for row, index in zip(case.rows, case.deciding(), strict=True):
            assert rules.predict_one(row) == rules.labels[index]
            assert rules.explain(row).index == index


def test_rules_said_to_be_unreachable_decide_nothing():
    for case in cases(100):
        check, deciding = case.rules.check(case.table()), case.deciding()
        assert [rule.support for rule in check.rules] == [
            deciding.count(index) for index in range(len(case.rules) + 1)
        ]
        for index, rule in enumerate(case.rules.rules):
            said = any(p.startswith(f"Rule {index + 1} can never") for p in check.problems)
            assert said or rule.conditions not in [r.conditions for r in case.rules.rules[:index]]


@pytest.mark.parametrize("container", [pa.table, pl.DataFrame, pd.DataFrame])
def test_long_lists_over_many_blocks(container, monkeypatch):
    monkeypatch.setattr(matching, "BLOCK_ROWS", 500)
    monkeypatch.setattr(matching, "_FEWEST_ROWS_DROPPED", 8)
    monkeypatch.setattr(frames, "_MOST_ROWS_KEPT", 100)
    random = np.random.default_rng(0)
    data = {"x": random.random(1203), "c": [f"v{k}" for k in random.integers(200, size=1203)]}
    lines = [
        f"IF x > {1 - (k + 1) / 320} AND c not in {{{', '.join(f'v{v}' for v in values)}}} THEN {k}"
        for k, values in enumerate(random.integers(200, size=(300, 15)))
    ]
    rules = RuleList.parse("\n".join(["IF x <= 0.5 AND x > 0.1 THEN 0", *lines, "ELSE 0"]))
    rows = [{"x": x, "c": c} for x, c in zip(*data.values(), strict=True)]
    expected = np.array([reference_index(rules, row) for row in rows])
    assert expected.max() > 255
    assert (rules.apply(container(data)) == expected).all()
    sample = random.permutation(1203)[:700]
    assert (rules.apply(frames.Table.of(container(data)).take(sample)) == expected[sample]).all()
    assert [rules.predict_one(row) for row in rows] == [rules.labels[k] for k in expected]
