"""Random models of every form, each with a table that is either typed or dirty text."""

import json
from dataclasses import replace
from functools import cache, partial
from random import Random

import numpy as np
import pyarrow as pa
import pytest
from jsonschema import Draft202012Validator

from antrules import RuleList, Scorecard
from antrules.export.json import schema
from antrules.frames.columns import Kind, Target
from antrules.model.decision_list import Rule
from antrules.model.intervals import Interval, Widening
from antrules.model.predictions import predictions
from antrules.model.terms import Linear, Scale, Term
from antrules.stats.links import LOG
from tests.model.cases import random_case

REASONS = 2
AMOUNT = Target("amount", ())
BLANKS = ["", " ", "?", "N/A", "#N/A", "<NA>", "NULL", "nan", "\\N", "#DIV/0!", None]
WORDS = [*BLANKS, "-", " n/a ", "None", "unknown", "."]
NUMBERS = [
    "5",
    " 5 ",
    "\xa06\t",
    "5.0",
    "5.5",
    "+6",
    "-999",
    "-999.0",
    "1e1",
    ".5",
    "007",
    "-0.25",
    *WORDS,
]
CLOCKS = ["13:30", "\xa013:30:00", "9:05", "09:05:01.25", "0:00", "23:59:59", "1:30.5", *WORDS]
# A column's line in the rule file, conditions on it, and cells.
DIRTY = [
    (
        "category",
        ['= "Lyon"', '!= "Lyon"', 'in {"Saint-Étienne", "Le Mans"} or missing', '= "L\'Isle"'],
        [
            *(
                "Lyon",
                "lyon",
                "LYON",
                "Lyon ",
                "\tLyon\r\n",
                "\xa0Lyon\xa0",
                "Lyon.",
                ".Lyon",
                "Lyön",
            ),
            *("saint-étienne", "SAINT–ÉTIENNE", "Saint-E\u0301tienne", "Saint-Etienne", "NA"),
            *("le  mans", "Le\xa0Mans", "LeMans", "L’Isle", "Paris", "unknown", *BLANKS),
        ],
    ),
    (
        'category, values {"Aa", "aa", "aa ", "Straße", "Москва", "ΟΔΟΣ", "voilà", "Ａ１", "m²"}',
        ['= "Aa"', '!= "aa"', 'in {"Straße", "aa "}', 'not in {"Москва", "ΟΔΟΣ", "voilà", "Ａ１"}'],
        [
            *("Aa", "aa", "AA", "aa ", " Aa", "Straße", "STRASSE", "strase", "Москва", "МОСКВА"),
            *("ΟΔΟΣ", "οδος", "voilà", "VOILÀ ", "voila", "Ａ１", "A1", "m²", "m2", *BLANKS),
        ],
    ),
    (
        'ordered, values {"low", "mid", "high"}, spellings {"hi": "high"}, missing {"refused"}',
        ['> "low"', '<= "mid" or missing', '!= "high"'],
        ["low", "Low ", "MID", "high", "hi", "Hi", "refused", "other", *BLANKS],
    ),
    (
        'category, values {"1", "007", "20"}',
        ['= "1"', '!= "007"', 'not in {"1", "20"} or missing'],
        ["1", "1.0", " 1", "01", "7", "007", "20", "2e1", *BLANKS],
    ),
    ('category, values {"no", "yes"}', ['= "yes"', '!= "yes"'], ["Y", "no", "TRUE", "0", "?", "x"]),
    ("category", [], ["a", "0", "-", *BLANKS]),
    ("number", ["> 5", "<= 5 or missing", "= 7", "not in {5, 10}", "< 0"], NUMBERS),
    ('number, missing {"-999", "<1"}', ["> 5", "<= 5", "!= 5", "< 0 or missing"], ["<1", *NUMBERS]),
    ("number, missing {unreadable}", ["> 5", "<= 5"], ["about 7", "5-10", "many", *NUMBERS]),
    ("number", [], ["$12", "12", *WORDS]),
    ("fraction", ["> 7%", "<= 12.3%", "= 57%"], ["7%", "7.01 %", "12.3%", "0.123", "57%", *WORDS]),
    (
        "boolean",
        ["= true", "!= true", "= false or missing"],
        ["Yes", " f", "1", "0.0", "T", *WORDS],
    ),
    (
        'date, missing {"1900-01-01"}',
        ["> 1950-06-01", "<= 2024-02-29", "= 2024-02-29", "!= 1950-06-01"],
        ["1950-06-01", "\t1950-06-02", "2024-02-29T23:00", "1900-01-01", "0000-00-00", *WORDS],
    ),
    (
        "month",
        ["> 2014-02", "= 2014-02"],
        ["2014-02", "2014-02-28", "2014-03-01", "2013-12", *WORDS],
    ),
    (
        "timestamp",
        ["> 2020-01-01T10:00", "<= 2020-01-01T10:00:00.25", "= 2020-01-01T00:00"],
        [
            *("2020-01-01", "2020-01-01T10:00", "2020-01-01 10:00:00.250", "2020-01-01T10:00:00Z"),
            *(
                "2020-01-01 10:00:00.250001",
                "2020-01-01 10:00:00+05:00",
                "2020-01-01 00:00",
                *WORDS,
            ),
        ],
    ),
    (
        "time",
        ["> 13:30", "<= 09:05:01.25", "= 00:00", ">= 12:00"],
        ["1:30 pm", "1:31PM", "12:00 am", "12:00:00 PM", "9:05 am", *CLOCKS],
    ),
    (
        "duration",
        ["> 26:30:00", "<= 0:01:30.5", "< 0:00:00", "= 13:30:00"],
        ["26:30", "1 day, 2:30:01", "2 days 00:00:00", "100:00:00", "-0:30", *CLOCKS],
    ),
]


