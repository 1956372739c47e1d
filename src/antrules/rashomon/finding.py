"""The public function."""

from inspect import signature
from numbers import Real
from typing import Any

import numpy as np
from sklearn.base import clone

from antrules import progress
from antrules.errors import AntrulesError
from antrules.estimators.base import seed_of
from antrules.estimators.constrained import ConstrainedEstimator
from antrules.experiments.data import Dataset
from antrules.experiments.splits import Holdout, require_whole, splits_of
from antrules.frames.cases import Cases
from antrules.frames.codings import coding_given
from antrules.frames.dask_frames import is_dask_frame
from antrules.frames.outcomes import outcome
from antrules.frames.table import Table
from antrules.frames.weights import read_weights
from antrules.model.matching.conforming import distinct_values
from antrules.rashomon.ants import Colony
from antrules.rashomon.front import Front
from antrules.rashomon.front_search import FrontSearch
from antrules.rashomon.gaps import Groups, Selector, usual_share
from antrules.rashomon.refits import Refits
from antrules.rashomon.results import Alternatives
from antrules.rashomon.trials import quickest
from antrules.report.subgroups import named_or_given

HELD_OUT = 0.3


def alternatives(
    estimator: ConstrainedEstimator,
    X: Any,
    y: Any,
    n: int = 10,
    *,
    by: Any = None,
    share: float | None = None,
    tolerance: float = 1.5,
    measure: str | None = None,
    sample_weight: Any = None,
    **parts: Any,
) -> Alternatives | Front:
    """Find models that are about as good as an estimator's own, and differ in their columns.

    Parameters
    ----------
    estimator : a Colony or Scorecard learner
        Every model keeps its constraints. It need not be fitted, and is not changed.
    X, y, sample_weight, **parts
        As for its `fit`, which may take further parts of the outcome by name.
    n : int, default=10
        At most so many models, with the estimator's own. The rows may allow fewer.
    by : a column's name, or a value for each row, optional
        Search instead for ever smaller gaps between these groups' selection rates. The group is
        never an input, and 30% of the rows are held out to report on.
    share : float, optional
        With `by`: the share of rows that each model selects, from its highest predictions. By
        default the event's rate, or what the first model flags under costs or a floor. For other
        targets than classes it is 0.2.
    tolerance : float, default=1.5
        What counts as noise, in standard errors of the first model's figure.
    measure : str, optional
        Such as "roc_auc" or "mae". By default the one that the learner serves.

    Returns
    -------
    Alternatives, or with `by` a Front
        A sequence of models, whose first is the estimator's own. Printing it shows a `grid` of
        columns by models. `predict_range(X)` gives each row's lowest and highest prediction.

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> from antrules import ScorecardClassifier, alternatives
    >>> random = np.random.default_rng(0)
    >>> X = pd.DataFrame(random.normal(size=(2000, 2)), columns=["debt", "income"])
    >>> X["salary"] = X["income"] + random.normal(0, 0.05, 2000)
    >>> y = X["debt"] - X["income"] + random.logistic(size=2000) > 1
    >>> found = alternatives(ScorecardClassifier(), X, y, n=3)
    >>> found.needed
    ['debt']
    """
    if not isinstance(estimator, ConstrainedEstimator):
        raise AntrulesError(
            "Alternatives are for the Colony and Scorecard learners, such as "
            f"ScorecardClassifier(), and this is a {type(estimator).__name__}."
        )
    require_whole(n=(n, 1))
    if not isinstance(tolerance, Real) or not 0 < tolerance < np.inf:
        raise AntrulesError(f"tolerance must be a number above 0, not {tolerance!r}.")
    if share is not None and by is None:
        raise AntrulesError("share is for comparing groups. Name their column as by (--by).")
    if share is not None and not (isinstance(share, Real) and 0 < share < 1):
        raise AntrulesError(f"share must lie between 0 and 1, such as 0.2, not {share!r}.")
    if unknown := parts.keys() - signature(estimator.fit).parameters.keys():
        raise AntrulesError(
            f"Neither alternatives nor {type(estimator).__name__}.fit takes {min(unknown)!r}."
        )
    y = outcome(y, **parts)
    if by is not None:
        return _front(estimator, X, y, sample_weight, n, by, share, tolerance, measure)
    with progress.stage(0, 0.1):
        refits = Refits(estimator, X, y, sample_weight, measure)
    with progress.stage(0.1, 1):
        models = Colony(quickest(refits), tolerance).models(n)
    return Alternatives(models, refits, tolerance)


def _front(
    estimator: ConstrainedEstimator,
    X: Any,
    y: Any,
    sample_weight: Any,
    n: int,
    by: Any,
    share: float | None,
    tolerance: float,
    measure: str | None,
) -> Front:
    if is_dask_frame(X):
        raise AntrulesError("Comparing groups needs the rows in memory. Compute a sample of them.")
    table = Table.of(X)
    column = named_or_given(by, table, "compare groups by")
    if len(column.names) > 1:
        raise AntrulesError("by must be one column. To cross several, join their values in one.")
    cases = Cases.of(table, y, None, coding_given(y, estimator._coding))
    weights = read_weights(sample_weight, table.n_rows)
    weights = np.ones(table.n_rows) if weights is None else weights
    holdout = Holdout(HELD_OUT, repeats=1, seed=seed_of(estimator.random_state))
    (split,) = splits_of(Dataset(table, cases.strata), holdout)
    parts = [rows[weights[rows] > 0] for rows in (split.train, split.test)]
    groups = Groups.of(column, parts)

    given = [estimator.forbid] if isinstance(estimator.forbid, str) else [*estimator.forbid]
    blind = clone(estimator).set_params(forbid=[*given, *_copies(column, table)])
    searched = weights.copy()
    searched[split.test] = 0  # such rows are gone, as if never given
    with progress.stage(0, 0.05):
        refits = Refits(blind, X, y, searched, measure)
    train, test = (cases.take(rows).weighted(weights[rows]) for rows in parts)
    share = share or usual_share(refits.best, train)
    search = FrontSearch(refits, Selector(train, groups.members[:, parts[0]], share))
    most_cost = tolerance * refits.judge.noise
    with progress.stage(0.05, 1):
        models = search.models(n, most_cost)
    held_out = Selector(test, groups.members[:, parts[1]], share)
    return Front(models, refits, most_cost, groups, held_out)


def _copies(column: Table, table: Table) -> list[str]:
    """The inputs that are the group: by name, or as they part the rows in just the same way."""
    values, codes = distinct_values(column.cells(0))

    def is_copy(position: int) -> bool:
        others, their_codes = distinct_values(table.cells(position))
        if len(others) != len(values):
            return False
        pairs = np.unique(np.array([codes, their_codes]), axis=1)
        return pairs.shape[1] == len(np.unique(codes)) == len(np.unique(their_codes))

    named = column.names if column.named else ()
    return [name for at, name in enumerate(table.names) if name in named or is_copy(at)]
