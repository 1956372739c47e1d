"""Scorecards and amounts: what they compute, and their text."""

import math
import pickle
import warnings
from dataclasses import replace

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import antrules
from antrules import AntrulesError, RuleList, Scorecard
from antrules.errors import AntrulesWarning
from antrules.frames.columns import Target
from antrules.model.goal import Goal
from antrules.model.loading import parse
from antrules.model.predictions import predictions
from antrules.model.terms import Scale, Term
from antrules.model.text.parsing import parse_terms
from antrules.model.text.recounting import with_new_counts
from antrules.model.text.tokens import RuleFileError
from tests.model.cases import _holds, cases, examples
from tests.model.samples import AMOUNT_LIST, CLASSES, MODELS, PRODUCT, RISK, SUM, X, counted


def as_scorecard(rules):
    terms = tuple(Term(rule.conditions, 3**k * (-1) ** k) for k, rule in enumerate(rules.rules))
    return Scorecard(terms, 2, Target("y", ("a", "b")), rules.columns, scale=Scale("b"))


def check_totals(case):
    card, table = as_scorecard(case.rules), case.table()

    def total(row):
        def holds(test):
            return _holds(test, card.columns_by_name[test.column], row[test.column])

        return 2 + sum(term.points for term in card.rules if all(map(holds, term.conditions)))

    expected = [*map(total, case.rows)]
    labels = ["b" if each > 0 else "a" for each in expected]
    with warnings.catch_warnings(action="ignore", category=AntrulesWarning):
        assert card.totals(table).tolist() == expected
        assert [*map(card.total_of, case.rows)] == expected
        assert card.predict(table).tolist() == [*map(card.predict_one, case.rows)] == labels
        for row, label in zip(case.rows[:3], labels, strict=False):
            if change := card.explain(row).change:
                assert card.predict_one(row | change) != label
        card.reasons(table)
    card = card.with_counts(card.count(table, np.arange(len(table)) % 2))
    assert parse(str(card)) == card
    assert sorted(card.grouped().rules, key=repr) == sorted(card.rules, key=repr)


def test_totals_agree_with_a_plain_reference():
    for case in cases(60):
        check_totals(case)


@pytest.mark.parametrize("seed", range(12))
def test_one_row_adds_up_to_the_last_digit_as_a_batch_does(seed):
    """Many lines on few columns, which one row settles together. Odd seeds have fractions."""
    random = np.random.default_rng(seed)
    tests = [
        f"{x} {op} {k}" for x in "ab" for op in ("<", "<=", ">", ">=", "=", "!=") for k in (1, 2, 4)
    ]
    tests += [
        "a is missing",
        "b is not missing",
        "(a > 2 or missing)",
        "c = p",
        "c in {p, q}",
        "c != r",
    ]
    units = ["", " PER a FROM 0 TO 3", " PER b FROM 2 TO 4.5"] if seed % 2 else [""]
    lines = [
        f"IF {' AND '.join(random.choice(tests, random.integers(1, 3)))} "
        f"ADD {random.integers(1, 99) / (10 if seed % 2 else 1)}{random.choice(units)}"
        for _ in range(40)
    ]
    card = parse("\n".join(["START 3", *sorted(lines)]))
    values = [*np.arange(-1, 11) / 2, math.nan]
    rows = [{"a": a, "b": b, "c": c} for a in values for b in values for c in [*"pqrs", None]]
    assert [*map(card.predict_one, rows)] == card.predict(pd.DataFrame(rows)).tolist()


def test_one_row_under_hundreds_of_lines_on_one_category():
    card = parse("\n".join(["START 0", *(f"IF c = v{k} ADD {k}.5" for k in range(300))]))
    assert [card.predict_one({"c": f"v{k}"}) for k in range(301)] == [*np.arange(300) + 0.5, 0]


def test_points_give_the_stated_odds():
    card = parse(RISK)
    row = pd.DataFrame({"checking": ["low"], "duration": [30], "age": [20]})
    assert card.totals(row).tolist() == [-4 + 5 + 3]
    odds = 2 ** (4 / 5)
    assert card.predict_proba(row)[0] == pytest.approx([odds / (1 + odds), 1 / (1 + odds)])
    assert dict(card.risk_table())[-5] == pytest.approx(1 / 3)
    assert card.total_at(1 / 3) == pytest.approx(-5)
    assert (len(card), card.n_conditions) == (3, 4)


