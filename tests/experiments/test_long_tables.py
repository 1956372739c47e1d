import re
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB

from antrules import AntrulesError, CN2Classifier, RuleList, Scorecard, ScorecardRegressor
from antrules.cli import main
from antrules.errors import AntrulesWarning
from antrules.experiments import Dataset, evaluate
from antrules.report import make_report

random = np.random.default_rng(0)
TABLE = pd.DataFrame({"x": random.normal(size=3000).round(1), "z": random.integers(99, size=3000)})
TABLE["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(3000) // 30, "D")
TABLE["y"] = np.where(4 * TABLE["x"] + random.logistic(size=3000) > 6, "bad", "good")
LAZY = dd.from_pandas(TABLE, npartitions=3)
RISKY = RuleList.parse("target y: bad, good\nIF x > 1.5 THEN bad\nELSE good")


@pytest.mark.parametrize(
    ("learner", "target", "roles"),
    [
        (CN2Classifier(), "y", {}),
        (CN2Classifier(), "y", {"times": "day"}),
        (CN2Classifier(), "y", {"groups": "z"}),
        (ScorecardRegressor(), "z", {}),
    ],
)
def test_a_short_dask_frame_gives_the_figures_of_the_frame_in_memory(learner, target, roles):
    def values(frame):
        data = Dataset(frame[["x"]], frame[target], **{role: frame[c] for role, c in roles.items()})
        return evaluate(learner, data, cv=2, n_jobs=1).values().tolist()

    assert values(LAZY) == values(TABLE)


def test_a_long_frame_is_sampled_and_weighted_back(monkeypatch):
    monkeypatch.setattr("antrules.binning.sampling.MOST_ROWS", 800)
    with pytest.warns(AntrulesWarning, match="sample of .* of the 3,000 rows"):
        result = evaluate(CN2Classifier(), LAZY[["x", "z"]], LAZY["y"], cv=2, n_jobs=1)
    good = (TABLE["y"] == "good").mean()
    assert (result.data.y == "good").mean() < good - 0.1
    assert result.baseline.mean("accuracy") == pytest.approx(good, abs=0.01)


def test_other_libraries_learners_need_the_frame_in_memory():
    with pytest.raises(AntrulesError, match="Compute it first"):
        evaluate(GaussianNB(), LAZY[["x"]], LAZY["y"])


def test_a_folder_gives_the_figures_of_one_file(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("antrules.cli.studies.user_cache_dir", lambda _: tmp_path)
    LAZY.to_parquet("parts", write_index=False)
    TABLE.to_parquet("whole.parquet")

    def figures(path):
        assert main(f"evaluate {path} -t y -a cn2 --time day --folds 2 --jobs 1".split()) == 0
        return [line for line in capsys.readouterr().out.splitlines() if "seconds" not in line]

    assert figures("parts") == figures("whole.parquet")
    quick = "--no-curve --resamples 0 --bootstraps 0 --no-peers --out page.html"
    assert main(f"report parts -t y -a cn2 --by z --ignore z --time day {quick}".split()) == 0
    assert "Risks, by z" in Path("page.html").read_text(encoding="utf-8")


@pytest.fixture
def sampling(monkeypatch, tmp_path):
    """The table is now too long for the sample. It is also a file, and a folder."""
    monkeypatch.setattr("antrules.binning.sampling.MOST_ROWS", 800)
    monkeypatch.setattr("antrules.cli.studies.user_cache_dir", lambda _: tmp_path)
    monkeypatch.chdir(tmp_path)
    TABLE.to_parquet("whole.parquet")
    Path("parts").mkdir()
    TABLE[:1000].astype({"z": float}).to_parquet("parts/1.parquet", index=False)
    TABLE[1000:].astype({"y": "category"}).to_parquet("parts/2.parquet", index=False)


def test_test_rows_are_never_sampled(sampling, capsys):
    later = TABLE.assign(x=TABLE["x"] + 0.01)
    lazy = dd.from_pandas(later, npartitions=2)
    data = Dataset(LAZY[["x"]], LAZY["y"], test=Dataset(lazy[["x"]], lazy["y"]))
    with pytest.warns(AntrulesWarning, match="The models come from a sample"):
        result = evaluate(CN2Classifier(), data, keep=True)
    assert len(result.data) < 1000
    assert result.confusion.sum() == 3000
    assert result.mean() == pytest.approx(result.outcomes[0].model.score(later[["x"]], later["y"]))
    lazy.to_parquet("later", write_index=False)
    assert (
        main(["evaluate", "parts", "--test", "later", "-t", "y", "-a", "cn2", "-o", "a.csv"]) == 0
    )
    assert pd.read_csv("a.csv")["test_rows"].tolist() == [3000]
    assert "The models come from a sample" in capsys.readouterr().err


def test_a_finished_model_is_reported_on_every_row(sampling):
    rules = RISKY.refit(TABLE, TABLE["y"])
    quick = {"resamples": 0, "bootstraps": 0, "curve": False}
    report = make_report(rules, LAZY[["x", "z"]], LAZY["y"], **quick)
    assert report.training.n_rows == 3000
    assert (
        report.training.figures == make_report(rules, TABLE, TABLE["y"], **quick).training.figures
    )
    rules.save("m.rules")
    options = "--no-curve --resamples 0 --bootstraps 0"
    for data in ("parts", "whole.parquet"):
        assert main(f"report {data} --rules m.rules {options} -o {data}.html".split()) == 0
    sources = re.compile('<dl id="sources">.*?</dl>', re.DOTALL)  # with their names and digests
    pages = [Path(f"{data}.html").read_text("utf-8") for data in ("whole.parquet", "parts")]
    assert sources.sub("", pages[0]) == sources.sub("", pages[1])


def test_finished_rules_are_sent_to_check():
    with pytest.raises(AntrulesError, match=r"rules\.check"):
        evaluate(RISKY, TABLE, TABLE["y"])


@pytest.mark.filterwarnings("ignore::antrules.errors.AntrulesWarning")
def test_row_numbers_are_not_taken_for_those_of_the_sample(sampling):
    with pytest.raises(AntrulesError, match="row numbers do not apply"):
        evaluate(CN2Classifier(), LAZY[["x"]], LAZY["y"], cv=[(np.arange(99), np.arange(99, 200))])


@pytest.mark.parametrize(
    ("first", "second", "target"),
    [
        ("IF x > 1.5 THEN bad\nELSE good", "IF z > 90 THEN bad\nIF x > 2 THEN odd\nELSE good", "y"),
        ("START 40\nIF x > 0 ADD 5", "START 50\nADD 2 PER x FROM -1 TO 1", "z"),
    ],
)
def test_a_dask_frame_is_diffed_as_in_memory(first, second, target):
    table = TABLE.assign(w=TABLE["z"] / 7, y=TABLE["y"].mask(TABLE.index == 2500, "new"))
    form = RuleList if target == "y" else Scorecard
    models = [form.parse(text).refit(TABLE, TABLE[target]) for text in (first, second)]
    whole, lazy = (
        models[0].diff(models[1], rows, rows[target], rows["w"])
        for rows in (table, dd.from_pandas(table, npartitions=3))
    )
    assert len(whole.rows) > 100
    assert (lazy.rows.tolist(), lazy.after) == (whole.rows.tolist(), whole.after)
    assert str(lazy) == str(whole)


def test_a_folder_is_diffed_and_explained_as_one_file(sampling, capsys):
    RISKY.save("a.rules")
    Path("b.rules").write_text("IF z > 90 THEN bad\nELSE good")

    def said(data):
        assert main(f"diff a.rules b.rules --data {data} -t y".split()) == 0
        assert main(f"explain a.rules {data} --row 2222".split()) == 0
        return capsys.readouterr().out

    assert said("parts") == said("whole.parquet")
    TABLE.astype({"z": str}).to_parquet("parts/3.parquet", index=False)
    assert main(["diff", "a.rules", "b.rules", "--data", "parts"]) == 1
    assert "column 'z': its files hold double and int64 and" in capsys.readouterr().err
