"""An object in another process, which is killed and replaced if a call on it hangs or crashes.

The process is no `multiprocessing` child, which would run a script's top level once more.
"""

import decimal
import functools
import io
import math
import os
import pickle
import queue
import random
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any

import cloudpickle
import numpy as np
import psutil

from puzzlelab.errors import InputError
from puzzlelab.lab.inspection import user_code
from puzzlelab.lab.jit.compile_events import follow_compiler

POLL_SECONDS = 0.05
_CACHE: Any = type(functools.cache(abs))
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


class Overdue(TimeoutError):
    """A call ran out of time, and its process was killed."""


class Crashed(RuntimeError):
    """A call ended its process."""


class Worker:
    """Holds a copy of `subject` in a process that starts when it is needed. Close it after use."""

    def __init__(self, subject: object, pulse: Callable[[], object]) -> None:
        settings = sys.getrecursionlimit(), decimal.getcontext()
        self._subject = _shipped((subject, *settings, random.getstate(), np.random.get_state()))  # noqa: NPY002
        self._pulse = pulse  # called while waiting, so that the caller can stop
        self._process: Any = None

    def call(self, function: Callable[..., Any], *arguments: object) -> Any:
        """What `function(subject, *arguments)` returns or raises there."""
        if self._process is None:
            command = [sys.executable, "-c", _START, *map(str, sys.path)]
            self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            self._replies = _listen(self._process.stdout)
            self._request(self._subject)
        return self._request(pickle.dumps((function, arguments)))

    def _request(self, request: bytes) -> Any:
        with suppress(OSError):  # it has ended, as the replies will show
            _send(self._process.stdin, request)
        deadline = math.inf
        while True:
            try:
                wait = min(max(deadline - time.monotonic(), 0), POLL_SECONDS)
                kind, content = self._replies.get(timeout=wait)
            except queue.Empty:
                if time.monotonic() > deadline:
                    self.close()
                    raise Overdue from None
                self._pulse()
                continue
            if kind == "allow":
                deadline = time.monotonic() + content
            elif kind == "return":
                return content
            elif kind == "raise":
                raise pickle.loads(content)
            else:
                code = self._process.wait()
                self.close()
                raise Crashed(f"its process ended, with the exit code {code}")

    def close(self) -> None:
        """Kill the process, and those that it started."""
        process, self._process = self._process, None
        if process is not None:
            with suppress(psutil.Error):
                for child in psutil.Process(process.pid).children(recursive=True):
                    child.kill()
            process.kill()
            process.wait()
            with suppress(OSError):
                process.stdin.close()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        """A `functools.cache` pickles as its name, which the other process may not have."""
        if isinstance(value, _CACHE) and user_code.is_own(value.__wrapped__):
            return _cached, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> object:
    return functools.lru_cache(**parameters)(function)


def _shipped(subject: object) -> bytes:
    """The user's modules go as they are now. They may have been changed, or loaded by a path."""
    registered = cloudpickle.list_registry_pickle_by_value()
    own = [
        module
        for name, module in list(sys.modules.items())
        if user_code.is_own(module) and module.__name__ == name and name not in registered
        if str(vars(module).get("__file__")).endswith(".py")
    ]
    try:
        for module in own:
            cloudpickle.register_pickle_by_value(module)
        _Pickler(stream := io.BytesIO()).dump(subject)
    except (TypeError, pickle.PicklingError) as error:
        raise InputError(
            f"with timeout or errors='record' the functions run in another process, and one uses "
            f"something that can't be sent there ({error}): make that inside the function or setup"
        ) from None
    finally:
        for module in own:
            cloudpickle.unregister_pickle_by_value(module)
    return stream.getvalue()


def _send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def _listen(pipe: IO[bytes], at_end: Callable[[], object] = bool) -> "queue.SimpleQueue[Any]":
    """Windows can't wait on a pipe with a timeout, so a thread reads it."""
    messages = queue.SimpleQueue[Any]()

    def read() -> None:
        with pipe, suppress(EOFError, pickle.UnpicklingError):
            while True:
                messages.put(pickle.load(pipe))
        at_end()
        messages.put(("end", None))

    threading.Thread(target=read, daemon=True).start()
    return messages


class _Allowance:
    """The seconds that the work in hand may take. Outside a worker there is no one to tell."""

    replies: IO[bytes] | None = None
    seconds = math.inf

    def __call__(self, seconds: float) -> None:
        self.seconds = seconds
        self.tell(False)

    def tell(self, is_compiling: bool) -> None:
        if self.replies is not None and (self.seconds < math.inf or not is_compiling):
            _send(self.replies, ("allow", math.inf if is_compiling else self.seconds))


allow = _Allowance()


def serve() -> None:
    """The worker's side. The user's code gets no input, and its output goes nowhere."""
    commands, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for stream in range(3):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    requests = _listen(commands, at_end=lambda: os._exit(0))
    allow.replies = replies
    follow_compiler(allow.tell)
    subject = None
    while True:
        try:
            request, result = pickle.loads(requests.get()), None
            if subject is None:
                subject, depth, context, python_state, numpy_state = request
                sys.setrecursionlimit(depth)
                decimal.setcontext(context)
                random.setstate(python_state)
                np.random.set_state(numpy_state)  # noqa: NPY002
            else:
                result = request[0](subject, *request[1])
            _send(replies, ("return", result))
        except BaseException as error:
            _send(replies, ("raise", _portable(error)))
        allow.seconds = math.inf


def _portable(error: BaseException) -> bytes:
    """The error with its traceback as a note, or only that text if it doesn't survive pickling."""
    text = "".join(traceback.format_exception(error, limit=-3)).strip()
    try:
        error.add_note(text)
        pickle.loads(content := cloudpickle.dumps(error))
    except Exception:
        return pickle.dumps(RuntimeError(text))
    return bytes(content)
