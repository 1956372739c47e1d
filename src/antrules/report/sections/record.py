"""What the model was made from and with, and the model itself."""

from collections.abc import Iterator

from antrules.report import formats
from antrules.report.assessment import Assessment
from antrules.report.document import Finding, Section
from antrules.report.tables import Column, Field, PageTable

_KIND_WORDS = {
    "category": "categories",
    "ordered": "ordered categories",
    "boolean": "yes or no",
    "number": "numbers",
    "date": "dates",
    "timestamp": "dates and times",
}


def data_section(report: Assessment) -> Section:
    used = report.rules.columns
    columns: list[Column] = [(Field("column", "Column"), [each.name for each in used])]
    if any(each.label for each in used):
        columns.append((Field("label", "Label"), [each.label or "" for each in used]))
    columns.append((Field("kind", "Holds"), [_KIND_WORDS[each.kind] for each in used]))
    for side in reversed(report.sides):
        facts = report.test_columns if side.is_test else report.columns
        columns.append((Field(f"{side.key}_typical", side.name), [each.typical for each in facts]))
        field = Field(f"{side.key}_missing", "Missing", formats.percent)
        columns.append((field, [each.missing for each in facts]))
    note = "The median and quartiles of a column that has an order; else its commonest value."
    table = PageTable.of("columns", "The columns that are used", columns, style="dense", note=note)
    findings = [*(Finding("caution", text) for text in report.cautions), *_findings(report)]
    return Section(
        "record", "Data and method", "sections/record.html", [table] * bool(used), findings
    )


def file_section() -> Section:
    return Section("file", "The model file, and signatures", "sections/file.html")


def _findings(report: Assessment) -> Iterator[Finding]:
    if report.is_held_out:
        # Of a model that was made elsewhere, only its own record can be checked.
        start = "The" if report.origin == "learned" else "As far as the model's record shows, the"
        yield Finding("passed", f"{start} held-out rows played no part in learning the model.")
    elif report.test:
        why = (
            "Some rules were pinned, and nothing records which rows they were based on"
            if report.origin == "pinned"
            else "Nothing in the model shows for certain which rows it was based on"
        )
        yield Finding("caution", f"The test rows may not be new to this model. {why}.")
    else:
        made = "may have been" if report.origin == "unknown" else "was"
        text = (
            f"No test rows were given. The model {made} made to fit the rows that it is measured "
            "on, so figures that are not corrected for optimism flatter it."
        )
        yield Finding("unchecked", text)
    if report.n_suspects:
        text = f"{formats.counted(report.n_suspects, 'test row')} may be copies of training rows."
        yield Finding("caution", text)
