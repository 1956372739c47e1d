"""What the learner finds at other sizes, and in other samples."""

from itertools import groupby

from antrules.experiments import recurrence
from antrules.model.conditions import Op
from antrules.model.text.labels import labelled_words, title_of
from antrules.report import formats
from antrules.report.assessment import Assessment
from antrules.report.document import Section
from antrules.report.studies import N_FOLDS
from antrules.report.tables import Cell, Field, PageTable


def curve_section(report: Assessment) -> Section:
    studies, tables = report.studies, []
    if studies.curve:
        text = formats.of_measure(studies.measure)
        fields = [
            Field("max_conditions", "Limit", formats.count),
            Field("conditions", "Mean size", formats.count),
            Field(studies.measure, formats.measure_heading(studies.measure), text),
            Field("spread", "Standard deviation", text),
        ]
        rows = [[p.max_conditions, p.conditions, p.value, p.spread] for p in studies.curve]
        tables.append(PageTable("curve", "Quality against size", fields, rows, style="dense"))
    title = "Shorter and longer models"
    return Section("curve", title, "sections/curve.html", tables, values={"N_FOLDS": N_FOLDS})


def recurrence_section(report: Assessment) -> Section:
    found, columns = report.studies.recurrence, report.rules.columns_by_name
    rows: list[list[Cell]] = []
    for name, run in groupby(found, lambda test: test.column):
        first, *others = run
        # A cut ends one bin and begins the next, and every column of a card has a bin for the rest.
        cuts = {
            test.values: test for test in (first, *others) if test.values and test.op != Op.NOT_IN
        }
        shown = [first, *others] if report.rules.form == "list" else [*cuts.values()]
        start: list[Cell] = [title_of(columns[name]), found[first].column]
        rows += [[*start, labelled_words(t, columns), found[t].condition] for t in shown] or [
            [*start, "", None]
        ]
    fields = [
        Field("column", "Column"),
        Field("column_recurs", "Models that use it", formats.share, bar=1),
        Field("condition", "Condition"),
        Field("condition_recurs", "Models with much the same", formats.share, bar=1),
    ]
    table = PageTable(
        "recurrence", "What other samples give", fields, rows, style="dense", n_grouped=2
    )
    values = {"SAMPLE_SHARE": recurrence.SAMPLE_SHARE, "LEAST_OVERLAP": recurrence.LEAST_OVERLAP}
    title = "Whether other data gives the same model"
    return Section(
        "recurrence", title, "sections/recurrence.html", [table] * bool(rows), values=values
    )
