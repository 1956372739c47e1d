"""The search for the terms of one total.

Each round proposes changes to the chosen terms, and lets ants choose again from a pool of the old
terms and the new.
"""

import copy
from dataclasses import dataclass
from itertools import compress

import numpy as np

from antrules.compiled.job import Job
from antrules.scorecard import tuning
from antrules.scorecard.columns import Columns
from antrules.scorecard.curves import (
    anchored,
    between_near_knots,
    in_pieces,
    steps_as_ramps,
)
from antrules.scorecard.factors import (
    COLUMN_SHIFT,
    Product,
    as_array,
    is_ramp,
    required_sign,
    rows_of,
)
from antrules.scorecard.gram import JITTER, SUPPORT, gram_of
from antrules.scorecard.layout import Profiles, lay_out
from antrules.scorecard.objections import PEAK, VALLEY
from antrules.scorecard.prices import Prices, price_terms
from antrules.scorecard.proposals import Proposer
from antrules.scorecard.sample import Sample
from antrules.scorecard.subsets import Pool, choose

Room = tuple[int, int]  # for rules, and for conditions
Caps = tuple[int, int, int]  # those, and for further columns


@dataclass(frozen=True)
class SearchOptions:
    room: Room
    max_rule_length: int
    min_support: float
    detail: float
    effort: float
    teacher: bool
    n_ants: int
    seed: int
    max_columns: int | None = None
    open_columns: tuple[str, ...] = ()  # those that pinned terms use, which count towards it
    lone_columns: tuple[str, ...] = ()  # those that join no interaction


