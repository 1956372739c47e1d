"""Fits on this machine's cores.

The caller fits all the time, and helpers take fits from the same queue. Worker processes are the
better helpers, as a small fit is mostly Python, but they take seconds to start. So a short run of
lists makes do with a second thread, which gains whenever the other is in a kernel. A scorecard's
kernels return too soon for that: its threads would only pass the interpreter's lock to and fro.
"""

import time
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pickle import PicklingError
from queue import SimpleQueue
from threading import Thread

from sklearn.base import clone
from threadpoolctl import threadpool_limits

from antrules import progress
from antrules.errors import AntrulesWarning
from antrules.estimators.base import RuleEstimator
from antrules.estimators.constrained import ConstrainedEstimator
from antrules.experiments.fits import FitResult, FitTask, fit_and_score
from antrules.experiments.workers import Workers

STARTUP_SECONDS = 2.0  # about what a worker process needs to import and load the kernels
LARGE_TABLE_ROWS = 200_000  # from here on, workers pay without timing a fit first
_BATCHES_A_JOB = 8  # at least, of what is left, so that all finish at about the same time
_LARGEST_BATCH = 10

_Batch = list[tuple[int, FitTask]]
_Outcome = tuple[list[FitResult], list[Warning | str]]


def run_locally(
    fits: dict[int, FitTask], keep: bool, n_jobs: int
) -> Generator[tuple[int, FitResult], None, None]:
    queue = _Queue(fits, keep, n_jobs if len(fits) > 1 else 1)
    if queue.n_jobs == 1:
        yield from queue.results()
        return
    with threadpool_limits(1):
        try:
            yield from _with_helpers(queue)
        except BaseException as error:
            queue.abandon(at_once=not isinstance(error, Exception))
            raise


def _with_helpers(queue: "_Queue") -> Iterator[tuple[int, FitResult]]:
    fits = queue.fits.values()
    # A user's own code may be unsafe on threads, or have changed since the workers started.
    are_ours = all(isinstance(fit.estimator, ConstrainedEstimator) for fit in fits)
    if (are_ours and Workers.current) or any(len(fit.data) > LARGE_TABLE_ROWS for fit in fits):
        queue.add_workers()
    elif are_ours and all(fit.estimator._is_list for fit in fits):
        queue.add_thread()
    first_end = 0.0  # the first fit also loads its code, so later ones tell the pace
    for n_later, finished in enumerate(queue.results()):
        yield finished
        first_end = first_end or time.perf_counter()
        elapsed = time.perf_counter() - first_end
        ahead = elapsed / max(n_later, 1) * len(queue.waiting)
        behind = Workers.seconds_without + elapsed if are_ours else 0  # many short runs add up
        if not queue.workers and len(queue.waiting) > 1 and behind + ahead > STARTUP_SECONDS:
            queue.add_workers()
    Workers.seconds_without = 0 if queue.workers else Workers.seconds_without + elapsed


class _Queue:
    """Each helper has a thread here, which takes waiting fits and hands back what came of them."""

    def __init__(self, fits: dict[int, FitTask], keep: bool, n_jobs: int) -> None:
        self.fits, self.keep, self.n_jobs = fits, keep, n_jobs
        self.waiting = deque(fits.items())
        self.workers: Workers | None = None
        self._returned: SimpleQueue[tuple[_Batch, _Outcome | BaseException]] = SimpleQueue()
        self._thread: Thread | None = None
        self._n_done = 0
        self._work = partial(_fit_on_one_thread if n_jobs > 1 else fit_and_score, keep=keep)

    def results(self) -> Iterator[tuple[int, FitResult]]:
        while self._n_done < len(self.fits):
            batch = self._take(1) if self._returned.empty() else []
            for finished in self._fit_here(*batch[0]) if batch else self._collect():
                self._n_done += 1
                yield finished

    def add_thread(self) -> None:
        """Only one: any more would mostly wait for the interpreter's lock."""

        def serve() -> None:
            while not self.workers and self._hand_back(self._take(1), work):
                pass

        def work(fits: list[FitTask]) -> _Outcome:
            return [*map(self._work, fits)], []

        self._thread = Thread(target=serve, daemon=True)
        self._thread.start()

    def add_workers(self) -> None:
        workers = self.workers = Workers.at_least(self.n_jobs - 1)

        def serve() -> None:
            workers.wait_until_ready()  # until then, no fit is to be kept waiting
            while self._hand_back(self._take(self._batch_size), work):
                pass

        def work(fits: list[FitTask]) -> _Outcome:
            return workers.executor.submit(_work_afar, fits, self.keep).result()

        for _ in range(self.n_jobs - 1):
            Thread(target=serve, daemon=True).start()

    def abandon(self, at_once: bool) -> None:
        """A thread cannot be stopped. Its one fit is waited for, except after Ctrl-C."""
        self.waiting.clear()
        if self.workers:
            self.workers.end()
        if self._thread and not at_once:
            self._thread.join()

    @property
    def _batch_size(self) -> int:
        """Sending a table costs about as much as a small fit, so a long run sends several fits."""
        return min(_LARGEST_BATCH, 1 + len(self.waiting) // (_BATCHES_A_JOB * self.n_jobs))

    def _take(self, count: int) -> _Batch:
        batch: _Batch = []
        with suppress(IndexError):
            while len(batch) < count:
                batch.append(self.waiting.popleft())
        return batch

    def _hand_back(self, batch: _Batch, work: Callable[[list[FitTask]], _Outcome]) -> bool:
        """Whether the helper is to go on."""
        if not batch:
            return False
        try:
            self._returned.put((batch, work([fit for _, fit in batch])))
        except BaseException as error:
            self._returned.put((batch, error))
            return False
        return True

    def _fit_here(self, index: int, fit: FitTask) -> list[tuple[int, FitResult]]:
        with progress.stage(self._n_done / len(self.fits), (self._n_done + 1) / len(self.fits)):
            return [(index, self._work(fit))]

    def _collect(self) -> list[tuple[int, FitResult]]:
        batch, outcome = self._returned.get()
        if self.workers and isinstance(outcome, BrokenExecutor | PicklingError):
            message = f"A worker process failed, so the run went on without workers. {outcome}"
            warnings.warn(AntrulesWarning(message.splitlines()[0]), stacklevel=1)
            if isinstance(outcome, BrokenExecutor):
                self.workers.end()
            self.waiting.extend(batch)
            return []
        if isinstance(outcome, BaseException):
            raise outcome
        results, caught = outcome
        for warning in caught:
            warnings.warn(warning, stacklevel=1)
        return [(index, result) for (index, _), result in zip(batch, results, strict=True)]


def _work_afar(fits: list[FitTask], keep: bool) -> _Outcome:
    with warnings.catch_warnings(record=True) as caught:
        results = [_fit_on_one_thread(fit, keep) for fit in fits]
    return results, [warning.message for warning in caught]


def _fit_on_one_thread(fit: FitTask, keep: bool) -> FitResult:
    """The cores go to fits side by side. Our learners give the same rules on any number."""
    n_jobs = getattr(fit.estimator, "n_jobs", None)
    if n_jobs in (None, 1) or not isinstance(fit.estimator, RuleEstimator):
        return fit_and_score(fit, keep)
    result = fit_and_score(replace(fit, estimator=clone(fit.estimator).set_params(n_jobs=1)), keep)
    if keep:
        result.model.set_params(n_jobs=n_jobs)
    return result
