"""From binned rows to the terms of every total: the teacher, then the rounds of the search."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from antrules.compiled.job import Job
from antrules.compiled.packed import packed
from antrules.scorecard import tuning
from antrules.scorecard.blocks import in_nats, row_blocks
from antrules.scorecard.columns import Columns
from antrules.scorecard.compiling import compile_largest
from antrules.scorecard.grouping import effects_of
from antrules.scorecard.layout import Profiles
from antrules.scorecard.pairs import best_pair, grid_of, halves_of
from antrules.scorecard.points import Features
from antrules.scorecard.prices import Pricer, Prices
from antrules.scorecard.sample import Sample, Sampler
from antrules.scorecard.search import Caps, Room, SearchOptions, TermSearch
from antrules.scorecard.sharpening import sharpen
from antrules.scorecard.targets import Targets, group_values, run_teachers
from antrules.scorecard.totals import Totals
from antrules.stats.losses import Loss

_BLOCK_CELLS = 250_000  # that are worth a thread


class Learner:
    """`fixed` has, for each total, the values of the terms that always stay: terms x rows.

    `support` is what each row counts towards `min_support`, and `trends` is totals x columns.
    """

    def __init__(
        self,
        columns: Columns,
        totals: Totals,
        fixed: list[np.ndarray],
        trends: np.ndarray,
        support: np.ndarray,
        options: SearchOptions,
        job: Job,
    ) -> None:
        self.columns, self.totals, self.fixed, self.support = columns, totals, fixed, support
        self.options, self.job = options, job
        self.is_open = columns.are_named(options.open_columns)
        # At first more columns than allowed may grow their tables, so that the best ones stay.
        self.spare_columns = 0 if options.max_columns is None else tuning.SPARE_COLUMNS
        self.trends, self.searches, self.rival_totals = trends, list[TermSearch](), 1.0
        self.targets = [Targets(np.zeros(len(columns))) for _ in trends]
        self.pricing, self.pace = totals.pricing, totals.pricing.pace
        if options.max_columns is not None and options.max_columns < len(columns):
            self.pricing = self.pricing._replace(part=self.pricing.part * tuning.FEW_COLUMNS_PART)
        has_surprises = bool(self.pricing.spread)
        self.sampler = Sampler(columns.cells, support, len(totals), has_surprises, options.seed)
        # Totals that share a turn could each open the last column that a cap allows.
        shares_turns = len(support) >= tuning.SHARED_TURN_ROWS and options.max_columns is None
        self.turn_size = max(int(len(totals) * tuning.SHARED_TURN), 1) if shares_turns else 1
        self.n_sampled = self.pace.sample * math.sqrt(
            len(support) * options.effort * min(1, tuning.FULL_SAMPLE_TOTALS / len(totals))
        )

    def learn(self) -> None:
        options, totals, columns = self.options, self.totals, self.columns
        self.flat = [  # the derivatives of the model without terms
            in_nats(totals.loss(output), values, self.job)[:2]
            for output, values in enumerate(totals.values)
        ]
        # All there is to explain: see `tuning.Pricing`.
        flat_loss = totals.loss(0).value(totals.values[0]) if self.pricing.is_relative else None
        may_search = bool(len(columns) and min(*options.room, options.max_rule_length))
        has_signal, self.profiles = self.job.gather(
            lambda: may_search and self._run_teachers(),
            lambda: self.job.map(self._profiles, range(len(totals))),
        )
        if may_search and len(totals) == 1 and columns.has_many_values.any():
            self._group_values(flat_loss)
        for output, targets in enumerate(self.targets if has_signal else ()):
            targets.learn_from(totals.loss(output), totals.values[output], self.pricing, self.job)
            for _ in range(self.pricing.priors.pairs):
                if targets.real_share == 1 or not self._teach_pair(output):
                    break
        self.pricer = Pricer(columns, self.pricing, flat_loss, options.detail, options.min_support)
        for output, profiles in enumerate(self.profiles):
            search = TermSearch(columns, profiles, self.support, options, output)
            search.points = np.zeros(len(self.fixed[output]))
            search.points[0] = totals.starts[output]
            self.searches.append(search)
        if may_search:
            self._search()

    def _profiles(self, output: int) -> Profiles:
        columns = self.columns
        blocks = row_blocks(len(columns), max(_BLOCK_CELLS / len(self.support), 1))
        parts = self.job.map(
            partial(columns.running_sums, self.support, *self.flat[output]), blocks
        )
        by_column = columns.cells.knots, columns.n_bins, columns.has_order, self.trends[output]
        return packed(Profiles(np.concatenate(parts), *by_column))

    def _renew_profiles(self, columns: Iterable[int]) -> None:
        """Of columns whose rows have changed bins."""
        for place in (slice(column, column + 1) for column in columns):
            for profiles, flat in zip(self.profiles, self.flat, strict=True):
                profiles.sums[place] = self.columns.running_sums(self.support, *flat, place)

    def turns(self, outputs: Iterable[int]) -> Iterator[list[int]]:
        """In groups that threads may fit at once, each against the others as they were before."""
        for turn in self.totals.in_turns(list(outputs), self.turn_size):
            self.totals.take_turn(turn)
            # Until other totals have found terms, any one of them may be the lucky one.
            n_found = sum([bool(search.chosen) for search in self.searches])
            self.rival_totals = len(self.totals) / max(n_found, 1)
            yield turn

    def _search(self) -> None:
        compile_largest()
        options, n_totals = self.options, len(self.totals)
        n_rounds = max(
            2,
            round(
                tuning.MOST_ROUNDS
                * options.effort
                * min(1, tuning.FULL_SEARCH_TOTALS / n_totals) ** 0.5
            ),
        )
        rooms, idle = [options.room] * n_totals, [0] * n_totals
        patience = tuning.PATIENCE[len(self.support) > tuning.LONG_TABLE] * options.effort

        def grow(output: int) -> float:
            return self._round(output, self.n_sampled, rooms[output], propose=True)

        def settle(output: int) -> TermSearch:
            """Returns the search as it was before."""
            self.searches[output].straighten()
            before = self.searches[output].fork()
            self._round(output, last_sampled, rooms[output], propose=False)
            return before

        for number in range(n_rounds):
            self.job.report(number / (n_rounds + 2))
            for turn in self.turns(at for at in range(n_totals) if idle[at] < patience):
                for output, gain in zip(turn, self.job.map(grow, turn), strict=True):
                    if number < self.pace.early_rounds:  # before other terms patch a misplaced step
                        self._sharpen(output)
                    idle[output] = idle[output] + 1 if gain < self.pace.settled else 0
                    # Tables come first, so that an interaction must earn more than a bin would.
                    if gain < tuning.TABLES_SETTLED or number + 1 >= self.pace.table_rounds:
                        self.searches[output].proposer.seeks_interactions = True
            rooms = _shared_room(self.searches, options.room, slack=2)
            if self.spare_columns and number + 1 >= min(tuning.WIDE_ROUNDS, n_rounds - 1):
                self.spare_columns, idle = 0, [0] * n_totals
            if min(idle) >= patience and not self.spare_columns:
                break
        rooms = _shared_room(self.searches, options.room, slack=0)
        last_sampled = self.n_sampled * tuning.LAST_SAMPLE
        for turn in self.turns(range(n_totals)):
            for output in turn:
                self._sharpen(output)
            for output, before in zip(turn, self.job.map(settle, turn), strict=True):
                if self.targets[output].real_share < 1 and self.searches[output].chosen:
                    self._prefer_plain(output, before, last_sampled, rooms[output])
                self.searches[output].finish()

    def loss(self, output: int, least_real_share: float = 0.0) -> Loss:
        return self.targets[output].soften(self.totals.loss(output), least_real_share)

    def _run_teachers(self) -> bool:
        columns, totals = self.columns, self.totals
        is_small = (len(totals) - 1) * columns.cells.bins.size <= tuning.MOST_TAUGHT
        is_wanted = self.options.teacher and is_small
        return is_wanted and run_teachers(columns, totals, self.targets, self.job)

    def _teach_pair(self, output: int) -> bool:
        """What the teacher misses counts as mostly noise, so it must learn a clear interaction."""
        columns, totals, targets, job = self.columns, self.totals, self.targets[output], self.job
        loss, values = totals.loss(output), totals.values[output]
        sample = self.sampler.sample(loss, 1.0, values, self.fixed[output], self.n_sampled, job)
        among = (-targets.relevance).argsort(kind="stable")
        among = among[~columns.has_many_values[among]]
        halves = [*islice(halves_of(columns, among), tuning.MOST_HALVES)]
        by_row = sample.rows.cells, sample.gradient, np.square(sample.rows.roots)
        if not (pair := best_pair(halves, *by_row, sample.noise, tuning.PAIR_EVIDENCE)):
            return False
        places, codes = grid_of(pair, columns)
        if effects := effects_of(codes, loss, values, job):
            totals.set(output, values + effects.means[codes])
            targets.relevance[places] = 1
            targets.learn_from(totals.loss(output), totals.values[output], self.pricing, job)
        return bool(effects)

    def _group_values(self, flat_loss: float | None) -> None:
        totals, least_price = self.totals, self.pricing.least_price
        if flat_loss is None:  # the information, in the loss's units
            flat_loss = self.flat[0][1].sum() * totals.loss(0).dispersion(totals.values[0])
        part = self.pricing.part / self.options.detail * flat_loss
        group_values(self.columns, totals, self.targets[0], least_price, part, self.job)
        self._renew_profiles(self.columns.grouped)

    def parabola(
        self, output: int, n_sampled: float, is_last: bool, job: Job
    ) -> tuple[Sample, Prices]:
        """The loss around the present totals, and the prices of terms."""
        targets, values, fixed = (
            self.targets[output],
            self.totals.values[output],
            self.fixed[output],
        )
        loss = self.loss(output)
        sample = self.sampler.sample(loss, targets.real_share, values, fixed, n_sampled, job)
        size, is_open = self.searches[output].size, self._is_open(output)
        return sample, self.pricer.prices(
            sample, targets.relevance, is_open, self.rival_totals, size, is_last
        )

    def _round(self, output: int, n_sampled: float, room: Room, propose: bool) -> float:
        """Returns how much better the terms became, in penalties of a condition."""
        search, targets, job = self.searches[output], self.targets[output], self.job
        sample, prices = self.parabola(output, n_sampled, not propose, job)
        n_new = self.pace.new_terms * propose
        gain = search.step(sample, prices, self.caps(output, room), n_new, job)

        values = self.totals.values[output]
        features = Features(self.fixed[output], search.chosen, self.columns.cells, job)
        # Far from the present totals the parabola misleads.
        features.move(values, search.points, self.totals.longest_step)
        self.totals.set(output, values)
        if not targets.is_taught:
            targets.relevance[search.used_columns()] = 1
        return gain / prices.usual

    def _is_open(self, output: int) -> np.ndarray:
        """By column, whether a pinned term or another total already asks for it."""
        if self.options.max_columns is None:  # it matters only to the cap
            return self.is_open
        is_open = self.is_open.copy()
        for search in self.searches:
            if search is not self.searches[output]:
                is_open[search.used_columns()] = True
        return is_open

    def caps(self, output: int, room: Room) -> Caps:
        """That on columns is besides those that are open already."""
        if self.options.max_columns is None:
            return *room, len(self.columns)
        n_open = len(self.options.open_columns) + (self._is_open(output) & ~self.is_open).sum()
        return *room, max(self.options.max_columns + self.spare_columns - int(n_open), 0)

    def _prefer_plain(
        self, output: int, uncapped: TermSearch, n_sampled: float, room: Room
    ) -> None:
        """A smooth teacher blurs sharp steps. Take other terms if they fit the rows far better."""
        taught, targets = self.searches[output], self.targets[output]
        values = self.totals.values[output].copy()
        self.searches[output] = taught.fork()
        self.targets[output] = replace(
            targets, relevance=np.zeros(len(self.columns)), real_share=1.0
        )
        self._sharpen(output, tuning.CLEAR_GAIN)
        if len(uncapped.chosen) > room[0] or uncapped.size > room[1]:
            self.searches[output] = uncapped  # the real rows may keep other terms within the caps
        for propose, is_last in ((False, False), (True, False), (False, True)):
            if not propose:
                self.searches[output].straighten()
            self._round(output, n_sampled, room, propose)
            gain = -self.totals.loss(output).nats_lost(values, self.totals.values[output])
            saved = taught.size - self.searches[output].size
            needed = 1 - tuning.PLAIN_TRIAL * saved
            if is_last:
                needed = tuning.PLAIN_GAIN * taught.size - tuning.PLAIN_LUCK * max(saved, 0)
            if self.pricing.plain_loss and saved > 0:
                start = np.full(len(values), self.totals.starts[output])
                explained = self.totals.loss(output).nats_lost(values, start)
                needed = -min(tuning.PLAIN_LUCK * saved, self.pricing.plain_loss * explained)
            if gain < needed + tuning.CLEAR_GAIN * max(-saved, 0):
                self.searches[output], self.targets[output] = taught, targets
                self.totals.set(output, values)
                return
            if not is_last:  # a round must follow, to see that no bin has become thin
                self._sharpen(output)

    def _sharpen(self, output: int, least_gain: float = tuning.SHARP_GAIN) -> None:
        if not self.columns.highs:
            return
        search, loss, values = self.searches[output], self.loss(output), self.totals.values[output]
        points = search.points[len(self.fixed[output]) :]
        values, moved = sharpen(self.columns, search.chosen, points, loss, values, least_gain)
        if moved:
            self.totals.set(output, values)
        self._renew_profiles(moved)


def _shared_room(searches: list[TermSearch], room: Room, slack: int) -> list[Room]:
    """Share the caps among the totals, the worthiest terms first. Each gets `slack` more."""
    if len(searches) == 1:
        return [(room[0] + slack, room[1] + slack)]  # an interaction may yet replace two steps
    terms = [
        (-worth / len(term), output, len(term))
        for output, search in enumerate(searches)
        for term, worth in zip(search.chosen, search.worths.tolist(), strict=True)
    ]
    shares, (rules, conditions) = [[slack, slack] for _ in searches], room
    for _, output, size in sorted(terms):
        if rules and conditions >= size:
            shares[output][0] += 1
            shares[output][1] += size
            rules, conditions = rules - 1, conditions - size
    spare = rules // len(searches), conditions // len(searches)
    return [(share[0] + spare[0], share[1] + spare[1]) for share in shares]
