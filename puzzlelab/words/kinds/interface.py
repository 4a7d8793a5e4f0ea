"""What a kind of lexicon provides, and the searches that all trees and automata share."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from puzzlelab.lab.jit.decorators import helper, kernel
from puzzlelab.words.coding.alphabet import END, FOREIGN, Codes, Encoded, code_at
from puzzlelab.words.coding.str_access import ALL_READ, Texts, text_at

Flags = NDArray[np.bool_]
Numbers = NDArray[np.int64]

NOWHERE = -1


def bits_in_use(tables: tuple[Any, ...]) -> int:
    """The article's theoretical size: each array with just enough bits for its largest value."""
    arrays = [table for table in tables if isinstance(table, np.ndarray)]
    return sum(array.size * int(array.max(initial=0)).bit_length() for array in arrays)


class Kind(NamedTuple):
    """The functions of a structure, which is a NamedTuple of arrays and numbers: its tables.

    `build(words, letters)` makes the tables from sorted, distinct words and the alphabet's size.
    `find(tables, codes, starts, out)` answers encoded queries.
    `complete(tables, prefix, word, path, out)` lists the words with a prefix by `emit`, and returns
    the listing's size. `word` and `path` are scratch space, longer than any word.
    `find_texts`, if there is one, reads a list of str itself, which saves encoding it.
    `scanned(tables)` is the most words that one look-up may read.
    """

    build: Callable[[Encoded, int], Any]
    find: Callable[..., None]
    complete: Callable[..., int]
    find_texts: Callable[..., int] | None = None
    bits: Callable[[Any], int] = bits_in_use
    scanned: Callable[[Any], int] = lambda _tables: 1


@helper
def emit(word: Codes, length: int, out: Codes, size: int) -> int:
    """Add a word to a listing if there is room, and return the size that the listing needs."""
    if size + length < out.size:
        for position in range(length):
            out[size + position] = word[position]
        out[size + length] = END
    return size + length + 1


def searches(
    step: Callable[[Any, int, int], int],
    is_final: Callable[[Any, int], bool],
    skip: Callable[[Any, int, int], int],
) -> tuple[Callable[..., None], Callable[..., int], Callable[..., int]]:
    """The `find`, `complete` and `find_texts` kernels of an automaton whose first state is 0.

    `step(tables, state, code)` is the next state, or NOWHERE. `skip(tables, state, code)` is the
    first code from that one on that has an edge, or FOREIGN if there is none.
    """

    def find(tables: Any, codes: Codes, starts: Numbers, out: Flags) -> None:
        for index in range(out.size):
            state = 0
            for position in range(starts[index], starts[index + 1]):
                state = step(tables, state, np.int64(codes[np.uint64(position)]))  # type: ignore[arg-type]
                if state == NOWHERE:
                    break
            out[index] = state != NOWHERE and is_final(tables, state)

    def complete(tables: Any, prefix: Codes, word: Codes, path: Numbers, out: Codes) -> int:
        state = size = code = 0
        for depth in range(prefix.size):
            word[depth] = prefix[depth]
            state = step(tables, state, np.int64(prefix[depth]))  # type: ignore[arg-type]
            if state == NOWHERE:
                return 0
        depth = prefix.size
        while True:  # depth first; `code` is the next letter to try, so 0 on first reaching a state
            if code == 0 and is_final(tables, state):
                size = emit(word, depth, out, size)
            code = skip(tables, state, code)
            if code == FOREIGN:
                if depth == prefix.size:
                    return size
                depth -= 1
                state = path[depth]
                code = word[depth] + 1
            else:
                word[depth] = code
                path[depth] = state
                state = step(tables, state, code)
                depth += 1
                code = 0

    def find_texts(
        tables: Any, table: Codes, lowest: int, texts: Texts, start: int, out: Flags
    ) -> int:
        following = text_at(texts, start)
        if following.length < 0:
            return start
        for index in range(out.size):
            # A word ends on a branch that the processor cannot predict. Reading one word ahead
            # gives it work to resume with.
            ahead = start + min(index + 1, out.size - 1)
            text = following
            following = text_at(texts, ahead)
            state = 0
            if following.length < 0:
                return ahead
            for position in range(text.length):
                state = step(tables, state, code_at(text, position, table, lowest))
                if state == NOWHERE:
                    break
            out[index] = state != NOWHERE and is_final(tables, state)
        return ALL_READ

    for function in (find, complete, find_texts):  # a cache entry for each automaton's kernels
        function.__module__ = step.__module__
        function.__qualname__ = function.__name__
    return kernel(find), kernel(complete), kernel(gil=True)(find_texts)
