"""An edit that goes against the constraints which the text records."""

import numpy as np
import pandas as pd
import pytest

from antrules import ColonyClassifier, RuleList, Scorecard, ScorecardClassifier
from antrules.report import make_report

random = np.random.default_rng(0)
X = pd.DataFrame({"debt": random.normal(size=900), "age": random.integers(18, 70, 900)})
X["job"] = random.choice(["clerk", "nurse", "cook"], 900)
RISK = 1.5 * X["debt"] - X["age"] / 25 + (X["job"] == "cook") + random.logistic(size=900)
Y = np.where(RISK > -1, "bad", "good")
LIST = 'IF debt > 1 AND job != "nurse" THEN bad\nIF age < 25 THEN bad\nELSE good'
CARD = """START 0

debt
  under 0       0
  0 to under 1  6
  1 or more     4
  missing       0

IF age < 25 AND debt >= 0 ADD 2
"""
SCALE = "points for bad: 0 is even odds, and 5 more double them"


def problems(text, constraint):
    head = f"target y: bad, good\nconstraint {constraint}\n"
    model = (
        RuleList.parse(head + text) if text is LIST else Scorecard.parse(f"{head}{SCALE}\n{text}")
    )
    return model.check(X, Y).problems


@pytest.mark.parametrize(
    ("text", "kept", "broken", "fact"),
    [
        (LIST, "max_conditions 3", "max_conditions 2", "The model has 3 conditions"),
        (LIST, "max_rules 2", "max_rules 1", "The model has 2 rules"),
        (LIST, "max_columns 3", "max_columns 2", "The model has 3 columns"),
        (LIST, "max_rule_length 2", "max_rule_length 1", "Rule 1 has 2 conditions"),
        (LIST, "forbid {sex}", "forbid {sex, age}", "The model uses age"),
        (LIST, "negations true", "negations false", "Rule 1 has a negation"),
        (CARD, "max_conditions 4", "max_conditions 3", "The model has 4 conditions"),
        (CARD, "max_rule_length 2", "max_rule_length 1", "IF age < 25 AND debt >= 0 has 2"),
        (CARD, "max_points 6", "max_points 5", "debt: 0 to under 1 gives 6 points"),
        (CARD, "monotone debt: peak", "monotone debt: increasing", "The points of debt break"),
    ],
)
def test_check_names_the_broken_constraint(text, kept, broken, fact):
    assert problems(text, kept) == ()
    (problem,) = problems(text, broken)
    assert problem.startswith(fact)
    assert f"`constraint {broken.split()[0]}" in problem


def test_a_report_does_not_pass_over_it():
    rules = RuleList.parse(f"target y: bad, good\nconstraint max_rules 1\n{LIST}")
    report = make_report(rules, X, Y, resamples=0, bootstraps=0, curve=False, peers=False)
    assert [problem for problem in report.problems if "max_rules 1" in problem]


@pytest.mark.parametrize("learner", [ColonyClassifier(), ScorecardClassifier(max_points=4)])
@pytest.mark.parametrize("cap", [1, 2, 4])
def test_a_fitted_model_breaks_none(learner, cap):
    caps = dict.fromkeys(["max_rules", "max_columns", "max_rule_length"], cap)
    learner.set_params(**caps, max_conditions=2 * cap, negations=False, forbid=["age"])
    model = learner.set_params(monotone={"debt": "increasing"}).fit(X, Y).rules_
    assert len(model)
    assert model.check(X, Y).problems == ()
