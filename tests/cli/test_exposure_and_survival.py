"""Exposure and survival on the command line."""

import io
from pathlib import Path

import pandas as pd
import pytest

import antrules
from antrules import cli
from antrules.errors import AntrulesWarning
from tests.model.at_risk import TEXTS, counted, people

ROWS = people(1500, late=True)
SURVIVAL = "--target days --event died --entry joined --horizon 365 --ignore claims --ignore years"
RATES = "--target claims --exposure years --ignore days --ignore died --ignore joined"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    ROWS.assign(died=ROWS.died.map({True: "yes", False: "no"})).to_csv("rows.csv", index=False)
    Path("folder").mkdir()
    for part in range(3):
        ROWS[500 * part :][:500].to_parquet(f"folder/{part}.parquet")

    def run(line, status=0):
        found, said = cli.main(line.split()), capsys.readouterr()
        assert (found == 0) == (status == 0), said.err
        return said.err if status else said.out

    return run


@pytest.mark.parametrize("form", ["scorecard", "colony"])
@pytest.mark.parametrize("options", [SURVIVAL, RATES], ids=["survival", "rates"])
def test_a_file_and_a_folder_give_one_model_that_names_its_columns(run, options, form):
    models = []
    for data in ("rows.csv", "folder"):
        run(f"fit {data} {options} --algorithm {form} --no-validation --out model.rules")
        models.append(antrules.load("model.rules"))
        assert "No problems found" in run(f"check model.rules {data}")
    first, second = models
    assert first.target == second.target and first.counts == second.counts
    assert first.columns_by_name.keys() == {"age", "grade"}
    parts = {"exposure": "years"} if options is RATES else {"event": "died", "entry": "joined"}
    assert first.target.parts == parts


@pytest.mark.parametrize("name", TEXTS)
def test_the_commands_take_their_columns_from_the_model(run, name):
    text = TEXTS[name].replace("time to died", "time to died, from joined")
    Path("old.rules").write_text(text)
    run("refit old.rules folder --points --out new.rules")
    model = antrules.load("new.rules")
    assert model == counted(text, ROWS, points=True)
    assert ("# in years" in text) == ("# in years" in Path("new.rules").read_text())
    assert "(95% interval " in run("diff old.rules new.rules --data rows.csv")
    assert "Prediction: " in run("explain new.rules rows.csv --row 1")
    found = pd.read_csv(io.StringIO(run("predict new.rules rows.csv")))
    assert found.prediction.to_numpy() == pytest.approx(model.predict(ROWS))
    if model.curves:
        found = pd.read_csv(io.StringIO(run("predict new.rules rows.csv --horizon 500")))
        assert found.risk_500.to_numpy() == pytest.approx(model.predict_risk(ROWS, 500))


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        (
            {"days": ROWS.days.mask(ROWS.index == 4, -3)},
            SURVIVAL,
            "line 6, column 'days'",
        ),
        ({"died": 0}, SURVIVAL, "No row has the event"),
        ({"died": ROWS.index % 3}, SURVIVAL, "competing events"),
        ({"died": ROWS.grade}, SURVIVAL, "column 'died': The event is 'I"),
        ({"years": 0}, RATES, "the exposure is zero but the amount is not"),
        ({"claims": 0}, RATES, "Every amount is zero"),
        ({}, "--target days --event days", "both the target and the event"),
        ({}, "--target days --entry joined", "with --event as well"),
        ({}, "--target days --task survival", "with --event as well"),
        ({}, "--target days --event died --exposure years", "does not go with"),
        ({}, "--target days --event died --task amounts", "Leave --task out"),
        ({}, "--target days --event died --horizon 99999", "horizon"),
    ],
)
def test_bad_outcomes_are_named(run, changes, options, message):
    ROWS.assign(**changes).to_csv("bad.csv", index=False)
    assert message in run(f"fit bad.csv {options} --no-validation", status=1)


@pytest.mark.parametrize(
    ("options", "measure"), [(SURVIVAL, "Concordance"), (RATES, "Deviance explained")]
)
def test_the_studies_and_the_report_keep_the_outcomes_names(run, options, measure):
    assert measure in run(f"evaluate folder {options} --folds 2 --jobs 1")
    run(f"curve rows.csv {options} --sizes 2 --folds 2 --jobs 1 --save-rules sizes")
    quick = "--resamples 0 --bootstraps 0 --no-curve --no-peers"
    assert measure in run(f"report rows.csv {options} {quick} --holdout 0 --save-rules all.rules")
    targets = [antrules.load(path).target for path in ("sizes/max-2.rules", "all.rules")]
    assert targets[0] == targets[1]
    assert targets[0].name == options.split()[1]
    assert measure in run(f"report rows.csv --rules all.rules {quick}")


def test_rows_that_lack_a_part_are_left_out(run):
    ROWS.assign(died=ROWS.died.mask(ROWS.index < 7)).to_csv("gaps.csv", index=False)
    assert "START 0  [rows 1493," in run(f"fit gaps.csv {SURVIVAL} --no-validation")


def test_two_classes_beside_a_follow_up_time_are_pointed_to_survival():
    X = ROWS[["age"]].assign(futime=ROWS.days)
    with pytest.warns(AntrulesWarning, match="--target futime --event"):
        antrules.ScorecardClassifier().fit(X, ROWS.died)
