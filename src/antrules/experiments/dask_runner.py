"""Fits on Dask workers, through the caller's client.

joblib's Dask back end is not used, as it scatters the tables, and scattered data is lost with its
worker. Here a table is the result of a task, which the scheduler can run again.
"""

import pickle
import warnings
from collections.abc import Generator, Iterator
from concurrent.futures import CancelledError
from itertools import chain, groupby
from typing import Any

import cloudpickle

from antrules.errors import AntrulesError
from antrules.experiments.data import Dataset
from antrules.experiments.fits import FitResult, FitTask, fit_and_score

_TASKS_A_THREAD = 32  # at least, so that all threads finish at about the same time
_LARGEST_BATCH = 10


def run_on_dask(
    fits: dict[int, FitTask], keep: bool, client: Any
) -> Generator[tuple[int, FitResult], None, None]:
    from distributed import KilledWorker, as_completed

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        tables = {
            data: client.submit(pickle.loads, cloudpickle.dumps(data), pure=False)
            for data in {fit.data for fit in fits.values()}
        }
        batches = [*_batches(fits, sum(client.nthreads().values()))]
        jobs = [cloudpickle.dumps(batch) for _, batch in batches]
        futures = client.map(
            _work, [tables[data] for data, _ in batches], jobs, keep=keep, pure=False
        )
    try:
        for finished in as_completed(futures, loop=client.loop).batches():
            yield from chain.from_iterable(client.gather(finished))
    except KilledWorker as error:
        raise AntrulesError(
            "The same fit killed several Dask workers, perhaps for lack of memory."
        ) from error
    except CancelledError as error:
        raise AntrulesError(f"The Dask cluster gave up the run: {error}") from error
    finally:
        for future in (*futures, *tables.values()):
            future.release()


def _batches(fits: dict[int, FitTask], n_threads: int) -> Iterator[tuple[Dataset, list[Any]]]:
    """A task costs about as much as a small fit, so a long study sends several fits in each."""
    size = min(_LARGEST_BATCH, 1 + len(fits) // (_TASKS_A_THREAD * max(1, n_threads)))
    for data, of_table in groupby(fits.items(), lambda item: item[1].data):
        jobs = [(index, fit.estimator, fit.split) for index, fit in of_table]
        yield from ((data, jobs[start : start + size]) for start in range(0, len(jobs), size))


def _work(data: Dataset, batch: bytes, keep: bool) -> list[tuple[int, FitResult]]:
    return [
        (index, fit_and_score(FitTask(estimator, data, split), keep))
        for index, estimator, split in pickle.loads(batch)
    ]
