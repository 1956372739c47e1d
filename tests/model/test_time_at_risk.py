"""Models of rates and of survival: their text, their counts, and all that is done with them."""

import json
import pickle
from dataclasses import replace

import dask.dataframe as dd
import duckdb
import numpy as np
import pytest
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.metrics import concordance_index_censored
from sksurv.nonparametric import kaplan_meier_estimator
from sksurv.util import Surv

from antrules import AntrulesError, RuleList, Scorecard
from antrules.frames.cases import Cases
from antrules.frames.codings import RATES, SURVIVAL
from antrules.frames.follow_up import follow_up_columns
from antrules.frames.outcomes import outcome, outcome_columns
from antrules.frames.table import Table
from antrules.model.text.recounting import with_new_counts
from tests.export.models import validate
from tests.model.at_risk import (
    GROUPS,
    HAZARDS,
    SEGMENTS,
    TARIFF,
    TEXTS,
    counted,
    outcomes,
    people,
    written,
)

ROWS = people()
MANY = np.full(len(ROWS), 1000)  # copies of each row, which leave no doubt of any risk
each_model = pytest.mark.parametrize("text", TEXTS.values(), ids=TEXTS)


def kaplan_meier(rows, at):
    times, survival = kaplan_meier_estimator(rows.died, rows.days)
    return 1 - survival[times <= at][-1]


@each_model
@pytest.mark.parametrize("weighted", [False, True])
def test_the_text_is_the_model(text, weighted):
    model = counted(text, ROWS, sample_weight=ROWS.years if weighted else None)
    assert model.counts and model.version == 3
    assert written(str(model)) == model == pickle.loads(pickle.dumps(model))
    assert written(with_new_counts(text, model)) == model
    again = counted(str(model), people(seed=1), points=True)
    assert written(with_new_counts(str(model), again)) == again


@each_model
def test_weights_repeat_rows_and_dask_agrees_with_memory(text):
    rows = people(400, late=True).assign(copies=np.arange(400) % 3)
    repeated = counted(text, rows.loc[rows.index.repeat(rows.copies)], points=True)
    assert counted(text, rows, sample_weight=rows.copies, points=True) == repeated
    lazy = dd.from_pandas(rows.sort_values("days", ignore_index=True), 3)
    assert counted(text, lazy, sample_weight=lazy.copies, points=True) == repeated
    in_parts, whole = (repeated.check(each, **outcomes(repeated, each)) for each in (lazy, rows))
    assert in_parts.measures == pytest.approx(whole.measures)


def test_a_rule_that_rests_on_very_many_events_has_its_kaplan_meier_curve():
    rules = counted(GROUPS, ROWS, sample_weight=MANY)
    deciding, times = rules.apply(ROWS), rules.curves.times[:-1]
    expected = np.array([[kaplan_meier(ROWS[deciding == k], t) for t in times] for k in range(3)])
    assert rules.predict_risk(ROWS, at=times) == pytest.approx(expected[deciding], abs=1e-3)
    (horizon,) = rules.target.horizons
    assert 0.9 * ROWS.days.median() < horizon <= ROWS.days.median()
    observed = np.array(rules.counts)[deciding, 2]
    assert rules.predict_risk(ROWS) == pytest.approx(observed, abs=1e-3)


def test_a_list_counts_what_was_observed_and_predicts_less_extreme_risks():
    rows = ROWS[:200]
    rules = counted(GROUPS, rows)
    deciding, (horizon,) = rules.apply(rows), rules.target.horizons
    observed, predicted = np.array(rules.counts)[:, 2], rules.curves.at([horizon])[:, 0]
    expected = [kaplan_meier(rows[deciding == k], horizon) for k in range(3)]
    assert observed == pytest.approx(expected, abs=1e-3)
    assert observed[2] + 0.01 < predicted[2] < predicted[0] < observed[0] - 0.01
    assert predicted[deciding].mean() == pytest.approx(observed[deciding].mean(), abs=1e-3)
    for text in (str(rules), with_new_counts(GROUPS, rules)):
        assert text.count("\npredicted risk under") == 3 and written(text) == rules


