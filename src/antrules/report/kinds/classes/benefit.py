"""The decision curve: whether acting on the model beats acting on all, or on none."""

import numpy as np

from antrules.report import formats
from antrules.report.chart import Axis
from antrules.report.document import Section
from antrules.report.kinds.classes.assessor import ClassAssessment
from antrules.report.kinds.classes.ranking import Ranking
from antrules.report.tables import Field, PageTable
from antrules.stats.calibration import net_benefit, net_benefit_of_all

_N_DRAWN, _N_LISTED = 100, 12
_THRESHOLDS = np.r_[1, 2, 5, 10, 20, 30, 50:300:50, 300:900:100] / 1000


def benefit_section(report: ClassAssessment, ranking: Ranking) -> Section:
    rate, high_risk = ranking.rate.value or 0, ranking.scores[np.searchsorted(ranking.share, 0.01)]
    axis = Axis.over([0, max(min(high_risk, 0.5), 2 * rate)], percent=True)
    end = axis.ticks[-1][0]
    drawn = np.linspace(0, end, _N_DRAWN, endpoint=False)
    listed = _THRESHOLDS[end >= _THRESHOLDS][-_N_LISTED:]
    per_hundred = formats.TWO
    table = PageTable.of(
        "net_benefit",
        "Net benefit, per 100 cases",
        [
            (Field("threshold", "Threshold", formats.percent), listed.tolist()),
            (Field("model", "By the model", per_hundred), [*100 * net_benefit(ranking, listed)]),
            (
                Field("all", "Acting on all", per_hundred),
                [*100 * net_benefit_of_all(ranking, listed)],
            ),
        ],
        style="dense",
    )
    floor = -rate / 10  # lower down, a line only says that acting does harm

    def line(benefits: np.ndarray) -> list[list[float]]:
        return np.column_stack([drawn, 100 * benefits])[benefits >= floor].tolist()

    values = {
        "x": axis,
        "y": Axis.over([100 * floor, 100 * rate], up=True),
        "by_model": line(np.maximum(net_benefit(ranking, drawn), floor)),
        "by_all": line(net_benefit_of_all(ranking, drawn)),
    }
    return Section("benefit", "Decision curve", "classes/benefit.html", [table], values=values)
