"""When numba is compiling, and for how long."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from numba.core import event


class _Compilations(event.Listener):
    def __init__(self, tell: Callable[[bool], object] = bool) -> None:
        self.running = 0
        self._tell = tell

    def on_start(self, event: object) -> None:
        self.running += 1
        self._tell(True)

    def on_end(self, event: object) -> None:
        self.running -= 1
        self._tell(self.running > 0)


_compilations = _Compilations()
event.register("numba:compile", _compilations)


def is_compiling() -> bool:
    """Whether a compilation is under way, on any thread."""
    return _compilations.running > 0


def follow_compiler(tell: Callable[[bool], object]) -> None:
    """From now on, `tell` whether numba is compiling or loading kernels, whenever it may change."""
    event.register("numba:compiler_lock", _Compilations(tell))


@contextmanager
def compile_times() -> Iterator[list[float]]:
    """A list that, after the block, sums to its seconds of compiling and of loading kernels."""
    times: list[float] = []
    with event.install_timer("numba:compiler_lock", times.append):
        yield times
