"""The analyst's controls and the choice of a form, on the command line."""

import numpy as np
import pandas as pd
import pytest

import antrules
from antrules import cli
from antrules.experiments import forms

RANDOM = np.random.default_rng(0)
X = pd.DataFrame(RANDOM.integers(0, 100, (1200, 10)), columns=[*"abcdefghij"])
HOMES = RANDOM.choice(["own", "rent", "65+"], len(X))
RISKS = (X.sum(axis=1) - 480) / 50 + (HOMES == "rent") + RANDOM.logistic(size=len(X))
ADDING = X.assign(home=HOMES, died=(RISKS > 0) * 1)
CRISP = X[[*"abcd"]].assign(y=np.where((X.a > 50) & (X.b > 30) | (X.c < 10), "stop", "go"))


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("antrules.experiments.quick.MOST_SECONDS", 1000)
    ADDING.to_csv("adding.csv", index=False)
    CRISP.to_csv("crisp.csv", index=False)

    def run(line, status=0):
        found, said = cli.main(line.split()), capsys.readouterr()
        assert found == status, said.err
        return said.err

    return run


def test_the_options_reach_the_file_and_outlive_a_refit(run):
    said = run(
        "fit adding.csv -t died -a scorecard --no-validation --out card.rules --scale 300:850 "
        "--bins a=25,50 --bins home=65++own,rent --special b=0,99 --increasing c --peak d=0 "
        "--any-trend e --forbid i,j --max-columns 7 --min-support 20"
    )
    assert "The event is died = 1." in said
    card = antrules.load("card.rules")
    assert card.goal.constraints == {
        "monotone": (("c", "increasing", 1), ("d", "peak", 0), ("e", "any", 1)),
        "bins": (("a", (25, 50)), ("home", (("65+", "own"), ("rent",)))),
        "special": (("b", (0, 99)),),
        "forbid": ("i", "j"),
        "max_columns": 7,
        "min_support": 20,
        "total_range": (300, 850),
    }
    ADDING[:500].assign(c=99 - ADDING.c).to_csv("later.csv", index=False)
    run("refit card.rules later.csv --points --out new.rules")
    new = antrules.load("new.rules")
    assert new.numbers != card.numbers and new.goal == card.goal
    assert new.total_range[0] == 300 and new.total_range[1] in (849, 850)
    # The rows now go against the trend of `c`, so its points level out.
    assert np.ptp(new.points(ADDING)["c"]) < np.ptp(card.points(ADDING)["c"]) / 3
    assert (new.totals(ADDING.assign(c=99)) <= new.totals(ADDING.assign(c=1))).all()


def test_auto_takes_the_form_that_cross_validates_better(run):
    assert "Chose a scorecard." in run(
        "fit adding.csv -t died -a auto --no-validation --out a.rules"
    )
    assert "Chose a list." in run("fit crisp.csv -t y -a auto --no-validation --out c.rules")
    assert [antrules.load(f"{name}.rules").form for name in "ac"] == ["scorecard", "list"]
    assert "the only form" in run("fit crisp.csv -t y -a auto --no-validation --max-points 5")


def test_auto_validates_its_choice_as_a_plain_fit_would(run):
    verdicts = {
        run(f"fit crisp.csv -t y -a {name}").splitlines()[-1] for name in ("auto", "colony")
    }
    assert len(verdicts) == 1 and "5-fold" in verdicts.pop()


def test_fit_says_when_the_other_form_is_clearly_better(run):
    assert "A scorecard is clearly better" in run("fit adding.csv -t died")
    assert "clearly better" not in run("fit adding.csv -t died -a colony")


def test_the_other_form_is_not_run_unless_its_stand_in_shows_promise(run, monkeypatch):
    tried, evaluated = [], forms.quiet_evaluation
    monkeypatch.setattr(
        forms, "quiet_evaluation", lambda *given: tried.append(given) or evaluated(*given)
    )
    assert "clearly better" not in run("fit crisp.csv -t y")
    assert [type(learner).__name__ for learner, *_ in tried] == ["RidgeClassifier"]


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("fit adding.csv -t died --max-rules 3 --max-rules 4", 2, "only once"),
        ("fit adding.csv -t died --max-points 5", 1, "--algorithm scorecard"),
        ("fit adding.csv -t died -a scorecard --scale 600", 1, "POINTS:ODDS:DOUBLE"),
        ("fit adding.csv -t died -a scorecard --bins a", 1, "COLUMN=A,B,C"),
        ("fit adding.csv -t died --ordered died", 1, "--ordered"),
        ("evaluate adding.csv -t died -a auto", 1, "is for `antrules fit`"),
    ],
)
def test_what_would_have_no_effect_is_refused(run, line, status, message):
    assert message in run(line, status)
