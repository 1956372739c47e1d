"""Adding up a scorecard's points: for a block of rows, part by part, or for one row."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from antrules.caching import cached_property
from antrules.frames.columns import Label
from antrules.frames.table import Table
from antrules.model.matching.branches import Branches
from antrules.model.matching.matcher import Block
from antrules.model.matching.one_row import RowFunction, number_literal
from antrules.model.terms import Linear
from antrules.stats.links import IDENTITY

if TYPE_CHECKING:
    from antrules.model.additive import AdditiveModel


class Summation:
    def __init__(self, card: "AdditiveModel") -> None:
        self._card, rules, n_bins, neutral = card, card.rules, len(card.bins), card.link.neutral
        places = {term.label: place for place, term in enumerate(card.start_terms)}
        # Which total each rule adds to; and the rules, without the bins that change no total.
        self.places = [places[term.label] if card.by_class else 0 for term in rules]
        self.scoring = [k for k, term in enumerate(rules) if k >= n_bins or term.points != neutral]

    def activations(self, block: Block, indices: Iterable[int]) -> Iterator[np.ndarray]:
        rules, all_tests = self._card.rules, self._card.matcher.tests
        kept: dict[Linear, np.ndarray] = {}
        for index in indices:
            linear, tests = rules[index].linear, all_tests[index]
            if linear is None:
                yield block.matches(tests)
                continue
            if (units := kept.get(linear)) is None:
                units = linear.all_units(*block.numbers(linear.column))
                if self._n_users[linear] > 1:  # the others' memory is used again while it is warm
                    kept[linear] = units
            yield units * block.matches(tests) if tests else units

    @cached_property
    def _n_users(self) -> Counter[Linear | None]:
        return Counter(term.linear for term in self._card.rules)

    def of_block(self, block: Block) -> np.ndarray:
        """In the smallest type that is exact, as that is the quickest."""
        return self._added(block, self._card.start, self.scoring)

    def of_column(self, block: Block, name: str) -> np.ndarray:
        """What the rules that test one column come to."""
        return self._added(block, self._card.link.neutral, self._by_column[name])

    @cached_property
    def _by_column(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {name: [] for name in self._card.columns_by_name}
        for index in self.scoring:
            for name in self._card.rules[index].column_names:
                found[name].append(index)
        return found

    def _added(self, block: Block, start: Any, indices: list[int]) -> np.ndarray:
        card, dtype = self._card, self._total_type
        totals = np.empty((len(card.starts), block.n_rows), dtype)
        totals[:] = np.reshape(start, (-1, 1))
        effect, is_sum = np.empty(block.n_rows, dtype), card.link is IDENTITY
        for index, times in zip(indices, self.activations(block, indices), strict=True):
            points, place = float(card.rules[index].points), self.places[index]
            if is_sum:
                times = times.view(np.int8) if times.dtype == bool else times
                totals[place] += np.multiply(times, dtype(points), out=effect)
            elif times.dtype == bool:
                totals[place] *= np.array([1, points]).take(times.view(np.int8), mode="clip")
            else:
                totals[place] *= np.power(points, times, out=effect)
        return totals.T if card.by_class else totals[0]

    @cached_property
    def parts(self) -> dict[tuple[tuple[str, ...], Label | None], int]:
        """The place of each set of columns that a rule tests, with the rule's class."""
        parts = dict.fromkeys((term.column_names, term.label) for term in self._card.rules)
        return {part: place for place, part in enumerate(parts)}

    def by_part(self, table: Table, warn: bool) -> np.ndarray:
        card = self._card
        link, dtype = card.link, np.int64 if card.is_whole else np.float64
        points = np.full((len(self.parts), table.n_rows), link.neutral, dtype)
        for rows, block in card.matcher.blocks(table, warn):
            for k, times in zip(self.scoring, self.activations(block, self.scoring), strict=True):
                term = card.rules[k]
                at = self.parts[term.column_names, term.label], rows
                points[at] = link.combined(points[at], link.repeated(dtype(term.points), times))
        return points.T

    @cached_property
    def of_row(self) -> Callable[[Any], Any]:
        function = RowFunction(self._card.matcher.regions)
        totals = ", ".join(f"t{place}" for place in range(len(self._card.starts)))
        result = f"return [{totals}]" if self._card.by_class else "return t0"
        return function.compiled([*self.row_lines(function), result])

    def row_lines(self, function: RowFunction) -> Iterator[str]:
        """The statements that leave one row's totals in t0, t1 and so on."""
        card = self._card
        for place, start in enumerate(card.starts):
            yield f"t{place} = {number_literal(start)}"
        steps = [
            step
            for k in self.scoring
            for step in card.rules[k].steps(f"t{self.places[k]}", function.variables, card.link)
        ]
        is_exact = self._total_type != np.float64
        yield from Branches(function, card.link.operator, is_exact).lines(steps)

    @cached_property
    def _total_type(self) -> Any:
        if not self._card.is_whole:
            return np.float64
        card = self._card
        reach = max(map(abs, card.starts)) + sum(abs(term.points) for term in card.rules)
        return next((t for t in (np.int16, np.int32) if reach <= np.iinfo(t).max), np.float64)
