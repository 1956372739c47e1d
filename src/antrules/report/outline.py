"""The parts of a report's page, in their order."""

from collections.abc import Iterator
from dataclasses import replace

from antrules.report import opening
from antrules.report.document import Document, Section
from antrules.report.presenter import Presenter
from antrules.report.sections.bins import bins_section
from antrules.report.sections.card import card_section
from antrules.report.sections.challenger import challenger_section
from antrules.report.sections.example import example_section
from antrules.report.sections.optimism import optimism_section
from antrules.report.sections.peers import peers_section
from antrules.report.sections.record import data_section, file_section
from antrules.report.sections.rules import rules_section
from antrules.report.sections.stability import curve_section, recurrence_section
from antrules.report.sections.subgroups import subgroups_section
from antrules.report.sources import Source


def document_of(presenter: Presenter) -> Document:
    report = presenter.report
    sources = {"model": Source.of_model("Model", report.rules)} | report.sources
    for key, name in (("training", report.training_name), ("test", report.test_name)):
        if name and key in sources:
            sources[key] = replace(sources[key], name=name)
    start = "Rules that predict" if report.rules.form == "list" else "A scorecard for"
    return Document(
        report.title or f"{start} {presenter.subject()}",
        "Model validation report",
        report.rules.kind.name,
        [*sources.values()],
        opening.headlines(presenter),
        [*_sections(presenter)],
        opening.lead_text(presenter),
        {"report": report, "presenter": presenter},
        report.date,
    )


def _sections(presenter: Presenter) -> Iterator[Section]:
    report, studies = presenter.report, presenter.report.studies
    if report.rules.form == "list":
        yield rules_section(presenter)
    else:
        yield from (card_section(presenter), example_section(presenter))
    yield from presenter.sections()
    if report.groupings:
        yield subgroups_section(presenter)
    yield from presenter.later_sections()
    if report.challenge:
        yield challenger_section(report, report.challenge)
    if report.peers:
        yield peers_section(presenter)
    if studies.optimism or "optimism" in studies.failures:
        yield optimism_section(presenter)
    if studies.recurrence or "recurrence" in studies.failures:
        yield recurrence_section(report)
    if studies.curve or "curve" in studies.failures:
        yield curve_section(report)
    if report.bin_intervals:
        yield bins_section(presenter, report.bin_intervals)
    yield from (data_section(report), file_section())