def test_curves_that_cross_stay_apart_though_their_hazard_ratios_are_alike():
    rows, is_old = ROWS.assign(died=True), ROWS.age >= 60
    rows["days"] = np.where(is_old, 1000, np.where(ROWS.index % 3, 10, 2000)) + ROWS.index % 50
    text = "target days (time to died)\nIF age >= 60 THEN 1\nELSE 1"
    old, young = counted(text, rows).curves.at([500, 1500])
    # Some 1,000 events in each group stand against at most 80 of the common curve.
    assert old - young == pytest.approx([-2 / 3, 1 / 3], rel=0.15)


def test_events_at_time_zero_count_at_once():
    rows = ROWS.assign(days=ROWS.days * (ROWS.index % 3 == 0))
    rules = counted(GROUPS, rows)
    assert written(str(rules)) == rules
    assert rules.predict_risk(rows, 0).mean() == pytest.approx(kaplan_meier(rows, 0), abs=1e-3)
    assert 0 < rules.target.horizons[0] <= rows.days[rows.days > 0].median()


def test_a_rule_whose_rows_left_early_goes_on_at_its_hazard_ratio():
    early = (ROWS.age >= 60) & (ROWS.grade == "III") & (ROWS.days > 300)
    rows = ROWS.assign(days=ROWS.days.mask(early, 300), died=ROWS.died & ~early)
    rules = counted(GROUPS.replace("died)", "died, risk by 300, 1500)"), rows, sample_weight=MANY)
    assert "by 1500" not in str(rules).split("IF")[1]
    (before, after), *_ = 1 - rules.curves.at([300, 1500])
    of_all = (1 - kaplan_meier(rows, 1500)) / (1 - kaplan_meier(rows, 300))
    assert after / before == pytest.approx(of_all**2, rel=0.01)


@pytest.mark.parametrize("late", [False, True])
def test_a_card_gives_the_planted_risks(late):
    rows = people(20_000, late=late)
    card = counted(HAZARDS, rows)
    true = 1 - np.exp(-np.outer(2 ** (card.predict(rows) / 5), [100, 365, 1000, 1825]) / 3000)
    assert card.predict_risk(rows, at=[100, 365, 1000, 1825]) == pytest.approx(true, abs=0.02)
    table = {total: risks for total, *risks in card.risk_table()}
    assert card.predict_risk(rows[:9]) == pytest.approx(
        np.array([*map(table.get, card.predict(rows[:9]))])
    )
    lazy = card.predict_risk(dd.from_pandas(rows[:9], 2), at=365).compute()
    assert lazy.name == "risk_365" and lazy.tolist() == card.predict_risk(rows[:9], 365).tolist()


def test_refitted_points_are_coxs():
    start = HAZARDS.replace("5 more", "100 more").replace("  5\n", "  20\n")
    card = counted(start, ROWS, points=True)
    design = np.column_stack([ROWS.age >= 60, ROWS.grade == "III"]).astype(float)
    cox = CoxPHSurvivalAnalysis().fit(design, Surv.from_arrays(ROWS.died, ROWS.days))
    assert card.predict(ROWS) == pytest.approx(design @ cox.coef_ * 100 / np.log(2), abs=3)
    curves = cox.predict_survival_function(design[:20])
    assert card.predict_risk(ROWS[:20], 365) == pytest.approx(
        [1 - c(365) for c in curves], abs=0.01
    )


def test_refitted_hazard_ratios_are_observed_over_expected():
    rules = counted(GROUPS, ROWS, points=True)
    events, deciding = ROWS.days[ROWS.died].to_numpy(), rules.apply(ROWS)
    at_risk = ROWS.days.to_numpy()[:, None] >= events
    expected = np.bincount(deciding, (at_risk / at_risk.sum(axis=0)).sum(axis=1))
    assert rules.labels == pytest.approx(np.bincount(deciding, ROWS.died) / expected, rel=0.005)


