"""The one way in which every study runs its fits."""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, TypedDict

import joblib

from antrules import progress
from antrules.errors import AntrulesError, AntrulesWarning
from antrules.experiments.cache_keys import keys_of
from antrules.experiments.dask_runner import run_on_dask
from antrules.experiments.fits import FitResult, FitTask
from antrules.experiments.local_runner import run_locally
from antrules.experiments.result_cache import CachePath, open_cache, record, recorded


class Running(TypedDict, total=False):
    """Where fits run. None of this changes a result."""

    n_jobs: int | None
    client: Any
    journal: CachePath


def run(
    fits: list[FitTask],
    *,
    keep: bool = False,
    n_jobs: int | None = -1,
    client: Any = None,
    journal: CachePath = None,
) -> list[FitResult]:
    """Each fit's result, in order.

    Up to `n_jobs` cores work here, unless there is a Dask `client`. Fits that the `journal`
    file holds are not run again. It holds only scores, so it cannot answer for `keep`, which asks
    for each fitted model and its predictions.
    """
    if n_jobs == 0:
        raise AntrulesError("The number of jobs cannot be 0. Use -1 for every core.")
    keys = [] if journal is None else keys_of(fits)
    with open_cache(journal) as cache, _one_warning_of_each_kind():
        done = recorded(cache, keys) if cache and not keep else {}
        waiting = {index: fit for index, fit in enumerate(fits) if index not in done}
        if client is None:
            finished = run_locally(waiting, keep, joblib.effective_n_jobs(n_jobs or 1))
        else:
            finished = run_on_dask(waiting, keep, client)
        with closing(finished), progress.stage(len(done) / len(fits), 1):
            for count, (index, result) in enumerate(finished, 1):
                if cache:
                    record(cache, keys[index], result)
                done[index] = result
                progress.report(count / len(waiting))
    progress.report(1.0)
    return [done[index] for index in range(len(fits))]


@contextmanager
def _one_warning_of_each_kind() -> Iterator[None]:
    """A thousand folds may say the same thing, each with its own numbers and names."""
    with warnings.catch_warnings(record=True) as caught:
        yield
    for warning in {_kind(each.message): each.message for each in caught}.values():
        ours = isinstance(warning, AntrulesWarning)
        warnings.warn(type(warning)(f"In some fits: {warning}") if ours else warning, stacklevel=4)


def _kind(warning: Warning | str) -> object:
    if isinstance(warning, AntrulesWarning) and type(warning) is not AntrulesWarning:
        return type(warning)
    return re.sub(r"'.*?'|[\d.,]+", "", str(warning))
