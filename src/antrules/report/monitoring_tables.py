"""The tables of the monitoring page."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from antrules.model.inspection.effects import effect_text
from antrules.model.inspection.judges import Judge
from antrules.model.inspection.results import Check, ColumnCheck, RuleCheck
from antrules.report import formats
from antrules.report.tables import Cell, Column, Field, Formatted, PageTable
from antrules.stats.estimates import Estimate

_MOST_ACROSS = 6  # figures beside a period's name, so that they fit on paper
_CAUSE_WORDS = {
    "blank": "blanks",
    "unit": "change of size",
    "unseen": "new values",
    "shift": "shift",
    "mix": "mix of cases",
    "skill": "predicts worse",
    "limit": "promise missed",
    "rates": "outcomes",
}


class Measure(NamedTuple):
    title: str
    text: formats.Format
    value: float
    before: float | None


class Skill(NamedTuple):
    """The leading measure."""

    measure: Measure
    by_period: list[float | None]


def _table(
    name: str, caption: str, columns: Sequence[Column], shifted: Sequence[object], **options: object
) -> PageTable:
    """Without the columns that have nothing in them."""
    kept = [column for column in columns if any(cell not in (None, "") for cell in column[1])]
    marks = {place: "shifted" for place, has_shifted in enumerate(shifted) if has_shifted}
    return PageTable.of(name, caption, kept, marks=marks, **options)


def of_columns(check: Check) -> Iterator[PageTable]:
    """Of the latest period first, since a new fault may be lost among all the rows."""
    if not check.columns:
        return
    name, now = check.latest if check.latest and check.periods[1:] else ("", check)
    if name:
        yield _columns("columns_latest", f"The columns in the latest period, {name}", now)
    yield _columns("columns", "The columns over all the rows", check)
    order = [column.name for column in now.columns]
    latest = {column.name: column.bins for column in now.columns}
    bins = [
        (column.name, each, last)
        for column in sorted(check.columns, key=lambda column: order.index(column.name))
        for each, last in zip(column.bins, latest[column.name], strict=True)
        if each.rows or each.expected_share
    ]
    percent = formats.percent
    columns: list[Column] = [
        (Field("column", "Column"), [column for column, _, _ in bins]),
        (Field("bin", "Bin"), [each.text for _, each, _ in bins]),
        (Field("rows", "Rows", formats.count), [each.rows for _, each, _ in bins]),
        (Field("share_before", "Before", percent), [each.expected_share for _, each, _ in bins]),
        (Field("share", "Now", percent), [each.share for _, each, _ in bins]),
        (
            Field("share_latest", f"In period {name}", percent),
            [last.share if name else None for *_, last in bins],
        ),
    ]
    shifted = [each.shifted or last.shifted for _, each, last in bins]
    columns.append((Field("finding", "Finding"), ["shift" * flag for flag in shifted]))
    caption = "Each bin's share of the rows"
    yield _table("bins", caption, columns, shifted, style="dense watched", n_grouped=1)


def _columns(name: str, caption: str, check: Check) -> PageTable:
    def column(key: str, heading: str, text: formats.Format, field: str = "") -> Column:
        return Field(field or key, heading, text), [getattr(each, key) for each in check.columns]

    unit, percent = check.effect_unit, formats.percent
    columns = [
        (Field("column", "Column"), [each.name for each in check.columns]),
        (Field("finding", "Finding"), [_CAUSE_WORDS.get(c.cause or "", "") for c in check.columns]),
        column("psi", "PSI", formats.THREE),
        column("missing", "Blank", percent),
        column("expected_missing", "Blank before", percent, "missing_before"),
        column("unseen", "New values", percent),
        column("typical", "Typical size", _size),
        column("expected_typical", "Size before", _size, "typical_before"),
        column("effect", f"{unit.capitalize()} moved", partial(effect_text, unit=unit)),
        column("net_effect", "Net move", partial(effect_text, unit=unit, signed=True)),
    ]
    shifted = [each.cause for each in check.columns]
    return _table(name, caption, columns, shifted, style="dense stacked")


def _size(value: float) -> str:
    return formats.number(float(f"{value:.3g}"))


def of_measures(measures: Sequence[Measure]) -> Iterator[PageTable]:
    if measures:
        columns: list[Column] = [
            (Field("measure", "Measure"), [each.title for each in measures]),
            (Field("now", "Now", str), [Formatted(now, text) for _, text, now, _ in measures]),
            (
                Field("before", "Before", str),
                [None if was is None else Formatted(was, text) for _, text, _, was in measures],
            ),
        ]
        yield _table("measures", "On the rows that have an outcome", columns, (), style="narrow")


def _rate_format(judge: Judge) -> formats.Format:
    return formats.percent if judge.rate_is_share else formats.number


def of_lines(check: Check, judge: Judge) -> Iterator[PageTable]:
    everyone, rate = check.rows + check.unlabelled, _rate_format(judge)
    for name, heading, caption, lines in (
        ("bands", "Band", f"By band of the {judge.total_noun}", check.bands),
        ("lines", "Line", "By line of the model", check.rules),
    ):
        is_list = judge.model.form == "list"
        if not (lines := tuple(x for x in lines if is_list or x.share or x.expected_share)):
            continue
        labelled = check.measures and check.unlabelled
        columns: list[Column] = [
            (Field("line", heading), [x.text for x in lines]),
            (Field("rows", "Rows", formats.count), [round(x.share * everyone, 6) for x in lines]),
            (Field("share", "Share", formats.percent), [x.share for x in lines]),
            (
                Field("share_before", "Share before", formats.percent),
                [x.expected_share for x in lines],
            ),
            (
                Field("labelled", "With an outcome", formats.count),
                [x.support if labelled else None for x in lines],
            ),
            (Field("rate", f"{judge.rate_words.title} (95% CI)", rate), [*map(_rate, lines)]),
            (Field("rate_before", "Outcome before", rate), [x.expected_rate for x in lines]),
            (Field("finding", "Shifted"), [*map(_what_shifted, lines)]),
        ]
        yield _table(name, caption, columns, columns[-1][1], style="dense stacked tall")


def _rate(line: RuleCheck) -> Cell:
    if line.rate is None or line.rate_interval is None:
        return line.rate
    return Estimate(line.rate, *line.rate_interval)


def _what_shifted(line: RuleCheck) -> str:
    return ", ".join(["share"] * line.share_shifted + ["outcome"] * line.rate_shifted)


def of_periods(check: Check, judge: Judge, skill: Skill | None) -> Iterator[PageTable]:
    """Periods run down the page, so that any number of them fits on paper."""
    names, periods = zip(*check.periods, strict=True)
    first: Column = Field("period", "Period"), names
    is_partly_labelled = check.measures and check.unlabelled
    columns: list[Column] = [
        first,
        (Field("rows", "Rows", formats.count), [each.rows + each.unlabelled for each in periods]),
        (
            Field("labelled", "With an outcome", formats.count),
            [each.rows * bool(each.measures) if is_partly_labelled else None for each in periods],
        ),
        (Field("psi", "PSI", formats.THREE), [each.psi for each in periods]),
        (Field("rate", judge.rate_words.title, _rate_format(judge)), [p.rate for p in periods]),
        *([(Field("skill", *skill.measure[:2]), skill.by_period)] if skill else []),
        (Field("findings", "Findings"), [*map(_causes, periods)]),
    ]
    shifted = [each.findings for each in periods]
    yield _table("periods", "The periods", columns, shifted, style="dense stacked")
    by_name = [{column.name: column for column in each.columns} for each in periods]

    def of_column(column: ColumnCheck) -> Column:
        return Field(f"psi_{column.name}", column.name, formats.THREE), [
            p[column.name].psi for p in by_name
        ]

    watched = [*map(of_column, (c for c in check.columns if c.psi is not None))]
    yield from _in_parts("columns_by_period", "Each column's PSI", first, watched)
    part = "bands" if check.bands else "rules"
    lines = [(k, x) for k, x in enumerate(getattr(check, part)) if x.share or x.expected_share]
    figures: list[tuple[str, str, formats.Format]] = [
        ("share", "Share of the rows", formats.percent)
    ]
    figures += [("rate", judge.rate_words.title, _rate_format(judge))] * bool(check.measures)
    for figure, title, text in figures:
        across: list[Column] = [
            (
                Field(f"{figure}_{k + 1}", line.text.removeprefix("TOTAL "), text),
                [
                    getattr(line, f"expected_{figure}"),
                    *(getattr(getattr(each, part)[k], figure) for each in periods),
                ],
            )
            for k, line in lines
        ]
        caption = f"{title}, by {'band of the ' + judge.total_noun if check.bands else 'line'}"
        yield from _in_parts(
            f"{figure}s_by_period", caption, (first[0], ["Before", *names]), across
        )


def _causes(check: Check) -> str:
    return "; ".join(
        _CAUSE_WORDS[each.cause] + f" in {', '.join(each.columns)}" * bool(each.columns)
        for each in check.findings
    )


def _in_parts(
    name: str, caption: str, first: Column, columns: Sequence[Column]
) -> Iterator[PageTable]:
    for number, start in enumerate(range(0, len(columns), _MOST_ACROSS), 1):
        suffix, more = (f"_{number}", ", continued") if start else ("", "")
        part = [first, *columns[start : start + _MOST_ACROSS]]
        yield PageTable.of(name + suffix, caption + more, part, style="dense periods")
