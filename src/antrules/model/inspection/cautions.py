"""Reasons why a model may do worse in use than any random split of its table shows."""

import re
from collections.abc import Sequence

import numpy as np

from antrules.errors import AntrulesWarning
from antrules.frames.cells import Cells
from antrules.frames.columns import Kind
from antrules.frames.follow_up import follow_up_columns
from antrules.frames.leaks import leaking_columns
from antrules.frames.table import Table
from antrules.model.base import Model
from antrules.model.text.values import name_text
from antrules.model.text.words import listed

_PARTS_OF_YEAR = {"month", "quarter", "week"}
_YEAR = re.compile(r"(?i)year|yr|fy|vintage")
_PERIOD = re.compile(r"(FY ?)?(19|20)\d\d([- /]?[QHMW]?\d\d?)?")  # 2019, FY2019, 2019-Q3
# When something was made or someone was born is a fact about the case, not the time of the case.
_BEGINNINGS = {
    *("birth", "birthdate", "birthday", "birthyear", "born", "dob", "yob", "founded", "since"),
    *("built", "build", "constructed", "construction", "remod", "remodeled", "remodelled", "blt"),
    *("renovated", "renovation", "made", "manufacture", "manufactured", "model", "established"),
    *("yearbuilt", "baujahr", "geburtsjahr", "geburtsdatum"),
}
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


class Caution(AntrulesWarning):
    """About some columns."""

    wording: str
    advice: str  # for whoever runs the program
    finding: str  # the message without that advice, for a page

    @classmethod
    def about(cls, names: Sequence[str]) -> "Caution":
        more = [f"{len(names) - 10:,} more"] * (len(names) > 10)
        shown = [*map(name_text, names[:10]), *more]
        finding = cls.wording.format(names=listed(shown, "and"))
        caution = cls(f"{finding} {cls.advice.format(first=shown[0])}")
        caution.finding = finding
        return caution


class LeakWarning(Caution):
    """A column gives the target away."""

    wording = (
        "Gives the target away: {names}. If that is not known when a prediction is "
        "needed, leave it out, or every figure will flatter the model."
    )
    advice = "On the command line: --ignore {first}."


class CalendarWarning(Caution):
    """Rules test a date or a year."""

    wording = (
        "Rules rest on calendar time: {names}. If that tells when a row arose, they "
        "may fail on later rows. Leave it out, and test on the latest rows."
    )
    advice = (
        "Evaluate or report with --time {first} does both. In Python, give a Dataset its `times`."
    )


class FollowUpWarning(Caution):
    """Two classes stand beside a time for which each row was followed."""

    wording = (
        "Looks like follow-up time: {names}. If rows were followed for different times, two "
        "classes hide who was censored, and that time gives the outcome away."
    )
    advice = (
        "Predict the time to the event instead: --target {first} --event with the classes' "
        "column, or in Python ScorecardSurvival."
    )


def cautions(model: Model, table: Table, y: np.ndarray) -> list[Caution]:
    """Mostly about the columns that the model uses. `y` holds the rows' outcomes."""
    positions = (table.position_of(column) for column in model.columns)
    used = [table.names[position] for position in positions if position is not None]
    leaks, times = leaking_columns(table, y, used), calendar_columns(table, used)
    followed = follow_up_columns(table, y) if len(model.target.classes) == 2 else []
    found = {LeakWarning: leaks, CalendarWarning: times, FollowUpWarning: followed}
    return [kind.about(names) for kind, names in found.items() if names]


def calendar_columns(table: Table, names: Sequence[str]) -> list[str]:
    """Those that hold the dates or years of the cases, and then any months beside them.

    Alone, a month recurs.
    """
    rows = slice(None, None, max(1, table.n_rows // 500))
    cells = {n: table.cells(table.positions[n], rows) for n in names if not _words(n) & _BEGINNINGS}
    found = [name for name, values in cells.items() if _holds_times(name, values)]
    if not found:
        return []
    return found + [n for n, values in cells.items() if n not in found and _is_season(n, values)]


def _words(name: str) -> set[str]:
    return {word.lower() for word in _WORD.findall(name)}


def _is_season(name: str, cells: Cells) -> bool:
    """The day of a week, a weekend's flag or hours per week are no place in the year."""
    words = _words(name)
    if not words & _PARTS_OF_YEAR or words & {"day", "days", "per", "end"}:
        return False
    values = cells.values[~cells.missing()]
    is_place = cells.is_coded or np.isin(values, np.arange(1, 54)).all()
    return bool(is_place and cells.kind != Kind.BOOLEAN)


def _holds_times(name: str, cells: Cells) -> bool:
    if cells.kind in (Kind.DATE, Kind.TIMESTAMP):
        return True
    if cells.is_coded:
        texts = cells.categories[:50]
        return bool(texts) and all(_PERIOD.fullmatch(str(text)) for text in texts)
    values = cells.values[~cells.missing()]
    if not len(values) or values.min() < 1800 or (values != np.floor(values)).any():
        return False
    low, high = values.min(), values.max()
    if high <= 2100:
        return bool(_YEAR.search(name) or (low >= 1950 and high <= 2050))
    if high > 2100_12_31:
        return False
    months = values // 100 if low >= 1900_01_01 else values  # 20190331, or 201903
    years, month = np.divmod(months, 100)
    return bool(((years >= 1900) & (years <= 2100) & (month >= 1) & (month <= 12)).all())
