"""Thresholds, points and amounts from all the rows, for rules that were found on a sample."""

import operator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from antrules.constraints.problem import Problem
from antrules.frames.cases import Cases
from antrules.model.inspection.scoring import M, Scoring, losses_of, units_of
from antrules.model.kinds import Amounts
from antrules.model.rule_list import RuleList
from antrules.model.scorecard import Scorecard
from antrules.refinement.newton import stepped
from antrules.refinement.thresholds import Thresholds
from antrules.stats.credibility import segment_amounts
from antrules.stats.rounding import plain_number
from antrules.stats.units import Units

# With more, two further passes take longer than the search, and each threshold has little room.
MOST_CONDITIONS = 500
_SAFE_STEP = 0.5  # in the score of any row
_STEP_ERROR = 0.05  # in a score, at most, from judging on the sample what moved thresholds change


def refined(model: M, problem: Problem, losses: np.ndarray | None = None) -> M:
    """A better model with its counts, or else `model` itself, as when the search saw every row.

    A list of classes needs its `losses` by rule and true class.
    Pinned rules, the user's cuts, `min_support` and the direction of each of a scorecard's lines
    hold. A list's trends rest on the order of its outputs, which the caller must check again.
    """
    if not problem.is_sampled or model.n_conditions > MOST_CONDITIONS:
        return model
    if problem.sample.target.parts:
        return model  # the sample favours the rows with an event, which hold nearly all evidence
    if problem.constraints.special.keys() & model.columns_by_name.keys():
        return model  # only a table sets the codes apart, and its points come from all the rows
    start = replace(problem.completed(model), counts=None)
    pinned = problem.constraints.pinned_places(start)
    scoring = _scoring(start, problem) if losses is None else losses
    thresholds = Thresholds(
        start, pinned, problem.sample.table, _effects(scoring), problem.constraints.cuts
    )
    # Labels follow the counts, and a quantile's loss has no curvature to step by.
    has_numbers = isinstance(scoring, Scoring) and scoring.loss.has_curvature
    if not (thresholds.n_places or has_numbers):
        return model
    names = [column.name for column in start.columns]
    sums = problem.passes.total(partial(_sums, scoring, thresholds, has_numbers), names)
    better = replace(start, rules=thresholds.moved(*sums.by_place))
    if isinstance(scoring, Scoring) and has_numbers:
        better = _with_new_numbers(scoring, replace(scoring, model=better), sums, problem, pinned)
    if better == start:
        return model
    counted = problem.count(better)
    better = better.with_counts(counted)
    if isinstance(scoring, Scoring) and has_numbers and isinstance(better, RuleList):
        better = _with_counted_means(better, counted, sums.row_weight, scoring.units, pinned)
    is_rare = better.kind.rows(better.counts)[: len(better)] < problem.min_support
    is_rare[[*problem.constraints.pinned_places(better)]] = False
    return model if is_rare.any() else better


def _scoring(model: M, problem: Problem) -> Scoring[M]:
    sample, loss = problem.sample, model.kind.loss(problem.goal.objective, problem.goal.quantile)
    units = units_of(model, lambda: Units.of_amounts(sample.y, sample.weights, loss.link).widened())
    return Scoring(model, loss, units)


def _effects(scoring: Scoring | np.ndarray) -> np.ndarray:
    """What one unit of each of a scorecard's rules adds to its score."""
    if isinstance(scoring, Scoring) and isinstance(scoring.model, Scorecard):
        return scoring.coefficients / scoring.roles.reach
    return np.zeros(0)


@dataclass(frozen=True)
class _Sums:
    by_place: np.ndarray  # the gains of crossing, and their squares
    derivatives: np.ndarray  # the gradient and the curvature
    weight: float
    n_rows: int

    @property
    def row_weight(self) -> float:
        return self.weight / self.n_rows

    def __add__(self, other: "_Sums") -> "_Sums":
        return _Sums(*map(operator.add, vars(self).values(), vars(other).values()))


