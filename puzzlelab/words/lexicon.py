"""The one interface to every kind of lexicon."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.units import bytes_text, count_text
from puzzlelab.words.coding.alphabet import Alphabet, Encoded
from puzzlelab.words.coding.str_access import HAS_GIL, check_read, texts_of
from puzzlelab.words.kinds import bitmap, dawg, direct, double_array, flat, packed, sparse, trie
from puzzlelab.words.kinds.interface import Flags
from puzzlelab.words.rules import MAX_LENGTH, as_list, sorted_words

_NINE = {
    "scan": flat.SCAN,
    "two-letter": flat.TWO_LETTER,
    "trie": trie.TRIE,
    "sparse": sparse.SPARSE,
    "direct": direct.DIRECT,
    "bitmap": bitmap.BITMAP,
    "dawg": dawg.DAWG,
    "double-array": double_array.DOUBLE_ARRAY,
    "packed": packed.PACKED,
}
KINDS = tuple(_NINE)
BY_NAME = _NINE | {"two-letter-bisect": flat.TWO_LETTER_BISECT}

# A kernel call must end soon, for an interrupt to land.
QUERIES_A_CALL = 2**15
WORDS_SCANNED_A_CALL = 2**25
LISTING_BYTES = 2**16


class Queries:
    """Strings that `Lexicon.encode` has turned into codes, for any lexicon with the same letters."""

    def __init__(self, letters: str, encoded: Encoded) -> None:
        self._letters, self._encoded = letters, encoded

    def __len__(self) -> int:
        return self._encoded.starts.size - 1

    def __repr__(self) -> str:
        return f"<encoded queries: {len(self):,}>"


class Lexicon:
    """An exact set of strings, made by `build`. It supports `in`, `len`, iteration in sorted order, and pickle."""

    def __init__(self, kind: str, alphabet: Alphabet, tables: Any, size: int) -> None:
        self._kind, self._alphabet, self._size = kind, alphabet, size
        # Some unpicklers make read-only arrays, which would need kernels of their own.
        self._tables = tables._make(
            np.require(it, None, "W") if isinstance(it, np.ndarray) else it for it in tables
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Lexicon, (self._kind, self._alphabet, self._tables, self._size)

    @property
    def kind(self) -> str:
        """The structure's name."""
        return self._kind

    @property
    def nbytes(self) -> int:
        """The bytes of everything that a look-up needs, the table of letters included."""
        return sum(
            getattr(table, "nbytes", 8)
            for table in (*self._tables, self._alphabet.table, self._alphabet.lowest)
        )

    @property
    def bits(self) -> int:
        """The article's theoretical size: the bits that the structure would take if no field had any to spare."""
        return BY_NAME[self._kind].bits(self._tables)

    def encode(self, queries: Iterable[str]) -> Queries:
        """The queries as codes, so that `contains` need not read Python strings."""
        return Queries(self._alphabet.letters, self._alphabet.encode(as_list("queries", queries)))

    def contains(self, queries: Iterable[str] | Queries) -> Flags:
        """For each query, whether it is a word. This is many times faster than `in`, one by one."""
        if isinstance(queries, Queries):
            return self._find_encoded(queries)
        # Without a GIL another thread could free a string in mid-kernel, unless the list is our own copy.
        texts = queries if type(queries) is list and HAS_GIL else as_list("queries", queries)
        if (find := BY_NAME[self._kind].find_texts) is None:
            return self._find_encoded(Queries(self._alphabet.letters, self._alphabet.encode(texts)))
        found, source = np.empty(len(texts), np.bool_), texts_of(texts)
        table, lowest = self._alphabet.table, self._alphabet.lowest
        for start in range(0, found.size, QUERIES_A_CALL):
            out = found[start : start + QUERIES_A_CALL]
            check_read(texts, find(self._tables, table, lowest, source, start, out))
        return found

    def _find_encoded(self, queries: Queries) -> Flags:
        if queries._letters != self._alphabet.letters:
            raise InputError(
                "these queries were encoded for a lexicon with other letters: encode them with this one"
            )
        kind, (codes, starts), found = (
            BY_NAME[self._kind],
            queries._encoded,
            np.empty(len(queries), np.bool_),
        )
        step = min(1 + WORDS_SCANNED_A_CALL // max(kind.scanned(self._tables), 1), QUERIES_A_CALL)
        for start in range(0, found.size, step):
            kind.find(self._tables, codes, starts[start:], found[start : start + step])
        return found

    def with_prefix(self, prefix: str) -> list[str]:
        """The words that begin with `prefix`, sorted."""
        codes = self._alphabet.spell(checks.instance("prefix", prefix, str))
        word, path, room = (
            np.empty(MAX_LENGTH + 1, np.uint8),
            np.empty(MAX_LENGTH + 1, np.int64),
            LISTING_BYTES,
        )
        while True:
            listing = np.empty(room, np.uint8)
            room = BY_NAME[self._kind].complete(self._tables, codes, word, path, listing)
            if room <= listing.size:
                return self._alphabet.split(listing[:room])

    def __contains__(self, query: object) -> bool:
        text, kind, alphabet = (
            checks.instance("a query", query, str),
            BY_NAME[self._kind],
            self._alphabet,
        )
        found = np.empty(1, np.bool_)
        if kind.find_texts:
            texts = [text]  # named, so that it outlives the call
            kind.find_texts(
                self._tables, alphabet.table, alphabet.lowest, texts_of(texts), 0, found
            )
        else:
            codes = alphabet.spell(text)
            kind.find(self._tables, codes, np.array([0, codes.size], np.int64), found)
        return bool(found[0])

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[str]:
        return iter(self.with_prefix(""))

    def __repr__(self) -> str:
        size = count_text(self._size, "word")
        return f"<{self._kind} lexicon: {size} in {bytes_text(self.nbytes)}>"


def build(words: Iterable[str], kind: str = "double-array") -> Lexicon:
    """A lexicon of exactly these strings: up to 255 letters each, and 250 different letters in all.

    `kind` is one of KINDS, or "two-letter-bisect" for the two-letter index searched by halves.
    """
    structure = BY_NAME[checks.choice("kind", kind, BY_NAME)]
    ordered = sorted_words(words)
    alphabet = Alphabet.of(ordered)
    return Lexicon(
        kind, alphabet, structure.build(alphabet.encode(ordered), len(alphabet)), len(ordered)
    )
