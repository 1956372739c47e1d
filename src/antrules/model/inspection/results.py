"""What `check` finds, as values, as text and as JSON."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from antrules.model.inspection.effects import effect_text
from antrules.model.inspection.findings import Finding
from antrules.model.inspection.periods import UNKNOWN
from antrules.model.kinds import KINDS
from antrules.model.text.values import printable
from antrules.model.text.words import aligned, count_text, rows_text
from antrules.stats.intervals import wilson_interval
from antrules.stats.metrics import METRICS


@dataclass(frozen=True)
class RuleCheck:
    """One rule, or one band of a scorecard's totals. What is `expected` comes from the counts."""

    text: str
    support: float  # the rows that it decides, or in a scorecard matches
    right: float | None = None  # those of them that have its label, in a list of classes
    share: float = 0  # of all the rows, with or without a label
    expected_share: float | None = None
    psi: float | None = None  # of its rows against all others
    rate: float | None = None  # of the event, or else of its own label; for amounts, the mean
    expected_rate: float | None = None
    rate_interval: tuple[float, float] | None = None
    share_shifted: bool = False
    rate_shifted: bool = False

    @property
    def precision(self) -> float | None:
        return None if self.right is None or not self.support else self.right / self.support

    @property
    def interval(self) -> tuple[float, float] | None:
        return None if self.right is None else wilson_interval(self.right, self.support)


@dataclass(frozen=True)
class BinCheck:
    text: str
    rows: float
    share: float
    expected_share: float | None = None
    shifted: bool = False


@dataclass(frozen=True)
class ColumnCheck:
    """One of the model's columns. What is `expected`, and all that follows it, needs a profile."""

    name: str
    bins: tuple[BinCheck, ...]  # the blanks last
    missing: float  # this and `unseen` are shares of the rows
    unseen: float | None = None  # None unless the model lists the values that it was fitted on
    typical: float | None = None  # the geometric mean of the numbers' sizes
    expected_missing: float | None = None
    expected_typical: float | None = None
    psi: float | None = None
    effect: float | None = None  # how far the shift moves a row's answer, on average
    net_effect: float | None = None  # how far it moves the mean answer
    cause: str | None = None  # "blank", "unit", "unseen" or "shift"


