"""The reported model against a linear model and boosted trees."""

from antrules.report import formats
from antrules.report.document import Finding, Section
from antrules.report.presenter import Presenter
from antrules.report.sections.challenger import difference_text
from antrules.report.tables import Column, Field, PageTable
from antrules.stats.metrics import METRICS


def peers_section(presenter: Presenter) -> Section:
    report = presenter.report
    peers, ours = report.peers, report.lead.performance
    measure = peers[0].paired.measure
    sizes = [formats.counted(report.rules.n_conditions, "condition"), *(p.size for p in peers)]

    def figures(name: str) -> Column:
        field = Field(name, formats.measure_heading(name), formats.of_measure(name))
        return field, [ours.figures.get(name), *(peer.figures.get(name) for peer in peers)]

    difference = Field("difference", "Difference from this model", formats.of_difference(measure))
    others = [name for name in presenter.peer_measures if name != measure]
    columns: list[Column] = [
        (Field("model", "Model"), ["This model", *(peer.name for peer in peers)]),
        (Field("size", "Size"), sizes),
        figures(measure),
        (difference, [None, *(peer.paired.difference for peer in peers)]),
        *map(figures, others),
    ]
    caption = f"Standard models, on the {report.lead.name.lower()}"
    table = PageTable.of("peers", caption, columns, style="stacked")
    best = max(peers, key=lambda peer: METRICS[measure].sign * peer.paired.challenger)
    verdict = (
        "A standard model does"
        if best.paired.winner == "challenger"
        else "Neither standard model is shown to do"
    )
    finding = Finding("note", f"{verdict} better. {best.name}: {difference_text(best.paired)}.")
    return Section("peers", "What readability costs", "sections/peers.html", [table], [finding])
