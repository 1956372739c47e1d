"""Saved models open for ever. Never change the files in frozen/; add new ones beside them."""

import json
from dataclasses import fields
from itertools import product
from pathlib import Path

import pandas as pd
import pytest

from antrules import RuleList, load
from antrules.frames.columns import Column, Form, Kind
from antrules.model.characteristics import Role
from antrules.model.goal import CONSTRAINTS, TRENDS
from antrules.model.kinds import KINDS
from antrules.model.text.blocks import blocks_in
from antrules.model.text.syntax import _parser, statements

FILES = sorted(Path(__file__).with_name("frozen").glob("*.rules"))
FORMAT_2 = sorted(Path(__file__).with_name("frozen").glob("format2/*.rules"))
FORMAT_3 = sorted(Path(__file__).with_name("frozen").glob("format3/*.rules"))


def test_the_files_are_there():
    assert len(FILES) >= 4
    assert len(FORMAT_2) >= 9
    assert len(FORMAT_3) >= 15


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_a_saved_model_opens_whole_and_predicts_the_same(path):
    rules = RuleList.load(path)
    expected = json.loads(path.with_suffix(".json").read_text("utf-8"))
    if expected["first_counts"]:
        assert f"{rules}\n" == path.read_text("utf-8")
        assert list(rules.counts[0]) == expected["first_counts"]
        assert rules.probabilities()[0].tolist() == pytest.approx(expected["first_probabilities"])
    blank = dict.fromkeys(rules.columns_by_name)
    frame = pd.DataFrame([blank | case["row"] for case in expected["rows"]], dtype=object)
    assert rules.apply(frame).tolist() == [case["index"] for case in expected["rows"]]
    assert repr(rules.predict(frame).tolist()) == repr([case["label"] for case in expected["rows"]])


@pytest.mark.filterwarnings("ignore::antrules.errors.AntrulesWarning")
@pytest.mark.parametrize("path", FORMAT_2 + FORMAT_3, ids=lambda p: f"{p.parent.name}-{p.stem}")
def test_a_model_of_a_later_format_opens_whole_and_predicts_the_same(path):
    model, cases = load(path), json.loads(path.with_suffix(".json").read_text("utf-8"))
    assert f"{model}\n" == path.read_text("utf-8")
    for case in cases:
        frame = pd.DataFrame([case["row"]], dtype=object)
        if model.kind.has_intervals:
            assert model.predict(frame)[0] == pytest.approx(case["prediction"], rel=1e-12)
            assert model.predict_interval(frame)[0] == pytest.approx(case["interval"], rel=1e-12)
        elif model.target.parts:
            assert model.predict(frame)[0] == pytest.approx(case["prediction"], rel=1e-12)
            for time, risk in case.get("risks", ()):
                assert model.predict_risk(frame, time)[0] == pytest.approx(risk, rel=1e-12)
        else:
            assert model.predict(frame).tolist() == [case["prediction"]]
            assert model.predict_proba(frame)[0] == pytest.approx(case["probabilities"], rel=1e-12)


def test_format_3_has_an_example_of_each_kind_form_and_construct():
    models = [*map(load, FORMAT_3)]
    assert {(m.kind.name, m.form) for m in models} == {*product(KINDS, ("list", "scorecard"))}
    assert {name for m in models for name in m.goal.constraints} == {*CONSTRAINTS}
    assert {trend for m in models for _, trend, _ in m.goal.monotone} == {*TRENDS}
    columns = [column for m in models for column in m.columns]
    assert {column.form or column.kind for column in columns} == {*Kind, *Form}
    assert all(any(getattr(c, each.name) for c in columns) for each in fields(Column))
    assert {each.role for m in models for _, each in getattr(m, "bins", ())} == {*Role}
    written = set()
    for path, model in zip(FORMAT_3, models, strict=True):
        is_card = model.form == "scorecard"
        for tree in statements(blocks_in(path.read_text("utf-8"), 3)[1], is_card):
            written |= {each.data for each in tree.iter_subtrees()}
    rules = {rule.origin.name for is_card in (True, False) for rule in _parser(is_card).rules}
    inlined = {"start", "name", "value", "member", "label"}
    assert {name for name in rules if name[0] != "_"} - inlined == written


def test_naming_the_event_changes_no_probability_of_an_old_model():
    rules = load(FILES[0].with_name("weighted.rules"))
    named = rules.with_positive(rules.target.classes[0])
    assert named.positive == rules.target.classes[0]
    assert (named.probabilities() == rules.probabilities()).all()
