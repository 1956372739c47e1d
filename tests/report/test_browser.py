"""The report and the monitoring page in a real Chromium."""

import re

import numpy as np
import pandas as pd
import pytest

from antrules import (
    ColonyClassifier,
    RuleList,
    ScorecardClassifier,
    ScorecardRegressor,
    ScorecardSurvival,
)
from antrules.experiments import Dataset
from antrules.model.loading import parse
from antrules.report import make_report
from antrules.report.monitoring import monitoring_page
from tests.model.samples import RISK, SUM, counted, outcomes, table

ACTIVE = "script, img, link, a:not([href^='#']), body style"
COLUMN = "<script>document.title = 'ran'</script>"
VALUE = '"><img src=x onerror=alert(1)>{{ 7 * 7 }}'
LABEL = "</pre></td><b>'); DROP TABLE t;--"
TITLE = "</title><style>* { display: none }</style>\u202e"

random = np.random.default_rng(0)
X = pd.DataFrame({COLUMN: random.choice([VALUE, "plain"], 400), "w" * 150: random.random(400)})
signal = (X[COLUMN] == VALUE) & (X["w" * 150] > 0.3)
y = pd.Series(np.where(signal ^ (random.random(400) < 0.05), LABEL, "ok"), name="<i>")
amounts = 1e6 * (signal + X["w" * 150] + random.random(400))


@pytest.fixture(scope="module")
def report(short_curve):
    learner = ColonyClassifier(min_precision={LABEL: 0.8}, effort=0.1)
    return make_report(
        learner, X, y, by=COLUMN, show_rows=3, resamples=2, bootstraps=2, title=TITLE, n_jobs=1
    )


@pytest.fixture(scope="module")
def visit(window, tmp_path_factory):
    """Shows a page unless it is there already, and checks that it requests and logs nothing."""
    folder, events = tmp_path_factory.mktemp("pages"), []

    def show(html):
        path = folder / f"{hash(html)}.html"
        if window.url != path.as_uri():
            path.write_text(html, encoding="utf-8")
            events.clear()
            window.emulate_media(media="screen")
            window.set_viewport_size({"width": 1200, "height": 800})
            window.goto(path.as_uri())
        assert events == [path.as_uri()]
        assert window.locator(ACTIVE).count() == 0
        return window

    window.on("request", lambda request: events.append(request.url))
    window.on("console", lambda message: events.append(message))
    return show


@pytest.fixture(scope="module")
def html(report):
    return report.html()


@pytest.fixture
def page(visit, html):
    return visit(html)


def test_it_loads_nothing_and_users_text_stays_text(page):
    assert page.title() == page.inner_text("h1") == TITLE.replace("\u202e", r"\u202e")
    assert COLUMN in page.inner_text("#rules")
    assert LABEL in page.inner_text("#table-confusion")
    assert VALUE in page.inner_text("#subgroups")


def test_every_part_is_visible(page):
    for part in ("rules", "findings", "curve svg", "recurrence table", "optimism table", "record"):
        assert page.locator(f"#{part}").is_visible(), part
    for part in ("gains svg", "calibration svg", "table-cutoffs", "peers table", "benefit svg"):
        assert page.locator(f"#{part}").is_visible(), part


def test_bars_are_as_long_as_their_figures(page, report):
    lengths = page.locator("#table-rules td:last-child .bar").evaluate_all(
        "bars => bars.map(bar => bar.firstChild.offsetWidth / bar.offsetWidth)"
    )
    rates = [rate.value for rate in report.test.event_rates if rate.whole]
    assert lengths == pytest.approx(rates, abs=0.02)


def test_the_contents_lead_to_the_numbered_sections(page):
    links = page.locator("nav a").evaluate_all("all => all.map(a => [a.hash, a.innerText])")
    assert len(links) == page.locator("section").count()
    for number, (anchor, title) in enumerate(links, 1):
        assert page.inner_text(f"{anchor} > h2").split() == [str(number), *title.split()]


def test_every_table_is_also_data(page, report):
    ids = page.locator("table").evaluate_all("all => all.map(table => table.id)")
    frames = report.tables()
    assert ids == [f"table-{name}" for name in frames]
    for name, frame in frames.items():
        assert page.locator(f"#table-{name} tbody tr").count() == len(frame)


def test_the_printed_rule_file_is_the_model(page, report):
    assert RuleList.parse(page.inner_text("pre")) == report.rules


def test_the_gains_curve_is_drawn_where_its_axes_say(page, report):
    chance, *_, curve = page.locator("#gains polyline").evaluate_all(
        "lines => lines.map(line => [...line.points].map(point => [point.x, point.y]))"
    )
    shares = (np.array(curve) - chance[0]) / (np.array(chance[1]) - chance[0])
    assert shares == pytest.approx(np.array(report.test.ranking.gains()), abs=0.002)


