"""Whether the stated risks come true."""

from antrules.report import formats
from antrules.report.document import Finding, Section
from antrules.report.kinds.classes.assessor import ClassAssessment
from antrules.report.kinds.classes.ranking import Ranking
from antrules.report.tables import Field, Formatted, PageTable

FEWEST_EVENTS = 100  # the usual least for a validation
_TOLERATED = (0.9, 1 / 0.9)  # for a slope or a ratio, however many rows show that it is not 1
FIGURES = {
    "slope": ("Calibration slope", formats.TWO, "1; under 1, the risks are too extreme"),
    "intercept": ("Calibration intercept", formats.TWO, "0; above 0, the risks are too low"),
    "observed_over_expected": ("Observed over expected events", formats.TWO, "1"),
    "brier": ("Brier score", formats.decimals(4), "0; stating the overall rate gives {brier:.4f}"),
}


def calibration_section(report: ClassAssessment, ranking: Ranking) -> Section:
    sides = [(s, s.performance.ranking.agreement) for s in report.sides if s.performance.ranking]
    rate = ranking.rate.value or 0

    def cells(name: str) -> list[Formatted]:
        found = [(getattr(figures, name), side.is_test) for side, figures in sides]
        return [
            Formatted(each if is_test else each.value, FIGURES[name][1]) for each, is_test in found
        ]

    figures = PageTable(
        "calibration",
        "Calibration",
        [
            Field("measure", "Measure"),
            *(Field(side.key, side.name, formats.TWO) for side, _ in sides),
            Field("ideal", "Ideal"),
        ],
        [
            [title, *cells(name), ideal.format(brier=rate * (1 - rate))]
            for name, (title, _, ideal) in FIGURES.items()
        ],
        style="stacked",
    )
    bands = PageTable(
        "calibration_bands",
        f"Bands of risk, on the {report.lead.name.lower()}",
        [
            Field("rows", "Rows", formats.count),
            Field("stated", "Stated risk", formats.percent),
            Field("observed", "Observed rate", formats.percent, interval=report.lead.is_test),
        ],
        [[observed.whole, risk, observed] for risk, observed in reversed(ranking.calibration())],
        style="dense",
    )
    return Section(
        "calibration",
        "Whether its risks come true",
        "classes/calibration.html",
        [figures, bands],
        _findings(ranking) if report.test else [],
        {"ranking": ranking},
    )


def _findings(ranking: Ranking) -> list[Finding]:
    slope, ratio = ranking.agreement.slope, ranking.agreement.observed_over_expected
    faults = [
        words[each.value > 1]
        for each, words in ((slope, ("extreme", "moderate")), (ratio, ("high", "low")))
        if each.excludes(1) and not _TOLERATED[0] <= each.value <= _TOLERATED[1]
    ]
    figures = (
        f"calibration slope {formats.with_interval(slope, formats.TWO)}, "
        f"observed over expected events {formats.with_interval(ratio, formats.TWO)}"
    )
    if faults:
        return [
            Finding("caution", f"The stated risks are too {' and too '.join(faults)}: {figures}.")
        ]
    if (fewest := ranking.cases.min()) < FEWEST_EVENTS:
        text = (
            f"With only {fewest:.0f} test cases of the rarer outcome, where {FEWEST_EVENTS} is the "
            f"usual least, the stated risks cannot be confirmed: {figures}."
        )
        return [Finding("unchecked", text)]
    return [Finding("passed", f"The stated risks agree with the outcomes: {figures}.")]
