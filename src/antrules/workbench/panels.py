"""The panels beside the editor. Only the one that is open is worked out."""

from collections.abc import Mapping

from antrules.errors import AntrulesError
from antrules.frames.table import Table
from antrules.model.matching.conforming import distinct_values
from antrules.report.example import typical_case
from antrules.report.subgroups import value_name
from antrules.workbench.columns import MOST_VALUES, shown
from antrules.workbench.figures import View
from antrules.workbench.outputs import OUTPUTS, openings_text
from antrules.workbench.session import Session


def case_panel(session: Session, typed: Mapping[str, str], row: int | None) -> View:
    """A live row, or else a typical case; with the values that the user has typed over it."""
    comparison, live = session.comparison, session.rows.live
    before, now = comparison.before.model, comparison.now.model
    if row is None:
        texts = {
            n: t for m in (before, now) for n, t in typical_case(m, live.cases.table).texts.items()
        }
    else:
        names = before.columns_by_name | now.columns_by_name
        texts = {name: _cell_text(live.cases.table, name, row) for name in names}
    texts |= {name: text for name, text in typed.items() if name in texts}
    values = {name: text.strip() or None for name, text in texts.items()}
    fields = []
    for column in now.columns:
        profile = session.profiles[column.name]
        known = [*profile.rows_by_value][:MOST_VALUES] if profile.cells.is_coded else []
        fields.append(
            {
                "name": column.name,
                "title": column.label or column.name,
                "text": texts[column.name],
                "choices": [*column.values] or [shown(value, column) for value in known],
            }
        )
    view: View = {"fields": fields, "number": None if row is None else int(live.positions[row]) + 1}
    try:
        view["now"] = now.explain(values).text
        view["before"] = before.explain(values).text.partition("\n")[0]
    except AntrulesError as error:
        view["problem"] = str(error)
    return view


def history_panel(session: Session) -> View:
    history = session.history
    opened = {opening.step for opening in history.openings}
    steps = [
        {name: getattr(step, name) for name in ("id", "description", "note", "figure", "size")}
        | {"time": step.time[11:16], "opened": step.id in opened}
        for step in history.line
    ]
    return {"steps": steps, "reference": history.reference_id, "path": str(history.path)}


def finish_panel(session: Session) -> View:
    return {
        "openings": openings_text(session),
        "sealed": session.sealed_comparison().table() if session.is_signed_off else None,
        "outputs": [
            {"id": name, "title": each.title, "suffix": each.suffix}
            for name, each in OUTPUTS.items()
        ],
    }


def _cell_text(table: Table, name: str, row: int) -> str:
    cells = table.cells(table.positions[name], slice(row, row + 1))
    values, _ = distinct_values(cells)
    return value_name(values[0], cells) if values else ""
