"""Running a compiled search so that Python keeps control, for progress and for Ctrl-C."""

from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from threading import Thread
from typing import Any, TypeVar

import numpy as np

from antrules import progress

Result = TypeVar("Result")
POLL_SECONDS = 0.1  # how often the caller wakes, to show progress and notice Ctrl-C
WORTH_THREADS = 200_000  # cells; on a smaller table, threads cost more time than they save


class Job:
    """The threads of one search, and the array through which it reports and is cancelled."""

    def __init__(self, n_threads: int = 1) -> None:
        self.signal = np.zeros(2)  # kernels stop when [0] is set, and write their progress to [1]
        self.n_threads = n_threads
        self._pool = ThreadPoolExecutor(n_threads) if n_threads > 1 else None

    def map(self, function: Callable[[Any], Result], items: Iterable[Any]) -> list[Result]:
        """Apply `function` on the job's threads. The results are in the order of `items`."""

        def checked(item: Any) -> Result:
            self.check()
            return function(item)

        return list(self._pool.map(checked, items) if self._pool else map(checked, items))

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
                if self._pool:
                    self._pool.shutdown(wait=False)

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
