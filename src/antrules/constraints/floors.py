"""Fitting under limits on one class's recall, precision and share, which hold on new rows."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Real

import numpy as np

from antrules.constraints.problem import Fit, Problem
from antrules.constraints.ranking import ranking_of
from antrules.errors import AntrulesError
from antrules.frames.cases import Cases
from antrules.frames.columns import Label
from antrules.model.base import Model
from antrules.model.goal import Goal
from antrules.model.inspection.cutting import floors_of
from antrules.stats.floors import Cut, Fold
from antrules.stats.ranking import RankingCurve

Limit = Mapping[Label, float] | None

# A list has few cuts. It is sought again with its labels' boundary at the odds where a limit binds,
# times each of these, until it has a cut that is close enough to the limit.
ODDS_FACTORS = (1, 0.6, 1.6, 0.8, 2.5)
CLOSE_ENOUGH = 0.007
ENOUGH_HELD_OUT = 1000  # events, after which further folds tell little


def goal_with_floors(
    training: Cases, min_precision: Limit, min_recall: Limit, max_share: Limit
) -> Goal:
    """The limits, checked, with their class as the positive one."""
    given = [each or {} for each in (min_precision, min_recall, max_share)]
    labels = {training.class_index(label) for each in given for label in each}
    if not labels:
        return Goal()
    if np.count_nonzero(training.class_totals()) < 2:
        raise AntrulesError(
            "min_precision, min_recall and max_share need rows of two classes or more, and "
            f"every row here is {training.labels()[:1].tolist()[0]!r}."
        )
    if len(labels) > 1:
        raise AntrulesError("min_precision, min_recall and max_share can name only one class.")
    if not all(isinstance(x, Real) and 0 < float(x) <= 1 for e in given for x in e.values()):
        raise AntrulesError("A precision, recall or share must be above 0 and at most 1.")
    precision, recall = (float(max(each.values(), default=0)) for each in given[:2])
    share = float(min(given[2].values(), default=1))
    return Goal(
        positive=training.target.classes[labels.pop()],
        min_precision=precision or None,
        min_recall=recall or None,
        max_share=share if share < 1 else None,
    )


def meeting_floors(model: Model, fit: Fit, problem: Problem) -> Model:
    """The model, cut where the goal's floors hold. A list may give way to one with a closer cut."""
    floors, ranking = floors_of(problem.goal), ranking_of(model, problem)
    curve, aimed = _curve(ranking.scores(problem.sample.table), problem), []
    if ranking.has_few_cuts:
        odds = floors.cut(curve, []).marginal_odds
        aimed = [_aimed_at(odds * factor, problem) for factor in ODDS_FACTORS]
    needs_folds = floors.min_precision or floors.min_recall  # a share is not flattered by fitting
    folds = _folds(fit, aimed[0] if aimed else problem) if needs_folds else []
    best = floors.cut(curve, folds)
    for each in aimed:
        if _is_close(best):
            break
        rival = ranking_of(fit(each), problem)
        curve = _curve(rival.scores(problem.sample.table), problem)
        cut = floors.cut(curve, folds)
        if (min(cut.slack, 0), cut.merit) > (min(best.slack, 0), best.merit):
            ranking, best = rival, cut
    if best.slack < 0:
        raise AntrulesError(
            f"No model that was found meets the limits for {problem.goal.positive!r} on new rows. "
            f"The nearest has {best}. Loosen a limit, or raise detail."
        )
    return ranking.cut_at(best.score)


def _curve(scores: np.ndarray, problem: Problem, counted: np.ndarray | bool = True) -> RankingCurve:
    weights, is_event = problem.table_weights() * counted, problem.sample.y == problem.positive
    return RankingCurve.of_rows(scores, is_event, weights, weights**2)


def _folds(fit: Fit, problem: Problem) -> list[Fold]:
    folds, is_event = problem.folds(), problem.sample.y == problem.positive
    n_held_out = np.cumsum([np.count_nonzero(is_event & held_out) for held_out in folds])
    folds = folds[: 1 + n_held_out.searchsorted(ENOUGH_HELD_OUT)]
    table = problem.sample.table
    scores = problem.on_folds(lambda part: ranking_of(fit(part), part).scores(table), folds)
    return [
        (_curve(each, problem, ~held_out), _curve(each, problem, held_out))
        for each, held_out in zip(scores, folds, strict=True)
    ]


def _is_close(cut: Cut) -> bool:
    return cut.slack >= 0 and (cut.slack < CLOSE_ENOUGH or min(cut.recall, cut.precision) == 1)


def _aimed_at(odds: float, problem: Problem) -> Problem:
    """With payoffs under which the class is worth predicting from these odds up."""
    assert problem.positive is not None
    payoffs, label = np.array(problem.payoffs), problem.positive
    stakes = np.delete(np.ptp(payoffs, axis=0), label).mean() or 1
    payoffs[:, label] = (np.arange(len(payoffs)) == label) * stakes / odds
    return replace(problem, payoffs=payoffs)
