"""Strings as arrays of small numbers, which is how kernels see them."""

from collections.abc import Iterable
from itertools import count
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.jit.decorators import helper, kernel
from puzzlelab.words.coding.keys import MAX_LENGTH, MAX_LETTERS
from puzzlelab.words.coding.str_access import (
    ALL_READ,
    Text,
    Texts,
    check_read,
    point_at,
    text_at,
    texts_of,
)

Codes = NDArray[np.uint8]

END = 254  # closes each word of a listing
FOREIGN = 255  # any character outside the alphabet
BYTES_A_LETTER = 16  # what counting the letters takes, and about what most kinds take to build


class Encoded(NamedTuple):
    """Strings end to end: string i is `codes[starts[i]:starts[i + 1]]`."""

    codes: Codes
    starts: NDArray[np.int64]


class Alphabet:
    """Up to 250 letters, coded 0, 1, 2… by code point, so that sorted words have sorted codes."""

    def __init__(self, letters: Iterable[str]) -> None:
        self.letters = "".join(sorted(set(letters)))
        if len(self) > MAX_LETTERS:
            raise InputError(
                f"the words use {len(self):,} different characters, and the limit is {MAX_LETTERS}"
            )
        points = np.array([ord(letter) for letter in self.letters], np.int64)
        self.lowest = ord(self.letters[:1] or "\0")
        self.table: Codes = np.full(points.max(initial=0) - self.lowest + 2, FOREIGN, np.uint8)
        self.table[points - self.lowest] = np.arange(len(self))
        self._separator = next(chr(point) for point in count(10) if chr(point) not in self.letters)
        by_code = self.letters.ljust(256, self._separator)
        self._points = np.array([ord(letter) for letter in by_code], "<u4")

    def __reduce__(self) -> tuple[type[Self], tuple[str]]:
        return type(self), (self.letters,)

    @classmethod
    def of(cls, words: Iterable[str]) -> Self:
        """The alphabet that spells these words."""
        text = "".join(words)
        checks.require_memory(f"words of {len(text):,} letters in all", BYTES_A_LETTER * len(text))
        points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
        return cls(map(chr, np.flatnonzero(np.bincount(points)).tolist()))

    def __len__(self) -> int:
        return len(self.letters)

    def encode(self, texts: list[str]) -> Encoded:
        """The codes of `texts`. One that is longer than any word becomes a single FOREIGN."""
        texts = list(texts)  # nobody else can change a copy between the two passes
        source = texts_of(texts)
        starts = np.zeros(len(texts) + 1, np.int64)
        check_read(texts, _measure(source, starts))
        encoded = Encoded(np.empty(starts[-1], np.uint8), starts)
        _spell(source, self.table, self.lowest, encoded.codes, starts)
        return encoded

    def spell(self, text: str) -> Codes:
        """The codes of one string, without a kernel's overhead."""
        enough = text[: MAX_LENGTH + 1]  # to show that it is longer than any word
        return np.array([self.letters.find(letter) & FOREIGN for letter in enough], np.uint8)

    def decode(self, encoded: Encoded) -> list[str]:
        """The strings that `encode` would turn into these codes, none of them FOREIGN."""
        return self.split(np.insert(encoded.codes, encoded.starts[1:], END))

    def split(self, listing: Codes) -> list[str]:
        """The words of a listing, in which each is followed by END."""
        text = str(self._points.take(listing).data, "utf-32-le", "surrogatepass")
        return text.split(self._separator)[:-1]


@helper
def code_at(text: Text, position: int, table: Codes, lowest: int) -> int:
    """The code of a character. The table's last entry, FOREIGN, catches all that lie outside it."""
    offset = np.uint64(point_at(text, position) - lowest)
    return np.int64(table[min(offset, np.uint64(table.size - 1))])  # type: ignore[return-value]


@kernel(gil=True)
def _measure(texts: Texts, starts: NDArray[np.int64]) -> int:
    for index in range(starts.size - 1):
        length = text_at(texts, index).length
        if length < 0:
            return index
        starts[index + 1] = starts[index] + length
    return ALL_READ


@kernel(gil=True)
def _spell(
    texts: Texts, table: Codes, lowest: int, codes: Codes, starts: NDArray[np.int64]
) -> None:
    for index in range(starts.size - 1):
        text = text_at(texts, index)
        start = starts[index]
        for position in range(text.length):
            codes[np.uint64(start + position)] = code_at(text, position, table, lowest)
