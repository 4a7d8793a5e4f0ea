"""Giving up on a call that takes too long, with no signals (for Windows) and no pickling.

The call runs on a thread of its own, so the caller is free even if it sleeps. An exception is then
raised in that thread, or else an endless loop would slow everything that is timed after it.
"""

import contextvars
import ctypes
import threading
from collections.abc import Callable
from time import monotonic
from typing import Generic, TypeVar

from puzzlelab.lab.jit.compile_events import is_compiling

T = TypeVar("T")

POLL_SECONDS = 0.03
STOP_ATTEMPTS = 10
IGNORED_STOPS = 2


class Overdue(TimeoutError):
    """A call was given up."""


def within(seconds: float, call: Callable[[], T]) -> T:
    """What `call` returns or raises, or `Overdue`. Time that numba spends compiling is free."""
    worker = _Worker(call)
    last = monotonic()
    try:
        worker.start()
        while not worker.ended.is_set():
            worker.ended.wait(min(seconds, POLL_SECONDS))
            now = monotonic()
            seconds -= 0 if is_compiling() else now - last
            last = now
            if seconds <= 0:
                raise Overdue
    finally:  # also after an interrupt
        worker.stop()
    if worker.error is not None:
        raise worker.error
    return worker.result


class _Stop(BaseException):
    """Raised in an overdue call. It passes `except Exception`, but not a bare `except:`."""

    def __init__(self) -> None:
        worker = threading.current_thread()
        if isinstance(worker, _Worker):
            worker.stops += 1
            if worker.stops > IGNORED_STOPS:  # it keeps them, or never leaves its handler
                worker.sleep_for_good()

    def __del__(self) -> None:
        """The call has caught it, and would go on. Here it is unlikely to hold a library's lock."""
        worker = threading.current_thread()
        if isinstance(worker, _Worker) and worker.stops:
            worker.sleep_for_good()


class _Worker(threading.Thread, Generic[T]):
    result: T

    def __init__(self, call: Callable[[], T]) -> None:
        super().__init__(name="puzzlelab timeout", daemon=True)
        self._call = call
        self._variables = contextvars.copy_context()  # such as decimal's precision
        self.error: BaseException | None = None
        self.stops = 0
        self.ended = threading.Event()

    def run(self) -> None:
        try:
            self.result = self._variables.run(self._call)
        except BaseException as error:
            self.error = error
        self.ended.set()

    def sleep_for_good(self) -> None:
        """Called on its own thread. One that is compiling holds a lock that everyone needs."""
        if not self.ended.is_set() and not is_compiling():
            self.ended.set()
            threading.Event().wait()

    def stop(self) -> None:
        """A call that is waiting, or is inside C, gets the exception when it comes back."""
        for _ in range(STOP_ATTEMPTS):
            if self.ident is None or self.ended.is_set():
                return
            raise_in_thread = ctypes.pythonapi.PyThreadState_SetAsyncExc
            raise_in_thread(ctypes.c_ulong(self.ident), ctypes.py_object(_Stop))
            self.ended.wait(POLL_SECONDS)
