"""Work for the tests of chunked runs. Other processes import it."""

import os
import time
from pathlib import Path

import numpy as np

from puzzlelab.lab.jit.random_streams import Stream
from puzzlelab.lab.running.runner import Paused


def uneven(chunk):
    """The first draw of stream `chunk`, after a random number of pauses and naps."""
    index, pauses = chunk if isinstance(chunk, tuple) else (chunk, Stream(1, chunk).below(3))
    time.sleep(Stream(2, index).below(3) / 1000)
    return Paused((index, pauses - 1)) if pauses else Stream(0, index).below(1000)


def die_once(marker):
    """End this process without warning, as a crash would, unless one has done so already."""
    try:
        Path(marker).touch(exist_ok=False)
    except FileExistsError:
        return
    os._exit(1)


def fatal_chunk(marker, chunk):
    if chunk == 40:
        die_once(marker)
    return uneven(chunk)


def fatal_point(n, marker, seed):
    if n == 5:
        die_once(marker)
    return Stream(seed, n).below(1000)


class Until:
    """A tally that stops when its parts add up to `goal`."""

    def __init__(self, goal):
        self.goal, self.parts = goal, []

    def add(self, part):
        self.parts.append(part)
        return sum(self.parts) >= self.goal

    def fraction(self):
        return sum(self.parts) / self.goal

    def result(self):
        return list(self.parts)


RNG = np.random.default_rng(1)


def draw_from_global(n):
    return RNG.random()
