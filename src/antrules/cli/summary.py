"""What was understood of a labelled table, in a few lines."""

import shlex
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from antrules.frames.cases import Cases
from antrules.frames.cells import Cells
from antrules.frames.columns import Form, Kind, Spellings
from antrules.frames.placeholders import likely_placeholder
from antrules.frames.usefulness import why_useless
from antrules.model.text.values import label_text, name_text, quoted
from antrules.tables.labelled import Labelled

_HEADINGS = {
    Kind.NUMBER: "Numbers",
    Form.FRACTION: "Percentages",
    Kind.CATEGORY: "Categories",
    Kind.ORDERED: "Ordered categories",
    Kind.BOOLEAN: "True or false",
    Kind.DATE: "Dates",
    Kind.TIMESTAMP: "Timestamps",
    Form.MONTH: "Months",
    Form.TIME: "Times",
    Form.DURATION: "Durations",
}
_MOST_LISTED = 40


def summary(labelled: Labelled) -> list[str]:
    return summary_of(labelled.cases, labelled.ignored)


def summary_of(cases: Cases, ignored: Sequence[str]) -> list[str]:
    table, target = cases.table, cases.target
    outcomes = listed(cases.coding.overview(target, cases.y, label_text), 10)
    lines = [f"{table.n_rows:,} rows. Target {name_text(target.name)}: {outcomes}"]
    groups: dict[str, list[str]] = defaultdict(list, {h: [] for h in _HEADINGS.values()})
    groups["Merged"] += _merges(target.name, target.spellings)
    groups["Left out"] += [f"{name_text(name)} (ignored)" for name in ignored]
    amounts = Cells(Kind.NUMBER, cases.coding.summary(cases.y))
    doubts = [] if target.classes else placeholder_note(target.name, amounts)
    for position, name in enumerate(table.names):
        cells = table.cells(position)
        if reason := why_useless(cells):
            groups["Left out"].append(f"{name_text(name)} ({reason})")
            continue
        groups[_HEADINGS[cells.form or cells.kind]].append(name_text(name) + _details(cells))
        groups["Merged"] += _merges(name, cells.notation.spellings)
        doubts += placeholder_note(name, cells)
    lines += [f"{title}: {listed(items, _MOST_LISTED)}" for title, items in groups.items() if items]
    return lines + doubts[:_MOST_LISTED]


def placeholder_note(name: str, cells: Cells) -> list[str]:
    if cells.kind != Kind.NUMBER or cells.form or cells.notation.words:
        return []
    if (code := likely_placeholder(cells.take(slice(2**16)).floats())) is None:
        return []
    return [
        f"Note: {code} recurs in {name!r}, far from its other values. If it means no value, give "
        f"--missing {code} for all columns, or --missing {shlex.quote(f'{name}={code}')}."
    ]


def listed(items: list[str], most: int) -> str:
    return ", ".join(items[:most]) + f" and {len(items) - most:,} more" * (len(items) > most)


def _details(cells: Cells) -> str:
    details = []
    if cells.kind == Kind.ORDERED:
        values = [*map(name_text, cells.categories)]
        details.append(
            " < ".join(values if len(values) <= 8 else [*values[:5], "...", *values[-2:]])
        )
    if cells.kind == Kind.CATEGORY:
        details.append(f"{len(cells.categories):,} values")
    if n_missing := np.count_nonzero(cells.missing()):
        details.append(f"{n_missing:,} missing")
    return f" ({', '.join(details)})" if details else ""


def _merges(name: str, spellings: Spellings) -> list[str]:
    reworded = dict.fromkeys(
        f"{quoted(a.strip())} as {quoted(b)}" for a, b in spellings if a.strip() != b
    )
    spaces = ["spaces trimmed"] * any(typed != typed.strip() for typed, _ in spellings)
    return [f"{name_text(name)} ({listed([*spaces, *reworded], 3)})"] if spellings else []
