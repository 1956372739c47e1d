"""Each line of a scorecard with its confidence interval."""

from antrules.report import formats
from antrules.report.bin_intervals import BinIntervals
from antrules.report.document import Section
from antrules.report.links import LINK_WORDS
from antrules.report.presenter import Presenter
from antrules.report.sections.card import line_names, points_column
from antrules.report.tables import Column, Field, PageTable


def bins_section(presenter: Presenter, found: BinIntervals) -> Section:
    report = presenter.report
    card, words = report.card, LINK_WORDS[report.card.link]
    field, points = points_column(card)
    text = words.estimates(max(map(abs, points)) or 1)
    columns: list[Column] = [
        *line_names(report),
        (Field("rows", "Rows", formats.count), [each.part for each in report.training.coverage]),
        (field, points),
        (Field("estimate", "Plain estimate", text), found.points),
        *presenter.bin_details(found),
    ]
    marks = {line: "reference" for line, each in enumerate(found.points) if each is None}
    caption = f"Each line of the card, on the {report.sides[-1].name.lower()}"
    table = PageTable.of("bins", caption, columns, style="dense", marks=marks, n_grouped=1)
    return Section("bins", words.how_sure, "sections/bins.html", [table], values={"found": found})
