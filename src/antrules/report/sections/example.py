"""How a scorecard is used, shown on a made-up case."""

from collections.abc import Iterator

import numpy as np

from antrules.frames.columns import Label
from antrules.model.additive import AdditiveModel
from antrules.model.characteristics import Characteristic
from antrules.model.text.labels import title_of
from antrules.model.text.values import value_text
from antrules.report import formats
from antrules.report.assessment import Assessment
from antrules.report.document import Section
from antrules.report.links import LINK_WORDS
from antrules.report.presenter import Presenter
from antrules.report.sections.card import line_names, whose
from antrules.report.tables import Cell, Field, PageTable


def example_section(presenter: Presenter) -> Section:
    report = presenter.report
    card, case = report.card, report.example.table
    steps, rows, marks = [*_steps(report)], list[list[Cell]](), {}
    totals = np.atleast_1d(card.totals(case, warn=False)[0]).tolist()
    for start, total in zip(card.start_terms, totals, strict=True):
        if start.points != card.link.neutral:
            rows.append(["Start", "", "", start.points])
        rows += [cells for label, cells in steps if label == start.label]
        marks[len(rows)] = "chosen"
        rows.append([LINK_WORDS[card.link].total + whose(start.label), "", "", total])
    fields = [Field("column", "Column"), Field("value", "Value"), Field("bin", "Line of the card")]
    fields.append(Field(card.link.noun, card.link.noun.title(), formats.worked))
    table = PageTable("example", "One case, step by step", fields, rows, marks=marks, style="dense")
    values = {"result": presenter.result_text()}
    return Section("example", "A worked example", "sections/example.html", [table], values=values)


def _steps(report: Assessment) -> Iterator[tuple[Label | None, list[Cell]]]:
    """Each column's step and each further line's, with the class whose total it adds to."""
    card, example, link = report.card, report.example, report.card.link
    [(_, block)] = card.matcher.blocks(example.table, warn=False)
    times = np.array([float(each[0]) for each in card.activations(block)])
    inside = np.array([each[0] for each in card.members(block)])
    effects = [link.repeated(t.points, n) for t, n in zip(card.rules, times, strict=True)]
    _, (_, bins) = line_names(report)
    texts = {name: text or "missing" for name, text in example.texts.items()}
    titles = {column.name: title_of(column) for column in card.columns}
    for each, span in zip(card.characteristics or (), card.spans, strict=True):
        way = _along_curve(card, each, times[span]) or bins[span.start + int(inside[span].argmax())]
        name = each.column
        yield each.label, [titles[name], texts[name], way, link.total(effects[span])]
    for line, term in enumerate(card.interactions, len(card.bins)):
        if times[line]:
            names = " and ".join(titles[name] for name in term.column_names)
            values = ", ".join(texts[name] for name in term.column_names)
            units = f": {times[line]:,.6g} times" * bool(term.linear)
            yield term.label, [names, values, f"{bins[line]}{units}", effects[line]]


def _along_curve(card: AdditiveModel, curve: Characteristic, times: np.ndarray) -> str | None:
    """The sum for a value between two knots, where the rule of one of them applies in part."""
    for place in np.flatnonzero((times > 0) & (times < 1)):
        before, after = curve.knots[(at := curve.knots.index(curve.bins[place])) - 1 : at + 1]
        low, high = (
            value_text(k.values[0], card.columns_by_name[curve.column]) for k in (before, after)
        )
        a, b, part = *(formats.exact(k.points) for k in (before, after)), f"{times[place]:.6g}"
        step = LINK_WORDS[card.link].step.format(a=a, b=b, part=part)
        return f"{part} of the way from {low} to {high}: {step}"
    return None
