"""Rules whose points add up, and how they run. `Scorecard` adds text, inspection and exports."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate, chain, pairwise, starmap
from typing import Any, Self, cast

import numpy as np

from antrules.caching import cached_property
from antrules.errors import AntrulesError
from antrules.frames.columns import Column, Label, Target
from antrules.frames.table import Table
from antrules.model.base import FORMAT_VERSION, NO_GOAL, Model
from antrules.model.characteristics import Bin, Characteristic
from antrules.model.conditions import Condition
from antrules.model.goal import Goal
from antrules.model.intervals import Interval
from antrules.model.kinds import Counts, TargetKind, kind_of
from antrules.model.kinds.measures import Predictions
from antrules.model.matching.matcher import Block
from antrules.model.matching.one_row import RowFunction
from antrules.model.profiles import Profile
from antrules.model.readouts import ONLY_TWO_CLASSES, Readout
from antrules.model.summation import Summation
from antrules.model.terms import Linear, Scale, Term
from antrules.stats.links import IDENTITY, LOG, Link
from antrules.stats.ranks import ranked
from antrules.stats.rounding import plain_number

__all__ = ["AdditiveModel", "Linear", "Scale", "Term"]

NO_LIMITS = (None, None)


@dataclass(frozen=True, repr=False, eq=False, init=False)
class AdditiveModel(Model):
    """Every rule that matches a row adds its points, in order.

    Counts are of the rows that each rule matches, then of all rows, then of each of `bands`.
    In a table, the first rules are those of the `bins`, so that one engine runs both.
    """

    rules: tuple[Term, ...]
    start: float | tuple[float, ...] = field(kw_only=True)  # with more than two classes, for each
    scale: Scale | None = field(kw_only=True)
    multiplies: bool = field(kw_only=True)
    cutoff: float | None = field(kw_only=True)
    favours: tuple[float, ...] = field(kw_only=True)
    edges: tuple[float, ...] | None = field(kw_only=True)  # between the counted bands of amounts
    characteristics: tuple[Characteristic, ...] | None = field(kw_only=True)  # if it is a table
    limits: tuple[float | None, float | None] = field(kw_only=True)  # of a predicted amount
    form = "scorecard"

    def __init__(
        self,
        rules: tuple[Term, ...],
        start: float | Sequence[float],
        target: Target,
        columns: tuple[Column, ...],
        counts: Counts | None = None,
        learned_rows: int | None = None,
        *,
        scale: Scale | None = None,
        multiplies: bool = False,
        cutoff: float | None = None,
        favours: Sequence[float] = (),
        edges: Sequence[float] | None = None,
        characteristics: Sequence[Characteristic] | None = None,
        limits: tuple[float | None, float | None] = NO_LIMITS,
        goal: Goal = NO_GOAL,
        interval: Interval | None = None,
        profile: Profile | None = None,
        version: int = FORMAT_VERSION,
        **recorded: Any,
    ) -> None:
        kind = kind_of(target)
        scale = scale and kind.named_scale(scale)
        starts = tuple(map(plain_number, start if isinstance(start, Iterable) else [start]))
        by_class = scale is not None and scale.label is None
        if (scale is None) == kind.has_scale or (multiplies and scale):
            raise AntrulesError("Points for a risk need a scale, and only amounts multiply.")
        if len(starts) != (len(target.classes) if by_class else 1):
            raise AntrulesError("Give one start, or one for each class if the scale has no label.")
        vars(self).update(
            start=starts if by_class else starts[0],
            scale=scale,
            multiplies=multiplies,
            edges=None if edges is None or counts is None or scale else tuple(edges),
            favours=tuple(map(plain_number, favours)) if any(favours) else (),
            characteristics=tuple(characteristics or ()) or None,
            limits=tuple(None if end is None or scale else plain_number(end) for end in limits),
        )
        if [*rules[: len(self.bins)]] != _terms_of(characteristics or (), self.link):
            raise AntrulesError("A table's first rules are those of its bins. Use with_table.")
        super().__init__(
            rules,
            target,
            columns,
            counts,
            learned_rows,
            goal=goal,
            interval=interval,
            profile=profile,
            **recorded,
        )
        vars(self)["cutoff"] = self.readout.cutoff_for(cutoff)

    @classmethod
    def linked(cls, link: Link, *arguments: Any, **options: Any) -> Self:
        """As the constructor, with a link in place of `multiplies`."""
        return cls(*arguments, multiplies=link is LOG, **options)

    @property
    def is_table(self) -> bool:
        return self.characteristics is not None

    @cached_property
    def bins(self) -> list[tuple[Characteristic, Bin]]:
        """The lines of the table, in the order of the rules and of the counts."""
        return [(column, each) for column in self.characteristics or () for each in column.bins]

    @cached_property
    def spans(self) -> list[slice]:
        """For each of the `characteristics`, where its bins stand among the rules."""
        ends = accumulate((len(each.bins) for each in self.characteristics or ()), initial=0)
        return [*starmap(slice, pairwise(ends))]

    @property
    def interactions(self) -> tuple[Term, ...]:
        """The rules that are not bins."""
        return self.rules[len(self.bins) :]

    @property
    def n_conditions(self) -> int:
        table = (
            each.size(self.columns_by_name[each.column]) for each in self.characteristics or ()
        )
        return sum(table) + sum(term.size for term in self.interactions)

    def with_table(
        self,
        characteristics: Sequence[Characteristic],
        interactions: Sequence[Term] | None = None,
        **changes: Any,
    ) -> Self:
        """With other bins, and any other changes of fields. Without counts, unless given."""
        lines = self.interactions if interactions is None else interactions
        rules = (*_terms_of(characteristics, self.link), *lines)
        changes = {"counts": None, **changes}
        return replace(self, rules=rules, characteristics=tuple(characteristics), **changes)

    def as_rules(self) -> Self:
        """The same totals from IF lines alone. A table's counts are dropped."""
        if not self.is_table:
            return self
        rules = tuple(self.rules[index] for index in self.summation.scoring)
        return replace(self, rules=rules, characteristics=None, counts=None)

    @property
    def complete_columns(self) -> Sequence[str]:
        spans = zip(self.characteristics or (), self.spans, strict=True)
        counts = self.counts
        return [c.column for c, at in spans if counts and not any(counts[at][c.missing_place])]

    def _needs_format_3(self) -> bool:
        return self.is_table or self.limits != NO_LIMITS or super()._needs_format_3()

    @property
    def link(self) -> Link:
        return LOG if self.multiplies else IDENTITY

    @cached_property
    def readout(self) -> Readout:
        return self.kind.readout_type(self)(self)

    @property
    def parameters(self) -> dict[str, Any]:
        """All that decides a prediction besides the rules, as JSON names and orders it."""
        names = ("start", "multiplies", "scale", "cutoff", "favours")
        return {name: getattr(self, name) for name in names}

    @property
    def offsets(self) -> tuple[float, ...]:
        """Each class's points that count when the label is chosen, but not in probabilities."""
        return self.favours

    @property
    def partition(self) -> slice:
        return slice(len(self) + 1, None)

    @property
    def partition_classes(self) -> np.ndarray:
        return self.readout.band_outcomes

    @property
    def group_labels(self) -> tuple[Label | None, ...]:
        """The start speaks for its likeliest class."""
        if not self.by_class:
            return (self.positive,) * (len(self) + 1 + len(self.bands))
        likeliest = self.target.classes[np.argmax(self.start)]
        return (*(term.label for term in self.rules), likeliest, *self.bands)

    def of_all_rows(self, by_group: np.ndarray) -> np.ndarray:
        return by_group[len(self)]

    @property
    def starts(self) -> tuple[float, ...]:
        """One for each total."""
        return self.start if isinstance(self.start, tuple) else (self.start,)

    @property
    def start_terms(self) -> list[Term]:
        """The starts, as rules that match every row."""
        labels = self.target.classes if self.by_class else [None]
        return [Term((), start, label) for start, label in zip(self.starts, labels, strict=True)]

    @property
    def numbers(self) -> list[Any]:
        return [*(term.points for term in self.rules), *self.starts]

    def with_numbers(self, numbers: Sequence[float]) -> Self:
        pairs = zip(self.interactions, numbers[len(self.bins) :], strict=False)
        lines = tuple(replace(term, points=n) for term, n in pairs)
        start = tuple(numbers[len(self) :])
        if self.characteristics is None:
            return replace(self, rules=lines, start=start)
        spans = zip(self.characteristics, self.spans, strict=True)
        table = [each.with_numbers(numbers[span], self.link) for each, span in spans]
        return self.with_table(table, lines, start=start, counts=self.counts)

    @property
    def number_outputs(self) -> np.ndarray:
        return np.array([*self.summation.places, *range(len(self.starts))], np.intp)

    def number_activations(self, block: Block) -> Iterator[np.ndarray]:
        yield from self.activations(block)
        yield from [block.matches(())] * len(self.starts)

    @property
    def by_class(self) -> bool:
        """Whether there is one total for each class."""
        return isinstance(self.start, tuple)

    @cached_property
    def is_whole(self) -> bool:
        """Whether every total is a whole number."""
        if self.link is not IDENTITY or any(type(start) is not int for start in self.starts):
            return False
        return all(type(term.points) is int and not term.linear for term in self.rules)

    def _usual_positive(self) -> Label | None:
        """Without counts, the class of the scale."""
        found = super()._usual_positive()
        return self.odds_scale.label if found is None and self.target.classes else found

    @property
    def overall(self) -> tuple[float, ...]:
        return self.current_counts()[len(self)]

    @cached_property
    def centres(self) -> np.ndarray:
        return np.full(len(self) + 1 + self.readout.n_summed_bands, float(self.starts[0]))

    @property
    def bands(self) -> tuple[Any, ...]:
        """Ranges of the total; or with more than two classes, the predicted classes."""
        return self.readout.bands

    def totals(self, X: Any, *, warn: bool = True) -> np.ndarray:
        """Each row's total of points: with more than two classes, one column for each."""
        name = self.target.classes if self.by_class else "points"
        return self._for_rows(partial(self.totals_of, warn=warn), X, name)

    def matches(self, X: Any) -> np.ndarray:
        """For each row and each rule, whether the row is in the bin or meets the conditions."""
        table = Table.of(X)
        matched = np.empty((len(self), table.n_rows), bool)
        for rows, block in self.matcher.blocks(table):
            for index, mask in enumerate(self.members(block)):
                matched[index, rows] = mask
        return matched.T

    @property
    def points_names(self) -> list[str]:
        """Each column, and each set of columns that some rule tests together."""
        return [
            (" & ".join(names) or "always") + ("" if label is None else f" for {label}")
            for names, label in self.summation.parts
        ]

    def points_of(self, table: Table, warn: bool = True) -> np.ndarray:
        """For each row and each of `points_names`, its part of the total."""
        return self.summation.by_part(table, warn)

    def total_of(self, row: Mapping[Any, Any]) -> Any:
        """One row's total; or with more than two classes, a list of them."""
        return self.summation.of_row(row)

    def probabilities_at(self, totals: Any) -> np.ndarray:
        """For each total, the probability of each of `target.classes`."""
        self._require_probabilities()
        probabilities = self.readout.probabilities_at(np.asarray(totals, np.float64))
        assert probabilities is not None
        return probabilities

    def total_at(self, probability: float) -> float:
        """The total at which the class that the points are for has this probability."""
        self.required_cutoff()
        if not 0 < probability < 1:
            return math.copysign(math.inf, probability - 0.5)
        return self.odds_scale.total_at(probability / (1 - probability))

    def risk_table(self) -> list[tuple[float, ...]]:
        """Each whole total in reach, with its risks.

        With two classes, that is the probability of the one that the points are for.
        """
        return self.readout.risk_table()

    def with_counts(self, sums: np.ndarray) -> Self:
        return cast(Self, self.readout.counted(sums))

    def members(self, block: Block) -> Iterator[np.ndarray]:
        """For each rule, which of a block's rows it counts."""
        tests = self.matcher.tests
        of_bins = tests[len(tests) - len(self.bins) :]
        return map(block.matches, [*of_bins, *tests[len(self.bins) : len(self)]])

    def activations(
        self, block: Block, indices: Iterable[int] | None = None
    ) -> Iterator[np.ndarray]:
        """For each rule, or some, how many times each of a block's rows gets its points."""
        return self.summation.activations(block, range(len(self)) if indices is None else indices)

    def block_totals(self, block: Block) -> np.ndarray:
        return self.summation.of_block(block)

    @property
    def odds_scale(self) -> Scale:
        """The `scale` of a scorecard that is known to be of classes."""
        assert self.scale is not None
        return self.scale

    @property
    def is_reversed(self) -> bool:
        """Whether more points make the event less likely, as on a lender's scale."""
        return self.cutoff is not None and self.scored_label != self.positive

    @property
    def scored_label(self) -> Label:
        """With two classes, the one that the points are for."""
        assert self.odds_scale.label is not None
        return self.odds_scale.label

    @cached_property
    def scored_class(self) -> int:
        return self.target.classes.index(self.scored_label)

    @cached_property
    def summation(self) -> Summation:
        return Summation(self)

    def _row_lines(self, function: RowFunction) -> Iterator[str]:
        yield from self.summation.row_lines(function)
        yield from self.readout.row_lines(function)

    @cached_property
    def total_range(self) -> tuple[float, float]:
        """No total lies outside these."""
        link = self.link
        effects = [link.repeated(term.points, term.most_units) for term in self.interactions]
        table = [column.points for column in self.characteristics or ()]
        falls = link.total([*map(min, table), *(n for n in effects if n < link.neutral)])
        rises = link.total([*map(max, table), *(n for n in effects if n > link.neutral)])
        return link.combined(self.start, falls), link.combined(self.start, rises)

    def usual_totals(self, widest_odds: float) -> tuple[float, float]:
        """The range of the totals, within these odds either way."""
        low, high = self.odds_scale.total_at(1 / widest_odds), self.odds_scale.total_at(widest_odds)
        least, most = self.total_range
        return min(max(least, low), most), max(min(most, high), least)

    def required_cutoff(self) -> float:
        if self.cutoff is None:
            raise AntrulesError(ONLY_TWO_CLASSES)
        return self.cutoff

    def _used_columns(self) -> set[str]:
        tested = (name for term in self.interactions for name in term.column_names)
        return {*tested, *(each.column for each in self.characteristics or ())}

    def premises(self) -> list[Sequence[Condition]]:
        ranges = [term.linear.within for term in self.rules if term.linear]
        of_bins = [tests for each in self.characteristics or () for tests in each.premises]
        return [*super().premises(), *ranges, *of_bins]

    def totals_of(self, table: Table, warn: bool = True) -> np.ndarray:
        totals = np.empty((table.n_rows, *np.shape(self.start)))
        for rows, block in self.matcher.blocks(table, warn):
            totals[rows] = self.block_totals(block)
        return totals

    def predict_table(self, table: Table, warn: bool = True) -> np.ndarray:
        return self.kind.decoded(self.readout.outcomes_at(self.totals_of(table, warn)))

    def row_probabilities(self, table: Table, warn: bool = True) -> np.ndarray:
        return self.probabilities_at(self.totals_of(table, warn))

    def answers(self, table: Table, warn: bool = True) -> Predictions:
        totals, of_row = self.totals_of(table, warn), np.arange(table.n_rows)
        if self.scale and not self.by_class:
            totals, of_row = ranked(totals)
        return Predictions(
            of_row, self.readout.outcomes_at(totals), self.readout.probabilities_at(totals)
        )

    def _sums(
        self, block: Block, kind: TargetKind, y: np.ndarray, weights: np.ndarray | None
    ) -> np.ndarray:
        masks = chain(self.members(block), [block.matches(())])  # all at once would be large
        sums = kind.masked_sums(masks, self.centres[0], y, weights)
        return np.vstack([sums, self.readout.sums(self.block_totals(block), kind, y, weights)])


def _terms_of(characteristics: Sequence[Characteristic], link: Link) -> list[Term]:
    return [term for each in characteristics for term in each.terms(link)]
