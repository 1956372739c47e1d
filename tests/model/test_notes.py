import numpy as np
import pandas as pd
import pytest

from antrules import Scorecard, ScorecardClassifier
from antrules.model.inspection.notes import REVERSED, ZIGZAG
from antrules.model.text.recounting import with_new_counts


@pytest.mark.parametrize("values", [("short", "long"), (False, True)])
@pytest.mark.parametrize(("effect", "note"), [(-1, REVERSED), (1, None)])
def test_a_category_whose_points_oppose_its_rate_gets_a_note(values, effect, note):
    """Long loans cost more, so they are the riskier whichever way the term itself works."""
    random = np.random.default_rng(0)
    is_long = random.integers(0, 2, 6000)
    cost = random.integers(0, 6, 6000) + 3 * is_long
    y = random.random(6000) < 1 / (1 + np.exp(4 - 0.8 * cost - effect * is_long))
    X = pd.DataFrame({"term": np.array(values)[is_long], "cost": cost})
    card = ScorecardClassifier().fit(X, y).rules_
    assert {each.column: each.note for each in card.characteristics} == {"term": note, "cost": None}


CARD = """antrules 3
target y: bad, good
points for bad: 0 is even odds, and 5 more double them
START 0
x  # a comment
{note}  under 1  0
  1 to under 2  4
  2 to under 3  {third}
  3 or more  12
  missing  0
"""


@pytest.mark.parametrize(
    ("before", "third", "risks", "after"),
    [
        (f"{ZIGZAG}; {REVERSED}", 8, [0.1, 0.3, 0.5, 0.7], None),
        (f"ask Kim; {REVERSED}", 8, [0.1, 0.3, 0.5, 0.7], "ask Kim"),
        ("ask Kim", 8, [0.1, 0.7, 0.3, 0.9], f"ask Kim; {REVERSED}"),
        (None, 2, [0.1, 0.5, 0.3, 0.7], ZIGZAG),
    ],
)
def test_a_refit_renews_the_notes_and_keeps_what_a_person_wrote(before, third, risks, after):
    text = CARD.format(note=f'  note "{before}"\n' if before else "", third=third)
    X = pd.DataFrame({"x": np.repeat(np.arange(4), 100)})
    y = np.where(np.tile(np.arange(100), 4) < 100 * np.repeat(risks, 100), "bad", "good")
    card = Scorecard.parse(text).refit(X, y)
    assert card.characteristics[0].note == after
    rewritten = with_new_counts(text, card)
    assert Scorecard.parse(rewritten) == card
    assert "x  # a comment\n  " in rewritten


@pytest.mark.parametrize(("n_rows", "note"), [(3, None), (12, None), (60, REVERSED)])
def test_a_few_rows_without_an_event_are_no_objection(n_rows, note):
    head = CARD[: CARD.index("x  #")]
    card = Scorecard.parse(f'{head}job\n  "fixed"  0\n  other or missing  2\n')
    X = pd.DataFrame({"job": ["fixed"] * 500 + ["odd"] * n_rows})
    y = ["bad"] * 75 + ["good"] * (425 + n_rows)
    assert card.refit(X, y).characteristics[0].note == note