def assert_nothing_runs_off(page):
    for media, width in (("screen", 1200), ("screen", 390), ("print", 688)):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width, (media, width)
        cells = page.locator(".stacked td").evaluate_all("all => all.map(td => td.offsetWidth)")
        assert width > 390 or min(cells) > 120


def test_nothing_runs_off_the_page(page):
    assert_nothing_runs_off(page)


def test_it_prints_on_a_few_pages(page):
    page.emulate_media(media="print")
    assert 2 <= len(re.findall(rb"/Type\s*/Page\b", page.pdf(format="A4"))) <= 14


@pytest.mark.parametrize(
    ("learner", "part", "charts"),
    [
        (ScorecardRegressor(), "exposure", ["lift", "experience"]),
        (ScorecardSurvival(horizon=[0.3, 0.6]), "event", ["risk-curves", "horizons"]),
    ],
)
def test_rates_and_survival_have_their_charts(visit, learner, part, charts):
    outcome = np.random.default_rng(1).gamma(2, 0.4 / (1 + 3 * signal))
    data = Dataset(X, outcome, **{part: pd.Series(np.ones(400), name=LABEL)})
    made = make_report(learner, data, by=COLUMN, resamples=0, curve=False, peers=False)
    page = visit(made.html())
    assert LABEL in page.inner_text("body")
    assert all(page.locator(f"#{name} svg").first.is_visible() for name in charts)
    assert_nothing_runs_off(page)


@pytest.mark.parametrize(
    ("learner", "target", "parts"),
    [
        (ScorecardClassifier(), y, ["table-totals", "distribution svg", "strategy tr.chosen"]),
        (ScorecardClassifier(), y.where(X["w" * 150] < 0.8, "far"), ["table-confusion"]),
        (ScorecardRegressor(), amounts, ["amounts svg", "table-measures"]),
    ],
)
def test_other_models_have_a_report(visit, learner, target, parts):
    made = make_report(
        learner, X, target, by=COLUMN, show_rows=2, resamples=2, bootstraps=2, curve=False, n_jobs=1
    )
    page = visit(made.html())
    assert COLUMN in page.inner_text("#rules")
    assert all(page.locator(f"#{part}").is_visible() for part in (*parts, "peers", "subgroups"))
    text = page.inner_text("header") + page.inner_text("#rules")
    assert not re.search(r"\b(nan|inf|None)\b", text)
    assert_nothing_runs_off(page)


@pytest.mark.parametrize(
    ("name", "days", "n_periods"), [("risk", 24, 24), ("list", 168, 24), ("product", 720, 24)]
)
def test_every_period_fits_on_a_phone_and_on_paper(visit, name, days, n_periods):
    rows = table(4800, 1)
    model, y = counted(name), outcomes(RISK if name != "product" else SUM, rows, 1)
    day = np.datetime64("2024-01-01") + np.arange(len(rows)) * days // len(rows)
    later = rows.assign(day=day, checking=rows.checking.mask(rows.index >= 3600))
    check = model.check(later, y, time="day")
    page = visit(monitoring_page(check, model))
    assert "Column 'checking' is blank in 100.0%" in page.inner_text("#findings li >> nth=0")
    assert check.latest[0] in page.inner_text("#psi")
    assert not re.search(r"\b(nan|inf|None|likely|Rule \d)\b", page.inner_text("body"))
    for each in ("periods", "columns_by_period"):
        names = page.locator(f"#table-{each} tbody th").all_inner_texts()
        assert len(names) == n_periods and names == sorted(names)
    assert_nothing_runs_off(page)  # which leaves the page as it is printed
    edges = page.locator("td").evaluate_all(
        "all => all.map(td => td.getBoundingClientRect().right)"
    )
    assert max(edges) <= 688
    assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format="A4"))) <= 7


def test_users_text_stays_text_in_monitoring(visit):
    rows = pd.DataFrame({COLUMN: np.arange(200.0), "<b>": np.repeat(["<u>1", "<u>2"], 100)})
    model = parse(f"IF `{COLUMN}` > 99 THEN a\nELSE b").refit(rows, ["a", "b"] * 100)
    check = model.check(rows.assign(**{COLUMN: np.nan}), time="<b>")
    page = visit(monitoring_page(check, model))
    assert page.locator("td u, th u").count() == 0
    assert COLUMN in page.inner_text("#columns")
    assert "<u>2" in page.inner_text("#findings")
