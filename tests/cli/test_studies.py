import csv
import io
from pathlib import Path

import numpy as np
import pytest

from antrules.cli import main
from antrules.cli.studies import split_list
from antrules.experiments import local_runner


@pytest.fixture(autouse=True)
def tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("antrules.cli.studies.user_cache_dir", lambda _: tmp_path)
    x = np.random.default_rng(0).integers(100, size=120)
    rows = [
        f"{value},p{row // 10},2024-{1 + row // 10:02}-01,{'high' if value > 70 else 'low'}\n"
        for row, value in enumerate(x)
    ]
    Path("a.csv").write_text("x,patient,day,risk\n" + "".join(rows))
    Path("b.csv").write_text("x,patient,day,level\n" + "".join(rows[:60]))
    Path("test.csv").write_text("risk,day,x,patient\nhigh,,99,new\nlow,,1,new\nhigh,,2,new\n")


def records(capsys, command):
    assert main([*command.split(), "-t", "risk", "--jobs", "1", "--format", "csv"]) == 0
    return list(csv.DictReader(io.StringIO(capsys.readouterr().out)))


@pytest.mark.parametrize(
    ("options", "sizes"),
    [
        ("", [(108, 12)] * 10),
        ("--folds 3 --repeats 2", [(80, 40)] * 6),
        ("--holdout 0.2", [(96, 24)] * 10),
        ("--time day --folds 3", [(30, 30), (60, 30), (90, 30)]),
        ("--time day --holdout 0.25", [(90, 30)]),
        ("--group patient --folds 12", [(110, 10)] * 12),
        ("--test test.csv", [(120, 3)]),
    ],
)
def test_evaluate_splits_as_asked(capsys, options, sizes):
    rows = records(capsys, f"evaluate a.csv -a cn2 {options}")
    assert [(int(row["train_rows"]), int(row["test_rows"])) for row in rows] == sizes
    accuracy = np.mean([float(row["accuracy"]) for row in rows])
    assert accuracy == pytest.approx(2 / 3) if "--test" in options else accuracy > 0.9


def test_the_ending_of_the_output_chooses_its_format():
    for name, mark in ("r.md", "| --- |"), ("r.tex", r"\toprule"), ("r.txt", "Majority class\n"):
        assert main(f"evaluate a.csv -t risk -a cn2 --folds 2 --jobs 1 --out {name}".split()) == 0
        assert mark in Path(name).read_text("utf-8")


def test_compare_takes_settings_for_each_learner_and_a_target_for_each_table(capsys):
    learners = "-a cn2 -a ant-miner:max_ants=5,max_uncovered=1000"
    rows = records(capsys, f"compare a.csv b.csv --target-of b=level --folds 2 {learners}")
    assert [(row["table"], row["rank"]) for row in rows] == [
        (table, rank) for table in "ab" for rank in ("1.0", "2.0")
    ]
    assert [row["rules"] for row in rows[1::2]] == ["0.0", "0.0"]


def test_compare_draws_the_ranks_by_the_conditions_read(capsys):
    learners = "-a cn2 -a ant-miner:max_ants=5,max_uncovered=1000 -a cn2:beam_width=1"
    options = "--target-of b=level --folds 2 --measure conditions_read --plot ranks.svg"
    rows = records(capsys, f"compare a.csv b.csv {learners} {options}")
    assert [(row["conditions_read"], row["rank"]) for row in rows[1::3]] == [("0.0", "1.0")] * 2
    assert float(rows[0]["conditions_read"]) >= 1
    assert "Nemenyi" in Path("ranks.svg").read_text("utf-8")


def test_sweep_varies_a_parameter_and_draws_it(capsys):
    rows = records(capsys, "sweep a.csv -a gbap --vary n-ants=1,3 --folds 2 --plot box.svg")
    assert [(row["parameter"], row["value"]) for row in rows] == [("n_ants", n) for n in "1133"]
    assert "n_ants" in Path("box.svg").read_text("utf-8")
    assert split_list("1, None,{'a': 1, 'b': 2},") == ["1", "None", "{'a': 1, 'b': 2}"]


def test_an_interrupted_command_resumes_by_itself(capsys, monkeypatch, tmp_path):
    fit_and_score, calls = local_runner.fit_and_score, []

    def interrupted_once(fit, keep):
        calls.append(1)
        if len(calls) == 7:
            raise KeyboardInterrupt
        return fit_and_score(fit, keep)

    monkeypatch.setattr(local_runner, "fit_and_score", interrupted_once)
    command = ["evaluate", "a.csv", "-t", "risk", "-a", "cn2", "--jobs", "1"]
    assert main(command) == 130
    assert main(command) == 0
    assert len(calls) == 10 + 1
    assert "unfinished run" in capsys.readouterr().err
    assert not list((tmp_path / "unfinished").iterdir())


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("evaluate a.csv --folds 3 --holdout 0.2", "--folds or --holdout"),
        ("evaluate a.csv --holdout 20", "between 0 and 1"),
        ("evaluate a.csv --time patient", "these are text"),
        ("evaluate a.csv --positive hihg", "Did you mean 'high'"),
        ("evaluate a.csv --journal a.csv", "also an input"),
        ("evaluate a.csv --journal b.csv", "as a journal"),
        ("compare a.csv --plot ranks.png", "three learners"),
        ("compare a.csv b.csv", "Table 'b'"),
        ("compare a.csv ./a.csv", "given twice"),
        ("compare a.csv b.csv --target-of c=level", "no table 'c'"),
        ("compare a.csv b.csv --test test.csv", "one table"),
        ("sweep a.csv --vary beam_width", "NAME=A,B"),
        ("sweep a.csv --vary beam_width=1,x", "Got 'x'"),
        ("sweep a.csv --vary beam_width=1 --plot box.gif", "End it in"),
    ],
)
def test_mistakes_are_explained(capsys, command, message):
    assert main([*command.split(), "-t", "risk", "-a", "cn2"]) == 1
    assert message in capsys.readouterr().err
