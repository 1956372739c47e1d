import csv
import hashlib
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from antrules import RuleList
from antrules.cli import main

QUICK = "--resamples 0 --bootstraps 0 --no-curve --no-peers"


def antrules(line):
    return main([*line.split(), "--jobs", "1"])


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    table = pd.DataFrame({"debt": random.random(400), "sex": random.choice(["f", "m"], 400)})
    table["code"] = random.choice(["7", "8", "x9"], 400)
    table["outcome"] = np.where((table["debt"] > 0.6) | (table["sex"] == "m"), "bad", "good")
    for name, rows in {"all": table, "train": table[:300], "test": table[300:]}.items():
        rows.to_csv(f"{name}.csv", index=False)


def test_the_saved_rules_are_the_reported_ones(tmp_path):
    options = (
        "--resamples 2 --bootstraps 2 --set effort=0.1 --save-rules kept.rules --out page.html"
    )
    assert antrules(f"report {tmp_path}/all.csv --target outcome {options}") == 0
    rules, page = RuleList.load("kept.rules"), Path("page.html").read_text(encoding="utf-8")
    assert (rules.target.name, rules.learned_rows) == ("outcome", 300)
    assert str(rules).splitlines()[3] in page  # the digest of its rules and counts
    assert "Rules that predict outcome" in page
    assert "all.csv</bdi>, 400 rows" in page
    for name in ("kept.rules", "all.csv"):
        assert hashlib.sha256(Path(name).read_bytes()).hexdigest() in page
    assert tmp_path.name not in page


def test_a_rule_file_is_tested_on_new_rows(capsys):
    antrules("fit train.csv --target outcome --no-validation --out m.rules")
    assert antrules(f"report train.csv --rules m.rules --test all.csv {QUICK}") == 0
    page, notes = capsys.readouterr()
    assert "of the 100 held-out rows" in page
    assert "<strong>100.0%" in page
    assert "also in the training table: 300 rows" in notes


def test_written_rules_read_the_table_as_predict_does(capsys):
    Path("m.rules").write_text("IF Job = nurse THEN bad\nELSE good\n")
    rows = "".join(f"NURSE,{i},bad\nclerk,{i},good\n" for i in range(20))
    Path("jobs.csv").write_text(f"job,age,outcome\n{rows}")
    assert antrules(f"report jobs.csv --rules m.rules -t outcome --by JOB {QUICK}") == 0
    page = capsys.readouterr().out
    assert "<strong>100.0%" in page
    assert "Rules that predict outcome" in page
    assert "Risks, by Job" in page


@pytest.mark.parametrize("options", ["--ignore SEX", "--ignore sex --test test.csv", "--group sex"])
def test_subgroups_may_go_by_a_column_that_the_learner_does_not_see(capsys, options):
    line = f"report train.csv --target outcome --by sex --save-rules m.rules {options} {QUICK}"
    assert antrules(line) == 0
    assert ", by sex" in capsys.readouterr().out
    assert "sex" not in RuleList.load("m.rules").columns_by_name


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("report train.csv --rules m.rules --test test.csv", "learned from 400 rows"),
        ("report all.csv --rules m.rules --test test.csv", "none is held out"),
        ("report all.csv --rules m.rules --holdout 0.3", "No part of DATA"),
        ("report all.csv", "--target"),
        ("report m.rules", "report DATA --rules MODEL"),
        ("evaluate m.rules loans.csv", "check MODEL DATA"),
        ("report all.csv --target outcome --by sx", "Did you mean 'sex'"),
        ("report all.csv --rules m.rules --save-rules m.rules", "also an input"),
        ("curve all.csv --target outcome --sizes 2,many", "whole numbers"),
    ],
)
def test_refusals_write_nothing(capsys, line, message):
    antrules("fit all.csv --target outcome --no-validation --out m.rules")
    assert antrules(f"{line} --out page.html") == 1
    assert message in capsys.readouterr().err
    assert not Path("page.html").exists()


def test_the_curve_gives_a_model_at_each_size_and_overwrites_none(capsys):
    line = "curve all.csv --target outcome --sizes 1,2 --folds 3 --format csv --save-rules sizes"
    assert antrules(line) == 0
    small, large = csv.DictReader(io.StringIO(capsys.readouterr().out))
    assert float(small["accuracy"]) < 0.9 < float(large["accuracy"])
    saved = RuleList.load("sizes/max-2.rules")
    assert saved == RuleList.parse(large["model"])
    assert (saved.target.name, saved.n_conditions) == ("outcome", 2)
    assert antrules(line) == 1
    assert "Name a new folder" in capsys.readouterr().err


def test_the_curves_models_record_their_weights():
    pd.read_csv("all.csv").assign(w=0.5 + np.arange(400) % 3).to_csv("all.csv", index=False)
    assert antrules("curve all.csv -t outcome --weight w --sizes 2 --folds 2 --save-rules s") == 0
    assert RuleList.load("s/max-2.rules").goal.weight == "w"


@pytest.mark.parametrize("kind", ["", "--weight-kind sampling"])
def test_a_weighted_model_is_tested_with_its_recorded_weight(capsys, kind):
    for name in ("train", "test"):
        table = pd.read_csv(f"{name}.csv")
        weights = np.arange(len(table)) % 5 + (1 if kind else 0.5)
        table.assign(w=weights).to_csv(f"{name}.csv", index=False)
    antrules(f"fit train.csv --target outcome --weight w {kind} --no-validation --out m.rules")
    assert antrules(f"report train.csv --rules m.rules --test test.csv {QUICK}") == 0
    page = capsys.readouterr().out
    assert "learned from 300 rows" in page
    assert "of the 100 held-out rows" in page
    assert "Rows count by their weights" in page


def test_a_lenders_options_and_the_tables_as_files():
    antrules("fit train.csv --target outcome --no-validation --out old.rules")
    Path("words.csv").write_text('column,label,reason,code\ndebt,Debt ratio,"=Too high, by far",\n')
    line = (
        "report train.csv -t outcome --test test.csv -a scorecard --ignore sex --by sex --by code"
    )
    line += " --positive bad --challenger old.rules --gain 1 --loss 4"
    line += " --labels words.csv --save-tables data"
    assert antrules(f"{line} {QUICK} --save-rules new.rules --out page.html") == 0
    assert "Debt ratio" in Path("page.html").read_text(encoding="utf-8")
    assert "Too high" in Path("new.rules").read_text(encoding="utf-8")
    assert "'=Too high, by far" in pd.read_csv("data/reasons.csv")["reason"].tolist()
    assert "profit" in pd.read_csv("data/cutoffs.csv")
    assert pd.read_csv("data/swap_set.csv")["rows"].sum() == 100
    assert pd.read_csv("data/subgroups_2.csv")["rows"].sum() == 100
