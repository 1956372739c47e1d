"""The training rows' figures, less what the search itself adds to them."""

from antrules.report import formats
from antrules.report.document import Finding, Section
from antrules.report.presenter import Presenter
from antrules.report.tables import Cell, Field, Formatted, PageTable


def optimism_section(presenter: Presenter) -> Section:
    report = presenter.report
    studies, rows, findings = report.studies, list[list[Cell]](), []
    told = "roc_auc" if "roc_auc" in studies.optimism else report.measures[0]
    for name, found in studies.optimism.items():
        title, text = presenter.validated_words(name)
        figures = found.apparent, found.optimism, found.error, found.corrected
        rows.append([title, *(Formatted(value, text) for value in figures)])
        if name == told:
            sentence = (
                f"Corrected for optimism by {studies.bootstraps} bootstraps, the training "
                f"rows give {formats.measure_name(name)} {text(found.corrected)}, from an "
                f"apparent {text(found.apparent)}."
            )
            findings.append(Finding("note", sentence))
    headings = {
        "apparent": "Apparent",
        "optimism": "Optimism",
        "error": "Its standard error",
        "corrected": "Corrected",
    }
    fields = [Field("measure", "Measure"), *(Field(*pair, str) for pair in headings.items())]
    table = PageTable(
        "optimism", "Bootstrap correction for optimism", fields, rows, style="stacked"
    )
    title = "Correction for optimism"
    return Section("optimism", title, "sections/optimism.html", [table] * bool(rows), findings)
