"""A model as a workbook: its lines in a table, and live formulas that score pasted rows."""

import io
from collections.abc import Mapping

from xlsxwriter import Workbook

from antrules.export.formulas import Formula, Named, Printed, within
from antrules.export.inputs import check_columns
from antrules.export.plans import Plan, full_plan
from antrules.export.plans.scorecards import ScorecardFormulas
from antrules.export.workbook.cells import Lookups, Scores, Sheet, reference
from antrules.export.workbook.expressions import Expressions
from antrules.export.workbook.reading import PASTED, ROW_NUMBER, PastedColumn, usual_blanks
from antrules.frames.columns import Column
from antrules.model.base import Model
from antrules.model.predictions import risk_names
from antrules.model.text.printing import scale_text

_HEADING = {"bold": True, "bg_color": "#E4EBF5", "bottom": 1, "text_wrap": True, "valign": "top"}
_EDITABLE = {"bg_color": "#FFF7D6", "font_color": "#0000FF", "align": "right"}
_FIRST_OUTPUT = 2  # after the row's number and its problem
_MOST_JOINED = 60  # columns' problems in one formula, whose length is limited


def to_workbook(model: Model, n_rows: int = 1000) -> bytes:
    """With formulas for so many pasted rows."""
    plan = full_plan(model, reasons=0)
    check_columns(plan.regions.values(), "A workbook", _lacking)
    with Workbook(stream := io.BytesIO(), {"in_memory": True}) as book:
        lines, rows, results, texts = (
            Sheet(book, name) for name in ("Model", "Cases", "Scores", "Lookups")
        )
        book.define_name(PASTED, f"={rows.name}!$1:$1048576")
        for place, column in enumerate(model.columns):
            rows.write(0, place, column.name, **_HEADING)
            rows.worksheet.set_column(place, place, 16)
        rows.worksheet.freeze_panes(1, 0)
        scores = _scores(plan, Lookups(texts), _write_model(lines, plan))
        shares = ["probability", *risk_names(model)]
        _write_scores(book, results, scores, n_rows, shares)
    return stream.getvalue()


def _lacking(column: Column) -> str | None:
    return "times with a zone" if column.timezone else None


def _write_model(sheet: Sheet, plan: Plan) -> dict[Formula, str]:
    """Gives the cell of each printed number."""
    model, form = plan.form.model, plan.form
    notes = [
        "Paste a table with its headings into the sheet Cases, at A1. Results appear in Scores.",
        "You can change the yellow cells. Scores follows at once.",
    ]
    printed: list[Formula] = []
    headings = ["Rule", "Where no rule above applies, and", "Prediction"]
    if isinstance(form, ScorecardFormulas):
        for total in form.totals:
            printed += [total.start, *(each for part in total.parts for each in part.printed)]
        headings = ["Column", "Bin", model.link.noun.capitalize()]
        notes += [f"These are {scale_text(form.model)}."] if form.model.scale else []
    found = within([*printed, *plan.outputs.values()])
    numbers = [each for each in found if isinstance(each, Printed)]
    fields = {"For": "label", "Rows": "rows"}
    further = {
        heading: field
        for heading, field in fields.items()
        if any(getattr(each, field) is not None for each in numbers)
    }

    sheet.write(0, 0, f"Predict {model.target.name}", bold=True, font_size=14)
    for row, note in enumerate(notes, 1):
        sheet.write(row, 0, note)
    first = len(notes) + 2
    for place, heading in enumerate([*headings, *further]):
        sheet.write(first, place, heading, **_HEADING, align="right" if place > 1 else "left")
    cells: dict[Formula, str] = {}
    before = None
    for row, each in enumerate(numbers, first + 1):
        is_first = (each.subject, each.label) != before
        before, style = (each.subject, each.label), {"top": 7 * is_first, "valign": "top"}
        sheet.write(row, 0, each.subject, bold=is_first, **style)
        sheet.write(row, 1, each.line, text_wrap=True, **style)
        cells[each] = sheet.write(row, 2, each.value, **_EDITABLE, **style)
        if not isinstance(each.value, str | bool):
            numeric = {"validate": "decimal", "criteria": ">", "value": -1e307}
            sheet.worksheet.data_validation(
                row, 2, row, 2, numeric | {"error_message": "Type a number."}
            )
        for place, field in enumerate(further.values(), 3):
            sheet.write(row, place, getattr(each, field), align="right", **style)
    for place, width in enumerate((26, 52, 14, 12, 12)):
        sheet.worksheet.set_column(place, place, width)
    sheet.worksheet.hide_gridlines(2)
    sheet.worksheet.fit_to_pages(1, 0)
    return cells


def _scores(plan: Plan, lookups: Lookups, cells: dict[Formula, str]) -> Scores:
    shown: list[tuple[str, Formula]] = [*plan.outputs.items()]
    if isinstance(plan.form, ScorecardFormulas):
        shown += [(p.points.name, p.points) for total in plan.form.totals for p in total.parts]
    scores, blanks = Scores(_FIRST_OUTPUT + len(shown)), usual_blanks(lookups)
    columns = {
        name: PastedColumn(regions, scores, lookups, blanks)
        for name, regions in plan.regions.items()
    }
    scores.put(0, "row", f'IF(COUNTA(INDEX({PASTED},ROW(),0))>0,ROW(),"")')
    problem = scores.put(1, "problem", f'IF({ROW_NUMBER}="","",{_problems(columns, scores)})')
    is_scored = scores.add("is scored", f'AND({ROW_NUMBER}<>"",{problem}="")')
    for place, (_, formula) in enumerate(shown, _FIRST_OUTPUT):
        if isinstance(formula, Named):
            cells[formula] = reference(place)
    expressions = Expressions(columns, scores, lookups, cells, is_scored)
    for place, (heading, formula) in enumerate(shown, _FIRST_OUTPUT):
        scores.put(place, heading, expressions.cell(formula))
    return scores


def _problems(columns: Mapping[str, PastedColumn], scores: Scores) -> str:
    messages = [
        f'IF({each.place}=0,"No column "&{each.name}&". ",'
        f'IF(ISERROR({each.value}),"Cannot read "&{each.name}&". ",""))'
        for each in columns.values()
    ]
    while len(messages) > _MOST_JOINED:
        joined = "&".join(messages[:_MOST_JOINED])
        messages[:_MOST_JOINED] = [scores.add("problems", f'IF({ROW_NUMBER}="","",{joined})')]
    return "&".join(messages) or '""'


def _write_scores(
    book: Workbook, sheet: Sheet, scores: Scores, n_rows: int, shares: list[str]
) -> None:
    percent, warning = (book.add_format(f) for f in ({"num_format": "0.0%"}, {"font_color": "red"}))
    for place, (heading, formula) in scores.columns.items():
        is_working = place >= scores.n_shown
        sheet.write(0, place, heading, **_HEADING)
        options = {"level": 1, "hidden": True} if is_working else {}
        sheet.worksheet.set_column(place, place, {0: 6, 1: 24}.get(place, 15), None, options)
        format = warning if place == 1 else percent if heading in shares else None
        for row in range(1, n_rows + 1):
            sheet.write_formula(row, place, formula, format)
    sheet.write(n_rows + 1, 0, "To score more rows, copy the whole row above downwards.", bold=True)
    sheet.worksheet.freeze_panes(1, _FIRST_OUTPUT + 1)
