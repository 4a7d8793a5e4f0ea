"""Strings as arrays of bytes, which is how kernels see them.

Letters are numbered by code point. Up to 250 letters, a letter's number is its code. In a larger
alphabet every number is written as two or three codes: its digits, in the smallest radix that will
do. Either way sorted words have sorted codes, and a prefix's codes begin its words' codes.
"""

from collections.abc import Iterable
from itertools import count
from typing import NamedTuple, Self

import numpy as np

from puzzlelab.lab import checks
from puzzlelab.lab.arrays import Bytes, Flags, Ints
from puzzlelab.lab.jit.decorators import helper, kernel
from puzzlelab.words.coding.keys import MAX_LENGTH
from puzzlelab.words.coding.str_access import (
    NO_CHARACTER,
    Access,
    Points,
    Text,
    access_for,
    append_str,
    check_read,
    fetch_ahead,
    point_at,
    text_at,
)

Codes = Bytes

MAX_RADIX = 250  # the bytes from here on are left for marks
FOREIGN = 255  # each digit of a character outside the alphabet
BYTES_A_LETTER = 16  # about what most kinds take to build


class Encoded(NamedTuple):
    """Strings end to end: string i is `codes[starts[i]:starts[i + 1]]`."""

    codes: Codes
    starts: Ints


class Reader(NamedTuple):
    """What a kernel needs to turn a str into codes. A character's are `table[point - lowest]`."""

    access: Access
    table: Codes
    lowest: int


class Writer(NamedTuple):
    """What a kernel needs to turn codes into a str: the letters' `points`, and room for `text`."""

    points: Points
    digits: int
    radix: int
    text: Points


class Alphabet:
    """Any letters, each as a fixed number of `digits` below `radix`."""

    def __init__(self, letters: Iterable[str]) -> None:
        self.letters = "".join(sorted(set(letters)))
        self.digits = next(digits for digits in count(1) if MAX_RADIX**digits >= len(self))
        self.radix = next(radix for radix in count() if radix**self.digits >= len(self))
        self._points = np.fromiter(map(ord, self.letters), np.uint32)
        places = self.radix ** np.arange(self.digits)[::-1]
        self.lowest = ord(self.letters[:1] or "\0")
        offsets = self._points - self.lowest
        self.table: Codes = np.full((offsets.max(initial=0) + 2, self.digits), FOREIGN, np.uint8)
        self.table[offsets] = np.arange(len(self))[:, None] // places % self.radix

    def __reduce__(self) -> tuple[type[Self], tuple[str]]:
        return type(self), (self.letters,)

    @classmethod
    def of(cls, words: list[str]) -> Self:
        """The alphabet that spells these words, in a list that no other thread can change."""
        seen = np.zeros(NO_CHARACTER + 1, np.bool_)
        total = _mark_letters(access_for(MAX_LENGTH), id(words), len(words), seen)
        checks.require_memory(f"words of {total:,} letters in all", BYTES_A_LETTER * total)
        return cls(map(chr, np.flatnonzero(seen).tolist()))

    def __len__(self) -> int:
        return len(self.letters)

    def reader(self, longest: int) -> Reader:
        """For one thread. It takes a str of over `longest` letters for one foreign letter."""
        return Reader(access_for(longest), self.table, self.lowest)

    def writer(self, longest: int) -> Writer:
        """For one thread, and words of up to `longest` letters."""
        return Writer(self._points, self.digits, self.radix, np.empty(longest, np.uint32))

    def encode(self, texts: list[str]) -> Encoded:
        """The codes of a list that no other thread can change.

        A text that is longer than any word can be becomes one foreign letter.
        """
        reader = self.reader(MAX_LENGTH)
        starts = np.zeros(len(texts) + 1, np.int64)
        check_read(texts, _measure(reader, id(texts), starts))
        encoded = Encoded(np.empty(starts[-1], np.uint8), starts)
        _spell_all(reader, id(texts), encoded.codes, starts)
        return encoded


@helper
def row_of(reader: Reader, text: Text, position: int) -> np.uint64:
    """A character's row of the table. The last row, all FOREIGN, catches those outside it."""
    offset = np.uint64(point_at(text, position) - reader.lowest)
    return min(offset, np.uint64(len(reader.table) - 1))


@helper
def spell(reader: Reader, text: Text, out: Codes) -> int:
    """Write the codes of `text`, and return how many there are."""
    digits: int = reader.table.shape[1]
    for digit in range(digits):
        for position in range(text.length):
            code = reader.table[row_of(reader, text, position), np.uint64(digit)]
            out[np.uint64(position * digits + digit)] = code
    return text.length * digits


@helper
def translate(writer: Writer, word: Codes, at: int) -> None:
    """If the code at this place ends a letter, put that letter in the writer's text."""
    if writer.digits == 1:
        writer.text[np.uint64(at)] = writer.points[word[np.uint64(at)]]
    elif (at + 1) % writer.digits == 0:
        number = 0
        for place in range(at + 1 - writer.digits, at + 1):
            number = number * writer.radix + word[place]
        writer.text[at // writer.digits] = writer.points[number]


@helper
def emit_text(writer: Writer, codes: int, listing: int) -> None:
    """Add the text of the first so many codes to the Python list at the address `listing`."""
    append_str(listing, writer.text, codes if writer.digits == 1 else codes // writer.digits)


@helper
def emit(writer: Writer, word: Codes, listing: int) -> None:
    """Add a word to the Python list at the address `listing`."""
    for at in range(word.size):
        translate(writer, word, at)
    emit_text(writer, word.size, listing)


@kernel(gil=True)
def _mark_letters(access: Access, texts: int, size: int, seen: Flags) -> int:
    total = 0
    for index in range(size):
        fetch_ahead(access, texts, index, size)
        text = text_at(access, texts, index)
        total += text.length
        for position in range(text.length):
            seen[np.uint64(point_at(text, position))] = True
    return total


@kernel(gil=True)
def _measure(reader: Reader, texts: int, starts: Ints) -> int:
    for index in range(starts.size - 1):
        fetch_ahead(reader.access, texts, index, starts.size - 1)
        length = text_at(reader.access, texts, index).length
        if length < 0:
            return ~index
        starts[index + 1] = starts[index] + length * reader.table.shape[1]
    return 0


@kernel(gil=True)
def _spell_all(reader: Reader, texts: int, codes: Codes, starts: Ints) -> None:
    for index in range(starts.size - 1):
        fetch_ahead(reader.access, texts, index, starts.size - 1)
        spell(reader, text_at(reader.access, texts, index), codes[starts[index] :])
