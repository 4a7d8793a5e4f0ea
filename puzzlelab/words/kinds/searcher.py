"""A lexicon's kernels, with the room that they work in."""

import threading
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from puzzlelab.lab.jit.binding import bound
from puzzlelab.words.coding.alphabet import Alphabet
from puzzlelab.words.kinds.interface import Kind


class Searcher(threading.local):
    """Each thread has its own. The lexicon has `size` words of up to `longest` letters."""

    def __init__(
        self, kind: Kind, alphabet: Alphabet, tables: Any, size: int, longest: int
    ) -> None:
        self._kind = kind
        self._tables = tables
        self._writer = alphabet.writer(longest)
        self.reader = alphabet.reader(longest)
        self.room = np.empty((2, longest * alphabet.digits), np.uint8)
        # Each edge on the stack leads to another word, and leaves the path to the current one.
        self._most_edges = min(size, self.room.shape[1] * alphabet.radix)

    @cached_property
    def find_one(self) -> Callable[[int, int], int]:
        """`find_texts`, wanting only `texts` and `start`."""
        out = np.empty(1, np.bool_)
        return bound(self._kind.find_texts, self._tables, self.reader, self.room, out, integers=2)

    @cached_property
    def complete(self) -> Callable[[int, int, int], None]:
        """`complete`, wanting only `texts`, `limit` and `listing`."""
        stack = np.empty(self._most_edges + 1, np.int64)
        fixed = self._tables, self.reader, self._writer, self.room, stack
        return bound(self._kind.complete, *fixed, integers=3)
