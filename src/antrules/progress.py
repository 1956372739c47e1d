"""Reporting the progress of long work to a listener, such as the command line's bar."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from multiprocessing import current_process

Listener = Callable[[float], None]
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
compile_listeners: list[Callable[[], None]] = []  # the last one is called, on any thread


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    """Send the progress of the enclosed work, from 0 to 1, to `listener`."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def report(share_done: float) -> None:
    """Tell the current listener, if there is one."""
    if listener := _listener.get():
        listener(share_done)


def stage(start: float, end: float) -> AbstractContextManager[None]:
    """The enclosed work's progress, from 0 to 1, counts as `start` to `end` of the whole."""
    outside, furthest = copy_context(), 0.0

    def scaled(share: float) -> None:
        nonlocal furthest
        furthest = max(furthest, share)
        outside.copy().run(report, start + furthest * (end - start))

    return listening(scaled)


def report_compiling() -> None:
    """One more function is being compiled. Explain the wait, if a person is there to read it."""
    is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    if is_watched and current_process().name == "MainProcess":
        announce_compiling()
    if compile_listeners:
        compile_listeners[-1]()


@cache
def announce_compiling() -> None:
    print("Compiling the search for this machine. This happens only once.", file=sys.stderr)