@pytest.mark.parametrize("objective", ["poisson", "tweedie, power 1.3"])
def test_a_refitted_tariff_has_the_planted_rates(objective):
    rows = people(30_000, times=1.5)
    text = TARIFF.replace("x 2", "x 1.1") + f"goal: objective {objective}"
    for model in (counted(text, rows, points=True), counted(SEGMENTS, rows, points=True)):
        assert model.predict(rows) @ rows.years == pytest.approx(rows.claims.sum(), rel=0.01)
    true = 1.5 * written(TARIFF).predict(rows)
    card = counted(text, rows, points=True)
    assert card.predict(rows) == pytest.approx(true, rel=0.08)
    assert card.table().points[[0, 4]].tolist() == [1, 1]


def test_the_tables_have_each_kinds_figures():
    old = ROWS[ROWS.age >= 60]
    found = counted(TARIFF, ROWS).table().iloc[1]
    rate = old.claims.sum() / old.years.sum()
    assert [found.exposure, found.rate] == pytest.approx([old.years.sum(), rate], rel=2e-3)
    found = counted(HAZARDS, ROWS).table().iloc[1]
    assert [found.rows, found.events] == [len(old), old.died.sum()]
    assert found.risk_365 == pytest.approx(kaplan_meier(old, 365), abs=1e-3)


def test_an_edit_leaves_a_card_its_baseline_and_a_list_no_curves():
    card = counted(HAZARDS, ROWS)
    edited = Scorecard.parse(str(card).replace("START 0", "START 5"))
    assert edited.counts is None
    assert 1 - edited.predict_risk(ROWS) == pytest.approx((1 - card.predict_risk(ROWS)) ** 2)
    assert counted(str(card), people(times=3)).curves == card.curves
    assert counted(str(card), people(times=3), points=True).curves != card.curves
    text = str(counted(GROUPS, ROWS))
    first, second = text.split("risk under ELSE:\n")
    for changed in (
        text.replace(">= 60 THEN", ">= 61 THEN"),
        text.replace("IF age >= 60 THEN", "# IF age >= 60 THEN"),
        f"{first}risk under ELSE:\n  0.01%{second.partition('%')[2]}",
    ):
        with pytest.raises(AntrulesError, match="no current risks"):
            RuleList.parse(changed).predict_risk(ROWS)


def test_a_published_score_can_be_typed_in():
    card = Scorecard.parse(f"{HAZARDS}risk at the baseline: 10% by 365, 50% by 1825")
    row = ROWS.assign(age=70, grade="III")[:1]
    assert card.predict_risk(row, [0, 365, 1095])[0] == pytest.approx(
        1 - np.array([1, 0.9, 0.7]) ** 2 ** (6 / 5)
    )
    said = str(card.explain(row.iloc[0]))
    assert "The predicted risk of died is 21% by 365 and 80% by 1825." in said
    assert card.with_horizons(730).predict_risk(row).shape == (1,)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{HAZARDS}risk at the baseline: 10% by 365, 5% by 1825", "no lower"),
        (f"{HAZARDS}risk at the baseline: 0.1 by 365", "percentage"),
        (f"{HAZARDS}risk at the baseline: 10% by 365", "horizon after this time"),
        (f"{HAZARDS}risk under rule 1: 10% by 2000", "one such line"),
        (f"{TARIFF}risk at the baseline: 10% by 365", "not for a model of a rate"),
        (HAZARDS.replace("points for", "#"), "needs a line such as 'points for died"),
        (f"{HAZARDS}PREDICT died FROM TOTAL 5", "PREDICT"),
        (f"{HAZARDS}interval 90%: 1 to 2", "Only a model of amounts"),
        (GROUPS.replace("ratio 2", "ratio 0"), "hazard ratio must be above zero"),
        (GROUPS.replace("days", "days: a, b"), "either classes or"),
        (SEGMENTS.replace("0.25", "-0.25"), "zero or more"),
    ],
)
def test_mistakes_in_the_text_are_named(text, message):
    with pytest.raises(AntrulesError, match=message):
        written(text)


