"""A reader who has only the page gets what `predict` gives. Nothing here reads the model."""

import math
import operator
import re
from itertools import chain

import numpy as np
import pandas as pd
import pytest

from antrules import ColonyClassifier, Scorecard, ScorecardClassifier, ScorecardRegressor
from antrules.report import make_report

QUICK = {"resamples": 0, "curve": False, "peers": False}
COMPARISONS = {
    "at most": operator.le,
    "above": operator.gt,
    "below": operator.lt,
    "at least": operator.ge,
}
N = r"(-?[\d.,]+)"
RANGES = {
    f"under {N}": lambda x, high: x < high,
    f"{N} to under {N}": lambda x, low, high: low <= x < high,
    f"{N} or more": lambda x, low: x >= low,
    f"{N} or less": lambda x, high: x <= high,
    f"over {N} to {N}": lambda x, low, high: low < x <= high,
    f"over {N}": lambda x, low: x > low,
}


def applicants(seed, n):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {"income": random.integers(10, 90, n) * 1000.0, "age": random.normal(45, 12, n)}
    )
    X["home"] = random.choice(["rent", "owner", "parents"], n)
    signal = (50_000 - X["income"]) / 20_000 + (X["home"] == "rent") * (0.5 + (X["age"] < 40))
    X.loc[random.random(n) < 0.1, "income"] = np.nan
    return X, signal, random


X, SIGNAL, random = applicants(0, 2000)
BAD = np.where(SIGNAL + random.logistic(size=2000) > 1.5, "bad", "good")
PRICE = 1000 * np.exp(SIGNAL / 3 + X["age"] / 50 + random.normal(0, 0.2, 2000))
NEW = applicants(1, 150)[0]
NEW.loc[:9, "home"], NEW.loc[10:19, "age"], NEW.loc[20:24, "age"] = "boat", np.nan, 500
OLD_CARD = """
target outcome: bad, good
points for bad: 0 is even odds, and 5 more double them
START -9
IF income <= 30000 ADD 4
IF income <= 50000 ADD 3
IF home = rent AND age < 40 ADD 6
"""


def number(text):
    return float(text.replace(",", "").removesuffix("%"))


def holds(words, row):
    name, test = re.fullmatch(r"(\w+) is (.*)", words).groups()
    if pd.isna(value := row[name]) or test in ("missing", "not missing"):
        return bool(pd.isna(value)) == (test == "missing" or test.endswith("(or missing)"))
    if found := re.match(f"({'|'.join(COMPARISONS)}) {N}", test):
        return COMPARISONS[found[1]](value, number(found[2]))
    return (f'"{value}"' in test) != test.startswith(("not ", "none of "))


def all_hold(words, row):
    tests = re.split(r"\sand (?=\w+ is )", words.removeprefix("If "))
    return all(holds(test, row) for test in tests)


def times_of(text, row):
    premise, _, units = text.partition(": for each ")
    if premise != "Always" and not all_hold(premise, row):
        return 0
    if not units:
        return 1
    step, name, *numbers = re.fullmatch(
        f"{N} of (.*) above {N}, up to {N}; missing counts as {N}", units
    ).groups()
    low, high, blank = map(number, numbers)
    return (np.clip(blank if pd.isna(row[name]) else row[name], low, high) - low) / number(step)


def points_in(lines, value, multiplies):
    def of(word):
        return [points for text, points in lines if word in text.split()]

    if pd.isna(value):
        return of("missing")[0]
    if isinstance(value, str):
        return ([points for text, points in lines if f'"{value}"' in text] or of("other"))[0]
    if knots := [(number(text[3:]), points) for text, points in lines if text.startswith("at ")]:
        places, heights = np.transpose(knots)
        if multiplies:
            return np.exp(np.interp(value, places, np.log(heights)))
        return np.interp(value, places, heights)
    [points] = [
        points
        for text, points in lines
        for pattern, fits in RANGES.items()
        if (found := re.fullmatch(pattern, text)) and fits(value, *map(number, found.groups()))
    ]
    return points


def cells(page, selector):
    return page.locator(selector).evaluate_all(
        "all => all.map(row => [...row.children].map(cell => cell.innerText))"
    )


def opened(page, model, y, X=X):
    report = make_report(model, X, y, **QUICK)
    page.set_content(report.html())
    return report.rules, page


def totals(page, rows):
    multiplies = "multiply by its factor" in page.inner_text("#reading")
    starts = [*map(number, page.locator("#reading .start").all_inner_texts())]
    blocks = []
    for first, *figures in cells(page, ".scorecard tbody tr"):
        if figures:
            blocks[-1][1].append((first, number(figures[0])))
        else:
            blocks.append((first.split()[0], []))
    for _, row in rows.iterrows():
        effects = [*starts]
        for name, lines in blocks:
            if name == "Further":
                applied = [(points, times_of(text, row)) for text, points in lines]
                effects += [points**n if multiplies else points * n for points, n in applied]
            else:
                effects.append(points_in(lines, row[name], multiplies))
        yield math.prod(effects) if multiplies else sum(effects)