@pytest.mark.parametrize("event", ["bad", "good"])
def test_at_even_odds_the_label_is_the_first_likeliest(event):
    card = parse(RISK.replace("for bad", f"for {event}").replace("START -4", "START 0"))
    assert (card.totals(X) == 0).any()
    assert (card.predict(X) == np.array(["bad", "good"])[card.predict_proba(X).argmax(1)]).all()


def test_many_classes_share_out_the_odds():
    card, row = parse(CLASSES), {"age": 50}
    totals = card.totals(pd.DataFrame([row]))
    assert totals.tolist() == [[1 + 3, 2 * 3, 2]]
    odds = 2 ** (totals[0] / 5)
    assert card.predict_proba(pd.DataFrame([row]))[0] == pytest.approx(odds / odds.sum())
    assert card.predict_one(row) == "b"
    assert parse(f"{CLASSES}\nFAVOUR c BY 5").predict_one(row) == "c"


@pytest.mark.parametrize(
    ("age", "units"),
    [(10, 0), (20, 0), (33.5, 13.5), (99, 40), (math.inf, 40), (None, 20), ("25", 5)],
)
def test_a_linear_term_is_held_to_its_range(age, units):
    row = {"age": age, "checking": "low"}
    for text, expected in ((SUM, 20000 + 1000 * units + 500), (PRODUCT, 20000 * 1.02**units * 1.1)):
        card = parse(text)
        assert card.predict_one(row) == pytest.approx(expected)
        assert card.predict(pd.DataFrame([row], dtype=object))[0] == pytest.approx(expected)


@pytest.mark.parametrize("name", MODELS)
def test_the_text_is_the_model(name, tmp_path):
    text, y = MODELS[name]
    for model in (parse(text), counted(name), parse(text).refit(X, y, X.duration / 7)):
        model.save(tmp_path / "a.rules")
        assert antrules.load(tmp_path / "a.rules") == model == pickle.loads(pickle.dumps(model))
        rewritten = with_new_counts(f"# mine\n{text} # kept", model) if model.counts else "# kept"
        assert "# kept" in rewritten
        assert not model.counts or parse(rewritten) == model == parse(
            with_new_counts(rewritten, model)
        )
        assert model.predict(X).tolist() == pytest.approx(
            [*map(model.predict_one, X.to_dict("records"))]
        )


@pytest.mark.parametrize("name", MODELS)
def test_dask_gives_what_memory_gives(name):
    model, y = counted(name), MODELS[name][1]
    frame = dd.from_pandas(X.assign(y=y, w=X.duration / 7), npartitions=3)
    assert model.predict(frame).compute().tolist() == model.predict(X).tolist()
    more = model.predict_interval if model.kind.has_intervals else model.predict_proba
    assert (more(frame).compute().to_numpy() == more(X)).all()
    assert model.reasons(frame).compute().to_numpy().tolist() == model.reasons(X).tolist()
    assert model.refit(frame, frame.y, frame.w) == model.refit(X, y, X.duration / 7)
    assert str(model.check(frame, frame.y, time="day")) == str(model.check(X, y, time="day"))


def test_counts_are_of_the_rows_that_match():
    card, y = counted("risk"), MODELS["risk"][1]
    for index, rows in enumerate([X.checking == "none", X.duration >= 23]):
        assert card.counts[index] == ((y[rows] == "bad").sum(), (y[rows] == "good").sum())
    totals = card.totals(X)
    for (low, high), counts in zip(card.bands, card.counts[len(card) + 1 :], strict=True):
        assert sum(counts) == ((low <= totals) & (totals < high)).sum()
    assert card.n_rows == len(X)


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e-13, 0), (1e-3, 1e12)])
def test_an_amounts_mean_and_spread_survive_any_magnitude(scale, shift):
    y, older = MODELS["amount list"][1] * scale + shift, X.age > 40
    text = f"target y (amount) IF age > 40 THEN {y[older].iloc[0]!s} ELSE {y[~older].iloc[0]!s}"
    rows, mean, spread = parse(text).refit(X, y).counts[0]
    assert (rows, spread) == (older.sum(), pytest.approx(y[older].std(ddof=0), rel=0.01))
    assert abs(mean - y[older].mean()) < spread / 100


