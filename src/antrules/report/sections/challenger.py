"""The reported model against the one that the user names."""

from antrules.model.inspection.challenges import Challenge
from antrules.model.inspection.challenging import Paired
from antrules.report import formats
from antrules.report.assessment import Assessment
from antrules.report.document import Finding, Section
from antrules.report.shares import Share
from antrules.report.tables import Cell, Field, Formatted, PageTable

_SWAP_NAMES = {
    (False, False): "Flagged by neither",
    (True, False): "Flagged only by this model",
    (False, True): "Flagged only by the challenger",
    (True, True): "Flagged by both",
}


def challenger_section(report: Assessment, challenge: Challenge) -> Section:
    fields = [Field("measure", "Measure"), Field("model", "This model", str)]
    fields += [Field("challenger", challenge.name, str), Field("difference", "Difference", str)]
    rows = [_compared(each) for each in challenge.comparisons]
    caption = f"Champion against challenger, on the {report.lead.name.lower()}"
    tables = [PageTable("challenger", caption, fields, rows, style="stacked")]
    if challenge.swaps:
        tables.append(_swap_table(challenge))
    findings = [_finding(report, challenge, each) for each in challenge.comparisons[:1]]
    learned = challenge.model and challenge.model.learned_rows
    if (
        report.test
        and learned
        and learned > max(report.training.n_rows, report.rules.learned_rows or 0)
    ):
        text = (
            f"The challenger was learned from {learned:,} rows, more than this model. If the test "
            "rows were among them, the comparison favours the challenger."
        )
        findings.append(Finding("caution", text))
    title, values = "Against the challenger", {"challenge": challenge}
    return Section("challenger", title, "sections/challenger.html", tables, findings, values)


def difference_text(found: Paired) -> str:
    name = found.measure
    difference = formats.with_interval(found.difference, formats.of_difference(name))
    theirs, ours = map(formats.of_measure(name), (found.challenger, found.champion))
    figures = f"{theirs} against this model's {ours}, a difference of {difference}"
    return f"{formats.measure_name(name)} {figures}"


def _compared(found: Paired) -> list[Cell]:
    text = formats.of_measure(found.measure)
    return [
        formats.measure_heading(found.measure),
        Formatted(found.champion, text),
        Formatted(found.challenger, text),
        Formatted(found.difference, formats.of_difference(found.measure)),
    ]


def _swap_table(challenge: Challenge) -> PageTable:
    total = sum(swap.rows for swap in challenge.swaps)
    fields = [
        Field("group", "Cases"),
        Field("rows", "Rows", formats.count),
        Field("share", "Share", formats.percent),
        Field("rate", "Event rate", formats.percent, bar=1, counts=True, interval=True),
    ]
    rows: list[list[Cell]] = [
        [_SWAP_NAMES[s[:2]], s.rows, s.rows / total, Share(s.events, s.rows, s.squares)]
        for s in challenge.swaps
    ]
    return PageTable("swap_set", "The swap set", fields, rows, style="stacked")


def _finding(report: Assessment, challenge: Challenge, found: Paired) -> Finding:
    name = "The challenger" if challenge.model is not None else f"The score “{challenge.name}”"
    if challenge.n_rows < report.lead.performance.n_rows:
        name += f", on the {challenge.n_rows:,} rows that have it,"
    if found.winner is None:
        return Finding("note", f"{name} is not shown to differ: {difference_text(found)}.")
    if found.winner == "challenger":
        return Finding("caution", f"{name} does better: {difference_text(found)}.")
    return Finding("passed", f"{name} does worse: {difference_text(found)}.")
