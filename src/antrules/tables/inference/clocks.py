"""Times of day and durations: 13:30, 1:30 pm, 26:30:00, 1 day, 2:30:00 and 1h 30m."""

import re

import numpy as np
import pyarrow as pa

from antrules.frames.cells import Notation
from antrules.frames.columns import Form
from antrules.frames.scalars import read_clock
from antrules.tables.inference.texts import Read, Texts, matches

_DAY = 86_400
_UNITS = {"d(?:ays?)?": _DAY, "h(?:rs?|ours?)?": 3600, "m(?:ins?|inutes?)?": 60, "s(?:ecs?)?": 1}
_IN_UNITS = re.compile("P?" + "".join(rf"(?:T?(\d{{1,7}}) ?{u},? ?)?" for u in _UNITS), re.I)
# Some cell must look like this, since 5m alone could be metres.
_LIKE_A_CLOCK = r"(?i)\d:[0-5]\d|^\d\d?(h[0-5]\d| ?[ap]m)$|^P?T?\d+ ?[dhm][a-z]*,? ?\d+ ?[hms]"
_WITHOUT_COLON = re.compile(r"(?i)^(\d\d?)(?:h([0-5]\d)$|(?= ?[ap]\.?m))")  # 13h30, 9 am
_STARTS_WITH_HOUR = r"(?i)^\d+(:|h\d\d$| ?[ap]\.?m)"


def read_clocks(texts: Texts, required: bool) -> Read | None:
    """Times of day if all are within a day, else durations; or None if the column is neither."""
    if not required and texts.lacks(_LIKE_A_CLOCK):
        return None
    seconds = np.array([_seconds(text) for text in texts.trimmed.to_pylist()], np.float64)
    fits = ~np.isnan(seconds)
    if not (required or texts.mostly(fits)):
        return None
    texts.refuse_strays(fits, "a time or a duration")
    short, full = (matches(texts.trimmed, rf"^\d+(:\d\d){{{n}}}$") for n in (1, 2))
    if short.any() and full.any():  # as a stopwatch shows 59:30 and then 1:02:03
        longest = seconds[full].max()
        timed = (seconds[full] % 60).any() and longest < min(seconds[short].min(), _DAY / 4)
        if (doubtful := short & (timed | (seconds > _DAY))).any():
            problem = "could be hours and minutes, or minutes and seconds. Write all as h:mm:ss."
            raise texts.error(doubtful, problem)
    ticks = np.rint(np.where(fits, seconds, 0) * 10**6).astype(np.int64)
    is_span = (seconds < 0) | (seconds >= _DAY) | ~matches(texts.trimmed, _STARTS_WITH_HOUR)
    kind = pa.duration("us") if (spans := is_span[fits].any()) else pa.time64("us")
    # 45:12 may be meant as minutes and seconds. As a time, its thresholds print in two parts too.
    form = Form.DURATION if spans and not short[fits].all() else Form.TIME
    return texts.spread(ticks, fits, kind), Notation(form)


def _seconds(text: str | None) -> float:
    if text and (parts := _IN_UNITS.fullmatch(text)) and any(parts.groups()):
        sizes = zip(parts.groups(), _UNITS.values(), strict=True)
        return sum(int(count or 0) * size for count, size in sizes)
    try:
        return read_clock(text and _WITHOUT_COLON.sub(lambda m: f"{m[1]}:{m[2] or '00'}", text))
    except ValueError:
        return np.nan
