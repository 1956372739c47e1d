"""Whole jobs in a real Chromium."""

import subprocess
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from sklearn.metrics import recall_score, roc_auc_score

import antrules
from antrules import RuleList, Scorecard
from antrules.cli import main
from antrules.experiments.data import Dataset
from antrules.workbench.assets import module
from antrules.workbench.rows import Rows
from tests.report.conftest import window  # noqa: F401
from tests.workbench.tables import CARD, DATA, LIST, Page, X, y

ROWS = Rows.of(DATA["two"], DATA["two"].cases.target)


class Tab:
    def __init__(self, page):
        self.page, self.url, self.faults = page, "", []
        self.listeners = {
            "request": lambda r: r.url.startswith(self.url) or self.faults.append(r.url),
            "console": lambda message: self.faults.append(message.text),
            "pageerror": lambda error: self.faults.append(error),
        }

    def visit(self, url):
        self.url = url
        self.page.goto(url)
        self.wait()

    def wait(self):
        self.page.wait_for_selector("[aria-busy=false]")
        assert self.page.locator(".error").all_inner_texts() == []

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name, exact=True).click()
        self.wait()

    def drag(self, handle, right=0, down=0):
        handle.scroll_into_view_if_needed()
        box, mouse = handle.bounding_box(), self.page.mouse
        mouse.move(x := box["x"] + box["width"] / 2, y := box["y"] + box["height"] / 2)
        mouse.down()
        mouse.move(x + right, y + down, steps=2)
        mouse.up()
        self.wait()

    def tab_to(self, name):
        for _ in range(150):
            focused = "document.activeElement.ariaLabel ?? document.activeElement.textContent"
            if self.page.evaluate(focused) == name:
                return self
            self.page.keyboard.press("Tab")
        raise AssertionError(f"The keyboard does not reach {name}.")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.wait()

    def enter(self, text):
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.insert_text(text[:-1])
        self.press(text[-1], "Enter")

    @property
    def last(self):
        return self.page.inner_text(".last")

    def figures(self, name):
        rows = self.page.get_by_role("table", name=name).locator("tbody tr").all_inner_texts()
        return {row.split("\t")[0]: row.split("\t")[2] for row in rows}


@pytest.fixture
def tab(window):  # noqa: F811
    window.goto("about:blank")
    window.set_viewport_size({"width": 1500, "height": 900})
    tab = Tab(window)
    for event, listener in tab.listeners.items():
        window.on(event, listener)
    yield tab
    for event, listener in tab.listeners.items():
        window.remove_listener(event, listener)
    assert tab.faults == []


def assert_gives(model, part, shown):
    rows, truth = X.iloc[part.positions], y.iloc[part.positions]
    risks = model.predict_proba(rows)[:, model.target.classes.index("bad")]
    assert shown["ROC-AUC"] == f"{roc_auc_score(truth == 'bad', risks):.3f}"
    assert shown["Recall"] == f"{recall_score(truth, model.predict(rows), pos_label='bad'):.1%}"
    assert shown["Conditions"] == str(model.n_conditions)


EDIT = ["edit", "loans.parquet", "--no-browser", "--history", "loans.edits"]


@pytest.fixture
def started_here(serve, tmp_path, monkeypatch, capsys):
    """The command in this process. It is not told to end, so it cannot save anything then."""
    X.assign(status=y).to_parquet(tmp_path / "loans.parquet")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(
        "antrules.cli.edit.Server",
        lambda workbench, port: SimpleNamespace(url=serve(workbench), run=lambda: None),
    )
    assert not main(EDIT)
    return capsys.readouterr().out.strip()


@contextmanager
def command(*options):
    arguments = [sys.executable, "-m", "antrules", *EDIT, *options]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()


