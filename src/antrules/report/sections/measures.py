"""Tables for any kind's own sections: all its measures, and mistaken rows if asked."""

from collections.abc import Sequence

import numpy as np

from antrules.model.text.labels import title_of
from antrules.report import formats
from antrules.report.presenter import Presenter
from antrules.report.tables import Cell, Field, Formatted, PageTable, Value
from antrules.stats.metrics import METRICS

Further = tuple[str, formats.Format, Value, Value]  # a heading, and the figures of each side


def measures_table(presenter: Presenter, further: Sequence[Further] = ()) -> PageTable:
    report = presenter.report
    figures, rows = report.lead.performance.figures, []
    for name in dict.fromkeys([*report.measures, *figures]):
        metric, text = METRICS[name], formats.of_measure(name)
        if np.isnan(figures.get(name, np.nan)) or (metric.limit and report.event is None):
            continue
        values = [side.performance.figures.get(name) for side in report.sides]
        row: list[Cell] = [
            formats.measure_heading(name),
            Formatted(report.intervals.get(name, values[0]), text),
        ]
        row += [Formatted(value, text) for value in values[1:]]
        if name in report.baseline and not metric.of_event:
            answer = presenter.baseline_text(name)
            rows.append([*row, Formatted(report.baseline[name], text), f"always {answer}"])
        else:
            rows.append([*row, None, ""])
    for heading, text, *of_sides in further:
        cells = [Formatted(value, text) for value in of_sides[: len(report.sides)]]
        rows.append([heading, *cells, None, ""])
    fields = [
        Field("measure", "Measure"),
        *(Field(side.key, side.name, str) for side in report.sides),
        Field("baseline", "Baseline", str),
        Field("baseline_answer", "Which says"),
    ]
    note = (
        f"The baseline gives all {report.lead.name.lower()} one answer: the one that is best by "
        f"that measure on the {report.sides[-1].name.lower()}."
    )
    return PageTable("measures", "All measures", fields, rows, note=note, style="stacked")


def mistakes_tables(presenter: Presenter) -> list[PageTable]:
    report = presenter.report
    if not report.mistakes:
        return []
    titles = [*map(title_of, report.rules.columns)]
    rows: list[list[Cell]] = [
        [
            *map(presenter.outcome_text, (mistake.predicted, mistake.true)),
            " · ".join(
                f"{title}: {value}" for title, value in zip(titles, mistake.values, strict=True)
            ),
        ]
        for mistake in report.mistakes
    ]
    fields = [Field("said", "Given"), Field("true", "True"), Field("values", "Values")]
    caption = "Rows that the model gets wrong. This table holds raw data: take care who sees it"
    return [PageTable("mistakes", caption, fields, rows)]
