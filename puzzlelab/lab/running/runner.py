"""Long work in chunks, on threads or on any executor, with the same result on all of them.

Chunks may finish in any order, but they are tallied in order, and whatever was done past the
stopping point is thrown away.
"""

import math
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.running.progress import Progress, Watch

Part = TypeVar("Part")
Result = TypeVar("Result")
Part_contra = TypeVar("Part_contra", contravariant=True)
Result_co = TypeVar("Result_co", covariant=True)

MAX_WORKERS = 1024
POLL_SECONDS = 0.05
BATCH_SECONDS = 0.4  # an executor's task costs tens of milliseconds, so it gets this much work
BACKLOG = 4  # batches that may wait behind a slow one, for each that runs
_WAITING = object()


class Paused(NamedTuple):
    """What `work` returns in mid-chunk, to be called again with `rest`. It keeps each call short."""

    rest: Any


class Tally(Protocol[Part_contra, Result_co]):
    """Gathers the chunks' results, in order."""

    def add(self, part: Part_contra) -> bool:
        """Take the next chunk's result. True ends the run."""

    def fraction(self) -> float:
        """How much of the work is done, from 0 to 1."""

    def result(self) -> Result_co:
        """The result so far. It must work before the first `add` too."""


class Parts(Generic[Part, Result]):
    """The tally of a known number of chunks: it keeps their results, and `join`s them."""

    def __init__(self, count: int, join: Callable[[list[Part]], Result]) -> None:
        self._count, self._join = count, join
        self._parts: list[Part] = []

    def add(self, part: Part) -> bool:
        self._parts.append(part)
        return False

    def fraction(self) -> float:
        return len(self._parts) / max(self._count, 1)

    def result(self) -> Result:
        return self._join(self._parts)


def usable_cores() -> int:
    """How many cores this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def spans(count: int, size: int) -> list[range]:
    """range(count), cut into chunks of `size`."""
    return [range(start, min(start + size, count)) for start in range(0, count, size)]


@dataclass(frozen=True)
class Runner:
    """The four options that every long call takes. With an executor, `workers` is how many to keep busy."""

    workers: int | None = None
    executor: Executor | None = None
    progress: Progress = True
    stop: threading.Event | None = None

    def __post_init__(self) -> None:
        if self.workers is not None:
            checks.integer("workers", self.workers, 1, MAX_WORKERS)
        if hasattr(self.executor, "get_executor"):
            raise InputError(
                "executor must be an Executor: for a Dask client, pass client.get_executor(pure=False)"
            )
        if self.executor is not None:
            checks.instance("executor", self.executor, Executor)

    def width(self) -> int:
        """`workers`, or else all that there are. Executors have no public way to ask, so this may miss."""
        if self.workers is not None:
            return int(self.workers)
        if client := getattr(
            self.executor, "_client", None
        ):  # Dask's, whose cluster may be still starting
            return max(sum(getattr(client, "nthreads", dict)().values()), usable_cores())
        return int(getattr(self.executor, "_max_workers", 0)) or usable_cores()

    def watch(self, label: str, result: Callable[[], Any]) -> Watch:
        """A watch for work in several stages, each of them run by `quiet()`."""
        return Watch(label, result, self.progress, self.stop)

    def quiet(self) -> "Runner":
        """The same runner, reporting no progress."""
        return Runner(self.workers, self.executor, False, self.stop)

    def run(
        self,
        label: str,
        work: Callable[[Any], Any],
        chunks: Iterable[Any],
        tally: Tally[Any, Result],
    ) -> Result:
        """Tally `work(chunk)` for each chunk, which may be endless, until the tally has enough.

        `work` takes about 30 ms, or returns `Paused`. For other processes it must pickle: a plain
        module-level function or a `partial` of one, not a kernel.
        """
        with (
            self.watch(label, tally.result) as watch,
            closing(self._parts(work, iter(chunks))) as parts,
        ):
            watch.step(0.0, news=False)
            for part in parts:
                if part is not _WAITING and tally.add(part):
                    break
                watch.step(tally.fraction(), news=part is not _WAITING)
        return tally.result()

    def _parts(
        self, work: Callable[[Any], Any], chunks: Iterator[Any]
    ) -> Generator[Any, None, None]:
        workers = self.width()
        if self.executor is not None:
            yield from _in_order(self.executor, work, chunks, 2 * workers, None)
        elif workers == 1:
            for chunk in chunks:
                while isinstance(part := work(chunk), Paused):
                    chunk = part.rest
                    yield _WAITING
                yield part
        else:
            pool, abandoned = ThreadPoolExecutor(workers, "puzzlelab"), threading.Event()
            try:
                yield from _in_order(pool, work, chunks, workers + 1, abandoned)
            finally:
                abandoned.set()
                pool.shutdown(wait=False)


class _Batch(NamedTuple):
    parts: list[Any]
    unfinished: list[Any]
    seconds: float


def _work_through(
    work: Callable[[Any], Any], chunks: list[Any], abandoned: threading.Event | None
) -> _Batch:
    """Our own threads go on until abandoned. Other workers can't be told, so they report back soon."""
    started = time.monotonic()
    parts, todo = list[Any](), deque(chunks)
    while todo and not (
        abandoned.is_set() if abandoned else time.monotonic() - started > 2 * BATCH_SECONDS
    ):
        try:
            part = work(todo[0])
        except Exception:
            if not parts:
                raise
            break  # these parts may end the run; if not, the next task meets the failure again
        if isinstance(part, Paused):
            todo[0] = part.rest
        else:
            parts.append(part)
            todo.popleft()
    return _Batch(parts, list(todo), time.monotonic() - started)


@dataclass
class _Slot:
    """A batch's place in the order: its results so far, and the task that works on the rest."""

    parts: deque[Any]
    task: Future[_Batch] | None


def _failed(task: Future[_Batch]) -> bool:
    return task.done() and task.exception() is not None


def _in_order(
    pool: Executor,
    work: Callable[[Any], Any],
    chunks: Iterator[Any],
    lanes: int,
    abandoned: threading.Event | None,
) -> Iterator[Any]:
    """The chunks' results in order, with `_WAITING` between them so that the caller can stop."""
    slots: deque[_Slot] = deque()
    size = 1

    def submit(batch: list[Any]) -> Future[_Batch]:
        return pool.submit(
            partial(_work_through, work, batch, abandoned)
        )  # Dask would search plain arguments

    try:
        while True:
            # A failure waits its turn: past the stopping point it counts for nothing.
            running = [s.task for s in slots if s.task and (s is slots[0] or not _failed(s.task))]
            while (
                len(running) < lanes
                and len(slots) < BACKLOG * lanes
                and (batch := list(islice(chunks, size)))
            ):
                running.append(submit(batch))
                slots.append(_Slot(deque(), running[-1]))
            if not slots:
                return
            finished = wait(running, POLL_SECONDS, FIRST_COMPLETED).done
            for slot in slots:
                if slot.task in finished and (slot is slots[0] or not _failed(slot.task)):
                    parts, unfinished, seconds = slot.task.result()
                    slot.parts += parts
                    slot.task = submit(unfinished) if unfinished else None
                    if abandoned is None:
                        size = max(
                            1,
                            min(
                                4 * size,
                                math.floor(BATCH_SECONDS * len(parts) / max(seconds, 1e-6)),
                            ),
                        )
            while slots and (slots[0].parts or slots[0].task is None):
                if slots[0].parts:
                    yield slots[0].parts.popleft()
                else:
                    slots.popleft()
            yield _WAITING
    finally:
        for slot in slots:
            if slot.task:
                slot.task.cancel()