@dataclass(frozen=True, repr=False)
class Check:
    rules: tuple[RuleCheck, ...]  # the ELSE or START line last; empty if the data lacks a column
    findings: tuple[Finding, ...]  # the worst first
    notes: tuple[str, ...] = ()  # what chance explains
    unchecked: tuple[str, ...] = ()  # what could not be compared, and why
    columns: tuple[ColumnCheck, ...] = ()  # those whose shift moves the answers most come first
    effect_unit: str = ""  # what their effects are of: "points", "risk" or "prediction"
    bands: tuple[RuleCheck, ...] = ()
    rows: float = 0  # those with a label, if any have one
    unlabelled: float = 0  # further rows, which count only towards the shares
    psi: float | None = None  # over a list's rules or a scorecard's bands; else the largest rule's
    rate_name: str = ""
    rate: float | None = None  # of all the rows
    kind: str = "classes"  # of the target
    measures: Mapping[str, float] = field(default_factory=dict)
    expected_measures: Mapping[str, float] = field(default_factory=dict)
    titles: Mapping[str, str] = field(default_factory=dict)  # of the measures that were asked for
    periods: tuple[tuple[str, "Check"], ...] = ()
    numbered: bool = True  # a table's lines go by their words

    @property
    def problems(self) -> tuple[str, ...]:
        return tuple(map(str, self.findings))

    @property
    def latest(self) -> "tuple[str, Check] | None":
        return next((pair for pair in reversed(self.periods) if pair[0] != UNKNOWN), None)

    @property
    def gini(self) -> float | None:
        return _gini(self.measures)

    @property
    def expected_gini(self) -> float | None:
        return _gini(self.expected_measures)

    @property
    def accuracy(self) -> float | None:
        return self.measures.get("accuracy")

    @property
    def rmse(self) -> float | None:
        return self.measures.get("rmse")

    def to_json(self) -> str:
        return json.dumps(self.document(), indent=2, allow_nan=False)

    def rate_text(self, rate: float | None) -> str:
        return "-" if rate is None else KINDS[self.kind].rate_text(rate)

    def __repr__(self) -> str:
        findings = [f"- {problem}" for problem in self.problems]
        if not findings:
            is_counted = any(line.expected_share is not None for line in self.rules)
            findings = ["No problems found." if is_counted else "No mistakes found."]
        findings += [f"Not checked: {text}" for text in self.unchecked]
        sections = [findings, [*self._summary(), *(f"Note: {note}" for note in self.notes)]]
        sections += [self._column_table(), self._period_table()]
        sections += [self._table(self.rules, "rule"), self._table(self.bands, "band")]
        return "\n\n".join("\n".join(map(str.rstrip, lines)) for lines in sections if lines)

    def document(self) -> dict[str, Any]:
        """What `to_json` writes."""

        def line(number: int, rule: RuleCheck) -> dict[str, Any]:
            return {
                "number": number,
                **vars(rule),
                "precision": rule.precision,
                "interval": rule.interval,
            }

        document = {each.name: getattr(self, each.name) for each in fields(self)}
        del document["titles"], document["numbered"]
        for name in ("rules", "bands"):
            document[name] = [line(*numbered) for numbered in enumerate(document[name], 1)]
        document["columns"] = [*map(asdict, self.columns)]
        document["findings"] = [asdict(each) | {"advice": each.advice} for each in self.findings]
        document = {"problems": self.problems, **document, "gini": self.gini}
        periods = [{"period": name, **found.document()} for name, found in self.periods]
        return document | {"periods": periods}

    def _table(self, lines: Sequence[RuleCheck], title: str) -> list[str]:
        lines = [line for line in lines if self.numbered or line.support or line.expected_share]
        if not lines:
            return []
        columns = [(title, [str(number + 1) for number in range(len(lines))])] * self.numbered
        columns.append(("support", [count_text(line.support) for line in lines]))
        counted = lines[0].expected_share is not None
        if lines[0].right is not None:
            ranges = [
                "{:.1%} to {:.1%}".format(*x.interval or ()) if x.support else "-" for x in lines
            ]
            columns.append(
                ("precision", [f"{x.precision:.1%}" if x.support else "-" for x in lines])
            )
            columns.append(("95% interval", ranges))
        if counted:
            columns.append(("share", [f"{'*' * x.share_shifted}{x.share:.1%}" for x in lines]))
            columns.append(("was", [f"{line.expected_share:.1%}" for line in lines]))
        if self.measures and (counted or lines[0].right is None):
            rates = ["*" * line.rate_shifted + self.rate_text(line.rate) for line in lines]
            columns.append((self.rate_name, rates))
            columns += [("was", [self.rate_text(line.expected_rate) for line in lines])] * counted
        columns.append(("", [line.text for line in lines]))
        return aligned([*zip(*([head, *cells] for head, cells in columns), strict=True)])

    def _column_table(self) -> list[str]:
        heads = "PSI", "blank", "was", "unseen", f"{self.effect_unit} moved", "column"
        table: list[tuple[str, ...]] = [heads]
        for each in self.columns:
            if each.psi is not None and each.effect is not None:
                shares = (each.missing, each.expected_missing, each.unseen)
                table.append(
                    (
                        f"{'*' * bool(each.cause)}{each.psi:.3f}",
                        *("-" if share is None else f"{share:.1%}" for share in shares),
                        effect_text(each.effect, self.effect_unit),
                        printable(each.name),
                    )
                )
        return aligned(table) if table[1:] else []

    def _period_table(self) -> list[str]:
        if not self.periods:
            return []
        table = [("rows", "PSI", self.rate_name, "problems", "period")]
        for name, found in self.periods:
            psi = "-" if found.psi is None else f"{found.psi:.3f}"
            figures = (count_text(found.rows + found.unlabelled), psi, self.rate_text(found.rate))
            table.append((*figures, str(len(found.problems) or "-"), printable(name)))
        return aligned([row if self.rate is not None else (*row[:2], *row[3:]) for row in table])

    def _summary(self) -> Iterator[str]:
        if not self.rules:
            return
        figures = [
            f"{title} {METRICS[name].phrase(self.measures[name])}"
            + (f", and was {METRICS[name].phrase(was)}" if was is not None else "")
            for name, title in self.titles.items()
            for was in [self.expected_measures.get(name)]
        ]
        if self.gini is not None:
            was = "" if self.expected_gini is None else f", and was {self.expected_gini:.2f}"
            figures.append(f"Gini {self.gini:z.2f}{was}")
        rows = rows_text(self.rows)
        yield f"{figures[0]} on {rows}." if figures else f"Checked {rows}."
        yield from (f"{figure}." for figure in figures[1:])
        if self.unlabelled:
            yield f"The shares include {rows_text(self.unlabelled)} without a label."
        if self.psi is not None:
            yield f"PSI {self.psi:.3f}, against the rows that the model counted ('was')."


def _gini(measures: Mapping[str, float]) -> float | None:
    return 2 * measures["roc_auc"] - 1 if "roc_auc" in measures else None
