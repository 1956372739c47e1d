"""Compiling several kernels on two cores.

Numba compiles one function at a time in a process. So a second process takes some of the kernels,
and leaves them in the cache. If it fails, nothing is lost but time.
"""

import gc
import importlib
import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from threading import Lock, Thread
from typing import Any

from joblib import cpu_count

from antrules.compiled.disk_cache import require_writable_cache
from antrules.compiled.jit import require_compiler

# A kernel at the top of its module, and a signature or its arguments' types.
Version = tuple[Any, Any]
_compiling = Lock()  # searches may start side by side


def compile_together(versions: Iterable[Version]) -> None:
    """Two processes work from the two ends of `versions`, so put the largest at the ends."""
    require_compiler()
    with _compiling:
        _compile(list(versions))


def _compile(versions: list[Version]) -> None:
    waiting = deque((kernel, sig) for kernel, sig in versions if not kernel._cache.holds(sig))
    if len(waiting) > 1 and cpu_count() > 1:
        handing_over = Thread(target=_hand_over, args=(waiting,), daemon=True)
        handing_over.start()
        try:
            for kernel, signature in _taken(waiting.popleft):
                kernel.compile(signature)
        finally:
            waiting.clear()
        handing_over.join()
    for kernel, signature in versions:
        kernel.compile(signature)


def _taken(take: Callable[[], Version]) -> Iterator[Version]:
    with suppress(IndexError):
        while True:
            yield take()


def _hand_over(waiting: deque[Version]) -> None:
    """Give the second process a kernel whenever it says that it is free."""
    with suppress(OSError):
        require_writable_cache()
        with subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        ) as process:
            assert process.stdin and process.stdout
            for _, (kernel, signature) in zip(process.stdout, _taken(waiting.pop), strict=False):
                pickle.dump((kernel.__module__, kernel.__name__, signature), process.stdin)
                process.stdin.flush()
            process.kill()  # it is idle, and Python would take a while to shut Numba down


def _serve() -> None:
    gc.disable()  # a tenth of the time would go on looking for cycles
    with suppress(EOFError):
        while True:
            print(flush=True)
            module, name, signature = pickle.load(sys.stdin.buffer)
            getattr(importlib.import_module(module), name).compile(signature)


if __name__ == "__main__":
    _serve()
