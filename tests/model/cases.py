"""Random lists with tables to match, and a plain reference for what they decide."""

import math
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import cache
from random import Random

import numpy as np
import pyarrow as pa
from hypothesis import HealthCheck, settings

from antrules.frames.columns import USUAL_BLANKS, Column, Kind, Target
from antrules.frames.scalars import TRUTH_WORDS, tidied
from antrules.frames.vocabulary import folded
from antrules.model.conditions import Condition, Op
from antrules.model.rule_list import Rule, RuleList

AWKWARD = [
    *("'); DROP TABLE t;--", "<script>alert(1)</script>", 'say "x"', "a,b", "a=b", "#1", "{x}"),
    *("two\nlines", "cr\rlf", "tab\t", "back\\slash\\", "`tick`", "[b]", "%s ? :x $1", " pad "),
    *("IF", "and", "missing", "always", "column", "true", "NULL", "007", "1", "1.0", "-2", "NaN"),
    *(
        "größe",
        "年龄",
        "عمر",
        "😀",
        "“smart”",
        "it's",
        "\u2028",
        "\x1b[31m",
        '"""',
        "=1+1",
        "a-b",
        "ın",
    ),
]
FLOATS = [
    *(0.0, -0.0, 0.1, 0.3, 22.5, -7.25, 1e-12, 1.5e-12, 3e-5, 1e15, 1e15 + 0.125, 1 / 3),
    *(16777217.0, 2.0**53, 1e17, 2.0**63, 1e22, 3e38, -1e39, 1e300),
]
WHOLES = [0, 1, -1, 22, 23, 2**24 + 1, 10**15, 2**53, 2**53 + 1, 10**17 + 1, 2**63 - 1, -(2**63)]
MOMENTS = [
    datetime(2021, 3, 28) + timedelta(microseconds=step)
    for step in (0, 1, -1, 500_000, 59_999_999, 3_600_000_000, 86_400_000_000, -(10**16))
]
DAYS = [date(2020, 2, 28), date(2020, 2, 29), date(1969, 12, 31), date(9999, 12, 31)]
STORAGE = {
    "float64": (Kind.NUMBER, pa.float64()),
    "float32": (Kind.NUMBER, pa.float32()),
    "int64": (Kind.NUMBER, pa.int64()),
    "text": (Kind.CATEGORY, pa.string()),
    "ordered": (Kind.ORDERED, pa.string()),
    "boolean": (Kind.BOOLEAN, pa.bool_()),
    "date": (Kind.DATE, pa.date32()),
    "timestamp": (Kind.TIMESTAMP, pa.timestamp("us")),
    "zoned": (Kind.TIMESTAMP, pa.timestamp("us", "Europe/Paris")),
}
_CODE_POINTS = (0x80, 0x250, 0xD800, 0x110000)  # ASCII, Latin, most scripts, and all


def _text(random):
    if random.random() < 0.5:
        return random.choice(AWKWARD)
    codes = [random.randrange(1, random.choice(_CODE_POINTS)) for _ in range(random.randrange(5))]
    return "".join(chr(code) for code in codes if not 0xD800 <= code < 0xE000)


def _texts(random, count, is_allowed, key):
    found = {}
    while len(found) < count:
        if is_allowed(text := _text(random)):
            found[key(text)] = text
    return [*found.values()]


def _is_plain(text):
    """The reference below matches text exactly, so no two words may be spellings of one value."""
    return tidied(text) not in USUAL_BLANKS | {"NA"} and folded(text) not in TRUTH_WORDS


def _one_value(text):
    return folded(text).removesuffix(".0")


def examples(count):
    return settings(
        max_examples=count,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )


@dataclass
class Case:
    rules: RuleList
    storage: dict  # by column name
    rows: list

    def table(self):
        return pa.table(
            {
                name: pa.array([row[name] for row in self.rows], STORAGE[storage][1])
                for name, storage in self.storage.items()
            }
        )

    def deciding(self):
        return [reference_index(self.rules, row) for row in self.rows]


def reference_index(rules, row):
    columns = {column.name: column for column in rules.columns}
    for index, rule in enumerate(rules.rules):
        if all(_holds(c, columns[c.column], row[c.column]) for c in rule.conditions):
            return index
    return len(rules.rules)


