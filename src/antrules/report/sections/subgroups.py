"""Whether the model serves some groups worse than others."""

from antrules.report.document import Section
from antrules.report.presenter import Presenter
from antrules.report.subgroups import FEWEST_ROWS


def subgroups_section(presenter: Presenter) -> Section:
    tables, findings = [], []
    for number, (by, groups) in enumerate(presenter.report.groupings.items(), 1):
        name = "subgroups" + f"_{number}" * (number > 1)
        its_tables, its_findings = presenter.subgroups(name, by, groups)
        tables += its_tables
        findings += its_findings
    values = {"names": [table.name for table in tables], "FEWEST_ROWS": FEWEST_ROWS}
    return Section("subgroups", "Subgroups", "sections/subgroups.html", tables, findings, values)
