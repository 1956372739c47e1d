"""One fit, from a checked problem to a scorecard."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from antrules.binning.assembly import header_columns
from antrules.binning.binned import MAX_BINS
from antrules.constraints.binning import bin_problem
from antrules.constraints.problem import Problem
from antrules.model.additive import Term
from antrules.model.scorecard import Scorecard
from antrules.scorecard import tuning
from antrules.scorecard.codes import telling_codes
from antrules.scorecard.columns import Columns
from antrules.scorecard.decoding import decode_all
from antrules.scorecard.factors import rows_of
from antrules.scorecard.learning import Learner
from antrules.scorecard.pinned import features_of, pinned_sign
from antrules.scorecard.points import Features, fit_points
from antrules.scorecard.responses import Response
from antrules.scorecard.search import SearchOptions
from antrules.stats.newton import Bounds

_NEWTON_STEPS = 30  # at most, for one total
_SUPPORT_ERRORS = 3  # standard errors
_SURE_ERRORS = 7  # likewise, beyond which the table need not be counted
_STEPS_IN_TURN = 2  # for each of several totals, in each of two cycles


@dataclass
class _Given:
    """What one total has before the search."""

    terms: list[Term]  # the start, and the pinned terms whose points are to be fitted
    signs: list[int]
    features: np.ndarray  # those terms x rows
    offset: np.ndarray | float = 0.0  # from the pinned terms that have their points


class ScorecardFit:
    def __init__(self, problem: Problem, response: Response, options: SearchOptions) -> None:
        self.problem, self.response = problem, response
        sample, job = problem.sample, problem.job
        n_bins = int(np.clip(tuning.BINS * math.sqrt(sample.table.n_rows), *tuning.BIN_RANGE))
        binned = bin_problem(problem, MAX_BINS)
        self.columns = columns = Columns(
            binned, n_bins, problem.constraints.negations, response.linear, job
        )
        names = [meaning.column.name for meaning in binned.columns]
        by_name = [response.trends(output) for output in range(len(response.labels))]
        shapes = (trends | response.turns(output) for output, trends in enumerate(by_name))
        self.trends = np.array([[each.get(name, 0) for name in names] for each in shapes], np.int64)
        self.given = self._given(by_name)
        totals = response.totals(columns.positions, [given.offset for given in self.given])
        fixed = [given.features for given in self.given]
        support = problem.table_weights()[columns.positions]
        if not problem.is_whole:  # a bin may have fewer rows than the sample suggests
            error = math.sqrt(options.min_support * max(support.mean() - 1, 0))
            options = replace(options, min_support=options.min_support + _SUPPORT_ERRORS * error)
        self.learner = Learner(columns, totals, fixed, self.trends, support, options, job)

    def card(self) -> Scorecard:
        self.learner.learn()
        return self.chosen_card()

    def chosen_card(self) -> Scorecard:
        """Of the terms that the searches hold."""
        self._drop_repeated_pins()
        if self.problem.min_support > 1 and not self.problem.is_whole and self._may_be_thin():
            self._drop_unsupported()
        if len(self.given) > 1:
            self._fit_all_points(rounded=False)
        pinned = self.problem.constraints.pinned.rules
        starts, terms = [], [term for term in pinned if not math.isnan(term.points)]
        all_fitted = self._fit_all_points(rounded=True)
        for given, (start, *fitted) in zip(self.given, all_fitted, strict=True):
            n_pinned = len(given.terms) - 1
            starts.append(start.points)
            terms += fitted[:n_pinned]
            terms += [
                term for term in fitted[n_pinned:] if term.points != self.response.link.neutral
            ]
        return self._assembled(terms, starts).grouped()

    def _given(self, trends: list[dict[str, int]]) -> list[_Given]:
        response, order = self.response, self.columns.positions
        pinned = self.problem.constraints.pinned
        features = features_of(pinned, self.problem.sample.table).take(order, axis=1)
        start = np.ones((1, len(order)), np.float32)
        given = [_Given([Term((), math.nan)], [0], start) for _ in response.labels]
        for number, (term, values) in enumerate(zip(pinned.rules, features, strict=True), 1):
            output = response.labels.index(term.label)
            total = given[output]
            sign = pinned_sign(term, number, trends[output], response.link.neutral)
            if math.isnan(term.points):
                total.terms.append(term)
                total.signs.append(sign)
                total.features = np.vstack([total.features, values])
            else:
                total.offset = total.offset + response.coefficient(term) * values.astype(np.float64)
        for term, rows in telling_codes(self.problem, response.labels):
            total = given[response.labels.index(term.label)]
            total.terms.append(term)
            total.signs.append(0)
            total.features = np.vstack([total.features, rows[order]])
        return given

    def _found(self, output: int) -> list[Term]:
        label, chosen = self.response.labels[output], self.learner.searches[output].chosen
        return decode_all(chosen, self.columns, label)

    def _drop_repeated_pins(self) -> None:
        """A pin's points stand, so no learned term may add to just the same rows."""
        pinned = self.problem.constraints.pinned.rules
        given = {(frozenset(t.conditions), t.label) for t in pinned if not t.linear}
        for output, search in enumerate(self.learner.searches if given else ()):
            found = self._found(output)
            search.keep([(frozenset(t.conditions), t.label) not in given for t in found])

    def _may_be_thin(self) -> bool:
        """Whether the sample leaves any doubt that every term has its support in the table."""
        for term in (term for search in self.learner.searches for term in search.chosen):
            weights = self.learner.support[rows_of(term, self.columns.cells)]
            if (
                weights.sum() - _SURE_ERRORS * math.sqrt(weights @ weights)
                < self.problem.min_support
            ):
                return True
        return False

    def _drop_unsupported(self) -> None:
        """The search may have seen only a sample of the table, so count on all of its rows."""
        searches = self.learner.searches
        terms = [replace(term, points=1) for at in range(len(searches)) for term in self._found(at)]
        card = self._assembled(terms, [1.0] * len(searches))
        counts = np.array(card.with_counts(self.problem.count(card)).counts)[: len(terms)]
        supports = iter(card.kind.rows(counts))
        for search in searches:
            search.keep([next(supports) >= self.problem.min_support for _ in search.chosen])

    def _fit_all_points(self, rounded: bool) -> list[list[Term]]:
        fitted: dict[int, list[Term]] = {}
        for turn in self.learner.turns(range(len(self.given))):
            found = self.problem.job.map(partial(self._fit_points, rounded=rounded), turn)
            fitted.update(zip(turn, found, strict=True))
        return [fitted[output] for output in range(len(fitted))]

    def _fit_points(self, output: int, rounded: bool) -> list[Term]:
        """Fit one total with the others held still. Returns its terms if they are rounded."""
        given, search = self.given[output], self.learner.searches[output]
        features = Features(given.features, search.chosen, self.columns.cells, self.problem.job)
        bounds = Bounds.of_signs(np.array([*given.signs, *search.signs()]))
        loss = self.learner.loss(output, self.learner.pricing.final_real_share)
        n_steps = _NEWTON_STEPS if len(self.given) == 1 else _STEPS_IN_TURN
        estimate = fit_points(features, search.points, bounds, loss, n_steps)
        terms: list[Term] = []
        search.points = estimate.coefficients
        if rounded:
            terms, search.points = self.response.rounded(
                [*given.terms, *self._found(output)], estimate, bounds
            )
        if len(self.given) > 1:  # the others are fitted against it
            self.learner.totals.set(output, features.total(search.points))
        return terms

    def _assembled(self, terms: list[Term], starts: list[float]) -> Scorecard:
        by_name = {column.name: column for column in self.problem.constraints.pinned.columns}
        by_name |= {meaning.column.name: meaning.column for meaning in self.columns.fine.columns}
        header = header_columns(
            (term.conditions for term in terms),
            sorted(by_name.values(), key=lambda column: column.position or 0),
            also=[term.linear.column for term in terms if term.linear],
        )
        return self.response.card(tuple(terms), starts, header)