def test_the_printed_form():
    lines = str(replace(counted("risk"), goal=Goal("bad", min_recall=0.9))).splitlines()
    assert [" ".join(line.partition("[")[0].split()) for line in lines[:4] + lines[5:16]] == [
        "antrules 3",
        "target outcome: bad, good",
        "positive bad",
        "goal: min_recall 0.9",
        "",
        "points for bad: 0 is even odds, and 5 more double them",
        "START -4",
        'IF checking = "none" ADD -11',
        "IF duration >= 23 ADD 5",
        'IF age <= 25 AND checking = "low" ADD 3',
        "",
        "PREDICT bad FROM TOTAL 0",
        "TOTAL -11 OR LESS (at most 18% bad)",
        "TOTAL -10 TO -6 (20% to 30% bad)",
        "TOTAL -5 TO -1 (33% to 47% bad)",
    ]


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("risk", "ADD 5", "ADD 6"),
        ("risk", "START -4", "START -3"),
        ("risk", "5 more", "4 more"),
        ("risk", "FROM TOTAL 0", "FROM TOTAL -2"),
        ("risk", "20% to", "25% to"),
        ("sum", "TO 60", "TO 61"),
        ("amount list", "THEN 50000", "THEN 51000"),
    ],
)
def test_an_edit_runs_and_drops_what_was_counted(name, old, new):
    text = str(counted(name))
    edited = parse(text.replace(old, new))
    assert old in text
    assert edited.counts is None
    assert edited.interval is None
    refitted = edited.refit(X, MODELS[name][1])
    assert parse(with_new_counts(text.replace(old, new), refitted)) == refitted


def test_the_goal_outlives_an_edit():
    goal = Goal(
        "good", "auto", None, 1.5, (("bad", 2.5),), (("bad", "good", 5),), 0.5, 0.9, 0.1, "a b"
    )
    text = str(replace(counted("list"), goal=goal))
    assert parse(text.replace("40", "41", 1)).goal == goal
    assert goal.cost_matrix(("bad", "good")).tolist() == [[0, 12.5], [1, 0]]
    assert parse(text.replace("positive good", "positive bad")).counts is not None


@pytest.mark.parametrize(
    "typed",
    [
        RISK.lower(),
        RISK.replace("START -4", "START -4 # or else\ncolumn x: category, values {'else'}"),
        RISK.replace(" ADD", " THEN ADD").replace("ADD 5", "ADD +5").replace("-11", "−11"),
        RISK.replace(" ADD", "\n  ADD").replace("even odds, and", "odds of 1:1 and"),
        RISK.replace("START -4\n", "") + "\nSTART -4  # or else",
        RISK.replace("ADD 5", "ADD 5 TO bad"),
    ],
)
def test_text_as_people_type_it(typed):
    assert parse(typed) == parse(RISK)


@pytest.mark.parametrize(
    "name", ["add", "from", "to", "total", "per", "start", "target", "10", "a b"]
)
def test_any_name_serves_in_a_scorecard(name):
    text = CLASSES.replace("PER 10 age", 'PER 10 "N"').replace("age", '"N"').replace(" b", ' "N"')
    card = parse(text.replace('N"', f'{name}"'))
    table = pd.DataFrame({name: [20, 50, 35]})
    card = card.refit(table, ["a", name, "c"])
    assert parse(str(card)) == card


@pytest.mark.parametrize(
    ("text", "line", "hint"),
    [
        (RISK + "\nELSE good", 7, "no ELSE"),
        (RISK.replace("START -4\n", ""), 5, "START 0"),
        (RISK.replace("ADD 5", "ADD 5pts"), 5, "Expected a number"),
        (RISK.replace("ADD 5", "ADD 5 TO good"), 5, "all points are for one"),
        (RISK.replace("ADD 5", "MULTIPLY BY 5"), 5, "must ADD"),
        (RISK.replace("5 more", "0 more"), 2, "above zero"),
        (RISK.replace("is even odds", "is likely"), 2, "such as 'points for"),
        (RISK.replace("target outcome: bad, good", "#"), 2, "Name the classes"),
        (RISK + "\nPREDICT good FROM TOTAL 3", 7, "points are for 'bad'"),
        (RISK + "\ngoal: min_recal 0.9", 7, "Did you mean 'min_recall'"),
        (RISK + "\ngoal: min_recall 90", 7, "is a share"),
        (RISK + "\ninterval 90%: 1 to 2", 7, "Only a model of amounts"),
        ("target y: a, b\nSTART 1", 2, "points for"),
        (CLASSES.replace(" TO a", ""), 3, "which class"),
        ("START 1\nADD 2 PER x", 2, "FROM"),
        ("START 1\nADD 2 PER x FROM 5 TO 5", 2, "must be below"),
        ("START 1\nADD 2 PER x FROM 1 TO 5\ncolumn x: category", 2, "number column"),
        ("START $1,200", 1, "no separators"),
        ("START 1\nMULTIPLY BY 0", 2, "above zero"),
        ("START 1\nMULTIPLY BY 2 PER x FROM 0 TO 4000", 2, "too far from 1"),
        ("target y (amount)\nELSE much", 2, "Expected a number"),
    ],
)
def test_mistakes_are_located(text, line, hint):
    with pytest.raises(RuleFileError, match=hint) as caught:
        parse(text)
    assert caught.value.line == line