def test_what_a_model_cannot_tell_is_refused():
    card = counted(HAZARDS, ROWS)
    for call, message in [
        (lambda: card.predict_risk(ROWS, 5000), "too few rows were followed"),
        (lambda: card.predict_risk(ROWS, "soon"), "A horizon is a number"),
        (lambda: card.predict_proba(ROWS), "See predict_risk"),
        (lambda: card.predict_interval(ROWS), "see predict_risk"),
        (lambda: written(TARIFF).predict_risk(ROWS), "predicts a rate"),
        (lambda: card.refit(ROWS, ROWS.days), "a time and an event"),
        (lambda: card.refit(ROWS, ROWS.claims, exposure=ROWS.years), "but each row has an amount"),
        (lambda: counted(HAZARDS, ROWS.assign(died=False)), "No row has the event"),
        (lambda: counted(HAZARDS, ROWS.assign(days=ROWS.days / 365)), "units of the target"),
    ]:
        with pytest.raises(AntrulesError, match=message):
            call()


@pytest.mark.parametrize(
    ("coding", "parts", "message"),
    [
        (SURVIVAL, {"y": [3, -1], "event": [1, 0]}, "Position 1 of 'time': the time is negative"),
        (SURVIVAL, {"y": [1, 2, 3], "event": [0, 1, 2]}, "competing events"),
        (SURVIVAL, {"y": [1, 2], "event": [1, 2]}, "the event is 2. Give 1"),
        (SURVIVAL, {"y": [1, 2], "event": ["dead", "moved"]}, "The event is 'moved'"),
        (SURVIVAL, {"y": [1, 2], "event": [1, None]}, "have no event"),
        (SURVIVAL, {"y": [1, 2], "event": [1]}, "event has 1 rows"),
        (SURVIVAL, {"y": [1, 2], "event": [1, 1], "entry": [0, 2]}, "never at risk"),
        (SURVIVAL, {"y": [1, np.inf], "event": [1, 0]}, "infinite"),
        (SURVIVAL, {"y": np.array([1], "m8[D]"), "event": [1]}, "plain number"),
        (RATES, {"y": [0, 1], "exposure": [0, 0]}, "Position 1 .* exposure is zero"),
        (RATES, {"y": [0, 1], "exposure": [-1, 1]}, "exposure is negative"),
        (RATES, {"y": [-5, 1], "exposure": [1, 1]}, "amount is negative"),
        (RATES, {"y": [1], "exposure": [1], "event": [1]}, "cannot be made of"),
    ],
)
def test_bad_outcomes_are_named(coding, parts, message):
    with pytest.raises(AntrulesError, match=message):
        coding.read(outcome(**parts))


def test_scikit_survivals_array_and_words_are_read():
    target, y = SURVIVAL.read(Surv.from_dataframe("died", "days", ROWS))
    assert (target.name, target.parts) == ("days", {"event": "died"})
    words = ROWS.died.map({True: "Dead", False: "alive"})
    assert (SURVIVAL.read(outcome(ROWS.days, event=words))[1] == y).all()


def test_the_outcomes_columns_are_found_among_the_inputs():
    X = ROWS.assign(copy=ROWS.died.astype(int), amount=ROWS.age, time=ROWS.age)
    y = Surv.from_arrays(ROWS.died, ROWS.days)
    assert outcome_columns(Cases.of(X, y, None, SURVIVAL)) == ["days", "died", "copy"]
    y = outcome(ROWS.claims.to_numpy(), exposure=(12 * ROWS.years))
    assert outcome_columns(Cases.of(X, y, None, RATES)) == ["years", "claims"]


def test_no_figure_gives_a_row_away():
    rows = ROWS.assign(days=ROWS.days + 0.37, claims=ROWS.claims * 100.0)
    rows.loc[:2, "grade"], rows.loc[3:20, ["grade", "claims"]] = "rare", ("lone", 0)
    rows.loc[3, "claims"] = 777
    for text in (GROUPS, SEGMENTS):
        model = counted(text.replace("IF", 'IF grade = "rare" THEN 1\nIF', 1), rows)
        assert "[rows 3]" in str(model)
    curves = counted(GROUPS.replace("IF", 'IF grade = "rare" THEN 1\nIF', 1), rows).curves
    assert all(float(f"{time:.2g}") == time for time in curves.times)
    of_all = [kaplan_meier(rows, time) for time in curves.times]
    assert curves.risks[0] == pytest.approx(of_all, abs=1e-3)
    assert "[rows 18]" in str(counted(SEGMENTS.replace("age >= 60", 'grade = "lone"'), rows))


