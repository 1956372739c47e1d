"""Filling the cache of compiled kernels ahead of use."""

import time
import warnings
from collections.abc import Callable, Iterator
from typing import Annotated, Any

import numpy as np
import pyarrow as pa

import antrules
from antrules.cli.console import note, progress_bar
from antrules.cli.parameters import Argument
from antrules.errors import AntrulesError, did_you_mean
from antrules.estimators import ALGORITHMS, REGRESSORS

Names = Annotated[
    list[str] | None,
    Argument(metavar="[ALGORITHM]...", help="Only these, or `segments`. Default: all of them."),
]
_SMALL, _LARGE = 300, 70_000  # rows
_WITH_LARGE_PATHS = ("colony", "scorecard", "cant-miner-pb", "unordered-cant-miner-pb")
# These refine their rules on the rows that the search did not see. Each has its quickest settings.
_REFINED = {"colony": {"max_conditions": 2}, "scorecard": {"max_conditions": 2, "linear": False}}


def compile(algorithms: Names = None) -> None:
    """Compile the learners for this machine now, so that no later fit has to wait.

    Run it while building a container image. The code is kept in NUMBA_CACHE_DIR if that is set,
    and otherwise in your cache folder, which may be read-only afterwards.
    """
    from antrules.compiled.disk_cache import cache_folder, require_writable_cache

    known = [*(ALGORITHMS | REGRESSORS), "segments"]
    if unknown := [name for name in algorithms or () if name not in known]:
        hint = did_you_mean(unknown[0], known) or f" There are: {', '.join(known)}."
        raise AntrulesError(f"There is no algorithm {unknown[0]!r}.{hint}")
    try:
        require_writable_cache()
    except OSError as error:
        raise AntrulesError(
            f"Cannot write to {cache_folder()}: {error.strerror}. Set NUMBA_CACHE_DIR to another "
            "folder."
        ) from None
    for name in algorithms or known:
        started = time.monotonic()
        with warnings.catch_warnings(action="ignore"), progress_bar(name):
            for fit, X, y in _fits(name):
                fit(X, y)
        note(f"{name}: {time.monotonic() - started:.1f} s")
    note(f"The compiled code is in {cache_folder()}.")


def _fits(name: str) -> Iterator[tuple[Callable[..., Any], pa.Table, np.ndarray]]:
    """Small jobs that between them call every kernel of an algorithm."""
    for n_rows in (_SMALL, _LARGE) if name in _WITH_LARGE_PATHS else (_SMALL,):
        X, amounts = _table(n_rows)
        if name in ALGORITHMS:
            estimator = getattr(antrules, ALGORITHMS[name])()
            if "max_work" in estimator.get_params():
                estimator.set_params(max_work=0.01)
            yield estimator.fit, X, amounts > 1
            traced = {"trace": True} if "trace" in estimator.get_params() else {}
            yield estimator.set_params(**traced).fit, X, np.digitize(amounts, [0, 1])
        if name in REGRESSORS:
            yield getattr(antrules, REGRESSORS[name])().fit, X, amounts
        if name == "segments":
            yield antrules.segments, X, amounts > 1
    if name in _REFINED:
        from antrules.binning.sampling import MOST_ROWS

        X, amounts = _table(MOST_ROWS + 1)
        estimator = getattr(antrules, REGRESSORS[name])(**_REFINED[name])
        yield estimator.fit, X.select(["size"]), amounts


def _table(n_rows: int) -> tuple[pa.Table, np.ndarray]:
    random = np.random.default_rng(0)
    size, noise, kind = *random.normal(size=(2, n_rows)), random.integers(3, size=n_rows)
    columns = {
        "size": pa.array(size, mask=random.random(n_rows) < 0.05),
        "count": random.integers(9, size=n_rows),
        "kind": np.array(["a", "b", "c"])[kind],
    }
    return pa.table(columns), size + (kind == 1) + noise / 2
