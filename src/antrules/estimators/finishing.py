"""From a search's candidate to the model that a user gets, for either form and any target."""

from collections.abc import Callable
from dataclasses import replace

from antrules.constraints.candidates import Candidate, Search
from antrules.constraints.problem import Fit, Problem
from antrules.model.base import Model
from antrules.model.characteristics import Role
from antrules.model.inspection.figures import importances
from antrules.model.inspection.profiling import profiled_on_sample
from antrules.model.scorecard import Scorecard
from antrules.refinement.refining import refined

_COLUMNS_KEPT = 0.8  # from one search to the next
Calibrate = Callable[[Model, float, Fit, Problem], Model]  # the float is the candidate's freedom


def finished(candidate: Candidate, search: Search, calibrate: Calibrate, problem: Problem) -> Model:
    """Refined on all rows, cut for any floors, and with its interval, counts, goal and profile.

    Floors and intervals repeat the `search` on folds, to see how much worse new rows will fare.
    """

    def fit(other: Problem) -> Model:
        return _within_caps(search(other)[0], search, other)

    model = calibrate(_within_caps(candidate, search, problem), candidate.freedom, fit, problem)
    model = replace(problem.counted(problem.completed(model)), goal=problem.goal)
    return profiled_on_sample(model, problem.sample, problem.table_weights())


def _within_caps(candidate: Candidate, search: Search, problem: Problem) -> Model:
    """Search again with less to choose from, for as long as the model is too large.

    A list's search does not count columns, and no search counts the user's own bins.
    """
    most_conditions = problem.max_conditions + problem.constraints.pinned.n_conditions
    most_columns = problem.constraints.max_columns
    while True:
        model = _finished_once(candidate, problem)
        if most_columns and len(model.columns) > most_columns:
            problem = _with_best_columns(problem, problem.counted(model), most_columns)
        elif (excess := model.n_conditions - most_conditions) > 0 and problem.max_conditions:
            room = max(problem.max_conditions - (excess + 1) // 2, 0)
            problem = replace(problem, max_conditions=room)
        else:
            return model
        candidate = search(problem)[0]


def _with_best_columns(problem: Problem, model: Model, fewest: int) -> Problem:
    """Without the model's weakest columns, a few at a time, or any that it does not use."""
    constraints, shares = problem.constraints, importances(model)
    pinned = constraints.pinned_columns
    ranked = sorted(model.columns_by_name, key=lambda n: (n not in pinned, -shares[n]))
    kept = ranked[: max(fewest, int(_COLUMNS_KEPT * len(ranked)))]
    forbidden = frozenset(problem.sample.table.names).difference(kept)
    return replace(problem, constraints=replace(constraints, forbidden=forbidden))


def _finished_once(candidate: Candidate, problem: Problem) -> Model:
    better = refined(candidate.model, problem, candidate.losses)
    if better is not candidate.model and (audited := candidate.audited(better)) is not None:
        model = candidate.laid_out(audited)
        if not _has_thin_range(model, problem.min_support):  # thresholds may have closed in
            return model
    return candidate.laid_out(candidate.model)


def _has_thin_range(model: Model, min_support: float) -> bool:
    if not isinstance(model, Scorecard):
        return False
    bins = zip(model.bins, model.kind.rows(model.current_counts()), strict=False)
    given = dict(model.goal.bins)
    return any(
        each.role == Role.RANGE and rows < min_support and column.column not in given
        for (column, each), rows in bins
    )