PIECES = [
    *("IF", "ELSE", "ADD", "TO", "PER", "FROM", "START", "TOTAL", "UNDER", "FOR", "times", "?"),
    *("0", "-1", "0.5", "1e-300", "1e140", "1e400", "90%", "a", "bad", "\n", *',:(){}[]"#'),
]


@examples(300)
@given(
    st.sampled_from([*MODELS]),
    st.lists(st.tuples(st.integers(0, 999), st.sampled_from(PIECES)), max_size=2),
)
def test_damaged_files_give_a_model_or_a_located_error(name, changes):
    words = [word for word in str(counted(name)).replace("\n", " \n ").split(" ") if word]
    for place, piece in changes:
        words[place % len(words)] = piece
    try:
        model = parse(" ".join(words))
    except RuleFileError:
        return
    assert parse(str(model)) == model


def test_each_form_says_how_to_read_the_other():
    with pytest.raises(AntrulesError, match=r"is a Scorecard.*antrules\.load"):
        RuleList.parse(RISK)
    with pytest.raises(AntrulesError, match="is a RuleList"):
        Scorecard.parse(AMOUNT_LIST)


def test_a_list_may_use_a_scorecards_words():
    assert parse("IF add = start 5 THEN add 5 ELSE start").labels == ("add 5", "start")


def test_a_class_that_is_a_number_is_called_a_class():
    rules = parse("IF age > 40 THEN 1 ELSE 0").refit(X, (X.age > 50) * 1)
    assert "% class 1)" in str(rules)
    assert parse(str(rules)) == rules


def test_a_rare_class_with_light_weights_keeps_its_rate():
    counts = np.array([[0.044, 12.6], [12.1, 2000.3]])
    rules = parse("IF x > 1 THEN bad ELSE good").with_counts(counts)
    assert rules.risks() == pytest.approx([0.044 / 12.644, 12.1 / 2012.4], rel=0.1)


def test_a_product_without_rules_stays_a_product():
    card = replace(parse(PRODUCT), rules=())
    assert parse(str(card)).multiplies


def test_pinned_terms_may_leave_their_points_open():
    card = parse(RISK)
    fixed, open_ended = parse_terms("IF age > 3 ADD 2 IF age > 9 ADD ?", card.columns, card.target)
    assert fixed.points == 2
    assert math.isnan(open_ended.points)


@pytest.mark.parametrize(("double", "label"), [(20, None), (10, "bad"), (7, None)])
def test_a_lenders_scale_keeps_the_risks(double, label):
    card, y = counted("risk"), MODELS["risk"][1]
    lender = card.rescaled(600, 50, double, label)
    assert lender.is_whole
    assert lender.positive == card.positive
    assert lender.probabilities_at([600])[0, int(label is None)] == pytest.approx(50 / 51)
    assert lender.predict_proba(X) == pytest.approx(card.predict_proba(X), abs=0.03)
    if double % 5 == 0:
        assert (lender.predict(X) == card.predict(X)).all()
        assert lender == replace(lender, counts=None).refit(X, y)
    else:
        assert lender.counts is None


def test_the_columns_of_a_prediction():
    def columns(name):
        outputs = predictions(counted(name), X, reasons=1)
        return {o.name: o.values if o.codes is None else o.values[o.codes] for o in outputs}

    card, risk = counted("risk"), columns("risk")
    assert [*risk] == ["prediction", "probability", "points", "probability_bad", "reason_1"]
    assert (risk["points"] == card.totals(X)).all()
    assert (risk["probability_bad"] == card.predict_proba(X)[:, 0]).all()
    assert (risk["probability"] == card.predict_proba(X).max(axis=1)).all()
    assert (columns("list")["probability_bad"] == counted("list").predict_proba(X)[:, 0]).all()
    assert (
        columns("amount list")["high"] == counted("amount list").predict_interval(X)[:, 1]
    ).all()
    assert [*columns("sum")] == ["prediction", "low", "high", "reason_1"]


def test_without_counts_the_event_is_the_class_of_the_scale():
    text = "target y: bad, good\npoints for bad: 0 is even odds, and 5 more double them\nSTART 1"
    assert Scorecard.parse(text).positive == "bad"
