"""What a list and a scorecard share: their header, their counts and the calls that predict."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, fields, replace
from functools import lru_cache, partial
from itertools import starmap
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

import numpy as np

from antrules.caching import cached_property
from antrules.errors import AntrulesError
from antrules.frames.columns import Column, Label, Target
from antrules.frames.dask_frames import is_dask_frame, lazy_results
from antrules.frames.table import Table
from antrules.model.conditions import Condition
from antrules.model.goal import Goal
from antrules.model.intervals import Interval
from antrules.model.kinds import Counts, TargetKind, kind_of
from antrules.model.kinds.amounts import WITHHELD
from antrules.model.kinds.curves import RiskCurves, checked_times, risk_name
from antrules.model.kinds.hazards import row_risks
from antrules.model.kinds.measures import Predictions
from antrules.model.matching.matcher import Block, Matcher
from antrules.model.matching.one_row import RowFunction
from antrules.model.profiles import Profile
from antrules.stats.links import IDENTITY, Link

if TYPE_CHECKING:
    from antrules.model.decision_list import Rule
    from antrules.model.terms import Term

T = TypeVar("T")
FORMAT_VERSION = 2  # of a model that needs no later one, so that earlier releases can read it
NEWEST_FORMAT = 3
NO_GOAL = Goal()
_COLUMN_DETAILS_OF_FORMAT_3 = ("label", "reason", "reason_code", "suffixes", "words", "latest_year")
# A fit makes many copies of a model that differ only in their numbers or their header.
_matcher = lru_cache(maxsize=4)(Matcher)


@dataclass(frozen=True, repr=False, eq=False)
class Model(ABC):
    """Rules over named columns that predict a class or an amount."""

    rules: tuple["Rule | Term", ...]
    target: Target
    columns: tuple[Column, ...]  # those that the rules use
    counts: Counts | None = None  # one row for each group of rows that the form tells apart
    learned_rows: int | None = None  # outlives edits, to tell held-out rows from training rows
    _: KW_ONLY
    goal: Goal = NO_GOAL
    interval: Interval | None = None
    curves: RiskCurves | None = None
    profile: Profile | None = None  # of the counted rows, so it goes when the counts do
    version: int = FORMAT_VERSION  # a list from an older file is written back in that format

    form: ClassVar[str]

    def __post_init__(self) -> None:
        used = self._used_columns()
        used |= {test.column for test in self.interval.conditions} if self.interval else set()
        object.__setattr__(self, "columns", tuple(c for c in self.columns if c.name in used))
        object.__setattr__(self, "profile", self.profile if self.counts else None)
        if self.form == "list" and not self.counts:  # a scorecard's baseline is part of its scale
            object.__setattr__(self, "curves", None)
        # Format 1 has no goal. But it smooths fractional counts otherwise, so those stay in it.
        weighted = self.version == 1 and any(n % 1 for row in self.counts or () for n in row)
        if self.version < self.kind.first_format or (self.goal != NO_GOAL and not weighted):
            object.__setattr__(self, "version", FORMAT_VERSION)
        if self.version > 1 or not weighted:
            usual = min(self.version, FORMAT_VERSION)
            object.__setattr__(self, "version", NEWEST_FORMAT if self._needs_format_3() else usual)

    def _used_columns(self) -> set[str]:
        return {condition.column for rule in self.rules for condition in rule.conditions}

    def _needs_format_3(self) -> bool:
        return (
            self.kind.first_format > FORMAT_VERSION
            or bool(self.goal.constraints or self.profile)
            or any(getattr(c, name) for c in self.columns for name in _COLUMN_DETAILS_OF_FORMAT_3)
            or (self.interval is not None and self.interval.first_format > 2)
        )

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def _meaning(self) -> tuple[Any, ...]:
        state = self.__getstate__() | {"goal": replace(self.goal, positive=self.positive)}
        return tuple(value for name, value in state.items() if name not in ("version", "profile"))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and self._meaning() == other._meaning()

    def __hash__(self) -> int:
        return hash(self._meaning())

    def __len__(self) -> int:
        return len(self.rules)

    @property
    def n_conditions(self) -> int:
        return sum(rule.size for rule in self.rules)

    @property
    def link(self) -> Link:
        return IDENTITY

    @cached_property
    def kind(self) -> TargetKind:
        return kind_of(self.target, self.link)

    @property
    def has_probabilities(self) -> bool:
        return self.kind.has_probabilities

    @property
    def has_numbers(self) -> bool:
        """Whether its rules give points or amounts, which can be fitted."""
        return True

    @cached_property
    def positive(self) -> Label | None:
        """The event of interest: as it was given, or else the rarer of two classes."""
        return self._usual_positive() if self.goal.positive is None else self.goal.positive

    def _usual_positive(self) -> Label | None:
        if len(self.target.classes) != 2 or not self.counts:
            return None
        first, second = self.overall
        return self.target.classes[int(second <= first)]

    def with_positive(self, label: Any) -> Self:
        """The same model, with another class as the event of interest."""
        positive = self.kind.event_class(label)
        if positive != self.positive:  # the floors were about the other class
            goal = replace(self.goal, min_precision=None, min_recall=None, max_share=None)
            return replace(self, goal=replace(goal, positive=positive))
        return replace(self, goal=replace(self.goal, positive=positive))

    @cached_property
    def n_rows(self) -> float:
        """The (weighted) rows that were counted."""
        return self.kind.rows(self.overall).item()

    @cached_property
    def columns_by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @cached_property
    def matcher(self) -> Matcher:
        widening = self.interval.conditions if self.interval else ()
        premises = tuple(map(tuple, self.premises()))
        return _matcher(premises, self.columns, widening).expecting_complete(self.complete_columns)

    @property
    def complete_columns(self) -> Sequence[str]:
        """Those that are known to have had no missing value among the counted rows."""
        return ()

    def predict(self, X: Any) -> np.ndarray:
        """Each row's label or amount. A Dask frame gives a lazy Dask Series."""
        example = self.kind.decoded(self.kind.encoded([self.kind.label(0)]))
        return self._for_rows(self.predict_table, X, "prediction", example)

    def predict_one(self, row: Mapping[Any, Any]) -> Label:
        """The label or amount for one row, given as a dict of column names and values."""
        # Later calls go straight to the function, as a call more would add a tenth to their time.
        run = vars(self)["predict_one"] = self._predict_row
        return run(row)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each row's probabilities, with one column for each of `target.classes`."""
        self._require_probabilities()
        return self._for_rows(self.row_probabilities, X, self.target.classes)

    def predict_interval(self, X: Any, level: float | None = None) -> np.ndarray:
        """For each row, a low and a high amount between which a share of new rows fall.

        That share is `level`, from 0.5 to 0.99, or else `interval.level`.
        """
        return self._for_rows(self.at_level(level)._predict_interval, X, ("low", "high"))

    def predict_risk(self, X: Any, at: Any = None) -> np.ndarray:
        """Each row's risk of the event by the time `at`, or else by the model's horizon.

        For a list of times, or several horizons, there is one column for each.
        """
        self.required_curves()
        is_one = len(self.target.horizons) == 1 if at is None else np.ndim(at) == 0
        times = checked_times(self.target.horizons if at is None else at)
        names = [*map(risk_name, times)]
        run = partial(self._risks, times, is_one)
        return self._for_rows(run, X, names[0] if is_one else names)

    def with_horizons(self, times: Any) -> Self:
        """The same model, stating its risks by these times. Counts lack new ones until a refit."""
        self._require_survival()
        old, new = self.target.horizons, tuple(sorted({*checked_times(times)}))
        if self.curves:
            self.curves.at(new)

        def moved(rows: float, events: float, *risks: float) -> tuple[float, ...]:
            known = dict(zip(old, risks, strict=True))
            return rows, events, *(known.get(time, WITHHELD if rows else 0) for time in new)

        counts = self.counts and tuple(starmap(moved, self.counts))
        return replace(self, target=replace(self.target, horizons=new), counts=counts)

    def required_curves(self) -> RiskCurves:
        self._require_survival()
        if self.curves is None:
            raise AntrulesError(
                "These rules have no current risks over time: they were written or edited since. "
                "Take them with refit(X, time, event=...) or `antrules refit`."
            )
        return self.curves

    def _require_survival(self) -> None:
        if self.target.event is None:
            raise AntrulesError(
                f"This model predicts {self.kind.subject}, not a risk over time. "
                f"See {self.kind.see_also}."
            )

    def _risks(self, times: Sequence[float], is_one: bool, table: Table) -> np.ndarray:
        risks = row_risks(self, table, times)
        return risks[:, 0] if is_one else risks

    def at_level(self, level: float | None) -> Self:
        """The same model, whose interval is for this share of rows."""
        interval = self._require_interval()
        return self if level is None else replace(self, interval=interval.at(level))

    def count(
        self, X: Any, y: np.ndarray, weights: np.ndarray | None = None, *, warn: bool = False
    ) -> np.ndarray:
        """Sums for `with_counts`, from class indices or amounts. Those of several tables add up."""
        return self.sums(Table.of(X), self.kind, y, weights, warn)

    def sums(
        self,
        table: Table,
        kind: TargetKind,
        y: np.ndarray,
        weights: np.ndarray | None,
        warn: bool = False,
    ) -> np.ndarray:
        """As `count`, for outcomes that may have classes which the model lacks."""
        if len(y) != table.n_rows:
            raise AntrulesError(f"There are {table.n_rows} rows but {len(y)} labels.")
        dtype = kind.unweighted_sum_type if weights is None else kind.sum_type
        sums: np.ndarray = np.zeros((len(self.centres), kind.width), dtype)
        for rows, block in self.matcher.blocks(table, warn):
            sums += self._sums(block, kind, y[rows], None if weights is None else weights[rows])
        return sums

    def with_counts(self, sums: np.ndarray) -> Self:
        return replace(self, **self.kind.recorded(sums, self.centres))

    def uncounted(self) -> Self:
        """Without all that counting records, for when its rules or numbers are to change."""
        return replace(self, counts=None, curves=None)

    def remembered(self, derive: Callable[[Self], T]) -> T:
        """`derive(self)`, worked out once, as a model never changes."""
        derived = vars(self).setdefault("_derived", {})
        if derive not in derived:
            derived[derive] = derive(self)
        return derived[derive]

    def current_counts(self) -> Counts:
        if self.counts is None:
            raise AntrulesError(
                "Probabilities need counts, and these rules have none that are current: they "
                "were written or edited since. Take counts with refit(X, y) or `antrules refit`."
            )
        return self.counts

    def bounds_at(self, predicted: np.ndarray, widths: np.ndarray | None = None) -> np.ndarray:
        return self._require_interval().around(predicted, self.link, widths)

    def widths(self, table: Table) -> np.ndarray | None:
        """How many times as wide each row's interval is, if that depends on its columns."""
        interval = self.interval
        return interval.widths(table, self.columns) if interval and interval.widenings else None

    def premises(self) -> list[Sequence[Condition]]:
        """Each rule's conditions, and then any others that the matcher must be able to test."""
        return [rule.conditions for rule in self.rules]

    @cached_property
    def _predict_row(self) -> Callable[[Any], Any]:
        function = RowFunction(self.matcher.regions)
        return function.compiled(self._row_lines(function))

    def _for_rows(
        self, run: Callable[[Table], np.ndarray], X: Any, name: Any, example: Any = (0.0,)
    ) -> Any:
        if is_dask_frame(X):
            return lazy_results(run, X, self.columns, name, example)
        return run(Table.of(X))

    def _predict_interval(self, table: Table) -> np.ndarray:
        return self.bounds_at(self.predict_table(table), self.widths(table))

    def _require_probabilities(self) -> None:
        self.kind.require_probabilities()

    def _require_interval(self) -> Interval:
        self.kind.require_intervals()
        if self.interval is None:
            raise AntrulesError(
                "These rules have no current interval: they were written or edited since. "
                "Take one with refit(X, y) or `antrules refit`."
            )
        return self.interval

    @property
    @abstractmethod
    def overall(self) -> tuple[float, ...]:
        """The counts of all rows together."""

    @property
    @abstractmethod
    def centres(self) -> np.ndarray:
        """For each row of the counts, the amount from which its sums are taken."""

    @abstractmethod
    def _row_lines(self, function: RowFunction) -> Iterable[str]:
        """The statements that return one row's prediction."""

    @property
    @abstractmethod
    def partition(self) -> slice:
        """The rows of the counts in exactly one of which each row falls. There may be none."""

    @property
    @abstractmethod
    def partition_classes(self) -> np.ndarray:
        """The index of the class that each group of the `partition` is given."""

    @property
    @abstractmethod
    def group_labels(self) -> tuple[Label | None, ...]:
        """The class that each row of the counts speaks for."""

    @abstractmethod
    def of_all_rows(self, by_group: np.ndarray) -> np.ndarray:
        """From anything additive that has a row for each row of the counts."""

    @property
    @abstractmethod
    def numbers(self) -> list[Any]:
        """As printed: each rule's points or amount, and then the default or the starts."""

    @abstractmethod
    def with_numbers(self, numbers: Sequence[float]) -> Self: ...

    @property
    @abstractmethod
    def number_outputs(self) -> np.ndarray:
        """Which total each of `numbers` is for: 0, unless each class has one."""

    @abstractmethod
    def number_activations(self, block: Block) -> Iterator[np.ndarray]:
        """For each of `numbers`, how many times it applies to each of a block's rows."""

    @abstractmethod
    def block_totals(self, block: Block) -> np.ndarray:
        """What the `numbers` come to for each of a block's rows."""

    @abstractmethod
    def predict_table(self, table: Table, warn: bool = True) -> np.ndarray: ...

    @abstractmethod
    def row_probabilities(self, table: Table, warn: bool = True) -> np.ndarray: ...

    @abstractmethod
    def answers(self, table: Table, warn: bool = True) -> Predictions:
        """The distinct answers, so that each is worked out only once."""

    @abstractmethod
    def _sums(
        self, block: Block, kind: TargetKind, y: np.ndarray, weights: np.ndarray | None
    ) -> np.ndarray: ...
