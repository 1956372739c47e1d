"""Dates, times and months as people write them."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from antrules.frames.arrow import codes_and_categories
from antrules.frames.cells import PLAIN, Notation
from antrules.frames.columns import Form
from antrules.tables.arrays import to_mask, to_numpy
from antrules.tables.inference.centuries import (
    FIXED_YEAR,
    full_year,
    guess_latest,
    lasting_latest,
    this_year,
)
from antrules.tables.inference.texts import Read, Texts, matches
from antrules.tables.options import DATE_ORDERS
from antrules.tables.source import Source

MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june", "july", "august"),
    *("september", "october", "november", "december"),
)
_DAY = (
    r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}"
    r"|\d\d?(?:st|nd|rd|th|\.)?[- /]?[a-z]{3,9}[.,]?[- /]?\d{2,4}"
    r"|[a-z]{3,9}\.?[- ]\d\d?(?:st|nd|rd|th)?,?[- ]\d{2,4}"
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_MOMENT = (
    rf"(?i)^{_WEEKDAY}(?P<day>{_DAY})"
    r"(?:(?:T|,? +)(?P<minute>\d\d?:[0-5]\d)(?::(?P<second>[0-5]\d(?:[.,]\d+)?))?"
    r" ?(?P<half>[ap]m)? ?(?P<zone>z|utc|gmt|[-+]\d\d:?(?:\d\d)?)?)?$"
)
_YEAR, _NAME = r"(?:1[89]|2[01])\d\d", f"(?:{'|'.join(n[:3] for n in MONTH_NAMES)})[a-z]*\\.?"
_MONTH = (
    rf"(?i)^(?:{_NAME}(?:[-/ ,]*{_YEAR}|(?:[-/]| ?')\d\d)"
    rf"|{_YEAR}(?:[-/m]\d\d|[-/ ]{_NAME})|\d\d?[-/]{_YEAR})$"
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d{1,6})?)?(?P<zone>[-+Z].*)?)?")
_FIELDS = re.compile(r"\d+|[a-z]{3,}")
_MICROSECONDS_A_DAY = 86_400 * 10**6
_NOON = 12 * 60
_NONE = np.iinfo(np.int64).min
# Until its century is known, a day is the number yyyymmdd, with this added to a two-digit year.
_SHORT = 10_000


class DateReader:
    """Reads one file's dates. A column's order and century hold for its later batches."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.orders: dict[str, str] = {}
        self.years: dict[str, dict[int, int]] = {}  # what each two-digit year was read as
        self.tested: dict[str, Sequence[int]] = {}  # the years of a model's thresholds
        self.recorded: dict[str, int | None] = {}  # the latest year that a model has, or will have

    def read(self, texts: Texts, required: bool, zones: bool = True) -> Read | None:
        """None, unless dates are `required`, if the column is not one of dates.

        Without `zones`, offsets are dropped and each time is the one that its own clock shows.
        """
        if iso := texts.sample and _ISO.fullmatch(texts.sample[0]):
            zone = "UTC" if zones and iso["zone"] else None
            for cells in texts.cast_candidates():
                with suppress(pa.ArrowInvalid):
                    return _finished(cells.cast(pa.timestamp("us", zone)))
        if not required and texts.lacks(_MOMENT):
            return None
        days, *clock, zone_texts = pc.extract_regex(texts.trimmed, _MOMENT).flatten()
        if not (required or texts.mostly(to_mask(days.is_valid()))):
            return None
        clocks, offsets = _clocks(*clock), _each(_offset, zone_texts)
        settled = self.source.options.date_order or self.orders.get(texts.name)
        readings = {
            order: _each(partial(_day, order=order, settled=bool(settled)), days)
            for order in ([settled] if settled else DATE_ORDERS)
        }
        today = FIXED_YEAR if texts.name in self.tested else this_year()
        if not settled and not _may_be_year_first(texts, readings, today):
            del readings["ymd"]
        fits = {order: (read != _NONE) & (clocks != _NONE) for order, read in readings.items()}
        valid = np.any([*fits.values()], axis=0)
        if settled and not required:  # so that a wrong --date-order is an error, not categories
            for order in DATE_ORDERS:
                valid |= _each(partial(_day, order=order, settled=False), days) != _NONE
        if not (required or texts.mostly(valid)):
            return None
        order = max(fits, key=lambda each: texts.counts[fits[each]].sum())
        what = "a date" + f" in the order {order}" * bool(settled or (valid & ~fits[order]).any())
        texts.refuse_strays(valid, what)
        if (misfits := valid & ~fits[order]).any():  # dates all the same, so never strays
            raise texts.error(misfits, f"is not {what}. Write them all alike.")
        self._settle(texts, order, readings, fits)
        zoned = texts.present & (offsets != _NONE)
        midnights = self._days(texts, readings[order]) * _MICROSECONDS_A_DAY
        moments = np.where(texts.present, midnights + clocks, _NONE)
        if zones and zoned.any():
            if (local := texts.present & ~zoned).any():
                raise texts.error(
                    local, f"has no time zone, unlike {texts.example(zoned)}. Write them all alike."
                )
            moments -= np.where(zoned, offsets, 0)
        kind = pa.timestamp("us", "UTC" if zones and zoned.any() else None)
        return _finished(texts.spread(moments, texts.present, kind))

    def read_months(self, texts: Texts, required: bool) -> Read | None:
        """The first day of each month, or None if the column is not one of months."""
        if not required and texts.lacks(_MONTH):
            return None
        firsts = _each(_month, texts.trimmed)
        if not (fits := firsts != _NONE).any():
            return None
        if not required and (not texts.mostly(fits) or _are_no_months(firsts[fits])):
            return None
        texts.refuse_strays(fits, "a month")
        days = self._days(texts, firsts).astype(np.int32)
        return texts.spread(days, fits, pa.date32()), Notation(Form.MONTH)

    def _settle(
        self, texts: Texts, order: str, readings: dict[str, np.ndarray], fits: dict[str, np.ndarray]
    ) -> None:
        for other, read in readings.items():
            if not (differing := read != readings[order]).any():
                continue
            if (fits[other] == fits[order]).all():
                raise texts.error(
                    differing,
                    f"can be read in two ways. Say which with --date-order {order} or "
                    f"--date-order {other} (d is the day, m the month, y the year).",
                )
            if other != "ymd":
                self.orders[texts.name] = order

    def _days(self, texts: Texts, written: np.ndarray) -> np.ndarray:
        """Days since 1970, from yyyymmdd."""
        years, rest = np.divmod(np.where(written == _NONE, 1970_01_01, written), 10_000)
        if (short := years >= _SHORT).any():
            read = self._full_years(texts, np.unique(years[short] - _SHORT).tolist(), short)
            years[short] = np.array([read.get(year, 0) for year in range(100)])[years[short] % 100]
        months = ((years - 1970) * 12 + rest // 100 - 1).astype("M8[M]")
        return months.astype("M8[D]").view(np.int64) + rest % 100 - 1

    def _full_years(self, texts: Texts, found: list[int], short: np.ndarray) -> dict[int, int]:
        name, earlier = texts.name, self.years.get(texts.name, {})
        found = [*found, *earlier]
        tested, ahead = self.tested.get(name), self.source.years_ahead
        stated = self.source.options.latest_year or self.recorded.get(name)
        stated = stated or (ahead and ahead + (this_year() if tested is None else FIXED_YEAR))
        latest = stated or guess_latest(found, name, tested)
        read = self.years[name] = {year: full_year(year, latest) for year in found}
        option = "--latest-year, the last year that two digits can stand for"
        if not earlier.items() <= read.items():
            raise texts.error(short, f"puts the century of earlier rows in doubt. Give {option}.")
        if tested is None:
            self.recorded[name] = stated or lasting_latest(read.values())
        if not (stated or earlier):
            first, last = min(read.values()), max(read.values())
            span = f"{first}" + f" to {last}" * (first < last)
            self.source.notes.append(
                f"Read the two-digit years of {name!r} as {span}. If that is wrong, give {option}."
            )
        return read


def _day(text: str, order: str, settled: bool) -> int:
    """As yyyymmdd. `order` applies only where the text itself leaves it open."""
    if len(parts := _FIELDS.findall(text.lower())) != 3:
        return _NONE
    if not "".join(parts).isdigit():
        order = "mdy" if parts[0].isalpha() else "dmy"
    elif len(parts[0]) == 4:
        order = "ymd"
    elif "." in text and len(parts[2]) < 4 and len(text) < 8:
        return _NONE  # a version number
    elif "." in text and order == "mdy" and not settled:
        order = "dmy"  # no country that writes dates with points puts the month first
    return _written(parts[order.index("y")], parts[order.index("m")], parts[order.index("d")])


def _month(text: str) -> int:
    if not re.match(_MONTH, text):
        return _NONE
    first, second = _FIELDS.findall(text.lower())
    year_first = first.isdigit() and len(first) == 4
    return _written(first, second, "1") if year_first else _written(second, first, "1")


def _written(year: str, month: str, day: str) -> int:
    if month.isalpha():
        month = str(next((n for n, x in enumerate(MONTH_NAMES, 1) if x.startswith(month)), 0))
    try:
        date(int(year) + 2000 * (len(year) == 2), int(month), int(day))
    except ValueError:
        return _NONE
    number = (int(year) + _SHORT * (len(year) == 2)) * 10_000 + int(month) * 100 + int(day)
    return number if len(year) in (2, 4) else _NONE


def _may_be_year_first(texts: Texts, readings: dict[str, np.ndarray], today: int) -> bool:
    """24.01.15 and 24/01/15 usually end in the year, unless that scatters the column's years."""
    year_last = max(readings["dmy"], readings["mdy"], key=lambda read: (read != _NONE).sum())
    both = (readings["ymd"] != _NONE) & (year_last != _NONE)
    if 2 * both.sum() < (readings["ymd"] != _NONE).sum():
        return True
    if not (both & (year_last != readings["ymd"])).any():
        return False

    def scatter(read: np.ndarray) -> float:
        ages = (today - read[both] // 10_000 + 50) % 100 - 50
        return float(np.ptp(ages) + abs(np.median(ages)))

    dashes = matches(texts.trimmed, r"^\d\d-\d").any()  # which both conventions use
    return bool(dashes or scatter(readings["ymd"]) + 4 < scatter(year_last))


def _are_no_months(written: np.ndarray) -> bool:
    """School years such as 2011-12, or days without a year such as May-12."""
    years, months = written // 10_000, written // 100 % 100
    if (years < _SHORT).all():
        return bool(((years + 1) % 100 == months).all())
    days = years % 100
    return bool(days.min() >= 1 and np.ptp(days) >= 20 and this_year() % 100 < days.max() <= 31)


def _each(read: Callable[[str], int], parts: pa.Array) -> np.ndarray:
    """Parts of dates repeat far more than whole dates do."""
    codes, distinct = codes_and_categories(parts)
    return np.array([*map(read, distinct), _NONE], np.int64)[codes]


def _clocks(minutes: pa.Array, seconds: pa.Array, halves: pa.Array) -> np.ndarray:
    """Microseconds since midnight."""
    minute = _each(lambda text: 60 * int(text[:-3] or 0) + int(text[-2:] or 0), minutes)
    micro = _each(lambda text: int(re.sub("[.,]", "", text)[:8].ljust(8, "0")), seconds)
    added = _each(lambda text: {"am": 0, "pm": _NOON}.get(text.lower(), _NONE), halves)
    possible = (minute >= 0) & (minute < np.where(added == _NONE, 2 * _NOON, _NOON + 60))
    minute = np.where(added == _NONE, minute, minute % _NOON + added)
    return np.where(possible, minute * 60 * 10**6 + micro, _NONE)


def _offset(zone: str) -> int:
    """Microseconds ahead of UTC."""
    digits = re.sub(r"\D", "", zone).ljust(4, "0")
    minutes = (60 * int(digits[:2]) + int(digits[2:])) * (-1 if zone[:1] == "-" else 1)
    return minutes * 60 * 10**6 if zone else _NONE


def _finished(moments: Any) -> Read:
    """Dates if no time of day is given, and else timestamps."""
    for part in (moments.slice(0, 64), moments):
        values = to_numpy(part.drop_null()).view(np.int64)
        if moments.type.tz or (values // _MICROSECONDS_A_DAY * _MICROSECONDS_A_DAY != values).any():
            return moments, PLAIN
    return moments.cast(pa.date32()), PLAIN
