"""What one column's bins stand for, and the conditions that select a set of them.

Bin 0 holds missing values. A column with an order then has its values in rising bins. In a column
without one, bin 1 holds rare and unseen values, and each later bin one category.
"""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from antrules.binning.thresholds import number_between, time_between
from antrules.caching import cached_property
from antrules.frames.columns import Column, Kind
from antrules.frames.forms import cut_between
from antrules.model.conditions import Condition, Op, Value

MISSING_BIN = 0
OTHER_BIN = 1
FIRST_CATEGORY_BIN = 2
_SLACK = 0.02  # of a column's spread, by which a threshold may move to be round


@dataclass(frozen=True)
class RangeBins:
    column: Column
    lows: np.ndarray  # the least and greatest training value in bins 1, 2, ...
    highs: np.ndarray
    _cuts: dict[int, Value] = field(default_factory=dict, init=False, repr=False)

    @property
    def n_bins(self) -> int:
        return len(self.lows) + 1

    def cut_above(self, bin: int) -> Value:
        if bin not in self._cuts:
            self._cuts[bin] = self._choose_cut(bin)
        return self._cuts[bin]

    def _choose_cut(self, bin: int) -> Value:
        low, high = self.highs[bin - 1], self.lows[bin]
        if (cut := cut_between(low, high, self.column)) is not None:
            return cut
        if self.column.kind == Kind.ORDERED:
            return self.column.values[(int(low) + int(high) - 1) // 2]
        if self.column.kind == Kind.NUMBER:
            return number_between(low.item(), high.item())
        return time_between(low, high)

    def conditions(
        self,
        first: int,
        last: int,
        or_missing: bool,
        equalities: bool = True,
        negations: bool = False,
    ) -> tuple[Condition, ...]:
        """Select bins `first` to `last`, inclusive; none of them if `first` > `last`.

        A monotone column must do without `equalities`, which bound it on both sides. With
        `negations`, a range that leaves out only words says so, and names no threshold for that.
        """
        name = self.column.name
        if first > last:
            return (Condition(name, Op.MISSING),)
        if equalities and first == last and self._is_one_number(first):
            return (Condition(name, Op.IN, (int(self.lows[first - 1]),), or_missing),)
        if equalities and last < self.n_bins - 1 and (words := self._words(first, last)):
            return (Condition(name, Op.IN, words, or_missing),)
        bounds = [self._bound(first - 1, True)] if first > 1 else []
        bounds += [self._bound(last, False)] if last < self.n_bins - 1 else []
        tests = tuple(Condition(name, op, (value,), or_missing) for op, value in bounds)
        if equalities and negations and first > 1 and (words := self._words(1, first - 1)):
            tests = (Condition(name, Op.NOT_IN, words, or_missing), *tests[1:])
        return tests if tests or or_missing else (Condition(name, Op.PRESENT),)

    def _words(self, first: int, last: int) -> tuple[Value, ...]:
        """The codes in some bins, if those hold nothing but words among the column's numbers."""
        low, high = self.lows[first - 1], self.highs[last - 1]
        codes = sorted(code for _, code in self.column.words if code < 0 and low <= code <= high)
        return tuple(codes) if codes and (codes[0], codes[-1]) == (low, high) else ()

    @property
    def is_plain_number(self) -> bool:
        return self.column.kind == Kind.NUMBER and not self.column.is_clock

    @cached_property
    def _is_whole(self) -> bool:
        if not self.is_plain_number:
            return False
        reach = max(map(abs, self.lows[:1].tolist() + self.highs[-1:].tolist()), default=0)
        ends = () if self.lows.dtype.kind in "iu" else (self.lows, self.highs)
        return reach < 2**51 and not any(np.count_nonzero(x != np.floor(x)) for x in ends)

    def _is_one_number(self, bin: int) -> bool:
        """Whether a bin is one value of a flag, or a whole number between its two neighbours."""
        if not self._is_whole or self.lows[bin - 1] != self.highs[bin - 1]:
            return False
        if 1 < bin < self.n_bins - 1:
            return int(self.lows[bin]) - int(self.highs[bin - 2]) == 2
        return self.n_bins == 3 and self.lows.tolist() == self.highs.tolist() == [0, 1]

    def _bound(self, bin: int, above: bool) -> tuple[Op, Value]:
        """The test for one side of the cut after a bin, as a person would write it."""
        if not self.is_plain_number:
            return Op.ABOVE if above else Op.AT_MOST, self.cut_above(bin)
        low, high = self.highs[bin - 1].item(), self.lows[bin].item()
        if self._is_whole and high - low == 1 and ((low % 10 and high % 10) or low * high == 0):
            return (Op.AT_LEAST, int(high)) if above else (Op.AT_MOST, int(low))
        # A wide gap keeps its margin. Across a narrow one, any round number will do.
        n = len(self.lows)
        spread = self.highs[n - 1 - n // 10].item() - self.lows[n // 10].item()
        cut = number_between(low, high, max(_SLACK * spread, self._is_whole))
        if cut == high:
            return Op.AT_LEAST if above else Op.BELOW, cut
        return Op.ABOVE if above else Op.AT_MOST, cut


@dataclass(frozen=True)
class CategoryBins:
    column: Column
    categories: tuple[Any, ...]  # of bins 2, 3, ...
    n_seen: int  # distinct training values, those in the bin for others included

    @property
    def n_bins(self) -> int:
        return len(self.categories) + FIRST_CATEGORY_BIN

    def conditions(self, bins: Any, negated: bool, or_missing: bool) -> tuple[Condition, ...]:
        """Select the categories of the given bins or, if `negated`, every value but those."""
        name = self.column.name
        if values := tuple(self.categories[bin - FIRST_CATEGORY_BIN] for bin in sorted(bins)):
            return (Condition(name, Op.NOT_IN if negated else Op.IN, values, or_missing),)
        if negated:
            return () if or_missing else (Condition(name, Op.PRESENT),)
        return (Condition(name, Op.MISSING),)


@dataclass(frozen=True)
class GroupBins(CategoryBins):
    """Each of `categories` is a group of values. The values of no group are the others."""

    def conditions(self, bins: Any, negated: bool, or_missing: bool) -> tuple[Condition, ...]:
        return tuple(
            replace(test, values=sum(test.values, ()))  # type: ignore[arg-type]
            for test in super().conditions(bins, negated, or_missing)
        )


Bins = RangeBins | CategoryBins
