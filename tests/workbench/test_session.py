import json
import re

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import antrules
from antrules import AntrulesError, RuleList, Scorecard, ScorecardClassifier
from antrules.experiments.data import Dataset
from antrules.model.loading import parse
from tests.workbench.tables import CARD, DATA, LIST, Page, X, y

pytestmark = pytest.mark.filterwarnings("ignore:Rules rest on calendar")


@pytest.fixture
def history(tmp_path):
    return tmp_path / "history"


@pytest.fixture
def card(history):
    return Page(Scorecard.parse(CARD), history)


@pytest.fixture
def rules(history):
    return Page(RuleList.parse(LIST), history)


def bins(page, place):
    return {each["text"]: each["points"] for each in page.view["model"]["columns"][place]["bins"]}


def figure(figures, name):
    return next(row for row in figures if row["name"] == name)


def auc(model, rows):
    return roc_auc_score(rows[1] == "bad", model.predict_proba(rows[0])[:, 0])


def test_bins_are_moved_split_merged_and_regrouped(card):
    card.do("column", place=0, edit="cut", bin=1, text="25")
    card.do("column", place=0, edit="split", bin=1, text="40")
    card.do("column", place=0, edit="merge", bin=3)
    assert [*bins(card, 0)] == ["under 25", "25 to under 40", "40 or more", "missing"]
    card.do("column", place=1, edit="move", text="parents", bin=1)
    card.do("column", place=1, edit="move", text="boat")
    assert [*bins(card, 1)] == ['"owner"', '"parents", "rent"', '"boat"', "other", "missing"]


def test_an_edit_fits_only_its_own_column(card):
    home = bins(card, 1)
    card.do("column", place=0, edit="split", bin=1, text="45")
    age = bins(card, 0)
    assert age["30 to under 45"] > age["45 to under 60"]
    assert bins(card, 1) == home
    assert len(card.open("history")["steps"]) == 2


def test_a_trend_is_kept_and_a_break_of_it_is_flagged(card):
    card.do("column", place=0, edit="trend", trend="increasing")
    assert len({*[*bins(card, 0).values()][:3]}) == 1  # the rows say that it falls
    card.do("column", place=0, edit="points", bin=0, text="9")
    assert "break its trend" in card.view["model"]["columns"][0]["flags"][-1]


def test_a_search_keeps_what_is_locked_and_leaves_out_what_was_dropped(card):
    card.do("column", place=0, edit="points", bin=0, text="11")
    card.do("column", place=1, edit="drop")
    age, before = bins(card, 0), auc(card.model, card.rows("live"))
    card.do("fit_rest")
    assert bins(card, 0) == age
    assert "debt" in card.model.columns_by_name
    assert "home" not in card.model.columns_by_name
    assert auc(card.model, card.rows("live")) > before + 0.03


def test_an_offer_gives_the_figure_that_it_promised(card):
    card.open("ideas")
    best = card.do("next_best")["panel"]["offers"][0]
    assert best["description"] in ("Added debt", "Added grade", "Added phone")
    card.do("take_offer", place=0)
    assert card.view["figures"][0] == best["measure"]
    assert "has changed" in card.ask("take_offer", place=0)["error"]


def test_alternatives_keep_the_locks(card):
    card.do("column", place=0, edit="lock", lock="all")
    age = bins(card, 0)
    card.open("ideas")
    assert card.do("alternatives")["panel"]["offers"]
    card.do("take_offer", place=0)
    assert bins(card, 0) == age


def test_figures_are_those_of_the_live_rows(card):
    start, (live, truth) = card.model, card.rows("live")
    card.do("add_column", name="debt")
    shown = figure(card.view["figures"], "ROC-AUC")
    assert [shown["before"], shown["now"]] == [
        f"{auc(model, (live, truth)):.3f}" for model in (start, card.model)
    ]
    changed = start.predict(live) != card.model.predict(live)
    assert f"for {changed.sum()} of {len(live)} rows" in card.view["changed"]
    listed = card.open("changes")["rows"][0]
    assert (
        listed["now"] == card.model.predict(X.iloc[[listed["number"] - 1]])[0] != listed["before"]
    )
    renters, rent = live.home == "rent", figure(card.open("subgroups", by="home")["rows"], "rent")
    assert rent["stated"][1] == f"{card.model.predict_proba(live[renters])[:, 0].mean():.1%}"
    assert rent["observed"] == f"{(truth[renters] == 'bad').mean():.1%}"
    case = card.open("case", row=listed["place"], typed={"age": "20", "home": ""})
    row = X.iloc[listed["number"] - 1].to_dict() | {"age": 20, "home": None}
    assert case["now"] == card.model.explain(row).text


