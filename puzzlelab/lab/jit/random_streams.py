"""Random streams: SplitMix64, one stream for each (seed, index).

Item `i` of a run draws from its own stream, so it can be replayed alone, and no result depends on
how the work was shared out. In a kernel a stream is one uint64:

    state = stream(seed, index)
    state, bits = draw(state)
    side = below(bits, 6)
"""

import numpy as np

from puzzlelab.lab.jit.decorators import helper
from puzzlelab.lab.seeds import FRESH_SEEDS

_STEP = 0x9E3779B97F4A7C15
_FIRST = 0xBF58476D1CE4E5B9
_SECOND = 0x94D049BB133111EB
_WORD = 2**64


def child_seed(seed: int, index: int) -> int:
    """A seed for part `index` of a study, unrelated to the other parts' seeds."""
    return Stream(seed, -1 - index).draw() % FRESH_SEEDS


@helper
def mix(bits: np.uint64) -> np.uint64:
    """Scramble 64 bits, one to one. It also serves as a hash."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(_FIRST)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(_SECOND)
    return bits ^ (bits >> np.uint64(31))


@helper
def stream(seed: int, index: int) -> np.uint64:
    """The starting state of stream `index`."""
    return mix(mix(np.uint64(seed) + np.uint64(_STEP)) + np.uint64(index) * np.uint64(_STEP))


@helper
def draw(state: np.uint64) -> tuple[np.uint64, np.uint64]:
    """The next state, and 64 random bits."""
    state += np.uint64(_STEP)
    return state, mix(state)


@helper
def skip(state: np.uint64, draws: int) -> np.uint64:
    """The state after so many draws."""
    return state + np.uint64(draws) * np.uint64(_STEP)


@helper
def below(bits: np.uint64, bound: int) -> int:
    """A number in range(bound) from the high 32 bits. Each chance is within 2⁻³² of 1 / bound."""
    scaled = (bits >> np.uint64(32)) * np.uint64(bound)
    return np.int64(scaled >> np.uint64(32))  # type: ignore[return-value]


class Stream:
    """The same stream in plain Python, for the reference implementations."""

    def __init__(self, seed: int, index: int) -> None:
        self.state = self._mix(self._mix(seed + _STEP) + index * _STEP)

    def draw(self) -> int:
        """64 random bits."""
        self.state = (self.state + _STEP) % _WORD
        return self._mix(self.state)

    def skip(self, draws: int) -> "Stream":
        """Pass over so many draws."""
        self.state = (self.state + draws * _STEP) % _WORD
        return self

    def below(self, bound: int) -> int:
        """A number in range(bound), from a draw of its own."""
        return (self.draw() >> 32) * bound >> 32

    @staticmethod
    def _mix(bits: int) -> int:
        bits %= _WORD
        bits = (bits ^ bits >> 30) * _FIRST % _WORD
        bits = (bits ^ bits >> 27) * _SECOND % _WORD
        return bits ^ bits >> 31
