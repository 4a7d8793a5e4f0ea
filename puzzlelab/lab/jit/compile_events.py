"""When numba is compiling, and for how long."""

from collections.abc import Iterator
from contextlib import contextmanager

from numba.core import event


class _Compilations(event.Listener):
    running = 0

    def on_start(self, event: object) -> None:
        self.running += 1

    def on_end(self, event: object) -> None:
        self.running -= 1


_compilations = _Compilations()
event.register("numba:compile", _compilations)


def is_compiling() -> bool:
    """Whether a compilation is under way, on any thread."""
    return _compilations.running > 0


@contextmanager
def compile_times() -> Iterator[list[float]]:
    """A list that, after the block, sums to its seconds of compiling and of loading kernels."""
    times: list[float] = []
    with event.install_timer("numba:compiler_lock", times.append):
        yield times
