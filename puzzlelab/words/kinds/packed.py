"""The smallest lexicon: sorted words, front coded in blocks, with a Huffman code for each context.

A word is stored as these symbols, each coded by what is known when it is read:

    symbol                                    context
    the letters shared with the word before   that word's length
    its first new letter                      the letter that it replaces, or none
    each further letter, and then its end     the two letters before (or one, if that is smaller)

A block's first word shares nothing, so a look-up bisects on those, and then reads one block.
"""

from typing import NamedTuple

import numpy as np

from puzzlelab.lab import checks
from puzzlelab.lab.jit.decorators import helper, kernel
from puzzlelab.words.coding.alphabet import Codes, Encoded
from puzzlelab.words.coding.bitfields import Bytes, field, pack
from puzzlelab.words.coding.huffman import decode, encode, predicted_bytes
from puzzlelab.words.coding.keys import MAX_LENGTH
from puzzlelab.words.kinds.interface import Flags, Kind, Numbers, emit
from puzzlelab.words.kinds.trie import shared_lengths

BLOCK = 32
SHARING = MAX_LENGTH + 1  # the contexts of shared lengths come first, one for each length


class Packed(NamedTuple):
    """`blocks` has each block's first bit in `stream`; `pages`, each context's place in `book`."""

    stream: Bytes
    blocks: Bytes
    book: Bytes
    pages: Bytes
    block_bits: int
    page_bits: int
    words: int
    none: int  # the code after the last letter's: the end of a word, or no letter
    stride: int  # of the older letter in a context; 0 to ignore it


def _build(words: Encoded, letters: int) -> Packed:
    shared = shared_lengths(words)
    shared[::BLOCK] = 0
    symbols = np.diff(words.starts) - shared + 2
    symbols[::BLOCK] -= 1
    checks.require_memory("packing these words", 64 * int(symbols.sum()))

    def keys_with(stride: int) -> tuple[Numbers, int]:
        keys = np.empty(symbols.sum(), np.int64)
        _list_keys(words.codes, words.starts, shared, letters, stride, keys)
        return keys, SHARING + (letters + 1) * (stride + 2)

    stride = min(0, letters + 1, key=lambda stride: predicted_bytes(*keys_with(stride)))
    book, pages, codes, widths = encode(*keys_with(stride))
    first_bits = np.cumsum(widths) - widths  # by symbol
    first_symbols = np.cumsum(symbols) - symbols  # by word
    blocks = first_bits[first_symbols[::BLOCK]]
    block_bits = int(blocks.max(initial=0)).bit_length()
    page_bits = book.size.bit_length()
    tables = pack(codes, widths), pack(blocks, block_bits), book, pack(pages, page_bits)
    return Packed(*tables, block_bits, page_bits, shared.size, letters, stride)


@helper
def _after(older: int, newer: int, none: int, stride: int) -> int:
    """The context of the letter that follows these two."""
    return SHARING + none + 1 + older * stride + newer


@kernel
def _list_keys(
    codes: Codes, starts: Numbers, shared: Numbers, none: int, stride: int, keys: Numbers
) -> None:
    """Each symbol in turn, as 256 × context + symbol."""
    size = 0
    for index in range(shared.size):
        word = codes[starts[index] : starts[index + 1]]
        common = shared[index]
        replaced = none
        if index % BLOCK:
            before = codes[starts[index - 1] : starts[index]]
            keys[size] = 256 * before.size + common
            size += 1
            replaced = before[common] if common < before.size else none
        context = SHARING + replaced
        for position in range(common, word.size):
            keys[size] = 256 * context + word[position]
            size += 1
            context = _after(word[position - 1] if position else none, word[position], none, stride)
        keys[size] = 256 * context + none
        size += 1


@helper
def _read(packed: Packed, context: int, bit: int) -> tuple[int, int]:
    return decode(packed.book, field(packed.pages, context, packed.page_bits), packed.stream, bit)


@helper
def read_word(
    packed: Packed, number: int, bit: int, word: Codes, length: int
) -> tuple[int, int, int]:
    """Turn the word before into word `number`. Returns the next bit, its length and its share."""
    if number % BLOCK:
        common, bit = _read(packed, length, bit)
    else:
        common = length = 0
        bit = field(packed.blocks, number // BLOCK, packed.block_bits)
    context = SHARING + (word[common] if common < length else packed.none)
    length = common
    older = word[common - 1] if common else packed.none
    while True:
        letter, bit = _read(packed, context, bit)
        if letter == packed.none:
            return bit, length, common
        word[np.uint64(length)] = letter
        length += 1
        context = _after(older, letter, packed.none, packed.stride)
        older = letter


@helper
def _starts_after(packed: Packed, block: int, query: Codes) -> bool:
    """Whether the block's first word sorts after `query`. It is read only as far as they agree."""
    bit = field(packed.blocks, block, packed.block_bits)
    context = SHARING + packed.none
    older = packed.none
    for wanted in query:
        letter, bit = _read(packed, context, bit)
        if letter != wanted:
            return letter != packed.none and letter > wanted
        context = _after(older, letter, packed.none, packed.stride)
        older = letter
    return _read(packed, context, bit)[0] != packed.none


@helper
def _common_length(word: Codes, length: int, query: Codes, known: int) -> int:
    """How many leading letters the word shares with `query`, given that it shares `known`."""
    while known < min(length, query.size) and word[np.uint64(known)] == query[np.uint64(known)]:
        known += 1
    return known


@helper(inline=False)
def _seek(packed: Packed, query: Codes, word: Codes) -> tuple[int, int, int]:
    """Read the first word that is not before `query`. Returns its number, next bit and length."""
    low, high = 0, (packed.words + BLOCK - 1) // BLOCK
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (low, middle) if _starts_after(packed, middle, query) else (middle, high)
    bit = length = matched = 0
    for number in range(low * BLOCK, packed.words):
        bit, length, common = read_word(packed, number, bit, word, length)
        if common <= matched:  # or else it differs from the query just as the word before did
            matched = _common_length(word, length, query, common)
            if matched == query.size or (matched < length and word[matched] > query[matched]):
                return number, bit, length
    return packed.words, bit, length


def _find(packed: Packed, codes: Codes, starts: Numbers, out: Flags) -> None:
    _find_with(packed, codes, starts, np.empty(MAX_LENGTH, np.uint8), out)


@kernel
def _find_with(packed: Packed, codes: Codes, starts: Numbers, word: Codes, out: Flags) -> None:
    for index in range(out.size):
        query = codes[starts[index] : starts[index + 1]]
        number, _, length = _seek(packed, query, word)
        may_match = number < packed.words and length == query.size
        out[index] = may_match and _common_length(word, length, query, 0) == length


@kernel
def _complete(packed: Packed, prefix: Codes, word: Codes, _path: Numbers, out: Codes) -> int:
    size = 0
    number, bit, length = _seek(packed, prefix, word)
    while number < packed.words and _common_length(word, length, prefix, 0) == prefix.size:
        size = emit(word, length, out, size)
        number += 1
        if number < packed.words:
            bit, length, _ = read_word(packed, number, bit, word, length)
    return size


PACKED = Kind(_build, _find, _complete)
