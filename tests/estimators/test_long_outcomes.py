"""A long table in memory, whose outcome of several parts is coded a batch at a time."""

import numpy as np
import pandas as pd
import pytest

from antrules import AntrulesError, ColonyRegressor, ScorecardSurvival
from antrules.binning import sampling
from antrules.frames import long_outcomes
from antrules.frames.codings import SURVIVAL

N_ROWS = 3000


@pytest.fixture
def shorten(monkeypatch):
    monkeypatch.setattr(sampling, "MOST_ROWS", 2000)
    monkeypatch.setattr(long_outcomes, "BATCH_ROWS", 1000)
    return lambda: monkeypatch.setattr(long_outcomes, "LONG_TABLE", 1000)


def cohort():
    random = np.random.default_rng(0)
    X = random.integers(0, 4, (N_ROWS, 2))
    years = random.exponential(8 / 2 ** X[:, 0]).round(2) + 0.01
    return X, years.clip(max=2), years < 2


def test_batches_give_the_model_of_an_array(shorten):
    X, years, died = cohort()
    whole = ScorecardSurvival().fit(X, years, event=died)
    shorten()
    assert long_outcomes.outcomes_in_batches(X, {"y": years, "event": died}, None, SURVIVAL)
    batched = ScorecardSurvival().fit(X, years, event=died)
    assert str(batched.rules_) == str(whole.rules_)
    assert not hasattr(batched, "feature_names_in_")


def test_batches_give_the_model_of_a_weighted_frame(shorten):
    X, years, died = cohort()
    frame = pd.DataFrame({"band": np.array([*"abcd"])[X[:, 0]], "other": X[:, 1]})
    frame = frame.assign(claims=died * 1, years=years, weight=np.arange(N_ROWS) % 5 / 2)[::-1]

    def fitted():
        inputs = frame[["band", "other"]]
        return ColonyRegressor().fit(inputs, frame.claims, frame.weight, exposure=frame.years)

    whole = fitted()
    shorten()
    assert str(fitted().rules_) == str(whole.rules_)


def test_mistakes_are_explained_by_their_place_in_the_whole_table(shorten):
    X, years, died = cohort()
    shorten()
    with pytest.raises(AntrulesError, match=r"Position 2500 of 'time'.* negative"):
        ScorecardSurvival().fit(X, np.where(np.arange(N_ROWS) == 2500, -1, years), event=died)
    with pytest.raises(AntrulesError, match="3000 rows but 3001 labels"):
        ScorecardSurvival().fit(X, np.append(years, 1), event=np.append(died, 1))
    with pytest.raises(AntrulesError, match="one weight for each"):
        ScorecardSurvival().fit(X, years, years[1:], event=died)
