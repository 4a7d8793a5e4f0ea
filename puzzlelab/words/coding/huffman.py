"""Huffman codes, one for each context, in a codebook of bytes.

A context's page has, for each code length from 0 up, the number of symbols with that length and
then those symbols. A context with one symbol therefore costs no bits.
"""

import heapq
from typing import NamedTuple

import numpy as np

from puzzlelab.lab.arrays import Bytes, Ints
from puzzlelab.lab.jit.decorators import helper
from puzzlelab.words.coding.bitfields import eight_bytes

WIDTH_BITS = 6


class Coded(NamedTuple):
    """The codebook, where each context's page starts, the codes, and the `bits` that all take.

    `codes[context, symbol]` has a width in its low WIDTH_BITS, then the code, first bit lowest.
    """

    book: Bytes
    pages: Ints
    codes: Ints
    bits: int


def predicted_bytes(counts: Ints) -> float:
    """About how large the codes and the codebook would be, for `counts[context, symbol]`."""
    contexts, symbols = np.nonzero(counts)
    times = counts[contexts, symbols]
    ideal = np.log2(np.bincount(contexts, times)[contexts] / times)
    widths = np.maximum(ideal, ideal > 0)  # a choice takes a whole bit, however one-sided it is
    return float((times * widths).sum() / 8) + 1.5 * times.size + 2 * len(counts)


def make_codes(counts: Ints) -> Coded:
    """Code each symbol by how often it follows its context: `counts[context, symbol]`."""
    book = bytearray()
    pages = np.zeros(len(counts), np.int64)
    codes = np.zeros_like(counts)
    bits = 0
    for context in np.flatnonzero(counts.any(axis=1)).tolist():
        pages[context] = len(book)
        symbols = counts[context].nonzero()[0].tolist()
        times = counts[context, symbols].tolist()
        code = 0
        for width, level in enumerate(_levels(times)):
            book.append(len(level))
            for entry in level:
                book.append(symbols[entry])
                backwards = int(f"{code:0{width}b}"[::-1], 2)
                codes[context, symbols[entry]] = backwards << WIDTH_BITS | width
                bits += width * times[entry]
                code += 1
            code *= 2
    return Coded(np.array(book, np.uint8), pages, codes, bits)


def _levels(counts: list[int]) -> list[list[int]]:
    """For each code length, the entries that Huffman's method gives it."""
    lengths = [0] * len(counts)
    trees = sorted((count, [entry]) for entry, count in enumerate(counts))
    while len(trees) > 1:
        count, entries = heapq.heappop(trees)
        other_count, other_entries = heapq.heappop(trees)
        merged = entries + other_entries
        for entry in merged:
            lengths[entry] += 1
        heapq.heappush(trees, (count + other_count, merged))
    return [
        [entry for entry, length in enumerate(lengths) if length == level]
        for level in range(max(lengths) + 1)
    ]


@helper
def decode(book: Bytes, page: int, stream: Bytes, bit: int) -> tuple[int, int]:
    """The symbol whose code starts at `bit`, and the bit after it."""
    ahead = eight_bytes(stream, bit >> 3) >> (bit & 7)
    rank = 0
    while rank >= book[np.uint64(page)]:
        count = book[np.uint64(page)]
        rank = 2 * (rank - count) + (ahead & 1)
        page = page + 1 + count
        ahead >>= 1
        bit += 1
    return np.int64(book[np.uint64(page + 1 + rank)]), bit  # type: ignore[return-value]
