"""Worker processes on this machine. They outlive a study, so that the next one finds them ready."""

import atexit
import gc
import os
import signal
import threading
import time
from contextlib import suppress
from importlib import import_module

from joblib.externals.loky import ProcessPoolExecutor

_IDLE_SECONDS = 300
_ONE_THREAD = {
    f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMBA")
} | {"VECLIB_MAXIMUM_THREADS": "1"}


class Workers:
    """They start in the background. Unlike the standard library's, they take a script's classes."""

    current: "Workers | None" = None
    seconds_without = 0.0  # for which this process has run studies since it last had any

    def __init__(self, count: int) -> None:
        self.count = count
        self.executor = ProcessPoolExecutor(
            count,
            timeout=_IDLE_SECONDS,
            initializer=_set_up,
            initargs=[os.getpid()],
            env=_ONE_THREAD,
        )

    @classmethod
    def at_least(cls, count: int) -> "Workers":
        if cls.current and cls.current.count < count:
            cls.current.end()
        cls.current = cls.current or cls(count)
        return cls.current

    def wait_until_ready(self) -> None:
        """This starts them, also after idling has ended them. A failure shows at the next task."""
        with suppress(RuntimeError):
            self.executor.submit(os.getpid).result()

    def end(self) -> None:
        self.executor.shutdown(kill_workers=True)
        if Workers.current is self:
            Workers.current = None


def _set_up(parent: int) -> None:
    """Leave Ctrl-C to the parent process, and do not outlive it if it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":  # elsewhere, an orphan is not given a new parent
        threading.Thread(target=watch, daemon=True).start()
    gc.set_threshold(700_000)  # as in a command, for a quick start and end
    atexit.register(gc.freeze)
    import_module("antrules.experiments.fits")
