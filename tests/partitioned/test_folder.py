import io
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
import pandas as pd
import pytest

from antrules import AntrulesError, RuleList
from antrules.cli import main
from antrules.partitioned.folder import Folder
from antrules.partitioned.labelled_folder import LabelledFolder
from antrules.partitioned.sample import Sample
from antrules.tables.labelled import Roles
from tests.partitioned.tables import cut, fitted, table

FRAME = table()


@pytest.fixture
def run(capsys):
    def run(*arguments, status=0):
        assert main([*map(str, arguments)]) == status, capsys.readouterr().err
        return capsys.readouterr()

    return run


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "table").mkdir()
    return tmp_path / "table"


def write(folder, pieces):
    for number, piece in enumerate(pieces, 8):  # part.10 follows part.9
        piece.to_parquet(folder / f"part.{number}.parquet", row_group_size=700)
    return folder


@pytest.mark.parametrize(
    ("options", "labels"),
    [
        ("--ignore w", pd.Categorical(["b", "c", "a"], ["unused", "a", "b", "c"])),
        ("--ignore w", pd.array([False, True, True])),
        ("--weight w --categorical visits --missing blue", pd.array(["1", "2", "3"])),
        ("--weight w --weight-kind sampling --max-rules 2", pd.array([7, -1, 2])),
        ("--weight w --jobs 1", np.array([0.0, 1.0, 2.0])),
    ],
)
def test_a_folder_gives_the_rules_of_one_file(run, folder, options, labels, monkeypatch):
    monkeypatch.setattr("antrules.tables.formats.parquet.BATCH_CELLS", 1)  # several batches a file
    frame = FRAME.assign(w=np.arange(len(FRAME)) % 3, id=[f"c{n}" for n in range(len(FRAME))])
    frame["y"] = pd.Series(labels[pd.factorize(frame.y)[0]]).where(frame.index >= 40)
    options = [*options.split(), "--no-validation"]
    frame.to_parquet(folder.with_suffix(".parquet"))
    pieces = cut(frame, [30, 30, 5000])
    write(folder, [*pieces[:-1], pieces[-1][frame.columns[::-1]]])
    whole = run("fit", folder.with_suffix(".parquet"), "-t", "y", *options)
    parts = run("fit", folder, "-t", "y", *options)
    assert parts.out == whole.out
    assert "Left out 40 row(s) without a label" in parts.err
    assert f"{5960 if '--ignore' in options else 3974:,} rows in 4 files" in parts.err


def test_subfolders_give_columns_and_the_target(run, folder):
    frame = FRAME.assign(colour=FRAME.colour.replace({"blue": None, "green": "a/b"}), code="007")
    frame.to_parquet(folder, partition_cols=["y", "colour", "member", "visits", "code"])
    rules = RuleList.parse(run("fit", folder, "-t", "y").out)
    assert rules.columns_by_name["colour"].values == ("a/b", "red")
    assert rules.columns_by_name["member"].kind == "boolean"
    assert np.array_equal(rules.counts, pd.crosstab(rules.apply(frame), frame.y))
    rules.save(model := folder.with_suffix(".rules"))
    predicted = pd.read_csv(io.StringIO(run("predict", model, folder).out), dtype={"code": str})
    assert set(predicted.code) == {"007"}
    assert predicted.visits.sum() == frame.visits.sum()
    assert predicted.rule.value_counts().sort_index().tolist() == [*map(sum, rules.counts)]


def test_predictions_are_those_of_one_file(run, folder):
    fitted(FRAME).rules_.save(model := folder / "model.rules")
    frame = FRAME.assign(colour=FRAME.colour.where(FRAME.index % 1000 > 0, "pink"))
    frame.to_parquet(folder.with_suffix(".parquet"))
    write(folder, cut(frame, [0, 10, 3000]))
    for junk in ("_SUCCESS", ".part.8.parquet.crc", "_draft.parquet"):
        (folder / junk).touch()
    (folder / "part.11.parquet").rename(folder / "part.11")
    parts = run("predict", model, folder)
    assert parts.out == run("predict", model, folder.with_suffix(".parquet")).out
    assert parts.err.count("'pink'") == 1
    assert "Left out 1 file(s) that are not Parquet, such as model.rules" in parts.err


def test_a_folder_needs_no_dask_and_predicting_no_numba(folder):
    fitted(FRAME).rules_.save(model := folder.with_suffix(".rules"))
    code = f"""
import sys
from antrules.cli import main
sys.modules["dask"] = sys.modules["distributed"] = None
assert main(["predict", {str(model)!r}, {str(folder)!r}]) == 0 and "numba" not in sys.modules
assert main(["fit", {str(folder)!r}, "-t", "y"]) == 0
"""
    write(folder, [FRAME[:300]])
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)


@pytest.mark.parametrize(
    ("second", "options", "message"),
    [
        (FRAME.drop(columns="day"), [], "part.9.parquet has no column 'day'"),
        (FRAME.assign(new=1), [], "part.9.parquet has a column 'new'"),
        (FRAME.assign(amount="much"), [], "'amount' has the type category in"),
        (FRAME.assign(y=FRAME.index.astype(str)), [], "the limit is 1,000"),
        (
            FRAME,
            ["--weight", "amount"],
            "part.8.parquet, row 4, column 'amount': the weight is missing",
        ),
        (FRAME, ["--weight", "y"], "both"),
        (FRAME, ["--weight-kind", "sampling"], "needs --weight"),
        (FRAME, ["--ignore", ",".join(FRAME.columns[:-1])], "no column to learn from"),
        (FRAME, ["--algorithm", "gbap"], "only --algorithm colony"),
        (FRAME, ["--target", "colur"], "Did you mean 'colour'"),
    ],
)
def test_a_bad_folder_is_refused(run, folder, second, options, message):
    write(folder, [FRAME.assign(amount=np.where(FRAME.index == 3, np.nan, 1)), second])
    target = [] if "--target" in options else ["-t", "y"]
    assert message in run("fit", folder, *target, *options, status=1).err


def test_a_frequency_is_whole(run, folder):
    write(folder, [FRAME.assign(w=1), FRAME.assign(w=0.5)])
    refusal = run("fit", folder, "-t", "y", "--weight", "w", "--weight-kind", "frequency", status=1)
    assert "part.9.parquet, row 1, column 'w': a frequency is a whole number" in refusal.err


def test_what_is_no_plain_table_is_refused(run, folder):
    assert "without Parquet files" in run("fit", folder, "-t", "y", status=1).err
    (write(folder, [FRAME]) / "_delta_log").mkdir()
    assert "deleted rows" in run("fit", folder, "-t", "y", status=1).err
    refusal = run("fit", folder / "part.8.parquet", "-t", "y", "--scheduler", "unused", status=1)
    assert "--scheduler is for a folder" in refusal.err


def test_an_output_never_replaces_a_file_of_the_table(run, folder):
    file = (write(folder, [FRAME]) / "part.8.parquet").rename(folder / "part-8")
    assert "also an input" in run("fit", folder, "-t", "y", "--out", file, status=1).err
    assert pd.read_parquet(file).equals(FRAME)


def test_threads_give_up_when_told(folder):
    stop, files = Event(), Folder(write(folder, [FRAME]))
    stop.set()
    with ThreadPoolExecutor(1) as pool, pytest.raises(AntrulesError, match="gave up"):
        Sample.drawn_from(LabelledFolder(files, Roles("y"), {0: None}, pool, stop))
