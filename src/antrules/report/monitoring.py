"""The page that shows whether later rows still look like those that a model was counted on."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from antrules.model.base import Model
from antrules.model.inspection.effects import effect_text
from antrules.model.inspection.findings import FAULTS
from antrules.model.inspection.judges import Judge, judge_of
from antrules.model.inspection.results import Check
from antrules.model.inspection.shifts import NOTABLE_PSI
from antrules.report import formats, monitoring_tables
from antrules.report.document import Document, Finding, Headline, Section, Verdict
from antrules.report.monitoring_tables import Measure, Skill
from antrules.report.sources import Source
from antrules.report.tables import PageTable
from antrules.stats.metrics import METRICS

_LARGE_PSI = 0.25
_SECTION_OF_CAUSE = {
    **dict.fromkeys((*FAULTS, "shift"), "columns"),
    **dict.fromkeys(("skill", "limit"), "outcomes"),
}


def monitoring_page(check: Check, model: Model) -> str:
    """The result of `model.check` as a page, which has no scripts and loads nothing."""
    return monitoring_document(check, model).html()


def monitoring_document(check: Check, model: Model, sources: Sequence[Source] = ()) -> Document:
    """The page before it is drawn: `html()` gives it, and `frames()` its tables as data."""
    judge = judge_of(model)
    form = "rules" if model.form == "list" else "scorecard"
    return Document(
        f"Monitoring the {form} for “{model.target.name}”",
        "Model monitoring report",
        "monitoring",
        sources or sources_of(check, model),
        [*_headlines(check, model)],
        [*_sections(check, judge)],
        _lead(check, model),
        {"check": check, "model": model},
    )


def sources_of(check: Check, model: Model) -> list[Source]:
    """A check keeps no rows, so they are known by their figures until a file is named."""
    detail = formats.counted(check.rows + check.unlabelled, "row")
    digest = hashlib.sha256(json.dumps(check.document()).encode()).hexdigest()
    return [Source.of_model("Model", model), Source("Data", detail, digest, "its figures")]


def _lead(check: Check, model: Model) -> str:
    rows = formats.counted(check.rows + check.unlabelled, "row")
    if check.latest:
        rows += f", from period {check.periods[0][0]} to {check.latest[0]},"
    if not model.counts:
        return f"These {rows} are only described, as the model has no earlier figures."
    return (
        f"These {rows} are compared with the {formats.count(model.n_rows)} that the model was "
        "fitted or last refitted on. “Was” and “before” refer to those."
    )


def _headlines(check: Check, model: Model) -> Iterator[Headline]:
    if check.findings:
        past = sum(not each.is_current for each in check.findings)
        remarks = [f"{past} of them not in the latest period"] if past else []
        yield Headline("verdict", "Problems", str(len(check.findings)), remarks, "failed")
    elif model.counts:
        yield Headline("verdict", "Problems", "None", verdict="passed")
    else:
        yield Headline("verdict", "Problems", "Not checked", ["no earlier figures"], "unchecked")
    name, now = check.latest or ("", check)
    if now.psi is not None:
        size = "stable" if now.psi < NOTABLE_PSI else "a shift"
        size = "a large shift" if now.psi > _LARGE_PSI else size
        if now.psi >= NOTABLE_PSI and not now.findings:
            size = "within chance for so few rows"
        remarks = (
            [f"in period {name}: {size}", f"{check.psi:.3f} over all periods"] if name else [size]
        )
        verdict: Verdict = "failed" if now.psi >= NOTABLE_PSI and now.findings else "note"
        yield Headline("psi", "Stability of the score (PSI)", f"{now.psi:.3f}", remarks, verdict)
    if (worst := next((each for each in now.columns if each.cause), None)) and worst.effect:
        unit = {"points": "points a row", "risk": "of risk a row"}.get(now.effect_unit, "a row")
        moved = f"moves {effect_text(worst.effect, now.effect_unit)} {unit}"
        remarks = [worst.name, f"{moved} in period {name}" if name else moved]
        yield Headline("column", "Worst column (PSI)", f"{worst.psi:.3f}", remarks, "failed")
    verdict = "failed" if any(each.cause == "skill" for each in check.findings) else "note"
    if skill := _skill(check):
        title, text, value, was = skill.measure
        remarks = [] if was is None else [f"was {text(was)}"]
        periods = zip(check.periods, skill.by_period, strict=True)
        known = [f"{text(x)} in period {period}" for (period, _), x in periods if x is not None]
        yield Headline("skill", title, text(value), remarks + known[-1:], verdict)


def _measures(check: Check) -> list[Measure]:
    """Those that have an earlier value come first."""
    found = [
        Measure(title, METRICS[n].phrase, check.measures[n], check.expected_measures.get(n))
        for n, title in check.titles.items()
    ]
    found.sort(key=lambda each: each.before is None)
    if check.gini is None:
        return found
    return [Measure("Gini", formats.THREE, check.gini, check.expected_gini), *found]


def _skill(check: Check) -> Skill | None:
    if not (measures := _measures(check)):
        return None
    values = [{m.title: m.value for m in _measures(period)} for _, period in check.periods]
    return Skill(measures[0], [each.get(measures[0].title) for each in values])


def _sections(check: Check, judge: Judge) -> Iterator[Section]:
    model = judge.model
    findings: dict[str, list[Finding]] = {"columns": [], "outcomes": [], "rules": []}
    for each in check.findings:
        # What is lasting and breaks the model fails; a change in the cases is for judgement.
        is_severe = each.is_current and each.cause not in ("shift", "mix", "rates")
        where = _SECTION_OF_CAUSE.get(each.cause, "rules")
        findings[where if where != "outcomes" or check.measures else "rules"].append(
            Finding("failed" if is_severe else "caution", str(each))
        )
    findings["columns"] += [
        Finding("unchecked", text[0].upper() + text[1:]) for text in check.unchecked
    ]
    findings["rules"] += [Finding("note", text) for text in check.notes]
    if model.profile and check.columns and not findings["columns"]:
        findings["columns"].append(Finding("passed", "No column of the model has shifted."))
    if not check.measures:
        text = "How well the model predicts, as these rows have no outcomes."
        findings["outcomes"].append(Finding("unchecked", text))
    elif check.expected_measures and not findings["outcomes"]:
        title, text_of, value, was = _measures(check)[0]
        text = f"The model is not shown to predict worse: {title} {text_of(value)}"
        findings["outcomes"].append(Finding("passed", f"{text}, and was {text_of(was or 0)}."))

    def section(name: str, title: str, tables: Iterable[PageTable], **values: Any) -> Section:
        tables, template = [*tables], f"monitoring/{name}.html"
        values["names"] = [table.name for table in tables]
        return Section(name, title, template, tables, findings.get(name, ()), values)

    yield section("columns", "Column by column", monitoring_tables.of_columns(check))
    yield section(
        "outcomes", "How well it predicts", monitoring_tables.of_measures(_measures(check))
    )
    if check.periods:
        skill = _skill(check)
        tables = monitoring_tables.of_periods(check, judge, skill)
        yield section("periods", "Period by period", tables, skill=skill)
    yield section("rules", "Line by line", monitoring_tables.of_lines(check, judge))
    yield section("method", "Method", (), criteria=judge.criteria)
