import json
import subprocess
import sys
from html.parser import HTMLParser

import jsonschema
import numpy as np
import pyarrow as pa
import pytest

from antrules import AntrulesError, RuleList, Scorecard
from antrules.export.json import schema
from antrules.model.predictions import output_names
from antrules.model.text.values import quoted
from tests.export.models import drawn, expected, validate
from tests.model.cases import AWKWARD

COUNTED = RuleList.parse("IF x > 1.5 AND c in {a, b} THEN yes ELSE no").with_counts(
    np.array([[1, 3], [5, 1]])
)
ROWS = pa.table({"x": [0, 2, 9], "c": ["a", "b", "a"]})
CARD = Scorecard.parse(
    """
    target y: bad, good
    points for bad: 0 is even odds, and 5 more double them
    START -3
    IF c = "a" ADD 4
    ADD 1.5 PER 2 x FROM 1 TO 5
    """
).refit(ROWS, ["good", "good", "bad"])


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def module_of(rules):
    names = {}
    exec(compile(rules.to_python().encode(), "exported", "exec"), names)
    return names


def test_python_agrees_with_predict():
    for model, table in drawn("any form", 150) + drawn("dirty", 150):
        module, wanted = module_of(model), expected(model, table)
        for place, row in enumerate(table.to_pylist()):
            label = module["predict"](row)
            found = {"prediction": label}
            if "rule_number" in module:
                found["rule"] = module["rule_number"](row)
            if model.kind.has_probabilities:
                found["probability"] = module["predict_proba"](row)[label]
                found[output_names(model)[3]] = module["risk"](row)
            if "points" in wanted:
                total = module["points"](row)
                found["points"] = total[label] if model.by_class else total
            if model.interval:
                found["low"], found["high"] = module["predict_interval"](row)
            found["reason_1"], found["reason_2"], *_ = *module["reasons"](row, 2), None, None
            assert found == {name: values[place] for name, values in wanted.items()}


def test_python_needs_only_the_standard_library(tmp_path):
    rules = RuleList.parse("IF t > 2020-01-01T00:00Z AND d = 2020-01-01 AND x > 1 THEN a ELSE b")
    call = "print(predict({'t': '2020-06-01 10:00', 'd': '2020-01-01', 'x': '2'}))"
    (tmp_path / "model.py").write_text(rules.to_python() + call)
    command = [sys.executable, "-I", "-S", tmp_path / "model.py"]
    assert subprocess.check_output(command, text=True) == "a\n"


def test_python_names_what_is_wrong():
    module = module_of(RuleList.parse("IF x > 1 THEN a ELSE b"))
    with pytest.raises(ValueError, match="no column 'x'"):
        module["predict"]({})
    with pytest.raises(ValueError, match="Column 'x': 'many' is not a number"):
        module["predict"]({"x": "many"})
    with pytest.raises(ValueError, match="Refit"):
        module["predict_proba"]({"x": 1})


def test_every_form_gives_valid_json_a_frame_and_a_page():
    for model, _ in drawn("any form", 25) + drawn("dirty", 25):
        document = json.loads(model.to_json())
        validate(document)
        assert [[test["column"] for test in rule["conditions"]] for rule in document["rules"]] == [
            [condition.column for condition in rule.conditions] for rule in model.rules
        ]
        if document["form"] == "list":
            outcomes = [*document["rules"], document["default"]]
            assert [outcome["label"] for outcome in outcomes] == [*model.labels]
        assert model.to_frame("polars")["rule"].to_list()[: len(model)] == [
            *range(1, len(model) + 1)
        ]
        assert Page(model._repr_html_()).tags <= {*Page(COUNTED._repr_html_()).tags, "p"}


def test_a_scorecard_runs_from_its_json_as_the_schema_says():
    document = json.loads(CARD.to_json())
    holds = {">": lambda x, values: x > values[0], "in": lambda x, values: x in values}

    def applies(rule, row):
        return all(holds[c["op"]](row[c["column"]], c["values"]) for c in rule["conditions"])

    for row, risk in zip(ROWS.to_pylist(), CARD.predict_proba(ROWS)[:, 0], strict=True):
        total, scale = document["start"], document["scale"]
        for rule in filter(lambda rule: applies(rule, row), document["rules"]):
            units = 1
            if line := rule["linear"]:
                held = min(max(row[line["column"]], line["low"]), line["high"])
                units = (held - line["low"]) / line["step"]
            total += rule["points"] * units
        odds = scale["odds"] * 2 ** ((total - scale["base"]) / scale["double"])
        assert odds / (1 + odds) == pytest.approx(risk)
        assert (total >= document["cutoff"]) == (CARD.predict_one(row) == scale["label"])
    assert document["version"] == 2
    assert 'c is "a"' in [reason["text"] for reason in document["reasons"]]


def test_json_conditions_and_a_schema_that_can_fail():
    document = json.loads(COUNTED.to_json())
    assert document["rules"][0]["conditions"] == [
        {"column": "x", "op": ">", "values": [1.5], "or_missing": False},
        {"column": "c", "op": "in", "values": ["a", "b"], "or_missing": False},
    ]
    document["rules"][0]["conditions"][0]["op"] = "like"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(document, json.loads(schema()))


def test_frame():
    assert COUNTED.to_frame("pyarrow").to_pydict() == {
        "rule": [1, 2],
        "conditions": ['x > 1.5 AND c in {"a", "b"}', "ELSE"],
        "prediction": ["yes", "no"],
        "probability": pytest.approx([3.9 / 6, 6.1 / 8]),
        "support": [4, 6],
        "count no": [1, 5],
        "count yes": [3, 1],
        "probability_yes": pytest.approx([3.9 / 6, 1.9 / 8]),
    }
    assert COUNTED.to_frame().loc[1, "prediction"] == "no"
    weighted = RuleList.parse(str(COUNTED.with_counts(np.array([[1, 3], [0.5, 1]]))))
    assert weighted.to_frame("polars")["count no"].to_list() == [1, 0.5]
    assert RuleList.parse("ELSE a").to_frame("polars").shape == (1, 3)
    with pytest.raises(AntrulesError, match="pandas, polars, pyarrow"):
        COUNTED.to_frame("excel")


def test_frame_of_a_scorecard():
    assert CARD.to_frame("pyarrow").to_pydict() == {
        "rule": [1, 2, None],
        "conditions": ['c = "a"', "always", "START"],
        "points": [4, 1.5, -3],
        "per": [None, "x", None],
        "step": [None, 2, None],
        "from": [None, 1, None],
        "to": [None, 5, None],
        "missing as": [None, None, None],
        "support": [2, 3, 3],
        "count bad": [1, 1, 1],
        "count good": [1, 2, 2],
    }


def test_html_of_a_scorecard():
    text = " ".join(Page(CARD._repr_html_()).text.split())
    assert 'Share bad all rows START -3 3 33.3% 1 c = "a" ADD 4 2 50.0%' in text
    assert "5 more double them" in text


def test_html_keeps_text_as_text():
    lines = [f"IF {text} = {text} THEN {text}" for text in map(quoted, AWKWARD)]
    rules = RuleList.parse("\n".join(['target "<img src=x>"', *lines, 'ELSE "<b>"']))
    counted = rules.with_counts(np.ones((len(rules) + 1, len(rules.target.classes))))
    page = Page(counted._repr_html_())
    assert page.tags == Page(COUNTED._repr_html_()).tags
    assert all(quoted(text) in page.text for text in [*AWKWARD, "<img src=x>"])
    assert "no current counts" in rules._repr_html_()
