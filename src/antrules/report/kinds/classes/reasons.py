"""The reasons that flagged cases are given, and how they are chosen."""

from antrules.report import formats
from antrules.report.document import Finding, Section
from antrules.report.kinds.classes.assessor import ClassAssessment
from antrules.report.tables import Cell, Field, PageTable


def reasons_section(report: ClassAssessment) -> Section:
    rows: list[list[Cell]] = [[*use] for use in report.analysis]
    fields = [
        Field("reason", "Reason"),
        Field("first", "Given first", formats.percent),
        Field("given", "Among the first four", formats.percent),
    ]
    caption = f"The reasons given to the flagged {report.lead.name.lower()}"
    table = PageTable("reasons", caption, fields, rows, style="dense")
    findings = []
    if report.rules.counts is None and report.rules.form != "list":
        text = (
            "Reasons are measured from each column's best points, not from its average, as the "
            "model has no counts. Count it on its training rows before reasons go to applicants."
        )
        findings.append(Finding("caution", text))
    return Section("reasons", "Reasons for a decision", "classes/reasons.html", [table], findings)
