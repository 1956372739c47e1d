"""The frame of every page: what it is about, a summary, contents and numbered sections."""

import datetime
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from typing import Any, Literal

import narwhals

from antrules.files import replacing
from antrules.report.page import render
from antrules.report.sources import Source
from antrules.report.tables import PageTable
from antrules.tables.writing import csv_text

Verdict = Literal["failed", "caution", "unchecked", "passed", "note"]
_VERDICT_WORDS: dict[Verdict, str] = {  # the worst first
    "failed": "Failed",
    "caution": "Caution",
    "unchecked": "Not checked",
    "passed": "Passed",
    "note": "Note",
}


@dataclass(frozen=True)
class Headline:
    """A large figure on the first screen."""

    id: str
    name: str
    figure: str
    remarks: Sequence[str] = ()  # the first gives any verdict in words
    verdict: Verdict = "note"
    meaning: str = ""  # reads on from the figure


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    text: str


@dataclass(frozen=True)
class Section:
    """Its template sees `values`, the document's values, and `tables` by name."""

    id: str
    title: str
    template: str
    tables: Sequence[PageTable] = ()
    findings: Sequence[Finding] = ()  # for the summary, which refers to the section
    values: Mapping[str, Any] = field(default_factory=dict)
    starts_page: bool = False  # on paper


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    folder: str  # with any `style.css`, and templates that replace shared ones of the same name
    sources: Sequence[Source]
    headlines: Sequence[Headline]
    sections: Sequence[Section]
    lead: str = ""  # a sentence or two under the headlines
    values: Mapping[str, Any] = field(default_factory=dict)
    date: datetime.date = field(default_factory=datetime.date.today)

    def findings(self) -> list[tuple[int, Section, Finding]]:
        """The worst first, each with its section and that section's number."""
        numbered = enumerate(self.sections, 1)
        found = [(n, section, each) for n, section in numbered for each in section.findings]
        return sorted(found, key=lambda entry: [*_VERDICT_WORDS].index(entry[2].verdict))

    @property
    def tables(self) -> dict[str, PageTable]:
        return {table.name: table for section in self.sections for table in section.tables}

    def html(self) -> str:
        """The page, which has no scripts and loads nothing."""
        numbers = {name: number for number, name in enumerate(self.tables, 1)}
        shared = {**self.values, "tables": self.tables, "table_numbers": numbers}
        bodies = [
            render(*self._choices(each.template), **shared, **each.values) for each in self.sections
        ]
        return render("document.html", document=self, bodies=bodies, VERDICTS=_VERDICT_WORDS)

    def _choices(self, template: str) -> list[str]:
        return [f"{self.folder}/{PurePosixPath(template).name}", template]

    def frames(self, backend: Any = None) -> dict[str, Any]:
        """Every table as a data frame: of pandas if that is installed, or else of pyarrow."""
        backend = backend or ("pandas" if find_spec("pandas") else "pyarrow")
        return {
            name: narwhals.from_dict(table.columns(), backend=backend).to_native()
            for name, table in self.tables.items()
        }

    def save_tables(self, folder: str | os.PathLike[str]) -> None:
        """One CSV file for each table."""
        Path(folder).mkdir(exist_ok=True)
        for name, table in self.tables.items():
            columns = table.columns()
            with replacing(Path(folder, f"{name}.csv")) as stream:
                stream.write(csv_text([*columns], zip(*columns.values(), strict=True)).encode())
