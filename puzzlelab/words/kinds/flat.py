"""The sorted words in one array: scanned from the start, or from an index of two letters."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from puzzlelab.lab import checks
from puzzlelab.lab.jit.decorators import helper, kernel
from puzzlelab.words.coding.alphabet import FOREIGN, Codes, Encoded
from puzzlelab.words.kinds.interface import Flags, Kind, Numbers, emit

BEFORE, EQUAL, LONGER, AFTER = range(4)  # a LONGER word begins with the query


class Flat(NamedTuple):
    """The words that begin with a given `depth` letters run from `index[key]` to `index[key + 1]`.

    The key has a digit for each of those letters: its code plus 1, or 0 past a short word's end.
    """

    codes: Codes
    starts: NDArray[np.uint32]
    index: NDArray[np.uint32]  # type: ignore[assignment]
    depth: int
    radix: int
    bisects: bool
    widest: int  # the most words under one key


def _build(words: Encoded, letters: int, *, depth: int, bisects: bool = False) -> Flat:
    checks.integer("the number of letters in all the words", words.codes.size, 0, 2**32 - 1)
    radix = letters + 1
    lengths = np.diff(words.starts)
    keys = np.zeros(lengths.size, np.int64)
    for position in range(depth):
        digits = words.codes.take(words.starts[:-1] + position, mode="clip") + 1
        keys = keys * radix + digits * (lengths > position)
    index = np.searchsorted(keys, np.arange(radix**depth + 1))
    starts = words.starts.astype(np.uint32)
    widest = int(np.diff(index).max())
    return Flat(words.codes, starts, index.astype(np.uint32), depth, radix, bisects, widest)


@helper
def _compare(flat: Flat, number: int, query: Codes, known: int) -> int:
    """How word `number` stands to `query`, given that they share the first `known` letters."""
    start = np.int64(flat.starts[np.uint64(number)])
    length = flat.starts[np.uint64(number + 1)] - start
    for position in range(known, min(length, query.size)):
        letter, wanted = flat.codes[np.uint64(start + position)], query[np.uint64(position)]
        if letter != wanted:
            return BEFORE if letter < wanted else AFTER
    return BEFORE if length < query.size else EQUAL if length == query.size else LONGER


@helper
def _seek(flat: Flat, query: Codes) -> int:
    """The number of the first word that is not before `query`. Past the last, if none can match."""
    key = 0
    for position in range(flat.depth):
        if position < query.size and query[position] == FOREIGN:
            return flat.starts.size - 1
        key = key * flat.radix + (query[position] + 1 if position < query.size else 0)
    low: int = np.int64(flat.index[key])  # type: ignore[assignment]
    high: int = np.int64(flat.index[key + 1])  # type: ignore[assignment]
    known = min(flat.depth, query.size)
    while flat.bisects and low < high:
        middle = (low + high) >> 1
        if _compare(flat, middle, query, known) == BEFORE:
            low = middle + 1
        else:
            high = middle
    while low < high and _compare(flat, low, query, known) == BEFORE:
        low += 1
    return low


@kernel
def _find(flat: Flat, codes: Codes, starts: Numbers, out: Flags) -> None:
    for index in range(out.size):
        query = codes[starts[index] : starts[index + 1]]
        number = _seek(flat, query)
        out[index] = number < flat.starts.size - 1 and _compare(flat, number, query, 0) == EQUAL


@kernel
def _complete(flat: Flat, prefix: Codes, _word_space: Codes, _path: Numbers, out: Codes) -> int:
    size = 0
    number = _seek(flat, prefix)
    while number < flat.starts.size - 1 and _compare(flat, number, prefix, 0) != AFTER:
        word = flat.codes[flat.starts[number] : flat.starts[number + 1]]
        size = emit(word, word.size, out, size)
        number += 1
    return size


SCAN = Kind(partial(_build, depth=0), _find, _complete, scanned=lambda flat: flat.widest)
TWO_LETTER = Kind(partial(_build, depth=2), _find, _complete, scanned=lambda flat: flat.widest)
TWO_LETTER_BISECT = Kind(partial(_build, depth=2, bisects=True), _find, _complete)
