"""The one place in the report that knows which kinds of target there are."""

from typing import NamedTuple

from antrules.report.assessor import Assessor
from antrules.report.kinds.amounts.assessor import AmountAssessor
from antrules.report.kinds.amounts.presenter import AmountPresenter
from antrules.report.kinds.classes.assessor import ClassAssessor
from antrules.report.kinds.classes.presenter import ClassPresenter
from antrules.report.kinds.rates.assessor import RateAssessor
from antrules.report.kinds.rates.presenter import RatePresenter
from antrules.report.kinds.survival.assessor import SurvivalAssessor
from antrules.report.kinds.survival.presenter import SurvivalPresenter
from antrules.report.presenter import Presenter


class ReportKind(NamedTuple):
    assessor: type[Assessor]
    presenter: type[Presenter]


KINDS = {
    "classes": ReportKind(ClassAssessor, ClassPresenter),
    "amounts": ReportKind(AmountAssessor, AmountPresenter),
    "rates": ReportKind(RateAssessor, RatePresenter),
    "survival": ReportKind(SurvivalAssessor, SurvivalPresenter),
}