def _sums(
    scoring: Scoring | np.ndarray, thresholds: Thresholds, has_numbers: bool, cases: Cases
) -> _Sums:
    """For a list of classes, `scoring` is its losses by deciding rule and true class."""
    model, all_weights = thresholds.model, cases.row_weights()
    by_place, derivatives = np.zeros((2, thresholds.n_places)), np.zeros((2, len(model.numbers)))
    is_list = isinstance(model, RuleList)
    for rows, block in model.matcher.blocks(cases.table):
        y, weights = cases.y[rows], all_weights[rows]
        deciding = np.array(model.matcher.first_matches(block) if is_list else (), np.int64)
        scored = scoring.on(block, y) if isinstance(scoring, Scoring) else scoring
        for near, crossed, places, changes in thresholds.crossings(block, deciding):
            if isinstance(scored, np.ndarray):
                gains = scored[deciding[near], y[near]] - scored[changes.astype(np.intp), y[near]]
            else:
                outputs = thresholds.outputs[crossed]
                if is_list:
                    scores = scored.scoring.units.scores(
                        np.take(model.numbers, changes.astype(int))
                    )
                else:
                    scores = scored.scores[outputs, near] + changes
                gains = scored.gains(outputs, near, scores)
            gains *= weights[near]
            np.add.at(by_place[0], places, gains)
            np.add.at(by_place[1], places, np.square(gains))
        if has_numbers and not isinstance(scored, np.ndarray):
            derivatives += scored.derivatives(weights)
    return _Sums(by_place, derivatives, all_weights.sum(), cases.table.n_rows)


def _with_new_numbers(
    old: Scoring[M], new: Scoring[M], sums: _Sums, problem: Problem, pinned: set[int]
) -> M:
    """The sample tells how moving the thresholds changed the gradient, which spares a pass."""
    sample, model = replace(problem.sample, weights=problem.table_weights()), new.model
    on_sample, derivatives = new.sums(sample, across_classes=False), sums.derivatives
    if model != old.model:
        before = sum(scored.derivatives(weights) for scored, weights in old.blocks(sample))
        derivatives = derivatives + np.array([on_sample.gradient, on_sample.curvature]) - before
    numbers = stepped(new, derivatives, on_sample, sums.row_weight, pinned)
    better = model.with_numbers(numbers)
    if _has_overshot(new, replace(new, model=better), problem):
        return model
    if not (isinstance(model, Scorecard) and isinstance(better, Scorecard)):
        return better
    terms = (
        term
        for at, term in enumerate(better.rules)
        if at in pinned or term.points != model.link.neutral
    )
    return replace(better, rules=tuple(terms))


def _with_counted_means(
    rules: M, sums: np.ndarray, row_weight: float, units: Units, pinned: set[int]
) -> M:
    """The counts correct a list's one step, and are then trusted as far as in any fit."""
    weights, means, spreads = Amounts(rules.target).moments(sums, rules.centres).T
    amounts = np.array(rules.numbers, np.float64)
    is_free = weights > 0
    is_free[[*pinned]] = False
    if not is_free.any():
        return rules
    is_wild = np.abs(means - amounts) >= _STEP_ERROR * units.spread  # the step set that one aside
    best = np.where(is_wild, amounts, means)[is_free]
    spreads = np.where(is_wild, spreads.clip(max=units.spread), spreads)[is_free]
    rows = weights[is_free] / row_weight
    amounts[is_free] = segment_amounts(rows, best, spreads, spreads, rows > 0)
    return rules.with_numbers([*map(plain_number, amounts)])


def _has_overshot(old: Scoring, new: Scoring, problem: Problem) -> bool:
    """Only a long step can, and only that is worth a pass to find out."""
    (was, _), (now, _) = next(old.blocks(problem.sample)), next(new.blocks(problem.sample))
    if np.abs(was.scores - now.scores).max() < _SAFE_STEP:
        return False
    names = [column.name for column in old.model.columns]
    before, after = problem.passes.total(partial(losses_of, (old, new)), names)
    return bool(after > before)
