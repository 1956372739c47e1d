"""The bins in which a column is watched: the values that a model's lines tell apart.

A profile holds a share for each, so saved files depend on how they are made.
"""

import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from antrules.caching import cached_property
from antrules.frames.cells import code_type
from antrules.frames.columns import Column, Kind
from antrules.frames.table import Table
from antrules.model.additive import AdditiveModel
from antrules.model.base import Model
from antrules.model.characteristics import Bin, Characteristic, Premise, Role
from antrules.model.conditions import COMPARISONS, Condition, Op, comparable
from antrules.model.matching.conforming import Conformer, Quantities
from antrules.model.matching.matcher import Block, Matcher
from antrules.model.matching.regions import Regions
from antrules.model.text.bins import bin_text
from antrules.model.text.values import printable, value_text
from antrules.model.text.words import phrases
from antrules.stats.rounding import rounded

Conformed = np.ndarray | Quantities
_FEWEST_PIECES = 4
_MOST_VALUES_NAMED = 5


class ColumnBins(ABC):
    """The last bin holds the blanks. A fit needs no names or examples, so they are made late."""

    column: Column
    n_bins: int
    unseen_region: int | None = None  # if the model knows all the values that it was fitted on

    @abstractmethod
    def places(self, cells: Conformed) -> np.ndarray:
        """Each row's bin."""

    @property
    @abstractmethod
    def names(self) -> list[str]: ...

    @property
    @abstractmethod
    def examples(self) -> Conformed:
        """A value of each bin."""


class _Groups(ColumnBins):
    """For cells that come as regions: those that pass the same conditions."""

    def __init__(self, regions: Regions, conditions: Sequence[Condition]) -> None:
        places: dict[bytes, int] = {}
        of_region = [
            places.setdefault(each, len(places)) for each in _patterns(regions, conditions)
        ]
        self.column, self.n_bins = regions.column, len(places) + 1
        self.unseen_region = regions.other if regions.column.values else None
        self._regions, self._of_region = regions, np.array([*of_region, len(places)])

    def places(self, cells: Conformed) -> np.ndarray:
        assert not isinstance(cells, Quantities)
        return self._of_region.take(cells)

    @cached_property
    def names(self) -> list[str]:
        groups = (np.flatnonzero(self._of_region == place) for place in range(self.n_bins - 1))
        return [*(self._name(group.tolist()) for group in groups), "missing"]

    @cached_property
    def examples(self) -> np.ndarray:
        return np.unique(self._of_region, return_index=True)[1]

    def _name(self, group: list[int]) -> str:
        regions, column = self._regions, self.column
        texts = [value_text(regions.values[at], column) for at in group if at != regions.other]
        if regions.other in group and not (texts and column.kind == Kind.BOOLEAN):
            return "other" if self.n_bins > 2 else "any value"
        more = len(texts) - _MOST_VALUES_NAMED
        return ", ".join(texts[:_MOST_VALUES_NAMED]) + f" and {more} more" * (more > 0)


class _TableBins(ColumnBins):
    """Those of a scorecard's own table."""

    def __init__(self, table: Characteristic, column: Column) -> None:
        self._table = table
        self._bins = [
            # Without the blanks, which have a bin of their own here.
            (each, _without_blanks(premise) if each.role == Role.OTHER else premise)
            for each, premise in zip(table.bins, table.premises, strict=True)
            if each.role != Role.MISSING
        ]
        self.column, self.n_bins = column, len(self._bins) + 1
        self._tests = Matcher([premise for _, premise in self._bins], [column]).tests

    def places(self, cells: Conformed) -> np.ndarray:
        block, last = _block(self.column, cells), self.n_bins - 1
        places = np.full(block.n_rows, last, code_type(self.n_bins))
        for place, tests in enumerate(self._tests):
            places -= block.matches(tests).view(np.int8) * places.dtype.type(last - place)
        return places

    @cached_property
    def names(self) -> list[str]:
        return [*(self._name(each) for each, _ in self._bins), "missing"]

    @cached_property
    def examples(self) -> Quantities:
        return _with_blank(
            _example(premise)
            if each.role in (Role.OTHER, Role.RANGE)
            else comparable(each.values[0])
            for each, premise in self._bins
        )

    def _name(self, each: Bin) -> str:
        if each.role == Role.OTHER:
            return "other"
        return bin_text(self._table, each, self.column, brief=each.role != Role.RANGE)


