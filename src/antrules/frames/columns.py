"""What a model records about the columns it uses and the labels it gives."""

from dataclasses import dataclass, replace
from enum import StrEnum

Label = str | int | float | bool
Spellings = tuple[tuple[str, str], ...]  # each as typed, with the value that it stands for
Words = tuple[tuple[str, int | float], ...]  # texts among numbers, each with its own number
MAX_KNOWN_VALUES = 50  # more would turn a model into a list of customers
FEWEST_ROWS_NAMED = 10  # for a rule to name a value of a column whose values are mostly unique
MAX_CLASSES = 1_000
UNNAMED_TARGET = "class"
OUTCOME_PARTS = ("exposure", "event", "entry")
# Those of `scalars.MISSING_WORDS` that cannot be a category either, as programs spell them.
# Saved models call these "usual", so they must not change.
USUAL_BLANKS = frozenset(
    (
        *("", "?", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", "\\N"),
        *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"),
    )
)


class Kind(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    ORDERED = "ordered"
    BOOLEAN = "boolean"
    DATE = "date"
    TIMESTAMP = "timestamp"

    @property
    def has_order(self) -> bool:
        return self not in (Kind.CATEGORY, Kind.BOOLEAN)

    @property
    def is_textual(self) -> bool:
        return self in (Kind.CATEGORY, Kind.ORDERED)

    @property
    def is_coded(self) -> bool:
        return self in (Kind.CATEGORY, Kind.ORDERED, Kind.BOOLEAN)


class Form(StrEnum):
    """A way to read and print a number or a date. To learners it makes no difference."""

    FRACTION = "fraction"  # 0.125, shown as 12.5%
    TIME = "time"  # seconds since midnight, shown as 13:30
    DURATION = "duration"  # seconds, shown as 26:30:00
    MONTH = "month"  # the month's first day, shown as 2014-02

    @property
    def kind(self) -> Kind:
        return Kind.DATE if self == Form.MONTH else Kind.NUMBER


CLOCKS = (Form.TIME, Form.DURATION)


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    kind: Kind
    position: int | None = None  # where to find it in an array that has no names
    values: tuple[str, ...] = ()  # all of an ordered column's, in order; a category's if few
    timezone: str | None = None
    spellings: Spellings = ()
    blanks: tuple[str, ...] = ()  # the texts that mean a missing value
    percent: bool = False  # 12 means 12%, as in format 1
    form: Form | None = None
    lenient: bool = False  # text that cannot be read is missing, not an error
    suffixes: tuple[str, ...] = ()  # what may follow a number: its unit, or a footnote's mark
    words: Words = ()
    latest_year: int | None = None  # the last that two digits can stand for in a file's dates
    label: str | None = None  # a title for people, as SAS, SPSS and Stata files have them
    reason: str | None = None  # the user's wording for this column as a reason
    reason_code: str | None = None

    @property
    def is_clock(self) -> bool:
        return self.form in CLOCKS


@dataclass(frozen=True, slots=True)
class Target:
    name: str
    classes: tuple[Label, ...]  # all of one type, in the order of counts and probabilities
    spellings: Spellings = ()
    exposure: str | None = None  # the column for one unit of which an amount is predicted
    event: str | None = None  # the column that says whether a time ended in the event
    entry: str | None = None  # the column with the time from which a row was at risk
    horizons: tuple[float, ...] = ()  # the times by which risks are stated, in rising order

    @property
    def parts(self) -> dict[str, str]:
        """The outcome's further parts, each with the name of its column."""
        return {part: name for part in OUTCOME_PARTS if (name := getattr(self, part)) is not None}

    def with_settings_of(self, other: "Target") -> "Target":
        """With what was chosen for a model's target, and so cannot be read from rows."""
        return replace(self, horizons=other.horizons)
