"""What a kind of lexicon provides, and the kernels that the kinds share.

Each kind has three kernels, made from a few helpers of its own:

    find(tables, word, codes, starts, out)              answers encoded queries
    find_texts(tables, reader, room, out, texts, start) answers a list of str from `start` on
    complete(tables, reader, writer, room, stack, texts, limit, listing)
                                                        lists the words that begin with texts[0]

`texts` and `listing` are the addresses of Python lists. `find_texts` returns how many it found, or
the complement (~) of the index of an item that is no str. `room` has two rows, for a query's codes
and a word's.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from puzzlelab.lab.jit.decorators import helper, kernel
from puzzlelab.words.coding.alphabet import (
    Codes,
    Encoded,
    Reader,
    Writer,
    emit_text,
    row_of,
    spell,
    translate,
)
from puzzlelab.words.coding.str_access import text_at

Flags = NDArray[np.bool_]
Numbers = NDArray[np.int64]
Kernels = tuple[Callable[..., None], Callable[..., int], Callable[..., None]]

NOWHERE = -1
QUERY, WORD = 0, 1  # the rows of `room`
DEPTH_BITS = 19  # for the codes of the longest key in the largest alphabet


def bits_in_use(tables: tuple[Any, ...]) -> int:
    """The article's theoretical size: each array with just enough bits for its largest value."""
    arrays = [table for table in tables if isinstance(table, np.ndarray)]
    return sum(array.size * int(array.max(initial=0)).bit_length() for array in arrays)


class Kind(NamedTuple):
    """The functions of a structure, which is a NamedTuple of arrays and numbers: its tables.

    `build(words, letters)` makes the tables from sorted, distinct words and the number of codes. To
    a kind, each code is a letter. `scanned(tables)` is the most letters that a look-up may read,
    besides its own.
    """

    build: Callable[[Encoded, int], Any]
    find: Callable[..., None]
    find_texts: Callable[..., int]
    complete: Callable[..., None]
    bits: Callable[[Any], int] = bits_in_use
    scanned: Callable[[Any], int] = lambda _tables: 0


@helper
def edge(state: int, depth: int, code: int) -> int:
    """An entry of a listing's stack: `code` at place `depth` of the word leads to `state`."""
    return (np.int64(state) << DEPTH_BITS | depth) << 8 | np.int64(code)  # type: ignore[return-value]


def automaton_kernels(
    step: Callable[[Any, int, int], int],
    is_final: Callable[[Any, int], bool],
    push_edges: Callable[[Any, int, int, Numbers, int], int],
) -> Kernels:
    """The kernels of a tree or an automaton, whose first state is 0.

    `step(tables, state, code)` is the next state, or NOWHERE.
    `push_edges(tables, state, depth, stack, top)` stacks each `edge` of a state, the last letter
    first, and returns the new top.
    """

    def find(tables: Any, _word: Codes, codes: Codes, starts: Numbers, out: Flags) -> None:
        for index in range(out.size):
            state = 0
            for position in range(starts[index], starts[index + 1]):
                state = step(tables, state, np.int64(codes[np.uint64(position)]))  # type: ignore[arg-type]
                if state == NOWHERE:
                    break
            out[index] = state != NOWHERE and is_final(tables, state)

    def find_texts(
        tables: Any, reader: Reader, room: Codes, out: Flags, texts: int, start: int
    ) -> int:
        following = text_at(reader.access, texts, start)
        if following.length < 0:
            return ~start
        hits = 0
        for index in range(out.size):
            # A word ends on a branch that the processor cannot predict. Reading one word ahead
            # gives it work to resume with.
            ahead = start + min(index + 1, out.size - 1)
            text = following
            following = text_at(reader.access, texts, ahead)
            if following.length < 0:
                return ~ahead
            state = 0
            if reader.table.shape[1] == 1:  # a word's letters are then read only as needed
                for position in range(text.length):
                    code = reader.table[row_of(reader, text, position), 0]
                    state = step(tables, state, np.int64(code))  # type: ignore[arg-type]
                    if state == NOWHERE:
                        break
            else:
                for code in room[QUERY][: spell(reader, text, room[QUERY])]:
                    state = step(tables, state, np.int64(code))  # type: ignore[arg-type]
                    if state == NOWHERE:
                        break
            out[index] = found = state != NOWHERE and is_final(tables, state)
            hits += found
        return hits

    def complete(
        tables: Any,
        reader: Reader,
        writer: Writer,
        room: Codes,
        stack: Numbers,
        texts: int,
        limit: int,
        listing: int,
    ) -> None:
        word = room[WORD]
        length = spell(reader, text_at(reader.access, texts, 0), word)
        state = top = 0
        for position in range(length):
            state = step(tables, state, np.int64(word[position]))  # type: ignore[arg-type]
            if state == NOWHERE:
                return
            translate(writer, word, position)
        while limit:
            top = push_edges(tables, state, length, stack, top) - 1
            if is_final(tables, state):
                emit_text(writer, length, listing)
                limit -= 1
            if top < 0:
                return
            entry = stack[np.uint64(top)]
            depth = entry >> 8 & ((1 << DEPTH_BITS) - 1)
            word[np.uint64(depth)] = entry & 255
            translate(writer, word, depth)
            state, length = entry >> (8 + DEPTH_BITS), depth + 1

    return _compiled(step.__module__, find, find_texts, complete)


def sequence_kernels(
    holds: Callable[[Any, Codes, Codes], bool],
    emit_from: Callable[[Any, Codes, Codes, Writer, int, int], None],
) -> Kernels:
    """The kernels of a structure that keeps whole words in order, and needs a whole query.

    `holds(tables, query, word)` is whether the query is a word.
    `emit_from(tables, prefix, word, writer, limit, listing)` gives its first words to `emit`.
    Both may use `word` as they like.
    """

    def find(tables: Any, word: Codes, codes: Codes, starts: Numbers, out: Flags) -> None:
        for index in range(out.size):
            out[index] = holds(tables, codes[starts[index] : starts[index + 1]], word)

    def find_texts(
        tables: Any, reader: Reader, room: Codes, out: Flags, texts: int, start: int
    ) -> int:
        hits = 0
        for index in range(out.size):
            text = text_at(reader.access, texts, start + index)
            if text.length < 0:
                return ~(start + index)
            length = spell(reader, text, room[QUERY])
            out[index] = found = holds(tables, room[QUERY][:length], room[WORD])
            hits += found
        return hits

    def complete(
        tables: Any,
        reader: Reader,
        writer: Writer,
        room: Codes,
        _stack: Numbers,
        texts: int,
        limit: int,
        listing: int,
    ) -> None:
        length = spell(reader, text_at(reader.access, texts, 0), room[QUERY])
        emit_from(tables, room[QUERY][:length], room[WORD], writer, limit, listing)

    return _compiled(holds.__module__, find, find_texts, complete)


def _compiled(module: str, find: Any, find_texts: Any, complete: Any) -> Kernels:
    for function in (find, find_texts, complete):  # a cache entry for each kind's kernels
        function.__module__ = module
        function.__qualname__ = function.__name__
    return kernel(find), kernel(gil=True)(find_texts), kernel(gil=True)(complete)