def test_survey_weights_give_the_same_intervals_in_any_unit(tmp_path):
    weights, intervals = np.random.default_rng(0).integers(100, 900, len(X)), []
    for unit in (1, 7.5):
        data = Dataset(X, y, sample_weight=weights / unit)
        page = Page(Scorecard.parse(CARD), tmp_path / f"{unit}", data)
        change = page.do("column", place=0, edit="points", bin=0, text="0")["figures"][0]
        intervals.append(change["interval"])
    assert intervals[0] == intervals[1]


def test_a_category_called_missing_is_a_value_of_the_typical_case(history):
    table = X.assign(home=X.home.replace(["boat", "owner"], "missing"))
    page = Page(RuleList.parse(LIST), history, Dataset(table, y))
    assert figure(page.open("case")["fields"], "home")["text"] == "missing"


def test_no_fit_reads_the_live_or_the_sealed_rows(card, tmp_path):
    held = np.concatenate([card.rows(part)[0].index for part in ("live", "sealed")])
    assert sorted([*held, *card.rows("fitting")[0].index]) == [*range(len(X))]
    scrambled = X.copy()
    scrambled.iloc[held] = X.iloc[held[::-1]].set_axis(held)
    other = Page(Scorecard.parse(CARD), tmp_path / "other", Dataset(scrambled, y))
    for page in (card, other):
        page.do("column", place=0, edit="split", bin=1)
        page.do("fit_rest")
        page.do("fit_numbers")
    assert str(card.model) == str(other.model)
    assert card.view["figures"] != other.view["figures"]


def test_a_model_of_all_the_rows_is_fitted_again_without_those_held_out(history, tmp_path):
    model = ScorecardClassifier().fit(X, y).rules_
    page = Page(model, history)
    assert "without the held-out rows" in page.view["last"]["description"]
    assert "flatter" in page.view["caution"]
    assert page.model.numbers != model.numbers
    page.do("column", place=0, edit="points", bin=0, text="13")
    assert Page(page.model, tmp_path / "reopened").model == page.model


def test_a_class_of_one_row_is_never_held_out(history):
    labels = y.mask(y.index < 12, y.index.astype(str))
    page = Page(antrules.ColonyClassifier(effort=0.1), history, Dataset(X, labels))
    assert len(page.model.target.classes) == 14
    assert min(page.model.overall) == 1


def test_a_model_stays_as_it_is_if_there_are_new_rows(history):
    model = ScorecardClassifier().fit(X[:800], y[:800]).rules_
    page = Page(model, history, Dataset(X[:800], y[:800]), test=(X[800:], y[800:]))
    assert page.model == model
    assert page.view["sizes"] == ["800", "200", "200"]


@pytest.mark.parametrize("text", [CARD, LIST, str(Scorecard.parse(CARD).rescaled())])
def test_each_stop_of_the_curve_flags_what_it_says(text, history):
    page = Page(parse(text), history)
    for place, stop in enumerate(page.open("cutoff")["stops"]):
        assert page.do("cutoff", text=stop["value"])["panel"]["current"] == place
        assert np.mean(page.model.predict(page.rows("live")[0]) == "bad") == pytest.approx(
            stop["x"]
        )


def test_a_lists_conditions_and_order(rules):
    rules.do("line", place=1, edit="condition", at=0, op="in", texts=["rent", "boat"])
    rules.do("line", place=1, edit="drop_condition", at=1)
    rules.do("line", place=1, edit="move", to=0)
    assert re.findall(r"IF (.*) THEN", rules.view["text"]) == [
        'home in {"rent", "boat"}',
        "debt > 5000",
    ]
    rules.do("add_line", name="debt")
    rules.do("line", place=2, edit="condition", at=0, op=">", texts=["6000"])
    assert "shadowed by rule 2" in rules.view["model"]["lines"][2]["flags"][0]
    rules.do("line", place=3, edit="outcome", text="bad")
    assert rules.view["model"]["otherwise"]["flags"] == ["Its counts speak for good."]


def test_the_text_may_name_any_column_of_the_table(rules):
    rules.do("text", text=rules.view["text"].replace("debt > 5000", 'grade >= "D"'))
    assert rules.view["model"]["lines"][0]["lock"] == "all"
    assert rules.model.predict_one({"grade": "E", "home": "boat", "age": 50}) == "bad"