class _Ranges(ColumnBins):
    """Between the cuts that some conditions make."""

    def __init__(self, column: Column, conditions: Sequence[Condition]) -> None:
        regions = Regions(column, conditions)
        given = {comparable(value): value for each in conditions for value in each.values}
        # An odd region is a value that is tested, and the next one is all that lies above it.
        self._starts = [
            Condition(
                column.name, Op.ABOVE if at % 2 else Op.AT_LEAST, (given[regions.values[at // 2]],)
            )
            for at, (before, after) in enumerate(pairwise(_patterns(regions, conditions)))
            if before != after
        ]
        self.column, self.n_bins = column, len(self._starts) + 2
        tested = [*self._starts, Condition(column.name, Op.MISSING)]
        self._tests = Matcher([(each,) for each in tested], [column]).tests

    def places(self, cells: Conformed) -> np.ndarray:
        block = _block(self.column, cells)
        *starts, is_missing = self._tests
        places = block.matches(is_missing).view(np.int8) * code_type(self.n_bins)(self.n_bins - 1)
        for tests in starts:
            places += block.matches(tests).view(np.int8)
        return places

    @cached_property
    def names(self) -> list[str]:
        return [*map(self._name, self._premises()), "missing"]

    @cached_property
    def examples(self) -> Quantities:
        return _with_blank(map(_example, self._premises()))

    def _premises(self) -> Iterator[Premise]:
        for start, end in pairwise([None, *self._starts, None]):
            premise: Premise = (start,) if start else ()
            yield premise + (_without_blanks((end.opposite,)) if end else ())

    def _name(self, premise: Premise) -> str:
        column = self.column
        if len(premise) == 2 and premise[0].values == premise[1].values:
            return f"exactly {value_text(premise[0].values[0], column)}"
        words = phrases(premise, {column.name: column}) or ["any value"]
        return words[0].removeprefix(f"{printable(column.name)} is ")


def conformed(model: Model, table: Table) -> dict[str, Conformed]:
    """The model's columns, as its matcher tests them."""
    regions, positions = model.matcher.regions.items(), table.positions_of(model.columns)
    pairs = zip(regions, positions, strict=True)
    return {name: Conformer(each)(table.cells(position)) for (name, each), position in pairs}


def column_bins(model: Model) -> list[ColumnBins]:
    conditions: dict[str, dict[Condition, None]] = {column.name: {} for column in model.columns}
    for premise in (*(rule.conditions for rule in model.rules), _cuts_of_slopes(model)):
        for condition in premise:
            conditions[condition.column][condition] = None
    tables = (model.characteristics or ()) if isinstance(model, AdditiveModel) else ()
    found: list[ColumnBins] = []
    for name, regions in model.matcher.regions.items():
        column, tested = regions.column, [*conditions[name]]
        of_column = [each for each in tables if each.column == name]
        if column.kind.is_coded or regions.is_opaque:
            found.append(_Groups(regions, tested))
        elif len(of_column) == 1 and not of_column[0].is_curve:
            found.append(_TableBins(of_column[0], column))
        else:
            found.append(_Ranges(column, tested))
    return found


def _cuts_of_slopes(model: Model) -> list[Condition]:
    """A curve or a PER line tells apart all the values of its range, so that is cut in pieces."""
    terms = model.rules if isinstance(model, AdditiveModel) else ()
    slopes = dict.fromkeys(replace(term.linear, step=1, fill=None) for term in terms if term.linear)
    n_slopes, cuts = Counter(slope.column for slope in slopes), []
    for slope in slopes:
        n_pieces = math.ceil(_FEWEST_PIECES / n_slopes[slope.column])
        inner = np.linspace(slope.low, slope.high, n_pieces + 1)[1:-1]
        ends = (slope.low, *(rounded(x, (slope.high - slope.low) / 10) for x in inner), slope.high)
        cuts += [Condition(slope.column, Op.AT_LEAST, (end,)) for end in ends]
    return cuts


def _patterns(regions: Regions, conditions: Sequence[Condition]) -> list[bytes]:
    """For each region of values, which conditions it passes."""
    passing = np.array([regions.passing(each) for each in conditions], bool)
    return [column.tobytes() for column in passing.reshape(-1, regions.missing + 1).T[:-1]]


def _block(column: Column, cells: Conformed) -> Block:
    assert isinstance(cells, Quantities)
    return Block({column.name: cells}, len(cells.values))


def _without_blanks(premise: Premise) -> Premise:
    return tuple(Condition(test.column, test.op, test.values) for test in premise)


def _with_blank(examples: Iterable[float]) -> Quantities:
    return Quantities(np.array([*examples, math.nan], np.float64), None)


def _example(premise: Premise) -> float:
    """The middle of a range, or else the value next to its one end."""
    ends = [(t.op, float(comparable(t.values[0]))) for t in premise if t.op in COMPARISONS]
    if len(ends) == 1:
        op, end = ends[0]
        return math.nextafter(end, math.inf if op in (Op.ABOVE, Op.AT_LEAST) else -math.inf)
    return sum(end for _, end in ends) / 2 if ends else math.inf
