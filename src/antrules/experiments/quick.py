"""Cross-validation that `antrules fit` runs by itself, and whose warnings the fit has given."""

import warnings
from dataclasses import replace
from typing import Any

from antrules import progress
from antrules.errors import AntrulesError
from antrules.experiments.data import Dataset
from antrules.experiments.evaluation import Evaluation
from antrules.experiments.fits import FitResult, FitTask, fits_of
from antrules.experiments.metrics import event_of
from antrules.experiments.runner import run
from antrules.experiments.splits import Split, splits_of

N_FOLDS = 5
FEWEST_ROWS = 30
MOST_CELLS = 250_000
MOST_SECONDS = 0.6  # for one fold, once its code is loaded


def quick_evaluation(
    estimator: Any, X: Any, y: Any, sample_weight: Any = None
) -> Evaluation | None:
    """None if it would be slow, or if some fold cannot be fitted."""
    data = replace(Dataset.of(X, y, estimator), sample_weight=sample_weight)
    if len(data) < FEWEST_ROWS or len(data) * len(data.table.names) > MOST_CELLS:
        return None
    try:
        fits = fits_of(estimator, data, splits_of(data, N_FOLDS))
        [first] = _run_quietly(fits[:1])
        if first.seconds > MOST_SECONDS:
            return None
        return _evaluation(fits, [first, *_run_quietly(fits[1:])])
    except AntrulesError:
        return None


def quiet_evaluation(estimator: Any, data: Dataset, splits: list[Split]) -> Evaluation:
    fits = fits_of(estimator, data, splits)
    return _evaluation(fits, _run_quietly(fits))


def _run_quietly(fits: list[FitTask]) -> list[FitResult]:
    """On the cores that the learner was given."""
    with warnings.catch_warnings(action="ignore"), progress.listening(None):
        return run(fits, n_jobs=getattr(fits[0].estimator, "n_jobs", None))


def _evaluation(fits: list[FitTask], results: list[FitResult]) -> Evaluation:
    return Evaluation(fits, results, event_of(results[0].goal.positive, fits[0].data.cases))
