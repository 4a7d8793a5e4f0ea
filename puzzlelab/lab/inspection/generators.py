"""The random generators that a function can draw from."""

import pickle
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from random import SystemRandom
from typing import Any

import numba
import numpy as np

from puzzlelab.lab.inspection import fingerprint


class Generators:
    """Python's, NumPy's and numba's global ones, and any other that the function can reach."""

    def __init__(self, function: Callable[..., Any]) -> None:
        reached = fingerprint.objects(function)
        own = [value for value in reached if isinstance(value, fingerprint.GENERATORS)]
        self._all: list[Any] = [random, np.random, *(g for g in own if type(g) is not SystemRandom)]
        self._has_numba = any(hasattr(type(value), "inspect_types") for value in reached)

    def seed(self, seed: int) -> None:
        """Give each a stream of its own, which is not the one that `seed` itself would start."""
        seeds = np.random.SeedSequence([seed, 1]).generate_state(len(self._all)).tolist()
        for each, own in zip(self._all, seeds, strict=True):
            if isinstance(each, np.random.Generator):
                each.bit_generator.state = type(each.bit_generator)(own).state
            else:
                each.seed(own)
        self.seed_numba(seed)

    def seed_numba(self, seed: int) -> None:
        """numba has a pair of its own on each thread."""
        if self._has_numba:
            _numba_seeder()(seed)

    def states(self) -> bytes:
        """Something that changes when one of them is drawn from."""
        return pickle.dumps([_access(each)[0]() for each in self._all])

    @contextmanager
    def kept(self) -> Iterator[None]:
        """Put them back after the block, or what is drawn later would follow from its seeds."""
        saved = [(write, read()) for read, write in map(_access, self._all)]
        try:
            yield
        finally:
            for write, state in saved:
                write(state)


def _access(generator: Any) -> tuple[Callable[[], Any], Callable[[Any], object]]:
    """The calls that read and write its state."""
    if isinstance(generator, np.random.Generator):
        bits = generator.bit_generator
        return lambda: bits.state, lambda state: setattr(bits, "state", state)
    if hasattr(generator, "getstate"):
        return generator.getstate, generator.setstate
    return generator.get_state, generator.set_state


@cache
def _numba_seeder() -> Any:
    def seed(own: int) -> None:
        random.seed(own ^ 1)
        np.random.seed(own ^ 2)  # noqa: NPY002

    return numba.njit(seed)
