from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix

from antrules import AntrulesError, ColonyClassifier, RuleList
from antrules.experiments import Dataset
from antrules.frames.table import Table
from antrules.report import make_report, studies
from antrules.report.formats import percent
from antrules.report.shares import Share
from antrules.report.subgroups import subgroups

QUICK = {"resamples": 0, "curve": False}
LEARNER = ColonyClassifier(effort=0.1)
RULES = replace(RuleList.parse("IF age > 60 THEN ill\nELSE well"), learned_rows=6)
TRAINING = pd.DataFrame({"age": [20, 30, 40, 65, 70, 80]}), ["well"] * 3 + ["ill"] * 3
TEST = pd.DataFrame({"age": [61, 62, 63, 21, 22]}), ["ill", "ill", "well", "well", "ill"]


def patients(n_rows=400):
    random = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "name": [f"Patient-{row:04}" for row in range(n_rows)],
            "dose": random.normal(size=n_rows),
            "ward": random.choice(["east", "west"], n_rows),
        }
    )
    return X, np.where((X["dose"] > 0.5) ^ (random.random(n_rows) < 0.1), "ill", "well")


def test_the_figures_of_a_small_case():
    report = make_report(RULES, *TRAINING, test=TEST, **QUICK)
    assert report.is_held_out
    assert report.test.coverage == (Share(3, 5), Share(2, 5))
    assert report.test.precision == (Share(2, 3), Share(1, 2))
    assert report.test.confusion.counts.tolist() == [[2, 1], [1, 1]]
    assert report.training.confusion.accuracy == Share(6, 6)


def test_weights_count():
    test = Dataset(*TEST, sample_weight=[1, 1, 8, 1, 0])
    report = make_report(RULES, *TRAINING, test=test, **QUICK)
    assert report.test.precision == (Share(2, 10), Share(1, 1))
    assert report.test.confusion.recall("well") == Share(1, 9)


def test_a_class_that_only_the_test_has_counts_as_a_mistake():
    report = make_report(RULES, *TRAINING, test=(TEST[0], [*TEST[1][:4], "gone"]), **QUICK)
    assert report.test.confusion.recall("gone") == Share(0, 1)
    assert "gone" in report.html()


@pytest.mark.parametrize(
    ("least", "verdict", "word"), [(0.6, "passed", "Met"), (0.7, "failed", "Missed")]
)
def test_a_floor_is_judged_on_the_first_screen(least, verdict, word):
    learner = ColonyClassifier(min_precision={"ill": least})
    page = make_report(RULES, *TRAINING, test=TEST, learner=learner, **QUICK).html()
    opening = page.partition("</header>")[0]
    assert f'class="card {verdict}" id="test-precision"' in opening
    assert f"{word} on the held-out rows: it is 66.7% (2 of 3)" in opening
    assert "could go either way" in opening


def test_a_fitted_estimator_is_reported_as_it_is():
    X, y = patients()
    fitted = ColonyClassifier().fit(X[:300], y[:300])
    report = make_report(fitted, X[:300], y[:300], test=(X[300:], y[300:]), by="ward", **QUICK)
    assert report.rules is fitted.rules_
    for ward, rows in X[300:].groupby("ward"):
        expected = confusion_matrix(y[rows.index], fitted.predict(rows))
        assert report.subgroups[ward].counts.tolist() == expected.tolist()


def test_nothing_but_the_held_out_figures_depends_on_the_held_out_rows(short_curve):
    X, y = patients()
    one, other = (
        make_report(LEARNER, Dataset(X, labels, times=range(400)), resamples=2, n_jobs=1)
        for labels in (y, np.append(y[:300], y[300:][::-1]))
    )
    assert (one.rules, one.studies) == (other.rules, other.studies)
    assert one.studies.curve
    assert one.studies.recurrence
    assert one.test.confusion.accuracy.value > other.test.confusion.accuracy.value + 0.2