def _holds(condition, column, value):
    op, wanted = condition.op, list(condition.values)
    if value is None or value != value or value in column.blanks:
        return op == "is missing" or condition.or_missing
    if not wanted:
        return op == "is not missing"
    if isinstance(value, date):
        aware = getattr(value, "tzinfo", None)
        value = np.datetime64(value.astimezone(UTC).replace(tzinfo=None) if aware else value)
    value = dict(column.spellings).get(value, value)
    if op in ("in", "not in"):
        return (value in wanted) == (op == "in")
    bound = wanted[0]
    if column.kind == "ordered":
        if value not in column.values:
            return False
        value, bound = column.values.index(value), column.values.index(bound)
    return {"<=": value <= bound, ">": value > bound, "<": value < bound, ">=": value >= bound}[op]


@cache
def cases(count):
    """The same for every test that asks for them."""
    return [random_case(Random(seed)) for seed in range(count)]


def random_case(random, storages=tuple(STORAGE)):
    names = _texts(random, random.randint(1, 3), bool, str.casefold)
    words = _texts(random, 5, _is_plain, _one_value)
    storage = {name: random.choice(storages) for name in names}
    described = [_column(name, j, storage[name], words, random) for j, name in enumerate(names)]
    classes = random.choice([sorted(words[:3]), [False, True], [-5, 7, 10**12], [0.5, 2.0]])
    rules = [
        Rule(
            tuple(
                _condition(*random.choice(described)[:2], random)
                for _ in range(random.choice([1] * 8 + [2] * 8 + [3, 3, 3, 0]))
            ),
            random.choice(classes),
        )
        for _ in range(random.choice([0, 1, 2, 3, 4, 5, 6]))
    ]
    columns = tuple(column for column, _, _ in described)
    listed = RuleList(tuple(rules), classes[0], Target(words[4], tuple(classes)), columns)
    counts = [[random.choice([0, 3, 40, 2.125]) for _ in classes] for _ in range(len(rules) + 1)]
    rows = [
        {column.name: random.choice([*values, None]) for column, _, values in described}
        for _ in range(30)
    ]
    return Case(listed.with_counts(np.array(counts)), storage, rows)


def _column(name, position, storage, words, random):
    """The column, values for conditions to name, and values for rows: on and beside those."""
    kind = STORAGE[storage][0]
    if kind == Kind.NUMBER:
        bounds = random.sample(FLOATS + WHOLES, 3)
        if storage == "int64":
            near = [math.floor(bound) + step for bound in bounds for step in (-1, 0, 1)]
            values = [min(max(value, -(2**63)), 2**63 - 1) for value in near]
        else:
            with np.errstate(over="ignore"):
                held = np.array(bounds, np.float64).astype(storage)
            near = [np.nextafter(held, -np.inf), held, np.nextafter(held, np.inf)]
            values = [*np.concatenate(near).tolist(), math.inf, -math.inf, math.nan]
        return Column(name, kind, position), bounds, values
    if kind in (Kind.CATEGORY, Kind.ORDERED):
        known = tuple(words[:3]) if kind == Kind.ORDERED or random.random() < 0.5 else ()
        spellings = ((words[3], words[0]),) if words[0] and random.random() < 0.3 else ()
        blanks = (words[4],) if random.random() < 0.3 else ()
        return Column(name, kind, position, known, None, spellings, blanks), words[:3], words
    if kind == Kind.BOOLEAN:
        return Column(name, kind, position), [False, True], [False, True]
    moments = DAYS if kind == Kind.DATE else MOMENTS
    bounds = [np.datetime64(moment) for moment in moments]
    if storage != "zoned":
        return Column(name, kind, position), bounds, moments
    zoned = [moment.replace(tzinfo=UTC) for moment in moments]
    return Column(name, kind, position, timezone="Europe/Paris"), bounds, zoned


def _condition(column, values, random):
    comparisons = [Op.AT_MOST, Op.ABOVE, Op.BELOW, Op.AT_LEAST] * column.kind.has_order
    op = random.choice([Op.MISSING, Op.PRESENT, *[Op.IN, Op.NOT_IN, *comparisons] * 3])
    if op in (Op.MISSING, Op.PRESENT):
        return Condition(column.name, op)
    count = 1 if op in comparisons else random.choice([1, 2])
    return Condition(column.name, op, tuple(random.sample(values, count)), random.random() < 0.3)