validate = Draft202012Validator(json.loads(schema())).validate


def drawn(source, count):
    """So many models from one of `SOURCES`, each with its table."""
    return [_drawn(source, seed) for seed in range(count)]


@cache
def _drawn(source, seed):
    return SOURCES[source](Random(f"{source} {seed}"))


def typed(random, **options):
    case = random_case(random, **options)
    return case.rules, case.table()


def dirty(random):
    chosen = dict(zip("ab", random.sample(DIRTY, 2), strict=True))
    tests = [
        f"{name} {test}"
        for name, (_, conditions, _) in chosen.items()
        for test in (*conditions, "is missing", "is not missing")
    ]
    lines = [
        f"IF {' AND '.join(random.sample(tests, random.choice([1, 1, 2])))} THEN {label}"
        for label in "pqrp"
    ]
    lines += ["ELSE q", *(f"column {name}: {line}" for name, (line, _, _) in chosen.items())]
    rules = RuleList.parse("\n".join(["antrules 2", *lines]))
    columns = {name: random.sample((cells * 40)[:40], 40) for name, (_, _, cells) in chosen.items()}
    return rules.with_counts(np.arange(15).reshape(5, 3)), pa.table(columns)


def of_any_form(lists, random):
    """A model with the conditions of one of the lists, and that list's table."""
    rules, table = lists(random)
    model = _with_conditions_of(rules, random)
    if isinstance(model, Scorecard) and random.random() < 0.5:
        model = model.as_table()
    return model, table


_NUMBERS = ("float64", "float32", "int64")
_CLEAN = (*_NUMBERS, "boolean", "date", "timestamp", "zoned")
SOURCES = {
    "lists": typed,
    "numbers": partial(typed, storages=_NUMBERS),
    "any form": partial(of_any_form, typed),
    "dirty": partial(of_any_form, dirty),
    "clean": partial(of_any_form, partial(typed, storages=_CLEAN)),
}


def _with_conditions_of(rules, random):
    form = random.choice(["list", "segments", "points", "points", "points", "sums", "products"])
    interval = Interval(0.9, (0.5, 0.75, 0.25), (2.0, 1.5, 3.0), (1.0, 4.5))
    if random.random() < 0.5:
        tests = [test for rule in rules.rules[:2] for test in rule.conditions]
        widenings = tuple(Widening(test, random.choice([0.3, 5])) for test in tests)
        interval = replace(interval, widenings=widenings, least=0)
    if form == "list":
        return rules.with_positive(random.choice(rules.target.classes))
    if form == "segments":
        amounts = [Rule(rule.conditions, random.choice([0.1, 3, -2e11])) for rule in rules.rules]
        return RuleList(tuple(amounts), 4.5, AMOUNT, rules.columns, interval=interval)
    classes = rules.target.classes if form == "points" else ()
    points = random.choice([[-3, -1, 1, 2, 2], [0.1, 0.2, -0.3, 1 / 3], [-9000, 1, 4000]])
    points = [0.8, 1.25, 1.1, 3] if form == "products" else points
    labels = classes if len(classes) > 2 else [None]
    terms = [
        Term(rule.conditions, random.choice(points), random.choice(labels)) for rule in rules.rules
    ]
    for column in rules.columns:
        tested = column.kind == Kind.NUMBER and rules.matcher.regions[column.name].values
        if tested and not column.is_clock and random.random() < 0.6:
            linear = Linear(column.name, *random.choice([(0, 6), (-7.25, 22.5, 10, 0.3)]))
            conditions = random.choice([(), rules.rules[0].conditions])
            terms.append(Term(conditions, random.choice(points), random.choice(labels), linear))
    if not classes:
        start, multiplies = abs(random.choice(points)), form == "products"
        card = Scorecard(tuple(terms), start, AMOUNT, rules.columns, multiplies=multiplies)
        return replace(card, interval=interval, limits=random.choice([(None, None), (0, 2.5)]))
    if len(classes) > 2:
        start, favours = random.choices(points, k=3), random.choice([(), (0, 1, -0.5)])
        options = {"scale": Scale(None, 3), "favours": favours}
    else:
        start, scale = random.choice(points), random.choice([(), (20, 2, 50)])
        options = {
            "scale": Scale(random.choice(classes), *scale),
            "cutoff": random.choice([None, 2]),
        }
    card = Scorecard(tuple(terms), start, rules.target, rules.columns, **options)
    return card.with_positive(random.choice(classes))


def expected(model, table, reasons=REASONS):
    """What `antrules predict` adds, by name. Only EXP, POWER and curves are approximate."""
    columns = {}
    has_curve = any(each.is_curve for each in getattr(model, "characteristics", None) or ())
    for output in predictions(model, table, reasons, warn=False):
        values = output.values if output.codes is None else output.values[output.codes]
        columns[output.name] = values.tolist()
        rounded = output.name.startswith("probability") or model.link is LOG
        if rounded and values.dtype.kind == "f":
            columns[output.name] = [pytest.approx(v, rel=1e-9, abs=1e-200) for v in values.tolist()]
        elif (has_curve or output.name.startswith("risk_")) and values.dtype.kind == "f":
            least = 1e-9 if has_curve else 1e-15
            columns[output.name] = [pytest.approx(v, rel=1e-12, abs=least) for v in values.tolist()]
    return columns


def assert_close(found, model, table, reasons, without=()):
    """`found` has what `antrules predict` adds, to twelve digits, if the model knows it."""
    for name, values in expected(model, table, reasons).items():
        if name in without or (name.startswith("probability") and not model.has_probabilities):
            assert name not in found
            continue
        wanted = [pytest.approx(v, rel=1e-12) if type(v) is float else v for v in values]
        assert found[name] == wanted, name
