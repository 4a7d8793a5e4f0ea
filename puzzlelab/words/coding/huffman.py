"""Huffman codes, one for each context, in a codebook of bytes.

A context's page has, for each code length from 0 up, the number of symbols with that length and
then those symbols. A context with one symbol therefore costs no bits.
"""

import heapq
from typing import NamedTuple

import numpy as np
from scipy import special

from puzzlelab.lab.jit.decorators import helper
from puzzlelab.words.coding.bitfields import Bytes, eight_bytes
from puzzlelab.words.kinds.interface import Numbers


class Coded(NamedTuple):
    """The codebook, where each context's page starts, and each symbol's code, first bit lowest."""

    book: Bytes
    pages: Numbers
    codes: Numbers
    widths: Numbers


def predicted_bytes(keys: Numbers, contexts: int) -> float:
    """About how large the codes and the codebook would be. A key is 256 × context + symbol."""
    distinct, counts = np.unique(keys, return_counts=True)
    totals = np.bincount(distinct >> 8, counts)
    nats = special.xlogy(totals, totals).sum() - special.xlogy(counts, counts).sum()
    return float(nats / np.log(256)) + 2 * (distinct.size + contexts)


def encode(keys: Numbers, contexts: int) -> Coded:
    """Code each symbol by how often it follows its context. A key is 256 × context + symbol."""
    distinct, which, counts = np.unique(keys, return_inverse=True, return_counts=True)
    bounds = np.searchsorted(distinct, 256 * np.arange(contexts + 1))
    book = bytearray()
    pages = np.zeros(contexts, np.int64)
    codes, widths = np.zeros_like(counts), np.zeros_like(counts)
    for context in np.flatnonzero(np.diff(bounds)):
        pages[context] = len(book)
        start, stop = bounds[context : context + 2]
        code = 0
        for width, level in enumerate(_levels(counts[start:stop].tolist())):
            book.append(len(level))
            for entry in level:
                book.append(distinct[start + entry] & 255)
                codes[start + entry] = int(f"{code:0{width}b}"[::-1], 2)
                widths[start + entry] = width
                code += 1
            code *= 2
    return Coded(np.array(book, np.uint8), pages, codes[which], widths[which])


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
