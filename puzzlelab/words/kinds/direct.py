"""The article's direct array: a bit for every possible string, up to the longest word's length."""

from typing import NamedTuple

import numpy as np

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.jit.decorators import helper, kernel
from puzzlelab.lab.jit.intrinsics import trailing_zeros
from puzzlelab.lab.units import bytes_text
from puzzlelab.words.coding.alphabet import FOREIGN, Codes, Encoded
from puzzlelab.words.coding.bitfields import PADDING, Bytes, eight_bytes
from puzzlelab.words.kinds.interface import NOWHERE, Flags, Kind, Numbers, emit

MAX_BYTES = 10**9


class Direct(NamedTuple):
    """Strings are numbered in sorted order from the empty one. `spans[n]` share any n letters."""

    marks: Bytes
    spans: Numbers


def _build(words: Encoded, letters: int) -> Direct:
    longest = int(np.diff(words.starts).max(initial=0))
    spans = [1]
    for _ in range(longest):
        spans.insert(0, 1 + letters * spans[0])
    size = spans[0] // 8 + PADDING
    what = f"a direct array for words of up to {longest} letters out of {letters}"
    if size > MAX_BYTES:
        raise InputError(
            f"{what} would need {bytes_text(size)}, and the limit is {bytes_text(MAX_BYTES)}"
        )
    checks.require_memory(what, size)
    direct = Direct(np.zeros(size, np.uint8), np.array(spans, np.int64))
    _mark(direct, words.codes, words.starts)
    return direct


@helper
def _number(direct: Direct, string: Codes) -> int:
    if string.size >= direct.spans.size:
        return NOWHERE
    number = string.size
    for position in range(string.size):
        if string[position] == FOREIGN:
            return NOWHERE
        number += string[position] * direct.spans[position + 1]
    return number


@kernel
def _mark(direct: Direct, codes: Codes, starts: Numbers) -> None:
    for index in range(starts.size - 1):
        number = _number(direct, codes[starts[index] : starts[index + 1]])
        direct.marks[number >> 3] |= 1 << (number & 7)


@kernel
def _find(direct: Direct, codes: Codes, starts: Numbers, out: Flags) -> None:
    for index in range(out.size):
        number = _number(direct, codes[starts[index] : starts[index + 1]])
        out[index] = number != NOWHERE and direct.marks[number >> 3] >> (number & 7) & 1 == 1


@helper
def _spell(direct: Direct, number: int, word: Codes) -> int:
    """Write string `number` into `word`, and return its length."""
    length = 0
    while number:
        word[length], number = divmod(number - 1, direct.spans[length + 1])
        length += 1
    return length


@kernel
def _complete(direct: Direct, prefix: Codes, word: Codes, _path: Numbers, out: Codes) -> int:
    size = 0
    number = _number(direct, prefix)
    stop = NOWHERE if number == NOWHERE else number + direct.spans[prefix.size]
    while number < stop:
        gap = min(trailing_zeros(eight_bytes(direct.marks, number >> 3) >> (number & 7)), 56)
        if gap == 0:
            size = emit(word, _spell(direct, number, word), out, size)
        number += max(gap, 1)
    return size


DIRECT = Kind(_build, _find, _complete, bits=lambda direct: int(direct.spans[0]))