def test_the_words_held_out_are_kept_for_rows_that_are(short_curve):
    X, y = patients()
    unrecorded = replace(RULES, learned_rows=None)
    pinned = ColonyClassifier(pinned="IF dose > 2 THEN ill", effort=0.1)
    for report in (
        make_report(RULES, *TRAINING, **QUICK),
        make_report(unrecorded, *TRAINING, test=TEST, **QUICK),
        make_report(pinned, X, y, resamples=2, n_jobs=1),
        make_report(ColonyClassifier().fit(X, y), X, y, by="ward", show_rows=1, **QUICK),
    ):
        assert "held-out" not in report.html().lower()
        about_data = [each for _, at, each in report.document.findings() if at.id == "record"]
        assert about_data[0].verdict in ("caution", "unchecked")


def test_rows_are_shown_only_on_request():
    X, y = patients()
    rules = RuleList.parse("IF dose > 0.5 THEN ill\nELSE well")
    wrong = X["dose"][rules.predict(X) != y].map(repr).tolist()
    page = make_report(rules, X, y, by="name", **QUICK).html()
    assert not any(cell in page for cell in [*X["name"], *X["dose"].map(repr)])
    page = make_report(rules, X, y, show_rows=2, **QUICK).html()
    assert [dose for dose in X["dose"].map(repr) if dose in page] == wrong[:2]


def test_the_studies_sample_a_long_table_and_say_so(monkeypatch):
    monkeypatch.setattr(studies, "MOST_ROWS", 200)
    report = make_report(LEARNER, *patients(), resamples=2, curve=False, n_jobs=1)
    assert "a sample of 200 of the training rows" in report.html()


def test_a_study_that_cannot_be_run_says_why():
    page = make_report(RULES, TRAINING[0][1:5], TRAINING[1][1:5], resamples=0).html()
    assert "This could not be measured. 4 row(s) cannot fill 5 parts." in page


def test_many_classes_give_the_commonest_mistakes():
    labels = [f"c{index}" for index in range(30)] + ["c7"] * 4
    report = make_report(RuleList.parse("ELSE c0"), np.zeros((34, 1)), labels, **QUICK)
    assert report.training.confusion.commonest_mistakes(1) == [("c7", "c0", 5)]
    assert "The commonest mistakes" in report.html()


@pytest.mark.parametrize(
    ("values", "sizes"),
    [
        (
            ["b"] * 6 + ["a"] * 5 + ["c", "d", None],
            {"a": 5, "b": 6, "(all other values)": 2, "(missing)": 1},
        ),
        ([10] * 5 + [9] * 5, {"9": 5, "10": 5}),
        (pd.to_datetime(["2024-03-01"] * 5).date, {"2024-03-01": 5}),
        (
            range(40),
            {
                "at most 9": 10,
                "above 9 and at most 19": 10,
                "above 19 and at most 29": 10,
                "above 29": 10,
            },
        ),
    ],
)
def test_subgroups(values, sizes):
    groups = subgroups(Table.of(pd.DataFrame({"by": values})))
    assert [(name, rows.sum()) for name, rows in groups.items()] == [*sizes.items()]


@pytest.mark.parametrize(
    ("share", "text"),
    [
        (0, "0.0%"),
        (0.0004, "<0.1%"),
        (0.5, "50.0%"),
        (0.999, "99.9%"),
        (0.9996, ">99.9%"),
        (1, "100.0%"),
    ],
)
def test_rounding_never_claims_all_or_none(share, text):
    assert percent(share) == text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "Age"}, "Did you mean 'age'"),
        ({"by": ["a", "b"]}, "a value for each of 6 rows"),
        ({"show_rows": -1}, "whole number"),
        ({"learner": ColonyClassifier(min_recall={"il": 0.9})}, "no class 'il'"),
        ({"test": (pd.DataFrame({"years": [1]}), ["ill"])}, "age"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(AntrulesError, match=message):
        make_report(RULES, *TRAINING, **QUICK, **options)