def risk_at(total, table):
    [risk] = [
        risk
        for text, risk in table
        if {"≤": operator.le, "≥": operator.ge}.get(text[0], operator.eq)(
            total, number(text.lstrip("≤≥"))
        )
    ]
    return number(risk.lstrip("<>")) / 100


@pytest.mark.filterwarnings("ignore::antrules.errors.AntrulesWarning")
@pytest.mark.parametrize(
    "model",
    [ScorecardClassifier(), ScorecardClassifier(scale=(600, 50, 20)), Scorecard.parse(OLD_CARD)],
    ids=["usual", "lender", "format 2"],
)
def test_a_risk(window, model):
    card, page = opened(window, model, BAD)
    found, table = np.array([*totals(page, NEW)]), cells(page, "#table-totals li")
    assert [risk_at(total, table) for total in found] == pytest.approx(
        card.predict_proba(NEW)[:, 0], abs=0.001
    )
    reaches = found >= number(page.inner_text("#reading .cutoff"))
    assert (reaches == (card.predict(NEW) == page.inner_text("#reading .label"))).all()
    assert len({*found}) > 3


@pytest.mark.filterwarnings("ignore::antrules.errors.AntrulesWarning")
@pytest.mark.parametrize("objective", ["squared_error", "poisson"])
def test_an_amount_and_its_interval(window, objective):
    card, page = opened(window, ScorecardRegressor(objective=objective), PRICE)
    assert "curve" in page.inner_text("#table-card")
    low, high = (page.locator(f"#reading .{end}").all_inner_texts() for end in ("below", "above"))
    limits = number(low[0]) if low else -np.inf, number(high[0]) if high else np.inf
    found = np.clip([*totals(page, NEW)], *limits)
    assert found == pytest.approx(card.predict(NEW), rel=1e-9)

    bands, wider = (cells(page, f"#table-{name} tbody tr") for name in ("interval", "widenings"))
    combined = operator.mul if "multiply" in page.inner_text("#table-interval") else operator.add
    least = re.search(f"No end is below {N}\\.", page.inner_text("#rules"))
    for amount, (_, row), bounds in zip(
        found, NEW.iterrows(), card.predict_interval(NEW), strict=True
    ):
        band = next(b for b in bands if b is bands[-1] or amount < number(b[1]))
        width = math.prod(number(factor) for words, factor in wider if holds(words, row))
        ends = amount + width * (combined(amount, np.array([*map(number, band[-2:])])) - amount)
        assert ends.clip(number(least[1]) if least else -np.inf) == pytest.approx(bounds)

    *steps, total = cells(page, "#table-example tbody tr")
    shown = [
        zip(names.split(" and "), values.split(", "), strict=True) for names, values, *_ in steps
    ]
    case = {name: v if name == "home" else number(v) for name, v in chain(*shown) if name in NEW}
    worked = (math.prod if card.multiplies else sum)(number(step[3]) for step in steps)
    assert [worked, number(total[3])] == pytest.approx([card.predict_one(case)] * 2, rel=1e-5)


@pytest.mark.filterwarnings("ignore::antrules.errors.AntrulesWarning")
def test_a_list(window):
    rules, page = opened(window, ColonyClassifier(effort=0.2), BAD)
    table = cells(page, "#table-rules tbody tr")
    deciding = [
        next(line for line in table if line[1] == "Otherwise" or all_hold(line[1], row))
        for _, row in NEW.iterrows()
    ]
    assert [line[2] for line in deciding] == rules.predict(NEW).tolist()
    risks = [number(line[3]) / 100 for line in deciding]
    assert risks == pytest.approx(rules.predict_proba(NEW)[:, 0], abs=0.001)


def test_twelve_columns_and_every_total_print_on_one_page(window):
    random, names = np.random.default_rng(0), [f"characteristic_{k}" for k in range(12)]
    lines = [f"IF {name} >= {cut} ADD 9" for name in names for cut in (20, 40, 70)]
    start = "target y: bad, good\npoints for good: 600 is odds of 50 to 1, and 20 more double them"
    card = Scorecard.parse("\n".join([start, "START 380", *lines]))
    table = pd.DataFrame(random.uniform(0, 100, (400, 12)), columns=names)
    _, page = opened(window, card, np.where(random.random(400) < 0.3, "bad", "good"), table)
    assert page.locator(".scorecard tbody tr:not(.heading)").count() == 60
    assert page.locator("#table-totals li").count() > 240
    page.add_style_tag(content="body > :not(#rules) { display: none; }")
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=paper))) == 1, paper