@each_model
def test_check_is_quiet_on_like_rows_and_finds_a_doubled_hazard(text):
    def problems(model, rows):
        return model.check(rows, **outcomes(model, rows)).problems

    models = [counted(text, people(4000, seed), points=True) for seed in range(20)]
    assert sum(bool(problems(m, people(1000, seed))) for seed, m in enumerate(models, 20)) <= 1
    model = models[0]
    found = " ".join(problems(model, people(4000, 1, times=2)))
    assert "went from" in found and ("is predicted" in found or "times the expected" in found)
    assert not model.check(ROWS).problems
    assert written(text).check(ROWS, **outcomes(model, ROWS)).measures


def test_check_allows_for_the_spread_of_costs():
    def costs(n, seed):
        rows = people(n, seed)
        sizes = np.random.default_rng(seed).lognormal(7, 1, n)
        return rows.assign(claims=rows.claims * sizes)

    model = counted(f"{TARIFF}goal: objective tweedie", costs(20_000, 0), points=True)
    tested = (costs(2000, seed) for seed in range(1, 21))
    assert sum(bool(model.check(x, **outcomes(model, x)).problems) for x in tested) <= 1


def test_diff_compares_a_card_and_a_list_by_the_first_ones_horizon():
    card, rules = counted(HAZARDS, ROWS), counted(GROUPS, ROWS)
    found = card.diff(rules, ROWS, ROWS.days, event=ROWS.died)
    expected = [
        concordance_index_censored(ROWS.died, ROWS.days, each.predict(ROWS))[0]
        for each in (card, rules)
    ]
    assert found.measures["concordance"] == pytest.approx(expected)
    moves = np.abs(card.predict_risk(ROWS, 365) - rules.predict_risk(ROWS, 365))
    assert found.moves == pytest.approx((moves.mean(), moves.max()))
    other = replace(card, curves=counted(HAZARDS, people(times=2)).curves)
    assert "risk at the baseline" in str(card.diff(other))


@each_model
def test_exports_agree_with_the_model(text):
    model, exported = counted(text, ROWS), {}
    validate(json.loads(model.to_json()))
    exec(model.to_python(), exported)
    rows = ROWS[:30].to_dict("records")
    assert [*map(exported["predict"], rows)] == pytest.approx(model.predict(ROWS[:30]))
    assert [model.predict_one(row) for row in rows] == pytest.approx(model.predict(ROWS[:30]))
    for time in (0, 365, 1000.5) if model.curves else ():
        risks = [exported["predict_risk"](row, time) for row in rows]
        assert risks == pytest.approx(model.predict_risk(ROWS[:30], time))
    assert ("to risk by 365" in model._repr_html_()) == (text is HAZARDS)
    if model.curves:
        query = f"SELECT {model.to_sql(output='risk')} FROM ROWS"
        risks = model.predict_risk(ROWS, model.target.horizons[0])
        assert np.ravel(duckdb.sql(query).fetchall()) == pytest.approx(risks)
    assert "age" in model._repr_html_() and len(model.to_frame()) == len(model) + 1
    assert "age is at least 60" in model.reasons(ROWS[ROWS.age >= 60][:1])[0].tolist()


@pytest.mark.parametrize(
    ("name", "column", "is_found"),
    [
        ("futime", "age", True),
        ("Follow-up (days)", "age", True),
        ("OS_months", "age", True),
        ("time", "days", True),
        ("time", "age", False),
        ("days_late", "days", False),
        ("follow_up", "claims", False),
    ],
)
def test_follow_up_time_is_known_by_its_name_and_values(name, column, is_found):
    rows = people(times=0.5)
    found = follow_up_columns(
        Table.of(rows[[column]].set_axis([name], axis=1)), rows.died.to_numpy(int)
    )
    assert found == [name] * is_found