@pytest.mark.parametrize(
    ("action", "details", "message"),
    [
        ("column", {"place": 0, "edit": "cut", "bin": 1, "text": "70"}, "below 60"),
        ("column", {"place": 0, "edit": "points", "bin": 1, "text": "a few"}, "Expected a number"),
        ("add_column", {"name": "age"}, "already"),
        ("text", {"text": CARD.replace("under 60", "under 50")}, "Line 9"),
        ("text", {"text": CARD.replace("home", "house")}, "no column 'house'"),
        ("text", {"text": CARD.replace("status", "other")}, "target"),
        ("undo", {}, "nothing to undo"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(card, action, details, message):
    before = card.view
    assert message in card.ask(action, **details)["error"]
    assert card.view == before


def test_an_edit_from_a_stale_window_is_refused(card):
    request = {
        "action": "column",
        "details": {"place": 0, "edit": "drop"},
        "step": card.view["step"],
    }
    answer = card.editor.workbench.answer
    assert "error" not in answer(request)
    assert "another window" in answer(request)["error"]


def test_the_work_outlives_its_process(card, history):
    card.do("column", place=0, edit="split", bin=1)
    card.do("annotate", id=card.view["step"], note="As in the policy")
    card.do("sign_off")
    card.do("add_column", name="debt")
    with_debt = card.view["text"]
    card.do("undo")
    with history.open("a") as stream:
        stream.write('\n["step", {"descr')
    again = Page(Scorecard.parse(CARD), history)
    assert again.view == card.view
    assert again.open("finish")["openings"] == "The sealed rows were opened once."
    assert again.do("redo")["text"] == with_debt
    assert Page(Scorecard.parse(CARD), history).view["text"] == with_debt


def test_another_file_is_never_taken_for_the_history(card, history):
    kept = history.read_bytes()
    with pytest.raises(AntrulesError, match="not the history of this table"):
        Page(ScorecardClassifier(), history, DATA["three"])
    assert history.read_bytes() == kept


def test_the_report_has_the_notes_and_counts_the_openings(card, tmp_path):
    def report():
        card.do("write", form="report", name=str(tmp_path / "report.html"), again=True)
        return (tmp_path / "report.html").read_text(encoding="utf-8")

    card.do("add_column", name="debt")
    card.do("annotate", id=card.view["step"], note="Asked for by <b>risk</b>")
    assert card.open("finish")["sealed"] is None
    unsigned = report()
    assert "have never been opened" in unsigned
    assert "Asked for by &lt;b&gt;risk" in unsigned
    sealed = f"{auc(card.model, card.rows('sealed')):.3f}"
    for _ in range(2):  # a second look at the same model tells nothing new
        assert figure(card.do("sign_off")["panel"]["sealed"], "ROC-AUC")["now"] == sealed
    assert "were opened once" in (signed := report())
    assert signed.count(sealed) > unsigned.count(sealed)
    assert card.do("add_column", name="grade")["panel"]["sealed"] is None
    card.do("sign_off")
    assert "were opened 2 times" in report()


def test_only_the_named_file_is_written_and_never_unasked_over_another(card, tmp_path):
    folder = tmp_path / "out"
    folder.mkdir()
    for output in card.open("finish")["outputs"]:
        if output["id"] != "report":
            card.do("write", form=output["id"], name=str(folder / f"card{output['suffix']}"))
    assert len([*folder.iterdir()]) == 7
    assert antrules.load(folder / "card.rules") == card.model
    (taken := folder / "card.json").write_text("mine")
    assert "exists" in card.ask("write", form="json", name=str(taken))
    card.editor.workbench.inputs = [taken]
    assert "is an input" in card.ask("write", form="json", name=str(taken), again=True)["error"]
    assert "End the file" in card.ask("write", form="rules", name=str(taken), again=True)["error"]
    assert taken.read_text() == "mine"


def test_edits_in_a_notebook_flow_back(card, monkeypatch):
    sent = []
    monkeypatch.setattr(card.editor, "send", sent.append)
    request = {"action": "column", "details": {"place": 1, "edit": "drop"}}
    content = {"method": "custom", "content": {"id": "a", "request": request}}
    card.editor.comm.handle_msg({"content": {"data": content}, "buffers": []})
    assert json.loads(json.dumps(sent))[0]["id"] == "a"
    assert [*card.editor.model.columns_by_name] == ["age"]
