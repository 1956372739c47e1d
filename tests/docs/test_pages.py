"""Pages whose `sh` and `python` blocks are run in order, in an empty folder."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from antrules import RuleList, Scorecard

DOCS = Path(__file__).parents[2] / "docs"
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```$", re.MULTILINE | re.DOTALL)

pytestmark = pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")


@pytest.fixture
def run_page(tmp_path, monkeypatch, without_workers):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)

    def run(name):
        """Returns the languages of the blocks that ran."""
        page, names, languages = DOCS / name, {"__name__": "__main__"}, set()
        text = page.read_text(encoding="utf-8")
        for block in BLOCK.finditer(text):
            language, code = block.groups()
            languages.add(language)
            if language == "sh":
                subprocess.run(["bash", "-eo", "pipefail", "-c", code], check=True)
            else:
                blank_lines = "\n" * text.count("\n", 0, block.start(2))  # for true line numbers
                exec(compile(blank_lines + code, str(page), "exec"), names)
        return languages

    return run


def test_the_tutorial_does_what_it_says(run_page):
    assert run_page("tutorial.md") == {"sh", "python"}
    steered, edited = RuleList.load("steered.rules"), RuleList.load("edited.rules")
    assert 1 <= steered.n_conditions <= 6
    assert {*steered.labels} == {"benign", "malignant"}
    assert not any("texture" in column.name for column in steered.columns)
    assert edited.rules[1:] == steered.rules
    assert sum(map(sum, edited.counts)) == 398
    page = Path("report.html").read_text(encoding="utf-8")
    assert "On the held-out rows" in page
    assert "worst_concave_points is above 0.13" in page


def test_the_tutorial_on_risk_does_what_it_says(run_page):
    assert run_page("tutorial-risk.md") == {"sh", "python"}
    assert "Gives the target away: recovered" in Path("notes.txt").read_text(encoding="utf-8")
    card = Scorecard.load("loans.rules")
    assert 1 <= card.n_conditions <= 14
    assert not {"recovered", "region", "opened", "loan_id"} & card.columns_by_name.keys()
    page = Path("report.html").read_text(encoding="utf-8")
    assert all(text in page for text in ("at most 10%", "Boosted trees", "they are the latest"))
    assert "probability_default" in Path("scored.csv").read_text(encoding="utf-8")
    assert Path("alert.txt").exists()
    assert "<b>shifted</b>" in Path("monitoring.html").read_text(encoding="utf-8")


def test_the_page_on_extending_runs(run_page):
    assert "python" in run_page("extending.md")
