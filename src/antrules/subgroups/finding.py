"""From a table to its segments."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from antrules.binning.assembly import assemble
from antrules.binning.binned import bin_table
from antrules.binning.coarse import FINE_BINS, CoarseCases
from antrules.compiled.job import WORTH_THREADS, Job
from antrules.constraints.events import usual_event
from antrules.errors import AntrulesError
from antrules.estimators.base import seed_of, thread_count, with_learned_rows
from antrules.frames.cases import Cases
from antrules.frames.codings import AMOUNTS, CLASSES, Coding, coding_given
from antrules.frames.columns import Label
from antrules.frames.dask_frames import is_dask_frame
from antrules.model.goal import Goal
from antrules.model.inspection.profiling import profiled_on_sample
from antrules.stats.outliers import usual_range, warn_of_wild_amounts
from antrules.stats.rounding import rounded
from antrules.subgroups.evidence import Outcomes
from antrules.subgroups.results import Figures, Findings, Segment, Segments
from antrules.subgroups.search import Found, Search

_SIGNS: dict[Label | None, int] = {None: 1, "high": 1, "low": -1}
_Searching = Callable[[Cases, Outcomes], list[Found]]


def segments(
    X: object,
    y: ArrayLike,
    n: int = 5,
    positive: Label | None = None,
    *,
    sample_weight: ArrayLike | None = None,
    n_jobs: int | None = None,
    random_state: int | None = 0,
) -> Segments:
    """Find a few short rules, each with a high rate by itself and each adding new cases.

    Parameters
    ----------
    X : frame or array
    y : array-like
        Classes, or amounts. Whole numbers are classes if there are only two different ones, or if
        `positive` names one.
    n : int
        At most so many segments. There are fewer, or none, where the rows support no more.
    positive : label, "high" or "low", optional
        The event: by default the class that answers yes, or else the rarer of two. For amounts,
        which end to seek: by default "high".
    sample_weight : array-like, optional
        Whole numbers count repeated rows. Of other weights only the ratios matter.
    n_jobs : int or None
        Threads, as for the learners. The segments are the same with any number.
    random_state : int or None

    Returns
    -------
    RuleList
        It predicts the event, or a segment's mean, for the rows of any segment. Its `summary()`
        and `findings` have each one's rate, lift and share of the events, corrected for the search.
    """
    if is_dask_frame(X):
        raise AntrulesError("Segments need all rows in memory. First compute X and y, or a sample.")
    cases = Cases.of(X, y, sample_weight, _coding_for(y, positive))
    return segments_of(cases, n, positive, random_state, n_jobs)


def segments_of(
    cases: Cases,
    n: int,
    positive: Label | None,
    random_state: int | None,
    n_jobs: int | None = None,
) -> Segments:
    if not isinstance(n, Integral) or n < 1:
        raise AntrulesError(f"n is the most segments to find: 1 or more, not {n!r}.")
    if not isinstance(n_jobs, Integral | None):
        raise AntrulesError(f"n_jobs is a whole number of threads, or -1 for all, not {n_jobs!r}.")
    is_large = cases.table.n_rows * len(cases.table.names) >= WORTH_THREADS
    job = Job(thread_count(n_jobs) if is_large else 1)
    search = partial(_search, n, seed_of(random_state), job)
    if cases.coding is CLASSES:
        return _of_event(cases, _event(cases, positive), search)
    if cases.coding is not AMOUNTS:
        raise AntrulesError(
            f"Segments are for classes or amounts, but each row has {cases.coding.noun}."
        )
    if positive not in _SIGNS:
        raise AntrulesError(f"For amounts, positive is 'high' or 'low', not {positive!r}.")
    return _of_amounts(cases, _SIGNS[positive], search)


def _coding_for(y: ArrayLike, positive: Label | None) -> Coding:
    values = np.asarray(y)
    is_categorical = str(getattr(y, "dtype", "")) == "category"
    if values.dtype.kind not in "iuf" or is_categorical:
        return coding_given(y, CLASSES)
    if positive in ("high", "low") or (values != values.round()).any():
        return AMOUNTS
    return AMOUNTS if positive is None and len(np.unique(values)) > 2 else CLASSES


def _event(cases: Cases, positive: Label | None) -> int:
    if np.count_nonzero(totals := cases.class_totals()) < 2:
        raise AntrulesError("All rows have the same label, so no segment can stand out.")
    event = usual_event(cases.target, totals) if positive is None else cases.class_index(positive)
    if event is None:
        raise AntrulesError(
            f"There are {cases.n_classes} classes. Name the event with positive or --positive."
        )
    return event


def _of_event(cases: Cases, event: int, search: _Searching) -> Segments:
    is_event = (cases.y == event).astype(np.int32)
    outcomes = Outcomes.of(is_event.astype(np.float64), cases.row_weights())
    found = search(replace(cases, strata=is_event, n_strata=2), outcomes)
    other = np.where(np.arange(cases.n_classes) == event, -1, cases.class_totals()).argmax()
    model = _listed(cases, found, [event] * len(found), int(other))
    model = replace(model, goal=Goal(positive=cases.target.classes[event]))
    return model.with_findings(_findings(found, outcomes, 1))


def _of_amounts(cases: Cases, sign: int, search: _Searching) -> Segments:
    warn_of_wild_amounts(cases.y)
    outcomes = Outcomes.of(sign * cases.y.clip(*usual_range(cases.y)), cases.row_weights())
    found = search(cases.in_bands(), outcomes)
    left = np.delete(np.arange(len(cases.y)), _flagged(found))
    means = [*(segment.new_mean for segment in found), outcomes.take(left).mean]
    *amounts, default = (rounded(sign * mean, outcomes.variance**0.5 / 100) for mean in means)
    return _listed(cases, found, amounts, default).with_findings(_findings(found, outcomes, sign))


def _search(n: int, seed: int, job: Job, cases: Cases, outcomes: Outcomes) -> list[Found]:
    def search(_: Job) -> list[Found]:
        binned = bin_table(cases, FINE_BINS, each=job.map)
        if not binned.columns:
            return []
        return Search(CoarseCases.of(binned, job), outcomes, seed, job).run(n)

    return job.run(search)


def _flagged(found: list[Found]) -> np.ndarray:
    """The rows of any segment."""
    return np.concatenate([np.zeros(0, np.intp), *(each.new_rows for each in found)])


def _listed(cases: Cases, found: list[Found], outputs: list[float], default: float) -> Segments:
    rules = [(segment.conditions, output) for segment, output in zip(found, outputs, strict=True)]
    columns = sorted({c for each in found for c in each.columns}, key=lambda c: c.position or 0)
    model = assemble(rules, default, cases.target, columns)
    model = model.with_counts(model.count(cases.table, cases.y, cases.weights))
    model = profiled_on_sample(model, cases, cases.row_weights())
    return Segments(**with_learned_rows(model, cases, cases.table.n_rows).__getstate__())


def _findings(found: list[Found], outcomes: Outcomes, sign: int) -> Findings:
    has_lift = (sign * outcomes.values).min() >= 0 and outcomes.mean != 0
    # A row has the luck of the segment that was chosen on it, in every segment that holds it.
    luck = np.zeros(len(outcomes.values))
    for each in found:
        luck[each.new_rows] = outcomes.take(each.new_rows).mean - each.new_mean

    def figures(rows: np.ndarray) -> Figures:
        held = outcomes.take(rows)
        mean = held.mean - float(np.average(luck.take(rows), weights=held.weights))
        share = float(held.weights.sum() / outcomes.weights.sum())
        lift = mean / outcomes.mean if has_lift else math.nan
        n_rows = float(held.counts.sum())
        return Figures(n_rows, share, sign * held.mean, sign * mean, lift, lift * share)

    return Findings(
        segments=tuple(Segment(figures(each.rows), figures(each.new_rows)) for each in found),
        together=figures(_flagged(found)) if found else None,
        rows=float(outcomes.counts.sum()),
        rate=sign * outcomes.mean,
        sought="high" if sign > 0 else "low",
    )
