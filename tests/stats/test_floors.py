import numpy as np
import pytest

from antrules.stats.floors import Floors
from antrules.stats.ranking import RankingCurve


@pytest.mark.parametrize("floor", [0.3, 0.5, 0.6])
def test_a_lucky_top_of_a_ranking_seldom_passes_for_precision(floor):
    risks, cuts = np.linspace(0.55, 0, 200), []
    for seed in range(200):
        is_event, ones = np.random.default_rng(seed).random(200) < risks, np.ones(200)
        curve = RankingCurve.of_rows(risks, is_event, ones, ones)
        cuts.append(Floors(floor, None, None).cut(curve, []))
    missed = [cut.slack >= 0 and risks[risks >= cut.score].mean() < floor for cut in cuts]
    assert np.mean(missed) <= 0.1
    assert floor > 0.3 or np.mean([cut.slack >= 0 for cut in cuts]) > 0.9
