"""The threads of a fit, which leave Python in control for progress and for Ctrl-C."""

from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from itertools import count
from operator import call
from threading import Condition, Thread
from typing import Any, TypeVar

import numpy as np

from antrules import progress

Result = TypeVar("Result")
POLL_SECONDS = 0.1  # how often the caller wakes, to show progress and notice Ctrl-C
WORTH_THREADS = 200_000  # cells; on a smaller table, threads cost more time than they save


class Job:
    """The threads of one fit, and the array through which it reports and is cancelled."""

    def __init__(self, n_threads: int = 1) -> None:
        self.signal = np.zeros(2)  # kernels stop when [0] is set, and write their progress to [1]
        self.n_threads = n_threads
        self._scheduler = _Scheduler(n_threads - 1) if n_threads > 1 else None

    def map(self, function: Callable[[Any], Result], items: Iterable[Any]) -> list[Result]:
        """Apply `function` on this thread and any idle ones. Results are in the order of `items`.

        Items start in their order, so put the longest first. `function` may itself call `map`, and
        no more than `n_threads` ever work at once. The error raised is that of the first item to
        have one, as on one thread.
        """

        def checked(item: Any) -> Result:
            self.check()
            return function(item)

        items = list(items)
        if self._scheduler is None or len(items) < 2:
            return [checked(item) for item in items]
        return self._scheduler.map(checked, items)

    def gather(self, *tasks: Callable[[], Any]) -> list[Any]:
        """The results of tasks that do not depend on each other."""
        return self.map(call, tasks)

    def report(self, share_done: float) -> None:
        """Record the progress, from 0 to 1, and end the search if it was cancelled."""
        self.signal[1] = share_done
        self.check()

    def check(self) -> None:
        """End the search if it was cancelled, as by Ctrl-C."""
        if self.signal[0]:
            raise CancelledError

    def run(self, search: Callable[["Job"], Result]) -> Result:
        """Run `search` on a thread of its own, so that this one is free to handle Ctrl-C."""
        outcome: Future[Result] = Future()

        def work() -> None:
            try:
                outcome.set_result(search(self))
            except BaseException as error:
                outcome.set_exception(error)
            finally:
                if self._scheduler:
                    self._scheduler.close()

        worker = Thread(target=work, name="antrules search", daemon=True)
        try:
            worker.start()
            while worker.is_alive():
                worker.join(POLL_SECONDS)
                progress.report(float(self.signal[1]))
        finally:
            self.signal[0] = 1
        progress.report(1.0)
        return outcome.result()


class _Batch:
    """The items of one call of `map`."""

    def __init__(self, function: Callable[[Any], Any], items: list[Any], number: int) -> None:
        self.function, self.items, self.number = function, items, number
        self.results: list[Any] = [None] * len(items)
        self.errors: dict[int, BaseException] = {}
        self.n_started = self.n_finished = 0

    def run(self, index: int) -> None:
        try:
            if not self.errors or index < min(self.errors.copy()):
                self.results[index] = self.function(self.items[index])
        except BaseException as error:
            self.errors[index] = error


class _Scheduler:
    """Shares batches among their callers and a pool of further threads.

    A caller waits only for items that other threads are running, so nested maps cannot deadlock.
    Meanwhile it takes items of later batches, such as those that the running items have made.
    """

    def __init__(self, n_further: int) -> None:
        self._pool = ThreadPoolExecutor(n_further, "antrules")
        self._n_idle = n_further
        self._open: list[_Batch] = []  # those with items to start, oldest first
        self._numbers = count()
        self._changed = Condition()

    def map(self, function: Callable[[Any], Any], items: list[Any]) -> list[Any]:
        with self._changed:
            self._open.append(batch := _Batch(function, items, next(self._numbers)))
            self._changed.notify_all()
            for _ in range(min(self._n_idle, len(items) - 1)):
                self._pool.submit(self._serve)
                self._n_idle -= 1
        while task := self._task_while_waiting(batch):
            self._run(*task)
        if batch.errors:
            raise batch.errors[min(batch.errors)]
        return batch.results

    def close(self) -> None:
        self._pool.shutdown(wait=False)

    def _serve(self) -> None:
        while True:
            with self._changed:
                if (task := self._take(0)) is None:
                    self._n_idle += 1
                    return
            self._run(*task)

    def _task_while_waiting(self, batch: _Batch) -> tuple[_Batch, int] | None:
        with self._changed:
            while batch.n_finished < len(batch.items):
                if task := self._take(batch.number):
                    return task
                self._changed.wait()
        return None

    def _take(self, first_number: int) -> tuple[_Batch, int] | None:
        for batch in self._open:
            if batch.number >= first_number:
                batch.n_started += 1
                if batch.n_started == len(batch.items):
                    self._open.remove(batch)
                return batch, batch.n_started - 1
        return None

    def _run(self, batch: _Batch, index: int) -> None:
        batch.run(index)
        with self._changed:
            batch.n_finished += 1
            if batch.n_finished == len(batch.items):
                self._changed.notify_all()