def test_from_a_file_to_a_signed_card_with_the_mouse(tab, started_here, tmp_path):
    page = tab.page
    page.set_default_timeout(300_000)  # a first fit compiles
    tab.visit(started_here)
    tab.click("status", "radio")
    page.get_by_label("Read joined as").select_option("Leave out")
    tab.click("Learn a list and a scorecard")
    tab.click("Edit the scorecard")
    page.set_default_timeout(30_000)
    age, home = (page.get_by_role("region", name=name, exact=True) for name in ("age", "home"))
    tab.drag(age.locator(".cut rect").first, right=-14)
    assert tab.last.startswith("age: moved the cut")
    age.locator(".area").first.dblclick(position={"x": 8, "y": 3})
    tab.wait()
    assert tab.last.startswith("age: added a cut")
    tab.drag(age.locator(".points").last, down=-25)
    assert tab.last.startswith("age: gave [missing]")
    chip = home.locator(".chip", has_text="boat")
    chip.drag_to(home.locator("tr", has=page.get_by_text("rent", exact=True)))
    tab.wait()
    assert tab.last.startswith('home: moved "boat"')
    tab.click("Drop phone")
    tab.click("Fit the rest again")
    tab.drag(page.locator(".marker"), right=40)
    assert tab.last.startswith("Moved the cut-off")
    shown = tab.figures("Live figures")
    page.reload()
    tab.wait()
    assert tab.figures("Live figures") == shown
    with command("--target", "status", "--ignore", "joined") as url:
        tab.visit(url)
        assert tab.figures("Live figures") == shown
        tab.click("Save…")
        tab.click("Sign off and open the sealed rows")
        tab.click("Write")
    saved = antrules.load(tmp_path / "status.rules")
    assert_gives(saved, ROWS.live, shown)
    assert_gives(saved, ROWS.sealed, tab.figures("Sealed figures"))
    assert "phone" not in saved.columns_by_name
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "loans.edits",
        "loans.parquet",
        "status.rules",
    ]


def save_by_keyboard(tab, path):
    tab.tab_to("Save…").press("Enter")
    tab.enter(str(path))
    saved = antrules.load(path)
    assert_gives(saved, ROWS.live, tab.figures("Live figures"))
    return saved


def test_a_card_with_the_keyboard_alone(tab, serve, tmp_path):
    tab.visit(serve(Page(Scorecard.parse(CARD), tmp_path / "history").editor.workbench))
    tab.tab_to("Add column").press("Enter")
    assert tab.last == "Added debt"
    tab.tab_to("Cut at 30 in age").enter("25")
    tab.tab_to("Points for age: 25 to under 60").enter("6")
    tab.tab_to("Split age: 25 to under 60").press("Enter", "ControlOrMeta+z")
    tab.tab_to("Move the value of home").press("Enter")
    tab.tab_to("Move the cut-off").press("ArrowRight", "ArrowRight")
    assert tab.last.startswith("Moved the cut-off")
    saved = save_by_keyboard(tab, tmp_path / "card.rules")
    age, home, _ = saved.characteristics
    assert (age.bins[1].values, age.bins[1].points) == ((25, 60), 6)
    assert ("boat",) in [each.values for each in home.bins]


def test_a_list_with_the_keyboard_alone(tab, serve, tmp_path):
    tab.visit(serve(Page(RuleList.parse(LIST), tmp_path / "history").editor.workbench))
    tab.tab_to("Value of debt in Rule 1").enter("4500")
    tab.tab_to("Move Rule 2 up").press("Enter")
    tab.tab_to("Remove age in Rule 1").press("Enter")
    tab.tab_to("The model's text").press("ControlOrMeta+Home")
    tab.page.keyboard.insert_text('IF grade = "A" THEN good\n')
    tab.press("ControlOrMeta+Enter")
    saved = save_by_keyboard(tab, tmp_path / "list.rules")
    assert [[test.values for test in rule.conditions] for rule in saved.rules] == [
        [("A",)],
        [("rent",)],
        [(4500,)],
    ]


def test_the_widget_edits_the_model_in_python_and_names_stay_text(tab, tmp_path):
    name, value = "<script>document.title = 'ran'</script>", '"><img src=x>'
    table = X[["debt"]].assign(**{name: X.home.replace("rent", value)})
    editor = Page(antrules.ScorecardClassifier(), tmp_path / "history", Dataset(table, y)).editor
    tab.page.expose_function("answer", editor.workbench.answer)
    tab.page.evaluate(
        """async (source) => {
            const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
            const model = {
                on: (_, handler) => (model.receive = handler),
                send: async ({ id, request }) =>
                    model.receive({ id, reply: await answer(request) }),
            };
            (await import(url)).default.render({ model, el: document.body });
        }""",
        module(),
    )
    tab.wait()
    for panel in ("Calibration", "Subgroups", "Changes", "One case", "Ideas", "History", "Finish"):
        tab.click(panel)
        assert tab.page.locator("script, img").count() == 0
    assert value in tab.page.locator(".chip").all_inner_texts()
    tab.click(f"Drop {name}")
    assert [*editor.model.columns_by_name] == ["debt"]