class TermSearch:
    def __init__(
        self,
        columns: Columns,
        profiles: Profiles,
        support: np.ndarray,
        options: SearchOptions,
        output: int,
    ) -> None:
        random = np.random.default_rng([options.seed, output])
        self.options, self.stream = options, random.integers(2**63, size=1, dtype=np.uint64)
        self.columns, self.profiles, self.support = columns, profiles, support
        trends, self.whole_support = profiles.trends, support.sum()
        # An interaction could move a column's peak.
        is_lone = (trends == PEAK) | (trends == VALLEY) | columns.are_named(options.lone_columns)
        is_lone[list(columns.grouped)] = True
        monotone = trends * (np.abs(trends) == 1)
        self.proposer = Proposer(columns, monotone, is_lone, options.max_rule_length, random)
        self.chosen: list[Product] = []
        self.points = np.zeros(0)  # the coefficients of the fixed terms, then of the chosen ones
        self.worths = np.zeros(0)  # the nats that dropping each chosen term would lose
        self.reserve: list[Product] = []  # the most promising of the terms that were not chosen
        self.size = 0  # the chosen terms' conditions, after the last step
        self.n_steps = 0

    def fork(self) -> "TermSearch":
        """A search that goes its own way from the chosen terms."""
        other = copy.copy(self)
        other.reserve = []
        return other

    def keep(self, kept: list[bool]) -> None:
        """Drop the other chosen terms."""
        self.points = self.points[[True] * (len(self.points) - len(kept)) + kept]
        self.chosen, self.worths = list(compress(self.chosen, kept)), self.worths[kept]

    def used_columns(self) -> list[int]:
        return [factor >> COLUMN_SHIFT for term in self.chosen for factor in term]

    def straighten(self) -> None:
        """Leave each column with steps or with ramps, for a last round to choose from."""
        self._restate(steps_as_ramps(self.chosen, self.columns.cells.knots))

    def _restate(self, terms: list[Product]) -> None:
        """Take terms that say the same as the chosen ones. The next step fits their points."""
        if terms == self.chosen:
            return
        worths = dict(zip(self.chosen, self.worths.tolist(), strict=True))
        by_column = {
            term[0] >> COLUMN_SHIFT: worths[term] for term in sorted(worths, key=worths.__getitem__)
        }
        self.worths = np.array([worths.get(t, by_column[t[0] >> COLUMN_SHIFT]) for t in terms])
        self.chosen = terms

    def finish(self) -> None:
        """Make each column's ramps the disjoint pieces of its curve."""
        fixed, points = np.split(self.points, [len(self.points) - len(self.chosen)])
        self.chosen, points = in_pieces(self.chosen, points, self.columns.cells.knots)
        self.points, self.worths = np.append(fixed, points), np.zeros(len(points))

    def signs(self) -> list[int]:
        """Those that the chosen terms' points must keep, so that each column keeps its trend."""
        found = np.sign(self.points[len(self.points) - len(self.chosen) :]).astype(int).tolist()
        if not self.proposer.has_trends:
            return found
        required = (required_sign(term, self.proposer.trends) for term in self.chosen)
        return [sign or own for sign, own in zip(required, found, strict=True)]

    def _thin_places(self, terms: list[Product], inside: np.ndarray) -> list[int]:
        """Of the terms that, or whose opposites, have too few rows. The first term is the start.

        `inside` is each term's support in the sample, which settles most.
        """
        least, thin = self.options.min_support, []
        enough = least * 1.001
        for at in ((inside < enough) | (inside > inside[0] - enough)).nonzero()[0].tolist():
            if not (term := terms[at]) or (_is_curve(term) and inside[at] >= enough):
                continue
            rows = self.support[rows_of(term, self.columns.cells)].sum()
            if rows < least or (not _is_curve(term) and self.whole_support - rows < least):
                thin.append(at)
        return thin

    def _candidates(self, sample: Sample, prices: Prices, n_new: int, job: Job) -> list[Product]:
        """The chosen terms come first."""
        proposer, found = self.proposer, [*self.chosen, *self.reserve]
        if n_new:
            found += proposer.propose(sample, self.chosen, self.worths, prices, n_new, job)
        if not n_new or not proposer.round % tuning.RELATIVES_EVERY:
            found += proposer.relatives(self.chosen)
            found += between_near_knots(self.chosen, self.columns)
        return list(dict.fromkeys([*found, *proposer.blanks(self.chosen)]))

    def pool(
        self, products: list[Product], sample: Sample, prices: Prices, caps: Caps, job: Job
    ) -> Pool:
        """A term with too few rows gets a least pivot that none reaches."""
        n_fixed = len(sample.rows.fixed)
        terms, padded = as_array(products, n_fixed), [*[()] * n_fixed, *products]
        gram, sums = gram_of(terms, sample.rows, sample.ridge, job)
        (sizes, signs), penalties = np.zeros((2, len(terms)), np.int64), np.empty(len(terms))
        price_terms(terms, gram, sums, self.columns.facts, prices, sizes, penalties)
        if self.proposer.has_trends:  # a curve is judged whole, and not ramp by ramp
            trends = self.proposer.trends
            signs[:] = [0 if _is_curve(term) else required_sign(term, trends) for term in padded]
        least_pivots = 10 * JITTER * gram.diagonal()[:-1]
        for at in self._thin_places(padded, sums[SUPPORT, :-1]):
            least_pivots[at] = np.inf
        layout = lay_out(terms, gram, self.profiles)
        return Pool(gram, n_fixed, sizes, penalties, signs, least_pivots, *caps, layout, prices)

    def step(self, sample: Sample, prices: Prices, caps: Caps, n_new: int, job: Job) -> float:
        """Returns the penalised nats gained.

        Up to `n_new` further terms are proposed; with 0, not even changes to the chosen ones.
        """
        self.n_steps += 1
        if self.columns.knots:
            self._restate(anchored(self.chosen, self.columns, self.n_steps))
        products = self._candidates(sample, prices, n_new, job)
        pool = self.pool(products, sample, prices, caps, job)
        n_fixed, is_allowed = pool.n_fixed, pool.least_pivots < np.inf
        chosen = is_allowed.copy()
        chosen[n_fixed + len(self.chosen) :] = False
        choice = choose(pool, chosen, self.options.n_ants, self.stream)

        self.points, self.size = choice.points[chosen], int(pool.sizes @ chosen)
        self.chosen = list(compress(products, chosen[n_fixed:].tolist()))
        self.worths = choice.worths[chosen][n_fixed:]
        others = (is_allowed & ~chosen & (choice.worths > 0)).nonzero()[0]
        best = (-choice.worths[others] / pool.penalties[others]).argsort(kind="stable")
        self.reserve = [products[at - n_fixed] for at in others[best[: tuning.RESERVE]].tolist()]
        return choice.gain


def _is_curve(term: Product) -> bool:
    return len(term) == 1 and is_ramp(term[0])
