"""Every page's `sh` and `python` blocks are run in order, and its `bash` blocks are parsed."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from antrules import ColonyClassifier, RuleList, Scorecard
from antrules.cli import main

DOCS = Path(__file__).parents[2] / "docs"
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
PLAIN_COMMAND = re.compile(r"^antrules ([^\n|&;<>$`*?~(){}]*)$", re.MULTILINE)
PAGES = {
    page.relative_to(DOCS).as_posix(): page.read_text(encoding="utf-8")
    for page in [*sorted(DOCS.rglob("*.md")), DOCS / ".." / "README.md"]
}

pytestmark = pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")


def run_shell(code):
    """A command that needs nothing of the shell runs in this process, which saves starting one."""
    for place, part in enumerate(PLAIN_COMMAND.split(code.replace("\\\n", " "))):
        if place % 2:
            assert main(shlex.split(part, comments=True)) == 0, part
        elif part.strip():
            subprocess.run(["bash", "-eo", "pipefail", "-c", part], check=True)


@pytest.fixture
def run_page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)

    def run(name, **given):
        """Returns the languages of the blocks that ran."""
        page, names, languages = DOCS / name, {"__name__": "__main__", **given}, set()
        text = PAGES[name]
        for block in BLOCK.finditer(text):
            language, code = block.groups()
            languages.add(language)
            if language == "sh":
                run_shell(code)
            else:
                blank_lines = "\n" * text.count("\n", 0, block.start(2))  # for true line numbers
                exec(compile(blank_lines + code, str(page), "exec"), names)
        return languages

    return run


def test_the_tutorial_does_what_it_says(run_page):
    assert run_page("tutorials/rule-list.md") == {"sh", "python"}
    steered, edited = RuleList.load("steered.rules"), RuleList.load("edited.rules")
    assert 1 <= steered.n_conditions <= 6
    assert {*steered.labels} == {"benign", "malignant"}
    assert not any("texture" in column.name for column in steered.columns)
    assert edited.rules[1:] == steered.rules
    assert sum(map(sum, edited.counts)) == 398
    page = Path("report.html").read_text(encoding="utf-8")
    assert "held-out rows played no part" in page
    assert "worst_concave_points is above 0.13" in page


def test_the_tutorial_on_risk_does_what_it_says(run_page):
    assert run_page("tutorials/scorecard.md") == {"sh", "python"}
    assert "Gives the target away: recovered" in Path("notes.txt").read_text(encoding="utf-8")
    card = Scorecard.load("loans.rules")
    assert 1 <= card.n_conditions <= 14
    assert not {"recovered", "region", "opened", "loan_id"} & card.columns_by_name.keys()
    page = Path("report.html").read_text(encoding="utf-8")
    assert all(text in page for text in ("at most 10%", "Boosted trees", "they are the latest"))
    assert "probability_default" in Path("scored.csv").read_text(encoding="utf-8")
    assert Path("alert.txt").exists()
    assert "shifted (PSI" in Path("monitoring.html").read_text(encoding="utf-8")


TESTED_ABOVE = {"tutorials/rule-list.md", "tutorials/scorecard.md"}


@pytest.fixture
def loans(tmp_path):
    """Writes the files that the pages' examples name, and returns the variables that they use."""
    random, n = np.random.default_rng(0), 400
    X = pd.DataFrame(
        {
            "checking": random.choice(["none", "low", "high"], n),
            "duration": random.integers(6, 49, n),
            "region": random.choice(["north", "south"], n),
            "sex": random.choice(["female", "male"], n),
        }
    )
    risk = np.where((X.checking != "none") & (X.duration > 24), 0.8, 0.1)
    y = pd.Series(np.where(random.random(n) < risk, "bad", "good"), name="outcome")
    table, later = X.assign(outcome=y)[:300], X.assign(outcome=y)[300:]
    table.to_csv(tmp_path / "loans.csv", index=False)
    table.assign(name="Lee").to_excel(tmp_path / "loans.xlsx", sheet_name="2024", index=False)
    later.to_csv(tmp_path / "new.csv", index=False)
    later.to_csv(tmp_path / "later.csv", index=False)
    later = later.assign(opened=pd.date_range("2024-01-01", periods=len(later)))
    for folder, rows in (("loans", table), ("later", later)):
        (tmp_path / folder).mkdir()
        rows.to_parquet(tmp_path / folder / "part.parquet", index=False)
    rules = ColonyClassifier().fit(X[:300], y[:300]).rules_
    for name in ("loans.rules", "edited.rules"):
        rules.save(tmp_path / name)
    return {"X": X[:300], "y": y[:300], "X_new": X[300:], "y_new": y[300:]}


@pytest.mark.parametrize(
    "name",
    [name for name, text in PAGES.items() if BLOCK.search(text) and name not in TESTED_ABOVE],
)
def test_the_examples_run(name, run_page, loans):
    assert run_page(name, **loans)


@pytest.mark.parametrize("name", [name for name, text in PAGES.items() if "```bash" in text])
def test_the_commands_that_are_not_run_have_known_options(name):
    blocks = "".join(re.findall(r"^```bash\n(.*?)^```$", PAGES[name], re.MULTILINE | re.DOTALL))
    for line in re.findall(r"^antrules (.*)", blocks.replace("\\\n", " "), re.MULTILINE):
        assert main([*shlex.split(line, comments=True), "--help"]) == 0, line


def test_an_unknown_option_is_refused_before_the_help():
    assert main(["fit", "loans.csv", "--no-such-option", "--help"]) == 2
