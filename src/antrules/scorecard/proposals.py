"""New terms for the pool: a parent, which is a chosen term or part of one, and one more factor."""

import copy
from collections.abc import Sequence

import numpy as np

from antrules.compiled.job import Job
from antrules.compiled.packed import packed
from antrules.scorecard import tuning
from antrules.scorecard.basis import VectorMemory, vectors_of
from antrules.scorecard.blocks import row_blocks
from antrules.scorecard.columns import Columns
from antrules.scorecard.curves import anchors_of, ramps_of
from antrules.scorecard.factors import (
    COLUMN_SHIFT,
    Cells,
    Product,
    as_array,
    blank_of,
    evaluate,
    required_sign,
    shortened,
)
from antrules.scorecard.facts import MISSING
from antrules.scorecard.histograms import CURVATURE, GRADIENT, Scan, best_factors
from antrules.scorecard.pairs import best_pair, halves_of
from antrules.scorecard.prices import Prices
from antrules.scorecard.requests import COLUMN, PARENT, REPLACED, SIGN, requests_for
from antrules.scorecard.sample import Sample

_BLOCK_WORK = 8_000_000  # requests times the numbers in the rows' vectors, that are worth a thread


class Proposer:
    """`trends` is 1 or -1 for monotone columns. A column that `is_lone` joins no interaction."""

    def __init__(
        self,
        columns: Columns,
        trends: np.ndarray,
        is_lone: np.ndarray,
        max_rule_length: int,
        random: np.random.Generator,
    ) -> None:
        self.columns, self.trends, self.random = columns, trends, random
        self.has_trends = bool(trends.any())
        self.max_rule_length, self.is_lone = max_rule_length, is_lone
        self.round, self.seeks_interactions, self._tests_pairs = 0, False, False
        self.last_extended: dict[Product, int] = {}
        self._known_parents: dict[Product, list[Product]] = {}
        self._halves = [*halves_of(columns, np.flatnonzero(~is_lone))]
        self._memory = VectorMemory()
        self._has_blanks = set((columns.kinds_alone & MISSING).nonzero()[0].tolist())

    def fork(self) -> "Proposer":
        """One with its own count of rounds, and its own memory."""
        other = copy.copy(self)
        other._memory = VectorMemory()
        return other

    def propose(
        self,
        sample: Sample,
        chosen: list[Product],
        worths: np.ndarray,
        prices: Prices,
        n_new: int,
        job: Job,
    ) -> list[Product]:
        """The best terms to add, and better places for the chosen terms' factors."""
        self.round += 1
        columns, rows = self.columns, sample.rows
        terms, anchors = as_array(chosen, len(rows.fixed)), self._anchors(chosen)
        limits = prices.odd_digit, sample.ridge, prices.min_support
        basis = vectors_of(terms, sample, self._memory, job)
        scan = packed(Scan(*basis, rows.cells.bins, columns.facts, *limits))

        def extended(parents: list[Product], among: np.ndarray | slice) -> list[np.ndarray]:
            """The requests; and for each, three factors and their gains for each condition."""
            is_extended = np.zeros((len(parents), len(columns)), bool)
            is_extended[:, among] = True
            by_column = anchors, columns.facts, self.trends, self.is_lone
            requests = requests_for(as_array(parents), is_extended, terms, worths, *by_column)
            places, values = requests[:, PARENT], evaluate(parents, rows.cells)
            if self.has_trends:
                requests[:, SIGN] = np.take(
                    [required_sign(p, self.trends) for p in parents], places
                )
            # No answer depends on another, so the threads may decide how they are shared out.
            fewest = max(
                _BLOCK_WORK / scan.vectors.size, len(requests) // (2 * job.n_threads - 1), 1
            )
            blocks = row_blocks(len(requests), fewest)
            answers = job.map(lambda block: best_factors(scan, values, requests[block]), blocks)
            factors, gains = _joined(answers)
            gains /= np.array([len(parent) + 1.0 for parent in parents])[places, None]
            return [requests, factors, gains]

        parents = self._parents(chosen, worths, rows.cells, scan, prices)
        if len(columns) <= tuning.COLUMNS or len(parents) <= 2:
            requests, factors, gains = extended(parents, slice(None))
        else:  # the best parent meets every column, since one may matter only in an interaction
            first = extended(parents[:2], slice(None))
            rest = extended(parents[2:], self._draw_columns(chosen, worths, first[0], first[2]))
            rest[0][:, PARENT] += 2
            requests, factors, gains = _joined([first, rest])
        # All the moves that gain enough, and then the best additions.
        at, slot = (gains > tuning.LEAST_PROMISE * prices.least).nonzero()
        is_new = requests[at, REPLACED] < 0
        best = np.where(is_new, -gains[at, slot], -np.inf).argsort(kind="stable")
        best = best[: len(at) - np.count_nonzero(is_new) + n_new]
        found = requests[at[best], PARENT].tolist(), factors[at, slot][best].tolist()
        return [tuple(sorted((*parents[at], factor))) for at, factor in zip(*found, strict=True)]

    def blanks(self, terms: list[Product]) -> list[Product]:
        """The bins for missing values, of the columns that these terms use alone."""
        used = {term[0] >> COLUMN_SHIFT for term in terms if len(term) == 1} & self._has_blanks
        return [(blank_of(column),) for column in sorted(used)]

    def relatives(self, chosen: list[Product]) -> list[Product]:
        """Longer terms without one factor, or with its opposite: they may say the same in fewer."""
        found = []
        for parent, factor in (
            pair for term in chosen if len(term) > 1 for pair in shortened(term)
        ):
            column, opposite = factor >> COLUMN_SHIFT, self.columns.opposite(factor)
            others = {factor >> COLUMN_SHIFT for factor in parent}
            if len(others) > 1:
                found.append(parent)
            else:
                found += [(self.columns.alone(factor),) for factor in parent]
            if opposite is not None and column not in others and not self.trends[column]:
                found.append(tuple(sorted((*parent, opposite))))
        return found

    def _anchors(self, chosen: list[Product]) -> np.ndarray:
        anchors = np.zeros((len(self.columns), 2), np.int64)
        for column, ramps in ramps_of(chosen).items() if self.columns.knots else ():
            anchors[column] = anchors_of(ramps, self.columns, column)
        return anchors

    def _parents(
        self, chosen: list[Product], worths: np.ndarray, cells: Cells, scan: Scan, prices: Prices
    ) -> list[Product]:
        """The start comes first."""
        parents: list[Product] = [()]
        if self.seeks_interactions and self.max_rule_length > 1:
            # Every other round is enough, as two more follow any that gains.
            self._tests_pairs = not self._tests_pairs
            if self._tests_pairs:
                halves = self._draw_halves(chosen, worths)
                derivatives = scan.vectors[:, GRADIENT].copy(), scan.vectors[:, CURVATURE].copy()
                parents += best_pair(halves, cells, *derivatives, prices.noise, prices.base)
            parents += self._draw_parents(chosen, worths)
        return list(dict.fromkeys(parents))

    def _draw_halves(self, chosen: list[Product], worths: np.ndarray) -> list[Product]:
        """The worthiest term on each column or set of columns, and some halves of columns."""
        drawn = self.random.permutation(len(self._halves))[: tuning.MOST_HALVES]
        terms = (chosen[at] for at in worths.argsort(kind="stable").tolist())
        worthiest = {tuple(factor >> COLUMN_SHIFT for factor in term): term for term in terms}
        own = [
            term
            for places, term in worthiest.items()
            if len(term) < self.max_rule_length and not self.is_lone[places[0]]
        ]
        return own + [self._halves[at] for at in drawn.tolist()]

    def _draw_parents(self, chosen: list[Product], worths: np.ndarray) -> list[Product]:
        """Chosen terms, their opposites and their parts: the worthiest and the least tried."""
        appeal: dict[Product, float] = {}
        for term, worth in zip(chosen, np.sqrt(worths).tolist(), strict=True):
            if term not in self._known_parents:
                self._known_parents[term] = self._parents_from(term)
            for parent in self._known_parents[term]:
                appeal[parent] = appeal.get(parent, 0) + worth / len(parent)
        for parent, luck in zip(
            appeal, self.random.uniform(0.5, 1, len(appeal)).tolist(), strict=True
        ):
            appeal[parent] *= luck * (self.round - self.last_extended.get(parent, -3)) ** 2
        fewest, most = tuning.PARENT_RANGE
        n_parents = min(max(int(tuning.PARENTS * sum(map(len, chosen))), fewest), most)
        drawn = sorted(appeal, key=appeal.__getitem__, reverse=True)[:n_parents]
        self.last_extended.update(dict.fromkeys(drawn, self.round))
        return drawn

    def _parents_from(self, term: Product) -> list[Product]:
        if self.is_lone[term[0] >> COLUMN_SHIFT]:
            return []
        if len(term) > 1:
            parents = [term, *(parent for parent, _ in shortened(term))]
        else:
            opposite = self.columns.opposite(term[0])
            parents = [term] if opposite is None else [term, (opposite,)]
        return [parent for parent in parents if len(parent) < self.max_rule_length]

    def _draw_columns(
        self, chosen: list[Product], worths: np.ndarray, requests: np.ndarray, gains: np.ndarray
    ) -> np.ndarray:
        """Mostly those of the best chosen terms, and those that have most left to add."""
        gains = gains.sum(axis=1) * (requests[:, REPLACED] < 0)
        appeal = np.bincount(requests[:, COLUMN], gains, len(self.columns)).astype(np.float64)
        for term, worth in zip(chosen, worths.tolist(), strict=True):
            for factor in term:
                appeal[factor >> COLUMN_SHIFT] += worth
        appeal *= self.random.random(len(appeal)) ** 2
        return (-appeal).argsort(kind="stable")[: tuning.COLUMNS]


def _joined(parts: Sequence[Sequence[np.ndarray]]) -> Sequence[np.ndarray]:
    return parts[0] if len(parts) == 1 else [*map(np.concatenate, zip(*parts, strict=True))]
