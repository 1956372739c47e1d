"""How a model fares on some data, what has shifted since it was counted, and its mistakes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from antrules.errors import AntrulesError, did_you_mean
from antrules.frames.cases import UNLABELLED, Cases
from antrules.frames.columns import Column, Kind, Target
from antrules.frames.passes import passes_over, summed
from antrules.model.base import Model
from antrules.model.inspection import mistakes, repairs
from antrules.model.inspection.breaches import breaches
from antrules.model.inspection.column_bins import conformed
from antrules.model.inspection.column_checks import column_checks, column_finding
from antrules.model.inspection.effects import answer_sums, effect_unit
from antrules.model.inspection.findings import FAULTS, Finding, condensed
from antrules.model.inspection.judges import Judge, judge_of
from antrules.model.inspection.line_checks import PeriodSums, line_check
from antrules.model.inspection.periods import UNKNOWN, Periods
from antrules.model.inspection.profiling import are_sampling_weights, column_sums, weight_sums
from antrules.model.inspection.results import Check
from antrules.model.kinds import Classes, kind_of
from antrules.stats.metrics import Sums, added

Categories = dict[str, Counter[str]]
_NO_COUNTS = (
    "shifts. The model was written or edited after it was last counted, so it has no earlier "
    "figures to compare with. Refit it on the rows that it was signed off on."
)
_NO_PROFILE = (
    "each column against its earlier values. The model has no profile of its columns, so only "
    "faults that show in its counts are found. Refit it on the rows that it was signed off on."
)


@dataclass(frozen=True)
class _Tally:
    """Of one part of the rows. The arrays and lists have an entry for each period."""

    n_rows: int
    target: Target
    by_group: np.ndarray
    rows: np.ndarray  # in each group
    row_sums: list[Sums]  # of the rows that have a label
    column_sums: list[Sums]
    answers: Sums  # this and all below are of all periods together
    fired: np.ndarray  # rows, whatever their weight
    matched: np.ndarray
    categories: Categories


def check(
    model: Model, X: Any, y: Any = None, sample_weight: Any = None, time: str | None = None
) -> Check:
    also = [] if time is None else [Column(time, Kind.DATE)]
    passes = passes_over(X, y, sample_weight, model.target, [*model.columns, *also])
    header = passes.header
    if absent := [column.name for column in model.columns if header.position_of(column) is None]:
        unknown = [f"The data has no column {n!r}.{did_you_mean(n, header.names)}" for n in absent]
        texts = (*unknown, *mistakes.unreachable(model).values())
        return Check((), tuple(Finding("mistake", text) for text in texts))
    periods = None if time is None else Periods.of(passes, time)
    judge = judge_of(model)
    if not (tallies := passes.map(partial(_tally, judge, periods))):
        raise AntrulesError("There are no rows to check the rules on.")
    by_period = _by_period(model, tallies)
    answers, categories = added(tally.answers for tally in tallies), _categories(tallies)
    held = [place for place, sums in enumerate(by_period) if periods and sums.rows.any()]
    # The whole comes first, and then each period: its places, its sums, and how many are tested.
    parts = [(slice(None), PeriodSums.total(by_period), 1)]
    parts += [(slice(place, place + 1), by_period[place], len(held)) for place in held]
    checks = [_checked(judge, sums, answers, categories, n) for _, sums, n in parts]
    if _may_need_repair(model, [sums for _, sums, _ in parts], checks):
        repaired = added(passes.map(partial(repairs.repaired_rows, model, periods)))
        for at, (places, sums, n_periods) in enumerate(parts):
            rows = {repair: each[places].sum(axis=0) for repair, each in repaired.items()}
            named = repairs.repair_findings(model, rows, checks[at].columns, sums.worth, n_periods)
            checks[at] = replace(checks[at], findings=(*named, *checks[at].findings))
    whole, *others = checks
    named_periods = [*zip((periods.names[k] for k in held if periods), others, strict=True)]
    blamed = {n for each in checks for f in each.findings if f.cause in FAULTS for n in f.columns}
    found = [*_mistakes(model, by_period[0].target, tallies, categories, blamed)]
    sure = (Finding("mistake", text) for text, is_sure in found if is_sure)
    dated = [(name, each.findings) for name, each in named_periods if name != UNKNOWN]
    return replace(
        whole,
        findings=condensed([*whole.findings, *sure], dated),
        notes=tuple(text for text, is_sure in found if not is_sure),
        unchecked=_unchecked(model),
        periods=tuple((n, replace(c, findings=condensed(c.findings))) for n, c in named_periods),
    )


def _tally(judge: Judge, periods: Periods | None, cases: Cases) -> _Tally:
    model, table, kind = judge.model, cases.table, kind_of(cases.target)
    cases = replace(cases, is_sample=are_sampling_weights(model, cases))
    columns = conformed(model, table)
    n_periods = len(periods.names) if periods else 1
    dtype = kind.unweighted_sum_type if cases.weights is None else kind.sum_type
    by_group: np.ndarray = np.zeros((n_periods, len(model.centres), kind.width), dtype)
    row_sums: list[Sums] = [{}] * n_periods
    of_columns = row_sums.copy()
    for place, rows in periods.split(table) if periods else [(0, None)]:
        part = cases if rows is None else cases.take(rows)
        cells = columns if rows is None else {n: each.take(rows) for n, each in columns.items()}
        by_group[place] = model.sums(part.table, kind, part.y, part.weights)
        weights = {"weights": weight_sums(model, part)}
        of_columns[place] = column_sums(model, part, cells) | weights
        row_sums[place] = judge.row_sums(part) | weights if cases.is_labelled else {}
    in_groups = kind.rows(by_group)
    fired = in_groups.sum(axis=0)
    if cases.weights is not None and not fired.all():
        fired = model.sums(table, Classes(UNLABELLED), np.zeros(table.n_rows, np.int8), None)[:, 0]
    return _Tally(
        table.n_rows,
        cases.target,
        by_group,
        in_groups,
        row_sums,
        of_columns,
        answer_sums(model, cases, columns) if model.profile else {},
        fired,
        mistakes.idle_matches(model, table, fired),
        mistakes.categories_in(model, table),
    )


def _by_period(model: Model, tallies: Sequence[_Tally]) -> list[PeriodSums]:
    rows = np.sum([tally.rows for tally in tallies], axis=0)
    target, by_group = model.target, np.zeros((*rows.shape, model.kind.width))
    if labelled := [(t.target, t.by_group) for t in tallies if t.target != UNLABELLED]:
        target, by_group = summed(target, labelled)
    return [
        PeriodSums(
            target,
            rows[place],
            by_group[place],
            added(tally.row_sums[place] for tally in tallies),
            added(tally.column_sums[place] for tally in tallies),
        )
        for place in range(len(rows))
    ]


def _checked(
    judge: Judge, sums: PeriodSums, answers: Sums, categories: Categories, n_periods: int
) -> Check:
    model, unit = judge.model, effect_unit(judge.model)
    found = line_check(judge, sums, n_periods)
    columns = column_checks(model, sums.columns, answers, sums.evidence.all_cases, n_periods)

    def unseen(name: str) -> Iterator[str]:
        known = model.matcher.regions[name].index
        return (v for v, _ in categories.get(name, Counter()).most_common() if v not in known)

    named = (column_finding(each, unit, unseen(each.name)) for each in columns if each.cause)
    findings = (*named, *found.findings)
    return replace(found, columns=tuple(columns), effect_unit=unit, findings=findings)


def _may_need_repair(model: Model, parts: Sequence[PeriodSums], checks: Sequence[Check]) -> bool:
    if model.profile or not (model.counts and model.n_rows and model.columns):
        return False
    pairs = zip(parts, checks, strict=True)
    return any(repairs.may_need_repair(model, sums.rows, each.columns) for sums, each in pairs)


def _unchecked(model: Model) -> tuple[str, ...]:
    if not model.counts:
        return (_NO_COUNTS,)
    return (_NO_PROFILE,) if model.columns and not model.profile else ()


def _categories(tallies: Sequence[_Tally]) -> Categories:
    names = tallies[0].categories
    return {name: sum((t.categories[name] for t in tallies), Counter[str]()) for name in names}


def _mistakes(
    model: Model,
    target: Target,
    tallies: Sequence[_Tally],
    categories: Categories,
    blamed: set[str],
) -> Iterator[mistakes.Mistake]:
    """A column that is `blamed` already explains its odd values, and why lines are idle."""
    yield from ((breach.text, True) for breach in breaches(model))
    categories = {name: rows for name, rows in categories.items() if name not in blamed}
    yield from mistakes.unknown_values(model, categories, sum(tally.n_rows for tally in tallies))
    if new := target.classes[len(model.target.classes) :]:
        yield f"The data has labels that the rules do not know: {[*new[:10]]}.", True
    fired, matched = np.sum([t.fired for t in tallies], 0), np.sum([t.matched for t in tallies], 0)
    idle = mistakes.idle_rules(model, fired, matched)
    yield from ((text, is_sure) for text, is_sure in idle if is_sure or not blamed)
